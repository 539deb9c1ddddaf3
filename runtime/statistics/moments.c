/* Weighted means and variances, and covariances. */
#include "kernels/tables.h"
#include "runtime/ops/compose.h"

#include <math.h>

static weft_dtype mean_dtype(const weft_array *array) {
    return weft_kind_of(array) >= WEFT_KIND_REAL ? weft_dtype_of(array)
                                                 : weft_default_dtype(weft_device_of(array), WEFT_KIND_REAL);
}

/* Makes the array and its weights one shape and one working type. Gives the type of their mean, or WEFT_AUTO. */
static weft_dtype align(const weft_array **array, const weft_array **weights, weft_dims axes) {
    const weft_array *operands[] = {*array, *weights};
    uint32_t mask;
    if (!weft_check_ordered(*weights) || !weft_promote_operands(operands, 2) ||
        !weft_check_axes(axes, weft_rank(*array), &mask))
        return WEFT_AUTO;
    weft_dtype dtype = mean_dtype(operands[0]);
    if (axes.count == 1 && weft_rank(*weights) == 1)
        operands[1] = weft_append_axes(operands[1], weft_rank(*array) - 1 - __builtin_ctz(mask));
    *array = weft_astype(operands[0], weft_working_dtype(dtype));
    *weights = weft_real(weft_cast(operands[1], weft_working_dtype(dtype)));
    *weights = weft_broadcast_to(*weights, weft_shape(operands[0]));
    return *array && *weights ? dtype : WEFT_AUTO;
}

static weft_array *average(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims) {
    return weft_div(weft_sum(weft_mul(array, weights), axes, keepdims), weft_sum(weights, axes, keepdims));
}

weft_array *weft_average(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("average");
    weft_dtype dtype = align(&array, &weights, axes);
    return weft_end(operation, dtype ? weft_cast(average(array, weights, axes, keepdims), dtype) : NULL);
}

static weft_array *weighted_var(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims,
                                double correction) {
    weft_dtype dtype = align(&array, &weights, axes);
    if (dtype == WEFT_AUTO)
        return NULL;
    const weft_array *deviation = weft_sub(array, average(array, weights, axes, true));
    const weft_array *squares = weft_square(weft_is_complex(dtype) ? weft_abs(deviation) : deviation);
    const weft_array *freedom = weft_sub(weft_sum(weights, axes, keepdims), weft_scalar(correction));
    freedom = weft_where(weft_greater(freedom, weft_scalar(0)), freedom, weft_scalar((double)NAN));
    return weft_cast(weft_div(weft_sum(weft_mul(squares, weights), axes, keepdims), freedom), weft_part_dtype(dtype));
}

weft_array *weft_weighted_var(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims,
                              double correction) {
    weft_operation operation = weft_begin("weighted_var");
    return weft_end(operation, weighted_var(array, weights, axes, keepdims, correction));
}

/* The sums of products of deviations, in the working type, as a matrix even for a vector. */
static weft_array *scatter_matrix(const weft_array *array) {
    if (!array || (weft_rank(array) != 1 && !weft_check_matrices(array)))
        return NULL;
    array = weft_astype(array, weft_working_dtype(mean_dtype(array)));
    if (weft_rank(array) == 1)
        array = weft_expand_dims(array, WEFT_DIMS(0));
    const weft_array *deviations = weft_stored(weft_sub(array, weft_mean(array, WEFT_DIMS(-1), true)));
    bool is_complex = weft_is_complex(weft_dtype_of(array));
    return weft_matmul(deviations, weft_matrix_transpose(is_complex ? weft_conj(deviations) : deviations));
}

static weft_array *shaped_for(const weft_array *result, const weft_array *array) {
    return weft_cast(weft_rank(array) == 1 ? weft_reshape(result, WEFT_NO_DIMS) : result, mean_dtype(array));
}

weft_array *weft_cov(const weft_array *array, double correction) {
    weft_operation operation = weft_begin("cov");
    const weft_array *sums = scatter_matrix(array);
    if (!sums)
        return weft_end(operation, NULL);
    double freedom = (double)weft_extent(array, -1) - correction;
    return weft_end(operation, shaped_for(weft_div(sums, weft_scalar(freedom > 0 ? freedom : NAN)), array));
}

static weft_array *within_one(const weft_array *x) { return weft_clip(x, weft_scalar(-1), weft_scalar(1)); }

weft_array *weft_corrcoef(const weft_array *array) {
    weft_operation operation = weft_begin("corrcoef");
    const weft_array *sums = weft_stored(scatter_matrix(array));
    if (!sums)
        return weft_end(operation, NULL);
    const weft_array *spread = weft_append_axes(weft_sqrt(weft_real(weft_diagonal(sums, 0))), 1);
    const weft_array *ratios = weft_div(weft_div(sums, spread), weft_matrix_transpose(spread));
    ratios = weft_is_complex(weft_dtype_of(sums))
                 ? weft_make_complex(within_one(weft_real(ratios)), within_one(weft_imag(ratios)))
                 : within_one(ratios);
    return weft_end(operation, shaped_for(ratios, array));
}
