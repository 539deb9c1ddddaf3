/* The elements of an array on their way between a file and a device, whatever the format around them. */
#ifndef WEFT_LIBRARY_FILES_ELEMENTS_H
#define WEFT_LIBRARY_FILES_ELEMENTS_H

#include "runtime/library/files/streams.h"

#define WEFT_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline weft_dims weft_info_shape(const weft_array_info *info) { return (weft_dims){info->rank, info->extents}; }

/* Writes the size of the elements. Fails if no array can have that shape. */
weft_status weft_data_bytes(weft_dtype dtype, weft_dims shape, size_t *bytes);

/* The size of the elements of an array that exists. */
static inline size_t weft_array_bytes(const weft_array *array) {
    return (size_t)weft_size(array) * weft_dtype_size(weft_dtype_of(array));
}

/* Writes the size of the elements that come next in `input`. If its size is known, they must be all that is left. */
weft_status weft_measure_elements(const weft_input_stream *input, const weft_array_info *info, size_t *bytes);

/* Makes `*data` a block of `room` bytes, unless the current device could never hold that many of an array's `bytes`. */
weft_status weft_reserve_elements(unsigned char **data, size_t room, size_t bytes);

/* Reads the elements that come next, and checks that nothing follows unless the input is the caller's. The caller frees
 * `*data`, which starts as NULL, after a failure too. */
weft_status weft_read_elements(weft_input_stream *input, const weft_array_info *info, unsigned char **data);

/* An array on the current device from elements as the file had them. It may change `data`. */
weft_array *weft_upload_elements(unsigned char *data, const weft_array_info *info);

/* An array that comes to the host a few megabytes at a time, in row-major order. It starts zeroed but for `array`, and
 * its owner frees `piece`. */
typedef struct weft_download {
    const weft_array *array;
    unsigned char *piece;
    size_t piece_bytes;
    size_t done; /* the bytes in this piece and all earlier ones */
} weft_download;

/* Fetches the next piece, which has no bytes after the last. */
weft_status weft_download_next(weft_download *download);

/* Writes all the elements in row-major order, in the byte order that is not the host's if `swap`. */
weft_status weft_write_elements(const weft_output *output, const weft_array *array, bool swap);

#endif
