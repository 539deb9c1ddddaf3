#include "runtime/library/core/axes.h"

const weft_array *weft_operand_along(const weft_array *array, int *axis) {
    array = weft_strong(array, NULL);
    if (*axis != WEFT_FLAT)
        return array && weft_check_axis(*axis, weft_rank(array), axis) ? array : NULL;
    *axis = 0;
    return weft_flatten(array);
}

weft_array *weft_flatten(const weft_array *array) { return weft_reshape(array, WEFT_DIMS(weft_size(array))); }

weft_array *weft_fold_parts(const weft_array *array, weft_fold fold, uint32_t mask) {
    if (array && weft_kind_of(array) == WEFT_KIND_COMPLEX && fold == WEFT_FOLD_SUM)
        return weft_make_complex(weft_fold_axes(weft_real(array), fold, mask, false),
                                 weft_fold_axes(weft_imag(array), fold, mask, false));
    weft_dtype dtype = weft_dtype_of(array);
    return weft_cast(weft_fold_axes(weft_cast(array, weft_working_dtype(dtype)), fold, mask, false), dtype);
}

weft_array *weft_narrow(const weft_array *array, int axis, int64_t start, int64_t count) {
    if (!array)
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    layout.offset = count ? start * layout.strides[axis] : 0;
    layout.extents[axis] = count;
    return weft_window(array, &layout);
}

weft_array *weft_append_axes(const weft_array *array, int count) {
    if (!array || !weft_check_rank(weft_rank(array) + count))
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    for (int i = 0; i < count; i++, layout.rank++) {
        layout.extents[layout.rank] = 1;
        layout.strides[layout.rank] = 0;
    }
    return weft_window(array, &layout);
}

weft_array *weft_coordinate(weft_device *device, weft_dims shape, int axis) {
    return weft_append_axes(weft_iota(device, shape.values[axis]), shape.count - 1 - axis);
}

/* Processors divide integers slowly and never in vectors. Below 2^31, a product with the reciprocal, rounded up to 32
 * significant bits, is exact and stays within 63 bits. */
weft_array *weft_position_quotient(const weft_array *positions, uint64_t limit, int64_t divisor) {
    const int64_t narrow = INT64_C(1) << 31;
    if (limit > (uint64_t)narrow || divisor > narrow)
        return weft_floor_divide(positions, weft_scalar_int(divisor));
    int shift = 31;
    while ((INT64_C(1) << (shift - 31)) < divisor)
        shift++;
    int64_t reciprocal = ((INT64_C(1) << shift) + divisor - 1) / divisor;
    return weft_bitwise_right_shift(weft_mul(positions, weft_scalar_int(reciprocal)), weft_scalar_int(shift));
}

weft_array *weft_position_remainder(const weft_array *positions, uint64_t limit, int64_t divisor) {
    return weft_sub(positions, weft_mul(weft_position_quotient(positions, limit, divisor), weft_scalar_int(divisor)));
}

weft_array *weft_gather_along(const weft_array *array, const weft_array *positions, int axis) {
    if (!array)
        return NULL;
    const weft_array *coordinates[WEFT_MAX_RANK];
    for (int i = 0; i < weft_rank(array); i++)
        coordinates[i] = i == axis ? positions : weft_coordinate(weft_device_of(array), weft_shape(array), i);
    return weft_gather(array, coordinates);
}
