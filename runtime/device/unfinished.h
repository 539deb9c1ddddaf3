/* A sequence that a synchronous device may still be running, while the program builds the next rounds of its loop.
 *
 * The rest of the runtime takes such a device's work to be done once the plugin has returned. That stays true for
 * whoever has the device's lock, because taking the lock waits for the sequence. Code that touches a buffer without
 * the lock must first see that its storage is not busy. */
#ifndef WEFT_DEVICE_UNFINISHED_H
#define WEFT_DEVICE_UNFINISHED_H

#include "runtime/device/pool.h"

typedef struct weft_unfinished {
    bool is_allowed; /* nobody will use the results of the current evaluation before the lock is given up */
    int count;       /* of the busy storages; 0 if nothing is running */
    weft_storage *busy[WEFT_MAX_SEQUENCE_BUFFERS];
} weft_unfinished;

/* These need the device's lock. */

/* Marks a storage that the sequence uses. This must come before its nodes change. */
void weft_unfinished_add(weft_unfinished *unfinished, weft_storage *storage);

/* Waits for the sequence, if there is one. A failure loses the device. */
void weft_unfinished_wait(weft_device *device);

#endif
