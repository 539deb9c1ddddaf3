/* A launch: its schedule, a frame for each thread, and its one or two passes over the pool. A batch is several
 * launches, which are all planned before the first of them runs. */
#include "plugins/cpu/frame.h"
#include <stdlib.h>
#include <string.h>

static size_t whole_lines(size_t bytes) { return (bytes + WEFT_LINE_BYTES - 1) / WEFT_LINE_BYTES * WEFT_LINE_BYTES; }

/* Lays a frame's arrays out from `memory` on, and gives their size. */
static size_t lay_out(const cpu_job *job, cpu_frame *frame, char *memory) {
    size_t scalars = whole_lines((size_t)(job->kernel->lane_bytes * (job->schedule.block + CPU_STAGGER)));
    size_t scratch = scalars + (size_t)job->kernel->scalar_bytes * CPU_CHUNK;
    size_t streams = scratch + job->schedule.scratch_bytes;
    size_t values = streams + sizeof(cpu_stream[CPU_JAM][CPU_STREAMS]);
    size_t totals = values + (size_t)job->kernel->outline->instruction_count * sizeof(cpu_block);
    size_t chunk_offsets = totals + (size_t)job->kernel->total_count * sizeof(cpu_total);
    size_t flags =
        chunk_offsets +
        (job->schedule.strided_loads
             ? (size_t)(job->kernel->outline->operand_count * (job->schedule.block / CPU_CHUNK)) * sizeof(ptrdiff_t)
             : 0);
    if (frame) {
        frame->registers = memory;
        frame->scalars = memory + scalars;
        frame->scratch = memory + scratch;
        frame->streams = (void *)(memory + streams);
        frame->values = (cpu_block *)(memory + values);
        frame->totals = (cpu_total *)(memory + totals);
        frame->chunk_offsets = (ptrdiff_t *)(memory + chunk_offsets);
        frame->is_cached = (bool *)(memory + flags);
    }
    return whole_lines(flags + (size_t)job->schedule.cache_slots) + WEFT_LINE_BYTES;
}

static void run_task(void *context, int64_t task, int worker) {
    cpu_job *job = context;
    if (worker == 0 && task > 0)
        cpu_poll_interrupt(&job->watch);
    if (cpu_is_abandoned(&job->watch))
        return;
    if (job->is_direct) {
        int64_t extent = job->launch->extents[0], ranges = job->schedule.ranges;
        cpu_run_direct(&job->direct, job->kernel, job->launch, cpu_share(extent, ranges, task),
                       cpu_share(extent, ranges, task + 1));
        if (job->schedule.streams)
            job->simd->fence();
        return;
    }
    int64_t tiles = job->schedule.loops[0].tiles, ranges = job->schedule.ranges,
            range = ranges == 1 ? 0 : task % ranges;
    cpu_frame frame;
    frame.job = job;
    frame.worker = worker;
    frame.tiles_run = 0;
    frame.deferred_rounds = 0;
    frame.part = ranges == 1 ? task : task / ranges;
    lay_out(job, &frame, job->frames + (size_t)worker * job->frame_bytes);
    if (job->schedule.repeats)
        memset(frame.repeated, -1, (size_t)job->kernel->outline->operand_count * sizeof *frame.repeated);
    cpu_interpret(&frame, cpu_share(tiles, ranges, range), cpu_share(tiles, ranges, range + 1));
    if (job->schedule.streams)
        job->simd->fence();
}

weft_status cpu_reserve_workspace(weft_queue *queue, size_t bytes) {
    if (bytes <= queue->workspace_bytes)
        return WEFT_OK;
    /* Much of it may never be used, and calloc leaves such pages untouched. */
    char *block = calloc(1, bytes + WEFT_LINE_BYTES);
    if (!block)
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "out of host memory for %zu bytes of registers",
                                 bytes);
    free(queue->workspace_block);
    queue->workspace_block = block;
    queue->workspace = block + -(uintptr_t)block % WEFT_LINE_BYTES;
    queue->workspace_bytes = bytes;
    return WEFT_OK;
}

