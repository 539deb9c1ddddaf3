#include "plugins/cpu/direct.h"

#include "plugins/cpu/chain/chain.h"

/* Each row costs a call, so shorter ones do better side by side in a block, unless they are few. */
enum { SHORT_ROW = 24, FEW_ROWS = 16 };

/* Strided or narrow parts are gathered so many lanes at a time, which suits an edge but not a large launch. */
enum { GATHERED_LANES = 32, MOST_GATHERED = 512 };

static bool is_row_chain(const weft_executable *kernel) {
    const weft_outline *outline = kernel->outline;
    const cpu_chain *chain = kernel->only_chain;
    int stores = 0, bytes = kernel->operations[chain->outputs[0].value].bytes;
    for (int i = 0; i < outline->instruction_count; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        stores += instruction->code == WEFT_CODE_STORE;
        if (instruction->code == WEFT_CODE_COORDINATE)
            return false;
    }
    for (int i = 0; i < chain->input_count; i++)
        if (kernel->operations[chain->inputs[i]].bytes != bytes)
            return false;
    for (int i = 0; i < chain->output_count; i++)
        if (!chain->outputs[i].is_result)
            return false;
    return stores == chain->output_count;
}

cpu_direct_kind cpu_direct_kind_of(const weft_executable *kernel) {
    const weft_outline *outline = kernel->outline;
    if (outline->loop_count > 1)
        return CPU_INDIRECT;
    if (outline->instruction_count == 2 && outline->instructions[0].code != WEFT_CODE_COORDINATE)
        return outline->instructions[0].code == WEFT_CODE_LOAD ? CPU_DIRECT_COPY : CPU_DIRECT_FILL;
    return kernel->only_chain && kernel->only_chain->output_count > 0 && is_row_chain(kernel) ? CPU_DIRECT_CHAIN
                                                                                              : CPU_INDIRECT;
}

static bool plan_chain(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel,
                       const weft_launch *launch, bool streams) {
    const weft_outline *outline = kernel->outline;
    const cpu_chain *chain = kernel->only_chain;
    int inner = weft_inner_axis(launch, 0);
    bool is_contiguous = launch->extents[inner] >= chain->lanes;
    for (int i = 0; i < outline->operand_count; i++) {
        int64_t stride = launch->operands[i].strides[inner];
        is_contiguous &=
            stride == 1 || (stride == 0 && outline->instructions[outline->accesses[i]].code == WEFT_CODE_LOAD);
    }
    if ((!is_contiguous && weft_loop_size(launch, 0) > MOST_GATHERED) ||
        !(direct->gathered = cpu_chain_row_code(kernel, 0, false, simd->chain_vector_bytes)))
        return false;
    uint64_t uniform = 0;
    for (int i = 0; is_contiguous && i < chain->input_count; i++) {
        const weft_instruction *input = &outline->instructions[chain->inputs[i]];
        uniform |= (uint64_t)(input->code == WEFT_CODE_LOAD && launch->operands[input->slot].strides[inner] == 0) << i;
    }
    if (is_contiguous && streams)
        direct->streaming = cpu_chain_row_code(kernel, uniform, true, simd->chain_vector_bytes);
    return !is_contiguous || (direct->in_place = cpu_chain_row_code(kernel, uniform, false, simd->chain_vector_bytes));
}

bool cpu_plan_direct(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel, const weft_launch *launch,
                     bool streams) {
    *direct = (cpu_direct){NULL, NULL, NULL};
    int64_t width = launch->extents[weft_inner_axis(launch, 0)];
    if (kernel->direct == CPU_INDIRECT || (width < SHORT_ROW && weft_loop_size(launch, 0) > FEW_ROWS * width))
        return false;
    if (kernel->direct == CPU_DIRECT_CHAIN)
        return plan_chain(direct, simd, kernel, launch, streams);
    return !streams && weft_transposed_axis(kernel->outline, launch) < 0;
}

