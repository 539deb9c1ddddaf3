/* Walks a program's loops, and runs each instruction on a whole block of lanes. Recurses once for each nested loop. */
#include "plugins/cpu/chain/chain.h"
#include "plugins/cpu/frame.h"
#include <string.h>

static void run_loop(cpu_frame *frame, int loop);
static void run_rows(cpu_frame *frame, int loop);

static inline void compute(cpu_frame *frame, int i, const weft_instruction *instruction,
                           const cpu_operation *operation) {
    cpu_block args[3];
    args[0] = frame->values[instruction->args[0]];
    args[1] = instruction->arg_count > 1 ? frame->values[instruction->args[1]] : args[0];
    args[2] = instruction->arg_count > 2 ? frame->values[instruction->args[2]] : args[0];
    bool varies = (args[0].step | args[1].step | args[2].step) != 0;
    bool direct = varies && operation->store && !frame->job->schedule.streams && frame->lanes % CPU_CHUNK == 0;
    char *out = direct ? cpu_destination(frame, operation->store) : NULL;
    out = out ? out : cpu_register(frame, operation->home);
    const cpu_subexpression *common = varies ? cpu_subexpression_of(&frame->job->schedule, i) : NULL;
    if (common)
        out = cpu_saved_values(frame, common);
    if (!common || common->earlier == i)
        operation->loop(varies ? frame->chunks : 1, out, args);
    frame->values[i] = (cpu_block){out, varies ? (size_t)operation->bytes * CPU_CHUNK : 0};
}

static void check_index(cpu_frame *frame, int i, const weft_instruction *instruction, const cpu_operation *operation) {
    cpu_block args[] = {frame->values[instruction->args[0]], frame->values[instruction->args[1]]};
    int64_t *out = (int64_t *)cpu_register(frame, operation->home);
    bool varies = (args[0].step | args[1].step) != 0;
    int64_t bad = frame->job->simd->check(varies ? frame->lanes : 1, out, args);
    frame->values[i] = (cpu_block){(char *)out, varies ? sizeof *out * CPU_CHUNK : 0};
    weft_fault *fault = (weft_fault *)frame->job->launch->faults->data + frame->job->launch->fault_slot;
    if (bad >= 0 && __atomic_exchange_n(&fault->raised, 1, __ATOMIC_RELAXED) == 0) {
        fault->index = ((const int64_t *)args[0].data)[args[0].step ? bad : 0];
        fault->extent = ((const int64_t *)args[1].data)[args[1].step ? bad : 0];
    }
}

static void run_body(cpu_frame *frame, int loop, int64_t round, int64_t position) {
    const weft_executable *kernel = frame->job->kernel;
    const weft_outline *outline = kernel->outline;
    bool skips_epilogue = loop == 0 && frame->job->pass == CPU_PARTIAL;
    for (int i = outline->loops[loop].first, end = outline->loops[loop].end; i < end; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        const cpu_operation *operation = &kernel->operations[i];
        if (skips_epilogue && outline->in_epilogue[i])
            continue;
        if (operation->chain) {
            if (operation->chain->last == i)
                cpu_run_chain(frame, operation->chain, round);
            continue;
        }
        switch (instruction->code) {
        case WEFT_CODE_LOAD: cpu_load(frame, i); break;
        case WEFT_CODE_COORDINATE: cpu_coordinate(frame, i); break;
        case WEFT_CODE_GATHER: cpu_gather(frame, i); break;
        case WEFT_CODE_STORE: cpu_store(frame, i); break;
        case WEFT_CODE_INDEX: check_index(frame, i, instruction, operation); break;
        case WEFT_CODE_REDUCE: cpu_reduce(frame, i, frame->values[instruction->args[0]], round, position); break;
        case WEFT_CODE_SCALAR: break;
        case WEFT_CODE_LOOP:
            (frame->job->schedule.rows_in_tiles ? run_rows : run_loop)(frame, instruction->slot);
            i = outline->loops[instruction->slot].end;
            break;
        default: compute(frame, i, instruction, operation); break;
        }
    }
}

static void set_lanes(cpu_frame *frame, int axis, int row_axis, int64_t width, int64_t rows) {
    frame->axis = axis;
    frame->row_axis = row_axis;
    frame->width = width;
    frame->rows = rows;
    frame->lanes = width * rows;
    frame->chunks = (int64_t)((uint64_t)(frame->lanes + CPU_CHUNK - 1) / CPU_CHUNK);
}

/* Sets the lanes to the tile at the current coordinates, and returns the row-major number of its first lane. */
static int64_t enter_tile(cpu_frame *frame, int loop) {
    const weft_launch *launch = frame->job->launch;
    const cpu_tiling *tiling = &frame->job->schedule.loops[loop];
    int inner = weft_inner_axis(launch, loop), row_axis = tiling->row_axis;
    set_lanes(frame, inner, row_axis, weft_least(tiling->width, launch->extents[inner] - frame->coordinates[inner]),
              row_axis < 0 ? 1 : weft_least(tiling->rows, launch->extents[row_axis] - frame->coordinates[row_axis]));
    if (frame->job->schedule.cache_slots)
        memset(frame->is_cached, 0, (size_t)frame->job->schedule.cache_slots);
    int64_t position = 0;
    for (int axis = (int)launch->first_axis[loop]; axis <= inner; axis++)
        position = position * launch->extents[axis] + frame->coordinates[axis];
    return position;
}

static inline int64_t step_along(const cpu_tiling *tiling, int axis, int inner) {
    return axis == inner ? tiling->width : axis == tiling->row_axis ? tiling->rows : 1;
}

