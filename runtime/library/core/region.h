/* A subscript worked out against an array: which source element stands at each place of the result. */
#ifndef WEFT_LIBRARY_CORE_REGION_H
#define WEFT_LIBRARY_CORE_REGION_H

#include "runtime/library/core/subscript.h"

/* What a subscript takes from one axis of its source. */
typedef struct weft_pick {
    const weft_array *positions; /* in range, to be broadcast over the indexed axes; NULL for a range or one position */
    int64_t start, step;
    int result_axis; /* where a range runs; -1 for the others */
} weft_pick;

typedef struct weft_region {
    weft_device *device;

    /* The array's shape, with the axes under each mask merged into one. */
    int source_rank;
    int64_t source_extents[WEFT_MAX_RANK];
    weft_pick picks[WEFT_MAX_RANK];

    int rank;
    int64_t extents[WEFT_MAX_RANK];

    int array_count; /* index arrays and masks; with none, the region is a window */
    int mask_count;  /* the masks among them */
    int indexed_end; /* the result axis after those that index arrays broadcast to */
} weft_region;

static inline weft_dims weft_region_shape(const weft_region *region) {
    return (weft_dims){region->rank, region->extents};
}

static inline weft_dims weft_region_source(const weft_region *region) {
    return (weft_dims){region->source_rank, region->source_extents};
}

/* Checks `subscript` against an array of `shape` on `device`. Waits for masks. */
bool weft_find_region(weft_device *device, weft_dims shape, weft_subscript subscript, weft_region *region);

/* The i64 coordinate on a source axis for each place of the result, not yet broadcast. */
weft_array *weft_region_coordinate(const weft_region *region, int axis);

/* The subscript that indexes only `axis`, by `indices`. `items` has room for WEFT_MAX_RANK. */
weft_subscript weft_subscript_along(weft_index *items, const weft_array *indices, int axis);

#endif
