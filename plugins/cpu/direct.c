#include "plugins/cpu/direct.h"

#include "plugins/cpu/chain/chain.h"

/* Each row costs a call, so shorter ones do better side by side in a block, unless they are few. */
enum { SHORT_ROW = 24, FEW_ROWS = 16 };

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
                       const weft_launch *launch) {
    const weft_outline *outline = kernel->outline;
    const cpu_chain *chain = kernel->only_chain;
    int inner = weft_inner_axis(launch, 0);
    direct->least_width = chain->lanes;
    if (launch->extents[inner] < direct->least_width)
        return false;
    for (int i = 0; i < outline->operand_count; i++) {
        int64_t stride = launch->operands[i].strides[inner];
        if (stride != 1 && (stride != 0 || outline->instructions[outline->accesses[i]].code == WEFT_CODE_STORE))
            return false;
    }
    uint64_t uniform = 0;
    for (int i = 0; i < chain->input_count; i++) {
        const weft_instruction *input = &outline->instructions[chain->inputs[i]];
        uniform |= (uint64_t)(input->code == WEFT_CODE_LOAD && launch->operands[input->slot].strides[inner] == 0) << i;
    }
    return (direct->code = cpu_chain_row_code(kernel, uniform, simd->chain_vector_bytes)) != NULL;
}

bool cpu_plan_direct(cpu_direct *direct, const cpu_simd *simd, const weft_executable *kernel,
                     const weft_launch *launch) {
    *direct = (cpu_direct){NULL, 1};
    int inner = weft_inner_axis(launch, 0);
    if (kernel->direct == CPU_INDIRECT ||
        (launch->extents[inner] < SHORT_ROW && weft_loop_size(launch, 0) > FEW_ROWS * launch->extents[inner]))
        return false;
    for (int i = 0; i < kernel->outline->operand_count; i++)
        if (launch->operands[i].seam_count > 0)
            return false;
    if (kernel->direct == CPU_DIRECT_CHAIN)
        return plan_chain(direct, simd, kernel, launch);
    return weft_transposed_axis(kernel->outline, launch) < 0;
}

/* The last two axes of a launch, or its only one, at some place on the others. */
typedef struct plane {
    int64_t rows, width;
    int row_axis; /* -1 if there is one row */
    int64_t coordinates[WEFT_OUTLINE_AXES];
} plane;

static char *address_in(const plane *part, const weft_launch *launch, int operand, int bytes) {
    const weft_operand *own = &launch->operands[operand];
    int64_t position = own->offset;
    for (uint32_t axis = 0; axis < launch->axis_count; axis++)
        position += part->coordinates[axis] * own->strides[axis];
    return own->buffer->data + position * bytes;
}

static ptrdiff_t row_step(const plane *part, const weft_launch *launch, int operand, int bytes) {
    return part->row_axis < 0 ? 0 : launch->operands[operand].strides[part->row_axis] * bytes;
}

static void move_plane(const plane *part, const weft_executable *kernel, const weft_launch *launch) {
    const cpu_operation *store = &kernel->operations[1];
    int inner = weft_inner_axis(launch, 0), target = kernel->outline->instructions[1].slot;
    bool fills = kernel->direct == CPU_DIRECT_FILL;
    char *to = address_in(part, launch, target, store->bytes);
    const char *from = fills ? (const char *)launch->scalars : address_in(part, launch, 1 - target, store->bytes);
    ptrdiff_t from_step = fills ? 0 : row_step(part, launch, 1 - target, store->bytes);
    for (int64_t row = 0; row < part->rows;
         row++, from += from_step, to += row_step(part, launch, target, store->bytes))
        if (to != from)
            store->moves->copy(to, launch->operands[target].strides[inner], from,
                               fills ? 0 : launch->operands[1 - target].strides[inner], part->width);
}

static void compute_plane(const plane *part, cpu_row_code *code, const weft_executable *kernel,
                          const weft_launch *launch) {
    const cpu_chain *chain = kernel->only_chain;
    const weft_instruction *instructions = kernel->outline->instructions;
    int bytes = kernel->operations[chain->outputs[0].value].bytes;
    cpu_row_streams all;
    for (int i = 0; i < chain->input_count + chain->output_count; i++) {
        bool is_input = i < chain->input_count;
        int value =
            is_input ? chain->inputs[i] : kernel->operations[chain->outputs[i - chain->input_count].value].store;
        int stream = is_input ? i : CPU_CHAIN_INPUTS + i - chain->input_count, slot = instructions[value].slot;
        bool is_scalar = instructions[value].code == WEFT_CODE_SCALAR;
        all.streams[stream].data =
            is_scalar ? (const char *)&launch->scalars[slot] : address_in(part, launch, slot, bytes);
        all.streams[stream].step = is_scalar ? 0 : row_step(part, launch, slot, bytes);
    }
    for (int64_t row = 0; row < part->rows; row++)
        code(row, part->width, &all);
}

void cpu_run_direct(const cpu_direct *direct, const weft_executable *kernel, const weft_launch *launch, int64_t first,
                    int64_t end) {
    int inner = weft_inner_axis(launch, 0);
    plane part;
    part.row_axis = inner - 1;
    part.width = inner == 0 ? end - first : launch->extents[inner];
    part.rows = inner == 0 ? 1 : inner == 1 ? end - first : launch->extents[inner - 1];
    part.coordinates[0] = first;
    for (int axis = 1; axis <= inner; axis++)
        part.coordinates[axis] = 0;
    for (int axis = 0; axis >= 0;) {
        if (direct->code)
            compute_plane(&part, direct->code, kernel, launch);
        else
            move_plane(&part, kernel, launch);
        for (axis = inner - 2; axis >= 0 && ++part.coordinates[axis] == (axis ? launch->extents[axis] : end); axis--)
            part.coordinates[axis] = 0;
    }
}
