/* Decides which terms are kept in memory, which of those share a kernel, and in what order the kernels run. */
#include "runtime/plan/plan.h"

#include "kernels/cost.h"
#include "runtime/base/error.h"
#include "runtime/plan/draft.h"
#include <stdlib.h>
#include <string.h>

typedef struct planner {
    weft_analysis analysis;
    int levels[WEFT_MAX_TERMS]; /* how many kernels must have finished, one after another, before a term's can start */
    int uses[WEFT_MAX_TERMS];   /* how many kernels compute a term that is not kept */
    bool done[WEFT_MAX_TERMS];  /* in memory once the steps so far have run */
    uint8_t reasons[WEFT_MAX_TERMS]; /* a weft_store_reason for each term that the plan stores */
    weft_step *steps, **end;
    weft_draft draft;
} planner;

static bool is_target(const planner *state, int term) {
    return state->analysis.kept[term] && state->analysis.formula->terms[term].kind != WEFT_TERM_STORED;
}

/* A term that someone still holds, and that is needed for the second time, will probably be needed again. */
static bool is_reused(const weft_analysis *analysis, int term) {
    const weft_term *self = &analysis->formula->terms[term];
    const weft_traits *traits = &analysis->traits[term];
    return self->flags & WEFT_TERM_SEEN && self->flags & WEFT_TERM_HELD && self->kind != WEFT_TERM_VIEW &&
           !weft_expands(traits) && !weft_is_cheap_broadcast(traits) &&
           (traits->height > 0 || traits->cost >= (traits->loads ? 1 : WEFT_COST_OF_STORING));
}

/* A kernel that writes into an existing array cannot be interrupted, so a long reduction gets a kernel of its own. */
static bool takes_long(const weft_traits *traits) {
    return traits->work >= 1 << 26 && traits->work / 16 >= traits->size;
}

static void keep(planner *state, int term, weft_store_reason reason) {
    if (!state->analysis.kept[term])
        state->reasons[term] = (uint8_t)reason;
    state->analysis.kept[term] = true;
}

static void keep_the_given(planner *state) {
    weft_analysis *analysis = &state->analysis;
    memset(state->reasons, WEFT_STORED_ON_REQUEST, sizeof state->reasons);
    const weft_formula *formula = analysis->formula;
    for (int t = 0; t < formula->term_count; t++)
        analysis->kept[t] = formula->terms[t].kind == WEFT_TERM_STORED || formula->terms[t].flags & WEFT_TERM_WANTED;
    weft_analyse(analysis);
    bool computed[WEFT_MAX_TERMS] = {false};
    for (int t = formula->term_count - 1; t >= 0; t--) {
        const weft_term *term = &formula->terms[t];
        bool wanted = term->flags & WEFT_TERM_WANTED, reused = computed[t] && is_reused(analysis, t);
        if (term->kind == WEFT_TERM_WRITE && takes_long(&analysis->traits[term->operands[1]]))
            keep(state, term->operands[1], WEFT_STORED_FOR_INTERRUPTS);
        if (reused || (formula->plain && term->kind == WEFT_TERM_REDUCE))
            keep(state, t, reused ? WEFT_STORED_FOR_REUSE : WEFT_STORED_FOR_PLUGIN);
        for (int i = 0; i < term->operand_count; i++)
            computed[term->operands[i]] |= wanted ? !(term->flags & WEFT_TERM_SEEN) : computed[t] && !reused;
    }
}

/* Where to cut a kernel that is too large: at the term that has about half of its nodes below it. */
static int middle_of(const weft_analysis *analysis, int target) {
    int term = target;
    for (;;) {
        const weft_term *self = &analysis->formula->terms[term];
        int largest = -1;
        for (int i = 0; i < self->operand_count; i++) {
            int operand = self->operands[i];
            if (!analysis->kept[operand] &&
                (largest < 0 || analysis->traits[operand].node_count > analysis->traits[largest].node_count))
                largest = operand;
        }
        if (largest < 0 ||
            (term != target && analysis->traits[largest].node_count < analysis->traits[target].node_count / 2))
            return term;
        term = largest;
    }
}

