/* Sorting and binary search, which share one order. */
#include "runtime/library/core/sort.h"
#include "runtime/library/core/axes.h"
#include "runtime/library/core/exact.h"

enum { MOST_KEYS = 3 };

/* Writes the real keys by which `array` is ordered, the least significant first, and returns their number. As in NumPy,
 * complex values with a NaN come last: first those with it in the imaginary part, then the real part, then both. */
static int sort_keys(const weft_array *array, const weft_array **keys) {
    keys[0] = array;
    if (!array || weft_kind_of(array) != WEFT_KIND_COMPLEX)
        return 1;
    keys[0] = weft_imag(array);
    keys[1] = weft_real(array);
    keys[2] = weft_add(weft_mul(weft_astype(weft_isnan(keys[1]), WEFT_U8), weft_scalar(2)), weft_isnan(keys[0]));
    return MOST_KEYS;
}

/* Sorts the rows of a matrix that is neither empty nor complex. outputs[1], if `count` reaches it, gets the order. */
static bool sort_real_rows(const weft_array *rows, bool descending, weft_array **outputs, int count) {
    if (!rows)
        return false;
    for (int i = 0; i < count; i++)
        outputs[i] = weft_uninitialized(weft_device_of(rows), i ? WEFT_I64 : weft_dtype_of(rows), weft_shape(rows));
    return weft_run_call(WEFT_CALL_SORT, &rows, 1, outputs, count, WEFT_DIMS(descending)) == WEFT_OK;
}

/* The same for any type, by one stable pass for each key. */
static bool sort_rows(const weft_array *rows, bool descending, weft_array **outputs, int count) {
    const weft_array *keys[MOST_KEYS];
    int key_count = sort_keys(rows, keys);
    if (key_count == 1)
        return sort_real_rows(rows, descending, outputs, count);
    weft_array *order = NULL;
    for (int i = 0; i < key_count; i++) {
        if (!sort_real_rows(i ? weft_gather_along(keys[i], order, 1) : keys[i], descending, outputs, 2))
            return false;
        order = i ? weft_gather_along(order, outputs[1], 1) : outputs[1];
    }
    outputs[0] = weft_gather_along(rows, order, 1);
    outputs[1] = order;
    return outputs[0] != NULL;
}

weft_status weft_sort_with_order(const weft_array *array, int axis, bool descending, weft_array **sorted,
                                 weft_array **order) {
    weft_array *outputs[2] = {NULL, NULL};
    int count = order ? 2 : 1;
    if (weft_size(array) == 0) {
        outputs[0] = weft_copy(array);
        outputs[1] = weft_zeros_like(array, WEFT_I64);
    } else if (array) {
        const weft_array *moved = weft_moveaxis(array, WEFT_DIMS(axis), WEFT_DIMS(-1));
        bool done = sort_rows(weft_reshape(moved, WEFT_DIMS(-1, weft_extent(array, axis))), descending, outputs, count);
        for (int i = 0; i < count; i++)
            outputs[i] =
                done ? weft_moveaxis(weft_reshape(outputs[i], weft_shape(moved)), WEFT_DIMS(-1), WEFT_DIMS(axis))
                     : NULL;
    }
    *sorted = outputs[0];
    if (order)
        *order = outputs[1];
    return outputs[0] && outputs[count - 1] ? WEFT_OK : weft_failed();
}

weft_array *weft_sort(const weft_array *array, int axis, bool descending) {
    weft_operation operation = weft_begin("sort");
    weft_array *sorted;
    array = weft_operand_along(array, &axis);
    weft_sort_with_order(array, axis, descending, &sorted, NULL);
    return weft_end(operation, sorted);
}

weft_array *weft_argsort(const weft_array *array, int axis, bool descending) {
    weft_operation operation = weft_begin("argsort");
    weft_array *sorted, *order;
    array = weft_operand_along(array, &axis);
    weft_sort_with_order(array, axis, descending, &sorted, &order);
    return weft_end(operation, order);
}

static void sort_by_key(const weft_array *keys, const weft_array *values, int axis, bool descending,
                        weft_array **results) {
    weft_device *device;
    if (!weft_check_arrays((const weft_array *[]){keys, values}, 2, &device))
        return;
    if (!weft_same_shape(weft_shape(keys), weft_shape(values))) {
        weft_fail(WEFT_ERROR_SHAPE, "keys of shape %s and values of shape %s differ",
                  weft_dims_text(weft_shape(keys)).text, weft_dims_text(weft_shape(values)).text);
        return;
    }
    int value_axis = axis;
    values = weft_operand_along(weft_placed(values, device), &value_axis);
    keys = values ? weft_operand_along(weft_placed(keys, device), &axis) : NULL;
    weft_array *order;
    if (weft_sort_with_order(keys, axis, descending, &results[0], &order) == WEFT_OK)
        results[1] = weft_gather_along(values, order, axis);
}

weft_status weft_sort_by_key(const weft_array *keys, const weft_array *values, int axis, bool descending,
                             weft_array **sorted_keys, weft_array **sorted_values) {
    weft_operation operation = weft_begin("sort_by_key");
    weft_array *results[2] = {NULL, NULL};
    sort_by_key(keys, values, axis, descending, results);
    return weft_end_each(operation, results, (weft_array * *[]){sorted_keys, sorted_values}, 2);
}

