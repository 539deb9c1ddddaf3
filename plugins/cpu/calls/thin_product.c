/* Products of a matrix and a few vectors, with f32 results. They are bound by memory, and read the matrix once, where
 * it lies. A BLAS would first copy it into panels, and a 16-bit one would have to be converted before that.
 *
 * The matrix is cut into blocks by its shape alone. Each block gives its share of some sums, and the shares are then
 * added in pairs, so the result does not depend on the number of threads. */
#include "plugins/cpu/calls/factor.h"
#include "plugins/cpu/simd/simd.h"
#include "plugins/cpu/simd/thin_products.h"
#include <string.h>

/* More vectors than these repay a BLAS its copying, or the conversion too. */
enum { MOST_VECTORS_OF_F32 = 8, MOST_VECTORS = 16, LEAST_SIDE_OF_F32 = 256 };

/* A block stays in the cache for all the vectors. */
enum { BLOCK_COLUMNS = 4096, BLOCK_ELEMENTS = 1 << 16, LEAST_BLOCK_ROWS = 32, ENOUGH_PARTS = 64 };

/* No more terms than this are added one after the other, which bounds the rounding error of a long sum. */
enum { MOST_PLAIN_TERMS = 256 };

typedef struct product {
    const cpu_thin_loops *loops;
    cpu_factor matrix, vectors;
    int64_t batch, depth;
    bool is_along; /* the matrix is contiguous along the depth */
    int64_t outer_step, depth_step, outer_parts, depth_parts;
    int64_t cached_rows; /* that all the vectors visit before any goes on, if the matrix is not along the depth */
    float *wide;         /* the vectors: (batch, vectors.outer, depth) */
    float *shares;       /* (batch, vectors.outer, depth_parts, matrix.outer) */
    float *out;
    int64_t out_vector_stride, out_stride;
} product;

/* The input that has more elements, or is 16-bit if they have equally many. */
static int matrix_input(const weft_call *call) {
    int64_t m = call->outputs->extents[1], n = call->outputs->extents[2];
    return m == n ? weft_is_half(call->inputs[1].dtype) : n > m;
}

bool cpu_supports_thin_product(const weft_call *call) {
    int input = matrix_input(call);
    const weft_view *matrix = &call->inputs[input];
    int64_t vectors = call->outputs->extents[2 - input];
    if (call->op == WEFT_CALL_MIXED_GEMM)
        return weft_is_half(matrix->dtype) && vectors <= MOST_VECTORS;
    /* A BLAS has a routine that does not copy for one vector, and for small matrices. */
    return matrix->dtype == WEFT_F32 && vectors > 1 && vectors <= MOST_VECTORS_OF_F32 &&
           weft_least(matrix->extents[1], matrix->extents[2]) >= LEAST_SIDE_OF_F32;
}

static void widen_vectors(const product *job) {
    const cpu_factor *vectors = &job->vectors;
    for (int64_t i = 0; i < job->batch * vectors->outer; i++)
        job->loops->widen(job->wide + i * job->depth,
                          cpu_factor_address(vectors, i / vectors->outer, i % vectors->outer, 0), vectors->depth_stride,
                          job->depth, vectors->dtype);
}

static void multiply_block(void *context, int64_t task, int worker) {
    (void)worker;
    const product *job = context;
    const cpu_factor *matrix = &job->matrix;
    int64_t depth_part = task % job->depth_parts, batch = task / job->depth_parts / job->outer_parts;
    int64_t first = task / job->depth_parts % job->outer_parts * job->outer_step, from = depth_part * job->depth_step;
    int64_t outer = weft_least(job->outer_step, matrix->outer - first);
    int64_t depth = weft_least(job->depth_step, job->depth - from);
    int64_t step = job->is_along ? depth : job->cached_rows;
    for (int64_t done = 0; done < depth; done += step) {
        cpu_thin_block block = {.dtype = matrix->dtype,
                                .matrix = cpu_factor_address(matrix, batch, first, from + done),
                                .rows = job->is_along ? outer : weft_least(step, depth - done),
                                .columns = job->is_along ? depth : outer,
                                .row_stride = job->is_along ? matrix->outer_stride : matrix->depth_stride};
        for (int64_t i = batch * job->vectors.outer; i < (batch + 1) * job->vectors.outer; i++) {
            block.vector = job->wide + i * job->depth + from + done;
            block.result = job->shares + (i * job->depth_parts + depth_part) * matrix->outer + first;
            if (!job->is_along && done == 0)
                memset(block.result, 0, (size_t)outer * sizeof(float));
            (job->is_along ? job->loops->times_column : job->loops->row_times)(&block);
        }
    }
}

static void add_shares(void *context, int64_t vector, int worker) {
    (void)worker;
    const product *job = context;
    int64_t count = job->vectors.outer, length = job->matrix.outer;
    float *sums = job->shares + vector * job->depth_parts * length;
    for (int64_t span = 1; span < job->depth_parts; span *= 2)
        for (int64_t part = 0; part + span < job->depth_parts; part += 2 * span)
            job->loops->add(sums + part * length, sums + (part + span) * length, length);
    float *out = job->out + vector / count * count * length + vector % count * job->out_vector_stride;
    for (int64_t i = 0; i < length; i++)
        out[i * job->out_stride] = sums[i];
}

static void cut(product *job) {
    int64_t columns = weft_least(job->is_along ? job->depth : job->matrix.outer, BLOCK_COLUMNS);
    int64_t rows = weft_divide_up(BLOCK_ELEMENTS / columns, LEAST_BLOCK_ROWS) * LEAST_BLOCK_ROWS;
    job->outer_step = job->is_along ? rows : columns;
    job->cached_rows = rows;
    /* Each part has shares to write and to add up, so a deep matrix gets longer parts rather than more of them. */
    int64_t deep = job->depth / ENOUGH_PARTS / rows * rows;
    job->depth_step = job->is_along ? columns : weft_least(weft_most(rows, deep), MOST_PLAIN_TERMS);
    job->outer_parts = weft_divide_up(job->matrix.outer, job->outer_step);
    job->depth_parts = weft_divide_up(job->depth, job->depth_step);
}

weft_status cpu_thin_product(weft_queue *queue, const weft_call *call) {
    if (!cpu_supports_thin_product(call))
        return WEFT_ERROR_UNSUPPORTED;
    int matrix = matrix_input(call);
    int64_t n = call->outputs->extents[2];
    product job = {.loops = queue->simd->thin,
                   .matrix = cpu_factor_of(call, matrix),
                   .vectors = cpu_factor_of(call, 1 - matrix),
                   .batch = call->outputs->extents[0],
                   .depth = call->inputs[0].extents[2],
                   .out = (float *)cpu_view_data(call->outputs),
                   .out_vector_stride = matrix ? n : 1,
                   .out_stride = matrix ? 1 : n};
    job.is_along = job.matrix.depth_stride == 1;
    cut(&job);
    int64_t vectors = job.batch * job.vectors.outer;
    char *memory;
    weft_status status = cpu_call_scratch(
        queue, vectors, (size_t)(job.depth + job.depth_parts * job.matrix.outer) * sizeof(float), &memory);
    if (status != WEFT_OK)
        return status;
    job.wide = (float *)memory;
    job.shares = job.wide + vectors * job.depth;
    widen_vectors(&job);
    cpu_pool_run(queue->pool, job.batch * job.outer_parts * job.depth_parts, multiply_block, &job);
    cpu_pool_run(queue->pool, vectors, add_shares, &job);
    return WEFT_OK;
}
