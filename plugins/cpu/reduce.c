/* Reductions. If the lanes run along the reduced loop, they are combined with each other (`across`). If that loop is
 * serial, each lane has its own accumulator. */
#include "plugins/cpu/frame.h"
#include <string.h>

typedef struct reduction {
    const cpu_operation *operation;
    const cpu_typed_loops *loops;
    weft_fold fold;
    weft_dtype dtype; /* of what is combined */
    bool across, flushes;
    char *lanes;
    void *auxiliary;
    cpu_total *total;
    size_t step;
} reduction;

static inline reduction reduction_of(const cpu_frame *frame, int i) {
    const weft_instruction *instructions = frame->job->kernel->outline->instructions, *self = &instructions[i];
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    weft_dtype dtype = instructions[self->args[0]].dtype;
    const cpu_typed_loops *loops = frame->job->simd->typed[dtype];
    return (reduction){operation,
                       loops,
                       self->op,
                       dtype,
                       frame->job->schedule.loops[self->loop].has_lanes,
                       self->op == WEFT_FOLD_SUM && loops->flush_sums,
                       cpu_register(frame, operation->home),
                       cpu_register(frame, operation->auxiliary),
                       &frame->totals[operation->total],
                       (size_t)operation->bytes * CPU_CHUNK};
}

static void copy_to_lanes(const cpu_frame *frame, const reduction *of, cpu_block values) {
    if (values.step)
        memcpy(of->lanes, values.data, (size_t)frame->chunks * of->step);
    else
        of->operation->moves->fill(frame->chunks, of->lanes, values.data);
}

bool cpu_restart_sum(const cpu_frame *frame, int i, int64_t round) {
    if (round > 0 && round % CPU_FLUSH_ROUNDS == 0) {
        reduction of = reduction_of(frame, i);
        of.loops->flush_sums(frame->chunks, of.auxiliary, of.lanes, round == CPU_FLUSH_ROUNDS);
    }
    return round % CPU_FLUSH_ROUNDS == 0;
}

/* Gives the results of a tile of whole rows. */
static void reduce_rows(cpu_frame *frame, int i, const reduction *of, const char *values) {
    size_t bytes = of->operation->bytes;
    bool is_arg = weft_fold_is_arg(of->fold);
    frame->values[i] =
        is_arg ? (cpu_block){of->auxiliary, sizeof(int64_t) * CPU_CHUNK} : (cpu_block){of->lanes, of->step};
    if (of->loops->fold_rows[of->fold] && frame->width >= CPU_ROW_LANES && frame->width <= CPU_SHORT_ROW) {
        of->loops->fold_rows[of->fold](of->lanes, values, frame->rows, frame->width);
        return;
    }
    for (int64_t row = 0; row < frame->rows; row++, values += (size_t)frame->width * bytes) {
        of->total->position = -1;
        of->loops->fold[of->fold](of->total, values, frame->width, 0);
        if (is_arg)
            ((int64_t *)of->auxiliary)[row] = of->total->position;
        else
            memcpy(of->lanes + (size_t)row * bytes, &of->total->value, bytes);
    }
}

static void fold_across(cpu_frame *frame, int i, const reduction *of, const char *values, int64_t lanes, int64_t round,
                        int64_t position) {
    if (round == 0)
        of->total->position = -1;
    if (frame->job->schedule.rows_in_tiles)
        reduce_rows(frame, i, of, values);
    else
        of->loops->fold[of->fold](of->total, values, lanes, position);
}

void cpu_reduce(cpu_frame *frame, int i, cpu_block values, int64_t round, int64_t position) {
    reduction of = reduction_of(frame, i);
    if (of.across) {
        if (!values.step)
            copy_to_lanes(frame, &of, values);
        fold_across(frame, i, &of, values.step ? values.data : of.lanes, frame->lanes, round, position);
    } else if (round == 0 || (of.flushes && cpu_restart_sum(frame, i, round))) {
        copy_to_lanes(frame, &of, values);
        if (weft_fold_is_arg(of.fold))
            frame->job->simd->sized[3]->fill(frame->chunks, of.auxiliary, &position);
    } else if (weft_fold_is_arg(of.fold)) {
        of.loops->update_best[of.fold == WEFT_FOLD_ARGMAX](frame->chunks, of.lanes, of.auxiliary, &values, position);
    } else {
        of.operation->loop(frame->chunks, of.lanes, (cpu_block[]){{of.lanes, of.step}, values, values});
    }
}

