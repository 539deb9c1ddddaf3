/* Template: the interpreter's operations, casts and folds for the type T, after kernels/scalar/each_op.h. */
#ifndef OP
typedef struct Total {
    u64 value;
    i64 at;
} Total;

#define ARGUMENTS_1 FN(unpack)(a)
#define ARGUMENTS_2 ARGUMENTS_1, FN(unpack)(b)
#define ARGUMENTS_3 ARGUMENTS_2, FN(unpack)(c)
#define OP(NAME, function, arity, Result) \
    case WEFT_OP_##NAME: return PASTE(pack_, Result)(function(ARGUMENTS_##arity));

/* Complex programs are never interpreted. */
#define pack_c64(value) 0
#define pack_c128(value) 0

#define UNPACK_INTEGER(Type) \
    SCALAR Type unpack_##Type(u64 bits) { return (Type)bits; } \
    SCALAR u64 pack_##Type(Type value) { return (u64)value; }
/* clang-format off */
UNPACK_INTEGER(b8) UNPACK_INTEGER(f16) UNPACK_INTEGER(bf16)
UNPACK_INTEGER(i8) UNPACK_INTEGER(i16) UNPACK_INTEGER(i32) UNPACK_INTEGER(i64)
UNPACK_INTEGER(u8) UNPACK_INTEGER(u16) UNPACK_INTEGER(u32) UNPACK_INTEGER(u64)
SCALAR f32 unpack_f32(u64 bits) { return f32_of_bits((u32)bits); }
/* clang-format on */
SCALAR u64 pack_f32(f32 value) { return bits_of_f32(value); }
SCALAR f64 unpack_f64(u64 bits) { return f64_of_bits(bits); }
SCALAR u64 pack_f64(f64 value) { return bits_of_f64(value); }

/* clang-format off */
#define FOLDS_NOW(Type) \
    PLAIN_FOLD(_sum_##Type, Type, sum) PLAIN_FOLD(_prod_##Type, Type, prod) \
    PLAIN_FOLD(_min_##Type, Type, min) PLAIN_FOLD(_max_##Type, Type, max) \
    ARG_FOLD(_argmin_##Type, Type, min) ARG_FOLD(_argmax_##Type, Type, max)
/* clang-format on */
#define FOLDS(Type) FOLDS_NOW(Type)

#define PLAIN_CASE(FOLD, fold) \
    case FOLD: \
        a.value = FN(pack)(starts ? FN(start_##fold)() : FN(merge_##fold)(FN(unpack)(a.value), FN(unpack)(b.value))); \
        return a;
#define ARG_CASE(FOLD, fold) \
    case FOLD: { \
        FN(Total_##fold) held = {FN(unpack)(a.value), (ix)a.at}, next = {FN(unpack)(b.value), (ix)b.at}; \
        held = starts ? FN(start_##fold)() : FN(merge_##fold)(held, next); \
        a.value = FN(pack)(held.value); \
        a.at = held.at; \
        return a; \
    }
#endif

SCALAR u64 FN(cast)(int from, u64 a) {
    return FN(pack)(from == DTYPE_f32   ? CAST(T, f32, unpack_f32(a))
                    : from == DTYPE_f64 ? CAST(T, f64, unpack_f64(a))
                    : from == DTYPE_u64 ? CAST(T, u64, a)
                                        : CAST(T, i64, (i64)a));
}

SCALAR u64 FN(apply)(int op, u64 a, u64 b, u64 c) {
    switch (op) {
        WEFT_OP_TABLE(OP_OF_T)
    default: return 0;
    }
}

#if T_IS_BOOL || T_IS_INTEGER || T_IS_REAL
FOLDS(T)
#endif

/* The fold's first total if it `starts`, and otherwise `a` merged with `b`. */
SCALAR Total FN(fold)(int fold, bool starts, Total a, Total b) {
    switch (fold) {
#if T_IS_BOOL || T_IS_INTEGER || T_IS_REAL
        PLAIN_CASE(FOLD_SUM, sum)
        PLAIN_CASE(FOLD_PROD, prod)
        PLAIN_CASE(FOLD_MIN, min)
        PLAIN_CASE(FOLD_MAX, max)
        ARG_CASE(FOLD_ARGMIN, argmin)
        ARG_CASE(FOLD_ARGMAX, argmax)
#endif
    default: return a;
    }
}
