/* Triangular solves: the vendor's, or substitution composed of programs and products. */
#include "runtime/library/blas/product.h"
#include "runtime/library/core/axes.h"

/* Substitution takes one launch for each row. Larger triangles are halved, which leaves most work to products. */
enum { SWEPT_ROWS = 32 };

static weft_array *block(const weft_array *stack, int64_t row, int64_t rows, int64_t column, int64_t columns) {
    return weft_narrow(weft_narrow(stack, 1, row, rows), 2, column, columns);
}

/* Step k takes unknown k out of the `reach` rows that follow it. */
static weft_array *sweep(const weft_array *a, const weft_array *b, bool upper, bool unit, int64_t reach) {
    int64_t n = weft_extent(a, 1);
    weft_layout layout = {3, 0, {weft_extent(a, 0), n, 1}, {n * n, n + 1, 0}};
    weft_array *diagonal = weft_window(a, &layout), *rest = weft_copy(b);
    weft_array *rows = weft_append_axes(weft_iota(weft_device_of(a), n), 1);
    weft_status status = weft_eval(rest);
    for (int64_t step = 0; status == WEFT_OK && step < n - 1; step++) {
        weft_scope scope = weft_scope_begin();
        int64_t k = upper ? n - 1 - step : step;
        weft_array *known = weft_narrow(rest, 1, k, 1);
        if (!unit)
            known = weft_div(known, weft_narrow(diagonal, 1, k, 1));
        weft_array *follows = (upper ? weft_less : weft_greater)(rows, weft_scalar_int(k));
        if (reach < n - 1)
            follows = weft_logical_and(follows,
                                       weft_less_equal(weft_abs(weft_sub(rows, weft_scalar(k))), weft_scalar(reach)));
        weft_array *next = weft_where(follows, weft_sub(rest, weft_mul(weft_narrow(a, 2, k, 1), known)), rest);
        status = weft_eval(next) == WEFT_OK ? weft_set(rest, next) : weft_failed();
        weft_scope_end(scope);
    }
    return status != WEFT_OK ? NULL : unit ? rest : weft_div(rest, diagonal);
}

/* For flat stacks. */
static weft_array *substitute(const weft_array *a, const weft_array *b, bool upper, bool unit) {
    if (!a || !b)
        return NULL;
    int64_t n = weft_extent(a, 1);
    if (n <= SWEPT_ROWS)
        return sweep(a, b, upper, unit, n);
    weft_operation part = weft_begin("trsm");
    int64_t early_rows = n / 2, late_rows = n - early_rows, early = upper ? late_rows : 0,
            late = upper ? 0 : early_rows;
    weft_array *first =
        substitute(block(a, early, early_rows, early, early_rows), weft_narrow(b, 1, early, early_rows), upper, unit);
    weft_array *taken = weft_multiply_matrices(block(a, late, late_rows, early, early_rows), first, weft_dtype_of(b));
    weft_array *second = substitute(block(a, late, late_rows, late, late_rows),
                                    weft_sub(weft_narrow(b, 1, late, late_rows), taken), upper, unit);
    return weft_end(part, weft_concat((const weft_array *[]){upper ? second : first, upper ? first : second}, 2, 1));
}

weft_array *weft_solve_triangle(const weft_array *a, const weft_array *b, bool upper, bool unit) {
    weft_stack_shape shape;
    if (!a || !b || !weft_product_shape(a, b, &shape))
        return NULL;
    if (weft_is_empty_shape(weft_stack_dims(&shape)))
        return weft_broadcast_to(b, weft_stack_dims(&shape));
    const weft_array *triangles = weft_vendor_stack(a, &shape);
    weft_array *x;
    /* A GPU's vendor takes launches for each matrix, and substitution one for each row of them all. */
    if ((shape.count <= weft_extent(a, -1) || weft_is_on_host(a)) &&
        weft_offer_stacks(WEFT_CALL_TRSM, &triangles, 1, WEFT_DIMS(upper, unit), b, WEFT_AUTO, &shape, &x))
        return x;
    return weft_reshape(substitute(triangles, weft_flat_stack(b, &shape), upper, unit), weft_stack_dims(&shape));
}

weft_array *weft_substitute(const weft_array *a, const weft_array *b, bool upper, bool unit, int64_t reach) {
    weft_stack_shape shape;
    if (!a || !b || !weft_product_shape(a, b, &shape) || !(a = weft_vendor_stack(a, &shape)) ||
        !(b = weft_flat_stack(b, &shape)))
        return NULL;
    return weft_reshape(reach < weft_extent(a, 1) - 1 ? sweep(a, b, upper, unit, reach) : substitute(a, b, upper, unit),
                        weft_stack_dims(&shape));
}
