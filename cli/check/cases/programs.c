/* Whole formulas: several outputs, stages, nested reductions, and what laziness must not change. Most use small whole
 * numbers, on which every order of work gives the same result. */
#include "cli/check/cases/formulas.h"

static void several_outputs(trial *run, const check_case *test) {
    const checked_array *x = whole(run, test, 0), *shared = times(x, whole(run, test, 1));
    expect(shared);
    expect(checked_binary(WEFT_OP_LESS, shared, x));
    expect(checked_cast(plus(shared, x), WEFT_I16));
    expect(checked_fold(shared, FOLD_SUM, test->axis, false));
}

static void siblings(trial *run, const check_case *test) {
    const checked_array *x = whole(run, test, 0), *difference = minus(x, whole(run, test, 1));
    const checked_array *sum = checked_fold(x, FOLD_SUM, test->axis, false);
    expect(minus(checked_fold(times(difference, difference), FOLD_SUM, test->axis, false), sum));
    expect(plus(checked_fold(difference, FOLD_MAX, test->axis, false), sum));
    expect(checked_fold(difference, FOLD_ARGMIN, test->axis, false));
    expect(checked_fold(difference, FOLD_MIN, 1 - test->axis, false));
}

/* Adding 0 gives a zero of either sign the same one. */
static checked_array *stage(const checked_array *source, fold kind, int axis) {
    return checked_with(WEFT_OP_ADD, checked_fold(source, kind, axis, true), 0);
}

static void stages(trial *run, const check_case *test) {
    const checked_array *x = whole(run, test, 0), *top = stage(x, FOLD_MAX, test->axis), *below = minus(x, top);
    const checked_array *total = stage(below, FOLD_SUM, test->axis);
    expect(plus(below, total));
    expect(test->dtype == WEFT_F32 ? times(x, total) : minus(total, top)); /* the second is one value a row */
}

static void softmax(trial *run, const check_case *test) {
    const checked_array *x = rounded(run, test, 0);
    const checked_array *raised = checked_unary(WEFT_OP_EXP, minus(x, checked_fold(x, FOLD_MAX, test->axis, true)));
    expect_near(checked_binary(WEFT_OP_DIV, raised, checked_fold(raised, FOLD_SUM, test->axis, true)), 32);
}

static void layer_norm(trial *run, const check_case *test) {
    const checked_array *x = rounded(run, test, 0), *centred = minus(x, checked_fold(x, FOLD_MEAN, test->axis, true));
    const checked_array *variance = checked_fold(times(centred, centred), FOLD_MEAN, test->axis, true);
    const checked_array *gain =
        input(run, test, SAMPLES_PLAIN, 1, shape_reduce(&test->shape, ~(1U << test->axis), true));
    expect_near(times(times(centred, checked_unary(WEFT_OP_RSQRT, checked_with(WEFT_OP_ADD, variance, 1))), gain), 64);
}

/* For the shape points x centres x features. */
static const checked_array *differences(trial *run, const check_case *test, samples kind) {
    const int64_t *extents = test->shape.extents;
    return minus(checked_expand(input(run, test, kind, 0, SHAPE(extents[0], extents[2])), 1),
                 input(run, test, kind, 1, SHAPE(extents[1], extents[2])));
}

static const checked_array *distances(trial *run, const check_case *test) {
    const checked_array *difference = differences(run, test, SAMPLES_SMALL);
    return checked_fold(times(difference, difference), FOLD_SUM, 2, false);
}

static void nearest_centre(trial *run, const check_case *test) {
    const checked_array *squared = distances(run, test);
    expect(checked_fold(squared, FOLD_ARGMIN, 1, false));
    expect(checked_fold(squared, FOLD_MIN, 1, false));
}

static void inertia(trial *run, const check_case *test) {
    expect(checked_fold(checked_fold(distances(run, test), FOLD_MIN, 1, false), FOLD_SUM, 0, false));
}

