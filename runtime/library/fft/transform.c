/* Fourier transforms: checks, padding and scaling around the three calls of <weft/call_fft.h>. */
#include "runtime/library/core/axes.h"
#include "runtime/library/core/scaling.h"
#include <math.h>
#include <weft/call_fft.h>

typedef enum form { COMPLEX_TO_COMPLEX, REAL_TO_HALF, HALF_TO_REAL } form;

typedef struct request {
    uint32_t mask;                  /* the axes of the complex transform */
    int halved;                     /* the axis of the real one, or -1 */
    int64_t real_length;            /* the points along that axis */
    int64_t extents[WEFT_MAX_RANK]; /* what the operand is cut or padded to */
    double points;
} request;

static bool check_length(int64_t length, int64_t given, int axis, int64_t extent) {
    if (length < 1 && given != WEFT_FFT_WHOLE)
        weft_fail(WEFT_ERROR_ARGUMENT, "the length %" PRId64 " for axis %d is less than 1", given, axis);
    else if (length < 1)
        weft_fail(WEFT_ERROR_SHAPE, "axis %d, of extent %" PRId64 ", gives no points to transform", axis, extent);
    return length >= 1;
}

static bool read_request(request *asked, weft_dims shape, weft_dims lengths, weft_dims axes, form kind) {
    *asked = (request){.halved = -1, .points = 1};
    if (!weft_check_axes(axes, shape.count, &asked->mask) || !weft_check_list(lengths, "the lengths"))
        return false;
    int count = weft_is_all_axes(axes) ? shape.count : axes.count;
    if (lengths.count != 0 && lengths.count != count)
        return weft_fail(WEFT_ERROR_ARGUMENT, "there are %d lengths for %d axes", lengths.count, count), false;
    if (count == 0 && kind != COMPLEX_TO_COMPLEX)
        return weft_fail(WEFT_ERROR_AXIS, "a real transform needs at least one axis"), false;
    for (int axis = 0; axis < shape.count; axis++)
        asked->extents[axis] = shape.values[axis];
    for (int i = 0; i < count; i++) {
        int axis = weft_is_all_axes(axes) ? i : (int)(axes.values[i] + shape.count) % shape.count;
        bool halved = i == count - 1 && kind != COMPLEX_TO_COMPLEX, from_half = halved && kind == HALF_TO_REAL;
        int64_t extent = shape.values[axis], given = lengths.count ? lengths.values[i] : WEFT_FFT_WHOLE;
        int64_t length = given != WEFT_FFT_WHOLE ? given : extent;
        if (given == WEFT_FFT_WHOLE && from_half && __builtin_mul_overflow(extent - 1, 2, &length))
            return weft_fail(WEFT_ERROR_LIMIT, "axis %d is too long to double", axis), false;
        if (!check_length(length, given, axis, extent))
            return false;
        asked->points *= (double)length;
        asked->extents[axis] = from_half ? length / 2 + 1 : length;
        if (halved) {
            asked->halved = axis;
            asked->real_length = length;
            asked->mask &= ~(1U << axis);
        }
    }
    return weft_check_shape((weft_dims){shape.count, asked->extents});
}

static weft_dtype complex_dtype(const weft_array *array) {
    if (weft_kind_of(array) < WEFT_KIND_REAL)
        return weft_default_dtype(weft_device_of(array), WEFT_KIND_COMPLEX);
    return weft_promote_types(weft_dtype_of(array), WEFT_C64);
}

static const weft_array *resized(const weft_array *array, const int64_t *extents) {
    int rank = weft_rank(array);
    int64_t after[WEFT_MAX_RANK];
    bool pads = false;
    for (int axis = 0; array && axis < rank; axis++) {
        after[axis] = extents[axis] - weft_extent(array, axis);
        pads |= after[axis] > 0;
        if (after[axis] < 0) {
            array = weft_narrow(array, axis, 0, extents[axis]);
            after[axis] = 0;
        }
    }
    if (!array || !pads)
        return array;
    return weft_pad(array, WEFT_DIMS(0), (weft_dims){rank, after}, WEFT_PAD_CONSTANT, weft_scalar_int(0));
}

