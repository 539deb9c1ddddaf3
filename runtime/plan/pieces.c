/* Makes the pieces that store a target.
 *
 * An update usually stores just its window, into a buffer that has the base already. One that rewrites most of an array
 * can store all of it instead, with a piece for each box in which it has one formula. For `a[1:-1] = f(a)` those are
 * the first element, the last, and the interior. Later updates of the edges only change the formulas of those boxes. */
#include "runtime/plan/planner.h"
#include <stdlib.h>
#include <string.h>

bool weft_may_split(const weft_planner *planner, int update) {
    const weft_formula *formula = planner->analysis.formula;
    int op = formula->terms[update].op;
    return formula->style == WEFT_PLAN_BATCHED && op & WEFT_UPDATE_BOX && !(op & WEFT_WRITES_THROUGH) &&
           (op & (WEFT_UPDATE_EDGE | WEFT_UPDATE_JOINS) || weft_update_is_large(&planner->analysis, update));
}

void weft_add_piece(weft_planner *planner, weft_piece **list) {
    weft_piece *piece = planner->failed ? NULL : weft_assemble(&planner->draft);
    planner->failed |= !piece;
    if (!piece)
        return;
    piece->next = *list;
    *list = piece;
    for (int t = 0; t < planner->analysis.formula->term_count; t++)
        planner->fixes_offset[t] |= planner->draft.fixes_offset[t];
}

static bool stores_nothing_defined(const weft_draft *draft) {
    return draft->value_count == 2 && draft->scalar_count == 1 &&
           weft_term_is_undefined(draft->analysis->formula, draft->scalar_terms[0]);
}

typedef struct splitting {
    weft_planner *planner;
    weft_request request;
    weft_box box;
    weft_piece **list;
    int box_count, operand_count;
} splitting;

/* NOLINTNEXTLINE(misc-no-recursion): each level adds to `box_count`, which is limited. */
static bool add_box(splitting *work) {
    weft_draft *draft = &work->planner->draft;
    weft_verdict verdict = weft_lower(draft, &work->planner->analysis, &work->request);
    if (verdict == WEFT_SPLIT && ++work->box_count <= WEFT_MAX_BATCH) {
        int64_t *start = &work->box.starts[draft->split_axis], *extent = &work->box.extents[draft->split_axis];
        int64_t whole = *extent, at = draft->split_at;
        *extent = at;
        bool fits = add_box(work);
        *start += at;
        *extent = whole - at;
        fits = fits && add_box(work);
        *start -= at;
        *extent = whole;
        return fits;
    }
    work->operand_count += draft->operand_count;
    if (verdict != WEFT_GO_ON || work->operand_count > WEFT_MAX_OPERANDS || draft->loop_count > 1 ||
        draft->checker != WEFT_NO_TERM)
        return false;
    if (work->list && !stores_nothing_defined(draft))
        weft_add_piece(work->planner, work->list);
    return true;
}

bool weft_add_boxes(weft_planner *planner, int update, weft_piece **list) {
    const weft_formula *formula = planner->analysis.formula;
    /* A box that a later update covers is never computed, and its indices would go unchecked. */
    if (planner->analysis.traits[update].checks) {
        planner->draft.verdict = WEFT_OVERFLOW;
        return false;
    }
    uint16_t result = (uint16_t)update;
    splitting work = {planner, {.results = &result, .result_count = 1, .box = &work.box}, .list = list, .box_count = 1};
    memcpy(work.box.extents, weft_term_extents(formula, update), formula->terms[update].rank * sizeof(int64_t));
    bool fits = add_box(&work);
    if (!fits && list)
        weft_drop_pieces(list, update);
    return fits;
}

bool weft_add_pieces(weft_planner *planner, int target, weft_piece **list) {
    if (weft_is_split(planner, target))
        return weft_add_boxes(planner, target, list);
    uint16_t result = (uint16_t)target;
    if (weft_lower(&planner->draft, &planner->analysis, &(weft_request){.results = &result, .result_count = 1}) !=
        WEFT_GO_ON)
        return false;
    if (list)
        weft_add_piece(planner, list);
    return true;
}

void weft_add_copy(weft_planner *planner, int result, int base, weft_piece **list) {
    uint16_t term = (uint16_t)result;
    if (weft_term_is_undefined(planner->analysis.formula, base))
        return;
    weft_lower(&planner->draft, &planner->analysis,
               &(weft_request){.results = &term, .result_count = 1, .copies = true, .source = base});
    weft_add_piece(planner, list);
}

bool weft_pieces_fit(const weft_piece *pieces) {
    uint32_t count = 0, operands = 0;
    bool are_simple = true;
    for (const weft_piece *piece = pieces; piece; piece = piece->next) {
        count++;
        operands += piece->program.operand_count;
        are_simple &= piece->program.loop_count == 1 && piece->checker == WEFT_NO_TERM;
    }
    return are_simple && count <= WEFT_MAX_BATCH && operands <= WEFT_MAX_OPERANDS;
}

void weft_drop_pieces(weft_piece **list, int term) {
    while (*list) {
        weft_piece *piece = *list;
        if (term == WEFT_NO_TERM || piece->bindings[piece->program.operand_count - 1].term == term) {
            *list = piece->next;
            free(piece);
        } else {
            list = &piece->next;
        }
    }
}
