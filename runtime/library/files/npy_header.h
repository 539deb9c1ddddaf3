/* The header of a .npy file: a magic string, a version, a length, and a Python dict that describes the data. */
#ifndef WEFT_LIBRARY_FILES_NPY_HEADER_H
#define WEFT_LIBRARY_FILES_NPY_HEADER_H

#include "runtime/library/files/streams.h"

/* Reads the header and leaves `input` at the data. */
weft_status weft_npy_read_header(weft_input_stream *input, weft_array_info *header);

/* Whether a file that starts with these bytes is a .npy file. */
bool weft_npy_has_magic(const void *start, size_t bytes);

/* Fails unless the format has that type. */
weft_status weft_npy_check_dtype(weft_dtype dtype);

/* Writes the header of row-major data in the host's byte order, and returns its length. */
enum { WEFT_NPY_HEADER_ROOM = 1024 };
size_t weft_npy_format_header(char text[WEFT_NPY_HEADER_ROOM], weft_dtype dtype, weft_dims shape);

#endif
