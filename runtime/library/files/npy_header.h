/* The header of a .npy file: a magic string, a version, a length, and a Python dict that describes the data. */
#ifndef WEFT_LIBRARY_FILES_NPY_HEADER_H
#define WEFT_LIBRARY_FILES_NPY_HEADER_H

#include <stdio.h>
#include <weft/array.h>

typedef struct weft_npy_header {
    weft_dtype dtype;
    bool swapped; /* the file's byte order is not the host's */
    bool fortran_order;
    int rank;
    int64_t extents[WEFT_MAX_RANK];
} weft_npy_header;

/* Reads the header and leaves `file` at the data. Messages do not name the file. */
weft_status weft_npy_read_header(FILE *file, weft_npy_header *header);

/* Writes the header of row-major data in the host's byte order. Errors stay in the stream. */
void weft_npy_write_header(FILE *file, weft_dtype dtype, weft_dims shape);

#endif
