#include "plugins/cpu/calls/sort.h"

#include <string.h>

enum {
    CACHED_ITEMS = 1 << 17, /* the most that are sorted without a split */
    BUCKET_BYTES = 1 << 17, /* what a split aims at */
    BLOCK_ITEMS = 512,      /* how many are encoded at a time, where they need not be kept */
    /* A bucket has 9 bits fewer than its split, either in the range of its keys or in the number of its items. */
    MOST_SPLITS = 16
};

/* One thread's memory. A split by all threads uses one for each of its chunks. */
typedef struct workspace {
    cpu_sort_counts counts;
    cpu_key_range range;
    bool loses_bits;
    int64_t of_bin[CPU_SORT_BINS], next[CPU_SORT_BUCKETS];
    cpu_sort_bins bins;
    /* Two runs of up to CACHED_ITEMS. If rows are split, the `starts` of MOST_SPLITS nested splits follow. */
    _Alignas(16) char items[];
} workspace;

typedef struct sorter {
    weft_queue *queue;
    const cpu_sort_codec *codec;
    const cpu_sort_loops *loops;
    size_t element_bytes, workspace_bytes, cached_bytes;
    char *workspaces;
    int64_t rows, rows_in_task;
    cpu_sort_row row;
    char *sides[2]; /* splits move a row's items from one to the other */
} sorter;

/* The `side` of items that are not yet made from the input, and the `worker` that stands for all. */
enum { INPUT = -1, EVERY_WORKER = -1 };

typedef struct split {
    const sorter *sort;
    int side, worker, depth;
    int64_t first, count, chunks;
    int buckets;
    int64_t *starts; /* of each bucket, and the end of the last */
} split;

static workspace *workspace_of(const sorter *sort, int64_t worker) {
    return (workspace *)(sort->workspaces + (size_t)worker * sort->workspace_bytes);
}

static workspace *chunk_workspace(const split *work, int64_t chunk) {
    return workspace_of(work->sort, work->worker == EVERY_WORKER ? chunk : work->worker);
}

static char *item_at(const sorter *sort, int side, int64_t place) {
    return sort->sides[side] + (size_t)place * sort->loops->item_bytes;
}

static bool may_lose_bits(const sorter *sort) { return sort->row.form == CPU_SORT_KEYS && sort->codec->loses_bits; }
static int other_side(int side) { return side == 0 ? 1 : 0; }

typedef enum stage { MEASURE, TALLY, DEAL } stage;
typedef struct pass {
    const split *work;
    stage stage;
} pass;

static void run_chunk(void *context, int64_t chunk, int worker) {
    (void)worker;
    const pass *current = context;
    const split *work = current->work;
    const sorter *sort = work->sort;
    workspace *own = chunk_workspace(work, chunk);
    const cpu_sort_bins *bins = &chunk_workspace(work, 0)->bins;
    if (current->stage == MEASURE) {
        own->range = (cpu_key_range){UINT64_MAX, 0};
        own->loses_bits = false;
        memset(own->of_bin, 0, sizeof own->of_bin);
    }
    int64_t share = weft_divide_up(work->count, work->chunks);
    int64_t end = work->first + weft_least((chunk + 1) * share, work->count);
    for (int64_t first = work->first + chunk * share; first < end; first += BLOCK_ITEMS) {
        int64_t count = weft_least(BLOCK_ITEMS, end - first);
        char *items = work->side == INPUT ? own->items : item_at(sort, work->side, first);
        if (work->side == INPUT)
            sort->codec->encode(&sort->row, first, count, items);
        if (current->stage == MEASURE && work->side == INPUT && may_lose_bits(sort))
            own->loses_bits |= sort->codec->loses_bits(&sort->row, first, count);
        switch (current->stage) {
        case MEASURE: sort->loops->widen(items, count, &own->range); break;
        case TALLY: sort->loops->tally(items, count, bins, own->of_bin); break;
        case DEAL: sort->loops->deal(items, count, bins, own->next, sort->sides[other_side(work->side)]); break;
        }
    }
}

static void run_stage(const split *work, stage which) {
    if (work->worker == EVERY_WORKER)
        cpu_pool_run(work->sort->queue->pool, work->chunks, run_chunk, &(pass){work, which});
    else
        run_chunk(&(pass){work, which}, 0, work->worker);
}

/* Joins bins into buckets of about one size, however the keys are spread: floating keys crowd into a few exponents. Two
 * neighbours together exceed the aim, which bounds their number. A bucket past the aim is one bin, so splitting ends.
 */
