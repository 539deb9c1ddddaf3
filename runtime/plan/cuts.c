/* Decides which terms are kept in memory. */
#include "kernels/cost.h"
#include "kernels/counts.h"
#include "runtime/base/error.h"
#include "runtime/plan/planner.h"
#include <string.h>

/* An interior and its faces, in three dimensions, and one to spare. */
enum { LONGEST_EDGE_CHAIN = 8 };

/* A step of the classical Runge-Kutta method reads five, and stays one kernel. */
enum { MOST_GENERATIONS = 6 };

static void mark(weft_planner *planner, int term, weft_store_reason reason) {
    if (!planner->analysis.kept[term])
        planner->reasons[term] = (uint8_t)reason;
    planner->analysis.kept[term] = true;
}

int weft_keep_term(weft_planner *planner, int term, weft_store_reason reason) {
    mark(planner, term, reason);
    weft_analyse(&planner->analysis, term);
    return term;
}

/* A term that someone still holds will probably be needed again, if it is needed for the second time or is a state. */
static bool is_reused(const weft_analysis *analysis, int term, int flags) {
    const weft_term *self = &analysis->formula->terms[term];
    const weft_traits *traits = &analysis->traits[term];
    return self->flags & flags && self->flags & WEFT_TERM_HELD && self->kind != WEFT_TERM_VIEW &&
           !weft_expands(traits) && !weft_is_cheap_broadcast(traits) &&
           (traits->height > 0 || traits->cost >= (traits->loads ? 1 : WEFT_COST_OF_STORING));
}

/* A kernel that writes into an existing array cannot be interrupted, so a long reduction gets a kernel of its own. */
static bool takes_long(const weft_traits *traits) {
    return traits->work >= 1 << 26 && traits->work / 16 >= traits->size;
}

static void keep_base(weft_planner *planner, int base) {
    if (base != WEFT_NO_TERM && planner->analysis.formula->terms[base].kind != WEFT_TERM_CONSTANT)
        mark(planner, base, WEFT_STORED_FOR_UPDATE);
}

static void keep_call_operands(weft_planner *planner, int call) {
    const weft_formula *formula = planner->analysis.formula;
    for (int i = 0; i < weft_term_signature(formula, call)->input_count; i++) {
        const weft_term *input = &formula->terms[formula->terms[call].operands[i]];
        mark(planner, input->kind == WEFT_TERM_VIEW ? input->operands[0] : formula->terms[call].operands[i],
             WEFT_STORED_FOR_CALL);
    }
    keep_base(planner, weft_term_base(formula, call));
}

/* A chain is a run of updates that are stored together, box by box: one that rewrites most of an array and then those
 * of its edges, or the parts of a concatenation. Returns the length of the chain that ends at `update`, or 0. */
static int chain_length(const weft_planner *planner, int update, const uint8_t *lengths) {
    const weft_formula *formula = planner->analysis.formula;
    const weft_term *self = &formula->terms[update];
    int base = self->operands[0],
        earlier = formula->terms[base].flags & (WEFT_TERM_HELD | WEFT_TERM_WANTED) ? 0 : lengths[base];
    if (!weft_may_split(planner, update))
        return 0;
    if (self->op & WEFT_UPDATE_JOINS)
        return earlier % WEFT_MAX_BATCH + 1;
    if (weft_update_is_large(&planner->analysis, update))
        return 1;
    return self->op & WEFT_UPDATE_EDGE && earlier > 0 && earlier < LONGEST_EDGE_CHAIN ? earlier + 1 : 0;
}

/* In a loop, a kernel that computed just one row of a lazy array would be planned again for each row. */
static bool is_sliced_in_a_loop(const weft_analysis *analysis, int view, const uint16_t *uses) {
    const weft_term *self = &analysis->formula->terms[view];
    const weft_traits *traits = &analysis->traits[self->operands[0]];
    return analysis->formula->term_count >= WEFT_LONG_FORMULA && self->op & WEFT_VIEW_SLIDES &&
           uses[self->operands[0]] > 1 && analysis->formula->terms[self->operands[0]].kind != WEFT_TERM_UPDATE &&
           traits->loads && !weft_expands(traits);
}

