#include "cli/check/oracle/elementwise.h"

#include <math.h>

const op_row *row_of(weft_op op) {
    static const op_row rows[WEFT_OP_END] = {
#define ROW(number, NAME, name, standard_name, arity, RULE, on_bool, on_integer, on_real, on_complex, ...) \
    [number] = {#name, arity, WEFT_RULE_##RULE, on_bool, on_integer, on_real, on_complex},
        WEFT_OP_TABLE(ROW)
#undef ROW
    };
    return &rows[op];
}

static weft_dtype computed_type(weft_type_rule rule, weft_dtype operand, weft_dtype widest) {
    size_t size = weft_dtype_size(operand);
    if (rule == WEFT_RULE_LOGIC)
        return WEFT_BOOL;
    if (rule == WEFT_RULE_PAIR && !is_complex(operand))
        return size <= 2 || operand == WEFT_F32 ? WEFT_F32 : widest;
    if (is_floating(operand))
        return operand;
    if (rule == WEFT_RULE_FLOAT)
        return size == 1 ? WEFT_F16 : size == 2 ? WEFT_F32 : widest;
    return rule == WEFT_RULE_RATIO ? widest : operand;
}

bool signature_for(weft_op op, weft_dtype operand, uint32_t features, signature *result) {
    const op_row *row = row_of(op);
    weft_dtype computed = computed_type(row->rule, operand, features & WEFT_FEATURE_F64 ? WEFT_F64 : WEFT_F32);
    *result = (signature){op, computed, computed, (features & WEFT_FEATURE_EXACT) != 0};
    if (row->rule == WEFT_RULE_TEST)
        result->result = WEFT_BOOL;
    else if (row->rule == WEFT_RULE_PART && is_complex(computed))
        result->result = format_of(computed)->dtype;
    else if (row->rule == WEFT_RULE_PAIR)
        result->result = computed == WEFT_F64 ? WEFT_C128 : WEFT_C64;
    switch (weft_dtype_kind(computed)) {
    case WEFT_KIND_BOOL: return row->on_bool;
    case WEFT_KIND_REAL: return row->on_real;
    case WEFT_KIND_COMPLEX: return row->on_complex;
    default: return row->on_integer;
    }
}

/* The operations that give a bool are the same for every type. Gives -1 for the others. */
static int test(weft_op op, number a, number b) {
    switch (op) {
    case WEFT_OP_EQUAL: return a.re == b.re && a.im == b.im;
    case WEFT_OP_NOT_EQUAL: return a.re != b.re || a.im != b.im;
    case WEFT_OP_LESS: return a.re < b.re;
    case WEFT_OP_LESS_EQUAL: return a.re <= b.re;
    case WEFT_OP_GREATER: return a.re > b.re;
    case WEFT_OP_GREATER_EQUAL: return a.re >= b.re;
    case WEFT_OP_ISNAN: return number_is_nan(a);
    case WEFT_OP_ISINF: return isinf(a.re) || isinf(a.im);
    case WEFT_OP_ISFINITE: return number_is_finite(a);
    case WEFT_OP_SIGNBIT: return signbit(a.re) != 0;
    default: return -1;
    }
}

static answer by_class(const signature *call, const number *x) {
    int truth = test(call->op, x[0], x[1]);
    if (truth >= 0)
        return (answer){.value = number_of(truth)};
    if (is_complex(call->computed))
        return oracle_complex(call, x);
    return is_floating(call->computed) ? oracle_real(call, x) : oracle_integer(call->op, call->computed, x);
}

answer oracle_apply(const signature *call, const number *x) {
    answer result = by_class(call, x);
    if (!call->exact_device && result.latitude != LATITUDE_UNKNOWN &&
        (is_subnormal(call->computed, x[0]) || is_subnormal(call->computed, x[1]) ||
         is_subnormal(call->computed, x[2]) || is_subnormal(call->result, result.value)))
        result.latitude = LATITUDE_ANY;
    return result;
}
