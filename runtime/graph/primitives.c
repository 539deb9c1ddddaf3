/* The primitives but for updates and calls, which are in update.c and call.c. */
#include "runtime/graph/primitives.h"

#include "kernels/value.h"
#include "runtime/graph/bounds.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/elements.h"
#include "runtime/graph/handle.h"
#include "runtime/plan/traits.h"
#include <weft/create.h>
#include <weft/elementwise.h>

uint64_t weft_memory_limit(const weft_device *device) { return device->pool.limit; }

void weft_layout_whole(weft_layout *layout, weft_dims shape) {
    layout->rank = shape.count;
    layout->offset = 0;
    for (int axis = 0; axis < shape.count; axis++)
        layout->extents[axis] = shape.values[axis];
    weft_row_major_strides(shape.count, shape.values, layout->strides);
}

/* A handle on `result`, giving up the reference to the `operand` that it was made from. */
static weft_array *derived(weft_node *result, weft_node *operand) {
    weft_node_release(operand);
    return weft_handle(result);
}

weft_array *weft_window(const weft_array *array, const weft_layout *layout) {
    weft_node *node = weft_node_strong(weft_node_of(array), NULL);
    return derived(weft_node_view(node, &(weft_map){layout->rank, layout->extents, layout->strides, layout->offset}),
                   node);
}

weft_array *weft_uninitialized(weft_device *device, weft_dtype dtype, weft_dims shape) {
    weft_node *node = device ? weft_node_constant(device, dtype, shape, (weft_value){{0, 0}}) : NULL;
    if (node)
        node->op = WEFT_CONSTANT_UNDEFINED;
    return weft_handle(node);
}

const weft_array *weft_strong(const weft_array *array, weft_device *device) {
    weft_node *node = weft_node_of(array);
    return node && weft_node_is_weak(node) ? weft_handle(weft_node_strong(node, device)) : array;
}

weft_array *weft_convert(const weft_array *array, weft_device *device, weft_dtype dtype) {
    weft_node *converted = device ? weft_node_convert(weft_node_of(array), device, dtype) : NULL;
    return derived(weft_node_share(converted), converted);
}

bool weft_weak_integer(const weft_array *array, int64_t *value) {
    const weft_node *node = array ? array->node : NULL;
    if (!node || !weft_node_is_weak(node) || (node->dtype != WEFT_BOOL && node->dtype != WEFT_I64))
        return false;
    *value = weft_value_int(weft_value_cast(node->value, node->dtype, WEFT_I64));
    return true;
}

bool weft_overflows(const weft_array *array, weft_dtype dtype) { return weft_weak_overflows(array->node, dtype); }

bool weft_weak_complex(const weft_array *array, double parts[2]) {
    weft_value value;
    if (!array || !weft_node_is_weak(array->node) || !weft_weak_value(array->node, WEFT_C128, &value))
        return false;
    memcpy(parts, &value, sizeof value);
    return true;
}

bool weft_constant_real(const weft_array *array, double *value) {
    const weft_node *node = array->node;
    if (weft_node_kind(node) != WEFT_TERM_CONSTANT || weft_dtypes[node->dtype].kind != WEFT_KIND_REAL)
        return false;
    *value = weft_value_real(node->value, node->dtype);
    return true;
}

weft_array *weft_iota(weft_device *device, int64_t count) {
    return device ? weft_handle(weft_node_finish(
                        weft_node_create(WEFT_TERM_IOTA, device, WEFT_I64, WEFT_DIMS(count), 0), NULL, 0))
                  : NULL;
}

/* `operand` and a scalar of its type, under an instruction that is not an operation of the table. */
static weft_array *with_scalar(weft_term_kind kind, const weft_array *operand, uint64_t scalar) {
    weft_node *node = weft_node_of(operand);
    weft_node *constant =
        node ? weft_node_constant(node->device, node->dtype, WEFT_NO_DIMS, (weft_value){{scalar, 0}}) : NULL;
    return derived(constant ? weft_node_elementwise(kind, 0, node->dtype, (weft_node *[]){node, constant}, 2) : NULL,
                   constant);
}

