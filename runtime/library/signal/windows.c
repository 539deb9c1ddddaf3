#include "runtime/library/signal/windows.h"
#include "runtime/library/core/axes.h"

weft_dtype weft_floating_dtype(const weft_array *array) {
    weft_dtype dtype = weft_dtype_of(array);
    if (!array || weft_dtype_kind(dtype) >= WEFT_KIND_REAL)
        return dtype;
    return weft_dtype_size(dtype) <= 2 ? WEFT_F32 : weft_default_dtype(weft_device_of(array), WEFT_KIND_REAL);
}

weft_array *weft_as_floating(const weft_array *array) {
    return weft_cast(array, weft_working_dtype(weft_floating_dtype(array)));
}

bool weft_check_border(weft_border border) { return weft_check_choice(border, WEFT_BORDER_GRID_CONSTANT, "a border"); }

bool weft_check_filter(const weft_array *filter) {
    if (weft_size(filter) == 0)
        weft_fail(WEFT_ERROR_SHAPE, "a filter of shape %s has no elements", weft_dims_text(weft_shape(filter)).text);
    return weft_size(filter) > 0;
}

const weft_array *weft_extend(const weft_array *array, const int64_t *before, const int64_t *after, weft_border border,
                              double fill) {
    static const weft_pad_mode modes[] = {
        [WEFT_BORDER_CONSTANT] = WEFT_PAD_CONSTANT, [WEFT_BORDER_NEAREST] = WEFT_PAD_EDGE,
        [WEFT_BORDER_MIRROR] = WEFT_PAD_REFLECT,    [WEFT_BORDER_REFLECT] = WEFT_PAD_SYMMETRIC,
        [WEFT_BORDER_WRAP] = WEFT_PAD_WRAP,         [WEFT_BORDER_GRID_CONSTANT] = WEFT_PAD_CONSTANT};
    if (!array)
        return NULL;
    int rank = weft_rank(array);
    int64_t front[WEFT_MAX_RANK], back[WEFT_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        front[axis] = before[axis] > 0 ? before[axis] : 0;
        back[axis] = after[axis] > 0 ? after[axis] : 0;
    }
    array = weft_pad(array, (weft_dims){rank, front}, (weft_dims){rank, back}, modes[border], weft_scalar_real(fill));
    for (int axis = 0; array && axis < rank; axis++) {
        int64_t skipped = front[axis] - before[axis], dropped = back[axis] - after[axis];
        if (skipped || dropped)
            array = weft_narrow(array, axis, skipped, weft_extent(array, axis) - skipped - dropped);
    }
    return weft_stored(array);
}

const weft_array *weft_extend_around(const weft_array *array, const int64_t *sizes, bool mirrored, weft_border border,
                                     double fill) {
    int64_t before[WEFT_MAX_RANK] = {0}, after[WEFT_MAX_RANK] = {0};
    for (int axis = 0; axis < weft_rank(array); axis++) {
        before[axis] = (sizes[axis] - mirrored) / 2;
        after[axis] = sizes[axis] - 1 - before[axis];
    }
    return weft_extend(array, before, after, border, fill);
}

static bool add_axis(weft_layout *layout, int64_t extent, int64_t stride) {
    if (extent == 1)
        return true;
    if (!weft_check_rank(layout->rank + 1))
        return false;
    layout->extents[layout->rank] = extent;
    layout->strides[layout->rank++] = stride;
    return true;
}

weft_array *weft_windows(const weft_array *array, const int64_t *sizes, const int64_t *steps, const int64_t *gaps) {
    if (!array)
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    for (int axis = 0; axis < weft_rank(array); axis++) {
        int64_t step = steps ? steps[axis] : 1, gap = gaps && sizes[axis] > 1 ? gaps[axis] : 1;
        if (!add_axis(&layout, sizes[axis], layout.strides[axis] * gap))
            return NULL;
        layout.extents[axis] = (layout.extents[axis] - (sizes[axis] - 1) * gap - 1) / step + 1;
        layout.strides[axis] *= layout.extents[axis] > 1 ? step : 0;
    }
    return weft_check_shape(weft_layout_shape(&layout)) ? weft_window(array, &layout) : NULL;
}

weft_array *weft_windows_for(const weft_array *array, const weft_array *filter, uint32_t mask) {
    if (!array || !filter)
        return NULL;
    int64_t sizes[WEFT_MAX_RANK] = {0};
    for (int axis = 0; axis < weft_rank(array); axis++)
        sizes[axis] = mask >> axis & 1 ? weft_extent(filter, axis) : 1;
    return weft_windows(array, sizes, NULL, NULL);
}

weft_array *weft_taps(const weft_array *filter, uint32_t mask) {
    if (!weft_stored(filter))
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(filter));
    for (int axis = 0; axis < weft_rank(filter); axis++) {
        if (!(mask >> axis & 1))
            continue;
        if (!add_axis(&layout, layout.extents[axis], layout.strides[axis]))
            return NULL;
        layout.extents[axis] = 1;
    }
    return weft_window(filter, &layout);
}

weft_array *weft_fold_from(const weft_array *array, weft_fold fold, int first) {
    if (!array)
        return NULL;
    /* A short row of the window gets a loop of its own, which a compiler can unroll. */
    enum { SHORTEST_ROW = 3, LONGEST_ROW = 16 };
    int last = weft_rank(array) - 1;
    if (last > first && weft_extent(array, last) >= SHORTEST_ROW && weft_extent(array, last) <= LONGEST_ROW)
        array = weft_fold_parts(array, fold, UINT32_C(1) << last);
    return array ? weft_fold_parts(array, fold, weft_first_axes(weft_rank(array)) & ~weft_first_axes(first)) : NULL;
}

weft_array *weft_slide(const weft_array *array, const weft_array *filter, uint32_t mask) {
    const weft_array *terms = weft_mul(weft_windows_for(array, filter, mask), weft_taps(filter, mask));
    return weft_fold_from(terms, WEFT_FOLD_SUM, weft_rank(array));
}

const weft_array *weft_filter_axis(const weft_array *array, int axis, const double *weights, int64_t count,
                                   weft_border border, double fill) {
    if (weft_size(array) <= 0)
        return array;
    int64_t sizes[WEFT_MAX_RANK] = {0};
    for (int i = 0; i < weft_rank(array); i++)
        sizes[i] = i == axis ? count : 1;
    const weft_array *filter = weft_upload_reals(weft_device_of(array), weights, weft_part_dtype(weft_dtype_of(array)),
                                                 (weft_dims){weft_rank(array), sizes});
    return weft_slide(weft_extend_around(array, sizes, false, border, fill), filter, UINT32_C(1) << axis);
}
