/* The backend "example": a pretend accelerator that is complete and plain, not fast. device.c has its memory and its
 * table, program.c interprets programs, and calls.c scans, sorts and scatters. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "kernels/value.h"
#include <weft/plugin.h>

/* The runtime only passes pointers to these around. A real backend keeps its driver's handles in them. */
struct weft_queue {
    const weft_host *host;
    size_t free_bytes;
};

struct weft_buffer {
    size_t bytes;
    unsigned char *memory;
};

static inline weft_value example_load(const weft_buffer *buffer, int64_t position, weft_dtype dtype) {
    return weft_value_load(buffer->memory + position * weft_dtypes[dtype].bytes, weft_dtypes[dtype].bytes);
}

static inline void example_store(weft_buffer *buffer, int64_t position, weft_dtype dtype, weft_value value) {
    memcpy(buffer->memory + position * weft_dtypes[dtype].bytes, &value, weft_dtypes[dtype].bytes);
}

static inline weft_status example_no_memory(const weft_host *host) {
    return host->fail(host, WEFT_ERROR_MEMORY, "the host has no memory left");
}

/* Slots of the weft_plugin table. */
weft_status example_prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel);
weft_status example_run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch);
void example_discard(weft_queue *queue, weft_executable *kernel);
weft_status example_call(weft_queue *queue, const weft_call *call);

#endif
