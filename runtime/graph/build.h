/* Making lazy nodes. Each function returns a new reference, or NULL with an error, and passes a NULL operand on.
 * Arguments have been checked. Operands are not weak and are on one device. */
#ifndef WEFT_GRAPH_BUILD_H
#define WEFT_GRAPH_BUILD_H

#include "runtime/graph/node.h"

/* Completes a node fresh from weft_node_create with its operands, and takes over the reference to it. The node may come
 * back stored: if it is empty, or reads memory that others can write. Older pending work may be evaluated now. */
weft_node *weft_node_finish(weft_node *node, weft_node *const *operands, int count);

/* The first half of that: gives the node its operands, and sets `*urgent` if others can write one. False with an error.
 */
bool weft_node_link(weft_node *node, weft_node *const *operands, int count, bool *urgent);

weft_node *weft_node_constant(weft_device *device, weft_dtype dtype, weft_dims shape, weft_value value);

/* An element-wise node over operands that broadcast. Shapes that do not fit are an error. */
weft_node *weft_node_elementwise(weft_term_kind kind, int op, weft_dtype dtype, weft_node *const *operands, int count);

/* `window` gives row-major numbers of `node`'s elements. A view of one element may be a constant. */
weft_node *weft_node_view(weft_node *node, const weft_map *window);

/* The same for a stored node, but the result always refers to that node's buffer. */
weft_node *weft_node_plain_view(weft_node *base, const weft_map *window);

/* The same, except that a view of borrowed memory that others can write shares it. */
weft_node *weft_node_alias_view(weft_node *node, const weft_map *window);

/* For a stored or exposed node: the node that has its buffer, and the window on that one which shows what `window`
 * shows of `node`. `strides` is room for the latter's. False if strides cannot express it. */
static inline weft_node *weft_node_holder(weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_VIEW ? node->operands[0] : node;
}
bool weft_node_reach(const weft_node *node, const weft_map *window, int64_t *strides, weft_map *direct);

/* Whether assignments to the node go to memory that others see. */
static inline bool weft_node_writes_through(weft_node *node) {
    return weft_node_is_exposed(node) && !weft_node_holder(node)->storage->read_only;
}

/* A lazy row-major copy. */
weft_node *weft_node_copy(weft_node *node);

/* The same value for another owner: `node` itself, unless others can write its memory. */
weft_node *weft_node_share(weft_node *node);

/* A node with a buffer and no values yet. */
weft_node *weft_node_allocate(weft_device *device, weft_dtype dtype, weft_dims shape);

/* Widens the shape in `rank` and `extents` to take in `shape`. False, with no error, if the two do not broadcast. */
bool weft_broadcast_with(int *rank, int64_t *extents, weft_dims shape);

#endif