/* `input` is (outer, n1, ..., inner). */
static weft_array *complex_call(const weft_array *input, bool inverse) {
    weft_array *output = weft_uninitialized_like(input);
    return weft_run_call(WEFT_CALL_FFT, &input, 1, &output, 1, WEFT_DIMS(inverse)) == WEFT_OK ? output : NULL;
}

/* All `length` terms of each row of a Hermitian spectrum, from the first half. */
static weft_array *mirrored(const weft_array *half, int64_t length) {
    const weft_array *term = weft_reshape(weft_iota(weft_device_of(half), length), WEFT_DIMS(1, length));
    const weft_array *opposite = weft_sub(weft_scalar_int(length), term);
    const weft_array *values = weft_gather_along(half, weft_minimum(term, opposite), 1), *imag = weft_imag(values);
    const weft_array *is_real = weft_logical_or(weft_equal(term, weft_scalar_int(0)), weft_equal(term, opposite));
    imag = weft_where(weft_less(term, opposite), imag, weft_negative(imag));
    return weft_make_complex(weft_real(values), weft_where(is_real, weft_scalar_int(0), imag));
}

/* `input` is a matrix, and `dtype` the complex type. If the plugin declines, a complex transform does the work. */
static weft_array *real_call(const weft_array *input, weft_dtype dtype, int64_t length, bool inverse) {
    if (!input)
        return NULL;
    int64_t rows = weft_extent(input, 0), width = inverse ? length : length / 2 + 1;
    weft_array *output =
        weft_uninitialized(weft_device_of(input), inverse ? weft_part_dtype(dtype) : dtype, WEFT_DIMS(rows, width));
    if (!output || rows == 0)
        return output;
    weft_status status = weft_offer_call(WEFT_CALL_OPTIONAL, inverse ? WEFT_CALL_IRFFT : WEFT_CALL_RFFT, &input, 1,
                                         &output, 1, WEFT_NO_DIMS);
    if (status != WEFT_ERROR_UNSUPPORTED)
        return status == WEFT_OK ? output : NULL;
    weft_release(output);
    input = inverse ? mirrored(input, length) : weft_astype(input, dtype);
    output = complex_call(weft_reshape(input, WEFT_DIMS(rows, length, 1)), inverse);
    return inverse ? weft_real(output) : weft_narrow(output, 1, 0, width);
}

/* Neighbouring axes go into one call. An axis of extent 1 is its own transform. */
static const weft_array *complex_transform(const weft_array *array, uint32_t mask, bool inverse) {
    if (!array || weft_size(array) == 0)
        return array;
    weft_dims shape = weft_shape(array);
    for (int end = shape.count; array && end > 0; end--) {
        if (!(mask >> (end - 1) & 1) || shape.values[end - 1] == 1)
            continue;
        int64_t extents[WEFT_CALL_FFT_AXES + 2], *first = &extents[WEFT_CALL_FFT_AXES + 1];
        *first = weft_span(shape, end, shape.count);
        int start = end;
        for (; start > 0 && first > extents + 1 && (mask >> (start - 1) & 1 || shape.values[start - 1] == 1); start--)
            if (shape.values[start - 1] > 1)
                *--first = shape.values[start - 1];
        *--first = weft_span(shape, 0, start);
        weft_dims blocks = {(int)(extents + WEFT_CALL_FFT_AXES + 2 - first), first};
        array = weft_reshape(complex_call(weft_reshape(array, blocks), inverse), shape);
        end = start + 1;
    }
    return array;
}

