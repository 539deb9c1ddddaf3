#include "runtime/interop/event.h"

#include "runtime/base/background.h"
#include "runtime/base/error.h"
#include <stdlib.h>

static weft_event *create(weft_device *device) {
    weft_event *event = weft_allocate(sizeof *event);
    if (!event)
        return NULL;
    event->references = 1;
    event->device = device;
    if (device)
        weft_device_retain(device);
    pthread_mutex_init(&event->lock, NULL);
    pthread_cond_init(&event->changed, NULL);
    return event;
}

static void drop(weft_event *event) {
    if (atomic_fetch_sub_explicit(&event->references, 1, memory_order_acq_rel) != 1)
        return;
    if (event->marker && event->device->health != WEFT_HEALTH_FORKED)
        event->device->order->release(event->device->queue, event->marker);
    weft_device_close(event->device);
    pthread_cond_destroy(&event->changed);
    pthread_mutex_destroy(&event->lock);
    free(event);
}

/* False if it was raised already. */
static bool raise_flag(weft_event *event) {
    pthread_mutex_lock(&event->lock);
    bool first = !event->done;
    if (first)
        clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->done = true;
    pthread_cond_broadcast(&event->changed);
    pthread_mutex_unlock(&event->lock);
    return first;
}

/* An event over `handle`, or if that is NULL at the end of the queue. */
static weft_event *mark(weft_device *device, void *handle, bool timed) {
    weft_event *event = device ? create(device) : (weft_failed(), NULL);
    if (!event)
        return NULL;
    weft_marker *marker = NULL;
    weft_status status = weft_device_enter(device);
    if (status == WEFT_OK) {
        status = !device->order ? weft_device_finish(device)
                 : handle       ? device->order->wrap(device->queue, handle, &marker)
                                : device->order->record(device->queue, timed, &marker);
        weft_device_leave(device);
    }
    if (status != WEFT_OK) {
        drop(event);
        return NULL;
    }
    event->marker = marker;
    event->untimed = !timed;
    event->adopted = handle != NULL;
    if (!marker)
        raise_flag(event);
    return event;
}

weft_event *weft_event_record(weft_device *device) { return mark(device, NULL, true); }

weft_event *weft_event_mark(weft_device *device) { return mark(device, NULL, false); }

weft_event *weft_event_create(void) { return create(NULL); }

weft_event *weft_event_adopt(weft_device *device, void *handle) {
    if (device && !device->order)
        return weft_fail_null(WEFT_ERROR_UNSUPPORTED, "event_adopt: %s has no native events", device->backend->name);
    if (device && !handle)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "event_adopt: the handle is NULL");
    return mark(device, handle, true);
}

void *weft_event_native(const weft_event *event) {
    if (!event)
        return weft_failed(), NULL;
    return event->marker ? event->device->order->unwrap(event->marker)
                         : weft_fail_null(WEFT_ERROR_UNSUPPORTED, "event_native: no driver knows this event");
}

weft_status weft_event_complete(weft_event *event) {
    if (!event)
        return weft_failed();
    if (event->device)
        return weft_fail(WEFT_ERROR_ARGUMENT, "event_complete: this is not a user event");
    return raise_flag(event) ? WEFT_OK : weft_fail(WEFT_ERROR_ARGUMENT, "event_complete: it is complete already");
}

void weft_event_release(weft_event *event) {
    if (event && !event->device)
        raise_flag(event);
    if (event)
        drop(event);
}

/* A caller's event may fail for reasons that have nothing to do with the queue. */
static weft_status poll_marker(weft_event *event, bool block, bool *done) {
    weft_device *device = event->device;
    weft_status status = device->order->poll(device->queue, event->marker, block, done);
    if (status != WEFT_OK && !event->adopted && weft_device_enter_to_release(device)) {
        status = weft_device_waited(device, WEFT_ERROR_DEVICE);
        weft_device_leave(device);
    }
    return status;
}

static weft_status poll_event(weft_event *event, bool block, bool *done) {
    if (!event || (event->device && weft_device_check(event->device) != WEFT_OK))
        return weft_failed();
    if (event->marker)
        return poll_marker(event, block, done);
    pthread_mutex_lock(&event->lock);
    while (block && !event->done)
        pthread_cond_wait(&event->changed, &event->lock);
    *done = event->done;
    pthread_mutex_unlock(&event->lock);
    return WEFT_OK;
}