static void n_body(trial *run, const check_case *test) {
    const checked_array *difference = differences(run, test, SAMPLES_PLAIN);
    const checked_array *squared = checked_fold(times(difference, difference), FOLD_SUM, 2, true);
    const checked_array *inverse = checked_unary(WEFT_OP_RSQRT, checked_with(WEFT_OP_ADD, squared, 1));
    expect_near(checked_fold(times(difference, times(inverse, times(inverse, inverse))), FOLD_SUM, 1, false), 128);
}

static void contraction(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    const checked_array *left = input(run, test, SAMPLES_SMALL, 0, SHAPE(extents[0], extents[1], 1));
    const checked_array *right = input(run, test, SAMPLES_SMALL, 1, SHAPE(extents[0], 1, extents[2]));
    expect(checked_fold(times(left, right), FOLD_SUM, 0, false));
}

static void stencil(trial *run, const check_case *test) {
    const checked_array *x = plus(rounded(run, test, 0), rounded(run, test, 1)),
                        *total = checked_with(WEFT_OP_MUL, x, 4);
    for (int axis = 0; axis < test->shape.rank; axis++)
        total = minus(minus(total, checked_roll(x, axis, 1)), checked_roll(x, axis, -1));
    expect(total);
}

/* More operands and scalars than a kernel can take as arguments. */
static void many_operands(trial *run, const check_case *test) {
    const checked_array *total = rounded(run, test, 0);
    for (uint64_t i = 1; i < 150; i++)
        total = plus(total, checked_with(WEFT_OP_MUL, rounded(run, test, i), (long double)i));
    expect(total);
}

static void separate_roundings(trial *run, const check_case *test) {
    const checked_array *a = rounded(run, test, 0), *b = rounded(run, test, 1), *c = rounded(run, test, 2);
    run->pinned = true;
    expect(plus(times(a, b), c));
    expect(minus(plus(a, b), a));
    expect(checked_with(WEFT_OP_DIV, c, 3));
    expect(plus(checked_cast(checked_cast(a, WEFT_F16), test->dtype),
                checked_cast(checked_cast(b, WEFT_BF16), test->dtype)));
    expect(checked_cast(checked_cast(c, WEFT_I32), test->dtype));
}

/* An array is assigned what is computed from itself: at the same places, and then at others. */
static void in_place(trial *run, const check_case *test) {
    checked_array *x = rounded(run, test, 1);
    range ranges[SHAPE_MAX_RANK];
    ranges_whole(ranges, &test->shape);
    for (int round = 0; round < 2; round++) {
        weft_scope scope = weft_scope_begin();
        checked_assign(x, ranges, plus(x, round == 0 ? x : checked_flip(x, test->axis)));
        weft_scope_end(scope);
    }
    expect(x);
}

static void repeatable(trial *run, const check_case *test) {
    const checked_array *x = rounded(run, test, 0);
    checked_array *first = checked_fold(x, FOLD_SUM, test->axis, false);
    trial_adopt(first, first->array);
    for (int again = 0; again < 3; again++)
        trial_adopt(first, weft_sum(x->array, WEFT_DIMS(test->axis), false));
}

static const formula formulas[] = {
    FORMULA(several_outputs, F32, 1, NONE, 37, 257),
    FORMULA(siblings, F32, 1, NONE, 33, 300),
    FORMULA(siblings, I64, 0, NONE, 20011, 3),
    FORMULA(stages, F32, 1, NONE, 67, 5),
    FORMULA(stages, F32, 1, NONE, 129, 1031),
    FORMULA(stages, I64, 1, NONE, 9, 4097),
    FORMULA(stages, F32, 0, NONE, 300, 33),
    FORMULA(stages, F32, 1, NONE, 2, 65537),
    FORMULA(softmax, F32, 1, ENDS, 130, 256),
    FORMULA(softmax, F32, 1, SIDES, 3, 17, 5, 7),
    FORMULA(layer_norm, F32, 1, ENDS, 133, 257),
    FORMULA(nearest_centre, F32, 0, NONE, 1031, 8, 3),
    FORMULA(nearest_centre, F32, 0, NONE, 130, 10, 64),
    FORMULA(nearest_centre, F32, 0, NONE, 3, 1031, 17),
    FORMULA(inertia, F32, 0, NONE, 4099, 5, 3),
    FORMULA(n_body, F32, 0, ENDS, 130, 257, 3),
    FORMULA(contraction, F32, 0, ENDS, 4099, 8, 3),
    FORMULA(contraction, I32, 0, NONE, 13, 33, 65),
    FORMULA(stencil, F32, 0, ENDS, 33, 260),
    FORMULA(many_operands, F32, 0, NONE, 257),
    FORMULA(separate_roundings, F32, 0, NONE, 1031),
    FORMULA(separate_roundings, F16, 0, NONE, 1031),
    FORMULA(in_place, F32, 0, NONE, 65, 257),
    FORMULA(repeatable, F32, 0, NONE, 200003),
};

