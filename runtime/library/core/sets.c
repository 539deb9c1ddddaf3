/* Distinct values and membership. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/exact.h"
#include "runtime/library/core/runs.h"
#include "runtime/library/core/sort.h"

/* The runs of equal values in an array's sorted elements. A member is NULL after a failure. */
typedef struct runs {
    weft_array *sorted;
    weft_array *order;    /* where each sorted element came from, if that was asked for */
    weft_array *is_start; /* of a run */
    weft_array *starts;
} runs;

static runs find_runs(const weft_array *array, bool with_order) {
    runs found = {0};
    if (weft_sort_with_order(weft_flatten(array), 0, false, &found.sorted, with_order ? &found.order : NULL) != WEFT_OK)
        return (runs){0};
    const weft_array *positions = weft_iota(weft_device_of(found.sorted), weft_size(found.sorted));
    const weft_array *previous = weft_roll(found.sorted, WEFT_DIMS(1), WEFT_DIMS(0));
    found.is_start = weft_logical_or(weft_not_equal(found.sorted, previous), weft_equal(positions, weft_scalar(0)));
    found.starts = weft_flat_nonzero(found.is_start);
    return found.starts ? found : (runs){0};
}

static weft_array *run_values(const runs *found) { return weft_gather_along(found->sorted, found->starts, 0); }

static weft_array *run_lengths(const runs *found) {
    const weft_array *bounds[] = {found->starts, weft_scalar_int(weft_size(found->sorted))};
    return weft_diff(weft_concat(bounds, 2, WEFT_FLAT), 0, 1);
}

/* The run that each element of `array` went to. */
static weft_array *run_numbers(const runs *found, const weft_array *array) {
    const weft_array *started = weft_cumulative_sum(found->is_start, 0, WEFT_SCAN_INCLUSIVE);
    const weft_array *numbers = weft_gather_along(started, weft_argsort(found->order, 0, false), 0);
    return weft_reshape(weft_sub(numbers, weft_scalar(1)), weft_shape(array));
}

weft_array *weft_unique_values(const weft_array *array) {
    weft_operation operation = weft_begin("unique_values");
    runs found = find_runs(array, false);
    return weft_end(operation, run_values(&found));
}

weft_status weft_unique_counts(const weft_array *array, weft_array **values, weft_array **counts) {
    weft_operation operation = weft_begin("unique_counts");
    runs found = find_runs(array, false);
    weft_array *results[] = {run_values(&found), run_lengths(&found)};
    return weft_end_each(operation, results, (weft_array * *[]){values, counts}, 2);
}

weft_status weft_unique_inverse(const weft_array *array, weft_array **values, weft_array **inverse) {
    weft_operation operation = weft_begin("unique_inverse");
    runs found = find_runs(array, true);
    weft_array *results[] = {run_values(&found), run_numbers(&found, array)};
    return weft_end_each(operation, results, (weft_array * *[]){values, inverse}, 2);
}

weft_status weft_unique_all(const weft_array *array, weft_array **values, weft_array **indices, weft_array **inverse,
                            weft_array **counts) {
    weft_operation operation = weft_begin("unique_all");
    runs found = find_runs(array, true);
    weft_array *results[] = {run_values(&found), weft_gather_along(found.order, found.starts, 0),
                             run_numbers(&found, array), run_lengths(&found)};
    return weft_end_each(operation, results, (weft_array * *[]){values, indices, inverse, counts}, 4);
}

/* Up to this size, comparing with every member in one kernel costs less than sorting and searching. */
enum { SMALL_SET = 16 };

/* Integers whose set spans few values are looked up in a table with a flag for each. This writes NULL to `found` if the
 * table would be large beside the elements, or those are too few to be worth a wait. False with an error. */
static bool isin_by_table(const weft_array *elements, const weft_array *set, weft_array **found) {
    enum { LEAST_ELEMENTS = 1 << 15, FLAGS_AN_ELEMENT = 4 };
    *found = NULL;
    if (!weft_is_integer(weft_dtype_of(set)) || weft_size(elements) < LEAST_ELEMENTS)
        return true;
    /* Differences wrap round in u64, so a value below the least member lies beyond the table too. */
    const weft_array *least = weft_stored(weft_cast(weft_min(set, WEFT_ALL_AXES, false), WEFT_U64));
    const weft_array *offsets = weft_sub(weft_cast(set, WEFT_U64), least);
    uint64_t last;
    if (weft_to_host(weft_max(offsets, WEFT_ALL_AXES, false), &last, sizeof last) != WEFT_OK)
        return false;
    if (last / FLAGS_AN_ELEMENT > (uint64_t)weft_size(elements) || last > INT32_MAX)
        return true;
    const weft_array *table = weft_filled(weft_device_of(set), 0, WEFT_U8, WEFT_DIMS((int64_t)last + 2));
    table = weft_stored(weft_scatter(table, weft_cast(offsets, WEFT_I64), weft_scalar(1), 0));
    const weft_array *places = weft_sub(weft_cast(elements, WEFT_U64), least);
    places = weft_cast(weft_minimum(places, weft_scalar_uint(last + 1)), WEFT_I64);
    *found = weft_cast(weft_gather(table, &places), WEFT_BOOL);
    return *found != NULL;
}

