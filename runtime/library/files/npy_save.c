#include "platform/files.h"
#include "platform/save.h"
#include "runtime/api/primitives.h"
#include "runtime/library/files/npy_header.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The helpers here return 0, an errno value, or REPORTED if the thread's error is already set. */
enum { REPORTED = -1 };

typedef struct content {
    weft_dtype dtype;
    weft_dims shape;
    void *data;
    size_t bytes;
    weft_npy_writer *writer; /* in place of `data` */
    void *context;
} content;

static int call_writer(FILE *file, const char *draft, const content *array) {
    if (fflush(file) != 0)
        return errno;
    off_t start = ftello(file);
    if (array->writer(draft, start, array->context) != WEFT_OK)
        return REPORTED;
    int64_t end = weft_path_bytes(draft);
    if (end < 0)
        return errno;
    if ((uint64_t)(end - start) == array->bytes)
        return 0;
    weft_fail(WEFT_ERROR_FILE, "save_npy: %lld bytes of data were written, and shape %s needs %zu",
              (long long)(end - start), weft_dims_text(array->shape).text, array->bytes);
    return REPORTED;
}

/* In pieces, so that a signal which the draft defers does not wait long. */
static int write_data(FILE *file, const content *array, const weft_draft *draft) {
    enum { PIECE = 8 << 20 };
    for (size_t done = 0; done < array->bytes; done += PIECE) {
        if (draft && weft_draft_is_interrupted(draft))
            return EINTR;
        size_t count = array->bytes - done < PIECE ? array->bytes - done : PIECE;
        if (fwrite((const char *)array->data + done, 1, count, file) != count)
            return errno;
    }
    return 0;
}

static int write_content(FILE *file, const weft_draft *draft, const void *context) {
    const content *array = context;
    weft_npy_write_header(file, array->dtype, array->shape);
    return array->writer ? call_writer(file, draft->name, array) : write_data(file, array, draft);
}

/* Checks that `array` can be saved, and fills in its size. */
static weft_status measure(const char *path, content *array) {
    if (!path)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the path is NULL");
    if (array->dtype == WEFT_BF16)
        return weft_fail(WEFT_ERROR_TYPE, "%s: the .npy format has no bf16; convert the array to f32 first", path);
    if (__builtin_mul_overflow(weft_shape_size(array->shape), weft_dtype_size(array->dtype), &array->bytes))
        return weft_fail(WEFT_ERROR_LIMIT, "shape %s is too large to address", weft_dims_text(array->shape).text);
    return WEFT_OK;
}

static weft_status store(const char *path, const content *array) {
    int error = weft_save_file(path, &(weft_file_content){write_content, array, array->writer != NULL});
    if (error == REPORTED)
        return weft_failed();
    return error ? weft_fail(weft_system_status(error, WEFT_ERROR_FILE), "%s: %s", path, strerror(error)) : WEFT_OK;
}

static weft_status save(const char *path, const weft_array *array) {
    content host = {.dtype = weft_dtype_of(array), .shape = weft_shape(array)};
    if (!array || measure(path, &host) != WEFT_OK)
        return weft_failed();
    host.data = weft_allocate(host.bytes ? host.bytes : 1);
    weft_status status = host.data ? weft_to_host(array, host.data, host.bytes) : WEFT_ERROR_MEMORY;
    if (status == WEFT_OK)
        status = store(path, &host);
    free(host.data);
    return status;
}

weft_status weft_save_npy(const char *path, const weft_array *array) {
    weft_operation operation = weft_begin("save_npy");
    return weft_end_status(operation, save(path, array));
}

/* The writer is the caller's code, so it runs outside any operation. */
weft_status weft_save_npy_with(const char *path, weft_dtype dtype, weft_dims shape, weft_npy_writer *writer,
                               void *context) {
    content array = {.dtype = dtype, .shape = shape, .writer = writer, .context = context};
    if (!writer || weft_dtype_size(dtype) == 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "save_npy: it needs a writer and an element type");
    return weft_check_shape(shape) && measure(path, &array) == WEFT_OK ? store(path, &array) : weft_failed();
}
