/* Arrays as files and as text. Neither depends on the locale. What the system refuses is WEFT_ERROR_FILE. All wait. */
#ifndef WEFT_IO_H
#define WEFT_IO_H

#include <stdio.h>
#include <weft/array.h>

/* The longest .npy header that weft_load_npy reads, in bytes. A longer one is WEFT_ERROR_LIMIT. */
#define WEFT_MAX_NPY_HEADER 65535

/* Reads a NumPy .npy file of format 1, 2 or 3, in either order and byte order, onto the current device. `path` may be a
 * pipe. Object, string, date and record arrays are WEFT_ERROR_FORMAT, and so is a file with fewer or more bytes than
 * its header states. */
WEFT_API weft_array *weft_load_npy(const char *path);

/* Reads only share `part` of `parts` of the first axis: of n rows, those from floor(part n / parts) up to the next
 * share. Writes n to `rows`. `path` must be a regular file, of rank 1 or more. */
WEFT_API weft_array *weft_load_npy_part(const char *path, int part, int parts, int64_t *rows);

/* Writes a .npy file. An earlier file at `path`, or behind a symbolic link there, is replaced in one step and keeps its
 * permissions; on failure it stays whole. The format has no bf16: convert first. */
WEFT_API weft_status weft_save_npy(const char *path, const weft_array *array);

/* Writes the row-major elements into the file `draft` from byte `offset` on, or has other processes do so. */
typedef weft_status weft_npy_writer(const char *draft, int64_t offset, void *context);

/* weft_save_npy for data that is not one array. It makes a draft with the header, calls `writer` at most once, and puts
 * the draft in place if that succeeds and the length is right. `path` cannot be a pipe or a device. */
WEFT_API weft_status weft_save_npy_with(const char *path, weft_dtype dtype, weft_dims shape, weft_npy_writer *writer,
                                        void *context);

/* The elements as nested rows, "[[1. , 2.5],\n [3. , 4. ]]", each with the fewest digits that identify it in its type.
 * Past 1000 elements the middle of each long axis is left out, and is not read. The caller frees the text with free().
 */
WEFT_API char *weft_format(const weft_array *array);

/* Writes that text and a newline to `stream`. */
WEFT_API weft_status weft_print(const weft_array *array, FILE *stream);

#endif
