/* Random formulas of a wanted shape, whose values stay small enough for exact arithmetic. */
#include "tests/programs/program.h"

/* The most that an element of a named array of floats may be. A sum of 1.2 million such integers is exact in f32. */
static double limit(const program *p) { return p->variables[0].value.bound; }

value settled(program *p, value x) {
    if (p->numbers == NUMBERS_WRAPPING || x.bound <= limit(p))
        return x;
    if (p->numbers == NUMBERS_WHOLE)
        return value_by_number(WEFT_OP_REMAINDER, x, limit(p) + 1);
    if (one_in(p, 2))
        return value_by_number(WEFT_OP_MUL, x, 0.99 * limit(p) / x.bound);
    value fraction = value_apply(WEFT_OP_SUB, x, value_floor(x));
    fraction.bound = 1;
    return fraction;
}

/* A value whose elements can be added in any order. */
static value summable(program *p, value x) {
    x = settled(p, x);
    return p->numbers == NUMBERS_REAL ? value_floor(value_by_number(WEFT_OP_MUL, x, 3)) : x;
}

value draw_scalar(program *p) {
    int phase = (int)draw(p, 7);
    bool varies = one_in(p, 3) && p->in_loop;
    double unit = p->numbers == NUMBERS_REAL ? 0.3 : 1;
    value x = value_scalar(p->dtype, unit * (double)((phase + (varies ? p->round : 0)) % 7 * 2 - 5));
    x.text = varies ? text("%g * ((t + %d) %% 7 * 2 - 5)", unit, phase) : x.text;
    x.bound = 7 * unit;
    return x;
}

static value draw_leaf(program *p, const window *target, shape wanted) {
    if (shape_equal(wanted, target->shape) && one_in(p, 2)) {
        window near = *target;
        variable *other = draw_variable(p);
        if (shape_equal(other->value.tensor.shape, near.of->value.tensor.shape) && one_in(p, 2))
            near.of = other;
        int axis = (int)draw(p, near.of->value.tensor.shape.rank);
        return window_read(p, one_in(p, 2) ? near : shifted_window(near, axis, draw(p, 5) - 2));
    }
    variable *of = one_in(p, 2) ? target->of : draw_variable(p);
    if (shape_equal(wanted, of->value.tensor.shape) && one_in(p, 2)) {
        value copy = of->value;
        copy.array = weft_copy(copy.array);
        copy.tensor = tensor_cast(copy.tensor, p->dtype);
        return copy;
    }
    if (wanted.rank && one_in(p, 10))
        wanted = shape_with(wanted, (int)draw(p, wanted.rank), 1);
    return window_read(p, draw_window_of_shape(p, of, wanted));
}

static value draw_full(program *p, const window *target, shape wanted, int depth) {
    return value_broadcast(draw_formula(p, target, wanted, depth), wanted);
}

static value draw_arithmetic(program *p, const window *target, shape wanted, int depth) {
    static const weft_op ops[] = {WEFT_OP_ADD, WEFT_OP_ADD, WEFT_OP_ADD,     WEFT_OP_SUB,     WEFT_OP_SUB,
                                  WEFT_OP_SUB, WEFT_OP_MUL, WEFT_OP_MAXIMUM, WEFT_OP_GREATER, WEFT_OP_DIV};
    weft_op op = ops[draw(p, p->numbers == NUMBERS_REAL ? 10 : 9)];
    value a = draw_formula(p, target, wanted, depth);
    if (one_in(p, 5))
        return value_apply(one_in(p, 2) ? WEFT_OP_MUL : WEFT_OP_ADD, a, draw_scalar(p));
    value b = draw_formula(p, target, wanted, depth);
    if (op == WEFT_OP_GREATER)
        return value_where(value_apply(op, a, b), draw_leaf(p, target, wanted), b);
    if (op == WEFT_OP_DIV)
        b = value_by_number(WEFT_OP_ADD, value_apply(WEFT_OP_MUL, b, b), 1);
    value result = value_apply(op, a, b);
    /* Repeated products of integers would soon wrap to zero, which hides mistakes. */
    result = op == WEFT_OP_MUL ? value_by_number(WEFT_OP_ADD, result, 1) : result;
    return result.bound > 1e4 ? settled(p, result) : result;
}