weft_array *weft_philox(const weft_array *counters, uint64_t key) {
    return with_scalar(WEFT_TERM_RANDOM, counters, key);
}

weft_array *weft_checked_index(const weft_array *indices, int64_t extent) {
    indices = weft_strong(indices, NULL);
    if (indices && extent == 0 && weft_size(indices) > 0)
        return weft_fail_null(WEFT_ERROR_INDEX, "no index is in range for an axis of extent 0");
    if (indices && weft_node_lies_below(indices->node, extent))
        return weft_astype(indices, WEFT_I64);
    /* Wrapping would make the largest indices count from the end. */
    if (weft_dtype_of(indices) == WEFT_U64)
        indices = weft_minimum(indices, weft_scalar_int(INT64_MAX));
    return with_scalar(WEFT_TERM_INDEX, weft_astype(indices, WEFT_I64), (uint64_t)extent);
}

/* If `node` is a `kind` over stored or lazy data, a reference to that data; else to `node`. */
static weft_node *look_through(weft_node *node, weft_term_kind kind) {
    if (!node || weft_node_kind(node) != kind)
        return node ? weft_node_retain(node) : NULL;
    if (weft_device_enter_briefly(node->device) != WEFT_OK)
        return NULL;
    bool through = weft_node_kind(node) == kind &&
                   (kind != WEFT_TERM_VIEW || weft_node_kind(node->operands[0]) == WEFT_TERM_STORED ||
                    weft_term_needs_memory(weft_node_kind(node->operands[0])) || node->operands[0]->size <= node->size);
    weft_node *below = weft_node_retain(through ? node->operands[0] : node);
    weft_device_leave(node->device);
    return below;
}

static bool widens(const weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_CAST && node->dtype == WEFT_F32 &&
           weft_is_half(node->operands[0]->dtype) && node->size == node->operands[0]->size;
}

const weft_array *weft_before_widening(const weft_array *array) {
    weft_node *node = weft_node_of(array);
    if (!node || node->dtype != WEFT_F32 || weft_node_kind(node) == WEFT_TERM_STORED)
        return array;
    if (weft_device_enter_briefly(node->device) != WEFT_OK)
        return NULL;
    weft_node *cast = weft_node_kind(node) == WEFT_TERM_VIEW ? node->operands[0] : node;
    weft_node *narrow = widens(cast) ? weft_node_retain(cast->operands[0]) : NULL;
    weft_device_leave(node->device);
    if (!narrow || cast == node)
        return narrow ? weft_handle(narrow) : array;
    weft_map window = weft_node_window(node);
    return derived(weft_node_view(narrow, &window), narrow);
}

bool weft_is_pending_formula(const weft_array *array) {
    weft_node *node = array->node;
    if (weft_node_kind(node) == WEFT_TERM_STORED || !node->device || weft_device_enter_briefly(node->device) != WEFT_OK)
        return false;
    const weft_node *below = weft_node_kind(node) == WEFT_TERM_VIEW ? node->operands[0] : node;
    bool is_formula = weft_node_kind(below) == WEFT_TERM_APPLY && !below->seen && !below->is_state;
    weft_device_leave(node->device);
    return is_formula;
}

/* Whether the host can read the one element of `base` that `position` names. */
static bool is_known(weft_node *base, weft_node *position, weft_value *element) {
    weft_value place;
    return position->rank == 0 && weft_read_element(position, 0, &place) && place.words[0] < (uint64_t)base->size &&
           weft_read_element(base, weft_value_int(place), element);
}

