#include "platform/files.h"
#include "runtime/api/primitives.h"
#include "runtime/library/files/elements.h"
#include "runtime/library/files/npy_header.h"

static weft_status write_header(const weft_output *output, weft_dtype dtype, weft_dims shape) {
    char text[WEFT_NPY_HEADER_ROOM];
    return weft_output_write(output, text, weft_npy_format_header(text, dtype, shape));
}

static weft_status write_array(const weft_output *output, const void *array) {
    weft_status status = write_header(output, weft_dtype_of(array), weft_shape(array));
    return status == WEFT_OK ? weft_write_elements(output, array, false) : status;
}

/* The array is computed first, so that no signal is deferred meanwhile. */
static weft_status save(const char *function, const weft_destination *destination, const weft_array *array) {
    if (!array)
        return weft_failed();
    if (weft_npy_check_dtype(weft_dtype_of(array)) != WEFT_OK || weft_eval(array) != WEFT_OK ||
        weft_produce(destination, write_array, array) != WEFT_OK)
        return weft_fail_in_file(function, destination->path);
    return WEFT_OK;
}

weft_status weft_save_npy(const char *path, const weft_array *array) {
    return save("save_npy", &(weft_destination){.path = path}, array);
}

weft_status weft_write_npy(const weft_array *array, weft_write_callback *write, void *context) {
    return save("write_npy", &(weft_destination){.write = write, .context = context}, array);
}

/* A file whose data the caller's writer supplies. */
typedef struct delegation {
    weft_dtype dtype;
    weft_dims shape;
    size_t bytes;
    weft_npy_writer *writer;
    void *context;
    bool *writer_failed;
} delegation;

static weft_status call_writer(const weft_output *output, const void *content) {
    const delegation *job = content;
    if (write_header(output, job->dtype, job->shape) != WEFT_OK)
        return weft_failed();
    if (fflush(output->file) != 0)
        return weft_fail_system(errno);
    off_t start = ftello(output->file);
    *job->writer_failed = job->writer(weft_file_draft_name(output->draft), start, job->context) != WEFT_OK;
    if (*job->writer_failed)
        return weft_failed();
    int64_t end = weft_path_bytes(weft_file_draft_name(output->draft));
    if (end < 0)
        return weft_fail_system(errno);
    if ((uint64_t)(end - start) == job->bytes)
        return WEFT_OK;
    return weft_fail(WEFT_ERROR_FILE, "%lld bytes of data were written, and shape %s needs %zu",
                     (long long)(end - start), weft_dims_text(job->shape).text, job->bytes);
}

weft_status weft_save_npy_with(const char *path, weft_dtype dtype, weft_dims shape, weft_npy_writer *writer,
                               void *context) {
    if (!writer || weft_dtype_size(dtype) == 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "save_npy: it needs a writer and an element type");
    bool writer_failed = false;
    delegation job = {dtype, shape, 0, writer, context, &writer_failed};
    if (weft_data_bytes(dtype, shape, &job.bytes) == WEFT_OK && weft_npy_check_dtype(dtype) == WEFT_OK &&
        weft_produce(&(weft_destination){.path = path, .is_delegated = true}, call_writer, &job) == WEFT_OK)
        return WEFT_OK;
    return writer_failed ? weft_failed() : weft_fail_in_file("save_npy", path);
}
