#include "platform/linux/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
enum { ENDING_SIGNAL_COUNT = sizeof ENDING_SIGNALS / sizeof(int) };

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

/* Only root may give a file away, but any member of its group may keep that. A group that cannot be kept must not pass
 * its rights to the writer's. */
static mode_t inherit_owner(int descriptor, const struct stat *old) {
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, -1, old->st_gid) == 0;
    return old->st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0));
}

/* Abandoned drafts are found later by names that hold this hash. So unlike kernels/hash.h, it must not change. */
static uint64_t hash_words(const void *data, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
        hash = ((hash << 29 | hash >> 35) ^ word) * 0x9E3779B97F4A7C15U;
    }
    return hash;
}

/* The name of draft `number` for a target. It depends on the host too, since a lock may not be seen from another. */
static int name_draft(const char *target, unsigned number, char name[PATH_MAX]) {
    struct {
        char host[HOST_NAME_MAX + 8], file[NAME_MAX + 1];
    } key = {0};
    const char *slash = strrchr(target, '/'), *file = slash ? slash + 1 : target;
    gethostname(key.host, HOST_NAME_MAX + 1);
    memcpy(key.file, file, strnlen(file, sizeof key.file));
    char hidden[64];
    snprintf(hidden, sizeof hidden, ".weft-%016" PRIx64 "-%u.tmp", hash_words(&key, sizeof key / 8), number);
    memcpy(name, target, PATH_MAX);
    return replace_name(name, hidden);
}

/* The lock is on a byte past any data, since on some file systems it keeps others from writing there. */
static int lock_draft(int descriptor) {
    struct flock last_byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1};
    return fcntl(descriptor, F_OFD_SETLK, &last_byte) == 0 ? 0 : errno;
}

static bool is_named(int descriptor, const char *name) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && lstat(name, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static void remove_abandoned_drafts(const char *target) {
    char name[PATH_MAX];
    struct stat facts;
    for (unsigned number = 0; name_draft(target, number, name) == 0 && lstat(name, &facts) == 0; number++) {
        int descriptor = S_ISREG(facts.st_mode) ? open(name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
        if (descriptor < 0)
            continue;
        if (lock_draft(descriptor) == 0 && is_named(descriptor, name))
            unlink(name);
        close(descriptor);
    }
}

/* mkstemp would not do: it ignores the umask. Until the file is locked, another process may take it for abandoned; then
 * this goes on to the next name. Where there are no locks, nothing is ever taken for abandoned. */
static int create_named(weft_file_draft *draft, mode_t mode) {
    for (unsigned number = 0;; number++) {
        if (name_draft(draft->target, number, draft->name) != 0)
            return ENAMETOOLONG;
        draft->descriptor = open(draft->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (draft->descriptor < 0 && errno != EEXIST)
            return errno;
        if (draft->descriptor < 0)
            continue;
        struct stat facts;
        if (lock_draft(draft->descriptor) != EAGAIN && (fstat(draft->descriptor, &facts) != 0 || facts.st_nlink > 0))
            return 0;
        close(draft->descriptor);
    }
}

static bool create_unnamed(weft_file_draft *draft, mode_t mode) {
    char folder[PATH_MAX];
    memcpy(folder, draft->target, sizeof folder);
    draft->descriptor = replace_name(folder, ".") == 0 ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode) : -1;
    if (draft->descriptor >= 0)
        lock_draft(draft->descriptor);
    return draft->descriptor >= 0;
}

int weft_file_draft_open(weft_file_draft *draft, const char *path, const struct stat *old, bool named) {
    *draft = (weft_file_draft){.descriptor = -1};
    sigemptyset(&draft->deferred);
    int error = replace_name(draft->target, path);
    if (error || (error = follow_links(draft->target)))
        return error;
    remove_abandoned_drafts(draft->target);
    mode_t mode = old ? 0600 : 0666;
    if ((named || !create_unnamed(draft, mode)) && (error = create_named(draft, mode))) {
        draft->descriptor = -1;
        draft->name[0] = '\0';
        return error;
    }
    if (old) /* Where this fails, the file system has no permissions to keep. */
        fchmod(draft->descriptor, inherit_owner(draft->descriptor, old));
    return 0;
}

void weft_file_draft_defer_signals(weft_file_draft *draft) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        struct sigaction action;
        if (!sigismember(&blocked, ENDING_SIGNALS[i]) && sigaction(ENDING_SIGNALS[i], NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            sigaddset(&draft->deferred, ENDING_SIGNALS[i]);
    }
    pthread_sigmask(SIG_BLOCK, &draft->deferred, NULL);
}

const char *weft_file_draft_name(const weft_file_draft *draft) { return draft->name; }

bool weft_file_draft_is_interrupted(const weft_file_draft *draft) {
    sigset_t waiting;
    sigpending(&waiting);
    for (int i = 0; i < ENDING_SIGNAL_COUNT; i++)
        if (sigismember(&draft->deferred, ENDING_SIGNALS[i]) && sigismember(&waiting, ENDING_SIGNALS[i]))
            return true;
    return false;
}

static int link_draft(const weft_file_draft *draft, const char *name) {
    char source[64];
    snprintf(source, sizeof source, "/proc/self/fd/%d", draft->descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

int weft_file_draft_commit(weft_file_draft *draft) {
    weft_file_draft_defer_signals(draft);
    if (!draft->name[0]) {
        int error = link_draft(draft, draft->target);
        if (!error)
            return 0;
        for (unsigned number = 0; error == EEXIST; number++)
            if (!(error = name_draft(draft->target, number, draft->name)))
                error = link_draft(draft, draft->name);
        if (error) {
            draft->name[0] = '\0';
            return WEFT_FILE_DRAFT_NEEDS_NAME;
        }
    }
    if (rename(draft->name, draft->target) != 0)
        return errno;
    draft->name[0] = '\0';
    return 0;
}

void weft_file_draft_close(weft_file_draft *draft) {
    if (draft->name[0])
        unlink(draft->name);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    pthread_sigmask(SIG_UNBLOCK, &draft->deferred, NULL);
}
