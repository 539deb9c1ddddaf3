/* WEFT_CALL_NONZERO. One pass counts the flags of each part, which tells where its positions go, and a second lists
 * them. */
#include "plugins/cpu/calls/calls.h"
#include <string.h>

enum { PART_FLAGS = 1 << 16, WORD_FLAGS = 64 };

typedef struct search {
    const uint8_t *flags;
    int64_t length, *starts, *positions;
} search;

static uint64_t eight_flags(const uint8_t *flags) {
    uint64_t bytes;
    memcpy(&bytes, flags, sizeof bytes);
    return bytes;
}

/* Each flag is 0 or 1. The product gathers eight of them in its highest byte, with the first in the lowest bit. */
static uint64_t as_bits(const uint8_t *flags) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int at = 0; at < WORD_FLAGS; at += 8)
        bits |= eight_flags(flags + at) * 0x0102040810204080U >> 56 << at;
    return bits;
}

static void count_part(void *context, int64_t part, int worker) {
    (void)worker;
    const search *job = context;
    int64_t at = part * PART_FLAGS, end = weft_least(at + PART_FLAGS, job->length), count = 0;
    for (; at + WORD_FLAGS <= end; at += WORD_FLAGS) {
        uint64_t sums = 0;
        for (int i = 0; i < WORD_FLAGS; i += 8)
            sums += eight_flags(job->flags + at + i);
        count += (int64_t)(sums * 0x0101010101010101U >> 56);
    }
    for (; at < end; at++)
        count += job->flags[at];
    job->starts[part + 1] = count;
}

static void list_part(void *context, int64_t part, int worker) {
    (void)worker;
    const search *job = context;
    int64_t at = part * PART_FLAGS, end = weft_least(at + PART_FLAGS, job->length);
    int64_t *next = job->positions + job->starts[part];
    for (; at + WORD_FLAGS <= end; at += WORD_FLAGS)
        for (uint64_t bits = as_bits(job->flags + at); bits; bits &= bits - 1)
            *next++ = at + __builtin_ctzll(bits);
    for (; at < end; at++)
        if (job->flags[at])
            *next++ = at;
}

weft_status cpu_nonzero(weft_queue *queue, const weft_call *call) {
    search job = {(const uint8_t *)cpu_view_data(call->inputs), call->inputs->extents[0], NULL,
                  (int64_t *)cpu_view_data(call->outputs)};
    int64_t parts = weft_divide_up(job.length, PART_FLAGS);
    char *memory;
    weft_status status = cpu_call_scratch(queue, parts + 1, sizeof *job.starts, &memory);
    if (status != WEFT_OK)
        return status;
    job.starts = (int64_t *)memory;
    job.starts[0] = 0;
    cpu_pool_run(queue->pool, parts, count_part, &job);
    for (int64_t part = 0; part < parts; part++)
        job.starts[part + 1] += job.starts[part];
    cpu_pool_run(queue->pool, parts, list_part, &job);
    return WEFT_OK;
}