weft_status weft_top_k(const weft_array *array, int64_t k, int axis, bool largest, weft_array **values,
                       weft_array **indices) {
    weft_operation operation = weft_begin("top_k");
    weft_array *results[2];
    array = weft_operand_along(array, &axis);
    if (array && (k < 0 || k > weft_extent(array, axis)))
        array = weft_fail_null(WEFT_ERROR_ARGUMENT, "k is %" PRId64 ", and axis %d has extent %" PRId64, k, axis,
                               weft_extent(array, axis));
    weft_sort_with_order(array, axis, largest, &results[0], &results[1]);
    for (int i = 0; i < 2; i++) /* contiguous, so that a few results do not keep the whole sorted array alive */
        results[i] = weft_contiguous(weft_narrow(results[i], axis, 0, k));
    return weft_end_each(operation, results, (weft_array * *[]){values, indices}, 2);
}

static weft_array *key_precedes(const weft_array *a, const weft_array *b) {
    if (!a || weft_kind_of(a) != WEFT_KIND_REAL)
        return weft_less(a, b);
    return weft_logical_not(weft_logical_or(weft_greater_equal(a, b), weft_isnan(a)));
}

/* Whether a sort puts `a` strictly before `b`. */
static weft_array *precedes(const weft_array *a, const weft_array *b) {
    if (!a || !b)
        return NULL;
    const weft_array *a_keys[MOST_KEYS], *b_keys[MOST_KEYS] = {NULL};
    int key_count = sort_keys(a, a_keys);
    sort_keys(b, b_keys);
    weft_array *result = key_precedes(a_keys[0], b_keys[0]);
    for (int i = 1; i < key_count; i++)
        result = weft_logical_or(key_precedes(a_keys[i], b_keys[i]),
                                 weft_logical_and(result, weft_logical_not(key_precedes(b_keys[i], a_keys[i]))));
    return result;
}

/* A search runs in rounds of this many steps, with steps of 0 to fill the last, so that any length takes the same
 * kernels. */
enum { STEPS_A_ROUND = 6 };

/* `ahead` where the value goes after `probe`, and `first` elsewhere. */
static weft_array *advance(const weft_array *first, const weft_array *ahead, const weft_array *values,
                           const weft_array *probe, bool right) {
    return right ? weft_where(precedes(values, probe), first, ahead)
                 : weft_where(precedes(probe, values), ahead, first);
}

/* Each answer is one of the `candidates` positions from `first`. Narrows them by one round. Unless `other_side` is
 * NULL, it marks the values for which `right` is reversed. */
static weft_array *search_round(const weft_array *sorted, const weft_array *values, bool right,
                                const weft_array *other_side, weft_array *first, int64_t *candidates) {
    for (int step = 0; step < STEPS_A_ROUND; step++) {
        int64_t half = *candidates / 2;
        *candidates -= half;
        const weft_array *ahead = weft_add(first, weft_scalar_int(half));
        const weft_array *before_ahead = weft_maximum(weft_sub(ahead, weft_scalar(1)), weft_scalar(0));
        const weft_array *probe = weft_gather(sorted, &before_ahead);
        weft_array *next = advance(first, ahead, values, probe, right);
        first = other_side ? weft_where(other_side, advance(first, ahead, values, probe, !right), next) : next;
    }
    return first;
}

static weft_array *searchsorted(const weft_array *sorted, const weft_array *values, bool right) {
    if (!sorted || !values)
        return NULL;
    if (weft_rank(sorted) != 1)
        return weft_fail_null(WEFT_ERROR_SHAPE, "the sorted array must be a vector, not of shape %s",
                              weft_dims_text(weft_shape(sorted)).text);
    const weft_array *operands[] = {sorted, values}, *other_side = NULL;
    if (!weft_promotion_is_exact(sorted, values)) {
        /* A value that its conversion changed goes to its own side of all that equal the converted one. */
        weft_converted near = weft_convert_nearby(weft_placed(values, weft_device_of(sorted)), weft_dtype_of(sorted));
        operands[1] = near.values;
        other_side = right ? near.was_below : near.was_above;
        if (weft_eval_many((const weft_array *[]){near.values, other_side}, 2) != WEFT_OK)
            return NULL;
    }
    if (!weft_promote_operands(operands, 2))
        return NULL;
    weft_array *first = weft_zeros_like(operands[1], WEFT_I64);
    int64_t candidates = weft_size(values) ? weft_size(sorted) + 1 : 1;
    weft_status status = candidates > 1 << STEPS_A_ROUND ? weft_eval_many(operands, 2) : WEFT_OK;
    while (status == WEFT_OK && candidates > 1) {
        weft_scope scope = weft_scope_begin();
        status = weft_set(first, search_round(operands[0], operands[1], right, other_side, first, &candidates));
        weft_scope_end(scope);
        if (status == WEFT_OK && candidates > 1)
            status = weft_eval(first);
    }
    return status == WEFT_OK ? first : NULL;
}

weft_array *weft_searchsorted(const weft_array *sorted, const weft_array *values, bool right) {
    weft_operation operation = weft_begin("searchsorted");
    return weft_end(operation, searchsorted(sorted, values, right));
}
