/* Loads of f16, bf16 or f32 as f32, for the instruction set that the including file is built for. */
#ifndef WEFT_CPU_SIMD_HALVES_H
#define WEFT_CPU_SIMD_HALVES_H

#include "kernels/scalar/host.h"
#include "platform/vectors.h"
#include <weft/program.h>

WEFT_INLINE f32 element(const void *values, int64_t at, weft_dtype dtype) {
    if (dtype == WEFT_F32)
        return ((const f32 *)values)[at];
    return dtype == WEFT_F16 ? widen_f16(((const u16 *)values)[at]) : widen_bf16(((const u16 *)values)[at]);
}

WEFT_INLINE weft_floats elements(const void *values, int64_t at, weft_dtype dtype) {
    if (dtype == WEFT_F32)
        return weft_load_floats((const f32 *)values + at);
#if WEFT_HAS_F16_VECTORS
    return dtype == WEFT_F16 ? weft_load_f16s((const u16 *)values + at) : weft_load_bf16s((const u16 *)values + at);
#else
    return (weft_floats){element(values, at, dtype), element(values, at + 1, dtype), element(values, at + 2, dtype),
                         element(values, at + 3, dtype)};
#endif
}

/* Converts `count` elements, from element `at` on. */
WEFT_INLINE void widen_run(f32 *out, const void *values, int64_t at, int64_t stride, int64_t count, weft_dtype dtype) {
    int64_t i = 0;
    for (; stride == 1 && i + WEFT_VECTOR_FLOATS <= count; i += WEFT_VECTOR_FLOATS)
        weft_store_floats(out + i, elements(values, at + i, dtype));
    for (; i < count; i++)
        out[i] = element(values, at + i * stride, dtype);
}

/* Calls work(..., dtype) with a constant for the type. */
#define WITH_CONSTANT_TYPE(dtype, work, ...) \
    switch (dtype) { \
    case WEFT_F16: work(__VA_ARGS__, WEFT_F16); break; \
    case WEFT_BF16: work(__VA_ARGS__, WEFT_BF16); break; \
    default: work(__VA_ARGS__, WEFT_F32); \
    }

#endif
