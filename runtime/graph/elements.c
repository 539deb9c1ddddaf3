#include "runtime/graph/elements.h"

#include "kernels/value.h"
#include "runtime/graph/build.h"
#include "runtime/graph/handle.h"
#include "runtime/graph/last_mask.h"
#include <math.h>

/* A copy of a size that is known when compiling is one instruction, and any other is a call. */
static inline void copy_element(void *to, const void *from, size_t bytes) {
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

static bool is_busy(const weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_STORED && node->storage &&
           atomic_load_explicit(&node->storage->is_busy, memory_order_acquire);
}

/* Waiting, rather than making a node, keeps the graph the same however the plugin runs its sequences. */
static void wait_if_busy(const weft_node *node) {
    if (is_busy(node) && weft_device_enter_to_release(node->device))
        weft_device_leave(node->device);
}

/* NULL unless the element lies in memory that the host may use now. No lock is needed: a buffer that a reference leads
 * to is not given to another node. */
static inline char *address_of(weft_node *node, int64_t position) {
    if (weft_node_kind(node) == WEFT_TERM_VIEW && weft_node_is_exposed(node)) {
        weft_map window = weft_node_window(node);
        int64_t place = window.offset;
        for (int axis = window.rank - 1; axis >= 0; position /= window.extents[axis--])
            place += position % window.extents[axis] * window.strides[axis];
        position = place;
        node = weft_node_holder(node);
    }
    if (weft_node_kind(node) != WEFT_TERM_STORED || !node->storage->address || weft_node_is_in_doubt(node) ||
        is_busy(node))
        return NULL;
    return node->storage->address + (size_t)position * weft_dtypes[node->dtype].bytes;
}

static bool read_value(weft_node *node, int64_t position, weft_value *value) {
    if (weft_node_kind(node) == WEFT_TERM_CONSTANT) {
        *value = node->value;
        return true;
    }
    const char *address = address_of(node, position);
    if (!address)
        return false;
    *value = (weft_value){{0, 0}};
    if (node->dtype == WEFT_BOOL)
        *(bool *)value = *address != 0;
    else
        copy_element(value, address, weft_dtypes[node->dtype].bytes);
    return true;
}

bool weft_read_element(weft_node *node, int64_t position, weft_value *value) {
    wait_if_busy(node);
    return read_value(node, position, value);
}

static bool may_write(weft_node *node) {
    if (weft_node_is_exposed(node))
        return weft_node_writes_through(node);
    return weft_node_kind(node) == WEFT_TERM_STORED && !weft_storage_is_borrowed(node->storage) &&
           atomic_load_explicit(&node->references, memory_order_acquire) == 1;
}

static bool write_bytes(weft_node *node, int64_t position, const void *element) {
    char *address = may_write(node) && weft_device_is_sound(node->device) ? address_of(node, position) : NULL;
    if (!address)
        return false;
    weft_forget_positions(node);
    copy_element(address, element, weft_dtypes[node->dtype].bytes);
    return true;
}

__attribute__((noinline)) bool weft_write_element(weft_node *node, int64_t position, weft_node *value) {
    weft_value element;
    wait_if_busy(node);
    return weft_read_element(value, 0, &element) && write_bytes(node, position, &element);
}

static bool has_element(const weft_array *array, int64_t position, const void *element) {
    return array && element && array->node->device && (uint64_t)position < (uint64_t)array->node->size;
}

bool weft_try_get(const weft_array *array, int64_t position, void *element) {
    weft_value value;
    if (!has_element(array, position, element) || !read_value(array->node, position, &value))
        return false;
    copy_element(element, &value, weft_dtypes[array->node->dtype].bytes);
    return true;
}

bool weft_try_set(weft_array *array, int64_t position, const void *element) {
    if (!has_element(array, position, element))
        return false;
    return write_bytes(array->node, position,
                       array->node->dtype == WEFT_BOOL ? &(bool){*(const char *)element != 0} : element);
}

/* Whether all backends give the same bits for the operation, unless its result is NaN. */
static bool is_exact(weft_op op, weft_dtype dtype) {
    if (weft_dtypes[dtype].kind != WEFT_KIND_REAL)
        return weft_dtypes[dtype].kind != WEFT_KIND_COMPLEX;
    switch (op) {
    case WEFT_OP_ADD:
    case WEFT_OP_SUB:
    case WEFT_OP_MUL:
    case WEFT_OP_DIV:
    case WEFT_OP_SQRT:
    case WEFT_OP_SQUARE:
    case WEFT_OP_RECIPROCAL:
    case WEFT_OP_NEGATIVE:
    case WEFT_OP_POSITIVE:
    case WEFT_OP_ABS:
    case WEFT_OP_MINIMUM:
    case WEFT_OP_MAXIMUM:
    case WEFT_OP_FLOOR:
    case WEFT_OP_CEIL:
    case WEFT_OP_TRUNC:
    case WEFT_OP_ROUND: return true;
    default: return weft_ops[op].rule == WEFT_RULE_TEST;
    }
}

/* The sign and the payload of a NaN are the device's to choose. */
static bool is_nan(weft_value value, weft_dtype dtype) {
    return weft_dtypes[dtype].kind == WEFT_KIND_REAL && isnan(weft_value_real(value, dtype));
}

static bool compute(weft_term_kind kind, weft_op op, weft_dtype from, weft_dtype to, const weft_value *operands,
                    weft_value *value) {
    switch (kind) {
    case WEFT_TERM_APPLY:
        if (!is_exact(op, from))
            return false;
        *value = weft_value_apply(op, from, operands);
        return !is_nan(*value, to);
    case WEFT_TERM_CAST:
        *value = from == to ? operands[0] : weft_value_cast(operands[0], from, to);
        return from == to || !is_nan(*value, to);
    case WEFT_TERM_SELECT: *value = operands[*(const bool *)operands ? 1 : 2]; return true;
    case WEFT_TERM_INDEX: {
        int64_t index = weft_value_int(operands[0]), extent = weft_value_int(operands[1]);
        *value = weft_value_of_int(index < 0 ? index + extent : index);
        return index >= -extent && index < extent;
    }
    default: return false;
    }
}

__attribute__((noinline)) bool weft_fold_constants(weft_term_kind kind, int op, weft_dtype dtype,
                                                   weft_node *const *operands, int count, weft_value *value) {
    weft_value values[3] = {0};
    for (int i = 0; i < count; i++)
        if (!weft_read_element(operands[i], 0, &values[i]))
            return false;
    if (!(operands[0]->device->info.features & WEFT_FEATURE_EXACT))
        return false;
    weft_float_mode callers = weft_enter_float_mode();
    bool is_folded = compute(kind, (weft_op)op, operands[0]->dtype, dtype, values, value);
    weft_restore_float_mode(callers);
    return is_folded;
}
