/* Runs a sequence in passes of several steps each, by split tiling.
 *
 * Each thread takes a band of the arrays. In its band it runs those slabs of each step that depend on nothing outside,
 * so the band narrows from step to step. It goes through the band once, as a wavefront in which each step follows a few
 * slabs behind the one before. Afterwards the gaps between the bands are filled, one step at a time. No element is
 * computed twice, and no buffer is added. */
#include "plugins/cpu/sequence/strips.h"
#include <stdlib.h>

enum {
    SMALL_STEP = 1 << 15,      /* elements; a smaller step, such as that of an edge, never ends a pass */
    CACHED_BYTES = 256 << 10,  /* for each thread, of arrays that stay in its cache anyway */
    WAVEFRONT_BYTES = 2 << 20, /* the most that a thread's wavefront may span */
    ADVANCE_BYTES = 48 << 10,  /* of the largest field, by which the wavefront moves at a time */
    LEAST_SHARED_GAP = 1 << 14 /* elements */
};
static const double LEAST_COVER = 0.7, LEAST_DEPTH = 2.5, MOST_IMBALANCE = 1.6;

typedef struct tiling {
    weft_queue *queue;
    cpu_strips all;
    int band_count;
    size_t frame_bytes;
    double advance;  /* as a share of each field */
    cpu_span *spans; /* for each band and strip, the slabs that the band has still to run */
    cpu_span *taken; /* likewise, all that it runs */
    int first, end;  /* the strips of the pass, or of the step, that is running */
    int pass_count, pass_ends[WEFT_MAX_SEQUENCE];
} tiling;

static size_t cell(const tiling *plan, int band, int strip) {
    return (size_t)band * (size_t)plan->all.count + (size_t)strip;
}

static double edge_of(const tiling *plan, double band) { return band / plan->band_count; }

static int end_of_step(const cpu_strips *all, int first) {
    int end = first;
    while (end < all->count && all->strips[end].step == all->strips[first].step)
        end++;
    return end;
}

/* Gives a band its slabs of one step, and keeps later steps clear of the rest. Returns the elements in the band. */
static int64_t fill_band(tiling *plan, int band, cpu_clearance *free, int first, int end) {
    const cpu_strips *all = &plan->all;
    double centre = edge_of(plan, band + 0.5);
    int64_t size = 0;
    for (int i = first; i < end; i++) {
        const cpu_strip *strip = &all->strips[i];
        cpu_span wanted = {band ? cpu_slabs_before(all, strip, edge_of(plan, band)) : 0,
                           cpu_slabs_before(all, strip, edge_of(plan, band + 1))};
        cpu_span *own = &plan->taken[cell(plan, band, i)];
        *own = cpu_cleared_slabs(free, strip, wanted);
        if (own->first >= own->end)
            own->first = own->end = cpu_slabs_before(all, strip, centre);
        plan->spans[cell(plan, band, i)] = *own;
        size += (own->end - own->first) * strip->slab_size;
    }
    for (int i = first; i < end; i++) {
        cpu_span own = plan->taken[cell(plan, band, i)];
        cpu_keep_clear_of(free, all, &all->strips[i], (cpu_span){0, own.first}, centre);
        cpu_keep_clear_of(free, all, &all->strips[i], (cpu_span){own.end, all->strips[i].count}, centre);
    }
    return size;
}

/* The wavefront is as long as the band has narrowed at one end. */
static int64_t wavefront_bytes(const tiling *plan, const cpu_clearance *first_band) {
    int64_t bytes = 0;
    for (int field = 0; field < plan->all.field_count; field++) {
        int64_t edge = (int64_t)(edge_of(plan, 1) * (double)plan->all.lengths[field]);
        bytes += (edge - weft_least(edge, first_band->writes[field].end)) * plan->all.element_bytes[field];
    }
    return bytes;
}

/* A pass goes on while its bands cover most of each step, and their wavefronts fit in the cache. */
static int plan_pass(tiling *plan, cpu_clearance *bands, int start) {
    for (int band = 0; band < plan->band_count; band++)
        cpu_clear_all(&bands[band], &plan->all);
    int first = start;
    while (first < plan->all.count && wavefront_bytes(plan, bands) < WAVEFRONT_BYTES) {
        int end = end_of_step(&plan->all, first);
        int64_t covered = 0, size = 0;
        for (int band = 0; band < plan->band_count; band++)
            covered += fill_band(plan, band, &bands[band], first, end);
        for (int i = first; i < end; i++)
            size += plan->all.strips[i].count * plan->all.strips[i].slab_size;
        if (first > start && size >= SMALL_STEP && (double)covered < LEAST_COVER * (double)size)
            break;
        first = end;
    }
    return first;
}

static void run_slabs(const tiling *plan, const cpu_strip *strip, cpu_span slabs, int worker) {
    if (slabs.first < slabs.end)
        cpu_run_part(plan->queue, &strip->parts, strip->launch, strip->first + slabs.first, strip->first + slabs.end,
                     plan->queue->workspace + (size_t)worker * plan->frame_bytes);
}

