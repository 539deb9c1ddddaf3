/* Moves data between memory and blocks of lanes. A block that is contiguous in memory is read in place. */
#include "plugins/cpu/frame.h"
#include <string.h>

static inline const weft_operand *operand_of(const cpu_frame *frame, int i) {
    return &frame->job->launch->operands[frame->job->kernel->outline->instructions[i].slot];
}

/* The position of the tile's first lane, ignoring seams. Axes of loops that are not running have stride 0. */
static inline int64_t position_of(const cpu_frame *frame, const weft_operand *operand) {
    int64_t position = operand->offset;
    for (uint32_t axis = 0; axis < frame->job->launch->axis_count; axis++)
        position += frame->coordinates[axis] * operand->strides[axis];
    return position;
}

static inline cpu_patch patch_of(const cpu_frame *frame, const weft_operand *operand) {
    return (cpu_patch){frame->width, frame->rows, operand->strides[frame->axis],
                       frame->rows > 1 ? operand->strides[frame->row_axis] : 0};
}

static inline bool is_uniform(const cpu_patch *patch) {
    return (patch->stride == 0 || patch->width == 1) && patch->row_stride == 0;
}

static inline bool is_contiguous(const cpu_patch *patch) {
    return (patch->stride == 1 || patch->width == 1) && (patch->rows == 1 || patch->row_stride == patch->width);
}

void cpu_set_uniform(cpu_frame *frame, int i, uint32_t home, const cpu_sized_loops *moves, const void *element) {
    size_t chunk = (size_t)frame->job->kernel->operations[i].bytes * CPU_CHUNK;
    char *lanes = cpu_register(frame, home) + (size_t)frame->deferred_rounds * chunk;
    moves->fill(1, lanes, element);
    frame->values[i] = (cpu_block){lanes, 0};
}

/* Returns the sum of the seams' jumps that apply at the lane (`row`, `column`) of the tile. Also shrinks `run`,
 * which starts at that lane, so that it ends before the next seam. */
static int64_t jumps_at(const cpu_frame *frame, const weft_operand *operand, int64_t row, int64_t column,
                        cpu_patch *run) {
    int64_t jumps = 0;
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++) {
        bool on_columns = seam->axis == frame->axis, on_rows = seam->axis == frame->row_axis;
        int64_t ahead = seam->from - frame->coordinates[seam->axis] - (on_columns ? column : on_rows ? row : 0);
        if (ahead <= 0)
            jumps += seam->jump;
        else if (on_columns)
            run->width = weft_least(run->width, ahead);
        else if (on_rows)
            run->rows = weft_least(run->rows, ahead);
    }
    return jumps;
}

/* Sets up a strided load, so that a chain reads the rows of `run` without a copy. A chunk that lies wholly within
 * one row gets an offset that leads from its place in the register to its data in memory. A chunk that straddles
 * rows is copied into the register, and gets offset 0. With rows of 144 lanes, for example, chunks 0 to 3 are read
 * in place, and chunk 4 is put together from 16 lanes of each of the first two rows. */
static void map_chunks(ptrdiff_t *offsets, char *lanes, int64_t lane, int64_t pitch, const char *memory,
                       const cpu_patch *run, int64_t bytes) {
    for (int64_t row = 0; row < run->rows; row++, lane += pitch, memory += run->row_stride * bytes) {
        int64_t end = lane + run->width, first = weft_least((lane + CPU_CHUNK - 1) & -CPU_CHUNK, end);
        int64_t last = weft_most(end & -CPU_CHUNK, first);
        ptrdiff_t offset = (ptrdiff_t)((uintptr_t)memory - (uintptr_t)(lanes + lane * bytes));
        for (int64_t chunk = first / CPU_CHUNK; chunk < last / CPU_CHUNK; chunk++)
            offsets[chunk] = offset;
        if (lane < first) {
            memcpy(lanes + lane * bytes, memory, (size_t)((first - lane) * bytes));
            offsets[lane / CPU_CHUNK] = 0;
        }
        if (last < end) {
            memcpy(lanes + last * bytes, memory + (last - lane) * bytes, (size_t)((end - last) * bytes));
            offsets[last / CPU_CHUNK] = 0;
        }
    }
}

