#include "runtime/ops/compose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool weft_check_matrices(const weft_array *array) {
    if (array && weft_rank(array) < 2)
        weft_fail(WEFT_ERROR_SHAPE, "shape %s has fewer than two axes", weft_dims_text(weft_shape(array)).text);
    return weft_rank(array) >= 2;
}

bool weft_check_rank(int64_t rank) {
    if (rank > WEFT_MAX_RANK)
        weft_fail(WEFT_ERROR_LIMIT, "the result would have %" PRId64 " axes, and the limit is %d", rank, WEFT_MAX_RANK);
    return rank <= WEFT_MAX_RANK;
}

bool weft_check_pointer(const void *list, size_t count, const char *what) {
    if (list || count == 0)
        return true;
    weft_fail(WEFT_ERROR_ARGUMENT, "the pointer to %s is NULL", what);
    return false;
}

bool weft_check_arrays(const weft_array *const *arrays, size_t count, weft_device **device) {
    *device = NULL;
    if (!weft_check_pointer(arrays, count, "the arrays"))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!arrays[i]) {
            weft_failed();
            return false;
        }
        if (!*device)
            *device = weft_device_of(arrays[i]);
    }
    if (!*device)
        *device = weft_current_device();
    return *device != NULL;
}

bool weft_check_one_or_each(weft_dims dims, int count, const char *what) {
    if (!weft_check_list(dims, what))
        return false;
    if (dims.count == 1 || dims.count == count)
        return true;
    weft_fail(WEFT_ERROR_ARGUMENT, "%s %s must have one value, or one for each of %d axes", what,
              weft_dims_text(dims).text, count);
    return false;
}

bool weft_check_choice(int choice, int last, const char *what) {
    if (choice < 0 || choice > last)
        weft_fail(WEFT_ERROR_ARGUMENT, "%d is not %s", choice, what);
    return choice >= 0 && choice <= last;
}

bool weft_check_ordered(const weft_array *array) {
    if (array && weft_kind_of(array) == WEFT_KIND_COMPLEX)
        weft_fail(WEFT_ERROR_TYPE, "%s values have no order", weft_dtype_name(weft_dtype_of(array)));
    return array && weft_kind_of(array) != WEFT_KIND_COMPLEX;
}

bool weft_check_rank_is(const weft_array *array, int rank, const char *what) {
    if (array && weft_rank(array) != rank)
        weft_fail(WEFT_ERROR_SHAPE, "%s must be of rank %d, not of shape %s", what, rank,
                  weft_dims_text(weft_shape(array)).text);
    return array && weft_rank(array) == rank;
}

weft_status weft_end_list(weft_operation operation, bool succeeded, weft_array **results, size_t count) {
    if (succeeded)
        return weft_end_many(operation, results, count);
    for (size_t i = 0; results && i < count; i++)
        results[i] = NULL;
    return weft_end_status(operation, weft_failed());
}

weft_status weft_end_each(weft_operation operation, weft_array **results, weft_array **const *outputs, size_t count) {
    bool writable = true;
    for (size_t i = 0; i < count; i++)
        writable = writable && weft_check_pointer(outputs[i], 1, "a result");
    weft_status status = weft_end_list(operation, writable, results, count);
    for (size_t i = 0; i < count; i++)
        if (outputs[i])
            *outputs[i] = results[i];
    return status;
}

weft_dtype weft_creation_dtype(const weft_device *device, weft_dtype dtype, weft_kind kind) {
    if (!device)
        return WEFT_AUTO;
    if (dtype == WEFT_AUTO)
        return weft_default_dtype(device, kind);
    return weft_check_dtype(device, dtype) ? dtype : WEFT_AUTO;
}

bool weft_check_fit(weft_device *device, int64_t first, int64_t last, weft_dtype dtype) {
    return weft_convert(weft_scalar_int(first), device, dtype) && weft_convert(weft_scalar_int(last), device, dtype);
}

weft_array *weft_extreme_value(weft_dtype dtype, bool largest) {
    size_t spare_bits = 64 - 8 * weft_dtype_size(dtype);
    switch (weft_dtype_kind(dtype)) {
    case WEFT_KIND_BOOL: return weft_scalar_bool(largest);
    case WEFT_KIND_UNSIGNED: return weft_scalar_uint(largest ? UINT64_MAX >> spare_bits : 0);
    case WEFT_KIND_SIGNED: return weft_scalar_int(largest ? INT64_MAX >> spare_bits : -(INT64_MAX >> spare_bits) - 1);
    default: return weft_scalar_real(largest ? INFINITY : -INFINITY);
    }
}

const weft_array *weft_placed(const weft_array *array, weft_device *device) {
    array = weft_strong(array, device);
    return !array || weft_device_of(array) == device ? array : weft_convert(array, device, weft_dtype_of(array));
}

bool weft_promote_operands(const weft_array **arrays, size_t count) {
    weft_device *device;
    if (!weft_check_arrays(arrays, count, &device))
        return false;
    weft_dtype dtype = weft_result_type(arrays, count);
    bool converted = dtype != WEFT_AUTO;
    for (size_t i = 0; converted && i < count; i++) {
        arrays[i] = weft_convert(arrays[i], device, dtype);
        converted = arrays[i] != NULL;
    }
    return converted;
}

const weft_array *weft_operand_along(const weft_array *array, int *axis) {
    array = weft_strong(array, NULL);
    if (*axis != WEFT_FLAT)
        return array && weft_check_axis(*axis, weft_rank(array), axis) ? array : NULL;
    *axis = 0;
    return weft_flatten(array);
}

weft_array *weft_flatten(const weft_array *array) { return weft_reshape(array, WEFT_DIMS(weft_size(array))); }

weft_array *weft_upload(weft_device *device, const void *data, weft_dtype dtype, weft_dims shape) {
    weft_device *outer = weft_set_thread_device(device);
    weft_array *array = weft_from_host(data, dtype, shape);
    weft_set_thread_device(outer);
    return array;
}

weft_array *weft_upload_reals(weft_device *device, const double *values, weft_dtype dtype, weft_dims shape) {
    int64_t count = weft_span(shape, 0, shape.count);
    if (dtype == WEFT_F64 || count == 0)
        return weft_upload(device, values, dtype, shape);
    float *rounded = weft_allocate((size_t)count * sizeof *rounded);
    for (int64_t i = 0; rounded && i < count; i++)
        rounded[i] = (float)values[i];
    weft_array *array = rounded ? weft_upload(device, rounded, WEFT_F32, shape) : NULL;
    free(rounded);
    return array;
}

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
    if (step > 0)
        return start < stop ? ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1 : 0;
    return start > stop ? ((uint64_t)start - (uint64_t)stop - 1) / (0 - (uint64_t)step) + 1 : 0;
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
