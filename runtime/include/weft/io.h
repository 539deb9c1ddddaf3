/* Arrays as files and as text. Neither depends on the locale. */
#ifndef WEFT_IO_H
#define WEFT_IO_H

#include <stdio.h>
#include <weft/array.h>

/* The longest .npy header that weft_load_npy reads, in bytes. A longer one is WEFT_ERROR_LIMIT. */
#define WEFT_NPY_HEADER_LIMIT 65535

/* Reads a NumPy .npy file of format 1, 2 or 3, in either order and byte order, onto the current device. `path` may be a
 * pipe. Object, string, date and record arrays are WEFT_ERROR_FORMAT, and so is a file with fewer or more bytes than
 * its header states. */
WEFT_API weft_array *weft_load_npy(const char *path);

/* Writes a .npy file. An earlier file at `path`, or behind a symbolic link there, is replaced in one step and keeps its
 * permissions; on failure it stays whole. The format has no bf16: convert first. */
WEFT_API weft_status weft_save_npy(const char *path, const weft_array *array);

/* The elements as nested rows, "[[1. , 2.5],\n [3. , 4. ]]", each with the fewest digits that identify it in its type.
 * Past 1000 elements the middle of each long axis is left out, and is not read. The caller frees the text with free().
 */
WEFT_API char *weft_format(const weft_array *array);

/* Writes that text and a newline to `stream`. */
WEFT_API weft_status weft_print(const weft_array *array, FILE *stream);

#endif
