/* LU, and what follows from it: solutions, inverses and determinants. */
#include "runtime/library/core/scaling.h"
#include "runtime/library/linalg/matrices.h"

#include "runtime/library/core/axes.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The outputs of WEFT_CALL_LU. */
typedef struct lu {
    weft_array *failures, *factors, *swaps;
} lu;

static bool factor(const weft_matrices *of, lu *result) {
    *result = (lu){weft_call_failures(of), weft_call_matrices(of, of->rows, of->columns),
                   weft_call_vectors(of, WEFT_I32, of->least)};
    return weft_factor(of, WEFT_CALL_LU, (weft_array *[]){result->failures, result->factors, result->swaps}, 3);
}

static weft_array *pivots_of(const weft_matrices *of, const lu *factored) {
    return weft_sub(weft_astype(weft_from_call(of, factored->swaps), WEFT_I64), weft_scalar(1));
}

weft_status weft_lu_factor(const weft_array *array, weft_array **factors, weft_array **pivots) {
    weft_operation operation = weft_begin("lu_factor");
    weft_matrices of;
    lu factored;
    weft_array *results[2] = {NULL};
    if (weft_matrices_of(array, &of) && factor(&of, &factored)) {
        results[0] = weft_rounded(&of, weft_from_call(&of, factored.factors));
        results[1] = pivots_of(&of, &factored);
    }
    return weft_end_each(operation, results, (weft_array * *const[]){factors, pivots}, 2);
}

static void apply_swaps(const weft_matrices *of, const int32_t *swaps, int64_t *rows) {
    for (int64_t matrix = 0; matrix < of->count; matrix++, swaps += of->least, rows += of->rows) {
        for (int64_t i = 0; i < of->rows; i++)
            rows[i] = i;
        for (int64_t i = 0; i < of->least; i++) {
            int64_t displaced = rows[i];
            rows[i] = rows[swaps[i] - 1];
            rows[swaps[i] - 1] = displaced;
        }
    }
}

/* Each swap depends on those before it, so they are made on the host. */
static weft_array *row_order(const weft_matrices *of, const lu *factored) {
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = weft_stacked_shape(of->stack, WEFT_DIMS(of->rows), extents);
    if (weft_size(of->array) == 0)
        return weft_broadcast_to(weft_iota(of->device, of->rows), shape);
    size_t bytes = (size_t)weft_size(factored->swaps) * sizeof(int32_t);
    int32_t *swaps = weft_allocate(bytes);
    int64_t *rows = weft_allocate((size_t)(of->count * of->rows) * sizeof *rows);
    weft_array *order = NULL;
    if (swaps && rows && weft_to_host(factored->swaps, swaps, bytes) == WEFT_OK) {
        apply_swaps(of, swaps, rows);
        order = weft_upload(of->device, rows, WEFT_I64, shape);
    }
    free(swaps);
    free(rows);
    return order;
}

weft_status weft_lu(const weft_array *array, weft_array **rows, weft_array **lower, weft_array **upper) {
    weft_operation operation = weft_begin("lu");
    weft_matrices of;
    lu factored;
    weft_array *results[3] = {NULL};
    if (weft_matrices_of(array, &of) && factor(&of, &factored)) {
        const weft_array *both = weft_rounded(&of, weft_from_call(&of, factored.factors));
        results[0] = row_order(&of, &factored);
        results[1] = weft_add(weft_tril(weft_narrow(both, of.stack.count + 1, 0, of.least), -1),
                              weft_unit_matrix(of.device, of.result, of.rows, of.least));
        results[2] = weft_triu(weft_narrow(both, of.stack.count, 0, of.least), 0);
    }
    return weft_end_each(operation, results, (weft_array * *const[]){rows, lower, upper}, 3);
}

