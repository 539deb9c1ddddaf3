/* For templates of kernels/scalar/each_type.h: WEFT_OP_TABLE(OP_OF_T) expands to OP(NAME, function, arity, Result) for
 * each operation that computes in T, and CAST_SOURCES(X) to X(From) for each type that CAST converts from. Include it
 * in the template, and define OP. */
#ifndef OP_OF_T
#define OP_OF_T(number, NAME, name, standard_name, arity, RULE, b, i, r, c, ...) \
    PASTE(OP_IF_, OP_COLUMN(b, i, r, c))(NAME, PASTE(name##_, T), arity, OP_RESULT_##RULE)
#define OP_IF_0(...)
#define OP_IF_1(...) OP(__VA_ARGS__)
#define OP_RESULT_SAME T
#define OP_RESULT_FLOAT T
#define OP_RESULT_RATIO T
#define OP_RESULT_TEST b8
#define OP_RESULT_LOGIC b8
#define OP_RESULT_PAIR PASTE(PAIR_, T)
#define CAST_SOURCES(X) X(b8) X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64) X(f16) X(bf16) X(f32) X(f64)
#endif

#undef OP_COLUMN
#if T_IS_BOOL
#define OP_COLUMN(b, i, r, c) b
#elif T_IS_INTEGER
#define OP_COLUMN(b, i, r, c) i
#elif T_IS_REAL
#define OP_COLUMN(b, i, r, c) r
#elif T_IS_COMPLEX
#define OP_COLUMN(b, i, r, c) c
#else
#define OP_COLUMN(b, i, r, c) 0
#endif

#undef OP_RESULT_PART
#if T_IS_COMPLEX
#define OP_RESULT_PART PART
#else
#define OP_RESULT_PART T
#endif
