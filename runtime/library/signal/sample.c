/* Splines of order 0, 1 and 3. Every sample is a weighted sum of order + 1 taps along each axis, in one fused program
 * over the axes (taps..., outer, coordinates..., inner). */
#include "runtime/library/signal/sample.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/scaling.h"
#include <math.h>

/* Constant and nearest borders are stored this far out before a cubic spline is fitted, as in SciPy. */
enum { SPLINE_MARGIN = 12 };

bool weft_check_sampling(weft_sampling how) {
    bool known = how.order == WEFT_INTERPOLATE_NEAREST || how.order == WEFT_INTERPOLATE_LINEAR ||
                 how.order == WEFT_INTERPOLATE_CUBIC;
    if (!known)
        weft_fail(WEFT_ERROR_ARGUMENT, "the order of interpolation is %d, not 0, 1 or 3", (int)how.order);
    return known && weft_check_border(how.border);
}

weft_dtype weft_sampled_dtype(const weft_array *array, weft_sampling how) {
    return how.order == WEFT_INTERPOLATE_NEAREST ? weft_dtype_of(array) : weft_floating_dtype(array);
}

static bool is_periodic(weft_border border) {
    return border == WEFT_BORDER_MIRROR || border == WEFT_BORDER_REFLECT || border == WEFT_BORDER_WRAP;
}

/* The coefficients of the cubic B-spline through the samples. The usual recursive filter has the impulse response
 * sqrt(3) z^|k| with z = sqrt(3) - 2, which falls below rounding so soon that it can be a convolution. */
static const weft_array *fit_spline(const weft_array *array, int axis, weft_border border) {
    enum { SINGLE_REACH = 14, DOUBLE_REACH = 29 };
    int reach = weft_needs_f64(weft_dtype_of(array)) ? DOUBLE_REACH : SINGLE_REACH;
    double weights[2 * DOUBLE_REACH + 1];
    for (int k = 0; k <= reach; k++)
        weights[reach + k] = weights[reach - k] = sqrt(3) * pow(sqrt(3) - 2, k);
    border = is_periodic(border) ? border : border == WEFT_BORDER_NEAREST ? WEFT_BORDER_REFLECT : WEFT_BORDER_MIRROR;
    return weft_filter_axis(array, axis, weights, 2 * reach + 1, border, 0);
}

static weft_array *clamp(const weft_array *x, double low, double high) {
    return weft_minimum(weft_maximum(x, weft_scalar(low)), weft_scalar(high));
}

/* The element that the whole real number `place` stands for. Reals divide in vectors, which integers do not. */
static weft_array *source_of(const weft_array *place, double extent, weft_border border) {
    if (is_periodic(border)) {
        double period = border == WEFT_BORDER_WRAP      ? extent
                        : border == WEFT_BORDER_REFLECT ? 2 * extent
                                                        : fmax(2 * extent - 2, 1);
        place = weft_sub(place, weft_mul(weft_floor(weft_div(place, weft_scalar(period))), weft_scalar(period)));
        if (border != WEFT_BORDER_WRAP)
            place = weft_minimum(place, weft_sub(weft_scalar(period - (border == WEFT_BORDER_REFLECT)), place));
    }
    return weft_cast(clamp(place, 0, extent - 1), WEFT_I64);
}

static weft_array *cube(const weft_array *x) { return weft_mul(weft_square(x), x); }

static weft_array *weight_at(const weft_array *distance, weft_interpolation order) {
    weft_array *near = weft_sub(weft_scalar(1), distance);
    if (order == WEFT_INTERPOLATE_LINEAR)
        return near;
    const weft_array *inner = weft_mul(weft_scalar(4), cube(weft_maximum(near, weft_scalar(0))));
    return weft_div(weft_sub(cube(weft_sub(weft_scalar(2), distance)), inner), weft_scalar(6));
}

