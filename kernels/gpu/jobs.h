/* Kernels that other threads compile. A job belongs to whoever made it, and may outlast the call that queued it.
 *
 * The threads never call the host. What they make reaches the disk cache when the job is finished or collected, or
 * when the process exits. An exit or a fork waits for the compiles that are running, and for none that are queued. */
#ifndef WEFT_KERNELS_GPU_JOBS_H
#define WEFT_KERNELS_GPU_JOBS_H

#include "kernels/gpu/gpu.h"

typedef struct weft_gpu_job weft_gpu_job;

static inline bool weft_gpu_has_threads(const weft_gpu *gpu) {
    return gpu->driver->compile || gpu->driver->compile_and_load;
}

/* A job that is not queued yet, and is already done if the disk cache has its kernel. It takes over the source's text,
 * which is from malloc. NULL if memory is short. */
weft_gpu_job *weft_gpu_make_job(weft_gpu *gpu, const weft_gpu_source *source);

/* Hands the job to the threads, and returns whether it is still unfinished. It is also false if they cannot take it.
 * If no one has queued it but the look-ahead, it is withdrawn when that ends. */
bool weft_gpu_queue_job(weft_gpu_job *job);

/* Whether finishing the job would take no compile and no wait. */
bool weft_gpu_job_is_done(const weft_gpu_job *job);

/* Loads the job's kernel. It waits if a thread has the job, and compiles it here if none has, or if that one failed. */
weft_status weft_gpu_finish_job(weft_gpu_job *job, weft_gpu_function **function);

/* Gives the job up without waiting. A compile that is running still reaches the disk cache. */
void weft_gpu_drop_job(weft_gpu_job *job);

/* Waits for the device's jobs, all of which have been dropped, and frees them. */
void weft_gpu_close_jobs(weft_gpu *gpu);

#endif
