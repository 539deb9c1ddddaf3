/* When fusing a term into a kernel pays. Every rule depends on the formula alone, so a loop cuts in the same places
 * each time round, and sums combine in the same order whatever the number of threads. */
#include "kernels/cost.h"
#include "runtime/plan/draft.h"

enum {
    SHORT_AXIS = 16,        /* recomputing along an axis this short beats storing something large */
    SHORT_LOOP = 128,       /* one thread can run a loop this long by itself */
    ENOUGH_ROWS = 128,      /* to occupy a device when a group of threads shares each row */
    ENOUGH_COLUMNS = 65536, /* to occupy it when each thread has its own */
    SMALL_WORK = 32768,     /* elements that take less time than another launch */
};

static weft_verdict cut(weft_draft *draft, weft_store_reason reason) {
    draft->reason = reason;
    return WEFT_CUT;
}

/* The axes of loop `loop` and of the loops around it along which `place` has stride 0. A term computed there would be
 * computed again, with the same result, at each step along them. */
static uint64_t invariant_axes(const weft_draft *draft, const weft_place *place, int loop) {
    uint64_t enclosing = 1, invariant = 0;
    for (; loop != 0; loop = draft->loops[loop].parent)
        enclosing |= (uint64_t)1 << loop;
    for (int axis = 0; axis < draft->axis_count; axis++)
        if (enclosing >> draft->axis_loops[axis] & 1 && place->strides[axis] == 0 && draft->extents[axis] > 1)
            invariant |= (uint64_t)1 << axis;
    return invariant;
}

static double volume(const int64_t *extents, uint64_t axes) {
    double product = 1;
    for (; axes; axes &= axes - 1)
        product *= (double)extents[__builtin_ctzll(axes)];
    return product;
}

static double elements_at(const weft_draft *draft, const weft_place *place) {
    uint64_t moving = 0;
    for (int axis = 0; axis < draft->axis_count; axis++)
        moving |= (uint64_t)(place->strides[axis] != 0) << axis;
    return volume(draft->extents, moving);
}

/* A kernel with stages cannot split a row among groups of threads, so its rows alone must fill the device. Short rows
 * would not be split anyway. */
static bool stages_pay(const weft_traits *traits, double rows) {
    return traits->work <= SMALL_WORK || (double)traits->work <= rows * SHORT_AXIS ||
           rows >= (traits->across ? ENOUGH_COLUMNS : ENOUGH_ROWS);
}

/* Fusing a reduction as a stage saves reading a row twice. That gains little if the reduction's work is far greater
 * than what it reads and what the stage would write, as in all-pairs distances. Such a reduction runs faster in a
 * kernel of its own, whose threads are laid out for it. */
static bool is_best_alone(const weft_traits *traits, double written) {
    return traits->work > SMALL_WORK && traits->work / 8 > traits->source && (double)traits->work / 8 > written;
}

bool weft_unroll(weft_draft *draft, uint64_t axes, int most) {
    uint64_t outermost = (((uint64_t)1 << draft->result_rank) - 1) & ~draft->staged;
    bool fits =
        draft->may_unroll && !(axes & ~outermost) && volume(draft->result_extents, axes | draft->unrolled) <= most;
    draft->unrolled |= fits ? axes : 0;
    return fits;
}

static weft_verdict decide_broadcast(weft_draft *draft, const weft_traits *traits, const weft_place *place, int loop,
                                     uint64_t invariant) {
    uint64_t result_axes = ((uint64_t)1 << draft->result_rank) - 1;
    double repeats = volume(draft->extents, invariant), elements = elements_at(draft, place);
    if (traits->height == 0 &&
        (traits->cost < WEFT_COST_OF_A_LOAD || (traits->size == 1 && traits->cost < 8 * WEFT_COST_OF_A_LOAD)))
        return WEFT_GO_ON;
    if (weft_unroll(draft, invariant, traits->parts > WEFT_MAX_UNROLL ? traits->parts : WEFT_MAX_UNROLL))
        return WEFT_REARRANGE;
    /* A stage along earlier axes reads far apart, so what it reads twice stays in the cache only if it is short. */
    bool is_local = (invariant | (invariant - 1)) == result_axes || repeats <= SHORT_AXIS;
    if (draft->may_stage && traits->height > 0 && loop == 0 && is_local && !draft->staged && !draft->unrolled &&
        !is_best_alone(traits, elements * repeats) && stages_pay(traits, elements) &&
        (elements >= ENOUGH_ROWS || elements * repeats <= SMALL_WORK)) {
        draft->staged = invariant;
        return WEFT_REARRANGE;
    }
    if (weft_expands(traits) && repeats <= SHORT_AXIS)
        return WEFT_GO_ON;
    return traits->height == 0 && traits->cost * elements * repeats < WEFT_COST_OF_A_LAUNCH
               ? WEFT_GO_ON
               : cut(draft, WEFT_STORED_FOR_BROADCAST);
}

