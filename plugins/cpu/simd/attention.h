/* The inner loops of attention, built once for each instruction set. */
#ifndef WEFT_CPU_SIMD_ATTENTION_H
#define WEFT_CPU_SIMD_ATTENTION_H

#include <stdbool.h>
#include <stdint.h>

enum { CPU_MOST_PANEL_QUERIES = 64 };

/* As many queries as the loops take at once, and what they have gathered from the keys so far. */
typedef struct cpu_attention_panel {
    float *queries;                        /* (depth, queries) */
    float *means;                          /* (width, queries): the weighted mean of the values */
    float largest[CPU_MOST_PANEL_QUERIES]; /* of each query's scores */
    float totals[CPU_MOST_PANEL_QUERIES];  /* of exp(score - largest) */
} cpu_attention_panel;

/* Element j of key or value i is at i * stride + j * element_stride. Together they leave no gap. */
typedef struct cpu_attention_rows {
    float *data;
    int64_t length, stride, element_stride;
} cpu_attention_rows;

/* Some consecutive keys and their values. */
typedef struct cpu_attention_block {
    int64_t count;
    cpu_attention_rows keys, values;
    float *scores; /* (count, queries), of one panel at a time */
    bool are_values_finite;
} cpu_attention_block;

typedef struct cpu_attention_loops {
    int queries; /* of a panel */
    /* Sets the scores to `scale` times the products of the keys and the queries. */
    void (*score)(const cpu_attention_block *block, const cpu_attention_panel *panel, float scale);
    /* Takes the values into the panel's means, with the weights that the scores give. It overwrites the scores. */
    void (*add_values)(const cpu_attention_block *block, cpu_attention_panel *panel);
    bool (*are_finite)(const float *values, int64_t count);
} cpu_attention_loops;

#endif
