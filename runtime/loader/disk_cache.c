/* An entry is one file: a header, the data, then the whole key. It is written under a temporary name and renamed, so a
 * reader sees all of it or none; the checksum catches what a crash or a bad disk leaves. */
#include "runtime/loader/disk_cache.h"

#include "platform/trust.h"
#include "runtime/base/error.h"
#include "runtime/config/config.h"
#include "runtime/config/log.h"
#include "runtime/config/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* Only files with this in their name are ever deleted, since cache_dir may hold the user's files too. */
#define SUFFIX ".weft-kernel"
#define MAGIC "weftkc1"

typedef struct header {
    char magic[8];
    uint64_t data_bytes;
    uint64_t key_bytes;
    uint64_t checksum; /* of the data */
} header;

typedef struct cache {
    int folder; /* all access goes through the descriptor that was checked */
    ino_t identity;
    const char *path;
    uint64_t limit;
    char name[WEFT_NAME_BYTES + 40]; /* of the entry in hand */
} cache;

/* FNV-1a. */
static uint64_t hash(const void *data, size_t bytes) {
    uint64_t state = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < bytes; i++)
        state = (state ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return state;
}

/* Entries are code that this process will run, so nobody but its user and root may have been able to write them.
 * `folder` is NULL for an entry, whose mode Weft chose. */
static const char *distrust(const char *folder, const struct stat *facts) {
    if (facts->st_uid != geteuid() && facts->st_uid != 0)
        return "it belongs to another user (set cache_dir to a folder of your own)";
    bool shared = folder ? weft_others_can_write(folder, facts) : facts->st_mode & (S_IWGRP | S_IWOTH);
    return shared ? "others can write to it (chmod go-w makes it private)" : NULL;
}

const char *weft_disk_cache_obstacle(const char *folder) {
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return errno == ENOENT ? NULL : strerror(errno);
    if (!S_ISDIR(facts.st_mode))
        return strerror(ENOTDIR);
    const char *cause = distrust(folder, &facts);
    if (cause)
        return cause;
    return faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0 ? NULL : strerror(errno);
}

static void warn_once(const cache *c, const char *cause) {
    static const char *_Atomic warned_about;
    if (weft_log_enabled(WEFT_LOG_WARN) && atomic_exchange(&warned_about, c->path) != c->path)
        weft_note(WEFT_LOG_WARN, "kernels are not stored in the cache %s: %s", c->path, cause);
}

static void make_folders(const char *path) {
    char partial[PATH_MAX];
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(partial, sizeof partial, "%.*s", (int)(end - path), path);
        if (mkdir(partial, S_IRWXU) != 0 && errno != EEXIST && access(partial, F_OK) != 0)
            return;
    }
}

