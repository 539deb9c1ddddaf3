/* JPEG through libjpeg. Its error handler may not return, so failures jump back to where the work began. */
#include "runtime/api/primitives.h"
#include "runtime/library/files/jpeg_api.h"
#include "runtime/library/files/raster.h"

#ifdef WEFT_HAS_JPEG

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* Encoders write about ten scans. Each scan is a pass over the whole image, and may take only a few bytes of a file. */
enum { MOST_SCANS = 100, BLOCK_BYTES = 1 << 16 };

/* libjpeg gives its callbacks the address of the first member, which is that of the whole. */
typedef struct codec {
    union {
        struct jpeg_common_struct common;
        struct jpeg_decompress_struct decoder;
        struct jpeg_compress_struct encoder;
    };
    const weft_jpeg_api *api;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_source_mgr source;
    struct jpeg_destination_mgr destination;
    weft_input_stream *input;
    const weft_output *output;
    int orientation;
    jmp_buf failure;
    unsigned char block[BLOCK_BYTES], segment[BLOCK_BYTES];
} codec;

static void require(codec *c, weft_status status) {
    if (status != WEFT_OK)
        longjmp(c->failure, 1);
}

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    weft_status status = jpeg->err->msg_code == JERR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_FORMAT;
    require((codec *)jpeg, weft_fail(status, "libjpeg: %s", message));
}

/* After most warnings libjpeg goes on with pixels that it makes up, so those are errors. The others are about slips
 * that cameras make, such as padding between the segments of the header or a few bytes of it after a scan. */
