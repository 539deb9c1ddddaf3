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
typedef struct cpu_stash {
    size_t start;     /* in a frame's stash */
    int first, count; /* among its flags */
    bool repeats;     /* in place of those, one block of equal rows, which later tiles are likely to want too */
} cpu_stash;

/* A costly value that a later stage would compute again. The earlier one leaves its whole row in a frame's stash. */
typedef struct cpu_memo {
    int earlier, later; /* instructions */
    size_t start;
} cpu_memo;

enum { CPU_MOST_MEMOS = 4 };

typedef struct cpu_schedule {
    /* Lanes run along loop 0, and every other loop is serial; or along each loop in loop 0, one row at a time; or, for
     * short rows, along loop 0 for its own instructions, and along all those rows together for the other loops. */
    bool lanes_on_rows, rows_in_tiles;
    int64_t block;
    int64_t parts;  /* above 1, loops in loop 0 leave partial results that a second pass combines */
    int64_t ranges; /* of the tiles of loop 0; a task is one range and one part */
    bool streams;   /* stores bypass the cache */
    bool scatters;  /* chains read long runs of a tile where they lie */
    bool fetches_ahead;
    bool repeats;       /* some load does */
    size_t stash_bytes; /* imports come first there */
    int stash_flags;
    int memo_count;
    cpu_memo memos[CPU_MOST_MEMOS];
    cpu_tiling loops[WEFT_OUTLINE_LOOPS];
    cpu_stash stashes[WEFT_OUTLINE_OPERANDS]; /* only if stash_flags is not 0, or a load repeats */
    int64_t leads[WEFT_OUTLINE_OPERANDS];     /* bytes by which each load fetches ahead; only if any does */
} cpu_schedule;

/* memo.c. The first sets `is_echoed` and `is_echo`. The second is for a schedule with its lanes along the rows. */
void cpu_find_echoes(weft_executable *kernel);
void cpu_plan_memos(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch);

static inline const cpu_memo *cpu_memo_of(const cpu_schedule *schedule, int i) {
    for (const cpu_memo *memo = schedule->memos; memo < schedule->memos + schedule->memo_count; memo++)
        if (memo->earlier == i || memo->later == i)
            return memo;
    return NULL;
}

void cpu_plan(cpu_schedule *schedule, const weft_executable *kernel, const weft_launch *launch, int threads);

/* Where part number `part` starts, when `count` things are shared out evenly. */
static inline int64_t cpu_share(int64_t count, int64_t parts, int64_t part) {
    return parts == 1 ? part * count : count / parts * part + weft_least(part, count % parts);
}

#endif
