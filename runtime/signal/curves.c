/* Samples of a function of one variable: its slope, and its values in between. */
#include "runtime/signal/windows.h"

#include <math.h>

static weft_array *gradient(const weft_array *array, int axis, double spacing) {
    if (!array || !weft_check_axis(axis, weft_rank(array), &axis))
        return NULL;
    int64_t extent = weft_extent(array, axis);
    if (extent < 2)
        return weft_fail_null(WEFT_ERROR_SHAPE, "axis %d of the shape %s has fewer than two elements", axis,
                              weft_dims_text(weft_shape(array)).text);
    if (spacing == 0 || !isfinite(spacing))
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the spacing %g is 0 or not finite", spacing);
    const weft_array *place = weft_coordinate(weft_device_of(array), weft_shape(array), axis);
    const weft_array *first = weft_equal(place, weft_scalar(0)), *last = weft_equal(place, weft_scalar(extent - 1));
    const weft_array *next = weft_where(last, array, weft_roll(array, WEFT_DIMS(-1), WEFT_DIMS(axis)));
    const weft_array *previous = weft_where(first, array, weft_roll(array, WEFT_DIMS(1), WEFT_DIMS(axis)));
    const weft_array *rise = weft_sub(weft_as_floating(next), weft_as_floating(previous));
    const weft_array *step = weft_convert(weft_scalar(spacing), weft_device_of(array),
                                          weft_part_dtype(weft_working_dtype(weft_floating_dtype(array))));
    const weft_array *run = weft_where(weft_logical_or(first, last), step, weft_add(step, step));
    return weft_cast(weft_div(rise, run), weft_floating_dtype(array));
}

weft_array *weft_gradient(const weft_array *array, int axis, double spacing) {
    weft_operation operation = weft_begin("gradient");
    return weft_end(operation, gradient(weft_strong(array, NULL), axis, spacing));
}

static weft_array *interp(const weft_array *x, const weft_array *xp, const weft_array *fp) {
    const weft_array *operands[] = {x, xp, fp};
    if (!weft_check_ordered(x) || !weft_check_ordered(xp) || !weft_promote_operands(operands, 3))
        return NULL;
    if (weft_rank(xp) != 1 || !weft_same_shape(weft_shape(xp), weft_shape(fp)) || weft_size(xp) == 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "the points need two vectors of one length, not 0, but have %s and %s",
                              weft_dims_text(weft_shape(xp)).text, weft_dims_text(weft_shape(fp)).text);
    const weft_array *last = weft_scalar(weft_size(xp) - 1);
    x = weft_real(weft_as_floating(operands[0]));
    xp = weft_real(weft_as_floating(operands[1]));
    fp = weft_as_floating(operands[2]);
    const weft_array *after = weft_stored(weft_searchsorted(xp, x, true));
    const weft_array *low = weft_maximum(weft_sub(after, weft_scalar(1)), weft_scalar(0));
    const weft_array *high = weft_minimum(after, last);
    const weft_array *x0 = weft_gather(xp, &low), *f0 = weft_gather(fp, &low), *f1 = weft_gather(fp, &high);
    const weft_array *slope = weft_div(weft_sub(f1, f0), weft_sub(weft_gather(xp, &high), x0));
    /* On a point, beyond the ends and along a level stretch, an infinity must not turn into NaN. */
    const weft_array *is_level = weft_logical_or(weft_equal(x, x0), weft_equal(f0, f1));
    const weft_array *line = weft_where(is_level, f0, weft_add(weft_mul(slope, weft_sub(x, x0)), f0));
    return weft_cast(weft_where(weft_isnan(x), x, line), weft_floating_dtype(operands[2]));
}

weft_array *weft_interp(const weft_array *x, const weft_array *xp, const weft_array *fp) {
    weft_operation operation = weft_begin("interp");
    return weft_end(operation, interp(x, xp, fp));
}
