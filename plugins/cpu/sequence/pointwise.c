/* Runs the rounds of a loop in which no element is used at two coordinates, such as a sweep along one axis. The first
 * axis is cut into blocks, and one thread takes a block through all the rounds. So the threads meet once for the whole
 * loop, and a sweep along the rows of a matrix uses all of each cache line that it fetches. */
#include "kernels/rounds.h"
#include "plugins/cpu/sequence/sequence.h"

#include <stdlib.h>

enum {
    BLOCK_BYTES = 512 << 10, /* of the cache, that one round should take up on one block */
    STRIDED_WEIGHT = 4,
    LEAST_BLOCK = 128,   /* elements */
    BLOCK_WORK = 1 << 19 /* the additions that make it worth waking a thread which has slept since the last loop */
};

typedef struct blocks {
    const weft_queue *queue;
    size_t frame_bytes;
    int64_t count, slabs; /* of blocks, and the length of each along the first axis */
    weft_rounds rounds;
    cpu_parts pieces[WEFT_ROUND_PIECES];
} blocks;

static const weft_outline *outline_of(const weft_executable *kernel) { return kernel->outline; }

/* The bytes of the cache that one element of a launch takes up. A strided operand takes up to a whole line, and weighs
 * more, since its lines spread badly over the cache's sets and no prefetcher follows it. */
static int64_t footprint_of(const weft_outline *outline, const weft_launch *launch) {
    int64_t bytes = 0;
    for (int i = 0; i < outline->operand_count; i++) {
        int64_t stride = llabs(launch->operands[i].strides[weft_inner_axis(launch, 0)]);
        bytes += weft_least(stride * weft_dtypes[weft_access_of(outline, i)->dtype].bytes, WEFT_LINE_BYTES) *
                 (stride > 1 ? STRIDED_WEIGHT : 1);
    }
    return bytes;
}

/* Enough blocks that each fits the cache, and then so many that all threads have an equal share. */
static int64_t count_blocks(int threads, int64_t size, double round_bytes, double work) {
    int64_t sharers = work / BLOCK_WORK < threads ? weft_most((int64_t)(work / BLOCK_WORK), 1) : threads;
    int64_t count = weft_divide_up((int64_t)(round_bytes / BLOCK_BYTES) + 1, sharers) * sharers;
    return weft_least(count, size / LEAST_BLOCK);
}

/* A generous guess from the step in the middle, which spares tiny steps and stencils the search for rounds. */
static bool may_pay(const weft_queue *queue, const weft_sequence *sequence) {
    const weft_sequence_step *step = &sequence->steps[sequence->step_count / 2];
    int64_t size = weft_loop_size(step->launches[0], 0);
    double bytes = 0, work = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        if (weft_loop_size(step->launches[i], 0) != size)
            return false;
        bytes += (double)size * (double)footprint_of(step->executables[i]->outline, step->launches[i]);
        work += (double)size * step->executables[i]->costs[0];
    }
    return count_blocks(queue->threads, size, 4 * bytes, 2 * work * sequence->step_count) > 1;
}

/* Whether the blocks are worth making. */
static bool plan_blocks(blocks *plan) {
    const weft_rounds *rounds = &plan->rounds;
    const weft_launch *first = rounds->pieces->launch;
    int64_t size = weft_loop_size(first, 0), extent = first->extents[0];
    double bytes = 0, work = 0;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++) {
        bytes += (double)size * (double)footprint_of(piece->outline, piece->launch);
        work += (double)size * piece->executable->costs[0] * rounds->count;
    }
    int64_t wanted = count_blocks(plan->queue->threads, size, bytes, work);
    /* A short first axis would leave threads idle that one step at a time keeps busy. */
    if (wanted < 2 || extent < weft_least(wanted, plan->queue->threads))
        return false;
    /* Blocks of whole chunks need no overlapping vectors, and share few cache lines. */
    int64_t unit = first->axis_count == 1 ? CPU_CHUNK : 1;
    plan->slabs = weft_divide_up(extent, wanted * unit) * unit;
    plan->count = weft_divide_up(extent, plan->slabs);
    return true;
}

static void run_block(void *context, int64_t block, int worker) {
    const blocks *plan = context;
    const weft_rounds *rounds = &plan->rounds;
    int64_t first = block * plan->slabs, end = weft_least(first + plan->slabs, rounds->pieces->launch->extents[0]);
    for (int round = 0; round < rounds->count; round++)
        for (int i = 0; i < rounds->piece_count; i++)
            cpu_run_part(plan->queue, &plan->pieces[i], weft_round_launch(rounds, round, &rounds->pieces[i]), first,
                         end, plan->queue->workspace + (size_t)worker * plan->frame_bytes);
}

bool cpu_run_pointwise(weft_queue *queue, const weft_sequence *sequence, size_t frame_bytes) {
    blocks *plan = may_pay(queue, sequence) ? malloc(sizeof *plan) : NULL;
    if (!plan)
        return false;
    plan->queue = queue;
    plan->frame_bytes = frame_bytes;
    weft_rounds *rounds = &plan->rounds;
    bool pays = weft_find_rounds(sequence, outline_of, WEFT_ROUNDS_SLIDING, rounds) &&
                2 * rounds->count * rounds->period >= (int)sequence->step_count && weft_rounds_are_pointwise(rounds) &&
                plan_blocks(plan);
    if (pays) {
        for (int i = 0; i < rounds->piece_count; i++)
            plan->pieces[i] = cpu_plan_parts(queue, rounds->pieces[i].executable, rounds->pieces[i].launch);
        cpu_run_steps(queue, sequence, 0, rounds->first);
        cpu_pool_run(queue->pool, plan->count, run_block, plan);
        cpu_run_steps(queue, sequence, rounds->first + rounds->count * rounds->period, (int)sequence->step_count);
    }
    free(plan);
    return pays;
}
