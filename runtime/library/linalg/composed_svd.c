/* The SVD of a stack by one-sided Jacobi rotations, which take the same few launches for all its matrices.
 *
 * First A = Q R, since R^H is square and needs fewer sweeps than A. Pairs of its columns are then rotated until all are
 * orthogonal: R^H J = V S. That gives A = (Q J) S V^H. J is gathered by rotating an identity that lies below R^H.
 *
 * The columns of A are sorted beforehand, longest first, and the rows of V are put back in order at the end. A matrix
 * whose columns grow from left to right would otherwise need several times as many sweeps. */
#include "runtime/library/linalg/composed.h"

#include "runtime/library/blas/product.h"
#include "runtime/library/core/scaling.h"
#include "runtime/library/linalg/matrices.h"
#include "runtime/library/linalg/panels.h"
#include <float.h>
#include <math.h>

/* About ten are usual. */
enum { MOST_SWEEPS = 100 };

typedef struct jacobi {
    int64_t order;
    double tolerance;             /* for the cosine between two columns */
    weft_array *columns;          /* R^H J, above J if that is wanted */
    const weft_array *negligible; /* the squared length below which a column of each matrix is rounding error */
    weft_array *has_rotated;      /* for each column, in this sweep */
} jacobi;

static weft_array *upper_part(const jacobi *state) { return weft_narrow(state->columns, 2, 0, state->order); }

static weft_array *squared_lengths(const weft_array *columns) {
    return weft_sum(weft_squared_magnitude(columns), WEFT_DIMS(2), true);
}

/* Each column is to gain `own` times itself and `other` times its partner. The cosine is kept as its distance from 1,
 * since for a small angle it would round to 1, and every such rotation would lengthen the columns. */
static bool find_rotations(const jacobi *state, const weft_array *partner, weft_array **own, weft_array **other) {
    weft_operation part = weft_begin("svd");
    const weft_array *columns = upper_part(state), *column = weft_column_numbers(columns);
    const weft_array *squares = squared_lengths(columns), *zero = weft_scalar(0), *one = weft_scalar(1);
    const weft_array *products =
        weft_sum(weft_mul(weft_conj(columns), weft_gather_along(columns, partner, 1)), WEFT_DIMS(2), true);
    if (weft_eval_many((const weft_array *[]){squares, products}, 2) != WEFT_OK)
        squares = products = NULL;
    /* Both columns of a pair read the same three numbers, so that they agree on the angle. */
    const weft_array *left = weft_minimum(column, partner), *gamma = weft_gather_along(products, left, 1);
    const weft_array *alpha = weft_gather_along(squares, left, 1), *size = weft_abs(gamma);
    const weft_array *beta = weft_gather_along(squares, weft_maximum(column, partner), 1);
    const weft_array *limit = weft_mul(weft_mul(weft_sqrt(alpha), weft_sqrt(beta)), weft_scalar(state->tolerance));
    const weft_array *rotates = weft_logical_and(
        weft_logical_and(weft_not_equal(column, partner), weft_greater(weft_minimum(alpha, beta), state->negligible)),
        weft_greater(size, limit));
    const weft_array *zeta = weft_div(weft_sub(beta, alpha), weft_add(size, size));
    const weft_array *tangent =
        weft_reciprocal(weft_add(zeta, weft_copysign(weft_sqrt(weft_add(weft_square(zeta), one)), zeta)));
    const weft_array *secant = weft_sqrt(weft_add(weft_square(tangent), one));
    const weft_array *sine = weft_times(weft_div(tangent, secant), weft_over(gamma, size));
    const weft_array *versine = weft_div(weft_square(tangent), weft_mul(secant, weft_add(secant, one)));
    weft_array *results[] = {
        weft_where(rotates, weft_negative(versine), zero),
        weft_where(rotates, weft_where(weft_less(column, partner), weft_negative(weft_conj(sine)), sine), zero)};
    bool noted = weft_set(state->has_rotated, weft_logical_or(state->has_rotated, rotates)) == WEFT_OK;
    return weft_end_each(part, results, (weft_array * *const[]){own, other}, 2) == WEFT_OK && noted &&
           weft_eval_many((const weft_array *[]){*own, *other, state->has_rotated}, 3) == WEFT_OK;
}

/* Rotates the pairs of columns whose numbers add up to `round`, modulo the order. A sweep of all the rounds meets every
 * pair once. */
static bool rotate_pairs(const jacobi *state, int64_t round) {
    weft_scope scope = weft_scope_begin();
    weft_array *columns = state->columns, *own, *other;
    const weft_array *partner = weft_sub(weft_scalar_int(round), weft_column_numbers(columns));
    partner = weft_where(weft_less(partner, weft_scalar(0)), weft_add(partner, weft_scalar_int(state->order)), partner);
    if (!find_rotations(state, partner, &own, &other))
        return weft_end_step(scope, false, columns);
    const weft_array *gain =
        weft_add(weft_times(own, columns), weft_mul(other, weft_gather_along(columns, partner, 1)));
    return weft_end_step(scope, weft_set(columns, weft_add(columns, gain)) == WEFT_OK, columns);
}

