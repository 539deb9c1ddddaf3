/* The innermost loop of matrix products and of attention, for the instruction set that the including file is built for.
 * It keeps a tile of the result in registers, and adds to it the products of single elements of one factor and whole
 * vectors of the other. */
#ifndef WEFT_CPU_TILE_PRODUCT_H
#define WEFT_CPU_TILE_PRODUCT_H

#include "kernels/scalar/host.h"
#include "platform/vectors.h"
#include "plugins/cpu/simd/products.h"

/* A whole tile takes three quarters of the registers. */
enum { VECTORS = WEFT_VECTOR_REGISTERS / 8, LANES = WEFT_VECTOR_FLOATS, PANEL_WIDTH = VECTORS * LANES };

/* Element (i, j) of the left factor is at i * row_stride + j * depth_stride. The right one is (depth, PANEL_WIDTH). */
typedef struct tile_factors {
    const float *left;
    int64_t row_stride, depth_stride, depth;
    const float *panel;
} tile_factors;

typedef struct tile {
    weft_floats sums[CPU_TILE_ROWS][VECTORS];
} tile;

/* `rows` and `vectors` are constants, and say how much of the tile is wanted. */
WEFT_INLINE void multiply_tile(tile *product, tile_factors of, int rows, int vectors) {
    *product = (tile){{{{0}}}};
    const float *end = of.panel + of.depth * PANEL_WIDTH;
#pragma GCC unroll 4
    for (; of.panel < end; of.panel += PANEL_WIDTH, of.left += of.depth_stride) {
        weft_floats factors[VECTORS];
        UNROLL
        for (int part = 0; part < vectors; part++)
            factors[part] = weft_load_floats(of.panel + part * LANES);
        UNROLL
        for (int row = 0; row < rows; row++) {
            weft_floats element = of.left[row * of.row_stride] - (weft_floats){0};
            UNROLL
            for (int part = 0; part < vectors; part++)
                product->sums[row][part] = weft_multiply_add(element, factors[part], product->sums[row][part]);
        }
    }
}

/* Calls work(..., first, rows) for tiles that together have `count` rows, each time with a constant for `rows`. */
#define EACH_TILE(count, work, ...) \
    do { \
        int64_t first = 0; \
        for (; first + CPU_TILE_ROWS <= (count); first += CPU_TILE_ROWS) \
            work(__VA_ARGS__, first, CPU_TILE_ROWS); \
        if (first + 4 <= (count)) \
            work(__VA_ARGS__, first, 4), first += 4; \
        if (first + 2 <= (count)) \
            work(__VA_ARGS__, first, 2), first += 2; \
        if (first < (count)) \
            work(__VA_ARGS__, first, 1); \
    } while (0)

#endif
