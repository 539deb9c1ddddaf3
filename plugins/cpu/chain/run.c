/* Points a chain's streams at this tile's blocks, and runs its code. */
#include "plugins/cpu/chain/chain.h"
#include "plugins/cpu/frame.h"

#include <string.h>

enum {
    ACCUMULATOR_LANES = CPU_LONGEST_BLOCK / CPU_FLUSH_ROUNDS,
    WORTH_TRIMMING = 256 /* lanes */
};

/* One run of a chain. */
typedef struct pass {
    cpu_stream *streams;
    uint64_t varying; /* a bit for each input */
    int variant;
    int64_t first, end; /* the lanes of the main pass; run_edge does the others */
} pass;

/* A sum starts from -0, which changes no value. */
static const char *negative_zeros(int bytes) {
#define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
    static _Alignas(WEFT_LINE_BYTES) const float singles[] = {FOUR_TIMES(FOUR_TIMES(-0.0F, -0.0F))};
    static _Alignas(WEFT_LINE_BYTES) const double doubles[] = {FOUR_TIMES(FOUR_TIMES(-0.0))};
    return bytes == sizeof(float) ? (const char *)singles : (const char *)doubles;
}

static bool sums_across(const cpu_frame *frame, int value) {
    const weft_instruction *instruction = &frame->job->kernel->outline->instructions[value];
    return instruction->code == WEFT_CODE_REDUCE && frame->job->schedule.loops[instruction->loop].has_lanes;
}

/* Whether a sum across the lanes uses a short accumulator. Lane n of the tile is then added to lane n %
 * ACCUMULATOR_LANES of the accumulator. A tile of 4,096 lanes thus leaves 256 sums of 16 values each for
 * cpu_sum_across to add up, where it would otherwise leave all 4,096 values. */
static bool wraps_accumulator(const cpu_frame *frame) {
    return frame->lanes % CPU_CHUNK == 0 && frame->lanes > 2 * ACCUMULATOR_LANES && !frame->job->schedule.rows_in_tiles;
}

static void point(cpu_stream *stream, const char *data, size_t mask) {
    stream->data = data;
    stream->mask = mask;
}

/* Points a stream at the accumulator that a sum adds to in this round, or at zeros if the sum starts afresh. */
static void point_at_sum(cpu_stream *stream, const cpu_frame *frame, int value, int64_t round) {
    const cpu_operation *operation = &frame->job->kernel->operations[value];
    char *lanes = cpu_register(frame, operation->home);
    bool across = sums_across(frame, value);
    if (across && wraps_accumulator(frame)) {
        operation->moves->fill(ACCUMULATOR_LANES / CPU_CHUNK, lanes, negative_zeros(operation->bytes));
        point(stream, lanes, ACCUMULATOR_LANES - 1);
    } else if (across || cpu_restart_sum(frame, value, round)) {
        point(stream, negative_zeros(operation->bytes), 0);
    } else {
        point(stream, lanes, SIZE_MAX);
    }
}

static void set_inputs(const cpu_frame *frame, const cpu_chain *chain, int64_t round, pass *run) {
    static const ptrdiff_t no_offsets[CPU_LONGEST_BLOCK / CPU_CHUNK];
    const weft_executable *kernel = frame->job->kernel;
    const cpu_schedule *schedule = &frame->job->schedule;
    for (int i = 0; i < chain->input_count; i++) {
        int value = chain->inputs[i], slot = kernel->outline->instructions[value].slot;
        const cpu_block *block = &frame->values[value];
        bool is_sum = kernel->operations[value].chain == chain;
        bool is_strided = kernel->operations[value].may_be_strided && frame->is_strided[slot];
        int64_t prefetch_distance = schedule->prefetches && kernel->operations[value].may_be_strided && block->step
                                        ? schedule->prefetch_distances[slot]
                                        : 0;
        cpu_stream *stream = &run->streams[i];
        if (is_sum)
            point_at_sum(stream, frame, value, round);
        else
            point(stream, block->data, block->step ? SIZE_MAX : 0);
        stream->chunk_offsets = is_strided ? cpu_chunk_offsets(frame, slot) : no_offsets;
        stream->prefetch_distance = prefetch_distance;
        run->variant |= (is_strided ? CPU_STRIDED_LOADS : 0) | (prefetch_distance ? CPU_PREFETCHING : 0);
        run->varying |= (uint64_t)(is_sum || block->step) << i;
    }
}

