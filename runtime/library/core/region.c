#include "runtime/library/core/region.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/take.h"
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

    bool spread_mask; /* take the axes under a mask whole */
    int mask_end;     /* then, the result axis after them */
} reader;

static bool is_mask(const weft_index *item) {
    return item->kind == WEFT_INDEX_ARRAY && weft_dtype_of(item->array) == WEFT_BOOL;
}

bool weft_check_indices(const weft_array *indices) {
    if (!indices || weft_is_integer_kind(weft_kind_of(indices)))
        return indices != NULL;
    weft_fail(WEFT_ERROR_TYPE, "indices must be integers, not %s", weft_dtype_name(weft_dtype_of(indices)));
    return false;
}

/* Writes how many axes the items leave over. */
static weft_status count_free_axes(weft_subscript subscript, weft_dims shape, int *free_axes) {
    if (subscript.count < 0 || (subscript.count > 0 && !subscript.items))
        return weft_fail(WEFT_ERROR_ARGUMENT, "the subscript is not a list of %d items", subscript.count);
    int64_t used = 0;
    int ellipses = 0;
    for (int i = 0; i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_ARRAY && !is_mask(item) && !weft_check_indices(item->array))
            return weft_failed();
        if ((unsigned)item->kind > WEFT_INDEX_ARRAY)
            return weft_fail(WEFT_ERROR_INDEX, "item %d of the subscript has the unknown kind %d", i, (int)item->kind);
        if (item->kind == WEFT_INDEX_ELLIPSIS)
            ellipses++;
        else if (item->kind != WEFT_INDEX_NEW_AXIS)
            used += is_mask(item) ? weft_rank(item->array) : 1;
    }
    if (ellipses > 1)
        return weft_fail(WEFT_ERROR_INDEX, "a subscript can have one ellipsis, not %d", ellipses);
    if (used > shape.count)
        return weft_fail(WEFT_ERROR_INDEX, "%" PRId64 " indices are too many for shape %s", used,
                         weft_dims_text(shape).text);
    *free_axes = shape.count - (int)used;
    return WEFT_OK;
}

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

static int64_t clamp_bound(int64_t bound, int64_t open, int64_t extent, int64_t lowest) {
    if (bound == WEFT_OPEN)
        return open;
    if (bound < 0)
        bound += extent;
    return bound < lowest ? lowest : bound > lowest + extent ? lowest + extent : bound;
}

static bool read_range(reader *state, const weft_index *item) {
    int64_t extent = state->shape.values[state->axis], step = item->step;
    if (step == 0) {
        weft_fail(WEFT_ERROR_INDEX, "the step on axis %d is 0", state->axis);
        return false;
    }
    int64_t lowest = step > 0 ? 0 : -1;
    int64_t start = clamp_bound(item->start, step > 0 ? 0 : extent - 1, extent, lowest);
    int64_t stop = clamp_bound(item->stop, step > 0 ? extent : -1, extent, lowest);
    int64_t count = (int64_t)weft_range_count(start, stop, step);
    /* A step that is never taken may be too large to multiply by a stride. */
    add_pick(state, 1, (weft_pick){NULL, count ? start : 0, count > 1 ? step : 1, state->region->rank});
    return add_result_axis(state->region, count);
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
    int64_t extent = state->shape.values[state->axis];
    if (position < -extent || position >= extent) {
        weft_fail(WEFT_ERROR_INDEX, "index %" PRId64 " is out of range for axis %d of extent %" PRId64, position,
                  state->axis, extent);
        return false;
    }
    add_pick(state, 1, (weft_pick){NULL, position < 0 ? position + extent : position, 0, -1});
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
    /* The standard lets an extent of 0 stand for any; such a mask selects nothing. */
    for (int i = 0; i < shape.count; i++)
        if (shape.values[i] != 0 && shape.values[i] != state->shape.values[state->axis + i]) {
            weft_fail(WEFT_ERROR_INDEX, "a mask of shape %s does not match shape %s from axis %d",
                      weft_dims_text(shape).text, weft_dims_text(state->shape).text, state->axis);
            return false;
        }
    if (state->spread_mask) {
        state->mask_end = state->region->rank + shape.count;
        return read_whole_axes(state, shape.count);
    }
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
    default: return is_mask(item) ? read_mask(state, item->array) : read_indices(state, item->array);
    }
}

/* The two structs are large and this is on the path of every slice, so only what is read gets a value. */
static bool read_subscript(reader *state, weft_device *device, weft_dims shape, weft_subscript subscript,
                           weft_region *region) {
    int free_axes = 0;
    if (count_free_axes(subscript, shape, &free_axes) != WEFT_OK)
        return false;
    region->device = device;
    region->source_rank = region->rank = 0;
    region->array_count = region->mask_count = region->indexed_end = 0;
    state->region = region;
    state->shape = shape;
    state->axis = state->indexed_rank = state->mask_end = 0;
    state->indexed_place = state->last_indexing_item = -1;
    state->unchecked = 0;
    for (int i = 0; i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_AT || item->kind == WEFT_INDEX_ARRAY)
            place_indexed_axes(state, i);
        if (!read_item(state, item, free_axes))
            return false;
    }
    return read_whole_axes(state, state->shape.count - state->axis) &&
           (region->array_count == 0 || insert_indexed_axes(state));
}

bool weft_find_region(weft_device *device, weft_dims shape, weft_subscript subscript, weft_region *region) {
    reader state;
    state.spread_mask = false;
    return read_subscript(&state, device, shape, subscript, region);
}

const weft_array *weft_only_mask(weft_subscript subscript) {
    const weft_array *mask = NULL;
    for (int i = 0; subscript.items && i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind != WEFT_INDEX_ARRAY)
            continue;
        if (mask || !is_mask(item))
            return NULL;
        mask = item->array;
    }
    return mask;
}

const weft_array *weft_region_around_mask(weft_device *device, weft_dims shape, weft_subscript subscript,
                                          weft_region *region) {
    reader state;
    state.spread_mask = true;
    if (!read_subscript(&state, device, shape, subscript, region))
        return NULL;
    const weft_array *mask = weft_placed(weft_only_mask(subscript), region->device);
    return weft_append_axes(mask, region->rank - state.mask_end);
}

void weft_region_narrow(const weft_region *region, weft_layout *layout) {
    int64_t strides[WEFT_MAX_RANK];
    for (int axis = 0; axis < region->source_rank; axis++)
        strides[axis] = layout->strides[axis];
    layout->rank = region->rank;
    for (int axis = 0; axis < region->rank; axis++) {
        layout->extents[axis] = region->extents[axis];
        layout->strides[axis] = 0;
    }
    for (int axis = 0; axis < region->source_rank; axis++) {
        const weft_pick *pick = &region->picks[axis];
        layout->offset += pick->start * strides[axis];
        if (pick->result_axis >= 0)
            layout->strides[pick->result_axis] = pick->step * strides[axis];
    }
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