value draw_positions(program *p, const window *target, int64_t count, int64_t extent) {
    shape vector = {1, {count}};
    if (one_in(p, 3)) {
        value data = value_by_number(WEFT_OP_MUL, draw_full(p, target, vector, 0), 97);
        return value_by_number(WEFT_OP_REMAINDER, value_cast(data, WEFT_I32), (double)extent);
    }
    tensor positions = tensor_new(WEFT_I32, vector);
    uint64_t seed = scramble((uint64_t)(draw(p, 256) + 256 * p->round));
    for (int64_t i = 0; i < count; i++)
        positions.data[i] = (double)(scramble(seed + (uint64_t)i) % (uint64_t)extent);
    return value_upload(positions, text("integers(%d, size=%d)", (int)extent, (int)count));
}

value draw_reduction(program *p, value x, int axis) {
    return one_in(p, 4) ? value_reduce(WEFT_OP_MAXIMUM, x, axis)
                        : settled(p, value_reduce(WEFT_OP_ADD, summable(p, x), axis));
}

/* The length of an axis that is summed away: short, and shorter where the result is large. */
static int64_t draw_inner_extent(program *p, shape result) { return 1 + draw(p, shape_size(result) > 4096 ? 3 : 12); }

static value draw_leading_reduction(program *p, const window *target, shape wanted, int depth) {
    shape taller = {wanted.rank + 1, {draw_inner_extent(p, wanted), wanted.extents[0], wanted.extents[1]}};
    return value_squeeze(draw_reduction(p, draw_formula(p, target, taller, depth), 0), 0);
}

static value draw_product(program *p, const window *target, shape wanted, int depth) {
    int64_t inner = draw_inner_extent(p, wanted);
    value a = summable(p, draw_full(p, target, shape_with(wanted, wanted.rank - 1, inner), depth));
    value b = summable(p, draw_full(p, target, shape_with(wanted, wanted.rank - 2, inner), depth));
    return settled(p, value_matmul(a, b));
}

static value draw_join(program *p, const window *target, shape wanted, int axis, int depth) {
    value parts[MAX_PARTS];
    int64_t left = wanted.extents[axis];
    bool stack = left <= MAX_PARTS && one_in(p, 2);
    int count = 0;
    for (; left > 0; count++) {
        int64_t extent = stack || (count < 2 && one_in(p, 3)) ? 1 : count < 2 ? 1 + draw(p, left) : left;
        shape part = stack ? shape_without(wanted, axis) : shape_with(wanted, axis, extent);
        parts[count] = draw_full(p, target, part, stack && depth ? 1 : depth);
        left -= extent;
    }
    return value_join(parts, count, axis, stack);
}

static value draw_roll(program *p, value x, int axis) {
    int64_t shift = draw(p, 5) - 2;
    bool varies = one_in(p, 3) && p->in_loop;
    value rolled = value_roll(x, shift + (varies ? p->round : 0), axis);
    rolled.text = varies ? text("roll(%s, t + %d, %d)", x.text, (int)shift, axis) : rolled.text;
    return rolled;
}

static value draw_gather(program *p, const window *target, shape wanted, int axis, int depth) {
    int64_t extent = one_in(p, 2) ? wanted.extents[axis] : 1 + draw(p, wanted.extents[axis]);
    value x = draw_full(p, target, shape_with(wanted, axis, extent), depth);
    return value_take(x, draw_positions(p, target, wanted.extents[axis], extent), axis);
}

value draw_formula(program *p, const window *target, shape wanted, int depth) {
    if (depth-- == 0 || one_in(p, 6))
        return draw_leaf(p, target, wanted);
    int64_t kind = draw(p, 24);
    if (kind == 0 && wanted.rank < MAX_AXES)
        return draw_leading_reduction(p, target, wanted, depth);
    if (kind == 1 && wanted.rank >= 2)
        return draw_product(p, target, wanted, depth);
    if (wanted.rank == 0)
        return draw_arithmetic(p, target, wanted, depth);
    int axis = (int)draw(p, wanted.rank);
    switch (kind) {
    case 2: return draw_join(p, target, wanted, axis, depth);
    case 3: return draw_gather(p, target, wanted, axis, depth);
    case 4: return value_sort(draw_full(p, target, wanted, depth), axis);
    case 5: return settled(p, value_cumulative_sum(summable(p, draw_full(p, target, wanted, depth)), axis));
    case 6:
    case 7: return draw_roll(p, draw_full(p, target, wanted, depth), axis);
    case 8:
    case 9: {
        value x = draw_formula(p, target, wanted, depth);
        return value_apply(WEFT_OP_SUB, x, draw_reduction(p, x, one_in(p, 3) ? -1 : axis));
    }
    default: return draw_arithmetic(p, target, wanted, depth);
    }
}
