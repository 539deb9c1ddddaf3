/* Arithmetic on shapes and layouts that have been checked. */
#ifndef WEFT_API_SHAPES_H
#define WEFT_API_SHAPES_H

#include <weft/layout.h>

static inline weft_dims weft_layout_shape(const weft_layout *layout) {
    return (weft_dims){layout->rank, layout->extents};
}

/* Takes `axis` out of `layout` and returns its stride. */
int64_t weft_layout_remove_axis(weft_layout *layout, int axis);

/* Broadcasts the shape in `rank` and `extents`, which has room for WEFT_MAX_RANK, against `other`. */
bool weft_widen_shape(int *rank, int64_t *extents, weft_dims other);

/* The mask of axes 0 to count - 1. */
static inline uint32_t weft_first_axes(int count) { return (uint32_t)((UINT64_C(1) << count) - 1); }

/* The product of the extents from axis `first` up to axis `end`, of a checked shape. */
int64_t weft_span(weft_dims shape, int first, int end);

bool weft_is_empty_shape(weft_dims shape);
bool weft_same_shape(weft_dims a, weft_dims b);

/* How many of start, start + step, ... come before `stop`. `step` is not 0. */
uint64_t weft_range_count(int64_t start, int64_t stop, int64_t step);

#endif