static weft_array *isin_promoted(const weft_array *elements, const weft_array *set) {
    const weft_array *operands[] = {elements, set};
    if (!weft_promote_operands(operands, 2))
        return NULL;
    elements = operands[0];
    int64_t size = weft_size(set);
    set = weft_flatten(operands[1]);
    if (size <= SMALL_SET) {
        const weft_array *column = weft_append_axes(weft_flatten(elements), 1);
        return weft_reshape(weft_any(weft_equal(column, set), WEFT_DIMS(1), false), weft_shape(elements));
    }
    weft_array *found;
    if (!isin_by_table(elements, set, &found) || found)
        return found;
    set = weft_sort(set, 0, false);
    const weft_array *nearest = weft_minimum(weft_searchsorted(set, elements, false), weft_scalar_int(size - 1));
    return weft_equal(weft_gather_along(set, nearest, 0), elements);
}

static weft_array *isin(const weft_array *elements, const weft_array *set) {
    weft_device *device;
    if (!weft_check_arrays((const weft_array *[]){elements, set}, 2, &device))
        return NULL;
    if (weft_promotion_is_exact(elements, set))
        return isin_promoted(elements, set);
    set = weft_placed(set, device);
    weft_converted sought = weft_convert_nearby(weft_placed(elements, device), weft_dtype_of(set));
    return weft_logical_and(weft_is_unchanged(sought), isin_promoted(sought.values, set));
}

weft_array *weft_isin(const weft_array *elements, const weft_array *set, bool invert) {
    weft_operation operation = weft_begin("isin");
    const weft_array *found = isin(elements, set);
    return weft_end(operation, invert ? weft_logical_not(found) : found);
}

/* Whether `dtype` holds every value of `array`. Also false after a failure, which `status` then tells. Waits. */
static bool holds_values(weft_dtype dtype, const weft_array *array, weft_status *status) {
    if (weft_dtype_of(array) == dtype ||
        (weft_kind_of(array) >= WEFT_KIND_REAL && weft_dtype_kind(dtype) >= WEFT_KIND_REAL))
        return true;
    bool holds = false;
    *status =
        weft_item_bool(weft_all(weft_is_unchanged(weft_convert_nearby(array, dtype)), WEFT_ALL_AXES, false), &holds);
    return holds;
}

/* Converts `count` arrays to the first type that holds all their values: `promoted`, i64 or u64. Waits. */
static bool convert_exactly(const weft_array **arrays, int count, weft_dtype promoted) {
    const weft_dtype choices[] = {promoted, WEFT_I64, WEFT_U64};
    weft_status status = weft_eval_many(arrays, (size_t)count);
    for (int choice = 0; status == WEFT_OK && choice < 3; choice++) {
        weft_dtype dtype = choices[choice];
        int held = 0;
        while (held < count && holds_values(dtype, arrays[held], &status))
            held++;
        if (held < count)
            continue;
        for (int i = 0; i < count; i++)
            arrays[i] =
                weft_cast(weft_is_integer_kind(weft_dtype_kind(dtype)) ? weft_real(arrays[i]) : arrays[i], dtype);
        return true;
    }
    if (status == WEFT_OK)
        weft_fail(WEFT_ERROR_OVERFLOW, "no type holds all the values of the %s and the %s operand exactly",
                  weft_dtype_name(weft_dtype_of(arrays[0])), weft_dtype_name(weft_dtype_of(arrays[count - 1])));
    return false;
}

/* NaNs sort last, so all but the first of them follow another. */
static weft_array *union_of(const weft_array *a, const weft_array *b) {
    const weft_array *operands[] = {a, b};
    weft_device *device;
    if (!weft_check_arrays(operands, 2, &device))
        return NULL;
    if (!weft_promotion_is_exact(a, b)) {
        weft_dtype promoted = weft_result_type(operands, 2);
        for (int i = 0; i < 2; i++)
            operands[i] = weft_placed(operands[i], device);
        if (!convert_exactly(operands, 2, promoted))
            return NULL;
    }
    weft_array *values = weft_unique_values(weft_concat(operands, 2, WEFT_FLAT));
    int64_t nans = 0;
    if (!values || (weft_kind_of(values) >= WEFT_KIND_REAL &&
                    weft_item_int(weft_count_nonzero(weft_isnan(values), WEFT_ALL_AXES, false), &nans) != WEFT_OK))
        return NULL;
    return nans > 1 ? weft_narrow(values, 0, 0, weft_size(values) - nans + 1) : values;
}

weft_array *weft_union1d(const weft_array *a, const weft_array *b) {
    weft_operation operation = weft_begin("union1d");
    return weft_end(operation, union_of(a, b));
}

static const weft_array *intersection_of(const weft_array *a, const weft_array *b) {
    const weft_array *operands[] = {a, b};
    weft_device *device;
    if (!weft_check_arrays(operands, 2, &device))
        return NULL;
    bool is_exact = weft_promotion_is_exact(a, b);
    if (is_exact && !weft_promote_operands(operands, 2))
        return NULL;
    const weft_array *values = weft_unique_values(weft_placed(operands[0], device));
    values = weft_gather_along(values, weft_flat_nonzero(isin(values, operands[1])), 0);
    return is_exact || convert_exactly(&values, 1, weft_result_type(operands, 2)) ? values : NULL;
}

weft_array *weft_intersect1d(const weft_array *a, const weft_array *b) {
    weft_operation operation = weft_begin("intersect1d");
    return weft_end(operation, intersection_of(a, b));
}