weft_status weft_event_query(weft_event *event, bool *done) {
    return event && !done ? weft_fail(WEFT_ERROR_ARGUMENT, "event_query: done is NULL")
                          : poll_event(event, false, done);
}

weft_status weft_event_wait(weft_event *event) { return poll_event(event, true, &(bool){false}); }

weft_status weft_event_elapsed(weft_event *start, weft_event *end, double *seconds) {
    if (!start || !end)
        return weft_failed();
    if (!seconds)
        return weft_fail(WEFT_ERROR_ARGUMENT, "event_elapsed: seconds is NULL");
    if (start->untimed || end->untimed)
        return weft_fail(WEFT_ERROR_ARGUMENT, "event_elapsed: an event was made without timing");
    bool on_host = !start->marker && !end->marker;
    if (!on_host && !(start->marker && end->marker && start->device->backend == end->device->backend &&
                      start->device->index == end->device->index))
        return weft_fail(WEFT_ERROR_MIXED_DEVICES, "event_elapsed: the two events are not timed by one clock");
    if (weft_event_wait(start) != WEFT_OK || weft_event_wait(end) != WEFT_OK)
        return weft_failed();
    if (!on_host)
        return end->device->order->elapsed(end->device->queue, start->marker, end->marker, seconds);
    *seconds =
        (double)(end->time.tv_sec - start->time.tv_sec) + (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e9;
    return WEFT_OK;
}

typedef struct watch {
    weft_event *event;
    weft_event_callback *callback;
    void *context;
} watch;

static void *wait_and_call(void *argument) {
    watch own = *(watch *)argument;
    free(argument);
    weft_status status = weft_event_wait(own.event);
    drop(own.event); /* first, since the program may end as soon as the callback has run */
    own.callback(status, own.context);
    return NULL;
}

/* A driver's own callbacks may not block or call the driver, so each has a thread instead. */
weft_status weft_event_on_complete(weft_event *event, weft_event_callback *callback, void *context) {
    if (event && !callback)
        return weft_fail(WEFT_ERROR_ARGUMENT, "event_on_complete: the callback is NULL");
    watch *pending = event ? weft_allocate(sizeof *pending) : NULL;
    if (!pending)
        return weft_failed();
    *pending = (watch){event, callback, context};
    atomic_fetch_add_explicit(&event->references, 1, memory_order_relaxed);
    weft_status status = weft_in_background(wait_and_call, pending);
    if (status != WEFT_OK) {
        drop(event);
        free(pending);
    }
    return status;
}

typedef struct held_queue {
    weft_device *device;
    weft_gate *gate;
} held_queue;

static void let_through(weft_status status, void *context) {
    (void)status;
    held_queue *held = context;
    if (held->gate)
        held->device->order->open_gate(held->device->queue, held->gate);
    weft_device_close(held->device);
    free(held);
}

static weft_status hold_until(weft_device *device, weft_event *event) {
    held_queue *held = weft_allocate(sizeof *held);
    if (!held)
        return weft_failed();
    held->device = device;
    weft_device_retain(device);
    weft_status status = weft_device_enter(device);
    if (status == WEFT_OK) {
        weft_gate *gate = NULL;
        status = device->order->hold(device->queue, &gate);
        held->gate = status == WEFT_OK ? gate : NULL;
        weft_device_leave(device);
    }
    if (status == WEFT_OK)
        status = weft_event_on_complete(event, let_through, held);
    if (status != WEFT_OK)
        let_through(status, held);
    return status;
}

weft_status weft_device_wait(weft_device *device, weft_event *event) {
    if (!device || !event)
        return weft_failed();
    if (event->marker && weft_device_reaches(device, event->device))
        return weft_device_check(event->device) == WEFT_OK ? weft_device_follow(device, event->marker) : weft_failed();
    bool done = false;
    weft_status status = poll_event(event, !device->order, &done);
    return status != WEFT_OK || done ? status : hold_until(device, event);
}
