#include "runtime/api/layout.h"

#include "runtime/api/checks.h"
#include "runtime/api/shapes.h"
#include "runtime/base/error.h"
#include "runtime/graph/primitives.h"
#include "runtime/plan/map.h"
#include <inttypes.h>
#include <stdlib.h>

static weft_map map_of(const weft_layout *layout) {
    return (weft_map){layout->rank, layout->extents, layout->strides, layout->offset};
}

static weft_text shape_text(const weft_layout *layout) { return weft_dims_text(weft_layout_shape(layout)); }

void weft_copy_layout(weft_layout *target, const weft_layout *source) {
    target->rank = source->rank;
    target->offset = source->offset;
    for (int axis = 0; axis < source->rank; axis++) {
        target->extents[axis] = source->extents[axis];
        target->strides[axis] = source->strides[axis];
    }
}

/* No array is as large as this, and below it no edit of a stride can overflow. */
#define MOST_REACH (INT64_MAX / 4)

/* For a layout that does not select elements of the array. That is right only if it selects none at all. */
__attribute__((noinline)) static bool read_empty_layout(const weft_layout *given, weft_layout *layout) {
    if (!weft_check_shape(weft_layout_shape(given)))
        return false;
    if (!weft_is_empty_shape(weft_layout_shape(given)))
        return weft_refuse(WEFT_ERROR_INDEX,
                           "the offset %" PRId64 " and strides %s of shape %s reach outside the array", given->offset,
                           weft_dims_text((weft_dims){given->rank, given->strides}).text, shape_text(given).text);
    layout->rank = given->rank;
    layout->offset = 0;
    for (int axis = 0; axis < given->rank; axis++) {
        layout->extents[axis] = given->extents[axis];
        layout->strides[axis] = 0;
    }
    return true;
}

bool weft_read_layout(const weft_layout *given, int64_t size, weft_layout *layout) {
    if (!given)
        return weft_check_pointer(given, 1, "the layout"), false;
    if (given->rank < 0 || given->rank > WEFT_MAX_RANK)
        return read_empty_layout(given, layout);
    int64_t lowest = given->offset, highest = lowest, count = 1;
    layout->rank = given->rank;
    layout->offset = lowest;
    for (int axis = 0; axis < given->rank; axis++) {
        int64_t extent = given->extents[axis], stride = extent == 1 ? 0 : given->strides[axis], reach;
        layout->extents[axis] = extent;
        layout->strides[axis] = stride;
        if (extent <= 0 || __builtin_mul_overflow(count, extent, &count) ||
            __builtin_mul_overflow(stride, extent - 1, &reach) ||
            (reach < 0 ? __builtin_add_overflow(lowest, reach, &lowest)
                       : __builtin_add_overflow(highest, reach, &highest)))
            return read_empty_layout(given, layout);
    }
    return (count <= WEFT_MOST_ELEMENTS && lowest >= 0 && highest < size && highest < MOST_REACH) ||
           read_empty_layout(given, layout);
}

bool weft_check_writable(const weft_layout *layout) {
    if (weft_is_empty_shape(weft_layout_shape(layout)))
        return true;
    int axes[WEFT_MAX_RANK];
    weft_map map = map_of(layout);
    weft_map_order(&map, axes);
    int64_t reach = 0;
    for (int i = layout->rank - 1; i >= 0; i--) {
        int64_t extent = layout->extents[axes[i]], step = llabs(layout->strides[axes[i]]);
        if (extent > 1 && step <= reach)
            return weft_refuse(WEFT_ERROR_ARGUMENT, "with the strides %s, elements of shape %s may share their memory",
                               weft_dims_text((weft_dims){layout->rank, layout->strides}).text,
                               shape_text(layout).text);
        reach += step * (extent - 1);
    }
    return true;
}

