/* WEFT_CALL_ATTENTION as one loop. A task has some queries of one matrix, in panels, and passes through the keys a
 * block at a time, so the scores never leave the first cache. Each query has its largest score so far. When a larger
 * one comes, the earlier weights are scaled down to match, as in Milakov and Gimelshein's online softmax (2018).
 *
 * The panels and the blocks follow from the shape alone, so the result does not depend on the number of threads. */
#include "plugins/cpu/simd/attention.h"
#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/calls.h"
#include "plugins/cpu/simd/simd.h"
#include "plugins/cpu/simd/thin_products.h"
#include <string.h>

enum {
    BLOCK_KEYS = 96,
    LEAST_QUERIES = 12,
    LEAST_KEYS = 32,   /* fewer would not repay the transposing of the queries and the results */
    MOST_PANELS = 8,   /* of a task, which share each block of keys that it has converted */
    MOST_LENGTH = 512, /* of a key or a value; the panels of longer ones would not stay in a cache */
    TASKS_A_THREAD = 4
};

enum { QUERIES, KEYS, VALUES, EXTRA };

typedef struct attention {
    cpu_watch watch;
    const weft_call *call;
    const cpu_simd *simd;
    int64_t lanes; /* the queries of a panel */
    int64_t m, n, depth, width;
    int64_t lead; /* query i sees the keys up to i + lead */
    float scale, fill;
    int64_t panels, parts; /* of a task, and the tasks of a matrix */
    float *scratch;
    int64_t scratch_floats; /* of a thread */
} attention;

/* Where a panel's queries and a block's keys lie among all. */
typedef struct place {
    int64_t matrix, query, queries, key;
} place;

static double real_param(const weft_call *call, int index) { return f64_of_bits((u64)call->params[index]); }

bool cpu_supports_attention(const weft_queue *queue, const weft_call *call) {
    /* With many lanes idle, a panel is slower than the products of a matrix and a few vectors. */
    return call->outputs->extents[2] >= weft_most(LEAST_QUERIES, queue->simd->attention->queries / 2) &&
           call->inputs[KEYS].extents[2] >= LEAST_KEYS && isnormal((float)real_param(call, 0)) &&
           call->inputs[KEYS].extents[3] <= MOST_LENGTH && call->inputs[VALUES].extents[3] <= MOST_LENGTH;
}

static char *address_of(const weft_view *view, int64_t matrix, int64_t row, int64_t column) {
    const int64_t *strides = view->strides, inner = view->extents[1];
    int64_t offset = matrix / inner * strides[0] + matrix % inner * strides[1] + row * strides[2] + column * strides[3];
    return cpu_view_data(view) + offset * weft_dtypes[view->dtype].bytes;
}

/* Copies `count` rows of an input, from row `first` on, to f32. They keep the order that they have in memory. */
static cpu_attention_rows widen_rows(const attention *job, float *out, int input, int64_t matrix, int64_t first,
                                     int64_t count) {
    const weft_view *view = &job->call->inputs[input];
    const char *start = address_of(view, matrix, first, 0);
    const int64_t length = view->extents[3];
    bool by_columns = count > 1 && view->strides[2] == 1 && view->strides[3] != 1;
    int64_t runs = by_columns ? length : count, run = by_columns ? count : length;
    int64_t stride = view->strides[by_columns ? 2 : 3], step = view->strides[by_columns ? 3 : 2];
    if (step == run * stride)
        run *= runs, runs = 1;
    for (int64_t i = 0; i < runs; i++)
        job->simd->thin->widen(out + i * run, start + i * step * weft_dtypes[view->dtype].bytes, stride, run,
                               view->dtype);
    return by_columns ? (cpu_attention_rows){out, length, 1, count} : (cpu_attention_rows){out, length, length, 1};
}

