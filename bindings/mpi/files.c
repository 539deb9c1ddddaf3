/* Loading and saving one .npy file that all ranks share. */
#include "bindings/mpi/call.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

weft_array *weft_mpi_load_npy(const char *path, int64_t *rows, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "load_npy", comm))
        return NULL;
    weft_array *part = weft_load_npy_part(path, c.rank, c.ranks, rows);
    check(&c, part);
    check_ranks_match(&c, part, 0, "(a file of %" PRId64 " rows)", part ? *rows : 0);
    return end_with_array(&c, part);
}

/* The temporary file that weft_save_npy_with puts in place once it is complete. Its elements start at `offset`. */
typedef struct draft {
    int64_t offset;
    char path[PATH_MAX];
} draft;

typedef struct save_job {
    call *call;
    const char *data;
    size_t bytes;       /* of this rank's rows */
    size_t rank_offset; /* the bytes of all lower ranks' rows */
    bool writer_was_called;
} save_job;

/* Returns 0 or an errno value. */
static int write_rows(const save_job *job, const draft *file) {
    int descriptor = open(file->path, O_WRONLY | O_CLOEXEC), error = 0;
    if (descriptor < 0)
        return errno;
    for (size_t done = 0; done < job->bytes && !error;) {
        ssize_t count =
            pwrite(descriptor, job->data + done, job->bytes - done, (off_t)(file->offset + job->rank_offset + done));
        if (count >= 0)
            done += count;
        else if (errno != EINTR)
            error = errno;
    }
    if (!error && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

/* Collective. Rank 0 runs this as the callback of weft_save_npy_with, and broadcasts the draft's path and offset. The
 * other ranks call it directly with an empty path, as does rank 0 if it failed before the callback. It succeeds only
 * if every rank has written its rows, so an incomplete draft never replaces the file. */
static weft_status write_collectively(const char *path, int64_t offset, void *context) {
    save_job *job = context;
    call *c = job->call;
    draft file = {.offset = offset};
    if (*path && !realpath(path, file.path)) /* Ranks may have different working directories. */
        fail(c, WEFT_ERROR_FILE, "%s: %s", path, strerror(errno));
    job->writer_was_called = true;
    if (!agree_on_status(c))
        return c->status;
    check_mpi(c, MPI_Bcast(&file, sizeof file, MPI_BYTE, 0, c->comm));
    int error = write_rows(job, &file);
    if (error)
        fail(c, WEFT_ERROR_FILE, "%s, the draft that all ranks write: %s", file.path, strerror(error));
    agree_on_status(c);
    return c->status;
}

weft_status weft_mpi_save_npy(const char *path, const weft_array *array, MPI_Comm comm) {
    call c;
    if (!begin_call(&c, "save_npy", comm))
        return c.status;
    array = operand(&c, array);
    checked_axis(&c, array, 0);
    array_spec spec = spec_of(array);
    save_job job = {.call = &c};
    if (c.status == WEFT_OK && __builtin_mul_overflow(spec.extents[0], row_bytes(&spec), &job.bytes))
        fail(&c, WEFT_ERROR_LIMIT, "the array is too large to address");
    char *data = malloc(job.bytes ? job.bytes : 1);
    if (!data)
        fail(&c, WEFT_ERROR_MEMORY, "out of host memory for %zu bytes", job.bytes);
    if (c.status == WEFT_OK)
        check(&c, weft_to_host(array, data, job.bytes) == WEFT_OK);
    if (check_ranks_match(&c, array, 0, "()")) {
        allgather_row_offsets(&c, spec.extents[0]);
        spec.extents[0] = c.row_offsets[c.ranks];
        job.data = data;
        job.rank_offset = c.row_offsets[c.rank] * row_bytes(&spec);
        weft_dims shape = {spec.rank, spec.extents};
        if (c.rank == 0)
            check(&c, weft_save_npy_with(path, spec.dtype, shape, write_collectively, &job) == WEFT_OK);
        if (!job.writer_was_called)
            write_collectively("", 0, &job);
    }
    free(data);
    return end_with_status(&c);
}
