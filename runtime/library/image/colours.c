/* Conversions between colour spaces. Each stays lazy, and fuses with what follows. */
#include "runtime/library/core/axes.h"
#include "runtime/library/image/image.h"

static const double red_luma = 0.299, green_luma = 0.587, blue_luma = 0.114;

typedef struct colour {
    const weft_array *parts[3];
} colour;

static weft_array *times(double factor, const weft_array *a) { return weft_mul(weft_scalar(factor), a); }
static weft_array *plus(double term, const weft_array *a) { return weft_add(weft_scalar(term), a); }

static const weft_array *unit_range(const weft_array *image) {
    if (!weft_check_ordered(image))
        return NULL;
    if (weft_kind_of(image) == WEFT_KIND_SIGNED)
        return weft_fail_null(WEFT_ERROR_TYPE, "colours must be unsigned or real, not %s",
                              weft_dtype_name(weft_dtype_of(image)));
    if (weft_kind_of(image) != WEFT_KIND_UNSIGNED)
        return weft_as_floating(image);
    return weft_div(weft_as_floating(image), weft_extreme_value(weft_dtype_of(image), true));
}

/* Each part keeps the last axis. */
static colour split(const weft_array *image) {
    colour result = {{NULL}};
    if (image && (weft_rank(image) == 0 || weft_extent(image, -1) != 3))
        weft_fail(WEFT_ERROR_SHAPE, "the shape %s does not end in 3 colours", weft_dims_text(weft_shape(image)).text);
    else
        for (int i = 0; i < 3; i++)
            result.parts[i] = unit_range(weft_narrow(image, weft_rank(image) - 1, i, 1));
    return result;
}

static weft_array *join(colour pixel) {
    if (!pixel.parts[0])
        return NULL;
    const weft_array *channel = weft_iota(weft_device_of(pixel.parts[0]), 3);
    return weft_where(weft_equal(channel, weft_scalar(0)), pixel.parts[0],
                      weft_where(weft_equal(channel, weft_scalar(1)), pixel.parts[1], pixel.parts[2]));
}

static weft_array *luma(colour rgb) {
    return weft_add(weft_add(times(red_luma, rgb.parts[0]), times(green_luma, rgb.parts[1])),
                    times(blue_luma, rgb.parts[2]));
}

static weft_array *rgb_to_gray(const weft_array *image) { return weft_squeeze(luma(split(image)), WEFT_DIMS(-1)); }

static weft_array *gray_to_rgb(const weft_array *image) {
    return weft_tile(weft_append_axes(unit_range(image), 1), WEFT_DIMS(3));
}

static weft_array *rgb_to_ycbcr(const weft_array *image) {
    colour rgb = split(image);
    const weft_array *y = luma(rgb);
    return join((colour){{y, plus(0.5, times(0.5 / (1 - blue_luma), weft_sub(rgb.parts[2], y))),
                          plus(0.5, times(0.5 / (1 - red_luma), weft_sub(rgb.parts[0], y)))}});
}

static weft_array *ycbcr_to_rgb(const weft_array *image) {
    colour pixel = split(image);
    const weft_array *y = pixel.parts[0], *blue = times(2 * (1 - blue_luma), plus(-0.5, pixel.parts[1]));
    const weft_array *red = times(2 * (1 - red_luma), plus(-0.5, pixel.parts[2]));
    const weft_array *green = weft_add(times(-red_luma / green_luma, red), times(-blue_luma / green_luma, blue));
    return join((colour){{weft_add(y, red), weft_add(y, green), weft_add(y, blue)}});
}

static weft_array *rgb_to_hsv(const weft_array *image) {
    colour rgb = split(image);
    const weft_array *r = rgb.parts[0], *g = rgb.parts[1], *b = rgb.parts[2], *zero = weft_scalar(0);
    const weft_array *value = weft_maximum(weft_maximum(r, g), b);
    const weft_array *range = weft_sub(value, weft_minimum(weft_minimum(r, g), b)), *is_gray = weft_equal(range, zero);
    const weft_array *sixths = weft_where(weft_equal(r, value), weft_sub(g, b),
                                          weft_where(weft_equal(g, value), weft_add(weft_sub(b, r), times(2, range)),
                                                     weft_add(weft_sub(r, g), times(4, range))));
    const weft_array *hue = weft_div(sixths, times(6, range));
    return join((colour){{weft_where(is_gray, zero, weft_sub(hue, weft_floor(hue))),
                          weft_where(is_gray, zero, weft_div(range, value)), value}});
}

/* Around the circle of hues each colour falls and rises as a trapezoid, a third of a turn after the one before. */
static weft_array *hsv_to_rgb(const weft_array *image) {
    colour hsv = split(image), rgb;
    for (int i = 0; i < 3; i++) {
        const weft_array *turn = plus((5 - 2 * i) / 6.0, hsv.parts[0]);
        const weft_array *sixths = times(6, weft_sub(turn, weft_floor(turn)));
        const weft_array *dip = weft_minimum(sixths, weft_sub(weft_scalar(4), sixths));
        dip = weft_minimum(weft_maximum(dip, weft_scalar(0)), weft_scalar(1));
        rgb.parts[i] = weft_mul(hsv.parts[2], weft_sub(weft_scalar(1), weft_mul(hsv.parts[1], dip)));
    }
    return join(rgb);
}

#define CONVERSION(name) \
    weft_array *weft_##name(const weft_array *image) { \
        weft_operation operation = weft_begin(#name); \
        image = weft_strong(image, NULL); \
        return weft_end(operation, weft_cast(name(image), weft_floating_dtype(image))); \
    }
CONVERSION(rgb_to_gray)
CONVERSION(gray_to_rgb)
CONVERSION(rgb_to_hsv)
CONVERSION(hsv_to_rgb)
CONVERSION(rgb_to_ycbcr)
CONVERSION(ycbcr_to_rgb)
