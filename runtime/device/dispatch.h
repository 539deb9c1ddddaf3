/* Handing work to a plugin: the one place that retries when memory is short and falls back when the plugin declines.
 * All of this needs the device's lock. */
#ifndef WEFT_DEVICE_DISPATCH_H
#define WEFT_DEVICE_DISPATCH_H

#include "runtime/device/device.h"

weft_status weft_dispatch_program(weft_device *device, const weft_prepared *prepared, const weft_launch *launch);

/* Writes the pieces as a plugin gets them, and returns their number. */
static inline uint32_t weft_list_pieces(const weft_piece *pieces, weft_executable **executables,
                                        const weft_launch **launches) {
    uint32_t count = 0;
    for (const weft_piece *piece = pieces; piece; piece = piece->next) {
        executables[count] = piece->prepared->kernel;
        launches[count++] = &piece->launch;
    }
    return count;
}

/* Two or more pieces as one launch. If the plugin declines, the result is WEFT_ERROR_UNSUPPORTED with no error. */
weft_status weft_dispatch_batch(weft_device *device, const weft_piece *pieces);

/* The same for a sequence, which is made of the steps from `steps` on. With `in_background` it may be left
 * running; see unfinished.h. */
weft_status weft_dispatch_sequence(weft_device *device, const weft_sequence *sequence, const weft_step *steps,
                                   bool in_background);

weft_status weft_dispatch_upload(weft_device *device, weft_buffer *buffer, const void *data, size_t bytes);

/* An `optional` call that is declined does not go to the host: it gives WEFT_ERROR_UNSUPPORTED and sets no error. */
weft_status weft_dispatch_call(weft_device *device, const weft_call *call, bool optional);

/* Takes back the memory that the plugin has borrowed for a launch. */
void weft_return_scratch(weft_device *device);

/* Work on the device's plugin alone; it may be declined. */
weft_status weft_attempt_program(weft_device *device, const weft_prepared *prepared, const weft_launch *launch);
weft_status weft_attempt_batch(weft_device *device, const weft_piece *pieces);
weft_status weft_attempt_call(weft_device *device, const weft_call *call);

#endif
