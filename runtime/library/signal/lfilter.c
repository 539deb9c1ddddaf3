/* Digital filters: a convolution with the numerator, then a recurrence with the denominator. */
#include "runtime/library/signal/convolution.h"

#include "runtime/library/core/axes.h"
#include <weft/call_signal.h>

/* For a plugin without the call: one launch for each sample, over all rows. Reordering the recurrence into a scan would
 * be faster, and would ruin filters of high order. */
static weft_array *recur_by_steps(const weft_array *x, const weft_array *a) {
    int64_t order = weft_size(a), length = weft_extent(x, 1);
    weft_array *y = weft_contiguous(x);
    const weft_array *flipped = weft_flip(weft_stored(a), WEFT_ALL_AXES);
    weft_status status = weft_eval(y);
    for (int64_t n = 1; status == WEFT_OK && n < length; n++) {
        weft_scope scope = weft_scope_begin();
        int64_t known = n < order ? n : order;
        const weft_array *terms =
            weft_mul(weft_narrow(y, 1, n - known, known), weft_narrow(flipped, 0, order - known, known));
        weft_array *next = weft_keep(weft_sub(weft_narrow(y, 1, n, 1), weft_sum(terms, WEFT_DIMS(1), true)));
        /* The views of `y` end with the scope, so that the write need not copy it. */
        status = weft_eval(next);
        weft_scope_end(scope);
        if (status == WEFT_OK)
            status = weft_assign(y, WEFT_INDEX(WEFT_ALL, WEFT_RANGE(n, n + 1)), next);
        weft_release(next);
    }
    return status == WEFT_OK ? y : NULL;
}

static const weft_array *recur(const weft_array *x, const weft_array *a) {
    if (!x || !a || weft_size(a) == 0 || weft_size(x) == 0)
        return a ? x : NULL;
    weft_array *y = weft_uninitialized_like(x);
    weft_status status =
        weft_offer_call(WEFT_CALL_OPTIONAL, WEFT_CALL_RECURRENCE, (const weft_array *[]){x, a}, 2, &y, 1, WEFT_NO_DIMS);
    return status == WEFT_OK ? y : status == WEFT_ERROR_UNSUPPORTED ? recur_by_steps(x, a) : NULL;
}

/* `count` terms, from `start` on, of the convolution of each row with a vector. */
static const weft_array *convolve_rows(const weft_array *rows, const weft_array *filter, int64_t start, int64_t count) {
    if (!rows || !filter)
        return NULL;
    if (weft_size(rows) == 0 || weft_size(filter) == 0 || count == 0)
        return weft_filled(weft_device_of(rows), 0, weft_dtype_of(rows), WEFT_DIMS(weft_extent(rows, 0), count));
    weft_convolution job = {rows,       weft_expand_dims(filter, WEFT_DIMS(0)), 2, 2,
                            {0, start}, {weft_extent(rows, 0), count}};
    return weft_convolve_directly(&job);
}

static const weft_array *coefficients(const weft_array *vector) {
    if (weft_rank(vector) != 0 && !weft_check_rank_is(vector, 1, "the coefficients"))
        return NULL;
    return weft_check_filter(vector) ? weft_flatten(weft_as_floating(vector)) : NULL;
}

/* Writes the output, and unless `initial` is NULL the final state. That state is what the samples so far add to the
 * next outputs, so it is the tail of both convolutions. */
static void lfilter(const weft_array *b, const weft_array *a, const weft_array *x, int axis, const weft_array *initial,
                    weft_array **results) {
    const weft_array *operands[] = {b, a, x, initial};
    if (!weft_promote_operands(operands, initial ? 4 : 3) || !weft_check_axis(axis, weft_rank(x), &axis) ||
        !(b = coefficients(operands[0])) || !(a = coefficients(operands[1])))
        return;
    const weft_array *leading = weft_narrow(a, 0, 0, 1);
    bool is_solvable;
    if (weft_item_bool(leading, &is_solvable) != WEFT_OK)
        return;
    if (!is_solvable) {
        weft_fail(WEFT_ERROR_ARGUMENT, "the first coefficient of the denominator is 0");
        return;
    }
    int64_t length = weft_extent(x, axis), order = (weft_size(a) > weft_size(b) ? weft_size(a) : weft_size(b)) - 1;
    const weft_array *feedback = weft_div(weft_narrow(a, 0, 1, weft_size(a) - 1), leading);
    const weft_array *moved = weft_moveaxis(weft_as_floating(operands[2]), WEFT_DIMS(axis), WEFT_DIMS(-1));
    if (!moved)
        return;
    weft_layout shape;
    weft_layout_whole(&shape, weft_shape(moved));
    int64_t rows = weft_span(weft_shape(moved), 0, shape.rank - 1);
    const weft_array *driven = convolve_rows(weft_reshape(moved, WEFT_DIMS(rows, length)), weft_div(b, leading), 0,
                                             length + (initial ? order : 0));
    if (initial) {
        weft_layout own;
        weft_layout_whole(&own, weft_shape(x));
        own.extents[axis] = order;
        initial = weft_broadcast_to(weft_as_floating(operands[3]), weft_layout_shape(&own));
        initial = weft_reshape(weft_moveaxis(initial, WEFT_DIMS(axis), WEFT_DIMS(-1)), WEFT_DIMS(rows, order));
        driven =
            weft_add(driven, weft_pad(initial, WEFT_DIMS(0), WEFT_DIMS(0, length), WEFT_PAD_CONSTANT, weft_scalar(0)));
    }
    const weft_array *outputs[2] = {recur(weft_narrow(driven, 1, 0, length), feedback)};
    if (initial)
        outputs[1] =
            weft_sub(weft_narrow(driven, 1, length, order), convolve_rows(outputs[0], feedback, length - 1, order));
    for (int i = 0; i < 2 && outputs[i]; i++) {
        shape.extents[shape.rank - 1] = i ? order : length;
        const weft_array *shaped = weft_reshape(outputs[i], weft_layout_shape(&shape));
        results[i] = weft_cast(weft_moveaxis(shaped, WEFT_DIMS(-1), WEFT_DIMS(axis)), weft_floating_dtype(operands[2]));
    }
}

weft_array *weft_lfilter(const weft_array *b, const weft_array *a, const weft_array *x, int axis) {
    weft_operation operation = weft_begin("lfilter");
    weft_array *results[2] = {NULL, NULL};
    lfilter(b, a, x, axis, NULL, results);
    return weft_end(operation, results[0]);
}

weft_status weft_lfilter_from(const weft_array *b, const weft_array *a, const weft_array *x, int axis,
                              const weft_array *initial, weft_array **y, weft_array **state) {
    weft_operation operation = weft_begin("lfilter");
    weft_array *results[2] = {NULL, NULL};
    if (initial)
        lfilter(b, a, x, axis, initial, results);
    return weft_end_each(operation, results, (weft_array * *[]){y, state}, 2);
}
