/* What a handle describes, and evaluation on request. */
#include "runtime/api/checks.h"
#include "runtime/api/layout.h"
#include "runtime/api/operation.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/handle.h"

weft_dtype weft_dtype_of(const weft_array *array) { return array ? array->node->dtype : WEFT_AUTO; }
int weft_rank(const weft_array *array) { return array ? array->node->rank : -1; }
weft_dims weft_shape(const weft_array *array) {
    return array ? weft_node_shape(array->node) : (weft_dims){INT32_MIN, NULL};
}
int64_t weft_size(const weft_array *array) { return array ? array->node->size : -1; }
weft_device *weft_device_of(const weft_array *array) { return array ? array->node->device : NULL; }

int64_t weft_extent(const weft_array *array, int axis) {
    const char *outer_name = weft_begin_name("extent");
    bool exists = weft_node_of(array) && weft_check_axis(axis, array->node->rank, &axis);
    weft_end_name(outer_name);
    return exists ? array->node->numbers[axis] : -1;
}

weft_array *weft_copy(const weft_array *array) { return weft_end(weft_begin("copy"), array); }

weft_status weft_set(weft_array *array, const weft_array *value) {
    if (!array || !value)
        return weft_failed();
    return array == value ? WEFT_OK : weft_rebind(array, weft_node_share(value->node));
}

weft_array *weft_contiguous(const weft_array *array) {
    weft_operation operation = weft_begin("contiguous");
    weft_node *node = weft_node_of(array);
    return weft_end(operation,
                    node && weft_node_kind(node) == WEFT_TERM_VIEW ? weft_handle(weft_node_copy(node)) : array);
}

static weft_node *strided_view(weft_node *base, const weft_layout *layout) {
    weft_layout own;
    if (!base || !weft_read_layout(layout, base->size, &own))
        return NULL;
    return weft_node_alias_view(base, &(weft_map){own.rank, own.extents, own.strides, own.offset});
}

__attribute__((noinline)) static weft_node *strided_view_of_weak(const weft_array *array, const weft_layout *layout) {
    weft_operation operation = weft_begin("as_strided");
    weft_node *view = strided_view(weft_node_of(weft_strong(array, NULL)), layout);
    weft_end_status(operation, WEFT_OK);
    return view;
}

/* It does without weft_end, which would copy memory that others can write. */
__attribute__((flatten)) weft_array *weft_as_strided(const weft_array *array, const weft_layout *layout) {
    if (!array)
        return weft_failed(), NULL;
    if (weft_node_is_weak(array->node))
        return weft_handle(strided_view_of_weak(array, layout));
    const char *outer_name = weft_begin_name("as_strided");
    weft_node *view = strided_view(array->node, layout);
    weft_end_name(outer_name);
    return weft_handle(view);
}

/* That includes telling of a lost device. */
static bool needs_work(const weft_node *node) {
    return node->device && (weft_node_kind(node) != WEFT_TERM_STORED || !weft_device_is_sound(node->device));
}

/* Evaluates the arrays that are on the device of the first, so many at a time. */
static weft_status eval_on_device(const weft_array *const *arrays, size_t count) {
    enum { BATCH = 256 };
    weft_device *device = arrays[0]->node->device;
    weft_status status = weft_device_enter(device);
    if (status != WEFT_OK)
        return status;
    for (size_t next = 0; status == WEFT_OK && next < count;) {
        weft_node *roots[BATCH];
        size_t root_count = 0;
        /* Storing one root may free what another is a view of, so each is held. */
        for (; next < count && root_count < BATCH; next++)
            if (arrays[next]->node->device == device)
                roots[root_count++] = weft_node_retain(weft_node_to_keep(arrays[next]->node));
        status = weft_store_locked(device, roots, root_count);
        while (root_count > 0)
            weft_node_release(roots[--root_count]);
    }
    weft_device_leave(device);
    return status;
}

weft_status weft_eval_many(const weft_array *const *arrays, size_t count) {
    if (!arrays && count > 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "eval_many: the list of %zu arrays is NULL", count);
    for (size_t i = 0; i < count; i++)
        if (!arrays[i])
            return weft_failed();
    weft_status status = WEFT_OK;
    const weft_device *done = NULL;
    for (size_t i = 0; status == WEFT_OK && i < count; i++)
        if (needs_work(arrays[i]->node) && arrays[i]->node->device != done) {
            done = arrays[i]->node->device;
            status = eval_on_device(arrays + i, count - i);
        }
    return status;
}

weft_status weft_verify_indices(const weft_array *array) { return weft_node_verify(weft_node_of(array)); }

weft_status weft_eval(const weft_array *array) { return weft_eval_many(&array, 1); }
