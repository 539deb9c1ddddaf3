/* Samples of a function of one variable: its slope, and its values in between. */
#include "runtime/library/core/exact.h"
#include "runtime/library/core/scaling.h"
#include "runtime/library/signal/windows.h"

#include "runtime/library/core/axes.h"
#include <float.h>
#include <math.h>

/* (next - previous) / (ahead - behind), for the parts of complex samples one at a time. */
static weft_array *slope_of(const weft_array *next, const weft_array *previous, const weft_array *ahead,
                            const weft_array *behind) {
    weft_dtype dtype = weft_dtype_of(ahead);
    if (!next || !previous || !ahead)
        return NULL;
    if (weft_kind_of(next) == WEFT_KIND_COMPLEX)
        return weft_make_complex(slope_of(weft_real(next), weft_real(previous), ahead, behind),
                                 slope_of(weft_imag(next), weft_imag(previous), ahead, behind));
    if (!weft_holds_integers(dtype, weft_dtype_of(next)))
        return weft_div(weft_integer_difference(next, previous, dtype), weft_sub(ahead, behind));
    return weft_difference_quotient(weft_cast(next, dtype), weft_cast(previous, dtype), ahead, behind);
}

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
    const weft_array *step = weft_convert(weft_scalar(spacing), weft_device_of(array),
                                          weft_part_dtype(weft_working_dtype(weft_floating_dtype(array))));
    const weft_array *behind = weft_where(weft_logical_or(first, last), weft_scalar(0), weft_negative(step));
    return weft_cast(slope_of(next, previous, step, behind), weft_floating_dtype(array));
}

weft_array *weft_gradient(const weft_array *array, int axis, double spacing) {
    weft_operation operation = weft_begin("gradient");
    return weft_end(operation, gradient(weft_strong(array, NULL), axis, spacing));
}

/* The real line through (x0, f0) and (x1, f1), at an x from x0 up to x1. NumPy's formula serves where the slope is a
 * normal number and the result is finite. Elsewhere the fraction of the way does, which is 1 from an infinite start. */
static weft_array *line_at(const weft_array *x, const weft_array *x0, const weft_array *x1, const weft_array *f0,
                           const weft_array *f1) {
    const weft_array *slope = weft_div(weft_sub(f1, f0), weft_sub(x1, x0));
    const weft_array *plain = weft_add(weft_mul(slope, weft_sub(x, x0)), f0);
    const weft_array *least = weft_scalar(weft_dtype_of(x) == WEFT_F32 ? FLT_MIN : DBL_MIN);
    const weft_array *is_sound = weft_logical_and(weft_isfinite(plain), weft_greater_equal(weft_abs(slope), least));
    const weft_array *from_infinity = weft_logical_and(weft_isinf(x0), weft_isfinite(x1));
    const weft_array *fraction = weft_where(from_infinity, weft_scalar(1), weft_difference_quotient(x, x0, x1, x0));
    /* On a point, beyond the ends and along a level stretch, an infinity must not turn into NaN. */
    const weft_array *is_level = weft_logical_or(weft_equal(x, x0), weft_equal(f0, f1));
    const weft_array *line = weft_where(is_level, f0, weft_where(is_sound, plain, weft_lerp(f0, f1, fraction)));
    return weft_where(weft_isnan(x), x, line);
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
    const weft_array *x0 = weft_gather(xp, &low), *x1 = weft_gather(xp, &high);
    const weft_array *f0 = weft_gather(fp, &low), *f1 = weft_gather(fp, &high);
    const weft_array *line = line_at(x, x0, x1, weft_real(f0), weft_real(f1));
    if (weft_is_complex(weft_dtype_of(fp)))
        line = weft_make_complex(line, line_at(x, x0, x1, weft_imag(f0), weft_imag(f1)));
    return weft_cast(line, weft_floating_dtype(operands[2]));
}

weft_array *weft_interp(const weft_array *x, const weft_array *xp, const weft_array *fp) {
    weft_operation operation = weft_begin("interp");
    return weft_end(operation, interp(x, xp, fp));
}
