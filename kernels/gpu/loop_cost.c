#include "kernels/gpu/loop_cost.h"

#include <math.h>

int weft_gpu_arithmetic(const weft_outline *outline) {
    int total = 0;
    for (int i = 0; i < outline->instruction_count; i++) {
        const weft_instruction *instruction = &outline->instructions[i];
        if (instruction->code == WEFT_CODE_SCALAR || weft_code_has_operand(instruction->code))
            continue;
        /* Correctly rounded divisions and functions take a GPU about three times what the table says. */
        int cost = weft_outline_cost(outline, i);
        total += (cost > 1 ? 3 * cost : cost) * (weft_dtypes[instruction->dtype].bytes > 4 ? 2 : 1);
    }
    return total;
}

static double elements_of(const weft_launch *launch, int operand) {
    double elements = 1;
    for (uint32_t axis = 0; axis < launch->axis_count; axis++)
        elements *= launch->operands[operand].strides[axis] ? (double)launch->extents[axis] : 1;
    return elements;
}

double weft_gpu_role_traffic(const weft_rounds *rounds, int role, int first, int end) {
    double moved[2] = {0, 0}, length = (double)rounds->roles[role].length;
    for (const weft_round_piece *piece = rounds->pieces + first; piece < rounds->pieces + end; piece++)
        for (int i = 0; i < piece->outline->operand_count; i++)
            if (rounds->operand_roles[piece->first_operand + i] == role)
                moved[weft_access_of(piece->outline, i)->code == WEFT_CODE_STORE] += elements_of(piece->launch, i);
    return (fmin(moved[0], length) + moved[1]) * rounds->roles[role].bytes;
}

double weft_gpu_round_time(const weft_gpu *gpu, const weft_rounds *rounds) {
    double total = 0;
    for (int first = 0, end = 0; first < rounds->piece_count; first = end) {
        double operations = 0, bytes = 0;
        for (; end < rounds->piece_count && rounds->pieces[end].step == rounds->pieces[first].step; end++) {
            const weft_round_piece *piece = &rounds->pieces[end];
            operations += (double)weft_loop_size(piece->launch, 0) *
                          (weft_gpu_arithmetic(piece->outline) + 2 * piece->outline->operand_count);
        }
        for (int role = 0; role < rounds->role_count; role++)
            bytes += weft_gpu_role_traffic(rounds, role, first, end);
        double busy = hypot(bytes / WEFT_GPU_BYTES_A_NANOSECOND, operations / WEFT_GPU_OPERATIONS_A_NANOSECOND);
        total += hypot(WEFT_GPU_LAUNCH_TIME, busy / gpu->compute_units);
    }
    return total;
}
