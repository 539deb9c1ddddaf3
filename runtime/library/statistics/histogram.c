/* Histograms. A program gives each element the number of its bin, or one past the last, and those are counted. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/exact.h"
#include "runtime/library/statistics/count.h"

#include <float.h>
#include <math.h>
#include <weft/call_signal.h>

static weft_dtype narrowest_for(int64_t largest) {
    return largest <= UINT8_MAX    ? WEFT_U8
           : largest <= UINT16_MAX ? WEFT_U16
           : largest <= UINT32_MAX ? WEFT_U32
                                   : WEFT_I64;
}

static weft_array *count_by_sorting(const weft_array *numbers, int64_t bins) {
    const weft_array *bounds = weft_cast(weft_iota(weft_device_of(numbers), bins + 1), narrowest_for(bins));
    return weft_diff(weft_searchsorted(weft_sort(numbers, 0, false), bounds, false), 0, 1);
}

weft_array *weft_count_bins(const weft_array *numbers, int64_t bins) {
    enum { LEAST_RUN = 16384, MOST_PARTS = 1024 };
    if (!numbers || !weft_check_shape(WEFT_DIMS(bins)))
        return NULL;
    weft_device *device = weft_device_of(numbers);
    int64_t length = weft_size(numbers);
    if (length == 0 || bins == 0)
        return weft_filled(device, 0, WEFT_I64, WEFT_DIMS(bins));
    weft_dtype dtype = weft_dtype_of(numbers);
    if (dtype != WEFT_U8 && dtype != WEFT_U16)
        dtype = narrowest_for(bins);
    numbers = weft_flatten(weft_astype(numbers, dtype));
    int64_t parts = length / (bins > LEAST_RUN / 4 ? 4 * bins : LEAST_RUN) + 1;
    parts = parts < MOST_PARTS ? parts : MOST_PARTS;
    if (dtype != WEFT_I64 && length / parts < UINT32_MAX) {
        weft_array *counts = weft_uninitialized(device, WEFT_U32, WEFT_DIMS(parts, bins));
        weft_status status =
            weft_offer_call(WEFT_CALL_OPTIONAL, WEFT_CALL_COUNT, &numbers, 1, &counts, 1, WEFT_NO_DIMS);
        if (status != WEFT_ERROR_UNSUPPORTED)
            return status == WEFT_OK ? weft_fold_axes(weft_astype(counts, WEFT_I64), WEFT_FOLD_SUM, 1, false) : NULL;
    }
    return numbers ? count_by_sorting(numbers, bins) : NULL;
}

static weft_array *sum_bins(const weft_array *numbers, const weft_array *weights, int64_t bins) {
    int64_t each;
    if (!numbers || !weights)
        return NULL;
    if (weft_weak_integer(weights, &each))
        return each == 1 ? weft_count_bins(numbers, bins) : weft_mul(weft_count_bins(numbers, bins), weights);
    weights = weft_broadcast_to(weft_placed(weights, weft_device_of(numbers)), weft_shape(numbers));
    weft_dtype dtype = weft_dtype_of(weft_sum(weights, WEFT_NO_DIMS, false));
    if (dtype == WEFT_AUTO || !weft_check_shape(WEFT_DIMS(bins)))
        return NULL;
    const weft_array *zeros = weft_filled(weft_device_of(numbers), 0, dtype, WEFT_DIMS(bins + 1));
    return weft_narrow(weft_scatter_add(zeros, weft_flatten(numbers), weft_flatten(weights), 0), 0, 0, bins);
}

/* Writes two scalars of one type to the host. */
static bool read_pair(const weft_array *first, const weft_array *second, void *pair) {
    const weft_array *both[] = {first, second};
    return weft_eval_many(both, 2) == WEFT_OK &&
           weft_to_host(weft_stack(both, 2, 0), pair, 2 * weft_dtype_size(weft_dtype_of(first))) == WEFT_OK;
}

