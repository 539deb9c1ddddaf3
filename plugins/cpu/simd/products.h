/* The inner loops of matrix products in f32, built once for each instruction set. */
#ifndef WEFT_CPU_SIMD_PRODUCTS_H
#define WEFT_CPU_SIMD_PRODUCTS_H

#include <weft/program.h>

enum { CPU_TILE_ROWS = 6, CPU_MOST_PRODUCT_DEPTH = 384 };

/* Part of a factor of f16, bf16 or f32. The sums run along its depth. One of its strides is 1. */
typedef struct cpu_factor_block {
    const char *data;
    weft_dtype dtype;
    int64_t outer, depth, outer_stride, depth_stride;
} cpu_factor_block;

typedef struct cpu_product_block {
    cpu_factor_block left;
    const float *panels; /* the right factor, packed */
    float *strips;       /* room for CPU_STRIP_FLOATS, into which the left one is packed */
    float *result;
    int64_t columns, result_stride;
    bool adds; /* to what the result holds */
} cpu_product_block;

enum { CPU_PACKED_ROWS = 8 * CPU_TILE_ROWS, CPU_STRIP_FLOATS = CPU_PACKED_ROWS * CPU_MOST_PRODUCT_DEPTH };

typedef struct cpu_product_loops {
    int panel_width, vector_bytes;
    /* Copies the right factor to panels of f32, each (depth, panel_width). The last may have columns that mean nothing.
     */
    void (*pack)(float *panels, const cpu_factor_block *right);
    void (*multiply)(const cpu_product_block *block);
} cpu_product_loops;

#endif
