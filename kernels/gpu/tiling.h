/* How a tiled kernel takes a stencil through several rounds in one pass over memory.
 *
 * A group has a tile in Y and X, and streams along Z through a range of planes. In each turn it loads one plane of the
 * fields. Every step of every round then computes one plane, far enough behind that its inputs are there, and the last
 * round's plane is stored. Values near the edge of a tile are wrong after the first step, so tiles overlap by the reach
 * of all the rounds, and each stores only its core.
 *
 * A thread has a small block of each plane, and keeps the latest planes of each version in queues of registers. The
 * age of a plane is the number of turns since it was computed. Points that other threads need go to shared memory in
 * one turn and are fetched in the next, so a turn has one barrier however many steps it has. A line has a single plane,
 * and there a barrier follows each step. */
#ifndef WEFT_KERNELS_GPU_TILING_H
#define WEFT_KERNELS_GPU_TILING_H

#include "kernels/gpu/loop_cost.h"
#include "kernels/stencil.h"

enum { WEFT_GPU_ROUND_WORDS = 256, WEFT_GPU_MOST_LANES = 8 };

/* How many planes each step of a round is behind the round's inputs; and how many the next round's inputs are. */
typedef struct weft_gpu_lags {
    int of_step[WEFT_ROUND_STEPS], of_round;
} weft_gpu_lags;

/* A pass of n rounds has `turns + n * warm_up` turns. The times are those of one turn of all groups. */
typedef struct weft_gpu_pass_cost {
    int turns, warm_up;
    double moving, storing; /* the memory traffic of a turn of warm-up, and what another turn adds to that */
    double computing, waiting, waiting_each_round;
} weft_gpu_pass_cost;

typedef struct weft_gpu_tiling {
    int depth;
    int threads[WEFT_GRID_RANK], lanes[WEFT_GRID_RANK]; /* of a group, and the points of a thread; 1 in Z */
    int before[WEFT_GRID_RANK];                         /* the halo before the core; in Z, that of one round */
    int core[WEFT_GRID_RANK], tiles[WEFT_GRID_RANK];
    int resident;   /* the groups that should fit a compute unit together */
    bool is_packed; /* a thread's points in a row move in one aligned access */
    weft_gpu_lags lags;
    weft_gpu_pass_cost cost;
    double untiled_time; /* of a round */
} weft_gpu_tiling;

/* The tiling that is fastest for `count` rounds, with a depth from 2 to `most_rounds`. False if none fits. */
bool weft_gpu_choose_tiling(const weft_gpu *gpu, const weft_stencil *stencil, int count, int most_rounds,
                            weft_gpu_tiling *tiling);

/* Whether these passes should be faster than a launch for each step, or the settings ask for them anyway. */
bool weft_gpu_tiling_pays(const weft_gpu *gpu, const weft_gpu_tiling *tiling, int rounds, int passes);

/* Most loops end in a buffer that they started from, which takes two passes. */
static inline int weft_gpu_usual_passes(const weft_gpu_tiling *tiling, int rounds) {
    return (int)weft_most(weft_divide_up(rounds, tiling->depth), 2);
}

static inline bool weft_is_line(const weft_stencil *stencil) { return stencil->grid[WEFT_Z] == 1; }

/* Whether a piece is large enough that every thread should compute it without asking first. */
static inline bool weft_gpu_is_major(const weft_stencil *stencil, const weft_stencil_piece *piece) {
    return 4 * weft_grid_points(piece->extent) >= weft_grid_points(stencil->grid);
}

weft_gpu_lags weft_gpu_find_lags(const weft_stencil *stencil);

static inline int weft_gpu_version_lag(const weft_stencil *stencil, const weft_gpu_lags *lags, int version) {
    return stencil->versions[version].step < 0 ? 0 : lags->of_step[stencil->versions[version].step];
}

/* The queue of one point of a version, in or around the thread's block. */
typedef struct weft_gpu_queue {
    int y, x; /* from the block's first point */
    int oldest;
    bool is_fetched, is_published;
    int place; /* for either of those: in the exchange, from the thread's number */
} weft_gpu_queue;

enum { WEFT_GPU_MOST_QUEUES = 256 };

/* All the queues of a version. Those of the thread's own points come first, row by row. */
typedef struct weft_gpu_queues {
    int count;
    int fetched_age; /* of the plane that is fetched from other threads */
    int slots, padding;
    weft_gpu_queue at[WEFT_GPU_MOST_QUEUES];
} weft_gpu_queues;

/* Needs the tiling's threads, lanes and lags. False if there are too many. */
bool weft_gpu_find_queues(const weft_stencil *stencil, const weft_gpu_tiling *tiling, int version,
                          weft_gpu_queues *queues);

#endif
