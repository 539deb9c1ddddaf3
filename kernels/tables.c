#include "kernels/tables.h"

#define DTYPE_ROW(number, NAME, name, bytes, KIND) [number] = {name, bytes, WEFT_KIND_##KIND},
const weft_dtype_row weft_dtypes[WEFT_DTYPE_END] = {[WEFT_AUTO] = {"?", 0, 0}, WEFT_DTYPE_TABLE(DTYPE_ROW)};

#define KINDS(b, i, r, c) \
    ((b) << WEFT_KIND_BOOL | (i) << WEFT_KIND_UNSIGNED | (i) << WEFT_KIND_SIGNED | (r) << WEFT_KIND_REAL | \
     (c) << WEFT_KIND_COMPLEX)
#define OP_ROW(number, NAME, name, standard_name, arity, RULE, b, i, r, c, cost, summary) \
    [number] = {#name, arity, WEFT_RULE_##RULE, KINDS(b, i, r, c), cost},
const weft_op_row weft_ops[WEFT_OP_END] = {WEFT_OP_TABLE(OP_ROW)};

weft_dtype weft_op_result(weft_op op, weft_dtype dtype) {
    switch (weft_ops[op].rule) {
    case WEFT_RULE_TEST: return WEFT_BOOL;
    case WEFT_RULE_PART: return weft_part_dtype(dtype);
    case WEFT_RULE_PAIR: return dtype == WEFT_F64 ? WEFT_C128 : WEFT_C64;
    default: return dtype;
    }
}

const char *weft_scalar_type_name(weft_dtype dtype) { return dtype == WEFT_BOOL ? "b8" : weft_dtypes[dtype].name; }

const char *weft_fold_name(weft_fold fold) {
    static const char *const names[] = {
        [WEFT_FOLD_SUM] = "sum", [WEFT_FOLD_PROD] = "prod",  [WEFT_FOLD_MIN] = "min",
        [WEFT_FOLD_MAX] = "max", [WEFT_FOLD_ARGMIN] = "min", [WEFT_FOLD_ARGMAX] = "max",
    };
    return names[fold];
}
