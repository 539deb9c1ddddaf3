/* Order between queues and the host: events, pinned memory, and copies that do not wait. Any thread may use an event.
 */
#ifndef WEFT_EVENT_H
#define WEFT_EVENT_H

#include <weft/array.h>

/* A point in a device's queue, or a signal from the host. No scope owns it, and it keeps its device open. */
typedef struct weft_event weft_event;

/* An event that completes when all that is now queued on `device` has. Lazy arrays are not queued: evaluate them first.
 */
WEFT_API weft_event *weft_event_record(weft_device *device);

/* The same, but it cannot be timed, and so costs the queue less. */
WEFT_API weft_event *weft_event_mark(weft_device *device);

/* A user event, which completes at weft_event_complete or when it is released. */
WEFT_API weft_event *weft_event_create(void);

/* Completes a user event. Doing so twice, or to another kind of event, is an error. */
WEFT_API weft_status weft_event_complete(weft_event *event);

/* An event over a caller's cl_event, which is retained, or CUevent, which the caller keeps alive. */
WEFT_API weft_event *weft_event_adopt(weft_device *device, void *handle);

/* The cl_event or CUevent, borrowed from `event`. NULL, with an error, for an event that no driver knows. */
WEFT_API void *weft_event_native(const weft_event *event);

/* Frees an event. Queues and callbacks that wait for it still do. NULL is ignored. */
WEFT_API void weft_event_release(weft_event *event);

/* Tells whether `event` has completed, or waits until it has. Each fails if the work before it did. */
WEFT_API weft_status weft_event_query(weft_event *event, bool *done);
WEFT_API weft_status weft_event_wait(weft_event *event);

/* Waits for both events, and writes the time from one to the other. They must be recorded on one piece of hardware
 * through one backend, or both be user events. */
WEFT_API weft_status weft_event_elapsed(weft_event *start, weft_event *end, double *seconds);

/* Has `callback` called once, on a thread of its own, when `event` completes or fails. It may call Weft and the driver.
 */
typedef void weft_event_callback(weft_status status, void *context);
WEFT_API weft_status weft_event_on_complete(weft_event *event, weft_event_callback *callback, void *context);

/* Makes later work on `device` wait for `event`, which may be of any kind and any backend. The caller does not wait,
 * unless the device does its work on the caller's thread, as cpu does. */
WEFT_API weft_status weft_device_wait(weft_device *device, weft_event *event);

/* Host memory that `device` can copy while the host and other queues work. It keeps the device open. */
WEFT_API void *weft_pinned_alloc(weft_device *device, size_t bytes);

/* Waits for `device`, and frees memory that weft_pinned_alloc gave for it. NULL is ignored. */
WEFT_API weft_status weft_pinned_free(weft_device *device, void *data);

/* weft_from_host and weft_to_host, but these only queue the copy. `data` must be left alone until an event recorded
 * afterwards has completed. If it is not pinned, the driver may wait all the same. */
WEFT_API weft_array *weft_from_host_async(const void *data, weft_dtype dtype, weft_dims shape);
WEFT_API weft_status weft_to_host_async(const weft_array *array, void *data, size_t bytes);

#endif
