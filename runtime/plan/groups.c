/* Finds the targets that share a launch: as several stores of one program, as stores inside the loop of a reduction, or
 * as separate pieces of a batch. */
#include "kernels/cost.h"
#include "runtime/plan/planner.h"
#include <string.h>

enum {
    SHORTEST_STORING_LOOP = 64, /* along shorter rows, each thread has a row to itself and its stores are strided */
    MOST_LEFT_BEHIND = 4,       /* readers of a kernel's results that could not join it */
    MOST_REFUSALS = 4           /* after which the search for further members ends */
};

/* What computing a term has to wait for. */
typedef enum wait { NOTHING, THIS_GROUP, OTHER_STEPS } wait;

/* Goes through the targets that wait for no other step, in order. */
typedef struct search {
    const weft_planner *planner;
    const weft_group *group;
    int term, refusals, left_behind;
    bool is_past_call;
    uint8_t waits[WEFT_MAX_TERMS];
} search;

static void begin_search(search *ahead, const weft_planner *planner, const weft_group *group) {
    ahead->planner = planner;
    ahead->group = group;
    ahead->term = -1;
    ahead->refusals = ahead->left_behind = 0;
    ahead->is_past_call = false;
}

static wait wait_for(const search *ahead, int term) {
    if (!ahead->planner->analysis.kept[term])
        return ahead->waits[term];
    for (int i = 0; ahead->planner->done[term] && i < ahead->group->result_count; i++)
        if (ahead->group->results[i].term == term)
            return THIS_GROUP;
    return ahead->planner->done[term] ? NOTHING : OTHER_STEPS;
}

/* A large intermediate result is not brought forward past a call, or past several readers of the group that have to run
 * later. Otherwise a loop would hold the inputs of all its steps at once. */
static bool find_next(search *ahead) {
    const weft_analysis *analysis = &ahead->planner->analysis;
    while (++ahead->term < analysis->formula->term_count && ahead->refusals < MOST_REFUSALS &&
           ahead->group->result_count < WEFT_MAX_OPERANDS) {
        int t = ahead->term;
        const weft_term *term = &analysis->formula->terms[t];
        wait longest = NOTHING;
        bool reads_group = false;
        for (int i = 0; !ahead->planner->done[t] && i < term->operand_count; i++) {
            wait own = wait_for(ahead, term->operands[i]);
            longest = own > longest ? own : longest;
            reads_group |= own == THIS_GROUP;
        }
        ahead->waits[t] = (uint8_t)longest;
        if (!weft_is_target(ahead->planner, t))
            continue;
        ahead->left_behind += reads_group && longest == OTHER_STEPS;
        ahead->is_past_call |= term->kind == WEFT_TERM_RESULT;
        bool is_early = (ahead->is_past_call || ahead->left_behind >= MOST_LEFT_BEHIND) &&
                        analysis->traits[t].size > WEFT_SMALL_RESULT && !(term->flags & WEFT_TERM_WANTED);
        /* A fault in a launch cannot be traced to one of several checks, so checks stand alone. */
        if (longest != OTHER_STEPS && term->kind != WEFT_TERM_RESULT && !is_early && !analysis->traits[t].checks)
            return true;
    }
    return false;
}

void weft_add_member(weft_planner *planner, weft_group *group, int term) {
    group->results[group->result_count++] =
        (weft_result){.term = (uint16_t)term, .donor = WEFT_NO_TERM, .reason = planner->reasons[term]};
    planner->done[term] = true;
}

void weft_drop_member(weft_planner *planner, weft_group *group, int member) {
    weft_result *result = &group->results[member];
    weft_drop_pieces(&group->pieces, result->term);
    planner->done[result->term] = false;
    memmove(result, result + 1, (size_t)(--group->result_count - member) * sizeof *result);
}

void weft_clear_group(weft_planner *planner, weft_group *group) {
    while (group->result_count > 0)
        weft_drop_member(planner, group, group->result_count - 1);
    weft_drop_pieces(&group->copy, WEFT_NO_TERM);
}

/* The terms that one program stores. */
typedef struct stores {
    uint16_t results[WEFT_MAX_OPERANDS], inner[WEFT_MAX_OPERANDS];
    int result_count, inner_count;
} stores;

static bool draft(weft_planner *planner, const stores *kernel) {
    weft_request request = {kernel->results, kernel->result_count, kernel->inner, kernel->inner_count, NULL, false, 0};
    return weft_lower(&planner->draft, &planner->analysis, &request) == WEFT_GO_ON;
}

