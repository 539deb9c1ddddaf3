/* The way into a BLAS or LAPACK. Every call to one is made during a visit:
 *
 *     cpu_visit visit;
 *     if (cpu_library_enter(queue, library, callers, &visit) == WEFT_OK) {
 *         cpu_library_run(&visit, tasks, task, context);
 *         cpu_library_leave(&visit);
 *     }
 *
 * A visit waits until the library can take another caller, and an exit or a fork waits for the visits. */
#ifndef WEFT_CPU_LIBRARY_H
#define WEFT_CPU_LIBRARY_H

#include "plugins/cpu/cpu.h"
#include "plugins/kit/vendor.h"

/* One for each library in the process, whatever names lead to it. */
typedef struct cpu_library cpu_library;

/* A queue's link to one. Starts zeroed. */
typedef struct cpu_library_link {
    weft_library file;
    cpu_library *library;
} cpu_library_link;

/* Installs the handlers for exit and fork, as a queue opens. At the first load it would be too late for a fork that has
 * already begun. */
void cpu_library_guard_process(void);

/* weft_vendor_load, which also sets link->library. */
weft_status cpu_library_load(weft_queue *queue, const weft_vendor *vendor, cpu_library_link *link, void *table);

typedef struct cpu_visit {
    weft_queue *queue;
    cpu_library *library;
    int callers; /* how many of the queue's threads may be inside at once */
    int threads; /* how many threads the library may use for a call; 0 until that is settled */
    bool held;   /* its count has been lowered to that */
} cpu_visit;

/* Asks for up to `callers`. Fails with WEFT_ERROR_MEMORY if there is no room for one, and declines the call if another
 * thread has begun to exit. */
weft_status cpu_library_enter(weft_queue *queue, cpu_library *library, int callers, cpu_visit *visit);

/* Lets the library use its own threads for calls of `work` multiplications each, where that is safe and pays. Without
 * this, a call stays on its caller's thread. Memory that the visit needs must be taken first. */
void cpu_library_use_threads(cpu_visit *visit, double work);

/* The most tasks that cpu_library_run takes. */
int cpu_library_most_tasks(const cpu_visit *visit);

/* cpu_pool_run for tasks that call the library. */
void cpu_library_run(cpu_visit *visit, int64_t count, cpu_task *task, void *context);

void cpu_library_leave(cpu_visit *visit);

/* False for a library whose threads Weft cannot limit. It uses them as it sees fit. */
bool cpu_library_has_thread_count(const cpu_library *library);

#endif
