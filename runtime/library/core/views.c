/* Operations that only show an array's elements through another layout. Each comes in two forms, for an array and for a
 * caller's layout. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/subscript.h"

/* Begins a view of `*array` with its whole layout. A weak scalar becomes an array first. */
static bool begin_view(const weft_array **array, weft_layout *layout) {
    if ((*array = weft_strong(*array, NULL)))
        weft_layout_whole(layout, weft_shape(*array));
    return *array != NULL;
}

/* Ends the editing of a copy of the caller's layout. */
static weft_status end_edit(const char *outer_name, bool succeeded, const weft_layout *edited, weft_layout *callers) {
    if (succeeded)
        weft_copy_layout(callers, edited);
    weft_end_name(outer_name);
    return succeeded ? WEFT_OK : weft_failed();
}

/* The bodies of the two forms. `edit` is an expression that changes `edited`. */
#define VIEW(name, edit) \
    weft_operation operation = weft_begin(name); \
    weft_layout edited; \
    return weft_end(operation, begin_view(&array, &edited) && (edit) ? weft_window(array, &edited) : NULL)
#define EDIT(name, edit) \
    const char *outer_name = weft_begin_name(name); \
    weft_layout edited; \
    return end_edit(outer_name, weft_read_layout(layout, INT64_MAX, &edited) && (edit), &edited, layout)

weft_array *weft_reshape(const weft_array *array, weft_dims shape) {
    VIEW("reshape", weft_edit_reshape(&edited, shape, &(bool){false}));
}

weft_status weft_layout_reshape(weft_layout *layout, weft_dims shape, bool *fits) {
    EDIT("reshape", weft_check_pointer(fits, 1, "the answer") && weft_edit_reshape(&edited, shape, fits));
}

weft_array *weft_permute_dims(const weft_array *array, weft_dims axes) {
    VIEW("permute_dims", weft_edit_permute_dims(&edited, axes));
}

weft_status weft_layout_permute_dims(weft_layout *layout, weft_dims axes) {
    EDIT("permute_dims", weft_edit_permute_dims(&edited, axes));
}

weft_array *weft_moveaxis(const weft_array *array, weft_dims source, weft_dims destination) {
    VIEW("moveaxis", weft_edit_moveaxis(&edited, source, destination));
}

weft_status weft_layout_moveaxis(weft_layout *layout, weft_dims source, weft_dims destination) {
    EDIT("moveaxis", weft_edit_moveaxis(&edited, source, destination));
}

weft_array *weft_matrix_transpose(const weft_array *array) {
    VIEW("matrix_transpose", weft_edit_matrix_transpose(&edited));
}

weft_status weft_layout_matrix_transpose(weft_layout *layout) {
    EDIT("matrix_transpose", weft_edit_matrix_transpose(&edited));
}

weft_array *weft_expand_dims(const weft_array *array, weft_dims axes) {
    VIEW("expand_dims", weft_edit_expand_dims(&edited, axes));
}

weft_status weft_layout_expand_dims(weft_layout *layout, weft_dims axes) {
    EDIT("expand_dims", weft_edit_expand_dims(&edited, axes));
}

weft_array *weft_squeeze(const weft_array *array, weft_dims axes) { VIEW("squeeze", weft_edit_squeeze(&edited, axes)); }

weft_status weft_layout_squeeze(weft_layout *layout, weft_dims axes) {
    EDIT("squeeze", weft_edit_squeeze(&edited, axes));
}

weft_array *weft_flip(const weft_array *array, weft_dims axes) { VIEW("flip", weft_edit_flip(&edited, axes)); }

weft_status weft_layout_flip(weft_layout *layout, weft_dims axes) { EDIT("flip", weft_edit_flip(&edited, axes)); }

weft_status weft_layout_diagonal(weft_layout *layout, int64_t offset) {
    EDIT("diagonal", weft_edit_diagonal(&edited, offset));
}

