/* Left-looking blocked Cholesky. Whatever lies above the diagonal is carried along, and reaches nothing below it. */
#include "runtime/library/linalg/composed.h"

#include "runtime/library/core/scaling.h"
#include "runtime/library/linalg/matrices.h"
#include "runtime/library/linalg/panels.h"

/* Divides column `j` by the root of its diagonal element, and takes it out of the later columns. */
static bool eliminate(weft_array *panel, int64_t first, int64_t j, void *unused) {
    (void)unused;
    const weft_array *own = weft_narrow(panel, 1, j, 1), *column = weft_column_numbers(panel);
    const weft_array *root = weft_sqrt(weft_real(weft_narrow(own, 2, first + j, 1))), *scaled = weft_over(own, root);
    const weft_array *mirrored = weft_over(weft_adjoint(weft_narrow(own, 2, first, weft_extent(panel, 1))), root);
    const weft_array *finished =
        weft_where(weft_equal(weft_row_numbers(panel), weft_scalar_int(first + j)), root, scaled);
    const weft_array *next =
        weft_where(weft_greater(column, weft_scalar_int(j)), weft_sub(panel, weft_mul(scaled, mirrored)),
                   weft_where(weft_equal(column, weft_scalar_int(j)), finished, panel));
    return weft_set(panel, next) == WEFT_OK;
}

/* Takes all the columns to the left of `panel` out of it. */
static bool update_panel(weft_array *a, weft_interval panel) {
    weft_interval left = {0, panel.first}, rows = weft_rows_from(a, panel.first);
    weft_scope scope = weft_scope_begin();
    const weft_array *mirrored = weft_adjoint(weft_read_block(a, left, panel));
    return weft_end_step(scope, weft_subtract_product(a, panel, rows, mirrored, weft_read_block(a, left, rows)), a);
}

static bool factor_columns(weft_array *a, weft_interval columns) {
    weft_scope scope = weft_scope_begin();
    const weft_array *panel = weft_factor_panel(a, columns, eliminate, NULL);
    return weft_end_step(scope, weft_write_block(a, columns, weft_rows_from(a, 0), panel), a);
}

bool weft_compose_cholesky(const weft_array *const *inputs, weft_array *const *outputs) {
    weft_array *a = outputs[1];
    int64_t steps = weft_extent(a, 1);
    bool ok = weft_set(a, inputs[0]) == WEFT_OK;
    for (weft_interval panel = weft_first_panel(steps); ok && panel.first < steps;
         panel = weft_next_panel(panel, steps))
        ok = (panel.first == 0 || update_panel(a, panel)) && factor_columns(a, panel);
    if (!ok)
        return false;
    /* An element that was not positive has left a root of 0 or NaN. */
    const weft_array *is_positive = weft_greater(weft_real(weft_diagonal(a, 0)), weft_scalar(0));
    return weft_set(outputs[0], weft_logical_not(weft_all(is_positive, WEFT_DIMS(1), false))) == WEFT_OK;
}
