#include "runtime/plan/guard.h"

#include "kernels/counts.h"
#include <stdlib.h>
#include <string.h>

/* The search is exponential at worst. If it runs out of tries, the elements are taken to overlap. */
enum { MOST_TRIES = 64 };

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than WEFT_GUARD_AXES. */
static bool may_add_up(const struct weft_guard_axis *axes, int count, int64_t sum, int *tries) {
    if (count == 0 || sum < 0)
        return sum == 0;
    int64_t rest = 0;
    for (int axis = 1; axis < count; axis++)
        rest += axes[axis].stride * axes[axis].steps;
    for (int64_t steps = weft_least(sum / axes->stride, axes->steps); steps >= 0; steps--) {
        int64_t left = sum - steps * axes->stride;
        if (left > rest)
            return false;
        if (++*tries > MOST_TRIES || may_add_up(axes + 1, count - 1, left, tries))
            return true;
    }
    return false;
}

static weft_overlap overlap_of(const weft_guard *guard, const weft_formula *formula) {
    int64_t distance =
        guard->distance + weft_term_offset(formula, guard->second) - weft_term_offset(formula, guard->first);
    int tries = 0;
    if (distance == 0 && guard->same_strides)
        return WEFT_IDENTICAL;
    return may_add_up(guard->axes, guard->axis_count, guard->reach + distance, &tries) ? WEFT_OVERLAPPING
                                                                                       : WEFT_DISJOINT;
}

/* With no room for another stride, the smallest one becomes 1, which can make up any distance that the two could. */
static void add_axis(weft_guard *guard, int64_t stride, int64_t steps) {
    int place = 0;
    while (place < guard->axis_count && guard->axes[place].stride > stride)
        place++;
    struct weft_guard_axis *axis = &guard->axes[place], *last = &guard->axes[WEFT_GUARD_AXES - 1];
    if (place < guard->axis_count && axis->stride == stride) {
        axis->steps += steps;
    } else if (guard->axis_count == WEFT_GUARD_AXES) {
        *last = (struct weft_guard_axis){1, last->stride * last->steps + stride * steps};
    } else {
        memmove(axis + 1, axis, (size_t)(guard->axis_count++ - place) * sizeof *axis);
        *axis = (struct weft_guard_axis){stride, steps};
    }
}

static void add_axes(weft_guard *guard, const weft_map *map, int sign) {
    for (int axis = 0; axis < map->rank; axis++) {
        int64_t stride = sign * map->strides[axis], steps = map->extents[axis] - 1;
        if (stride == 0 || steps == 0)
            continue;
        guard->reach += stride < 0 ? -stride * steps : 0;
        add_axis(guard, llabs(stride), steps);
    }
}

weft_guard weft_guard_overlap(const weft_formula *formula, const weft_map *a, int a_term, const weft_map *b,
                              int b_term) {
    size_t bytes = (size_t)a->rank * sizeof(int64_t);
    weft_guard guard = {.first = (uint16_t)a_term, .second = (uint16_t)b_term, .distance = b->offset - a->offset};
    guard.same_strides =
        a->rank == b->rank && memcmp(a->strides, b->strides, bytes) == 0 && memcmp(a->extents, b->extents, bytes) == 0;
    add_axes(&guard, a, 1);
    add_axes(&guard, b, -1);
    guard.overlap = (uint8_t)overlap_of(&guard, formula);
    return guard;
}

weft_guard weft_guard_offset(const weft_formula *formula, int term) {
    return (weft_guard){.first = (uint16_t)term,
                        .second = WEFT_NO_TERM,
                        .overlap = WEFT_IDENTICAL,
                        .same_strides = true,
                        .distance = formula->offsets[term]};
}

bool weft_guards_are_equal(const weft_guard *a, const weft_guard *b) {
    return a->first == b->first && a->second == b->second && a->distance == b->distance && a->reach == b->reach &&
           a->same_strides == b->same_strides && memcmp(a->axes, b->axes, sizeof a->axes) == 0;
}

bool weft_guard_holds(const weft_guard *guard, const weft_formula *formula) {
    return overlap_of(guard, formula) == guard->overlap;
}
