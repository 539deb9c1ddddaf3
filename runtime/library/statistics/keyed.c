/* Reductions and scans over runs of equal keys. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"

typedef struct runs {
    const weft_array *values; /* in the type that they combine in */
    const weft_array *starts; /* whether each key begins a run */
    weft_dtype dtype;         /* of the result */
    weft_combiner combine;
    int axis;
} runs;

static bool find_runs(runs *found, const weft_array *keys, const weft_array *values, int axis, weft_combiner combine) {
    bool orders = combine == WEFT_COMBINE_MIN || combine == WEFT_COMBINE_MAX;
    if (!values || !weft_check_rank_is(keys, 1, "the keys") || !weft_check_axis(axis, weft_rank(values), &axis) ||
        !weft_check_choice(combine, WEFT_COMBINE_MAX, "a way to combine") || (orders && !weft_check_ordered(values)))
        return false;
    if (weft_size(keys) != weft_extent(values, axis)) {
        weft_fail(WEFT_ERROR_SHAPE, "%" PRId64 " keys do not match axis %d of the shape %s", weft_size(keys), axis,
                  weft_dims_text(weft_shape(values)).text);
        return false;
    }
    weft_dtype dtype = weft_dtype_of(orders ? values : weft_sum(values, WEFT_NO_DIMS, false));
    keys = weft_placed(keys, weft_device_of(values));
    const weft_array *is_first = weft_equal(weft_iota(weft_device_of(values), weft_size(keys)), weft_scalar(0));
    const weft_array *changes = weft_not_equal(keys, weft_roll(keys, WEFT_DIMS(1), WEFT_DIMS(0)));
    *found = (runs){weft_cast(values, weft_working_dtype(dtype)), keys ? weft_logical_or(is_first, changes) : NULL,
                    dtype, combine, axis};
    return found->values && found->starts;
}

static weft_array *along(const runs *of, const weft_array *vector) {
    return weft_append_axes(vector, weft_rank(of->values) - 1 - of->axis);
}

/* Each round doubles the reach of every total, up to the longest run. Totals of other runs never mix in, as they would
 * in differences of one long sum. */
static weft_array *scan_runs(const runs *of) {
    static const weft_op ops[] = {[WEFT_COMBINE_SUM] = WEFT_OP_ADD,
                                  [WEFT_COMBINE_PROD] = WEFT_OP_MUL,
                                  [WEFT_COMBINE_MIN] = WEFT_OP_MINIMUM,
                                  [WEFT_COMBINE_MAX] = WEFT_OP_MAXIMUM};
    weft_array *totals = weft_copy(of->values);
    if (weft_size(totals) <= 0)
        return totals;
    const weft_array *places = weft_iota(weft_device_of(totals), weft_size(of->starts));
    const weft_array *depths =
        weft_stored(weft_sub(places, weft_cumulative_max(weft_mul(places, of->starts), 0, WEFT_SCAN_INCLUSIVE)));
    int64_t deepest = 0;
    weft_status status = weft_item_int(weft_max(depths, WEFT_ALL_AXES, false), &deepest);
    for (int64_t reach = 1; status == WEFT_OK && reach <= deepest; reach *= 2) {
        weft_scope scope = weft_scope_begin();
        const weft_array *pair[] = {weft_roll(weft_stored(totals), WEFT_DIMS(reach), WEFT_DIMS(of->axis)), totals};
        const weft_array *joins = along(of, weft_greater_equal(depths, weft_scalar(reach)));
        status = weft_set(totals, weft_where(joins, weft_apply(ops[of->combine], pair, 2), totals));
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? totals : NULL;
}

weft_array *weft_scan_by_key(const weft_array *keys, const weft_array *values, int axis, weft_combiner combine,
                             weft_scan_form form) {
    weft_operation operation = weft_begin("scan_by_key");
    runs found;
    if (!find_runs(&found, keys, values, axis, combine))
        return weft_end(operation, NULL);
    if ((unsigned)form > WEFT_SCAN_EXCLUSIVE)
        return weft_end(operation,
                        weft_fail_null(WEFT_ERROR_ARGUMENT, "form %d is neither inclusive nor exclusive", form));
    const weft_array *totals = scan_runs(&found);
    if (form == WEFT_SCAN_EXCLUSIVE) {
        const weft_array *identity = combine <= WEFT_COMBINE_PROD
                                         ? weft_scalar_bool(combine == WEFT_COMBINE_PROD)
                                         : weft_extreme_value(found.dtype, combine == WEFT_COMBINE_MIN);
        totals = weft_where(along(&found, found.starts), identity, weft_roll(totals, WEFT_DIMS(1), WEFT_DIMS(axis)));
    }
    return weft_end(operation, weft_cast(totals, found.dtype));
}

/* Sums need no rounds: the numbers of the runs ascend, as a scatter wants. */
static weft_array *sum_runs(const runs *of, int64_t count) {
    weft_layout shape;
    weft_layout_whole(&shape, weft_shape(of->values));
    int64_t outer = weft_span(weft_shape(of->values), 0, of->axis);
    const weft_array *inputs[] = {weft_sub(weft_cumulative_sum(of->starts, 0, WEFT_SCAN_INCLUSIVE), weft_scalar(1)),
                                  weft_reshape(of->values, WEFT_DIMS(outer, shape.extents[of->axis], -1))};
    shape.extents[of->axis] = count;
    weft_array *sums = weft_filled(weft_device_of(of->values), 0, weft_dtype_of(of->values), weft_layout_shape(&shape));
    return weft_run_call(WEFT_CALL_SCATTER, inputs, 2, &sums, 1, WEFT_DIMS(true)) == WEFT_OK ? sums : NULL;
}

weft_status weft_reduce_by_key(const weft_array *keys, const weft_array *values, int axis, weft_combiner combine,
                               weft_array **run_keys, weft_array **totals) {
    weft_operation operation = weft_begin("reduce_by_key");
    weft_array *results[2] = {NULL, NULL};
    runs found;
    const weft_array *ends = find_runs(&found, keys, values, axis, combine)
                                 ? weft_flat_nonzero(weft_roll(found.starts, WEFT_DIMS(-1), WEFT_DIMS(0)))
                                 : NULL;
    if (ends) {
        results[0] = weft_gather(keys, &ends);
        results[1] = combine == WEFT_COMBINE_SUM && weft_size(values) > 0
                         ? sum_runs(&found, weft_size(ends))
                         : weft_gather_along(scan_runs(&found), along(&found, ends), found.axis);
        results[1] = weft_cast(results[1], found.dtype);
    }
    return weft_end_each(operation, results, (weft_array * *[]){run_keys, totals}, 2);
}
