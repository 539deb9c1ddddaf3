/* The inner loops of products of a matrix and a vector, built once for each instruction set. */
#ifndef WEFT_CPU_SIMD_THIN_PRODUCTS_H
#define WEFT_CPU_SIMD_THIN_PRODUCTS_H

#include <weft/program.h>

/* Part of a matrix of f16, bf16 or f32, times a vector of f32. */
typedef struct cpu_thin_block {
    weft_dtype dtype;
    const void *matrix;
    int64_t rows, columns, row_stride; /* each row is contiguous */
    const float *vector;
    float *result;
} cpu_thin_block;

typedef struct cpu_thin_loops {
    void (*widen)(float *out, const void *values, int64_t stride, int64_t count, weft_dtype dtype);
    void (*add)(float *sums, const float *terms, int64_t count);
    void (*times_column)(const cpu_thin_block *block); /* the result has an element for each row */
    void (*row_times)(const cpu_thin_block *block);    /* and here for each column, and is added to */
} cpu_thin_loops;

#endif
