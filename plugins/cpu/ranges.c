/* A caller's function, over ranges on the queue's threads. */
#include "plugins/cpu/cpu.h"

/* Enough that threads which fall behind are made up for. */
enum { TASKS_FOR_EACH_THREAD = 8 };

typedef struct job {
    int64_t count, length;
    weft_range_function *function;
    void *context;
} job;

static void run_range(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    int64_t begin = task * work->length;
    work->function(begin, work->count - begin > work->length ? begin + work->length : work->count, work->context);
}

void cpu_parallel_for(weft_queue *queue, int64_t count, int64_t grain, weft_range_function *function, void *context) {
    int64_t even = (count - 1) / (queue->threads * TASKS_FOR_EACH_THREAD) + 1;
    job work = {count, even > grain ? even : grain, function, context};
    cpu_pool_run(queue->pool, (count - 1) / work.length + 1, run_range, &work);
}
