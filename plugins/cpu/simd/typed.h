/* Template for loops.c: the loops of the type T. */
#include "kernels/scalar/each_op.h"

#define OP(NAME, function, arity, Result) \
    DEFINE_LOOP(PASTE(loop_, function), Result, T, T, INVOKE(function, LANES_##arity))
WEFT_OP_TABLE(OP_OF_T)
#undef OP

#if T_IS_INTEGER
DEFINE_DIVISION(floor_divide, quotient, (i64)value >> (shift + 1))
DEFINE_DIVISION(remainder, value - quotient * divisor, value &(divisor - 1))
#define FASTER_OR(op, other) \
    ((op) == WEFT_OP_FLOOR_DIVIDE ? FN(fast_floor_divide) : (op) == WEFT_OP_REMAINDER ? FN(fast_remainder) : (other))
#elif T_IS_COMPLEX
/* The scalar function has branches for special values, and so cannot be vectorised. Here the loops of the real type do
 * the work, and it serves only for the lanes that have such a value or could overflow on the way. */
static void FN(fast_exp)(int64_t chunks, void *out, const cpu_block *args) {
    cpu_loop *const *apply = PART_FN(loops).apply;
    const PART limit = sizeof(PART) == 4 ? 88 : 709;
    const char *from = args->data;
    for (T *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK, from += args->step) {
        const T *a = (const T *)from;
        _Alignas(64) PART re[CPU_CHUNK], im[CPU_CHUNK], sizes[CPU_CHUNK], cosines[CPU_CHUNK], sines[CPU_CHUNK];
        EACH_LANE(re[j] = a[j].re; im[j] = a[j].im;)
        const cpu_block real = {(const char *)re, 0}, imaginary = {(const char *)im, 0};
        apply[WEFT_OP_EXP](1, sizes, (cpu_block[]){real, real, real});
        apply[WEFT_OP_COS](1, cosines, (cpu_block[]){imaginary, imaginary, imaginary});
        apply[WEFT_OP_SIN](1, sines, (cpu_block[]){imaginary, imaginary, imaginary});
        EACH_LANE(lanes[j].re = cosines[j] * sizes[j]; lanes[j].im = sines[j] * sizes[j];)
        int has_special = 0;
#pragma omp simd reduction(| : has_special)
        for (int j = 0; j < CPU_CHUNK; j++)
            has_special |= !(re[j] <= limit) | !PART_FN(isfinite)(im[j]);
        for (int j = 0; has_special && j < CPU_CHUNK; j++)
            if (!(re[j] <= limit) || !PART_FN(isfinite)(im[j]))
                lanes[j] = FN(exp)((T){re[j], im[j]});
    }
}
#define FASTER_OR(op, other) ((op) == WEFT_OP_EXP ? FN(fast_exp) : (other))
#else
#define FASTER_OR(op, other) (other)
#endif

#if !T_IS_COMPLEX
CAST_SOURCES(DEFINE_CAST)
#endif

#if !T_IS_HALF
DEFINE_REDUCE(prod)
DEFINE_FOLD(prod)
#endif

#if T_IS_BOOL || T_IS_INTEGER || T_IS_REAL
DEFINE_REDUCE(sum)
DEFINE_REDUCE(min)
DEFINE_REDUCE(max)
DEFINE_ROWS(sum)
DEFINE_ROWS(min)
DEFINE_ROWS(max)
DEFINE_FOLD(min)
DEFINE_FOLD(max)
DEFINE_ARG_LOOPS(min)
DEFINE_ARG_LOOPS(max)
#endif

#if T_IS_BOOL || T_IS_INTEGER
DEFINE_FOLD(sum)
#elif T_IS_REAL
/* A lane adds up at most 16 values before they move on to f64, which keeps any f32 sum within 1e-6. */
static void FN(across_sum)(cpu_total *total, const void *values, int64_t count, int64_t position) {
    enum { RUN = 16 * CPU_CHUNK };
    double sum = 0;
    for (int64_t done = 0; done < count; done += RUN)
        sum += FN(reduce_sum)((const T *)values + done, count - done < RUN ? count - done : RUN);
    total->sum = total->position < 0 ? sum : total->sum + sum;
    total->position = position;
    T rounded = (T)total->sum;
    memcpy(&total->value, &rounded, sizeof rounded);
}

static void FN(flush_sums)(int64_t chunks, double *totals, const void *lanes, bool first) {
    const T *values = lanes;
    for (; chunks > 0; chunks--, totals += CPU_CHUNK, values += CPU_CHUNK)
        EACH_LANE(totals[j] = (first ? 0 : totals[j]) + values[j];)
}
#endif

static const cpu_typed_loops FN(loops) = {
#if !T_IS_HALF
#define OP(NAME, function, ...) \
    [WEFT_OP_##NAME] = \
        CPU_DOUBLE_LOOP_OR(WEFT_OP_##NAME, DTYPE_OF(T), FASTER_OR(WEFT_OP_##NAME, PASTE(loop_, function))),
    .apply = {WEFT_OP_TABLE(OP_OF_T)},
#undef OP
    .fold[WEFT_FOLD_PROD] = FN(across_prod),
#endif
#if !T_IS_COMPLEX
    .cast_from = {CAST_SOURCES(CAST_ROW)},
#endif
#if T_IS_BOOL || T_IS_INTEGER || T_IS_REAL
    .fold[WEFT_FOLD_SUM] = FN(across_sum),
    .fold[WEFT_FOLD_MIN] = FN(across_min),
    .fold[WEFT_FOLD_MAX] = FN(across_max),
    .fold[WEFT_FOLD_ARGMIN] = FN(across_arg_min),
    .fold[WEFT_FOLD_ARGMAX] = FN(across_arg_max),
    .fold_rows = {[WEFT_FOLD_SUM] = FN(rows_sum), [WEFT_FOLD_MIN] = FN(rows_min), [WEFT_FOLD_MAX] = FN(rows_max)},
    .update_best = {FN(update_min), FN(update_max)},
#endif
#if T_IS_REAL
    .flush_sums = FN(flush_sums),
#endif
};
#undef FASTER_OR
