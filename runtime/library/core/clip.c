/* Holding values within bounds. */
#include "runtime/library/core/operands.h"

#include <math.h>

/* `bound`; or NULL if it is a weak scalar that lies outside all the values of `dtype`, and so holds nothing back. */
static const weft_array *unless_open(const weft_array *bound, weft_dtype dtype, bool is_low) {
    double parts[2];
    if (!weft_weak_complex(bound, parts) || (parts[0] < 0) != is_low)
        return bound;
    return (isinf(parts[0]) && parts[1] == 0) || weft_overflows(bound, dtype) ? NULL : bound;
}

static const weft_array *clip(const weft_array *array, const weft_array *low, const weft_array *high) {
    if (!weft_check_ordered(array))
        return NULL;
    weft_dtype dtype = weft_dtype_of(array);
    low = unless_open(low, dtype, true);
    high = unless_open(high, dtype, false);
    if (weft_dtype_kind(dtype) < WEFT_KIND_REAL)
        dtype = weft_result_type((const weft_array *[]){array, low ? low : array, high ? high : array}, 3);
    weft_device *device = weft_device_of(array);
    array = weft_cast(array, dtype);
    if (array && low)
        array = weft_maximum(array, weft_convert(low, device, dtype));
    return array && high ? weft_minimum(array, weft_convert(high, device, dtype)) : array;
}

weft_array *weft_clip(const weft_array *array, const weft_array *low, const weft_array *high) {
    weft_operation operation = weft_begin("clip");
    weft_device *device;
    bool given = weft_check_arrays((const weft_array *[]){array, low, high}, 3, &device);
    return weft_end(operation, given ? clip(weft_strong(array, device), low, high) : NULL);
}
