/* An image on the host, between an array and the codec of its file format. */
#ifndef WEFT_LIBRARY_FILES_RASTER_H
#define WEFT_LIBRARY_FILES_RASTER_H

#include "runtime/library/files/elements.h"

typedef struct weft_raster {
    int64_t rows, columns;
    int channels;
    weft_dtype dtype;       /* u8 or u16 */
    unsigned char *samples; /* row-major, in the host's byte order; the raster's owner frees them */
    int orientation;        /* of an image that was read: EXIF's, from 1 to 8, or 0 if the file has none */
    int64_t quality;        /* of a JPEG that is to be written */
} weft_raster;

static inline size_t weft_row_bytes(const weft_raster *raster) {
    return (size_t)raster->columns * (size_t)raster->channels * weft_dtype_size(raster->dtype);
}

/* Fails if the rows and columns are beyond the limits of <weft/image_io.h>. */
weft_status weft_check_raster_size(const weft_raster *raster);

/* Checks the size, and makes room for the samples. */
weft_status weft_reserve_raster(weft_raster *raster);

/* The orientation in EXIF data that starts with its byte order. It is 0 if there is none, or if the data is damaged. */
int weft_exif_orientation(const unsigned char *exif, size_t bytes);

/* How many bytes at the start of a file tell its format. */
enum { WEFT_SIGNATURE_BYTES = 8 };

/* Each fills in a zeroed raster from `input`, whose signature has been read already. */
weft_status weft_png_read(weft_input_stream *input, weft_raster *raster);
weft_status weft_jpeg_read(const unsigned char *signature, weft_input_stream *input, weft_raster *raster);

/* The content of these is a raster that the format can hold. */
weft_producer weft_png_write, weft_jpeg_write;

#endif