/* The kernels that read a short stack can write its axis out, and take each part from where it comes. */
static bool may_stay_lazy(const weft_analysis *analysis, int update, int length) {
    const weft_traits *traits = &analysis->traits[update];
    return length > 1 && length == weft_stack_parts(analysis->formula, update) && !traits->checks &&
           !(analysis->formula->terms[update].flags & WEFT_TERM_HELD);
}

/* Keeps the updates that end a chain, and what those need in memory. */
static void keep_for_updates(weft_planner *planner) {
    const weft_formula *formula = planner->analysis.formula;
    uint16_t uses[WEFT_MAX_TERMS];
    uint8_t lengths[WEFT_MAX_TERMS];
    bool is_continued[WEFT_MAX_TERMS];
    for (int t = 0; t < formula->term_count; t++) {
        uses[t] = (formula->terms[t].flags & WEFT_TERM_HELD) != 0;
        is_continued[t] = false;
        for (int i = 0; i < formula->terms[t].operand_count; i++)
            uses[formula->terms[t].operands[i]]++;
    }
    for (int t = 0; t < formula->term_count; t++) {
        const weft_term *term = &formula->terms[t];
        int first = term->operands[0];
        lengths[t] = term->kind == WEFT_TERM_UPDATE ? (uint8_t)chain_length(planner, t, lengths) : 0;
        if (term->kind == WEFT_TERM_VIEW && is_sliced_in_a_loop(&planner->analysis, t, uses))
            mark(planner, first, WEFT_STORED_FOR_SLICING);
        else if (lengths[t] > 1)
            is_continued[first] = true;
        else if (term->kind == WEFT_TERM_UPDATE &&
                 (lengths[t] == 0 || uses[first] > 1 || formula->terms[first].kind == WEFT_TERM_UPDATE))
            keep_base(planner, first);
    }
    for (int t = 0; t < formula->term_count; t++)
        if (formula->terms[t].kind == WEFT_TERM_UPDATE && !is_continued[t] &&
            !may_stay_lazy(&planner->analysis, t, lengths[t]))
            mark(planner, t, WEFT_STORED_AS_UPDATE);
}

