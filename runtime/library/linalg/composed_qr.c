/* Blocked Householder QR, with LAPACK's reflectors H = I - tau v v^H and its way of storing v below the diagonal.
 *
 * The reflectors of a panel multiply to I - V W^H, where the columns of V are their vectors. Column j of W starts as
 * conj(tau) v, and each later reflector of the panel acts on it just as on the columns that are still to be factored.
 * So W takes the place of the finished columns in the panel, and costs no launch of its own. */
#include "runtime/library/linalg/composed.h"

#include "runtime/library/blas/product.h"
#include "runtime/library/core/scaling.h"
#include "runtime/library/linalg/matrices.h"
#include "runtime/library/linalg/panels.h"

/* Each member is (count, 1, 1). Below the diagonal, v is the column times `shrink`, and that times `factor`. */
typedef struct reflector {
    weft_array *shrink, *factor, *conjugate_tau, *diagonal;
} reflector;

/* Finds the reflector that clears `column` below row `step` and leaves a real number there. Where that is so already,
 * tau is 0. All but the diagonal comes from the scaled column, so the reflector is unitary even if the column is
 * subnormal, as the columns of a matrix of low rank soon are. */
static bool find_reflector(const weft_array *column, int64_t step, reflector *found) {
    weft_operation part = weft_begin("qr");
    const weft_array *row = weft_row_numbers(column), *zero = weft_scalar(0), *top = weft_narrow(column, 2, step, 1);
    const weft_array *active = weft_where(weft_greater_equal(row, weft_scalar_int(step)), column, zero);
    const weft_array *scale = weft_scale_along(active, WEFT_DIMS(2)), *shrink = weft_reciprocal(scale);
    const weft_array *alpha = weft_times(shrink, top), *squares = weft_squared_magnitude(weft_times(shrink, active));
    const weft_array *length = weft_sqrt(weft_sum(squares, WEFT_DIMS(2), true));
    const weft_array *beta = weft_negative(weft_copysign(length, weft_real(alpha))), *gap = weft_sub(alpha, beta);
    const weft_array *reflects =
        weft_any(weft_logical_and(weft_greater(row, weft_scalar_int(step)), column), WEFT_DIMS(2), true);
    if (weft_is_complex(weft_dtype_of(column)))
        reflects = weft_logical_or(reflects, weft_imag(top));
    weft_array *results[] = {weft_copy(shrink), weft_where(reflects, weft_reciprocal(gap), zero),
                             weft_where(reflects, weft_conj(weft_over(gap, weft_negative(beta))), zero),
                             weft_where(reflects, weft_mul(beta, scale), top)};
    weft_array **const members[] = {&found->shrink, &found->factor, &found->conjugate_tau, &found->diagonal};
    return weft_end_each(part, results, members, 4) == WEFT_OK &&
           weft_eval_many((const weft_array *const *)results, 4) == WEFT_OK;
}

/* The vectors of the reflectors that are stored in `packed`, whose first column is column `first` of the matrix. */
static weft_array *unpack(const weft_array *packed, int64_t first) {
    const weft_array *row = weft_row_numbers(packed);
    const weft_array *diagonal = weft_add(weft_column_numbers(packed), weft_scalar_int(first));
    return weft_where(weft_greater(row, diagonal), packed, weft_equal(row, diagonal));
}

/* Writes the finished column `j` into `a`, and reflects the rest of the panel. */
static bool reflect(weft_array *panel, int64_t first, int64_t j, void *a) {
    int64_t step = first + j;
    weft_interval place = {step, step + 1}, rows = weft_rows_from(panel, 0);
    const weft_array *own = weft_narrow(panel, 1, j, 1);
    reflector h;
    if (!own || !find_reflector(own, step, &h))
        return false;
    const weft_array *row = weft_row_numbers(panel), *at = weft_scalar_int(step);
    const weft_array *packed = weft_where(weft_greater(row, at), weft_mul(weft_times(h.shrink, own), h.factor),
                                          weft_where(weft_equal(row, at), h.diagonal, own));
    if (!weft_write_block(a, place, rows, packed))
        return false;
    const weft_array *v = unpack(weft_read_block(a, place, rows), step), *w = weft_mul(h.conjugate_tau, v);
    const weft_array *overlaps = weft_sum(weft_mul(weft_conj(v), panel), WEFT_DIMS(2), true);
    const weft_array *is_own = weft_equal(weft_column_numbers(panel), weft_scalar_int(j));
    return weft_set(panel, weft_where(is_own, w, weft_sub(panel, weft_mul(w, overlaps)))) == WEFT_OK;
}

static bool factor_columns(weft_array *a, weft_array *w, weft_interval columns) {
    weft_scope scope = weft_scope_begin();
    const weft_array *panel = weft_factor_panel(a, columns, reflect, a);
    return weft_end_step(scope, weft_write_block(w, columns, weft_rows_from(w, 0), panel), w);
}

/* Multiplies the columns of `target` from `column` on by I - V W^H, or by its `adjoint`, for the reflectors of `panel`.
 * They change no row above the panel. */
static bool apply_panel(const weft_array *a, const weft_array *w, weft_interval panel, bool adjoint, weft_array *target,
                        int64_t column) {
    weft_interval columns = weft_columns_from(target, column), rows = weft_rows_from(target, panel.first);
    if (weft_interval_length(columns) == 0)
        return true;
    weft_scope scope = weft_scope_begin();
    const weft_array *v = weft_stored(unpack(weft_read_block(a, panel, rows), 0));
    w = weft_read_block(w, panel, rows);
    const weft_array *overlaps = weft_stored(weft_multiply_matrices(
        weft_read_block(target, columns, rows), weft_adjoint(adjoint ? v : w), weft_dtype_of(target)));
    return weft_end_step(scope, weft_subtract_product(target, columns, rows, overlaps, adjoint ? w : v), target);
}

/* The last panel goes first, since the columns to the left of each are then still those of the identity. */
static bool form_q(const weft_array *a, const weft_array *w, weft_array *q) {
    int64_t steps = weft_extent(w, 1);
    weft_scope scope = weft_scope_begin();
    const weft_array *unit =
        weft_unit_matrix(weft_device_of(q), weft_dtype_of(q), weft_extent(q, 1), weft_extent(q, 2));
    bool ok = weft_end_step(scope, weft_set(q, weft_contiguous(weft_broadcast_to(unit, weft_shape(q)))) == WEFT_OK, q);
    for (weft_interval panel = weft_last_panel(steps); ok && panel.end > 0; panel = weft_previous_panel(panel, steps))
        ok = apply_panel(a, w, panel, false, q, panel.first);
    return ok;
}

bool weft_compose_qr(const weft_array *const *inputs, weft_array *const *outputs) {
    weft_array *a = outputs[0];
    int64_t columns = weft_extent(a, 1), rows = weft_extent(a, 2), steps = rows < columns ? rows : columns;
    weft_array *w = weft_uninitialized(weft_device_of(a), weft_dtype_of(a), WEFT_DIMS(weft_extent(a, 0), steps, rows));
    bool ok = w && weft_set(a, inputs[0]) == WEFT_OK;
    for (weft_interval panel = weft_first_panel(steps); ok && panel.first < steps;
         panel = weft_next_panel(panel, steps))
        ok = factor_columns(a, w, panel) && apply_panel(a, w, panel, true, a, panel.end);
    return ok && (!outputs[1] || form_q(a, w, outputs[1]));
}
