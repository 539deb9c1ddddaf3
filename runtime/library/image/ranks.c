/* Filters that pick one element of each window. */
#include "runtime/library/core/axes.h"
#include "runtime/library/image/image.h"

/* Writes a size for each axis, and gives the elements of a window; 0 on failure. */
static int64_t read_sizes(const weft_array *image, weft_dims size, weft_border border, int64_t *sizes) {
    if (!weft_check_ordered(image) || !weft_check_border(border) ||
        !weft_check_one_or_each(size, weft_rank(image), "the size"))
        return 0;
    int64_t count = 1;
    for (int axis = 0; axis < weft_rank(image); axis++) {
        if ((sizes[axis] = weft_one_or_each(size, axis)) < 1)
            return weft_fail(WEFT_ERROR_ARGUMENT, "a filter of size %s has no elements", weft_dims_text(size).text), 0;
        if (sizes[axis] > WEFT_MAX_WINDOW / count)
            return weft_fail(WEFT_ERROR_LIMIT, "a filter of size %s has more than 2^24 elements",
                             weft_dims_text(size).text),
                   0;
        count *= sizes[axis];
    }
    return count;
}

/* A box is separable: each axis is folded by itself. */
static const weft_array *extreme_filter(const weft_array *image, weft_dims size, weft_border border, double fill,
                                        weft_fold fold) {
    int64_t sizes[WEFT_MAX_RANK], line[WEFT_MAX_RANK];
    if (!read_sizes(image = weft_strong(image, NULL), size, border, sizes))
        return NULL;
    if (weft_size(image) == 0)
        return image;
    int rank = weft_rank(image);
    image = weft_extend_around(image, sizes, false, border, fill);
    for (int axis = 0; axis < rank; axis++) {
        for (int i = 0; i < rank; i++)
            line[i] = i == axis ? sizes[i] : 1;
        if (sizes[axis] > 1)
            image = weft_fold_from(weft_windows(weft_stored(image), line, NULL, NULL), fold, rank);
    }
    return image;
}

weft_array *weft_minimum_filter(const weft_array *image, weft_dims size, weft_border border, double fill) {
    weft_operation operation = weft_begin("minimum_filter");
    return weft_end(operation, extreme_filter(image, size, border, fill, WEFT_FOLD_MIN));
}

weft_array *weft_maximum_filter(const weft_array *image, weft_dims size, weft_border border, double fill) {
    weft_operation operation = weft_begin("maximum_filter");
    return weft_end(operation, extreme_filter(image, size, border, fill, WEFT_FOLD_MAX));
}

static const weft_array *morph(const weft_array *image, const weft_array *footprint, weft_border border, double fill,
                               bool dilates) {
    image = weft_strong(image, NULL);
    footprint = weft_cast(weft_covering(footprint, image), WEFT_BOOL);
    bool is_set;
    if (!weft_check_ordered(image) || !weft_check_border(border) ||
        weft_item_bool(weft_any(weft_stored(footprint), WEFT_ALL_AXES, false), &is_set) != WEFT_OK)
        return NULL;
    if (!is_set)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the footprint is all zeros");
    if (weft_size(image) == 0)
        return image;
    const int64_t *sizes = weft_shape(footprint).values;
    const weft_array *windows =
        weft_windows(weft_extend_around(image, sizes, dilates, border, fill), sizes, NULL, NULL);
    const weft_array *taps = weft_taps(dilates ? weft_flip(footprint, WEFT_ALL_AXES) : footprint, UINT32_MAX);
    return weft_fold_from(weft_where(taps, windows, weft_extreme_value(weft_dtype_of(image), !dilates)),
                          dilates ? WEFT_FOLD_MAX : WEFT_FOLD_MIN, weft_rank(image));
}

weft_array *weft_erosion(const weft_array *image, const weft_array *footprint, weft_border border, double fill) {
    weft_operation operation = weft_begin("erosion");
    return weft_end(operation, morph(image, footprint, border, fill, false));
}

weft_array *weft_dilation(const weft_array *image, const weft_array *footprint, weft_border border, double fill) {
    weft_operation operation = weft_begin("dilation");
    return weft_end(operation, morph(image, footprint, border, fill, true));
}

static weft_array *middle_of(const weft_array *a, const weft_array *b, const weft_array *c) {
    return weft_maximum(weft_minimum(a, b), weft_minimum(weft_maximum(a, b), c));
}

/* Sort each triple. The median of nine is then that of the greatest low, the middle middle and the least high. */
static weft_array *median_by_network(const weft_array *windows, int rank, int64_t count) {
    const weft_array *taps[9], *lows[3], *middles[3], *highs[3];
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(windows));
    layout.rank = rank;
    for (layout.offset = 0; layout.offset < count; layout.offset++)
        taps[layout.offset] = weft_window(windows, &layout);
    if (count == 3)
        return middle_of(taps[0], taps[1], taps[2]);
    for (int i = 0; i < 3; i++) {
        const weft_array *low = weft_minimum(taps[i], taps[3 + i]), *high = weft_maximum(taps[i], taps[3 + i]);
        lows[i] = weft_minimum(low, taps[6 + i]);
        middles[i] = weft_maximum(low, weft_minimum(high, taps[6 + i]));
        highs[i] = weft_maximum(high, taps[6 + i]);
    }
    return middle_of(weft_maximum(weft_maximum(lows[0], lows[1]), lows[2]),
                     middle_of(middles[0], middles[1], middles[2]),
                     weft_minimum(weft_minimum(highs[0], highs[1]), highs[2]));
}

/* The median is the greatest element that at most half of the window lies below. Nothing lies below a NaN. */
static weft_array *median_by_counting(const weft_array *windows, int rank, int64_t count) {
    int taps = weft_rank(windows) - rank;
    int64_t added[WEFT_MAX_RANK];
    for (int i = 0; i < taps; i++)
        added[i] = rank + i;
    const weft_array *below =
        weft_less(weft_expand_dims(windows, (weft_dims){taps, added}), weft_append_axes(windows, taps));
    below = weft_fold_from(weft_cast(below, WEFT_U8), WEFT_FOLD_SUM, rank + taps);
    const weft_array *least = weft_extreme_value(weft_dtype_of(windows), false);
    return weft_fold_from(weft_where(weft_less_equal(below, weft_scalar(count / 2)), windows, least), WEFT_FOLD_MAX,
                          rank);
}

static const weft_array *median_filter(const weft_array *image, weft_dims size, weft_border border, double fill) {
    enum { MOST_TO_COUNT = 49 };
    int64_t sizes[WEFT_MAX_RANK] = {0}, count = read_sizes(image, size, border, sizes);
    if (count <= 1 || weft_size(image) == 0)
        return count ? image : NULL;
    weft_dtype dtype = weft_dtype_of(image);
    const weft_array *padded =
        weft_extend_around(weft_astype(image, weft_working_dtype(dtype)), sizes, false, border, fill);
    const weft_array *windows = weft_windows(padded, sizes, NULL, NULL);
    if (!windows)
        return NULL;
    return weft_cast(count == 3 || count == 9 ? median_by_network(windows, weft_rank(image), count)
                     : count <= MOST_TO_COUNT ? median_by_counting(windows, weft_rank(image), count)
                                              : weft_long_median(padded, weft_shape(image), sizes),
                     dtype);
}

weft_array *weft_median_filter(const weft_array *image, weft_dims size, weft_border border, double fill) {
    weft_operation operation = weft_begin("median_filter");
    return weft_end(operation, median_filter(weft_strong(image, NULL), size, border, fill));
}
