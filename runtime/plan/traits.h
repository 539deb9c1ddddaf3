/* What the planner knows of each term, given which terms are kept in memory. */
#ifndef WEFT_PLAN_TRAITS_H
#define WEFT_PLAN_TRAITS_H

#include "runtime/plan/formula.h"

/* A reduction over no more elements than this is written out as a chain of operations, and so is an axis of the result
 * that is this short, where that lets its elements share work. */
enum { WEFT_MAX_UNROLL = 4 };

/* The same for the axis along which a lazy stack has its parts. Each step along it is another formula. */
enum { WEFT_MAX_UNROLLED_STACK = 16 };

/* From so many terms on, a formula is probably a loop. */
enum { WEFT_LONG_FORMULA = 48 };

/* "Below" a term is what would be computed with it: everything down to the terms in memory. */
typedef struct weft_traits {
    int64_t size;   /* elements */
    int64_t source; /* the size of the largest array in memory, or iota, below */
    int64_t core;   /* the size of the largest term that it is made of by views and cheap operations alone */
    int64_t work;   /* the size of the largest term below, or its own */
    int cost;       /* of one element, in additions, leaving out reduction loops; capped */
    int node_count; /* terms below, counted once for each path; capped */
    int height;     /* the most reduction loops on one path down */
    int parts;      /* of the longest stack below, or its own; 0 if there is none */
    int input;      /* a term in memory below that has the size `source`, or -1 */
    bool combines;  /* there are several of those */
    bool loads;     /* memory is read below */
    bool checks;    /* an index is checked below */
    bool across;    /* a loop below steps over rows, not along them */
} weft_traits;

typedef struct weft_analysis {
    const weft_formula *formula;
    bool kept[WEFT_MAX_TERMS];          /* stored already, or to be stored by the plan */
    weft_traits traits[WEFT_MAX_TERMS]; /* of computing the term, whether it is kept or not */
} weft_analysis;

/* Works out the traits of the terms from `first` on. */
void weft_analyse(weft_analysis *analysis, int first);

/* Whether storing the term would take much more memory than the arrays that it comes from. */
static inline bool weft_expands(const weft_traits *traits) { return traits->size / 2 > traits->source; }

/* Whether the term only broadcasts much smaller ones and combines them cheaply. With a column `m = max(x, axis=1)` and
 * a row `r`, `m + r` is such a term. Storing `m` then saves as much work as storing `m + r`, in far less memory. */
static inline bool weft_is_cheap_broadcast(const weft_traits *traits) { return traits->size / 2 > traits->core; }

/* Whether the window of an update is half of its base or more. Writing all of a new buffer then costs little more than
 * writing the window. */
static inline bool weft_update_is_large(const weft_analysis *analysis, int update) {
    return 2 * analysis->traits[analysis->formula->terms[update].operands[1]].size >= analysis->traits[update].size;
}

/* If an update puts one slice into a stack that is short enough to write out, the number of its slices; else 0. */
int weft_stack_parts(const weft_formula *formula, int update);

/* Whether two terms have the same shape, apart from extents of 1. */
bool weft_same_term_shape(const weft_formula *formula, int a, int b);

/* For a reduction: how many elements each result combines; whether it is a loop; whether it runs along rows. */
int64_t weft_reduce_length(const weft_analysis *analysis, int term);
bool weft_reduce_loops(const weft_analysis *analysis, int term);
bool weft_reduce_is_along(const weft_formula *formula, int term);

#endif
