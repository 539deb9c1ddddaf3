#include "runtime/library/linalg/panels.h"

#include "runtime/library/blas/product.h"

/* Each step passes over a panel, and each panel over the matrix. Their sum is least for a width near the root of the
 * order, and both then grow more slowly than the products. */
static int64_t panel_width(int64_t steps) {
    int64_t width = 32;
    while (width * width < steps)
        width *= 2;
    return width;
}

static weft_interval panel_at(int64_t first, int64_t steps) {
    int64_t end = first + panel_width(steps);
    return (weft_interval){first, end < steps ? end : steps};
}

weft_interval weft_first_panel(int64_t steps) { return panel_at(0, steps); }
weft_interval weft_last_panel(int64_t steps) { return panel_at(steps - 1 - (steps - 1) % panel_width(steps), steps); }
weft_interval weft_next_panel(weft_interval panel, int64_t steps) { return panel_at(panel.end, steps); }

weft_interval weft_previous_panel(weft_interval panel, int64_t steps) {
    return (weft_interval){panel.first > 0 ? panel.first - panel_width(steps) : 0, panel.first};
}

static bool locate_block(const weft_array *stack, weft_interval columns, weft_interval rows, weft_layout *layout) {
    if (!stack)
        return false;
    weft_layout_whole(layout, weft_shape(stack));
    layout->offset = columns.first * layout->strides[1] + rows.first;
    layout->extents[1] = weft_interval_length(columns);
    layout->extents[2] = weft_interval_length(rows);
    return true;
}

weft_array *weft_read_block(const weft_array *stack, weft_interval columns, weft_interval rows) {
    weft_layout layout;
    return locate_block(stack, columns, rows, &layout) ? weft_window(stack, &layout) : NULL;
}

bool weft_write_block(weft_array *stack, weft_interval columns, weft_interval rows, const weft_array *value) {
    weft_layout layout;
    return locate_block(stack, columns, rows, &layout) && weft_write(stack, &layout, value) == WEFT_OK;
}

bool weft_subtract_product(weft_array *stack, weft_interval columns, weft_interval rows, const weft_array *a,
                           const weft_array *b) {
    const weft_array *product = weft_multiply_matrices(a, b, weft_dtype_of(stack));
    return weft_write_block(stack, columns, rows, weft_sub(weft_read_block(stack, columns, rows), product));
}

weft_array *weft_working_copy(const weft_array *array) {
    weft_array *copy = weft_contiguous(array);
    return weft_eval(copy) == WEFT_OK ? copy : NULL;
}

bool weft_end_step(weft_scope scope, bool succeeded, const weft_array *changed) {
    weft_scope_end(scope);
    return succeeded && weft_eval(changed) == WEFT_OK;
}

weft_array *weft_factor_panel(const weft_array *a, weft_interval columns, weft_column_step *step, void *context) {
    weft_array *view = weft_read_block(a, columns, weft_rows_from(a, 0)), *panel = weft_working_copy(view);
    weft_release(view);
    for (int64_t j = 0; panel && j < weft_interval_length(columns); j++) {
        weft_scope scope = weft_scope_begin();
        if (!weft_end_step(scope, step(panel, columns.first, j, context), panel))
            return NULL;
    }
    return panel;
}
