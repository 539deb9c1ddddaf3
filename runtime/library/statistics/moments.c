/* Weighted means and variances, and covariances. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/scaling.h"

#include <math.h>

/* An array and its weights, of one shape and one working type. */
typedef struct weighted {
    const weft_array *values, *weights;
    const weft_array *scale; /* the power of two that the weights were divided by */
    weft_dtype dtype;        /* of the mean */
} weighted;

static bool align(weighted *of, const weft_array *array, const weft_array *weights, weft_dims axes) {
    const weft_array *operands[] = {array, weights};
    uint32_t mask;
    if (!weft_check_ordered(weights) || !weft_promote_operands(operands, 2) ||
        !weft_check_axes(axes, weft_rank(array), &mask))
        return false;
    of->dtype = weft_mean_dtype(operands[0]);
    if (axes.count == 1 && weft_rank(weights) == 1)
        operands[1] = weft_append_axes(operands[1], weft_rank(array) - 1 - __builtin_ctz(mask));
    of->values = weft_astype(operands[0], weft_working_dtype(of->dtype));
    weights = weft_real(weft_cast(operands[1], weft_working_dtype(of->dtype)));
    if (!of->values || !weft_broadcast_to(weights, weft_shape(array)))
        return false;
    int64_t extents[WEFT_MAX_RANK];
    for (int axis = 0, own = weft_rank(weights) - weft_rank(array); axis < weft_rank(array); axis++, own++)
        extents[axis] = own < 0 ? 1 : weft_extent(weights, own);
    weights = weft_reshape(weights, (weft_dims){weft_rank(array), extents});
    /* The largest weight is brought to between 1 and 2^34. Going down no further spares the small ones beside it. */
    const weft_array *scale = weft_scale_along(weights, axes);
    of->scale = weft_maximum(weft_minimum(scale, weft_scalar(1)), weft_mul(scale, weft_scalar(0x1p-32)));
    of->weights = weft_broadcast_to(weft_mul(weights, weft_reciprocal(of->scale)), weft_shape(array));
    return of->weights != NULL;
}

static weft_array *average(const weighted *of, weft_dims axes, bool keepdims) {
    return weft_sum_over(of->values, of->weights, weft_sum(of->weights, axes, keepdims), axes, keepdims);
}

weft_array *weft_average(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("average");
    weighted of;
    return weft_end(operation,
                    align(&of, array, weights, axes) ? weft_cast(average(&of, axes, keepdims), of.dtype) : NULL);
}

static weft_array *weighted_var(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims,
                                double correction) {
    weighted of;
    if (!align(&of, array, weights, axes))
        return NULL;
    const weft_array *deviation = weft_sub(of.values, average(&of, axes, true));
    deviation = weft_is_complex(of.dtype) ? weft_abs(deviation) : deviation;
    const weft_array *freedom = weft_sub(weft_sum(of.weights, axes, true), weft_div(weft_scalar(correction), of.scale));
    freedom = weft_where(weft_greater(freedom, weft_scalar(0)), freedom, weft_scalar((double)NAN));
    const weft_array *factors = weft_mul(deviation, of.weights);
    if (!keepdims)
        freedom = weft_squeeze(freedom, axes);
    return factors ? weft_cast(weft_sum_over(deviation, factors, freedom, axes, keepdims), weft_part_dtype(of.dtype))
                   : NULL;
}

weft_array *weft_weighted_var(const weft_array *array, const weft_array *weights, weft_dims axes, bool keepdims,
                              double correction) {
    weft_operation operation = weft_begin("weighted_var");
    return weft_end(operation, weighted_var(array, weights, axes, keepdims, correction));
}

/* The sums of products of deviations, in the working type, as a matrix even for a vector. Each row is first divided by
 * its entry in the column `scales`, so that the sums stay in range. */
static weft_array *scatter_matrix(const weft_array *array, const weft_array **scales) {
    if (!array || (weft_rank(array) != 1 && !weft_check_matrices(array)))
        return NULL;
    array = weft_astype(array, weft_working_dtype(weft_mean_dtype(array)));
    if (weft_rank(array) == 1)
        array = weft_expand_dims(array, WEFT_DIMS(0));
    *scales = weft_stored(weft_scale_along(array, WEFT_DIMS(-1)));
    array = weft_times(weft_reciprocal(*scales), array);
    const weft_array *deviations = weft_stored(weft_sub(array, weft_mean(array, WEFT_DIMS(-1), true)));
    bool is_complex = weft_is_complex(weft_dtype_of(array));
    return weft_matmul(deviations, weft_matrix_transpose(is_complex ? weft_conj(deviations) : deviations));
}

static weft_array *shaped_for(const weft_array *result, const weft_array *array) {
    return weft_cast(weft_rank(array) == 1 ? weft_reshape(result, WEFT_NO_DIMS) : result, weft_mean_dtype(array));
}

/* Scales on the same side of 1 are applied in turn, since their product may be out of range where the result is not.
 * Of the others, it is the product that is sure to be in range. */
static weft_array *unscaled(const weft_array *matrix, const weft_array *rows) {
    const weft_array *columns = weft_matrix_transpose(rows), *one = weft_scalar(1);
    return weft_where(weft_equal(weft_less(rows, one), weft_less(columns, one)),
                      weft_times(weft_maximum(rows, columns), weft_times(weft_minimum(rows, columns), matrix)),
                      weft_times(weft_mul(rows, columns), matrix));
}

weft_array *weft_cov(const weft_array *array, double correction) {
    weft_operation operation = weft_begin("cov");
    const weft_array *scales, *sums = scatter_matrix(array, &scales);
    if (!sums)
        return weft_end(operation, NULL);
    double freedom = (double)weft_extent(array, -1) - correction;
    sums = weft_over(sums, weft_scalar(freedom > 0 ? freedom : NAN));
    return weft_end(operation, shaped_for(unscaled(sums, scales), array));
}

static weft_array *within_one(const weft_array *x) { return weft_clip(x, weft_scalar(-1), weft_scalar(1)); }

weft_array *weft_corrcoef(const weft_array *array) {
    weft_operation operation = weft_begin("corrcoef");
    const weft_array *scales, *sums = weft_stored(scatter_matrix(array, &scales));
    if (!sums)
        return weft_end(operation, NULL);
    const weft_array *spread = weft_append_axes(weft_sqrt(weft_real(weft_diagonal(sums, 0))), 1);
    const weft_array *ratios = weft_div(weft_div(sums, spread), weft_matrix_transpose(spread));
    ratios = weft_is_complex(weft_dtype_of(sums))
                 ? weft_make_complex(within_one(weft_real(ratios)), within_one(weft_imag(ratios)))
                 : within_one(ratios);
    return weft_end(operation, shaped_for(ratios, array));
}