static const weft_array *real_transform(const weft_array *array, const request *asked, weft_dtype dtype, bool inverse) {
    if (!array)
        return NULL;
    if (asked->real_length == 1)
        return inverse ? weft_real(array) : weft_astype(array, dtype);
    array = weft_moveaxis(array, WEFT_DIMS(asked->halved), WEFT_DIMS(-1));
    if (!array)
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    int64_t *width = &layout.extents[layout.rank - 1];
    array = real_call(weft_reshape(array, WEFT_DIMS(weft_size(array) / *width, *width)), dtype, asked->real_length,
                      inverse);
    *width = inverse ? asked->real_length : asked->real_length / 2 + 1;
    return weft_moveaxis(weft_reshape(array, weft_layout_shape(&layout)), WEFT_DIMS(-1), WEFT_DIMS(asked->halved));
}

/* It stays lazy, and fuses with its consumer. */
static const weft_array *scaled(const weft_array *array, double points, weft_fft_norm norm, bool inverse) {
    if (!array || points == 1 || norm == (inverse ? WEFT_FFT_FORWARD : WEFT_FFT_BACKWARD))
        return array;
    return weft_times(weft_scalar_real(1 / (norm == WEFT_FFT_ORTHO ? sqrt(points) : points)), array);
}

/* The real calls have one direction each. The other is the same on conjugates. */
static const weft_array *transform(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm,
                                   form kind, bool inverse) {
    array = weft_strong(array, NULL);
    request asked;
    if (!array || !read_request(&asked, weft_shape(array), lengths, axes, kind))
        return NULL;
    if ((unsigned)norm > WEFT_FFT_FORWARD)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "%d is not a weft_fft_norm", (int)norm);
    if (kind == REAL_TO_HALF && weft_kind_of(array) == WEFT_KIND_COMPLEX)
        return weft_fail_null(WEFT_ERROR_TYPE, "the input must be real, not %s", weft_dtype_name(weft_dtype_of(array)));
    weft_dtype dtype = complex_dtype(array);
    array = resized(weft_astype(array, kind == REAL_TO_HALF ? weft_part_dtype(dtype) : dtype), asked.extents);
    if (kind == COMPLEX_TO_COMPLEX) {
        array = complex_transform(array, asked.mask, inverse);
    } else if (kind == REAL_TO_HALF) {
        array = complex_transform(real_transform(array, &asked, dtype, false), asked.mask, false);
        array = inverse ? weft_conj(array) : array;
    } else {
        array = complex_transform(inverse ? array : weft_conj(array), asked.mask, true);
        array = real_transform(array, &asked, dtype, true);
    }
    return scaled(array, asked.points, norm, inverse);
}

static weft_array *along_axes(const char *name, const weft_array *array, weft_dims lengths, weft_dims axes,
                              weft_fft_norm norm, form kind, bool inverse) {
    weft_operation operation = weft_begin(name);
    return weft_end(operation, transform(array, lengths, axes, norm, kind, inverse));
}

weft_array *weft_fft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("fft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, COMPLEX_TO_COMPLEX, false);
}

weft_array *weft_ifft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("ifft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, COMPLEX_TO_COMPLEX, true);
}

weft_array *weft_rfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("rfft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, REAL_TO_HALF, false);
}

weft_array *weft_irfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("irfft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, HALF_TO_REAL, true);
}

weft_array *weft_hfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("hfft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, HALF_TO_REAL, false);
}

weft_array *weft_ihfft(const weft_array *array, int64_t length, int axis, weft_fft_norm norm) {
    return along_axes("ihfft", array, WEFT_DIMS(length), WEFT_DIMS(axis), norm, REAL_TO_HALF, true);
}

weft_array *weft_fftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm) {
    return along_axes("fftn", array, lengths, axes, norm, COMPLEX_TO_COMPLEX, false);
}

weft_array *weft_ifftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm) {
    return along_axes("ifftn", array, lengths, axes, norm, COMPLEX_TO_COMPLEX, true);
}

weft_array *weft_rfftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm) {
    return along_axes("rfftn", array, lengths, axes, norm, REAL_TO_HALF, false);
}

weft_array *weft_irfftn(const weft_array *array, weft_dims lengths, weft_dims axes, weft_fft_norm norm) {
    return along_axes("irfftn", array, lengths, axes, norm, HALF_TO_REAL, true);
}
