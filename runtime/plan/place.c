/* Which elements of its operands a term reads at a place: through a map, across the seams of a roll, or on either side
 * of the window of an update. */
#include "kernels/counts.h"
#include "runtime/plan/draft.h"

enum { NO_AXIS = -1, SEVERAL_AXES = -2 };

int weft_draft_stop(weft_draft *draft, weft_verdict verdict, int term) {
    if (draft->verdict == WEFT_GO_ON) {
        draft->verdict = verdict;
        draft->cut = term;
    }
    return WEFT_NO_VALUE;
}

int weft_draft_cut(weft_draft *draft, int term, weft_store_reason reason) {
    if (draft->verdict == WEFT_GO_ON)
        draft->reason = reason;
    return weft_draft_stop(draft, WEFT_CUT, term);
}

bool weft_follow(weft_draft *draft, int term, const weft_place *place, const weft_map *map, weft_place *result) {
    weft_map outer = {draft->axis_count, draft->extents, place->strides, place->offset};
    *result = (weft_place){0};
    if (weft_map_compose(&outer, map, result->strides, &result->offset))
        return true;
    weft_draft_cut(draft, term, WEFT_STORED_FOR_STRIDES);
    return false;
}

/* The coordinate on one axis of `term` at `place`. */
static bool follow_axis(weft_draft *draft, int term, const weft_place *place, int axis, weft_place *coordinate) {
    const weft_formula *formula = draft->analysis->formula;
    int64_t unit[WEFT_MAX_RANK] = {0};
    unit[axis] = 1;
    weft_map along = {formula->terms[term].rank, weft_term_extents(formula, term), unit, 0};
    return weft_follow(draft, term, place, &along, coordinate);
}

/* The one axis of the draft that `place` moves with. */
static int moving_axis(const weft_draft *draft, const weft_place *place) {
    int moving = NO_AXIS;
    for (int axis = 0; axis < draft->axis_count; axis++)
        if (place->strides[axis] != 0)
            moving = moving == NO_AXIS ? axis : SEVERAL_AXES;
    return moving;
}

/* Adds to `read` the wrap-around of one rolled axis. `along` is the coordinate on that axis, and `step` its stride in
 * memory. Coordinate c reads c - shift, or c - shift + extent while that is negative. */
static bool add_seam(const weft_draft *draft, const weft_place *along, int64_t shift, int64_t extent, int64_t step,
                     weft_place *read, weft_draft_operand *seams) {
    int moving = moving_axis(draft, along);
    if (moving == SEVERAL_AXES)
        return false;
    bool wrapped = along->offset < shift;
    read->offset += (wrapped ? extent - shift : -shift) * step;
    if (moving == NO_AXIS || wrapped == (along->strides[moving] < 0))
        return true;
    int64_t speed = along->strides[moving];
    int64_t from = wrapped ? (shift - along->offset + speed - 1) / speed : (along->offset - shift) / -speed + 1;
    if (from >= draft->extents[moving])
        return true;
    if (seams->seam_count == WEFT_MAX_UNROLL)
        return false;
    seams->seams[seams->seam_count++] = (weft_seam){moving, from, (wrapped ? -extent : extent) * step};
    return true;
}

bool weft_place_roll(weft_draft *draft, int roll, const weft_place *place, const weft_map *window, weft_place *read,
                     weft_draft_operand *seams) {
    const int64_t *shifts = weft_term_details(draft->analysis->formula, roll);
    if (!weft_follow(draft, roll, place, window, read))
        return false;
    for (int axis = 0; axis < window->rank; axis++) {
        weft_place along;
        if (shifts[axis] != 0 &&
            !(follow_axis(draft, roll, place, axis, &along) &&
              add_seam(draft, &along, shifts[axis], window->extents[axis], window->strides[axis], read, seams)))
            return weft_draft_cut(draft, roll, WEFT_STORED_FOR_STRIDES), false;
    }
    return true;
}

/* Whether `update` is the one that the kernel stores a box of, or the base of that, or its base, and so on. */
static bool is_in_chain(const weft_draft *draft, int update) {
    const weft_formula *formula = draft->analysis->formula;
    int link = draft->request.results[0];
    while (draft->request.box && link > update && formula->terms[link].kind == WEFT_TERM_UPDATE) {
        link = formula->terms[link].operands[0];
        if (draft->analysis->kept[link])
            return false;
    }
    return draft->request.box && link == update;
}

/* The first step along the draft's axis `moving` at which `along` enters or leaves the range from `start` to `end`. */
static int64_t first_crossing(const weft_place *along, int moving, int64_t start, int64_t end) {
    int64_t speed = along->strides[moving], from = along->offset;
    return speed > 0 ? weft_divide_up((from < start ? start : end) - from, speed)
                     : weft_divide_up(from + 1 - (from >= end ? end : start), -speed);
}

/* The kernel's box must lie wholly inside the window or wholly outside it. Otherwise it is split at the window's face,
 * on the outermost axis first, so that rows stay whole. A kernel that only reads a stack writes out that axis instead.
 * No load is then masked or out of bounds. */
__attribute__((noinline)) int weft_see_through_update(weft_draft *draft, int update, const weft_place *place,
                                                      weft_place *result) {
    const weft_formula *formula = draft->analysis->formula;
    const weft_term *self = &formula->terms[update];
    weft_dims shape = {self->rank, weft_term_extents(formula, update)};
    weft_map window = weft_term_window(formula, update);
    weft_box box;
    bool splits = is_in_chain(draft, update);
    if (!(splits || weft_stack_parts(formula, update) > 0) || !weft_map_box(&window, shape, &box))
        return weft_draft_cut(draft, update, WEFT_STORED_AS_UPDATE);
    draft->fixes_offset[update] = true;
    *result = (weft_place){0};
    int straddled = NO_AXIS;
    int64_t stride = 1, crossing = 0;
    for (int axis = shape.count - 1; axis >= 0; stride *= box.extents[axis--]) {
        weft_place along;
        if (!follow_axis(draft, update, place, axis, &along))
            return WEFT_NO_VALUE;
        int64_t start = box.starts[axis], end = start + box.extents[axis], low = along.offset, high = low;
        result->offset += (along.offset - start) * stride;
        for (int own = 0; own < draft->axis_count; own++) {
            *(along.strides[own] < 0 ? &low : &high) += along.strides[own] * (draft->extents[own] - 1);
            result->strides[own] += along.strides[own] * stride;
        }
        if (high < start || low >= end) {
            *result = *place;
            return self->operands[0];
        }
        if (low < start || high >= end) {
            straddled = moving_axis(draft, &along);
            crossing = straddled >= 0 ? first_crossing(&along, straddled, start, end) : 0;
        }
    }
    if (straddled == NO_AXIS)
        return self->operands[1];
    if (straddled == SEVERAL_AXES || straddled >= draft->result_rank)
        return weft_draft_cut(draft, update, WEFT_STORED_AS_UPDATE);
    if (!splits && !weft_unroll(draft, (uint64_t)1 << straddled, WEFT_MAX_UNROLLED_STACK))
        return weft_draft_cut(draft, update, WEFT_STORED_AS_UPDATE);
    if (!splits)
        return weft_draft_stop(draft, WEFT_REARRANGE, update);
    draft->split_axis = draft->result_axes[straddled];
    draft->split_at = crossing;
    return weft_draft_stop(draft, WEFT_SPLIT, update);
}
