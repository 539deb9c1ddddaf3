#include "platform/save.h"

#include "platform/linux/draft.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closes `descriptor`, whatever happens. It is -1 if it could not be opened. `draft` is NULL for a pipe or a device. */
static int write_and_close(int descriptor, const weft_file_content *content, const weft_file_draft *draft) {
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file) {
        int error = errno;
        if (descriptor >= 0)
            close(descriptor);
        return error;
    }
    int error = content->write(file, draft, content->context);
    if (!error && (fflush(file) != 0 || ferror(file) || (draft && fsync(descriptor) != 0)))
        error = errno;
    return fclose(file) != 0 && !error ? errno : error;
}

static int write_draft(const char *path, const struct stat *old, const weft_file_content *content, bool named) {
    weft_file_draft draft;
    int error = weft_file_draft_open(&draft, path, old, named);
    /* The program's own code may wait for ever, so signals must reach it. */
    if (!error && draft.name[0] && !content->is_delegated)
        weft_file_draft_defer_signals(&draft);
    if (!error)
        error = write_and_close(fcntl(draft.descriptor, F_DUPFD_CLOEXEC, 0), content, &draft);
    if (!error)
        error = weft_file_draft_commit(&draft);
    weft_file_draft_close(&draft);
    return error;
}

static int replace_file(const char *path, const struct stat *old, const weft_file_content *content) {
    int error = write_draft(path, old, content, content->is_delegated);
    return error == WEFT_FILE_DRAFT_NEEDS_NAME ? write_draft(path, old, content, true) : error;
}

int weft_save_file(const char *path, const weft_file_content *content) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace_file(path, NULL, content) : errno;
    if (S_ISREG(old.st_mode)) /* A rename would get around a file's write protection. */
        return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? replace_file(path, &old, content) : errno;
    if (content->is_delegated)
        return S_ISDIR(old.st_mode) ? EISDIR : ESPIPE;
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC), content, NULL); /* a pipe or a device */
}
