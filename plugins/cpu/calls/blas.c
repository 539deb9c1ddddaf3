/* Products and triangular solves through a CBLAS. */
#include "kernels/blas.h"
#include "plugins/cpu/calls/calls.h"
#include <string.h>

enum { COLUMN_MAJOR = 102, AS_STORED = 111, TRANSPOSED, UPPER = 121, LOWER, NOT_UNIT = 131, UNIT, RIGHT = 142 };

/* X(letter, the type of a scalar argument, 1, 0), in the order of weft_blas_type. */
#define EACH_TYPE(X) \
    X(s, float, 1, 0) \
    X(d, double, 1, 0) \
    X(c, const void *, weft_blas_one(WEFT_C64), weft_blas_zero()) \
    X(z, const void *, weft_blas_one(WEFT_C128), weft_blas_zero())

/* clang-format off */
#define POINTERS(t, scalar, ...) \
    void (*t##gemm)(int, int, int, int, int, int, scalar, const void *, int, const void *, int, scalar, void *, int); \
    void (*t##gemv)(int, int, int, int, scalar, const void *, int, const void *, int, scalar, void *, int); \
    void (*t##trsm)(int, int, int, int, int, int, int, scalar, const void *, int, void *, int); \
    void (*t##trsv)(int, int, int, int, int, const void *, int, void *, int);
#define NAMES(t, ...) "cblas_" #t "gemm", "cblas_" #t "gemv", "cblas_" #t "trsm", "cblas_" #t "trsv",
/* clang-format on */

typedef struct cblas {
    struct {
        EACH_TYPE(POINTERS)
    } functions;
    weft_library library;
} cblas;

const weft_vendor cpu_blas_vendor = {
    .title = "CBLAS",
    .setting = "blas",
    .sonames = WEFT_VENDOR_LIST("libopenblas.so.0", "libcblas.so.3", "libblas.so.3"),
    .symbols = (const char *const[]){EACH_TYPE(NAMES) NULL},
    .without = "matrix products and triangular solves run as composed programs, which are much slower"};

static weft_status load(weft_queue *queue, const cblas **loaded) {
    cblas *blas = cpu_call_state(queue, CPU_FAMILY_BLAS, sizeof *blas, NULL);
    if (!(*loaded = blas))
        return WEFT_ERROR_MEMORY;
    return cpu_load_library(queue, &cpu_blas_vendor, &blas->library, &blas->functions);
}

static void *matrix(const weft_blas_stack *stack, int index) {
    return stack->buffer->data + weft_blas_offset(stack, index) * weft_dtypes[stack->dtype].bytes;
}

static int transposition(bool transposed) { return transposed ? TRANSPOSED : AS_STORED; }

/* A product with one row or one column: `stack` times a vector, as gemv wants it. */
typedef struct vector_product {
    const weft_blas_stack *stack, *vector;
    bool transposed;
    int rows, columns, increment;
} vector_product;

static vector_product as_vector_product(const weft_blas_gemm *gemm) {
    bool column = gemm->n == 1;
    vector_product product = {column ? &gemm->a : &gemm->b, column ? &gemm->b : &gemm->a, false, 0, 0, 0};
    int outer = column ? gemm->m : gemm->n;
    product.transposed = product.stack->transposed == column;
    product.rows = product.transposed ? gemm->k : outer;
    product.columns = product.transposed ? outer : gemm->k;
    product.increment = product.vector->transposed == column ? product.vector->leading : 1;
    return product;
}

/* clang-format off */
#define DEFINE_ROUTINES(t, scalar, one, zero) \
    static void t##_gemm(const cblas *blas, const weft_blas_gemm *g, int i) { \
        blas->functions.t##gemm(COLUMN_MAJOR, transposition(g->a.transposed), transposition(g->b.transposed), g->m, \
                                g->n, g->k, one, matrix(&g->a, i), g->a.leading, matrix(&g->b, i), g->b.leading, zero, \
                                matrix(&g->c, i), g->c.leading); \
    } \
    static void t##_gemv(const cblas *blas, const vector_product *p, int i, void *result) { \
        blas->functions.t##gemv(COLUMN_MAJOR, transposition(p->transposed), p->rows, p->columns, one, \
                                matrix(p->stack, i), p->stack->leading, matrix(p->vector, i), p->increment, zero, \
                                result, 1); \
    } \
    static void t##_solve(const cblas *blas, const weft_blas_trsm *s, int i) { \
        int triangle = s->upper ? UPPER : LOWER, diagonal = s->unit ? UNIT : NOT_UNIT; \
        if (s->m == 1) \
            blas->functions.t##trsv(COLUMN_MAJOR, triangle, transposition(!s->a.transposed), diagonal, s->n, \
                                    matrix(&s->a, i), s->a.leading, matrix(&s->b, i), 1); \
        else \
            blas->functions.t##trsm(COLUMN_MAJOR, RIGHT, triangle, transposition(s->a.transposed), diagonal, s->m, \
                                    s->n, one, matrix(&s->a, i), s->a.leading, matrix(&s->b, i), s->b.leading); \
    }
EACH_TYPE(DEFINE_ROUTINES)

static const struct routines {
    void (*gemm)(const cblas *, const weft_blas_gemm *, int);
    void (*gemv)(const cblas *, const vector_product *, int, void *);
    void (*solve)(const cblas *, const weft_blas_trsm *, int);
} routines[WEFT_BLAS_TYPES] = {
#define ROUTINES(t, ...) {t##_gemm, t##_gemv, t##_solve},
    EACH_TYPE(ROUTINES)};
/* clang-format on */

weft_status cpu_gemm(weft_queue *queue, const weft_call *call) {
    weft_blas_gemm gemm;
    const cblas *blas;
    int type = weft_blas_type(call->inputs[0].dtype);
    if (type < 0 || !weft_blas_read_gemm(call, &gemm))
        return WEFT_ERROR_UNSUPPORTED;
    weft_status status = load(queue, &blas);
    if (status != WEFT_OK)
        return status;
    if (gemm.m > 1 && gemm.n > 1) {
        for (int i = 0; i < gemm.batch; i++)
            routines[type].gemm(blas, &gemm, i);
        return WEFT_OK;
    }
    /* Some libraries scale the old contents by zero, which keeps a NaN. */
    memset(matrix(&gemm.c, 0), 0, (size_t)gemm.batch * gemm.m * gemm.n * weft_dtypes[gemm.c.dtype].bytes);
    vector_product product = as_vector_product(&gemm);
    for (int i = 0; i < gemm.batch; i++)
        routines[type].gemv(blas, &product, i, matrix(&gemm.c, i));
    return WEFT_OK;
}

weft_status cpu_trsm(weft_queue *queue, const weft_call *call) {
    weft_blas_trsm trsm;
    const cblas *blas;
    if (!weft_blas_read_trsm(call, &trsm))
        return WEFT_ERROR_UNSUPPORTED;
    weft_status status = load(queue, &blas);
    for (int i = 0; status == WEFT_OK && i < trsm.batch; i++)
        routines[weft_blas_type(trsm.a.dtype)].solve(blas, &trsm, i);
    return status;
}
