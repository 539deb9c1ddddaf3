#include "kernels/gpu/jobs.h"

#include "kernels/gpu/build.h"
#include "kernels/gpu/workers.h"
#include <stdlib.h>

struct weft_gpu_job {
    weft_gpu_task task;
    weft_gpu_job *next; /* in the device's list of those that were queued and have not been collected */
    weft_gpu *gpu;
    weft_gpu_source source;
    bool is_listed, is_dropped, is_awaited;
    weft_gpu_function *function;
    void *binary;
    size_t bytes;
};

static void compile(weft_gpu_task *task) {
    weft_gpu_job *job = (weft_gpu_job *)task;
    const weft_gpu *gpu = job->gpu;
    if (gpu->driver->compile_and_load)
        job->function = gpu->driver->compile_and_load(gpu->queue, &job->source, &job->binary, &job->bytes);
    else
        job->binary = gpu->driver->compile(gpu->queue, &job->source, &job->bytes);
}

static void store(weft_gpu_task *task) {
    const weft_gpu_job *job = (weft_gpu_job *)task;
    if (job->binary)
        job->gpu->host->cache_store(job->gpu->host, job->source.text, job->binary, job->bytes);
}

weft_gpu_job *weft_gpu_make_job(weft_gpu *gpu, const weft_gpu_source *source) {
    weft_gpu_job *job = calloc(1, sizeof *job);
    if (!job) {
        free((char *)source->text);
        return NULL;
    }
    job->task.run = compile;
    job->task.deliver = store;
    job->gpu = gpu;
    job->source = *source;
    job->binary = gpu->host->cache_load(gpu->host, source->text, &job->bytes);
    job->task.state = job->binary ? WEFT_GPU_TASK_DELIVERED : WEFT_GPU_TASK_IDLE;
    return job;
}

static void destroy(weft_gpu_job *job) {
    if (job->function)
        job->gpu->driver->unload(job->gpu->queue, job->function);
    free(job->binary);
    free((char *)job->source.text);
    free(job);
}

/* Stores what the threads have finished, and frees it if it was dropped. */
static void collect(weft_gpu *gpu) {
    for (weft_gpu_job **link = &gpu->jobs, *job = NULL; (job = *link);) {
        job->is_listed = !weft_gpu_deliver_task(&job->task);
        if (job->is_listed) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        if (job->is_dropped)
            destroy(job);
    }
}

bool weft_gpu_job_is_done(const weft_gpu_job *job) { return job->task.state >= WEFT_GPU_TASK_DONE; }

bool weft_gpu_queue_job(weft_gpu_job *job) {
    weft_gpu *gpu = job->gpu;
    if (!weft_gpu_has_threads(gpu) || !weft_gpu_queue_task(&job->task))
        return false;
    job->is_awaited |= !gpu->is_looking_ahead;
    if (!job->is_listed) {
        job->is_listed = true;
        job->next = gpu->jobs;
        gpu->jobs = job;
    }
    return true;
}

weft_status weft_gpu_finish_job(weft_gpu_job *job, weft_gpu_function **function) {
    weft_gpu *gpu = job->gpu;
    weft_gpu_withdraw_task(&job->task, true);
    collect(gpu);
    *function = job->function;
    job->function = NULL;
    if (!*function && job->binary)
        *function = gpu->driver->load(gpu->queue, &job->source, job->binary, job->bytes);
    return *function ? WEFT_OK : weft_gpu_build_now(gpu, &job->source, true, function);
}

void weft_gpu_drop_job(weft_gpu_job *job) {
    weft_gpu_withdraw_task(&job->task, false);
    job->is_dropped = true;
    if (job->is_listed)
        collect(job->gpu);
    else
        destroy(job);
}

void weft_gpu_end_lookahead(weft_gpu *gpu) {
    for (weft_gpu_job *job = gpu->jobs; job; job = job->next)
        if (!job->is_awaited)
            weft_gpu_withdraw_task(&job->task, false);
    collect(gpu);
}

void weft_gpu_note_wait(weft_gpu *gpu) {
    gpu->wait_count++;
    collect(gpu);
}

void weft_gpu_close_jobs(weft_gpu *gpu) {
    for (weft_gpu_job *job = gpu->jobs; job; job = job->next)
        weft_gpu_withdraw_task(&job->task, true);
    collect(gpu);
}