static char *destination(const cpu_frame *frame, const cpu_chain_output *output, const pass *run) {
    int store = frame->job->kernel->operations[output->value].store;
    return store && output->needs & run->varying ? cpu_destination(frame, store) : NULL;
}

/* Stores that bypass the cache must be aligned to a cache line. Returns the first lane at which all results are
 * aligned, or -1 if they cannot be streamed. Starting past lane 0 computes some lanes twice and shifts the chunks,
 * so it is ruled out if the chain has an output that is not a result, or has strided loads, whose offsets are for
 * unshifted chunks. */
static int64_t first_streamed(const cpu_frame *frame, const cpu_chain *chain, const pass *run) {
    int64_t first = -1;
    bool may_shift = !(run->variant & CPU_STRIDED_LOADS) && frame->lanes >= WORTH_TRIMMING;
    for (const cpu_chain_output *output = chain->outputs; output < chain->outputs + chain->output_count; output++) {
        may_shift &= output->is_result;
        if (!output->is_result)
            continue;
        char *memory = destination(frame, output, run);
        size_t bytes = frame->job->kernel->operations[output->value].bytes,
               ahead = -(uintptr_t)memory % WEFT_LINE_BYTES;
        if (!memory || ahead % bytes != 0 || (first >= 0 && (size_t)first * bytes != ahead))
            return -1;
        first = (int64_t)(ahead / bytes);
    }
    return first == 0 || may_shift ? first : -1;
}

static void set_outputs(cpu_frame *frame, const cpu_chain *chain, pass *run) {
    const cpu_schedule *schedule = &frame->job->schedule;
    bool is_whole = frame->lanes % CPU_CHUNK == 0;
    int64_t first = !is_whole && frame->lanes < WORTH_TRIMMING ? -1
                    : schedule->streams                        ? first_streamed(frame, chain, run)
                                                               : 0;
    run->variant |= schedule->streams && first >= 0 ? CPU_STREAMING : 0;
    run->end = run->varying ? frame->chunks * CPU_CHUNK : CPU_CHUNK;
    for (int i = 0; i < chain->output_count; i++) {
        const cpu_chain_output *output = &chain->outputs[i];
        const cpu_operation *operation = &frame->job->kernel->operations[output->value];
        bool varies = output->needs & run->varying;
        bool direct = first >= 0 && (output->is_result || (is_whole && !schedule->streams));
        const cpu_subexpression *common =
            varies && operation->is_recomputed ? cpu_subexpression_of(schedule, output->value) : NULL;
        char *memory = common ? cpu_saved_values(frame, common) : direct ? destination(frame, output, run) : NULL;
        if (memory && !common) {
            run->first = first;
            run->end = first + ((frame->lanes - first) & -CPU_CHUNK);
        }
        cpu_stream *stream = &run->streams[CPU_CHAIN_INPUTS + i];
        stream->data = memory ? memory : cpu_register(frame, operation->home);
        stream->mask = !varies                                                         ? CPU_CHUNK - 1
                       : sums_across(frame, output->value) && wraps_accumulator(frame) ? ACCUMULATOR_LANES - 1
                                                                                       : SIZE_MAX;
        frame->values[output->value] = (cpu_block){stream->data, varies ? (size_t)operation->bytes * CPU_CHUNK : 0};
    }
}

/* Computes the lanes from `first` to `end`, at an edge of the tile, which do not fill whole chunks. The code can
 * only write whole chunks, so the results go to registers, and just these lanes are copied to memory. */
static void run_edge(const cpu_frame *frame, const cpu_chain *chain, const pass *run, int64_t first, int64_t end) {
    cpu_stream *outputs = run->streams + CPU_CHAIN_INPUTS;
    const cpu_operation *operations = frame->job->kernel->operations;
    for (int i = 0; i < chain->output_count; i++)
        if (chain->outputs[i].is_result)
            outputs[i].data = cpu_register(frame, operations[chain->outputs[i].value].home);
    chain->code.passes[run->variant & CPU_STRIDED_LOADS]((size_t)(first & -CPU_CHUNK),
                                                         (size_t)((end + CPU_CHUNK - 1) & -CPU_CHUNK), run->streams);
    for (int i = 0; i < chain->output_count; i++) {
        char *memory = (char *)frame->values[chain->outputs[i].value].data;
        int64_t bytes = operations[chain->outputs[i].value].bytes;
        if (memory != outputs[i].data)
            memcpy(memory + first * bytes, outputs[i].data + first * bytes, (size_t)((end - first) * bytes));
        outputs[i].data = memory;
    }
}