/* Reads a tile in rectangles that no seam crosses. */
static void read_runs(cpu_frame *frame, int i, bool strided_loads) {
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const weft_operand *operand = operand_of(frame, i);
    int slot = frame->job->kernel->outline->instructions[i].slot;
    char *lanes = cpu_register(frame, operation->home);
    int64_t first = position_of(frame, operand);
    cpu_patch whole = patch_of(frame, operand), run = whole;
    for (int64_t row = 0; row < whole.rows; row += run.rows)
        for (int64_t column = 0; column < whole.width; column += run.width) {
            run.rows = whole.rows - row;
            run.width = whole.width - column;
            int64_t position =
                first + row * whole.row_stride + column * whole.stride + jumps_at(frame, operand, row, column, &run);
            const char *memory = operand->buffer->data + position * operation->bytes;
            int64_t lane = row * whole.width + column;
            if (strided_loads)
                map_chunks(cpu_chunk_offsets(frame, slot), lanes, lane, whole.width, memory, &run, operation->bytes);
            else
                operation->moves->read(lanes + lane * operation->bytes, whole.width, memory, &run);
        }
    frame->is_strided[slot] = strided_loads;
    frame->values[i] = (cpu_block){lanes, (size_t)operation->bytes * CPU_CHUNK};
}

/* Which of its cached blocks a load needs now. It has one for each point on the serial axes where its stride is not
 * 0. */
static int cache_slot(const cpu_frame *frame, int i, const weft_operand *operand) {
    const weft_outline *outline = frame->job->kernel->outline;
    const weft_launch *launch = frame->job->launch;
    int64_t slot = 0;
    for (int loop = outline->instructions[i].loop; !frame->job->schedule.loops[loop].has_lanes;
         loop = outline->loops[loop].parent)
        for (uint32_t axis = launch->first_axis[loop]; axis < launch->first_axis[loop + 1]; axis++)
            if (operand->strides[axis] != 0)
                slot = slot * launch->extents[axis] + frame->coordinates[axis];
    return (int)slot;
}

static void read_into_lanes(cpu_frame *frame, int i, const char *memory, const cpu_patch *patch) {
    const cpu_schedule *schedule = &frame->job->schedule;
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const cpu_load_cache *cache = &schedule->load_caches[frame->job->kernel->outline->instructions[i].slot];
    char *lanes = cpu_register(frame, operation->home);
    bool ready = false;
    if (schedule->cache_slots && cache->count) {
        int slot = cache_slot(frame, i, operand_of(frame, i));
        lanes = frame->scratch + cache->start + (size_t)(slot * schedule->block * operation->bytes);
        ready = frame->is_cached[cache->first + slot];
        frame->is_cached[cache->first + slot] = true;
    }
    if (!ready && patch->stride == 0 && lanes == cpu_register(frame, operation->home))
        operation->moves->spread(lanes, memory, patch);
    else if (!ready)
        operation->moves->read(lanes, patch->width, memory, patch);
    frame->values[i] = (cpu_block){lanes, (size_t)operation->bytes * CPU_CHUNK};
}

/* Handles a load that is broadcast over the rows of a tile, and returns false for any other. The block is read again
 * only if its position has changed since the last tile. */
static bool repeat(cpu_frame *frame, int i, int64_t position, const char *memory) {
    const cpu_schedule *schedule = &frame->job->schedule;
    const weft_instruction *load = &frame->job->kernel->outline->instructions[i];
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const cpu_tiling *tiling = &schedule->loops[load->loop];
    if (!schedule->repeats || !schedule->load_caches[load->slot].repeats || frame->width != tiling->width)
        return false;
    char *lanes = frame->scratch + schedule->load_caches[load->slot].start;
    if (frame->repeated[load->slot] != position)
        operation->moves->read(
            lanes, tiling->width, memory,
            &(cpu_patch){tiling->width, tiling->rows, operand_of(frame, i)->strides[frame->axis], 0});
    frame->repeated[load->slot] = position;
    frame->values[i] = (cpu_block){lanes, (size_t)operation->bytes * CPU_CHUNK};
    return true;
}

