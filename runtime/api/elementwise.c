/* The operations of the op table, casts and selection. These are the calls that programs make most, so the common
 * cases work on nodes and open no scope. */
#include "kernels/value.h"
#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/api/promote.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/primitives.h"

static weft_dtype computed_dtype(const weft_device *device, weft_type_rule rule, weft_dtype promoted) {
    bool exact = weft_dtypes[promoted].kind < WEFT_KIND_REAL;
    switch (rule) {
    case WEFT_RULE_FLOAT: return exact ? weft_device_fit(device, weft_promote_types(promoted, WEFT_F16)) : promoted;
    case WEFT_RULE_RATIO: return exact ? weft_device_fit(device, WEFT_F64) : promoted;
    case WEFT_RULE_LOGIC: return WEFT_BOOL;
    case WEFT_RULE_PAIR: return weft_device_fit(device, weft_promote_types(promoted, WEFT_F32));
    default: return promoted;
    }
}

/* An operand with the value that it has as `dtype`, in the type that programs compute with for that. */
static weft_node *operand_as(weft_node *node, weft_device *device, weft_dtype dtype) {
    weft_value value;
    if (!weft_is_half(dtype))
        return node->dtype == dtype && node->device ? weft_node_retain(node) : weft_node_convert(node, device, dtype);
    if (!weft_node_is_weak(node))
        return weft_node_convert(node, device, WEFT_F32);
    return weft_weak_value(node, dtype, &value)
               ? weft_node_constant(device, WEFT_F32, WEFT_NO_DIMS, weft_value_cast(value, dtype, WEFT_F32))
               : NULL;
}

static weft_node *apply_as(weft_op op, weft_device *device, weft_dtype dtype, const weft_array *const *operands,
                           int count) {
    weft_node *nodes[3] = {NULL, NULL, NULL};
    for (int i = 0; i < count && (i == 0 || nodes[i - 1]); i++)
        nodes[i] = operand_as(operands[i]->node, device, dtype);
    weft_dtype wide = weft_op_result(op, weft_is_half(dtype) ? WEFT_F32 : dtype);
    weft_node *result = weft_node_elementwise(WEFT_TERM_APPLY, op, wide, nodes, count);
    for (int i = 0; i < count; i++)
        weft_node_release(nodes[i]);
    if (!weft_is_half(dtype))
        return result;
    weft_node *rounded = weft_node_convert(result, device, weft_op_result(op, dtype));
    weft_node_release(result);
    return rounded;
}

/* The next f32 would round straight back. A nudge of just over half a place of the 16-bit type rounds to the neighbour.
 */
static weft_array *next_half(const weft_array *a, const weft_array *b, weft_dtype dtype) {
    weft_operation operation = weft_begin("nextafter");
    bool f16 = dtype == WEFT_F16;
    double unit = f16 ? 0x1p-11 : 0x1p-8, smallest = f16 ? 0x1p-24 : 0x1p-133, largest = f16 ? 65504 : 0x1.fep127;
    weft_device *device = weft_common_device((const weft_array *[]){a, b}, 2);
    weft_array *from = weft_handle(operand_as(a->node, device, dtype)),
               *toward = weft_handle(operand_as(b->node, device, dtype));
    weft_array *nudge =
        weft_maximum(weft_mul(weft_abs(from), weft_scalar(unit * (1 + 2 * unit))), weft_scalar(smallest));
    weft_array *next = weft_add(from, weft_mul(nudge, weft_sign(weft_sub(toward, from))));
    next = weft_where(weft_logical_and(weft_isinf(from), weft_equal(toward, toward)), weft_scalar(largest), next);
    next = weft_copysign(next, weft_where(weft_equal(from, weft_scalar(0)), toward, from));
    return weft_end(operation, weft_astype(weft_where(weft_equal(from, toward), toward, next), dtype));
}

/* A signed integer and a u64 promote to f64, in which unequal values can compare equal. */
static weft_array *compare_mixed(weft_op op, weft_device *device, const weft_array *const *operands) {
    weft_operation operation = weft_begin(weft_ops[op].name);
    int signed_side = weft_dtype_of(operands[0]) == WEFT_U64;
    bool if_below = op == WEFT_OP_NOT_EQUAL || op == (signed_side ? WEFT_OP_GREATER : WEFT_OP_LESS) ||
                    op == (signed_side ? WEFT_OP_GREATER_EQUAL : WEFT_OP_LESS_EQUAL);
    weft_array *unsigned_result = weft_handle(apply_as(op, device, WEFT_U64, operands, 2));
    return weft_end(operation,
                    weft_where(weft_signbit(operands[signed_side]), weft_scalar_bool(if_below), unsigned_result));
}

