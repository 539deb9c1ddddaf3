/* The OpenCL plugin's queue. A weft_buffer is a cl_mem, and a weft_gpu_function a cl_kernel. */
#ifndef WEFT_OPENCL_OPENCL_H
#define WEFT_OPENCL_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include "kernels/gpu/gpu.h"
#include "kernels/state.h"
#include "kernels/vendor.h"
#include <CL/cl.h>

struct weft_queue {
    const weft_host *host;
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue commands;
    cl_ulong largest_buffer;
    const char *options; /* for the compiler */
    weft_gpu gpu;
    weft_state states[WEFT_FAMILY_COUNT];
};

static inline cl_mem opencl_memory(const weft_buffer *buffer) { return (cl_mem)buffer; }

/* WEFT_OK for CL_SUCCESS; otherwise fails, naming `action` and the code. */
weft_status opencl_check(const weft_host *host, cl_int code, const char *action);

weft_status opencl_describe(const weft_host *host, int index, weft_device_info *info);

/* Fills in what the queue knows of device `index` before it has a context. */
weft_status opencl_choose_device(weft_queue *queue, int index);

extern const weft_gpu_driver opencl_driver;

weft_status opencl_upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes);

/* WEFT_CALL_GEMM and WEFT_CALL_TRSM. */
weft_status opencl_blas(weft_queue *queue, const weft_call *call);
extern const weft_vendor opencl_clblast;

/* WEFT_CALL_FFT; built only with VkFFT. */
weft_status opencl_fft(weft_queue *queue, const weft_call *call);

#endif