static void choose_buckets(split *work, int bin_count) {
    cpu_sort_bins *bins = &chunk_workspace(work, 0)->bins;
    int64_t aim = weft_most((int64_t)(BUCKET_BYTES / work->sort->loops->item_bytes),
                            weft_divide_up(work->count, CPU_SORT_BUCKETS / 2 - 1));
    int64_t place = work->first;
    for (int bin = 0, bucket_start = 0; bin <= bin_count; bin++) {
        int64_t size = 0;
        for (int64_t chunk = 0; bin < bin_count && chunk < work->chunks; chunk++)
            size += chunk_workspace(work, chunk)->of_bin[bin];
        int64_t held = place - work->starts[work->buckets];
        if (bin == bin_count || (held > 0 && size > 0 && held + size > aim)) {
            int64_t next = work->starts[work->buckets];
            for (int64_t chunk = 0; chunk < work->chunks; chunk++) {
                workspace *own = chunk_workspace(work, chunk);
                own->next[work->buckets] = next;
                for (int joined = bucket_start; joined < bin; joined++)
                    next += own->of_bin[joined];
            }
            for (; bucket_start < bin; bucket_start++)
                bins->bucket_of[bucket_start] = (uint16_t)work->buckets;
            work->starts[++work->buckets] = place;
        }
        place += size;
    }
}

static void sort_range(const sorter *sort, int side, int64_t first, int64_t count, int worker, int depth);

/* A bucket so large that the other threads would wait for the one that took it. */
static bool needs_every_worker(const split *work, int64_t bucket) {
    int64_t count = work->starts[bucket + 1] - work->starts[bucket];
    return work->worker == EVERY_WORKER && count > CACHED_ITEMS &&
           count > work->sort->row.length / (4 * work->sort->queue->threads);
}

static void sort_bucket(const split *work, int64_t bucket, int worker) {
    int64_t first = work->starts[bucket];
    sort_range(work->sort, other_side(work->side), first, work->starts[bucket + 1] - first, worker, work->depth + 1);
}

static void sort_small_bucket(void *context, int64_t bucket, int worker) {
    if (!needs_every_worker(context, bucket))
        sort_bucket(context, bucket, worker);
}

static void split_range(const sorter *sort, int side, int64_t first, int64_t count, int worker, int depth) {
    split work = {sort, side, worker, depth, first, count, 1, 0, NULL};
    work.starts = (int64_t *)(chunk_workspace(&work, 0)->items + 2 * sort->cached_bytes) +
                  (ptrdiff_t)depth * (CPU_SORT_BUCKETS + 1);
    work.starts[0] = first;
    if (worker == EVERY_WORKER)
        work.chunks = weft_least(sort->queue->threads, count / CPU_CALL_GRAIN);
    run_stage(&work, MEASURE);
    uint64_t low = UINT64_MAX, high = 0;
    bool loses_bits = false;
    for (int64_t chunk = 0; chunk < work.chunks; chunk++) {
        const workspace *own = chunk_workspace(&work, chunk);
        low = own->range.low < low ? own->range.low : low;
        high = own->range.high > high ? own->range.high : high;
        loses_bits |= own->loses_bits;
    }
    if (low == high && side != INPUT) {
        sort->codec->decode(&sort->row, first, count, item_at(sort, side, first));
        return;
    }
    cpu_sort_bins *bins = &chunk_workspace(&work, 0)->bins;
    bins->low = low;
    bins->shift = cpu_bit_width((high - low) / CPU_SORT_BINS);
    int bin_count = (int)((high - low) >> bins->shift) + 1;
    run_stage(&work, TALLY);
    choose_buckets(&work, bin_count);
    run_stage(&work, DEAL);

    if (worker == EVERY_WORKER)
        cpu_pool_run(sort->queue->pool, work.buckets, sort_small_bucket, &work);
    for (int bucket = 0; bucket < work.buckets; bucket++)
        if (worker != EVERY_WORKER || needs_every_worker(&work, bucket))
            sort_bucket(&work, bucket, worker);
    if (loses_bits)
        sort->codec->restore(&sort->row);
}

