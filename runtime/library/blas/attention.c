/* Attention in blocks. Each block is some of the matrices, or some of the queries of one, with few enough scores to
 * stay in a processor's cache. The plugin is offered each first, from the whole job down. */
#include "runtime/library/blas/attention.h"

#include "runtime/library/blas/product.h"
#include "runtime/library/core/axes.h"
#include <math.h>

/* With fewer queries, a block's products would do little but read the keys and values. */
enum { LEAST_QUERIES = 64 };

static double block_bytes(const weft_attention_job *job) {
    const weft_device *device = weft_device_of(job->values);
    return fmin(weft_attention_block_bytes(weft_device_describe(device)->type == WEFT_DEVICE_CPU),
                (double)weft_memory_limit(device) / 16);
}

static double score_bytes(const weft_attention_job *job) {
    weft_dims shape = weft_shape(job->scores.queries);
    return (double)weft_span(shape, 0, shape.count - 1) * (double)weft_extent(job->values, -2) *
           (double)weft_dtype_size(job->scores.dtype);
}

static weft_array *take_step(const weft_score_step *step, const weft_array *scores) {
    const weft_array *operands[] = {step->operands[0], step->operands[1], step->operands[2]};
    operands[step->place] = scores;
    if (step->op)
        return weft_apply(step->op, operands, (size_t)step->count);
    return step->count == 1 ? weft_astype(scores, step->dtype) : weft_where(operands[0], operands[1], operands[2]);
}

static weft_array *compose(const weft_attention_job *job) {
    weft_array *scores = weft_multiply_matrices(job->scores.queries, job->scores.keys, job->scores.dtype);
    for (int i = 0; i < job->scores.step_count; i++)
        scores = take_step(&job->scores.steps[i], scores);
    if (scores && job->is_causal) {
        weft_dims shape = weft_shape(scores);
        weft_array *queries = weft_coordinate(weft_device_of(scores), shape, shape.count - 2);
        weft_array *last = weft_add(queries, weft_scalar_int(weft_extent(scores, -1) - weft_extent(scores, -2)));
        weft_array *keys = weft_coordinate(weft_device_of(scores), shape, shape.count - 1);
        scores = weft_where(weft_less_equal(keys, last), scores, weft_scalar(-INFINITY));
    }
    weft_dtype dtype = weft_dtype_of(job->values);
    return weft_multiply_matrices(weft_astype(weft_softmax(scores, WEFT_DIMS(-1)), dtype), job->values, dtype);
}

/* `axis` counts from the end. An array that is broadcast along it stays whole. */
static bool narrow(const weft_array **array, int axis, int64_t start, int64_t count) {
    if (weft_rank(*array) >= -axis && weft_extent(*array, axis) > count)
        *array = weft_narrow(*array, weft_rank(*array) + axis, start, count);
    return *array != NULL;
}

static bool narrow_steps(weft_scores *scores, int axis, int64_t start, int64_t count) {
    bool succeeded = true;
    for (weft_score_step *step = scores->steps; step < scores->steps + scores->step_count; step++)
        for (int i = 0; i < step->count; i++)
            succeeded &= i == step->place || narrow(&step->operands[i], axis, start, count);
    return succeeded;
}

/* A causal block of queries leaves out the keys that none of them sees. */
static bool narrow_job(weft_attention_job *job, int axis, int64_t start, int64_t count) {
    weft_scores *scores = &job->scores;
    int64_t seen = weft_extent(job->values, -2) - weft_extent(scores->queries, -2) + start + count;
    if (!narrow(&scores->queries, axis, start, count) || !narrow_steps(scores, axis, start, count))
        return false;
    if (axis < -2)
        return narrow(&scores->keys, axis, start, count) && narrow(&job->values, axis, start, count);
    return !job->is_causal || (narrow(&scores->keys, -1, 0, seen) && narrow(&job->values, -2, 0, seen) &&
                               narrow_steps(scores, -1, 0, seen));
}

static weft_array *attend(const weft_attention_job *job);

