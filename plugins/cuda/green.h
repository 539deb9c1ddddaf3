/* Green contexts, which run their kernels on a share of the multiprocessors. They need CUDA 12.4. */
#ifndef WEFT_CUDA_GREEN_H
#define WEFT_CUDA_GREEN_H

#include "plugins/cuda/cuda.h"

/* The green context for share `part` of `count` of `whole`, or for all of it if `count` is 0. It lasts as long as the
 * process, so the queue may have to leave its hold on the device's primary context to it. */
CUresult cuda_green_context(weft_queue *queue, CUcontext whole, int part, int count, CUcontext *context,
                            uint32_t *compute_units);

/* Makes a kernel that was captured in a green context run in another. */
void cuda_set_kernel_context(CUDA_KERNEL_NODE_PARAMS *kernel, CUcontext context);

#endif