static bool open_cache(cache *c, const char *backend, const char *key, bool create) {
    weft_saved_error saved;
    weft_error_save(&saved);
    weft_runtime_settings settings;
    if (weft_config_runtime(&settings) != WEFT_OK) {
        weft_error_restore(&saved);
        return false;
    }
    if (!settings.cache_dir)
        return false;
    *c = (cache){.path = settings.cache_dir, .limit = settings.cache_limit};
    snprintf(c->name, sizeof c->name, "%s-%016" PRIx64 SUFFIX, backend, hash(key, strlen(key)));
    if (create)
        make_folders(c->path);
    c->folder = open(c->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (c->folder < 0) {
        if (create)
            warn_once(c, errno == ENOENT ? "the folder cannot be created" : strerror(errno));
        return false;
    }
    struct stat facts;
    const char *cause = fstat(c->folder, &facts) == 0 ? distrust(c->path, &facts) : "it cannot be examined";
    if (cause) {
        warn_once(c, cause);
        close(c->folder);
        return false;
    }
    c->identity = facts.st_ino;
    return true;
}

static void *read_entry(int file, uint64_t limit, const char *key, size_t *bytes) {
    struct stat facts;
    header head;
    size_t key_bytes = strlen(key);
    if (fstat(file, &facts) != 0 || distrust(NULL, &facts) || (uint64_t)facts.st_size > limit ||
        read(file, &head, sizeof head) != (ssize_t)sizeof head || memcmp(head.magic, MAGIC, sizeof head.magic) != 0 ||
        head.key_bytes != key_bytes)
        return NULL;
    size_t rest = (size_t)facts.st_size - sizeof head;
    if (rest < key_bytes || head.data_bytes != rest - key_bytes)
        return NULL;
    char *data = malloc(rest + 1);
    if (!data || read(file, data, rest) != (ssize_t)rest || memcmp(data + head.data_bytes, key, key_bytes) != 0 ||
        hash(data, head.data_bytes) != head.checksum) {
        free(data);
        return NULL;
    }
    data[head.data_bytes] = '\0';
    *bytes = head.data_bytes;
    return data;
}

void *weft_disk_cache_load(const char *backend, const char *key, size_t *bytes) {
    cache c;
    if (!open_cache(&c, backend, key, false))
        return NULL;
    int file = openat(c.folder, c.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(c.folder);
    if (file < 0)
        return NULL;
    void *data = read_entry(file, c.limit, key, bytes);
    if (data)
        futimens(file, NULL); /* the least recently used are evicted first */
    close(file);
    return data;
}

typedef struct aged_file {
    struct timespec used;
    uint64_t bytes;
    const char *name;
} aged_file;

static int oldest_first(const void *left, const void *right) {
    struct timespec a = ((const aged_file *)left)->used, b = ((const aged_file *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Temporary files count too, so those of a killed process go in their turn. */
static int is_ours(const struct dirent *file) { return strstr(file->d_name, SUFFIX) != NULL; }

/* Returns the bytes that remain. A full cache is cut to below its limit, so that the next stores need no listing. */
static uint64_t evict(const cache *c) {
    struct dirent **names;
    int count = scandirat(c->folder, ".", &names, is_ours, NULL);
    if (count < 0)
        return 0;
    aged_file *files = calloc((size_t)count + 1, sizeof *files);
    size_t found = 0;
    uint64_t total = 0;
    for (int i = 0; files && i < count; i++) {
        struct stat facts;
        if (fstatat(c->folder, names[i]->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        files[found++] = (aged_file){facts.st_mtim, (uint64_t)facts.st_size, names[i]->d_name};
        total += (uint64_t)facts.st_size;
    }
    if (files && total > c->limit) {
        qsort(files, found, sizeof *files, oldest_first);
        for (size_t i = 0; i < found && total > c->limit - c->limit / 16; i++)
            if (strcmp(files[i].name, c->name) != 0) {
                unlinkat(c->folder, files[i].name, 0);
                total -= files[i].bytes;
            }
    }
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    free(files);
    return total;
}

/* Listing a large cache takes as long as a compile, so it is done at the first store, when this process's own count
 * reaches the limit, and after each sixteenth of the limit, which notices what other processes have added. */
static void keep_to_limit(const cache *c, uint64_t stored) {
    static _Atomic ino_t listed_folder;
    static _Atomic uint64_t listed_bytes, added_bytes;
    uint64_t added = atomic_fetch_add(&added_bytes, stored) + stored;
    if (atomic_exchange(&listed_folder, c->identity) == c->identity && added <= c->limit / 16 &&
        listed_bytes + added <= c->limit)
        return;
    added_bytes = 0;
    listed_bytes = evict(c);
}

static bool write_entry(const cache *c, const struct iovec parts[3], size_t total) {
    /* Processes in different containers may share both the folder and a process number, but hardly a nanosecond. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char temporary[sizeof c->name + 40];
    snprintf(temporary, sizeof temporary, "%s.%d-%ld", c->name, (int)gettid(), now.tv_nsec);
    int file = openat(c->folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        warn_once(c, strerror(errno));
        return false;
    }
    errno = ENOSPC; /* what a short write means */
    bool written = writev(file, parts, 3) == (ssize_t)total;
    written = close(file) == 0 && written && renameat(c->folder, temporary, c->folder, c->name) == 0;
    if (!written) {
        warn_once(c, strerror(errno));
        unlinkat(c->folder, temporary, 0);
    }
    return written;
}

void weft_disk_cache_store(const char *backend, const char *key, const void *data, size_t bytes) {
    cache c;
    if (!data || !bytes || !open_cache(&c, backend, key, true))
        return;
    header head = {MAGIC, bytes, strlen(key), hash(data, bytes)};
    const struct iovec parts[] = {{&head, sizeof head}, {(void *)data, bytes}, {(void *)key, head.key_bytes}};
    size_t total = sizeof head + bytes + head.key_bytes;
    if (total <= c.limit && write_entry(&c, parts, total))
        keep_to_limit(&c, total);
    close(c.folder);
}
