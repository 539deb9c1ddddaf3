#include "runtime/library/linalg/matrices.h"

#include "runtime/library/core/axes.h"
#include <math.h>

/* The largest or smallest of magnitudes. Over empty axes these are 0 and infinite, as the sums of powers make them. */
static weft_array *extreme(const weft_array *magnitudes, weft_dims axes, bool keepdims, bool largest) {
    if (weft_size(magnitudes) == 0)
        return weft_add(weft_sum(magnitudes, axes, keepdims), weft_scalar(largest ? 0 : INFINITY));
    return largest ? weft_max(magnitudes, axes, keepdims) : weft_min(magnitudes, axes, keepdims);
}

/* The magnitude whose power is the largest, or 1 where that cannot be divided by. */
static weft_array *scale_of(const weft_array *magnitudes, weft_dims axes, double order) {
    const weft_array *dominant = extreme(magnitudes, axes, true, order > 0);
    return weft_where(weft_logical_and(dominant, weft_isfinite(dominant)), dominant, weft_scalar(1));
}

/* weft_nrm2 works along the last axis, so `axes` are joined there. */
static weft_array *euclidean(const weft_array *values, weft_dims axes, bool keepdims) {
    uint32_t mask;
    if (!values || !weft_check_axes(axes, weft_rank(values), &mask))
        return NULL;
    weft_dims shape = weft_shape(values);
    int64_t order[WEFT_MAX_RANK], result[WEFT_MAX_RANK], joined[WEFT_MAX_RANK];
    int kept = 0, next = shape.count - __builtin_popcount(mask), rank = 0;
    int64_t length = 1;
    for (int axis = 0; axis < shape.count; axis++) {
        bool reduced = mask >> axis & 1;
        if (reduced)
            length *= shape.values[axis];
        else
            joined[kept] = shape.values[axis];
        order[reduced ? next++ : kept++] = axis;
        if (!reduced || keepdims)
            result[rank++] = reduced ? 1 : shape.values[axis];
    }
    joined[kept] = length;
    values = weft_reshape(weft_permute_dims(values, (weft_dims){shape.count, order}), (weft_dims){kept + 1, joined});
    return weft_reshape(weft_nrm2(values), (weft_dims){rank, result});
}

static weft_array *norm_of_order(const weft_array *values, weft_dims axes, bool keepdims, double order) {
    if (order == 2 && axes.count != 0)
        return euclidean(values, axes, keepdims);
    const weft_array *magnitudes = weft_abs(values);
    if (order == 0)
        return weft_astype(weft_count_nonzero(values, axes, keepdims), weft_dtype_of(magnitudes));
    if (order == 1)
        return weft_sum(magnitudes, axes, keepdims);
    if (isinf(order))
        return extreme(magnitudes, axes, keepdims, order > 0);
    const weft_array *scale = scale_of(magnitudes, axes, order);
    const weft_array *sum = weft_sum(weft_pow(weft_div(magnitudes, scale), weft_scalar(order)), axes, true);
    weft_array *norm = weft_mul(weft_pow(sum, weft_scalar(1 / order)), scale);
    return keepdims ? norm : weft_squeeze(norm, axes);
}

static weft_array *widened(const weft_array *array) {
    return weft_astype(array, weft_working_dtype(weft_dtype_of(array)));
}

static weft_array *rounded_like(const weft_array *norm, const weft_array *array) {
    return weft_astype(norm, weft_part_dtype(weft_dtype_of(array)));
}

weft_array *weft_vector_norm(const weft_array *array, weft_dims axes, bool keepdims, double order) {
    weft_operation operation = weft_begin("vector_norm");
    array = array && isnan(order) ? weft_fail_null(WEFT_ERROR_ARGUMENT, "the order is NaN") : weft_as_mean_dtype(array);
    return weft_end(operation, rounded_like(norm_of_order(widened(array), axes, keepdims, order), array));
}

static weft_array *norm_of_matrices(const weft_array *values, weft_norm norm) {
    weft_dims last = WEFT_DIMS(-1);
    switch (norm) {
    case WEFT_NORM_FROBENIUS: return norm_of_order(values, WEFT_DIMS(-2, -1), false, 2);
    case WEFT_NORM_NUCLEAR: return weft_sum(weft_svdvals(values), last, false);
    case WEFT_NORM_MAX_COLUMN:
    case WEFT_NORM_MIN_COLUMN:
        return extreme(weft_sum(weft_abs(values), WEFT_DIMS(-2), false), last, false, norm == WEFT_NORM_MAX_COLUMN);
    case WEFT_NORM_MAX_SINGULAR:
    case WEFT_NORM_MIN_SINGULAR: return extreme(weft_svdvals(values), last, false, norm == WEFT_NORM_MAX_SINGULAR);
    case WEFT_NORM_MAX_ROW:
    case WEFT_NORM_MIN_ROW:
        return extreme(weft_sum(weft_abs(values), last, false), last, false, norm == WEFT_NORM_MAX_ROW);
    }
    return weft_fail_null(WEFT_ERROR_ARGUMENT, "%d is not a weft_norm", (int)norm);
}

weft_array *weft_matrix_norm(const weft_array *array, bool keepdims, weft_norm norm) {
    weft_operation operation = weft_begin("matrix_norm");
    if (!weft_check_matrices(array))
        return weft_end(operation, NULL);
    array = weft_as_mean_dtype(array);
    const weft_array *norms = rounded_like(norm_of_matrices(widened(array), norm), array);
    return weft_end(operation, weft_append_axes(norms, keepdims ? 2 : 0));
}