void cpu_load(cpu_frame *frame, int i) {
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const weft_operand *operand = operand_of(frame, i);
    size_t step = (size_t)operation->bytes * CPU_CHUNK;
    int64_t position = position_of(frame, operand);
    cpu_patch patch = patch_of(frame, operand);
    bool strided_loads =
        frame->job->schedule.strided_loads && operation->may_be_strided && patch.stride == 1 &&
        !(frame->job->schedule.rows_in_tiles && frame->job->kernel->outline->instructions[i].loop == 0);
    frame->is_strided[frame->job->kernel->outline->instructions[i].slot] = false;
    if (operand->seam_count > 0) {
        position += jumps_at(frame, operand, 0, 0, &patch);
        if (patch.width * patch.rows < frame->lanes) {
            read_runs(frame, i, strided_loads);
            return;
        }
    }
    size_t start = (size_t)position * operation->bytes;
    const char *memory = operand->buffer->data + start;
    if (is_uniform(&patch))
        cpu_set_uniform(frame, i, operation->home, operation->moves, memory);
    else if (is_contiguous(&patch) && start + (size_t)frame->chunks * step <= operand->buffer->readable)
        frame->values[i] = (cpu_block){memory, step};
    else if (!(strided_loads && frame->width % CPU_CHUNK == 0) && repeat(frame, i, position, memory))
        return;
    else if (strided_loads)
        read_runs(frame, i, true);
    else
        read_into_lanes(frame, i, memory, &patch);
}

void cpu_coordinate(cpu_frame *frame, int i) {
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const weft_operand *operand = operand_of(frame, i);
    int64_t position = position_of(frame, operand), *lanes = (int64_t *)cpu_register(frame, operation->home);
    cpu_patch patch = patch_of(frame, operand);
    if (is_uniform(&patch)) {
        cpu_set_uniform(frame, i, operation->home, operation->moves, &position);
    } else {
        frame->job->simd->count(lanes, position, &patch);
        frame->values[i] = (cpu_block){(char *)lanes, sizeof *lanes * CPU_CHUNK};
    }
}

void cpu_gather(cpu_frame *frame, int i) {
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const weft_operand *operand = operand_of(frame, i);
    cpu_block positions = frame->values[frame->job->kernel->outline->instructions[i].args[0]];
    char *lanes = cpu_register(frame, operation->home);
    operation->moves->gather(positions.step ? frame->lanes : CPU_CHUNK, lanes, operand->buffer->data, operand->length,
                             (const int64_t *)positions.data);
    frame->values[i] = (cpu_block){lanes, positions.step ? (size_t)operation->bytes * CPU_CHUNK : 0};
}

char *cpu_destination(const cpu_frame *frame, int i) {
    const weft_operand *operand = operand_of(frame, i);
    cpu_patch patch = patch_of(frame, operand);
    bool is_put_off = frame->job->pass == CPU_PARTIAL && frame->job->kernel->outline->in_epilogue[i];
    if (is_put_off || !is_contiguous(&patch))
        return NULL;
    return operand->buffer->data + position_of(frame, operand) * frame->job->kernel->operations[i].bytes;
}

void cpu_store(cpu_frame *frame, int i) {
    enum { STREAMED_ROW = 128 };
    const cpu_operation *operation = &frame->job->kernel->operations[i];
    const weft_operand *operand = operand_of(frame, i);
    cpu_block value = frame->values[frame->job->kernel->outline->instructions[i].args[0]];
    char *memory = operand->buffer->data + position_of(frame, operand) * operation->bytes;
    if (value.data == memory)
        return;
    if (!value.step && frame->chunks > 1) {
        operation->moves->fill(frame->chunks, cpu_register(frame, operation->home), value.data);
        value.data = cpu_register(frame, operation->home);
    }
    cpu_patch patch = patch_of(frame, operand);
    if (is_contiguous(&patch))
        patch = (cpu_patch){frame->lanes, 1, 1, 0};
    size_t row_bytes = (size_t)patch.width * operation->bytes;
    if (frame->job->schedule.streams && patch.stride == 1 && row_bytes >= STREAMED_ROW)
        for (int64_t row = 0; row < patch.rows; row++)
            frame->job->simd->stream(memory + row * patch.row_stride * operation->bytes,
                                     value.data + (size_t)row * row_bytes, row_bytes);
    else
        operation->moves->write(memory, value.data, &patch);
}
