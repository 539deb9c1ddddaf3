#include "runtime/device/idle.h"

#include "platform/process.h"
#include "runtime/base/background.h"
#include "runtime/base/error.h"
#include "runtime/device/device.h"
#include <time.h>

/* A buffer goes once it has been idle for a whole round, so a loop that is running keeps its buffers. */
static const struct timespec round_length = {.tv_nsec = 500000000};

/* ASKED: a pool has grown since the round began. */
typedef enum watch_state { STOPPED, RUNNING, ASKED } watch_state;
static _Atomic watch_state state;
static atomic_bool exiting;

/* A busy device is left for the next round. */
static void give_back(weft_device *device, void *context) {
    bool *more = context;
    if (exiting || !weft_device_is_sound(device))
        return;
    if (pthread_mutex_trylock(&device->lock) != 0) {
        *more = true;
        return;
    }
    weft_unfinished_wait(device);
    for (weft_device *owner = device; owner; owner = owner->host_device)
        *more |= weft_pool_age(owner);
    pthread_mutex_unlock(&device->lock);
}

static void *watch(void *unused) {
    for (;;) {
        state = RUNNING;
        nanosleep(&round_length, NULL);
        bool more = false;
        weft_each_device(give_back, &more);
        watch_state unasked = RUNNING;
        if (!more && atomic_compare_exchange_strong(&state, &unasked, STOPPED))
            return unused;
    }
}

/* A driver cannot be called while the process takes it apart. Going through the devices waits for a round in progress.
 */
static void stop_at_exit(void) {
    exiting = true;
    weft_each_device(give_back, &(bool){false});
}

static void forget_thread(void) { state = STOPPED; }

__attribute__((constructor)) static void guard_fork(void) {
    weft_process_guard((weft_process_handlers){.in_child = forget_thread});
}

static void guard_exit(void) { weft_process_guard((weft_process_handlers){.at_exit = stop_at_exit}); }

/* If no thread can be started, the next release tries again. */
void weft_watch_idle_memory(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (atomic_load_explicit(&state, memory_order_relaxed) == ASKED || atomic_exchange(&state, ASKED) != STOPPED)
        return;
    pthread_once(&once, guard_exit);
    weft_saved_error earlier;
    weft_error_save(&earlier);
    if (weft_in_background(watch, NULL) != WEFT_OK)
        state = STOPPED;
    weft_error_restore(&earlier);
}