void cpu_sum_across(cpu_frame *frame, int i, int64_t lanes, int64_t round) {
    reduction of = reduction_of(frame, i);
    fold_across(frame, i, &of, of.lanes, lanes, round, 0);
}

void cpu_reduced(cpu_frame *frame, int i, int64_t rounds) {
    reduction of = reduction_of(frame, i);
    cpu_block wide = {of.auxiliary, sizeof(int64_t) * CPU_CHUNK};
    if (of.across && weft_fold_is_arg(of.fold)) {
        cpu_set_uniform(frame, i, of.operation->auxiliary, frame->job->simd->sized[3], &of.total->position);
    } else if (of.across) {
        cpu_set_uniform(frame, i, of.operation->home, of.operation->moves, &of.total->value);
    } else {
        if (of.flushes && rounds > CPU_FLUSH_ROUNDS) {
            of.loops->flush_sums(frame->chunks, of.auxiliary, of.lanes, false);
            of.loops->cast_from[WEFT_F64](frame->chunks, of.lanes, (cpu_block[]){wide, wide, wide});
        }
        frame->values[i] = weft_fold_is_arg(of.fold) ? wide : (cpu_block){of.lanes, of.step};
    }
}

/* The partial results of this tile of loop 0: one cell, or one block of cells, for each part. */
typedef struct partials {
    char *values;
    int64_t *positions;
    int64_t cells, parts;
} partials;

static partials partials_of(const cpu_frame *frame, int i, const reduction *of) {
    const cpu_job *job = frame->job;
    char *region = job->partials + job->partial_cells * weft_partial_bytes(job->kernel->outline, i);
    int64_t cells = job->part_cells, first = job->first_cell + frame->row_tile * job->schedule.parts * cells;
    return (partials){region + first * of->operation->bytes,
                      weft_fold_is_arg(of->fold) ? (int64_t *)region + job->partial_cells + first : NULL, cells,
                      job->schedule.loops[job->kernel->outline->instructions[i].loop].parts};
}

void cpu_store_partial(cpu_frame *frame, int i) {
    reduction of = reduction_of(frame, i);
    partials to = partials_of(frame, i, &of);
    size_t count = of.across ? 1 : (size_t)frame->chunks * CPU_CHUNK;
    memcpy(to.values + frame->part * to.cells * of.operation->bytes, of.across ? (char *)&of.total->value : of.lanes,
           count * of.operation->bytes);
    if (weft_fold_is_arg(of.fold))
        memcpy(to.positions + frame->part * to.cells, of.across ? &of.total->position : of.auxiliary,
               count * sizeof(int64_t));
}

/* An arg-reduction first finds the part with the best value, and then takes the position that this part stored. */
void cpu_combine_partials(cpu_frame *frame, int i) {
    reduction of = reduction_of(frame, i);
    partials from = partials_of(frame, i, &of);
    int64_t *best = of.across ? &of.total->position : of.auxiliary;
    if (of.across) {
        of.total->position = -1;
        of.loops->fold[of.fold](of.total, from.values, from.parts, 0);
    }
    for (int64_t part = 0; !of.across && part < from.parts; part++)
        cpu_reduce(frame, i, (cpu_block){from.values + part * from.cells * of.operation->bytes, of.step}, part, part);
    for (int64_t lane = 0; weft_fold_is_arg(of.fold) && lane < frame->lanes; lane++)
        best[lane] = from.positions[best[lane] * from.cells + lane];
    cpu_reduced(frame, i, from.parts);
}
