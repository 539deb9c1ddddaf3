/* Sums of exponentials. The largest value is taken out of each first, so that none overflows. */
#include "runtime/library/core/operands.h"

/* Any real `array` in the type that it is worked on in. Writes the type of the result. */
static const weft_array *widened(const weft_array *array, weft_dtype *dtype) {
    array = weft_strong(array, NULL);
    if (!weft_check_ordered(array))
        return NULL;
    *dtype = weft_mean_dtype(array);
    return weft_astype(array, weft_working_dtype(*dtype));
}

weft_array *weft_softmax(const weft_array *array, weft_dims axes) {
    weft_operation operation = weft_begin("softmax");
    weft_dtype dtype = WEFT_AUTO;
    const weft_array *values = widened(array, &dtype);
    if (!values || !weft_check_axes(axes, weft_rank(values), &(uint32_t){0}))
        return weft_end(operation, NULL);
    if (weft_size(values) > 0) {
        weft_array *powers = weft_exp(weft_sub(values, weft_max(values, axes, true)));
        values = weft_div(powers, weft_sum(powers, axes, true));
    }
    return weft_end(operation, weft_astype(values, dtype));
}

/* An infinity is not taken out, since it would leave NaN in its place. */
weft_array *weft_logsumexp(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("logsumexp");
    weft_dtype dtype = WEFT_AUTO;
    const weft_array *values = widened(array, &dtype);
    if (!values || weft_size(values) == 0)
        return weft_end(operation, weft_cast(weft_log(weft_sum(values, axes, keepdims)), dtype));
    weft_array *largest = weft_max(values, axes, true);
    weft_array *shift = weft_where(weft_isfinite(largest), largest, weft_scalar(0));
    weft_array *result = weft_add(weft_log(weft_sum(weft_exp(weft_sub(values, shift)), axes, true)), shift);
    return weft_end(operation, weft_astype(keepdims ? result : weft_squeeze(result, axes), dtype));
}