static bool same_shape(const weft_formula *formula, int a, int b) {
    const int64_t *first = weft_term_extents(formula, a), *second = weft_term_extents(formula, b);
    for (int i = 0, j = 0;; i++, j++) {
        while (i < formula->terms[a].rank && first[i] == 1)
            i++;
        while (j < formula->terms[b].rank && second[j] == 1)
            j++;
        if (i == formula->terms[a].rank || j == formula->terms[b].rank)
            return i == formula->terms[a].rank && j == formula->terms[b].rank;
        if (first[i] != second[j])
            return false;
    }
}

/* Whether an operand reads just the element that the kernel, which has one store, is storing. */
static bool reads_in_step(const weft_draft *draft, const weft_draft_operand *operand) {
    const weft_draft_operand *store = &draft->operands[draft->operand_count - 1];
    return operand->code == WEFT_CODE_LOAD && operand->seam_count == 0 && operand->place == store->place &&
           !draft->unrolled;
}

/* Lowers each target alone, lowest first, until all of them fit. That gives each its level. */
static bool cut_until_whole(planner *state) {
    weft_analysis *analysis = &state->analysis;
    weft_analyse(analysis);
    for (int t = 0; t < analysis->formula->term_count; t++) {
        if (!is_target(state, t))
            continue;
        uint16_t target = (uint16_t)t;
        weft_verdict verdict = weft_lower(&state->draft, analysis, &target, 1);
        if (verdict != WEFT_GO_ON) {
            int cut = verdict == WEFT_CUT ? state->draft.cut : middle_of(analysis, t);
            if (analysis->kept[cut])
                return weft_fail(WEFT_ERROR_LIMIT, "a formula cannot be cut into kernels that are small enough"), false;
            keep(state, cut, verdict == WEFT_CUT ? state->draft.reason : WEFT_STORED_FOR_SIZE);
            weft_analyse(analysis);
            t = cut - 1;
            continue;
        }
        state->levels[t] = 0;
        for (int i = 0; i < state->draft.operand_count; i++) {
            const weft_draft_operand *operand = &state->draft.operands[i];
            if (operand->code == WEFT_CODE_STORE || operand->term == WEFT_NO_TERM || !is_target(state, operand->term))
                continue;
            bool alongside = reads_in_step(&state->draft, operand) && same_shape(analysis->formula, t, operand->term);
            int level = state->levels[operand->term] + !alongside;
            state->levels[t] = level > state->levels[t] ? level : state->levels[t];
        }
    }
    return true;
}

/* A stored term that nothing will read after this kernel, and that the kernel reads only where it writes. */
static int find_reusable_input(const planner *state) {
    const weft_draft *draft = &state->draft;
    const weft_formula *formula = state->analysis.formula;
    int result = draft->results[0];
    if (draft->result_count > 1 || draft->loop_count > 1 || formula->terms[result].kind == WEFT_TERM_WRITE)
        return WEFT_NO_TERM;
    bool needed[WEFT_MAX_TERMS] = {false};
    for (int t = formula->term_count - 1; t >= 0; t--) {
        needed[t] |= (formula->terms[t].flags & (WEFT_TERM_HELD | WEFT_TERM_WANTED)) != 0;
        for (int i = 0; needed[t] && !state->done[t] && i < formula->terms[t].operand_count; i++)
            needed[formula->terms[t].operands[i]] = true;
    }
    for (int i = 0; i < draft->operand_count; i++)
        if (draft->operands[i].term != WEFT_NO_TERM && !reads_in_step(draft, &draft->operands[i]))
            needed[draft->operands[i].term] = true;
    for (int i = 0; i < draft->operand_count; i++) {
        int term = draft->operands[i].term;
        if (term != WEFT_NO_TERM && !needed[term] && !(formula->terms[term].flags & WEFT_TERM_BORROWED) &&
            state->analysis.traits[term].size == state->analysis.traits[result].size &&
            weft_dtypes[formula->terms[term].dtype].bytes == weft_dtypes[formula->terms[result].dtype].bytes)
            return term;
    }
    return WEFT_NO_TERM;
}