/* A rectangle on the last two axes of a launch, or a range on its only one, that no seam crosses. */
typedef struct patch {
    const cpu_direct *direct;
    const weft_executable *kernel;
    const weft_launch *launch;
    int inner; /* the axis along the rows; the one before, if any, is that across them */
    int64_t rows, width;
    int64_t coordinates[WEFT_OUTLINE_AXES]; /* of its first element */
} patch;

/* An operand within a patch. Its steps are in elements. */
typedef struct stream {
    char *data;
    int64_t across, along;
} stream;

static stream stream_of(const patch *part, int instruction) {
    const weft_instruction *access = &part->kernel->outline->instructions[instruction];
    if (access->code == WEFT_CODE_SCALAR)
        return (stream){(char *)&part->launch->scalars[access->slot], 0, 0};
    const weft_operand *operand = &part->launch->operands[access->slot];
    int64_t position = operand->offset;
    for (int axis = 0; axis <= part->inner; axis++)
        position += part->coordinates[axis] * operand->strides[axis];
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
        position += part->coordinates[seam->axis] >= seam->from ? seam->jump : 0;
    return (stream){operand->buffer->data + position * part->kernel->operations[instruction].bytes,
                    part->inner > 0 ? operand->strides[part->inner - 1] : 0, operand->strides[part->inner]};
}

static void move_patch(const patch *part) {
    const cpu_operation *store = &part->kernel->operations[1];
    stream from = stream_of(part, 0), to = stream_of(part, 1);
    for (int64_t row = 0; row < part->rows; row++)
        if (from.data + row * from.across * store->bytes != to.data + row * to.across * store->bytes)
            store->moves->copy(to.data + row * to.across * store->bytes, to.along,
                               from.data + row * from.across * store->bytes, from.along, part->width);
}

/* The instruction behind each of a chain's inputs and outputs, in turn, and its number among the code's streams. */
static int access_of(const weft_executable *kernel, int i, int *number) {
    const cpu_chain *chain = kernel->only_chain;
    *number = i < chain->input_count ? i : CPU_CHAIN_INPUTS + i - chain->input_count;
    return i < chain->input_count ? chain->inputs[i]
                                  : kernel->operations[chain->outputs[i - chain->input_count].value].store;
}

/* The first lane of a row at which all results begin a cache line; -1 if there is none, or the row is too short. */
static int64_t first_aligned(const patch *part, const cpu_row_streams *all, int64_t row) {
    enum { LINE = 64, SHORTEST_STREAMED = 256 };
    const cpu_chain *chain = part->kernel->only_chain;
    size_t bytes = part->kernel->operations[chain->outputs[0].value].bytes, ahead = 0;
    for (int i = 0; i < chain->output_count; i++) {
        /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the caller has set each output's stream. */
        size_t own =
            -(uintptr_t)(all->streams[CPU_CHAIN_INPUTS + i].data + row * all->streams[CPU_CHAIN_INPUTS + i].step) %
            LINE;
        /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        if (i > 0 && own != ahead)
            return -1;
        ahead = own;
    }
    return part->width >= SHORTEST_STREAMED && ahead % bytes == 0 ? (int64_t)(ahead / bytes) : -1;
}

static void compute_in_place(const patch *part) {
    const cpu_chain *chain = part->kernel->only_chain;
    cpu_row_streams all;
    for (int i = 0, number; i < chain->input_count + chain->output_count; i++) {
        int access = access_of(part->kernel, i, &number);
        stream own = stream_of(part, access);
        all.streams[number].data = own.data;
        all.streams[number].step = own.across * part->kernel->operations[access].bytes;
    }
    for (int64_t row = 0; row < part->rows; row++) {
        all.first = part->direct->streaming ? first_aligned(part, &all, row) : -1;
        if (all.first != 0)
            part->direct->in_place(row, all.first < 0 ? part->width : weft_most(all.first, chain->lanes), &all);
        if (all.first >= 0 && part->direct->streaming)
            part->direct->streaming(row, part->width, &all);
    }
}

