/* A seed must give the same graph with every compiler, so no call here has two arguments that draw random numbers. */
#include "cli/check/cases/graph_steps.h"

#include <math.h>

enum { RANK_LIMIT = 6 };

static int64_t below(graph *state, int64_t limit) { return random_below(&state->random, limit); }
bool graph_chance(graph *state, int times) { return below(state, times) == 0; }

checked_array *graph_pick(graph *state) {
    return state->nodes[graph_chance(state, 2) ? state->count - 1 : below(state, state->count)];
}

static int any_axis(graph *state, const checked_array *x) { return (int)below(state, x->want.shape.rank); }

static checked_array *leaf(graph *state, recipe values, shape of, form limit) {
    values.seed = random_bits(&state->random);
    return operand_new(state->run, values, of, graph_chance(state, 2) ? FORM_STORED : (form)below(state, limit));
}

checked_array *graph_leaf(graph *state, weft_dtype dtype, shape of) {
    return leaf(state, (recipe){dtype, graph_chance(state, 2) ? SAMPLES_SMALL : SAMPLES_PLAIN, 0, 0}, of, FORM_SCALAR);
}

static const checked_array *as_type(const checked_array *x, weft_dtype dtype) {
    if (is_complex(x->want.dtype) && !is_complex(dtype))
        x = checked_unary(WEFT_OP_REAL, x);
    return x->want.dtype == dtype ? x : checked_cast(x, dtype);
}

/* A value that broadcasts to `of`: a node if one can be made to fit, else a fresh operand. */
static const checked_array *partner(graph *state, weft_dtype dtype, shape of) {
    for (int attempt = 0; attempt < 2; attempt++) {
        const checked_array *other = state->nodes[below(state, state->count)];
        shape common;
        if (shape_broadcast(&other->want.shape, &of, &common) && shape_equal(&common, &of))
            return as_type(other, dtype);
        if (other->want.size == shape_size(&of))
            return as_type(checked_reshape(other, of), dtype);
    }
    if (graph_chance(state, 3))
        of = shape_reduce(&of, (uint32_t)random_bits(&state->random), true);
    return graph_leaf(state, dtype, of);
}

static const checked_array *partner_or_scalar(graph *state, weft_dtype dtype, shape of) {
    if (!graph_chance(state, 4))
        return partner(state, dtype, of);
    return operand_new(state->run, (recipe){dtype, SAMPLES_SMALL, random_bits(&state->random), 0}, of, FORM_SCALAR);
}

/* Picks mostly cheap arithmetic, as real programs have. The sign of a computed NaN is unspecified, so no operation
 * here may depend on it. */
static weft_op any_op(graph *state, weft_dtype dtype) {
    static const weft_op common[] = {WEFT_OP_ADD, WEFT_OP_ADD, WEFT_OP_SUB, WEFT_OP_SUB, WEFT_OP_MUL};
    for (;;) {
        weft_op op = graph_chance(state, state->chain ? 8 : 2) ? (weft_op)(1 + below(state, WEFT_OP_END - 1))
                                                               : common[below(state, COUNT_OF(common))];
        signature call;
        if (row_of(op)->name && op != WEFT_OP_SIGNBIT && op != WEFT_OP_COPYSIGN &&
            signature_for(op, dtype, state->run->features, &call) && call.computed == dtype)
            return op;
    }
}

static checked_array *step_apply(graph *state, const checked_array *x) {
    weft_op op = any_op(state, x->want.dtype);
    const checked_array *operands[3] = {x};
    int arity = row_of(op)->arity;
    for (int i = 1; i < arity; i++)
        operands[i] = partner_or_scalar(state, x->want.dtype, x->want.shape);
    int first = arity == 2 && graph_chance(state, 2);
    return checked_apply(op, operands[first], operands[1 - first], operands[2]);
}

static checked_array *step_cast(graph *state, const checked_array *x) {
    weft_dtype to = graph_chance(state, 2) ? WEFT_F32 : (weft_dtype)(1 + below(state, WEFT_DTYPE_END - 1));
    bool too_wide = (to == WEFT_F64 || to == WEFT_C128) && !(state->run->features & WEFT_FEATURE_F64);
    return checked_copy(as_type(x, too_wide ? WEFT_F32 : to));
}

static const checked_array *mask(graph *state, const checked_array *x) {
    if (is_complex(x->want.dtype) || graph_chance(state, 3))
        return graph_leaf(state, WEFT_BOOL, x->want.shape);
    return checked_binary(WEFT_OP_LESS, x, partner_or_scalar(state, x->want.dtype, x->want.shape));
}

static checked_array *step_where(graph *state, const checked_array *x) {
    const checked_array *condition = mask(state, x), *other = partner_or_scalar(state, x->want.dtype, x->want.shape);
    if (graph_chance(state, 2))
        return checked_where(condition, other, x);
    checked_array *result = checked_copy(x);
    checked_replace(result, condition, other);
    return result;
}