weft_status weft_layout_broadcast_to(weft_layout *layout, weft_dims shape) {
    EDIT("broadcast_to", weft_edit_broadcast_to(&edited, shape));
}

static bool check_no_arrays(weft_subscript subscript) {
    for (int i = 0; subscript.items && i < subscript.count; i++)
        if (subscript.items[i].kind == WEFT_INDEX_ARRAY) {
            weft_fail(WEFT_ERROR_ARGUMENT, "strides cannot express item %d of the subscript, which is an array", i);
            return false;
        }
    return true;
}

weft_status weft_layout_slice(weft_layout *layout, weft_subscript subscript) {
    const char *outer_name = weft_begin_name("slice");
    weft_layout own, narrow;
    bool succeeded = weft_read_layout(layout, INT64_MAX, &own) && check_no_arrays(subscript) &&
                     weft_slice_layout(&own, subscript, &narrow, &(int){0});
    return end_edit(outer_name, succeeded, &narrow, layout);
}

__attribute__((flatten)) weft_status weft_layout_of(const weft_array *array, weft_layout *layout) {
    if (!array || !weft_check_pointer(layout, 1, "the layout"))
        return weft_failed();
    weft_layout_whole(layout, weft_shape(array));
    return WEFT_OK;
}

static bool broadcast_arrays(const weft_array *const *arrays, size_t count, weft_array **results) {
    weft_device *device;
    if (!weft_check_arrays(arrays, count, &device) || !weft_check_pointer(results, count, "the results"))
        return false;
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {0, extents};
    for (size_t i = 0; i < count; i++)
        if (!weft_widen_shape(&shape.count, extents, weft_shape(arrays[i])))
            return false;
    for (size_t i = 0; i < count; i++)
        results[i] = weft_broadcast_to(weft_strong(arrays[i], device), shape);
    return true;
}

weft_status weft_broadcast_arrays(const weft_array *const *arrays, size_t count, weft_array **results) {
    weft_operation operation = weft_begin("broadcast_arrays");
    return weft_end_list(operation, broadcast_arrays(arrays, count, results), results, count);
}

static bool unstack(const weft_array *array, int axis, weft_array **results, size_t count) {
    if (!array || !weft_check_axis(axis, weft_rank(array), &axis) || !weft_check_pointer(results, count, "the results"))
        return false;
    if (count != (size_t)weft_extent(array, axis)) {
        weft_fail(WEFT_ERROR_ARGUMENT, "there is room for %zu results, and axis %d has extent %" PRId64, count, axis,
                  weft_extent(array, axis));
        return false;
    }
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    int64_t stride = weft_layout_remove_axis(&layout, axis);
    for (size_t i = 0; i < count; i++, layout.offset += stride)
        results[i] = weft_window(array, &layout);
    return true;
}

weft_status weft_unstack(const weft_array *array, int axis, weft_array **results, size_t count) {
    weft_operation operation = weft_begin("unstack");
    return weft_end_list(operation, unstack(array, axis, results, count), results, count);
}

static bool meshgrid(const weft_array *const *vectors, size_t count, bool cartesian, weft_array **grids) {
    weft_device *device;
    if (!weft_check_rank(count > INT64_MAX ? INT64_MAX : (int64_t)count) || !weft_check_arrays(vectors, count, &device))
        return false;
    const weft_array *lines[WEFT_MAX_RANK];
    for (size_t i = 0; i < count; i++) {
        size_t axis = cartesian && count > 1 && i < 2 ? 1 - i : i;
        lines[i] = weft_append_axes(weft_flatten(weft_strong(vectors[i], device)), (int)(count - 1 - axis));
    }
    return broadcast_arrays(lines, count, grids);
}

weft_status weft_meshgrid(const weft_array *const *vectors, size_t count, bool cartesian, weft_array **grids) {
    weft_operation operation = weft_begin("meshgrid");
    return weft_end_list(operation, meshgrid(vectors, count, cartesian, grids), grids, count);
}
