/* The calls of <weft/call_blas.h>, through a CBLAS. */
#include "platform/library_files.h"
#include "plugins/cpu/calls/calls.h"
#include "plugins/cpu/calls/integer_width.h"
#include "plugins/cpu/calls/openblas.h"
#include <string.h>

enum {
    ROW_MAJOR = 101,
    COLUMN_MAJOR,
    AS_STORED = 111,
    TRANSPOSED,
    UPPER = 121,
    LOWER,
    NOT_UNIT = 131,
    UNIT,
    RIGHT = 142
};

/* X(its name for complex types, and for real ones) */
/* clang-format off */
#define ROUTINES(X) \
    X(gemm, gemm) X(gemv, gemv) X(trsm, trsm) X(trmm, trmm) X(syrk, syrk) X(herk, syrk) X(gbmv, gbmv) \
    X(hemv, symv) X(hbmv, sbmv) X(hpmv, spmv) X(trmv, trmv) X(tbmv, tbmv) X(tpmv, tpmv) \
    X(trsv, trsv) X(tbsv, tbsv) X(tpsv, tpsv)
#define POINTERS(name, real) function *name[WEFT_BLAS_TYPES];
#define NAMES(name, real) "cblas_s" #real, "cblas_d" #real, "cblas_c" #name, "cblas_z" #name,
/* clang-format on */

typedef void function(void);
typedef struct cblas {
    ROUTINES(POINTERS)
} cblas;

const weft_vendor cpu_blas_vendor = {.title = "CBLAS",
                                     .setting = "blas",
                                     .sonames = WEFT_VENDOR_LIST(WEFT_OPENBLAS_FILES, WEFT_CBLAS_FILES),
                                     .usual = WEFT_USUAL_OPENBLAS_FILE,
                                     .symbols = (const char *const[]){ROUTINES(NAMES) NULL},
                                     .without = "triangular solves, and products of f64, complex values or one vector, "
                                                "run as composed programs, which are much slower",
                                     .open = cpu_openblas_open,
                                     .find_flaw = cpu_blas_flaw,
                                     .find_symbol = cpu_openblas_symbol};

typedef const void *data;

/* Calls `routine` as a function of `parameters`. Those of the type `scalar` take `one` or `zero`: a real value, or the
 * address of a complex one. */
#define INVOKE_AS(type, unit, none, routine, parameters, ...) \
    { \
        typedef type scalar; \
        __attribute__((unused)) scalar one = unit, zero = none; \
        ((void(*) parameters)(routine))(__VA_ARGS__); \
    }
#define INVOKE(dtype, ...) \
    do { \
        if ((dtype) == WEFT_F32) \
            INVOKE_AS(float, 1, 0, __VA_ARGS__) \
        else if ((dtype) == WEFT_F64) \
            INVOKE_AS(double, 1, 0, __VA_ARGS__) \
        else \
            INVOKE_AS(data, weft_blas_one(dtype), weft_blas_zero(), __VA_ARGS__) \
    } while (0)

static void *matrix(const weft_blas_stack *stack, int index) {
    return stack->buffer->data + weft_blas_offset(stack, index) * weft_dtypes[stack->dtype].bytes;
}

static int transposition(bool transposed) { return transposed ? TRANSPOSED : AS_STORED; }
static int triangle(bool upper) { return upper ? UPPER : LOWER; }
static int diagonal(bool unit) { return unit ? UNIT : NOT_UNIT; }

/* Some libraries scale the old contents of a vector by zero, which keeps a NaN. */
static void *cleared(const weft_blas_stack *vectors, int index, int64_t length) {
    return memset(matrix(vectors, index), 0, (size_t)length * weft_dtypes[vectors->dtype].bytes);
}

/* A product with one row or one column. */
static void multiply_vector(function *gemv, const weft_blas_gemm *product, int index) {
    bool column = product->n == 1;
    const weft_blas_stack *stack = column ? &product->a : &product->b, *vector = column ? &product->b : &product->a;
    bool transposed = stack->transposed == column;
    int outer = column ? product->m : product->n, increment = vector->transposed == column ? vector->leading : 1;
    INVOKE(stack->dtype, gemv, (int, int, int, int, scalar, data, int, data, int, scalar, void *, int), COLUMN_MAJOR,
           transposition(transposed), transposed ? product->k : outer, transposed ? outer : product->k, one,
           matrix(stack, index), stack->leading, matrix(vector, index), increment, zero,
           cleared(&product->c, index, outer), 1);
}

static void multiply(const void *context, const weft_blas_gemm *g) {
    const cblas *blas = context;
    int type = weft_blas_type(g->a.dtype);
    for (int i = 0; i < g->batch; i++) {
        if (g->n == 1 || g->c.leading == 1)
            multiply_vector(blas->gemv[type], g, i);
        else
            INVOKE(g->a.dtype, blas->gemm[type],
                   (int, int, int, int, int, int, scalar, data, int, data, int, scalar, void *, int), COLUMN_MAJOR,
                   transposition(g->a.transposed), transposition(g->b.transposed), g->m, g->n, g->k, one,
                   matrix(&g->a, i), g->a.leading, matrix(&g->b, i), g->b.leading, zero, matrix(&g->c, i),
                   g->c.leading);
    }
}

