/* Usage: test_extensions PLUGIN [KEY=VALUE...] */
#include "tests/extensions/harness.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = 256, SKIPPED = 77 };

const weft_plugin *plugin;
weft_queue *queue;
int compiles;
bool lacks_scratch;

static char **settings;
static char message[4096];
static array arrays[MOST_ARRAYS];
static int array_count;

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char *find_setting(const weft_host *host, const char *key) {
    size_t length = strlen(key);
    for (char **setting = settings; *setting; setting++)
        if (strncmp(*setting, key, length) == 0 && (*setting)[length] == '=')
            return *setting + length + 1;
    return NULL;
}

__attribute__((format(printf, 3, 4))) static weft_status record_failure(const weft_host *host, weft_status status,
                                                                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

static void ignore_log(const weft_host *host, weft_log_level level, const char *format, ...) {}

static weft_status reject_setting(const weft_host *host, const char *key, const char *expected) {
    return record_failure(host, WEFT_ERROR_CONFIG, "%s must be %s", key, expected);
}

static array *allocate(size_t bytes) {
    assert_true(array_count < MOST_ARRAYS);
    arrays[array_count] = (array){0};
    assert_done(plugin->alloc(queue, bytes, &arrays[array_count].buffer));
    return &arrays[array_count++];
}

static weft_status scratch(const weft_host *host, size_t bytes, weft_buffer **buffer) {
    if (lacks_scratch)
        return record_failure(host, WEFT_ERROR_MEMORY, "no scratch memory");
    *buffer = allocate(bytes)->buffer;
    return WEFT_OK;
}

static void *cache_load(const weft_host *host, const char *key, size_t *bytes) { return NULL; }
static void cache_store(const weft_host *host, const char *key, const void *data, size_t bytes) { compiles++; }
static void report(const char *text) { fprintf(stderr, "%s\n", text); }
static void library_loaded(void) {}
static bool is_interrupted(const weft_host *host) { return false; }
static bool cache_is_writable(void) { return false; }
static void hold_forks(bool is_held) {}

void assert_done(weft_status status) {
    if (status != WEFT_OK)
        fail_msg("status %d: %s", status, message);
}

static size_t bytes_of(weft_dtype dtype, int64_t length) {
    return (size_t)length * (dtype == WEFT_F32 ? sizeof(float) : sizeof(double));
}

array make_array(weft_dtype dtype, int64_t length) {
    static uint64_t random = 1;
    array *made = allocate(bytes_of(dtype, length));
    *made = (array){made->buffer, dtype, length, malloc(bytes_of(WEFT_F64, length))};
    float *narrow = malloc(bytes_of(WEFT_F32, length));
    if (!made->expected || !narrow)
        abort();
    for (int64_t i = 0; i < length; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        made->expected[i] = narrow[i] = (float)(random >> 60) - 8;
    }
    assert_done(plugin->upload(queue, made->buffer, 0, dtype == WEFT_F32 ? (void *)narrow : made->expected,
                               bytes_of(dtype, length)));
    free(narrow);
    return *made;
}

void assert_array(const array *values, double tolerance) {
    void *data = malloc(bytes_of(values->dtype, values->length));
    if (!data)
        abort();
    assert_done(plugin->download(queue, values->buffer, 0, data, bytes_of(values->dtype, values->length)));
    for (int64_t i = 0; i < values->length; i++) {
        double got = values->dtype == WEFT_F32 ? ((float *)data)[i] : ((double *)data)[i];
        if (!(fabs(got - values->expected[i]) <= tolerance * fabs(values->expected[i])))
            fail_msg("element %lld of %lld is %.17g, not %.17g", (long long)i, (long long)values->length, got,
                     values->expected[i]);
    }
    free(data);
}

int free_arrays(void **state) {
    lacks_scratch = false;
    while (array_count > 0) {
        plugin->free(queue, arrays[--array_count].buffer);
        free(arrays[array_count].expected);
    }
    return 0;
}

weft_executable *prepare(const weft_instruction *instructions, size_t count) {
    weft_program program = {sizeof program, (uint32_t)count, .loop_count = 1, .instructions = instructions};
    for (size_t i = 0; i < count; i++) {
        int code = instructions[i].code;
        program.operand_count += code == WEFT_CODE_LOAD || code == WEFT_CODE_STORE;
        program.scalar_count += code == WEFT_CODE_SCALAR;
        program.loop_count += code == WEFT_CODE_LOOP;
    }
    weft_executable *executable = NULL;
    assert_done(plugin->prepare(queue, &program, &executable));
    return executable;
}

int main(int argc, char **argv) {
    static const weft_host host = {WEFT_TABLE_HEADER(weft_host),
                                   record_failure,
                                   ignore_log,
                                   find_setting,
                                   reject_setting,
                                   scratch,
                                   cache_load,
                                   cache_store,
                                   report,
                                   library_loaded,
                                   is_interrupted,
                                   cache_is_writable,
                                   hold_forks};
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", argc > 1 ? dlerror() : "usage: test_extensions PLUGIN [KEY=VALUE...]");
        return 1;
    }
    const weft_plugin *(*entry)(void);
    *(void **)&entry = dlsym(library, "weft_plugin_entry");
    plugin = entry();
    settings = argv + 2;
    weft_device_info info = {.size = sizeof info};
    weft_status status = plugin->describe(&host, 0, &info);
    if (status != WEFT_OK || (status = plugin->open(&host, 0, &queue)) != WEFT_OK) {
        fprintf(stderr, "%s\n", message);
        return status == WEFT_ERROR_NO_DEVICE ? SKIPPED : 1;
    }
    int failures = run_batch_tests() + run_storing_reduction_tests() + run_call_support_tests();
    plugin->close(queue);
    return failures != 0;
}
