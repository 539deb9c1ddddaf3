/* The CUDA plugin's queue and buffers, and the driver's functions. */
#ifndef WEFT_CUDA_CUDA_H
#define WEFT_CUDA_CUDA_H

#include "kernels/gpu/gpu.h"
#include "plugins/cuda/compiler.h"
#include "plugins/kit/state.h"
#include "plugins/kit/vendor.h"
#include <cuda.h>

/* clang-format off */
#define CUDA_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxPushCurrent) X(cuCtxPopCurrent) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuPointerGetAttributes) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel) \
    X(cuMemsetD2D32Async) X(cuMemcpy2DAsync) X(cuMemcpyAsync) X(cuCtxGetDevice) X(cuStreamGetCtx) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) X(cuStreamWaitEvent) \
    X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostGetDevicePointer) X(cuFuncGetAttribute) X(cuFuncSetAttribute)
/* clang-format on */

/* Filled in once a device has been described or opened. */
extern struct cuda_functions { CUDA_DRIVER_FUNCTIONS(WEFT_VENDOR_POINTER) } cuda;

/* A function that only some drivers have, or NULL. */
void *cuda_symbol(const char *name);
#define CUDA_OPTIONAL(function) ((__typeof__(&function))cuda_symbol(WEFT_VENDOR_QUOTE(function)))

/* Calls a function that few programs need, so that the driver is asked for it only then. */
#define CUDA_CALL(function, ...) \
    (CUDA_OPTIONAL(function) ? CUDA_OPTIONAL(function)(__VA_ARGS__) : CUDA_ERROR_NOT_SUPPORTED)

struct weft_gpu_function {
    CUmodule module;
    CUfunction entry;
    bool has_run;

    /* Only for a caller's program, which all its routines share. */
    int routines;
    void *binary;
    size_t bytes;
    int64_t offset[3]; /* what weft_global_offset will hold when the queued work is done */
};

struct weft_buffer {
    CUdeviceptr address;
    bool owned;
};

/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers, and the libraries' are pointers. */
static inline void *cuda_pointer(CUdeviceptr address) { return (void *)address; }

struct weft_queue {
    const weft_host *host;
    CUdevice device;
    CUcontext context; /* usually the device's primary one, which other libraries share */
    CUstream stream;   /* while a plan runs, work goes to it only through replay.h */
    bool retains_primary, owns_stream;
    weft_gate *gates; /* made on first use */
    bool may_replay;
    struct cuda_replay *replay; /* made on first use */
    cuda_target target;
    weft_gpu gpu;
    weft_state states[WEFT_FAMILY_COUNT];
};

/* WEFT_OK for CUDA_SUCCESS; otherwise fails, naming `action` and the code. */
weft_status cuda_check(const weft_host *host, CUresult code, const char *action);
weft_status cuda_fail(const weft_host *host, weft_status status, CUresult code, const char *action);

/* Every slot of the plugin's table makes the queue's context current, and then restores the caller's. */
static inline void cuda_enter(const weft_queue *queue) { cuda.cuCtxPushCurrent(queue->context); }
static inline weft_status cuda_leave(weft_status status) {
    CUcontext own;
    cuda.cuCtxPopCurrent(&own);
    return status;
}
static inline weft_status cuda_check_and_leave(const weft_queue *queue, CUresult code, const char *action) {
    return cuda_leave(cuda_check(queue->host, code, action));
}

weft_status cuda_describe(const weft_host *host, int index, weft_device_info *info);
weft_status cuda_properties(const weft_host *host, int index, weft_property_sink *sink, void *context);

/* Fills in what the queue knows of device `index` before it has a context. Fails with WEFT_ERROR_NO_DEVICE if the
 * device cannot be used. */
weft_status cuda_choose_device(weft_queue *queue, int index);

weft_status cuda_open(const weft_host *host, int index, weft_queue **queue);
void cuda_close(weft_queue *queue);

extern const weft_hardware_extension cuda_hardware;
extern const weft_order_extension cuda_order;
extern const weft_kernels_extension cuda_routines;
extern const weft_opengl_extension cuda_opengl;
extern const weft_libraries_extension cuda_libraries;
extern const weft_device_check_extension cuda_device_check;
extern const weft_gpu_driver cuda_driver;

/* weft_vendor_load, for the version of a library that runs on the queue's device. */
weft_status cuda_load_library(const weft_queue *queue, const weft_vendor *vendor, weft_library *library, void *table);

weft_status cuda_upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes);

/* WEFT_CALL_GEMM and WEFT_CALL_TRSM, in a build that defines CUDA_BLAS. */
weft_status cuda_blas(weft_queue *queue, const weft_call *call);
bool cuda_supports_blas(weft_queue *queue, const weft_call *call);
extern const weft_vendor cuda_cublas;

/* WEFT_CALL_ATTENTION. */
weft_status cuda_attention(weft_queue *queue, const weft_call *call);
bool cuda_supports_attention(const weft_queue *queue, const weft_call *call);

/* The calls of <weft/call_fft.h>, in a build that defines CUDA_FFT. */
extern const weft_vendor cuda_cufft;
weft_status cuda_fft(weft_queue *queue, const weft_call *call);
bool cuda_supports_fft(weft_queue *queue, const weft_call *call);

/* WEFT_CALL_SPARSE_PRODUCT, in a build that defines CUDA_SPARSE. */
weft_status cuda_sparse_product(weft_queue *queue, const weft_call *call);
bool cuda_supports_sparse_product(weft_queue *queue, const weft_call *call);
extern const weft_vendor cuda_cusparse;

/* All of <weft/call_linalg.h>, in a build that defines CUDA_SOLVER. */
weft_status cuda_linalg(weft_queue *queue, const weft_call *call);
extern const weft_vendor cuda_cusolver;

/* textures.c */
weft_status cuda_create_texture(weft_queue *queue, const weft_texture_format *format, weft_device_texture **made);
weft_status cuda_write_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset);
weft_status cuda_read_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *target);
void cuda_discard_texture(weft_queue *queue, weft_device_texture *texture);

/* A surface, and what the portable dialect needs to convert a pixel for it: weft_surface of portable.h. */
typedef struct cuda_surface {
    CUsurfObject object;
    uint32_t channels, channel_bytes;
    float least, scale; /* of normalized integers; `scale` is 0 for reals */
} cuda_surface;

/* These point at a kernel's parameter, which lasts as long as the texture. The context must be current. */
CUresult cuda_sampled_texture(weft_device_texture *texture, const weft_sampler *sampler, const CUtexObject **object);
CUresult cuda_written_texture(weft_device_texture *texture, const cuda_surface **surface);

#endif
