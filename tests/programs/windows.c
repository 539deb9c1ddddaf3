/* Windows on named arrays: drawing them, moving them from round to round, reading them and assigning to them. */
#include "tests/programs/program.h"

#include <stdlib.h>

static shape base_shape(window w) { return w.of->value.tensor.shape; }

/* The axis of the window that runs along this axis of its array, or -1. */
static int axis_along(window w, int base_axis) {
    for (int axis = 0; axis < w.shape.rank; axis++)
        if (w.axes[axis] == base_axis)
            return axis;
    return -1;
}

static int64_t span(window w, int base_axis) {
    int axis = axis_along(w, base_axis);
    return axis < 0 ? 1 : (w.shape.extents[axis] - 1) * llabs(w.steps[axis]) + 1;
}

static int64_t last_start(window w, int base_axis) { return base_shape(w).extents[base_axis] - span(w, base_axis); }

/* In a loop a start may slide, wrap or jump. Its range is often short, so that two windows meet now and then. */
static void draw_start(program *p, window *w, int base_axis) {
    int last = (int)last_start(*w, base_axis), t = (int)p->round;
    int period = 1 + (one_in(p, 2) && last > 3 ? 1 + (int)draw(p, 3) : last), phase = (int)draw(p, period);
    int64_t *start = &w->starts[base_axis];
    const char **motion = &w->motions[base_axis];
    switch (draw(p, p->in_loop && last ? 9 : 4)) {
    case 0: *start = 0; break;
    case 1: *start = last; break;
    case 2: *start = last / 2; break;
    case 3: *start = phase; break;
    case 4: *start = t % period, *motion = text("t %% %d", period); break;
    case 5: *start = (t + phase) % period, *motion = text("(t + %d) %% %d", phase, period); break;
    case 6: *start = last - t % period, *motion = text("%d - t %% %d", last, period); break;
    case 7: *start = t / 7 % period, *motion = text("t // 7 %% %d", period); break;
    default: *start = (t * t * 5 / 3 + phase) % period, *motion = text("(t * t * 5 // 3 + %d) %% %d", phase, period);
    }
}

window whole_window(variable *of) {
    return (window){.of = of, .shape = of->value.tensor.shape, .axes = {0, 1, 2}, .steps = {1, 1, 1}};
}

window draw_window_of_shape(program *p, variable *of, shape wanted) {
    window w = {.of = of, .shape = wanted, .axes = {-1, -1, -1}, .steps = {1, 1, 1}};
    shape base = base_shape(w);
    bool shuffled = one_in(p, 5), plain = !one_in(p, 3);
    for (int axis = wanted.rank - 1; axis >= 0; axis--) {
        int first = shuffled ? (int)draw(p, base.rank) : 0;
        for (int i = base.rank - 1; i >= 0 && w.axes[axis] < 0; i--) {
            int candidate = (first + i) % base.rank;
            if (axis_along(w, candidate) < 0 && base.extents[candidate] >= wanted.extents[axis])
                w.axes[axis] = candidate;
        }
        if (w.axes[axis] < 0) {
            w.shape.extents[axis] = 1;
        } else if (!plain) {
            int64_t step = 1 + draw(p, 3);
            step = (wanted.extents[axis] - 1) * step < base.extents[w.axes[axis]] ? step : 1;
            w.steps[axis] = one_in(p, 2) ? -step : step;
        }
    }
    for (int axis = 0; axis < base.rank; axis++)
        draw_start(p, &w, axis);
    return w;
}

window draw_window(program *p, variable *of) {
    shape base = of->value.tensor.shape, wanted = {0};
    for (int axis = 0; axis < base.rank; axis++) {
        int64_t n = base.extents[axis], extents[] = {n, n, n - 1, n - 2, n / 2, n / 3, 1, 1 + draw(p, n)};
        int64_t extent = extents[draw(p, 8)];
        if (!one_in(p, 4))
            wanted.extents[wanted.rank++] = extent > 0 ? extent : 1;
    }
    if (wanted.rank > 1 && one_in(p, 8))
        wanted = shape_with(shape_with(wanted, 0, wanted.extents[1]), 1, wanted.extents[0]);
    return draw_window_of_shape(p, of, wanted);
}

