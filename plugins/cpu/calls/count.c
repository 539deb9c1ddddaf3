#include "plugins/cpu/calls/calls.h"

#include <string.h>

enum { COPIES = 4, FEW_BINS = 1024 };

static inline int64_t number_at(const void *numbers, int64_t i, int bytes) {
    return bytes == 1   ? ((const uint8_t *)numbers)[i]
           : bytes == 2 ? ((const uint16_t *)numbers)[i]
                        : ((const uint32_t *)numbers)[i];
}

/* Equal neighbours would wait for each other's stores, so where bins are few each has several counters. */
WEFT_INLINE void count_run(const weft_call *call, int64_t part, int bytes) {
    int64_t length = call->inputs->extents[0], bins = call->outputs->extents[1];
    int64_t span = weft_divide_up(length, call->outputs->extents[0]), i = part * span,
            end = weft_least(i + span, length);
    const void *numbers = cpu_view_data(call->inputs);
    uint32_t *counts = (uint32_t *)cpu_view_data(call->outputs) + part * bins;
    memset(counts, 0, (size_t)bins * sizeof *counts);
    if (bins <= FEW_BINS) {
        uint32_t copies[FEW_BINS + 1][COPIES];
        memset(copies, 0, (size_t)(bins + 1) * sizeof *copies);
        for (; i + COPIES <= end; i += COPIES)
            for (int copy = 0; copy < COPIES; copy++)
                copies[weft_least(number_at(numbers, i + copy, bytes), bins)][copy]++;
        for (int64_t bin = 0; bin < bins; bin++)
            for (int copy = 0; copy < COPIES; copy++)
                counts[bin] += copies[bin][copy];
    }
    for (; i < end; i++)
        if (number_at(numbers, i, bytes) < bins)
            counts[number_at(numbers, i, bytes)]++;
}

static void count_part(void *context, int64_t part, int worker) {
    (void)worker;
    const weft_call *call = context;
    switch (call->inputs->dtype) {
    case WEFT_U8: count_run(call, part, 1); break;
    case WEFT_U16: count_run(call, part, 2); break;
    default: count_run(call, part, 4);
    }
}

weft_status cpu_count(weft_queue *queue, const weft_call *call) {
    cpu_pool_run(queue->pool, call->outputs->extents[0], count_part, (void *)call);
    return WEFT_OK;
}
