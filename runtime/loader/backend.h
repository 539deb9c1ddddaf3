/* The loader's steps, for those who need more than weft_select: finding a plugin, loading it, picking a device. */
#ifndef WEFT_LOADER_BACKEND_H
#define WEFT_LOADER_BACKEND_H

#include "runtime/config/config.h"
#include "runtime/config/paths.h"
#include "runtime/config/text.h"
#include "runtime/loader/loader.h"

/* A plugin that describes more devices than this is taken to have no last one. */
enum { WEFT_MOST_DEVICES = 1024 };

/* In the message of a failed check. */
#define WEFT_CANNOT_RUN "cannot run kernels"

/* How far loading got. */
typedef struct weft_attempt {
    char name[WEFT_NAME_BYTES];
    char path[PATH_MAX];      /* "" if no file was found */
    weft_table_header header; /* zero if it was not read */
    const char *advice;       /* static text: what to do about a failure, or NULL */
} weft_attempt;

/* The backends that come with Weft, in the order in which `auto` tries them, ending in NULL. */
extern const char *const weft_own_backends[];

/* Whether `request` is a plugin's path rather than a name or a list. */
bool weft_is_plugin_path(const char *request);

/* Steps through the folders that are searched for plugins. `*cursor` starts as the plugin_path setting. */
bool weft_next_plugin_folder(const char **cursor, char *folder);

/* Passes the name of each plugin in those folders, and of each section with a `library`, to `visit`; some twice. */
void weft_each_plugin_name(const weft_runtime_settings *settings, void (*visit)(const char *name, void *context),
                           void *context);

/* Fills in the path for `attempt->name`, or fails with the places searched and the backends that exist. */
weft_status weft_find_plugin(weft_attempt *attempt);

/* The backend with this name or path. It is loaded once; a failure is tried again the next time. */
const weft_backend *weft_backend_load(const char *request, weft_attempt *attempt);

/* Calls `describe`, unless that is unsafe after a fork. A failure's message has the backend's name and path. The
 * thread's last error is lost even on success. */
weft_status weft_backend_describe(const weft_backend *backend, int index, weft_device_info *info);

/* Fails if the plugin knows that the device cannot run kernels, with WEFT_ERROR_NO_DEVICE unless a setting is invalid
 * or memory is short. A device is tried with a kernel unless it is a processor, which is never chosen unasked and whose
 * compiler is slow; `thorough` tries that too. The thread's last error is lost even on success. */
weft_status weft_backend_check(const weft_selection *selection, bool thorough);

/* What to pick from a backend. */
typedef struct weft_device_request {
    int index;     /* or WEFT_CONFIGURED_DEVICE */
    bool gpu_only; /* the configured device must be a GPU */
    bool thorough; /* as above. Without it, a device that is asked for by its index is left for `open` to refuse */
} weft_device_request;

/* Checks the backend's section against the keys that its plugin declares, and finds a device that passes the check. */
weft_status weft_backend_pick(const weft_backend *backend, weft_device_request request, weft_selection *selection);

/* Whether the plugin leaves the keys of its section unchecked, as one does that passes them on to another. */
static inline bool weft_takes_any_key(const weft_backend *backend) {
    return weft_find_name("*", backend->plugin.settings) >= 0;
}

/* The strongest entry for a key of the backend `name`, or NULL. */
weft_status weft_backend_entry(const char *name, const char *key, const weft_entry **entry);

#endif