static bool is_weak_two(const weft_node *node) {
    return weft_node_is_weak(node) && !weft_is_complex(node->dtype) &&
           weft_value_cast(node->value, node->dtype, WEFT_F64).words[0] == 0x4000000000000000U;
}

static bool computes_in(const weft_op_row *row, const weft_device *device, weft_dtype dtype) {
    return !weft_is_half(dtype) && computed_dtype(device, row->rule, dtype) == dtype &&
           (row->kinds >> weft_dtypes[dtype].kind & 1);
}

/* Most calls have arrays of one device and of a type that the operation computes in, so nothing is converted. */
static bool take_as_they_are(const weft_op_row *row, const weft_array *const *operands, weft_node **nodes) {
    for (int i = 0; i < row->arity; i++) {
        if (!operands[i])
            return false;
        nodes[i] = operands[i]->node;
        if (!nodes[i]->device || nodes[i]->device != nodes[0]->device || nodes[i]->dtype != nodes[0]->dtype)
            return false;
    }
    return nodes[0] && computes_in(row, nodes[0]->device, nodes[0]->dtype);
}

/* Most of the rest have one such array, and a number that takes its type. Returns the number's place, or -1. */
static int find_plain_scalar(weft_op op, const weft_array *const *operands) {
    if (weft_ops[op].arity != 2 || op == WEFT_OP_POW || !operands[0] || !operands[1])
        return -1;
    int side = weft_node_is_weak(operands[1]->node);
    const weft_node *scalar = operands[side]->node, *array = operands[!side]->node;
    if (!weft_node_is_weak(scalar) || !array->device || !computes_in(&weft_ops[op], array->device, array->dtype))
        return -1;
    bool fits = weft_is_integer(array->dtype)
                    ? scalar->dtype == WEFT_I64 && !weft_weak_overflows(scalar, array->dtype)
                    : weft_dtypes[array->dtype].kind == WEFT_KIND_REAL && !weft_is_complex(scalar->dtype);
    return fits ? side : -1;
}

/* No device divides integers quickly, and a remainder by a power of two is the low bits, of a negative number too. */
static bool takes_low_bits(weft_op op, const weft_node *array, const weft_node *scalar) {
    int64_t divisor = weft_value_int(scalar->value);
    return op == WEFT_OP_REMAINDER && weft_is_integer(array->dtype) && divisor > 0 && (divisor & (divisor - 1)) == 0;
}

static weft_array *apply_with_scalar(weft_op op, const weft_array *const *operands, int side) {
    weft_node *nodes[2], *array = nodes[!side] = operands[!side]->node;
    weft_node *scalar = operands[side]->node;
    if (side == 1 && takes_low_bits(op, array, scalar)) {
        weft_value mask = weft_value_cast(weft_value_of_int(weft_value_int(scalar->value) - 1), WEFT_I64, array->dtype);
        nodes[side] = weft_node_constant(array->device, array->dtype, WEFT_NO_DIMS, mask);
        op = WEFT_OP_BITWISE_AND;
    } else {
        nodes[side] = weft_node_convert(scalar, array->device, array->dtype);
    }
    weft_node *result = weft_node_elementwise(WEFT_TERM_APPLY, op, weft_op_result(op, array->dtype), nodes, 2);
    weft_node_release(nodes[side]);
    return weft_handle(result);
}

static weft_array *apply_promoted(weft_op op, const weft_array *const *operands);

/* Any two integers can be compared, so a weak one that the other's type cannot hold keeps a type of its own. */
static weft_array *compare_widened(weft_op op, weft_device *device, const weft_array *const *operands) {
    weft_operation operation = weft_begin(weft_ops[op].name);
    const weft_array *typed[] = {weft_strong(operands[0], device), weft_strong(operands[1], device)};
    return weft_end(operation, apply_promoted(op, typed));
}

