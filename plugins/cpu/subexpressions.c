/* Finds what the stages of a program compute twice, such as the exponentials of a softmax. */
#include "plugins/cpu/schedule.h"

enum { COSTLY = 10, ROW_BYTES = 256 << 10, MOST_COMPARISONS = 256 };

typedef struct search {
    const weft_outline *outline;
    const weft_launch *launch; /* or NULL, for which any two loads may be the same */
    int comparisons;
} search;

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_COMPARISONS. */
static bool same_value(search *in, int earlier, int later) {
    const weft_instruction *a = &in->outline->instructions[earlier], *b = &in->outline->instructions[later];
    if (earlier == later)
        return true;
    if (a->code != b->code || a->dtype != b->dtype || a->op != b->op || ++in->comparisons > MOST_COMPARISONS)
        return false;
    if (a->code == WEFT_CODE_LOAD)
        return !in->launch || weft_loads_again(in->outline, in->launch, a->slot, b->slot);
    bool same = a->code == WEFT_CODE_APPLY || a->code == WEFT_CODE_CAST || a->code == WEFT_CODE_SELECT;
    for (int arg = 0; same && arg < a->arg_count; arg++)
        same = same_value(in, a->args[arg], b->args[arg]);
    return same;
}

static bool is_costly(const weft_outline *outline, int i) {
    const weft_instruction *instruction = &outline->instructions[i];
    return instruction->code == WEFT_CODE_APPLY && weft_ops[instruction->op].cost >= COSTLY && instruction->loop != 0 &&
           outline->loops[instruction->loop].parent == 0;
}

void cpu_mark_subexpressions(weft_executable *kernel) {
    const weft_outline *outline = kernel->outline;
    for (int later = 0; !outline->splittable && later < outline->instruction_count; later++)
        for (int earlier = 0;
             is_costly(outline, later) && earlier < outline->loops[outline->instructions[later].loop].first; earlier++)
            if (is_costly(outline, earlier) && same_value(&(search){outline, NULL, 0}, earlier, later))
                kernel->operations[earlier].is_recomputed = kernel->operations[later].is_recomputation = true;
}

static int64_t row_of(const weft_executable *kernel, const weft_launch *launch, int i) {
    int loop = kernel->outline->instructions[i].loop;
    return weft_has_one_axis(launch, loop) ? weft_loop_size(launch, loop) : 0;
}

void cpu_plan_subexpressions(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch) {
    const weft_outline *outline = kernel->outline;
    for (int later = 0; later < outline->instruction_count && schedule->subexpression_count < CPU_MOST_SUBEXPRESSIONS;
         later++) {
        int64_t row = kernel->operations[later].is_recomputation ? row_of(kernel, launch, later) : 0;
        if (row == 0 || row * kernel->operations[later].bytes > ROW_BYTES)
            continue;
        for (int earlier = 0; earlier < outline->loops[outline->instructions[later].loop].first; earlier++) {
            if (!kernel->operations[earlier].is_recomputed || row_of(kernel, launch, earlier) != row ||
                cpu_subexpression_of(schedule, earlier) || !same_value(&(search){outline, launch, 0}, earlier, later))
                continue;
            schedule->subexpressions[schedule->subexpression_count++] =
                (cpu_subexpression){earlier, later, schedule->scratch_bytes};
            schedule->scratch_bytes += (size_t)(weft_divide_up(row * schedule->loops[0].width, 2 * CPU_CHUNK) * 2 *
                                                CPU_CHUNK * kernel->operations[later].bytes);
            break;
        }
    }
}
