/* The CPU plugin's queue and buffers. Work is done by the time the call that queues it returns. */
#ifndef WEFT_CPU_CPU_H
#define WEFT_CPU_CPU_H

#include "platform/processor.h"
#include "plugins/cpu/pool.h"
#include "plugins/kit/state.h"
#include <weft/plugin_native.h>

struct weft_buffer {
    char *data;
    size_t readable; /* bytes that may be read; the plugin's own buffers have slack past their last element */
    void *block;     /* what to free; NULL for a caller's memory */
};

struct weft_queue {
    const weft_host *host;
    const struct cpu_simd *simd;
    int threads;
    unsigned allocations;
    bool chains; /* may make machine code */
    cpu_pool *pool;
    char *workspace;       /* for the registers and panels of all threads */
    void *workspace_block; /* what to free */
    size_t workspace_bytes;
    struct cpu_job *batch_jobs; /* WEFT_MAX_BATCH of them, too large for the stack; made on first use */
    struct cpu_small_steps {
        const weft_sequence *sequence;
        size_t frame_bytes;
    } small_steps; /* what a worker runs after cpu_start_sequence has returned */
    weft_state states[WEFT_FAMILY_COUNT];
};

/* Makes the queue's workspace at least so large. What it held is lost. */
weft_status cpu_reserve_workspace(weft_queue *queue, size_t bytes);

weft_status cpu_prepare(weft_queue *queue, const weft_program *program, weft_executable **kernel);
weft_status cpu_run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch);
weft_status cpu_run_batch(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                          const weft_launch *const *launches);
weft_status cpu_run_sequence(weft_queue *queue, const weft_sequence *sequence);
weft_status cpu_start_sequence(weft_queue *queue, const weft_sequence *sequence);
void cpu_discard(weft_queue *queue, weft_executable *kernel);
weft_status cpu_call(weft_queue *queue, const weft_call *call);
bool cpu_supports(weft_queue *queue, const weft_call *call);
void cpu_parallel_for(weft_queue *queue, int64_t count, int64_t grain, weft_range_function *function, void *context);

#endif