/* A stencil over a lazy array would compute each of its elements several times. */
static bool is_computed_again(const weft_draft *draft, int term, const weft_place *place, int loop) {
    double elements = elements_at(draft, place);
    bool again = false;
    for (int visit = draft->first_visits[term]; visit >= 0; visit = draft->visits[visit].next) {
        const weft_place *earlier = &draft->places[draft->visits[visit].place];
        if (weft_place_loop(draft, earlier) == loop || draft->analysis->formula->terms[term].kind == WEFT_TERM_REDUCE) {
            elements += elements_at(draft, earlier);
            again = true;
        }
    }
    return again && elements > 1.5 * (double)draft->analysis->traits[term].size;
}

static int64_t loop_length(const weft_draft *draft, const weft_draft_loop *loop) {
    int64_t length = 1;
    for (int axis = 0; axis < loop->axis_count; axis++)
        length *= draft->extents[loop->first_axis + axis];
    return length;
}

static weft_verdict decide_loop(weft_draft *draft, int term, int parent) {
    int64_t length = weft_reduce_length(draft->analysis, term);
    if (length <= SHORT_LOOP)
        return WEFT_GO_ON;
    if (parent != 0)
        return weft_expands(&draft->analysis->traits[term]) ? WEFT_GO_ON : cut(draft, WEFT_STORED_FOR_PARALLELISM);
    /* A kernel has one thread layout, so its long reductions must have the same length and direction. */
    bool along = weft_reduce_is_along(draft->analysis->formula, term);
    for (int other = 1 + (draft->staged != 0); other < draft->loop_count; other++) {
        const weft_draft_loop *loop = &draft->loops[other];
        int64_t other_length = loop_length(draft, loop);
        if (loop->parent == 0 && other_length > SHORT_LOOP && (other_length != length || loop->along != along))
            return cut(draft, WEFT_STORED_FOR_LOOPS);
    }
    return WEFT_GO_ON;
}

weft_verdict weft_decide_fusion(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_traits *traits = &draft->analysis->traits[term];
    int kind = draft->analysis->formula->terms[term].kind;
    /* A view, or a cheap broadcast of a reduction, is never stored itself. The decision falls on its smaller operand.
     * An update likewise only chooses between its operands. */
    bool cheap_broadcast =
        traits->height > 0 && weft_is_cheap_broadcast(traits) && traits->cost < 2 * WEFT_COST_OF_A_LOAD;
    if (kind == WEFT_TERM_VIEW || kind == WEFT_TERM_UPDATE || cheap_broadcast ||
        (traits->height == 0 && traits->cost < 2))
        return WEFT_GO_ON;
    int loop = weft_place_loop(draft, place);
    /* An inner loop cannot be written out for a stack below. Storing this term instead still saves storing the stack.
     */
    if (traits->parts > 0 && loop != 0 && !weft_expands(traits))
        return cut(draft, WEFT_STORED_FOR_LOOPS);
    uint64_t invariant = invariant_axes(draft, place, loop);
    weft_verdict verdict = invariant ? decide_broadcast(draft, traits, place, loop, invariant) : WEFT_GO_ON;
    if (verdict != WEFT_GO_ON)
        return verdict;
    if ((traits->loads || traits->cost >= 4 * WEFT_COST_OF_A_LOAD) && !weft_expands(traits) &&
        is_computed_again(draft, term, place, loop))
        return cut(draft, WEFT_STORED_FOR_OFFSETS);
    if (traits->height > 0 && loop == 0 && context != 0 && !stages_pay(traits, elements_at(draft, place)))
        return cut(draft, WEFT_STORED_FOR_PARALLELISM);
    return kind == WEFT_TERM_REDUCE && weft_reduce_loops(draft->analysis, term) ? decide_loop(draft, term, loop)
                                                                                : WEFT_GO_ON;
}
