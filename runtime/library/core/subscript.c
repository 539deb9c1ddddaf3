#include "runtime/library/core/subscript.h"

#include "runtime/library/core/axes.h"

bool weft_check_indices(const weft_array *indices) {
    if (!indices || weft_is_integer_kind(weft_kind_of(indices)))
        return indices != NULL;
    return weft_refuse(WEFT_ERROR_TYPE, "indices must be integers, not %s", weft_dtype_name(weft_dtype_of(indices)));
}

bool weft_has_arrays(weft_subscript subscript) {
    for (int i = 0; subscript.items && i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_ARRAY && (weft_is_mask(item) || !weft_weak_integer(item->array, &(int64_t){0})))
            return true;
    }
    return false;
}

const weft_array *weft_only_mask(weft_subscript subscript) {
    const weft_array *mask = NULL;
    for (int i = 0; subscript.items && i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind != WEFT_INDEX_ARRAY)
            continue;
        if (mask || !weft_is_mask(item))
            return NULL;
        mask = item->array;
    }
    return mask;
}

int weft_count_free_axes(weft_subscript subscript, weft_dims shape) {
    if (subscript.count < 0 || (subscript.count > 0 && !subscript.items))
        return weft_fail(WEFT_ERROR_ARGUMENT, "the subscript is not a list of %d items", subscript.count), -1;
    int64_t used = 0;
    int ellipses = 0;
    for (int i = 0; i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_RANGE || item->kind == WEFT_INDEX_AT) {
            used++;
        } else if (item->kind == WEFT_INDEX_ELLIPSIS) {
            ellipses++;
        } else if (item->kind == WEFT_INDEX_ARRAY) {
            if (!weft_is_mask(item) && !weft_check_indices(item->array))
                return weft_failed(), -1;
            used += weft_is_mask(item) ? weft_rank(item->array) : 1;
        } else if (item->kind != WEFT_INDEX_NEW_AXIS) {
            weft_fail(WEFT_ERROR_INDEX, "item %d of the subscript has the unknown kind %d", i, (int)item->kind);
            return -1;
        }
    }
    if (ellipses > 1)
        weft_fail(WEFT_ERROR_INDEX, "a subscript can have one ellipsis, not %d", ellipses);
    else if (used > shape.count)
        weft_fail(WEFT_ERROR_INDEX, "%" PRId64 " indices are too many for shape %s", used, weft_dims_text(shape).text);
    else
        return shape.count - (int)used;
    return -1;
}

static int64_t clamp_bound(int64_t bound, int64_t open, int64_t extent, int64_t lowest) {
    if (bound == WEFT_OPEN)
        return open;
    if (bound < 0)
        bound += extent;
    return bound < lowest ? lowest : bound > lowest + extent ? lowest + extent : bound;
}

bool weft_resolve_range(const weft_index *item, weft_dims shape, int axis, weft_range *range) {
    int64_t extent = shape.values[axis], step = item->step;
    if (step == 0)
        return weft_refuse(WEFT_ERROR_INDEX, "the step on axis %d is 0", axis);
    int64_t start =
        step > 0 ? clamp_bound(item->start, 0, extent, 0) : clamp_bound(item->start, extent - 1, extent, -1);
    int64_t stop = step > 0 ? clamp_bound(item->stop, extent, extent, 0) : clamp_bound(item->stop, -1, extent, -1);
    int64_t count = (int64_t)weft_range_count(start, stop, step);
    /* A step that is never taken may be too large to multiply by a stride. */
    *range = (weft_range){count ? start : 0, count > 1 ? step : 1, count};
    return true;
}

bool weft_resolve_position(int64_t *position, weft_dims shape, int axis) {
    int64_t extent = shape.values[axis];
    if (*position < -extent || *position >= extent)
        return weft_refuse(WEFT_ERROR_INDEX, "index %" PRId64 " is out of range for axis %d of extent %" PRId64,
                           *position, axis, extent);
    *position += *position < 0 ? extent : 0;
    return true;
}

bool weft_check_mask(const weft_array *mask, weft_dims shape, int axis) {
    weft_dims own = weft_shape(mask);
    /* The standard lets an extent of 0 stand for any; such a mask selects nothing. */
    for (int i = 0; i < own.count; i++)
        if (own.values[i] != 0 && own.values[i] != shape.values[axis + i])
            return weft_refuse(WEFT_ERROR_INDEX, "a mask of shape %s does not match shape %s from axis %d",
                               weft_dims_text(own).text, weft_dims_text(shape).text, axis);
    return true;
}

static inline bool add_axis(weft_layout *layout, int64_t extent, int64_t stride) {
    if (!weft_check_rank(layout->rank + 1))
        return false;
    layout->extents[layout->rank] = extent;
    layout->strides[layout->rank++] = stride;
    return true;
}

static inline bool add_whole_axes(weft_layout *narrow, const weft_layout *layout, int *axis, int count) {
    for (; count > 0; count--, ++*axis)
        if (!add_axis(narrow, layout->extents[*axis], layout->strides[*axis]))
            return false;
    return true;
}

/* Every slice comes this way, and calls would be half of its cost. */
__attribute__((flatten)) bool weft_slice_layout(const weft_layout *layout, weft_subscript subscript,
                                                weft_layout *narrow, int *mask_end) {
    weft_dims shape = weft_layout_shape(layout);
    int axis = 0, free_axes = weft_count_free_axes(subscript, shape);
    if (free_axes < 0)
        return false;
    narrow->rank = 0;
    narrow->offset = layout->offset;
    for (int i = 0; i < subscript.count; i++) {
        const weft_index *item = &subscript.items[i];
        if (item->kind == WEFT_INDEX_RANGE) {
            weft_range range;
            if (!weft_resolve_range(item, shape, axis, &range) ||
                !add_axis(narrow, range.count, range.step * layout->strides[axis]))
                return false;
            narrow->offset += range.start * layout->strides[axis++];
        } else if (item->kind == WEFT_INDEX_NEW_AXIS) {
            if (!add_axis(narrow, 1, 0))
                return false;
        } else if (item->kind == WEFT_INDEX_ELLIPSIS) {
            if (!add_whole_axes(narrow, layout, &axis, free_axes))
                return false;
        } else if (weft_is_mask(item)) {
            if (!weft_check_mask(item->array, shape, axis) ||
                !add_whole_axes(narrow, layout, &axis, weft_rank(item->array)))
                return false;
            *mask_end = narrow->rank;
        } else {
            int64_t position = item->start;
            if (item->kind == WEFT_INDEX_ARRAY)
                weft_weak_integer(item->array, &position);
            if (!weft_resolve_position(&position, shape, axis))
                return false;
            narrow->offset += position * layout->strides[axis++];
        }
    }
    return add_whole_axes(narrow, layout, &axis, shape.count - axis);
}
