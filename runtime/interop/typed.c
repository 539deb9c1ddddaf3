/* <weft/opencl.h> and <weft/cuda.h>: the untyped functions, for one backend only. */
#include "runtime/base/error.h"
#include "runtime/interop/event.h"
#include <string.h>
#include <weft/weft.h>

static bool is_of(const char *backend, const weft_device *device, const void *result) {
    if (!device)
        weft_failed();
    else if (strcmp(device->backend->name, backend) != 0)
        weft_fail(WEFT_ERROR_ARGUMENT, "<weft/%s.h> was given an object of the backend %s", backend,
                  device->backend->name);
    else if (!result)
        weft_fail(WEFT_ERROR_ARGUMENT, "<weft/%s.h> was given NULL as the place for a result", backend);
    else
        return true;
    return false;
}

static weft_status lock(const char *backend, weft_array *array, const void *result, weft_native *native) {
    if (!array)
        return weft_failed();
    weft_device *device = weft_device_of(array) ? weft_device_of(array) : weft_current_device();
    return is_of(backend, device, result) ? weft_lock(array, native) : weft_failed();
}

static void *native_event(const char *backend, const weft_event *event) {
    return event && event->device && !is_of(backend, event->device, event) ? NULL : weft_event_native(event);
}

weft_status weft_opencl_device(weft_device *device, weft_opencl_handles *handles) {
    weft_native_device native;
    if (!is_of("opencl", device, handles) || weft_device_native(device, &native) != WEFT_OK)
        return weft_failed();
    *handles = (weft_opencl_handles){native.platform, native.device, native.context, native.queue};
    return WEFT_OK;
}

weft_status weft_opencl_lock(weft_array *array, struct _cl_mem **memory, size_t *offset) {
    weft_native native;
    weft_status status = lock("opencl", array, offset ? memory : NULL, &native);
    if (status == WEFT_OK) {
        *memory = native.handle;
        *offset = native.offset;
    }
    return status;
}

struct _cl_event *weft_opencl_event(const weft_event *event) {
    return native_event("opencl", event);
}

void *weft_opencl_function(weft_device *device, const char *name) {
    return is_of("opencl", device, device) ? weft_driver_function(device, name) : NULL;
}

weft_device *weft_opencl_adopt(struct _cl_command_queue *queue) {
    return weft_device_adopt("opencl", &(weft_native_device){.queue = queue});
}

weft_status weft_cuda_device(weft_device *device, weft_cuda_handles *handles) {
    weft_native_device native;
    if (!is_of("cuda", device, handles) || weft_device_native(device, &native) != WEFT_OK)
        return weft_failed();
    *handles = (weft_cuda_handles){(int)(intptr_t)native.device, native.context, native.queue};
    return WEFT_OK;
}

weft_status weft_cuda_lock(weft_array *array, unsigned long long *address) {
    weft_native native;
    weft_status status = lock("cuda", array, address, &native);
    if (status == WEFT_OK)
        *address = (uintptr_t)native.handle + native.offset;
    return status;
}

struct CUevent_st *weft_cuda_event(const weft_event *event) {
    return native_event("cuda", event);
}

void *weft_cuda_function(weft_device *device, const char *name) {
    return is_of("cuda", device, device) ? weft_driver_function(device, name) : NULL;
}

weft_device *weft_cuda_adopt(struct CUstream_st *stream) {
    void *legacy = (void *)1; /* CU_STREAM_LEGACY */
    return weft_device_adopt("cuda", &(weft_native_device){.queue = stream ? stream : legacy});
}
