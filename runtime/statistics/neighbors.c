/* Nearest neighbours by brute force. Differences are taken directly, since expanding the square would lose the close
 * pairs that matter to rounding. */
#include "runtime/ops/compose.h"

#include <math.h>

/* (queries, points), lazily. Euclidean distances are still squared. */
static weft_array *distances_of(const weft_array *points, const weft_array *queries, weft_metric metric,
                                weft_dtype dtype) {
    queries = weft_expand_dims(queries, WEFT_DIMS(1));
    const weft_array *terms = metric == WEFT_METRIC_HAMMING
                                  ? weft_cast(weft_not_equal(queries, points), dtype)
                                  : weft_sub(weft_cast(queries, dtype), weft_cast(points, dtype));
    terms = metric <= WEFT_METRIC_SQEUCLIDEAN ? weft_square(terms) : weft_abs(terms);
    const weft_array *totals =
        weft_fold_axes(terms, metric == WEFT_METRIC_CHEBYSHEV ? WEFT_FOLD_MAX : WEFT_FOLD_SUM, 1 << 2, false);
    return weft_where(weft_isnan(totals), weft_scalar((double)INFINITY), totals);
}

/* Sorts the distances of a batch of queries at a time. */
static bool find_several(const weft_array *points, const weft_array *queries, int64_t k, weft_metric metric,
                         weft_dtype dtype, weft_array **results) {
    enum { BATCH_DISTANCES = 1 << 22 };
    int64_t count = weft_extent(queries, 0), step = BATCH_DISTANCES / weft_extent(points, 0) + 1;
    for (int i = 0; i < 2; i++)
        results[i] = weft_uninitialized(weft_device_of(points), i ? WEFT_I64 : dtype, WEFT_DIMS(count, k));
    weft_status status = WEFT_OK;
    for (int64_t first = 0; status == WEFT_OK && first < count; first += step) {
        weft_scope scope = weft_scope_begin();
        weft_subscript batch = WEFT_INDEX(WEFT_RANGE(first, first + step));
        weft_array *best[2];
        status = weft_top_k(distances_of(points, weft_slice(queries, batch), metric, dtype), k, 1, false, &best[0],
                            &best[1]);
        for (int i = 0; status == WEFT_OK && i < 2; i++)
            status = weft_assign(results[i], batch, best[i]);
        weft_scope_end(scope);
    }
    return status == WEFT_OK;
}

static bool nearest_neighbors(const weft_array *points, const weft_array *queries, int64_t k, weft_metric metric,
                              weft_array **results) {
    const weft_array *operands[] = {points, queries};
    if (!weft_promote_operands(operands, 2) || !weft_check_ordered(operands[0]) ||
        !weft_check_choice(metric, WEFT_METRIC_HAMMING, "a metric"))
        return false;
    if (weft_rank(points) != 2 || weft_rank(queries) != 2 || weft_extent(points, 1) != weft_extent(queries, 1) ||
        weft_extent(points, 1) == 0)
        return weft_fail(WEFT_ERROR_SHAPE,
                         "points of shape %s and queries of shape %s are not rows of the same features",
                         weft_dims_text(weft_shape(points)).text, weft_dims_text(weft_shape(queries)).text),
               false;
    if (k < 1 || k > weft_extent(points, 0))
        return weft_fail(WEFT_ERROR_ARGUMENT, "k is %" PRId64 ", and there are %" PRId64 " points", k,
                         weft_extent(points, 0)),
               false;
    weft_dtype dtype = weft_kind_of(operands[0]) == WEFT_KIND_REAL
                           ? weft_dtype_of(operands[0])
                           : weft_default_dtype(weft_device_of(operands[0]), WEFT_KIND_REAL);
    if (weft_eval_many(operands, 2) != WEFT_OK)
        return false;
    if (k == 1) {
        const weft_array *all = distances_of(operands[0], operands[1], metric, weft_working_dtype(dtype));
        results[0] = weft_min(all, WEFT_DIMS(1), true);
        results[1] = weft_argmin(all, WEFT_DIMS(1), true);
        if (weft_eval_many((const weft_array *const *)results, 2) != WEFT_OK)
            return false;
    } else if (!find_several(operands[0], operands[1], k, metric, weft_working_dtype(dtype), results)) {
        return false;
    }
    if (metric == WEFT_METRIC_EUCLIDEAN)
        results[0] = weft_sqrt(results[0]);
    if (metric == WEFT_METRIC_HAMMING)
        results[0] = weft_div(results[0], weft_scalar(weft_extent(points, 1)));
    results[0] = weft_cast(results[0], dtype);
    return true;
}

weft_status weft_nearest_neighbors(const weft_array *points, const weft_array *queries, int64_t k, weft_metric metric,
                                   weft_array **distances, weft_array **indices) {
    weft_operation operation = weft_begin("nearest_neighbors");
    weft_array *results[2] = {NULL, NULL};
    if (!nearest_neighbors(points, queries, k, metric, results))
        results[0] = NULL;
    return weft_end_each(operation, results, (weft_array * *[]){distances, indices}, 2);
}