/* For the full mode. */
static const formula further[] = {
    FORMULA(several_outputs, F64, 0, NONE, 4097, 33),
    FORMULA(several_outputs, I32, 1, NONE, 3, 65537),
    FORMULA(several_outputs, F32, 1, NONE, 65537, 3),
    FORMULA(siblings, F64, 1, NONE, 2, 100003),
    FORMULA(stages, F64, 1, NONE, 65537, 2),
    FORMULA(stages, F32, 0, NONE, 65537, 3),
    FORMULA(stages, F32, 0, NONE, 300007),
    FORMULA(stages, F32, 1, NONE, 300, 1024),
    FORMULA(stages, F32, 1, NONE, 3, 33, 5, 16),
    FORMULA(softmax, F64, 1, ENDS, 5, 20011),
    FORMULA(softmax, F32, 1, ENDS, 4099, 10),
    FORMULA(softmax, F32, 1, ENDS, 70, 4096),
    FORMULA(softmax, F32, 0, ENDS, 257, 130),
    FORMULA(layer_norm, F64, 0, SIDES, 255, 67),
    FORMULA(layer_norm, F32, 1, ENDS, 300, 768),
    FORMULA(nearest_centre, F64, 0, NONE, 65537, 2, 2),
    FORMULA(nearest_centre, I64, 0, NONE, 257, 17, 16),
    FORMULA(nearest_centre, F32, 0, NONE, 2, 3, 20011),
    FORMULA(nearest_centre, F32, 0, NONE, 1, 65537, 3),
    FORMULA(inertia, F64, 0, NONE, 1031, 17, 20),
    FORMULA(n_body, F64, 0, SIDES, 5, 4099, 3),
    FORMULA(n_body, F32, 0, ENDS, 1031, 67, 2),
    FORMULA(n_body, F32, 0, ENDS, 33, 40, 19),
    FORMULA(contraction, F32, 0, SIDES, 1031, 10, 64),
    FORMULA(stencil, F64, 0, SIDES, 5, 9, 1031),
    FORMULA(many_operands, F64, 0, NONE, 3, 5, 7),
    FORMULA(separate_roundings, F64, 0, NONE, 1031),
    FORMULA(separate_roundings, BF16, 0, NONE, 1031),
    FORMULA(in_place, F64, 0, NONE, 300007),
    FORMULA(repeatable, F32, 0, NONE, 65537, 5),
    FORMULA(repeatable, F64, 1, NONE, 5, 65537),
};

void add_program_cases(suite *list) {
    static const form others[] = {FORM_OFFSET, FORM_WINDOW, FORM_STRIDED, FORM_REVERSED, FORM_PERMUTED, FORM_ROLLED};
    for (int i = 0; i < COUNT_OF(formulas); i++) {
        formula_add(list, "programs", &formulas[i], FORM_STORED);
        for (int round = 0; list->options.full && round < 2; round++)
            formula_add(list, "programs", &formulas[i], others[(i + 3 * round) % COUNT_OF(others)]);
    }
    for (int i = 0; list->options.full && i < COUNT_OF(further); i++)
        formula_add(list, "programs", &further[i], FORM_STORED);
}
