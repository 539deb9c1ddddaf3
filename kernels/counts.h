/* Arithmetic on counts of elements, tiles and parts. */
#ifndef WEFT_KERNELS_COUNTS_H
#define WEFT_KERNELS_COUNTS_H

#include <stdint.h>

static inline int64_t weft_divide_up(int64_t count, int64_t part) { return (count + part - 1) / part; }
static inline int64_t weft_least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t weft_most(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