bool weft_layout_is_all_of(const weft_layout *layout, int64_t size) {
    weft_map map = map_of(layout);
    return layout->offset == 0 && weft_span(weft_layout_shape(layout), 0, layout->rank) == size &&
           weft_map_is_contiguous(&map);
}

bool weft_edit_reshape(weft_layout *layout, weft_dims shape, bool *fits) {
    if (!weft_check_list(shape, "the shape"))
        return false;
    int64_t extents[WEFT_MAX_RANK];
    int64_t size = weft_span(weft_layout_shape(layout), 0, layout->rank), known = 1;
    int unknown = -1;
    bool valid = true;
    for (int axis = 0; axis < shape.count; axis++) {
        extents[axis] = shape.values[axis];
        if (extents[axis] == -1 && unknown < 0)
            unknown = axis;
        else if (extents[axis] < 0 || __builtin_mul_overflow(known, extents[axis], &known))
            valid = false;
    }
    if (!valid || (unknown < 0 ? known != size : known == 0 || size % known != 0))
        return weft_refuse(WEFT_ERROR_SHAPE, "an array of shape %s cannot take the shape %s", shape_text(layout).text,
                           weft_dims_text(shape).text);
    if (unknown >= 0)
        extents[unknown] = size / known;
    shape.values = extents;
    if (size == 0 && !weft_check_shape(shape))
        return false;
    weft_layout whole, reshaped;
    weft_layout_whole(&whole, shape);
    weft_copy_layout(&reshaped, &whole);
    reshaped.offset = layout->offset;
    weft_map outer = map_of(&whole), inner = map_of(layout);
    *fits = size == 0 || weft_map_is_contiguous(&inner) ||
            weft_map_compose(&outer, &inner, reshaped.strides, &reshaped.offset);
    if (*fits)
        weft_copy_layout(layout, &reshaped);
    return true;
}

enum { NEW_AXIS = -1 };

/* Axis i becomes what axis sources[i] was, or a NEW_AXIS of extent 1. */
static bool arrange(weft_layout *layout, const int *sources, int rank) {
    weft_layout arranged;
    arranged.rank = rank;
    arranged.offset = layout->offset;
    for (int axis = 0; axis < rank; axis++) {
        arranged.extents[axis] = sources[axis] == NEW_AXIS ? 1 : layout->extents[sources[axis]];
        arranged.strides[axis] = sources[axis] == NEW_AXIS ? 0 : layout->strides[sources[axis]];
    }
    weft_copy_layout(layout, &arranged);
    return true;
}

/* weft_check_axes for a list whose order matters, so that WEFT_ALL_AXES is not one. */
static bool check_listed_axes(weft_dims axes, int rank, uint32_t *mask) {
    return weft_check_list(axes, "the axes") && weft_check_axes(axes, rank, mask);
}

static int from_front(int64_t axis, int rank) { return (int)(axis < 0 ? axis + rank : axis); }

bool weft_edit_permute_dims(weft_layout *layout, weft_dims axes) {
    int rank = layout->rank, sources[WEFT_MAX_RANK];
    uint32_t mask;
    if (!check_listed_axes(axes, rank, &mask))
        return false;
    if (axes.count != rank)
        return weft_refuse(WEFT_ERROR_AXIS, "the axes %s are not a permutation of all %d axes",
                           weft_dims_text(axes).text, rank);
    for (int axis = 0; axis < rank; axis++)
        sources[axis] = from_front(axes.values[axis], rank);
    return arrange(layout, sources, rank);
}

bool weft_edit_moveaxis(weft_layout *layout, weft_dims source, weft_dims destination) {
    int rank = layout->rank, sources[WEFT_MAX_RANK];
    uint32_t moved, taken;
    if (!check_listed_axes(source, rank, &moved) || !check_listed_axes(destination, rank, &taken))
        return false;
    if (source.count != destination.count)
        return weft_refuse(WEFT_ERROR_ARGUMENT, "the axes %s and their destinations %s differ in number",
                           weft_dims_text(source).text, weft_dims_text(destination).text);
    for (int axis = 0, next = 0; axis < rank; axis++) {
        bool stays = !(taken >> axis & 1);
        while (stays && moved >> next & 1)
            next++;
        sources[axis] = stays ? next++ : NEW_AXIS;
    }
    for (int i = 0; i < source.count; i++)
        sources[from_front(destination.values[i], rank)] = from_front(source.values[i], rank);
    return arrange(layout, sources, rank);
}

