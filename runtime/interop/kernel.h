/* A caller's kernel, and the part of its plugin that runs it. */
#ifndef WEFT_INTEROP_KERNEL_H
#define WEFT_INTEROP_KERNEL_H

#include "runtime/device/device.h"
#include <weft/kernel.h>

struct weft_kernel {
    weft_device *device;
    weft_kernels_extension table;
    weft_routine *routine;
    weft_language language;
};

/* The device's extension, with NULL in each slot that it lacks. */
weft_kernels_extension weft_kernels_of(const weft_device *device);

/* Checks the caller's source, and copies it with what it leaves out filled in. Fails if the device builds no kernels.
 */
weft_status weft_kernel_read_source(const weft_device *device, const weft_kernel_source *given,
                                    weft_kernel_source *source);

/* A kernel that has no routine yet, for weft_kernel_finish. NULL, with an error, if memory is short. */
weft_kernel *weft_kernel_start(weft_device *device, weft_language language);

/* Returns the kernel, which then keeps its device open, if `status` is WEFT_OK. Otherwise frees it. */
weft_kernel *weft_kernel_finish(weft_kernel *kernel, weft_status status);

/* Says that the backend cannot do `what` with callers' kernels. */
weft_status weft_kernel_unsupported(const weft_device *device, const char *what);

#endif
