/* From a backend's name to a checked plugin and one of its devices. Safe on any thread. */
#ifndef WEFT_LOADER_LOADER_H
#define WEFT_LOADER_LOADER_H

#include <stdatomic.h>
#include <weft/plugin.h>

/* A loaded plugin. It lasts until the process ends. */
typedef struct weft_backend {
    const char *name;
    const char *path;
    const void *entry;  /* the address of its weft_plugin_entry */
    weft_plugin plugin; /* a full-size copy of its table; optional slots that it lacks are NULL */
} weft_backend;

typedef struct weft_selection {
    const weft_backend *backend;
    int index;
    weft_device_info info;
} weft_selection;

/* Resolves `backends` (a name, a list, "auto", or the path of a plugin: text with a '/' that ends in ".so") and `index`
 * (or WEFT_CONFIGURED_DEVICE) and passes the result to `accept`. A list or "auto" moves on when a backend does not
 * load, has no device that can run kernels or is not accepted, and fails with all the causes; an invalid setting stops
 * it. On success the thread's last error is as it was. In a forked child, a backend that the parent had used and whose
 * devices do not survive a fork is refused without being called. */
weft_status weft_select(const char *backends, int index, weft_status (*accept)(const weft_selection *, void *context),
                        void *context);

/* The host table of one backend or device. A plugin's `host` pointer is a pointer to this. */
typedef struct weft_host_context {
    weft_host table;
    const weft_backend *backend;
    _Atomic uint64_t compiles, disk_hits;
} weft_host_context;

/* Fills every slot. `scratch` only fails, and `is_interrupted` says no: a device puts its own there. */
void weft_host_init(weft_host_context *host, const weft_backend *backend);

/* The plugin's extension table if it has one of our major version and at least `size` bytes, else NULL. */
const void *weft_backend_extension(const weft_backend *backend, const char *name, size_t size);

/* The same, for a table that stands in for the plugin's own slots. A plugin that wraps another may pass on tables that
 * it does not know, and those would go round the slots that it has replaced. So this one must lie in the plugin's file.
 */
const void *weft_backend_own_extension(const weft_backend *backend, const char *name, size_t size);

/* Copies a plugin's table, which may be of an earlier or a later version, to ours of `size` bytes. The slots that it
 * lacks become NULL, and all do if `table` is NULL. */
void weft_copy_table(void *whole, size_t size, const weft_table_header *table);

/* Appends the names of the plugin's extensions that the runtime uses to `names`, separated by spaces. */
void weft_backend_list_extensions(const weft_backend *backend, char *names, size_t room);

#endif
