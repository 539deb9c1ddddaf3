/* Gathers, and indices that are out of range. */
#include "cli/check/suite.h"

static const checked_array *indices(trial *run, const check_case *test, shape of) {
    recipe values = {test->other_dtype, SAMPLES_INDICES, 1, test->shape.extents[test->axis]};
    return operand_shared(run, values, of, test->forms[1]);
}

static void build_take(trial *run, const check_case *test) {
    shape of = SHAPE(2, test->shape.extents[test->axis] / 2 + 3);
    expect(checked_take(case_operand(run, test, 0), indices(run, test, of), test->axis));
}

static void build_take_along(trial *run, const check_case *test) {
    expect(checked_take_along(case_operand(run, test, 0), indices(run, test, test->shape), test->axis));
}

/* A gather inside a reduction's loop, at positions that another reduction found. */
static void build_take_reduced(trial *run, const check_case *test) {
    const checked_array *source = case_operand(run, test, 0);
    expect(checked_fold(checked_take(source, indices(run, test, SHAPE(70)), test->axis), FOLD_MAX, test->axis, false));
    expect(checked_take_along(source, checked_fold(source, FOLD_ARGMIN, test->axis, true), test->axis));
}

typedef enum stray { STRAY_AFTER, STRAY_BEFORE, STRAY_WRAPS, STRAY_LOWEST, STRAY_END } stray;

/* One bad index, in the last place, fails the result and what follows from it, and leaves later work alone. */
static void build_fault(trial *run, const check_case *test) {
    int64_t extent = test->shape.extents[0];
    const int64_t strays[STRAY_END] = {extent, -extent - 1, INT64_C(1) << 32, INT64_MIN};
    const checked_array *source = case_operand(run, test, 0), *good = indices(run, test, test->shape);
    tensor places = tensor_copy(&good->want);
    places.at[places.size - 1].re = (long double)strays[test->which];
    const weft_array *bad = checked_upload(run, places)->array;
    const weft_array *taken = weft_take(source->array, bad, 0);
    expect_fault(run, taken);
    expect_fault(run, weft_add(taken, taken));
    expect_fault(run, weft_max(weft_take(source->array, bad, 0), WEFT_ALL_AXES, false));
    expect(checked_take(source, good, 0));
}

static void add(suite *list, check_case test) {
    suite_add(list, test, "axis%d-%s-by-%s-%s", test.axis, form_name(test.forms[0]), form_name(test.forms[1]),
              weft_dtype_name(test.other_dtype));
}

void add_index_cases(suite *list) {
    static const weft_dtype index_types[] = {WEFT_I64, WEFT_I32, WEFT_U8,  WEFT_I16,
                                             WEFT_U64, WEFT_I8,  WEFT_U16, WEFT_U32};
    bool full = list->options.full;
    for (int round = 0; round < (full ? 3 : 1); round++) {
        for (weft_dtype dtype = 1; dtype < WEFT_DTYPE_END; dtype++) {
            int turn = (int)dtype + 5 * round;
            check_case test = {
                .family = "index",
                .operation = "take_along_axis",
                .dtype = dtype,
                .shape = round == 1 ? SHAPE(3, 2, 5, 257) : SHAPE(2, 3, 5, 7),
                .build = build_take_along,
                .other_dtype = index_types[turn % COUNT_OF(index_types)],
                .forms = {full ? (form)(turn % FORM_SCALAR) : FORM_STORED, (form)(turn * 3 % FORM_SCALAR)},
                .axis = turn % 4,
                .batched = true};
            add(list, test);
        }
        suite_break(list);
    }
    for (int turn = 0; turn < (full ? 2 * FORM_SCALAR : 3); turn++) {
        check_case test = {.family = "index",
                           .operation = "take",
                           .dtype = (weft_dtype)(1 + (WEFT_F32 - 1 + 4 * turn) % (WEFT_DTYPE_END - 1)),
                           .shape = turn % 3 == 0   ? SHAPE(65537)
                                    : turn % 3 == 1 ? SHAPE(2, 3, 5, 7)
                                                    : SHAPE(9, 256),
                           .build = build_take,
                           .other_dtype = index_types[turn % COUNT_OF(index_types)],
                           .forms = {(form)(turn * 3 % FORM_SCALAR), (form)(turn % FORM_SCALAR)},
                           .guard = turn % 2 ? GUARD_NONE : GUARD_ENDS};
        test.axis = (turn + 1) % test.shape.rank;
        add(list, test);
    }
    check_case test = {.family = "index", .operation = "take", .dtype = WEFT_F32, .other_dtype = WEFT_I64};
    test.shape = SHAPE(33, 300);
    test.build = build_take_reduced;
    for (test.axis = full ? 0 : 1; test.axis < 2; test.axis++)
        suite_add(list, test, "axis%d-reduced", test.axis);

    test.operation = "index_fault";
    test.build = build_fault;
    test.axis = 0;
    for (test.which = 0; test.which < STRAY_END; test.which++) {
        test.shape = SHAPE(test.which == STRAY_AFTER && full ? 65537 : 257);
        suite_add(list, test, "%s", (const char *[]){"after", "before", "wraps-32-bits", "lowest"}[test.which]);
    }
}
