/* An event is a plugin's marker, or else a flag on the host. */
#ifndef WEFT_INTEROP_EVENT_H
#define WEFT_INTEROP_EVENT_H

#include "runtime/device/device.h"
#include <time.h>
#include <weft/event.h>

struct weft_event {
    atomic_int references; /* the caller's, and one for each callback that is yet to run */
    weft_device *device;   /* NULL for a user event */
    weft_marker *marker;
    bool untimed, adopted;

    /* Without a marker. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool done;
    struct timespec time;
};

#endif