typedef void square_routine(int, int, int, int, int, data, int, void *, int);

static void triangular(const cblas *blas, int type, const weft_call *call) {
    weft_blas_trsm t;
    weft_blas_read_trsm(call, &t);
    bool solves = call->op == WEFT_CALL_TRSM;
    for (int i = 0; i < t.batch; i++) {
        if (t.m == 1)
            ((square_routine *)(solves ? blas->trsv : blas->trmv)[type])(
                COLUMN_MAJOR, triangle(t.upper), transposition(!t.a.transposed), diagonal(t.unit), t.n, matrix(&t.a, i),
                t.a.leading, matrix(&t.b, i), 1);
        else
            INVOKE(t.a.dtype, (solves ? blas->trsm : blas->trmm)[type],
                   (int, int, int, int, int, int, int, scalar, data, int, void *, int), COLUMN_MAJOR, RIGHT,
                   triangle(t.upper), transposition(t.a.transposed), diagonal(t.unit), t.m, t.n, one, matrix(&t.a, i),
                   t.a.leading, matrix(&t.b, i), t.b.leading);
    }
}

static bool is_hermitian_product(const weft_call *call) {
    return call->params[1] && weft_is_complex(call->inputs[0].dtype);
}

static void syrk(const cblas *blas, int type, const weft_call *call) {
    weft_blas_stack a, c;
    bool hermitian = is_hermitian_product(call);
    weft_blas_read_stack(&call->inputs[0], &a);
    weft_blas_read_stack(&call->outputs[0], &c);
    const int64_t *extents = call->inputs[0].extents;
    weft_dtype factors = hermitian ? weft_part_dtype(a.dtype) : a.dtype;
    for (int i = 0; i < extents[0]; i++)
        INVOKE(factors, (hermitian ? blas->herk : blas->syrk)[type],
               (int, int, int, int, int, scalar, data, int, scalar, void *, int), ROW_MAJOR, triangle(call->params[0]),
               transposition(a.transposed), (int)extents[1], (int)extents[2], one, matrix(&a, i), a.leading, zero,
               matrix(&c, i), c.leading);
}

/* One matrix of a WEFT_CALL_MATVEC, and its vectors. */
typedef struct matvec {
    const int64_t *params;
    weft_dtype dtype;
    int layout, rows, width, leading;
    data a, x;
    void *y;
} matvec;

static void triangular_matvec(const cblas *blas, int type, const matvec *m) {
    const int64_t *params = m->params;
    int half = triangle(params[WEFT_MATVEC_UPPER]), operation = transposition(params[WEFT_MATVEC_TRANSPOSED]);
    int unit = diagonal(params[WEFT_MATVEC_UNIT]), n = m->rows;
    bool solves = params[WEFT_MATVEC_SOLVE];
    memcpy(m->y, m->x, (size_t)n * weft_dtypes[m->dtype].bytes);
    if (params[WEFT_MATVEC_PACKING] == WEFT_PACKING_SQUARE)
        ((square_routine *)(solves ? blas->trsv : blas->trmv)[type])(m->layout, half, operation, unit, n, m->a,
                                                                     m->leading, m->y, 1);
    else if (params[WEFT_MATVEC_PACKING] == WEFT_PACKING_BANDED)
        ((void (*)(int, int, int, int, int, int, data, int, void *, int))(solves ? blas->tbsv : blas->tbmv)[type])(
            m->layout, half, operation, unit, n, m->width - 1, m->a, m->leading, m->y, 1);
    else
        ((void (*)(int, int, int, int, int, data, void *, int))(solves ? blas->tpsv : blas->tpmv)[type])(
            m->layout, half, operation, unit, n, m->a, m->y, 1);
}

static void other_matvec(const cblas *blas, int type, const matvec *m) {
    const int64_t *params = m->params;
    int half = triangle(params[WEFT_MATVEC_UPPER]), below = (int)params[WEFT_MATVEC_BELOW];
    if (params[WEFT_MATVEC_STRUCTURE] == WEFT_STRUCTURE_GENERAL)
        INVOKE(m->dtype, blas->gbmv[type],
               (int, int, int, int, int, int, scalar, data, int, data, int, scalar, void *, int), m->layout,
               transposition(params[WEFT_MATVEC_TRANSPOSED]), m->rows, (int)params[WEFT_MATVEC_COLUMNS], below,
               m->width - 1 - below, one, m->a, m->leading, m->x, 1, zero, m->y, 1);
    else if (params[WEFT_MATVEC_PACKING] == WEFT_PACKING_SQUARE)
        INVOKE(m->dtype, blas->hemv[type], (int, int, int, scalar, data, int, data, int, scalar, void *, int),
               m->layout, half, m->rows, one, m->a, m->leading, m->x, 1, zero, m->y, 1);
    else if (params[WEFT_MATVEC_PACKING] == WEFT_PACKING_BANDED)
        INVOKE(m->dtype, blas->hbmv[type], (int, int, int, int, scalar, data, int, data, int, scalar, void *, int),
               m->layout, half, m->rows, m->width - 1, one, m->a, m->leading, m->x, 1, zero, m->y, 1);
    else
        INVOKE(m->dtype, blas->hpmv[type], (int, int, int, scalar, data, data, int, scalar, void *, int), m->layout,
               half, m->rows, one, m->a, m->x, 1, zero, m->y, 1);
}

