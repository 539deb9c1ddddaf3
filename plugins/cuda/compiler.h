/* NVRTC, which needs neither a driver nor a device. */
#ifndef WEFT_CUDA_COMPILER_H
#define WEFT_CUDA_COMPILER_H

#include "kernels/gpu/gpu.h"
#include "kernels/vendor.h"

extern const weft_vendor cuda_nvrtc;

/* Loads the compiler, and writes its version and options to `identity`. */
weft_status cuda_compiler_open(const weft_host *host, char *identity, size_t room);

/* `*cubin` is from malloc. `architecture` is 90 for sm_90. */
weft_status cuda_compile(const weft_host *host, int architecture, const weft_gpu_source *source, void **cubin,
                         size_t *bytes);

#endif
