/* The process's open devices: which are shared, which is the default, and what a fork does to them. */
#include "platform/fork.h"
#include "platform/shared_library.h"
#include "platform/thread.h"
#include "runtime/base/error.h"
#include "runtime/base/recycle.h"
#include "runtime/base/waits.h"
#include "runtime/device/device.h"

/* `opening` keeps two threads from opening one shared device twice. It is held across calls into the program, so a fork
 * does not wait for it; `listing` is held only briefly. */
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER, listing = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t first_device = PTHREAD_ONCE_INIT;
static weft_device *devices;
static weft_device *_Atomic default_device;
static _Thread_local weft_device *thread_device;

/* A fork does not wait for a GPU's lock, so the work that such a device hands to the CPU holds this, as a reader. */
static pthread_rwlock_t falling_back = WEFT_WRITERS_FIRST;

__attribute__((constructor)) static void prepare_lock(void) { weft_prepare_rwlock(&falling_back); }

void weft_fallback_begin(void) { pthread_rwlock_rdlock(&falling_back); }
void weft_fallback_end(void) { pthread_rwlock_unlock(&falling_back); }

static bool survives_fork(const weft_device *device) { return device->info.features & WEFT_FEATURE_SURVIVES_FORK; }

static void before_fork(void) {
    pthread_mutex_lock(&listing);
    for (weft_device *device = devices; device; device = device->next) {
        if (survives_fork(device)) {
            pthread_mutex_lock(&device->lock);
            weft_unfinished_wait(device);
        }
        weft_spin_lock(&device->pending.lock);
        pthread_mutex_lock(&device->pool.lock);
    }
    pthread_rwlock_wrlock(&falling_back);
}

static void unlock_devices(void) {
    for (weft_device *device = devices; device; device = device->next) {
        pthread_mutex_unlock(&device->pool.lock);
        weft_spin_unlock(&device->pending.lock);
        if (survives_fork(device))
            pthread_mutex_unlock(&device->lock);
    }
    pthread_mutex_unlock(&listing);
}

static void after_fork(void) {
    pthread_rwlock_unlock(&falling_back);
    unlock_devices();
}

static void after_fork_in_child(void) {
    for (weft_device *device = devices; device; device = device->next)
        if (!survives_fork(device))
            device->health = WEFT_HEALTH_FORKED;
    pthread_mutex_init(&opening, NULL);
    /* glibc knows a writer by a thread number that the fork has changed, so unlocking is not enough. */
    pthread_rwlock_unlock(&falling_back);
    falling_back = (pthread_rwlock_t)WEFT_WRITERS_FIRST;
    unlock_devices();
}

/* At once, since a fork may come while another thread opens the first device. */
__attribute__((constructor)) static void guard_fork(void) {
    static const weft_fork_handlers handlers = {before_fork, after_fork, after_fork_in_child};
    weft_fork_install(&handlers);
    weft_shared_hold_forks_by(weft_hold_forks);
}

void weft_device_enlist(weft_device *device) {
    /* So that a fork takes a device's lock before the plugin's own, as calls do. */
    pthread_once(&first_device, weft_fork_go_first);
    pthread_mutex_lock(&listing);
    device->next = devices;
    devices = device;
    pthread_mutex_unlock(&listing);
}

void weft_each_device(void (*visit)(weft_device *device, void *context), void *context) {
    pthread_mutex_lock(&listing);
    for (weft_device *device = devices; device; device = device->next)
        visit(device, context);
    pthread_mutex_unlock(&listing);
}

typedef struct request {
    bool shared;
    weft_device *device;
} request;

static weft_device *find_shared(const weft_selection *selection) {
    pthread_mutex_lock(&listing);
    weft_device *device = devices;
    while (device && !(device->shared && device->backend == selection->backend && device->index == selection->index))
        device = device->next;
    pthread_mutex_unlock(&listing);
    return device;
}

static weft_status accept_selection(const weft_selection *selection, void *context) {
    request *wanted = context;
    if (wanted->shared && (wanted->device = find_shared(selection)))
        return WEFT_OK;
    wanted->device = weft_device_create(selection);
    if (!wanted->device)
        return weft_failed();
    wanted->device->shared = wanted->shared;
    weft_device_enlist(wanted->device);
    return WEFT_OK;
}

static weft_device *obtain(const char *backend, int index, bool shared) {
    if (!backend)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the backend's name is NULL");
    request wanted = {shared, NULL};
    weft_before_wait();
    pthread_mutex_lock(&opening);
    weft_float_mode callers = weft_enter_float_mode();
    weft_status status = weft_select(backend, index, accept_selection, &wanted);
    weft_restore_float_mode(callers);
    pthread_mutex_unlock(&opening);
    return status == WEFT_OK ? wanted.device : NULL;
}

weft_device *weft_device_get(const char *backend, int index) { return obtain(backend, index, true); }
weft_device *weft_device_open(const char *backend, int index) { return obtain(backend, index, false); }

void weft_device_close(weft_device *device) {
    if (!device || device->shared || atomic_fetch_sub_explicit(&device->references, 1, memory_order_acq_rel) != 1)
        return;
    pthread_mutex_lock(&listing);
    weft_device **link = &devices;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    pthread_mutex_unlock(&listing);
    weft_device_destroy(device);
    weft_blocks_trim();
}

weft_device *weft_current_device(void) {
    weft_device *device = thread_device ? thread_device : atomic_load_explicit(&default_device, memory_order_acquire);
    weft_runtime_settings settings;
    if (device || weft_config_runtime(&settings) != WEFT_OK)
        return device;
    weft_device *configured = weft_device_get(settings.backend, WEFT_CONFIGURED_DEVICE);
    return !configured || atomic_compare_exchange_strong(&default_device, &device, configured) ? configured : device;
}

weft_status weft_set_default_device(weft_device *device) {
    if (!device)
        return weft_failed();
    weft_device_retain(device);
    default_device = device;
    return WEFT_OK;
}

weft_device *weft_set_thread_device(weft_device *device) {
    weft_device *earlier = thread_device;
    thread_device = device;
    return earlier;
}
