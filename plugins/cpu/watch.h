/* Lets the program interrupt work that the queue's threads share. */
#ifndef WEFT_CPU_WATCH_H
#define WEFT_CPU_WATCH_H

#include "plugins/cpu/cpu.h"
#include <stdatomic.h>

typedef struct cpu_watch {
    const weft_host *host; /* NULL if the work cannot be interrupted */
    atomic_bool is_abandoned;
} cpu_watch;

/* Asks the host whether to abandon the work. Only the thread that called the plugin may, which is worker 0. */
static inline void cpu_poll_interrupt(void *context) {
    cpu_watch *watch = context;
    const weft_host *host = watch->host;
    if (host && host->header.size > offsetof(weft_host, is_interrupted) && !watch->is_abandoned &&
        host->is_interrupted(host))
        watch->is_abandoned = true;
}

static inline bool cpu_is_abandoned(const cpu_watch *watch) {
    return atomic_load_explicit(&watch->is_abandoned, memory_order_relaxed);
}

/* For a task to ask now and then. */
static inline bool cpu_goes_on(cpu_watch *watch, int worker) {
    if (worker == 0)
        cpu_poll_interrupt(watch);
    return !cpu_is_abandoned(watch);
}

/* As cpu_pool_run, where `watch` is the first member of the tasks' context. */
static inline weft_status cpu_run_watched(weft_queue *queue, cpu_watch *watch, int64_t count, cpu_task *task) {
    cpu_pool_run_watched(queue->pool, count, task, cpu_poll_interrupt, watch);
    return cpu_is_abandoned(watch) ? WEFT_ERROR_INTERRUPTED : WEFT_OK;
}

#endif
