/* One .npy file for all ranks. */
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
    if (!begin(&c, "load_npy", comm))
        return NULL;
    weft_array *part = weft_load_npy_part(path, c.rank, c.ranks, rows);
    note(&c, part);
    meet(&c, part, 0, "(a file of %" PRId64 " rows)", part ? *rows : 0);
    return end(&c, part);
}

typedef struct draft {
    int64_t offset;
    char path[PATH_MAX];
} draft;

typedef struct saving {
    call *call;
    const char *data;
    size_t bytes, before; /* of this rank's rows, and of those of lower ranks */
    bool written;
} saving;

/* Returns 0 or an errno value. */
static int write_rows(const saving *job, const draft *file) {
    int descriptor = open(file->path, O_WRONLY | O_CLOEXEC), error = 0;
    if (descriptor < 0)
        return errno;
    for (size_t done = 0; done < job->bytes && !error;) {
        ssize_t count =
            pwrite(descriptor, job->data + done, job->bytes - done, (off_t)(file->offset + job->before + done));
        if (count >= 0)
            done += count;
        else if (errno != EINTR)
            error = errno;
    }
    if (!error && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

/* Collective. Rank 0 gets here from inside weft_save_npy_with, which completes the file only if all have written. */
static weft_status write_together(const char *path, int64_t offset, void *context) {
    saving *job = context;
    call *c = job->call;
    draft file = {.offset = offset};
    if (*path && !realpath(path, file.path)) /* Ranks may have different working directories. */
        refuse(c, WEFT_ERROR_FILE, "%s: %s", path, strerror(errno));
    job->written = true;
    if (!settle(c))
        return c->status;
    note_mpi(c, MPI_Bcast(&file, sizeof file, MPI_BYTE, 0, c->comm));
    int error = write_rows(job, &file);
    if (error)
        refuse(c, WEFT_ERROR_FILE, "%s, the draft that all ranks write: %s", file.path, strerror(error));
    settle(c);
    return c->status;
}

weft_status weft_mpi_save_npy(const char *path, const weft_array *array, MPI_Comm comm) {
    call c;
    if (!begin(&c, "save_npy", comm))
        return c.status;
    array = operand(&c, array);
    checked_axis(&c, array, 0);
    layout form = layout_of(array);
    saving job = {.call = &c};
    if (c.status == WEFT_OK && __builtin_mul_overflow(form.extents[0], row_bytes(&form), &job.bytes))
        refuse(&c, WEFT_ERROR_LIMIT, "the array is too large to address");
    char *data = malloc(job.bytes ? job.bytes : 1);
    if (!data)
        refuse(&c, WEFT_ERROR_MEMORY, "out of host memory for %zu bytes", job.bytes);
    if (c.status == WEFT_OK)
        note(&c, weft_to_host(array, data, job.bytes) == WEFT_OK);
    if (meet(&c, array, 0, "()")) {
        join_rows(&c, form.extents[0]);
        form.extents[0] = c.starts[c.ranks];
        job.data = data;
        job.before = c.starts[c.rank] * row_bytes(&form);
        weft_dims shape = {form.rank, form.extents};
        if (c.rank == 0)
            note(&c, weft_save_npy_with(path, form.dtype, shape, write_together, &job) == WEFT_OK);
        if (!job.written)
            write_together("", 0, &job);
    }
    free(data);
    return end_status(&c);
}
