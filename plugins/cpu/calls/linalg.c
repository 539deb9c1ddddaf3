#include "plugins/cpu/calls/linalg.h"

#include <inttypes.h>

enum {
    /* Matrices with less work than this each go to one thread; larger ones get the library's threads, in turn. */
    SHARED_WORK = 1 << 21,
    /* What it costs to begin on a matrix, counted as work. */
    LAPACK_OVERHEAD = 1024,
    OWN_OVERHEAD = 16
};

typedef struct job {
    cpu_matrices of;
    const cpu_routine *routine;
    int64_t count, in_task;
    cpu_workspace room;
    size_t offsets[ROOM_COUNT + 1]; /* within one thread's memory; the last is its size */
    char *memory;
} job;

static void run_task(void *context, int64_t task, int worker) {
    const job *work = context;
    cpu_workspace room = work->room;
    for (int i = 0; work->memory && i < ROOM_COUNT; i++)
        room.at[i] = work->memory + (size_t)worker * work->offsets[ROOM_COUNT] + work->offsets[i];
    int64_t end = weft_least((task + 1) * work->in_task, work->count);
    for (int64_t matrix = task * work->in_task; matrix < end; matrix++)
        work->routine->run(&work->of, matrix, &room);
}

static weft_status find_memory(weft_queue *queue, job *work, int threads) {
    if (!work->routine->measure)
        return WEFT_OK;
    work->routine->measure(&work->of, &work->room);
    size_t real_bytes = weft_dtypes[weft_part_dtype(work->of.call->inputs[0].dtype)].bytes;
    for (int i = 0; i < ROOM_COUNT; i++) {
        if (i >= ROOM_WORK && work->room.counts[i] > INT32_MAX)
            return queue->host->fail(queue->host, WEFT_ERROR_LIMIT,
                                     "a %d x %d matrix needs %" PRId64 " elements of workspace; LAPACK can count %d",
                                     work->of.rows, work->of.columns, work->room.counts[i], INT32_MAX);
        size_t each = i == ROOM_INTEGERS ? sizeof(int) : i == ROOM_REALS ? real_bytes : work->of.bytes;
        work->offsets[i + 1] =
            work->offsets[i] + ((size_t)work->room.counts[i] * each / WEFT_LINE_BYTES + 1) * WEFT_LINE_BYTES;
    }
    return cpu_call_scratch(queue, threads, work->offsets[ROOM_COUNT], &work->memory);
}

/* Roughly how many operations one matrix takes. */
static double work_of(const cpu_matrices *of) {
    double depth = of->call->op == WEFT_CALL_LU_SOLVE ? (double)of->call->inputs[2].extents[1]
                                                      : (double)weft_least(of->rows, of->columns);
    return (double)of->rows * of->columns * depth;
}

static int64_t count_tasks(const job *work) { return weft_divide_up(work->count, work->in_task); }

static weft_status run_in_lapack(weft_queue *queue, job *work) {
    double each = work_of(&work->of);
    work->in_task = each < SHARED_WORK ? 1 + (int64_t)(CPU_CALL_GRAIN / (each + LAPACK_OVERHEAD)) : work->count;
    cpu_visit visit;
    weft_status status =
        cpu_library_enter(queue, work->of.library, (int)weft_least(count_tasks(work), queue->threads), &visit);
    if (status != WEFT_OK)
        return status;
    work->in_task = weft_most(work->in_task, weft_divide_up(work->count, cpu_library_most_tasks(&visit)));
    status = find_memory(queue, work, count_tasks(work) > 1 ? queue->threads : 1);
    if (status == WEFT_OK && each >= SHARED_WORK)
        cpu_library_use_threads(&visit, each);
    if (status == WEFT_OK)
        cpu_library_run(&visit, count_tasks(work), run_task, work);
    cpu_library_leave(&visit);
    return status;
}

weft_status cpu_linalg(weft_queue *queue, const weft_call *call) {
    const weft_view *stack = &call->inputs[0];
    job work = {.of = {.call = call,
                       .rows = (int)stack->extents[2],
                       .columns = (int)stack->extents[1],
                       .type = (int)stack->dtype - WEFT_F32,
                       .bytes = weft_dtypes[stack->dtype].bytes},
                .count = stack->extents[0]};
    work.routine = cpu_small_routine(&work.of);
    if (!work.routine) {
        weft_status status = cpu_lapack_routine(queue, &work.of, &work.routine);
        return status == WEFT_OK ? run_in_lapack(queue, &work) : status;
    }
    work.in_task = 1 + (int64_t)(CPU_CALL_GRAIN / (work_of(&work.of) + OWN_OVERHEAD));
    cpu_pool_run(queue->pool, count_tasks(&work), run_task, &work);
    return WEFT_OK;
}
