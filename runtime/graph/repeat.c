#include "runtime/graph/repeat.h"

#include "runtime/graph/term.h"
#include <string.h>

/* Records `node` as the node of `term`, and marks it. False if either has been paired with another. */
static inline bool pair(weft_snapshot *snapshot, int term, weft_node *node) {
    if (snapshot->nodes[term] || node->mark)
        return snapshot->nodes[term] == node;
    snapshot->nodes[term] = node;
    node->mark = 1;
    return true;
}

static bool pair_roots(weft_snapshot *snapshot, weft_node *const *roots, size_t count) {
    bool pairs = true;
    for (size_t i = 0; pairs && i < count; i++)
        pairs = snapshot->root_terms[i] == WEFT_NO_TERM ? weft_node_kind(roots[i]) == WEFT_TERM_STORED
                                                        : pair(snapshot, snapshot->root_terms[i], roots[i]);
    return pairs;
}

/* Compares the node's numbers with the term's, which end at `end`, and copies its offset into the formula. */
static inline bool match_numbers(weft_formula *formula, int t, uint64_t end, const weft_node *node) {
    const weft_term *term = &formula->terms[t];
    const int64_t *numbers = formula->numbers + term->numbers;
    int count = weft_term_number_count(term, node);
    if (term->numbers + count != end)
        return false;
    if (weft_term_has_offset(term)) {
        formula->offsets[t] = node->numbers[count - 1];
        count -= weft_term_slides(term);
    }
    while (count > 0 && numbers[count - 1] == node->numbers[count - 1])
        count--;
    return count == 0;
}

/* A term is a root or the operand of a later one, so going backwards each has been paired by the time that it is met.
 */
static bool pair_operands(weft_snapshot *snapshot) {
    weft_formula *formula = &snapshot->formula;
    uint64_t end = (uint64_t)formula->number_count, later_serial = UINT64_MAX;
    for (int t = formula->term_count - 1; t >= 0; end = formula->terms[t--].numbers) {
        const weft_term *term = &formula->terms[t];
        const weft_node *node = snapshot->nodes[t];
        bool is_root = term->flags & WEFT_TERM_WANTED;
        const struct weft_term_note *note = &snapshot->notes[t];
        /* The flags come after the shape, since the node may be empty. They count on the last formula's uses, which are
         * this one's too unless some operand fails to pair. */
        weft_term own = weft_term_for(node);
        if (own.kind != term->kind || own.dtype != term->dtype || own.rank != term->rank || own.op != term->op ||
            own.operand_count != term->operand_count || !match_numbers(formula, t, end, node) ||
            weft_term_flags(term, node, note->uses, is_root) != term->flags ||
            (note->is_base && weft_may_have_readers(node, note->uses, is_root)))
            return false;
        /* A walk lists operations and roots by their serials, so those must fall as we go backwards. */
        if (own.operand_count > 0 || is_root) {
            if (node->serial >= later_serial)
                return false;
            later_serial = node->serial;
        }
        for (int i = 0; i < own.operand_count; i++)
            if (!pair(snapshot, term->operands[i], node->operands[i]))
                return false;
    }
    return true;
}

bool weft_repeat_snapshot(weft_snapshot *snapshot, weft_node *const *roots, size_t count) {
    if (count == 0 || count != snapshot->root_count)
        return false;
    const int term_count = snapshot->formula.term_count;
    memset(snapshot->nodes, 0, (size_t)term_count * sizeof(weft_node *));
    bool repeats = pair_roots(snapshot, roots, count) && pair_operands(snapshot);
    for (int t = 0; t < term_count; t++) {
        weft_node *node = snapshot->nodes[t];
        if (node)
            node->mark = 0;
        if (node && repeats)
            atomic_store_explicit(&node->depth, snapshot->notes[t].depth, memory_order_relaxed);
    }
    return repeats;
}
