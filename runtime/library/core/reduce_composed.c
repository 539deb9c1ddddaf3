/* Reductions that are composed from the basic ones. */
#include "runtime/library/core/scaling.h"

#include "runtime/library/core/operands.h"
#include <math.h>

typedef weft_array *reduction(const weft_array *array, weft_dims axes, bool keepdims);

static bool can_hold_nan(const weft_array *array) { return array && weft_kind_of(array) >= WEFT_KIND_REAL; }

static const weft_array *without_nan(const weft_array *array, double substitute) {
    return can_hold_nan(array) ? weft_where(weft_isnan(array), weft_scalar_real(substitute), array) : array;
}

weft_array *weft_count_nonzero(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("count_nonzero");
    return weft_end(operation, weft_sum(weft_astype(array, WEFT_BOOL), axes, keepdims));
}

weft_array *weft_nansum(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nansum");
    return weft_end(operation, weft_sum(without_nan(array, 0), axes, keepdims));
}

weft_array *weft_nanprod(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanprod");
    return weft_end(operation, weft_prod(without_nan(array, 1), axes, keepdims));
}

static weft_array *extreme_number(const weft_array *array, weft_dims axes, bool keepdims, bool largest) {
    reduction *extreme = largest ? weft_max : weft_min;
    weft_array *result = extreme(without_nan(array, largest ? -INFINITY : INFINITY), axes, keepdims);
    if (!result || !can_hold_nan(array))
        return result;
    return weft_where(weft_all(weft_isnan(array), axes, keepdims), weft_scalar_real(NAN), result);
}

weft_array *weft_nanmin(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanmin");
    return weft_end(operation, extreme_number(array, axes, keepdims, false));
}

weft_array *weft_nanmax(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanmax");
    return weft_end(operation, extreme_number(array, axes, keepdims, true));
}

/* Looks for the extreme value in a second pass, since a NaN that stood in as infinity could win a tie with a real one.
 */
static weft_array *extreme_number_position(const weft_array *array, weft_dims axes, bool keepdims, bool largest) {
    if (!can_hold_nan(array))
        return largest ? weft_argmax(array, axes, keepdims) : weft_argmin(array, axes, keepdims);
    reduction *extreme = largest ? weft_max : weft_min;
    const weft_array *best = extreme(without_nan(array, largest ? -INFINITY : INFINITY), axes, true);
    return weft_argmax(weft_equal(array, best), axes, keepdims);
}

weft_array *weft_nanargmin(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanargmin");
    return weft_end(operation, extreme_number_position(array, axes, keepdims, false));
}

weft_array *weft_nanargmax(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanargmax");
    return weft_end(operation, extreme_number_position(array, axes, keepdims, true));
}

/* Whether sums and squares of the array's values can leave the range of the type in which they are computed. */
static bool needs_scaling(const weft_array *array) { return can_hold_nan(array) && weft_dtype_of(array) != WEFT_F16; }

/* The sum along `axes` over the number of its terms less `correction`, or NaN if that is not positive. */
static weft_array *sum_over_count(const weft_array *values, weft_dims axes, bool keepdims, double correction,
                                  bool scales) {
    uint32_t mask;
    if (!values || !weft_check_axes(axes, weft_rank(values), &mask))
        return NULL;
    double count = 1;
    for (int axis = 0; axis < weft_rank(values); axis++)
        count *= mask >> axis & 1 ? (double)weft_shape(values).values[axis] : 1;
    double divisor = count > 0 && count > correction ? count - correction : NAN;
    return scales ? weft_sum_over_count(values, divisor, axes, keepdims)
                  : weft_over(weft_sum(values, axes, keepdims), weft_scalar_real(divisor));
}

weft_array *weft_mean(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("mean");
    array = weft_strong(array, NULL);
    if (!array)
        return weft_end(operation, NULL);
    const weft_array *values = weft_astype(array, weft_working_dtype(weft_mean_dtype(array)));
    return weft_end(operation, weft_astype(sum_over_count(values, axes, keepdims, 0, needs_scaling(array)),
                                           weft_mean_dtype(array)));
}

static weft_array *count_numbers(const weft_array *values, weft_dims axes, bool keepdims) {
    const weft_array *count = weft_count_nonzero(weft_logical_not(weft_isnan(values)), axes, keepdims);
    return weft_astype(count, weft_part_dtype(weft_dtype_of(values)));
}

