/* How one launch is cut into blocks of lanes and into tasks. What decides the order of a sum depends only on the
 * launch, never on the number of threads. */
#ifndef WEFT_CPU_SCHEDULE_H
#define WEFT_CPU_SCHEDULE_H

#include "plugins/cpu/kernel.h"

enum { CPU_LONGEST_BLOCK = 4096 };

/* A loop advances a tile at a time. If it has the lanes, a tile is `rows` along `row_axis` by `width` along its last
 * axis; if not, one iteration. */
typedef struct cpu_tiling {
    bool has_lanes;
    int row_axis; /* -1 if rows is 1 */
    int64_t width, rows;
    int64_t tiles;
    int64_t parts; /* in which it is run, at most the launch's */
} cpu_tiling;

/* Where a load keeps the blocks that it has gathered, if an enclosing loop will want the same ones again. */
typedef struct cpu_load_cache {
    size_t start;     /* in a frame's stash */
    int first, count; /* among its flags */
    bool repeats;     /* in place of those, one block of equal rows, which later tiles are likely to want too */
} cpu_load_cache;

/* A costly value that a later stage would compute again. The earlier one leaves its whole row in a frame's stash. */
typedef struct cpu_subexpression {
    int earlier, later; /* instructions */
    size_t start;
} cpu_subexpression;

enum { CPU_MOST_SUBEXPRESSIONS = 4 };

typedef struct cpu_schedule {
    /* Lanes run along loop 0, and every other loop is serial; or along each loop in loop 0, one row at a time; or, for
     * short rows, along loop 0 for its own instructions, and along all those rows together for the other loops. */
    bool lanes_on_rows, rows_in_tiles;
    int64_t block;
    int64_t parts;      /* above 1, loops in loop 0 leave partial results that a second pass combines */
    int64_t ranges;     /* of the tiles of loop 0; a task is one range and one part */
    bool streams;       /* stores bypass the cache */
    bool strided_loads; /* chains read long runs of a tile where they lie */
    bool prefetches;
    bool repeats;         /* some load does */
    size_t scratch_bytes; /* imports come first there */
    int cache_slots;
    int subexpression_count;
    cpu_subexpression subexpressions[CPU_MOST_SUBEXPRESSIONS];
    cpu_tiling loops[WEFT_OUTLINE_LOOPS];
    cpu_load_cache load_caches[WEFT_OUTLINE_OPERANDS]; /* only if cache_slots is not 0, or a load repeats */
    int64_t prefetch_distances[WEFT_OUTLINE_OPERANDS]; /* bytes by which each load fetches ahead; only if any does */
} cpu_schedule;

/* memo.c. The first sets `is_recomputed` and `is_recomputation`. The second is for a schedule with its lanes along the
 * rows. */
void cpu_mark_subexpressions(weft_executable *kernel);
void cpu_plan_subexpressions(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch);

static inline const cpu_subexpression *cpu_subexpression_of(const cpu_schedule *schedule, int i) {
    for (const cpu_subexpression *common = schedule->subexpressions;
         common < schedule->subexpressions + schedule->subexpression_count; common++)
        if (common->earlier == i || common->later == i)
            return common;
    return NULL;
}

void cpu_plan(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch, int threads);

/* Where part number `part` starts, when `count` things are shared out evenly. */
static inline int64_t cpu_share(int64_t count, int64_t parts, int64_t part) {
    return parts == 1 ? part * count : count / parts * part + weft_least(part, count % parts);
}

#endif
