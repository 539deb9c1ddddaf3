/* Level 2: a matrix and vectors. */
#include "runtime/library/blas/matrix.h"
#include "runtime/library/core/axes.h"

enum {
    TRIANGULAR_FORMS = WEFT_BLAS_UPPER | WEFT_BLAS_UNIT | WEFT_BLAS_TRANSPOSE | WEFT_BLAS_CONJUGATE,
    LEAST_BLOCK = 128 /* rows of a banded solve that are worth a round of launches */
};

static weft_array *without_column(weft_input matrices) { return weft_squeeze(matrices, WEFT_DIMS(-1)); }

static weft_array *gemv(weft_input alpha, weft_input a, weft_input x, weft_input beta, weft_input y) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("sMvsa", &alpha, &a, &x, &beta, &y);
    if (!dtype || !weft_check_fitting(weft_extent(a, -1) == weft_extent(x, -1), a, x))
        return NULL;
    weft_input product = weft_multiply_matrices(a, weft_as_column(weft_astype(x, dtype)), weft_working_dtype(dtype));
    return weft_astype(weft_combine(alpha, without_column(product), beta, y), dtype);
}
WEFT_ROUTINE(gemv, (weft_input alpha, weft_input a, weft_input x, weft_input beta, weft_input y),
             gemv(alpha, a, x, beta, y))

static bool check_vector(weft_matrix *a, unsigned forms, weft_input x) {
    return weft_check_form(a->form, forms) && weft_measure(a) &&
           weft_check_fitting(weft_extent(x, -1) == (a->form & WEFT_BLAS_TRANSPOSE ? a->rows : a->columns), a->data, x);
}

static weft_array *multiply(weft_matrix a, weft_input alpha, weft_input x, weft_input beta, weft_input y) {
    unsigned forms = a.structure == WEFT_STRUCTURE_TRIANGULAR ? TRIANGULAR_FORMS
                     : a.structure == WEFT_STRUCTURE_GENERAL  ? WEFT_BLAS_TRANSPOSE | WEFT_BLAS_CONJUGATE
                                                              : WEFT_BLAS_UPPER | WEFT_BLAS_CONJUGATE;
    weft_dtype dtype =
        WEFT_BLAS_OPERANDS(a.packing == WEFT_PACKING_PACKED ? "svvsa" : "smvsa", &alpha, &a.data, &x, &beta, &y);
    if (!dtype || !check_vector(&a, forms, x))
        return NULL;
    return weft_astype(weft_combine(alpha, weft_matrix_times(&a, x), beta, y), dtype);
}

#define MATRIX(PACKING, STRUCTURE) \
    (weft_matrix) { \
        .packing = WEFT_PACKING_##PACKING, .structure = WEFT_STRUCTURE_##STRUCTURE, .form = form, .data = a \
    }

WEFT_ROUTINE(gbmv,
             (unsigned form, int64_t columns, int64_t below, weft_input alpha, weft_input a, weft_input x,
              weft_input beta, weft_input y),
             multiply((weft_matrix){WEFT_PACKING_BANDED, WEFT_STRUCTURE_GENERAL, form, a, 0, columns, below}, alpha, x,
                      beta, y))

#define SYMMETRIC_PRODUCT(name, PACKING, STRUCTURE) \
    WEFT_ROUTINE(name, (unsigned form, weft_input alpha, weft_input a, weft_input x, weft_input beta, weft_input y), \
                 multiply(MATRIX(PACKING, STRUCTURE), alpha, x, beta, y))
SYMMETRIC_PRODUCT(symv, SQUARE, SYMMETRIC)
SYMMETRIC_PRODUCT(hemv, SQUARE, HERMITIAN)
SYMMETRIC_PRODUCT(sbmv, BANDED, SYMMETRIC)
SYMMETRIC_PRODUCT(hbmv, BANDED, HERMITIAN)
SYMMETRIC_PRODUCT(spmv, PACKED, SYMMETRIC)
SYMMETRIC_PRODUCT(hpmv, PACKED, HERMITIAN)

/* A block beside the diagonal times a column of unknowns, without the terms that lie outside the band. */
static weft_array *coupled_exactly(weft_input block, weft_input x, bool upper) {
    weft_input terms = weft_mul(block, weft_matrix_transpose(x));
    if (!terms)
        return NULL;
    terms = upper ? weft_tril(terms, weft_extent(block, -1) - weft_extent(block, -2)) : weft_triu(terms, 0);
    return weft_sum(terms, WEFT_DIMS(-1), true);
}

/* Block by block. A block is at least as long as the band is wide, so it depends only on the one before. The blocks are
 * taken as dense, with zeros outside the band, unless `band_only` is set. */
