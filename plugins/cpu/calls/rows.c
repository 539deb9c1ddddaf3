/* Calls that compute each row of their output by itself: recurrences and sparse products. */
#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/calls.h"

#include <string.h>

static inline int64_t index_at(const void *indices, int64_t i, bool wide) {
    return wide ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
}

#define T f32
#include "plugins/cpu/calls/rows_template.h"
#define T f64
#include "plugins/cpu/calls/rows_template.h" /* NOLINT(readability-duplicate-include) */
#define T c64
#include "plugins/cpu/calls/rows_template.h" /* NOLINT(readability-duplicate-include) */
#define T c128
#include "plugins/cpu/calls/rows_template.h" /* NOLINT(readability-duplicate-include) */

typedef void row_loop(const weft_call *call, int64_t row, int64_t end);

typedef struct job {
    const weft_call *call;
    row_loop *loop;
    int64_t rows; /* of a task */
} job;

static void run_task(void *context, int64_t task, int worker) {
    (void)worker;
    const job *work = context;
    work->loop(work->call, task * work->rows, weft_least((task + 1) * work->rows, work->call->outputs->extents[0]));
}

/* `loops` are for f32, f64, c64 and c128. */
static weft_status run_rows(weft_queue *queue, const weft_call *call, row_loop *const *loops, int64_t row_cost) {
    job work = {call, loops[call->outputs->dtype - WEFT_F32], CPU_CALL_GRAIN / row_cost + 1};
    cpu_pool_run(queue->pool, weft_divide_up(call->outputs->extents[0], work.rows), run_task, &work);
    return WEFT_OK;
}

weft_status cpu_recurrence(weft_queue *queue, const weft_call *call) {
    static row_loop *const loops[] = {recur_f32, recur_f64, recur_c64, recur_c128};
    return run_rows(queue, call, loops, call->outputs->extents[1]);
}

weft_status cpu_sparse_product(weft_queue *queue, const weft_call *call) {
    static row_loop *const loops[] = {multiply_f32, multiply_f64, multiply_c64, multiply_c128};
    const int64_t *shape = call->outputs->extents;
    return run_rows(queue, call, loops, (call->inputs[2].extents[0] / shape[0] + 1) * shape[1]);
}
