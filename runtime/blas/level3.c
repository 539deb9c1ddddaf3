/* Level 3. Each routine is one product or solve, with programs before and after it. */
#include "runtime/blas/matrix.h"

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

static weft_array *multiply(weft_structure structure, unsigned form, weft_input alpha, weft_input a, weft_input b,
                            weft_input beta, weft_input c) {
    weft_matrix matrix = {.structure = structure, .form = form, .data = a};
    if (!WEFT_BLAS_OPERANDS("sMMsa", &alpha, &matrix.data, &b, &beta, &c) || !check_beside(&matrix, b))
        return NULL;
    weft_array *product;
    weft_input right = b;
    weft_matrix left = on_the_left(matrix, &right);
    if (structure == WEFT_STRUCTURE_TRIANGULAR && weft_offer_trmm(&left, right, &product))
        return weft_copy(weft_scaled(alpha, weft_transpose_if(form & WEFT_BLAS_RIGHT, product)));
    /* Stored, so that all forms share the kernels of the product. */
    a = weft_dense(&matrix);
    if (weft_eval(a) != WEFT_OK)
        return NULL;
    return form & WEFT_BLAS_RIGHT ? add_product(alpha, b, a, beta, c) : add_product(alpha, a, b, beta, c);
}
WEFT_ROUTINE(symm, (unsigned form, weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c),
             multiply(WEFT_STRUCTURE_SYMMETRIC, form, alpha, a, b, beta, c))
WEFT_ROUTINE(hemm, (unsigned form, weft_input alpha, weft_input a, weft_input b, weft_input beta, weft_input c),
             multiply(WEFT_STRUCTURE_HERMITIAN, form, alpha, a, b, beta, c))
WEFT_ROUTINE(trmm, (unsigned form, weft_input alpha, weft_input a, weft_input b),
             multiply(WEFT_STRUCTURE_TRIANGULAR, form, alpha, a, b, weft_scalar_int(0), weft_scalar_int(0)))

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
