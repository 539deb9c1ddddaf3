/* Settings, and the backends that they make available. */
#ifndef WEFT_SETTINGS_H
#define WEFT_SETTINGS_H

#include <weft/types.h>

/* Sets a key, overriding the environment and every file; a NULL or empty value removes the override. The text is
 * copied. A device reads its settings when it is opened, so call this first. An unknown [runtime] key or an invalid
 * value is WEFT_ERROR_CONFIG; a backend's keys are checked when the backend is used. */
WEFT_API weft_status weft_configure(const char *section, const char *key, const char *value);

/* The value in force, or "" if there is none. Paths are absolute, and those of plugin_path are one to a line. The text
 * lasts until the process ends. NULL if the configuration is invalid. */
WEFT_API const char *weft_setting(const char *section, const char *key);

/* Where a value comes from, weakest first. */
typedef enum weft_source {
    WEFT_SOURCE_DEFAULT = 0,
    WEFT_SOURCE_FILE = 1,
    WEFT_SOURCE_ENVIRONMENT = 2,
    WEFT_SOURCE_API = 3
} weft_source;

/* What Weft looks for in a place. */
typedef enum weft_place_kind {
    WEFT_PLACE_FILE = 0,     /* a configuration file */
    WEFT_PLACE_DROP_INS = 1, /* a folder of them */
    WEFT_PLACE_PLUGINS = 2,  /* a folder of plugins */
    WEFT_PLACE_CACHE = 3     /* the disk cache */
} weft_place_kind;

/* A setting in force. */
typedef struct weft_setting_report {
    const struct weft_setting_report *next;
    const char *section;
    const char *key;
    const char *value;
    weft_source source;
    const char *origin; /* the file's path, the variable's name, "weft_configure" or "default" */
    int line;           /* in that file, else 0 */
} weft_setting_report;

/* A place that is searched. */
typedef struct weft_place_report {
    const struct weft_place_report *next;
    weft_place_kind kind;
    const char *path;
    bool found;
} weft_place_report;

/* A device of a backend. */
typedef struct weft_device_report {
    const struct weft_device_report *next;
    int index; /* for weft_device_get */
    const weft_device_info *info;
} weft_device_report;

/* A backend, whether or not it can be used. */
typedef struct weft_backend_report {
    const struct weft_backend_report *next;
    const char *name;
    const char *path;                  /* of its plugin; "" if there is none */
    int abi_major, abi_minor;          /* the plugin's; both 0 if it did not get as far as saying */
    const weft_device_report *devices; /* NULL if it has none or did not load */
    int configured_device;             /* the index that WEFT_CONFIGURED_DEVICE stands for; -1 after an error */
    weft_status status;                /* WEFT_OK, or what asking for this backend by name fails with */
    const char *error;                 /* the cause, or "" */
    const char *advice;                /* what to do about it, or "" */
} weft_backend_report;

/* Something that stops no program but is probably a mistake: a misspelt variable, a cache that cannot be used. */
typedef struct weft_warning_report {
    const struct weft_warning_report *next;
    const char *message;
} weft_warning_report;

/* All that decides which device a program gets. It owns its lists, which are linked by `next`, and their text, of which
 * none is NULL. */
typedef struct weft_report {
    weft_status status;                  /* WEFT_OK, or why the `backend` setting gives no device */
    const char *error;                   /* the cause, or "" */
    const char *backend;                 /* the backend that the setting picks, or "" */
    int device;                          /* the index of its device, or -1 */
    const weft_backend_report *backends; /* by name: Weft's own three, each plugin found, each one configured */
    const weft_setting_report *settings; /* those in force, by section */
    const weft_place_report *places;     /* each kind with the strongest first */
    const weft_warning_report *warnings;
} weft_report;

/* Loads every plugin that can be found and lists its devices, without opening any. An invalid configuration or a broken
 * plugin is a fact in the report and leaves the thread's last error alone; while a file or a [runtime] value is invalid
 * there are no backends. NULL only if memory runs out. The caller releases the report. */
WEFT_API weft_report *weft_inspect(void);

/* Frees a report and all that it points to. NULL is ignored. */
WEFT_API void weft_report_release(weft_report *report);

/* Tries to load vendor library `index` of a backend, and describes the outcome in `info`, whose `size` the caller sets.
 * False, with no error, past the last library or if the backend's plugin does not load; and with one for an
 * invalid argument. */
WEFT_API bool weft_inspect_library(const char *backend, int index, weft_library_info *info);

#endif
