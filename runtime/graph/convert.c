#include "runtime/graph/convert.h"

#include "kernels/value.h"
#include "runtime/base/error.h"
#include "runtime/graph/build.h"
#include <inttypes.h>

weft_node *weft_node_weak(weft_dtype dtype, weft_value value) {
    weft_node *node = weft_node_create(WEFT_TERM_WEAK, NULL, dtype, WEFT_NO_DIMS, 0);
    if (node)
        node->value = value;
    return node;
}

static bool check_real(weft_dtype from, weft_dtype to) {
    if (!weft_is_complex(from) || weft_is_complex(to) || to == WEFT_BOOL)
        return true;
    weft_fail(WEFT_ERROR_TYPE, "converting %s to %s would lose the imaginary part; take the real part first",
              weft_dtype_name(from), weft_dtype_name(to));
    return false;
}

static bool is_negative(const weft_node *weak) { return weak->dtype == WEFT_I64 && weft_value_int(weak->value) < 0; }

bool weft_weak_overflows(const weft_node *node, weft_dtype dtype) {
    if (!weft_node_is_weak(node) || !weft_is_integer(node->dtype) || !weft_is_integer(dtype))
        return false;
    bool is_signed = weft_dtypes[dtype].kind == WEFT_KIND_SIGNED;
    uint64_t bits = node->value.words[0], highest = UINT64_MAX >> (64 - 8 * weft_dtypes[dtype].bytes + is_signed);
    return is_negative(node) ? !is_signed || ~bits > highest : bits > highest;
}

bool weft_weak_value(const weft_node *weak, weft_dtype dtype, weft_value *value) {
    if (weft_weak_overflows(weak, dtype)) {
        uint64_t bits = weak->value.words[0];
        weft_fail(WEFT_ERROR_OVERFLOW, "the scalar %s%" PRIu64 " does not fit %s", is_negative(weak) ? "-" : "",
                  is_negative(weak) ? 0 - bits : bits, weft_dtype_name(dtype));
        return false;
    }
    if (!check_real(weak->dtype, dtype))
        return false;
    weft_dtype from = weft_part_dtype(weak->dtype), to = weft_part_dtype(dtype);
    *value = weft_value_cast((weft_value){{weak->value.words[0], 0}}, from, to);
    if (weak->dtype == WEFT_C128) {
        weft_value imaginary = weft_value_cast((weft_value){{weak->value.words[1], 0}}, from, to);
        if (dtype == WEFT_BOOL)
            value->words[0] |= imaginary.words[0];
        else
            memcpy((char *)value + weft_dtypes[to].bytes, &imaginary, weft_dtypes[to].bytes);
    }
    return true;
}

void weft_fail_mixed(const weft_device *a, const weft_device *b) {
    weft_fail(WEFT_ERROR_MIXED_DEVICES,
              "one operand is on %s device %d (%s) and another on %s%s device %d (%s); move one with to_device",
              a->backend->name, a->index, a->info.name,
              a->backend == b->backend && a->index == b->index ? "a second queue of " : "", b->backend->name, b->index,
              b->info.name);
}

/* These take over the references to their operands. */
static weft_node *consume(weft_term_kind kind, int op, weft_dtype dtype, weft_node *a, weft_node *b, int count) {
    weft_node *result = weft_node_elementwise(kind, op, dtype, (weft_node *[]){a, b}, count);
    weft_node_release(a);
    weft_node_release(b);
    return result;
}

static weft_node *cast_real(weft_node *node, weft_dtype dtype) {
    return node && node->dtype != dtype ? consume(WEFT_TERM_CAST, 0, dtype, node, NULL, 1) : node;
}

static weft_node *part_of(weft_node *node, weft_op part) {
    return weft_node_elementwise(WEFT_TERM_APPLY, part, weft_part_dtype(node->dtype), &node, 1);
}

static weft_node *zero(const weft_node *like, weft_dtype dtype) {
    return weft_node_constant(like->device, dtype, WEFT_NO_DIMS, (weft_value){{0, 0}});
}

/* Programs cast only between real types, so that a plugin has 13 by 13 conversions and no more. */
static weft_node *cast(weft_node *node, weft_dtype dtype) {
    weft_dtype part = weft_part_dtype(dtype);
    if (node->dtype == dtype || (!weft_is_complex(node->dtype) && !weft_is_complex(dtype)))
        return cast_real(weft_node_retain(node), dtype);
    if (dtype == WEFT_BOOL)
        return consume(WEFT_TERM_APPLY, WEFT_OP_NOT_EQUAL, dtype, weft_node_retain(node), zero(node, node->dtype), 2);
    if (!weft_is_complex(node->dtype))
        return consume(WEFT_TERM_APPLY, WEFT_OP_MAKE_COMPLEX, dtype, cast_real(weft_node_retain(node), part),
                       zero(node, part), 2);
    return consume(WEFT_TERM_APPLY, WEFT_OP_MAKE_COMPLEX, dtype, cast_real(part_of(node, WEFT_OP_REAL), part),
                   cast_real(part_of(node, WEFT_OP_IMAG), part), 2);
}

weft_node *weft_node_convert(weft_node *node, weft_device *device, weft_dtype dtype) {
    weft_value value;
    if (!node)
        return NULL;
    if (weft_node_is_weak(node))
        return weft_weak_value(node, dtype, &value) ? weft_node_constant(device, dtype, WEFT_NO_DIMS, value) : NULL;
    if (node->device != device)
        return weft_fail_mixed(device, node->device), NULL;
    return check_real(node->dtype, dtype) ? cast(node, dtype) : NULL;
}

weft_node *weft_node_strong(weft_node *node, weft_device *device) {
    if (!node || !weft_node_is_weak(node))
        return node ? weft_node_retain(node) : NULL;
    device = device ? device : weft_current_device();
    return device ? weft_node_convert(node, device, weft_device_fit(device, node->dtype)) : NULL;
}