/* Sorts some items of the row, and writes their part of the outputs. */
static void sort_range(const sorter *sort, int side, int64_t first, int64_t count, int worker, int depth) {
    if (count > CACHED_ITEMS) {
        split_range(sort, side, first, count, worker, depth);
        return;
    }
    workspace *own = workspace_of(sort, worker);
    char *items = side == INPUT ? own->items + sort->cached_bytes : item_at(sort, side, first);
    if (side == INPUT)
        sort->codec->encode(&sort->row, first, count, items);
    sort->loops->sort(items, count, own->items, &own->counts);
    sort->codec->decode(&sort->row, first, count, items);
    if (side == INPUT && may_lose_bits(sort) && sort->codec->loses_bits(&sort->row, first, count))
        sort->codec->restore(&sort->row);
}

static void sort_row(const sorter *all, int64_t row, int worker) {
    sorter one = *all;
    size_t before = (size_t)(row * all->row.length);
    one.row.input = (const char *)all->row.input + before * all->element_bytes;
    one.row.output = (char *)all->row.output + before * all->element_bytes;
    one.row.positions = all->row.positions ? all->row.positions + before : NULL;
    for (int side = 0; side < 2 && all->sides[side]; side++)
        one.sides[side] = item_at(all, side, (int64_t)before);
    sort_range(&one, INPUT, 0, one.row.length, worker, 0);
}

static void sort_rows(void *context, int64_t task, int worker) {
    const sorter *all = context;
    int64_t first = task * all->rows_in_task;
    for (int64_t row = first; row < weft_least(first + all->rows_in_task, all->rows); row++)
        sort_row(all, row, worker);
}

/* An output as wide as an item serves as the first side. */
static weft_status find_memory(sorter *sort) {
    size_t item_bytes = sort->loops->item_bytes;
    sort->cached_bytes = (size_t)weft_divide_up(weft_least(sort->row.length, CACHED_ITEMS), 64) * 64 * item_bytes;
    bool splits = sort->row.length > CACHED_ITEMS;
    sort->workspace_bytes =
        sizeof(workspace) + 2 * sort->cached_bytes + (splits ? sizeof(int64_t[MOST_SPLITS][CPU_SORT_BUCKETS + 1]) : 0);
    /* The pool runs a single task on the calling thread, which is worker 0. */
    int64_t workers = splits || sort->rows > sort->rows_in_task ? sort->queue->threads : 1;
    weft_status status = cpu_call_scratch(sort->queue, workers, sort->workspace_bytes, &sort->workspaces);
    if (!splits)
        return status;
    if (sort->row.form != CPU_SORT_WIDE)
        sort->sides[0] = sort->row.form == CPU_SORT_KEYS ? sort->row.output : (char *)sort->row.positions;
    for (int side = 0; side < 2 && status == WEFT_OK; side++)
        if (!sort->sides[side])
            status = cpu_call_scratch(sort->queue, sort->rows * sort->row.length, item_bytes, &sort->sides[side]);
    return status;
}

bool cpu_supports_sort(const weft_call *call) { return cpu_sort_codec_for(call->inputs->dtype) != NULL; }

weft_status cpu_sort(weft_queue *queue, const weft_call *call) {
    const weft_view *input = call->inputs;
    sorter sort = {.queue = queue,
                   .codec = cpu_sort_codec_for(input->dtype),
                   .element_bytes = weft_dtypes[input->dtype].bytes,
                   .rows = input->extents[0],
                   .rows_in_task = weft_most(1, CPU_CALL_GRAIN / 4 / input->extents[1]),
                   .row = {.input = cpu_view_data(input),
                           .output = cpu_view_data(&call->outputs[0]),
                           .length = input->extents[1],
                           .flip = call->params[0] ? UINT64_MAX : 0}};
    if (!cpu_supports_sort(call))
        return WEFT_ERROR_UNSUPPORTED;
    if (call->output_count > 1) {
        sort.row.positions = (int64_t *)cpu_view_data(&call->outputs[1]);
        sort.row.form = sort.element_bytes <= 4 && sort.row.length <= UINT32_MAX ? CPU_SORT_PACKED : CPU_SORT_WIDE;
    }
    sort.loops = cpu_sort_loops_for(sort.row.form, sort.element_bytes);
    weft_status status = find_memory(&sort);
    if (status != WEFT_OK)
        return status;
    if (sort.row.length > CACHED_ITEMS && sort.rows < 4 * queue->threads)
        for (int64_t row = 0; row < sort.rows; row++)
            sort_row(&sort, row, EVERY_WORKER);
    else
        cpu_pool_run(queue->pool, weft_divide_up(sort.rows, sort.rows_in_task), sort_rows, &sort);
    return WEFT_OK;
}
