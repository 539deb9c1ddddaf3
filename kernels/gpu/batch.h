/* The kernels that a device keeps for batches of programs. */
#ifndef WEFT_KERNELS_GPU_BATCH_H
#define WEFT_KERNELS_GPU_BATCH_H

#include "kernels/gpu/compiled.h"

/* All of weft_gpu_run_batch but the launch. */
weft_status weft_gpu_bind_batch(weft_gpu *gpu, uint32_t count, weft_executable *const *kernels,
                                const weft_launch *const *launches, weft_gpu_bound *bound);

/* Unloads those that have this program among their pieces. */
void weft_gpu_drop_batches_of(weft_gpu *gpu, const weft_executable *member);

/* Unloads all, and frees the memory in which batches are laid out. */
void weft_gpu_close_batches(weft_gpu *gpu);

#endif
