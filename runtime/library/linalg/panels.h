/* What the composed factorizations share. They work on stacks as <weft/call_linalg.h> has them: (count, columns, rows).
 *
 * Each takes a panel of neighbouring columns at a time. It factors the panel column by column, with a few launches for
 * the whole stack, and leaves the rest of the matrix to products. A panel keeps all the rows of the matrix, and masks
 * select those that a step changes. So every step has the same shapes, and differs from the last only in scalars and
 * offsets. One plan and its kernels then serve the whole matrix. */
#ifndef WEFT_LIBRARY_LINALG_PANELS_H
#define WEFT_LIBRARY_LINALG_PANELS_H

#include "runtime/library/core/axes.h"

/* The indices from `first` up to `end`. */
typedef struct weft_interval {
    int64_t first, end;
} weft_interval;

/* The first and the last panel of a factorization with `steps` columns, and the neighbours of `panel`. Beyond the ends,
 * they are empty. */
weft_interval weft_first_panel(int64_t steps);
weft_interval weft_last_panel(int64_t steps);
weft_interval weft_next_panel(weft_interval panel, int64_t steps);
weft_interval weft_previous_panel(weft_interval panel, int64_t steps);

static inline int64_t weft_interval_length(weft_interval interval) { return interval.end - interval.first; }

/* The columns or rows of `stack` from `first` on. */
static inline weft_interval weft_columns_from(const weft_array *stack, int64_t first) {
    return (weft_interval){first, weft_extent(stack, 1)};
}
static inline weft_interval weft_rows_from(const weft_array *stack, int64_t first) {
    return (weft_interval){first, weft_extent(stack, 2)};
}

/* Read and assign one block of every matrix. */
weft_array *weft_read_block(const weft_array *stack, weft_interval columns, weft_interval rows);
bool weft_write_block(weft_array *stack, weft_interval columns, weft_interval rows, const weft_array *value);

/* Subtracts the product of the stacks `a` and `b` from a block. */
bool weft_subtract_product(weft_array *stack, weft_interval columns, weft_interval rows, const weft_array *a,
                           const weft_array *b);

/* A handle on the values of `array` in a buffer of their own, so that a view's offset and strides reach no plan. */
weft_array *weft_working_copy(const weft_array *array);

/* The numbers of the columns or rows of `stack`, which broadcast against it. */
static inline weft_array *weft_column_numbers(const weft_array *stack) {
    return weft_append_axes(weft_iota(weft_device_of(stack), weft_extent(stack, 1)), 1);
}
static inline weft_array *weft_row_numbers(const weft_array *stack) {
    return weft_iota(weft_device_of(stack), weft_extent(stack, 2));
}

/* Ends the scope of a step and, if it `succeeded`, evaluates the array that it has `changed`. The step's temporaries
 * are gone by then, so nothing holds the old value and it can be overwritten. */
bool weft_end_step(weft_scope scope, bool succeeded, const weft_array *changed);

/* Assigns to `panel`, which holds the columns of `a` from `first` on, what follows from its column `j`. */
typedef bool weft_column_step(weft_array *panel, int64_t first, int64_t j, void *context);

/* A copy of some `columns` of `a`, after a step for each of them. */
weft_array *weft_factor_panel(const weft_array *a, weft_interval columns, weft_column_step *step, void *context);

#endif
