#include "runtime/api/primitives.h"
#include "runtime/library/files/elements.h"
#include "runtime/library/files/npy_header.h"
#include <stdlib.h>

typedef struct share {
    int part, parts;
    int64_t *rows;
} share;

static int64_t first_row(int64_t rows, int64_t part, int parts) {
    return rows / parts * part + rows % parts * part / parts;
}

/* Like weft_read_elements for an input that is a file, and narrows `header` to the share. In Fortran order that is a
 * run in each column. */
static weft_status read_share(const weft_input_stream *input, share wanted, weft_array_info *header,
                              unsigned char **data) {
    if (wanted.part < 0 || wanted.part >= wanted.parts)
        return weft_fail(WEFT_ERROR_ARGUMENT, "there is no part %d of %d", wanted.part, wanted.parts);
    if (!wanted.rows)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the place for the number of rows is NULL");
    if (input->size < 0)
        return weft_fail(WEFT_ERROR_FILE, "only a regular file can be read in parts");
    if (header->rank == 0)
        return weft_fail(WEFT_ERROR_SHAPE, "it holds a single number, which has no rows");
    size_t bytes = 0;
    if (weft_measure_elements(input, header, &bytes) != WEFT_OK)
        return weft_failed();

    int64_t rows = *wanted.rows = header->extents[0], first = first_row(rows, wanted.part, wanted.parts);
    header->extents[0] = first_row(rows, wanted.part + 1, wanted.parts) - first;
    size_t row = rows ? bytes / rows : 0, step = header->fortran_order ? weft_dtype_size(header->dtype) : row;
    size_t run = header->extents[0] * step;
    bytes = header->extents[0] * row;
    if (weft_reserve_elements(data, bytes, bytes) != WEFT_OK)
        return WEFT_ERROR_MEMORY;
    FILE *file = input->context;
    for (size_t i = 0; i * run < bytes; i++)
        if (fseeko(file, header->offset + (off_t)((i * rows + first) * step), SEEK_SET) != 0 ||
            fread(*data + i * run, 1, run, file) != run)
            return feof(file) ? weft_fail(WEFT_ERROR_FILE, "it shrank while it was read") : weft_fail_system(errno);
    return WEFT_OK;
}

static weft_array *read_array(weft_input_stream input, const share *wanted) {
    weft_array_info header;
    unsigned char *data = NULL;
    weft_array *array = NULL;
    if (weft_current_device() && weft_npy_read_header(&input, &header) == WEFT_OK &&
        (wanted ? read_share(&input, *wanted, &header, &data) : weft_read_elements(&input, &header, &data)) == WEFT_OK)
        array = weft_upload_elements(data, &header);
    free(data);
    return array;
}

static weft_array *load(const char *path, const share *wanted) {
    FILE *file = weft_open_for_reading(path);
    weft_array *array = file ? read_array(weft_file_input(file), wanted) : NULL;
    if (file)
        fclose(file);
    if (!array)
        weft_fail_in_file("load_npy", path);
    return array;
}

weft_array *weft_load_npy(const char *path) { return load(path, NULL); }

weft_array *weft_load_npy_part(const char *path, int part, int parts, int64_t *rows) {
    return load(path, &(share){part, parts, rows});
}

weft_array *weft_read_npy(weft_read_callback *read, void *context) {
    weft_input_stream input = {.read = read, .context = context, .size = -1, .is_callers = true};
    weft_array *array = read ? read_array(input, NULL) : weft_fail_null(WEFT_ERROR_ARGUMENT, "the callback is NULL");
    if (!array)
        weft_fail_in_file("read_npy", NULL);
    return array;
}

static weft_status describe(weft_input_stream input, weft_array_info *info) {
    weft_array_info header;
    size_t size = weft_sized_check(info, sizeof *info, "weft_array_info"), bytes = 0;
    if (size == 0)
        return weft_failed();
    if (input.size < 0)
        return weft_fail(WEFT_ERROR_FILE, "only a regular file can be described");
    if (weft_npy_read_header(&input, &header) != WEFT_OK || weft_measure_elements(&input, &header, &bytes) != WEFT_OK)
        return weft_failed();
    weft_sized_write(info, size, &header);
    return WEFT_OK;
}

weft_status weft_describe_npy(const char *path, weft_array_info *info) {
    FILE *file = weft_open_for_reading(path);
    weft_status status = file ? describe(weft_file_input(file), info) : weft_failed();
    if (file)
        fclose(file);
    return status == WEFT_OK ? WEFT_OK : weft_fail_in_file("describe_npy", path);
}
