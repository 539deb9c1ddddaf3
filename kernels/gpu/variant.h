/* How a launch is mapped to threads. A variant holds all that a kernel's text depends on besides its program, so it
 * is the key under which the kernel is cached. Extents, offsets and most strides stay out of it.
 *
 * A group of threads covers some rows, the iterations of loop 0. `fold_threads` threads share each row: thread
 * number `turn` of them does the steps turn, turn + fold_threads, ... of each stage, and then they combine their
 * totals. Deeper loops run within one thread. In each step a thread handles `lanes` elements, which lie along the
 * row or across neighbouring rows, whichever is contiguous in memory. */
#ifndef WEFT_KERNELS_GPU_VARIANT_H
#define WEFT_KERNELS_GPU_VARIANT_H

#include "kernels/gpu/gpu.h"
#include "kernels/outline.h"

/* With too few rows to fill the device, several groups each total a part of a row, and a second kernel finishes. */
typedef enum weft_gpu_phase { WEFT_GPU_WHOLE, WEFT_GPU_PARTIAL, WEFT_GPU_FINISH } weft_gpu_phase;

typedef enum weft_gpu_stride { WEFT_GPU_BROADCAST, WEFT_GPU_UNIT, WEFT_GPU_STRIDED } weft_gpu_stride;

enum {
    /* A real sum adds this many values plainly, then adds their total to a compensated sum. */
    WEFT_GPU_PLAIN_STEPS = 16,
    WEFT_GPU_TILE_WIDTH = 8,     /* threads along the last axis of a tile */
    WEFT_GPU_FINISHED_ROWS = 256 /* the most rows for which a kernel can count its finished parts */
};

typedef struct weft_gpu_variant {
    uint16_t group_size;
    uint16_t fold_threads;
    uint8_t phase;
    /* The last group to finish its part of a row also merges the parts, so no second kernel is needed. */
    bool finishes;
    bool narrow; /* every count and position fits 32 bits */
    /* Neighbouring threads and lanes lie along a row. Otherwise they lie across neighbouring rows. */
    bool along;
    uint8_t lanes;
    /* The distance between a thread's lanes. If it is 1, the extent is a multiple of `lanes`; otherwise threads
     * interleave. */
    uint8_t span;
    uint8_t trips; /* if not 0, the shared loops are unrolled to this length and keep what they load in registers */
    int8_t transposed_axis; /* the axis that forms tiles with the last one of loop 0, or -1 */
    uint8_t axis_count;
    uint8_t first_axis[WEFT_OUTLINE_LOOPS + 1];
    uint8_t fixed[WEFT_OUTLINE_LOOPS]; /* the length of a short loop that each thread unrolls for itself, else 0 */
    uint8_t operands[WEFT_OUTLINE_OPERANDS * (2 + WEFT_OUTLINE_AXES)]; /* a weft_gpu_access for each */
} weft_gpu_variant;

typedef struct weft_gpu_access {
    bool packed; /* all lanes move in one aligned access */
    /* 1 + the operand that keeps these elements in registers, if several stages load them; else 0. */
    uint8_t common_load;
    struct {
        uint8_t stride : 2; /* a weft_gpu_stride */
        uint8_t seams : 6;
    } axes[];
} weft_gpu_access;

static inline weft_gpu_access *weft_gpu_access_of(const weft_gpu_variant *variant, int operand) {
    return (weft_gpu_access *)(variant->operands + (size_t)operand * (sizeof(weft_gpu_access) + variant->axis_count));
}

/* The leading bytes of a variant that are in use. */
static inline size_t weft_gpu_variant_bytes(const weft_gpu_variant *variant, const weft_outline *outline) {
    return (size_t)((const char *)weft_gpu_access_of(variant, outline->operand_count) - (const char *)variant);
}

static inline bool weft_gpu_is_shared(const weft_gpu_variant *variant, const weft_outline *outline, int loop) {
    return loop != 0 && outline->loops[loop].parent == 0 && !variant->fixed[loop];
}

/* Whether memory, rather than arithmetic, bounds the speed of a loop. */
static inline bool weft_gpu_loop_is_cheap(const weft_outline *outline, int loop) {
    enum { MOST_COST = 24 };
    return outline->loops[loop].is_leaf && outline->loops[loop].cost <= MOST_COST;
}

/* Whether the lanes lie on the last axis of `loop`. */
static inline bool weft_gpu_has_lanes(const weft_gpu_variant *variant, const weft_outline *outline, int loop) {
    return variant->lanes > 1 && (variant->along ? weft_gpu_is_shared(variant, outline, loop) : loop == 0);
}

/* Whether a REDUCE is a real sum whose loop is not unrolled. */
static inline bool weft_gpu_is_compensated(const weft_gpu_variant *variant, const weft_instruction *reduce) {
    return reduce->op == WEFT_FOLD_SUM && weft_dtypes[reduce->dtype].kind == WEFT_KIND_REAL &&
           !variant->fixed[reduce->loop] && !variant->trips;
}

/* A variant with the launch that it was chosen for. */
typedef struct weft_gpu_layout {
    const weft_outline *outline;
    const weft_launch *launch;
    int64_t parts;       /* of each row; 1 unless the work is split */
    int64_t first_group; /* of those in the kernel that run this launch; 0 except in a batch */
    weft_gpu_variant variant;
} weft_gpu_layout;

/* Lays out a launch, as a whole or as the partial phase. */
void weft_gpu_lay_out(const weft_gpu *gpu, const weft_outline *outline, const weft_launch *launch,
                      weft_gpu_layout *layout);

/* The same, with one thread for each row. The variant does not depend on offsets or on the extents below 2^30. */
void weft_gpu_lay_out_plainly(const weft_gpu *gpu, const weft_outline *outline, const weft_launch *launch,
                              weft_gpu_layout *layout);

/* Turns the layout of a partial phase into that of its finish. If the variant `finishes`, that keeps its threads. */
void weft_gpu_lay_out_finish(const weft_gpu *gpu, weft_gpu_layout *layout);

/* How many steps cover one axis of a loop, or all its axes. A step is the lanes of one thread; in a transpose, it is
 * the tile of one group. */
int64_t weft_gpu_axis_steps(const weft_gpu_layout *layout, int loop, int axis);
int64_t weft_gpu_steps_of(const weft_gpu_layout *layout, int loop);

/* The groups that cover loop 0 once. */
int64_t weft_gpu_row_groups(const weft_gpu_layout *layout);

/* The steps of a shared loop that fall to each part. */
int64_t weft_gpu_part_steps(const weft_gpu_layout *layout, int loop);

/* No less than the shared memory in which the threads of a row exchange their totals. */
int64_t weft_gpu_exchange_bytes(const weft_gpu_layout *layout);

#endif
