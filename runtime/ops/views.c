/* Operations that only show an array's elements through another window. */
#include "runtime/ops/compose.h"

static weft_array *reshape(const weft_array *array, weft_dims shape) {
    if (!array || !weft_check_list(shape, "the shape"))
        return NULL;
    int64_t extents[WEFT_MAX_RANK];
    int64_t size = weft_size(array), known = 1;
    int unknown = -1;
    bool valid = true;
    for (int axis = 0; axis < shape.count; axis++) {
        extents[axis] = shape.values[axis];
        if (extents[axis] == -1 && unknown < 0)
            unknown = axis;
        else if (extents[axis] < 0 || __builtin_mul_overflow(known, extents[axis], &known))
            valid = false;
    }
    if (!valid || (unknown < 0 ? known != size : known == 0 || size % known != 0))
        return weft_fail_null(WEFT_ERROR_SHAPE, "an array of shape %s cannot take the shape %s",
                              weft_dims_text(weft_shape(array)).text, weft_dims_text(shape).text);
    if (unknown >= 0)
        extents[unknown] = size / known;
    shape.values = extents;
    if (size == 0 && !weft_check_shape(shape))
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, shape);
    return weft_window(array, &layout);
}

weft_array *weft_reshape(const weft_array *array, weft_dims shape) {
    weft_operation operation = weft_begin("reshape");
    return weft_end(operation, reshape(weft_strong(array, NULL), shape));
}

enum { NEW_AXIS = -1 };

/* Axis i of the result is axis sources[i] of `array`, or a NEW_AXIS of extent 1. */
static weft_array *arrange(const weft_array *array, const int *sources, int rank) {
    weft_layout whole, layout;
    weft_layout_whole(&whole, weft_shape(array));
    layout.rank = rank;
    layout.offset = 0;
    for (int axis = 0; axis < rank; axis++) {
        layout.extents[axis] = sources[axis] == NEW_AXIS ? 1 : whole.extents[sources[axis]];
        layout.strides[axis] = sources[axis] == NEW_AXIS ? 0 : whole.strides[sources[axis]];
    }
    return weft_window(array, &layout);
}

/* weft_check_axes for a list whose order matters, so that WEFT_ALL_AXES is not one. */
static bool check_listed_axes(weft_dims axes, int rank, uint32_t *mask) {
    return weft_check_list(axes, "the axes") && weft_check_axes(axes, rank, mask);
}

static int from_front(int64_t axis, int rank) { return (int)(axis < 0 ? axis + rank : axis); }

static weft_array *permute(const weft_array *array, weft_dims axes) {
    int rank = weft_rank(array), sources[WEFT_MAX_RANK];
    uint32_t mask;
    if (!array || !check_listed_axes(axes, rank, &mask))
        return NULL;
    if (axes.count != rank)
        return weft_fail_null(WEFT_ERROR_AXIS, "the axes %s are not a permutation of all %d axes",
                              weft_dims_text(axes).text, rank);
    for (int axis = 0; axis < rank; axis++)
        sources[axis] = from_front(axes.values[axis], rank);
    return arrange(array, sources, rank);
}

weft_array *weft_permute_dims(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("permute_dims");
    return weft_end(operation, permute(weft_strong(array, NULL), axes));
}

static weft_array *move_axes(const weft_array *array, weft_dims source, weft_dims destination) {
    int rank = weft_rank(array), sources[WEFT_MAX_RANK];
    uint32_t moved, taken;
    if (!array || !check_listed_axes(source, rank, &moved) || !check_listed_axes(destination, rank, &taken))
        return NULL;
    if (source.count != destination.count)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the axes %s and their destinations %s differ in number",
                              weft_dims_text(source).text, weft_dims_text(destination).text);
    for (int axis = 0, next = 0; axis < rank; axis++) {
        bool stays = !(taken >> axis & 1);
        while (stays && moved >> next & 1)
            next++;
        sources[axis] = stays ? next++ : NEW_AXIS;
    }
    for (int i = 0; i < source.count; i++)
        sources[from_front(destination.values[i], rank)] = from_front(source.values[i], rank);
    return arrange(array, sources, rank);
}

weft_array *weft_moveaxis(const weft_array *array, weft_dims source, weft_dims destination) {
    weft_operation operation = weft_begin("moveaxis");
    return weft_end(operation, move_axes(weft_strong(array, NULL), source, destination));
}

weft_array *weft_matrix_transpose(const weft_array *array) {
    weft_operation operation = weft_begin("matrix_transpose");
    return weft_end(operation, weft_check_matrices(array) ? move_axes(array, WEFT_DIMS(-1), WEFT_DIMS(-2)) : NULL);
}