static weft_array *apply_promoted(weft_op op, const weft_array *const *operands) {
    const weft_op_row *row = &weft_ops[op];
    weft_device *device = weft_common_device(operands, row->arity);
    if (!device)
        return NULL;
    weft_dtype promoted = weft_common_dtype(device, operands, row->arity);
    weft_dtype dtype = computed_dtype(device, row->rule, promoted);
    if (!(row->kinds >> weft_dtypes[dtype].kind & 1))
        return weft_fail_null(WEFT_ERROR_TYPE, "%s is not defined for %s", row->name, weft_dtype_name(promoted));
    if (op == WEFT_OP_POW && is_weak_two(operands[1]->node))
        return weft_handle(apply_as(WEFT_OP_SQUARE, device, dtype, operands, 1));
    if (op == WEFT_OP_NEXTAFTER && weft_is_half(dtype))
        return next_half(operands[0], operands[1], dtype);
    if (row->rule == WEFT_RULE_TEST && row->arity == 2 && weft_is_integer(operands[0]->node->dtype) &&
        weft_is_integer(operands[1]->node->dtype)) {
        if (!weft_is_integer(dtype))
            return compare_mixed(op, device, operands);
        if (weft_weak_overflows(operands[0]->node, dtype) || weft_weak_overflows(operands[1]->node, dtype))
            return compare_widened(op, device, operands);
    }
    return weft_handle(apply_as(op, device, dtype, operands, row->arity));
}

__attribute__((noinline)) static weft_array *apply_converted(weft_op op, const weft_array *const *operands) {
    weft_float_mode callers = weft_enter_float_mode(); /* for the rounding of weak scalars */
    int side = find_plain_scalar(op, operands);
    weft_array *result = side < 0 ? apply_promoted(op, operands) : apply_with_scalar(op, operands, side);
    weft_restore_float_mode(callers);
    return result;
}

__attribute__((flatten, noinline)) static weft_array *apply_named(weft_op op, const weft_array *const *operands) {
    const weft_op_row *row = &weft_ops[op];
    const char *outer_name = weft_begin_name(row->name);
    weft_node *nodes[3] = {NULL, NULL, NULL};
    weft_array *result = take_as_they_are(row, operands, nodes)
                             ? weft_handle(weft_node_elementwise(
                                   WEFT_TERM_APPLY, op, weft_op_result(op, nodes[0]->dtype), nodes, row->arity))
                             : apply_converted(op, operands);
    weft_end_name(outer_name);
    return result;
}

#define OPERANDS_1 a
#define OPERANDS_2 a, b
#define OPERANDS_3 a, b, c
#define DEFINE(number, NAME, name, standard_name, arity, ...) \
    weft_array *weft_##name(WEFT_OPERANDS_##arity) { \
        return apply_named(WEFT_OP_##NAME, (const weft_array *[3]){OPERANDS_##arity}); \
    }
WEFT_OP_TABLE(DEFINE)

weft_array *weft_apply(weft_op op, const weft_array *const *operands, size_t count) {
    if (!weft_is_op(op))
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "apply: %d is not an operation", (int)op);
    if (!operands || count != weft_ops[op].arity)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "%s takes %d operands, not %zu", weft_ops[op].name,
                              weft_ops[op].arity, operands ? count : 0);
    return apply_named(op, operands);
}

weft_array *weft_astype(const weft_array *array, weft_dtype dtype) {
    if (array && array->node->dtype == dtype && array->node->device && !weft_node_is_exposed(array->node))
        return weft_handle(weft_node_retain(array->node));
    weft_operation operation = weft_begin("astype");
    weft_device *device = weft_common_device(&array, 1);
    return weft_end(operation, weft_check_dtype(device, dtype) ? weft_convert(array, device, dtype) : NULL);
}

weft_array *weft_where(const weft_array *condition, const weft_array *if_true, const weft_array *if_false) {
    weft_operation operation = weft_begin("where");
    const weft_array *operands[] = {condition, if_true, if_false};
    weft_device *device = weft_common_device(operands, 3);
    weft_dtype dtype = device ? weft_common_dtype(device, operands + 1, 2) : WEFT_AUTO;
    weft_node *nodes[3] = {NULL, NULL, NULL};
    for (int i = 0; device && i < 3 && (i == 0 || nodes[i - 1]); i++)
        nodes[i] = weft_node_convert(operands[i]->node, device, i == 0 ? WEFT_BOOL : dtype);
    weft_node *result = weft_node_elementwise(WEFT_TERM_SELECT, 0, dtype, nodes, 3);
    for (int i = 0; i < 3; i++)
        weft_node_release(nodes[i]);
    weft_end_status(operation, WEFT_OK);
    return weft_handle(result);
}
