/* The statements that a random program is made of. */
#include "tests/programs/program.h"

#include <stdlib.h>
#include <string.h>

static value draw_value(program *p, const window *target, shape wanted) {
    return draw_formula(p, target, wanted, (int)draw(p, p->size == SIZE_TINY ? 4 : 3));
}

/* Gives a name a new value. Borrowed memory is assigned to instead, so that it stays in use. */
static void rebind(program *p, variable *v, value x) {
    if (writes_through(v)) {
        window_assign(p, whole_window(v), x);
        return;
    }
    x = value_broadcast(settled(p, x), v->value.tensor.shape);
    list(p, "%s = %s", v->name, x.text);
    expect_ok(p, weft_set(v->value.array, x.array));
    memmove(v->value.tensor.data, x.tensor.data, (size_t)shape_size(x.tensor.shape) * sizeof(double));
}

static value named(program *p, const char *name, value x) {
    list(p, "%s = %s", name, x.text);
    x.text = name;
    return x;
}

/* Keeps a value for a later check. The one whose place it takes is checked or dropped. */
static variable *hold(program *p, value x) {
    int slot = (int)draw(p, HELD_COUNT), moves = one_in(p, 2) && p->in_loop;
    variable *held = &p->held[(slot + moves * p->round) % HELD_COUNT];
    if (one_in(p, 4) && !p->quiet)
        check_variable(p, held);
    list(p, "h[%s] = %s", moves ? text("(t + %d) %% %d", slot, HELD_COUNT) : text("%d", slot), x.text);
    x.array = weft_copy(x.array);
    expect_ok(p, x.array ? WEFT_OK : weft_last_status());
    variable_set(held, x);
    return held;
}

static void assign_window(program *p, variable *v) {
    window w = draw_window(p, v);
    window_assign(p, w, one_in(p, 10) ? draw_scalar(p) : draw_value(p, &w, w.shape));
}

static void update_window(program *p, variable *v) {
    window w = draw_window(p, v);
    value old = window_read(p, w);
    window_assign(p, w, value_apply(WEFT_OP_ADD, old, draw_value(p, &w, w.shape)));
}

static void replace_whole(program *p, variable *v) {
    window w = whole_window(v);
    rebind(p, v, draw_value(p, &w, w.shape));
}

/* One position along an axis, with all of `w` along the others. */
static window edge(window w, int axis, int64_t position) {
    w.starts[axis] = position;
    w.shape = shape_without(w.shape, axis);
    for (; axis < w.shape.rank; axis++)
        w.axes[axis] = w.axes[axis + 1];
    return w;
}

static void assign_edges(program *p, window interior) {
    window all = whole_window(interior.of), across = one_in(p, 3) ? interior : all;
    int64_t style = draw(p, 5), first = draw(p, 2 * all.shape.rank);
    for (int i = 0; i < 2 * all.shape.rank; i++) {
        int side = (int)(first + i) % (2 * all.shape.rank), axis = side / 2;
        int64_t last = all.shape.extents[axis] - 1, rule = style < 4 ? style : draw(p, 5);
        if (last < 2 || rule == 4)
            continue;
        window to = edge(across, axis, side % 2 ? last : 0);
        value x = rule == 0   ? window_read(p, edge(across, axis, side % 2 ? 1 : last - 1)) /* periodic */
                  : rule == 1 ? window_read(p, edge(across, axis, side % 2 ? last - 1 : 1)) /* copied */
                  : rule == 2 ? draw_scalar(p)
                              : draw_formula(p, &to, to.shape, 1);
        window_assign(p, to, x);
    }
}

/* The interior becomes a sum of its neighbours, in the same array or in another of its shape. */
static void stencil_then_edges(program *p, variable *v) {
    window interior = whole_window(v);
    int64_t radius = 1 + one_in(p, 4);
    for (int axis = 0; axis < interior.shape.rank; axis++)
        if (interior.shape.extents[axis] > 2 * radius) {
            interior.shape.extents[axis] -= 2 * radius;
            interior.starts[axis] = radius;
        }
    window source = interior;
    variable *other = draw_variable(p);
    if (shape_equal(other->value.tensor.shape, v->value.tensor.shape) && one_in(p, 3))
        source.of = other;
    value sum = window_read(p, interior);
    for (int side = 0; side < 2 * interior.shape.rank; side++)
        if (!one_in(p, 5)) {
            value neighbour = window_read(p, shifted_window(source, side / 2, side % 2 ? radius : -radius));
            sum = value_apply(one_in(p, 3) ? WEFT_OP_SUB : WEFT_OP_ADD, sum, neighbour);
        }
    window_assign(p, interior, sum);
    if (one_in(p, 8))
        hold(p, window_read(p, draw_window(p, v)));
    if (!one_in(p, 4))
        assign_edges(p, interior);
}

static void swap_windows(program *p, variable *v) {
    window first = draw_window(p, v);
    window second = draw_window_of_shape(p, one_in(p, 3) ? draw_variable(p) : v, first.shape);
    if (!shape_equal(first.shape, second.shape))
        return;
    value saved = named(p, "x", window_read(p, first));
    window_assign(p, first, window_read(p, second));
    window_assign(p, second, saved);
}

/* One lazy value is assigned, and used again after that assignment has changed what it read. */
static void use_twice(program *p, variable *v) {
    window w = draw_window(p, v);
    value x = named(p, "x", draw_value(p, &w, w.shape));
    window_assign(p, w, x);
    window next = draw_window_of_shape(p, draw_variable(p), w.shape);
    if (shape_equal(next.shape, w.shape))
        window_assign(p, next, value_apply(WEFT_OP_SUB, window_read(p, next), x));
}

