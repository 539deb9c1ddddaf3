#include "runtime/graph/node.h"

#include "runtime/base/error.h"
#include "runtime/graph/pending.h"
#include <stdlib.h>

int64_t weft_shape_size(weft_dims shape) {
    const int64_t limit = (int64_t)1 << 56;
    int64_t product = 1;
    bool empty = false;
    for (int axis = 0; axis < shape.count; axis++) {
        empty |= shape.values[axis] == 0;
        if (shape.values[axis] != 0 &&
            (__builtin_mul_overflow(product, shape.values[axis], &product) || product > limit))
            return weft_fail(WEFT_ERROR_LIMIT, "the shape %s has more than the limit of 2^56 elements",
                             weft_dims_text(shape).text),
                   -1;
    }
    return empty ? 0 : product;
}

weft_node *weft_node_create(weft_term_kind kind, weft_device *device, weft_dtype dtype, weft_dims shape, int details) {
    int64_t size = weft_shape_size(shape);
    if (size < 0 || (device && !weft_device_is_sound(device) && weft_device_check(device) != WEFT_OK))
        return NULL;
    weft_node *node = malloc(sizeof *node + (size_t)(shape.count + details) * sizeof(int64_t));
    if (!node)
        return weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory for an array's description");
    *node = (weft_node){.references = 1,
                        .kind = kind,
                        .dtype = dtype,
                        .rank = shape.count,
                        .number_count = shape.count + details,
                        .size = size,
                        .source = size,
                        .serial = device ? atomic_load_explicit(&device->pending.serial, memory_order_relaxed) : 0,
                        .device = device};
    for (int axis = 0; axis < shape.count; axis++)
        node->numbers[axis] = shape.values[axis];
    if (device)
        weft_device_retain(device);
    return node;
}

static bool is_last_reference(weft_node *node) {
    if (atomic_load_explicit(&node->list, memory_order_acquire))
        return weft_pending_release(node);
    return atomic_load_explicit(&node->references, memory_order_acquire) == 1 ||
           atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) == 1;
}

void weft_node_release(weft_node *node) {
    if (!node || !is_last_reference(node))
        return;
    /* A dead node is in no list, so its links are free to chain those that are left to end. */
    while (node) {
        weft_node *next = node->newer;
        for (int i = 0; i < node->operand_count; i++)
            if (is_last_reference(node->operands[i])) {
                node->operands[i]->newer = next;
                next = node->operands[i];
            }
        if (node->storage)
            weft_storage_release(node->device, node->storage);
        if (node->device && !node->device->shared)
            weft_device_close(node->device);
        free(node);
        node = next;
    }
}

void weft_node_store(weft_node *node, weft_storage *storage) {
    node->storage = storage;
    weft_pending_remove(node);
    atomic_store_explicit(&node->depth, 0, memory_order_relaxed);
    atomic_store_explicit(&node->kind, WEFT_TERM_STORED, memory_order_release);
    while (node->operand_count > 0)
        weft_node_release(node->operands[--node->operand_count]);
}
