/* Makes the table cpu_products_NAME, for the instruction set that CPU_SIMD names. As in Goto and van de Geijn's method
 * (2008), a few rows of the left factor stay in the first cache while the panels of the right one pass by from the
 * second. 16-bit floats are widened as they are packed. */
#include "kernels/counts.h"
#include "plugins/cpu/simd/halves.h"
#include "plugins/cpu/simd/tile_product.h"

/* A block has only a short part of each row, too short for the processor to see the next one coming. */
enum { ROWS_AHEAD = 8 };

WEFT_INLINE void prefetch_run(const char *values, int64_t at, int count, weft_dtype dtype) {
    const int bytes = dtype == WEFT_F32 ? 4 : 2;
    UNROLL
    for (int i = 0; i < count * bytes; i += WEFT_LINE_BYTES)
        __builtin_prefetch(values + at * bytes + i);
}

WEFT_INLINE void pack_rows(float *panels, const cpu_factor_block *right, weft_dtype dtype) {
    const int64_t depth = right->depth, columns = right->outer, whole = columns - columns % PANEL_WIDTH;
    for (int64_t j = 0; j < depth; j++) {
        int64_t start = j * right->depth_stride;
        float *row = panels + j * PANEL_WIDTH;
        for (int64_t column = 0; column < whole; column += PANEL_WIDTH) {
            prefetch_run(right->data, weft_least(j + ROWS_AHEAD, depth - 1) * right->depth_stride + column, PANEL_WIDTH,
                         dtype);
            widen_run(row + column * depth, right->data, start + column, 1, PANEL_WIDTH, dtype);
        }
        widen_run(row + whole * depth, right->data, start + whole, 1, columns - whole, dtype);
    }
}

/* Four columns at a time are widened and then transposed. */
WEFT_INLINE void pack_columns(float *panels, const cpu_factor_block *right, weft_dtype dtype) {
    const int64_t depth = right->depth;
    float columns[4][CPU_MOST_PRODUCT_DEPTH];
    for (int64_t first = 0; first < right->outer; first += 4) {
        for (int i = 0; i < 4; i++)
            widen_run(columns[i], right->data, weft_least(first + i, right->outer - 1) * right->outer_stride, 1, depth,
                      dtype);
        float *out = panels + first / PANEL_WIDTH * PANEL_WIDTH * depth + first % PANEL_WIDTH;
        int64_t j = 0;
        for (; j + 4 <= depth; j += 4)
            weft_transpose_four(out + j * PANEL_WIDTH, PANEL_WIDTH, &columns[0][j], CPU_MOST_PRODUCT_DEPTH);
        for (; j < depth; j++)
            for (int i = 0; i < 4; i++)
                out[j * PANEL_WIDTH + i] = columns[i][j];
    }
}

static void pack(float *panels, const cpu_factor_block *right) {
    int64_t rest = right->outer % PANEL_WIDTH;
    if (rest > 0)
        memset(panels + (right->outer - rest) * right->depth, 0, (size_t)right->depth * PANEL_WIDTH * sizeof(float));
    if (right->outer_stride == 1)
        WITH_CONSTANT_TYPE(right->dtype, pack_rows, panels, right)
    else
        WITH_CONSTANT_TYPE(right->dtype, pack_columns, panels, right)
}

/* Multiplies by the panel at `column`. If `is_partial`, the result ends within that panel. */
WEFT_INLINE void multiply_panel(const cpu_product_block *block, tile_factors of, float *result, int64_t column,
                                int rows, int vectors, bool is_partial) {
    const int64_t stride = block->result_stride, rest = block->columns - column;
    const bool adds = block->adds;
    of.panel += column * of.depth;
    result += column;
    UNROLL
    for (int row = 0; row < rows; row++)
        prefetch_run((const char *)result, row * stride, vectors * LANES, WEFT_F32);
    tile product;
    multiply_tile(&product, of, rows, vectors);
    float spare[CPU_TILE_ROWS][LANES] = {0};
    const int64_t whole = is_partial ? rest / LANES : vectors;
#pragma GCC unroll 24
    for (int i = 0; i < rows * vectors; i++) {
        int row = i / vectors, part = i % vectors;
        float *out = result + row * stride + part * LANES;
        if (part < whole)
            weft_store_floats(out, adds ? weft_load_floats(out) + product.sums[row][part] : product.sums[row][part]);
        else if (part == whole)
            weft_store_floats(spare[row], product.sums[row][part]);
    }
    for (int row = 0; is_partial && row < rows; row++) {
        float *out = result + row * stride + whole * LANES;
        for (int64_t i = 0; i < rest % LANES; i++)
            out[i] = adds ? out[i] + spare[row][i] : spare[row][i];
    }
}

