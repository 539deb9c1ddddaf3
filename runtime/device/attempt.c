/* Work on a device's own plugin, tried again with an empty cache if memory is short. */
#include "runtime/device/dispatch.h"

/* Ends one try, and tells whether to make another. */
static bool try_again(weft_device *device, weft_status status, bool *retried) {
    while (device->scratch) {
        weft_storage *storage = device->scratch;
        device->scratch = storage->next;
        weft_storage_release(device, storage);
    }
    if (status != WEFT_ERROR_MEMORY || *retried)
        return false;
    *retried = true;
    weft_pool_trim(device);
    return device->plugin.sync(device->queue) == WEFT_OK;
}

weft_status weft_attempt_program(weft_device *device, const weft_prepared *prepared, const weft_launch *launch) {
    weft_status status;
    bool retried = false;
    do
        status =
            prepared->declined ? WEFT_ERROR_UNSUPPORTED : device->plugin.run(device->queue, prepared->kernel, launch);
    while (try_again(device, status, &retried));
    return status;
}

weft_status weft_attempt_call(weft_device *device, const weft_call *call) {
    weft_status status;
    bool retried = false;
    do
        status = device->plugin.call ? device->plugin.call(device->queue, call) : WEFT_ERROR_UNSUPPORTED;
    while (try_again(device, status, &retried));
    return status;
}

/* A driver may not allocate a buffer until its first use. */
weft_status weft_dispatch_upload(weft_device *device, weft_buffer *buffer, const void *data, size_t bytes) {
    weft_status status;
    bool retried = false;
    do
        status = device->plugin.upload(device->queue, buffer, 0, data, bytes);
    while (try_again(device, status, &retried));
    return status;
}
