#include "cli/check/oracle/tensor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t shape_stride(const shape *of, int axis) {
    int64_t stride = 1;
    for (int later = axis + 1; later < of->rank; later++)
        stride *= of->extents[later];
    return stride;
}

int64_t shape_size(const shape *of) { return shape_stride(of, -1); }

bool shape_equal(const shape *a, const shape *b) {
    return a->rank == b->rank && memcmp(a->extents, b->extents, (size_t)a->rank * sizeof(int64_t)) == 0;
}

weft_dims shape_dims(const shape *of) { return (weft_dims){of->rank, of->extents}; }

shape shape_with(shape of, int axis, int64_t extent) {
    of.extents[axis] = extent;
    return of;
}

shape shape_insert(shape of, int axis, int64_t extent) {
    for (int later = of.rank++; later > axis; later--)
        of.extents[later] = of.extents[later - 1];
    return shape_with(of, axis, extent);
}

shape shape_reduce(const shape *of, uint32_t axes, bool keepdims) {
    shape result = {0};
    for (int axis = 0; axis < of->rank; axis++)
        if (!(axes >> axis & 1))
            result.extents[result.rank++] = of->extents[axis];
        else if (keepdims)
            result.extents[result.rank++] = 1;
    return result;
}

bool shape_broadcast(const shape *a, const shape *b, shape *result) {
    shape common = a->rank >= b->rank ? *a : *b;
    const shape *shorter = a->rank >= b->rank ? b : a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *extent = &common.extents[axis + common.rank - shorter->rank];
        if (*extent == 1)
            *extent = shorter->extents[axis];
        else if (shorter->extents[axis] != 1 && shorter->extents[axis] != *extent)
            return false;
    }
    *result = common;
    return true;
}

shape_text shape_format(const shape *of) {
    shape_text result = {"scalar"};
    size_t used = 0;
    for (int axis = 0; axis < of->rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64, axis ? "x" : "",
                                 of->extents[axis]);
    return result;
}

tensor tensor_zeros(weft_dtype dtype, shape of) {
    int64_t size = shape_size(&of);
    return (tensor){dtype, of, size, scratch(size, sizeof(number))};
}

tensor tensor_copy(const tensor *source) {
    tensor result = tensor_zeros(source->dtype, source->shape);
    memcpy(result.at, source->at, (size_t)source->size * sizeof(number));
    return result;
}

tensor tensor_convert(const tensor *source, weft_dtype dtype) {
    if (dtype == source->dtype)
        return *source;
    tensor result = tensor_zeros(dtype, source->shape);
    for (int64_t i = 0; i < result.size; i++)
        result.at[i] = number_convert(source->at[i], source->dtype, dtype);
    return result;
}

tensor tensor_positions(shape of) {
    tensor result = tensor_zeros(WEFT_I64, of);
    for (int64_t i = 0; i < result.size; i++)
        result.at[i].re = (long double)i;
    return result;
}

/* Element (i, j, ...) of the result is source->at[first + i * steps[0] + j * steps[1] + ...]. */
static tensor walk(const tensor *source, shape of, int64_t first, const int64_t *steps) {
    tensor result = tensor_zeros(source->dtype, of);
    for (int64_t i = 0; i < result.size; i++) {
        int64_t from = first, rest = i;
        for (int axis = of.rank - 1; axis >= 0; axis--) {
            from += rest % of.extents[axis] * steps[axis];
            rest /= of.extents[axis];
        }
        result.at[i] = source->at[from];
    }
    return result;
}

tensor tensor_broadcast(const tensor *source, shape to) {
    if (shape_equal(&source->shape, &to))
        return *source;
    int64_t steps[SHAPE_MAX_RANK] = {0};
    for (int axis = 0; axis < source->shape.rank; axis++)
        if (source->shape.extents[axis] != 1)
            steps[axis + to.rank - source->shape.rank] = shape_stride(&source->shape, axis);
    return walk(source, to, 0, steps);
}

tensor tensor_permute(const tensor *source, const int64_t *axes) {
    shape of = source->shape;
    int64_t steps[SHAPE_MAX_RANK] = {0};
    for (int axis = 0; axis < of.rank; axis++) {
        of.extents[axis] = source->shape.extents[axes[axis]];
        steps[axis] = shape_stride(&source->shape, (int)axes[axis]);
    }
    return walk(source, of, 0, steps);
}

tensor tensor_slice(const tensor *source, const range *ranges) {
    shape of = source->shape;
    int64_t first = 0, steps[SHAPE_MAX_RANK] = {0};
    for (int axis = 0; axis < of.rank; axis++) {
        of.extents[axis] = ranges[axis].count;
        first += ranges[axis].start * shape_stride(&source->shape, axis);
        steps[axis] = ranges[axis].step * shape_stride(&source->shape, axis);
    }
    return walk(source, of, first, steps);
}

tensor tensor_pick(const tensor *source, int axis, const int64_t *positions, int64_t count) {
    tensor result = tensor_zeros(source->dtype, shape_with(source->shape, axis, count));
    int64_t inner = shape_stride(&source->shape, axis), length = source->shape.extents[axis];
    for (int64_t i = 0; i < result.size; i++)
        result.at[i] = source->at[(i / inner / count * length + positions[i / inner % count]) * inner + i % inner];
    return result;
}
