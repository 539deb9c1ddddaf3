/* Finding devices by what they offer, dividing them, and sharing their queues with code outside Weft. */
#ifndef WEFT_HARDWARE_H
#define WEFT_HARDWARE_H

#include <weft/array.h>

/* What a device must have. A field that is 0 or NULL asks for nothing. */
typedef struct weft_needs {
    uint32_t size;         /* sizeof(weft_needs) */
    const char *backend;   /* one name */
    const char *platform;  /* part of its name, in any case */
    const char *extension; /* a whole word of the property "extensions" */
    uint32_t type;         /* a weft_device_type */
    uint32_t features;     /* WEFT_FEATURE_ bits */
    uint64_t memory_bytes; /* at least */
} weft_needs;

/* A device that meets the needs. Its fields are those of weft_device_info. */
typedef struct weft_candidate {
    uint32_t size; /* sizeof(weft_candidate); in a list, only the first must have it set */
    char backend[64];
    char platform[128];
    int index; /* for weft_device_get */
    uint32_t type;
    uint32_t features;
    uint32_t compute_units;
    uint64_t memory_bytes;
    char name[128];
} weft_candidate;

/* Returns how many devices meet `needs`, or -1, and writes the best `room` of them to `found`, without opening any.
 * GPUs come first, then accelerators, then CPUs; within a type, OpenCL's come last, and larger ones first. `found`
 * may be NULL if `room` is 0. */
WEFT_API int weft_find_devices(const weft_needs *needs, weft_candidate *found, size_t room);

/* The shared queue on the best such device, as from weft_device_get; WEFT_ERROR_NO_DEVICE if there is none. */
WEFT_API weft_device *weft_best_device(const weft_needs *needs);

/* A property of a device as text, which the caller frees with free(). "properties" lists the names that it has;
 * any other is WEFT_ERROR_ARGUMENT. */
WEFT_API char *weft_device_property(const char *backend, int index, const char *name);

/* Opens `count` queues, each on an equal share of the compute units of `device`. The caller closes them.
 * Hardware that cannot be divided is WEFT_ERROR_UNSUPPORTED. */
WEFT_API weft_status weft_device_split(weft_device *device, weft_device **parts, size_t count);

/* A queue as its driver knows it. <weft/opencl.h> and <weft/cuda.h> give the same with types. */
typedef struct weft_native_device {
    void *platform; /* the cl_platform_id, or NULL */
    void *device;   /* the cl_device_id, or the CUdevice as an integer */
    void *context;  /* the cl_context or CUcontext */
    void *queue;    /* the cl_command_queue or CUstream */
} weft_native_device;

/* The handles of `device`, which last as long as it does. A backend with no driver is WEFT_ERROR_UNSUPPORTED. */
WEFT_API weft_status weft_device_native(weft_device *device, weft_native_device *native);

/* A device that works in the caller's in-order `queue`, or if that is NULL in a new one in `context` (with `device`, on
 * OpenCL). OpenCL's objects are retained; CUDA's the caller keeps alive. The caller closes the device. */
WEFT_API weft_device *weft_device_adopt(const char *backend, const weft_native_device *native);

/* The address of a function of the device's driver, such as an extension's; NULL, with an error, if it has none. */
WEFT_API void *weft_driver_function(weft_device *device, const char *name);

#endif
