/* Asking a plugin whether a device can run kernels. */
#include "runtime/loader/backend.h"

#include "platform/fork.h"
#include "runtime/base/error.h"
#include "runtime/loader/disk_cache.h"

/* What a plugin stores here is the record of a trial. It is kept apart from kernels, and is not logged as a compile. */
static const char record_prefix[] = "trial";

static void *load_record(const weft_host *host, const char *key, size_t *bytes) {
    (void)host;
    return weft_disk_cache_load(record_prefix, key, bytes);
}

static void store_record(const weft_host *host, const char *key, const void *data, size_t bytes) {
    (void)host;
    weft_disk_cache_store(record_prefix, key, data, bytes);
}

weft_status weft_backend_check(const weft_selection *selection, bool thorough) {
    const weft_device_check_extension *table =
        weft_backend_extension(selection->backend, WEFT_EXTENSION_DEVICE_CHECK, sizeof *table);
    if (!table)
        return WEFT_OK;
    weft_host_context host;
    weft_host_init(&host, selection->backend);
    host.table.cache_load = load_record;
    host.table.cache_store = store_record;
    bool try_kernel = thorough || selection->info.type != WEFT_DEVICE_CPU;
    weft_hold_forks(true);
    weft_status status = table->check(&host.table, selection->index, try_kernel);
    weft_hold_forks(false);
    if (status == WEFT_OK || status == WEFT_ERROR_CONFIG)
        return status;
    return weft_fail(status == WEFT_ERROR_MEMORY ? status : WEFT_ERROR_NO_DEVICE,
                     "backend '%s': device %d (%s) " WEFT_CANNOT_RUN ": %s", selection->backend->name, selection->index,
                     selection->info.name, weft_last_error());
}