static weft_array *solve_blocks(const weft_matrix *a, weft_input b, bool band_only) {
    bool upper = weft_acts_as_upper(a->form), unit = a->form & WEFT_BLAS_UNIT;
    int64_t n = a->rows, reach = weft_extent(a->data, -1) - 1, step = reach > LEAST_BLOCK ? reach : LEAST_BLOCK;
    weft_stack_shape shape;
    if (!b || !weft_product_shape(a->data, b, &shape))
        return NULL;
    int axis = shape.rank - 2;
    weft_array *x = weft_broadcast_to(b, weft_stack_dims(&shape)), *known = weft_copy(b);
    weft_status status = x && known ? WEFT_OK : weft_failed();
    for (int64_t done = 0; status == WEFT_OK && done < n; done += step) {
        weft_scope scope = weft_scope_begin();
        int64_t rows = n - done < step ? n - done : step, row = upper ? n - done - rows : done;
        weft_input rest = weft_narrow(b, weft_rank(b) - 2, row, rows);
        if (done > 0 && reach > 0) {
            weft_input coupling = weft_band_block(a, row, rows, upper ? row + rows : row - reach, reach);
            weft_input nearest = weft_narrow(known, axis, upper ? 0 : step - reach, reach);
            rest = weft_sub(rest, band_only ? coupled_exactly(coupling, nearest, upper)
                                            : weft_multiply_matrices(coupling, nearest, weft_dtype_of(b)));
        }
        weft_input block = weft_band_block(a, row, rows, row, rows);
        status = weft_set(known, band_only ? weft_substitute(block, rest, upper, unit, reach)
                                           : weft_solve_triangle(block, rest, upper, unit));
        if (status == WEFT_OK)
            status = weft_assign(x, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_RANGE(row, row + rows), WEFT_ALL), known);
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? x : NULL;
}

/* The zeros of dense blocks do no harm if the result is finite. Waits. */
static weft_array *solve_band(const weft_matrix *a, weft_input b) {
    weft_array *x = solve_blocks(a, b, false);
    bool is_finite;
    if (weft_read_all_finite(x, &is_finite) != WEFT_OK)
        return NULL;
    return is_finite ? x : solve_blocks(a, b, true);
}

static weft_array *solve(weft_matrix a, weft_input b) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS(a.packing == WEFT_PACKING_PACKED ? "vv" : "mv", &a.data, &b);
    if (!dtype || !check_vector(&a, TRIANGULAR_FORMS, b))
        return NULL;
    weft_array *x;
    if (weft_offer_matvec(&a, b, true, &x))
        return weft_astype(x, dtype);
    b = weft_as_column(b);
    return weft_astype(without_column(a.packing == WEFT_PACKING_BANDED ? solve_band(&a, b) : weft_matrix_solve(&a, b)),
                       dtype);
}

#define TRIANGULAR(product, solution, PACKING) \
    WEFT_ROUTINE(product, (unsigned form, weft_input a, weft_input x), \
                 multiply(MATRIX(PACKING, TRIANGULAR), weft_scalar_int(1), x, weft_scalar_int(0), weft_scalar_int(0))) \
    WEFT_ROUTINE(solution, (unsigned form, weft_input a, weft_input b), solve(MATRIX(PACKING, TRIANGULAR), b))
TRIANGULAR(trmv, trsv, SQUARE)
TRIANGULAR(tbmv, tbsv, BANDED)
TRIANGULAR(tpmv, tpsv, PACKED)

static weft_array *ger(weft_input alpha, weft_input x, weft_input y, weft_input a, bool conjugate) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("svva", &alpha, &x, &y, &a);
    if (!dtype)
        return NULL;
    weft_input product = weft_mul(weft_as_column(x), weft_as_row(weft_conj_if(conjugate, y)));
    return weft_astype(weft_combine(alpha, product, weft_scalar_int(1), a), dtype);
}
WEFT_ROUTINE(ger, (weft_input alpha, weft_input x, weft_input y, weft_input a), ger(alpha, x, y, a, false))
WEFT_ROUTINE(gerc, (weft_input alpha, weft_input x, weft_input y, weft_input a), ger(alpha, x, y, a, true))

/* x[i] y[j] at each stored place (i, j), with y conjugated for a Hermitian matrix. */
static weft_input outer_product(const weft_matrix *a, weft_input x, weft_input y) {
    y = weft_conj_if(a->structure == WEFT_STRUCTURE_HERMITIAN, y);
    if (a->packing == WEFT_PACKING_SQUARE)
        return weft_mul(weft_as_column(x), weft_as_row(y));
    weft_input row, column;
    weft_stored_places(a, &row, &column);
    return weft_mul(weft_take_last(x, row), weft_take_last(y, column));
}

static weft_array *update(weft_matrix a, int rank, weft_input alpha, weft_input x, weft_input y) {
    bool hermitian = a.structure == WEFT_STRUCTURE_HERMITIAN;
    char roles[] = {hermitian && rank == 1 ? 'r' : 's', 'v', 'v', a.packing == WEFT_PACKING_PACKED ? 'v' : 'm', 0};
    weft_dtype dtype = WEFT_BLAS_OPERANDS(roles, &alpha, &x, &y, &a.data);
    if (!dtype || !check_vector(&a, WEFT_BLAS_UPPER, x) || !check_vector(&a, WEFT_BLAS_UPPER, y))
        return NULL;
    weft_input sum = weft_combine(alpha, outer_product(&a, x, y), weft_scalar_int(1), a.data);
    if (rank == 2)
        sum = weft_combine(weft_conj_factor(hermitian, alpha), outer_product(&a, y, x), weft_scalar_int(1), sum);
    return weft_astype(weft_with_triangle(&a, sum), dtype);
}

#define UPDATES(name, PACKING, STRUCTURE) \
    WEFT_ROUTINE(name, (unsigned form, weft_input alpha, weft_input x, weft_input a), \
                 update(MATRIX(PACKING, STRUCTURE), 1, alpha, x, x)) \
    WEFT_ROUTINE(name##2, (unsigned form, weft_input alpha, weft_input x, weft_input y, weft_input a), \
                 update(MATRIX(PACKING, STRUCTURE), 2, alpha, x, y))
UPDATES(syr, SQUARE, SYMMETRIC)
UPDATES(her, SQUARE, HERMITIAN)
UPDATES(spr, PACKED, SYMMETRIC)
UPDATES(hpr, PACKED, HERMITIAN)
