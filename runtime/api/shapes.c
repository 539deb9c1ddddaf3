#include "runtime/api/shapes.h"

#include <string.h>
#include <weft/shape.h>

int64_t weft_layout_remove_axis(weft_layout *layout, int axis) {
    int64_t stride = layout->strides[axis];
    layout->rank--;
    for (int i = axis; i < layout->rank; i++) {
        layout->extents[i] = layout->extents[i + 1];
        layout->strides[i] = layout->strides[i + 1];
    }
    return stride;
}

bool weft_widen_shape(int *rank, int64_t *extents, weft_dims other) {
    int64_t wider[WEFT_MAX_RANK];
    int wider_rank;
    if (weft_broadcast_shapes((weft_dims[]){{*rank, extents}, other}, 2, &wider_rank, wider) != WEFT_OK)
        return false;
    *rank = wider_rank;
    memcpy(extents, wider, (size_t)wider_rank * sizeof *wider);
    return true;
}

int64_t weft_span(weft_dims shape, int first, int end) {
    int64_t product = 1;
    for (int axis = first; axis < end; axis++)
        product *= shape.values[axis];
    return product;
}

bool weft_is_empty_shape(weft_dims shape) {
    for (int axis = 0; axis < shape.count; axis++)
        if (shape.values[axis] == 0)
            return true;
    return false;
}

bool weft_same_shape(weft_dims a, weft_dims b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.values, b.values, (size_t)a.count * sizeof *a.values) == 0);
}

uint64_t weft_range_count(int64_t start, int64_t stop, int64_t step) {
    if (step > 0 ? start >= stop : start <= stop)
        return 0;
    uint64_t distance = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    /* Most ranges have step 1, and a division is slow. */
    return step == 1 ? distance : (distance - 1) / (step > 0 ? (uint64_t)step : 0 - (uint64_t)step) + 1;
}
