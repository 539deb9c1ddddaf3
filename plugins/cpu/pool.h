/* The threads of one queue. */
#ifndef WEFT_CPU_POOL_H
#define WEFT_CPU_POOL_H

#include <stdint.h>

typedef struct cpu_pool cpu_pool;

/* A pool of `threads`, the caller's among them. The others start when they are first needed, in a forked child too.
 * NULL if memory is short. */
cpu_pool *cpu_pool_create(int threads);
void cpu_pool_destroy(cpu_pool *pool);

/* Runs tasks 0 to count - 1 in any order and waits for them. `worker`, below the number of threads, is not shared by
 * two tasks at a time. A single task runs on the caller's thread at no cost; more cost about a microsecond. */
typedef void cpu_task(void *context, int64_t task, int worker);
void cpu_pool_run(cpu_pool *pool, int64_t count, cpu_task *task, void *context);

/* The same. While the caller's thread only waits for the others, it calls `watch` now and then. */
void cpu_pool_run_watched(cpu_pool *pool, int64_t count, cpu_task *task, void (*watch)(void *context), void *context);

/* Has a worker call `function`, which may run tasks on the pool, and returns at once. Until cpu_pool_join, the caller
 * must not use the pool. */
void cpu_pool_delegate(cpu_pool *pool, void (*function)(void *context), void *context);

/* Waits for the delegated function, if there is one, and helps with its tasks. If no worker has begun it, calls it. */
void cpu_pool_join(cpu_pool *pool);

#endif
