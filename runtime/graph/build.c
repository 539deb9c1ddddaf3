#include "runtime/graph/build.h"

#include "runtime/base/error.h"
#include "runtime/graph/early.h"
#include "runtime/graph/elements.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/primitives.h"
#include <string.h>

enum {
    SLIDING_SHARE = 8,
    LONG_EXPANSION = 64 /* operations, after which a value that is larger than its sources is stored like any other */
};

static weft_node *create_view(weft_node *base, const weft_map *window) {
    weft_node *view = weft_node_create(WEFT_TERM_VIEW, base->device, base->dtype,
                                       (weft_dims){window->rank, window->extents}, window->rank + 1);
    if (!view)
        return NULL;
    view->op = weft_map_spread(window) <= base->size / SLIDING_SHARE ? WEFT_VIEW_SLIDES : 0;
    /* An axis of extent 1 gets stride 0, so that equal views have equal plans. */
    for (int axis = 0; axis < window->rank; axis++)
        view->numbers[window->rank + axis] = window->extents[axis] > 1 ? window->strides[axis] : 0;
    view->numbers[2 * (size_t)window->rank] = window->offset;
    return view;
}

/* A view of a stored node that stays lazy, even if others can write that node. */
static weft_node *lazy_view(weft_node *holder, const weft_map *window) {
    weft_node *view = create_view(holder, window);
    if (view) {
        view->operands[view->operand_count++] = weft_node_retain(holder);
        weft_node_measure(view);
    }
    return view;
}

/* A plan may store any lazy node that it is given, and a view of a caller's memory has to stay a view. */
__attribute__((cold, noinline)) static weft_node *stand_in_for(weft_node *exposed) {
    if (weft_node_kind(exposed) != WEFT_TERM_VIEW)
        return weft_node_retain(exposed);
    weft_map window = weft_node_window(exposed);
    return lazy_view(exposed->operands[0], &window);
}

bool weft_node_link(weft_node *node, weft_node *const *operands, int count, bool *urgent) {
    weft_term_kind kind = weft_node_kind(node);
    bool in_doubt = kind == WEFT_TERM_INDEX;
    int64_t source = 0;
    int below = 0;
    for (int i = 0; i < count; i++) {
        weft_node *operand = operands[i];
        in_doubt |= weft_node_is_in_doubt(operand);
        int64_t own = weft_node_kind(operand) == WEFT_TERM_STORED ? operand->size : operand->source;
        source = own > source ? own : source;
        if (!weft_node_is_exposed(operand))
            weft_node_retain(operand);
        else if ((operand = stand_in_for(operand)))
            *urgent = true;
        else
            return false;
        node->operands[node->operand_count++] = operand;
        int depth = weft_node_depth(operand);
        below = depth > below ? depth : below;
    }
    atomic_store_explicit(&node->depth, (uint16_t)(below + 1), memory_order_relaxed);
    if (!weft_term_needs_memory(kind) && (below + 1 < LONG_EXPANSION || source > node->size))
        node->source = source;
    atomic_store_explicit(&node->in_doubt, in_doubt, memory_order_relaxed);
    /* It comes after its operands, even if it never gets a place in a list. */
    node->serial = atomic_load_explicit(&node->device->pending.serial, memory_order_relaxed);
    return true;
}

/* These two stay out of the code of the next function, which takes in all else that it calls. */
__attribute__((cold, noinline)) static weft_node *finish_empty(weft_node *node) {
    weft_node_store(node, NULL);
    return node;
}

__attribute__((cold, noinline)) static weft_status store_now(weft_node *node) { return weft_store(node); }

__attribute__((flatten)) weft_node *weft_node_finish(weft_node *node, weft_node *const *operands, int count) {
    if (node && node->size == 0)
        return finish_empty(node);
    if (!node || count == 0)
        return node;
    bool urgent = false;
    if (weft_node_link(node, operands, count, &urgent) && (urgent ? store_now(node) : weft_submit(&node, 1)) == WEFT_OK)
        return node;
    weft_node_release(node);
    return NULL;
}

