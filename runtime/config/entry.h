/* One setting from one source, checked and in its final form. */
#ifndef WEFT_CONFIG_ENTRY_H
#define WEFT_CONFIG_ENTRY_H

#include "runtime/config/text.h"

#include <weft/settings.h>

#define WEFT_RUNTIME_SECTION "runtime"

/* X(KEY, key, default, reader). The default of cache_dir depends on the user. */
#define WEFT_RUNTIME_KEYS(X) \
    X(BACKEND, "backend", "auto", read_backends) \
    X(PLUGIN_PATH, "plugin_path", "", read_folders) \
    X(FALLBACK, "fallback", "allow", read_fallback) \
    X(CACHE_DIR, "cache_dir", "off", read_cache_folder) \
    X(CACHE_LIMIT, "cache_limit", "256M", read_size) \
    X(MEMORY_LIMIT, "memory_limit", "none", read_memory_limit) \
    X(LOG, "log", "off", read_log_level) \
    X(PROFILE, "profile", "off", read_profile)

typedef enum weft_runtime_key {
#define WEFT_KEY_ENUM(KEY, ...) WEFT_KEY_##KEY,
    WEFT_RUNTIME_KEYS(WEFT_KEY_ENUM) WEFT_KEY_COUNT
#undef WEFT_KEY_ENUM
} weft_runtime_key;

/* The keys' names, ending in NULL. */
extern const char *const weft_runtime_keys[];

/* Where a value was written. */
typedef struct weft_origin {
    weft_source source;
    const char *name; /* the file or variable; "weft_configure"; "default" */
    int line;         /* 0 outside a file */
} weft_origin;

/* Never changed once it is shared. */
typedef struct weft_entry {
    struct weft_entry *next;
    char section[WEFT_NAME_BYTES];
    char key[WEFT_NAME_BYTES];
    const char *given; /* the value as it was written */
    const char *value; /* with paths made absolute */
    uint64_t number;   /* a size in bytes, or the position of a [runtime] key's word among its choices */
    weft_origin origin;
    const char *where; /* the origin for messages: "FILE:LINE", or its name */
    char text[];
} weft_entry;

/* Checks the names and the value, or fails with WEFT_ERROR_CONFIG and the origin. The entry is one block for free(). */
weft_entry *weft_entry_make(const char *section, const char *key, const char *value, weft_origin origin);

/* Fails with WEFT_ERROR_CONFIG and a message that starts with the origin. */
weft_status weft_fail_at(weft_origin origin, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails if `section` cannot be a section's name, or was evidently meant to be [runtime]. */
weft_status weft_check_section(const char *section, weft_origin origin);

/* Fails because the entry's key is none of `keys`, and suggests the fix. */
weft_status weft_refuse_key(const weft_entry *entry, const char *const *keys);

bool weft_entry_is(const weft_entry *entry, const char *section, const char *key);

/* The first entry for a key in a list, or NULL. */
const weft_entry *weft_entry_find(const weft_entry *list, const char *section, const char *key);

#endif
