/* The scalar functions, with math that a loop can vectorise: Weft's own recipes, and the rest from libmvec. */
#ifndef WEFT_CPU_VECTOR_MATH_H
#define WEFT_CPU_VECTOR_MATH_H

#include "platform/vectors.h"
#include "plugins/cpu/simd/libmvec.h"
#include <math.h>

/* glibc's own header tells GCC of the vector forms only under -ffast-math. */
#ifdef CPU_CALLS_LIBMVEC
#define VECTOR_FORMS __attribute__((simd("notinbranch")))
#define VECTOR_UNARY(name) \
    VECTOR_FORMS double name(double); \
    VECTOR_FORMS float name##f(float);
#define VECTOR_BINARY(name) \
    VECTOR_FORMS double name(double, double); \
    VECTOR_FORMS float name##f(float, float);
LIBMVEC_UNARY(VECTOR_UNARY)
LIBMVEC_BINARY(VECTOR_BINARY)
#endif

#if WEFT_HAS_FMA
#define RECIPE(name, ...) WEFT_INLINE float recipe_##name(__VA_ARGS__)
RECIPE(exp, float x);
RECIPE(log, float x);
RECIPE(erf, float x);
RECIPE(tanh, float x);
RECIPE(cbrt, float x);
#define cbrtf recipe_cbrt
#define expf recipe_exp
#define logf recipe_log
#define erff recipe_erf
#define tanhf recipe_tanh
#endif

#include "kernels/scalar/host.h"

#if WEFT_HAS_FMA
static inline float lower_lane(float a, float b) { return a < b ? a : b; }
static inline float higher_lane(float a, float b) { return a > b ? a : b; }
static inline float select_lane(float mask, float a, float b) { return bits_of_f32(mask) ? a : b; }

/* It has no machine code, so it is plain C. The bits of a number are nearly its logarithm, which gives a first guess at
 * a^(-1/3). A series improves that, and one step of Newton's method ends within an ulp; libmvec's is 2.9 ulps off. */
RECIPE(cbrt, float x) {
    float size = fabsf(x), scale = size < 0x1p-90F ? 0x1p-16F : 1, a = size * (size < 0x1p-90F ? 0x1p48F : 1);
    float inverse = f32_of_bits((u32)(i32)fmaf((float)(i32)bits_of_f32(a), -1.0F / 3, 0x54a23000));
    float error = fmaf(-a * inverse, inverse * inverse, 1);
    inverse = fmaf(inverse * error, fmaf(error, fmaf(error, 14.0F / 81, 2.0F / 9), 1.0F / 3), inverse);
    float square = inverse * inverse, root = a * square;
    root = fmaf(fmaf(-root, root * root, a), square * (1.0F / 3), root);
    return size > 0 && size < INFINITY ? copysignf(root * scale, x) : x;
}

#define LANE float
#define USE(name, ...) recipe_##name(__VA_ARGS__)
#define CONSTANT(value) (value)
#define BITS f32_of_bits
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#define DIV(a, b) ((a) / (b))
#define FMA fmaf
#define LOWER lower_lane
#define HIGHER higher_lane
#define SELECT select_lane
#define LESS(a, b) BITS((a) < (b) ? UINT32_MAX : 0)
#define EQUAL(a, b) BITS((a) == (b) ? UINT32_MAX : 0)
#define AND(a, b) BITS(bits_of_f32(a) & bits_of_f32(b))
#define OR(a, b) BITS(bits_of_f32(a) | bits_of_f32(b))
#define INTEGER_SUB(a, b) BITS(bits_of_f32(a) - bits_of_f32(b))
#define SHIFT_LEFT(a, count) BITS(bits_of_f32(a) << (count))
#define SHIFT_RIGHT(a, count) BITS((uint32_t)((int32_t)bits_of_f32(a) >> (count)))
#define TO_REAL(a) ((float)(int32_t)bits_of_f32(a))
#include "plugins/cpu/simd/recipes.h"
#endif

#endif
