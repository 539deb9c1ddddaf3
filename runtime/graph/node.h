/* The lazy graph. A node is a value, shared by reference count; its kinds are those of a formula's terms.
 *
 * A node changes once, under its device's lock: when it is stored, it gets a buffer and lets go of its operands. So
 * `operands` and `storage` may be read only under that lock, and the rest by anyone who holds a reference.
 */
#ifndef WEFT_GRAPH_NODE_H
#define WEFT_GRAPH_NODE_H

#include "runtime/device/device.h"
#include "runtime/graph/primitives.h"
#include "runtime/plan/map.h"

typedef struct weft_node {
    atomic_int references;
    atomic_int handles;    /* among the references; a hint, since threads may lose each other's updates */
    atomic_int node_count; /* no less than the number of nodes that it depends on, itself included */
    _Atomic uint8_t kind;  /* a weft_term_kind */
    atomic_bool exposed;   /* others can write its memory, so no lazy node may be left depending on it */
    atomic_bool in_doubt;  /* if it is lazy, an index below it may not have been checked yet */
    uint8_t dtype, rank, op, operand_count;
    bool seen;
    uint16_t mark;           /* during a walk, its term's number plus 1 */
    uint32_t leaf_kibibytes; /* about the size of the stored arrays that it depends on, or more */
    int64_t size;
    weft_device *device;   /* NULL for a weak scalar */
    weft_storage *storage; /* if stored, unless it is empty */
    struct weft_node *operands[3];
    union {
        weft_value value;      /* of a constant or weak scalar */
        const char *operation; /* for which an index is checked */
    };
    struct weft_node *next_dead;
    int64_t numbers[]; /* as for its term */
} weft_node;

/* A node with one reference and no operands. The numbers after its extents are left to the caller. */
weft_node *weft_node_create(weft_term_kind kind, weft_device *device, weft_dtype dtype, weft_dims shape);

static inline weft_node *weft_node_retain(weft_node *node) {
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
    return node;
}

/* NULL is ignored. */
void weft_node_release(weft_node *node);

/* Makes a lazy node a stored one, which owns `storage`. */
void weft_node_store(weft_node *node, weft_storage *storage);

static inline weft_term_kind weft_node_kind(const weft_node *node) {
    return (weft_term_kind)atomic_load_explicit(&node->kind, memory_order_acquire);
}

static inline bool weft_node_is_exposed(const weft_node *node) {
    return atomic_load_explicit(&node->exposed, memory_order_relaxed);
}

/* Whether reading the node might fail for a bad index. */
static inline bool weft_node_is_in_doubt(const weft_node *node) {
    if (weft_node_kind(node) != WEFT_TERM_STORED)
        return atomic_load_explicit(&node->in_doubt, memory_order_relaxed);
    return node->storage && atomic_load_explicit(&node->storage->in_doubt, memory_order_relaxed);
}

/* Of a stored node, under the lock: whether it holds bools that may be other bytes than 0 and 1. */
static inline bool weft_node_has_foreign_bools(const weft_node *node) {
    return node->dtype == WEFT_BOOL && node->storage->foreign;
}

static inline weft_dims weft_node_shape(const weft_node *node) { return (weft_dims){node->rank, node->numbers}; }
static inline size_t weft_node_bytes(const weft_node *node) {
    return (size_t)node->size * weft_dtype_size(node->dtype);
}

/* Of a view. */
static inline weft_map weft_node_window(const weft_node *node) {
    return (weft_map){node->rank, node->numbers, node->numbers + node->rank, node->numbers[2 * (size_t)node->rank]};
}

#endif
