/* Reductions and scans. `axes` is a list or WEFT_ALL_AXES; with `keepdims`, reduced axes stay at extent 1.
 *
 * Floating values combine in a fixed order, so a program gives the same bits on every run on one device. Sums and
 * products of bool and integers are 64 bits wide; 16-bit floats accumulate in f32.
 */
#ifndef WEFT_REDUCE_H
#define WEFT_REDUCE_H

#include <weft/array.h>

WEFT_API weft_array *weft_sum(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_prod(const weft_array *array, weft_dims axes, bool keepdims);

/* NaN if any element is. Reducing an empty axis is an error. */
WEFT_API weft_array *weft_min(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_max(const weft_array *array, weft_dims axes, bool keepdims);

/* The i64 position, in row-major order over the reduced axes, of the first NaN or else the first extreme value. */
WEFT_API weft_array *weft_argmin(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_argmax(const weft_array *array, weft_dims axes, bool keepdims);

/* Whether any element, or every element, is not zero; and how many are, as i64. */
WEFT_API weft_array *weft_any(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_all(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_count_nonzero(const weft_array *array, weft_dims axes, bool keepdims);

/* Bool and integers give the default real type. The mean of nothing is NaN. */
WEFT_API weft_array *weft_mean(const weft_array *array, weft_dims axes, bool keepdims);

/* The squared deviations from the mean, over count - correction; NaN unless that is positive. And its root. */
WEFT_API weft_array *weft_var(const weft_array *array, weft_dims axes, bool keepdims, double correction);
WEFT_API weft_array *weft_std(const weft_array *array, weft_dims axes, bool keepdims, double correction);

/* exp(x) / sum(exp(x)), and log(sum(exp(x))), without overflow on the way. Bool and integers give the default real
 * type. Where the largest value is infinite, the first is NaN and the second is that infinity. */
WEFT_API weft_array *weft_softmax(const weft_array *array, weft_dims axes);
WEFT_API weft_array *weft_logsumexp(const weft_array *array, weft_dims axes, bool keepdims);

/* Reductions with NaNs left out. Where nothing is left, the sum is 0, the product 1, a position 0 and the rest NaN. */
WEFT_API weft_array *weft_nansum(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanprod(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanmin(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanmax(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanargmin(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanargmax(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanmean(const weft_array *array, weft_dims axes, bool keepdims);
WEFT_API weft_array *weft_nanvar(const weft_array *array, weft_dims axes, bool keepdims, double correction);
WEFT_API weft_array *weft_nanstd(const weft_array *array, weft_dims axes, bool keepdims, double correction);

/* What a scan of a b c with identity e gives. For min and max, e is the type's largest or smallest value. */
typedef enum weft_scan_form {
    WEFT_SCAN_INCLUSIVE = 0,   /* a ab abc */
    WEFT_SCAN_EXCLUSIVE = 1,   /* e a ab */
    WEFT_SCAN_WITH_INITIAL = 2 /* e a ab abc */
} weft_scan_form;

/* Running reductions along `axis`, or WEFT_FLAT. */
WEFT_API weft_array *weft_cumulative_sum(const weft_array *array, int axis, weft_scan_form form);
WEFT_API weft_array *weft_cumulative_prod(const weft_array *array, int axis, weft_scan_form form);
WEFT_API weft_array *weft_cumulative_min(const weft_array *array, int axis, weft_scan_form form);
WEFT_API weft_array *weft_cumulative_max(const weft_array *array, int axis, weft_scan_form form);

/* The differences of neighbours along `axis`, taken `order` times. For bool, whether they differ. */
WEFT_API weft_array *weft_diff(const weft_array *array, int axis, int64_t order);

#endif
