/* A plugin that loads, describes and opens devices, and computes nothing. Each STUB_ macro plants one fault or trait.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/plugin.h>

#ifndef STUB_DEVICES
#define STUB_DEVICES 4
#endif
#ifndef STUB_MAJOR
#define STUB_MAJOR WEFT_ABI_MAJOR
#endif
#ifndef STUB_SIZE
#define STUB_SIZE sizeof(weft_plugin)
#endif

struct weft_queue {
    const weft_host *host;
};

static const weft_device_info devices[] = {
    {.type = WEFT_DEVICE_CPU, .name = "Stub Processor"},
    {.type = WEFT_DEVICE_GPU, .name = "Stub Graphics 3060"},
    {.type = WEFT_DEVICE_GPU, .name = "Stub Graphics 4090", .features = WEFT_FEATURE_DEFAULT},
    {.type = WEFT_DEVICE_ACCELERATOR, .name = "Stub \"Tensor\" Unit \xff"},
};

static weft_status stub_describe(const weft_host *host, int index, weft_device_info *info) {
    if (index < 0 || index >= STUB_DEVICES)
        return host->fail(host, WEFT_ERROR_NO_DEVICE, "the card is unplugged");
    info->type = devices[index].type;
    info->features = devices[index].features;
#ifdef STUB_SURVIVES_FORK
    info->features |= WEFT_FEATURE_SURVIVES_FORK;
#endif
    memcpy(info->name, devices[index].name, sizeof info->name);
    /* So that a test can see what the plugin was handed. */
    const char *firmware = host->setting(host, "firmware");
    snprintf(info->driver, sizeof info->driver, "%s", firmware ? firmware : "stub");
    return WEFT_OK;
}

/* Goes through the disk cache as a compiling backend would: the "code" for a key is the key, many times over. */
static weft_status fetch_kernel(const weft_host *host, const char *key) {
    char code[4096];
    size_t length = strlen(key), bytes;
    for (size_t i = 0; i < sizeof code; i++)
        code[i] = key[i % length];
    void *cached = host->cache_load(host, key, &bytes);
    if (!cached)
        host->cache_store(host, key, code, sizeof code);
    bool right = !cached || (bytes == sizeof code && memcmp(cached, code, bytes) == 0);
    free(cached);
    return right ? WEFT_OK : host->fail(host, WEFT_ERROR_DEVICE, "the cache gave the wrong code for %s", key);
}

static weft_status stub_open(const weft_host *host, int index, weft_queue **queue) {
    (void)index;
    const char *mode = host->setting(host, "open_mode"), *kernel = host->setting(host, "kernel");
    if (mode && strcmp(mode, "busy") == 0)
        return host->fail(host, WEFT_ERROR_DEVICE, "the card is busy");
    if (mode)
        return host->reject_setting(host, "open_mode", "busy");
    weft_status status = kernel ? fetch_kernel(host, kernel) : WEFT_OK;
    if (status != WEFT_OK)
        return status;
    *queue = malloc(sizeof **queue);
    if (!*queue)
        return host->fail(host, WEFT_ERROR_MEMORY, "no memory for a queue");
    (*queue)->host = host;
    return WEFT_OK;
}

static void stub_close(weft_queue *queue) { free(queue); }

#pragma GCC diagnostic ignored "-Wunused-parameter"

static weft_status stub_alloc(weft_queue *queue, size_t bytes, weft_buffer **buffer) {
    *buffer = malloc(bytes);
    return *buffer ? WEFT_OK : queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "no memory for a buffer");
}

static void stub_free(weft_queue *queue, weft_buffer *buffer) { free(buffer); }

static weft_status stub_upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes) {
    memcpy((char *)buffer + offset, data, bytes);
    return WEFT_OK;
}

static weft_status stub_download(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes) {
    memcpy(data, (char *)buffer + offset, bytes);
    return WEFT_OK;
}

static weft_status stub_prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel) {
    return WEFT_ERROR_UNSUPPORTED;
}

static weft_status stub_run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    return WEFT_ERROR_UNSUPPORTED;
}

static void stub_discard(weft_queue *queue, weft_executable *kernel) {}

static weft_status stub_sync(weft_queue *queue) { return WEFT_OK; }

/* These stand where the table says that it has no slots, or has slots that this runtime cannot know. */
static weft_status forbidden_call(weft_queue *queue, const weft_call *call) { abort(); }
static const weft_table_header *forbidden_extension(const char *name) { abort(); }

#ifdef STUB_NEEDS_LIBRARY
int stub_vendor_function(void);
#endif

#ifdef STUB_NO_ENTRY
#define weft_plugin_entry some_other_entry
WEFT_API const weft_plugin *weft_plugin_entry(void);
#endif

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"firmware", "open_mode", "kernel", NULL};
    static struct {
        weft_plugin known;
        weft_status (*future[2])(weft_queue *, const weft_call *);
    } table = {
        .known = {.header = {STUB_MAJOR, WEFT_ABI_MINOR, STUB_SIZE},
                  .settings = settings,
                  .describe = stub_describe,
                  .open = stub_open,
                  .close = stub_close,
                  .alloc = stub_alloc,
                  .free = stub_free,
                  .upload = stub_upload,
                  .download = stub_download,
                  .prepare = stub_prepare,
                  .run = stub_run,
                  .discard = stub_discard,
                  .sync = stub_sync},
        .future = {forbidden_call, forbidden_call},
    };
    if (table.known.header.size < sizeof(weft_plugin)) {
        table.known.call = forbidden_call;
        table.known.extension = forbidden_extension;
    }
#ifdef STUB_LONGER
    table.known.header = (weft_table_header){WEFT_ABI_MAJOR, WEFT_ABI_MINOR + 7, sizeof table};
#endif
#ifdef STUB_NULL_SLOT
    table.known.download = NULL;
#endif
#ifdef STUB_NEEDS_LIBRARY
    stub_vendor_function();
#endif
    return &table.known;
}
