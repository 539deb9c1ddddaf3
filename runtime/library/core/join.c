/* Joining arrays. Each part is written straight into its place, fused with whatever computes it. */
#include "runtime/api/primitives.h"

/* The type and device of the joined array; WEFT_AUTO on failure. */
static weft_dtype check_parts(const weft_array *const *arrays, size_t count, weft_device **device) {
    if (count == 0)
        weft_fail(WEFT_ERROR_ARGUMENT, "there are no arrays to join");
    if (count == 0 || !weft_check_arrays(arrays, count, device))
        return WEFT_AUTO;
    return weft_result_type(arrays, count);
}

/* Whether all parts have the shape of the first, apart from `free_axis`. */
static bool check_part_shapes(const weft_array *const *arrays, size_t count, int free_axis) {
    weft_dims first = weft_shape(arrays[0]);
    for (size_t i = 1; i < count; i++) {
        weft_dims shape = weft_shape(arrays[i]);
        bool fits = shape.count == first.count;
        for (int axis = 0; fits && axis < first.count; axis++)
            fits = axis == free_axis || shape.values[axis] == first.values[axis];
        if (!fits) {
            weft_fail(WEFT_ERROR_SHAPE, "array %zu has shape %s, which does not match the first one's %s", i,
                      weft_dims_text(shape).text, weft_dims_text(first).text);
            return false;
        }
    }
    return true;
}

/* The parts of a join share launches, but are planned for their own offsets, which takes longer than a launch does.
 * Plain assignments have one plan for any offsets, so they are faster where parts are many. */
static weft_status write_part(weft_array *result, const weft_layout *layout, const weft_array *part, size_t count) {
    enum { MOST_JOINED_PARTS = 256 };
    return (count <= MOST_JOINED_PARTS ? weft_write_part : weft_write)(result, layout, part);
}

static weft_array *concat(const weft_array *const *arrays, size_t count, int axis) {
    weft_device *device;
    weft_dtype dtype = check_parts(arrays, count, &device);
    bool flat = axis == WEFT_FLAT;
    if (dtype == WEFT_AUTO ||
        (!flat && (!weft_check_axis(axis, weft_rank(arrays[0]), &axis) || !check_part_shapes(arrays, count, axis))))
        return NULL;
    int64_t length = 0;
    for (size_t i = 0; i < count; i++)
        if (__builtin_add_overflow(length, flat ? weft_size(arrays[i]) : weft_extent(arrays[i], axis), &length))
            return weft_fail_null(WEFT_ERROR_LIMIT, "the result would have more than 2^63 elements");
    weft_layout shape, layout;
    weft_layout_whole(&shape, flat ? WEFT_DIMS(1) : weft_shape(arrays[0]));
    shape.extents[flat ? 0 : axis] = length;
    if (!weft_check_shape(weft_layout_shape(&shape)))
        return NULL;
    weft_array *result = weft_uninitialized(device, dtype, weft_layout_shape(&shape));
    int64_t offset = 0;
    for (size_t i = 0; result && i < count; i++) {
        weft_layout_whole(&layout, weft_shape(flat ? arrays[i] : result));
        layout.offset = offset;
        if (!flat)
            layout.extents[axis] = weft_extent(arrays[i], axis);
        offset += flat ? weft_size(arrays[i]) : layout.extents[axis] * layout.strides[axis];
        if (write_part(result, &layout, arrays[i], count) != WEFT_OK)
            return NULL;
    }
    return result;
}

weft_array *weft_concat(const weft_array *const *arrays, size_t count, int axis) {
    weft_operation operation = weft_begin("concat");
    return weft_end(operation, concat(arrays, count, axis));
}

static weft_array *stack(const weft_array *const *arrays, size_t count, int axis) {
    weft_device *device;
    weft_dtype dtype = check_parts(arrays, count, &device);
    if (dtype == WEFT_AUTO || !check_part_shapes(arrays, count, -1))
        return NULL;
    weft_dims part = weft_shape(arrays[0]);
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {part.count + 1, extents};
    if (!weft_check_rank(shape.count) || !weft_check_axis(axis, shape.count, &axis))
        return NULL;
    for (int i = 0; i < shape.count; i++)
        extents[i] = i == axis ? (int64_t)count : part.values[i < axis ? i : i - 1];
    if (!weft_check_shape(shape))
        return NULL;
    weft_array *result = weft_uninitialized(device, dtype, shape);
    weft_layout layout;
    weft_layout_whole(&layout, shape);
    int64_t stride = weft_layout_remove_axis(&layout, axis);
    for (size_t i = 0; result && i < count; i++, layout.offset += stride)
        if (write_part(result, &layout, arrays[i], count) != WEFT_OK)
            return NULL;
    return result;
}

weft_array *weft_stack(const weft_array *const *arrays, size_t count, int axis) {
    weft_operation operation = weft_begin("stack");
    return weft_end(operation, stack(arrays, count, axis));
}
