/* Level 3. Each routine is one product or solve, with programs before and after it. */
#include "runtime/library/blas/matrix.h"
#include "runtime/library/core/operands.h"
#include "runtime/library/core/runs.h"

enum {
    TRIANGULAR_FORMS = WEFT_BLAS_UPPER | WEFT_BLAS_UNIT | WEFT_BLAS_TRANSPOSE | WEFT_BLAS_CONJUGATE | WEFT_BLAS_RIGHT
};

/* alpha a b + beta c, rounded once. */
static weft_array *add_product(weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c) {
    if (!a || !b)
        return NULL;
    weft_dtype dtype = weft_dtype_of(a);
    bool bare = weft_factor_is(alpha, 1) && weft_factor_is(beta, 0);
    weft_input product = weft_multiply_matrices(a, b, bare ? dtype : weft_working_dtype(dtype));
    return weft_astype(weft_combine(alpha, product, beta, c), dtype);
}

static weft_array *gemm(weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c) {
    if (!WEFT_BLAS_OPERANDS("sMMsa", &alpha, &a, &b, &beta, &c) ||
        !weft_check_fitting(weft_extent(a, -1) == weft_extent(b, -2), a, b))
        return NULL;
    return add_product(alpha, a, b, beta, c);
}
WEFT_ROUTINE(gemm, (weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c),
             gemm(alpha, a, b, beta, c))

static bool check_beside(weft_matrix *a, weft_input b) {
    unsigned forms = a->structure == WEFT_STRUCTURE_TRIANGULAR
                         ? TRIANGULAR_FORMS
                         : WEFT_BLAS_UPPER | WEFT_BLAS_CONJUGATE | WEFT_BLAS_RIGHT;
    return weft_check_form(a->form, forms) && weft_measure(a) &&
           weft_check_fitting(a->rows == weft_extent(b, a->form & WEFT_BLAS_RIGHT ? -1 : -2), a->data, b);
}

/* b a is the transpose of transpose(a) transpose(b). */
static weft_matrix on_the_left(weft_matrix a, weft_input *b) {
    *b = weft_transpose_if(a.form & WEFT_BLAS_RIGHT, *b);
    a.form ^= a.form & WEFT_BLAS_RIGHT ? WEFT_BLAS_TRANSPOSE : 0;
    return a;
}

/* The matrix with all its elements is stored, so that all forms share the kernels of the product. */
static weft_array *multiply(weft_structure structure, unsigned form, weft_input alpha, weft_input a, weft_input b,
                            weft_input beta, weft_input c) {
    weft_matrix matrix = {.structure = structure, .form = form, .data = a};
    if (!WEFT_BLAS_OPERANDS("sMMsa", &alpha, &matrix.data, &b, &beta, &c) || !check_beside(&matrix, b))
        return NULL;
    a = weft_stored(weft_dense(&matrix));
    return form & WEFT_BLAS_RIGHT ? add_product(alpha, b, a, beta, c) : add_product(alpha, a, b, beta, c);
}
WEFT_ROUTINE(symm, (unsigned form, weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c),
             multiply(WEFT_STRUCTURE_SYMMETRIC, form, alpha, a, b, beta, c))
WEFT_ROUTINE(hemm, (unsigned form, weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c),
             multiply(WEFT_STRUCTURE_HERMITIAN, form, alpha, a, b, beta, c))

/* Fast products multiply by the zeros of the other triangle, which makes NaN of an infinity in `b`. So the columns of
 * `b` that are not finite are multiplied again, by the triangle alone. Waits. */
static weft_array *redo_columns(const weft_matrix *a, weft_input b, weft_array *product) {
    bool is_finite;
    if (!product || weft_read_all_finite(b, &is_finite) != WEFT_OK)
        return NULL;
    if (is_finite)
        return product;
    weft_input columns = weft_flat_nonzero(
        weft_fold_axes(weft_logical_not(weft_isfinite(b)), WEFT_FOLD_MAX, weft_first_axes(weft_rank(b) - 1), false));
    weft_input values = weft_triangle_times(a, weft_stored(weft_take(b, columns, -1)));
    return weft_assign(product, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_BY(columns)), values) == WEFT_OK ? product : NULL;
}

