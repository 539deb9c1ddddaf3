/* The settings in force: API, environment, files, defaults. Read on first use; safe on any thread. */
#ifndef WEFT_CONFIG_CONFIG_H
#define WEFT_CONFIG_CONFIG_H

#include "runtime/config/files.h"

typedef enum weft_fallback_policy { WEFT_FALLBACK_ALLOW, WEFT_FALLBACK_WARN, WEFT_FALLBACK_ERROR } weft_fallback_policy;

/* The [runtime] keys that devices use, parsed. The text lasts until the process ends. */
typedef struct weft_runtime_settings {
    const char *backend;
    weft_fallback_policy fallback;
    uint64_t memory_limit;   /* bytes for each device's pool; 0 for no limit but the device's own */
    const char *plugin_path; /* absolute folders, one to a line */
    const char *cache_dir;   /* NULL if the disk cache is off */
    uint64_t cache_limit;
    const char *profile; /* "on" or the path for its trace; NULL if it is off */
} weft_runtime_settings;

/* Fails, naming the file and line or the variable, for as long as the configuration is invalid. */
weft_status weft_config_runtime(weft_runtime_settings *settings);

/* The files' contents. They are read once; until that succeeds, each call tries again and may fail with NULL. */
const weft_files *weft_config_files(void);

/* The strongest entry for a key among the API, the environment, `files` and the defaults, or NULL. Fails if the
 * variable that would win is invalid. An entry from anywhere but `files` lasts until the process ends. */
weft_status weft_config_find(const weft_files *files, const char *section, const char *key, const weft_entry **entry);

/* Passes each entry from the API and from `files`, overridden or not, to `visit` until that fails. */
weft_status weft_config_each(const weft_files *files, weft_status (*visit)(const weft_entry *, void *context),
                             void *context);

/* The name of a key's environment variable. */
enum { WEFT_VARIABLE_BYTES = 2 * WEFT_NAME_BYTES + 8 };
void weft_variable_name(const char *section, const char *key, char name[WEFT_VARIABLE_BYTES]);

#endif
