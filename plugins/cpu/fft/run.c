/* Running a plan on the queue's threads. How the work is divided never changes a result. */
#include "plugins/cpu/fft/plan.h"

/* About how many elements of a sweep are worth a task. */
enum { SWEEP_GRAIN = 1 << 13 };

static char *room(cpu_fft_job *job, cpu_fft_room which, int64_t elements) {
    if (job->status == WEFT_OK && job->room_elements[which] < elements) {
        job->status = cpu_call_scratch(job->queue, elements, (size_t)job->element_bytes, &job->rooms[which]);
        job->room_elements[which] = elements;
    }
    return job->rooms[which];
}

static cpu_fft_slabs spare_slabs(cpu_fft_job *job, cpu_fft_room which, int64_t outer, int64_t slab_elements) {
    return (cpu_fft_slabs){room(job, which, outer * slab_elements), slab_elements * job->element_bytes};
}

typedef struct sweeping {
    const cpu_fft_loops *loops;
    const cpu_fft_sweep *sweep;
    int64_t lines, task_lines;
    cpu_fft_slabs buffers;
} sweeping;

static void sweep_task(void *context, int64_t task, int worker) {
    const sweeping *work = context;
    int64_t end = weft_least((task + 1) * work->task_lines, work->lines);
    for (int64_t first = task * work->task_lines; first < end; first += work->loops->lanes)
        work->loops->tile(work->sweep, first, work->buffers.data + worker * work->buffers.pitch);
}

static void run_sweep(cpu_fft_job *job, const cpu_fft_sweep *sweep) {
    int64_t lanes = job->loops->lanes, tile = sweep->stages->length * lanes;
    int64_t lines = sweep->extents[0] * sweep->extents[1] * sweep->extents[2];
    /* Neighbouring tiles may share cache lines, so one thread takes several where there are enough. */
    int64_t tiles =
        weft_most(weft_divide_up(SWEEP_GRAIN, tile), weft_least(8, lines / lanes / (4 * job->queue->threads)));
    /* Each buffer starts on a cache line. */
    int64_t buffer = weft_divide_up(2 * tile, 8) * 8;
    sweeping work = {job->loops, sweep, lines, tiles * lanes,
                     spare_slabs(job, CPU_FFT_ROOM_TILES, job->queue->threads, buffer)};
    if (job->status == WEFT_OK)
        cpu_pool_run(job->queue->pool, weft_divide_up(lines, work.task_lines), sweep_task, &work);
}

typedef struct passing {
    cpu_fft_steps *steps;
    cpu_fft_pass pass;
    cpu_fft_slabs in, out;
    int64_t rows, width, task_rows, row_tasks;
} passing;

static void pass_task(void *context, int64_t task, int worker) {
    (void)worker;
    const passing *work = context;
    int64_t row = task / work->row_tasks * work->task_rows, first = task % work->row_tasks * CPU_CALL_GRAIN;
    for (int64_t end = weft_least(row + work->task_rows, work->rows); row < end; row++)
        work->steps(&work->pass, work->in.data + row * work->in.pitch, work->out.data + row * work->out.pitch, first,
                    weft_least(first + CPU_CALL_GRAIN, work->width));
}

static void run_pass(cpu_fft_job *job, cpu_fft_steps *steps, cpu_fft_pass pass, cpu_fft_slabs in, cpu_fft_slabs out,
                     int64_t rows, int64_t width) {
    passing work = {steps,
                    pass,
                    in,
                    out,
                    rows,
                    width,
                    weft_divide_up(CPU_CALL_GRAIN, width),
                    weft_divide_up(width, CPU_CALL_GRAIN)};
    if (job->status == WEFT_OK)
        cpu_pool_run(job->queue->pool, weft_divide_up(rows, work.task_rows) * work.row_tasks, pass_task, &work);
}

/* The lines of slabs (_, _, inner) that lie `across` slices apart and go `along` slices at a time. */
static cpu_fft_lines lines_of(const cpu_fft_job *job, cpu_fft_slabs slabs, int64_t inner, int64_t across,
                              int64_t along) {
    return (cpu_fft_lines){slabs.data, {slabs.pitch / job->element_bytes, across * inner, 1}, along * inner};
}