/* NOLINTNEXTLINE(misc-no-recursion): each level leaves one more axis with an extent of 1, or the last level. */
static weft_array *attend_in_blocks(const weft_attention_job *job) {
    weft_layout whole, part;
    weft_layout_whole(&whole, weft_shape(job->scores.queries));
    whole.extents[whole.rank - 1] = weft_extent(job->values, -1);
    weft_layout_whole(&part, weft_layout_shape(&whole));
    int axis = 0;
    while (axis < part.rank - 2 && part.extents[axis] == 1)
        axis++;
    int64_t extent = part.extents[axis];
    double fitting = floor((double)extent * block_bytes(job) / score_bytes(job));
    int64_t most = (int64_t)fmin(fmax(fitting, axis < part.rank - 2 ? 1 : LEAST_QUERIES), (double)extent);
    if (most == extent)
        return compose(job);
    weft_array *result =
        weft_uninitialized(weft_device_of(job->values), weft_dtype_of(job->values), weft_layout_shape(&part));
    weft_status status = result ? WEFT_OK : weft_failed();
    for (int64_t start = 0; status == WEFT_OK && start < extent; start += most) {
        weft_scope scope = weft_scope_begin();
        weft_attention_job block = *job;
        part.offset = start * part.strides[axis];
        part.extents[axis] = extent - start < most ? extent - start : most;
        status = narrow_job(&block, axis - part.rank, start, part.extents[axis])
                     ? weft_write(result, &part, attend(&block))
                     : weft_failed();
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? result : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): see above. */
static weft_array *attend(const weft_attention_job *job) {
    weft_array *result;
    return weft_offer_attention(job, block_bytes(job), &result) ? result : attend_in_blocks(job);
}

/* For each column of the values: `infinity` from the first query on that sees it there, or sees a NaN; else -0. */
static weft_array *seen_infinities(const weft_attention_job *job, double infinity) {
    const weft_array *values = job->values;
    weft_device *device = weft_device_of(values);
    int64_t m = weft_extent(job->scores.queries, -2), n = weft_extent(values, -2);
    const weft_array *is_clear = (infinity > 0 ? weft_less : weft_greater)(values, weft_scalar(infinity));
    const weft_array *keys = weft_where(is_clear, weft_scalar_int(n), weft_append_axes(weft_iota(device, n), 1));
    const weft_array *last_seen = weft_add(weft_append_axes(weft_iota(device, m), 1), weft_scalar_int(n - m));
    return weft_where(weft_less_equal(weft_min(keys, WEFT_DIMS(-2), true), last_seen),
                      weft_convert(weft_scalar(infinity), device, weft_dtype_of(values)), weft_scalar(-0.0));
}

/* A block of queries multiplies by zero the values that only some of them see, which would spread a NaN or an infinity
 * to earlier queries. So those are left out, and added afterwards to the queries that see them. */
static weft_array *attend_causally(const weft_attention_job *job) {
    weft_attention_job finite = *job;
    finite.values = weft_where(weft_isfinite(job->values), job->values, weft_scalar(0));
    const weft_array *rest = weft_add(seen_infinities(job, INFINITY), seen_infinities(job, -INFINITY));
    return finite.values && rest ? weft_add(attend(&finite), rest) : NULL;
}

/* The matrices of `array`, with the leading axes of `shape`. */
static const weft_array *with_leading_axes(const weft_array *array, weft_stack_shape shape) {
    if (!array)
        return NULL;
    shape.extents[shape.rank - 2] = weft_extent(array, -2);
    shape.extents[shape.rank - 1] = weft_extent(array, -1);
    return weft_broadcast_to(array, weft_stack_dims(&shape));
}

bool weft_offer_as_attention(const weft_array *weights, const weft_array *values, weft_array **result) {
    weft_attention_job job = {.is_causal = false};
    const weft_array *product = weft_rank(values) < 2 ? NULL : weft_find_scores(weights, &job.scores);
    weft_stack_shape shape;
    if (!product || weft_size(values) == 0 || weft_dtype_of(values) != weft_dtype_of(weights) ||
        weft_device_of(values) != weft_device_of(weights) || weft_extent(values, -2) != weft_extent(weights, -1) ||
        weft_rank(values) > weft_rank(weights) || !weft_product_shape(weights, values, &shape) ||
        shape.count != weft_extent(product, 0))
        return false;
    *result = NULL;
    if (!(job.values = with_leading_axes(values, shape)))
        return true;
    bool is_taken = weft_offer_attention(&job, block_bytes(&job), result);
    if (!is_taken && score_bytes(&job) <= 2 * block_bytes(&job))
        return false;
    weft_set_aside(product);
    *result = is_taken ? *result : attend_in_blocks(&job);
    return true;
}

static bool check_shapes(const weft_array *queries, const weft_array *keys, const weft_array *values, bool causal) {
    if (!weft_check_matrices(queries) || !weft_check_matrices(keys) || !weft_check_matrices(values))
        return false;
    const char *fault = weft_extent(queries, -1) != weft_extent(keys, -1)  ? "queries and keys differ in length"
                        : weft_extent(keys, -2) != weft_extent(values, -2) ? "keys and values differ in number"
                        : causal && weft_extent(queries, -2) > weft_extent(keys, -2)
                            ? "there are more queries than keys, so some would see none"
                            : NULL;
    if (fault)
        weft_fail(WEFT_ERROR_SHAPE, "with the shapes %s, %s and %s, %s", weft_dims_text(weft_shape(queries)).text,
                  weft_dims_text(weft_shape(keys)).text, weft_dims_text(weft_shape(values)).text, fault);
    return !fault;
}

static bool add_mask(weft_scores *scores, const weft_array *mask, weft_dims shape) {
    weft_device *device = weft_device_of(scores->queries);
    weft_score_step *step = &scores->steps[scores->step_count++];
    if (!(mask = weft_placed(mask, device)) || !weft_check_broadcast(weft_shape(mask), shape))
        return false;
    if (weft_kind_of(mask) == WEFT_KIND_BOOL)
        *step = (weft_score_step){
            0, scores->dtype, 3, 1, {mask, NULL, weft_convert(weft_scalar(-INFINITY), device, scores->dtype)}};
    else if (weft_kind_of(mask) == WEFT_KIND_REAL)
        *step = (weft_score_step){WEFT_OP_ADD, scores->dtype, 2, 0, {NULL, weft_astype(mask, scores->dtype)}};
    else
        return weft_fail(WEFT_ERROR_TYPE, "a mask is bool or real, not %s", weft_dtype_name(weft_dtype_of(mask))),
               false;
    return step->operands[step->count - 1] != NULL;
}

static weft_array *attention(const weft_array **operands, const weft_array *mask, double scale, bool causal) {
    if (!weft_promote_operands(operands, 3) || !check_shapes(operands[0], operands[1], operands[2], causal))
        return NULL;
    weft_dtype dtype = weft_dtype_of(operands[0]);
    if (weft_dtype_kind(dtype) != WEFT_KIND_REAL)
        return weft_fail_null(WEFT_ERROR_TYPE, "the operands must be real, not %s", weft_dtype_name(dtype));
    weft_stack_shape shape;
    if (!weft_product_shape(operands[0], operands[1], &shape))
        return NULL;
    const weft_array *queries = with_leading_axes(operands[0], shape);
    if (!queries || !weft_product_shape(queries, operands[2], &shape))
        return NULL;
    weft_device *device = weft_device_of(queries);
    weft_attention_job job = {.scores = {.queries = with_leading_axes(queries, shape),
                                         .keys = with_leading_axes(weft_matrix_transpose(operands[1]), shape),
                                         .dtype = weft_working_dtype(dtype),
                                         .step_count = 1},
                              .values = with_leading_axes(operands[2], shape),
                              .is_causal = causal};
    const weft_array *factor = weft_convert(weft_scalar(scale), device, job.scores.dtype);
    job.scores.steps[0] = (weft_score_step){WEFT_OP_MUL, job.scores.dtype, 2, 0, {NULL, factor}};
    shape.extents[shape.rank - 1] = weft_extent(operands[1], -2);
    if (!job.scores.queries || !job.scores.keys || !job.values || !factor ||
        (mask && !add_mask(&job.scores, mask, weft_stack_dims(&shape))))
        return NULL;
    if (weft_size(job.scores.queries) == 0 || weft_size(job.values) == 0)
        return compose(&job);
    return causal && weft_extent(queries, -2) > 1 ? attend_causally(&job) : attend(&job);
}

weft_array *weft_attention(const weft_array *queries, const weft_array *keys, const weft_array *values, double scale,
                           bool causal) {
    weft_operation operation = weft_begin("attention");
    return weft_end(operation, attention((const weft_array *[]){queries, keys, values}, NULL, scale, causal));
}

weft_array *weft_masked_attention(const weft_array *queries, const weft_array *keys, const weft_array *values,
                                  const weft_array *mask, double scale, bool causal) {
    weft_operation operation = weft_begin("attention");
    return weft_end(operation,
                    mask ? attention((const weft_array *[]){queries, keys, values}, mask, scale, causal) : NULL);
}
