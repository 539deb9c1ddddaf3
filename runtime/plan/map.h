/* Addressing. Views, broadcasts and reductions all reach their operand the same way, by strides into its row-major
 * numbering, so following any chain of them is one operation: composing such maps. */
#ifndef WEFT_PLAN_MAP_H
#define WEFT_PLAN_MAP_H

#include <weft/array.h>

/* From the coordinates of a box to the number offset + the sum of coordinate * stride. The box is not empty. */
typedef struct weft_map {
    int rank;
    const int64_t *extents, *strides;
    int64_t offset;
} weft_map;

static inline int64_t weft_product(int count, const int64_t *extents) {
    int64_t product = 1;
    for (int axis = 0; axis < count; axis++)
        product *= extents[axis];
    return product;
}

void weft_row_major_strides(int rank, const int64_t *extents, int64_t *strides);

/* The strides by which an operand of shape `own` is read at each of `rank` axes that it broadcasts to. */
void weft_broadcast_strides(int own_rank, const int64_t *own, int rank, int64_t *strides);

/* Whether `map` counts up one by one from its offset. */
bool weft_map_is_contiguous(const weft_map *map);

/* Writes the axes in descending order of the size of their strides. Those that tie keep their order. */
void weft_map_order(const weft_map *map, int *axes);

/* How many of the box's points lie apart on axes that have a stride. */
int64_t weft_map_spread(const weft_map *map);

/* `outer` gives row-major numbers in the box of `inner`. Writes the strides and offset that lead from the box of
 * `outer` straight to what `inner` gives there. False if there are none, as when a reshape joins axes that `inner`
 * keeps apart. */
bool weft_map_compose(const weft_map *outer, const weft_map *inner, int64_t *strides, int64_t *offset);

/* A range on each axis of an array. */
typedef struct weft_box {
    int64_t starts[WEFT_MAX_RANK], extents[WEFT_MAX_RANK];
} weft_box;

/* Whether `window` shows a box of an array of `shape`, in row-major order; if so, writes it. */
bool weft_map_box(const weft_map *window, weft_dims shape, weft_box *box);

#endif
