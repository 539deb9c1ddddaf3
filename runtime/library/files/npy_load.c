#include "platform/files.h"
#include "runtime/api/primitives.h"
#include "runtime/library/files/npy_header.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_PIPE_BYTES = 1 << 16 };

static weft_status data_bytes(const weft_npy_header *header, size_t *bytes) {
    weft_dims shape = {header->rank, header->extents};
    if (!weft_check_shape(shape))
        return weft_last_status();
    *bytes = weft_dtype_size(header->dtype);
    for (int axis = 0; axis < shape.count; axis++)
        if (__builtin_mul_overflow(*bytes, shape.values[axis], bytes))
            return weft_fail(WEFT_ERROR_LIMIT, "shape %s is too large to address", weft_dims_text(shape).text);
    return WEFT_OK;
}

static weft_status wrong_length(const weft_npy_header *header, size_t wanted, uint64_t found) {
    weft_text shape = weft_dims_text((weft_dims){header->rank, header->extents});
    if (found < wanted)
        return weft_fail(WEFT_ERROR_FORMAT, "it is truncated: %s of shape %s needs %zu bytes of data, and it has %llu",
                         weft_dtype_name(header->dtype), shape.text, wanted, (unsigned long long)found);
    return weft_fail(WEFT_ERROR_FORMAT,
                     "it goes on after the %zu bytes of data that %s of shape %s needs: it is damaged, or holds "
                     "several arrays",
                     wanted, weft_dtype_name(header->dtype), shape.text);
}

/* What the device could never hold is not read into the host's memory first. */
static weft_status check_room(size_t needed, size_t bytes) {
    uint64_t limit = weft_memory_limit(weft_current_device());
    if (needed <= limit)
        return WEFT_OK;
    return weft_fail(WEFT_ERROR_MEMORY, "its %zu bytes of data exceed the device's memory or memory_limit of %" PRIu64,
                     bytes, limit);
}

/* A header may claim any size, so memory is taken only for bytes that exist: a file is measured first, and the block
 * for a pipe grows as data arrives. The caller frees `*data`, after a failure too. */
static weft_status read_data(FILE *file, const weft_npy_header *header, size_t bytes, unsigned char **data) {
    int64_t file_bytes = weft_regular_file_bytes(file);
    bool regular = file_bytes >= 0;
    if (regular && (uint64_t)(file_bytes - ftello(file)) != bytes)
        return wrong_length(header, bytes, file_bytes - ftello(file));

    size_t filled = 0, room = regular || bytes < FIRST_PIPE_BYTES ? bytes : FIRST_PIPE_BYTES;
    for (;; room = room > bytes / 2 ? bytes : room * 2) {
        if (check_room(room, bytes) != WEFT_OK)
            return WEFT_ERROR_MEMORY;
        unsigned char *grown = realloc(*data, room ? room : 1);
        if (!grown)
            return weft_fail(WEFT_ERROR_MEMORY, "no host memory for its %zu bytes of data", bytes);
        *data = grown;
        filled += fread(grown + filled, 1, room - filled, file);
        if (filled < room || filled == bytes)
            break;
    }
    filled += filled == bytes && getc(file) != EOF;
    if (ferror(file))
        return weft_fail(WEFT_ERROR_FILE, "%s", strerror(errno));
    return filled == bytes ? WEFT_OK : wrong_length(header, bytes, filled);
}

static void swap_bytes(unsigned char *data, size_t bytes, weft_dtype dtype) {
    size_t word = weft_dtype_size(dtype) / (weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX ? 2 : 1);
    for (unsigned char *at = data; at < data + bytes; at += word)
        for (size_t i = 0; i < word / 2; i++) {
            unsigned char low = at[i];
            at[i] = at[word - 1 - i];
            at[word - 1 - i] = low;
        }
}

/* Fortran order is stored row-major, so that sums over it round exactly as they do for the same values in C order. */
static weft_array *from_fortran(const void *data, const weft_npy_header *header) {
    int64_t axes[WEFT_MAX_RANK], extents[WEFT_MAX_RANK];
    for (int axis = 0; axis < header->rank; axis++) {
        axes[axis] = header->rank - 1 - axis;
        extents[axis] = header->extents[axes[axis]];
    }
    weft_array *reversed = weft_from_host(data, header->dtype, (weft_dims){header->rank, extents});
    weft_array *array = weft_contiguous(weft_permute_dims(reversed, (weft_dims){header->rank, axes}));
    return weft_eval(array) == WEFT_OK ? array : NULL;
}

