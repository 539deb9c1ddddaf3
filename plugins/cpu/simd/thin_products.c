/* Makes the table cpu_thin_NAME, for the instruction set that CPU_SIMD names. The loops widen 16-bit floats as they
 * load them, so such a product reads half the bytes that it would in f32. */
#include "plugins/cpu/simd/thin_products.h"
#include "plugins/cpu/simd/halves.h"

/* So many rows are read side by side, which keeps as many sums or loads under way. */
enum { ROWS = 8 };

typedef weft_floats vector;
enum { LANES = WEFT_VECTOR_FLOATS };

WEFT_INLINE f32 sum_of_lanes(vector sums) {
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLL
        for (int lane = 0; lane < half; lane++)
            sums[lane] += sums[lane + half];
    }
    return sums[0];
}

static void widen(f32 *out, const void *values, int64_t stride, int64_t count, weft_dtype dtype) {
    WITH_CONSTANT_TYPE(dtype, widen_run, out, values, 0, stride, count)
}

static void add(f32 *sums, const f32 *terms, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

/* The dot products of `count` rows, from row `first` on. */
WEFT_INLINE void dot_rows(const cpu_thin_block *block, int64_t first, int count, weft_dtype dtype) {
    const void *matrix = block->matrix;
    const int64_t stride = block->row_stride, columns = block->columns, whole = columns - columns % LANES;
    vector sums[ROWS] = {{0}};
    for (int64_t column = 0; column < whole; column += LANES) {
        vector factors = weft_load_floats(block->vector + column);
        UNROLL
        for (int row = 0; row < count; row++)
            sums[row] = weft_multiply_add(elements(matrix, (first + row) * stride + column, dtype), factors, sums[row]);
    }
    UNROLL
    for (int row = 0; row < count; row++) {
        f32 sum = sum_of_lanes(sums[row]);
        for (int64_t column = whole; column < columns; column++)
            sum += element(matrix, (first + row) * stride + column, dtype) * block->vector[column];
        block->result[first + row] = sum;
    }
}

/* Adds the multiples of `count` rows, from row `first` on, to the result. */
WEFT_INLINE void add_rows(const cpu_thin_block *block, int64_t first, int count, weft_dtype dtype) {
    const void *matrix = block->matrix;
    const int64_t stride = block->row_stride, columns = block->columns, whole = columns - columns % LANES;
    f32 *result = block->result;
    vector factors[ROWS];
    UNROLL
    for (int row = 0; row < count; row++)
        factors[row] = block->vector[first + row] - (vector){0};
    for (int64_t column = 0; column < whole; column += LANES) {
        vector sums = weft_load_floats(result + column);
        UNROLL
        for (int row = 0; row < count; row++)
            sums = weft_multiply_add(elements(matrix, (first + row) * stride + column, dtype), factors[row], sums);
        weft_store_floats(result + column, sums);
    }
    for (int64_t column = whole; column < columns; column++)
        for (int row = 0; row < count; row++)
            result[column] += element(matrix, (first + row) * stride + column, dtype) * block->vector[first + row];
}

#define EACH_ROW(work, dtype) \
    do { \
        int64_t row = 0; \
        for (; row + ROWS <= block->rows; row += ROWS) \
            work(block, row, ROWS, dtype); \
        for (; row < block->rows; row++) \
            work(block, row, 1, dtype); \
    } while (0)

static void times_column(const cpu_thin_block *block) { WITH_CONSTANT_TYPE(block->dtype, EACH_ROW, dot_rows) }

static void row_times(const cpu_thin_block *block) { WITH_CONSTANT_TYPE(block->dtype, EACH_ROW, add_rows) }

const cpu_thin_loops PASTE(cpu_thin_, CPU_SIMD) = {widen, add, times_column, row_times};
