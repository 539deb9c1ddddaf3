/* The base of the scalar functions, which say what each operation means for one element.
 *
 * The files of this folder are written in what C11, OpenCL C 1.2 and CUDA have in common. A prelude (host.h, or one in
 * kernels/gpu/device/) comes first and gives the integer and real types, SCALAR, HAS_F64, MATH_f32, MATH_f64 and the
 * bit casts. Then comes this file, then the templates of each type, with T defined as that type: for f32, FN(add) is
 * add_f32.
 *
 *   b8         bool.h ordered.h fold.h        f32, f64    real.h ordered.h fold.h
 *   integers   integer.h ordered.h fold.h     c64, c128   complex.h fold.h, after those of their real type
 *   f16, bf16  half.h
 */

typedef u8 b8;
typedef u16 f16;
typedef u16 bf16;
typedef struct c64 {
    f32 re, im;
} c64;
#if HAS_F64
typedef struct c128 {
    f64 re, im;
} c128;
#endif

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define FN(name) PASTE(name##_, T)

/* The type of one part of T. MATH(exp) is the dialect's function for that type, and PART_FN(add) ours. */
#define PART_f32 f32
#define PART_f64 f64
#define PART_c64 f32
#define PART_c128 f64
#define PART PASTE(PART_, T)
#define PART_FN(name) PASTE(name##_, PART)
#define MATH(name) PASTE(MATH_, PART)(name)
#define PART_INFINITY ((PART)f32_of_bits(0x7f800000U))
#define PART_NAN ((PART)f32_of_bits(0x7fc00000U))

/* CAST(f32, u8, x) converts between any two types but the complex ones. The value is first widened, exactly, to one of
 * four carriers, so that each type needs four conversions and not thirteen. */
#define CAST(To, From, x) PASTE(CAST_FROM_, From)(To, x)
#define CAST_FROM_b8(To, x) PASTE(from_i64_, To)(x)
#define CAST_FROM_i8 CAST_FROM_b8
#define CAST_FROM_i16 CAST_FROM_b8
#define CAST_FROM_i32 CAST_FROM_b8
#define CAST_FROM_i64 CAST_FROM_b8
#define CAST_FROM_u8 CAST_FROM_b8
#define CAST_FROM_u16 CAST_FROM_b8
#define CAST_FROM_u32 CAST_FROM_b8
#define CAST_FROM_u64(To, x) PASTE(from_u64_, To)(x)
#define CAST_FROM_f16(To, x) PASTE(from_f32_, To)(widen_f16(x))
#define CAST_FROM_bf16(To, x) PASTE(from_f32_, To)(widen_bf16(x))
#define CAST_FROM_f32(To, x) PASTE(from_f32_, To)(x)
#define CAST_FROM_f64(To, x) PASTE(from_f64_, To)(x)

SCALAR f32 widen_bf16(bf16 a) { return f32_of_bits((u32)a << 16); }

SCALAR bf16 narrow_bf16(f32 a) {
    u32 bits = bits_of_f32(a);
    u32 rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    return (bf16)((a != a ? bits | 0x400000U : rounded) >> 16);
}

/* A prelude that has instructions for these two defines NATIVE_F16 and its own. */
#ifndef NATIVE_F16
SCALAR f32 widen_f16(f16 a) {
    u32 exponent = a & 0x7c00U;
    u32 rebiased = ((u32)(a & 0x7fffU) << 13) + (exponent == 0x7c00U ? 224U << 23 : 112U << 23);
    u32 subnormal = bits_of_f32((f32)(i32)(a & 0x3ffU) * 5.9604644775390625e-8F);
    return f32_of_bits((exponent == 0 ? subnormal : rebiased) | ((u32)(a & 0x8000U) << 16));
}

SCALAR f16 narrow_f16(f32 a) {
    u32 bits = bits_of_f32(a);
    u32 size = bits & 0x7fffffffU;
    u32 normal = (size - (112U << 23) + 0xfffU + ((size >> 13) & 1U)) >> 13;
    /* The last place of 0.5 in f32 is the smallest f16, so the addition rounds just as needed. */
    u32 subnormal = bits_of_f32(f32_of_bits(size) + 0.5F) - 0x3f000000U;
    u32 beyond = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
    return (f16)((size >= 143U << 23 ? beyond : size < 113U << 23 ? subnormal : normal) | ((bits >> 16) & 0x8000U));
}
#endif

/* Turns `nearest` into the value rounded to odd, which a second rounding to 16 bits cannot spoil. */
SCALAR f32 round_to_odd(f32 nearest, bool too_large, bool inexact) {
    return f32_of_bits((bits_of_f32(nearest) - (too_large ? 1U : 0U)) | (inexact ? 1U : 0U));
}

SCALAR f32 odd_f32_of_u64(u64 a) {
    f32 nearest = (f32)a;
    bool too_large = nearest >= 18446744073709551616.0F || (u64)nearest > a;
    return round_to_odd(nearest, too_large, too_large || (u64)nearest != a);
}

/* WEFT_CODE_INDEX, without the fault. */
SCALAR bool index_fits(i64 index, i64 extent) { return index >= -extent && index < extent; }
SCALAR i64 index_position(i64 index, i64 extent) {
    return !index_fits(index, extent) ? 0 : index < 0 ? index + extent : index;
}

/* The element that WEFT_CODE_GATHER reads. */
SCALAR i64 gather_position(i64 position, i64 length) { return (u64)position < (u64)length ? position : 0; }

/* WEFT_CODE_RANDOM: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). */
SCALAR u64 philox(u64 counter, u64 key) {
    u32 c0 = (u32)counter, c1 = (u32)(counter >> 32), c2 = 0, c3 = 0;
    u32 k0 = (u32)key, k1 = (u32)(key >> 32);
    UNROLL
    for (int step = 0; step < 10; step++) {
        u64 first = (u64)0xD2511F53U * c0, second = (u64)0xCD9E8D57U * c2;
        c0 = (u32)(second >> 32) ^ c1 ^ k0;
        c1 = (u32)second;
        c2 = (u32)(first >> 32) ^ c3 ^ k1;
        c3 = (u32)first;
        k0 += 0x9E3779B9U;
        k1 += 0xBB67AE85U;
    }
    return (u64)c1 << 32 | c0;
}
