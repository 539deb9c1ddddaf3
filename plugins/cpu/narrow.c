/* Reductions down the columns of a long, narrow matrix.
 *
 * With one lane for each column, the interpreter would take a round for every row of a few elements. So n rows of c
 * columns are taken as n / g rounds on a block of g x c lanes, and each of the block's g rows gives a partial result.
 * The n % g rows that are left give one each. The usual final pass then combines them all. */
#include "plugins/cpu/frame.h"
#include <stdlib.h>

enum {
    MOST_COLUMNS = 256,
    FEW_COLUMNS = 8, /* shorter rows than this are slow to copy, so they must lie end to end */
    WANTED_LANES = 2048,
    LEAST_ROUNDS = 16,    /* of a part, so that the final pass has a sixteenth of the rows at most */
    MOST_PARTIALS = 8192, /* rows, which one thread combines */
    MOST_ROWS = 256
};

static bool suits(const weft_outline *outline, const weft_launch *launch) {
    bool has_columns = false;
    for (int i = 0; i < outline->operand_count; i++) {
        const weft_operand *operand = &launch->operands[i];
        const int64_t *strides = operand->strides;
        if (operand->seam_count > 0)
            return false;
        if (strides[1] == 0)
            continue;
        bool is_end_to_end = strides[0] == 1 && strides[1] == launch->extents[0];
        if (llabs(strides[0]) > 1 || (launch->extents[0] < FEW_COLUMNS && !is_end_to_end))
            return false;
        has_columns |= strides[0] != 0;
    }
    for (int i = 0; i < outline->instruction_count; i++)
        if (outline->instructions[i].code == WEFT_CODE_REDUCE && weft_fold_is_arg(outline->instructions[i].op))
            return false;
    return has_columns || launch->extents[0] >= FEW_COLUMNS;
}

int64_t cpu_rows_to_stack(const weft_executable *kernel, const weft_launch *launch) {
    const weft_outline *outline = kernel->outline;
    int64_t columns = launch->extents[0];
    if (outline->loop_count != 2 || !outline->splittable || launch->axis_count != 2 || columns == 1 ||
        columns > MOST_COLUMNS || !suits(outline, launch))
        return 0;
    int64_t lanes = weft_least(cpu_longest_block(kernel, launch), WANTED_LANES);
    int64_t rows = weft_least(weft_least(lanes / columns, MOST_ROWS), launch->extents[1] / LEAST_ROUNDS);
    /* The parts store whole chunks, so a block must end with one. */
    int64_t together = CPU_CHUNK >> __builtin_ctzll((uint64_t)columns | CPU_CHUNK);
    rows -= rows % together;
    return rows > 1 ? rows : 0;
}

/* A launch with the axes (rows, columns, rounds), of which the last is its inner loop. */
typedef struct stacked_launch {
    weft_launch launch;
    int64_t extents[3], strides[WEFT_OUTLINE_OPERANDS][3];
    weft_operand operands[WEFT_OUTLINE_OPERANDS];
} stacked_launch;

static void stack(stacked_launch *part, const cpu_job *job, const weft_launch *whole, int64_t first, int64_t rows,
                  int64_t rounds) {
    static const uint32_t first_axis[] = {0, 2, 3};
    part->launch = *whole;
    part->launch.axis_count = 3;
    part->launch.first_axis = first_axis;
    part->launch.extents = part->extents;
    part->launch.operands = part->operands;
    part->extents[0] = rows;
    part->extents[1] = whole->extents[0];
    part->extents[2] = rounds;
    for (int i = 0; i < job->kernel->outline->operand_count; i++) {
        const int64_t *strides = whole->operands[i].strides;
        part->strides[i][0] = strides[1];
        part->strides[i][1] = strides[0];
        part->strides[i][2] = strides[1] * rows;
        part->operands[i] = whole->operands[i];
        part->operands[i].offset += first * strides[1];
        part->operands[i].strides = part->strides[i];
    }
}

static weft_status run_pass(weft_queue *queue, cpu_job *job, const weft_launch *launch, cpu_pass pass, int64_t parts) {
    job->launch = launch;
    job->part_cells = weft_loop_size(launch, 0);
    cpu_plan_one_block(&job->schedule, launch, parts);
    weft_status status = cpu_reserve_frames(queue, job);
    return status == WEFT_OK ? cpu_run_pass(queue, job, pass, pass == CPU_FINAL ? 1 : parts) : status;
}

weft_status cpu_run_stacked(weft_queue *queue, const weft_executable *kernel, const weft_launch *launch, int64_t rows) {
    int64_t columns = launch->extents[0], rounds = launch->extents[1] / rows, rest = launch->extents[1] % rows;
    int64_t parts = cpu_parts_for((double)columns * (double)launch->extents[1] * kernel->costs[1]);
    parts = weft_most(1, weft_least(parts, weft_least(rounds / LEAST_ROUNDS, MOST_PARTIALS / rows)));
    cpu_job job;
    cpu_begin_job(&job, queue, kernel, launch);
    job.is_direct = false;
    job.partial_cells = (parts + 1) * rows * columns + CPU_CHUNK;
    int cell_bytes = weft_partial_bytes(kernel->outline, kernel->outline->instruction_count);
    weft_buffer *memory;
    weft_status status =
        queue->host->scratch(queue->host, sizeof(stacked_launch) + (size_t)(job.partial_cells * cell_bytes), &memory);
    if (status != WEFT_OK)
        return status;
    stacked_launch *part = (stacked_launch *)memory->data;
    job.partials = (char *)(part + 1);
    job.first_cell = 0;
    stack(part, &job, launch, 0, rows, rounds);
    status = run_pass(queue, &job, &part->launch, CPU_PARTIAL, parts);
    if (status == WEFT_OK && rest > 0) {
        job.first_cell = parts * rows * columns;
        stack(part, &job, launch, rounds * rows, rest, 1);
        status = run_pass(queue, &job, &part->launch, CPU_PARTIAL, 1);
    }
    job.first_cell = 0;
    return status == WEFT_OK ? run_pass(queue, &job, launch, CPU_FINAL, parts * rows + rest) : status;
}
