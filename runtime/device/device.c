/* One device: its life, its lock, and what the public API tells of it. */
#include "runtime/device/device.h"

#include "platform/fork.h"
#include "runtime/base/error.h"
#include "runtime/base/profile.h"
#include "runtime/base/sized.h"
#include "runtime/base/waits.h"
#include "runtime/config/log.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local const weft_device *entered;

static weft_status lend_scratch(const weft_host *host, size_t bytes, weft_buffer **buffer) {
    weft_device *device = (weft_device *)host;
    weft_storage *storage = weft_storage_acquire(device, bytes);
    if (!storage)
        return weft_failed();
    storage->next = device->scratch;
    device->scratch = storage;
    *buffer = storage->buffer;
    return WEFT_OK;
}

static bool is_interrupted(const weft_host *host) {
    return ((const weft_device *)host)->may_abandon && weft_check_interrupt() != WEFT_OK;
}

static weft_status open_by_index(weft_device *device, const void *context) {
    (void)context;
    return device->plugin.open(&device->host.table, device->index, &device->queue);
}

/* A driver may load libraries as it opens a queue. A device that survives a fork installs fork handlers instead, which
 * before glibc 2.36 it could not do while a fork waited for it. */
static weft_status open_queue(weft_device *device, weft_opener *open, const void *context) {
    if (device->info.features & WEFT_FEATURE_SURVIVES_FORK)
        return open(device, context);
    weft_hold_forks(true);
    weft_status status = open(device, context);
    weft_hold_forks(false);
    return status;
}

static void find_planning_extensions(weft_device *device) {
    const weft_backend *backend = device->backend;
    device->batch = weft_backend_own_extension(backend, WEFT_EXTENSION_BATCH, sizeof *device->batch);
    device->call_support =
        weft_backend_own_extension(backend, WEFT_EXTENSION_CALL_SUPPORT, sizeof *device->call_support);
    device->lookahead = weft_backend_own_extension(backend, WEFT_EXTENSION_LOOKAHEAD, sizeof *device->lookahead);
    device->replay = weft_backend_own_extension(backend, WEFT_EXTENSION_REPLAY, sizeof *device->replay);
    if (device->batch)
        device->sequence = weft_backend_own_extension(backend, WEFT_EXTENSION_SEQUENCE, sizeof *device->sequence);
    if (device->sequence)
        device->background = weft_backend_own_extension(backend, WEFT_EXTENSION_BACKGROUND, sizeof *device->background);
}

weft_device *weft_device_create(const weft_selection *selection) {
    return weft_device_create_by(selection, open_by_index, NULL);
}

weft_device *weft_device_create_by(const weft_selection *selection, weft_opener *open, const void *context) {
    weft_runtime_settings settings;
    if (weft_config_runtime(&settings) != WEFT_OK ||
        (settings.profile && weft_profile_process(settings.profile) != WEFT_OK))
        return NULL;
    weft_device *device = weft_allocate(sizeof *device);
    if (!device)
        return NULL;
    weft_host_init(&device->host, selection->backend);
    device->host.table.scratch = lend_scratch;
    device->host.table.is_interrupted = is_interrupted;
    device->backend = selection->backend;
    device->plugin = selection->backend->plugin;
    device->memory = weft_backend_extension(selection->backend, WEFT_EXTENSION_MEMORY, sizeof *device->memory);
    device->order = weft_backend_extension(selection->backend, WEFT_EXTENSION_ORDER, sizeof *device->order);
    find_planning_extensions(device);
    device->index = selection->index;
    device->info = selection->info;
    device->fallback = settings.fallback;
    device->references = 1;
    if (open_queue(device, open, context) != WEFT_OK) {
        free(device);
        return NULL;
    }
    const uint32_t direct = WEFT_FEATURE_HOST_MEMORY | WEFT_FEATURE_SYNCHRONOUS;
    device->is_direct = (device->info.features & direct) == direct &&
                        weft_backend_own_extension(device->backend, WEFT_EXTENSION_MEMORY, sizeof *device->memory);
    device->pool.limit = device->info.memory_bytes ? device->info.memory_bytes : UINT64_MAX;
    if (settings.memory_limit && settings.memory_limit < device->pool.limit)
        device->pool.limit = settings.memory_limit;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->pool.lock, NULL);
    weft_note(WEFT_LOG_INFO, "opened %s device %d: %s", device->backend->name, device->index, device->info.name);
    return device;
}

void weft_device_destroy(weft_device *device) {
    weft_before_wait();
    while (device && device->health != WEFT_HEALTH_FORKED) {
        weft_device *host_device = device->host_device;
        weft_unfinished_wait(device);
        if (device->gl_links)
            device->end_gl_links(device);
        weft_programs_clear(device);
        weft_pool_trim(device);
        if (device->faults.buffer)
            device->plugin.free(device->queue, device->faults.buffer);
        device->plugin.close(device->queue);
        pthread_mutex_destroy(&device->lock);
        pthread_mutex_destroy(&device->pool.lock);
        free(device->snapshot);
        free(device->assembly);
        free(device);
        device = host_device;
    }
}

weft_status weft_device_check(const weft_device *device) {
    if (device->health == WEFT_HEALTH_LOST)
        return weft_fail(WEFT_ERROR_DEVICE, "%s (%s) is lost, and its arrays with it: %s", device->backend->name,
                         device->info.name, device->loss);
    if (device->health == WEFT_HEALTH_FORKED)
        return weft_fail(WEFT_ERROR_DEVICE,
                         "%s (%s) was opened before a fork and cannot be used in the child; fork first, or use cpu",
                         device->backend->name, device->info.name);
    return WEFT_OK;
}

