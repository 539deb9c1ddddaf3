/* Reading parts of an array. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/region.h"
#include "runtime/library/core/runs.h"

static weft_array *slice(const weft_array *array, weft_subscript subscript) {
    if (!array)
        return NULL;
    if (!weft_has_arrays(subscript)) {
        weft_layout whole, narrow;
        weft_layout_whole(&whole, weft_shape(array));
        return weft_slice_layout(&whole, subscript, &narrow, &(int){0}) ? weft_window(array, &narrow) : NULL;
    }
    weft_region region;
    if (!weft_find_region(weft_device_of(array), weft_shape(array), subscript, &region))
        return NULL;
    weft_dims shape = weft_region_shape(&region);
    if (weft_is_empty_shape(shape))
        return weft_uninitialized(region.device, weft_dtype_of(array), shape);
    const weft_array *coordinates[WEFT_MAX_RANK];
    for (int axis = 0; axis < region.source_rank; axis++)
        coordinates[axis] = weft_region_coordinate(&region, axis);
    if (region.source_rank > 0)
        array = weft_gather(weft_reshape(array, weft_region_source(&region)), coordinates);
    return weft_broadcast_to(array, shape); /* no coordinate runs along a new axis */
}

weft_array *weft_slice(const weft_array *array, weft_subscript subscript) {
    weft_operation operation = weft_begin("slice");
    return weft_end(operation, slice(weft_strong(array, NULL), subscript));
}

static weft_array *take(const weft_array *array, const weft_array *indices, int axis) {
    if (!weft_check_indices(indices))
        return NULL;
    weft_index items[WEFT_MAX_RANK];
    array = weft_operand_along(weft_strong(array, weft_device_of(indices)), &axis);
    return array ? slice(array, weft_subscript_along(items, indices, axis)) : NULL;
}

weft_array *weft_take(const weft_array *array, const weft_array *indices, int axis) {
    weft_operation operation = weft_begin("take");
    return weft_end(operation, take(array, indices, axis));
}

static weft_array *take_along_axis(const weft_array *array, const weft_array *indices, int axis) {
    if (!weft_check_indices(indices))
        return NULL;
    array = weft_operand_along(array, &axis);
    if (!array)
        return NULL;
    weft_dims shape = weft_shape(array), index_shape = weft_shape(indices);
    bool fits = index_shape.count == shape.count;
    for (int i = 0; fits && i < shape.count; i++) {
        int64_t own = shape.values[i], other = index_shape.values[i];
        fits = i == axis || own == other || own == 1 || other == 1;
    }
    if (!fits)
        return weft_fail_null(WEFT_ERROR_SHAPE, "indices of shape %s do not match shape %s outside axis %d",
                              weft_dims_text(index_shape).text, weft_dims_text(shape).text, axis);
    indices = weft_placed(indices, weft_device_of(array));
    return weft_gather_along(array, weft_checked_index(indices, shape.values[axis]), axis);
}

weft_array *weft_take_along_axis(const weft_array *array, const weft_array *indices, int axis) {
    weft_operation operation = weft_begin("take_along_axis");
    return weft_end(operation, take_along_axis(array, indices, axis));
}

static bool nonzero(const weft_array *array, weft_array **coordinates, size_t count) {
    if (!array || !weft_check_pointer(coordinates, count, "the coordinates"))
        return false;
    weft_dims shape = weft_shape(array);
    if (shape.count == 0) {
        weft_fail(WEFT_ERROR_SHAPE, "an array of rank 0 has no coordinates");
        return false;
    }
    if (count != (size_t)shape.count) {
        weft_fail(WEFT_ERROR_ARGUMENT, "there is room for %zu results, and the array has %d axes", count, shape.count);
        return false;
    }
    uint64_t size = (uint64_t)weft_size(array);
    weft_array *positions = weft_flat_nonzero(array);
    for (int axis = shape.count - 1; axis > 0; axis--) {
        int64_t extent = size ? shape.values[axis] : 1;
        coordinates[axis] = weft_position_remainder(positions, size, extent);
        positions = weft_position_quotient(positions, size, extent);
    }
    coordinates[0] = positions;
    return true;
}

weft_status weft_nonzero(const weft_array *array, weft_array **coordinates, size_t count) {
    weft_operation operation = weft_begin("nonzero");
    return weft_end_list(operation, nonzero(array, coordinates, count), coordinates, count);
}
