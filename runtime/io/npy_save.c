#include "runtime/graph/node.h"
#include "runtime/io/npy_header.h"
#include "runtime/ops/operation.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    struct stat facts;
    if (array->writer(draft, start, array->context) != WEFT_OK)
        return REPORTED;
    if (stat(draft, &facts) != 0)
        return errno;
    if ((uint64_t)(facts.st_size - start) == array->bytes)
        return 0;
    weft_fail(WEFT_ERROR_FILE, "save_npy: %lld bytes of data were written, and shape %s needs %zu",
              (long long)(facts.st_size - start), weft_dims_text(array->shape).text, array->bytes);
    return REPORTED;
}

/* Closes `descriptor`, whatever happens. `draft` is its name, or NULL for a pipe or a device. */
static int write_and_close(int descriptor, const content *array, const char *draft) {
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        int error = errno;
        close(descriptor);
        return error;
    }
    weft_npy_write_header(file, array->dtype, array->shape);
    int error = array->writer ? call_writer(file, draft, array) : 0;
    if (!array->writer)
        fwrite(array->data, 1, array->bytes, file);
    if (!error && (fflush(file) != 0 || ferror(file) || (draft && fsync(descriptor) != 0)))
        error = errno;
    return fclose(file) != 0 && !error ? errno : error;
}

/* Replaces the last component of `path` by `name`, or all of it if `name` is absolute. */
static int replace_name(char path[PATH_MAX], const char *name) {
    const char *slash = strrchr(path, '/');
    size_t folder = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    return (size_t)snprintf(path + folder, PATH_MAX - folder, "%s", name) < PATH_MAX - folder ? 0 : ENAMETOOLONG;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(char path[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            return 0;
        link[length] = '\0';
        if (replace_name(path, link) != 0)
            return ENAMETOOLONG;
    }
    return ELOOP;
}

/* Creates a file beside `path` and leaves its name there. mkstemp would not do: it ignores the umask. */
static int create_sibling(char path[PATH_MAX], mode_t mode, int *descriptor) {
    static atomic_uint counter;
    do {
        char name[64];
        snprintf(name, sizeof name, ".weft-%ld-%u.tmp", (long)getpid(), atomic_fetch_add(&counter, 1));
        if (replace_name(path, name) != 0)
            return ENAMETOOLONG;
        *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (*descriptor < 0 && errno == EEXIST);
    return *descriptor < 0 ? errno : 0;
}

/* Only root may give a file away, but any member of its group may keep that. A group that cannot be kept must not pass
 * its rights to the writer's. */
static mode_t inherit_owner(int descriptor, const struct stat *old) {
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, -1, old->st_gid) == 0;
    return old->st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0));
}

static int replace_file(const char *path, const struct stat *old, const content *array) {
    char target[PATH_MAX] = "", temporary[PATH_MAX];
    int descriptor = -1, error = replace_name(target, path);
    if (!error)
        error = follow_links(target);
    memcpy(temporary, target, sizeof temporary);
    if (!error)
        error = create_sibling(temporary, old ? 0600 : 0666, &descriptor);
    if (error)
        return error;
    if (old) /* Where this fails, the file system has no permissions to keep. */
        fchmod(descriptor, inherit_owner(descriptor, old));
    error = write_and_close(descriptor, array, temporary);
    if (!error && rename(temporary, target) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

static int write_file(const char *path, const content *array) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace_file(path, NULL, array) : errno;
    if (S_ISREG(old.st_mode)) /* A rename would get around a file's write protection. */
        return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? replace_file(path, &old, array) : errno;
    if (array->writer)
        return S_ISDIR(old.st_mode) ? EISDIR : ESPIPE;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC); /* a pipe or a device */
    return descriptor < 0 ? errno : write_and_close(descriptor, array, NULL);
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
    int error = write_file(path, array);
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
