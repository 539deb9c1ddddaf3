/* Right-looking blocked LU with partial pivoting, and its solver. */
#include "runtime/library/linalg/composed.h"

#include "runtime/library/blas/product.h"
#include "runtime/library/linalg/panels.h"

/* Those that remain are taken one by one, so two programs serve any number. */
enum { SWAPS_IN_A_LAUNCH = 8 };

/* The row that row `step` is swapped with, counted from 0, as (count, 1). */
static weft_array *partner_of(const weft_array *swaps, int64_t step) {
    return weft_sub(weft_astype(weft_narrow(swaps, 1, step, 1), WEFT_I64), weft_scalar_int(1));
}

/* For each place, the row that ends up there when the swaps from `first` up to `end` are made in turn. A place is
 * followed backwards through the swaps, which needs nothing from the other places, and no wait for the host. */
static weft_array *swapped_rows(const weft_array *swaps, int64_t first, int64_t end, int64_t rows) {
    weft_dims shape = WEFT_DIMS(weft_extent(swaps, 0), rows);
    weft_array *places = weft_working_copy(weft_broadcast_to(weft_iota(weft_device_of(swaps), rows), shape));
    while (places && end > first) {
        weft_scope scope = weft_scope_begin();
        const weft_array *earlier = places;
        for (int left = end - first >= SWAPS_IN_A_LAUNCH ? SWAPS_IN_A_LAUNCH : 1; left > 0; left--) {
            const weft_array *own = weft_scalar_int(--end), *partner = partner_of(swaps, end);
            earlier =
                weft_where(weft_equal(earlier, own), partner, weft_where(weft_equal(earlier, partner), own, earlier));
        }
        if (!weft_end_step(scope, weft_set(places, earlier) == WEFT_OK, places))
            return NULL;
    }
    return places;
}

static weft_array *with_swaps(const weft_array *stack, const weft_array *swaps, weft_interval steps) {
    const weft_array *sources = swapped_rows(swaps, steps.first, steps.end, weft_extent(stack, 2));
    return weft_gather_along(stack, weft_expand_dims(sources, WEFT_DIMS(1)), 2);
}

/* LAPACK's measure, so that both choose the same pivots. */
static weft_array *pivot_sizes(const weft_array *values) {
    if (!weft_is_complex(weft_dtype_of(values)))
        return weft_abs(values);
    return weft_add(weft_abs(weft_real(values)), weft_abs(weft_imag(values)));
}

static bool choose_pivot(const weft_array *panel, int64_t j, int64_t step, weft_array *swaps) {
    const weft_array *is_free = weft_greater_equal(weft_row_numbers(panel), weft_scalar_int(step));
    const weft_array *sizes = weft_where(is_free, pivot_sizes(weft_narrow(panel, 1, j, 1)), weft_scalar(-1));
    weft_layout entry = {2, step, {weft_extent(swaps, 0), 1}, {weft_extent(swaps, 1), 1}};
    return weft_write(swaps, &entry, weft_add(weft_argmax(sizes, WEFT_DIMS(2), false), weft_scalar_int(1))) == WEFT_OK;
}

/* Swaps the pivot's row into place, divides column `j` below it by the pivot, and takes that column out of the later
 * ones. Below a zero pivot there are only zeros, which stay. */
static bool eliminate(weft_array *panel, int64_t first, int64_t j, void *swaps) {
    int64_t step = first + j;
    if (!choose_pivot(panel, j, step, swaps))
        return false;
    const weft_array *row = weft_row_numbers(panel), *column = weft_column_numbers(panel);
    const weft_array *partner = weft_append_axes(partner_of(swaps, step), 1), *is_partner = weft_equal(row, partner);
    const weft_array *own = weft_narrow(panel, 1, j, 1);
    const weft_array *pivot_row = weft_gather_along(panel, partner, 2), *pivot = weft_gather_along(own, partner, 2);
    const weft_array *swapped = weft_where(is_partner, weft_narrow(panel, 2, step, 1), panel);
    const weft_array *multipliers =
        weft_div(weft_where(is_partner, weft_narrow(own, 2, step, 1), own), weft_where(pivot, pivot, weft_scalar(1)));
    const weft_array *below =
        weft_where(weft_greater(column, weft_scalar_int(j)), weft_sub(swapped, weft_mul(multipliers, pivot_row)),
                   weft_where(weft_equal(column, weft_scalar_int(j)), multipliers, swapped));
    const weft_array *above = weft_where(weft_equal(row, weft_scalar_int(step)), pivot_row, panel);
    return weft_set(panel, weft_where(weft_greater(row, weft_scalar_int(step)), below, above)) == WEFT_OK;
}

/* Solves with one triangle of `factors`. Vendors' solvers invert blocks of the triangle and square complex pivots,
 * which loses accuracy and range, so this substitutes. */
static weft_array *solve_with(const weft_array *factors, bool upper, const weft_array *b) {
    return weft_matrix_transpose(weft_substitute(weft_matrix_transpose(factors), weft_matrix_transpose(b), upper,
                                                 !upper, weft_extent(factors, 1)));
}

static bool factor_columns(weft_array *a, weft_array *swaps, weft_interval columns) {
    weft_scope scope = weft_scope_begin();
    const weft_array *panel = weft_factor_panel(a, columns, eliminate, swaps);
    bool has_others = weft_interval_length(columns) < weft_extent(a, 1);
    bool swapped = panel && (!has_others || weft_set(a, weft_stored(with_swaps(a, swaps, columns))) == WEFT_OK);
    return weft_end_step(scope, swapped && weft_write_block(a, columns, weft_rows_from(a, 0), panel), a);
}

/* To the right of a factored panel, the rows of its pivots become rows of U, and are taken out of the rows below. */
static bool update_right(weft_array *a, weft_interval panel) {
    weft_interval right = weft_columns_from(a, panel.end), below = weft_rows_from(a, panel.end);
    if (weft_interval_length(right) == 0)
        return true;
    weft_scope scope = weft_scope_begin();
    const weft_array *upper = solve_with(weft_read_block(a, panel, panel), false, weft_read_block(a, right, panel));
    if (!weft_end_step(scope, weft_write_block(a, right, panel, upper), a))
        return false;
    if (weft_interval_length(below) == 0)
        return true;
    scope = weft_scope_begin();
    return weft_end_step(
        scope,
        weft_subtract_product(a, right, below, weft_read_block(a, right, panel), weft_read_block(a, panel, below)), a);
}

bool weft_compose_lu(const weft_array *const *inputs, weft_array *const *outputs) {
    weft_array *a = outputs[1], *swaps = outputs[2];
    int64_t steps = weft_extent(swaps, 1);
    bool ok = weft_set(a, inputs[0]) == WEFT_OK;
    for (weft_interval panel = weft_first_panel(steps); ok && panel.first < steps;
         panel = weft_next_panel(panel, steps))
        ok = factor_columns(a, swaps, panel) && update_right(a, panel);
    return ok && weft_set(outputs[0], weft_any(weft_equal(weft_diagonal(a, 0), weft_scalar(0)), WEFT_DIMS(1), false)) ==
                     WEFT_OK;
}

bool weft_compose_lu_solve(const weft_array *const *inputs, weft_array *const *outputs) {
    const weft_array *factors = inputs[0];
    const weft_array *b = weft_stored(with_swaps(inputs[2], inputs[1], weft_rows_from(factors, 0)));
    return weft_set(outputs[0], solve_with(factors, true, solve_with(factors, false, b))) == WEFT_OK;
}
