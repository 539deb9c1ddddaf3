/* The interpreter's inner loops, built once for each instruction set.
 *
 * They work in whole chunks, so there is no scalar tail that could call another math function than the vector body
 * does. Lanes past a block's end hold anything, and their results are never used.
 */
#ifndef WEFT_CPU_SIMD_H
#define WEFT_CPU_SIMD_H

#include <weft/program.h>

enum { CPU_CHUNK = 32, CPU_SIZES = 5, CPU_ROW_LANES = 8, CPU_SHORT_ROW = 16 * CPU_ROW_LANES };

/* One value for each lane. A uniform block is a single chunk that stands for all, and has a step of 0. */
typedef struct cpu_block {
    const char *data;
    size_t step; /* bytes from one chunk to the next */
} cpu_block;

/* There are three arguments whatever the arity, and none has NULL data. `out` may be the very memory of one that has
 * its type and is not uniform. */
typedef void cpu_loop(int64_t chunks, void *out, const cpu_block *args);

/* Where a block's lanes lie in memory: `rows` rows of `width` elements. Strides are in elements. */
typedef struct cpu_patch {
    int64_t width, rows, stride, row_stride;
} cpu_patch;

/* The running result of a reduction that combines all lanes into one value. */
typedef struct cpu_total {
    weft_value value;
    double sum;       /* for real sums, of which `value` is the rounding */
    int64_t position; /* of an arg-reduction's best value so far; -1 before the first value */
} cpu_total;

/* Takes in `count` values, the first of which is number `position` of the reduction. */
typedef void cpu_fold(cpu_total *total, const void *values, int64_t count, int64_t position);

typedef struct cpu_typed_loops {
    cpu_loop *apply[WEFT_OP_END];
    cpu_loop *cast_from[WEFT_DTYPE_END];
    cpu_fold *fold[WEFT_FOLD_ARGMAX + 1];
    /* Combines each row of CPU_ROW_LANES to CPU_SHORT_ROW values. `out` may be `values`, and has as much room. Not
     * every fold has one. */
    void (*fold_rows[WEFT_FOLD_ARGMAX + 1])(void *out, const void *values, int64_t rows, int64_t width);
    /* One round of argmin (0) or argmax (1): each lane whose value beats `best` records that value and `position`. */
    void (*update_best[2])(int64_t chunks, void *best, int64_t *positions, const cpu_block *values, int64_t position);
    /* For real types: adds each lane's running sum to its f64 total. If `first`, the totals start from zero. */
    void (*flush_sums)(int64_t chunks, double *totals, const void *lanes, bool first);
} cpu_typed_loops;

/* What depends only on the size of an element. */
typedef struct cpu_sized_loops {
    cpu_loop *select;
    void (*fill)(int64_t chunks, void *out, const void *element);
    /* Reads a patch whose stride is 0, by repeating one element along each row. It may write one chunk past the end. */
    void (*spread)(void *lanes, const void *memory, const cpu_patch *patch);
    void (*read)(void *lanes, int64_t pitch, const void *memory, const cpu_patch *patch);
    void (*write)(void *memory, const void *lanes, const cpu_patch *patch);
    void (*copy)(void *to, int64_t to_stride, const void *from, int64_t stride, int64_t count);
    void (*gather)(int64_t count, void *out, const void *memory, int64_t length, const int64_t *positions);
} cpu_sized_loops;

typedef struct cpu_simd {
    const char *name;
    const struct cpu_target *chain_target; /* NULL if there is no machine code for chains */
    const cpu_typed_loops *typed[WEFT_DTYPE_END];
    const cpu_sized_loops *sized[CPU_SIZES]; /* by the logarithm of the size */
    cpu_loop *random;
    void (*count)(int64_t *lanes, int64_t first, const cpu_patch *patch);
    /* WEFT_CODE_INDEX. Gives the first bad lane, or -1. */
    int64_t (*check)(int64_t count, int64_t *out, const cpu_block *args);
    /* memcpy for memory that will not be read soon; `fence` must follow before another thread reads it. */
    void (*stream)(void *memory, const void *lanes, size_t bytes);
    void (*fence)(void);
    const struct cpu_fft_loops *fft[2]; /* for single and double precision */
    const struct cpu_thin_loops *thin;
    const struct cpu_product_loops *products;
    const struct cpu_attention_loops *attention;
} cpu_simd;

extern const cpu_simd cpu_simd_baseline, cpu_simd_avx2, cpu_simd_avx512;

#endif