/* `array`, which has one entry of shape `each` for each matrix of `own`, with one for each matrix of `all`. */
static const weft_array *repeated(const weft_array *array, weft_dims each, const weft_matrices *own,
                                  const weft_matrices *all) {
    int64_t extents[WEFT_MAX_RANK];
    array = weft_reshape(array, weft_stacked_shape(own->stack, each, extents));
    array = weft_broadcast_to(array, weft_stacked_shape(all->stack, each, extents));
    return weft_reshape(array, weft_stacked_shape(WEFT_DIMS(all->count), each, extents));
}

static const weft_array *substitute(const weft_system *system, const lu *factored) {
    int64_t extents[WEFT_MAX_RANK], order = system->a.rows, sides = system->b.columns;
    weft_dims shape = weft_stacked_shape((weft_dims){system->rank, system->extents}, WEFT_DIMS(order, sides), extents);
    weft_matrices b;
    if (!weft_check_failures(&system->a, factored->failures, WEFT_ERROR_SINGULAR, "is singular") ||
        !weft_matrices_of(weft_broadcast_to(system->b.array, shape), &b))
        return NULL;
    if (weft_size(b.array) == 0)
        return weft_system_result(system, b.array);
    const weft_array *inputs[] = {factored->factors, factored->swaps, weft_call_input(&b)};
    if (system->a.count == 1 && b.count * sides <= INT32_MAX) {
        /* A stack of right-hand sides for one matrix is just more columns. */
        inputs[2] = weft_reshape(inputs[2], WEFT_DIMS(1, b.count * sides, order));
    } else if (system->a.count < b.count) {
        inputs[0] = repeated(inputs[0], WEFT_DIMS(order, order), &system->a, &b);
        inputs[1] = repeated(inputs[1], WEFT_DIMS(order), &system->a, &b);
    }
    weft_array *x = inputs[2] ? weft_uninitialized(b.device, b.dtype, weft_shape(inputs[2])) : NULL;
    if (!weft_run_linalg_call(WEFT_CALL_LU_SOLVE, inputs, 3, &x, 1))
        return NULL;
    return weft_system_result(system, weft_from_call(&b, weft_reshape(x, WEFT_DIMS(b.count, sides, order))));
}

weft_array *weft_solve(const weft_array *a, const weft_array *b) {
    weft_operation operation = weft_begin("solve");
    weft_system system;
    lu factored;
    bool ready = weft_check_square(a) && weft_system_of(a, b, &system) && factor(&system.a, &factored);
    return weft_end(operation, ready ? substitute(&system, &factored) : NULL);
}

weft_array *weft_inv(const weft_array *array) {
    weft_operation operation = weft_begin("inv");
    return weft_end(operation, weft_check_square(array) ? weft_solve(array, weft_identity_like(array)) : NULL);
}

static bool adopt_factors(const weft_matrices *of, const weft_array *pivots, lu *factored) {
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = weft_stacked_shape(of->stack, WEFT_DIMS(of->rows), extents);
    if (!(pivots = weft_placed(pivots, of->device)))
        return false;
    if (!weft_is_integer_kind(weft_kind_of(pivots))) {
        weft_fail(WEFT_ERROR_TYPE, "pivots are integers, not %s", weft_dtype_name(weft_dtype_of(pivots)));
        return false;
    }
    if (!weft_same_shape(weft_shape(pivots), shape)) {
        weft_fail(WEFT_ERROR_SHAPE, "factors of shape %s need pivots of shape %s, not %s",
                  weft_dims_text(weft_shape(of->array)).text, weft_dims_text(shape).text,
                  weft_dims_text(weft_shape(pivots)).text);
        return false;
    }
    const weft_array *swaps = weft_astype(weft_add(weft_checked_index(pivots, of->rows), weft_scalar(1)), WEFT_I32);
    *factored = (lu){weft_any(weft_equal(weft_diagonal(of->array, 0), weft_scalar(0)), WEFT_DIMS(-1), false),
                     weft_call_input(of), weft_reshape(swaps, WEFT_DIMS(of->count, of->rows))};
    return true;
}

weft_array *weft_lu_solve(const weft_array *factors, const weft_array *pivots, const weft_array *b) {
    weft_operation operation = weft_begin("lu_solve");
    weft_system system;
    lu factored;
    bool ready = weft_check_square(factors) && weft_system_of(factors, b, &system) &&
                 adopt_factors(&system.a, pivots, &factored);
    return weft_end(operation, ready ? substitute(&system, &factored) : NULL);
}

