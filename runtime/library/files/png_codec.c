/* PNG through libpng. Its error handler may not return, so failures jump back to where the work began. */
#include "runtime/api/primitives.h"
#include "runtime/library/files/png_api.h"
#include "runtime/library/files/raster.h"

#ifdef WEFT_HAS_PNG

#include <setjmp.h>
#include <string.h>

typedef struct codec {
    const weft_png_api *api;
    png_structp png;
    png_infop info;
    weft_input_stream *input;
    const weft_output *output;
    jmp_buf failure;
} codec;

static codec *codec_of(png_structp png) { return weft_load_png()->get_error_ptr(png); }

static void on_error(png_structp png, const char *message) {
    weft_fail(strstr(message, "memory") ? WEFT_ERROR_MEMORY : WEFT_ERROR_FORMAT, "libpng: %s",
              weft_printable(message).text);
    longjmp(codec_of(png)->failure, 1);
}

/* libpng drops an optional chunk that is damaged, with a warning. Only these two would change the image. */
static void on_warning(png_structp png, const char *message) {
    if (strstr(message, "tRNS: CRC") || strstr(message, "eXIf: CRC"))
        on_error(png, message);
}

static void on_read(png_structp png, png_bytep data, size_t bytes) {
    codec *c = codec_of(png);
    if (weft_input_fill(c->input, data, bytes) != WEFT_OK)
        longjmp(c->failure, 1);
}

static void on_write(png_structp png, png_bytep data, size_t bytes) {
    codec *c = codec_of(png);
    if (weft_output_write(c->output, data, bytes) != WEFT_OK)
        longjmp(c->failure, 1);
}

static void on_flush(png_structp png) { (void)png; }

static weft_status start(codec *c, __typeof__(png_create_read_struct) *create) {
    c->png = create(PNG_LIBPNG_VER_STRING, c, on_error, on_warning);
    c->info = c->api->create_info_struct(c->png);
    if (!c->info)
        return weft_fail(WEFT_ERROR_MEMORY, "out of host memory for libpng");
    /* Weft checks the size itself, with a clearer message. */
    c->api->set_user_limits(c->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return WEFT_OK;
}

static weft_status decode(codec *c, weft_raster *raster) {
    if (setjmp(c->failure) != 0)
        return weft_failed();
    const weft_png_api *api = c->api;
    if (start(c, api->create_read_struct) != WEFT_OK)
        return weft_failed();
    api->set_read_fn(c->png, c, on_read);
    api->set_sig_bytes(c->png, WEFT_SIGNATURE_BYTES);
    /* Text and profiles, which may inflate to any size, are skipped. */
    api->set_keep_unknown_chunks(c->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    api->set_keep_unknown_chunks(c->png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    api->read_info(c->png, c->info);
    raster->rows = api->get_image_height(c->png, c->info);
    raster->columns = api->get_image_width(c->png, c->info);
    if (weft_check_raster_size(raster) != WEFT_OK)
        return weft_failed();

    api->set_expand(c->png);
    if (!WEFT_HOST_IS_BIG_ENDIAN)
        api->set_swap(c->png);
    int passes = api->set_interlace_handling(c->png);
    api->read_update_info(c->png, c->info);
    raster->channels = api->get_channels(c->png, c->info);
    raster->dtype = api->get_bit_depth(c->png, c->info) == 16 ? WEFT_U16 : WEFT_U8;
    if (weft_reserve_raster(raster) != WEFT_OK)
        return weft_failed();
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < raster->rows; row++)
            api->read_row(c->png, raster->samples + row * weft_row_bytes(raster), NULL);
    api->read_end(c->png, c->info);

    png_bytep exif = NULL;
    png_uint_32 bytes = 0;
    api->get_eXIf_1(c->png, c->info, &bytes, &exif);
    raster->orientation = weft_exif_orientation(exif, bytes);
    return WEFT_OK;
}

weft_status weft_png_read(weft_input_stream *input, weft_raster *raster) {
    codec c = {.api = weft_load_png(), .input = input};
    if (!c.api)
        return weft_failed();
    weft_status status = decode(&c, raster);
    c.api->destroy_read_struct(&c.png, &c.info, NULL);
    return status;
}

static weft_status encode(codec *c, const weft_raster *raster) {
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    if (setjmp(c->failure) != 0)
        return weft_failed();
    const weft_png_api *api = c->api;
    if (start(c, api->create_write_struct) != WEFT_OK)
        return weft_failed();
    api->set_write_fn(c->png, c, on_write, on_flush);
    api->set_IHDR(c->png, c->info, (png_uint_32)raster->columns, (png_uint_32)raster->rows,
                  raster->dtype == WEFT_U16 ? 16 : 8, kinds[raster->channels - 1], PNG_INTERLACE_NONE,
                  PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    api->write_info(c->png, c->info);
    if (!WEFT_HOST_IS_BIG_ENDIAN)
        api->set_swap(c->png);
    for (int64_t row = 0; row < raster->rows; row++)
        api->write_row(c->png, raster->samples + row * weft_row_bytes(raster));
    api->write_end(c->png, NULL);
    return WEFT_OK;
}

weft_status weft_png_write(const weft_output *output, const void *content) {
    codec c = {.api = weft_load_png(), .output = output};
    if (!c.api)
        return weft_failed();
    weft_status status = encode(&c, content);
    c.api->destroy_write_struct(&c.png, &c.info);
    return status;
}

#else

static weft_status unsupported(void) {
    return weft_fail(WEFT_ERROR_UNSUPPORTED,
                     "PNG files need libpng 1.6: install the package libpng-dev or libpng-devel, and build Weft again");
}

weft_status weft_png_read(weft_input_stream *input, weft_raster *raster) {
    (void)input, (void)raster;
    return unsupported();
}

weft_status weft_png_write(const weft_output *output, const void *content) {
    (void)output, (void)content;
    return unsupported();
}

#endif
