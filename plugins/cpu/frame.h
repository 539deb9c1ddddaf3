/* The state of one thread while it interprets a launch. */
#ifndef WEFT_CPU_FRAME_H
#define WEFT_CPU_FRAME_H

#include "plugins/cpu/chain/code.h"
#include "plugins/cpu/direct.h"
#include "plugins/cpu/schedule.h"
#include "plugins/cpu/watch.h"

typedef enum cpu_pass {
    CPU_WHOLE,
    CPU_PARTIAL, /* runs one part of each loop in loop 0, with its stores, and keeps partial results */
    CPU_FINAL    /* combines the partial results, then runs the epilogue */
} cpu_pass;

/* What the threads of a launch share. */
typedef struct cpu_job {
    cpu_watch watch; /* once the launch is abandoned, every loop ends after its current tile */
    const weft_executable *kernel;
    const weft_launch *launch;
    const cpu_simd *simd;
    bool is_direct; /* then it has no schedule, but for the number of its `ranges` */
    cpu_direct direct;
    cpu_schedule schedule;
    cpu_pass pass;
    char *frames;
    size_t frame_bytes;
    char *partials; /* for each REDUCE, `partial_cells` values, and for an arg-reduction then as many positions */
    int64_t partial_cells;
    int64_t first_cell, part_cells; /* where the first part of the first tile starts, and how far apart parts are */
} cpu_job;

typedef struct cpu_frame {
    cpu_job *job;
    int worker;
    unsigned tiles_run;
    int64_t part, row_tile;

    /* The current tile: `rows` along `row_axis` by `width` along `axis`, starting at `coordinates`. */
    int axis, row_axis;
    int64_t width, rows, lanes, chunks;
    int64_t coordinates[WEFT_OUTLINE_AXES];

    cpu_block *values;
    cpu_total *totals;
    char *registers, *scratch, *scalars;
    bool *is_cached;
    /* For each load that `repeats`, the position that its cached block was read from, or -1. */
    int64_t repeated[WEFT_OUTLINE_OPERANDS];
    ptrdiff_t *chunk_offsets;
    bool is_strided[WEFT_OUTLINE_OPERANDS]; /* which loads have chunk offsets for the current tile */

    /* Rounds of a chain that wait to be run together (see can_defer in chain/run.c), and the streams of each. */
    int deferred_rounds;
    const struct cpu_chain *deferred_chain;
    cpu_stream (*streams)[CPU_STREAMS];
} cpu_frame;

/* Spare lanes after each register, so that registers do not all compete for the same sets of the cache. */
enum { CPU_STAGGER = 64 };

static inline char *cpu_register(const cpu_frame *frame, uint32_t home) {
    return frame->registers + home * (size_t)(frame->job->schedule.block + CPU_STAGGER);
}

/* Where the current tile's values of a common subexpression are saved. */
static inline char *cpu_saved_values(const cpu_frame *frame, const cpu_subexpression *common) {
    return frame->scratch + common->start +
           frame->coordinates[frame->axis] * frame->job->kernel->operations[common->later].bytes;
}

/* For a strided load: the bytes to add to the address of each chunk of its register, to reach that chunk's data.
 * Valid only if the schedule has `strided_loads`. */
static inline ptrdiff_t *cpu_chunk_offsets(const cpu_frame *frame, int operand) {
    return frame->chunk_offsets + operand * (frame->job->schedule.block / CPU_CHUNK);
}

/* run.c, for narrow.c. The first begins a job, the second reserves the frames for its schedule, and the third runs
 * `tasks` of its pass. */
void cpu_begin_job(cpu_job *job, const weft_queue *queue, const weft_executable *kernel, const weft_launch *launch);
weft_status cpu_reserve_frames(weft_queue *queue, cpu_job *job);
weft_status cpu_run_pass(weft_queue *queue, cpu_job *job, cpu_pass pass, int64_t tasks);

/* narrow.c. If a launch reduces down the columns of a long, narrow matrix: how many rows should share a block. Else 0.
 */
int64_t cpu_rows_to_stack(const weft_executable *kernel, const weft_launch *launch);
weft_status cpu_run_stacked(weft_queue *queue, const weft_executable *kernel, const weft_launch *launch, int64_t rows);

/* For a program without inner loops: the memory that one thread needs for any launch, or part of one. */
size_t cpu_most_frame_bytes(const weft_executable *kernel);

/* Runs a launch of such a program, when the workspace has that much for each thread. It can neither fail nor be
 * interrupted. */
void cpu_run_reserved(weft_queue *queue, const weft_executable *kernel, const weft_launch *launch);

/* How such a program runs on parts of launches that have one layout. Only the queue's own thread may plan that. */
typedef struct cpu_parts {
    const weft_executable *kernel;
    bool is_direct;
    cpu_direct direct;
} cpu_parts;

cpu_parts cpu_plan_parts(const weft_queue *queue, const weft_executable *kernel, const weft_launch *launch);

/* Runs the part of a launch from `first` to `end` along its first axis, on the calling thread and in its `frame`. No
 * operand has more than CPU_MOST_SEAMS. */
enum { CPU_MOST_SEAMS = 8 };
void cpu_run_part(const weft_queue *queue, const cpu_parts *plan, const weft_launch *launch, int64_t first, int64_t end,
                  char *frame);

/* Runs some tiles of loop 0. */
void cpu_interpret(cpu_frame *frame, int64_t first_tile, int64_t end_tile);

/* access.c: the instructions that have an operand, by their number. */
void cpu_load(cpu_frame *frame, int i);
void cpu_coordinate(cpu_frame *frame, int i);
void cpu_gather(cpu_frame *frame, int i);
void cpu_store(cpu_frame *frame, int i);

/* The memory that the STORE `i` writes, if the lanes lie there in order; else NULL. */
char *cpu_destination(const cpu_frame *frame, int i);

/* Makes value `i` a uniform block of `element`, in the register `home`. */
void cpu_set_uniform(cpu_frame *frame, int i, uint32_t home, const cpu_sized_loops *moves, const void *element);

/* reduce.c. A round is one run of a loop's body, on one tile. cpu_reduce accumulates the `values` of one round,
 * which start at iteration `position` of the loop. After the last round, cpu_reduced makes the result the value of
 * `i`. */
void cpu_reduce(cpu_frame *frame, int i, cpu_block values, int64_t round, int64_t position);
void cpu_reduced(cpu_frame *frame, int i, int64_t rounds);

/* After this many rounds, each lane's real sum is added to an f64 total and starts again. That bounds its error. */
enum { CPU_FLUSH_ROUNDS = 16 };

/* Adds up the first `lanes` of the register of the sum `i`, which a chain has filled, into its running total. */
void cpu_sum_across(cpu_frame *frame, int i, int64_t lanes, int64_t round);

/* Whether the lanes of a real sum start from zero in this round. If so, first flushes them to the f64 totals. */
bool cpu_restart_sum(const cpu_frame *frame, int i, int64_t round);

/* chain/run.c */
void cpu_run_chain(cpu_frame *frame, const struct cpu_chain *chain, int64_t round);
void cpu_run_deferred(cpu_frame *frame);

/* The two halves of a REDUCE that is run in parts. */
void cpu_store_partial(cpu_frame *frame, int i);
void cpu_combine_partials(cpu_frame *frame, int i);

#endif
