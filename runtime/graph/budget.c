/* The memory that pending work keeps alive.
 *
 * An orphan is a stored node that no handle names any more, such as the `u` of an earlier round after
 * `losses.append(sum(u * u))`. Whenever the device's memory in use has grown by its budget, the nodes that were already
 * pending at the check before are visited. Those whose evaluation frees twice what it takes are evaluated. */
#include "runtime/graph/early.h"

/* The marks of a node. */
enum { HAS_OLD_READER = 1, HAS_NEW_READER = 2, IS_NAMED = 4, IS_CLAIMED = 8, HAS_ORPHANS = 16 };

static bool has_handles(const weft_node *node) {
    return atomic_load_explicit(&node->handles, memory_order_relaxed) > 0;
}

#define FOR_PENDING(node, pending) \
    for (const weft_node_list *list = (pending)->lists + WEFT_AGED_LIST; list > (pending)->lists; list--) \
        for (weft_node * (node) = list->oldest; (node); (node) = (node)->newer)

/* A view that shows much of an array names that array. */
static void mark_operands(const weft_node *node, bool is_old) {
    for (int i = 0; i < node->operand_count; i++)
        node->operands[i]->mark |= is_old ? HAS_OLD_READER : HAS_NEW_READER;
    if (weft_node_kind(node) == WEFT_TERM_VIEW && !(node->op & WEFT_VIEW_SLIDES) && has_handles(node))
        node->operands[0]->mark |= IS_NAMED;
}

/* The bytes of the orphans below `node` that no other has claimed. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth of a node has a limit. */
static uint64_t claim_orphans(weft_node *node) {
    if (node->mark & IS_CLAIMED)
        return 0;
    node->mark |= IS_CLAIMED;
    if (weft_node_kind(node) == WEFT_TERM_STORED && !(node->mark & IS_NAMED) && !has_handles(node) &&
        !node->storage->pins) {
        node->mark |= HAS_ORPHANS;
        return weft_node_bytes(node);
    }
    uint64_t bytes = 0;
    for (int i = 0; i < node->operand_count; i++) {
        bytes += claim_orphans(node->operands[i]);
        node->mark |= node->operands[i]->mark & HAS_ORPHANS;
    }
    return bytes;
}

/* Whether an old node has to outlive the other old ones, and is of a kind that can be stored. */
static bool is_at_frontier(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    return (!(node->mark & HAS_OLD_READER) || node->mark & HAS_NEW_READER) && kind != WEFT_TERM_CALL &&
           (kind != WEFT_TERM_VIEW || node->op & WEFT_VIEW_SLIDES);
}

void weft_find_hoarders(weft_device *device, weft_roots *roots) {
    const weft_pending *pending = &device->pending;
    FOR_PENDING(node, pending) { mark_operands(node, node->serial <= pending->checked_serial); }
    /* Two running totals of one series claim its terms only once, so the second lives on what the first has left. */
    uint64_t surplus = 0;
    FOR_PENDING(node, pending) {
        if (node->serial > pending->checked_serial || roots->count == WEFT_MAX_ROOTS || !is_at_frontier(node))
            continue;
        uint64_t orphans = claim_orphans(node), price = 2 * (uint64_t)weft_node_bytes(node);
        surplus += orphans;
        if (surplus < price || !(node->mark & HAS_ORPHANS))
            continue;
        surplus -= price;
        roots->nodes[roots->count++] = weft_node_retain(node);
    }
    FOR_PENDING(node, pending) {
        node->mark = 0;
        for (int i = 0; i < node->operand_count; i++)
            node->operands[i]->mark = 0;
    }
}
