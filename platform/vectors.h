/* The vector instructions that a compiler does not find by itself, for the instruction set that a file is built for. */
#ifndef WEFT_PLATFORM_VECTORS_H
#define WEFT_PLATFORM_VECTORS_H

#include "platform/processor.h"
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
#define WEFT_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define WEFT_VECTOR_BYTES 32
#else
#define WEFT_VECTOR_BYTES 16
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
#define WEFT_VECTOR_REGISTERS 32
#else
#define WEFT_VECTOR_REGISTERS 16
#endif

/* Whether there is a fused multiply-add, and whether there are the functions below for 16-bit floats. */
#if defined(__FMA__) || defined(__aarch64__)
#define WEFT_HAS_FMA 1
#else
#define WEFT_HAS_FMA 0
#endif
#if (defined(__F16C__) && defined(__AVX2__)) || defined(__aarch64__)
#define WEFT_HAS_F16_VECTORS 1
#else
#define WEFT_HAS_F16_VECTORS 0
#endif

enum { WEFT_VECTOR_FLOATS = WEFT_VECTOR_BYTES / sizeof(float) };

typedef float weft_floats __attribute__((vector_size(WEFT_VECTOR_BYTES)));

WEFT_INLINE weft_floats weft_load_floats(const float *values) {
    weft_floats loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

WEFT_INLINE void weft_store_floats(float *values, weft_floats stored) { memcpy(values, &stored, sizeof stored); }

/* It rounds once or twice, whichever is faster. */
WEFT_INLINE weft_floats weft_multiply_add(weft_floats a, weft_floats b, weft_floats c) {
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__) && defined(__FMA__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

/* a > b ? a : b in each lane. */
WEFT_INLINE weft_floats weft_higher_floats(weft_floats a, weft_floats b) {
#if defined(__AVX512F__)
    return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_max_ps(a, b);
#else
    __typeof__(a > b) is_higher = a > b;
    return (weft_floats)(((__typeof__(is_higher))a & is_higher) | ((__typeof__(is_higher))b & ~is_higher));
#endif
}

/* Writes the transpose of 4 x 4 values. The strides are those of the rows. */
WEFT_INLINE void weft_transpose_four(float *out, int64_t out_stride, const float *values, int64_t stride) {
#if defined(__x86_64__)
    __m128 a = _mm_loadu_ps(values), b = _mm_loadu_ps(values + stride), c = _mm_loadu_ps(values + 2 * stride),
           d = _mm_loadu_ps(values + 3 * stride);
    _MM_TRANSPOSE4_PS(a, b, c, d);
    _mm_storeu_ps(out, a);
    _mm_storeu_ps(out + out_stride, b);
    _mm_storeu_ps(out + 2 * out_stride, c);
    _mm_storeu_ps(out + 3 * out_stride, d);
#else
    for (int i = 0; i < 16; i++)
        out[i / 4 * out_stride + i % 4] = values[i % 4 * stride + i / 4];
#endif
}

/* These convert one vector's worth of f16 or bf16 values in memory. */
#if defined(__AVX512F__)
WEFT_INLINE weft_floats weft_load_f16s(const void *bits) { return _mm512_cvtph_ps(_mm256_loadu_si256(bits)); }
WEFT_INLINE weft_floats weft_load_bf16s(const void *bits) {
    return (weft_floats)_mm512_slli_epi32(_mm512_cvtepu16_epi32(_mm256_loadu_si256(bits)), 16);
}
WEFT_INLINE void weft_store_f16s(void *bits, weft_floats values) {
    _mm256_storeu_si256(bits, _mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(__aarch64__)
WEFT_INLINE weft_floats weft_load_f16s(const void *bits) { return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(bits))); }
WEFT_INLINE weft_floats weft_load_bf16s(const void *bits) { return (weft_floats)vshll_n_u16(vld1_u16(bits), 16); }
WEFT_INLINE void weft_store_f16s(void *bits, weft_floats values) {
    vst1_u16(bits, vreinterpret_u16_f16(vcvt_f16_f32(values)));
}
#elif WEFT_HAS_F16_VECTORS
WEFT_INLINE weft_floats weft_load_f16s(const void *bits) { return _mm256_cvtph_ps(_mm_loadu_si128(bits)); }
WEFT_INLINE weft_floats weft_load_bf16s(const void *bits) {
    return (weft_floats)_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128(bits)), 16);
}
WEFT_INLINE void weft_store_f16s(void *bits, weft_floats values) {
    _mm_storeu_si128(bits, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}
#endif

/* Copies to an aligned cache line that will not be read soon. weft_fence_streams must follow before another thread
 * reads it. ARM64's cores notice such writes by themselves. */
WEFT_INLINE void weft_stream_line(void *line, const void *from) {
#if defined(__AVX512F__)
    _mm512_stream_si512(line, _mm512_loadu_si512(from));
#elif defined(__AVX2__)
    for (int part = 0; part < 2; part++)
        _mm256_stream_si256((__m256i *)line + part, _mm256_loadu_si256((const __m256i *)from + part));
#elif defined(__x86_64__)
    for (int part = 0; part < 4; part++)
        _mm_stream_si128((__m128i *)line + part, _mm_loadu_si128((const __m128i *)from + part));
#else
    memcpy(line, from, WEFT_LINE_BYTES);
#endif
}

static inline void weft_fence_streams(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

#endif