/* The panel's totals come as zeros. Lanes past the last query repeat it. */
static void begin_panel(const attention *job, cpu_attention_panel *panel, place at) {
    float query[MOST_LENGTH];
    for (int64_t lane = 0; lane < job->lanes; lane++) {
        widen_rows(job, query, QUERIES, at.matrix, at.query + weft_least(lane, at.queries - 1), 1);
        for (int64_t i = 0; i < job->depth; i++)
            panel->queries[i * job->lanes + lane] = query[i];
        panel->largest[lane] = -INFINITY;
    }
    memset(panel->means, 0, (size_t)(job->width * job->lanes) * sizeof(float));
}

/* A query that has seen no key gets NaN, as the softmax of nothing but -inf does. */
static void end_panel(const attention *job, const cpu_attention_panel *panel, place at) {
    const weft_view *out = job->call->outputs;
    for (int64_t lane = 0; lane < at.queries; lane++) {
        void *row = address_of(out, at.matrix, at.query + lane, 0);
        for (int64_t i = 0; i < job->width; i++) {
            float mean = panel->totals[lane] > 0 ? panel->means[i * job->lanes + lane] : NAN;
            if (out->dtype == WEFT_F32)
                ((f32 *)row)[i] = mean;
            else
                ((u16 *)row)[i] = out->dtype == WEFT_F16 ? narrow_f16(mean) : narrow_bf16(mean);
        }
    }
}

static void add_bias(const attention *job, const cpu_attention_block *block, place at) {
    const weft_view *bias = &job->call->inputs[EXTRA];
    const f32 *start = (const f32 *)address_of(bias, at.matrix, at.query, at.key);
    for (int64_t lane = 0; lane < at.queries; lane++)
        for (int64_t key = 0; key < block->count; key++)
            block->scores[key * job->lanes + lane] += start[lane * bias->strides[2] + key * bias->strides[3]];
}

static int64_t count_true(const u8 *flags, int64_t stride, int64_t count) {
    u8 found = 0;
    _Static_assert(BLOCK_KEYS <= UINT8_MAX, "the count must fit a byte");
    for (int64_t i = 0; i < count; i++)
        found += flags[i * stride] != 0;
    return found;
}

/* Most blocks of a usual mask are all true or all false. The second kind needs no product. */
static void score_with_mask(const attention *job, const cpu_attention_block *block, const cpu_attention_panel *panel,
                            place at) {
    const weft_view *mask = &job->call->inputs[EXTRA];
    const u8 *start = (const u8 *)address_of(mask, at.matrix, at.query, at.key);
    const int64_t row_stride = mask->strides[2], stride = mask->strides[3], count = block->count, lanes = job->lanes;
    int64_t seen = 0;
    for (int64_t lane = 0; lane < at.queries; lane++)
        seen += count_true(start + lane * row_stride, stride, count);
    float *scores = block->scores, fill = job->fill;
    if (seen == 0) {
        for (int64_t i = 0; i < count * lanes; i++)
            scores[i] = fill;
        return;
    }
    job->simd->attention->score(block, panel, job->scale);
    for (int64_t lane = 0; seen < at.queries * count && lane < at.queries; lane++)
        for (int64_t key = 0; key < count; key++) {
            const float choices[] = {fill, scores[key * lanes + lane]};
            scores[key * lanes + lane] = choices[start[lane * row_stride + key * stride] != 0];
        }
}

static void hide_later_keys(const attention *job, const cpu_attention_block *block, place at) {
    int64_t seen_by_all = at.query + job->lead + 1 - at.key;
    for (int64_t key = weft_most(seen_by_all, 0); key < block->count; key++)
        for (int64_t lane = 0; lane <= key - seen_by_all; lane++)
            block->scores[key * job->lanes + lane] = -INFINITY;
}

