/* The interpreter kernel as machine code, which the build makes with the programs in prebuild/. */
#ifndef WEFT_CUDA_PREBUILT_H
#define WEFT_CUDA_PREBUILT_H

#include "plugins/cuda/compiler.h"

typedef struct cuda_prebuilt {
    int architecture;
    const char *compiler; /* the build ID of the NVRTC that made it */
    const void *cubin;
    size_t bytes; /* 0 if the build had no NVRTC that knows the architecture */
} cuda_prebuilt;

/* Ends in NULL. */
extern const cuda_prebuilt *const cuda_all_prebuilt[];

/* The `prebuilt` of a weft_gpu_driver. */
const void *cuda_find_prebuilt(const cuda_target *target, size_t *bytes, bool *has_same_math);

#endif
