/* The draft is marked for deletion while it is written, so a process that is killed leaves nothing. */
#include "platform/save.h"

#include "platform/files.h"
#include "platform/windows/wide.h"
#include <aclapi.h>
#include <errno.h>
#include <stdatomic.h>

struct weft_file_draft {
    HANDLE file;
    char name[PATH_MAX];
};

const char *weft_file_draft_name(const weft_file_draft *draft) { return draft->name; }

bool weft_file_draft_is_interrupted(const weft_file_draft *draft) { return (void)draft, false; }

/* Closes `handle`, whatever happens. */
static int write_and_close(HANDLE handle, const weft_file_content *content, const weft_file_draft *draft) {
    FILE *file = weft_stream_of_handle(handle, "wb");
    if (!file)
        return errno;
    int error = content->write(file, draft, content->context);
    if (!error && (fflush(file) != 0 || ferror(file)))
        error = errno;
    if (!error && draft && !FlushFileBuffers(handle))
        error = weft_last_errno();
    return fclose(file) != 0 && !error ? errno : error;
}

/* Beside `target`, with the access list of `old` unless that is NULL. */
static int create_draft(weft_file_draft *draft, const char *target, HANDLE old, DWORD access) {
    static atomic_uint count;
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    if (old) /* Where this fails, the file system has no permissions to keep. */
        GetSecurityInfo(old, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, NULL, NULL,
                        &security.lpSecurityDescriptor);
    int error;
    do {
        wchar_t path[PATH_MAX];
        if (snprintf(draft->name, sizeof draft->name, "%.*s/.weft-%lx-%x.tmp", (int)(strrchr(target, '/') - target),
                     target, GetCurrentProcessId(), count++) >= (int)sizeof draft->name) {
            error = ENAMETOOLONG;
        } else if (!weft_to_wide_path(path, draft->name)) {
            error = errno;
        } else {
            draft->file = CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &security,
                                      CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
            error = draft->file == INVALID_HANDLE_VALUE ? weft_last_errno() : 0;
        }
    } while (error == EEXIST);
    LocalFree(security.lpSecurityDescriptor);
    return error;
}

static bool mark_for_deletion(const weft_file_draft *draft, bool is_marked) {
    FILE_DISPOSITION_INFO mark = {is_marked};
    return SetFileInformationByHandle(draft->file, FileDispositionInfo, &mark, sizeof mark);
}

/* Writes the draft, closes it, and puts it in the place of `target`. A file that is marked cannot be opened by name. */
static int complete(const weft_file_draft *draft, const char *target, const weft_file_content *content) {
    bool is_marked = !content->is_delegated && mark_for_deletion(draft, true);
    HANDLE self = GetCurrentProcess(), copy;
    int error = DuplicateHandle(self, draft->file, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)
                    ? write_and_close(copy, content, draft)
                    : weft_last_errno();
    if (!error && is_marked && !mark_for_deletion(draft, false))
        error = weft_last_errno();
    CloseHandle(draft->file);
    return weft_commit_file(draft->name, target, error);
}

int weft_save_file(const char *path, const weft_file_content *content) {
    char target[PATH_MAX];
    wchar_t wide[PATH_MAX];
    if (!weft_to_wide_path(wide, path) || !weft_from_wide_path(target, wide))
        return errno;
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY)
        return EISDIR;
    /* Opening it to write finds a write protection, which a rename would get around. */
    HANDLE old = weft_open_existing(path, GENERIC_WRITE);
    if (!old && errno != ENOENT)
        return errno;
    if (old && GetFileType(old) != FILE_TYPE_DISK) { /* a pipe or a device */
        if (!content->is_delegated)
            return write_and_close(old, content, NULL);
        CloseHandle(old);
        return ESPIPE;
    }
    weft_file_draft draft = {0};
    if (old && !weft_real_path(target, path))
        return CloseHandle(old), EIO;
    /* While the right to delete a file is held, fopen cannot open it. */
    int error = create_draft(&draft, target, old, GENERIC_WRITE | (content->is_delegated ? 0 : DELETE));
    if (old)
        CloseHandle(old);
    return error ? error : complete(&draft, target, content);
}