static weft_array *bincount(const weft_array *array, const weft_array *weights, int64_t minlength) {
    if (!array || !weights)
        return NULL;
    if (weft_kind_of(array) >= WEFT_KIND_REAL)
        return weft_fail_null(WEFT_ERROR_TYPE, "it counts integers, not %s", weft_dtype_name(weft_dtype_of(array)));
    int64_t ends[2] = {0, -1};
    if (minlength < 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "minlength is %" PRId64 ", which is negative", minlength);
    if (weft_size(array) > 0 &&
        !(weft_stored(array) && read_pair(weft_cast(weft_min(array, WEFT_ALL_AXES, false), WEFT_I64),
                                          weft_cast(weft_max(array, WEFT_ALL_AXES, false), WEFT_I64), ends)))
        return NULL;
    if (ends[0] < 0 && weft_kind_of(array) == WEFT_KIND_SIGNED)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the element %" PRId64 " is negative", ends[0]);
    if (weft_size(array) > 0 && (ends[1] < 0 || ends[1] == INT64_MAX))
        return weft_fail_null(WEFT_ERROR_LIMIT, "the result would have 2^63 or more elements");
    if (weft_dtype_of(array) == WEFT_BOOL)
        array = weft_astype(array, WEFT_U8);
    return sum_bins(array, weights, ends[1] < minlength ? minlength : ends[1] + 1);
}

weft_array *weft_bincount(const weft_array *array, const weft_array *weights, int64_t minlength) {
    weft_operation operation = weft_begin("bincount");
    return weft_end(operation, bincount(weft_strong(array, NULL), weights, minlength));
}

/* Equal bins. Edges are computed in `wide` and rounded to `dtype`, just as NumPy does, since an element on an edge has
 * to land on the same side. */
typedef struct equal_bins {
    double low, high, step;
    double scale; /* 2 if the ends are further apart than the largest number, and `step` is then half a bin; else 1 */
    int64_t bins;
    weft_dtype dtype, wide;
    bool are_wide; /* a bin is so much wider than rounding that arithmetic in `dtype` finds the nearest edge */
} equal_bins;

/* The least or the greatest element as the real `dtype`. An integer is rounded outward, so that the range holds it. */
static const weft_array *end_of(const weft_array *array, weft_dtype dtype, bool largest) {
    const weft_array *end = (largest ? weft_max : weft_min)(array, WEFT_ALL_AXES, false);
    if (weft_holds_integers(dtype, weft_dtype_of(array)))
        return weft_cast(end, dtype);
    weft_converted near = weft_convert_nearby(end, dtype);
    return weft_where(largest ? near.was_above : near.was_below,
                      weft_nextafter(near.values, weft_scalar(largest ? INFINITY : -INFINITY)), near.values);
}

