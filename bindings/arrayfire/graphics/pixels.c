/* Drawing an image. */
#include "bindings/arrayfire/graphics/window.h"

#include <math.h>
#include <stdlib.h>

/* Rows of pixels with 8 bits a channel. White is 1 for b8 and the floating types, and an integer type's greatest value.
 */
static weft_array *display_bytes(af_array in) {
    const weft_array *image = value_among(in, REAL_TYPES);
    dim4 dims = dims_of(image);
    if (!image ||
        !REQUIRE(elements(dims) && dims.d[0] <= LONGEST_SIDE && dims.d[1] <= LONGEST_SIDE, AF_ERR_SIZE,
                 "the image is %lld by %lld, but a side must be from 1 to %d", (dim_t)dims.d[0], (dim_t)dims.d[1],
                 LONGEST_SIDE) ||
        !REQUIRE(dims.d[2] <= 4 && dims.d[2] != 2 && dims.d[3] == 1, AF_ERR_SIZE,
                 "it takes one image of 1, 3 or 4 channels, not %lld of %lld", (dim_t)dims.d[3], (dim_t)dims.d[2]))
        return NULL;
    image = converted(reordered(image, DIM4(2, 1, 0, 3)), type_of(in));
    weft_kind kind = kind_of(image);
    int bits = 8 * (int)type_size(type_of(in)) - (kind == WEFT_KIND_SIGNED);
    double white = kind == WEFT_KIND_SIGNED || kind == WEFT_KIND_UNSIGNED ? ldexp(1, bits) - 1 : 1;
    return weft_astype(weft_round(weft_mul(weft_astype(image, WEFT_F32), weft_scalar(UINT8_MAX / white))), WEFT_U8);
}

/* `dims` is channels, columns and rows. */
static bool upload(cell *to, const uint8_t *bytes, dim4 dims) {
    if (to->image && !same_dims(to->image_dims, dims)) {
        forge.release_image(to->image);
        to->image = NULL;
    }
    to->image_dims = dims;
    unsigned buffer;
    return (to->image || FORGE(create_image, &to->image, (unsigned)dims.d[1], (unsigned)dims.d[2],
                               FG_FORMAT_PER_CHANNEL * (int)dims.d[0], FG_UINT8)) &&
           FORGE(get_pixel_buffer, &buffer, to->image) &&
           FORGE(update_pixel_buffer, buffer, (size_t)elements(dims), bytes);
}

static bool draw_image(window *target, af_array in, const af_cell *place) {
    cell *to = enter_cell(target, place);
    if (!to || !REQUIRE((unsigned)place->color_map <= FG_LAST_COLOR_MAP, AF_ERR_ARG, "%d is not a colour map",
                        place->color_map))
        return false;
    const weft_array *pixels = display_bytes(in);
    uint8_t *bytes = downloaded(pixels);
    bool is_uploaded = bytes && upload(to, bytes, dims_of(pixels));
    free(bytes);
    if (!is_uploaded || !FORGE(set_window_colormap, target->handle, place->color_map))
        return false;
    return is_whole_window(place) ? FORGE(draw_image, target->handle, to->image, true)
                                  : FORGE(draw_image_to_cell, target->handle, target->rows, target->columns,
                                          cell_index(target, place), to->image, place->title, true);
}

AF_API af_err af_draw_image(window *target, af_array in, const af_cell *place) {
    RETURN_STATUS(draw_image(target, in, place));
}
