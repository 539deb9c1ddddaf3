/* An entry is one file: a header, the data, then the whole key. It is written under a temporary name and renamed, so a
 * reader sees all of it or none; the checksum catches what a crash or a bad disk leaves. */
#include "runtime/loader/disk_cache.h"

#include "platform/cache_folder.h"
#include "runtime/base/error.h"
#include "runtime/config/config.h"
#include "runtime/config/log.h"
#include "runtime/config/paths.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "weftkc1"

typedef struct header {
    char magic[8];
    uint64_t data_bytes;
    uint64_t key_bytes;
    uint64_t checksum; /* of the data */
} header;

typedef struct cache {
    weft_cache_folder folder;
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

const char *weft_disk_cache_obstacle(const char *folder) { return weft_cache_folder_obstacle(folder); }

static void warn_once(const cache *c, const char *cause) {
    static const char *_Atomic warned_about;
    if (weft_log_enabled(WEFT_LOG_WARN) && atomic_exchange(&warned_about, c->path) != c->path)
        weft_note(WEFT_LOG_WARN, "kernels are not stored in the cache %s: %s", c->path, cause);
}

/* Whether the settings name a cache. It leaves the caller's last error as it is. */
static bool find_cache(weft_runtime_settings *settings) {
    weft_saved_error saved;
    weft_error_save(&saved);
    if (weft_config_runtime(settings) == WEFT_OK)
        return settings->cache_dir;
    weft_error_restore(&saved);
    return false;
}

bool weft_disk_cache_is_writable(void) {
    weft_runtime_settings settings;
    return find_cache(&settings) && !weft_cache_folder_obstacle(settings.cache_dir);
}

static bool open_cache(cache *c, const char *backend, const char *key, bool create) {
    weft_runtime_settings settings;
    if (!find_cache(&settings))
        return false;
    *c = (cache){.path = settings.cache_dir, .limit = settings.cache_limit};
    snprintf(c->name, sizeof c->name, "%s-%016" PRIx64 WEFT_CACHE_SUFFIX, backend, hash(key, strlen(key)));
    const char *cause;
    bool opened = weft_cache_folder_open(&c->folder, c->path, create, &cause);
    if (cause)
        warn_once(c, cause);
    return opened;
}

static void *read_entry(const weft_cache_file *file, uint64_t limit, const char *key, size_t *bytes) {
    header head;
    size_t key_bytes = strlen(key);
    if (file->bytes > limit || !weft_cache_file_read(file, &head, sizeof head) ||
        memcmp(head.magic, MAGIC, sizeof head.magic) != 0 || head.key_bytes != key_bytes)
        return NULL;
    size_t rest = (size_t)file->bytes - sizeof head;
    if (rest < key_bytes || head.data_bytes != rest - key_bytes)
        return NULL;
    char *data = malloc(rest + 1);
    if (!data || !weft_cache_file_read(file, data, rest) || memcmp(data + head.data_bytes, key, key_bytes) != 0 ||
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
    weft_cache_file file;
    bool opened = weft_cache_file_open(&file, &c.folder, c.name);
    weft_cache_folder_close(&c.folder);
    if (!opened)
        return NULL;
    void *data = read_entry(&file, c.limit, key, bytes);
    weft_cache_file_close(&file, data != NULL);
    return data;
}

/* Listing a large cache takes as long as a compile, so it is done at the first store, when this process's own count
 * reaches the limit, and after each sixteenth of the limit, which notices what other processes have added. */
static void keep_to_limit(const cache *c, uint64_t stored) {
    static _Atomic uint64_t listed_folder;
    static _Atomic uint64_t listed_bytes, added_bytes;
    uint64_t added = atomic_fetch_add(&added_bytes, stored) + stored;
    if (atomic_exchange(&listed_folder, c->folder.identity) == c->folder.identity && added <= c->limit / 16 &&
        listed_bytes + added <= c->limit)
        return;
    added_bytes = 0;
    /* A full cache is cut to below its limit, so that the next stores need no listing. */
    listed_bytes = weft_cache_folder_trim(&c->folder, c->limit, c->limit - c->limit / 16, c->name);
}

void weft_disk_cache_store(const char *backend, const char *key, const void *data, size_t bytes) {
    cache c;
    if (!data || !bytes || !open_cache(&c, backend, key, true))
        return;
    header head = {MAGIC, bytes, strlen(key), hash(data, bytes)};
    const weft_cache_part parts[] = {{&head, sizeof head}, {data, bytes}, {key, head.key_bytes}};
    size_t total = sizeof head + bytes + head.key_bytes;
    if (total <= c.limit) {
        int error = weft_cache_file_write(&c.folder, c.name, parts);
        if (error)
            warn_once(&c, strerror(error));
        else
            keep_to_limit(&c, total);
    }
    weft_cache_folder_close(&c.folder);
}