static void take_block(const attention *job, cpu_attention_block block, cpu_attention_panel *panel, place at) {
    block.count = weft_least(block.count, at.query + at.queries + job->lead - at.key);
    if (block.count <= 0)
        return;
    weft_dtype extra = job->call->input_count > EXTRA ? job->call->inputs[EXTRA].dtype : WEFT_AUTO;
    if (extra == WEFT_BOOL)
        score_with_mask(job, &block, panel, at);
    else
        job->simd->attention->score(&block, panel, job->scale);
    if (extra == WEFT_F32)
        add_bias(job, &block, at);
    hide_later_keys(job, &block, at);
    job->simd->attention->add_values(&block, panel);
}

static void attend(void *context, int64_t task, int worker) {
    attention *job = context;
    if (cpu_is_abandoned(&job->watch))
        return;
    /* The last queries come first, since they may see the most keys. */
    int64_t matrix = task / job->parts, first = (job->parts - 1 - task % job->parts) * job->panels * job->lanes;
    int64_t count = weft_least(job->panels, weft_divide_up(job->m - first, job->lanes));
    float *scores = job->scratch + worker * job->scratch_floats, *keys = scores + BLOCK_KEYS * job->lanes;
    float *values = keys + BLOCK_KEYS * job->depth;
    cpu_attention_panel panels[MOST_PANELS];
    place places[MOST_PANELS];
    for (int64_t i = 0; i < count; i++) {
        int64_t query = first + i * job->lanes;
        places[i] = (place){matrix, query, weft_least(job->lanes, job->m - query), 0};
        float *queries = values + BLOCK_KEYS * job->width + i * job->lanes * (job->depth + job->width);
        panels[i] = (cpu_attention_panel){.queries = queries, .means = queries + job->lanes * job->depth};
        begin_panel(job, &panels[i], places[i]);
    }
    int64_t end = weft_least(job->n, first + count * job->lanes + job->lead);
    for (int64_t key = 0; key < end && cpu_goes_on(&job->watch, worker); key += BLOCK_KEYS) {
        cpu_attention_block block = {.count = weft_least(BLOCK_KEYS, job->n - key), .scores = scores};
        block.keys = widen_rows(job, keys, KEYS, matrix, key, block.count);
        block.values = widen_rows(job, values, VALUES, matrix, key, block.count);
        block.are_values_finite = job->simd->attention->are_finite(values, block.count * job->width);
        for (int64_t i = 0; i < count; i++) {
            places[i].key = key;
            take_block(job, block, &panels[i], places[i]);
        }
    }
    for (int64_t i = 0; i < count; i++)
        end_panel(job, &panels[i], places[i]);
}

weft_status cpu_attention(weft_queue *queue, const weft_call *call) {
    if (!cpu_supports_attention(queue, call))
        return WEFT_ERROR_UNSUPPORTED;
    const int64_t *extents = call->outputs->extents, *keys = call->inputs[KEYS].extents;
    attention job = {.watch = {queue->host},
                     .call = call,
                     .simd = queue->simd,
                     .lanes = queue->simd->attention->queries,
                     .m = extents[2],
                     .n = keys[2],
                     .depth = keys[3],
                     .width = extents[3],
                     .lead = call->params[2] ? keys[2] - extents[2] : keys[2],
                     .scale = (float)real_param(call, 0),
                     .fill = (float)real_param(call, 1)};
    int64_t matrices = extents[0] * extents[1], panels = weft_divide_up(job.m, job.lanes);
    job.panels = weft_least(weft_divide_up(matrices * panels, (int64_t)TASKS_A_THREAD * queue->threads),
                            weft_least(panels, MOST_PANELS));
    job.parts = weft_divide_up(panels, job.panels);
    job.scratch_floats = BLOCK_KEYS * job.lanes + (BLOCK_KEYS + job.panels * job.lanes) * (job.depth + job.width);
    weft_status status = cpu_reserve_workspace(queue, (size_t)(queue->threads * job.scratch_floats) * sizeof(float));
    if (status != WEFT_OK)
        return status;
    job.scratch = (float *)queue->workspace;
    return cpu_run_watched(queue, &job.watch, matrices * job.parts, attend);
}
