#include "runtime/library/core/operands.h"

#include <math.h>
#include <stdlib.h>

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
