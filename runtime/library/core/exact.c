#include "runtime/library/core/exact.h"

#include "runtime/library/core/operands.h"
#include <math.h>

int weft_precision(weft_dtype dtype) {
    return dtype == WEFT_BF16 ? 8 : dtype == WEFT_F16 ? 11 : weft_needs_f64(dtype) ? 53 : 24;
}

/* The values of an integer type are below 2 to this power. */
static int magnitude_bits(weft_dtype dtype) {
    return 8 * (int)weft_dtype_size(dtype) - (weft_dtype_kind(dtype) == WEFT_KIND_SIGNED);
}

bool weft_holds_integers(weft_dtype floating, weft_dtype dtype) {
    return !weft_is_integer(dtype) || magnitude_bits(dtype) <= weft_precision(floating);
}

static bool survives_as(const weft_array *array, weft_dtype dtype) {
    weft_dtype own = weft_dtype_of(array);
    int64_t value;
    if (!weft_is_integer(own))
        return true;
    if (weft_device_of(array))
        return weft_is_integer(dtype) || weft_holds_integers(dtype, own);
    if (!weft_weak_integer(array, &value))
        return dtype == WEFT_U64;
    if (value < 0 && weft_dtype_kind(dtype) == WEFT_KIND_UNSIGNED)
        return false;
    int bits = weft_is_integer(dtype) ? magnitude_bits(dtype) : weft_precision(dtype);
    return bits >= 63 || (value < 0 ? ~value : value) >> bits == 0;
}

bool weft_promotion_is_exact(const weft_array *a, const weft_array *b) {
    weft_dtype dtype = weft_result_type((const weft_array *[]){a, b}, 2);
    /* Operands that have no common type are left to fail where they are promoted. */
    return dtype == WEFT_AUTO || (survives_as(a, dtype) && survives_as(b, dtype));
}

static const weft_array *limit_of(const weft_array *array, weft_dtype dtype, bool largest) {
    return weft_convert(weft_extreme_value(dtype, largest), weft_device_of(array), dtype);
}

static weft_converted integer_to_integer(const weft_array *array, weft_dtype dtype) {
    const weft_array *least = limit_of(array, dtype, false), *largest = limit_of(array, dtype, true);
    const weft_array *above = weft_greater(array, largest), *below = weft_less(array, least);
    return (weft_converted){weft_where(above, largest, weft_where(below, least, weft_astype(array, dtype))), above,
                            below};
}

/* The cast truncates and saturates. Its result converts back exactly, but for the largest integer, which rounds up. */
static weft_converted real_to_integer(const weft_array *array, weft_dtype dtype) {
    weft_dtype real = weft_working_dtype(weft_dtype_of(array));
    array = weft_cast(array, real);
    const weft_array *values = weft_cast(array, dtype), *back = weft_cast(values, real);
    const weft_array *beyond = weft_logical_not(weft_less(array, weft_scalar(ldexp(1, magnitude_bits(dtype)))));
    return (weft_converted){weft_where(beyond, weft_extreme_value(dtype, true), values),
                            weft_logical_or(beyond, weft_greater(array, back)), weft_less(array, back)};
}

static weft_converted integer_to_real(const weft_array *array, weft_dtype dtype) {
    const weft_array *values = weft_astype(array, dtype);
    weft_converted back = real_to_integer(values, weft_dtype_of(array));
    const weft_array *same = weft_equal(array, back.values);
    return (weft_converted){values,
                            weft_logical_or(weft_greater(array, back.values), weft_logical_and(same, back.was_below)),
                            weft_logical_or(weft_less(array, back.values), weft_logical_and(same, back.was_above))};
}

/* Complex values are ordered by their real parts first, so the imaginary part only breaks ties. */
static weft_converted complex_to_integer(const weft_array *array, weft_dtype dtype) {
    const weft_array *imag = weft_imag(array), *zero = weft_scalar(0);
    weft_converted real = real_to_integer(weft_where(weft_isnan(imag), imag, weft_real(array)), dtype);
    const weft_array *tied = weft_is_unchanged(real);
    return (weft_converted){real.values,
                            weft_logical_or(real.was_above, weft_logical_and(tied, weft_greater(imag, zero))),
                            weft_logical_or(real.was_below, weft_logical_and(tied, weft_less(imag, zero)))};
}

static weft_converted integer_to_complex(const weft_array *array, weft_dtype dtype) {
    weft_converted real = integer_to_real(array, weft_part_dtype(dtype));
    const weft_array *imag =
        weft_where(real.was_below, weft_scalar(-INFINITY), weft_zeros_like(real.values, WEFT_AUTO));
    real.values = weft_make_complex(real.values, weft_where(real.was_above, weft_scalar(INFINITY), imag));
    return real;
}

weft_converted weft_convert_nearby(const weft_array *array, weft_dtype dtype) {
    if (!array || dtype == WEFT_AUTO)
        return (weft_converted){NULL, NULL, NULL};
    if (weft_is_complex(dtype))
        return integer_to_complex(array, dtype);
    if (!weft_is_integer(dtype))
        return integer_to_real(array, dtype);
    if (weft_kind_of(array) == WEFT_KIND_COMPLEX)
        return complex_to_integer(array, dtype);
    return weft_kind_of(array) == WEFT_KIND_REAL ? real_to_integer(array, dtype) : integer_to_integer(array, dtype);
}

weft_array *weft_is_unchanged(weft_converted converted) {
    return weft_logical_not(weft_logical_or(converted.was_above, converted.was_below));
}

weft_array *weft_exact_less_equal(const weft_array *a, const weft_array *b) {
    weft_device *device;
    if (!weft_check_arrays((const weft_array *[]){a, b}, 2, &device))
        return NULL;
    if (weft_promotion_is_exact(a, b))
        return weft_less_equal(a, b);
    a = weft_placed(a, device);
    b = weft_placed(b, device);
    weft_converted bound = weft_convert_nearby(b, weft_dtype_of(a));
    const weft_array *holds = weft_where(bound.was_below, weft_less(a, bound.values), weft_less_equal(a, bound.values));
    return weft_logical_and(holds, weft_logical_not(weft_isnan(b)));
}

weft_array *weft_integer_difference(const weft_array *a, const weft_array *b, weft_dtype dtype) {
    const weft_array *is_negative = weft_less(a, b);
    const weft_array *wrapped = weft_sub(weft_cast(a, WEFT_U64), weft_cast(b, WEFT_U64));
    const weft_array *size = weft_cast(weft_where(is_negative, weft_negative(wrapped), wrapped), dtype);
    weft_array *difference = weft_where(is_negative, weft_negative(size), size);
    if (weft_kind_of(a) == weft_kind_of(b))
        return difference;
    /* A u64 and a negative value may be 2^64 or more apart. Nothing cancels between them. */
    return weft_where(weft_signbit(weft_kind_of(a) == WEFT_KIND_SIGNED ? a : b),
                      weft_sub(weft_cast(a, dtype), weft_cast(b, dtype)), difference);
}