/* The first sweep writes its columns as rows, so that the second leaves the terms in order. */
static void run_split(cpu_fft_job *job, const cpu_fft_plan *plan, cpu_fft_slabs in, cpu_fft_slabs out, int64_t outer,
                      int64_t inner, bool inverse) {
    int64_t height = plan->stages[0].length, width = plan->stages[1].length;
    cpu_fft_slabs between =
        in.data == out.data ? spare_slabs(job, CPU_FFT_ROOM_SPLIT, outer, plan->length * inner) : out;
    run_sweep(job, &(cpu_fft_sweep){.stages = &plan->stages[0],
                                    .extents = {outer, width, inner},
                                    .in = lines_of(job, in, inner, 1, width),
                                    .out = lines_of(job, between, inner, height, 1),
                                    .inverse = inverse,
                                    .twiddles = &plan->twiddles});
    run_sweep(job, &(cpu_fft_sweep){.stages = &plan->stages[1],
                                    .extents = {outer, height, inner},
                                    .in = lines_of(job, between, inner, 1, height),
                                    .out = lines_of(job, out, inner, 1, height),
                                    .inverse = inverse});
}

/* The chirp is even, so the spectrum of its conjugate, which the inverse needs, is the conjugate of its spectrum. */
static void run_bluestein(cpu_fft_job *job, const cpu_fft_plan *plan, cpu_fft_slabs in, cpu_fft_slabs out,
                          int64_t outer, int64_t inner, bool inverse) {
    int64_t padded = plan->below->length;
    cpu_fft_slabs spare = spare_slabs(job, CPU_FFT_ROOM_BLUESTEIN, outer, padded * inner);
    cpu_fft_pass chirp = {plan->length, inner, plan->table, inverse}, filter = {padded, inner, plan->spectrum, inverse};
    run_pass(job, job->loops->modulate, chirp, in, spare, outer, padded * inner);
    cpu_fft_run(job, plan->below, spare, spare, outer, inner, false);
    run_pass(job, job->loops->modulate, filter, spare, spare, outer, padded * inner);
    cpu_fft_run(job, plan->below, spare, spare, outer, inner, true);
    run_pass(job, job->loops->modulate, chirp, spare, out, outer, plan->length * inner);
}

static void run_real(cpu_fft_job *job, const cpu_fft_plan *plan, cpu_fft_slabs in, cpu_fft_slabs out, int64_t rows,
                     bool inverse) {
    int64_t length = plan->length;
    cpu_fft_pass pass = {length, 1, plan->table, inverse};
    if (plan->method == CPU_FFT_REAL_ODD) {
        cpu_fft_slabs spare = spare_slabs(job, CPU_FFT_ROOM_REAL, rows, length);
        run_pass(job, job->loops->widen, pass, in, spare, rows, length);
        cpu_fft_run(job, plan->below, spare, spare, rows, 1, inverse);
        run_pass(job, job->loops->narrow, pass, spare, out, rows, inverse ? length : length / 2 + 1);
    } else if (inverse) {
        run_pass(job, job->loops->split_real, pass, in, out, rows, length / 4 + 1);
        cpu_fft_run(job, plan->below, out, out, rows, 1, true);
    } else {
        cpu_fft_run(job, plan->below, in, out, rows, 1, false);
        run_pass(job, job->loops->split_real, pass, out, out, rows, length / 4 + 1);
    }
}

void cpu_fft_run(cpu_fft_job *job, const cpu_fft_plan *plan, cpu_fft_slabs in, cpu_fft_slabs out, int64_t outer,
                 int64_t inner, bool inverse) {
    switch (plan->method) {
    case CPU_FFT_DIRECT:
        run_sweep(job, &(cpu_fft_sweep){.stages = &plan->stages[0],
                                        .extents = {outer, 1, inner},
                                        .in = lines_of(job, in, inner, 0, 1),
                                        .out = lines_of(job, out, inner, 0, 1),
                                        .inverse = inverse});
        break;
    case CPU_FFT_SPLIT: run_split(job, plan, in, out, outer, inner, inverse); break;
    case CPU_FFT_BLUESTEIN: run_bluestein(job, plan, in, out, outer, inner, inverse); break;
    default: run_real(job, plan, in, out, outer, inverse); break;
    }
}
