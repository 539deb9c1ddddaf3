#include "runtime/graph/write.h"

#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/primitives.h"

static bool is_shared(const weft_node *node) {
    return atomic_load_explicit(&node->references, memory_order_acquire) > 1;
}

static weft_node *stored_copy(weft_node *node) {
    weft_node *copy = weft_node_copy(node);
    if (!copy || weft_store(copy) == WEFT_OK)
        return copy;
    weft_node_release(copy);
    return NULL;
}

weft_status weft_own(weft_array *array) {
    if (weft_node_is_weak(array->node) && weft_rebind(array, weft_node_strong(array->node, NULL)) != WEFT_OK)
        return weft_failed();
    weft_node *node = array->node;
    if (node->size == 0)
        return WEFT_OK;
    bool borrowed = weft_node_kind(node) == WEFT_TERM_STORED && weft_storage_is_borrowed(node->storage);
    return is_shared(node) || borrowed || weft_node_is_exposed(node) ? weft_rebind(array, stored_copy(node))
                                                                     : weft_store(node);
}

weft_node *weft_node_contiguous(weft_node *node, int64_t *offset) {
    if (weft_device_enter(node->device) != WEFT_OK)
        return NULL;
    weft_node *needed = weft_node_to_store(node), *stored = NULL;
    weft_status status = weft_store_locked(node->device, &needed, 1);
    *offset = 0;
    if (status == WEFT_OK && !weft_node_has_foreign_bools(needed)) {
        weft_map window = needed == node ? (weft_map){0} : weft_node_window(node);
        stored = weft_map_is_contiguous(&window) ? weft_node_retain(needed) : NULL;
        *offset = stored ? window.offset : 0;
    }
    weft_device_leave(node->device);
    return stored || status != WEFT_OK ? stored : stored_copy(node);
}

/* `value` at the shape of `window`. As in NumPy, it may have further leading axes of extent 1. */
static weft_node *spread_over(weft_node *value, const weft_map *window) {
    if (!value)
        return NULL;
    weft_dims own = weft_node_shape(value);
    while (own.count > window->rank && own.values[0] == 1)
        own = (weft_dims){own.count - 1, own.values + 1};
    int64_t strides[WEFT_MAX_RANK];
    if (!weft_check_broadcast(own, (weft_dims){window->rank, window->extents}))
        return NULL;
    weft_broadcast_strides(own.count, own.values, window->rank, strides);
    return weft_node_view(value, &(weft_map){window->rank, window->extents, strides, 0});
}

static weft_status write_window(weft_node *target, const weft_map *window, weft_node *value) {
    int64_t strides[WEFT_MAX_RANK];
    weft_map direct;
    if (!weft_node_reach(target, window, strides, &direct))
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "strides cannot reach these elements of the borrowed memory");
    target = weft_node_holder(target);
    weft_node *write =
        weft_node_create(WEFT_TERM_WRITE, target->device, target->dtype, (weft_dims){direct.rank, direct.extents});
    for (int axis = 0; write && axis <= direct.rank; axis++)
        write->numbers[direct.rank + axis] = axis < direct.rank ? direct.strides[axis] : direct.offset;
    write = weft_node_finish(write, (weft_node *[]){target, value}, 2);
    weft_status status = write ? WEFT_OK : weft_failed();
    weft_node_release(write);
    return status;
}

/* `value`, which has the shape of a `window` that shows each element of `target` once, in the shape and order of
 * `target`. Such a window only permutes and reverses axes. */
static weft_node *in_order_of(const weft_node *target, const weft_map *window, weft_node *value) {
    int axes[WEFT_MAX_RANK];
    int64_t own[WEFT_MAX_RANK], extents[WEFT_MAX_RANK], strides[WEFT_MAX_RANK];
    weft_map undone = {window->rank, extents, strides, 0};
    weft_row_major_strides(window->rank, window->extents, own);
    weft_map_order(window, axes);
    for (int i = 0; i < window->rank; i++) {
        bool reversed = window->strides[axes[i]] < 0;
        extents[i] = window->extents[axes[i]];
        strides[i] = reversed ? -own[axes[i]] : own[axes[i]];
        undone.offset += reversed ? (extents[i] - 1) * own[axes[i]] : 0;
    }
    weft_node *ordered = weft_map_is_contiguous(window) ? weft_node_retain(value) : weft_node_view(value, &undone);
    weft_row_major_strides(target->rank, target->numbers, strides);
    weft_node *shaped = weft_node_view(ordered, &(weft_map){target->rank, target->numbers, strides, 0});
    weft_node_release(ordered);
    return shaped;
}

static weft_status write_part(weft_array *array, const weft_map *window, weft_node *value, weft_node **spread) {
    if (weft_node_writes_through(array->node))
        return write_window(array->node, window, *spread);
    if ((*spread)->size == array->node->size)
        return weft_rebind(array, in_order_of(array->node, window, *spread));
    /* In a[i] = a[j] + 1 it is the value that shares the array. Storing it ends that, for less than a copy costs. */
    weft_status status = WEFT_OK;
    if (is_shared(array->node) && value->size < array->node->size && value->node_count > 1 &&
        !weft_node_is_exposed(value)) {
        status = weft_store(value);
        weft_node_release(*spread);
        *spread = status == WEFT_OK ? spread_over(value, window) : NULL;
    }
    status = *spread ? weft_own(array) : weft_failed();
    return status == WEFT_OK ? write_window(array->node, window, *spread) : status;
}

weft_status weft_write(weft_array *array, const weft_layout *layout, const weft_array *value) {
    if (!array || !value)
        return weft_failed();
    if (weft_node_is_weak(array->node) &&
        weft_rebind(array, weft_node_strong(array->node, value->node->device)) != WEFT_OK)
        return weft_failed();
    weft_map window = {layout->rank, layout->extents, layout->strides, layout->offset};
    weft_node *converted = weft_node_convert(value->node, array->node->device, array->node->dtype);
    weft_node *spread = spread_over(converted, &window);
    weft_status status = !spread             ? weft_failed()
                         : spread->size == 0 ? WEFT_OK
                                             : write_part(array, &window, converted, &spread);
    weft_node_release(spread);
    weft_node_release(converted);
    return status;
}
