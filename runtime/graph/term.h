/* How a node is written as a term of a formula. All of this needs the device's lock. */
#ifndef WEFT_GRAPH_TERM_H
#define WEFT_GRAPH_TERM_H

#include "runtime/graph/node.h"

/* The references to a node besides the `uses` by other nodes of the formula. */
static inline int weft_outside_references(const weft_node *node, int uses) {
    return atomic_load_explicit(&node->references, memory_order_acquire) - uses;
}

/* The term's flags, its operands and the place of its numbers are left at 0. */
static inline weft_term weft_term_for(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    return (weft_term){.kind = kind,
                       .dtype = node->dtype,
                       .rank = node->rank,
                       .op = kind == WEFT_TERM_STORED ? 0 : node->op,
                       .operand_count = node->operand_count};
}

/* The node must not be empty, because an empty node has no storage to look at. */
WEFT_INLINE uint8_t weft_term_flags(const weft_term *term, const weft_node *node, int uses, bool is_root) {
    int flags = (is_root ? WEFT_TERM_WANTED : 0) | (weft_outside_references(node, uses) > 0 ? WEFT_TERM_HELD : 0);
    if (term->kind != WEFT_TERM_STORED)
        return (uint8_t)(flags | (node->seen ? WEFT_TERM_SEEN : 0) |
                         (atomic_load_explicit(&node->is_state, memory_order_relaxed) ? WEFT_TERM_STATE : 0));
    return (uint8_t)(flags | (weft_storage_is_borrowed(node->storage) ? WEFT_TERM_BORROWED : 0) |
                     (weft_node_has_foreign_bools(node) ? WEFT_TERM_FOREIGN_BOOLS : 0));
}

/* How many of the node's numbers its term has. A stored node may still have those of the operation that made it. */
static inline int weft_term_number_count(const weft_term *term, const weft_node *node) {
    return term->kind == WEFT_TERM_STORED ? node->rank : node->number_count;
}

/* Whether the last of those numbers is an offset. */
static inline bool weft_term_has_offset(const weft_term *term) {
    return term->kind == WEFT_TERM_VIEW || term->kind == WEFT_TERM_UPDATE;
}

/* Whether that offset is a parameter of the plan, and so is 0 among the formula's numbers. */
static inline bool weft_term_slides(const weft_term *term) {
    return term->kind == WEFT_TERM_UPDATE || (term->kind == WEFT_TERM_VIEW && term->op & WEFT_VIEW_SLIDES);
}

/* Whether the base of an update may have lazy readers outside the formula, which would keep it from changing in place.
 */
static inline bool weft_may_have_readers(const weft_node *base, int uses, bool is_root) {
    return base->handles == 0 && !weft_node_is_exposed(base) && !is_root && weft_outside_references(base, uses) > 0;
}

#endif