/* Whether `term` could share the kernel of `first`. A fault spoils all of a kernel's results, so checks stand alone. */
static bool may_join(const planner *state, int first, int term) {
    const weft_analysis *analysis = &state->analysis;
    return !analysis->formula->plain && !analysis->traits[first].checks && !analysis->traits[term].checks &&
           analysis->formula->terms[term].kind != WEFT_TERM_WRITE;
}

/* One step for `first` and as many of the next targets of its level and shape as fit with it. */
static bool add_step(planner *state, int first) {
    const weft_formula *formula = state->analysis.formula;
    uint16_t results[WEFT_MAX_OPERANDS + 1] = {(uint16_t)first};
    int count = 1;
    for (int t = first + 1; t < formula->term_count; t++) {
        if (!is_target(state, t) || state->done[t] || state->levels[t] != state->levels[first] ||
            !same_shape(formula, first, t))
            continue;
        results[count] = (uint16_t)t;
        /* Later targets may read this one, so none can be taken past it. */
        if (!may_join(state, first, t) || weft_lower(&state->draft, &state->analysis, results, count + 1) != WEFT_GO_ON)
            break;
        count++;
    }
    weft_lower(&state->draft, &state->analysis, results, count);
    weft_step *step = weft_assemble(&state->draft);
    if (!step)
        return false;
    *state->end = step;
    state->end = &step->next;
    for (int i = 0; i < count; i++) {
        state->done[results[i]] = true;
        step->reasons[i] = state->reasons[results[i]];
    }
    for (int t = 0; t < formula->term_count; t++)
        state->uses[t] += state->draft.first_visits[t] >= 0 && !state->analysis.kept[t];
    step->reused_input = (uint16_t)find_reusable_input(state);
    return true;
}

static bool add_steps(planner *state) {
    int term_count = state->analysis.formula->term_count;
    for (int t = 0; t < term_count; t++) {
        state->uses[t] = 0;
        state->done[t] = state->analysis.kept[t] && !is_target(state, t);
    }
    for (int level = 0, last = 0; level <= last; level++)
        for (int t = 0; t < term_count; t++) {
            if (!is_target(state, t) || state->done[t])
                continue;
            last = state->levels[t] > last ? state->levels[t] : last;
            if (state->levels[t] == level && !add_step(state, t))
                return false;
        }
    return true;
}

/* Keeps the highest costly term that several kernels compute, if there is one. */
static bool keep_a_repeat(planner *state) {
    weft_analysis *analysis = &state->analysis;
    for (int t = analysis->formula->term_count - 1; t >= 0; t--) {
        const weft_traits *traits = &analysis->traits[t];
        if (state->uses[t] > 1 && analysis->formula->terms[t].kind != WEFT_TERM_VIEW && !weft_expands(traits) &&
            !weft_is_cheap_broadcast(traits) && (traits->height > 0 || traits->cost >= WEFT_COST_OF_STORING)) {
            keep(state, t, WEFT_STORED_FOR_SEVERAL_KERNELS);
            return true;
        }
    }
    return false;
}

weft_step *weft_plan(const weft_formula *formula) {
    /* Not zeroed: it is large, and a small formula touches little of it. */
    planner *state = malloc(sizeof *state);
    if (!state)
        return weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory while planning");
    state->analysis.formula = formula;
    state->steps = NULL;
    keep_the_given(state);
    bool planned;
    do {
        weft_plan_free(state->steps);
        state->steps = NULL;
        state->end = &state->steps;
        planned = cut_until_whole(state) && add_steps(state);
    } while (planned && keep_a_repeat(state));
    weft_step *steps = state->steps;
    free(state);
    if (planned)
        return steps;
    weft_plan_free(steps);
    return NULL;
}

void weft_plan_free(weft_step *steps) {
    while (steps) {
        weft_step *next = steps->next;
        free(steps);
        steps = next;
    }
}
