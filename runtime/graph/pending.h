/* Pending work: the lazy nodes that have operands, in the order of their making.
 *
 * The lists hold no references. A node leaves its list when it is stored or dies, and dies only under the lists' lock,
 * so whoever has that lock may look at any listed node and retain it. */
#ifndef WEFT_GRAPH_PENDING_H
#define WEFT_GRAPH_PENDING_H

#include "runtime/graph/node.h"

/* The calling thread's window on `device`. */
weft_node_list *weft_own_window(weft_device *device);

/* What adding nodes has made due. */
enum { WEFT_WINDOW_IS_FULL = 1, WEFT_RESULTS_ARE_LARGE = 2, WEFT_MEMORY_HAS_GROWN = 4 };

/* The nodes that fill a window. One may grow by as many again, a few times. */
enum { WEFT_WINDOW_NODES = 256, WEFT_WINDOW_GROWTHS = 2 };

static inline bool weft_window_is_full(const weft_node_list *window) {
    return window->count >= WEFT_WINDOW_NODES * (1 + window->growths);
}

/* Gives new nodes of one device their serials, and appends them to the thread's window. */
unsigned weft_pending_add(weft_node *const *nodes, int count);

/* Takes a node out of its list, if it is in one. A listed node needs the lists' lock. */
void weft_pending_remove(weft_node *node);

/* Moves a node to the list of aged nodes. Needs the lists' lock. */
void weft_pending_age(weft_node *node);

/* The bytes that pending work may keep alive beyond the `in_use` ones. */
uint64_t weft_pending_budget(const weft_device *device, uint64_t in_use);

/* A pass over fewer elements takes about as long as building its terms. */
static inline bool weft_is_large_update(const weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_UPDATE && !(node->op & WEFT_UPDATE_JOINS) &&
           node->operands[1]->size >= 1 << 18;
}

#endif
