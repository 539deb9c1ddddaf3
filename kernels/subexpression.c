#include "kernels/subexpression.h"

#include <string.h>

/* Expressions are compared as trees, which can be exponentially larger than the program. */
enum { MOST_COMPARISONS = 256 };

typedef struct search {
    const weft_outline *outline;
    const weft_launch *launch;
    int comparisons;
} search;

/* Each load is in loop 0, or in one of two stages that are known to have the same single extent. */
static bool same_elements(const weft_launch *launch, const weft_instruction *earlier, const weft_instruction *later) {
    const weft_operand *a = &launch->operands[earlier->slot], *b = &launch->operands[later->slot];
    return earlier->loop != 0 && later->loop != 0 && a->buffer == b->buffer && a->offset == b->offset &&
           a->seam_count == 0 && b->seam_count == 0 &&
           a->strides[weft_inner_axis(launch, earlier->loop)] == b->strides[weft_inner_axis(launch, later->loop)] &&
           memcmp(a->strides, b->strides, launch->first_axis[1] * sizeof *a->strides) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_COMPARISONS. */
static bool same_value(search *in, int earlier, int later) {
    const weft_instruction *a = &in->outline->instructions[earlier], *b = &in->outline->instructions[later];
    if (earlier == later)
        return true;
    if (a->code != b->code || a->dtype != b->dtype || a->op != b->op || ++in->comparisons > MOST_COMPARISONS)
        return false;
    if (a->code == WEFT_CODE_LOAD)
        return !in->launch || same_elements(in->launch, a, b);
    bool same = a->code == WEFT_CODE_APPLY || a->code == WEFT_CODE_CAST || a->code == WEFT_CODE_SELECT;
    for (int arg = 0; same && arg < a->arg_count; arg++)
        same = same_value(in, a->args[arg], b->args[arg]);
    return same;
}

static bool is_stage(const weft_outline *outline, int loop) { return loop != 0 && outline->loops[loop].parent == 0; }

static bool same_extent(const weft_launch *launch, int first, int second) {
    return weft_has_one_axis(launch, first) && weft_has_one_axis(launch, second) &&
           weft_loop_size(launch, first) == weft_loop_size(launch, second);
}

bool weft_recomputes(const weft_outline *outline, const weft_launch *launch, int earlier, int later) {
    int first = outline->instructions[earlier].loop, second = outline->instructions[later].loop;
    return first < second && is_stage(outline, first) && is_stage(outline, second) &&
           (!launch || same_extent(launch, first, second)) && same_value(&(search){outline, launch, 0}, earlier, later);
}
