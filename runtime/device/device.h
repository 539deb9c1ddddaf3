/* An open queue and all that the runtime keeps for it. */
#ifndef WEFT_DEVICE_DEVICE_H
#define WEFT_DEVICE_DEVICE_H

#include "platform/float_mode.h"
#include "runtime/config/config.h"
#include "runtime/device/faults.h"
#include "runtime/device/pending.h"
#include "runtime/device/pool.h"
#include "runtime/device/programs.h"
#include "runtime/device/unfinished.h"
#include "runtime/loader/loader.h"
#include "runtime/plan/cache.h"
#include <weft/device.h>
#include <weft/plugin_native.h>

typedef enum weft_health { WEFT_HEALTH_SOUND, WEFT_HEALTH_LOST, WEFT_HEALTH_FORKED } weft_health;

struct weft_device {
    weft_host_context host; /* first, so that a plugin's `host` pointer leads back here */
    const weft_backend *backend;
    weft_plugin plugin;
    const weft_memory_extension *memory; /* NULL if the plugin has none */
    const weft_order_extension *order;   /* likewise */
    const weft_batch_extension *batch;
    const weft_sequence_extension *sequence;
    const weft_background_extension *background;
    const weft_lookahead_extension *lookahead;
    const weft_replay_extension *replay;
    const weft_call_support_extension *call_support;
    weft_queue *queue;
    int index;
    weft_device_info info;
    weft_fallback_policy fallback;

    bool is_direct;         /* the host may read and write its buffers whenever no call to the plugin is using them */
    bool shared;            /* never closed, so its arrays do not count references */
    _Atomic uint8_t health; /* a weft_health, which never improves */
    atomic_long references; /* the opener's, and one for each node */
    weft_device *next;      /* among the open devices */

    weft_pool pool;
    weft_pending pending;

    /* `lock` orders all calls to the plugin, and guards what follows it and the links between the device's nodes. */
    pthread_mutex_t lock;
    weft_float_mode callers_mode; /* of the thread that has the lock */
    bool may_abandon;             /* the current launch writes only buffers that hold nothing yet */
    weft_unfinished unfinished;
    weft_faults faults;
    weft_programs programs;
    weft_plan_cache plans;
    struct weft_snapshot *snapshot; /* room for the graph's walks; freed with free() */
    struct weft_assembly *assembly; /* likewise, for putting a sequence together */
    weft_storage *scratch;          /* lent to the current launch */
    weft_device *host_device;       /* runs what the plugin declines */
    struct weft_pinned *pinned;     /* what weft_pinned_alloc has given */
    struct weft_gl_link *gl_links;  /* see runtime/interop/gl_link.h, which sets the function too */
    void (*end_gl_links)(weft_device *device);
    weft_stats stats;
    bool knows_bandwidth;  /* it is measured for the first profile */
    double peak_bandwidth; /* in bytes a nanosecond */
    char loss[512];        /* the cause, written before `health` tells of it */
};

/* A queue that no list knows of, and its end. */
weft_device *weft_device_create(const weft_selection *selection);
void weft_device_destroy(weft_device *device);

/* The same, with a queue that `open` makes in place of the plugin's own slot. It may change `index` and `info`. */
typedef weft_status weft_opener(weft_device *device, const void *context);
weft_device *weft_device_create_by(const weft_selection *selection, weft_opener *open, const void *context);

/* Adds a new device to the process's list, after which weft_device_close ends it. */
void weft_device_enlist(weft_device *device);

/* Calls `visit` for each device in that list. Meanwhile none is added or closed, and the process does not fork. */
void weft_each_device(void (*visit)(weft_device *device, void *context), void *context);

/* A fork waits for the work of a `host_device` between these, which must not wait for any other device. */
void weft_fallback_begin(void);
void weft_fallback_end(void);

static inline bool weft_device_is_sound(const weft_device *device) {
    return atomic_load_explicit(&device->health, memory_order_acquire) == WEFT_HEALTH_SOUND;
}

/* Fails if the device is lost, or a fork has made it useless. */
weft_status weft_device_check(const weft_device *device);

/* Takes and gives up the device's lock, and in between keeps the thread in the default floating-point mode. Entering
 * waits for an unfinished sequence. It fails as weft_device_check does, or if the program interrupts the wait for the
 * lock. */
weft_status weft_device_enter(weft_device *device);
void weft_device_leave(weft_device *device);

/* For a look at the graph, which is no wait to tell the program of unless another thread has the lock. */
weft_status weft_device_enter_briefly(weft_device *device);

/* For giving back what a device holds, which a lost one allows too. False, with no error, only after a fork. */
bool weft_device_enter_to_release(weft_device *device);

/* Passes on the status of a plugin's call that waited for the queue. A driver may tell only once that queued work has
 * failed, and never which, so after WEFT_ERROR_DEVICE no array can be trusted and the device is lost. Needs the lock.
 */
weft_status weft_device_waited(weft_device *device, weft_status status);

/* The plugin's calls that wait, by way of weft_device_waited. */
static inline weft_status weft_device_finish(weft_device *device) {
    return weft_device_waited(device, device->plugin.sync(device->queue) == WEFT_OK ? WEFT_OK : WEFT_ERROR_DEVICE);
}
static inline weft_status weft_device_write(weft_device *device, weft_buffer *buffer, const void *data, size_t bytes) {
    return weft_device_waited(device, device->plugin.upload(device->queue, buffer, 0, data, bytes));
}
static inline weft_status weft_device_read(weft_device *device, weft_buffer *buffer, size_t offset, void *data,
                                           size_t bytes) {
    return weft_device_waited(device, device->plugin.download(device->queue, buffer, offset, data, bytes));
}

/* Makes later work on the device wait for a marker of a queue that it reaches. Takes the lock. */
weft_status weft_device_follow(weft_device *device, weft_marker *marker);

/* Hands retired memory back to its owners, now or else when this thread leaves the device. */
void weft_device_return_loans(weft_device *device);

static inline void weft_device_retain(weft_device *device) {
    if (!device->shared)
        atomic_fetch_add_explicit(&device->references, 1, memory_order_relaxed);
}

/* Whether `device` can use the buffers and wait for the markers of `other` with no help from the host. */
static inline bool weft_device_reaches(const weft_device *device, const weft_device *other) {
    return device->backend == other->backend && device->order && device->order->reaches(device->queue, other->queue);
}

/* `dtype`, or the nearest type that `device` computes in. */
static inline weft_dtype weft_device_fit(const weft_device *device, weft_dtype dtype) {
    if (device->info.features & WEFT_FEATURE_F64)
        return dtype;
    return dtype == WEFT_F64 ? WEFT_F32 : dtype == WEFT_C128 ? WEFT_C64 : dtype;
}

#endif
