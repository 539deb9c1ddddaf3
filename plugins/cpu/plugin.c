/* The CPU backend's table: its one device, its settings and its memory. */
#include "platform/machine.h"
#include "platform/pages.h"
#include "platform/processor.h"
#include "plugins/cpu/calls/calls.h"
#include "plugins/cpu/simd/simd.h"
#include "plugins/kit/settings.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_THREADS = 1024,
    SLACK = CPU_CHUNK * 16,
    HUGE_PAGE = 2 << 20,
    STAGGER = 8192 + 5 * WEFT_LINE_BYTES,
    STAGGERS = 13
};

static weft_status choose_simd(const weft_host *host, const cpu_simd **simd) {
    static const cpu_simd *const usable[] = {CPU_INSTRUCTION_SETS}; /* each needs those before it */
    int count = 1;
    while (count < (int)(sizeof usable / sizeof *usable) && weft_processor_has(usable[count]->name))
        count++;
    const char *wanted = host->setting(host, "simd");
    *simd = usable[count - 1];
    if (!wanted || strcasecmp(wanted, "auto") == 0)
        return WEFT_OK;
    for (int i = 0; i < count; i++)
        if (strcasecmp(wanted, (*simd = usable[i])->name) == 0)
            return WEFT_OK;
    static const char *const choices[] = {"auto or baseline, on this processor",
                                          "auto, baseline or avx2, on this processor",
                                          "auto, baseline, avx2 or avx512"};
    return host->reject_setting(host, "simd", choices[count - 1]);
}

static weft_status choose_threads(const weft_host *host, int available, int *threads) {
    const char *wanted = host->setting(host, "threads");
    *threads = available < MAX_THREADS ? available : MAX_THREADS;
    if (!wanted || strcasecmp(wanted, "auto") == 0)
        return WEFT_OK;
    char *end;
    long number = strtol(wanted, &end, 10);
    if (*end || number < 1 || number > MAX_THREADS)
        return host->reject_setting(host, "threads", "auto or a whole number from 1 to 1024");
    *threads = (int)number;
    return WEFT_OK;
}

static weft_status describe(const weft_host *host, int index, weft_device_info *info) {
    if (index != 0)
        return host->fail(host, WEFT_ERROR_NO_DEVICE, "there is only device 0, not %d", index);
    weft_machine_limits limits = weft_usable_machine();
    const cpu_simd *simd;
    weft_status status = choose_simd(host, &simd);
    if (status != WEFT_OK || (status = choose_threads(host, limits.threads, &limits.threads)) != WEFT_OK)
        return status;
    info->type = WEFT_DEVICE_CPU;
    info->features = WEFT_FEATURE_F64 | WEFT_FEATURE_EXACT | WEFT_FEATURE_HOST_MEMORY | WEFT_FEATURE_SURVIVES_FORK |
                     WEFT_FEATURE_SYNCHRONOUS | WEFT_FEATURE_DEFAULT;
    info->compute_units = (uint32_t)limits.threads;
    info->memory_bytes = limits.memory_bytes;
    weft_processor_name(info->name, sizeof info->name);
    snprintf(info->driver, sizeof info->driver, "%s", simd->name);
    return WEFT_OK;
}

/* A queue with the configured threads, or with `threads` if that is not 0. */
static weft_status create_queue(const weft_host *host, int threads, weft_queue **queue) {
    weft_queue chosen = {.host = host};
    weft_status status = weft_read_switch(host, "jit", &chosen.chains);
    if (status != WEFT_OK || (status = choose_simd(host, &chosen.simd)) != WEFT_OK ||
        (status = choose_threads(host, weft_usable_machine().threads, &chosen.threads)) != WEFT_OK)
        return status;
    chosen.threads = threads ? threads : chosen.threads;
    *queue = malloc(sizeof **queue);
    if (!*queue || !(chosen.pool = cpu_pool_create(chosen.threads))) {
        free(*queue);
        return host->fail(host, WEFT_ERROR_MEMORY, "out of host memory for a queue");
    }
    **queue = chosen;
    return WEFT_OK;
}

static weft_status open_queue(const weft_host *host, int index, weft_queue **queue) {
    (void)index;
    cpu_library_guard_process();
    return create_queue(host, 0, queue);
}

static weft_status open_part(const weft_host *host, weft_queue *whole, int part, int count, weft_device_info *info,
                             weft_queue **queue) {
    (void)whole, (void)part;
    info->compute_units /= (uint32_t)count;
    return create_queue(host, (int)info->compute_units, queue);
}

static void close_queue(weft_queue *queue) {
    weft_states_close(queue->states);
    cpu_pool_destroy(queue->pool);
    free(queue->workspace_block);
    free(queue->batch_jobs);
    free(queue);
}