static bool stores_efficiently(const weft_draft *drafted) {
    for (int loop = 1; loop < drafted->loop_count; loop++) {
        const weft_draft_loop *own = &drafted->loops[loop];
        if (own->parent != 0 || own->height > 1 ||
            (own->along && weft_product(own->axis_count, drafted->extents + own->first_axis) < SHORTEST_STORING_LOOP))
            return false;
    }
    return true;
}

static bool is_update(const weft_formula *formula, int term) { return formula->terms[term].kind == WEFT_TERM_UPDATE; }

/* An update shares a program only if its values come from a reduction, as when products of one vector are assigned to
 * the rows of caches. Other updates share a launch as pieces of a batch. */
static bool may_share_program(const weft_planner *planner, int term) {
    const weft_analysis *analysis = &planner->analysis;
    const weft_term *self = &analysis->formula->terms[term];
    return self->kind != WEFT_TERM_UPDATE ||
           (!(self->op & WEFT_WRITES_THROUGH) && planner->done[self->operands[0]] &&
            !analysis->kept[self->operands[1]] && analysis->traits[self->operands[1]].height > 0);
}

static bool has_update(const weft_formula *formula, const stores *kernel) {
    bool found = false;
    for (int i = 0; i < kernel->result_count; i++)
        found |= is_update(formula, kernel->results[i]);
    return found;
}

/* No member can leave a shared program again, so each update in the draft must be sure of the buffer of its base. */
static bool updates_are_in_place(weft_planner *planner, const stores *kernel, int newcomer) {
    const weft_formula *formula = planner->analysis.formula;
    if (!has_update(formula, kernel))
        return true;
    planner->done[newcomer] = true;
    weft_find_needed(planner, WEFT_TERM_HELD | WEFT_TERM_WANTED | WEFT_TERM_BORROWED | WEFT_TERM_FOREIGN_BOOLS);
    planner->done[newcomer] = false;
    for (int i = 0; i < kernel->result_count; i++) {
        int base = weft_term_base(formula, kernel->results[i]);
        if (base == WEFT_NO_TERM)
            continue;
        if (planner->needed[base] || weft_draft_reads(&planner->draft, base))
            return false;
        planner->needed[base] = true;
    }
    return true;
}

/* Adds `term` to a copy of `kernel` where its shape allows. A reduction of the kernel's results takes their place, and
 * they move into its loop. */
static bool widen(const weft_planner *planner, stores *kernel, int term, wait waits) {
    const weft_formula *formula = planner->analysis.formula;
    bool with_updates = is_update(formula, term) || has_update(formula, kernel);
    if (!may_share_program(planner, term) || (with_updates && (waits != NOTHING || kernel->inner_count > 0)))
        return false;
    if (weft_same_term_shape(formula, weft_term_domain(formula, kernel->results[0]), weft_term_domain(formula, term))) {
        kernel->results[kernel->result_count++] = (uint16_t)term;
    } else if (kernel->inner_count > 0 && weft_same_term_shape(formula, kernel->inner[0], term)) {
        kernel->inner[kernel->inner_count++] = (uint16_t)term;
    } else if (kernel->inner_count == 0 && waits == THIS_GROUP && planner->analysis.traits[term].height == 1 &&
               formula->style == WEFT_PLAN_BATCHED) {
        memcpy(kernel->inner, kernel->results, sizeof kernel->inner);
        kernel->inner_count = kernel->result_count;
        kernel->results[0] = (uint16_t)term;
        kernel->result_count = 1;
    } else {
        return false;
    }
    return true;
}

/* In a loop, a running total is not computed again either: each round would need a longer program than the last. */
static bool is_costly(const weft_analysis *analysis, const weft_traits *traits) {
    return traits->height > 0 || traits->cost >= WEFT_COST_OF_STORING ||
           (traits->combines && traits->cost > 0 && analysis->formula->term_count >= WEFT_LONG_FORMULA);
}

/* One operation on short windows of stored arrays, such as the factor `a[i] / b[i - 1]` of a sweep. Storing it would
 * take a step of its own, which costs more than doing it twice. */
static bool is_small_and_local(const weft_analysis *analysis, int t) {
    const weft_term *terms = analysis->formula->terms;
    bool is_local = terms[t].kind == WEFT_TERM_APPLY && analysis->traits[t].size <= WEFT_SMALL_RESULT;
    for (int i = 0; is_local && i < terms[t].operand_count; i++) {
        const weft_term *operand = &terms[terms[t].operands[i]];
        is_local =
            operand->kind == WEFT_TERM_VIEW && operand->op & WEFT_VIEW_SLIDES && analysis->kept[operand->operands[0]];
    }
    return is_local;
}

