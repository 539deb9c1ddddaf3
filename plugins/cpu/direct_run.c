/* Runs a launch directly. Its last three axes are cut into boxes that no seam crosses, so that within a box each
 * operand is an address and three strides. Boxes are small enough that the edges which seams cut off are computed while
 * the rows beside them are in the cache. */
#include "plugins/cpu/direct.h"

enum { PLANES, ROWS, COLUMNS, BOX_AXES };
enum { BOX_SIZE = 4096, LEAST_BOX_ROWS = 32, SHORTEST_COPY = 8, SHORTEST_STREAMED = 256 };

typedef struct box {
    const cpu_direct *direct;
    const weft_executable *kernel;
    const weft_launch *launch;
    int inner; /* the launch's last axis */
    int64_t most[BOX_AXES], extents[BOX_AXES];
    int64_t coordinates[WEFT_OUTLINE_AXES]; /* of its first element */
} box;

/* An operand within a box. Its strides are in elements. */
typedef struct stream {
    char *data;
    int64_t strides[BOX_AXES];
} stream;

static inline stream stream_of(const box *part, int instruction) {
    const weft_instruction *access = &part->kernel->outline->instructions[instruction];
    if (access->code == WEFT_CODE_SCALAR)
        return (stream){(char *)&part->launch->scalars[access->slot], {0}};
    const weft_operand *operand = &part->launch->operands[access->slot];
    int inner = part->inner;
    int64_t position = operand->offset;
    for (int axis = 0; axis <= inner; axis++)
        position += part->coordinates[axis] * operand->strides[axis];
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
        position += part->coordinates[seam->axis] >= seam->from ? seam->jump : 0;
    return (stream){operand->buffer->data + position * part->kernel->operations[instruction].bytes,
                    {inner > 1 ? operand->strides[inner - 2] : 0, inner > 0 ? operand->strides[inner - 1] : 0,
                     operand->strides[inner]}};
}

/* The order in which a box is gone through. One call takes all of `along`, and is repeated over the other two axes. */
typedef struct order {
    int outer, middle, along;
} order;

static order going_along(int axis) {
    return (order){axis == PLANES ? ROWS : PLANES, axis == COLUMNS ? ROWS : COLUMNS, axis};
}

/* Among the axes up to `last`. */
static int longest_axis(const box *part, int last) {
    int longest = last;
    for (int axis = last - 1; axis >= 0; axis--)
        longest = part->extents[axis] > part->extents[longest] ? axis : longest;
    return longest;
}

static char *start_of_call(const stream *own, order axes, int64_t outer, int64_t middle, int64_t bytes) {
    return own->data + (outer * own->strides[axes.outer] + middle * own->strides[axes.middle]) * bytes;
}

static void move_box(const box *part) {
    const cpu_operation *store = &part->kernel->operations[1];
    stream from = stream_of(part, 0), to = stream_of(part, 1);
    order axes = going_along(part->extents[COLUMNS] >= SHORTEST_COPY ? COLUMNS : longest_axis(part, COLUMNS));
    for (int64_t outer = 0; outer < part->extents[axes.outer]; outer++)
        for (int64_t middle = 0; middle < part->extents[axes.middle]; middle++) {
            char *source = start_of_call(&from, axes, outer, middle, store->bytes);
            char *target = start_of_call(&to, axes, outer, middle, store->bytes);
            if (source != target || from.strides[axes.along] != to.strides[axes.along])
                store->moves->copy(target, to.strides[axes.along], source, from.strides[axes.along],
                                   part->extents[axes.along]);
        }
}

/* The first lane of a row at which all results begin a cache line; -1 if there is none. */
static int64_t first_aligned(const cpu_chain *chain, const cpu_row_streams *all, size_t bytes) {
    size_t ahead = 0;
    for (int i = 0; i < chain->output_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the caller has set each output. */
        size_t own = -(uintptr_t)all->streams[CPU_CHAIN_INPUTS + i].data % WEFT_LINE_BYTES;
        if (i > 0 && own != ahead)
            return -1;
        ahead = own;
    }
    return ahead % bytes == 0 ? (int64_t)(ahead / bytes) : -1;
}

static void stream_row(const box *part, cpu_row_streams *all, size_t bytes) {
    const cpu_chain *chain = part->kernel->only_chain;
    int64_t width = part->extents[COLUMNS];
    all->first = first_aligned(chain, all, bytes);
    if (all->first != 0)
        part->direct->code->runs[CPU_WHOLE_ROUNDS](1, all->first < 0 ? width : weft_most(all->first, chain->lanes),
                                                   all);
    if (all->first >= 0)
        part->direct->streaming->runs[CPU_WHOLE_ROUNDS](1, width, all);
}