static bool choose_edges(equal_bins *r, const weft_array *array) {
    bool own_range = isnan(r->low) && isnan(r->high);
    r->wide = weft_default_dtype(weft_device_of(array), WEFT_KIND_REAL);
    r->dtype = weft_kind_of(array) == WEFT_KIND_REAL ? weft_working_dtype(weft_dtype_of(array)) : r->wide;
    if (own_range) {
        union {
            float f32[2];
            double f64[2];
        } ends = {.f64 = {0, 0}};
        if (weft_size(array) > 0 &&
            !(weft_stored(array) && read_pair(end_of(array, r->dtype, false), end_of(array, r->dtype, true), &ends)))
            return false;
        r->low = weft_size(array) == 0 ? 0 : r->dtype == WEFT_F32 ? ends.f32[0] : ends.f64[0];
        r->high = weft_size(array) == 0 ? 1 : r->dtype == WEFT_F32 ? ends.f32[1] : ends.f64[1];
        r->wide = weft_size(array) == 0 ? r->wide : r->dtype;
    }
    if (!(r->low <= r->high && isfinite(r->low) && isfinite(r->high)) || r->bins < 1) {
        weft_fail(WEFT_ERROR_ARGUMENT, "there must be a bin and a finite range, not %" PRId64 " bins from %g to %g",
                  r->bins, r->low, r->high);
        return false;
    }
    if (r->low == r->high) {
        r->low -= 0.5;
        r->high += 0.5;
    }
    double farthest = fmax(fabs(r->low), fabs(r->high));
    r->dtype = farthest > FLT_MAX ? r->wide : r->dtype;
    r->scale = r->high - r->low > (r->wide == WEFT_F32 ? FLT_MAX : DBL_MAX) / (1 + 0x1p-20) ? 2 : 1;
    double low = r->low / r->scale, high = r->high / r->scale;
    r->step = r->wide == WEFT_F32 ? ((float)high - (float)low) / (float)r->bins : (high - low) / r->bins;
    double largest = r->dtype == WEFT_F32 ? FLT_MAX : DBL_MAX, top = farthest == largest ? farthest / 2 : farthest;
    double spacing = r->dtype == WEFT_F32 ? nextafterf(top, INFINITY) - (float)top : nextafter(top, INFINITY) - top;
    bool rounds_elements = !weft_holds_integers(r->dtype, weft_dtype_of(array)) && spacing > 1;
    r->are_wide = r->step >= 16 * spacing && r->scale == 1 && r->high - r->low < largest && 1 / r->step < largest &&
                  !rounds_elements;
    if (r->step >= spacing / 2 && isfinite(r->step))
        return weft_check_shape(WEFT_DIMS(r->bins + 1));
    weft_fail(WEFT_ERROR_LIMIT, "%s cannot tell %" PRId64 " bins from %g to %g apart", weft_dtype_name(r->dtype),
              r->bins, r->low, r->high);
    return false;
}

static weft_array *edge_at(const equal_bins *r, const weft_array *number) {
    const weft_array *edge =
        weft_add(weft_mul(weft_cast(number, r->wide), weft_scalar(r->step)), weft_scalar(r->low / r->scale));
    return weft_cast(r->scale == 1 ? edge : weft_mul(edge, weft_scalar(r->scale)), r->dtype);
}

/* The nearest edge is found within rounding, and one exact comparison with it settles the side. */
static weft_array *bin_numbers(const equal_bins *r, const weft_array *array) {
    const weft_array *x = weft_astype(array, r->dtype);
    const weft_array *steps = weft_mul(weft_sub(x, weft_scalar(r->low)), weft_scalar(1 / r->step));
    const weft_array *nearest = weft_minimum(weft_round(steps), weft_scalar(r->bins - 1));
    const weft_array *number =
        weft_sub(weft_cast(nearest, r->bins < INT32_MAX ? WEFT_I32 : WEFT_I64), weft_less(x, edge_at(r, nearest)));
    const weft_array *inside =
        weft_logical_and(weft_greater_equal(x, weft_scalar(r->low)), weft_less_equal(x, weft_scalar(r->high)));
    return weft_where(inside, number, weft_scalar(r->bins));
}

static weft_array *search_bins(const weft_array *array, const weft_array *edges, int64_t bins) {
    const weft_array *after = weft_searchsorted(weft_narrow(edges, 0, 0, bins), array, true);
    const weft_array *inside = weft_logical_and(
        weft_greater(after, weft_scalar(0)), weft_exact_less_equal(array, weft_slice(edges, WEFT_INDEX(WEFT_AT(-1)))));
    return weft_where(inside, weft_sub(after, weft_scalar(1)), weft_scalar(bins));
}

/* A histogram for each place on the axes outside `mask`. They lie end to end, each with its bin for what is left out.
 */