/* Goes along the longer side of the patch. The lanes beyond its end repeat one that is in it. */
static void compute_gathered(const patch *part) {
    const cpu_chain *chain = part->kernel->only_chain;
    const cpu_operation *like = &part->kernel->operations[chain->outputs[0].value];
    int count = chain->input_count + chain->output_count;
    bool goes_down = part->rows > part->width;
    int64_t length = goes_down ? part->rows : part->width, lines = goes_down ? part->width : part->rows;
    cpu_row_streams all;
    _Alignas(64) char lanes[CPU_STREAMS][GATHERED_LANES * sizeof(double)];
    stream streams[CPU_STREAMS];
    for (int i = 0, number; i < count; i++) {
        stream own = stream_of(part, access_of(part->kernel, i, &number));
        streams[i] = goes_down ? (stream){own.data, own.along, own.across} : own;
        all.streams[number].data = lanes[i];
        all.streams[number].step = 0;
    }
    for (int64_t line = 0; line < lines; line++)
        for (int64_t first = 0; first < length; first += GATHERED_LANES) {
            int64_t width = weft_least(GATHERED_LANES, length - first);
            for (int i = 0; i < count; i++) {
                char *memory = streams[i].data + (line * streams[i].across + first * streams[i].along) * like->bytes;
                if (i == chain->input_count)
                    part->direct->gathered(0, weft_most(width, chain->lanes), &all);
                if (i < chain->input_count && width < chain->lanes)
                    like->moves->fill(1, lanes[i], memory);
                if (i >= chain->input_count)
                    like->moves->copy(memory, streams[i].along, lanes[i], 1, width);
                else if (width > 1)
                    like->moves->copy(lanes[i], 1, memory, streams[i].along, width);
            }
        }
}

/* Where the stretch of `axis` that starts at the patch's coordinate ends: at a seam, or else at `end`. */
static int64_t end_of_stretch(const patch *part, int axis, int64_t end) {
    const weft_operand *operands = part->launch->operands;
    for (const weft_operand *operand = operands; operand < operands + part->kernel->outline->operand_count; operand++)
        for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
            end = seam->axis == axis && seam->from > part->coordinates[axis] ? weft_least(end, seam->from) : end;
    return end;
}

static void run_rows(patch *part, int64_t first, int64_t end) {
    for (int64_t *column = &part->coordinates[part->inner]; (*column = first) < end; first += part->width) {
        part->width = end_of_stretch(part, part->inner, end) - first;
        if (part->kernel->direct != CPU_DIRECT_CHAIN)
            move_patch(part);
        else if (part->direct->in_place && part->width >= part->kernel->only_chain->lanes)
            compute_in_place(part);
        else
            compute_gathered(part);
    }
}

/* The edges that seams cut off a band of rows are computed while that band is still in the cache. */
static void run_plane(patch *part, int64_t first, int64_t end) {
    int across = part->inner - 1;
    for (int64_t *row = &part->coordinates[across]; (*row = first) < end; first += part->rows) {
        part->rows = end_of_stretch(part, across, weft_least(end, first + GATHERED_LANES)) - first;
        run_rows(part, 0, part->launch->extents[part->inner]);
    }
}

void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end) {
    patch part;
    part.direct = direct;
    part.kernel = kernel;
    part.launch = launch;
    part.rows = 1;
    int inner = part.inner = weft_inner_axis(launch, 0);
    if (inner < 2) {
        (inner == 0 ? run_rows : run_plane)(&part, first, end);
        return;
    }
    part.coordinates[0] = first;
    for (int axis = 1; axis < inner; axis++)
        part.coordinates[axis] = 0;
    for (int axis = 0; axis >= 0;) {
        run_plane(&part, 0, launch->extents[inner - 1]);
        for (axis = inner - 2; axis >= 0 && ++part.coordinates[axis] == (axis ? launch->extents[axis] : end); axis--)
            part.coordinates[axis] = 0;
    }
}
