/* Where each frequency lies in a transform. */
#include "runtime/library/core/operands.h"

static const weft_array *frequencies(int64_t length, double spacing, weft_dtype dtype, bool half) {
    if (length < 1)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the length %" PRId64 " is less than 1", length);
    if (spacing == 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the spacing is 0");
    weft_device *device = weft_current_device();
    if ((dtype = weft_creation_dtype(device, dtype, WEFT_KIND_REAL)) == WEFT_AUTO)
        return NULL;
    if (weft_dtype_kind(dtype) != WEFT_KIND_REAL)
        return weft_fail_null(WEFT_ERROR_TYPE, "frequencies are real, not %s", weft_dtype_name(dtype));
    const weft_array *cycles = weft_arange(0, half ? length / 2 + 1 : length, 1, WEFT_I64);
    if (!half)
        cycles = weft_where(weft_greater(cycles, weft_scalar_int((length - 1) / 2)),
                            weft_sub(cycles, weft_scalar_int(length)), cycles);
    cycles = weft_astype(cycles, weft_default_dtype(device, WEFT_KIND_REAL));
    return weft_astype(weft_mul(cycles, weft_scalar_real(1 / ((double)length * spacing))), dtype);
}

weft_array *weft_fftfreq(int64_t length, double spacing, weft_dtype dtype) {
    weft_operation operation = weft_begin("fftfreq");
    return weft_end(operation, frequencies(length, spacing, dtype, false));
}

weft_array *weft_rfftfreq(int64_t length, double spacing, weft_dtype dtype) {
    weft_operation operation = weft_begin("rfftfreq");
    return weft_end(operation, frequencies(length, spacing, dtype, true));
}

static const weft_array *shift(const weft_array *array, weft_dims axes, bool back) {
    array = weft_strong(array, NULL);
    uint32_t mask;
    if (!array || !weft_check_axes(axes, weft_rank(array), &mask))
        return NULL;
    weft_dims shape = weft_shape(array);
    int64_t shifts[WEFT_MAX_RANK];
    for (int axis = 0; axis < shape.count; axis++) {
        int64_t extent = shape.values[axis];
        shifts[axis] = !(mask >> axis & 1) || extent < 2 ? 0 : back ? extent - extent / 2 : extent / 2;
    }
    return weft_size(array) < 2 ? array : weft_rotate(array, shifts);
}

weft_array *weft_fftshift(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("fftshift");
    return weft_end(operation, shift(array, axes, false));
}

weft_array *weft_ifftshift(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("ifftshift");
    return weft_end(operation, shift(array, axes, true));
}
