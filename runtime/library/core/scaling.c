#include "runtime/library/core/scaling.h"

#include "runtime/library/core/operands.h"
#include <float.h>

weft_array *weft_all_finite(const weft_array *array) { return weft_all(weft_isfinite(array), WEFT_ALL_AXES, false); }

weft_status weft_read_all_finite(const weft_array *array, bool *answer) {
    *answer = true;
    return array && weft_kind_of(array) < WEFT_KIND_REAL ? WEFT_OK : weft_item_bool(weft_all_finite(array), answer);
}

static bool acts_on_parts(const weft_array *values, const weft_array *other) {
    return weft_is_complex(weft_dtype_of(values)) && !weft_is_complex(weft_dtype_of(other));
}

weft_array *weft_times(const weft_array *factor, const weft_array *values) {
    if (!acts_on_parts(values, factor))
        return weft_mul(factor, values);
    return weft_make_complex(weft_mul(factor, weft_real(values)), weft_mul(factor, weft_imag(values)));
}

weft_array *weft_over(const weft_array *values, const weft_array *divisor) {
    if (!acts_on_parts(values, divisor))
        return weft_div(values, divisor);
    return weft_make_complex(weft_div(weft_real(values), divisor), weft_div(weft_imag(values), divisor));
}

weft_array *weft_squared_magnitude(const weft_array *array) {
    if (!array || weft_kind_of(array) != WEFT_KIND_COMPLEX)
        return weft_square(array);
    return weft_add(weft_square(weft_real(array)), weft_square(weft_imag(array)));
}

weft_array *weft_scale_along(const weft_array *values, weft_dims axes) {
    const weft_array *sizes = weft_is_complex(weft_dtype_of(values))
                                  ? weft_maximum(weft_abs(weft_real(values)), weft_abs(weft_imag(values)))
                                  : weft_abs(values);
    const weft_array *largest = (weft_size(values) ? weft_max : weft_sum)(sizes, axes, true);
    bool wide = weft_needs_f64(weft_dtype_of(values));
    double least = wide ? DBL_MIN : FLT_MIN, epsilon = wide ? DBL_EPSILON : FLT_EPSILON;
    largest = weft_minimum(weft_maximum(largest, weft_scalar(least)), weft_scalar(1 / least));
    const weft_array *room =
        weft_where(weft_greater(largest, weft_scalar(1)), weft_scalar(0x1p-60), weft_ones_like(largest, WEFT_AUTO));
    /* The last bit of `shifted` is worth the first bit of its operand, and the next product rounds to one such less. */
    const weft_array *shifted = weft_mul(weft_mul(largest, room), weft_scalar(1 / epsilon + 1));
    return weft_div(weft_sub(shifted, weft_mul(shifted, weft_scalar(1 - epsilon / 2))), room);
}

static weft_array *quotient_of_sum(const weft_array *values, const weft_array *factors, const weft_array *divisor,
                                   weft_dims axes, bool keepdims) {
    return weft_over(weft_sum(factors ? weft_times(factors, values) : values, axes, keepdims), divisor);
}

weft_array *weft_sum_over(const weft_array *values, const weft_array *factors, const weft_array *divisor,
                          weft_dims axes, bool keepdims) {
    const weft_array *plain = quotient_of_sum(values, factors, divisor, axes, keepdims);
    const weft_array *small =
        quotient_of_sum(weft_times(weft_scalar(0x1p-72), values), factors, divisor, axes, keepdims);
    return weft_where(weft_isfinite(plain), plain, weft_times(weft_scalar(0x1p72), small));
}

/* A count is far from both ends of the range, so it can undo the scaling itself. */
weft_array *weft_sum_over_count(const weft_array *values, double count, weft_dims axes, bool keepdims) {
    const weft_array *plain = quotient_of_sum(values, NULL, weft_scalar_real(count), axes, keepdims);
    return weft_where(weft_isfinite(plain), plain,
                      quotient_of_sum(values, weft_scalar(0x1p-72), weft_scalar_real(count * 0x1p-72), axes, keepdims));
}

static weft_array *half_difference(const weft_array *a, const weft_array *b) {
    return weft_sub(weft_mul(a, weft_scalar(0.5)), weft_mul(b, weft_scalar(0.5)));
}

weft_array *weft_difference_quotient(const weft_array *a, const weft_array *b, const weft_array *c,
                                     const weft_array *d) {
    const weft_array *rise = weft_sub(a, b), *run = weft_sub(c, d);
    const weft_array *overflows = weft_logical_or(weft_isinf(rise), weft_isinf(run));
    return weft_div(weft_where(overflows, half_difference(a, b), rise),
                    weft_where(overflows, half_difference(c, d), run));
}

/* It starts from the nearer end, so that both are met exactly. */
weft_array *weft_lerp(const weft_array *a, const weft_array *b, const weft_array *t) {
    const weft_array *gap = weft_sub(b, a), *rest = weft_sub(weft_scalar(1), t);
    const weft_array *line =
        weft_where(weft_less(t, weft_scalar(0.5)), weft_add(a, weft_mul(gap, t)), weft_sub(b, weft_mul(gap, rest)));
    const weft_array *far_apart = weft_where(weft_logical_or(weft_isinf(a), weft_isinf(b)), weft_add(a, b),
                                             weft_add(weft_mul(a, rest), weft_mul(b, t)));
    return weft_where(weft_equal(t, weft_scalar(0)), a, weft_where(weft_isfinite(gap), line, far_apart));
}
