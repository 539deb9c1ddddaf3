#include "runtime/graph/node.h"

#include "runtime/base/error.h"
#include "runtime/base/recycle.h"
#include "runtime/graph/last_mask.h"
#include "runtime/graph/pending.h"
#include <string.h>

/* Nodes with no more numbers than a view of three axes all have one size, so that any can be recycled for any other. */
enum { COMMON_NUMBERS = 7 };

static size_t bytes_for(int number_count) { return sizeof(weft_node) + (size_t)number_count * sizeof(int64_t); }

__attribute__((cold, noinline)) static void fail_size(weft_dims shape) {
    weft_fail(WEFT_ERROR_LIMIT, "the shape %s has more than the limit of 2^56 elements", weft_dims_text(shape).text);
}

static inline int64_t size_of(weft_dims shape) {
    int64_t product = 1;
    bool empty = false;
    for (int axis = 0; axis < shape.count; axis++) {
        if (shape.values[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(product, shape.values[axis], &product) || product > WEFT_MOST_ELEMENTS)
            return fail_size(shape), -1;
    }
    return empty ? 0 : product;
}

int64_t weft_shape_size(weft_dims shape) { return size_of(shape); }

weft_node *weft_node_create(weft_term_kind kind, weft_device *device, weft_dtype dtype, weft_dims shape, int details) {
    int64_t size = size_of(shape);
    if (size < 0 || (device && !weft_device_is_sound(device) && weft_device_check(device) != WEFT_OK))
        return NULL;
    int count = shape.count + details;
    bool is_recyclable = count <= COMMON_NUMBERS;
    weft_node *node =
        is_recyclable ? weft_block_take(WEFT_BLOCK_NODE, bytes_for(COMMON_NUMBERS)) : malloc(bytes_for(count));
    if (!node)
        return weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory for an array's description");
    /* Clearing all of it at once would take a string instruction, which is slow to start. */
    memset(node, 0, offsetof(weft_node, size));
    node->serial = 0;
    node->storage = NULL;
    node->value = (weft_value){{0, 0}};
    node->older = node->newer = NULL;
    atomic_init(&node->references, 1);
    atomic_init(&node->kind, kind);
    node->dtype = dtype;
    node->rank = (uint8_t)shape.count;
    node->number_count = (uint8_t)count;
    node->is_recyclable = is_recyclable;
    node->size = node->source = size;
    node->device = device;
    if (device) {
        node->serial = atomic_load_explicit(&device->pending.serial, memory_order_relaxed);
        weft_device_retain(device);
    }
    for (int axis = 0; axis < shape.count; axis++)
        node->numbers[axis] = shape.values[axis];
    return node;
}

/* Releasing one node may free many, in two phases. In the first they leave their lists, with the lists' lock taken once
 * for all of them. In the second, without that lock, they give back what they own. A dead node is in no list, so its
 * links are free to chain it to the others. */
typedef struct cascade {
    weft_spinlock *held;  /* the lists' lock, once a listed node has been met */
    weft_node *unvisited; /* dead nodes that still have their operands */
} cascade;

static void lock_if_listed(cascade *all, const weft_node *node) {
    if (!all->held && atomic_load_explicit(&node->list, memory_order_acquire))
        weft_spin_lock(all->held = &node->device->pending.lock);
}

/* For a node that had one reference a moment ago. Through its list, another thread may have taken one since. */
static void give_up_last(cascade *all, weft_node *node) {
    lock_if_listed(all, node);
    if (atomic_load_explicit(&node->references, memory_order_acquire) != 1 &&
        atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) != 1)
        return;
    weft_pending_remove(node);
    node->newer = all->unvisited;
    all->unvisited = node;
}

static void give_up_operands(cascade *all, const weft_node *node) {
    for (int i = 0; i < node->operand_count; i++)
        if (!weft_node_release_shared(node->operands[i]))
            give_up_last(all, node->operands[i]);
}

/* Letting go of storage or of a device is long work, which stays out of the code of finish_cascade. */
__attribute__((noinline)) static void release_storage(weft_node *node) {
    weft_storage_release(node->device, node->storage);
}

__attribute__((noinline)) static void release_device(weft_device *device) { weft_device_close(device); }

static void destroy(weft_node *node) {
    weft_device *device = node->device;
    weft_forget_positions(node);
    if (node->storage)
        release_storage(node);
    if (node->is_recyclable)
        weft_block_give(WEFT_BLOCK_NODE, node);
    else
        free(node);
    if (device && !device->shared)
        release_device(device);
}

__attribute__((flatten, noinline)) static void finish_cascade(cascade all) {
    weft_node *first = NULL, **end = &first;
    while (all.unvisited) {
        weft_node *node = *end = all.unvisited;
        end = &node->older;
        all.unvisited = node->newer;
        give_up_operands(&all, node);
    }
    *end = NULL;
    if (all.held)
        weft_spin_unlock(all.held);
    for (weft_node *next; first; first = next) {
        next = first->older;
        destroy(first);
    }
}

__attribute__((noinline)) void weft_node_release_last(weft_node *node) {
    cascade all = {NULL, NULL};
    give_up_last(&all, node);
    finish_cascade(all);
}

void weft_node_store(weft_node *node, weft_storage *storage) {
    cascade all = {NULL, NULL};
    node->storage = storage;
    lock_if_listed(&all, node);
    weft_pending_remove(node);
    give_up_operands(&all, node);
    node->operand_count = 0;
    atomic_store_explicit(&node->depth, 0, memory_order_relaxed);
    atomic_store_explicit(&node->kind, WEFT_TERM_STORED, memory_order_release);
    finish_cascade(all);
}
