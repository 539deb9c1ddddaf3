/* Loops of small steps on large arrays, whose cost shows whether an engine copies or keeps more than it must. */
#ifndef WEFT_BENCH_COST_LOOPS_H
#define WEFT_BENCH_COST_LOOPS_H

#include <weft/weft.h>

typedef enum cost_loop {
    /* These change a small part of an array of `size` rows of 1,000 elements, in `size` steps. */
    LOOP_NAMED_ROW,
    LOOP_SWAP,
    LOOP_SCATTER_ADD,
    /* These replace such an array 150 times, and keep a small result from each version. */
    LOOP_SUMS,
    LOOP_ELEMENTS,
    LOOP_CORNERS,
    /* This moves 48 bodies for `size` / 10 steps, and evaluates nothing by itself. */
    LOOP_NBODY,
    LOOP_COUNT
} cost_loop;

const char *cost_loop_name(cost_loop loop);

/* The stored f32 array that a loop starts from. */
weft_array *cost_loop_input(cost_loop loop, int64_t size);

/* Runs a loop on its input, which it changes, and waits for all its results. */
weft_status cost_loop_run(cost_loop loop, int64_t size, weft_array *array);

#endif