static weft_status wrap(weft_queue *queue, void *handle, size_t bytes, weft_buffer **buffer) {
    *buffer = malloc(sizeof **buffer);
    if (!*buffer)
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "out of host memory for a buffer's description");
    **buffer = (weft_buffer){handle, bytes, NULL};
    return WEFT_OK;
}

static weft_status allocate(weft_queue *queue, size_t bytes, weft_buffer **buffer) {
    bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    /* Arrays that all began on a page would compete for the same sets of every cache. */
    size_t shift = huge ? queue->allocations++ % STAGGERS * STAGGER : 0;
    void *block = weft_allocate_aligned(huge ? HUGE_PAGE : WEFT_LINE_BYTES, bytes + SLACK + shift);
    if (!block)
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "out of host memory for an array of %zu bytes", bytes);
    if (huge)
        weft_pages_prefer_huge(block, bytes + shift);
    weft_status status = wrap(queue, (char *)block + shift, bytes + SLACK, buffer);
    if (*buffer)
        (*buffer)->block = block;
    else
        weft_free_aligned(block);
    return status;
}

static void free_buffer(weft_queue *queue, weft_buffer *buffer) {
    (void)queue;
    /* The C library may keep a block of up to 32 MB in its heap, where the pages would stay in use. */
    if (buffer->block && buffer->readable >= (size_t)2 * HUGE_PAGE + SLACK)
        weft_pages_discard(buffer->block, buffer->readable / HUGE_PAGE * HUGE_PAGE);
    weft_free_aligned(buffer->block);
    free(buffer);
}

static weft_status upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes) {
    (void)queue;
    memcpy(buffer->data + offset, data, bytes);
    return WEFT_OK;
}

static weft_status download(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes) {
    (void)queue;
    memmove(data, buffer->data + offset, bytes);
    return WEFT_OK;
}

static weft_status synchronize(weft_queue *queue) {
    cpu_pool_join(queue->pool);
    return WEFT_OK;
}

static void unwrap(weft_queue *queue, weft_buffer *buffer, void **handle, void **native_queue, void **context) {
    (void)queue;
    *native_queue = *context = NULL;
    *handle = buffer->data;
}

static bool probe(const weft_host *host, int index, weft_library_info *info) {
    return weft_vendor_probe(host, (const weft_vendor *[]){&cpu_blas_vendor, &cpu_lapack_vendor, NULL}, index, info);
}

static const weft_table_header *extension(const char *name) {
    static const weft_memory_extension memory = {WEFT_TABLE_HEADER(weft_memory_extension), unwrap, wrap};
    static const weft_libraries_extension libraries = {WEFT_TABLE_HEADER(weft_libraries_extension), probe};
    static const weft_hardware_extension hardware = {WEFT_TABLE_HEADER(weft_hardware_extension),
                                                     .open_part = open_part};
    static const weft_kernels_extension kernels = {WEFT_TABLE_HEADER(weft_kernels_extension),
                                                   .parallel_for = cpu_parallel_for};
    static const weft_batch_extension batch = {WEFT_TABLE_HEADER(weft_batch_extension), cpu_run_batch};
    static const weft_call_support_extension support = {WEFT_TABLE_HEADER(weft_call_support_extension), cpu_supports};
    static const weft_sequence_extension sequence = {WEFT_TABLE_HEADER(weft_sequence_extension), cpu_run_sequence};
    static const weft_background_extension background = {WEFT_TABLE_HEADER(weft_background_extension),
                                                         cpu_start_sequence};
    if (strcmp(name, WEFT_EXTENSION_BACKGROUND) == 0)
        return &background.header;
    if (strcmp(name, WEFT_EXTENSION_SEQUENCE) == 0)
        return &sequence.header;
    if (strcmp(name, WEFT_EXTENSION_BATCH) == 0)
        return &batch.header;
    if (strcmp(name, WEFT_EXTENSION_CALL_SUPPORT) == 0)
        return &support.header;
    if (strcmp(name, WEFT_EXTENSION_HARDWARE) == 0)
        return &hardware.header;
    if (strcmp(name, WEFT_EXTENSION_KERNELS) == 0)
        return &kernels.header;
    if (strcmp(name, WEFT_EXTENSION_LIBRARIES) == 0)
        return &libraries.header;
    return strcmp(name, WEFT_EXTENSION_MEMORY) == 0 ? &memory.header : NULL;
}

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"threads", "simd", "jit", "blas", "lapack", NULL};
    static const weft_plugin plugin = {
        .header = WEFT_TABLE_HEADER(weft_plugin),
        .settings = settings,
        .describe = describe,
        .open = open_queue,
        .close = close_queue,
        .alloc = allocate,
        .free = free_buffer,
        .upload = upload,
        .download = download,
        .prepare = cpu_prepare,
        .run = cpu_run,
        .discard = cpu_discard,
        .sync = synchronize,
        .call = cpu_call,
        .extension = extension,
    };
    return &plugin;
}
