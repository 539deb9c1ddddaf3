/* Makes the table cpu_simd_NAME from the scalar functions, for the instruction set that CPU_SIMD names. */
#include "plugins/cpu/simd/vector_math.h"

#include "platform/vectors.h"
#include "plugins/cpu/chain/target.h"
#include "plugins/cpu/simd/double_math.h"
#include "plugins/cpu/simd/simd.h"
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements. */
#define EACH_LANE(...) \
    _Pragma("omp simd") for (int j = 0; j < CPU_CHUNK; j++) { __VA_ARGS__ }
#define INVOKE(function, ...) function(__VA_ARGS__)
#define LANES_1 a[j]
#define LANES_2 a[j], b[j]
#define LANES_3 a[j], b[j], c[j]

/* The compiler drops the arguments that `expression` does not use. */
#define DEFINE_LOOP(name, Result, First, Rest, expression) \
    static void name(int64_t chunks, void *out, const cpu_block *args) { \
        cpu_block first = args[0], second = args[1], third = args[2]; \
        for (Result *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK) { \
            const First *a = (const First *)first.data; \
            __attribute__((unused)) const Rest *b = (const Rest *)second.data, *c = (const Rest *)third.data; \
            EACH_LANE(lanes[j] = expression;) \
            first.data += first.step; \
            second.data += second.step; \
            third.data += third.step; \
        } \
    }

/* Division by one positive number is a multiplication (Granlund and Montgomery, 1994), which is several times as fast.
 * That holds for dividends below 2^63. A negative one is complemented before and after, which rounds it down. */
#define DEFINE_DIVISION(name, result, by_power_of_two) \
    static void FN(fast_##name)(int64_t chunks, void *out, const cpu_block *args) { \
        T first = *(const T *)args[1].data; \
        if (args[1].step || !args[0].step || first < 2 || DTYPE_OF(T) == WEFT_U64) { \
            PASTE(loop_, FN(name))(chunks, out, args); \
            return; \
        } \
        u64 divisor = (u64)first; \
        int shift = 63 - __builtin_clzll(divisor - 1); \
        if ((divisor & (divisor - 1)) == 0) { \
            _Pragma("omp simd") for (int64_t i = 0; i < chunks * CPU_CHUNK; i++) { \
                u64 value = (u64)(i64)((const T *)args[0].data)[i]; \
                ((T *)out)[i] = (T)(by_power_of_two); \
            } \
            return; \
        } \
        u64 inverse = (u64)(((wide)1 << (64 + shift)) / divisor) + 1; \
        for (int64_t i = 0; i < chunks * CPU_CHUNK; i++) { \
            u64 value = (u64)(i64)((const T *)args[0].data)[i], sign = (u64)((i64)value >> 63); \
            u64 quotient = ((u64)((wide)(value ^ sign) * inverse >> 64) >> shift) ^ sign; \
            ((T *)out)[i] = (T)(result); \
        } \
    }
__extension__ typedef unsigned __int128 wide;

#define DEFINE_CAST(From) DEFINE_LOOP(FN(cast_##From##_to), T, From, From, CAST(T, From, a[j]))

/* Before AVX-512, vectors convert only to 32-bit integers. Those serve for a chunk whose values all fit in them. */
#define DEFINE_TRUNCATION(From) \
    static void truncate_##From(int64_t chunks, void *out, const cpu_block *args) { \
        const char *from = args->data; \
        for (i64 *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK, from += args->step) { \
            const From *a = (const From *)from; \
            int is_large = 0; \
            _Pragma("omp simd reduction(| : is_large)") for (int j = 0; j < CPU_CHUNK; j++) is_large |= \
                !(a[j] < 0x1p31F && a[j] > -0x1p31F); \
            if (is_large) \
                EACH_LANE(lanes[j] = CAST(i64, From, a[j]);) \
            else \
                EACH_LANE(lanes[j] = (i32)a[j];) \
        } \
    }
