/* The type table and the op table as data. */
#ifndef WEFT_KERNELS_TABLES_H
#define WEFT_KERNELS_TABLES_H

#include <weft/program.h>

typedef struct weft_dtype_row {
    const char *name;
    uint8_t bytes;
    uint8_t kind; /* a weft_kind */
} weft_dtype_row;

typedef struct weft_op_row {
    const char *name; /* NULL for a number that is not an operation */
    uint8_t arity;
    uint8_t rule;  /* a weft_type_rule */
    uint8_t kinds; /* bit k is set if it computes in weft_kind k */
    uint8_t cost;
} weft_op_row;

extern const weft_dtype_row weft_dtypes[WEFT_DTYPE_END];
extern const weft_op_row weft_ops[WEFT_OP_END];

static inline bool weft_is_dtype(int dtype) { return dtype > WEFT_AUTO && dtype < WEFT_DTYPE_END; }
static inline bool weft_is_op(int op) { return op > 0 && op < WEFT_OP_END && weft_ops[op].name; }
static inline bool weft_is_half(int dtype) { return dtype == WEFT_F16 || dtype == WEFT_BF16; }
static inline bool weft_is_complex(int dtype) { return dtype == WEFT_C64 || dtype == WEFT_C128; }
static inline bool weft_is_integer(int dtype) { return dtype >= WEFT_I8 && dtype <= WEFT_U64; }
static inline bool weft_needs_f64(int dtype) { return dtype == WEFT_F64 || dtype == WEFT_C128; }
static inline bool weft_fold_is_arg(int fold) { return fold == WEFT_FOLD_ARGMIN || fold == WEFT_FOLD_ARGMAX; }

/* Whether the instruction's `slot` is an operand. */
static inline bool weft_code_has_operand(int code) {
    return code == WEFT_CODE_LOAD || code == WEFT_CODE_COORDINATE || code == WEFT_CODE_GATHER ||
           code == WEFT_CODE_STORE;
}

/* The type of one part of a complex type; any other type itself. */
static inline weft_dtype weft_part_dtype(weft_dtype dtype) {
    return dtype == WEFT_C64 ? WEFT_F32 : dtype == WEFT_C128 ? WEFT_F64 : dtype;
}

/* The unsigned integer type of 1, 2, 4 or 8 bytes. */
static inline weft_dtype weft_unsigned_dtype(size_t bytes) {
    return bytes == 1 ? WEFT_U8 : bytes == 2 ? WEFT_U16 : bytes == 4 ? WEFT_U32 : WEFT_U64;
}

/* The result type of `op` when it computes in `dtype`. */
weft_dtype weft_op_result(weft_op op, weft_dtype dtype);

/* A type as kernels/scalar/ spells it, and a fold as its monoid is spelt there: "sum", "prod", "min" or "max". */
const char *weft_scalar_type_name(weft_dtype dtype);
const char *weft_fold_name(weft_fold fold);

#endif
