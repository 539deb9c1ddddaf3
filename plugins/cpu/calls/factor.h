/* An input of a matrix product, for the plugin's own products. */
#ifndef WEFT_CPU_FACTOR_H
#define WEFT_CPU_FACTOR_H

#include "plugins/cpu/calls/calls.h"

/* It is seen as (batch, outer, depth), where the sums run along the depth. The stride of an axis of extent 1 is 1. */
typedef struct cpu_factor {
    const char *data;
    weft_dtype dtype;
    int64_t outer, batch_stride, outer_stride, depth_stride;
} cpu_factor;

static inline cpu_factor cpu_factor_of(const weft_call *call, int input) {
    const weft_view *view = &call->inputs[input];
    int outer = 1 + input, depth = 2 - input;
    return (cpu_factor){cpu_view_data(view),
                        view->dtype,
                        view->extents[outer],
                        view->strides[0],
                        view->extents[outer] == 1 ? 1 : view->strides[outer],
                        view->extents[depth] == 1 ? 1 : view->strides[depth]};
}

static inline const char *cpu_factor_address(const cpu_factor *of, int64_t batch, int64_t outer, int64_t depth) {
    return of->data + (batch * of->batch_stride + outer * of->outer_stride + depth * of->depth_stride) *
                          weft_dtypes[of->dtype].bytes;
}

#endif