static inline bool is_abandoned(cpu_frame *frame) {
    enum { TILES_BETWEEN_POLLS = 32 };
    if (++frame->tiles_run % TILES_BETWEEN_POLLS == 0 && frame->worker == 0)
        cpu_poll_interrupt(&frame->job->watch);
    return cpu_is_abandoned(&frame->job->watch);
}

static void run_tiles(cpu_frame *frame, int loop, int64_t first, int64_t end) {
    const weft_launch *launch = frame->job->launch;
    const cpu_tiling *tiling = &frame->job->schedule.loops[loop];
    int outer = (int)launch->first_axis[loop], inner = weft_inner_axis(launch, loop);
    int64_t rest = first;
    for (int axis = inner; axis >= outer; axis--) {
        int64_t step = step_along(tiling, axis, inner), count = rest ? weft_divide_up(launch->extents[axis], step) : 1;
        frame->coordinates[axis] = rest ? rest % count * step : 0;
        rest = rest ? rest / count : 0;
    }
    for (int64_t tile = first; tile < end; tile++) {
        if (loop == 0)
            frame->row_tile = tile;
        run_body(frame, loop, tile - first, tiling->has_lanes ? enter_tile(frame, loop) : tile);
        if (is_abandoned(frame))
            return;
        for (int axis = inner; axis >= outer; axis--) {
            frame->coordinates[axis] += step_along(tiling, axis, inner);
            if (frame->coordinates[axis] < launch->extents[axis])
                break;
            frame->coordinates[axis] = 0;
        }
    }
}

/* Runs a loop for all the rows of the tile of loop 0 at once. */
static void run_rows(cpu_frame *frame, int loop) {
    const weft_executable *kernel = frame->job->kernel;
    const cpu_tiling *tiling = &frame->job->schedule.loops[loop];
    int64_t rows = frame->lanes;
    cpu_block outer[CPU_MOST_IMPORTS];
    for (int i = 0; i < kernel->import_count; i++) {
        const cpu_import *import = &kernel->imports[i];
        cpu_block *value = &frame->values[import->value];
        if (!(import->loops >> loop & 1) || !(outer[i] = *value).step)
            continue;
        char *lanes = frame->scratch + import->place * (frame->job->schedule.block + CPU_CHUNK);
        int earlier = 31 - __builtin_clz((import->loops & ((1U << loop) - 1)) | 1);
        if (earlier == 0 || frame->job->schedule.loops[earlier].width != tiling->width)
            frame->job->simd->sized[__builtin_ctzl(value->step / CPU_CHUNK)]->spread(
                lanes, value->data, &(cpu_patch){tiling->width, rows, 0, 1});
        value->data = lanes;
    }
    set_lanes(frame, weft_inner_axis(frame->job->launch, loop), tiling->row_axis, tiling->width, rows);
    run_body(frame, loop, 0, 0);
    set_lanes(frame, tiling->row_axis, -1, rows, 1);
    for (int i = 0; i < kernel->import_count; i++)
        if (kernel->imports[i].loops >> loop & 1)
            frame->values[kernel->imports[i].value] = outer[i];
}

static void run_loop(cpu_frame *frame, int loop) {
    const weft_outline *outline = frame->job->kernel->outline;
    const cpu_tiling *tiling = &frame->job->schedule.loops[loop];
    cpu_pass pass = outline->loops[loop].parent == 0 ? frame->job->pass : CPU_WHOLE;
    int64_t first = 0, end = tiling->tiles;
    if (pass == CPU_PARTIAL) {
        if (frame->part >= tiling->parts)
            return;
        first = cpu_share(tiling->tiles, tiling->parts, frame->part);
        end = cpu_share(tiling->tiles, tiling->parts, frame->part + 1);
    }
    if (pass != CPU_FINAL)
        run_tiles(frame, loop, first, end);
    cpu_run_deferred(frame);
    if (tiling->has_lanes)
        set_lanes(frame, 0, -1, 1, 1);
    for (int i = outline->loops[loop].end - 1; outline->instructions[i].code >= WEFT_CODE_REDUCE; i--) {
        if (outline->instructions[i].code != WEFT_CODE_REDUCE)
            continue;
        if (pass == CPU_FINAL)
            cpu_combine_partials(frame, i);
        else
            cpu_reduced(frame, i, end - first);
        if (pass == CPU_PARTIAL)
            cpu_store_partial(frame, i);
    }
}

/* Scalars are the same in all tiles, so they are set only once. */
static void set_scalars(cpu_frame *frame) {
    const weft_executable *kernel = frame->job->kernel;
    for (int i = 0; kernel->scalar_bytes > 0 && i < kernel->outline->instruction_count; i++) {
        const weft_instruction *instruction = &kernel->outline->instructions[i];
        if (instruction->code != WEFT_CODE_SCALAR)
            continue;
        char *chunk = frame->scalars + (size_t)kernel->operations[i].home * CPU_CHUNK;
        kernel->operations[i].moves->fill(1, chunk, &frame->job->launch->scalars[instruction->slot]);
        frame->values[i] = (cpu_block){chunk, 0};
    }
}

void cpu_interpret(cpu_frame *frame, int64_t first_tile, int64_t end_tile) {
    set_scalars(frame);
    for (uint32_t axis = 0; axis < frame->job->launch->axis_count; axis++)
        frame->coordinates[axis] = 0;
    set_lanes(frame, 0, -1, 1, 1);
    run_tiles(frame, 0, first_tile, end_tile);
}
