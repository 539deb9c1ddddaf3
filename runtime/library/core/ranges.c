/* Arrays whose values follow from their positions. */
#include "runtime/library/core/axes.h"

#include <float.h>
#include <math.h>

static weft_array *checked_iota(weft_device *device, uint64_t count) {
    if (count > INT64_MAX)
        return weft_fail_null(WEFT_ERROR_LIMIT, "%" PRIu64 " elements are too many", count);
    return weft_check_shape(WEFT_DIMS((int64_t)count)) ? weft_iota(device, (int64_t)count) : NULL;
}

static weft_array *arange(int64_t start, int64_t stop, int64_t step, weft_dtype dtype) {
    weft_device *device = weft_current_device();
    dtype = weft_creation_dtype(device, dtype, WEFT_KIND_SIGNED);
    if (dtype == WEFT_AUTO)
        return NULL;
    if (step == 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the step is 0");
    uint64_t count = weft_range_count(start, stop, step);
    if (dtype == WEFT_BOOL && count > 2)
        return weft_fail_null(WEFT_ERROR_TYPE, "a range of %" PRIu64 " values does not fit bool", count);
    int64_t last = (int64_t)((uint64_t)start + (count - 1) * (uint64_t)step);
    if (count > 0 && !weft_check_fit(device, start, last, dtype))
        return NULL;
    /* The product may wrap, but then so does the sum, back into the range. */
    weft_array *steps = checked_iota(device, count);
    if (step != 1)
        steps = weft_mul(steps, weft_scalar_int(step));
    return weft_astype(weft_add(steps, weft_scalar_int(start)), dtype);
}

weft_array *weft_arange(int64_t start, int64_t stop, int64_t step, weft_dtype dtype) {
    weft_operation operation = weft_begin("arange");
    return weft_end(operation, arange(start, stop, step, dtype));
}

static weft_array *arange_real(double start, double stop, double step, weft_dtype dtype) {
    weft_device *device = weft_current_device();
    dtype = weft_creation_dtype(device, dtype, WEFT_KIND_REAL);
    if (dtype == WEFT_AUTO)
        return NULL;
    if (step == 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the step is 0");
    /* Finite ends can be further apart than the largest number. Their halves cannot. */
    weft_dtype working = weft_default_dtype(device, WEFT_KIND_REAL);
    double scale = fabs(stop - start) > (working == WEFT_F64 ? DBL_MAX : FLT_MAX) ? 2 : 1;
    double steps = (stop / scale - start / scale) / step * scale;
    if (!(steps < 0x1p63))
        return weft_fail_null(isnan(steps) ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_LIMIT,
                              "the values from %g to %g in steps of %g cannot be counted", start, stop, step);
    bool ahead = step > 0 ? start < stop : start > stop;
    uint64_t count = ahead ? (uint64_t)fmax(1, ceil(steps)) : 0;
    weft_array *values = weft_astype(checked_iota(device, count), working);
    values = weft_mul(values, weft_scalar_real(count > 1 ? step / scale : 0));
    values = weft_add(values, weft_scalar_real(start / scale));
    return weft_astype(weft_mul(values, weft_scalar_real(scale)), dtype);
}

weft_array *weft_arange_real(double start, double stop, double step, weft_dtype dtype) {
    weft_operation operation = weft_begin("arange");
    return weft_end(operation, arange_real(start, stop, step, dtype));
}

/* The real values from `start` that reach `stop` at position `intervals`. Ends that are further apart than the largest
 * number are halved first. */
static weft_array *interpolate(const weft_array *positions, const weft_array *start, const weft_array *stop,
                               int64_t intervals) {
    if (!start)
        return NULL;
    const weft_array *one = weft_ones_like(start, WEFT_AUTO), *wide = weft_isinf(weft_sub(stop, start));
    const weft_array *shrink = weft_where(wide, weft_scalar(0.5), one), *first = weft_mul(start, shrink);
    const weft_array *step = weft_div(weft_sub(weft_mul(stop, shrink), first), weft_scalar_real((double)intervals));
    const weft_array *values = weft_add(weft_mul(weft_astype(positions, weft_dtype_of(start)), step), first);
    values = weft_mul(values, weft_where(wide, weft_scalar(2.0), one));
    values = weft_where(weft_equal(positions, weft_scalar_int(intervals)), stop, values);
    return weft_where(weft_equal(positions, weft_scalar(0)), start, values);
}

static weft_array *linspace(const weft_array *start, const weft_array *stop, int64_t count, bool endpoint,
                            weft_dtype dtype) {
    weft_device *device;
    if (!weft_check_arrays((const weft_array *[]){start, stop}, 2, &device))
        return NULL;
    if (weft_rank(start) != 0 || weft_rank(stop) != 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "the ends must be scalars, not of shapes %s and %s",
                              weft_dims_text(weft_shape(start)).text, weft_dims_text(weft_shape(stop)).text);
    if (count < 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the count %" PRId64 " is negative", count);
    bool is_complex = weft_kind_of(start) == WEFT_KIND_COMPLEX || weft_kind_of(stop) == WEFT_KIND_COMPLEX;
    weft_kind kind = is_complex ? WEFT_KIND_COMPLEX : WEFT_KIND_REAL;
    dtype = weft_creation_dtype(device, dtype, kind);
    if (dtype == WEFT_AUTO)
        return NULL;
    start = weft_convert(start, device, weft_default_dtype(device, kind));
    stop = weft_convert(stop, device, weft_default_dtype(device, kind));
    int64_t intervals = endpoint && count > 1 ? count - 1 : count;
    const weft_array *positions = checked_iota(device, (uint64_t)count);
    const weft_array *values = interpolate(positions, weft_real(start), weft_real(stop), intervals);
    if (is_complex)
        values = weft_make_complex(values, interpolate(positions, weft_imag(start), weft_imag(stop), intervals));
    else if (weft_is_integer_kind(weft_dtype_kind(dtype)))
        values = weft_floor(values);
    return weft_astype(values, dtype);
}

weft_array *weft_linspace(const weft_array *start, const weft_array *stop, int64_t count, bool endpoint,
                          weft_dtype dtype) {
    weft_operation operation = weft_begin("linspace");
    return weft_end(operation, linspace(start, stop, count, endpoint, dtype));
}

/* Which diagonal of the last two axes each element lies on. */
static weft_array *diagonals(weft_device *device, weft_dims shape) {
    return weft_sub(weft_coordinate(device, shape, shape.count - 1), weft_coordinate(device, shape, shape.count - 2));
}

static weft_array *eye(weft_dims shape, int64_t diagonal, weft_dtype dtype) {
    weft_device *device = weft_current_device();
    dtype = weft_creation_dtype(device, dtype, WEFT_KIND_REAL);
    if (dtype == WEFT_AUTO || !weft_check_shape(shape))
        return NULL;
    return weft_astype(weft_equal(diagonals(device, shape), weft_scalar_int(diagonal)), dtype);
}

weft_array *weft_eye(int64_t rows, int64_t columns, int64_t diagonal, weft_dtype dtype) {
    weft_operation operation = weft_begin("eye");
    return weft_end(operation, eye(WEFT_DIMS(rows, columns), diagonal, dtype));
}

static weft_array *triangle(const weft_array *array, int64_t diagonal, bool lower) {
    if (!weft_check_matrices(array))
        return NULL;
    const weft_array *own = diagonals(weft_device_of(array), weft_shape(array)), *edge = weft_scalar_int(diagonal);
    return weft_where(lower ? weft_less_equal(own, edge) : weft_greater_equal(own, edge), array,
                      weft_scalar_bool(false));
}

weft_array *weft_tril(const weft_array *array, int64_t diagonal) {
    weft_operation operation = weft_begin("tril");
    return weft_end(operation, triangle(array, diagonal, true));
}

weft_array *weft_triu(const weft_array *array, int64_t diagonal) {
    weft_operation operation = weft_begin("triu");
    return weft_end(operation, triangle(array, diagonal, false));
}
