/* The settings in force: API, environment, files, defaults. Read on first use; safe on any thread. */
#ifndef WEFT_CONFIG_CONFIG_H
#define WEFT_CONFIG_CONFIG_H

#include <weft/settings.h>

typedef enum weft_fallback_policy { WEFT_FALLBACK_ALLOW, WEFT_FALLBACK_WARN, WEFT_FALLBACK_ERROR } weft_fallback_policy;

/* The [runtime] keys that devices use, parsed. The text lasts until the process ends. */
typedef struct weft_runtime_settings {
    const char *backend;
    weft_fallback_policy fallback;
    uint64_t memory_limit; /* bytes for each device's pool; 0 for no limit but the device's own */
} weft_runtime_settings;

/* Fails, naming the file and line or the variable, for as long as the configuration is invalid. */
weft_status weft_config_runtime(weft_runtime_settings *settings);

#endif
