/* Queues that the driver shares with the caller, and queues on part of a device. */
#include "runtime/api/operation.h"
#include "runtime/device/device.h"

static const weft_hardware_extension *table_of(const weft_backend *backend) {
    static const weft_hardware_extension none;
    const weft_hardware_extension *table = weft_backend_extension(backend, WEFT_EXTENSION_HARDWARE, sizeof none);
    return table ? table : &none;
}

weft_status weft_device_native(weft_device *device, weft_native_device *native) {
    if (!device || weft_device_check(device) != WEFT_OK)
        return weft_failed();
    if (!native)
        return weft_fail(WEFT_ERROR_ARGUMENT, "device_native: native is NULL");
    const weft_hardware_extension *table = table_of(device->backend);
    if (!table->native)
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "device_native: %s has no native queue", device->backend->name);
    table->native(device->queue, native);
    return WEFT_OK;
}

void *weft_driver_function(weft_device *device, const char *name) {
    if (!device || weft_device_check(device) != WEFT_OK)
        return weft_failed(), NULL;
    if (!name)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "driver_function: the name is NULL");
    const weft_hardware_extension *table = table_of(device->backend);
    void *address = table->function ? table->function(device->queue, name) : NULL;
    return address ? address
                   : weft_fail_null(WEFT_ERROR_UNSUPPORTED, "driver_function: the driver of %s (%s) has no %s",
                                    device->backend->name, device->info.name, name);
}

typedef struct adoption {
    const weft_native_device *native;
    weft_device *device;
} adoption;

static weft_status open_adopted(weft_device *device, const void *native) {
    const weft_hardware_extension *table = table_of(device->backend);
    if (!table->adopt)
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "%s has no native queue to adopt", device->backend->name);
    device->info = (weft_device_info){.size = sizeof device->info};
    return table->adopt(&device->host.table, native, &device->index, &device->info, &device->queue);
}

static weft_status accept_adoption(const weft_selection *selection, void *context) {
    adoption *wanted = context;
    if (!(wanted->device = weft_device_create_by(selection, open_adopted, wanted->native)))
        return weft_failed();
    weft_device_enlist(wanted->device);
    return WEFT_OK;
}

weft_device *weft_device_adopt(const char *backend, const weft_native_device *native) {
    weft_operation operation = weft_begin("device_adopt");
    adoption wanted = {native, NULL};
    if (native && (native->queue || native->context))
        weft_select(backend, 0, accept_adoption, &wanted);
    else
        weft_fail(WEFT_ERROR_ARGUMENT, "it needs a queue or a context");
    weft_end_status(operation, WEFT_OK);
    return wanted.device;
}

typedef struct share {
    weft_device *whole;
    int part, count;
} share;

static weft_status open_share(weft_device *device, const void *context) {
    const share *wanted = context;
    return table_of(device->backend)
        ->open_part(&device->host.table, wanted->whole->queue, wanted->part, wanted->count, &device->info,
                    &device->queue);
}

static weft_status split(weft_device *whole, weft_device **parts, size_t count) {
    if (!whole || weft_device_check(whole) != WEFT_OK)
        return weft_failed();
    if (!table_of(whole->backend)->open_part)
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "%s cannot divide a device", whole->backend->name);
    if (!parts)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the place for the parts is NULL");
    if (count < 1 || count > whole->info.compute_units)
        return weft_fail(WEFT_ERROR_ARGUMENT, "%u compute units cannot be divided into %zu parts",
                         whole->info.compute_units, count);
    weft_selection selection = {whole->backend, whole->index, whole->info};
    for (int part = 0; part < (int)count; part++) {
        if (!(parts[part] = weft_device_create_by(&selection, open_share, &(share){whole, part, (int)count}))) {
            while (part > 0) {
                weft_device_close(parts[--part]);
                parts[part] = NULL;
            }
            return weft_failed();
        }
        weft_device_enlist(parts[part]);
    }
    return WEFT_OK;
}

weft_status weft_device_split(weft_device *device, weft_device **parts, size_t count) {
    weft_operation operation = weft_begin("device_split");
    return weft_end_status(operation, split(device, parts, count));
}
