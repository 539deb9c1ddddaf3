/* Where the bytes of a file come from and go to, so that each format is read and written by one piece of code. */
#ifndef WEFT_LIBRARY_FILES_STREAMS_H
#define WEFT_LIBRARY_FILES_STREAMS_H

#include "platform/save.h"
#include "runtime/library/files/messages.h"
#include <weft/io.h>

/* Bytes that are read in order: from a file, a member of an archive, or the caller's callback. */
typedef struct weft_input_stream {
    weft_read_callback *read;
    void *context;
    int64_t size; /* -1 if it is not known */
    int64_t position;
    /* `read` is the caller's, so it raises no error of its own, and what follows the array must stay unread. */
    bool is_callers;
} weft_input_stream;

/* Reads `bytes` bytes, or fewer if the input ends first, and writes how many to `count`. */
weft_status weft_input_read(weft_input_stream *input, void *data, size_t bytes, size_t *count);

/* Reads `bytes` bytes, and fails if the input ends first. */
weft_status weft_input_fill(weft_input_stream *input, void *data, size_t bytes);

/* The bytes of a file that has just been opened. */
weft_input_stream weft_file_input(FILE *file);

/* Opens a file for reading, for the caller to close. NULL, with an error, if that fails. */
FILE *weft_open_for_reading(const char *path);

/* Bytes that are written in order, to `file`, or to the caller's callback if that is NULL. */
typedef struct weft_output {
    FILE *file;
    const weft_file_draft *draft; /* NULL unless `file` is a new regular file, in which a writer may seek */
    weft_write_callback *write;
    void *context;
} weft_output;

weft_status weft_output_write(const weft_output *output, const void *data, size_t bytes);

/* What the caller asked to write to: the callback if there is one, else the path. */
typedef struct weft_destination {
    const char *path;
    weft_write_callback *write;
    void *context;
    bool is_delegated; /* as in weft_file_content */
} weft_destination;

/* Writes a whole file. It may be called again, to write everything to another draft. */
typedef weft_status weft_producer(const weft_output *output, const void *content);

/* Runs `produce`, and for a path puts its result in place through weft_save_file. */
weft_status weft_produce(const weft_destination *destination, weft_producer *produce, const void *content);

#endif
