/* Kernels that other threads compile ahead of need. No thread outlives weft_gpu_end_lookahead, so none is inside the
 * compiler when the program exits, forks or closes the queue. A job that fails is forgotten, and the usual build then
 * reports the failure. */
#ifndef WEFT_KERNELS_GPU_JOBS_H
#define WEFT_KERNELS_GPU_JOBS_H

#include "kernels/gpu/gpu.h"

/* Takes over the source's text, which is from malloc. */
void weft_gpu_start_job(weft_gpu *gpu, const weft_gpu_source *source);

/* Waits for the job with this source, and loads its kernel. NULL if there is none, or no thread has begun it. */
weft_gpu_function *weft_gpu_finish_job(weft_gpu *gpu, const weft_gpu_source *source);

#endif
