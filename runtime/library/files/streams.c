#include "runtime/library/files/streams.h"

#include "platform/files.h"
#include "platform/save.h"
#include "runtime/api/primitives.h"

weft_status weft_input_read(weft_input_stream *input, void *data, size_t bytes, size_t *count) {
    for (*count = 0; *count < bytes;) {
        size_t wanted = bytes - *count, got = 0;
        weft_status status = input->read((char *)data + *count, wanted, &got, input->context);
        if (status != WEFT_OK)
            return input->is_callers ? weft_fail(status, "the read callback failed") : status;
        if (got > wanted)
            return weft_fail(WEFT_ERROR_ARGUMENT, "the read callback gave %zu bytes when asked for %zu", got, wanted);
        if (got == 0)
            break;
        *count += got;
        input->position += (int64_t)got;
    }
    return WEFT_OK;
}

weft_status weft_input_fill(weft_input_stream *input, void *data, size_t bytes) {
    size_t count = 0;
    weft_status status = weft_input_read(input, data, bytes, &count);
    if (status == WEFT_OK && count < bytes)
        return weft_fail(WEFT_ERROR_FORMAT, "it is truncated after %" PRId64 " bytes", input->position);
    return status;
}

static weft_status read_file(void *data, size_t bytes, size_t *count, void *file) {
    *count = fread(data, 1, bytes, file);
    return ferror(file) ? weft_fail_system(errno) : WEFT_OK;
}

weft_input_stream weft_file_input(FILE *file) {
    return (weft_input_stream){.read = read_file, .context = file, .size = weft_regular_file_bytes(file)};
}

FILE *weft_open_for_reading(const char *path) {
    if (!path)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the path is NULL");
    FILE *file = weft_open_to_read(path);
    if (!file)
        weft_fail_system(errno);
    return file;
}

weft_status weft_output_write(const weft_output *output, const void *data, size_t bytes) {
    if (bytes == 0)
        return WEFT_OK;
    if (!output->file) {
        weft_status status = output->write(data, bytes, output->context);
        return status == WEFT_OK ? WEFT_OK : weft_fail(status, "the write callback failed");
    }
    if (output->draft && weft_file_draft_is_interrupted(output->draft))
        return weft_fail_system(EINTR);
    return fwrite(data, 1, bytes, output->file) == bytes ? WEFT_OK : weft_fail_system(errno);
}

/* What weft_save_file gives back when the thread's error is already set. */
enum { REPORTED = -1 };

typedef struct production {
    weft_producer *produce;
    const void *content;
} production;

static int write_file(FILE *file, const weft_file_draft *draft, const void *context) {
    const production *job = context;
    return job->produce(&(weft_output){.file = file, .draft = draft}, job->content) == WEFT_OK ? 0 : REPORTED;
}

weft_status weft_produce(const weft_destination *destination, weft_producer *produce, const void *content) {
    if (destination->write)
        return produce(&(weft_output){.write = destination->write, .context = destination->context}, content);
    if (!destination->path)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the path or callback to write to is NULL");
    production job = {produce, content};
    int error = weft_save_file(destination->path, &(weft_file_content){write_file, &job, destination->is_delegated});
    return error == 0 ? WEFT_OK : error == REPORTED ? weft_failed() : weft_fail_system(error);
}
