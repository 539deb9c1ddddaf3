/* The f64 loops of double_math.c, for the instruction set that CPU_SIMD names. */
#ifndef WEFT_CPU_DOUBLE_MATH_H
#define WEFT_CPU_DOUBLE_MATH_H

#include "kernels/scalar/host.h"
#include "plugins/cpu/simd/simd.h"

#define CPU_DOUBLE_LOOP(name) PASTE(cpu_double_##name##_, CPU_SIMD)

/* X(name, NAME, ...) */
/* clang-format off */
#define CPU_DOUBLE_FUNCTIONS(X, ...) \
    X(exp, EXP, __VA_ARGS__) X(sinh, SINH, __VA_ARGS__) X(asin, ASIN, __VA_ARGS__) X(atanh, ATANH, __VA_ARGS__) \
    X(acosh, ACOSH, __VA_ARGS__) X(sin, SIN, __VA_ARGS__) X(cos, COS, __VA_ARGS__) X(tan, TAN, __VA_ARGS__)
/* clang-format on */

#define CPU_DECLARE_DOUBLE_LOOP(name, ...) cpu_loop CPU_DOUBLE_LOOP(name);
CPU_DOUBLE_FUNCTIONS(CPU_DECLARE_DOUBLE_LOOP, 0)

/* The loop here for a weft_op in a type, or `otherwise` if there is none. */
#ifdef CPU_DOUBLE_MATH
#define CPU_DOUBLE_LOOP_IF(name, NAME, op, dtype) (dtype) == WEFT_F64 && (op) == WEFT_OP_##NAME ? CPU_DOUBLE_LOOP(name):
#define CPU_DOUBLE_LOOP_OR(op, dtype, otherwise) (CPU_DOUBLE_FUNCTIONS(CPU_DOUBLE_LOOP_IF, op, dtype)(otherwise))
#else
#define CPU_DOUBLE_LOOP_OR(op, dtype, otherwise) otherwise
#endif

#endif
