/* Puts a plan's steps in order. */
#include "runtime/base/error.h"
#include "runtime/plan/planner.h"
#include <stdlib.h>
#include <string.h>

void weft_add_guard(weft_planner *planner, const weft_guard *guard) {
    weft_plan *plan = planner->plan;
    for (int i = plan->guard_count - 1; i >= 0 && i >= plan->guard_count - WEFT_MAX_BATCH; i--)
        if (weft_guards_are_equal(&plan->guards[i], guard))
            return;
    if (plan->guard_count == planner->guard_room) {
        weft_guard *guards = realloc(plan->guards, (size_t)(2 * planner->guard_room + 2) * sizeof *guards);
        if (!guards) {
            weft_fail(WEFT_ERROR_MEMORY, "out of host memory while planning");
            planner->failed = true;
            return;
        }
        plan->guards = guards;
        planner->guard_room = 2 * planner->guard_room + 2;
    }
    plan->guards[plan->guard_count++] = *guard;
}

static int compare_results(const void *a, const void *b) {
    return ((const weft_result *)a)->term - ((const weft_result *)b)->term;
}

static int find_ended(weft_planner *planner, const weft_group *group, uint16_t *ended) {
    const weft_formula *formula = planner->analysis.formula;
    for (int i = 0; i < group->result_count; i++)
        if (group->results[i].donor != WEFT_NO_TERM)
            planner->ended[group->results[i].donor] = true;
    weft_find_needed(planner, WEFT_TERM_HELD | WEFT_TERM_WANTED | WEFT_TERM_BORROWED);
    int count = 0;
    for (int t = 0; t < formula->term_count; t++)
        if (planner->done[t] && !planner->needed[t] && !planner->ended[t]) {
            planner->ended[t] = true;
            ended[count++] = (uint16_t)t;
        }
    return count;
}

static void append_step(weft_planner *planner, weft_group *group, int call) {
    uint16_t ended[WEFT_MAX_TERMS];
    int ended_count = find_ended(planner, group, ended);
    size_t bytes = (size_t)group->result_count * sizeof(weft_result), ended_bytes = (size_t)ended_count * sizeof *ended;
    weft_step *step = planner->failed ? NULL : weft_allocate(sizeof *step + bytes + ended_bytes);
    if (!step) {
        planner->failed = true;
        weft_clear_group(planner, group);
        return;
    }
    step->ended_count = ended_count;
    step->ended = memcpy(step->results + group->result_count, ended, ended_bytes);
    step->copy = group->copy;
    step->call = (uint16_t)call;
    step->result_count = group->result_count;
    /* The group's list has the newest piece first. */
    while (group->pieces) {
        weft_piece *piece = group->pieces;
        group->pieces = piece->next;
        piece->next = step->pieces;
        step->pieces = piece;
    }
    qsort(memcpy(step->results, group->results, bytes), (size_t)step->result_count, sizeof(weft_result),
          compare_results);
    *planner->end = step;
    planner->end = &step->next;
}

/* A target that `term` reads, directly or through terms that are not kept; or WEFT_NO_TERM. */
static int find_missing_input(weft_planner *planner, int term) {
    const weft_formula *formula = planner->analysis.formula;
    memset(planner->needed, 0, (size_t)term);
    int missing = WEFT_NO_TERM;
    for (int t = term; t >= 0; t--) {
        if (t != term && planner->needed[t] && weft_is_target(planner, t))
            missing = t;
        bool is_computed = t == term || (planner->needed[t] && !planner->analysis.kept[t]);
        for (int i = 0; is_computed && i < formula->terms[t].operand_count; i++)
            planner->needed[formula->terms[t].operands[i]] = true;
    }
    return missing;
}

/* Adds the step that stores `first`, unless none is needed, or returns a target that has to come before it. */
static int try_step(weft_planner *planner, int first) {
    const weft_formula *formula = planner->analysis.formula;
    weft_group group = {0};
    int call = formula->terms[first].kind == WEFT_TERM_RESULT ? formula->terms[first].operands[0] : WEFT_NO_TERM;
    int earlier = find_missing_input(planner, first);
    if (earlier != WEFT_NO_TERM || weft_undo_needless_cut(planner, first))
        return earlier;
    if (call != WEFT_NO_TERM) {
        for (int t = call + 1; t < formula->term_count; t++)
            if (formula->terms[t].kind == WEFT_TERM_RESULT && formula->terms[t].operands[0] == call)
                weft_add_member(planner, &group, t);
        earlier = weft_assign_call_buffers(planner, &group, call);
    } else if ((earlier = weft_begin_group(planner, &group, first)) == WEFT_NO_TERM && !planner->failed) {
        weft_fill_batch(planner, &group);
        earlier = weft_assign_buffers(planner, &group);
    }
    if (earlier == WEFT_NO_TERM)
        append_step(planner, &group, call);
    else
        weft_clear_group(planner, &group);
    return earlier;
}

static void add_steps(weft_planner *planner) {
    const weft_formula *formula = planner->analysis.formula;
    for (int t = 0; t < formula->term_count; t++)
        for (int next = t; weft_is_target(planner, t) && !planner->failed;) {
            next = try_step(planner, next);
            next = next == WEFT_NO_TERM ? t : next;
        }
    for (int t = 0; t < formula->term_count; t++)
        if (planner->fixes_offset[t]) {
            weft_guard guard = weft_guard_offset(formula, t);
            weft_add_guard(planner, &guard);
        }
}

bool weft_plan_make(weft_plan *plan, const weft_formula *formula) {
    *plan = (weft_plan){0};
    /* Not zeroed: it is large, and a small formula touches little of it. */
    weft_planner *planner = malloc(sizeof *planner);
    if (!planner)
        return weft_fail(WEFT_ERROR_MEMORY, "out of host memory while planning"), false;
    planner->analysis.formula = formula;
    planner->failed = false;
    planner->plan = plan;
    planner->end = &plan->steps;
    planner->guard_room = 0;
    memset(planner->fixes_offset, 0, (size_t)formula->term_count);
    memset(planner->ended, 0, (size_t)formula->term_count);
    weft_choose_cuts(planner);
    add_steps(planner);
    bool failed = planner->failed;
    free(planner);
    if (failed)
        weft_plan_free(plan);
    return !failed;
}

void weft_plan_free(weft_plan *plan) {
    while (plan->steps) {
        weft_step *step = plan->steps;
        plan->steps = step->next;
        weft_drop_pieces(&step->copy, WEFT_NO_TERM);
        weft_drop_pieces(&step->pieces, WEFT_NO_TERM);
        free(step);
    }
    free(plan->guards);
}