static void store_and_reduce(program *p, variable *v) {
    window w = one_in(p, 2) ? whole_window(v) : draw_window(p, v);
    value x = named(p, "x", settled(p, draw_value(p, &w, w.shape)));
    window_assign(p, w, x);
    value stored = one_in(p, 2) ? x : window_read(p, whole_window(v));
    value total = draw_reduction(p, stored, (int)draw(p, stored.tensor.shape.rank + 1) - 1);
    hold(p, total);
    if (one_in(p, 2) && !p->quiet) {
        list(p, "eval(%s, that)", v->name);
        expect_ok(p, weft_eval_many((const weft_array *[]){v->value.array, total.array}, 2));
    }
}

static void assign_by_positions(program *p, variable *v) {
    window all = whole_window(v);
    int axis = (int)draw(p, all.shape.rank);
    int64_t extent = all.shape.extents[axis], count = 1 + draw(p, one_in(p, 2) && extent > 4 ? 4 : extent);
    value positions = draw_positions(p, &all, count, extent);
    value x = settled(p, draw_value(p, &all, shape_with(all.shape, axis, count)));
    if (one_in(p, 2)) {
        rebind(p, v, value_scatter(v->value, positions, x, axis, !one_in(p, 4) && p->numbers != NUMBERS_REAL));
        return;
    }
    weft_index items[MAX_AXES] = {WEFT_ALL, WEFT_ALL, WEFT_ALL};
    items[axis] = WEFT_BY(positions.array);
    list(p, "%s[%.*s%s] = %s", v->name, 3 * axis, ":, :, ", positions.text, x.text);
    expect_ok(p, weft_assign(v->value.array, (weft_subscript){axis + 1, items}, x.array));
    tensor_scatter(v->value.tensor, positions.tensor, x.tensor, axis, false);
}

static void assign_by_mask(program *p, variable *v) {
    window all = whole_window(v);
    value mask = value_apply(WEFT_OP_GREATER, v->value, draw_formula(p, &all, all.shape, 1));
    value x = settled(p, one_in(p, 2) ? draw_scalar(p) : draw_formula(p, &all, (shape){0}, 1));
    list(p, "%s[%s] = %s", v->name, mask.text, x.text);
    expect_ok(p, weft_assign(v->value.array, WEFT_INDEX(WEFT_BY(mask.array)), x.array));
    tensor result = tensor_where(mask.tensor, x.tensor, v->value.tensor);
    memcpy(v->value.tensor.data, result.data, (size_t)shape_size(all.shape) * sizeof(double));
}

static void hold_old_version(program *p, variable *v) {
    window w = draw_window(p, v);
    int64_t kind = draw(p, 3);
    hold(p, kind == 0 ? v->value : kind == 1 ? window_read(p, w) : draw_value(p, &w, w.shape));
}

/* Changes borrowed memory behind Weft's back, which must not reach what was computed from it before. */
static void write_from_host(program *p, variable *v) {
    size_t width = weft_dtype_size(p->dtype);
    int64_t position = draw(p, shape_size(v->value.tensor.shape));
    value x = draw_scalar(p);
    list(p, "sync(); memory_of(%s)[%d] = %s", v->name, (int)position, x.text);
    expect_ok(p, weft_sync(weft_current_device()));
    void *element = tensor_pack(x.tensor);
    memcpy((char *)v->lent + (size_t)position * width, element, width);
    free(element);
    v->value.tensor.data[position] = x.tensor.data[0];
}

static void pin_window(program *p, variable *v) {
    variable *held = hold(p, window_read(p, draw_window(p, v)));
    list(p, "pin(that)");
    held->pin = weft_pin_view(held->value.array, &held->native, held->strides);
    expect_ok(p, held->pin ? WEFT_OK : weft_last_status());
    weft_release(held->value.array);
    held->value.array = NULL;
}

/* In a loop it happens only in some rounds, so that pending work is cut at varying places. */
static void observe(program *p, variable *v) {
    int period = p->in_loop ? 1 + (int)draw(p, 40) : 1, slot = (int)draw(p, HELD_COUNT);
    int64_t kind = draw(p, 8);
    choices after = p->source;
    after.position += 64;
    if (period > 1)
        list(p, "# The next statement runs only where t %% %d == 0.", period);
    if (p->round % period) {
        p->source = after;
        return;
    }
    if (kind == 0) {
        list(p, "del h[%d]", slot);
        variable_clear(&p->held[slot]);
    } else if (kind == 1) {
        list(p, "check_if_held(h[%d])", slot);
        check_variable(p, &p->held[slot]);
    } else if (kind == 2) {
        check_variable(p, v);
    } else if (kind == 3) {
        check(p, window_read(p, draw_window(p, v)));
    } else if (kind < 6) {
        variable *other = draw_variable(p);
        list(p, "eval(%s, %s)", v->name, other->name);
        expect_ok(p, weft_eval_many((const weft_array *[]){v->value.array, other->value.array}, 2));
    } else {
        (writes_through(v) ? write_from_host : pin_window)(p, v);
    }
    p->source = after;
}

void run_statement(program *p) {
    static void (*const statements[])(program *, variable *) = {
        assign_window,       assign_window,      assign_window,    update_window,    update_window,    replace_whole,
        stencil_then_edges,  stencil_then_edges, swap_windows,     use_twice,        store_and_reduce, replace_whole,
        assign_by_positions, assign_by_mask,     hold_old_version, hold_old_version, observe,          observe};
    int64_t count = sizeof statements / sizeof *statements;
    variable *v = draw_variable(p);
    statements[draw(p, p->quiet ? count - 2 : count)](p, v);
}