void cpu_begin_job(cpu_job *job, const weft_queue *queue, const weft_executable *kernel, const weft_launch *launch) {
    job->kernel = kernel;
    job->launch = launch;
    job->simd = queue->simd;
    job->pass = CPU_WHOLE;
    job->watch.host = queue->host;
    atomic_init(&job->watch.is_abandoned, false);
}

weft_status cpu_reserve_frames(weft_queue *queue, cpu_job *job) {
    const cpu_schedule *schedule = &job->schedule;
    job->frame_bytes = lay_out(job, NULL, NULL);
    return cpu_reserve_workspace(queue, job->frame_bytes *
                                            (size_t)(schedule->ranges * schedule->parts > 1 ? queue->threads : 1));
}

/* Schedules a launch and takes all the memory that it needs. */
static weft_status plan_job(weft_queue *queue, const weft_executable *kernel, const weft_launch *launch, cpu_job *job) {
    if (launch->axis_count > WEFT_OUTLINE_AXES)
        return WEFT_ERROR_UNSUPPORTED;
    cpu_begin_job(job, queue, kernel, launch);
    cpu_schedule *schedule = &job->schedule;
    job->is_direct = cpu_plan_ranges(schedule, kernel, launch, queue->threads) &&
                     cpu_plan_direct(&job->direct, queue->simd, kernel, launch, schedule->streams);
    if (job->is_direct)
        return WEFT_OK;
    cpu_plan(schedule, kernel, launch, queue->threads);
    weft_status status = cpu_reserve_frames(queue, job);
    if (status != WEFT_OK || schedule->parts == 1)
        return status;
    weft_buffer *partials = NULL;
    job->first_cell = 0;
    job->part_cells = schedule->lanes_on_rows ? schedule->block : 1;
    job->partial_cells = schedule->loops[0].tiles * schedule->parts * job->part_cells;
    int cell_bytes = weft_partial_bytes(kernel->outline, kernel->outline->instruction_count);
    status = queue->host->scratch(queue->host, (size_t)(job->partial_cells * cell_bytes), &partials);
    if (status == WEFT_OK)
        job->partials = partials->data;
    return status;
}

weft_status cpu_run_pass(weft_queue *queue, cpu_job *job, cpu_pass pass, int64_t tasks) {
    job->frames = queue->workspace;
    job->pass = pass;
    return cpu_run_watched(queue, &job->watch, tasks, run_task);
}

static weft_status run_job(weft_queue *queue, cpu_job *job) {
    cpu_schedule *schedule = &job->schedule;
    if (schedule->parts == 1)
        return cpu_run_pass(queue, job, CPU_WHOLE, schedule->ranges);
    weft_status status = cpu_run_pass(queue, job, CPU_PARTIAL, schedule->ranges * schedule->parts);
    schedule->ranges = schedule->lanes_on_rows ? schedule->loops[0].tiles : 1;
    return status == WEFT_OK ? cpu_run_pass(queue, job, CPU_FINAL, schedule->ranges) : status;
}

__attribute__((noinline)) static weft_status run_launch(weft_queue *queue, const weft_executable *kernel,
                                                        const weft_launch *launch) {
    cpu_job job;
    weft_status status = plan_job(queue, kernel, launch, &job);
    return status == WEFT_OK ? run_job(queue, &job) : status;
}

weft_status cpu_run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    int64_t rows = cpu_rows_to_stack(kernel, launch);
    return rows ? cpu_run_stacked(queue, kernel, launch, rows) : run_launch(queue, kernel, launch);
}

/* A part of a launch has operands and seams of its own, which come first in the thread's memory. */
static size_t part_operand_bytes(const weft_executable *kernel) {
    return whole_lines((size_t)kernel->outline->operand_count *
                       (sizeof(weft_operand) + CPU_MOST_SEAMS * sizeof(weft_seam)));
}

