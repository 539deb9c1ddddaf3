/* Makes the table cpu_attention_NAME, for the instruction set that CPU_SIMD names. Each lane of a vector belongs to one
 * query. So a softmax never adds across lanes, and both products multiply whole vectors by single elements of the keys
 * or the values, which are never transposed. */
#include "plugins/cpu/simd/attention.h"

#include "plugins/cpu/simd/vector_math.h"

#include "plugins/cpu/simd/tile_product.h"

enum { QUERIES = PANEL_WIDTH };
_Static_assert((int)QUERIES <= (int)CPU_MOST_PANEL_QUERIES, "a panel's arrays must have a lane for each query");

WEFT_INLINE void score_keys(const cpu_attention_block *block, const float *queries, float scale, int64_t first,
                            int count) {
    tile product;
    const cpu_attention_rows *keys = &block->keys;
    multiply_tile(
        &product,
        (tile_factors){keys->data + first * keys->stride, keys->stride, keys->element_stride, keys->length, queries},
        count, VECTORS);
    float *scores = block->scores + first * QUERIES;
#pragma GCC unroll 24
    for (int i = 0; i < count * VECTORS; i++)
        weft_store_floats(scores + i * LANES, product.sums[i / VECTORS][i % VECTORS] * scale);
}

static void score(const cpu_attention_block *block, const cpu_attention_panel *panel, float scale) {
    EACH_TILE(block->count, score_keys, block, panel->queries, scale);
}

/* Multiplies `count` rows of the means by `kept`, and adds the block's values times their weights. */
WEFT_INLINE void update_means(const cpu_attention_block *block, float *means, const float *kept, int64_t first,
                              int count) {
    tile product;
    const cpu_attention_rows *values = &block->values;
    multiply_tile(&product,
                  (tile_factors){values->data + first * values->element_stride, values->element_stride, values->stride,
                                 block->count, block->scores},
                  count, VECTORS);
    means += first * QUERIES;
#pragma GCC unroll 24
    for (int i = 0; i < count * VECTORS; i++)
        weft_store_floats(means + i * LANES, weft_multiply_add(weft_load_floats(means + i * LANES),
                                                               weft_load_floats(kept + i % VECTORS * LANES),
                                                               product.sums[i / VECTORS][i % VECTORS]));
}

/* A NaN never counts as the largest score, but its weight is NaN, and so is that of an infinite one. */
WEFT_INLINE void raise_largest(float *largest, const float *scores, int64_t count) {
    weft_floats highest[VECTORS];
    UNROLL
    for (int part = 0; part < VECTORS; part++)
        highest[part] = weft_load_floats(largest + part * LANES);
    for (const float *row = scores; row < scores + count * QUERIES; row += QUERIES) {
        UNROLL
        for (int part = 0; part < VECTORS; part++)
            highest[part] = weft_higher_floats(weft_load_floats(row + part * LANES), highest[part]);
    }
    UNROLL
    for (int part = 0; part < VECTORS; part++)
        weft_store_floats(largest + part * LANES, highest[part]);
}

/* The means are those of all the values so far, each with its weight, so they overflow only if the result does. */
static void add_values(const cpu_attention_block *block, cpu_attention_panel *panel) {
    float *scores = block->scores, *end = scores + block->count * QUERIES;
    float before[QUERIES], shifts[QUERIES], added[QUERIES] = {0}, kept[QUERIES], shares[QUERIES];
    memcpy(before, panel->largest, sizeof before);
    raise_largest(panel->largest, scores, block->count);
#pragma omp simd
    for (int i = 0; i < QUERIES; i++)
        shifts[i] = panel->largest[i] == -INFINITY ? 0 : panel->largest[i];
    for (float *row = scores; row < end; row += QUERIES) {
#pragma omp simd
        for (int i = 0; i < QUERIES; i++)
            added[i] += row[i] = expf(row[i] - shifts[i]);
    }
    int has_weight = 0;
#pragma omp simd reduction(| : has_weight)
    for (int i = 0; i < QUERIES; i++) {
        float earlier = panel->totals[i] * expf(before[i] - shifts[i]), total = earlier + added[i];
        panel->totals[i] = total;
        shares[i] = total == 0 ? 0 : 1 / total;
        kept[i] = total == 0 ? 1 : earlier / total;
        has_weight |= added[i] != 0;
    }
    if (!has_weight && block->are_values_finite)
        return;
    for (float *row = scores; row < end; row += QUERIES) {
#pragma omp simd
        for (int i = 0; i < QUERIES; i++)
            row[i] *= shares[i];
    }
    EACH_TILE(block->values.length, update_means, block, panel->means, kept);
}

static bool are_finite(const float *values, int64_t count) {
    int has_other = 0;
#pragma omp simd reduction(| : has_other)
    for (int64_t i = 0; i < count; i++)
        has_other |= !(fabsf(values[i]) < INFINITY);
    return !has_other;
}

const cpu_attention_loops PASTE(cpu_attention_, CPU_SIMD) = {QUERIES, score, add_values, are_finite};
