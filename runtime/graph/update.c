/* Assignment to a window, as a node with the array's new value. */
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/early.h"
#include "runtime/graph/elements.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/handle.h"
#include "runtime/graph/primitives.h"

bool weft_check_assigned_shape(weft_dims from, weft_dims to) {
    int surplus = from.count - to.count;
    for (int axis = 0; axis < from.count; axis++)
        if (from.values[axis] != 1 && (axis < surplus || from.values[axis] != to.values[axis - surplus])) {
            weft_fail(WEFT_ERROR_SHAPE, "a value of shape %s does not broadcast to the selected shape %s",
                      weft_dims_text(from).text, weft_dims_text(to).text);
            return false;
        }
    return true;
}

/* `value` in the type and on the device of `target`, at `shape`. */
static weft_node *spread_over(const weft_node *target, weft_node *value, weft_dims shape) {
    weft_value element;
    if (weft_node_is_weak(value))
        return weft_weak_value(value, target->dtype, &element)
                   ? weft_node_constant(target->device, target->dtype, shape, element)
                   : NULL;
    weft_node *converted = weft_node_convert(value, target->device, target->dtype), *spread = NULL;
    if (!converted || weft_node_has_shape(converted, shape))
        return converted;
    if (weft_check_assigned_shape(weft_node_shape(converted), shape)) {
        int64_t strides[WEFT_MAX_RANK];
        weft_broadcast_strides(converted->rank, converted->numbers, shape.count, strides);
        spread = weft_node_view(converted, &(weft_map){shape.count, shape.values, strides, 0});
    }
    weft_node_release(converted);
    return spread;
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
__attribute__((noinline)) static weft_status write_through(weft_node *target, const weft_map *window,
                                                           weft_node *value) {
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
__attribute__((noinline)) static weft_node *in_order_of(const weft_node *target, const weft_map *window,
                                                        weft_node *value) {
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

__attribute__((flatten, noinline)) static weft_status write_window(weft_array *array, const weft_map *window,
                                                                   weft_node *value, int op) {
    weft_node *base = array->node;
    if (value->size == 1 && base->size > 1 && !(op & WEFT_UPDATE_JOINS)) {
        weft_status status = weft_keep_up_with_elements(base, value);
        if (status != WEFT_OK || weft_write_element(base, window->offset, value))
            return status;
    }
    if (weft_node_writes_through(base))
        return write_through(base, window, value);
    if (value->size == base->size) {
        bool is_in_order = weft_map_is_contiguous(window) && weft_node_has_shape(value, weft_node_shape(base));
        return weft_rebind(
            array, as_next_value(base, is_in_order ? weft_node_retain(value) : in_order_of(base, window, value)));
    }
    return weft_rebind(array, weft_node_finish(create_update(base, window, op | classify(base, window)),
                                               (weft_node *[]){base, value}, 2));
}

__attribute__((noinline)) static weft_status write_spread(weft_array *array, const weft_map *window,
                                                          const weft_array *value, int op, bool verify) {
    if (weft_node_is_weak(array->node) &&
        weft_rebind(array, weft_node_strong(array->node, value->node->device)) != WEFT_OK)
        return weft_failed();
    weft_node *spread = spread_over(array->node, value->node, (weft_dims){window->rank, window->extents});
    if (spread && weft_node_is_exposed(spread)) {
        /* The target may lie in the same memory. */
        weft_node *exposed = spread;
        spread = weft_node_copy(exposed);
        weft_node_release(exposed);
    }
    weft_status status = !spread ? weft_failed() : verify ? weft_node_verify(value->node) : WEFT_OK;
    if (status == WEFT_OK && spread->size > 0)
        status = write_window(array, window, spread, op);
    weft_node_release(spread);
    return status;
}

/* The usual value has several elements, and can be written as it is. */
static bool suits_window(const weft_node *target, const weft_map *window, const weft_node *value) {
    return value->size > 1 && value->device == target->device && value->dtype == target->dtype &&
           !weft_node_is_exposed(value) && !weft_node_is_in_doubt(value) &&
           weft_node_has_shape(value, (weft_dims){window->rank, window->extents});
}

static weft_status assign(weft_array *array, const weft_layout *layout, const weft_array *value, int op, bool verify) {
    if (!array || !value)
        return weft_failed();
    weft_map window = {layout->rank, layout->extents, layout->strides, layout->offset};
    return suits_window(array->node, &window, value->node) ? write_window(array, &window, value->node, op)
                                                           : write_spread(array, &window, value, op, verify);
}

weft_status weft_write(weft_array *array, const weft_layout *layout, const weft_array *value) {
    return assign(array, layout, value, 0, false);
}

weft_status weft_write_checked(weft_array *array, const weft_layout *layout, const weft_array *value) {
    return assign(array, layout, value, 0, true);
}

weft_status weft_write_part(weft_array *array, const weft_layout *layout, const weft_array *value) {
    return assign(array, layout, value, WEFT_UPDATE_JOINS, false);
}