static weft_array *lies_within(const weft_array *x, double extent) {
    return weft_logical_and(weft_greater_equal(x, weft_scalar(0)), weft_less_equal(x, weft_scalar(extent - 1)));
}

/* `array` is (outer, sampled..., inner), and `rank` that of the coordinates. */
static weft_array *sum_taps(const weft_array *array, const weft_array *const *coordinates, int rank, int margin,
                            weft_sampling how) {
    weft_device *device = weft_device_of(array);
    int count = weft_rank(array) - 2;
    const weft_array *sources[WEFT_MAX_SAMPLED_AXES + 2], *weight = NULL, *inside = NULL;
    sources[0] = weft_append_axes(weft_iota(device, weft_extent(array, 0)), rank + 1);
    sources[count + 1] = weft_iota(device, weft_extent(array, -1));
    for (int i = 0; i < count; i++) {
        double extent = (double)weft_extent(array, 1 + i);
        const weft_array *x = weft_append_axes(coordinates[i], 1), *place;
        if (extent > 1 << 23)
            x = weft_cast(x, weft_default_dtype(device, WEFT_KIND_REAL));
        if (margin)
            x = weft_add(x, weft_scalar(margin));
        if (!is_periodic(how.border))
            x = clamp(x, -2, extent + 1);
        if (how.order == WEFT_INTERPOLATE_NEAREST) {
            place = weft_floor(weft_add(x, weft_scalar(0.5)));
        } else {
            const weft_array *tap = weft_sub(weft_iota(device, how.order + 1), weft_scalar((int)how.order / 2));
            place = weft_add(weft_floor(x), weft_append_axes(weft_cast(tap, weft_dtype_of(x)), count - i + rank + 1));
            const weft_array *distance = weft_cast(weft_abs(weft_sub(x, place)), weft_part_dtype(weft_dtype_of(array)));
            weight = i ? weft_mul(weight, weight_at(distance, how.order)) : weight_at(distance, how.order);
        }
        sources[1 + i] = source_of(place, extent, how.border == WEFT_BORDER_CONSTANT ? WEFT_BORDER_MIRROR : how.border);
        if (how.border == WEFT_BORDER_CONSTANT || how.border == WEFT_BORDER_GRID_CONSTANT) {
            const weft_array *within = lies_within(how.border == WEFT_BORDER_CONSTANT ? x : place, extent);
            inside = i ? weft_logical_and(inside, within) : within;
        }
    }
    const weft_array *fill = weft_convert(weft_scalar(how.fill), device, weft_dtype_of(array));
    weft_array *values = weft_gather(weft_stored(array), sources);
    if (how.border == WEFT_BORDER_GRID_CONSTANT)
        values = weft_where(inside, values, fill);
    if (how.order != WEFT_INTERPOLATE_NEAREST) {
        /* On a grid line some taps have no weight, and must not bring in a NaN or an infinity. */
        values = weft_where(weft_equal(weight, weft_scalar(0)), weft_scalar(0), weft_times(weight, values));
        values = weft_fold_parts(values, WEFT_FOLD_SUM, weft_first_axes(count));
    }
    return how.border == WEFT_BORDER_CONSTANT ? weft_where(inside, values, fill) : values;
}

/* The spline passes through the samples, so at a grid point it is the sample. Reading that directly keeps out the NaN
 * or the rounding error that a large neighbour leaves in the coefficients. */
