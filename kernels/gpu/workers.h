/* The threads that compile for all of a plugin's queues, and how they keep out of the way of an exit or a fork.
 *
 * A compiler takes itself apart when the process exits, and a forked child would inherit it halfway through its work.
 * So both wait for the tasks that are running, and let no other begin. */
#ifndef WEFT_KERNELS_GPU_WORKERS_H
#define WEFT_KERNELS_GPU_WORKERS_H

#include <stdatomic.h>
#include <stdbool.h>

typedef enum weft_gpu_task_state {
    WEFT_GPU_TASK_IDLE,
    WEFT_GPU_TASK_QUEUED,
    WEFT_GPU_TASK_RUNNING,
    WEFT_GPU_TASK_DONE,
    WEFT_GPU_TASK_DELIVERING,
    WEFT_GPU_TASK_DELIVERED
} weft_gpu_task_state;

/* It may be freed while it is idle or delivered. */
typedef struct weft_gpu_task {
    struct weft_gpu_task *next;
    _Atomic weft_gpu_task_state state;
    void (*run)(struct weft_gpu_task *task); /* on a worker */
    /* Once after that, in weft_gpu_deliver_task or when the process exits. */
    void (*deliver)(struct weft_gpu_task *task);
} weft_gpu_task;

/* Queues an idle task, unless too many are waiting or no thread can start. Returns whether it is queued or running. */
bool weft_gpu_queue_task(weft_gpu_task *task);

/* Makes a queued task idle again. With `waits`, it also waits for one that another thread is working on. */
void weft_gpu_withdraw_task(weft_gpu_task *task, bool waits);

/* Delivers a task that is done. Returns whether it is now idle or delivered. */
bool weft_gpu_deliver_task(weft_gpu_task *task);

#endif