WEFT_INLINE void multiply_rows(const cpu_product_block *block, tile_factors of, float *result, int64_t first,
                               int rows) {
    of.left += first * of.row_stride;
    result += first * block->result_stride;
    int64_t column = 0;
    for (; column + PANEL_WIDTH <= block->columns; column += PANEL_WIDTH)
        multiply_panel(block, of, result, column, rows, VECTORS, false);
    int64_t rest = block->columns - column;
    if (rest > PANEL_WIDTH / 2)
        multiply_panel(block, of, result, column, rows, VECTORS, true);
    else if (VECTORS > 2 && rest > LANES)
        multiply_panel(block, of, result, column, rows, 2, true);
    else if (rest > 0)
        multiply_panel(block, of, result, column, rows, 1, true);
}

/* `of` has `count` rows of the left factor, from row `row` on. */
static void multiply_strip(const cpu_product_block *block, tile_factors of, int64_t row, int64_t count) {
    EACH_TILE(count, multiply_rows, block, of, block->result + row * block->result_stride);
}

static void multiply_contiguous_rows(const cpu_product_block *block) {
    const cpu_factor_block *left = &block->left;
    const int64_t depth = left->depth;
    for (int64_t row = 0; row < left->outer; row += CPU_TILE_ROWS) {
        int64_t count = weft_least(CPU_TILE_ROWS, left->outer - row);
        for (int64_t i = 0; i < count; i++)
            WITH_CONSTANT_TYPE(left->dtype, widen_run, block->strips + i * depth, left->data,
                               (row + i) * left->outer_stride, 1, depth)
        multiply_strip(block, (tile_factors){block->strips, depth, 1, depth, block->panels}, row, count);
    }
}

/* Each strip is (depth, CPU_TILE_ROWS). Several are packed at once, so that whole cache lines are read. */
WEFT_INLINE void pack_strips(const cpu_product_block *block, int64_t row, int64_t count, weft_dtype dtype) {
    const cpu_factor_block *left = &block->left;
    const int64_t depth = left->depth;
    float *strips = block->strips, column[CPU_PACKED_ROWS] = {0};
    for (int64_t j = 0; j < depth; j++) {
        int64_t start = row + j * left->depth_stride;
        prefetch_run(left->data, row + weft_least(j + ROWS_AHEAD, depth - 1) * left->depth_stride, CPU_PACKED_ROWS,
                     dtype);
        bool is_in_place = dtype == WEFT_F32 && count == CPU_PACKED_ROWS;
        if (!is_in_place)
            widen_run(column, left->data, start, 1, count, dtype);
        const float *from = is_in_place ? (const float *)left->data + start : column;
        UNROLL
        for (int i = 0; i < CPU_PACKED_ROWS; i += CPU_TILE_ROWS)
            memcpy(strips + i * depth + j * CPU_TILE_ROWS, from + i, CPU_TILE_ROWS * sizeof(float));
    }
}

static void multiply_contiguous_columns(const cpu_product_block *block) {
    const int64_t depth = block->left.depth;
    for (int64_t row = 0; row < block->left.outer; row += CPU_PACKED_ROWS) {
        int64_t count = weft_least(CPU_PACKED_ROWS, block->left.outer - row);
        WITH_CONSTANT_TYPE(block->left.dtype, pack_strips, block, row, count)
        for (int64_t i = 0; i < count; i += CPU_TILE_ROWS)
            multiply_strip(block, (tile_factors){block->strips + i * depth, 1, CPU_TILE_ROWS, depth, block->panels},
                           row + i, weft_least(CPU_TILE_ROWS, count - i));
    }
}

/* A left factor of f32 is used where it lies, unless a tile would read a little of many cache lines for many panels. */
static void multiply(const cpu_product_block *block) {
    const cpu_factor_block *left = &block->left;
    if (left->dtype == WEFT_F32 && (left->depth_stride == 1 || (left->depth_stride <= 128 && block->columns <= 128)))
        multiply_strip(block,
                       (tile_factors){(const float *)left->data, left->outer_stride, left->depth_stride, left->depth,
                                      block->panels},
                       0, left->outer);
    else
        (left->depth_stride == 1 ? multiply_contiguous_rows : multiply_contiguous_columns)(block);
}

const cpu_product_loops PASTE(cpu_products_, CPU_SIMD) = {PANEL_WIDTH, WEFT_VECTOR_BYTES, pack, multiply};
