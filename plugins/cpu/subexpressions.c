/* Chooses the common subexpressions that are worth saving for a later stage, such as the exponentials of a softmax. */
#include "kernels/subexpression.h"
#include "plugins/cpu/schedule.h"

enum { COSTLY = 10, ROW_BYTES = 256 << 10 };

static bool is_costly(const weft_outline *outline, int i) {
    const weft_instruction *instruction = &outline->instructions[i];
    return instruction->code == WEFT_CODE_APPLY && weft_ops[instruction->op].cost >= COSTLY;
}

void cpu_mark_subexpressions(weft_executable *kernel) {
    const weft_outline *outline = kernel->outline;
    for (int later = 0; !outline->splittable && later < outline->instruction_count; later++)
        for (int earlier = 0; is_costly(outline, later) && earlier < later; earlier++)
            if (weft_recomputes(outline, NULL, earlier, later))
                kernel->operations[earlier].is_recomputed = kernel->operations[later].is_recomputation = true;
}

void cpu_plan_subexpressions(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch) {
    const weft_outline *outline = kernel->outline;
    for (int later = 0; later < outline->instruction_count && schedule->subexpression_count < CPU_MOST_SUBEXPRESSIONS;
         later++) {
        if (!kernel->operations[later].is_recomputation)
            continue;
        int64_t row = weft_loop_size(launch, outline->instructions[later].loop);
        int64_t bytes = kernel->operations[later].bytes;
        if (row > ROW_BYTES / bytes)
            continue;
        for (int earlier = 0; earlier < later; earlier++) {
            if (!kernel->operations[earlier].is_recomputed || cpu_subexpression_of(schedule, earlier) ||
                !weft_recomputes(outline, launch, earlier, later))
                continue;
            schedule->subexpressions[schedule->subexpression_count++] =
                (cpu_subexpression){earlier, later, schedule->scratch_bytes};
            schedule->scratch_bytes +=
                (size_t)(weft_divide_up(row * schedule->loops[0].width, 2 * CPU_CHUNK) * 2 * CPU_CHUNK * bytes);
            break;
        }
    }
}