window shifted_window(window w, int axis, int64_t by) {
    int64_t start = w.starts[axis] + by, last = last_start(w, axis);
    w.starts[axis] = start < 0 ? 0 : start > last ? last : start;
    if (w.motions[axis])
        w.motions[axis] = text("clip(%s + %d, 0, %d)", w.motions[axis], (int)by, (int)last);
    return w;
}

static weft_layout layout_of(window w) {
    weft_layout layout = {.rank = w.shape.rank, .extents = {1, 1, 1}};
    int64_t stride = 1;
    for (int base_axis = base_shape(w).rank - 1; base_axis >= 0; base_axis--) {
        int axis = axis_along(w, base_axis);
        layout.offset += stride * (w.starts[base_axis] + (axis >= 0 && w.steps[axis] < 0 ? span(w, base_axis) - 1 : 0));
        if (axis >= 0) {
            layout.extents[axis] = w.shape.extents[axis];
            layout.strides[axis] = stride * w.steps[axis];
        }
        stride *= base_shape(w).extents[base_axis];
    }
    return layout;
}

/* Whether a subscript can express the window, as it can if there are no new or exchanged axes. */
static bool is_in_order(window w) {
    for (int axis = 0; axis < w.shape.rank; axis++)
        if (w.axes[axis] <= (axis ? w.axes[axis - 1] : -1))
            return false;
    return true;
}

static weft_subscript subscript_of(window w) {
    weft_index *items = scratch(1, MAX_AXES * sizeof *items);
    for (int base_axis = 0; base_axis < base_shape(w).rank; base_axis++) {
        int axis = axis_along(w, base_axis);
        int64_t low = w.starts[base_axis], high = low + span(w, base_axis);
        items[base_axis] = axis < 0            ? WEFT_AT(low)
                           : w.steps[axis] > 0 ? WEFT_STEP(low, high, w.steps[axis])
                                               : WEFT_STEP(high - 1, low ? low - 1 : WEFT_OPEN, w.steps[axis]);
    }
    return (weft_subscript){base_shape(w).rank, items};
}

/* `a[3:+5:-2]` takes every second of the five positions from 3 on, backwards. `.strided(1, 0)` marks a window that is
 * reached through a layout, and gives its axes. */
static const char *window_text(window w, bool strided) {
    const char *items = "", *axes = "";
    for (int base_axis = 0; base_axis < base_shape(w).rank; base_axis++) {
        int axis = axis_along(w, base_axis);
        const char *item = w.motions[base_axis] ? w.motions[base_axis] : text("%d", (int)w.starts[base_axis]);
        if (axis >= 0)
            item = text("%s:+%d%s", item, (int)span(w, base_axis),
                        w.steps[axis] == 1 ? "" : text(":%d", (int)w.steps[axis]));
        items = text("%s%s%s", items, base_axis ? ", " : "", item);
    }
    for (int axis = 0; axis < w.shape.rank; axis++)
        axes = text("%s%s%s", axes, axis ? ", " : "", w.axes[axis] < 0 ? "None" : text("%d", w.axes[axis]));
    return text("%s[%s]%s", w.of->name, items, strided ? text(".strided(%s)", axes) : "");
}

value window_read(program *p, window w) {
    value base = w.of->value;
    weft_layout layout = layout_of(w);
    bool strided = one_in(p, 4) || !is_in_order(w);
    weft_array *array = strided ? weft_as_strided(base.array, &layout) : weft_slice(base.array, subscript_of(w));
    /* A layout over writable borrowed memory is an alias of it, and the oracle expects a value. */
    if (strided && writes_through(w.of))
        array = weft_copy(array);
    return (value){array, tensor_read(base.tensor, &layout), p->round ? w.of->name : window_text(w, strided),
                   base.bound};
}

void window_assign(program *p, window w, value x) {
    value base = w.of->value;
    weft_layout layout = layout_of(w);
    bool strided = one_in(p, 4) || !is_in_order(w);
    x = settled(p, x);
    list(p, "%s = %s", window_text(w, strided), x.text);
    expect_ok(p, strided ? weft_assign_strided(base.array, &layout, WEFT_WHOLE, x.array)
                         : weft_assign(base.array, subscript_of(w), x.array));
    tensor_write(base.tensor, &layout, x.tensor);
}
