/* Products of matrices with f32 results, in tiles. A BLAS clears the result and copies both factors first, which is a
 * large part of a small product's time, and takes no 16-bit floats. Here only the right factor is copied.
 *
 * A task has a block of the result. The sums are cut into parts by their length alone, so the result does not depend on
 * the number of threads. */
#include "plugins/cpu/calls/factor.h"
#include "plugins/cpu/simd/products.h"
#include "plugins/cpu/simd/simd.h"

enum {
    PANEL_FLOATS = 1 << 16, /* of all the panels that a task has packed, which stay in the second cache */
    MOST_ROWS = 1024,       /* of a task; more would gain nothing on the cost of packing */
    TASK_WORK = 1 << 19     /* the multiplications that are worth a task */
};

typedef struct product {
    cpu_watch watch;
    const cpu_product_loops *loops;
    cpu_factor left, right;
    int64_t depth, depth_step;
    int64_t row_step, column_step, row_parts, column_parts;
    int64_t packed_columns; /* at a time */
    float *out, *scratch;
} product;

enum { SCRATCH_FLOATS = PANEL_FLOATS + CPU_STRIP_FLOATS };
enum {
    MOST_DEPTH_BESIDE_BLAS = 2048,
    MOST_RIGHT_BESIDE_BLAS = 1 << 19,
    MOST_MIXED_SIDE = 512,
    MOST_UNCOPIED = 1000000
};

bool cpu_supports_tiled_product(const weft_call *call) {
    return call->outputs->dtype == WEFT_F32 && call->outputs->extents[1] > 1 && call->outputs->extents[2] > 1;
}

/* A BLAS wins with one vector, with long sums that it can share out, and where the right factor does not stay in a
 * cache. It may have longer vectors than the shortest here. With AVX-512, OpenBLAS does not copy small matrices either,
 * and narrow ones leave most of a panel idle. For 16-bit floats a BLAS must also repay their conversion. */
bool cpu_prefers_tiled_product(const weft_queue *queue, const weft_call *call) {
    const cpu_product_loops *loops = queue->simd->products;
    int64_t m = call->outputs->extents[1], n = call->outputs->extents[2], depth = call->inputs->extents[2];
    if (!cpu_supports_tiled_product(call) || loops->vector_bytes < 32)
        return false;
    bool is_cached = depth <= MOST_DEPTH_BESIDE_BLAS && depth * n <= MOST_RIGHT_BESIDE_BLAS;
    if (call->op == WEFT_CALL_MIXED_GEMM)
        return is_cached || weft_least(m, n) <= MOST_MIXED_SIDE;
    return is_cached && (loops->vector_bytes < 64 || (n >= 2 * loops->panel_width && m * n > MOST_UNCOPIED / depth));
}

static cpu_factor_block block_of(const cpu_factor *of, int64_t batch, int64_t outer, int64_t count, int64_t from,
                                 int64_t depth) {
    return (cpu_factor_block){
        cpu_factor_address(of, batch, outer, from), of->dtype, count, depth, of->outer_stride, of->depth_stride};
}

static void multiply_block(void *context, int64_t task, int worker) {
    product *job = context;
    const int64_t m = job->left.outer, n = job->right.outer, batch = task / job->column_parts / job->row_parts;
    int64_t row = task / job->column_parts % job->row_parts * job->row_step, rows = weft_least(job->row_step, m - row);
    int64_t column = task % job->column_parts * job->column_step, end = weft_least(column + job->column_step, n);
    float *panels = job->scratch + worker * SCRATCH_FLOATS;
    for (; column < end; column += job->packed_columns)
        for (int64_t from = 0; from < job->depth && cpu_goes_on(&job->watch, worker); from += job->depth_step) {
            int64_t depth = weft_least(job->depth_step, job->depth - from);
            cpu_factor_block right =
                block_of(&job->right, batch, column, weft_least(job->packed_columns, end - column), from, depth);
            job->loops->pack(panels, &right);
            job->loops->multiply(&(cpu_product_block){block_of(&job->left, batch, row, rows, from, depth), panels,
                                                      panels + PANEL_FLOATS, job->out + (batch * m + row) * n + column,
                                                      right.outer, n, from > 0});
        }
}

/* The least multiple of `unit` with which `parts` steps cover `extent`. */
static int64_t step_for(int64_t extent, int64_t parts, int64_t unit) {
    return weft_divide_up(extent, parts * unit) * unit;
}

/* Each prime factor of the number of tasks cuts the longer side of their blocks. */
static void cut(product *job, int64_t batch, int threads) {
    const int64_t m = job->left.outer, n = job->right.outer, width = job->loops->panel_width;
    job->depth_step = step_for(job->depth, weft_divide_up(job->depth, CPU_MOST_PRODUCT_DEPTH), 1);
    double worthwhile = (double)batch * (double)m * (double)weft_most(n, width) * (double)job->depth / TASK_WORK;
    int64_t tasks = weft_divide_up(worthwhile < threads ? (int64_t)worthwhile + 1 : threads, batch);
    int64_t row_parts = 1, column_parts = 1;
    for (int64_t factor = 2; tasks > 1; factor++)
        for (; tasks % factor == 0; tasks /= factor)
            *(m / row_parts > n / column_parts ? &row_parts : &column_parts) *= factor;
    row_parts *= weft_divide_up(m, row_parts * MOST_ROWS);
    job->row_step = step_for(m, row_parts, 2);
    job->column_step = step_for(n, column_parts, width);
    job->row_parts = weft_divide_up(m, job->row_step);
    job->column_parts = weft_divide_up(n, job->column_step);
    int64_t fitting = PANEL_FLOATS / job->depth_step / width * width;
    job->packed_columns = step_for(job->column_step, weft_divide_up(job->column_step, fitting), width);
}

weft_status cpu_tiled_product(weft_queue *queue, const weft_call *call) {
    product job = {.watch = {queue->host},
                   .loops = queue->simd->products,
                   .left = cpu_factor_of(call, 0),
                   .right = cpu_factor_of(call, 1),
                   .depth = call->inputs[0].extents[2],
                   .out = (float *)cpu_view_data(call->outputs)};
    int64_t batch = call->outputs->extents[0];
    cut(&job, batch, queue->threads);
    weft_status status = cpu_reserve_workspace(queue, (size_t)queue->threads * SCRATCH_FLOATS * sizeof(float));
    if (status != WEFT_OK)
        return status;
    job.scratch = (float *)queue->workspace;
    return cpu_run_watched(queue, &job.watch, batch * job.row_parts * job.column_parts, multiply_block);
}
