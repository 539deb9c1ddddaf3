/* Tells GCC which math functions libmvec has vector forms of. glibc's own header does so only under -ffast-math. */
#ifndef WEFT_CPU_VECTOR_MATH_H
#define WEFT_CPU_VECTOR_MATH_H

#include <math.h>

#if defined(CPU_LIBMVEC) && !defined(__clang__)
#define VECTOR_FORMS __attribute__((simd("notinbranch")))
#define VECTOR_UNARY(name) \
    VECTOR_FORMS double name(double); \
    VECTOR_FORMS float name##f(float);
#define VECTOR_BINARY(name) \
    VECTOR_FORMS double name(double, double); \
    VECTOR_FORMS float name##f(float, float);
/* clang-format off */
VECTOR_UNARY(exp) VECTOR_UNARY(expm1) VECTOR_UNARY(cbrt) VECTOR_UNARY(erf) VECTOR_UNARY(erfc)
VECTOR_UNARY(log) VECTOR_UNARY(log1p) VECTOR_UNARY(log2) VECTOR_UNARY(log10)
VECTOR_UNARY(sin) VECTOR_UNARY(cos) VECTOR_UNARY(tan) VECTOR_UNARY(asin) VECTOR_UNARY(acos) VECTOR_UNARY(atan)
VECTOR_UNARY(sinh) VECTOR_UNARY(cosh) VECTOR_UNARY(tanh) VECTOR_UNARY(asinh) VECTOR_UNARY(acosh) VECTOR_UNARY(atanh)
VECTOR_BINARY(pow) VECTOR_BINARY(atan2) VECTOR_BINARY(hypot)
/* clang-format on */
#endif

#ifdef __FMA__
#include <stdint.h>
#include <string.h>

                    static inline float power_of_two(int32_t exponent) {
    uint32_t bits = (uint32_t)(exponent + 127) << 23;
    float power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* libmvec's expf takes twice as long, and goes lane by lane where a result underflows, as most of a masked softmax
 * does. This is Taylor's series for x = n ln 2 + r. It scales by 2^n in two steps, which reach the subnormals and
 * infinity. */
static inline float inline_expf(float x) {
    const float whole = 12582912.0F; /* adding it leaves an integer in the last bits */
    x = x < -104.0F ? -104.0F : x;
    x = x > 89.0F ? 89.0F : x;
    float shifted = fmaf(x, 1.44269504F, whole), n = shifted - whole;
    float r = fmaf(n, 1.90465430e-9F, fmaf(n, -0.693147182F, x));
    float series = fmaf(fmaf(fmaf(1.0F / 5040, r, 1.0F / 720), r, 1.0F / 120), r, 1.0F / 24);
    series = fmaf(fmaf(fmaf(fmaf(series, r, 1.0F / 6), r, 0.5F), r, 1.0F), r, 1.0F);
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    int32_t exponent = (int32_t)(bits - 0x4b400000U);
    return series * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}
#define expf inline_expf
#endif

#endif