static void keep_the_given(weft_planner *planner) {
    weft_analysis *analysis = &planner->analysis;
    const weft_formula *formula = analysis->formula;
    for (int t = 0; t < formula->term_count; t++) {
        const weft_term *term = &formula->terms[t];
        planner->done[t] = term->kind == WEFT_TERM_STORED;
        analysis->kept[t] = planner->done[t] || term->kind == WEFT_TERM_RESULT || term->flags & WEFT_TERM_WANTED;
        planner->reasons[t] = term->flags & WEFT_TERM_WANTED ? WEFT_STORED_ON_REQUEST : WEFT_STORED_AS_RESULT;
    }
    for (int t = 0; t < formula->term_count; t++)
        if (formula->terms[t].kind == WEFT_TERM_CALL)
            keep_call_operands(planner, t);
    weft_analyse(analysis, 0);
    keep_for_updates(planner);
    weft_analyse(analysis, 0);
    bool computed[WEFT_MAX_TERMS] = {false};
    for (int t = formula->term_count - 1; t >= 0; t--) {
        const weft_term *term = &formula->terms[t];
        bool given = analysis->kept[t],
             reused = is_reused(analysis, t, WEFT_TERM_STATE | (computed[t] ? WEFT_TERM_SEEN : 0));
        if (term->kind == WEFT_TERM_UPDATE && takes_long(&analysis->traits[term->operands[1]]))
            mark(planner, term->operands[1], WEFT_STORED_FOR_INTERRUPTS);
        if (reused || (formula->style == WEFT_PLAN_PLAIN && term->kind == WEFT_TERM_REDUCE))
            mark(planner, t, reused ? WEFT_STORED_FOR_REUSE : WEFT_STORED_FOR_PLUGIN);
        for (int i = 0; i < term->operand_count; i++)
            computed[term->operands[i]] |= given ? !(term->flags & WEFT_TERM_SEEN) : computed[t] && !reused;
    }
    weft_analyse(analysis, 0);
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

/* The base halfway down a chain of updates. */
static int middle_link(const weft_analysis *analysis, int update) {
    const weft_term *terms = analysis->formula->terms;
    int middle = terms[update].operands[0];
    bool moves = false;
    for (int link = middle; terms[link].kind == WEFT_TERM_UPDATE && !analysis->kept[terms[link].operands[0]];
         link = terms[link].operands[0], moves = !moves)
        middle = moves ? terms[middle].operands[0] : middle;
    return middle;
}

/* The only term that reads `term`, or WEFT_NO_TERM. */
static int only_reader(const weft_formula *formula, int term) {
    int reader = WEFT_NO_TERM;
    for (int t = term + 1; t < formula->term_count; t++)
        for (int i = 0; i < formula->terms[t].operand_count; i++) {
            if (formula->terms[t].operands[i] != term)
                continue;
            if (reader != WEFT_NO_TERM && reader != t)
                return WEFT_NO_TERM;
            reader = t;
        }
    return reader;
}

/* A small reduction that gets a kernel of its own takes along the element-wise work that only it feeds, such as the
 * bias and the activation after a product. Returns the last term of that work. */
static int end_of_epilogue(const weft_analysis *analysis, int reduction) {
    int last = reduction;
    for (int term = reduction; analysis->traits[term].size <= WEFT_SMALL_RESULT;) {
        term = only_reader(analysis->formula, term);
        if (term == WEFT_NO_TERM || analysis->kept[term] || analysis->traits[term].size != analysis->traits[last].size)
            break;
        weft_term_kind kind = analysis->formula->terms[term].kind;
        if (kind != WEFT_TERM_APPLY && kind != WEFT_TERM_CAST && kind != WEFT_TERM_SELECT)
            break;
        last = term;
    }
    return last;
}

int weft_cut_draft(weft_planner *planner, int target) {
    const weft_draft *draft = &planner->draft;
    bool is_cut = draft->verdict == WEFT_CUT && !planner->analysis.kept[draft->cut];
    int cut = is_cut                           ? draft->cut
              : weft_is_split(planner, target) ? middle_link(&planner->analysis, target)
                                               : middle_of(&planner->analysis, target);
    if (is_cut && draft->reason == WEFT_STORED_FOR_PARALLELISM)
        cut = end_of_epilogue(&planner->analysis, cut);
    if (planner->analysis.kept[cut] && !planner->failed) {
        weft_fail(WEFT_ERROR_LIMIT, "a formula cannot be cut into kernels that are small enough");
        planner->failed = true;
    }
    return weft_keep_term(planner, cut, is_cut ? draft->reason : WEFT_STORED_FOR_SIZE);
}

/* Drafts each target alone, lowest first, until all of them fit. */
static void cut_until_all_fit(weft_planner *planner) {
    const weft_formula *formula = planner->analysis.formula;
    for (int t = 0; t < formula->term_count && !planner->failed; t++)
        if (weft_is_target(planner, t) && formula->terms[t].kind != WEFT_TERM_RESULT &&
            !weft_add_pieces(planner, t, NULL))
            t = weft_cut_draft(planner, t) - 1;
}

/* The only target whose kernel loads `term`, or WEFT_NO_TERM. */
static int only_loader(weft_planner *planner, int term) {
    const weft_formula *formula = planner->analysis.formula;
    bool *reads = memset(planner->needed, 0, (size_t)formula->term_count);
    int loader = WEFT_NO_TERM;
    reads[term] = true;
    for (int t = term + 1; t < formula->term_count; t++) {
        for (int i = 0; i < formula->terms[t].operand_count; i++)
            reads[t] |= reads[formula->terms[t].operands[i]];
        if (!reads[t] || (!planner->analysis.kept[t] && formula->terms[t].kind != WEFT_TERM_CALL))
            continue;
        if (loader != WEFT_NO_TERM || formula->terms[t].kind == WEFT_TERM_CALL)
            return WEFT_NO_TERM;
        loader = t;
        reads[t] = false;
    }
    return loader;
}

/* In `x / norm(x) @ w` the norm is cut off first, since the product would compute it again and again. Then so is
 * `x / norm(x)`, whose kernel can have the norm as a stage after all. */
bool weft_undo_needless_cut(weft_planner *planner, int target) {
    weft_analysis *analysis = &planner->analysis;
    if (planner->reasons[target] != WEFT_STORED_FOR_BROADCAST || analysis->traits[target].height == 0 ||
        analysis->traits[target].work > WEFT_SMALL_RESULT)
        return false;
    int loader = only_loader(planner, target);
    if (loader == WEFT_NO_TERM)
        return false;
    analysis->kept[target] = false;
    weft_analyse(analysis, target);
    if (weft_add_pieces(planner, loader, NULL))
        return true;
    weft_keep_term(planner, target, WEFT_STORED_FOR_BROADCAST);
    return false;
}

/* A total such as `s = s + u` over the steps of a loop would fuse into one kernel, for which every `u` has to stay in
 * memory. A large stored term is one generation later than the latest that it reads, or has a generation of its own if
 * it comes from a call or a join. A lazy term is kept once it reads MOST_GENERATIONS. Returns whether any was. */
static bool keep_running_totals(weft_planner *planner) {
    weft_analysis *analysis = &planner->analysis;
    uint16_t latest[WEFT_MAX_TERMS], newest = 0;
    uint64_t generations[WEFT_MAX_TERMS];
    bool keeps = false;
    for (int t = 0; t < analysis->formula->term_count; t++) {
        const weft_term *term = &analysis->formula->terms[t];
        latest[t] = 0;
        generations[t] = 0;
        for (int i = 0; i < term->operand_count; i++) {
            latest[t] = (uint16_t)weft_most(latest[t], latest[term->operands[i]]);
            generations[t] |= generations[term->operands[i]];
        }
        if (!analysis->kept[t] && (term->kind == WEFT_TERM_APPLY || term->kind == WEFT_TERM_SELECT) &&
            !weft_expands(&analysis->traits[t]) && __builtin_popcountll(generations[t]) >= MOST_GENERATIONS) {
            mark(planner, t, WEFT_STORED_FOR_MEMORY);
            keeps = true;
        }
        if (!analysis->kept[t])
            continue;
        generations[t] = 0;
        if (planner->done[t] || analysis->traits[t].size <= WEFT_SMALL_RESULT)
            continue;
        bool stands_alone =
            term->kind == WEFT_TERM_RESULT || (term->kind == WEFT_TERM_UPDATE && term->op & WEFT_UPDATE_JOINS);
        latest[t] = (uint16_t)((stands_alone ? newest : latest[t]) + 1);
        newest = (uint16_t)weft_most(newest, latest[t]);
        generations[t] = UINT64_C(1) << latest[t] % 64;
    }
    if (keeps)
        weft_analyse(analysis, 0);
    return keeps;
}

/* A list of losses that is stacked after a loop would have its reductions run last, and every state that they reduce
 * wait in memory. So a small value from a large reduction is kept if several more such reductions come before its
 * reader.
 */
static void keep_reductions_in_their_place(weft_planner *planner) {
    enum { MOST_OVERTAKEN = 3 };
    weft_analysis *analysis = &planner->analysis;
    uint16_t reductions[WEFT_MAX_TERMS], count = 0; /* the large ones up to each term */
    bool keeps = false;
    for (int t = 0; t < analysis->formula->term_count; t++) {
        const weft_term *term = &analysis->formula->terms[t];
        for (int i = 0; i < term->operand_count; i++) {
            int operand = term->operands[i];
            const weft_traits *traits = &analysis->traits[operand];
            if (!analysis->kept[operand] && traits->height > 0 && traits->size <= WEFT_SMALL_RESULT &&
                traits->source > WEFT_SMALL_RESULT && count - reductions[operand] >= MOST_OVERTAKEN) {
                mark(planner, operand, WEFT_STORED_FOR_MEMORY);
                keeps = true;
            }
        }
        count += term->kind == WEFT_TERM_REDUCE && analysis->traits[t].source > WEFT_SMALL_RESULT;
        reductions[t] = count;
    }
    if (keeps)
        weft_analyse(analysis, 0);
}

void weft_choose_cuts(weft_planner *planner) {
    keep_the_given(planner);
    keep_reductions_in_their_place(planner);
    cut_until_all_fit(planner);
    if (!planner->failed && keep_running_totals(planner))
        cut_until_all_fit(planner);
}
