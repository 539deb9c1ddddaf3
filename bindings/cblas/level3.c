/* Level 3. */
#include "bindings/cblas/routine.h"

/* What is stored of an operand that is `rows` by `columns` once `form` is applied. */
static block operand(unsigned form, const void *data, int rows, int columns, int leading) {
    return form & WEFT_BLAS_TRANSPOSE ? matrix(data, columns, rows, leading) : matrix(data, rows, columns, leading);
}

static unsigned layout_form(const routine *call) { return call->by_columns ? WEFT_BLAS_TRANSPOSE : 0; }

static void general_product(routine *call, int layout, int a_operation, int b_operation, int m, int n, int k,
                            number alpha, const void *a, int a_leading, const void *b, int b_leading, number beta,
                            void *c, int c_leading) {
    read_layout(call, layout);
    unsigned left_form = read_operation(call, 2, a_operation), right_form = read_operation(call, 3, b_operation);
    block left = operand(left_form ^ layout_form(call), a, m, k, a_leading);
    block right = operand(right_form ^ layout_form(call), b, k, n, b_leading);
    block target = operand(layout_form(call), c, m, n, c_leading);
    require(call, 4, m >= 0);
    require(call, 5, n >= 0);
    require(call, 6, k >= 0);
    require_leading(call, 9, left);
    require_leading(call, 11, right);
    require_leading(call, 14, target);
    if (!accepted(call) || m == 0 || n == 0 || ((alpha == 0 || k == 0) && beta == 1))
        return;
    if (call->by_columns) {
        SWAP(left, right);
        SWAP(left_form, right_form);
    }
    store(call, target,
          weft_gemm(factor(call, alpha), apply_form(left_form, load_scaled(call, alpha, left)),
                    apply_form(right_form, load_scaled(call, alpha, right)), factor(call, beta),
                    load_scaled(call, beta, target)));
}

/* Checks m, n and the leading dimensions, which begin at position `at`, and gives the square matrix beside `b`. */
static block square_beside(routine *call, int at, unsigned form, int m, int n, const void *a, int leading, block b) {
    int64_t order = form & WEFT_BLAS_RIGHT ? b.length : b.lines;
    block square = matrix(a, order, order, leading);
    require(call, at, m >= 0);
    require(call, at + 1, n >= 0);
    require_leading(call, at + 4, square);
    require_leading(call, at + 6, b);
    return square;
}

static void symmetric_product(routine *call, __typeof__(weft_symm) *product, int layout, int side, int triangle, int m,
                              int n, number alpha, const void *a, int a_leading, const void *b, int b_leading,
                              number beta, void *c, int c_leading) {
    read_layout(call, layout);
    unsigned form = read_side(call, 2, side) | read_triangle(call, 3, triangle);
    block other = operand(layout_form(call), b, m, n, b_leading),
          target = operand(layout_form(call), c, m, n, c_leading);
    block square = square_beside(call, 4, form, m, n, a, a_leading, other);
    require_leading(call, 13, target);
    if (accepted(call) && m > 0 && n > 0 && !(alpha == 0 && beta == 1))
        store(call, target,
              product(form, factor(call, alpha), load_scaled(call, alpha, square), load_scaled(call, alpha, other),
                      factor(call, beta), load_scaled(call, beta, target)));
}

static void triangular(routine *call, __typeof__(weft_trmm) *apply, int layout, int side, int triangle, int operation,
                       int diagonal, int m, int n, number alpha, const void *a, int a_leading, void *b, int b_leading) {
    read_layout(call, layout);
    unsigned form = read_side(call, 2, side) | read_triangle(call, 3, triangle) | read_operation(call, 4, operation) |
                    read_diagonal(call, 5, diagonal);
    block target = operand(layout_form(call), b, m, n, b_leading);
    block square = square_beside(call, 6, form, m, n, a, a_leading, target);
    if (accepted(call) && m > 0 && n > 0)
        store(call, target,
              alpha == 0 ? load_scaled(call, 0, target)
                         : apply(form, factor(call, alpha), load(call, square), load(call, target)));
}

