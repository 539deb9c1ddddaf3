/* The state of making one plan. cuts.c decides which terms are kept in memory, pieces.c makes the programs that store
 * them, groups.c finds those that share a launch, buffers.c those that can be written in place, and plan.c puts the
 * steps in order.
 *
 * A kept term that is not in memory yet is a target. Steps follow the order of the formula, so a plan needs about as
 * much memory as the program would if each of its statements ran at once. */
#ifndef WEFT_PLAN_PLANNER_H
#define WEFT_PLAN_PLANNER_H

#include "runtime/plan/draft.h"
#include <weft/plugin.h>

/* A result with at most so many elements may be stored early, or stay in memory for long, at no real cost. */
enum { WEFT_SMALL_RESULT = 1 << 16 };

typedef struct weft_planner {
    weft_analysis analysis;
    bool done[WEFT_MAX_TERMS];         /* in memory once the steps so far, and the one in the making, have run */
    bool ended[WEFT_MAX_TERMS];        /* its buffer has gone to another term, or back to the pool */
    bool needed[WEFT_MAX_TERMS];       /* see weft_find_needed */
    bool fixes_offset[WEFT_MAX_TERMS]; /* the plan is right only for the present offset of this view or update */
    uint8_t reasons[WEFT_MAX_TERMS];   /* a weft_store_reason for each kept term */
    bool failed;                       /* an error is set */
    weft_plan *plan;
    weft_step **end;
    int guard_room;
    weft_draft draft;
} weft_planner;

/* The results of a step in the making, and the pieces that store them. */
typedef struct weft_group {
    weft_piece *copy, *pieces;
    int result_count;
    weft_result results[WEFT_MAX_OPERANDS];
} weft_group;

static inline bool weft_is_target(const weft_planner *planner, int term) {
    return planner->analysis.kept[term] && !planner->done[term];
}

/* cuts.c */

/* Keeps what the formula asks for, and whatever else must be in memory for each target to fit its kernels. */
void weft_choose_cuts(weft_planner *planner);

/* Makes `term` a target, unless it is kept already, and returns it. */
int weft_keep_term(weft_planner *planner, int term, weft_store_reason reason);

/* Keeps a term on account of the verdict that drafting `target` ended in, and returns that term. */
int weft_cut_draft(weft_planner *planner, int target);

/* Stops keeping a small target if later cuts have let it fuse into the one kernel that reads it. Returns whether so. */
bool weft_undo_needless_cut(weft_planner *planner, int target);

/* pieces.c. The functions that make pieces put them in front of `*list`. */

/* Whether the plugin and the window allow an update to be stored box by box. */
bool weft_may_split(const weft_planner *planner, int update);

/* Assembles the whole draft. */
void weft_add_piece(weft_planner *planner, weft_piece **list);

/* The pieces that store all of an update, one for each box in which it has one formula. False, with the draft's
 * verdict, if they do not fit in one launch. With a NULL `list` it only tries. */
bool weft_add_boxes(weft_planner *planner, int update, weft_piece **list);

/* The pieces for a target alone: the boxes of an update whose base is not in memory, and otherwise one piece. */
bool weft_add_pieces(weft_planner *planner, int target, weft_piece **list);

/* The piece that fills `result` with the values of `base`, which is in memory or constant, unless any will do. */
void weft_add_copy(weft_planner *planner, int result, int base, weft_piece **list);

/* Whether the pieces are allowed in one launch. */
bool weft_pieces_fit(const weft_piece *pieces);

/* Frees the pieces that store `term`; all of them for WEFT_NO_TERM. */
void weft_drop_pieces(weft_piece **list, int term);

static inline bool weft_is_split(const weft_planner *planner, int term) {
    const weft_term *self = &planner->analysis.formula->terms[term];
    return self->kind == WEFT_TERM_UPDATE && !planner->analysis.kept[self->operands[0]] &&
           weft_may_split(planner, term);
}

/* groups.c. The members of a group count as done. */

/* Starts a group with `first`, and the later targets that can share its program. Returns WEFT_NO_TERM, or a target
 * that has to come first; the group is then empty. */
int weft_begin_group(weft_planner *planner, weft_group *group, int first);

/* Adds the targets that are ready, and can run as further pieces of the same launch. */
void weft_fill_batch(weft_planner *planner, weft_group *group);

void weft_add_member(weft_planner *planner, weft_group *group, int term);

/* Takes out a member and its pieces, or all of them. */
void weft_drop_member(weft_planner *planner, weft_group *group, int member);
void weft_clear_group(weft_planner *planner, weft_group *group);

/* buffers.c */

/* Fills `needed` with the terms that have any of `flags`, and all that would be read to compute those not done. */
void weft_find_needed(weft_planner *planner, int flags);

/* Chooses the group's donors, and may drop members but the first. Returns WEFT_NO_TERM, or a target that has to come
 * first. */
int weft_assign_buffers(weft_planner *planner, weft_group *group);

/* The same for a call, whose results are the group. */
int weft_assign_call_buffers(weft_planner *planner, weft_group *group, int call);

/* plan.c */
void weft_add_guard(weft_planner *planner, const weft_guard *guard);

#endif