__attribute__((noinline)) weft_node *weft_node_constant(weft_device *device, weft_dtype dtype, weft_dims shape,
                                                        weft_value value) {
    weft_node *node = weft_node_create(WEFT_TERM_CONSTANT, device, dtype, shape, 0);
    if (node)
        node->value = value;
    return node && node->size == 0 ? finish_empty(node) : node;
}

__attribute__((noinline)) bool weft_broadcast_with(int *rank, int64_t *extents, weft_dims shape) {
    if (shape.count > *rank) {
        int added = shape.count - *rank;
        for (int axis = shape.count - 1; axis >= 0; axis--)
            extents[axis] = axis >= added ? extents[axis - added] : 1;
        *rank = shape.count;
    }
    int64_t *tail = extents + (*rank - shape.count);
    for (int axis = 0; axis < shape.count; axis++) {
        if (tail[axis] == 1)
            tail[axis] = shape.values[axis];
        else if (shape.values[axis] != 1 && shape.values[axis] != tail[axis])
            return false;
    }
    return true;
}

bool weft_check_broadcast(weft_dims from, weft_dims to) {
    bool fits = from.count <= to.count;
    for (int back = 1; fits && back <= from.count; back++)
        fits = from.values[from.count - back] == 1 || from.values[from.count - back] == to.values[to.count - back];
    if (!fits)
        weft_fail(WEFT_ERROR_SHAPE, "the shape %s does not broadcast to %s", weft_dims_text(from).text,
                  weft_dims_text(to).text);
    return fits;
}

__attribute__((cold, noinline)) static weft_node *fail_shapes(weft_node *const *operands, int count) {
    return weft_fail_null(WEFT_ERROR_SHAPE, "the shapes %s%s%s and %s do not broadcast",
                          weft_dims_text(weft_node_shape(operands[0])).text, count > 2 ? ", " : "",
                          count > 2 ? weft_dims_text(weft_node_shape(operands[1])).text : "",
                          weft_dims_text(weft_node_shape(operands[count - 1])).text);
}

weft_node *weft_node_elementwise(weft_term_kind kind, int op, weft_dtype dtype, weft_node *const *operands, int count) {
    int64_t extents[WEFT_MAX_RANK];
    for (int i = 0; i < count; i++)
        if (!operands[i])
            return NULL;
    weft_dims shape = weft_node_shape(operands[0]);
    for (int i = 1; i < count; i++) {
        if (operands[i]->rank == 0 || weft_node_has_shape(operands[i], shape))
            continue;
        memmove(extents, shape.values, (size_t)shape.count * sizeof *extents);
        shape.values = extents;
        if (!weft_broadcast_with(&shape.count, extents, weft_node_shape(operands[i])))
            return fail_shapes(operands, count);
    }
    weft_value value;
    if (shape.count == 0 && weft_fold_constants(kind, op, dtype, operands, count, &value))
        return weft_node_constant(operands[0]->device, dtype, shape, value);
    weft_node *node = weft_node_create(kind, operands[0]->device, dtype, shape, 0);
    if (node) {
        node->op = (uint8_t)op;
        node->operation = weft_operation_name ? weft_operation_name : "indexing";
    }
    return weft_node_finish(node, operands, count);
}

static bool shows_all_of(const weft_node *node, const weft_map *window) {
    return window->offset == 0 && weft_node_has_shape(node, (weft_dims){window->rank, window->extents}) &&
           weft_map_is_contiguous(window);
}

weft_node *weft_node_plain_view(weft_node *base, const weft_map *window) {
    return shows_all_of(base, window) ? weft_node_share(base) : weft_node_finish(create_view(base, window), &base, 1);
}

__attribute__((noinline)) static weft_node *element_of(weft_node *base, const weft_map *window) {
    weft_value value;
    if (weft_node_kind(base) == WEFT_TERM_UPDATE && weft_keep_up_with_elements(base, NULL) != WEFT_OK)
        return NULL;
    return weft_read_element(base, window->offset, &value)
               ? weft_node_constant(base->device, base->dtype, WEFT_NO_DIMS, value)
               : weft_node_plain_view(base, window);
}