/* Waits once for each sweep. The matrices that still rotate in the last one are the `failures`. */
static bool orthogonalize(jacobi *state, weft_array *failures) {
    weft_dims each_column = WEFT_DIMS(weft_extent(failures, 0), state->order, 1);
    bool goes_on = true;
    for (int sweep = 0; goes_on && sweep < MOST_SWEEPS; sweep++) {
        weft_scope scope = weft_scope_begin();
        state->has_rotated = weft_working_copy(weft_filled(weft_device_of(failures), 0, WEFT_BOOL, each_column));
        bool ok = state->has_rotated != NULL;
        for (int64_t round = 0; ok && round < state->order; round++)
            ok = rotate_pairs(state, round);
        ok = ok && weft_set(failures, weft_stored(weft_any(state->has_rotated, WEFT_DIMS(1, 2), false))) == WEFT_OK &&
             weft_item_bool(weft_any(failures, WEFT_ALL_AXES, false), &goes_on) == WEFT_OK;
        if (!weft_end_step(scope, ok, failures))
            return false;
    }
    return true;
}

/* From the `r` that weft_compose_qr gives. */
static bool begin_jacobi(jacobi *state, const weft_array *r, bool with_vectors) {
    int64_t n = weft_extent(r, 1);
    double epsilon = weft_needs_f64(weft_dtype_of(r)) ? DBL_EPSILON : FLT_EPSILON;
    const weft_array *start = weft_stored(weft_triu(weft_adjoint(weft_narrow(r, 2, 0, n)), 0));
    if (!start)
        return false;
    const weft_array *longest = weft_max(squared_lengths(start), WEFT_DIMS(1), true);
    const weft_array *parts[] = {start, weft_identity_like(start)};
    *state = (jacobi){.order = n,
                      .tolerance = (2 + sqrt((double)n)) * epsilon,
                      .columns = weft_working_copy(with_vectors ? weft_concat(parts, 2, 2) : start),
                      .negligible = weft_stored(weft_mul(longest, weft_scalar(epsilon * epsilon)))};
    return state->columns && state->negligible;
}

/* `sorted` has the columns by falling length, and `u` holds Q. Dividing V S by S would not give orthonormal vectors for
 * the values that are negligible or 0. The Q of its QR does, and its R is S but for signs. */
static bool form_vectors(const weft_array *sorted, weft_array *u, weft_array *v) {
    int64_t n = weft_extent(v, 1);
    const weft_array *scaled = weft_contiguous(weft_narrow(sorted, 2, 0, n));
    weft_array *r = weft_uninitialized_like(scaled);
    if (!r || !weft_compose_qr(&scaled, (weft_array *[]){r, v}))
        return false;
    const weft_array *is_negated = weft_less(weft_append_axes(weft_real(weft_diagonal(r, 0)), 1), weft_scalar(0));
    const weft_array *rotated =
        weft_multiply_matrices(weft_narrow(sorted, 2, n, n), weft_narrow(u, 1, 0, n), weft_dtype_of(u));
    return weft_set(v, weft_where(is_negated, weft_negative(v), v)) == WEFT_OK &&
           weft_write_block(u, (weft_interval){0, n}, weft_rows_from(u, 0), weft_stored(rotated));
}

/* The lengths of `columns`, stored, and the `order` in which they fall. */
static const weft_array *measure(const weft_array *columns, const weft_array **order) {
    const weft_array *lengths = weft_stored(weft_vector_norm(columns, WEFT_DIMS(2), false, 2));
    *order = weft_argsort(lengths, 1, true);
    return lengths;
}

static const weft_array *columns_in(const weft_array *order, const weft_array *stack) {
    return weft_stored(weft_gather_along(stack, weft_append_axes(order, 1), 1));
}

bool weft_compose_svd(const weft_array *const *inputs, weft_array *const *outputs) {
    const weft_array *first_order, *last_order;
    measure(inputs[0], &first_order);
    const weft_array *a = columns_in(first_order, inputs[0]);
    weft_array *r = weft_uninitialized_like(a), *u = outputs[2], *v = outputs[3];
    jacobi state;
    if (!r || !weft_compose_qr(&a, (weft_array *[]){r, u}) || !begin_jacobi(&state, r, u != NULL) ||
        !orthogonalize(&state, outputs[0]))
        return false;
    const weft_array *values = measure(upper_part(&state), &last_order);
    if (weft_set(outputs[1], weft_gather_along(values, last_order, 1)) != WEFT_OK)
        return false;
    if (!u)
        return true;
    const weft_array *places = weft_expand_dims(weft_argsort(first_order, 1, false), WEFT_DIMS(1));
    return form_vectors(columns_in(last_order, state.columns), u, v) &&
           weft_set(v, weft_gather_along(v, places, 2)) == WEFT_OK;
}
