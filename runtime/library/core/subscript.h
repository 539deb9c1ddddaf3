/* The items of a subscript, and the subscripts that strides can express. A function that fails sets the error. */
#ifndef WEFT_LIBRARY_CORE_SUBSCRIPT_H
#define WEFT_LIBRARY_CORE_SUBSCRIPT_H

#include "runtime/api/primitives.h"

static inline bool weft_is_mask(const weft_index *item) {
    return item->kind == WEFT_INDEX_ARRAY && weft_dtype_of(item->array) == WEFT_BOOL;
}

/* Whether `indices`, which may be NULL, has an integer type. */
bool weft_check_indices(const weft_array *indices);

/* Whether some item is a mask or an index array. A weak integer is neither, but a position. It sets no error. */
bool weft_has_arrays(weft_subscript subscript);

/* The mask of `subscript`, if that is its only array. It sets no error. */
const weft_array *weft_only_mask(weft_subscript subscript);

/* Checks the kinds and the number of the items. Returns how many axes of `shape` they leave over, or -1. */
int weft_count_free_axes(weft_subscript subscript, weft_dims shape);

/* What a range takes from an axis. It starts at 0 if it is empty, and its step is 1 unless that is taken. */
typedef struct weft_range {
    int64_t start, step, count;
} weft_range;

/* These work out an item that stands at `axis` of `shape`. A position is then counted from the front. */
bool weft_resolve_range(const weft_index *item, weft_dims shape, int axis, weft_range *range);
bool weft_resolve_position(int64_t *position, weft_dims shape, int axis);
bool weft_check_mask(const weft_array *mask, weft_dims shape, int axis);

/* Writes to `narrow`, which is not `layout`, what a subscript without index arrays selects in `layout`. The axes under
 * a mask are taken whole, and the axis of the result that follows them is written to `mask_end`. */
bool weft_slice_layout(const weft_layout *layout, weft_subscript subscript, weft_layout *narrow, int *mask_end);

#endif
