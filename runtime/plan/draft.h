/* One kernel in the making: lower.c fills it, policy.c decides what to fuse into it, and assemble.c turns it into a
 * step.
 */
#ifndef WEFT_PLAN_DRAFT_H
#define WEFT_PLAN_DRAFT_H

#include "runtime/plan/plan.h"
#include "runtime/plan/traits.h"

enum {
    WEFT_MAX_AXES = 64,
    WEFT_MAX_LOOPS = 16,
    WEFT_MAX_VALUES = 768,
    WEFT_MAX_PLACES = 256,
    WEFT_MAX_VISITS = 2048,
};

/* Which element of a term is meant at each point of the kernel's loops, as its row-major number. */
typedef struct weft_place {
    int64_t offset;
    int64_t strides[WEFT_MAX_AXES];
} weft_place;

typedef struct weft_draft_loop {
    int parent, depth;
    int height; /* loops in one body run in order of height; a loop reads the results of lower ones only */
    int first_axis, axis_count;
    bool along;
    bool counts; /* an arg-reduction depends on the order of its axes */
} weft_draft_loop;

typedef struct weft_draft_value {
    weft_instruction instruction; /* with `args`, `slot` and `loop` in the draft's numbering */
    int home;                     /* the loop in which it is visible */
    int height;                   /* it comes after the loops of that body up to this height */
} weft_draft_value;

typedef struct weft_draft_operand {
    int term; /* whose buffer, or WEFT_NO_TERM */
    int place;
    int code;
    int seam_count;
    weft_seam seams[WEFT_MAX_UNROLL];
} weft_draft_operand;

/* A term at a place, and the value that it has there. */
typedef struct weft_visit {
    int place, value, next;
} weft_visit;

/* Why lowering stopped. */
typedef enum weft_verdict {
    WEFT_GO_ON,
    WEFT_CUT,       /* `cut` has to be kept in memory */
    WEFT_REARRANGE, /* start again with the new `unrolled` or `staged` */
    WEFT_OVERFLOW   /* it is too large */
} weft_verdict;

typedef struct weft_draft {
    const weft_analysis *analysis;
    const uint16_t *results; /* of one shape, apart from extents of 1 */
    int result_count;

    /* The results' axes, without those of extent 1, are the draft's first axes. Each is one of loop 0, unless it is
     * written out (then its extent here is 1) or belongs to the last stage, the loop that stores. */
    int result_rank;
    uint64_t unrolled, staged;
    bool may_unroll, may_stage;

    weft_verdict verdict;
    int cut;
    weft_store_reason reason; /* for that cut */
    int checker;

    int axis_count, loop_count, value_count, place_count, visit_count, operand_count, scalar_count;
    int64_t extents[WEFT_MAX_AXES];
    int64_t result_extents[WEFT_MAX_RANK];
    uint8_t axis_loops[WEFT_MAX_AXES];
    weft_draft_loop loops[WEFT_MAX_LOOPS];
    int first_visits[WEFT_MAX_TERMS]; /* -1 for a term that the kernel does not use */
    uint16_t scalar_terms[WEFT_MAX_TERMS];
    weft_draft_operand operands[WEFT_MAX_OPERANDS];
    weft_draft_value values[WEFT_MAX_VALUES];
    weft_visit visits[WEFT_MAX_VISITS];
    weft_place places[WEFT_MAX_PLACES];
} weft_draft;

/* Drafts one kernel that stores `results`. It is whole if the verdict is WEFT_GO_ON; it is never WEFT_REARRANGE. */
weft_verdict weft_lower(weft_draft *draft, const weft_analysis *analysis, const uint16_t *results, int result_count);

/* The innermost loop that a place moves with. */
static inline int weft_place_loop(const weft_draft *draft, const weft_place *place) {
    int loop = 0;
    for (int axis = 0; axis < draft->axis_count; axis++)
        if (place->strides[axis] != 0 && draft->loops[draft->axis_loops[axis]].depth > draft->loops[loop].depth)
            loop = draft->axis_loops[axis];
    return loop;
}

/* Whether `term` may be computed at `place`, for a consumer in loop `context`. May change `unrolled` or `staged`. */
weft_verdict weft_decide_fusion(weft_draft *draft, int term, const weft_place *place, int context);

/* The step for a whole draft, or NULL with an error. */
weft_step *weft_assemble(const weft_draft *draft);

#endif
