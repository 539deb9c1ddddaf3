/* Complex numbers in vectors, one to a lane. The build defines FFT_PART_BYTES as 4 or 8. */
#ifndef WEFT_CPU_FFT_VECTORS_H
#define WEFT_CPU_FFT_VECTORS_H

#include "platform/vectors.h"
#include <stdint.h>
#include <string.h>

#define UNROLL _Pragma("GCC unroll 16")

#define LANES (WEFT_VECTOR_BYTES / FFT_PART_BYTES)

#if FFT_PART_BYTES == 4
typedef float part;
typedef int32_t lane_numbers __attribute__((vector_size(WEFT_VECTOR_BYTES)));
#else
typedef double part;
typedef int64_t lane_numbers __attribute__((vector_size(WEFT_VECTOR_BYTES)));
#endif
typedef part vector __attribute__((vector_size(WEFT_VECTOR_BYTES)));

/* One element as it is in memory, and one for each lane. */
typedef struct element {
    part re, im;
} element;
typedef struct pack {
    vector re, im;
} pack;

#if LANES == 2
#define EACH_LANE(X) X(0), X(1)
#elif LANES == 4
#define EACH_LANE(X) X(0), X(1), X(2), X(3)
#elif LANES == 8
#define EACH_LANE(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#else
#define EACH_LANE(X) \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#endif

/* Lane i of the result is lane FROM(i) of `a` followed by `b`. */
#ifdef __clang__
#define SHUFFLE(a, b, FROM) __builtin_shufflevector(a, b, EACH_LANE(FROM))
#else
#define SHUFFLE(a, b, FROM) __builtin_shuffle(a, b, (lane_numbers){EACH_LANE(FROM)})
#endif
#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + LANES / 2)
#define REVERSED(i) (LANES - 1 - (i))

WEFT_INLINE vector load_vector(const void *memory) {
    vector loaded;
    memcpy(&loaded, memory, sizeof loaded);
    return loaded;
}

WEFT_INLINE void store_vector(void *memory, vector value) { memcpy(memory, &value, sizeof value); }

/* LANES neighbouring elements. */
WEFT_INLINE pack load_pack(const element *memory) {
    vector low = load_vector(memory), high = load_vector(memory + LANES / 2);
    return (pack){SHUFFLE(low, high, EVEN), SHUFFLE(low, high, ODD)};
}

WEFT_INLINE void store_pack(element *memory, pack a) {
    store_vector(memory, SHUFFLE(a.re, a.im, ZIP_LOW));
    store_vector(memory + LANES / 2, SHUFFLE(a.re, a.im, ZIP_HIGH));
}

WEFT_INLINE void transpose(vector rows[LANES]) {
    UNROLL
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector before[LANES];
        UNROLL
        for (int i = 0; i < LANES; i++)
            before[i] = rows[i];
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            rows[i] = SHUFFLE(before[2 * i], before[2 * i + 1], EVEN);
            rows[i + LANES / 2] = SHUFFLE(before[2 * i], before[2 * i + 1], ODD);
        }
    }
}

/* Subtracting +0 changes nothing, not even -0. */
WEFT_INLINE pack spread(element a) { return (pack){a.re - (vector){0}, a.im - (vector){0}}; }
WEFT_INLINE element first_lane(pack a) { return (element){a.re[0], a.im[0]}; }
WEFT_INLINE pack reversed(pack a) { return (pack){SHUFFLE(a.re, a.re, REVERSED), SHUFFLE(a.im, a.im, REVERSED)}; }

WEFT_INLINE pack add(pack a, pack b) { return (pack){a.re + b.re, a.im + b.im}; }
WEFT_INLINE pack sub(pack a, pack b) { return (pack){a.re - b.re, a.im - b.im}; }
WEFT_INLINE pack mul(pack a, pack b) { return (pack){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
WEFT_INLINE pack scale(pack a, part factor) { return (pack){a.re * factor, a.im * factor}; }
WEFT_INLINE pack conjugate(pack a) { return (pack){a.re, -a.im}; }
WEFT_INLINE pack over_i(pack a) { return (pack){a.im, -a.re}; }

#endif