static void structured(const cblas *blas, int type, const weft_call *call) {
    weft_blas_stack a, x, y;
    const int64_t *params = call->params, *extents = call->inputs[0].extents;
    weft_blas_read_stack(&call->inputs[0], &a);
    weft_blas_read_stack(&call->inputs[1], &x);
    weft_blas_read_stack(&call->outputs[0], &y);
    matvec m = {.params = params,
                .dtype = a.dtype,
                .layout = a.transposed ? COLUMN_MAJOR : ROW_MAJOR,
                .rows = (int)params[WEFT_MATVEC_ROWS],
                .width = (int)extents[2],
                .leading = a.leading};
    for (int i = 0; i < extents[0]; i++) {
        m.a = matrix(&a, i);
        m.x = matrix(&x, i);
        m.y = cleared(&y, i, call->outputs[0].extents[2]);
        (params[WEFT_MATVEC_STRUCTURE] == WEFT_STRUCTURE_TRIANGULAR ? triangular_matvec : other_matvec)(blas, type, &m);
    }
}

/* A call other than a general product. */
typedef struct single_call {
    const cblas *blas;
    const weft_call *call;
} single_call;

static void run_single_call(void *context, int64_t task, int worker) {
    (void)task, (void)worker;
    const single_call *job = context;
    const weft_call *call = job->call;
    void (*run)(const cblas *, int, const weft_call *) = call->op == WEFT_CALL_SYRK     ? syrk
                                                         : call->op == WEFT_CALL_MATVEC ? structured
                                                                                        : triangular;
    run(job->blas, weft_blas_type(call->inputs[0].dtype), call);
}

/* Roughly how many multiplications one matrix takes. */
static double work_of(const weft_call *call) {
    const int64_t *matrix = call->inputs[0].extents;
    return (double)matrix[1] * (double)matrix[2] *
           (double)(call->op == WEFT_CALL_MATVEC ? 1 : call->outputs[0].extents[2]);
}

/* Whether CBLAS has a routine for the call, and its 32-bit arguments can describe the operands. */
static bool has_routine(const weft_call *call) {
    weft_blas_stack first;
    if (weft_blas_type(call->inputs[0].dtype) < 0 || !weft_blas_fits(call))
        return false;
    weft_blas_read_stack(&call->inputs[0], &first);
    switch (call->op) {
    case WEFT_CALL_SYRK: return !(is_hermitian_product(call) && first.transposed);
    case WEFT_CALL_MATVEC:
        return !(call->params[WEFT_MATVEC_STRUCTURE] == WEFT_STRUCTURE_SYMMETRIC && weft_is_complex(first.dtype));
    default: return true;
    }
}

typedef struct blas_state {
    cblas functions;
    cpu_library_link link;
} blas_state;

/* Declines the call, or loads the library for it. */
static weft_status admit(weft_queue *queue, const weft_call *call, blas_state **state) {
    if (!has_routine(call))
        return WEFT_ERROR_UNSUPPORTED;
    *state = weft_state_get(queue->host, &queue->states[WEFT_FAMILY_BLAS], sizeof **state, NULL);
    return *state ? cpu_library_load(queue, &cpu_blas_vendor, &(*state)->link, &(*state)->functions)
                  : WEFT_ERROR_MEMORY;
}

weft_status cpu_admit_blas(weft_queue *queue, const weft_call *call) {
    blas_state *state;
    return admit(queue, call, &state);
}

weft_status cpu_blas(weft_queue *queue, const weft_call *call) {
    blas_state *state;
    weft_status status = admit(queue, call, &state);
    if (status != WEFT_OK)
        return status;
    if (call->op == WEFT_CALL_GEMM) {
        weft_blas_gemm product;
        weft_blas_read_gemm(call, &product);
        return cpu_share_product(queue, state->link.library, &product, multiply, &state->functions);
    }
    cpu_visit visit;
    if ((status = cpu_library_enter(queue, state->link.library, 1, &visit)) != WEFT_OK)
        return status;
    single_call job = {&state->functions, call};
    cpu_library_use_threads(&visit, work_of(call));
    cpu_library_run(&visit, 1, run_single_call, &job);
    cpu_library_leave(&visit);
    return WEFT_OK;
}