/* Moves each strip of the pass on, as far as `share` and the strips before it allow. */
static void advance(const tiling *plan, int band, double share, int worker) {
    const cpu_strips *all = &plan->all;
    cpu_clearance free;
    cpu_clear_all(&free, all);
    for (int first = plan->first, end; first < plan->end; first = end) {
        end = end_of_step(all, first);
        for (int i = first; i < end; i++) {
            cpu_span *left = &plan->spans[cell(plan, band, i)];
            if (left->first == left->end)
                continue;
            cpu_span wanted = {left->first, weft_least(left->end, cpu_slabs_before(all, &all->strips[i], share))};
            wanted.end = cpu_cleared_slabs(&free, &all->strips[i], wanted).end;
            run_slabs(plan, &all->strips[i], wanted, worker);
            left->first = weft_most(left->first, wanted.end);
        }
        /* With a centre before the field, only the end of a clearance moves. */
        for (int i = first; i < end; i++)
            cpu_keep_clear_of(&free, all, &all->strips[i], plan->spans[cell(plan, band, i)], -1);
    }
}

static void run_band(void *context, int64_t band, int worker) {
    const tiling *plan = context;
    int64_t waves = (int64_t)(edge_of(plan, 1) / plan->advance);
    for (int64_t wave = 1; wave <= waves; wave++)
        advance(plan, (int)band, edge_of(plan, (double)band) + (double)wave * plan->advance, worker);
    advance(plan, (int)band, 1, worker);
}

/* The slabs of a strip between band `gap` - 1 and band `gap`. */
static cpu_span gap_of(const tiling *plan, int gap, int strip) {
    return (cpu_span){gap == 0 ? 0 : plan->taken[cell(plan, gap - 1, strip)].end,
                      gap == plan->band_count ? plan->all.strips[strip].count
                                              : plan->taken[cell(plan, gap, strip)].first};
}

/* Each gap is two tasks, since with two bands there is only one that matters. */
static void run_half_gap(void *context, int64_t task, int worker) {
    const tiling *plan = context;
    for (int i = plan->first; i < plan->end; i++) {
        cpu_span gap = gap_of(plan, (int)(task / 2), i);
        *(task % 2 ? &gap.first : &gap.end) = (gap.first + gap.end) / 2;
        run_slabs(plan, &plan->all.strips[i], gap, worker);
    }
}

static void run_pass(tiling *plan, int start, int end) {
    plan->first = start;
    plan->end = end;
    cpu_pool_run(plan->queue->pool, plan->band_count, run_band, plan);
    for (; plan->first < end; plan->first = plan->end) {
        plan->end = end_of_step(&plan->all, plan->first);
        int64_t size = 0, tasks = 2 * ((int64_t)plan->band_count + 1);
        for (int i = plan->first; i < plan->end; i++)
            for (int gap = 0; gap <= plan->band_count; gap++)
                size += (gap_of(plan, gap, i).end - gap_of(plan, gap, i).first) * plan->all.strips[i].slab_size;
        if (size >= LEAST_SHARED_GAP)
            cpu_pool_run(plan->queue->pool, tasks, run_half_gap, plan);
        for (int64_t task = 0; size < LEAST_SHARED_GAP && task < tasks; task++)
            run_half_gap(plan, task, 0);
    }
}

/* Bands are equal shares of the fields. Steps that keep to one part of them, such as those of a sweep, would leave the
 * work to a few threads. */
static bool is_balanced(const tiling *plan) {
    int64_t total = 0, most = 0;
    for (int band = 0; band < plan->band_count; band++) {
        int64_t size = 0;
        for (int i = 0; i < plan->all.count; i++)
            size += (plan->taken[cell(plan, band, i)].end - plan->taken[cell(plan, band, i)].first) *
                    plan->all.strips[i].slab_size;
        total += size;
        most = weft_most(most, size);
    }
    return (double)most * plan->queue->threads <= MOST_IMBALANCE * (double)total;
}

/* Whether the passes are worth making. False too if memory is short. */
static bool plan_passes(tiling *plan, const weft_sequence *sequence) {
    int64_t bytes = 0, largest = 0;
    for (int field = 0; field < plan->all.field_count; field++) {
        bytes += plan->all.lengths[field] * plan->all.element_bytes[field];
        largest = weft_most(largest, plan->all.lengths[field] * plan->all.element_bytes[field]);
    }
    plan->advance = (double)ADVANCE_BYTES / (double)largest;
    size_t cells = cell(plan, plan->band_count, 0);
    if (bytes <= (int64_t)plan->queue->threads * CACHED_BYTES || !(plan->spans = calloc(2 * cells, sizeof(cpu_span))))
        return false;
    plan->taken = plan->spans + cells;
    cpu_clearance *bands = calloc((size_t)plan->band_count, sizeof *bands);
    for (int end = 0; bands && end < plan->all.count;)
        end = plan->pass_ends[plan->pass_count++] = plan_pass(plan, bands, end);
    free(bands);
    return plan->pass_count > 0 && sequence->step_count >= LEAST_DEPTH * plan->pass_count && is_balanced(plan);
}

bool cpu_run_tiled(weft_queue *queue, const weft_sequence *sequence, size_t frame_bytes) {
    tiling plan = {.queue = queue, .band_count = queue->threads > 1 ? queue->threads : 2, .frame_bytes = frame_bytes};
    bool pays = cpu_find_strips(&plan.all, queue, sequence) && plan_passes(&plan, sequence);
    for (int pass = 0; pays && pass < plan.pass_count; pass++)
        run_pass(&plan, pass ? plan.pass_ends[pass - 1] : 0, plan.pass_ends[pass]);
    free(plan.spans);
    free(plan.all.strips);
    return pays;
}