/* The number, among the streams of the code, of a chain's input or output `i`. The inputs are counted first. */
static int stream_number(const cpu_chain *chain, int i) {
    return i < chain->input_count ? i : CPU_CHAIN_INPUTS + i - chain->input_count;
}

/* Whether all of a chain's `count` streams but its scalars have this stride on an axis. */
static bool are_in_step(const weft_executable *kernel, const stream *streams, int count, int axis, int64_t stride) {
    const cpu_chain *chain = kernel->only_chain;
    for (int i = 0; i < count; i++)
        if (streams[i].strides[axis] != stride &&
            (i >= chain->input_count || kernel->outline->instructions[chain->inputs[i]].code != WEFT_CODE_SCALAR))
            return false;
    return true;
}

/* Vector code takes the columns and one more axis in a call, and code for one lane takes any one axis. Stores that
 * bypass the cache are aligned row by row. */
static void compute_box(const box *part) {
    const weft_executable *kernel = part->kernel;
    const cpu_chain *chain = kernel->only_chain;
    int64_t width = part->extents[COLUMNS], bytes = kernel->operations[chain->outputs[0].value].bytes;
    cpu_row_form form = cpu_row_form_for(part->direct, kernel, width);
    bool bypasses_cache = part->direct->streaming && width >= SHORTEST_STREAMED;
    order axes = going_along(bypasses_cache ? COLUMNS : longest_axis(part, form == CPU_ONE_LANE ? COLUMNS : ROWS));
    int64_t middles = bypasses_cache || form == CPU_ONE_LANE ? part->extents[axes.middle] : 1;
    int count = chain->input_count + chain->output_count;
    stream streams[CPU_STREAMS];
    cpu_row_streams all;
    for (int i = 0; i < count; i++) {
        streams[i] = stream_of(part, i < chain->input_count
                                         ? chain->inputs[i]
                                         : kernel->operations[chain->outputs[i - chain->input_count].value].store);
        all.streams[stream_number(chain, i)].data = streams[i].data;
        all.streams[stream_number(chain, i)].step = streams[i].strides[axes.along] * bytes;
    }
    if (form == CPU_ONE_LANE && part->extents[axes.along] > 1) {
        all.common_stride = stream_of(part, kernel->operations[chain->outputs[0].value].store).strides[axes.along];
        form = are_in_step(kernel, streams, count, axes.along, all.common_stride) ? CPU_ONE_LANE_IN_STEP : form;
    }
    for (int64_t outer = 0; outer < part->extents[axes.outer]; outer++)
        for (int64_t middle = 0; middle < middles; middle++) {
            for (int i = 0; outer + middle > 0 && i < count; i++)
                all.streams[stream_number(chain, i)].data = start_of_call(&streams[i], axes, outer, middle, bytes);
            if (bypasses_cache)
                stream_row(part, &all, (size_t)bytes);
            else
                part->direct->code->runs[form](part->extents[axes.along], width, &all);
        }
}

/* Where the stretch of `axis` that starts at the box's coordinate ends: at a seam, or else at `end`. */
static int64_t end_of_stretch(const box *part, int axis, int64_t end) {
    const weft_operand *operands = part->launch->operands;
    for (const weft_operand *operand = operands; operand < operands + part->kernel->outline->operand_count; operand++)
        for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
            end = seam->axis == axis && seam->from > part->coordinates[axis] ? weft_least(end, seam->from) : end;
    return end;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis. */
static void run_axis(box *part, int axis, int64_t first, int64_t end) {
    int own = axis - part->inner + COLUMNS;
    for (int64_t next; first < end; first = next) {
        part->coordinates[axis] = first;
        next = own < 0 ? first + 1 : first + weft_least(end - first, part->most[own]);
        if (part->direct->has_seams)
            next = end_of_stretch(part, axis, next);
        if (own >= 0)
            part->extents[own] = next - first;
        if (own < COLUMNS)
            run_axis(part, axis + 1, 0, part->launch->extents[axis + 1]);
        else
            (part->direct->code ? compute_box : move_box)(part);
    }
}

void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end) {
    box part;
    part.direct = direct;
    part.kernel = kernel;
    part.launch = launch;
    int inner = part.inner = weft_inner_axis(launch, 0);
    for (int axis = 0; axis < BOX_AXES; axis++) {
        part.extents[axis] = 1;
        part.most[axis] = INT64_MAX;
    }
    if (inner > 0 && weft_loop_size(launch, 0) > BOX_SIZE) {
        int64_t rows = BOX_SIZE / launch->extents[inner];
        part.most[ROWS] = weft_most(rows, LEAST_BOX_ROWS);
        part.most[PLANES] = weft_most(rows / launch->extents[inner - 1], 1);
    }
    run_axis(&part, 0, first, end);
}
