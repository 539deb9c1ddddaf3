/* The handles of the opencl backend, with OpenCL's types: a `struct _cl_mem *` is a cl_mem. Neither this header nor
 * libweft needs OpenCL. For an object of another backend, each function fails with WEFT_ERROR_ARGUMENT. */
#ifndef WEFT_OPENCL_H
#define WEFT_OPENCL_H

#include <weft/event.h>

struct _cl_event;
struct _cl_mem;

/* A device's cl_platform_id, cl_device_id, cl_context and cl_command_queue. */
typedef struct weft_opencl_handles {
    struct _cl_platform_id *platform;
    struct _cl_device_id *device;
    struct _cl_context *context;
    struct _cl_command_queue *queue;
} weft_opencl_handles;

/* weft_device_native, weft_lock, weft_event_native, weft_driver_function and weft_device_adopt. */
WEFT_API weft_status weft_opencl_device(weft_device *device, weft_opencl_handles *handles);
WEFT_API weft_status weft_opencl_lock(weft_array *array, struct _cl_mem **memory, size_t *offset);
WEFT_API struct _cl_event *weft_opencl_event(const weft_event *event);
WEFT_API void *weft_opencl_function(weft_device *device, const char *name);
WEFT_API weft_device *weft_opencl_adopt(struct _cl_command_queue *queue);

#endif