/* The highest costly term that the draft computes and that a later kernel would compute again; or WEFT_NO_TERM. */
static int find_repeat(weft_planner *planner) {
    const weft_analysis *analysis = &planner->analysis;
    weft_find_needed(planner, WEFT_TERM_WANTED);
    for (int t = analysis->formula->term_count - 1; t >= 0; t--) {
        const weft_traits *traits = &analysis->traits[t];
        if (planner->needed[t] && planner->draft.first_visits[t] >= 0 && !analysis->kept[t] &&
            analysis->formula->terms[t].kind != WEFT_TERM_VIEW && !weft_expands(traits) &&
            !weft_is_cheap_broadcast(traits) && is_costly(analysis, traits) && !is_small_and_local(analysis, t))
            return t;
    }
    return WEFT_NO_TERM;
}

/* Keeps `repeat`. Terms above it that were kept for the same reason may be cheap now. Of the positions `p + v` and
 * their cells `floor(p + v)`, the cells are found first, but it is enough to store the positions. */
static int keep_repeat(weft_planner *planner, int repeat) {
    weft_analysis *analysis = &planner->analysis;
    weft_keep_term(planner, repeat, WEFT_STORED_FOR_SEVERAL_KERNELS);
    for (int t = repeat + 1; t < analysis->formula->term_count; t++) {
        const weft_traits *traits = &analysis->traits[t];
        if (weft_is_target(planner, t) && planner->reasons[t] == WEFT_STORED_FOR_SEVERAL_KERNELS &&
            traits->size > WEFT_SMALL_RESULT && traits->input == repeat && !traits->combines &&
            !is_costly(analysis, traits)) {
            analysis->kept[t] = false;
            weft_analyse(analysis, t);
        }
    }
    return repeat;
}

static void share_program(weft_planner *planner, weft_group *group, int first) {
    stores kernel = {.results = {(uint16_t)first}, .result_count = 1};
    search ahead;
    begin_search(&ahead, planner, group);
    bool is_drafted = true;
    while (find_next(&ahead)) {
        stores wider = kernel;
        if (!widen(planner, &wider, ahead.term, ahead.waits[ahead.term])) {
            ahead.left_behind += ahead.waits[ahead.term] == THIS_GROUP;
            continue;
        }
        is_drafted = draft(planner, &wider) && weft_computes_results_once(&planner->draft) &&
                     (wider.inner_count == 0 || stores_efficiently(&planner->draft)) &&
                     updates_are_in_place(planner, &wider, ahead.term);
        ahead.refusals += !is_drafted;
        if (!is_drafted)
            continue;
        weft_add_member(planner, group, ahead.term);
        /* The kernel has become a reduction, so the reductions that were passed over may now join it. */
        if (kernel.inner_count == 0 && wider.inner_count > 0)
            begin_search(&ahead, planner, group);
        kernel = wider;
    }
    if (!is_drafted)
        draft(planner, &kernel);
}

int weft_begin_group(weft_planner *planner, weft_group *group, int first) {
    const weft_analysis *analysis = &planner->analysis;
    bool is_split = weft_is_split(planner, first);
    if (!weft_add_pieces(planner, first, is_split ? &group->pieces : NULL))
        return weft_cut_draft(planner, first);
    weft_add_member(planner, group, first);
    if (is_split || weft_term_is_undefined(analysis->formula, first))
        return WEFT_NO_TERM;
    if (may_share_program(planner, first) && !analysis->traits[first].checks &&
        analysis->formula->style != WEFT_PLAN_PLAIN)
        share_program(planner, group, first);
    int repeat = find_repeat(planner);
    if (repeat == WEFT_NO_TERM) {
        weft_add_piece(planner, &group->pieces);
        return WEFT_NO_TERM;
    }
    weft_clear_group(planner, group);
    return keep_repeat(planner, repeat);
}

/* A large array that later targets read has more to gain from sharing a program with them. */
static bool suits_a_batch(const weft_analysis *analysis, int term) {
    return analysis->formula->terms[term].kind == WEFT_TERM_UPDATE ||
           (analysis->traits[term].size <= WEFT_SMALL_RESULT && analysis->traits[term].height == 0);
}

void weft_fill_batch(weft_planner *planner, weft_group *group) {
    if (planner->analysis.formula->style != WEFT_PLAN_BATCHED || !weft_pieces_fit(group->pieces))
        return;
    search ahead;
    begin_search(&ahead, planner, group);
    while (find_next(&ahead)) {
        if (ahead.waits[ahead.term] != NOTHING || !suits_a_batch(&planner->analysis, ahead.term))
            continue;
        weft_add_member(planner, group, ahead.term);
        if (!weft_add_pieces(planner, ahead.term, &group->pieces) || !weft_pieces_fit(group->pieces) ||
            find_repeat(planner) != WEFT_NO_TERM) {
            weft_drop_member(planner, group, group->result_count - 1);
            ahead.refusals++;
        }
    }
}
