/* Finds what the stages of a program compute twice, such as the exponentials of a softmax. */
#include "plugins/cpu/schedule.h"

enum { COSTLY = 10, ROW_BYTES = 256 << 10, MOST_COMPARISONS = 256 };

typedef struct search {
    const weft_outline *outline;
    const weft_launch *launch;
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
        return weft_loads_again(in->outline, in->launch, a->slot, b->slot);
    bool same = a->code == WEFT_CODE_APPLY || a->code == WEFT_CODE_CAST || a->code == WEFT_CODE_SELECT;
    for (int arg = 0; same && arg < a->arg_count; arg++)
        same = same_value(in, a->args[arg], b->args[arg]);
    return same;
}

static bool is_candidate(const cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch,
                         int i) {
    const weft_instruction *instruction = &kernel->outline->instructions[i];
    int loop = instruction->loop;
    return instruction->code == WEFT_CODE_APPLY && weft_ops[instruction->op].cost >= COSTLY &&
           schedule->loops[loop].has_lanes && launch->first_axis[loop] + 1 == launch->first_axis[loop + 1] &&
           weft_loop_size(launch, loop) * kernel->operations[i].bytes <= ROW_BYTES;
}

static bool has_memo(const cpu_schedule *schedule, int i) {
    for (int memo = 0; memo < schedule->memo_count; memo++)
        if (schedule->memos[memo].earlier == i || schedule->memos[memo].later == i)
            return true;
    return false;
}

void cpu_plan_memos(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch) {
    const weft_instruction *instructions = kernel->outline->instructions;
    for (int later = 0; later < kernel->outline->instruction_count && schedule->memo_count < CPU_MOST_MEMOS; later++) {
        if (!is_candidate(schedule, kernel, launch, later))
            continue;
        int loop = instructions[later].loop;
        for (int earlier = 0; earlier < kernel->outline->loops[loop].first; earlier++) {
            search in = {kernel->outline, launch, 0};
            if (!is_candidate(schedule, kernel, launch, earlier) || has_memo(schedule, earlier) ||
                weft_loop_size(launch, instructions[earlier].loop) != weft_loop_size(launch, loop) ||
                !same_value(&in, earlier, later))
                continue;
            schedule->memos[schedule->memo_count++] = (cpu_memo){earlier, later, schedule->stash_bytes};
            schedule->stash_bytes += (size_t)(weft_divide_up(weft_loop_size(launch, loop), 2 * CPU_CHUNK) * 2 *
                                              CPU_CHUNK * kernel->operations[later].bytes);
            break;
        }
    }
}