static bool check_matrices(const weft_layout *layout) {
    return layout->rank >= 2 ||
           weft_refuse(WEFT_ERROR_SHAPE, "shape %s has fewer than two axes", shape_text(layout).text);
}

bool weft_edit_matrix_transpose(weft_layout *layout) {
    return check_matrices(layout) && weft_edit_moveaxis(layout, WEFT_DIMS(-1), WEFT_DIMS(-2));
}

bool weft_edit_expand_dims(weft_layout *layout, weft_dims axes) {
    if (!weft_check_list(axes, "the axes"))
        return false;
    int rank = layout->rank + axes.count, sources[WEFT_MAX_RANK];
    uint32_t mask;
    if (!weft_check_rank(rank) || !weft_check_axes(axes, rank, &mask))
        return false;
    for (int axis = 0, next = 0; axis < rank; axis++)
        sources[axis] = mask >> axis & 1 ? NEW_AXIS : next++;
    return arrange(layout, sources, rank);
}

bool weft_edit_squeeze(weft_layout *layout, weft_dims axes) {
    uint32_t mask;
    if (!weft_check_axes(axes, layout->rank, &mask))
        return false;
    int rank = 0, sources[WEFT_MAX_RANK];
    for (int axis = 0; axis < layout->rank; axis++) {
        bool named = mask >> axis & 1, unit = layout->extents[axis] == 1;
        if (named && !unit && !weft_is_all_axes(axes))
            return weft_refuse(WEFT_ERROR_SHAPE, "axis %d of shape %s does not have extent 1", axis,
                               shape_text(layout).text);
        if (!named || !unit)
            sources[rank++] = axis;
    }
    return arrange(layout, sources, rank);
}

bool weft_edit_flip(weft_layout *layout, weft_dims axes) {
    uint32_t mask;
    if (!weft_check_axes(axes, layout->rank, &mask))
        return false;
    if (weft_is_empty_shape(weft_layout_shape(layout)))
        mask = 0;
    for (int axis = 0; axis < layout->rank; axis++)
        if (mask >> axis & 1) {
            layout->offset += (layout->extents[axis] - 1) * layout->strides[axis];
            layout->strides[axis] = -layout->strides[axis];
        }
    return true;
}

bool weft_edit_broadcast_to(weft_layout *layout, weft_dims shape) {
    if (!weft_check_shape(shape) || !weft_check_broadcast(weft_layout_shape(layout), shape))
        return false;
    for (int axis = shape.count - 1, own = layout->rank - 1; axis >= 0; axis--, own--) {
        layout->strides[axis] = own < 0 || layout->extents[own] == 1 ? 0 : layout->strides[own];
        layout->extents[axis] = shape.values[axis];
    }
    layout->rank = shape.count;
    return true;
}

bool weft_edit_diagonal(weft_layout *layout, int64_t offset) {
    if (!check_matrices(layout))
        return false;
    int last = --layout->rank - 1;
    int64_t rows = layout->extents[last], columns = layout->extents[last + 1];
    layout->extents[last] = 0;
    if (offset > -rows && offset < columns) {
        int64_t row = offset < 0 ? -offset : 0, column = offset > 0 ? offset : 0;
        layout->extents[last] = rows - row < columns - column ? rows - row : columns - column;
        layout->offset += row * layout->strides[last] + column * layout->strides[last + 1];
    }
    layout->strides[last] += layout->strides[last + 1];
    return true;
}
