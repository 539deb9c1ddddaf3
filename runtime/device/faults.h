/* Bad indices are found on the device, long after the call that gave them.
 *
 * Each launch that checks indices gets a slot in a small buffer. Its outputs are suspect on account of that slot, and
 * whatever is computed from suspect storage is too. The slots are read back when a suspect value is wanted on the host,
 * or when all are taken; each suspect then becomes either clean or faulty for good. All of this needs the device's
 * lock.
 */
#ifndef WEFT_DEVICE_FAULTS_H
#define WEFT_DEVICE_FAULTS_H

#include "runtime/device/pool.h"

enum { WEFT_FAULT_SLOTS = 64 };

typedef struct weft_faults {
    weft_buffer *buffer;
    int used;
    const char *operations[WEFT_FAULT_SLOTS];
    weft_storage *suspects; /* under the pool's lock */
} weft_faults;

/* A clear slot for a launch on behalf of `operation`, which is static text. */
weft_status weft_faults_take_slot(weft_device *device, const char *operation, int64_t *slot);

/* `output` was written by a launch that had `slot`, or from `input`. */
void weft_faults_suspect(weft_device *device, weft_storage *output, int64_t slot);
void weft_faults_pass_on(weft_device *device, weft_storage *output, const weft_storage *input);

/* Fails if `storage` came from a bad index. May wait for the device. */
weft_status weft_faults_check(weft_device *device, const weft_storage *storage);

/* Clears released storage. Needs the pool's lock instead. */
void weft_faults_forget(weft_storage *storage);

#endif