size_t cpu_most_frame_bytes(const weft_executable *kernel) {
    cpu_job job;
    job.kernel = kernel;
    job.schedule.block = CPU_LONGEST_BLOCK;
    job.schedule.strided_loads = true;
    job.schedule.cache_slots = 0;
    /* Without inner loops, a load keeps at most one block. */
    job.schedule.scratch_bytes = 0;
    for (int i = 0; i < kernel->outline->operand_count; i++)
        job.schedule.scratch_bytes +=
            (size_t)CPU_LONGEST_BLOCK * kernel->operations[kernel->outline->accesses[i]].bytes;
    return part_operand_bytes(kernel) + lay_out(&job, NULL, NULL);
}

void cpu_run_reserved(weft_queue *queue, const weft_executable *kernel, const weft_launch *launch) {
    cpu_job job;
    if (plan_job(queue, kernel, launch, &job) == WEFT_OK) {
        job.watch.host = NULL;
        run_job(queue, &job);
    }
}

cpu_parts cpu_plan_parts(const weft_queue *queue, const weft_executable *kernel, const weft_launch *launch) {
    cpu_parts plan = {.kernel = kernel};
    plan.is_direct = cpu_plan_direct(&plan.direct, queue->simd, kernel, launch, false);
    return plan;
}

/* Kept apart so that a direct part does not carry its job on the stack. */
__attribute__((noinline)) static void interpret_part(const weft_queue *queue, const weft_executable *kernel,
                                                     const weft_launch *launch, int64_t first, int64_t end,
                                                     char *frame) {
    weft_operand *operands = (weft_operand *)frame;
    weft_seam(*seams)[CPU_MOST_SEAMS] = (void *)(operands + kernel->outline->operand_count);
    int64_t extents[WEFT_OUTLINE_AXES];
    memcpy(extents, launch->extents, launch->axis_count * sizeof *extents);
    extents[0] = end - first;
    for (int i = 0; i < kernel->outline->operand_count; i++) {
        const weft_operand *whole = &launch->operands[i];
        weft_operand *part = &operands[i];
        *part = (weft_operand){
            whole->buffer, whole->offset + first * whole->strides[0], whole->strides, whole->length, 0, seams[i]};
        for (const weft_seam *seam = whole->seams; seam < whole->seams + whole->seam_count; seam++) {
            if (seam->axis != 0)
                seams[i][part->seam_count++] = *seam;
            else if (seam->from <= first)
                part->offset += seam->jump;
            else if (seam->from < end)
                seams[i][part->seam_count++] = (weft_seam){0, seam->from - first, seam->jump};
        }
    }
    weft_launch part = *launch;
    part.extents = extents;
    part.operands = operands;
    cpu_job job;
    cpu_begin_job(&job, queue, kernel, &part);
    job.is_direct = false;
    job.watch.host = NULL;
    job.frames = frame + part_operand_bytes(kernel);
    job.frame_bytes = 0;
    cpu_plan(&job.schedule, kernel, &part, 1);
    job.schedule.streams = false;
    run_task(&job, 0, 0);
}

void cpu_run_part(const weft_queue *queue, const cpu_parts *plan, const weft_launch *launch, int64_t first, int64_t end,
                  char *frame) {
    if (plan->is_direct)
        cpu_run_direct(&plan->direct, plan->kernel, launch, first, end);
    else
        interpret_part(queue, plan->kernel, launch, first, end, frame);
}

weft_status cpu_run_batch(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                          const weft_launch *const *launches) {
    if (count > WEFT_MAX_BATCH)
        return WEFT_ERROR_UNSUPPORTED;
    if (!queue->batch_jobs && !(queue->batch_jobs = malloc(WEFT_MAX_BATCH * sizeof *queue->batch_jobs)))
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "out of host memory for a batch of launches");
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; status == WEFT_OK && i < count; i++)
        status = plan_job(queue, kernels[i], launches[i], &queue->batch_jobs[i]);
    for (uint32_t i = 0; status == WEFT_OK && i < count; i++)
        status = run_job(queue, &queue->batch_jobs[i]);
    return status;
}
