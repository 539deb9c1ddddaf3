/* Level 2. Each function serves a routine's square, banded and packed forms, whose arguments differ only in whether
 * there is a bandwidth and a leading dimension; `at` counts the positions. */
#include "bindings/cblas/routine.h"

typedef enum packing { SQUARE, BANDED, PACKED } packing;
typedef const weft_array *input;

/* A matrix argument as the caller gave it. */
typedef struct given {
    packing packing;
    int order, bandwidth;
    const void *data;
    int leading;
} given;

static block stored(const routine *call, given a) {
    if (a.packing == PACKED)
        return packed(call, a.data, a.order);
    return matrix(a.data, a.order, a.packing == BANDED ? (int64_t)a.bandwidth + 1 : a.order, a.leading);
}

/* These check the arguments from position `at` on, and return the position after them. */
static int check_sizes(routine *call, int at, given a) {
    require(call, at++, a.order >= 0);
    if (a.packing == BANDED)
        require(call, at++, a.bandwidth >= 0);
    return at;
}

static int check_matrix(routine *call, int at, given a) {
    if (a.packing != PACKED)
        require_leading(call, ++at, stored(call, a));
    return at + 1;
}

static int check_vector(routine *call, int at, int increment) {
    require(call, at + 1, increment != 0);
    return at + 2;
}

static void general_product(routine *call, int layout, int operation, int m, int n, const int *band, number alpha,
                            const void *a, int leading, const void *x, int x_step, number beta, void *y, int y_step) {
    read_layout(call, layout);
    unsigned form = read_operation(call, 2, operation) ^ (call->by_columns ? WEFT_BLAS_TRANSPOSE : 0);
    int at = 3;
    require(call, at++, m >= 0);
    require(call, at++, n >= 0);
    for (int i = 0; band && i < 2; i++)
        require(call, at++, band[i] >= 0);
    if (call->by_columns)
        SWAP(m, n);
    block lines = matrix(a, m, band ? (int64_t)band[0] + band[1] + 1 : n, leading);
    require_leading(call, at + 2, lines);
    check_vector(call, check_vector(call, at + 3, x_step) + 1, y_step);
    if (!accepted(call) || m == 0 || n == 0 || (alpha == 0 && beta == 1))
        return;
    bool transposed = form & WEFT_BLAS_TRANSPOSE;
    block target = vector(call, y, transposed ? n : m, y_step);
    input held = load_scaled(call, alpha, lines), old = load_scaled(call, beta, target);
    input operand = load_scaled(call, alpha, vector(call, x, transposed ? m : n, x_step));
    store(call, target,
          band ? weft_gbmv(form, n, band[call->by_columns], factor(call, alpha), held, operand, factor(call, beta), old)
               : weft_gemv(factor(call, alpha), apply_form(form, held), operand, factor(call, beta), old));
}

static void symmetric_product(routine *call, __typeof__(weft_hemv) *product, int layout, int triangle, given a,
                              number alpha, const void *x, int x_step, number beta, void *y, int y_step) {
    read_layout(call, layout);
    unsigned form = read_triangle(call, 2, triangle) | (call->by_columns ? WEFT_BLAS_CONJUGATE : 0);
    int at = check_matrix(call, check_sizes(call, 3, a) + 1, a);
    check_vector(call, check_vector(call, at, x_step) + 1, y_step);
    if (!accepted(call) || a.order == 0 || (alpha == 0 && beta == 1))
        return;
    block target = vector(call, y, a.order, y_step);
    store(call, target,
          product(form, factor(call, alpha), load_scaled(call, alpha, stored(call, a)),
                  load_scaled(call, alpha, vector(call, x, a.order, x_step)), factor(call, beta),
                  load_scaled(call, beta, target)));
}

static void triangular(routine *call, __typeof__(weft_trmv) *apply, int layout, int triangle, int operation,
                       int diagonal, given a, void *x, int x_step) {
    read_layout(call, layout);
    unsigned form =
        read_triangle(call, 2, triangle) | read_operation(call, 3, operation) | read_diagonal(call, 4, diagonal);
    check_vector(call, check_matrix(call, check_sizes(call, 5, a), a), x_step);
    if (!accepted(call) || a.order == 0)
        return;
    block target = vector(call, x, a.order, x_step);
    form ^= call->by_columns ? WEFT_BLAS_TRANSPOSE : 0;
    store(call, target, apply(form, load(call, stored(call, a)), load(call, target)));
}

static void general_update(routine *call, unsigned y_form, int layout, int m, int n, number alpha, const void *x,
                           int x_step, const void *y, int y_step, void *a, int leading) {
    read_layout(call, layout);
    require(call, 2, m >= 0);
    require(call, 3, n >= 0);
    block target = call->by_columns ? matrix(a, n, m, leading) : matrix(a, m, n, leading);
    require_leading(call, check_vector(call, check_vector(call, 5, x_step), y_step) + 1, target);
    if (!accepted(call) || m == 0 || n == 0 || alpha == 0)
        return;
    input left = load(call, vector(call, x, m, x_step));
    input right = apply_form(y_form, load(call, vector(call, y, n, y_step)));
    if (call->by_columns)
        SWAP(left, right);
    store(call, target, weft_ger(factor(call, alpha), left, right, load(call, target)));
}

