#include "runtime/library/core/region.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"
#include <string.h>

/* The state of one pass over a subscript. Until it ends, the region's result lacks the indexed axes. */
typedef struct reader {
    weft_region *region;
    weft_dims shape;
    int axis; /* the next one of `shape` */

    int indexed_rank; /* the shape that the arrays so far broadcast to */
    int64_t indexed_extents[WEFT_MAX_RANK];
    int indexed_place; /* where that shape goes in the result; -1 until an array or position is seen */
    int last_indexing_item;
    uint32_t unchecked; /* the picks whose positions come from the caller */
} reader;

static bool add_result_axis(weft_region *region, int64_t extent) {
    if (!weft_check_rank(region->rank + 1))
        return false;
    region->extents[region->rank++] = extent;
    return true;
}

/* Uses up the next `axes` axes of the array as one. */
static void add_pick(reader *state, int axes, weft_pick pick) {
    weft_region *region = state->region;
    region->source_extents[region->source_rank] = weft_span(state->shape, state->axis, state->axis + axes);
    region->picks[region->source_rank++] = pick;
    state->axis += axes;
}

static bool read_range(reader *state, const weft_index *item) {
    weft_range range;
    if (!weft_resolve_range(item, state->shape, state->axis, &range))
        return false;
    add_pick(state, 1, (weft_pick){NULL, range.start, range.step, state->region->rank});
    return add_result_axis(state->region, range.count);
}

static bool read_whole_axes(reader *state, int count) {
    bool fits = true;
    for (int i = 0; fits && i < count; i++) {
        int64_t extent = state->shape.values[state->axis];
        add_pick(state, 1, (weft_pick){NULL, 0, 1, state->region->rank});
        fits = add_result_axis(state->region, extent);
    }
    return fits;
}

static bool read_position(reader *state, int64_t position) {
    if (!weft_resolve_position(&position, state->shape, state->axis))
        return false;
    add_pick(state, 1, (weft_pick){NULL, position, 0, -1});
    return true;
}

static bool add_indexed_shape(reader *state, const weft_array *positions) {
    if (!positions)
        return false;
    state->region->array_count++;
    if (weft_widen_shape(&state->indexed_rank, state->indexed_extents, weft_shape(positions)))
        return true;
    weft_fail(WEFT_ERROR_INDEX, "indices of shape %s do not broadcast against those before them, of shape %s",
              weft_dims_text(weft_shape(positions)).text,
              weft_dims_text((weft_dims){state->indexed_rank, state->indexed_extents}).text);
    return false;
}

static bool read_indices(reader *state, const weft_array *indices) {
    int64_t position;
    if (weft_weak_integer(indices, &position))
        return read_position(state, position);
    indices = weft_placed(indices, state->region->device);
    state->unchecked |= UINT32_C(1) << state->region->source_rank;
    add_pick(state, 1, (weft_pick){indices, 0, 0, -1});
    return add_indexed_shape(state, indices);
}

static bool read_mask(reader *state, const weft_array *mask) {
    weft_dims shape = weft_shape(mask);
    if (!weft_check_mask(mask, state->shape, state->axis))
        return false;
    const weft_array *positions = weft_flat_nonzero(weft_placed(mask, state->region->device));
    if (shape.count > 0)
        add_pick(state, shape.count, (weft_pick){positions, 0, 0, -1});
    state->region->mask_count++;
    return add_indexed_shape(state, positions);
}

/* As in NumPy, the indexed axes stand where the arrays and positions do if those are neighbours, and else in front. */
static void place_indexed_axes(reader *state, int item) {
    if (state->indexed_place < 0)
        state->indexed_place = state->region->rank;
    else if (item != state->last_indexing_item + 1)
        state->indexed_place = 0;
    state->last_indexing_item = item;
}

static bool insert_indexed_axes(reader *state) {
    weft_region *region = state->region;
    int place = state->indexed_place, count = state->indexed_rank;
    if (!weft_check_rank(region->rank + count))
        return false;
    int64_t *gap = region->extents + place;
    memmove(gap + count, gap, (size_t)(region->rank - place) * sizeof *gap);
    memcpy(gap, state->indexed_extents, (size_t)count * sizeof *gap);
    region->rank += count;
    region->indexed_end = place + count;

    bool indexes_nothing = weft_is_empty_shape((weft_dims){count, gap});
    for (int axis = 0; axis < region->source_rank; axis++) {
        weft_pick *pick = &region->picks[axis];
        if (pick->result_axis >= place)
            pick->result_axis += count;
        if (state->unchecked >> axis & 1 && !indexes_nothing) {
            pick->positions = weft_checked_index(pick->positions, region->source_extents[axis]);
            if (!pick->positions)
                return false;
        }
    }
    return weft_check_shape(weft_region_shape(region));
}

static bool read_item(reader *state, const weft_index *item, int free_axes) {
    switch (item->kind) {
    case WEFT_INDEX_RANGE: return read_range(state, item);
    case WEFT_INDEX_AT: return read_position(state, item->start);
    case WEFT_INDEX_NEW_AXIS: return add_result_axis(state->region, 1);
    case WEFT_INDEX_ELLIPSIS: return read_whole_axes(state, free_axes);
    default: return weft_is_mask(item) ? read_mask(state, item->array) : read_indices(state, item->array);
    }
}

bool weft_find_region(weft_device *device, weft_dims shape, weft_subscript subscript, weft_region *region) {
    int free_axes = weft_count_free_axes(subscript, shape);
    if (free_axes < 0)
        return false;
    region->device = device;
    region->source_rank = region->rank = 0;
    region->array_count = region->mask_count = region->indexed_end = 0;
    reader state = {.region = region, .shape = shape, .indexed_place = -1, .last_indexing_item = -1};
    for (int i = 0; i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_AT || item->kind == WEFT_INDEX_ARRAY)
            place_indexed_axes(&state, i);
        if (!read_item(&state, item, free_axes))
            return false;
    }
    return read_whole_axes(&state, shape.count - state.axis) &&
           (region->array_count == 0 || insert_indexed_axes(&state));
}

weft_array *weft_region_coordinate(const weft_region *region, int axis) {
    const weft_pick *pick = &region->picks[axis];
    if (pick->positions)
        return weft_append_axes(pick->positions, region->rank - region->indexed_end);
    weft_layout layout = {.offset = pick->start};
    if (pick->result_axis >= 0) {
        layout.rank = region->rank - pick->result_axis;
        for (int i = 0; i < layout.rank; i++)
            layout.extents[i] = i == 0 ? region->extents[pick->result_axis] : 1;
        layout.strides[0] = pick->step;
    }
    return weft_window(weft_iota(region->device, region->source_extents[axis]), &layout);
}

weft_subscript weft_subscript_along(weft_index *items, const weft_array *indices, int axis) {
    for (int i = 0; i < axis; i++)
        items[i] = WEFT_ALL;
    items[axis] = WEFT_BY(indices);
    return (weft_subscript){axis + 1, items};
}
