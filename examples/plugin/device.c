/* The device, its memory, and the table that the runtime finds them through. */
#include "example.h"

#include <stdio.h>
#include <stdlib.h>

/* How much memory the device has: `megabytes` in the section [example], or WEFT_EXAMPLE_MEGABYTES. */
static weft_status read_capacity(const weft_host *host, size_t *bytes) {
    const char *text = host->setting(host, "megabytes");
    char *end;
    long megabytes = strtol(text ? text : "1024", &end, 10);
    if (*end || megabytes < 1 || megabytes > 1 << 20)
        return host->reject_setting(host, "megabytes", "a whole number from 1 to 1048576");
    *bytes = (size_t)megabytes << 20;
    return WEFT_OK;
}

static weft_status describe(const weft_host *host, int index, weft_device_info *info) {
    if (index > 0)
        return host->fail(host, WEFT_ERROR_NO_DEVICE, "there is only one example device");
    size_t capacity = 0;
    weft_status status = read_capacity(host, &capacity);
    info->type = WEFT_DEVICE_ACCELERATOR;
    info->features = WEFT_FEATURE_F64 | WEFT_FEATURE_EXACT | WEFT_FEATURE_SURVIVES_FORK;
    info->compute_units = 1;
    info->memory_bytes = capacity;
    snprintf(info->name, sizeof info->name, "Example accelerator with %zu MiB", capacity >> 20);
    snprintf(info->driver, sizeof info->driver, "interpreter");
    return status;
}

static weft_status open_queue(const weft_host *host, int index, weft_queue **queue) {
    size_t capacity = 0;
    weft_status status = read_capacity(host, &capacity);
    if (status != WEFT_OK)
        return status;
    *queue = malloc(sizeof **queue);
    if (!*queue)
        return example_no_memory(host);
    **queue = (weft_queue){host, capacity};
    host->log(host, WEFT_LOG_INFO, "device %d has %zu bytes", index, capacity);
    return WEFT_OK;
}

static void close_queue(weft_queue *queue) { free(queue); }

static weft_status alloc_buffer(weft_queue *queue, size_t bytes, weft_buffer **buffer) {
    if (bytes > queue->free_bytes)
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "the example device has only %zu bytes left",
                                 queue->free_bytes);
    *buffer = malloc(sizeof **buffer + bytes);
    if (!*buffer)
        return example_no_memory(queue->host);
    **buffer = (weft_buffer){bytes, (unsigned char *)(*buffer + 1)};
    queue->free_bytes -= bytes;
    return WEFT_OK;
}

static void free_buffer(weft_queue *queue, weft_buffer *buffer) {
    queue->free_bytes += buffer->bytes;
    free(buffer);
}

static weft_status upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes) {
    (void)queue;
    memcpy(buffer->memory + offset, data, bytes);
    return WEFT_OK;
}

static weft_status download(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes) {
    (void)queue;
    memcpy(data, buffer->memory + offset, bytes);
    return WEFT_OK;
}

/* All work here is done by the time that its call returns. */
static weft_status sync_queue(weft_queue *queue) {
    (void)queue;
    return WEFT_OK;
}

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"megabytes", NULL};
    static const weft_plugin plugin = {
        .header = WEFT_TABLE_HEADER(weft_plugin),
        .settings = settings,
        .describe = describe,
        .open = open_queue,
        .close = close_queue,
        .alloc = alloc_buffer,
        .free = free_buffer,
        .upload = upload,
        .download = download,
        .prepare = example_prepare,
        .run = example_run,
        .discard = example_discard,
        .sync = sync_queue,
        .call = example_call,
    };
    return &plugin;
}
