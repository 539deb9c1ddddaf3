/* Resizing and warping. Coordinates have the device's widest real type, so that the nearest pixel is the one that SciPy
 * picks. */
#include "runtime/library/signal/sample.h"

#include "runtime/library/core/axes.h"
#include <math.h>

static weft_dtype coordinate_dtype(const weft_array *image) {
    return weft_default_dtype(weft_device_of(image), WEFT_KIND_REAL);
}

static weft_array *count_up(const weft_array *image, int64_t count) {
    return weft_cast(weft_iota(weft_device_of(image), count), coordinate_dtype(image));
}

/* One axis at a time, which takes 2 + 2 taps where both at once take 2 * 2 and a product of weights. */
static weft_array *resize(const weft_array *image, weft_dims shape, weft_sampling how) {
    if (!image || !weft_check_shape(shape) || !weft_check_sampling(how))
        return NULL;
    if (shape.count > weft_rank(image))
        return weft_fail_null(WEFT_ERROR_SHAPE, "the shape %s has more axes than the image's %s",
                              weft_dims_text(shape).text, weft_dims_text(weft_shape(image)).text);
    const weft_array *result = image;
    /* The last axis, whose taps are scattered, is best read while the image is small. */
    bool grows = weft_span(shape, 0, shape.count) > weft_span(weft_shape(image), 0, shape.count);
    for (int i = 0; result && i < shape.count; i++) {
        int axis = grows ? shape.count - 1 - i : i;
        int64_t from = weft_extent(image, axis), to = shape.values[axis];
        if (from == to)
            continue;
        const weft_array *centres = weft_add(count_up(image, to), weft_scalar(0.5));
        const weft_array *x = weft_sub(weft_mul(centres, weft_scalar((double)from / (double)to)), weft_scalar(0.5));
        result = weft_sample(result, axis, 1, &x, how);
    }
    return weft_cast(result, weft_sampled_dtype(image, how));
}

weft_array *weft_resize_image(const weft_array *image, weft_dims shape, weft_interpolation order, weft_border border,
                              double fill) {
    weft_operation operation = weft_begin("resize_image");
    return weft_end(operation, resize(weft_strong(image, NULL), shape, (weft_sampling){order, border, fill}));
}

static weft_array *warp(const weft_array *image, const weft_array *matrix, int rows, weft_dims shape,
                        weft_sampling how) {
    if (!weft_check_matrices(image) || !weft_check_ordered(matrix) || !weft_check_shape(shape) ||
        !weft_check_sampling(how))
        return NULL;
    if (shape.count != 2 || !weft_same_shape(weft_shape(matrix), WEFT_DIMS(rows, 3)))
        return weft_fail_null(WEFT_ERROR_SHAPE, "it takes a matrix of shape (%d, 3) and two extents, not %s and %s",
                              rows, weft_dims_text(weft_shape(matrix)).text, weft_dims_text(shape).text);
    matrix = weft_stored(weft_convert(matrix, weft_device_of(image), coordinate_dtype(image)));
    const weft_array *row = weft_append_axes(count_up(image, shape.values[0]), 1);
    const weft_array *column = count_up(image, shape.values[1]), *places[3];
    for (int i = 0; i < rows; i++) {
        const weft_array *entries[3];
        for (int j = 0; j < 3; j++)
            entries[j] = weft_slice(matrix, WEFT_INDEX(WEFT_AT(i), WEFT_AT(j)));
        places[i] = weft_add(weft_add(entries[2], weft_mul(entries[0], row)), weft_mul(entries[1], column));
    }
    for (int i = 0; rows == 3 && i < 2; i++)
        places[i] = weft_div(places[i], places[2]);
    return weft_cast(weft_sample(image, 0, 2, places, how), weft_sampled_dtype(image, how));
}

weft_array *weft_warp_affine(const weft_array *image, const weft_array *matrix, weft_dims shape,
                             weft_interpolation order, weft_border border, double fill) {
    weft_operation operation = weft_begin("warp_affine");
    return weft_end(operation, warp(image, matrix, 2, shape, (weft_sampling){order, border, fill}));
}

weft_array *weft_warp_perspective(const weft_array *image, const weft_array *matrix, weft_dims shape,
                                  weft_interpolation order, weft_border border, double fill) {
    weft_operation operation = weft_begin("warp_perspective");
    return weft_end(operation, warp(image, matrix, 3, shape, (weft_sampling){order, border, fill}));
}

static weft_array *rotate(const weft_array *image, double degrees, bool reshape, weft_sampling how) {
    if (!weft_check_matrices(image))
        return NULL;
    if (!isfinite(degrees))
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the angle %g is not finite", degrees);
    double radians = fmod(degrees, 360) * M_PI / 180, c = cos(radians), s = sin(radians);
    /* A quarter turn must land on the pixels exactly, or the border would eat the outermost ones. */
    if (fmod(degrees, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    double height = (double)weft_extent(image, 0), width = (double)weft_extent(image, 1);
    double rows = reshape ? floor(fabs(c) * height + fabs(s) * width + 0.5) : height;
    double columns = reshape ? floor(fabs(s) * height + fabs(c) * width + 0.5) : width;
    if (fmax(rows, columns) > 0x1p62)
        return weft_fail_null(WEFT_ERROR_LIMIT, "an axis of the result would have more than 2^62 elements");
    double y = (rows - 1) / 2, x = (columns - 1) / 2;
    const double entries[] = {c, s, (height - 1) / 2 - (c * y + s * x), -s, c, (width - 1) / 2 - (c * x - s * y)};
    const weft_array *matrix =
        weft_upload_reals(weft_device_of(image), entries, coordinate_dtype(image), WEFT_DIMS(2, 3));
    return warp(image, matrix, 2, WEFT_DIMS((int64_t)rows, (int64_t)columns), how);
}

weft_array *weft_rotate_image(const weft_array *image, double degrees, bool reshape, weft_interpolation order,
                              weft_border border, double fill) {
    weft_operation operation = weft_begin("rotate_image");
    return weft_end(operation, rotate(image, degrees, reshape, (weft_sampling){order, border, fill}));
}