static weft_array *trmm(unsigned form, weft_input alpha, weft_input a, weft_input b) {
    weft_matrix matrix = {.structure = WEFT_STRUCTURE_TRIANGULAR, .form = form, .data = a};
    weft_dtype dtype = WEFT_BLAS_OPERANDS("sMM", &alpha, &matrix.data, &b);
    if (!dtype || !check_beside(&matrix, b))
        return NULL;
    matrix = on_the_left(matrix, &b);
    weft_array *product;
    if (!weft_offer_trmm(&matrix, b, &product))
        product = weft_multiply_matrices(weft_stored(weft_dense(&matrix)), b, weft_working_dtype(dtype));
    product = redo_columns(&matrix, b, product);
    return weft_astype(weft_scaled(alpha, weft_transpose_if(form & WEFT_BLAS_RIGHT, product)), dtype);
}
WEFT_ROUTINE(trmm, (unsigned form, weft_input alpha, weft_input a, weft_input b), trmm(form, alpha, a, b))

static weft_array *trsm(unsigned form, weft_input alpha, weft_input a, weft_input b) {
    weft_matrix matrix = {.structure = WEFT_STRUCTURE_TRIANGULAR, .form = form, .data = a};
    weft_dtype dtype = WEFT_BLAS_OPERANDS("smm", &alpha, &matrix.data, &b);
    if (!dtype || !check_beside(&matrix, b))
        return NULL;
    matrix = on_the_left(matrix, &b);
    weft_input x = weft_transpose_if(form & WEFT_BLAS_RIGHT, weft_matrix_solve(&matrix, b));
    return weft_astype(weft_scaled(alpha, x), dtype);
}
WEFT_ROUTINE(trsm, (unsigned form, weft_input alpha, weft_input a, weft_input b), trsm(form, alpha, a, b))

static weft_array *update(weft_structure structure, int rank, unsigned form, weft_input alpha, weft_input a,
                          weft_input b, weft_input beta, weft_input c) {
    bool hermitian = structure == WEFT_STRUCTURE_HERMITIAN, transposed = form & WEFT_BLAS_TRANSPOSE;
    weft_dtype dtype = WEFT_BLAS_OPERANDS(!hermitian  ? "sMMsa"
                                          : rank == 1 ? "rMMra"
                                                      : "sMMra",
                                          &alpha, &a, &b, &beta, &c);
    if (!dtype || !weft_check_form(form, WEFT_BLAS_UPPER | WEFT_BLAS_TRANSPOSE) ||
        !weft_check_fitting(weft_extent(a, -1) == weft_extent(b, -1) && weft_extent(a, -2) == weft_extent(b, -2), a, b))
        return NULL;
    weft_matrix target = {
        .structure = structure, .form = form, .data = c, .rows = weft_extent(a, transposed ? -1 : -2)};
    weft_input left = transposed ? weft_matrix_transpose(weft_conj_if(hermitian, a)) : a;
    weft_input right = transposed ? b : weft_matrix_transpose(weft_conj_if(hermitian, b));
    weft_array *product;
    if (rank == 2 || !weft_offer_syrk(&target, left, &product))
        product = weft_multiply_matrices(left, right, weft_working_dtype(dtype));
    weft_input sum = weft_combine(alpha, product, beta, c);
    if (rank == 2)
        sum = weft_combine(weft_conj_factor(hermitian, alpha), weft_conj_if(hermitian, weft_matrix_transpose(product)),
                           weft_scalar_int(1), sum);
    return weft_astype(weft_with_triangle(&target, sum), dtype);
}

#define UPDATES(name, STRUCTURE) \
    WEFT_ROUTINE(name##k, (unsigned form, weft_input alpha, weft_input a, weft_input beta, weft_input c), \
                 update(WEFT_STRUCTURE_##STRUCTURE, 1, form, alpha, a, a, beta, c)) \
    WEFT_ROUTINE(name##2k, \
                 (unsigned form, weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c), \
                 update(WEFT_STRUCTURE_##STRUCTURE, 2, form, alpha, a, b, beta, c))
UPDATES(syr, SYMMETRIC)
UPDATES(her, HERMITIAN)