/* A power of two for each row to be divided by, so that elimination neither overflows nor loses its multipliers to
 * underflow. It is 1 for ordinary rows. A huge row shrinks only a little, since that could lose its small elements. */
static const weft_array *row_scales(const weft_array *matrices) {
    const weft_array *size = weft_scale_along(matrices, WEFT_DIMS(-1));
    const weft_array *is_huge = weft_greater(size, weft_scalar(weft_dtype_of(size) == WEFT_F32 ? 0x1p100 : 0x1p996));
    const weft_array *scale = weft_where(weft_less(size, weft_scalar(0x1p-16)), size, weft_scalar(1));
    return weft_stored(weft_where(is_huge, weft_scalar(0x1p24), scale));
}

/* The diagonal of U, negated where rows were swapped. The determinant is its product times that of the `scales`. */
static const weft_array *signed_pivots(const weft_array *array, weft_matrices *of, const weft_array **scales) {
    lu factored;
    if (!weft_squares_of(array, of))
        return NULL;
    *scales = row_scales(of->array);
    if (!(of->array = weft_times(weft_reciprocal(*scales), of->array)) || !factor(of, &factored))
        return NULL;
    *scales = weft_squeeze(*scales, WEFT_DIMS(-1));
    const weft_array *diagonal = weft_diagonal(weft_from_call(of, factored.factors), 0);
    return weft_where(weft_equal(pivots_of(of, &factored), weft_iota(of->device, of->rows)), diagonal,
                      weft_negative(diagonal));
}

static weft_array *sign_of_product(const weft_array *factors) {
    return weft_prod(weft_sign(factors), WEFT_DIMS(-1), false);
}

/* Of the magnitudes of pivots times scales, which need not be in range. */
static weft_array *logarithms(const weft_array *pivots, const weft_array *scales) {
    return weft_add(weft_log(weft_abs(pivots)), weft_log(scales));
}

weft_status weft_slogdet(const weft_array *array, weft_array **sign, weft_array **log_magnitude) {
    weft_operation operation = weft_begin("slogdet");
    weft_matrices of;
    const weft_array *scales, *pivots = signed_pivots(array, &of, &scales);
    weft_array *results[2] = {NULL};
    if (pivots) {
        /* Adding 0 turns the -0 of a singular matrix into 0. */
        results[0] = weft_rounded(&of, weft_add(sign_of_product(pivots), weft_scalar(0)));
        results[1] = weft_rounded(&of, weft_sum(logarithms(pivots, scales), WEFT_DIMS(-1), false));
    }
    return weft_end_each(operation, results, (weft_array * *const[]){sign, log_magnitude}, 2);
}

/* The plain product is the more accurate, and is used where no part of it can leave the type's range. */
weft_array *weft_det(const weft_array *array) {
    weft_operation operation = weft_begin("det");
    weft_matrices of;
    const weft_array *scales, *pivots = signed_pivots(array, &of, &scales);
    if (!pivots)
        return weft_end(operation, NULL);
    const weft_array *logs = logarithms(pivots, scales);
    double range = -log(weft_dtype_of(logs) == WEFT_F32 ? FLT_MIN : DBL_MIN);
    const weft_array *total = weft_sum(logs, WEFT_DIMS(-1), false);
    /* Twice the larger of the sums of the positive logarithms and of the negative ones. */
    const weft_array *reach = weft_add(weft_sum(weft_abs(logs), WEFT_DIMS(-1), false), weft_abs(total));
    const weft_array *product = weft_where(weft_less(reach, weft_scalar(2 * range)),
                                           weft_prod(weft_times(scales, pivots), WEFT_DIMS(-1), false),
                                           weft_mul(sign_of_product(pivots), weft_exp(total)));
    return weft_end(operation, weft_rounded(&of, weft_add(product, weft_scalar(0))));
}
