#include "runtime/device/unfinished.h"

#include "runtime/device/device.h"

void weft_unfinished_add(weft_unfinished *unfinished, weft_storage *storage) {
    atomic_store_explicit(&storage->is_busy, true, memory_order_relaxed);
    unfinished->busy[unfinished->count++] = storage;
}

void weft_unfinished_wait(weft_device *device) {
    weft_unfinished *unfinished = &device->unfinished;
    if (unfinished->count == 0)
        return;
    /* This thread may run some of the steps, and a fork or a close comes here in the program's own mode. */
    weft_float_mode callers = weft_enter_float_mode();
    weft_device_finish(device);
    weft_restore_float_mode(callers);
    while (unfinished->count > 0)
        atomic_store_explicit(&unfinished->busy[--unfinished->count]->is_busy, false, memory_order_release);
}
