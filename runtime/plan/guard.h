/* What a plan assumes of a formula's offsets. A cached plan serves any offsets for which its guards hold.
 *
 * In `a[i] = f(a[j])`, the plan writes in place if the two rows are the same or lie apart. That depends only on the
 * distance between the two offsets, so a guard keeps the strides and extents, and tests each new distance. */
#ifndef WEFT_PLAN_GUARD_H
#define WEFT_PLAN_GUARD_H

#include "runtime/plan/formula.h"

typedef enum weft_overlap { WEFT_DISJOINT, WEFT_IDENTICAL, WEFT_OVERLAPPING } weft_overlap;

enum { WEFT_GUARD_AXES = 8 };

typedef struct weft_guard {
    uint16_t first, second; /* the terms whose offsets are added to the two positions, or WEFT_NO_TERM */
    uint8_t overlap;        /* the weft_overlap that is assumed */
    bool same_strides;
    int axis_count;
    int64_t distance; /* from the first position to the second, without those offsets */
    /* The two meet if some multiples of the strides, each from 0 to `steps`, add up to `reach` plus the distance. */
    int64_t reach;
    struct weft_guard_axis {
        int64_t stride, steps;
    } axes[WEFT_GUARD_AXES]; /* in descending order of stride */
} weft_guard;

/* The guard for two sets of elements of one buffer. The offset of each map is added to that of its term. */
weft_guard weft_guard_overlap(const weft_formula *formula, const weft_map *a, int a_term, const weft_map *b,
                              int b_term);

/* The guard that `term` keeps its present offset. */
weft_guard weft_guard_offset(const weft_formula *formula, int term);

bool weft_guards_are_equal(const weft_guard *a, const weft_guard *b);

bool weft_guard_holds(const weft_guard *guard, const weft_formula *formula);

static inline int64_t weft_term_offset(const weft_formula *formula, int term) {
    return term == WEFT_NO_TERM ? 0 : formula->offsets[term];
}

#endif