static shape any_ranges(graph *state, const shape *of, range *ranges) {
    shape result = *of;
    ranges_whole(ranges, of);
    for (int axis = 0; axis < of->rank; axis++) {
        if (graph_chance(state, 2))
            continue;
        int64_t step = graph_chance(state, 3) ? 2 : 1, most = (of->extents[axis] + step - 1) / step;
        int64_t count = most - below(state, (most + 1) / 2), span = (count - 1) * step;
        int64_t start = below(state, of->extents[axis] - span);
        ranges[axis] = graph_chance(state, 3) ? (range){start + span, count, -step} : (range){start, count, step};
        result.extents[axis] = count;
    }
    return result;
}

static checked_array *step_slice(graph *state, const checked_array *x) {
    range ranges[SHAPE_MAX_RANK];
    any_ranges(state, &x->want.shape, ranges);
    return checked_slice(x, ranges);
}

void graph_assign(graph *state, checked_array *target) {
    range ranges[SHAPE_MAX_RANK];
    shape part = any_ranges(state, &target->want.shape, ranges);
    const checked_array *value = partner_or_scalar(state, target->want.dtype, part);
    if (graph_chance(state, 2)) {
        const checked_array *old = checked_slice(target, ranges);
        if (part.rank > 0 && graph_chance(state, 2))
            old = checked_flip(old, any_axis(state, old));
        value = checked_binary(WEFT_OP_ADD, old, value);
    }
    checked_assign(target, ranges, value);
}

static checked_array *step_assign(graph *state, const checked_array *x) {
    checked_array *result = checked_copy(x);
    graph_assign(state, result);
    return result;
}

static checked_array *step_permute(graph *state, const checked_array *x) {
    int64_t axes[SHAPE_MAX_RANK] = {0};
    for (int axis = 0; axis < x->want.shape.rank; axis++) {
        int64_t other = below(state, axis + 1);
        axes[axis] = axes[other];
        axes[other] = axis;
    }
    return checked_permute(x, axes);
}

/* Makes a new shape of the same size, by distributing the prime factors of the size over its axes. */
static checked_array *step_reshape(graph *state, const checked_array *x) {
    shape to = {1 + (int)below(state, 4), {1, 1, 1, 1}};
    for (int64_t rest = x->want.size, prime = 2; rest > 1; prime++)
        for (; rest % prime == 0; rest /= prime)
            to.extents[below(state, to.rank)] *= prime;
    return checked_reshape(x, to);
}

/* x with a new axis of extent 1, and in `wider` that shape with a larger extent there. */
static const checked_array *widen(graph *state, const checked_array *x, int *axis, shape *wider) {
    static const int64_t extents[] = {2, 3, 3, 4, 5, 8, 16, 17, 40};
    int64_t extent = extents[below(state, COUNT_OF(extents))], room = state->size_limit / x->want.size;
    *axis = (int)below(state, x->want.shape.rank + 1);
    *wider = shape_insert(x->want.shape, *axis, extent <= room ? extent : room > 0 ? room : 1);
    return checked_expand(x, *axis);
}

static checked_array *step_broadcast(graph *state, const checked_array *x) {
    int axis;
    shape wider;
    const checked_array *expanded = widen(state, x, &axis, &wider);
    return checked_broadcast(expanded, wider);
}

static checked_array *step_flip(graph *state, const checked_array *x) { return checked_flip(x, any_axis(state, x)); }

static checked_array *step_roll(graph *state, const checked_array *x) {
    int64_t shift = below(state, 41) - 20;
    return checked_roll(x, any_axis(state, x), shift);
}

static checked_array *step_take(graph *state, const checked_array *x) {
    int axis = any_axis(state, x);
    int64_t extent = x->want.shape.extents[axis];
    recipe places = {graph_chance(state, 2) ? WEFT_I64 : WEFT_I16, SAMPLES_INDICES, 0, extent};
    if (graph_chance(state, 2))
        return checked_take(x, leaf(state, places, SHAPE(extent), FORM_SCALAR), axis);
    const checked_array *computed = checked_broadcast(partner(state, WEFT_I64, x->want.shape), x->want.shape);
    return checked_take_along(x, checked_with(WEFT_OP_REMAINDER, computed, (long double)extent), axis);
}

static checked_array *step_concat(graph *state, const checked_array *x) {
    int axis = any_axis(state, x);
    if (2 * x->want.size > state->size_limit)
        return step_slice(state, x);
    return checked_concat(x, checked_broadcast(partner(state, x->want.dtype, x->want.shape), x->want.shape), axis);
}

