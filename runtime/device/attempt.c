/* Work on a device's own plugin, tried again with an empty cache if memory is short. */
#include "runtime/device/dispatch.h"

#include "runtime/base/error.h"

typedef struct attempt {
    weft_status status;
    bool retried;
    weft_saved_error earlier;
} attempt;

static void begin(attempt *state) {
    state->retried = false;
    weft_error_save(&state->earlier);
}

void weft_return_scratch(weft_device *device) {
    while (device->scratch) {
        weft_storage *storage = device->scratch;
        device->scratch = storage->next;
        weft_storage_release(device, storage);
    }
}

/* Ends one try, and tells whether to make another. */
static bool try_again(weft_device *device, attempt *state) {
    weft_return_scratch(device);
    if (state->status == WEFT_OK && state->retried)
        weft_error_restore(&state->earlier);
    if (state->status != WEFT_ERROR_MEMORY || state->retried)
        return false;
    state->retried = true;
    weft_pool_trim(device);
    return (state->status = weft_device_finish(device)) == WEFT_OK;
}

weft_status weft_attempt_program(weft_device *device, const weft_prepared *prepared, const weft_launch *launch) {
    if (prepared->declined)
        return WEFT_ERROR_UNSUPPORTED;
    attempt state;
    begin(&state);
    do
        state.status = device->plugin.run(device->queue, prepared->kernel, launch);
    while (try_again(device, &state));
    return state.status;
}

weft_status weft_attempt_batch(weft_device *device, const weft_piece *pieces) {
    weft_executable *executables[WEFT_MAX_BATCH];
    const weft_launch *launches[WEFT_MAX_BATCH];
    uint32_t count = weft_list_pieces(pieces, executables, launches);
    attempt state;
    begin(&state);
    do
        state.status = device->batch->run(device->queue, count, executables, launches);
    while (try_again(device, &state));
    if (state.status == WEFT_ERROR_UNSUPPORTED)
        weft_error_restore(&state.earlier);
    return state.status;
}

weft_status weft_attempt_call(weft_device *device, const weft_call *call) {
    if (!device->plugin.call)
        return WEFT_ERROR_UNSUPPORTED;
    attempt state;
    begin(&state);
    do
        state.status = device->plugin.call(device->queue, call);
    while (try_again(device, &state));
    return state.status;
}

/* A driver may not allocate a buffer until its first use. */
weft_status weft_dispatch_upload(weft_device *device, weft_buffer *buffer, const void *data, size_t bytes) {
    attempt state;
    begin(&state);
    do
        state.status = weft_device_write(device, buffer, data, bytes);
    while (try_again(device, &state));
    return state.status;
}
