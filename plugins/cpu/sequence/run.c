/* Chooses how a sequence runs, and reserves its memory before anything is written. */
#include "plugins/cpu/sequence/sequence.h"

#include <stdlib.h>

enum {
    LARGE_STEP = 1 << 15,    /* elements; below that, starting the slabs of a tiling costs more than the cache saves */
    LONG_SEQUENCE = 8,       /* steps */
    WORTH_A_WORKER = 1 << 15 /* elements in all steps; fewer take less time than moving the launches to another core */
};

typedef struct measures {
    int64_t step_size; /* the mean number of elements */
    size_t frame_bytes;
} measures;

/* False if some launch cannot be run in parts. */
static bool measure(const weft_sequence *sequence, measures *found) {
    int64_t size = 0;
    found->frame_bytes = 0;
    for (const weft_sequence_step *step = sequence->steps; step < sequence->steps + sequence->step_count; step++)
        for (uint32_t i = 0; i < step->count; i++) {
            const weft_executable *kernel = step->executables[i];
            if (step->launches[i]->axis_count > WEFT_OUTLINE_AXES)
                return false;
            for (int k = 0; k < kernel->outline->operand_count; k++)
                if (step->launches[i]->operands[k].seam_count > CPU_MOST_SEAMS)
                    return false;
            size += weft_loop_size(step->launches[i], 0);
            found->frame_bytes =
                kernel->most_frame_bytes > found->frame_bytes ? kernel->most_frame_bytes : found->frame_bytes;
        }
    found->step_size = size / sequence->step_count;
    return true;
}

void cpu_run_steps(weft_queue *queue, const weft_sequence *sequence, int first, int end) {
    for (const weft_sequence_step *step = sequence->steps + first; step < sequence->steps + end; step++)
        for (uint32_t i = 0; i < step->count; i++)
            cpu_run_reserved(queue, step->executables[i], step->launches[i]);
}

static uint32_t count_launches(const weft_sequence *sequence) {
    uint32_t count = 0;
    for (uint32_t step = 0; step < sequence->step_count; step++)
        count += sequence->steps[step].count;
    return count;
}

/* Where no schedule applies, a loop of small steps still gains by not going back to the runtime for each, so it is
 * never declined. Large steps are better left to the runtime, which can interrupt them, unless each has lost a copy.
 * One thread copies a face of a grid, and must fetch every element of it from the cache of another. */
static bool run_or_decline(weft_queue *queue, const weft_sequence *sequence, size_t frame_bytes, bool is_large) {
    weft_sequence *shorter = cpu_drop_redundant_copies(sequence);
    const weft_sequence *needed = shorter ? shorter : sequence;
    bool has_run =
        (is_large && cpu_run_tiled(queue, needed, frame_bytes)) || cpu_run_pointwise(queue, needed, frame_bytes);
    bool runs_steps =
        !has_run && (!is_large || count_launches(needed) + sequence->step_count <= count_launches(sequence));
    if (runs_steps)
        cpu_run_steps(queue, needed, 0, (int)needed->step_count);
    free(shorter);
    return has_run || runs_steps;
}

static void run_small_steps(void *context) {
    weft_queue *queue = context;
    run_or_decline(queue, queue->small_steps.sequence, queue->small_steps.frame_bytes, false);
}

/* Small steps take about as long to run as to build, so a worker may run them while the program builds the next. */
static weft_status take_sequence(weft_queue *queue, const weft_sequence *sequence, bool may_delegate) {
    measures found;
    if (!measure(sequence, &found) || (found.step_size < LARGE_STEP && sequence->step_count < LONG_SEQUENCE))
        return WEFT_ERROR_UNSUPPORTED;
    weft_status status = cpu_reserve_workspace(queue, found.frame_bytes * (size_t)queue->threads);
    if (status != WEFT_OK)
        return status;
    bool is_large = found.step_size >= LARGE_STEP;
    if (is_large || !may_delegate || found.step_size * sequence->step_count < WORTH_A_WORKER)
        return run_or_decline(queue, sequence, found.frame_bytes, is_large) ? WEFT_OK : WEFT_ERROR_UNSUPPORTED;
    queue->small_steps = (struct cpu_small_steps){sequence, found.frame_bytes};
    cpu_pool_delegate(queue->pool, run_small_steps, queue);
    return WEFT_OK;
}

weft_status cpu_run_sequence(weft_queue *queue, const weft_sequence *sequence) {
    return take_sequence(queue, sequence, false);
}

weft_status cpu_start_sequence(weft_queue *queue, const weft_sequence *sequence) {
    return take_sequence(queue, sequence, queue->threads > 1);
}