static weft_array *nanmean(const weft_array *array, weft_dims axes, bool keepdims) {
    if (!can_hold_nan(array))
        return weft_mean(array, axes, keepdims);
    weft_dtype dtype = weft_dtype_of(array);
    const weft_array *values = weft_astype(array, weft_working_dtype(dtype));
    return weft_astype(
        weft_sum_over(without_nan(values, 0), NULL, count_numbers(values, axes, keepdims), axes, keepdims), dtype);
}

weft_array *weft_nanmean(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("nanmean");
    return weft_end(operation, nanmean(weft_strong(array, NULL), axes, keepdims));
}

/* Two passes, since the mean square minus the squared mean cancels when the mean is large. */
static weft_array *variance(const weft_array *values, weft_dims axes, bool keepdims, double correction) {
    const weft_array *squares = weft_squared_magnitude(weft_sub(values, sum_over_count(values, axes, true, 0, false)));
    return sum_over_count(squares, axes, keepdims, correction, false);
}

static weft_array *variance_of_numbers(const weft_array *values, weft_dims axes, bool keepdims, double correction) {
    const weft_array *mean = weft_over(weft_nansum(values, axes, true), count_numbers(values, axes, true));
    const weft_array *squares = weft_squared_magnitude(weft_sub(values, mean));
    const weft_array *sum = weft_sum(weft_where(weft_isnan(values), weft_scalar(0), squares), axes, keepdims);
    const weft_array *count = count_numbers(values, axes, keepdims);
    const weft_array *is_defined = weft_greater(count, weft_scalar_real(correction < 0 ? 0 : correction));
    return weft_where(is_defined, weft_div(sum, weft_sub(count, weft_scalar_real(correction))), weft_scalar_real(NAN));
}

enum { SKIP_NAN = 1, TAKE_ROOT = 2 };

/* The variance, or its root, of values that are first scaled so that their sums and squares stay in range. */
static weft_array *scaled_spread(int options, const weft_array *values, weft_dims axes, bool keepdims,
                                 double correction) {
    const weft_array *scale = weft_scale_along(options & SKIP_NAN ? without_nan(values, 0) : values, axes);
    const weft_array *scaled = (options & SKIP_NAN ? variance_of_numbers : variance)(
        weft_times(weft_reciprocal(scale), values), axes, keepdims, correction);
    if (!scaled)
        return NULL;
    scale = weft_reshape(scale, weft_shape(scaled));
    return weft_mul(options & TAKE_ROOT ? weft_sqrt(scaled) : weft_mul(scaled, scale), scale);
}

static weft_array *spread(const char *name, int options, const weft_array *array, weft_dims axes, bool keepdims,
                          double correction) {
    weft_operation operation = weft_begin(name);
    array = weft_strong(array, NULL);
    if (!array)
        return weft_end(operation, NULL);
    weft_dtype dtype = weft_mean_dtype(array);
    const weft_array *values = weft_astype(array, weft_working_dtype(dtype));
    const weft_array *result;
    if (options & SKIP_NAN ? can_hold_nan(array) : needs_scaling(array)) {
        result = scaled_spread(options, values, axes, keepdims, correction);
    } else {
        result = variance(values, axes, keepdims, correction);
        result = options & TAKE_ROOT ? weft_sqrt(result) : result;
    }
    return weft_end(operation, weft_astype(result, weft_part_dtype(dtype)));
}

weft_array *weft_var(const weft_array *array, weft_dims axes, bool keepdims, double correction) {
    return spread("var", 0, array, axes, keepdims, correction);
}

weft_array *weft_std(const weft_array *array, weft_dims axes, bool keepdims, double correction) {
    return spread("std", TAKE_ROOT, array, axes, keepdims, correction);
}

weft_array *weft_nanvar(const weft_array *array, weft_dims axes, bool keepdims, double correction) {
    return spread("nanvar", SKIP_NAN, array, axes, keepdims, correction);
}

weft_array *weft_nanstd(const weft_array *array, weft_dims axes, bool keepdims, double correction) {
    return spread("nanstd", SKIP_NAN | TAKE_ROOT, array, axes, keepdims, correction);
}
