/* Holding values within bounds, without changing their type. */
#include "runtime/ops/compose.h"

/* The nearest value of an integer type to `value`. */
static weft_array *saturated(int64_t value, weft_dtype dtype) {
    bool is_signed = weft_dtype_kind(dtype) == WEFT_KIND_SIGNED;
    uint64_t largest = UINT64_MAX >> (64 - 8 * weft_dtype_size(dtype) + is_signed);
    bool fits = value < 0 ? is_signed && (uint64_t)~value <= largest : (uint64_t)value <= largest;
    return fits ? weft_scalar_int(value) : weft_extreme_value(dtype, value > 0);
}

static weft_array *hold(const weft_array *array, const weft_array *bound, bool is_low) {
    if (!array)
        return NULL;
    weft_device *device = weft_device_of(array);
    weft_dtype dtype = weft_dtype_of(array);
    int64_t value;
    if (weft_is_integer_kind(weft_dtype_kind(dtype)) && weft_weak_integer(bound, &value)) {
        bound = saturated(value, dtype);
    } else if (weft_dtype_kind(dtype) < WEFT_KIND_REAL && weft_promote_types(dtype, weft_dtype_of(bound)) != dtype) {
        /* Such a bound may not survive conversion, nor the integers promotion, so only the comparison is promoted. */
        bound = weft_placed(bound, device);
        const weft_array *beyond = is_low ? weft_less(array, bound) : weft_greater(array, bound);
        return weft_where(beyond, weft_astype(bound, dtype), array);
    }
    bound = weft_convert(bound, device, dtype);
    return is_low ? weft_maximum(array, bound) : weft_minimum(array, bound);
}

weft_array *weft_clip(const weft_array *array, const weft_array *low, const weft_array *high) {
    weft_operation operation = weft_begin("clip");
    weft_device *device;
    if (!weft_check_arrays((const weft_array *[]){array, low, high}, 3, &device))
        return weft_end(operation, NULL);
    return weft_end(operation, hold(hold(weft_strong(array, device), low, true), high, false));
}