static void on_message(j_common_ptr jpeg, int level) {
    enum { MOST_PADDING = 16 };
    codec *c = (codec *)jpeg;
    int code = c->errors.msg_code;
    bool is_padding =
        code == JWRN_EXTRANEOUS_DATA && (c->decoder.input_scan_number == 0 || c->errors.msg_parm.i[0] <= MOST_PADDING);
    if (level < 0 && !is_padding && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    codec *c = (codec *)jpeg;
    if (c->decoder.input_scan_number > MOST_SCANS)
        require(c, weft_fail(WEFT_ERROR_LIMIT, "it has more than %d progressive scans", MOST_SCANS));
}

static codec *make_codec(void) {
    const weft_jpeg_api *api = weft_load_jpeg();
    codec *c = api ? weft_allocate(sizeof *c) : NULL;
    if (!c)
        return NULL;
    memset(c, 0, offsetof(codec, block));
    c->api = api;
    c->common.err = api->std_error(&c->errors);
    c->errors.error_exit = on_error;
    c->errors.emit_message = on_message;
    return c;
}

static weft_status finish(codec *c, weft_status status) {
    c->api->destroy(&c->common);
    free(c);
    return status;
}

static void leave_source(j_decompress_ptr decoder) { (void)decoder; }

static boolean refill(j_decompress_ptr decoder) {
    codec *c = (codec *)decoder;
    require(c, weft_input_fill(c->input, c->block, 1));
    require(c, weft_input_read(c->input, c->block + 1, BLOCK_BYTES - 1, &c->source.bytes_in_buffer));
    c->source.next_input_byte = c->block;
    c->source.bytes_in_buffer++;
    return TRUE;
}

/* Moves the next bytes to `segment`. The length of a segment has 16 bits, so they fit. */
static void take(j_decompress_ptr decoder, long bytes) {
    codec *c = (codec *)decoder;
    for (long i = 0; i < bytes; i++, c->source.bytes_in_buffer--) {
        if (c->source.bytes_in_buffer == 0)
            refill(decoder);
        c->segment[i % BLOCK_BYTES] = *c->source.next_input_byte++;
    }
}

static boolean on_exif(j_decompress_ptr decoder) {
    static const char title[] = "Exif\0";
    codec *c = (codec *)decoder;
    take(decoder, 2);
    long bytes = (c->segment[0] << 8 | c->segment[1]) - 2;
    take(decoder, bytes);
    if (!c->orientation && bytes > (long)sizeof title && memcmp(c->segment, title, sizeof title) == 0)
        c->orientation = weft_exif_orientation(c->segment + sizeof title, (size_t)bytes - sizeof title);
    return TRUE;
}

/* Files hold CMYK inverted, as Adobe's programs write it, so that 255 is no ink. */
static void cmyk_to_rgb(const unsigned char *cmyk, unsigned char *rgb, int64_t pixels) {
    for (int64_t pixel = 0; pixel < pixels; pixel++, cmyk += 4)
        for (int i = 0; i < 3; i++)
            *rgb++ = (unsigned char)((cmyk[i] * cmyk[3] + 127) / 255);
}

static weft_status decode(codec *c, weft_raster *raster) {
    if (setjmp(c->failure) != 0)
        return weft_failed();
    j_decompress_ptr decoder = &c->decoder;
    c->api->CreateDecompress(decoder, JPEG_LIB_VERSION, sizeof *decoder);
    decoder->src = &c->source;
    decoder->progress = &c->progress;
    c->api->set_marker_processor(decoder, JPEG_APP0 + 1, on_exif);
    c->api->read_header(decoder, TRUE);
    bool is_cmyk = decoder->out_color_space == JCS_CMYK;
    if (decoder->out_color_space == JCS_UNKNOWN)
        return weft_fail(WEFT_ERROR_FORMAT, "its %d components are no known colours", decoder->num_components);
    *raster = (weft_raster){.rows = decoder->image_height,
                            .columns = decoder->image_width,
                            .channels = decoder->out_color_space == JCS_GRAYSCALE ? 1 : 3,
                            .dtype = WEFT_U8,
                            .orientation = c->orientation};
    require(c, weft_reserve_raster(raster));
    c->api->start_decompress(decoder);
    JSAMPARRAY inks = is_cmyk ? decoder->mem->alloc_sarray(&c->common, JPOOL_IMAGE, 4 * decoder->image_width, 1) : NULL;
    for (int64_t row = 0; row < raster->rows; row++) {
        JSAMPROW samples = raster->samples + row * weft_row_bytes(raster);
        c->api->read_scanlines(decoder, inks ? inks : &samples, 1);
        if (inks)
            cmyk_to_rgb(inks[0], samples, raster->columns);
    }
    c->api->finish_decompress(decoder);
    return WEFT_OK;
}

weft_status weft_jpeg_read(const unsigned char *signature, weft_input_stream *input, weft_raster *raster) {
    codec *c = make_codec();
    if (!c)
        return weft_failed();
    c->input = input;
    c->progress.progress_monitor = on_progress;
    c->source = (struct jpeg_source_mgr){.next_input_byte = signature,
                                         .bytes_in_buffer = WEFT_SIGNATURE_BYTES,
                                         .init_source = leave_source,
                                         .fill_input_buffer = refill,
                                         .skip_input_data = take,
                                         .resync_to_restart = c->api->resync_to_restart,
                                         .term_source = leave_source};
    return finish(c, decode(c, raster));
}

static void begin_block(j_compress_ptr encoder) {
    encoder->dest->next_output_byte = ((codec *)encoder)->block;
    encoder->dest->free_in_buffer = BLOCK_BYTES;
}

static boolean write_full_block(j_compress_ptr encoder) {
    codec *c = (codec *)encoder;
    require(c, weft_output_write(c->output, c->block, BLOCK_BYTES));
    begin_block(encoder);
    return TRUE;
}

static void write_last_block(j_compress_ptr encoder) {
    codec *c = (codec *)encoder;
    require(c, weft_output_write(c->output, c->block, BLOCK_BYTES - c->destination.free_in_buffer));
}

static weft_status encode(codec *c, const weft_raster *raster) {
    if (setjmp(c->failure) != 0)
        return weft_failed();
    j_compress_ptr encoder = &c->encoder;
    c->api->CreateCompress(encoder, JPEG_LIB_VERSION, sizeof *encoder);
    encoder->dest = &c->destination;
    encoder->image_height = (JDIMENSION)raster->rows;
    encoder->image_width = (JDIMENSION)raster->columns;
    encoder->input_components = raster->channels;
    encoder->in_color_space = raster->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    c->api->set_defaults(encoder);
    c->api->set_quality(encoder, (int)raster->quality, TRUE);
    c->api->start_compress(encoder, TRUE);
    for (int64_t row = 0; row < raster->rows; row++)
        c->api->write_scanlines(encoder, &(JSAMPROW){raster->samples + row * weft_row_bytes(raster)}, 1);
    c->api->finish_compress(encoder);
    return WEFT_OK;
}

weft_status weft_jpeg_write(const weft_output *output, const void *content) {
    codec *c = make_codec();
    if (!c)
        return weft_failed();
    c->output = output;
    c->destination = (struct jpeg_destination_mgr){
        .init_destination = begin_block, .empty_output_buffer = write_full_block, .term_destination = write_last_block};
    return finish(c, encode(c, content));
}

#else

static weft_status unsupported(void) {
    return weft_fail(
        WEFT_ERROR_UNSUPPORTED,
        "JPEG files need libjpeg: install the package libjpeg-dev or libjpeg-turbo-devel, and build Weft again");
}

weft_status weft_jpeg_read(const unsigned char *signature, weft_input_stream *input, weft_raster *raster) {
    (void)signature, (void)input, (void)raster;
    return unsupported();
}

weft_status weft_jpeg_write(const weft_output *output, const void *content) {
    (void)output, (void)content;
    return unsupported();
}

#endif
