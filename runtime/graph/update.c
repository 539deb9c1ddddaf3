/* Assignment to a window, as a node with the array's new value. */
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/handle.h"
#include "runtime/graph/primitives.h"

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

/* The bits of `op` that say where a window lies. */
static int classify(const weft_node *base, const weft_map *window) {
    enum { THINNESS = 4 };
    weft_box box;
    if (!weft_map_box(window, weft_node_shape(base), &box))
        return 0;
    bool is_edge = false;
    for (int axis = 0; axis < base->rank; axis++)
        is_edge |= box.extents[axis] * THINNESS <= base->numbers[axis] &&
                   (box.starts[axis] == 0 || box.starts[axis] + box.extents[axis] == base->numbers[axis]);
    return WEFT_UPDATE_BOX | (is_edge ? WEFT_UPDATE_EDGE : 0);
}

static weft_node *create_update(weft_node *base, const weft_map *window, int op) {
    weft_node *update =
        weft_node_create(WEFT_TERM_UPDATE, base->device, base->dtype, weft_node_shape(base), window->rank + 1);
    if (!update)
        return NULL;
    update->op = (uint8_t)op;
    for (int axis = 0; axis < window->rank; axis++)
        update->numbers[base->rank + axis] = window->extents[axis] > 1 ? window->strides[axis] : 0;
    update->numbers[base->rank + window->rank] = window->offset;
    return update;
}

/* The target is exposed, so finishing the update performs it. */
static weft_status write_through(weft_node *target, const weft_map *window, weft_node *value) {
    int64_t strides[WEFT_MAX_RANK];
    weft_map direct;
    if (!weft_node_reach(target, window, strides, &direct))
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "strides cannot reach these elements of the borrowed memory");
    target = weft_node_holder(target);
    weft_node *update =
        weft_node_finish(create_update(target, &direct, WEFT_WRITES_THROUGH), (weft_node *[]){target, value}, 2);
    weft_status status = update ? WEFT_OK : weft_failed();
    weft_node_release(update);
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

/* An array that a program changes again and again, as in `v += a * dt`, is stored whenever it is computed. Otherwise
 * each round of a loop would need a longer program than the last. */
static weft_node *as_next_value(const weft_node *base, weft_node *value) {
    if (value && (weft_node_kind(base) == WEFT_TERM_STORED || base->is_state))
        atomic_store_explicit(&value->is_state, true, memory_order_relaxed);
    return value;
}

static weft_status write_window(weft_array *array, const weft_map *window, weft_node *value, int op) {
    weft_node *base = array->node;
    if (weft_node_writes_through(base))
        return write_through(base, window, value);
    if (value->size == base->size)
        return weft_rebind(array, as_next_value(base, in_order_of(base, window, value)));
    return weft_rebind(array, weft_node_finish(create_update(base, window, op | classify(base, window)),
                                               (weft_node *[]){base, value}, 2));
}

static weft_status assign(weft_array *array, const weft_layout *layout, const weft_array *value, int op) {
    if (!array || !value)
        return weft_failed();
    if (weft_node_is_weak(array->node) &&
        weft_rebind(array, weft_node_strong(array->node, value->node->device)) != WEFT_OK)
        return weft_failed();
    weft_map window = {layout->rank, layout->extents, layout->strides, layout->offset};
    weft_node *converted = weft_node_convert(value->node, array->node->device, array->node->dtype);
    weft_node *spread = spread_over(converted, &window);
    weft_node_release(converted);
    weft_status status = !spread             ? weft_failed()
                         : spread->size == 0 ? WEFT_OK
                                             : write_window(array, &window, spread, op);
    weft_node_release(spread);
    return status;
}

weft_status weft_write(weft_array *array, const weft_layout *layout, const weft_array *value) {
    return assign(array, layout, value, 0);
}

weft_status weft_write_part(weft_array *array, const weft_layout *layout, const weft_array *value) {
    return assign(array, layout, value, WEFT_UPDATE_JOINS);
}
