/* How one launch is cut into blocks of lanes and into tasks. What decides the order of a sum depends only on the
 * launch, never on the number of threads. */
#ifndef WEFT_CPU_SCHEDULE_H
#define WEFT_CPU_SCHEDULE_H

#include "plugins/cpu/kernel.h"

enum { CPU_LONGEST_BLOCK = 4096 };

/* A loop advances one tile at a time. If the lanes run along this loop, a tile is `rows` along `row_axis` by `width`
 * along its last axis. Otherwise the loop is serial, and a tile is one iteration. */
typedef struct cpu_tiling {
    bool has_lanes;
    int row_axis; /* -1 if rows is 1 */
    int64_t width, rows;
    int64_t tiles;
    int64_t parts; /* into which the loop is split; at most the schedule's `parts` */
} cpu_tiling;

/* Where a load keeps the blocks that it has gathered from strided memory, if an enclosing loop will read them again.
 * In a search for the nearest centre, for example, the same coordinates of a block of points are read for every
 * centre. */
typedef struct cpu_load_cache {
    size_t start;     /* bytes into a frame's scratch memory */
    int first, count; /* its slots in the frame's `is_cached`, one for each block */
    /* The load is broadcast over a tile's rows. It keeps one block, which later tiles are likely to need too. */
    bool repeats;
} cpu_load_cache;

/* A costly value that a later stage would compute again. The earlier stage saves a whole row of it, `start` bytes
 * into the frame's scratch memory, and the later stage reads it from there. */
typedef struct cpu_subexpression {
    int earlier, later; /* instructions */
    size_t start;
} cpu_subexpression;

enum { CPU_MOST_SUBEXPRESSIONS = 4 };

typedef struct cpu_schedule {
    /* There are three ways to place the lanes. With `lanes_on_rows`, each lane is one iteration of loop 0 (a row),
     * and all other loops are serial. With `rows_in_tiles`, a block holds several short rows end to end, and the
     * instructions of loop 0 itself have one lane for each of them. With neither, rows are taken one at a time, and
     * the lanes run along each loop in loop 0. */
    bool lanes_on_rows, rows_in_tiles;
    int64_t block;
    int64_t parts;      /* above 1, loops in loop 0 leave partial results that a second pass combines */
    int64_t ranges;     /* of the tiles of loop 0; a task is one range and one part */
    bool streams;       /* stores bypass the cache */
    bool strided_loads; /* chains read a tile's rows in place, without a copy */
    bool prefetches;
    bool repeats;         /* some load's cache `repeats` */
    size_t scratch_bytes; /* imports, then load caches, then subexpressions */
    int cache_slots;
    int subexpression_count;
    cpu_subexpression subexpressions[CPU_MOST_SUBEXPRESSIONS];
    cpu_tiling loops[WEFT_OUTLINE_LOOPS];
    cpu_load_cache load_caches[WEFT_OUTLINE_OPERANDS]; /* valid only if `cache_slots` or `repeats` is set */
    int64_t prefetch_distances[WEFT_OUTLINE_OPERANDS]; /* in bytes, for each load; valid only if `prefetches` is set */
} cpu_schedule;

/* subexpressions.c. The first marks the candidates when a program is prepared. The second picks those that one
 * launch saves, and is only for schedules without `lanes_on_rows`. */
void cpu_mark_subexpressions(weft_executable *kernel);
void cpu_plan_subexpressions(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch);

static inline const cpu_subexpression *cpu_subexpression_of(const cpu_schedule *schedule, int i) {
    for (const cpu_subexpression *common = schedule->subexpressions;
         common < schedule->subexpressions + schedule->subexpression_count; common++)
        if (common->earlier == i || common->later == i)
            return common;
    return NULL;
}

/* For a launch that might run directly: sets `streams`, `parts`, and `ranges`, which then cut its first axis. False if
 * the launch is better run in blocks: those prefetch a single huge row, and can share a short first axis. */
bool cpu_plan_ranges(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch, int threads);

void cpu_plan(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch, int threads);

/* The most lanes for which a launch's registers stay in the cache. */
int64_t cpu_longest_block(const weft_executable *kernel, const weft_launch *launch);

/* For a program with one inner loop: a schedule in which one block holds all of loop 0, and that loop is serial and has
 * `parts`. */
void cpu_plan_one_block(cpu_schedule *schedule, const weft_launch *launch, int64_t parts);

/* The tasks that `work`, in additions, is worth on any number of threads. */
int64_t cpu_parts_for(double work);

/* Where part number `part` starts, when `count` things are shared out evenly. */
static inline int64_t cpu_share(int64_t count, int64_t parts, int64_t part) {
    return parts == 1 ? part * count : count / parts * part + weft_least(part, count % parts);
}

#endif