static weft_array *sum_bins_along(const weft_array *numbers, const weft_array *weights, int64_t bins, uint32_t mask) {
    int rank = weft_rank(numbers), kept = 0;
    if (!numbers || mask == weft_first_axes(rank))
        return sum_bins(numbers, weights, bins);
    int64_t spread[WEFT_MAX_RANK], extents[WEFT_MAX_RANK + 1];
    for (int axis = 0; axis < rank; axis++) {
        spread[axis] = mask >> axis & 1 ? 1 : weft_extent(numbers, axis);
        if (!(mask >> axis & 1))
            extents[kept++] = spread[axis];
    }
    extents[kept] = bins + 1;
    weft_dims shape = {kept + 1, extents};
    if (!weft_check_shape(shape))
        return NULL;
    int64_t count = weft_span(shape, 0, kept);
    const weft_array *which = weft_reshape(weft_iota(weft_device_of(numbers), count), (weft_dims){rank, spread});
    numbers = weft_add(weft_mul(which, weft_scalar(bins + 1)), numbers);
    return weft_narrow(weft_reshape(sum_bins(numbers, weights, count * (bins + 1)), shape), kept, 0, bins);
}

weft_status weft_histogram_along(const weft_array *array, const weft_array *weights, weft_dims axes, int64_t bins,
                                 double low, double high, weft_array **sums, weft_array **edges) {
    weft_operation operation = weft_begin("histogram");
    weft_array *results[2] = {NULL, NULL};
    equal_bins r = {.low = low, .high = high, .bins = bins};
    uint32_t mask;
    array = weft_strong(array, NULL);
    if (weights && weft_check_ordered(array) && weft_check_axes(axes, weft_rank(array), &mask) &&
        choose_edges(&r, array)) {
        const weft_array *numbers = weft_iota(weft_device_of(array), bins + 1);
        results[1] = weft_where(weft_equal(numbers, weft_scalar(bins)), weft_scalar(r.high), edge_at(&r, numbers));
        numbers = r.are_wide ? bin_numbers(&r, array) : search_bins(array, results[1], bins);
        results[0] = sum_bins_along(numbers, weights, bins, mask);
    }
    return weft_end_each(operation, results, (weft_array * *[]){sums, edges}, 2);
}

weft_status weft_histogram(const weft_array *array, const weft_array *weights, int64_t bins, double low, double high,
                           weft_array **sums, weft_array **edges) {
    return weft_histogram_along(array, weights, WEFT_ALL_AXES, bins, low, high, sums, edges);
}

static weft_array *histogram_between(const weft_array *array, const weft_array *weights, const weft_array *edges) {
    if (!weights || !weft_check_ordered(array) || !weft_check_ordered(edges) ||
        !weft_check_rank_is(edges, 1, "the edges"))
        return NULL;
    int64_t bins = weft_size(edges) - 1;
    bool ascends = false;
    if (bins > 0) {
        const weft_array *steps = weft_less_equal(weft_narrow(edges, 0, 0, bins), weft_narrow(edges, 0, 1, bins));
        if (weft_item_bool(weft_all(steps, WEFT_ALL_AXES, false), &ascends) != WEFT_OK)
            return NULL;
    }
    if (!ascends)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "there must be two or more edges, in ascending order");
    /* An integer that promotion rounds lies beyond small real edges either way, and a search in one type is faster. */
    if (weft_kind_of(edges) == WEFT_KIND_REAL && !weft_promotion_is_exact(array, edges)) {
        weft_dtype dtype = weft_result_type((const weft_array *[]){array, edges}, 2);
        const weft_array *limit = weft_scalar(ldexp(1, weft_precision(dtype)));
        bool are_small;
        if (weft_item_bool(weft_all(weft_less(weft_abs(edges), limit), WEFT_ALL_AXES, false), &are_small) != WEFT_OK)
            return NULL;
        array = are_small ? weft_convert(array, weft_device_of(edges), dtype) : array;
    }
    return sum_bins(search_bins(array, edges, bins), weights, bins);
}

weft_array *weft_histogram_between(const weft_array *array, const weft_array *weights, const weft_array *edges) {
    weft_operation operation = weft_begin("histogram");
    return weft_end(operation, histogram_between(array, weights, edges));
}
