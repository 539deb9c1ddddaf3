/* The handles of the cuda backend, with CUDA's types: a `struct CUstream_st *` is a CUstream and a cudaStream_t.
 * Neither this header nor libweft needs CUDA. For an object of another backend, each function fails with
 * WEFT_ERROR_ARGUMENT. */
#ifndef WEFT_CUDA_H
#define WEFT_CUDA_H

#include <weft/event.h>

struct CUevent_st;

/* A device's CUdevice, CUcontext and CUstream. */
typedef struct weft_cuda_handles {
    int device;
    struct CUctx_st *context;
    struct CUstream_st *stream;
} weft_cuda_handles;

/* weft_device_native, weft_lock, weft_event_native and weft_driver_function. `address` is the first element's. */
WEFT_API weft_status weft_cuda_device(weft_device *device, weft_cuda_handles *handles);
WEFT_API weft_status weft_cuda_lock(weft_array *array, unsigned long long *address);
WEFT_API struct CUevent_st *weft_cuda_event(const weft_event *event);
WEFT_API void *weft_cuda_function(weft_device *device, const char *name);

/* weft_device_adopt. As in CUDA, NULL is the default stream of the thread's current context. */
WEFT_API weft_device *weft_cuda_adopt(struct CUstream_st *stream);

#endif