/* Returns `x` if its sum is exact in any order. Otherwise turns its values into whole numbers small enough for that. */
static const checked_array *summable(const checked_array *x) {
    long double magnitude = 0;
    for (int64_t i = 0; i < x->want.size; i++) {
        number value = x->want.at[i];
        magnitude += value.re == rintl(value.re) && value.im == rintl(value.im) ? hypotl(value.re, value.im) : INFINITY;
    }
    if (!is_floating(x->want.dtype) || magnitude < 0x1p22L)
        return x;
    const checked_array *whole = as_type(checked_with(WEFT_OP_ADD, as_type(x, WEFT_F32), 0), WEFT_I8);
    const int64_t exact = 1 << FLT_MANT_DIG;
    if (x->want.size > exact / -INT8_MIN)
        whole = checked_with(WEFT_OP_BITWISE_AND, whole, (int)(exact / GRAPH_LARGEST - 1));
    return as_type(whole, x->want.dtype);
}

/* The order of a fold may change the sign of a zero, and adding 0 makes every zero positive. The addition is left
 * out if the result has no zero. */
static checked_array *settled(checked_array *folded) {
    bool complex = is_complex(folded->want.dtype);
    for (int64_t i = 0; is_floating(folded->want.dtype) && i < folded->want.size; i++)
        if (folded->want.at[i].re == 0 || (complex && folded->want.at[i].im == 0))
            return checked_with(WEFT_OP_ADD, folded, 0);
    return folded;
}

static checked_array *reduce(graph *state, const checked_array *x, uint32_t axes, bool keepdims) {
    static const fold folds[] = {FOLD_SUM, FOLD_SUM, FOLD_SUM, FOLD_MIN, FOLD_MAX, FOLD_MAX, FOLD_ARGMIN, FOLD_ARGMAX};
    fold kind = folds[below(state, COUNT_OF(folds))];
    if (x->want.dtype == WEFT_BOOL && graph_chance(state, 2))
        kind = graph_chance(state, 2) ? FOLD_ANY : FOLD_ALL;
    if (!fold_takes(kind, x->want.dtype))
        kind = FOLD_SUM;
    return settled(checked_reduce(kind == FOLD_SUM ? summable(x) : x, (reduction){kind, axes, keepdims, false}));
}

static uint32_t any_axes(graph *state, const checked_array *x) {
    uint32_t axes = 1U << any_axis(state, x);
    return graph_chance(state, 3) ? axes | 1U << any_axis(state, x) : axes;
}

static checked_array *step_reduce(graph *state, const checked_array *x) {
    uint32_t axes = any_axes(state, x);
    return reduce(state, x, axes, graph_chance(state, 2));
}

static checked_array *step_stage(graph *state, const checked_array *x) {
    return checked_binary(WEFT_OP_ADD, x, as_type(reduce(state, x, any_axes(state, x), true), x->want.dtype));
}

/* Combines x with another operand along a new axis, and reduces that or another. */
static checked_array *step_contract(graph *state, const checked_array *x) {
    int axis;
    shape wider;
    const checked_array *expanded = widen(state, x, &axis, &wider);
    uint32_t shared = (uint32_t)random_bits(&state->random) & ~(1U << axis);
    const checked_array *pairs =
        checked_binary(WEFT_OP_ADD, expanded, graph_leaf(state, x->want.dtype, shape_reduce(&wider, shared, true)));
    return reduce(state, pairs, 1U << (graph_chance(state, 2) ? axis : any_axis(state, pairs)), false);
}

static checked_array *step_scan(graph *state, const checked_array *x) {
    return settled(checked_scan(summable(x), FOLD_SUM, any_axis(state, x), WEFT_SCAN_INCLUSIVE));
}

checked_array *graph_step(graph *state) {
    static const struct {
        checked_array *(*build)(graph *state, const checked_array *x);
        int weight, chain_weight;
        bool needs_axis, adds_axis;
    } steps[] = {
        {step_apply, 24, 300, false, false}, {step_cast, 4, 10, false, false},   {step_where, 4, 16, false, false},
        {step_slice, 5, 0, false, false},    {step_permute, 4, 2, false, false}, {step_reshape, 4, 1, false, false},
        {step_broadcast, 3, 0, false, true}, {step_flip, 2, 2, true, false},     {step_roll, 3, 2, true, false},
        {step_take, 3, 1, true, false},      {step_assign, 2, 1, false, false},  {step_concat, 1, 0, true, false},
        {step_reduce, 6, 0, true, false},    {step_stage, 6, 3, true, false},    {step_contract, 4, 0, false, true},
        {step_scan, 1, 0, true, false}};
    const checked_array *x = state->chain ? state->nodes[state->count - 1] : graph_pick(state);
    int rank = x->want.shape.rank;
    for (;;) {
        int which = (int)below(state, COUNT_OF(steps));
        bool drawn = state->chain ? below(state, steps[0].chain_weight) < steps[which].chain_weight
                                  : below(state, steps[0].weight) < steps[which].weight;
        if (drawn && (rank > 0 || !steps[which].needs_axis) && (rank < RANK_LIMIT || !steps[which].adds_axis))
            return steps[which].build(state, x);
    }
}
