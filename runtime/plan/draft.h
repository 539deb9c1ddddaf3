/* One kernel in the making: lower.c fills it, policy.c decides what to fuse into it, and assemble.c turns it into a
 * piece of a step. */
#ifndef WEFT_PLAN_DRAFT_H
#define WEFT_PLAN_DRAFT_H

#include "runtime/plan/plan.h"
#include "runtime/plan/traits.h"

enum {
    WEFT_MAX_AXES = 64,
    WEFT_MAX_PLACES = 256,
    WEFT_MAX_VISITS = 2048,
    WEFT_MAX_NESTING = 200, /* of the walk, which recurses */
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
    /* An operand of its reductions, each element of which is reached just once, and the place of that; or -1. */
    int covered, covered_place;
} weft_draft_loop;

typedef struct weft_draft_value {
    weft_instruction instruction; /* with `args`, `slot` and `loop` in the draft's numbering */
    int home;                     /* the loop in which it is visible */
    int height;                   /* it comes after the loops of that body up to this height */
} weft_draft_value;

typedef struct weft_draft_operand {
    int term;      /* whose buffer, or WEFT_NO_TERM */
    int parameter; /* the term whose offset is part of the place's, and may differ at a launch; or WEFT_NO_TERM */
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
    WEFT_SPLIT,     /* the box must be cut in two, before `split_at` on `split_axis` */
    WEFT_OVERFLOW   /* it is too large */
} weft_verdict;

/* What a kernel is to store. */
typedef struct weft_request {
    /* The domains of the results have one shape, apart from extents of 1. With a box there is one result. */
    const uint16_t *results;
    int result_count;
    /* Terms with the shape of what the results reduce, which are stored inside that reduction's loop. */
    const uint16_t *inner;
    int inner_count;
    /* For an update: a box of it, all of whose elements are stored. If NULL, only its window is stored. */
    const weft_box *box;
    /* If set, the one result is a copy of the term `source`. */
    bool copies;
    int source;
} weft_request;

typedef struct weft_draft {
    const weft_analysis *analysis;
    weft_request request;

    /* The results' axes, without those of extent 1, are the draft's first axes. Each is one of loop 0, unless it is
     * written out (then its extent here is 1) or belongs to the last stage, the loop that stores. */
    int result_rank;
    uint64_t unrolled, staged;
    bool may_unroll, may_stage;

    weft_verdict verdict;
    int cut;
    weft_store_reason reason; /* for that cut */
    int split_axis;
    int64_t split_at;
    int checker;
    int nesting;

    int axis_count, loop_count, value_count, place_count, visit_count, operand_count, scalar_count;
    int64_t extents[WEFT_MAX_AXES];
    int64_t result_extents[WEFT_MAX_RANK], result_strides[WEFT_MAX_RANK], result_offset;
    uint8_t result_axes[WEFT_MAX_RANK]; /* which axis of the results each is */
    uint8_t axis_loops[WEFT_MAX_AXES];
    weft_draft_loop loops[WEFT_MAX_LOOPS];
    int first_visits[WEFT_MAX_TERMS];  /* -1 for a term that the kernel does not use */
    bool fixes_offset[WEFT_MAX_TERMS]; /* the kernel is right only for the present offset of this view or update */
    uint16_t scalar_terms[WEFT_MAX_VALUES];
    weft_draft_operand operands[WEFT_MAX_OPERANDS];
    weft_draft_value values[WEFT_MAX_VALUES];
    weft_visit visits[WEFT_MAX_VISITS];
    weft_place places[WEFT_MAX_PLACES];
} weft_draft;

/* Drafts one kernel. It is whole if the verdict is WEFT_GO_ON; it is never WEFT_REARRANGE. */
weft_verdict weft_lower(weft_draft *draft, const weft_analysis *analysis, const weft_request *request);

/* Whether the kernel computes each of the request's terms only where it stores it. */
bool weft_computes_results_once(const weft_draft *draft);

static inline bool weft_draft_reads(const weft_draft *draft, int term) {
    bool found = false;
    for (int i = 0; i < draft->operand_count; i++)
        found |= draft->operands[i].term == term;
    return found;
}

/* For the files that lower. These record a verdict, unless one is in, and return WEFT_NO_VALUE. */
enum { WEFT_NO_VALUE = -1 };
int weft_draft_stop(weft_draft *draft, weft_verdict verdict, int term);
int weft_draft_cut(weft_draft *draft, int term, weft_store_reason reason);

/* Where `map`, over the elements of `term`, leads from `place`. If strides cannot say, the term has to be stored. */
bool weft_follow(weft_draft *draft, int term, const weft_place *place, const weft_map *map, weft_place *result);

/* For an update that is not in memory: the operand that has its elements at `place`, and where they are in that. */
int weft_see_through_update(weft_draft *draft, int update, const weft_place *place, weft_place *result);

/* For a roll of the elements at `window` in memory: where they are read, and the seams in that. */
bool weft_place_roll(weft_draft *draft, int roll, const weft_place *place, const weft_map *window, weft_place *read,
                     weft_draft_operand *seams);

/* The innermost loop that a place moves with. */
static inline int weft_place_loop(const weft_draft *draft, const weft_place *place) {
    int loop = 0;
    for (int axis = 0; axis < draft->axis_count; axis++)
        if (place->strides[axis] != 0 && draft->loops[draft->axis_loops[axis]].depth > draft->loops[loop].depth)
            loop = draft->axis_loops[axis];
    return loop;
}

/* Has the results' `axes` written out at the next attempt, unless that would make more than `most` copies. */
bool weft_unroll(weft_draft *draft, uint64_t axes, int most);

/* Whether `term` may be computed at `place`, for a consumer in loop `context`. May change `unrolled` or `staged`. */
weft_verdict weft_decide_fusion(weft_draft *draft, int term, const weft_place *place, int context);

/* The piece for a whole draft, in one block from malloc; or NULL with an error. */
weft_piece *weft_assemble(const weft_draft *draft);

#endif
