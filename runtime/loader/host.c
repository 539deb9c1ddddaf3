/* The table that the runtime hands to a plugin. */
#include "runtime/loader/backend.h"

#include "platform/fork.h"
#include "runtime/base/error.h"
#include "runtime/config/log.h"
#include "runtime/loader/disk_cache.h"

#include <stdio.h>

static weft_host_context *context_of(const weft_host *host) { return (weft_host_context *)host; }

static const char *name_of(const weft_host *host) { return context_of(host)->backend->name; }

__attribute__((format(printf, 3, 4))) static weft_status host_fail(const weft_host *host, weft_status status,
                                                                   const char *format, ...) {
    (void)host;
    va_list arguments;
    va_start(arguments, format);
    weft_vfail(status, format, arguments);
    va_end(arguments);
    if (status == WEFT_ERROR_DEVICE)
        weft_report_driver_error(weft_last_error());
    return status;
}

__attribute__((format(printf, 3, 4))) static void host_log(const weft_host *host, weft_log_level level,
                                                           const char *format, ...) {
    if (!weft_log_enabled(level))
        return;
    char message[WEFT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    weft_note(level, "%s: %s", name_of(host), message);
}

static const char *host_setting(const weft_host *host, const char *key) {
    const weft_entry *entry;
    return weft_backend_entry(name_of(host), key, &entry) == WEFT_OK && entry ? entry->value : NULL;
}

static weft_status host_reject_setting(const weft_host *host, const char *key, const char *expected) {
    const weft_entry *entry;
    weft_status status = weft_backend_entry(name_of(host), key, &entry);
    if (status != WEFT_OK)
        return status;
    if (!entry)
        return weft_fail(WEFT_ERROR_CONFIG, "%s is not set in [%s]; expected %s", key, name_of(host), expected);
    return weft_fail_at(entry->origin, "%s in [%s] cannot be '%s'; expected %s", key, name_of(host), entry->value,
                        expected);
}

static weft_status host_scratch(const weft_host *host, size_t bytes, weft_buffer **buffer) {
    (void)bytes;
    *buffer = NULL;
    return weft_fail(WEFT_ERROR_PLUGIN, "backend '%s' asked for scratch memory outside run and call", name_of(host));
}

static void *host_cache_load(const weft_host *host, const char *key, size_t *bytes) {
    void *data = weft_disk_cache_load(name_of(host), key, bytes);
    if (data) {
        context_of(host)->disk_hits++;
        weft_note(WEFT_LOG_INFO, "%s: read a kernel of %zu bytes from the disk cache", name_of(host), *bytes);
    }
    return data;
}

static void host_cache_store(const weft_host *host, const char *key, const void *data, size_t bytes) {
    context_of(host)->compiles++;
    weft_note(WEFT_LOG_INFO, "%s: compiled a kernel of %zu bytes", name_of(host), bytes);
    weft_disk_cache_store(name_of(host), key, data, bytes);
}

static bool never_interrupted(const weft_host *host) {
    (void)host;
    return false;
}

void weft_host_init(weft_host_context *host, const weft_backend *backend) {
    host->table = (weft_host){
        .header = WEFT_TABLE_HEADER(weft_host),
        .fail = host_fail,
        .log = host_log,
        .setting = host_setting,
        .reject_setting = host_reject_setting,
        .scratch = host_scratch,
        .cache_load = host_cache_load,
        .cache_store = host_cache_store,
        .report = weft_report_driver_error,
        .library_loaded = weft_fork_go_first,
        .is_interrupted = never_interrupted,
        .cache_is_writable = weft_disk_cache_is_writable,
        .hold_forks = weft_hold_forks,
    };
    host->backend = backend;
    atomic_init(&host->compiles, 0);
    atomic_init(&host->disk_hits, 0);
}