/* NOLINTBEGIN(bugprone-branch-clone): the check does not look inside the loops of OpenMP. */
DEFINE_TRUNCATION(f32)
DEFINE_TRUNCATION(f64)
/* NOLINTEND(bugprone-branch-clone) */
#define CAST_LOOP(From) \
    (DTYPE_OF(T) != WEFT_I64      ? FN(cast_##From##_to) \
     : DTYPE_OF(From) == WEFT_F32 ? truncate_f32 \
     : DTYPE_OF(From) == WEFT_F64 ? truncate_f64 \
                                  : FN(cast_##From##_to))

#if WEFT_HAS_F16_VECTORS
/* The compiler does not find these instructions by itself. */
static void widen_halves(int64_t chunks, void *out, const cpu_block *args) {
    const char *from = args->data;
    for (f32 *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK, from += args->step)
        for (int j = 0; j < CPU_CHUNK; j += WEFT_VECTOR_FLOATS)
            weft_store_floats(lanes + j, weft_load_f16s((const f16 *)from + j));
}

static void narrow_to_halves(int64_t chunks, void *out, const cpu_block *args) {
    const char *from = args->data;
    for (f16 *lanes = out; chunks > 0; chunks--, lanes += CPU_CHUNK, from += args->step)
        for (int j = 0; j < CPU_CHUNK; j += WEFT_VECTOR_FLOATS)
            weft_store_f16s(lanes + j, weft_load_floats((const f32 *)from + j));
}

#define CAST_ROW(From) \
    [DTYPE_OF(From)] = DTYPE_OF(From) == WEFT_F16 && DTYPE_OF(T) == WEFT_F32   ? widen_halves \
                       : DTYPE_OF(From) == WEFT_F32 && DTYPE_OF(T) == WEFT_F16 ? narrow_to_halves \
                                                                               : CAST_LOOP(From),
#else
#define CAST_ROW(From) [DTYPE_OF(From)] = CAST_LOOP(From),
#endif

/* Combines `count` values, no fewer than `width`, in that many lanes. The last ones are read back from the end. */
#define FOLD_IN_LANES(fold, lanes, width, values, count) \
    _Pragma("omp simd") for (int j = 0; j < width; j++) lanes[j] = values[j]; \
    int64_t done = width; \
    for (; done + width <= count; done += width) \
        _Pragma("omp simd") for (int j = 0; j < width; j++) lanes[j] = FN(fold_##fold)(lanes[j], values[done + j]); \
    if (done < count) { \
        int first = (int)(done + width - count); \
        _Pragma("omp simd") for (int j = 0; j < width; j++) { \
            T more = FN(fold_##fold)(lanes[j], values[count - width + j]); \
            lanes[j] = j >= first ? more : lanes[j]; \
        } \
    }

/* Combines `count` values: in lanes, and then the lanes in halves. */
#define DEFINE_REDUCE(fold) \
    static T FN(reduce_##fold)(const T *values, int64_t count) { \
        T lanes[CPU_CHUNK]; \
        if (count < CPU_CHUNK) { \
            T pair[2] = {values[0], values[count > 1]}; \
            for (int64_t i = 2; i < count; i++) \
                pair[i % 2] = FN(fold_##fold)(pair[i % 2], values[i]); \
            return count > 1 ? FN(fold_##fold)(pair[0], pair[1]) : pair[0]; \
        } \
        FOLD_IN_LANES(fold, lanes, CPU_CHUNK, values, count) \
        _Pragma("GCC unroll 5") for (int half = CPU_CHUNK / 2; half > 0; half /= 2) \
            _Pragma("omp simd") for (int j = 0; j < half; j++) lanes[j] = FN(fold_##fold)(lanes[j], lanes[j + half]); \
        return lanes[0]; \
    }

/* Reduces each row to a few lanes, and then combines neighbouring lanes in pairs, for all rows at once. */
#define DEFINE_ROWS(fold) \
    static void FN(rows_##fold)(void *out, const void *all, int64_t rows, int64_t count) { \
        T *totals = out; \
        for (int64_t row = 0; row < rows; row++) { \
            const T *values = (const T *)all + row * count; \
            T lanes[CPU_ROW_LANES]; \
            FOLD_IN_LANES(fold, lanes, CPU_ROW_LANES, values, count) \
            memcpy(totals + row * CPU_ROW_LANES, lanes, sizeof lanes); \
        } \
        for (int64_t left = rows * CPU_ROW_LANES / 2; left >= rows; left /= 2) \
            for (int64_t at = 0; at < left; at += CPU_CHUNK) { \
                T pairs[CPU_CHUNK]; \
                EACH_LANE(pairs[j] = FN(fold_##fold)(totals[2 * (at + j)], totals[2 * (at + j) + 1]);) \
                memcpy(totals + at, pairs, sizeof pairs); \
            } \
    }

#define DEFINE_FOLD(fold) \
    static void FN(across_##fold)(cpu_total * total, const void *values, int64_t count, int64_t position) { \
        T held, next = FN(reduce_##fold)(values, count); \
        memcpy(&held, &total->value, sizeof held); \
        next = total->position < 0 ? next : FN(fold_##fold)(held, next); \
        memcpy(&total->value, &next, sizeof next); \
        total->position = position; \
    }

/* An arg-reduction across lanes searches a block for the position only if some value in it beats the best so far. */
#define DEFINE_ARG_LOOPS(fold) \
    static void FN(across_arg_##fold)(cpu_total * total, const void *values, int64_t count, int64_t position) { \
        T held; \
        memcpy(&held, &total->value, sizeof held); \
        int leads = total->position < 0; \
        _Pragma("omp simd reduction(| : leads)") for (int64_t j = 0; j < count; j++) leads |= \
            FN(beats_##fold)(((const T *)values)[j], held); \
        if (!leads) \
            return; \
        T best = FN(reduce_##fold)(values, count); \
        int64_t lane = 0; \
        while (FN(beats_##fold)(best, ((const T *)values)[lane])) \
            lane++; \
        memcpy(&total->value, &best, sizeof best); \
        total->position = position + lane; \
    } \
    static void FN(update_##fold)(int64_t chunks, void *best_values, int64_t *positions, const cpu_block *values, \
                                  int64_t position) { \
        cpu_block next = *values; \
        for (T *best = best_values; chunks > 0; \
             chunks--, best += CPU_CHUNK, positions += CPU_CHUNK, next.data += next.step) \
            EACH_LANE(T value = ((const T *)next.data)[j], held = best[j]; int64_t place = positions[j]; \
                      bool wins = FN(beats_##fold)(value, held); best[j] = wins ? value : held; \
                      positions[j] = wins ? position : place;) \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define EACH_TYPE_TEMPLATE "plugins/cpu/simd/typed.h"
#include "kernels/scalar/each_type.h"

/* Elements are moved as plain bits, and a caller's complex numbers may be aligned only as their parts are. */
typedef u8 __attribute__((may_alias)) bits8;
typedef u16 __attribute__((may_alias)) bits16;
typedef u32 __attribute__((may_alias)) bits32;
typedef u64 __attribute__((may_alias, aligned(4))) bits64;
typedef struct __attribute__((may_alias)) bits128 {
    u64 words[2];
} bits128;

#define DEFINE_CHOOSE(Bits) \
    static inline Bits choose_##Bits(b8 condition, Bits if_true, Bits if_false) { \
        return condition ? if_true : if_false; \
    }
DEFINE_CHOOSE(bits8)
DEFINE_CHOOSE(bits16)
DEFINE_CHOOSE(bits32)
DEFINE_CHOOSE(bits64)
DEFINE_CHOOSE(bits128)

#define T bits8
#include "plugins/cpu/simd/sized.h"
#undef T
#define T bits16
#include "plugins/cpu/simd/sized.h"
#undef T
#define T bits32
#include "plugins/cpu/simd/sized.h"
#undef T
#define T bits64
#include "plugins/cpu/simd/sized.h"
#undef T
#define T bits128
#include "plugins/cpu/simd/sized.h"
#undef T

DEFINE_LOOP(random_words, u64, u64, u64, philox(a[j], b[j]))

static void count_patch(int64_t *lanes, int64_t first, const cpu_patch *patch) {
    int64_t width = patch->width, stride = patch->stride;
    for (int64_t row = 0; row < patch->rows; row++, lanes += width, first += patch->row_stride) {
#pragma omp simd
        for (int64_t i = 0; i < width; i++)
            lanes[i] = first + i * stride;
    }
}

static int64_t check_indices(int64_t count, int64_t *out, const cpu_block *args) {
    int64_t bad = -1;
    for (int64_t done = 0; done < count; done += CPU_CHUNK) {
        const i64 *a = (const i64 *)(args[0].data + (size_t)done / CPU_CHUNK * args[0].step);
        const i64 *b = (const i64 *)(args[1].data + (size_t)done / CPU_CHUNK * args[1].step);
        /* Most indices are positions already. Any other, being negative or too large, sets the top bit here. */
        u64 signs = 0;
#pragma omp simd reduction(| : signs)
        for (int j = 0; j < CPU_CHUNK; j++) {
            signs |= (u64)a[j] | ((u64)b[j] - 1 - (u64)a[j]);
            out[done + j] = a[j];
        }
        if (signs >> 63 == 0)
            continue;
        i64 any = 0;
#pragma omp simd reduction(| : any)
        for (int j = 0; j < CPU_CHUNK; j++) {
            out[done + j] = index_position(a[j], b[j]);
            any |= !index_fits(a[j], b[j]);
        }
        for (int j = 0; any && bad < 0 && j < CPU_CHUNK && done + j < count; j++)
            bad = index_fits(a[j], b[j]) ? -1 : done + j;
    }
    return bad;
}

/* Only whole cache lines are streamed, since a line that is also written the usual way would be fetched after all. */
static void stream_bytes(void *memory, const void *lanes, size_t bytes) {
    char *to = memory;
    const char *from = lanes;
    size_t head = (size_t)(-(uintptr_t)to % WEFT_LINE_BYTES);
    if (head > 0 && head < bytes) {
        memcpy(to, from, head);
        to += head, from += head, bytes -= head;
    }
    for (; bytes >= WEFT_LINE_BYTES; to += WEFT_LINE_BYTES, from += WEFT_LINE_BYTES, bytes -= WEFT_LINE_BYTES)
        weft_stream_line(to, from);
    if (bytes > 0)
        memcpy(to, from, bytes);
}

#define TEXT_NOW(name) #name
#define TEXT(name) TEXT_NOW(name)
#define TYPED_ROW(type) [DTYPE_OF(type)] = &loops_##type,
extern const struct cpu_fft_loops PASTE(cpu_fft_4_, CPU_SIMD), PASTE(cpu_fft_8_, CPU_SIMD);
extern const struct cpu_thin_loops PASTE(cpu_thin_, CPU_SIMD);
extern const struct cpu_product_loops PASTE(cpu_products_, CPU_SIMD);
extern const struct cpu_attention_loops PASTE(cpu_attention_, CPU_SIMD);
const cpu_simd PASTE(cpu_simd_, CPU_SIMD) = {
    .name = TEXT(CPU_SIMD),
    .chain_target = CPU_CHAIN_TARGET,
    .typed = {CAST_SOURCES(TYPED_ROW) TYPED_ROW(c64) TYPED_ROW(c128)},
    .sized = {&moves_bits8, &moves_bits16, &moves_bits32, &moves_bits64, &moves_bits128},
    .random = random_words,
    .count = count_patch,
    .check = check_indices,
    .stream = stream_bytes,
    .fence = weft_fence_streams,
    .fft = {&PASTE(cpu_fft_4_, CPU_SIMD), &PASTE(cpu_fft_8_, CPU_SIMD)},
    .thin = &PASTE(cpu_thin_, CPU_SIMD),
    .products = &PASTE(cpu_products_, CPU_SIMD),
    .attention = &PASTE(cpu_attention_, CPU_SIMD),
};
