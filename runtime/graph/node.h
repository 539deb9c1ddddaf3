/* The lazy graph. A node is a value, shared by reference count; its kinds are those of a formula's terms.
 *
 * A node changes once, under its device's lock: when it is stored, it gets a buffer and lets go of its operands. So
 * `operands` and `storage` may be read only under that lock, and the rest by anyone who holds a reference.
 */
#ifndef WEFT_GRAPH_NODE_H
#define WEFT_GRAPH_NODE_H

#include "platform/processor.h"
#include "runtime/device/device.h"
#include "runtime/graph/primitives.h"
#include "runtime/plan/map.h"

typedef struct weft_node {
    atomic_int references;
    atomic_int handles;     /* among the references; a hint, since threads may lose each other's updates */
    _Atomic uint16_t depth; /* no less than the most lazy nodes on one path down from it, itself included */
    _Atomic uint8_t kind;   /* a weft_term_kind */
    _Atomic uint8_t list;   /* which of the device's lists of lazy nodes it is in, or 0 */
    atomic_bool exposed;    /* others can write its memory, so no lazy node may be left depending on it */
    atomic_bool in_doubt;   /* if it is lazy, an index below it may not have been checked yet */
    uint8_t dtype, rank, op, operand_count, number_count;
    bool seen;
    bool is_recyclable;       /* it has the size of the blocks in the free list */
    atomic_bool is_state;     /* it has replaced the stored value of an array, or the state before it */
    atomic_bool was_searched; /* it may be its device's last mask */
    uint32_t mark;            /* for a walk under the device's lock; 0 between walks */
    int64_t size;
    int64_t source;        /* the size of the largest array that it was made from, or its own */
    uint64_t serial;       /* the order in which the device's nodes were made */
    weft_device *device;   /* NULL for a weak scalar */
    weft_storage *storage; /* if stored, unless it is empty */
    struct weft_node *operands[WEFT_MAX_TERM_OPERANDS]; /* only the first `operand_count` are set */
    union {
        weft_value value;      /* of a constant or weak scalar */
        const char *operation; /* for which an index is checked, or a call is made */
    };
    struct weft_node *older, *newer; /* in its list */
    int64_t numbers[];               /* as for its term, with the offset of a view or an update last */
} weft_node;

/* A node with one reference and no operands. The `details`, the numbers after its extents, are left to the caller. */
weft_node *weft_node_create(weft_term_kind kind, weft_device *device, weft_dtype dtype, weft_dims shape, int details);

/* The numbers of a call's node. */
typedef struct weft_call_details {
    weft_call_signature signature;
    /* The nodes of its results that are alive. These are no references, and need the lock of the device's lists. */
    weft_node *results[WEFT_MAX_CALL_VIEWS];
    bool is_optional; /* if the plugin declines it, it does not go to the host */
} weft_call_details;

static inline weft_call_details *weft_node_call(weft_node *call) { return (weft_call_details *)call->numbers; }

static inline weft_node *weft_node_retain(weft_node *node) {
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
    return node;
}

/* Gives up a reference that others share. False, with nothing done, if it may be the last. */
static inline bool weft_node_release_shared(weft_node *node) {
    int count = atomic_load_explicit(&node->references, memory_order_acquire);
    while (count > 1)
        if (atomic_compare_exchange_weak_explicit(&node->references, &count, count - 1, memory_order_acq_rel,
                                                  memory_order_acquire))
            return true;
    return false;
}

/* Gives up the reference that weft_node_release_shared would not. */
void weft_node_release_last(weft_node *node);

/* NULL is ignored. */
WEFT_INLINE void weft_node_release(weft_node *node) {
    if (node && !weft_node_release_shared(node))
        weft_node_release_last(node);
}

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
static inline bool weft_node_has_shape(const weft_node *node, weft_dims shape) {
    bool same = node->rank == shape.count;
    for (int axis = 0; same && axis < shape.count; axis++)
        same = node->numbers[axis] == shape.values[axis];
    return same;
}

static inline size_t weft_node_bytes(const weft_node *node) {
    return (size_t)node->size * weft_dtype_size(node->dtype);
}

/* Whether storing a lazy node would take much more memory than the arrays that it comes from. */
static inline bool weft_node_expands(const weft_node *node) { return node->size / 2 > node->source; }

static inline int weft_node_depth(const weft_node *node) {
    return atomic_load_explicit(&node->depth, memory_order_relaxed);
}

/* Works the depth of a lazy node out again, from those of its operands. */
static inline void weft_node_measure(weft_node *node) {
    int below = 0;
    for (int i = 0; i < node->operand_count; i++)
        below = weft_node_depth(node->operands[i]) > below ? weft_node_depth(node->operands[i]) : below;
    atomic_store_explicit(&node->depth, (uint16_t)(below + 1), memory_order_relaxed);
}

/* Of a view. */
static inline weft_map weft_node_window(const weft_node *node) {
    return (weft_map){node->rank, node->numbers, node->numbers + node->rank, node->numbers[2 * (size_t)node->rank]};
}

#endif