typedef struct share {
    int part, parts;
    int64_t *rows;
} share;

static int64_t first_row(int64_t rows, int64_t part, int parts) {
    return rows / parts * part + rows % parts * part / parts;
}

/* Like read_data, and narrows `header` and `*bytes` to the share. In Fortran order that is a run in each column. */
static weft_status read_share(FILE *file, share wanted, weft_npy_header *header, size_t *bytes, unsigned char **data) {
    if (wanted.part < 0 || wanted.part >= wanted.parts)
        return weft_fail(WEFT_ERROR_ARGUMENT, "there is no part %d of %d", wanted.part, wanted.parts);
    if (!wanted.rows)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the place for the number of rows is NULL");
    int64_t file_bytes = weft_regular_file_bytes(file);
    if (file_bytes < 0)
        return weft_fail(WEFT_ERROR_FILE, "only a regular file can be read in parts");
    if (header->rank == 0)
        return weft_fail(WEFT_ERROR_SHAPE, "it holds a single number, which has no rows");
    off_t start = ftello(file);
    if ((uint64_t)(file_bytes - start) != *bytes)
        return wrong_length(header, *bytes, file_bytes - start);

    int64_t rows = *wanted.rows = header->extents[0], first = first_row(rows, wanted.part, wanted.parts);
    header->extents[0] = first_row(rows, wanted.part + 1, wanted.parts) - first;
    size_t row = rows ? *bytes / rows : 0, step = header->fortran_order ? weft_dtype_size(header->dtype) : row;
    size_t run = header->extents[0] * step;
    *bytes = header->extents[0] * row;
    if (check_room(*bytes, *bytes) != WEFT_OK || !(*data = weft_allocate(*bytes)))
        return WEFT_ERROR_MEMORY;
    for (size_t i = 0; i * run < *bytes; i++)
        if (fseeko(file, start + (off_t)((i * rows + first) * step), SEEK_SET) != 0 ||
            fread(*data + i * run, 1, run, file) != run)
            return weft_fail(WEFT_ERROR_FILE, "%s", feof(file) ? "it shrank while it was read" : strerror(errno));
    return WEFT_OK;
}

static weft_array *read_array(FILE *file, const share *wanted) {
    weft_npy_header header;
    size_t bytes = 0;
    unsigned char *data = NULL;
    weft_array *array = NULL;
    if (weft_npy_read_header(file, &header) == WEFT_OK && data_bytes(&header, &bytes) == WEFT_OK &&
        (wanted ? read_share(file, *wanted, &header, &bytes, &data) : read_data(file, &header, bytes, &data)) ==
            WEFT_OK) {
        if (header.swapped)
            swap_bytes(data, bytes, header.dtype);
        array = header.fortran_order ? from_fortran(data, &header)
                                     : weft_from_host(data, header.dtype, (weft_dims){header.rank, header.extents});
    }
    free(data);
    return array;
}

static weft_array *load(const char *path, const share *wanted) {
    weft_operation operation = weft_begin("load_npy");
    if (!path)
        return weft_end(operation, weft_fail_null(WEFT_ERROR_ARGUMENT, "the path is NULL"));
    if (!weft_current_device())
        return weft_end(operation, NULL);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return weft_end(operation,
                        weft_fail_null(weft_system_status(errno, WEFT_ERROR_FILE), "%s: %s", path, strerror(errno)));

    /* Every message from here on starts with the operation and the file. */
    const char *name = weft_operation_name;
    char name_and_path[WEFT_MESSAGE_BYTES / 2];
    snprintf(name_and_path, sizeof name_and_path, "%s: %s", name, path);
    weft_operation_name = name_and_path;
    weft_array *array = read_array(file, wanted);
    weft_operation_name = name;
    fclose(file);
    return weft_end(operation, array);
}

weft_array *weft_load_npy(const char *path) { return load(path, NULL); }

weft_array *weft_load_npy_part(const char *path, int part, int parts, int64_t *rows) {
    return load(path, &(share){part, parts, rows});
}