/* Whether this round may wait, to run together with the next ones. A serial loop, such as a sum down the columns of
 * a matrix, reads memory faster with CPU_JAM rows in flight than with one. A round cannot wait if one of its loads
 * was copied into a register, since the next round would overwrite that. Uniform loads are safe, because each
 * deferred round puts them in a different chunk of the register. */
static bool can_defer(const cpu_frame *frame, const cpu_chain *chain, const pass *run) {
    const weft_executable *kernel = frame->job->kernel;
    int loop = kernel->outline->instructions[chain->last].loop;
    if (!chain->code.jammed || frame->job->schedule.loops[loop].has_lanes || frame->chunks < CPU_JAM ||
        run->variant & CPU_STRIDED_LOADS)
        return false;
    for (int i = 0; i < chain->input_count; i++) {
        const weft_instruction *input = &kernel->outline->instructions[chain->inputs[i]];
        const cpu_block *value = &frame->values[chain->inputs[i]];
        if (input->code == WEFT_CODE_LOAD && input->loop == loop && value->step &&
            value->data == cpu_register(frame, kernel->operations[chain->inputs[i]].home))
            return false;
    }
    return true;
}

void cpu_run_deferred(cpu_frame *frame) {
    if (frame->deferred_rounds == 0)
        return;
    const cpu_code *code = &frame->deferred_chain->code;
    size_t lanes = (size_t)frame->chunks * CPU_CHUNK;
    if (frame->deferred_rounds == CPU_JAM)
        code->jammed(0, lanes, frame->streams[0]);
    else
        for (int round = 0; round < frame->deferred_rounds; round++)
            code->passes[0](0, lanes, frame->streams[round]);
    frame->deferred_rounds = 0;
}

/* If an earlier stage saved the chain's only output, uses that and returns true. A stage saves only tiles that are
 * not uniform. The loads of a common subexpression have no seams, so if the last tile of that stage was saved, all
 * were. */
static bool reuse_saved(cpu_frame *frame, const cpu_chain *chain) {
    const cpu_operation *operation = &frame->job->kernel->operations[chain->last];
    const cpu_subexpression *common =
        operation->is_recomputation ? cpu_subexpression_of(&frame->job->schedule, chain->last) : NULL;
    if (!common || common->later != chain->last || chain->output_count > 1 || !frame->values[common->earlier].step)
        return false;
    frame->values[chain->last] = (cpu_block){cpu_saved_values(frame, common), (size_t)operation->bytes * CPU_CHUNK};
    return true;
}

/* If the chain only sums short rows, its code would merely copy them. Then reduces the rows in place and returns
 * true. */
static bool sum_in_place(cpu_frame *frame, const cpu_chain *chain) {
    const weft_instruction *instructions = frame->job->kernel->outline->instructions;
    int term = instructions[chain->last].args[0];
    if (!frame->job->schedule.rows_in_tiles || instructions[chain->last].code != WEFT_CODE_REDUCE ||
        chain->output_count > 1 || chain->inputs[0] != term ||
        (instructions[term].code == WEFT_CODE_LOAD && frame->is_strided[instructions[term].slot]))
        return false;
    cpu_reduce(frame, chain->last, frame->values[term], 0, 0);
    return true;
}

void cpu_run_chain(cpu_frame *frame, const cpu_chain *chain, int64_t round) {
    if (reuse_saved(frame, chain) || sum_in_place(frame, chain))
        return;
    pass run = {.streams = frame->streams[frame->deferred_rounds]};
    set_inputs(frame, chain, round, &run);
    set_outputs(frame, chain, &run);
    if (can_defer(frame, chain, &run)) {
        frame->deferred_chain = chain;
        frame->deferred_rounds++;
        if (round % CPU_JAM == CPU_JAM - 1) /* so no round is waiting when sums are flushed */
            cpu_run_deferred(frame);
        return;
    }
    cpu_run_deferred(frame);
    if (run.first > 0)
        run_edge(frame, chain, &run, 0, run.first);
    chain->code.passes[run.variant]((size_t)run.first, (size_t)run.end, run.streams);
    if (run.varying && run.end < frame->lanes)
        run_edge(frame, chain, &run, run.end, frame->lanes);
    for (int i = 0; i < chain->output_count; i++)
        if (sums_across(frame, chain->outputs[i].value))
            cpu_sum_across(frame, chain->outputs[i].value, wraps_accumulator(frame) ? ACCUMULATOR_LANES : frame->lanes,
                           round);
}