static void update(routine *call, bool hermitian, int rank, int layout, int triangle, int operation, int n, int k,
                   number alpha, const void *a, int a_leading, const void *b, int b_leading, number beta, void *c,
                   int c_leading) {
    read_layout(call, layout);
    unsigned asked = read_operation(call, 3, operation);
    unsigned form = read_triangle(call, 2, triangle) | ((asked & WEFT_BLAS_TRANSPOSE) ^ layout_form(call));
    block left = operand(form, a, n, k, a_leading), right = operand(form, b, n, k, b_leading);
    block target = matrix(c, n, n, c_leading);
    require(call, 3, !asked || hermitian == ((asked & WEFT_BLAS_CONJUGATE) != 0));
    require(call, 4, n >= 0);
    require(call, 5, k >= 0);
    require_leading(call, 8, left);
    require_leading(call, 10, right);
    require_leading(call, rank == 1 ? 11 : 13, target);
    if (!accepted(call) || n == 0 || ((alpha == 0 || k == 0) && beta == 1))
        return;
    const weft_array *first = load_scaled(call, alpha, left), *old = load_scaled(call, beta, target);
    const weft_array *kept = hermitian ? real_factor(call, creal(beta)) : factor(call, beta), *sum;
    if (rank == 2)
        sum = (hermitian ? weft_her2k : weft_syr2k)(form,
                                                    factor(call, hermitian && call->by_columns ? conj(alpha) : alpha),
                                                    first, load_scaled(call, alpha, right), kept, old);
    else if (hermitian)
        sum = weft_herk(form, real_factor(call, creal(alpha)), first, kept, old);
    else
        sum = weft_syrk(form, factor(call, alpha), first, kept, old);
    store_triangle(call, target, form, sum);
}

/* clang-format off */
#define A const void *a, int a_leading
#define B const void *b, int b_leading
#define C void *c, int c_leading

/* The factors that a Hermitian update needs to be real are of the type `part`. */
#define SYMMETRIC(t, part, sy, hermitian) \
    EXPORT(t##sy##mm, t, (int layout, int side, int triangle, int m, int n, scalar_##t alpha, A, B, scalar_##t beta, C), \
           symmetric_product(call, weft_##sy##mm, layout, side, triangle, m, n, VALUE_##t(alpha), a, a_leading, b, \
                             b_leading, VALUE_##t(beta), c, c_leading)) \
    EXPORT(t##sy##rk, t, (int layout, int triangle, int operation, int n, int k, scalar_##part alpha, A, \
                          scalar_##part beta, C), \
           update(call, hermitian, 1, layout, triangle, operation, n, k, VALUE_##part(alpha), a, a_leading, a, \
                  a_leading, VALUE_##part(beta), c, c_leading)) \
    EXPORT(t##sy##r2k, t, (int layout, int triangle, int operation, int n, int k, scalar_##t alpha, A, B, \
                           scalar_##part beta, C), \
           update(call, hermitian, 2, layout, triangle, operation, n, k, VALUE_##t(alpha), a, a_leading, b, \
                  b_leading, VALUE_##part(beta), c, c_leading))

#define TRIANGULAR(t, name) \
    EXPORT(t##name, t, (int layout, int side, int triangle, int operation, int diagonal, int m, int n, \
                        scalar_##t alpha, A, void *b, int b_leading), \
           triangular(call, weft_##name, layout, side, triangle, operation, diagonal, m, n, VALUE_##t(alpha), a, \
                      a_leading, b, b_leading))

#define ROUTINES(t) \
    EXPORT(t##gemm, t, (int layout, int a_operation, int b_operation, int m, int n, int k, scalar_##t alpha, A, B, \
                        scalar_##t beta, C), \
           general_product(call, layout, a_operation, b_operation, m, n, k, VALUE_##t(alpha), a, a_leading, b, \
                           b_leading, VALUE_##t(beta), c, c_leading)) \
    SYMMETRIC(t, t, sy, false) TRIANGULAR(t, trmm) TRIANGULAR(t, trsm)

ROUTINES(s)
ROUTINES(d)
ROUTINES(c) SYMMETRIC(c, s, he, true)
ROUTINES(z) SYMMETRIC(z, d, he, true)
    /* clang-format on */
