/* Arrays as files and as text. */
#ifndef WEFT_IO_H
#define WEFT_IO_H

#include <stdio.h>
#include <weft/array.h>

/* Reads a NumPy .npy file of format 1, 2 or 3, in either order and byte order, onto the current device. Object,
 * string and record arrays are refused. */
WEFT_API weft_array *weft_load_npy(const char *path);

/* Writes a .npy file. If that fails, an earlier file at `path` stays whole. The format has no bf16: convert first. */
WEFT_API weft_status weft_save_npy(const char *path, const weft_array *array);

/* The elements as nested rows, with the middle of a large array left out. The caller frees the text with free(). */
WEFT_API char *weft_format(const weft_array *array);

/* Writes that text and a newline to `stream`. */
WEFT_API weft_status weft_print(const weft_array *array, FILE *stream);

#endif
