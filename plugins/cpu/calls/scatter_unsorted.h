/* The typed loops of scatters with unsorted positions. */
#ifndef WEFT_CPU_SCATTER_UNSORTED_H
#define WEFT_CPU_SCATTER_UNSORTED_H

#include "plugins/cpu/calls/calls.h"

/* Some rows of a block of values. Row rows[i] goes to row positions[rows[i]] of `target`, in the order of i. Rows are
 * `inner` elements apart on both sides, and their first `width` elements take part. */
typedef struct cpu_scatter_block {
    void *target;
    const void *values;
    const int64_t *positions;
    const uint16_t *rows;
    int64_t count, inner, width;
} cpu_scatter_block;

typedef void cpu_scatter_loop(const cpu_scatter_block *block);

/* Totals are f64 for the reals, and otherwise of the values' type. */
typedef struct cpu_scatter_loops {
    size_t total_bytes;
    cpu_scatter_loop *put, *add, *add_to_totals;
    void (*clear)(void *totals, int64_t count);
    /* Adds `parts` runs of `count` totals, which start `stride` apart, to `output`. It uses the first run up. */
    void (*finish)(void *output, void *totals, int64_t count, int64_t parts, int64_t stride);
} cpu_scatter_loops;

/* For bool, the unsigned integers, f32 and f64. */
const cpu_scatter_loops *cpu_scatter_loops_for(weft_dtype dtype);

#endif
