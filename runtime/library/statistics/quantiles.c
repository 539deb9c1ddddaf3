/* Quantiles, read from the sorted elements. */
#include "runtime/library/core/scaling.h"

#include "runtime/library/core/operands.h"
#include <math.h>
#include <stdlib.h>

/* The sorted lines, as (lines, length). Adds the axes that are left to `shape`. */
static weft_array *sort_lines(const weft_array *array, weft_dims axes, bool keepdims, weft_layout *shape) {
    uint32_t mask;
    if (!weft_check_ordered(array) || !weft_check_axes(axes, weft_rank(array), &mask))
        return NULL;
    int rank = weft_rank(array), kept = rank - __builtin_popcount(mask);
    if (!weft_check_rank(shape->rank + (keepdims ? rank : kept)))
        return NULL;
    int64_t order[WEFT_MAX_RANK];
    for (int axis = 0, front = 0, back = kept; axis < rank; axis++) {
        bool reduced = mask >> axis & 1;
        if (reduced && weft_extent(array, axis) == 0)
            return weft_fail_null(WEFT_ERROR_SHAPE, "a reduced axis of the shape %s is empty",
                                  weft_dims_text(weft_shape(array)).text);
        order[reduced ? back++ : front++] = axis;
        if (!reduced || keepdims)
            shape->extents[shape->rank++] = reduced ? 1 : weft_extent(array, axis);
    }
    array = weft_permute_dims(array, (weft_dims){rank, order});
    if (!array)
        return NULL;
    int64_t length = weft_size(array) ? weft_span(weft_shape(array), kept, rank) : 1;
    return weft_sort(weft_reshape(array, WEFT_DIMS(-1, length)), 1, false);
}

/* Host memory with the `q` values, to be freed. */
static double *read_fractions(const weft_array *q) {
    size_t count = (size_t)weft_size(q);
    weft_device *device = weft_device_of(q);
    double parts[2], *values = weft_allocate((count + 1) * sizeof *values);
    if (!values)
        return NULL;
    weft_dtype dtype = device ? weft_default_dtype(device, WEFT_KIND_REAL) : WEFT_F64;
    bool valid = true;
    if (weft_weak_complex(q, parts))
        values[0] = parts[0];
    else
        valid = weft_to_host(weft_astype(q, dtype), values, count * sizeof *values) == WEFT_OK;
    for (size_t i = count; valid && i-- > 0;) {
        float single;
        __builtin_memcpy(&single, (char *)values + i * sizeof single, sizeof single);
        values[i] = dtype == WEFT_F32 ? single : values[i];
        if (!(valid = values[i] >= 0 && values[i] <= 1))
            weft_fail(WEFT_ERROR_ARGUMENT, "the quantile %g is not from 0 to 1", values[i]);
    }
    if (!valid)
        free(values);
    return valid ? values : NULL;
}

/* Replaces each of `fractions` by how far its quantile lies past the element whose place is given, as (count, 1). */
static weft_array *find_places(weft_device *device, double *fractions, int64_t count, int64_t length,
                               weft_quantile_method method) {
    int64_t *places = weft_allocate((size_t)(count + 1) * sizeof *places);
    for (int64_t i = 0; places && i < count; i++) {
        double exact = fractions[i] * (double)(length - 1);
        double place = method == WEFT_QUANTILE_HIGHER    ? ceil(exact)
                       : method == WEFT_QUANTILE_NEAREST ? nearbyint(exact)
                                                         : floor(exact);
        places[i] = (int64_t)place;
        fractions[i] = method == WEFT_QUANTILE_MIDPOINT && exact > place ? 0.5 : exact - place;
    }
    weft_array *result = places ? weft_upload(device, places, WEFT_I64, WEFT_DIMS(count, 1)) : NULL;
    free(places);
    return result;
}

/* Gives the value a fraction `t` of the way from `a` to `b`. */
typedef weft_array *interpolation(const weft_array *a, const weft_array *b, const weft_array *t);

/* For a median, where `t` is 0 or 1/2. Halving the sum rounds only once, so it is right even where the two cancel. */
static weft_array *first_or_mean(const weft_array *a, const weft_array *b, const weft_array *t) {
    const weft_array *half = weft_scalar(0.5), *sum = weft_add(a, b);
    const weft_array *mean =
        weft_where(weft_isinf(sum), weft_add(weft_mul(a, half), weft_mul(b, half)), weft_mul(sum, half));
    return weft_where(weft_equal(t, weft_scalar(0)), a, mean);
}

static weft_array *read_quantiles(const weft_array *sorted, double *fractions, int64_t count,
                                  weft_quantile_method method, interpolation *between) {
    weft_device *device = weft_device_of(sorted);
    int64_t length = weft_extent(sorted, 1);
    const weft_array *line = weft_iota(device, weft_extent(sorted, 0));
    const weft_array *place = find_places(device, fractions, count, length, method);
    weft_array *result = weft_gather(sorted, (const weft_array *[]){line, place});
    bool is_real = weft_kind_of(sorted) == WEFT_KIND_REAL;
    if (method == WEFT_QUANTILE_LINEAR || method == WEFT_QUANTILE_MIDPOINT) {
        weft_dtype dtype = is_real ? weft_dtype_of(sorted) : weft_default_dtype(device, WEFT_KIND_REAL);
        weft_dtype working = weft_working_dtype(dtype);
        place = weft_minimum(weft_add(place, weft_scalar(1)), weft_scalar(length - 1));
        const weft_array *next = weft_gather(sorted, (const weft_array *[]){line, place});
        const weft_array *t = weft_upload_reals(device, fractions, working, WEFT_DIMS(count, 1));
        result = weft_cast(between(weft_cast(result, working), weft_cast(next, working), t), dtype);
    }
    const weft_array *last = weft_slice(sorted, WEFT_INDEX(WEFT_ALL, WEFT_AT(-1)));
    return is_real ? weft_where(weft_isnan(last), last, result) : result;
}

static weft_array *quantile(const weft_array *array, const weft_array *q, weft_dims axes, bool keepdims,
                            weft_quantile_method method, interpolation *between) {
    if (!array || !weft_check_ordered(q) ||
        !weft_check_choice(method, WEFT_QUANTILE_MIDPOINT, "a method for quantiles"))
        return NULL;
    weft_layout shape;
    weft_layout_whole(&shape, weft_shape(q));
    double *fractions = read_fractions(q);
    const weft_array *sorted = fractions ? sort_lines(array, axes, keepdims, &shape) : NULL;
    const weft_array *result = sorted ? read_quantiles(sorted, fractions, weft_size(q), method, between) : NULL;
    free(fractions);
    /* Stored, so that a few results do not keep the whole sorted array alive. */
    return weft_reshape(weft_stored(result), weft_layout_shape(&shape));
}

weft_array *weft_quantile(const weft_array *array, const weft_array *q, weft_dims axes, bool keepdims,
                          weft_quantile_method method) {
    weft_operation operation = weft_begin("quantile");
    return weft_end(operation, quantile(weft_strong(array, NULL), q, axes, keepdims, method, weft_lerp));
}

weft_array *weft_median(const weft_array *array, weft_dims axes, bool keepdims) {
    weft_operation operation = weft_begin("median");
    return weft_end(operation, quantile(weft_strong(array, NULL), weft_scalar(0.5), axes, keepdims,
                                        WEFT_QUANTILE_LINEAR, first_or_mean));
}
