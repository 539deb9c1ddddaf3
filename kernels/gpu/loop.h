/* Kernels that run several rounds of a loop. There are two kinds: a tiled kernel takes a large stencil through several
 * rounds in one pass over memory, and a persistent one saves the launches of small steps.
 *
 * Extents, strides and the offsets that do not slide are constants in the text. The first word of the arguments is the
 * number of rounds to run, and then come the scalars and sliding offsets of each round. */
#ifndef WEFT_KERNELS_GPU_LOOP_H
#define WEFT_KERNELS_GPU_LOOP_H

#include "kernels/gpu/compiled.h"
#include "kernels/gpu/tiling.h"

typedef enum weft_gpu_loop_kind {
    WEFT_GPU_TILED,
    WEFT_GPU_IN_ONE_GROUP, /* persistent, with a barrier after each step */
    WEFT_GPU_IN_THREADS    /* persistent, for pointwise rounds */
} weft_gpu_loop_kind;

typedef struct weft_gpu_loop {
    weft_gpu_loop_kind kind;
    weft_gpu_build build; /* empty if these rounds are declined */
    uint32_t groups, group_size;
    int depth;       /* the most rounds in one launch */
    int usual_count; /* of the rounds in a sequence, for which a tiling is chosen */
    weft_gpu_tiling tiling;
    int word_count; /* of one round */
    weft_gpu_word words[WEFT_GPU_ROUND_WORDS];
} weft_gpu_loop;

/* The kernel that the device has begun or declined for such rounds, or NULL. It adds their work to what it has seen. */
weft_gpu_loop *weft_gpu_recall_loop(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind kind);

/* These two refer to the rounds that were not recalled just before. Returns 0 until enough work has been seen to
 * compile for them, and then the most rounds that one sequence has had. */
int weft_gpu_loop_is_due(const weft_gpu *gpu);

/* Keeps a copy, which owns the build. NULL if memory is short. */
weft_gpu_loop *weft_gpu_keep_loop(weft_gpu *gpu, const weft_gpu_loop *loop);

/* Whether the loop that was just recalled or kept should wait for its kernel, rather than run step by step while that
 * compiles. */
bool weft_gpu_loop_should_wait(const weft_gpu *gpu);

/* Makes `gpu->loops` if there is none yet. */
bool weft_gpu_open_loops(weft_gpu *gpu);
void weft_gpu_close_loops(weft_gpu *gpu);

/* Whether a persistent kernel suits sliding rounds, and of which kind. */
bool weft_gpu_may_persist(const weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop_kind *kind);

/* Each fills in a loop whose kind and usual count are set, and begins its build. They fail as unsupported if the
 * rounds do not fit. */
weft_status weft_gpu_build_persistent(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop *loop);
weft_status weft_gpu_build_tiled(weft_gpu *gpu, const weft_rounds *rounds, weft_gpu_loop *loop);

/* Launches one or more rounds from round `first` on. The buffers are in the order of the kernel's parameters. */
weft_status weft_gpu_launch_rounds(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds, int first,
                                   int count, weft_buffer *const *buffers, int buffer_count);

/* The passes of a tiled kernel over some rounds. A pass may not write what it reads, so all but the last write to two
 * sets of scratch buffers in turn. */
typedef struct weft_gpu_passes {
    int count;
    weft_buffer *scratch[2][WEFT_ROUND_ROLES];
} weft_gpu_passes;

/* Takes the scratch memory, or declines if the steps are faster one by one. */
weft_status weft_gpu_plan_passes(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds,
                                 weft_gpu_passes *passes);
weft_status weft_gpu_launch_passes(weft_gpu *gpu, const weft_gpu_loop *loop, const weft_rounds *rounds,
                                   const weft_gpu_passes *passes);

#endif
