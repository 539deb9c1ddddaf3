/* OpenBLAS's threads spin for many milliseconds after each call, and take the processors from the programs that follow.
 * So a product that is not much longer than that is cut into pieces for the queue's own threads. So is a
 * longer one, if OpenBLAS cannot use its threads. */
#include "plugins/cpu/calls/calls.h"

/* Work is counted in multiplications. */
static const double TASK_WORK = 1 << 21, MOST_SHARED = (double)((int64_t)1 << 31);
enum {
    MOVE_WORK = 16,      /* of one element of an operand or result */
    MOST_SUMMED = 16384, /* elements of a result whose parts one thread may add up */
    ALIGNMENT = 16       /* pieces begin at multiples of this, which suits the library's tiles */
};

enum { BATCH, ROWS, COLUMNS, DEPTH, AXES };

typedef struct sharing {
    const weft_blas_gemm *whole;
    int64_t extents[AXES], steps[AXES], parts[AXES];
    weft_buffer *partials; /* a result for each part of the depth but the first */
    cpu_multiply *multiply;
    const void *context;
} sharing;

static int64_t result_size(const weft_blas_gemm *product) { return (int64_t)product->batch * product->m * product->n; }

/* A product of one vector is bound by memory. If each index of k selects one contiguous line of the matrix, a cut of k
 * gives each thread one long run to read instead of many short ones. One thread then adds up a line for each of the
 * `parts`, so a part must have many more lines than that. */
static bool streams_by_depth(const weft_blas_gemm *product, int64_t parts) {
    return ((product->n == 1 && !product->a.transposed) || (product->m == 1 && product->b.transposed)) &&
           product->k / parts >= 16 * parts;
}

/* Each prime factor of `tasks` cuts the stack while it lasts, and then the longest side. */
static void cut(sharing *plan, int64_t tasks) {
    int64_t parts[AXES] = {1, 1, 1, 1}, *extents = plan->extents;
    for (int64_t factor = 2; tasks > 1; factor++) {
        for (; tasks % factor == 0; tasks /= factor) {
            int axis = extents[ROWS] / parts[ROWS] > extents[COLUMNS] / parts[COLUMNS] ? ROWS : COLUMNS;
            if (result_size(plan->whole) <= MOST_SUMMED &&
                (extents[DEPTH] / parts[DEPTH] > 4 * extents[axis] / parts[axis] ||
                 streams_by_depth(plan->whole, parts[DEPTH] * factor)))
                axis = DEPTH;
            int64_t matrices = extents[BATCH] / parts[BATCH];
            parts[matrices >= 4 * factor || (matrices >= factor && matrices % factor == 0) ? BATCH : axis] *= factor;
        }
    }
    for (int axis = 0; axis < AXES; axis++) {
        int64_t unit = axis == BATCH ? 1 : ALIGNMENT;
        plan->steps[axis] = weft_divide_up(extents[axis], parts[axis] * unit) * unit;
        plan->parts[axis] = weft_divide_up(extents[axis], plan->steps[axis]);
    }
}

static void advance(weft_blas_stack *stack, int64_t matrix, int64_t row, int64_t column) {
    stack->offset +=
        matrix * stack->step + (stack->transposed ? row * stack->leading + column : column * stack->leading + row);
}

static void multiply_piece(void *context, int64_t task, int worker) {
    (void)worker;
    const sharing *plan = context;
    weft_blas_gemm piece = *plan->whole;
    int *sizes[AXES] = {&piece.batch, &piece.m, &piece.n, &piece.k};
    int64_t starts[AXES];
    for (int axis = 0; axis < AXES; task /= plan->parts[axis++]) {
        starts[axis] = task % plan->parts[axis] * plan->steps[axis];
        *sizes[axis] = (int)weft_least(plan->steps[axis], plan->extents[axis] - starts[axis]);
    }
    if (starts[DEPTH] > 0) {
        piece.c.buffer = plan->partials;
        piece.c.offset = (starts[DEPTH] / plan->steps[DEPTH] - 1) * result_size(plan->whole);
    }
    advance(&piece.a, starts[BATCH], starts[ROWS], starts[DEPTH]);
    advance(&piece.b, starts[BATCH], starts[DEPTH], starts[COLUMNS]);
    advance(&piece.c, starts[BATCH], starts[ROWS], starts[COLUMNS]);
    plan->multiply(plan->context, &piece);
}

static void add_partials(const sharing *plan) {
    const weft_blas_stack *result = &plan->whole->c;
    void *totals = result->buffer->data + result->offset * weft_dtypes[result->dtype].bytes;
    int64_t reals = result_size(plan->whole) * (weft_is_complex(result->dtype) ? 2 : 1);
    for (int64_t part = 0; part < plan->parts[DEPTH] - 1; part++) {
        if (weft_needs_f64(result->dtype))
            for (int64_t i = 0; i < reals; i++)
                ((double *)totals)[i] += ((const double *)plan->partials->data)[part * reals + i];
        else
            for (int64_t i = 0; i < reals; i++)
                ((float *)totals)[i] += ((const float *)plan->partials->data)[part * reals + i];
    }
}

/* False, having done nothing, if the library cannot use threads of its own and the queue's should take their place. */
static bool multiply_whole(cpu_visit *visit, sharing *plan, double each) {
    cpu_library_use_threads(visit, each);
    if (visit->threads == 1 && visit->queue->threads > 1 && cpu_library_has_thread_count(visit->library))
        return false;
    cut(plan, 1);
    cpu_library_run(visit, 1, multiply_piece, plan);
    return true;
}

static weft_status multiply_in_pieces(cpu_visit *visit, sharing *plan) {
    const weft_host *host = visit->queue->host;
    cut(plan, visit->callers);
    const int64_t *parts = plan->parts;
    size_t bytes = (size_t)((parts[DEPTH] - 1) * result_size(plan->whole)) * weft_dtypes[plan->whole->c.dtype].bytes;
    weft_status status = bytes ? host->scratch(host, bytes, &plan->partials) : WEFT_OK;
    if (status != WEFT_OK)
        return status;
    cpu_library_run(visit, parts[BATCH] * parts[ROWS] * parts[COLUMNS] * parts[DEPTH], multiply_piece, plan);
    add_partials(plan);
    return WEFT_OK;
}

weft_status cpu_share_product(weft_queue *queue, cpu_library *library, const weft_blas_gemm *product,
                              cpu_multiply *multiply, const void *context) {
    double m = product->m, n = product->n, k = product->k, each = m * n * k + MOVE_WORK * (m * k + k * n + m * n);
    sharing plan = {
        product, {product->batch, product->m, product->n, product->k}, .multiply = multiply, .context = context};
    cpu_visit visit;
    weft_status status;
    if (each > MOST_SHARED || !cpu_library_has_thread_count(library)) {
        if ((status = cpu_library_enter(queue, library, 1, &visit)) != WEFT_OK)
            return status;
        bool done = multiply_whole(&visit, &plan, each);
        cpu_library_leave(&visit);
        if (done)
            return WEFT_OK;
    }
    double tasks = each * product->batch / TASK_WORK;
    status = cpu_library_enter(queue, library,
                               tasks < 1                ? 1
                               : tasks < queue->threads ? (int)tasks
                                                        : queue->threads,
                               &visit);
    if (status != WEFT_OK)
        return status;
    status = multiply_in_pieces(&visit, &plan);
    cpu_library_leave(&visit);
    return status;
}