static weft_node *view_of(weft_node *base, const weft_map *window) {
    return window->rank > 0 || base->rank == 0 ? weft_node_plain_view(base, window) : element_of(base, window);
}

/* It is about to be copied, so it is copied before it is broadcast. */
__attribute__((noinline)) static weft_node *view_of_exposed(weft_node *node, const weft_map *window) {
    bool repeats = false;
    for (int axis = 0; axis < window->rank; axis++)
        repeats |= window->extents[axis] > 1 && window->strides[axis] == 0;
    weft_node *base = repeats ? weft_node_copy(node) : weft_node_retain(node);
    weft_node *view = base ? view_of(base, window) : NULL;
    weft_node_release(base);
    return view;
}

__attribute__((noinline)) static weft_node *view_of_view(weft_node *node, const weft_map *window) {
    int64_t strides[WEFT_MAX_RANK];
    weft_map direct = {window->rank, window->extents, strides, 0};
    weft_node *base = NULL;
    if (weft_device_enter_briefly(node->device) != WEFT_OK)
        return NULL;
    weft_map inner = weft_node_window(node);
    if (weft_node_kind(node) == WEFT_TERM_VIEW && weft_map_compose(window, &inner, strides, &direct.offset))
        base = weft_node_retain(node->operands[0]);
    weft_device_leave(node->device);
    weft_node *view = base ? view_of(base, &direct) : view_of(node, window);
    weft_node_release(base);
    return view;
}

__attribute__((noinline)) static weft_node *empty_view(weft_node *node, const weft_map *window) {
    return weft_node_finish(create_view(node, window), NULL, 0);
}

weft_node *weft_node_view(weft_node *node, const weft_map *window) {
    if (!node)
        return NULL;
    for (int axis = 0; axis < window->rank; axis++)
        if (window->extents[axis] == 0)
            return empty_view(node, window);
    if (weft_node_is_exposed(node))
        return view_of_exposed(node, window);
    return weft_node_kind(node) == WEFT_TERM_VIEW ? view_of_view(node, window) : view_of(node, window);
}

__attribute__((noinline)) static weft_node *alias_of_exposed(weft_node *node, const weft_map *window) {
    if (weft_product(window->rank, window->extents) == 0)
        return weft_node_view(node, window);
    if (shows_all_of(node, window))
        return weft_node_retain(node);
    int64_t strides[WEFT_MAX_RANK];
    weft_map direct;
    weft_node *holder = weft_node_holder(node);
    if (!weft_storage_is_borrowed(holder->storage) || !weft_node_reach(node, window, strides, &direct))
        return weft_node_view(node, window);
    weft_node *view = lazy_view(holder, &direct);
    if (view)
        view->exposed = true;
    return view;
}

weft_node *weft_node_alias_view(weft_node *node, const weft_map *window) {
    return node && weft_node_is_exposed(node) ? alias_of_exposed(node, window) : weft_node_view(node, window);
}

bool weft_node_reach(const weft_node *node, const weft_map *window, int64_t *strides, weft_map *direct) {
    *direct = *window;
    if (weft_node_kind(node) != WEFT_TERM_VIEW)
        return true;
    weft_map inner = weft_node_window(node);
    direct->strides = strides;
    return weft_map_compose(window, &inner, strides, &direct->offset);
}

__attribute__((noinline)) weft_node *weft_node_copy(weft_node *node) {
    return node ? weft_node_elementwise(WEFT_TERM_CAST, 0, node->dtype, &node, 1) : NULL;
}

__attribute__((noinline)) weft_node *weft_node_share(weft_node *node) {
    return !node ? NULL : weft_node_is_exposed(node) ? weft_node_copy(node) : weft_node_retain(node);
}

weft_node *weft_node_allocate(weft_device *device, weft_dtype dtype, weft_dims shape) {
    weft_node *node = weft_node_create(WEFT_TERM_STORED, device, dtype, shape, 0);
    if (!node || node->size == 0)
        return node;
    if (weft_device_enter(device) == WEFT_OK) {
        node->storage = weft_storage_acquire(device, weft_node_bytes(node));
        weft_device_leave(device);
    }
    if (node->storage)
        return node;
    weft_node_release(node);
    return NULL;
}