weft_array *weft_gather(const weft_array *array, const weft_array *const *coordinates) {
    weft_node *node = weft_node_of(weft_strong(array, NULL)), *base = look_through(node, WEFT_TERM_VIEW);
    if (!base)
        return NULL;
    int64_t strides[WEFT_MAX_RANK];
    weft_row_major_strides(node->rank, node->numbers, strides);
    weft_map window = base == node ? (weft_map){node->rank, node->numbers, strides, 0} : weft_node_window(node);
    const weft_array *position = NULL;
    for (int axis = 0; axis < node->rank; axis++) {
        const weft_array *term = coordinates[axis];
        term = window.strides[axis] == 1 ? term : weft_mul(term, weft_scalar_int(window.strides[axis]));
        position = axis == 0 ? term : weft_add(position, term);
    }
    if (node->rank == 0 || window.offset != 0)
        position =
            node->rank == 0 ? weft_scalar_int(window.offset) : weft_add(position, weft_scalar_int(window.offset));
    weft_node *flat = weft_node_convert(weft_node_of(position), node->device, WEFT_I64), *result = NULL;
    weft_value known;
    if (flat && base->size == 0 && flat->size > 0)
        weft_fail(WEFT_ERROR_INDEX, "no index is in range for the empty shape %s",
                  weft_dims_text(weft_node_shape(node)).text);
    else if (flat && weft_node_kind(base) == WEFT_TERM_IOTA)
        result = weft_node_share(flat);
    else if (flat && is_known(base, flat, &known))
        result = weft_node_constant(node->device, node->dtype, WEFT_NO_DIMS, known);
    else if (flat)
        result =
            weft_node_finish(weft_node_create(WEFT_TERM_GATHER, node->device, node->dtype, weft_node_shape(flat), 0),
                             (weft_node *[]){base, flat}, 2);
    weft_node_release(flat);
    return derived(result, base);
}

/* One load has room for only a few seams, so further axes are rolled by further nodes. */
weft_array *weft_rotate(const weft_array *array, const int64_t *shifts) {
    weft_node *node = weft_node_of(weft_strong(array, NULL)), *rolled = look_through(node, WEFT_TERM_ROLL);
    int64_t totals[WEFT_MAX_RANK] = {0};
    int left = 0;
    for (int axis = 0; rolled && axis < node->rank; axis++) {
        int64_t earlier = rolled == node ? 0 : node->numbers[node->rank + axis];
        totals[axis] = node->size > 0 ? (shifts[axis] + earlier) % node->numbers[axis] : 0;
        left += totals[axis] != 0;
    }
    for (bool first = true; rolled && (first || left > 0); first = false) {
        weft_node *base = rolled;
        weft_node *roll =
            weft_node_create(WEFT_TERM_ROLL, node->device, node->dtype, weft_node_shape(node), node->rank);
        for (int axis = 0, seams = 0; roll && axis < node->rank; axis++) {
            int64_t shift = roll->numbers[node->rank + axis] = seams < WEFT_MAX_UNROLL ? totals[axis] : 0;
            totals[axis] -= shift;
            seams += shift != 0;
        }
        left -= WEFT_MAX_UNROLL;
        rolled = weft_node_finish(roll, &base, 1);
        weft_node_release(base);
    }
    return weft_handle(rolled);
}

weft_array *weft_fold_axes(const weft_array *array, weft_fold fold, uint32_t mask, bool keepdims) {
    weft_node *node = weft_node_of(weft_strong(array, NULL));
    if (!node)
        return NULL;
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {0, extents};
    bool combines = false;
    for (int axis = 0; axis < node->rank; axis++) {
        bool reduced = mask >> axis & 1;
        combines |= reduced && node->numbers[axis] > 1;
        if (!reduced || keepdims)
            extents[shape.count++] = reduced ? 1 : node->numbers[axis];
    }
    if (!combines) {
        weft_layout layout;
        weft_layout_whole(&layout, shape);
        /* Every position is 0, but one that comes from a bad index must still fail. */
        return weft_window(weft_fold_is_arg(fold) ? weft_astype(weft_less(array, array), WEFT_I64) : array, &layout);
    }
    weft_node *reduce =
        weft_node_create(WEFT_TERM_REDUCE, node->device, weft_fold_is_arg(fold) ? WEFT_I64 : node->dtype, shape, 1);
    if (reduce) {
        reduce->op = (uint8_t)fold;
        reduce->numbers[shape.count] = mask;
    }
    return weft_handle(weft_node_finish(reduce, &node, 1));
}