static weft_array *sample_spline(const weft_array *array, const weft_array *const *coordinates, int rank,
                                 weft_sampling how) {
    int margin = !is_periodic(how.border) && how.border != WEFT_BORDER_CONSTANT ? SPLINE_MARGIN : 0;
    int count = weft_rank(array) - 2;
    int64_t margins[WEFT_MAX_SAMPLED_AXES + 2] = {0};
    const weft_array *on_grid = weft_scalar_bool(true);
    for (int i = 0; i < count; i++) {
        margins[1 + i] = margin;
        on_grid =
            weft_logical_and(on_grid, weft_equal(weft_sub(coordinates[i], weft_floor(coordinates[i])), weft_scalar(0)));
    }
    const weft_array *spline = margin ? weft_extend(array, margins, margins, how.border, how.fill) : array;
    for (int i = 0; i < count; i++)
        spline = fit_spline(spline, 1 + i, how.border);
    if (!spline)
        return NULL;
    weft_sampling nearest = {WEFT_INTERPOLATE_NEAREST, how.border, how.fill};
    return weft_where(weft_append_axes(on_grid, 1), sum_taps(array, coordinates, rank, 0, nearest),
                      sum_taps(spline, coordinates, rank, margin, how));
}

weft_array *weft_sample(const weft_array *array, int first, int count, const weft_array *const *coordinates,
                        weft_sampling how) {
    int rank = 0;
    int64_t places[WEFT_MAX_RANK], extents[WEFT_MAX_RANK], blocks[WEFT_MAX_SAMPLED_AXES + 2];
    for (int i = 0; i < count; i++)
        if (!coordinates[i] || !weft_widen_shape(&rank, places, weft_shape(coordinates[i])))
            return NULL;
    weft_dims own = weft_shape(array), shape = {own.count - count + rank, extents};
    if (!array || !weft_check_rank(shape.count))
        return NULL;
    for (int axis = 0; axis < shape.count; axis++)
        extents[axis] = axis < first          ? own.values[axis]
                        : axis < first + rank ? places[axis - first]
                                              : own.values[axis - rank + count];
    if (!weft_check_shape(shape))
        return NULL;
    if (weft_is_empty_shape(shape))
        return weft_uninitialized(weft_device_of(array), weft_sampled_dtype(array, how), shape);
    if (weft_size(array) == 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "the shape %s has no elements to interpolate",
                              weft_dims_text(own).text);

    blocks[0] = weft_span(own, 0, first);
    blocks[count + 1] = weft_span(own, first + count, own.count);
    for (int i = 0; i < count; i++)
        blocks[1 + i] = own.values[first + i];
    if (how.order != WEFT_INTERPOLATE_NEAREST)
        array = weft_as_floating(array);
    if (!(array = weft_reshape(array, (weft_dims){count + 2, blocks})))
        return NULL;
    return weft_reshape(how.order == WEFT_INTERPOLATE_CUBIC ? sample_spline(array, coordinates, rank, how)
                                                            : sum_taps(array, coordinates, rank, 0, how),
                        shape);
}

static weft_array *map_coordinates(const weft_array *array, const weft_array *const *coordinates, size_t count,
                                   weft_sampling how) {
    weft_device *device;
    if (!array || !weft_check_arrays(coordinates, count, &device) || !weft_check_sampling(how))
        return NULL;
    if (count < 1 || count > WEFT_MAX_SAMPLED_AXES || count > (size_t)weft_rank(array))
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "there are %zu coordinates, not from 1 to %d, for the shape %s",
                              count,
                              weft_rank(array) < WEFT_MAX_SAMPLED_AXES ? weft_rank(array) : WEFT_MAX_SAMPLED_AXES,
                              weft_dims_text(weft_shape(array)).text);
    const weft_array *reals[WEFT_MAX_SAMPLED_AXES] = {NULL};
    for (size_t i = 0; i < count; i++) {
        if (!weft_check_ordered(coordinates[i]))
            return NULL;
        reals[i] = weft_as_floating(weft_placed(coordinates[i], weft_device_of(array)));
    }
    return weft_cast(weft_sample(array, 0, (int)count, reals, how), weft_sampled_dtype(array, how));
}

weft_array *weft_map_coordinates(const weft_array *array, const weft_array *const *coordinates, size_t count,
                                 weft_interpolation order, weft_border border, double fill) {
    weft_operation operation = weft_begin("map_coordinates");
    return weft_end(operation, map_coordinates(array, coordinates, count, (weft_sampling){order, border, fill}));
}