/* The Hermitian routines serve real types too. */
static void symmetric_update(routine *call, int rank, int layout, int triangle, given a, number alpha, const void *x,
                             int x_step, const void *y, int y_step) {
    read_layout(call, layout);
    unsigned form = read_triangle(call, 2, triangle), vector_form = call->by_columns ? WEFT_BLAS_CONJUGATE : 0;
    int at = check_vector(call, check_sizes(call, 3, a) + 1, x_step);
    check_matrix(call, rank == 2 ? check_vector(call, at, y_step) : at, a);
    if (!accepted(call) || a.order == 0 || alpha == 0)
        return;
    block target = stored(call, a);
    input old = load(call, target), left = apply_form(vector_form, load(call, vector(call, x, a.order, x_step))), sum;
    if (rank == 1) {
        sum = (a.packing == PACKED ? weft_hpr : weft_her)(form, real_factor(call, creal(alpha)), left, old);
    } else {
        input right = apply_form(vector_form, load(call, vector(call, y, a.order, y_step)));
        sum = (a.packing == PACKED ? weft_hpr2 : weft_her2)(form, factor(call, call->by_columns ? conj(alpha) : alpha),
                                                            left, right, old);
    }
    if (a.packing == PACKED)
        store(call, target, sum);
    else
        store_triangle(call, target, form, sum);
}

/* clang-format off */
#define SIZES_SQUARE int n
#define SIZES_BANDED int n, int k
#define SIZES_PACKED int n
#define DATA_SQUARE const void *a, int leading
#define DATA_BANDED const void *a, int leading
#define DATA_PACKED const void *a
#define GIVEN_SQUARE (given){SQUARE, n, 0, a, leading}
#define GIVEN_BANDED (given){BANDED, n, k, a, leading}
#define GIVEN_PACKED (given){PACKED, n, 0, a, 0}

#define SYMMETRIC_PRODUCT(t, name, function, PACKING) \
    EXPORT(t##name, t, (int layout, int triangle, SIZES_##PACKING, scalar_##t alpha, DATA_##PACKING, const void *x, \
                        int x_step, scalar_##t beta, void *y, int y_step), \
           symmetric_product(call, function, layout, triangle, GIVEN_##PACKING, VALUE_##t(alpha), x, x_step, \
                             VALUE_##t(beta), y, y_step))

#define TRIANGULAR(t, name, PACKING) \
    EXPORT(t##name, t, (int layout, int triangle, int operation, int diagonal, SIZES_##PACKING, DATA_##PACKING, \
                        void *x, int x_step), \
           triangular(call, weft_##name, layout, triangle, operation, diagonal, GIVEN_##PACKING, x, x_step))

#define GENERAL_UPDATE(t, name, y_form) \
    EXPORT(t##name, t, (int layout, int m, int n, scalar_##t alpha, const void *x, int x_step, const void *y, \
                        int y_step, void *a, int leading), \
           general_update(call, y_form, layout, m, n, VALUE_##t(alpha), x, x_step, y, y_step, a, leading))

#define SYMMETRIC_UPDATES(t, part, name, PACKING) \
    EXPORT(t##name, t, (int layout, int triangle, int n, scalar_##part alpha, const void *x, int x_step, \
                        DATA_##PACKING), \
           symmetric_update(call, 1, layout, triangle, GIVEN_##PACKING, alpha, x, x_step, NULL, 0)) \
    EXPORT(t##name##2, t, (int layout, int triangle, int n, scalar_##t alpha, const void *x, int x_step, \
                           const void *y, int y_step, DATA_##PACKING), \
           symmetric_update(call, 2, layout, triangle, GIVEN_##PACKING, VALUE_##t(alpha), x, x_step, y, y_step))

/* `sy` and `s` are how the names of the symmetric routines begin for this type. */
#define ROUTINES(t, part, sy, s) \
    EXPORT(t##gemv, t, (int layout, int operation, int m, int n, scalar_##t alpha, DATA_SQUARE, const void *x, \
                        int x_step, scalar_##t beta, void *y, int y_step), \
           general_product(call, layout, operation, m, n, NULL, VALUE_##t(alpha), a, leading, x, x_step, \
                           VALUE_##t(beta), y, y_step)) \
    EXPORT(t##gbmv, t, (int layout, int operation, int m, int n, int below, int above, scalar_##t alpha, DATA_BANDED, \
                        const void *x, int x_step, scalar_##t beta, void *y, int y_step), \
           general_product(call, layout, operation, m, n, (int[]){below, above}, VALUE_##t(alpha), a, leading, x, \
                           x_step, VALUE_##t(beta), y, y_step)) \
    SYMMETRIC_PRODUCT(t, sy##mv, weft_hemv, SQUARE) \
    SYMMETRIC_PRODUCT(t, s##bmv, weft_hbmv, BANDED) \
    SYMMETRIC_PRODUCT(t, s##pmv, weft_hpmv, PACKED) \
    TRIANGULAR(t, trmv, SQUARE) TRIANGULAR(t, tbmv, BANDED) TRIANGULAR(t, tpmv, PACKED) \
    TRIANGULAR(t, trsv, SQUARE) TRIANGULAR(t, tbsv, BANDED) TRIANGULAR(t, tpsv, PACKED) \
    SYMMETRIC_UPDATES(t, part, sy##r, SQUARE) \
    SYMMETRIC_UPDATES(t, part, s##pr, PACKED)

ROUTINES(s, s, sy, s) GENERAL_UPDATE(s, ger, 0)
ROUTINES(d, d, sy, s) GENERAL_UPDATE(d, ger, 0)
ROUTINES(c, s, he, h) GENERAL_UPDATE(c, geru, 0) GENERAL_UPDATE(c, gerc, WEFT_BLAS_CONJUGATE)
ROUTINES(z, d, he, h) GENERAL_UPDATE(z, geru, 0) GENERAL_UPDATE(z, gerc, WEFT_BLAS_CONJUGATE)
    /* clang-format on */
