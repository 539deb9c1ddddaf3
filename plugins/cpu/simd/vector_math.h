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

#endif