static weft_array *expand(const weft_array *array, weft_dims axes) {
    if (!array || !weft_check_list(axes, "the axes"))
        return NULL;
    int rank = weft_rank(array) + axes.count, sources[WEFT_MAX_RANK];
    uint32_t mask;
    if (!weft_check_rank(rank) || !weft_check_axes(axes, rank, &mask))
        return NULL;
    for (int axis = 0, next = 0; axis < rank; axis++)
        sources[axis] = mask >> axis & 1 ? NEW_AXIS : next++;
    return arrange(array, sources, rank);
}

weft_array *weft_expand_dims(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("expand_dims");
    return weft_end(operation, expand(weft_strong(array, NULL), axes));
}

static weft_array *squeeze(const weft_array *array, weft_dims axes) {
    weft_dims shape = weft_shape(array);
    uint32_t mask;
    if (!array || !weft_check_axes(axes, shape.count, &mask))
        return NULL;
    int rank = 0, sources[WEFT_MAX_RANK];
    for (int axis = 0; axis < shape.count; axis++) {
        bool named = mask >> axis & 1, unit = shape.values[axis] == 1;
        if (named && !unit && !weft_is_all_axes(axes))
            return weft_fail_null(WEFT_ERROR_SHAPE, "axis %d of shape %s does not have extent 1", axis,
                                  weft_dims_text(shape).text);
        if (!named || !unit)
            sources[rank++] = axis;
    }
    return arrange(array, sources, rank);
}

weft_array *weft_squeeze(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("squeeze");
    return weft_end(operation, squeeze(weft_strong(array, NULL), axes));
}

static weft_array *flip(const weft_array *array, weft_dims axes) {
    uint32_t mask;
    if (!array || !weft_check_axes(axes, weft_rank(array), &mask))
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    if (weft_size(array) == 0)
        mask = 0;
    for (int axis = 0; axis < layout.rank; axis++)
        if (mask >> axis & 1) {
            layout.offset += (layout.extents[axis] - 1) * layout.strides[axis];
            layout.strides[axis] = -layout.strides[axis];
        }
    return weft_window(array, &layout);
}

weft_array *weft_flip(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("flip");
    return weft_end(operation, flip(weft_strong(array, NULL), axes));
}

static bool broadcast_arrays(const weft_array *const *arrays, size_t count, weft_array **results) {
    weft_device *device;
    if (!weft_check_arrays(arrays, count, &device) || !weft_check_pointer(results, count, "the results"))
        return false;
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {0, extents};
    for (size_t i = 0; i < count; i++)
        if (!weft_widen_shape(&shape.count, extents, weft_shape(arrays[i])))
            return false;
    for (size_t i = 0; i < count; i++)
        results[i] = weft_broadcast_to(weft_strong(arrays[i], device), shape);
    return true;
}

weft_status weft_broadcast_arrays(const weft_array *const *arrays, size_t count, weft_array **results) {
    weft_operation operation = weft_begin("broadcast_arrays");
    return weft_end_list(operation, broadcast_arrays(arrays, count, results), results, count);
}

static bool unstack(const weft_array *array, int axis, weft_array **results, size_t count) {
    if (!array || !weft_check_axis(axis, weft_rank(array), &axis) || !weft_check_pointer(results, count, "the results"))
        return false;
    if (count != (size_t)weft_extent(array, axis)) {
        weft_fail(WEFT_ERROR_ARGUMENT, "there is room for %zu results, and axis %d has extent %" PRId64, count, axis,
                  weft_extent(array, axis));
        return false;
    }
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    int64_t stride = weft_layout_remove_axis(&layout, axis);
    for (size_t i = 0; i < count; i++, layout.offset += stride)
        results[i] = weft_window(array, &layout);
    return true;
}

weft_status weft_unstack(const weft_array *array, int axis, weft_array **results, size_t count) {
    weft_operation operation = weft_begin("unstack");
    return weft_end_list(operation, unstack(array, axis, results, count), results, count);
}

static bool meshgrid(const weft_array *const *vectors, size_t count, bool cartesian, weft_array **grids) {
    weft_device *device;
    if (!weft_check_rank(count > INT64_MAX ? INT64_MAX : (int64_t)count) || !weft_check_arrays(vectors, count, &device))
        return false;
    const weft_array *lines[WEFT_MAX_RANK];
    for (size_t i = 0; i < count; i++) {
        size_t axis = cartesian && count > 1 && i < 2 ? 1 - i : i;
        lines[i] = weft_append_axes(weft_flatten(weft_strong(vectors[i], device)), (int)(count - 1 - axis));
    }
    return broadcast_arrays(lines, count, grids);
}

weft_status weft_meshgrid(const weft_array *const *vectors, size_t count, bool cartesian, weft_array **grids) {
    weft_operation operation = weft_begin("meshgrid");
    return weft_end_list(operation, meshgrid(vectors, count, cartesian, grids), grids, count);
}