weft_status weft_device_waited(weft_device *device, weft_status status) {
    if (status == WEFT_ERROR_DEVICE && weft_device_is_sound(device)) {
        snprintf(device->loss, sizeof device->loss, "%s", weft_last_cause());
        device->health = WEFT_HEALTH_LOST;
    }
    return weft_device_is_sound(device) ? status : weft_device_check(device);
}

static void begin_use(weft_device *device) {
    entered = device;
    device->callers_mode = weft_enter_float_mode();
    if (device->unfinished.count > 0)
        weft_before_wait();
    weft_unfinished_wait(device);
}

bool weft_device_enter_to_release(weft_device *device) {
    if (device->health == WEFT_HEALTH_FORKED)
        return false;
    weft_before_wait();
    pthread_mutex_lock(&device->lock);
    begin_use(device);
    return true;
}

/* The device may be lost while this thread waits for the lock. */
weft_status weft_device_enter_briefly(weft_device *device) {
    if (device->health != WEFT_HEALTH_FORKED) {
        if (weft_lock_unless_interrupted(&device->lock) != WEFT_OK)
            return weft_failed();
        begin_use(device);
        if (weft_device_is_sound(device))
            return WEFT_OK;
        weft_device_leave(device);
    }
    return weft_device_check(device);
}

weft_status weft_device_enter(weft_device *device) {
    weft_before_wait();
    return weft_device_enter_briefly(device);
}

void weft_device_leave(weft_device *device) {
    weft_storage *retired = NULL;
    if (atomic_load_explicit(&device->pool.retired, memory_order_relaxed)) {
        weft_before_wait();
        pthread_mutex_lock(&device->pool.lock);
        retired = atomic_exchange(&device->pool.retired, NULL);
        pthread_mutex_unlock(&device->pool.lock);
        weft_unfinished_wait(device); /* its list may name a storage that is freed below */
        weft_device_finish(device);
        for (weft_storage *storage = retired; storage; storage = storage->next)
            weft_storage_free_buffer(device, storage);
    }
    entered = NULL;
    weft_restore_float_mode(device->callers_mode);
    pthread_mutex_unlock(&device->lock);
    /* The callbacks run unlocked, since they may take an interpreter's lock or release other arrays. */
    while (retired) {
        weft_storage *next = retired->next;
        if (retired->release)
            retired->release(retired->context);
        free(retired);
        retired = next;
    }
}

weft_status weft_device_follow(weft_device *device, weft_marker *marker) {
    if (weft_device_enter(device) != WEFT_OK)
        return weft_failed();
    weft_status status = device->order->follow(device->queue, marker);
    weft_device_leave(device);
    return status;
}

void weft_device_return_loans(weft_device *device) {
    if (entered != device && weft_device_enter_to_release(device))
        weft_device_leave(device);
}

const char *weft_device_backend(const weft_device *device) { return device ? device->backend->name : ""; }
int weft_device_index(const weft_device *device) { return device ? device->index : -1; }
const weft_device_info *weft_device_describe(const weft_device *device) { return device ? &device->info : NULL; }

weft_dtype weft_default_dtype(const weft_device *device, weft_kind kind) {
    static const weft_dtype widest[] = {WEFT_BOOL, WEFT_U64, WEFT_I64, WEFT_F64, WEFT_C128};
    return device && (unsigned)kind <= WEFT_KIND_COMPLEX ? weft_device_fit(device, widest[kind]) : WEFT_AUTO;
}

weft_status weft_sync(weft_device *device) {
    if (!device || weft_device_enter(device) != WEFT_OK)
        return weft_failed();
    weft_status status = weft_device_finish(device);
    weft_device_leave(device);
    return status;
}

weft_status weft_trim(weft_device *device) {
    if (!device)
        return weft_failed();
    if (!weft_device_enter_to_release(device))
        return weft_device_check(device);
    weft_pool_trim(device);
    if (device->host_device)
        weft_pool_trim(device->host_device);
    pthread_mutex_lock(&device->pool.lock);
    device->pool.peak = device->pool.in_use;
    pthread_mutex_unlock(&device->pool.lock);
    weft_device_leave(device);
    return WEFT_OK;
}

weft_status weft_device_stats(weft_device *device, weft_stats *stats) {
    size_t size = device ? weft_sized_check(stats, sizeof *stats, "weft_stats") : 0;
    if (size == 0)
        return weft_failed();
    if (!weft_device_enter_to_release(device))
        return weft_device_check(device);
    weft_stats now = device->stats;
    now.compiles = device->host.compiles;
    now.disk_hits = device->host.disk_hits;
    pthread_mutex_lock(&device->pool.lock);
    now.bytes_in_use = device->pool.in_use;
    now.bytes_cached = device->pool.cached;
    now.bytes_locked = device->pool.locked;
    now.bytes_peak = device->pool.peak;
    now.buffers_in_use = device->pool.buffers_in_use;
    now.buffers_cached = device->pool.buffers_cached;
    pthread_mutex_unlock(&device->pool.lock);
    weft_device_leave(device);
    weft_sized_write(stats, size, &now);
    return WEFT_OK;
}
