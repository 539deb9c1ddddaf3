/* Opening a plugin, the version handshake, and the list of loaded backends, which only grows and so needs no lock. */
#include "runtime/loader/backend.h"

#include "platform/files.h"
#include "platform/fork.h"
#include "platform/process.h"
#include "platform/shared_library.h"
#include "platform/trust.h"
#include "runtime/base/error.h"
#include "runtime/config/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct loaded {
    weft_backend backend;
    struct loaded *next;
    const char *request;    /* the name, or the path if it was asked for by path */
    _Atomic int64_t driver; /* the process that started a driver which does not survive a fork, or 0 */
    weft_host_context host;
    char name[WEFT_NAME_BYTES];
    char path[];
} loaded;

static loaded *_Atomic all_loaded;

__attribute__((format(printf, 3, 4))) static weft_status refuse(weft_attempt *attempt, const char *advice,
                                                                const char *format, ...) {
    char cause[WEFT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    attempt->advice = advice;
    return weft_fail(WEFT_ERROR_PLUGIN, "backend '%s': %s %s", attempt->name, attempt->path, cause);
}

static const char *missing_slot(const weft_plugin *plugin) {
#define REQUIRED_SLOTS(X) \
    X(describe) X(open) X(close) X(alloc) X(free) X(upload) X(download) X(prepare) X(run) X(discard) X(sync)
#define CHECK_SLOT(slot) \
    if (!plugin->slot) \
        return #slot;
    REQUIRED_SLOTS(CHECK_SLOT)
    return NULL;
}

void weft_copy_table(void *whole, size_t size, const weft_table_header *table) {
    size_t whole_slots = table ? table->size - table->size % sizeof(void *) : 0;
    memset(whole, 0, size);
    if (table)
        memcpy(whole, table, whole_slots < size ? whole_slots : size);
}

static weft_status shake_hands(void *library, weft_attempt *attempt, weft_backend *backend) {
    weft_plugin *plugin = &backend->plugin;
    static const char tell_author[] = "This is a fault in the plugin: report it to its author.";
    const weft_plugin *(*entry)(void);
    backend->entry = *(void **)&entry = weft_shared_symbol(library, "weft_plugin_entry");
    if (!entry)
        return refuse(attempt, "Check that this is the right file. A plugin defines the function from <weft/plugin.h>.",
                      "is not a Weft plugin: it does not export weft_plugin_entry");
    const weft_plugin *table = entry();
    if (!table)
        return refuse(attempt, tell_author, "gives no table: weft_plugin_entry returned NULL");
    weft_table_header header = attempt->header = table->header;
    if (header.major != WEFT_ABI_MAJOR)
        return refuse(attempt, "Get a build of the plugin for this version of Weft, or build it against these headers.",
                      "was built for plugin ABI %d.%d, but this libweft has ABI %d.%d", header.major, header.minor,
                      WEFT_ABI_MAJOR, WEFT_ABI_MINOR);
    if (header.size < offsetof(weft_plugin, call))
        return refuse(attempt, tell_author, "has a table of %u bytes, too short for the %zu of the required slots",
                      header.size, offsetof(weft_plugin, call));
    weft_copy_table(plugin, sizeof *plugin, &table->header);
    const char *slot = missing_slot(plugin);
    return slot ? refuse(attempt, tell_author, "leaves the required slot '%s' NULL", slot) : WEFT_OK;
}

static weft_status open_plugin(weft_attempt *attempt, weft_backend *backend) {
    static const char reinstall[] = "Install the plugin again, from a build for this system.";
    char danger[WEFT_MESSAGE_BYTES / 2];
    if (!weft_is_trusted(attempt->path, weft_library_folder(), danger, sizeof danger))
        return refuse(
            attempt,
            "A plugin is code. Copy it to a folder that only you can change, and put that folder in plugin_path.",
            "is not safe to load: %s", danger);
    if (weft_shared_is_cut_short(attempt->path))
        return refuse(attempt, reinstall, "cannot be loaded: the file is cut short");
    errno = 0;
    void *library = weft_shared_open(attempt->path);
    if (!library) {
        bool short_of_memory = errno == ENOMEM;
        const char *cause = weft_shared_failure();
        if (short_of_memory || errno == ENOMEM)
            return weft_fail(WEFT_ERROR_MEMORY, "backend '%s': out of host memory for loading %s", attempt->name,
                             attempt->path);
        if (!weft_starts_with(cause, attempt->path))
            return refuse(attempt, WEFT_LIBRARY_ADVICE, "needs a library that cannot be loaded: %s", cause);
        return refuse(attempt, reinstall, "cannot be loaded%s", cause + strlen(attempt->path));
    }
    weft_status status = shake_hands(library, attempt, backend);
    if (status != WEFT_OK)
        weft_shared_close(library);
    return status;
}

static loaded *find_loaded(loaded *list, const char *request) {
    while (list && strcmp(list->request, request) != 0)
        list = list->next;
    return list;
}

static loaded *load(weft_attempt *attempt, bool by_path) {
    weft_backend opened = {0};
    if ((!by_path && weft_find_plugin(attempt) != WEFT_OK) || open_plugin(attempt, &opened) != WEFT_OK)
        return NULL;
    loaded *fresh = weft_allocate(sizeof *fresh + strlen(attempt->path) + 1);
    if (!fresh)
        return NULL;
    stpcpy(fresh->name, attempt->name);
    stpcpy(fresh->path, attempt->path);
    fresh->backend = (weft_backend){fresh->name, fresh->path, opened.entry, opened.plugin};
    fresh->request = by_path ? fresh->path : fresh->name;
    weft_host_init(&fresh->host, &fresh->backend);
    fresh->next = all_loaded;
    do {
        loaded *rival = find_loaded(fresh->next, fresh->request);
        if (rival) {
            free(fresh);
            return rival;
        }
    } while (!atomic_compare_exchange_weak(&all_loaded, &fresh->next, fresh));
    weft_note(WEFT_LOG_INFO, "%s: loaded %s, ABI %d.%d", fresh->name, fresh->path, opened.plugin.header.major,
              opened.plugin.header.minor);
    return fresh;
}

static bool is_backend_name(const char *text, char name[WEFT_NAME_BYTES]) {
    return weft_read_name(text, name) && strcmp(name, WEFT_RUNTIME_SECTION) != 0;
}

/* A plugin that is given by its path takes its name, and so its section, from the file: weft-NAME.so or NAME.so. */
static weft_status read_path(const char *request, weft_attempt *attempt) {
    const char *file = request + strlen(request);
    while (!weft_is_slash(file[-1]))
        file--;
    file += weft_starts_with(file, "weft-") ? strlen("weft-") : 0;
    char stem[NAME_MAX + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(file, "."), file);
    if (!is_backend_name(stem, attempt->name))
        snprintf(attempt->name, sizeof attempt->name, "plugin");
    if (weft_real_path(attempt->path, request))
        return WEFT_OK;
    attempt->path[0] = '\0';
    return weft_fail(WEFT_ERROR_PLUGIN, "backend '%s' was not found: %s: %s", attempt->name, request, strerror(errno));
}

const weft_backend *weft_backend_load(const char *request, weft_attempt *attempt) {
    *attempt = (weft_attempt){0};
    bool by_path = weft_is_plugin_path(request);
    if (by_path && read_path(request, attempt) != WEFT_OK)
        return NULL;
    if (!by_path && !is_backend_name(request, attempt->name))
        return weft_fail_null(WEFT_ERROR_PLUGIN,
                              "'%.200s' is not a backend: " WEFT_NAME_RULE
                              ", and a path has a '/' and ends in " WEFT_LIBRARY_ENDING,
                              request);
    loaded *found = find_loaded(all_loaded, by_path ? attempt->path : attempt->name);
    if (!found)
        found = load(attempt, by_path);
    if (!found)
        return NULL;
    stpcpy(attempt->path, found->path);
    attempt->header = found->backend.plugin.header;
    return &found->backend;
}

weft_status weft_backend_describe(const weft_backend *backend, int index, weft_device_info *info) {
    loaded *self = (loaded *)backend;
    int64_t driver = self->driver, process = weft_process_id();
    if (driver && driver != process)
        return weft_fail(WEFT_ERROR_DEVICE,
                         "backend '%s' cannot be used after a fork, because the parent process had started its driver; "
                         "fork first, or start a new program",
                         backend->name);
    *info = (weft_device_info){.size = sizeof *info};
    /* A plugin that fails without a word must not be quoted with an older message. */
    weft_fail(WEFT_ERROR_DEVICE, "the plugin gives no reason");
    weft_hold_forks(true);
    weft_status status = backend->plugin.describe(&self->host.table, index, info);
    if (status == WEFT_OK && !(info->features & WEFT_FEATURE_SURVIVES_FORK))
        self->driver = process;
    weft_hold_forks(false);
    if (status == WEFT_ERROR_CONFIG)
        return status;
    if (status != WEFT_OK)
        return weft_fail(status, "backend '%s': %s %s: %s", backend->name, backend->path,
                         status == WEFT_ERROR_NO_DEVICE ? "finds no device" : "cannot list its devices",
                         weft_last_error());
    info->name[sizeof info->name - 1] = info->driver[sizeof info->driver - 1] = '\0';
    return WEFT_OK;
}

const void *weft_backend_extension(const weft_backend *backend, const char *name, size_t size) {
    const weft_table_header *table = backend->plugin.extension ? backend->plugin.extension(name) : NULL;
    return table && table->major == WEFT_ABI_MAJOR && table->size >= size ? table : NULL;
}

const void *weft_backend_own_extension(const weft_backend *backend, const char *name, size_t size) {
    const void *table = weft_backend_extension(backend, name, size);
    return table && weft_shared_count_before(table) == weft_shared_count_before(backend->entry) ? table : NULL;
}
