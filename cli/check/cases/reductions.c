/* Every reduction on every type, over the shapes of work that schedulers treat differently. */
#include "cli/check/suite.h"

/* A reduction, with values on which a dropped, repeated or misplaced element changes the result. */
typedef struct probe {
    const char *operation, *values;
    fold fold;
    samples samples;
    bool skip_nan;
    bool composed; /* the runtime builds it from the others, so it runs on fewer shapes */
} probe;

static const probe probes[] = {{"sum", "whole", FOLD_SUM, SAMPLES_SMALL, false, false},
                               {"sum", "rounded", FOLD_SUM, SAMPLES_UNIT, false, false},
                               {"sum", "special", FOLD_SUM, SAMPLES_HOLES, false, false},
                               {"prod", "factors", FOLD_PROD, SAMPLES_FACTORS, false, false},
                               {"min", "special", FOLD_MIN, SAMPLES_HOLES, false, false},
                               {"max", "special", FOLD_MAX, SAMPLES_HOLES, false, false},
                               {"min", "distinct", FOLD_MIN, SAMPLES_UNIT, false, false},
                               {"max", "distinct", FOLD_MAX, SAMPLES_UNIT, false, false},
                               {"argmin", "special", FOLD_ARGMIN, SAMPLES_HOLES, false, false},
                               {"argmax", "special", FOLD_ARGMAX, SAMPLES_HOLES, false, false},
                               {"argmin", "ties", FOLD_ARGMIN, SAMPLES_SMALL, false, false},
                               {"argmax", "distinct", FOLD_ARGMAX, SAMPLES_UNIT, false, false},
                               {"any", "sparse", FOLD_ANY, SAMPLES_SPARSE, false, false},
                               {"all", "dense", FOLD_ALL, SAMPLES_DENSE, false, false},
                               {"count_nonzero", "whole", FOLD_COUNT_NONZERO, SAMPLES_SMALL, false, true},
                               {"mean", "rounded", FOLD_MEAN, SAMPLES_UNIT, false, true},
                               {"var", "whole", FOLD_VAR, SAMPLES_SMALL, false, true},
                               {"std", "whole", FOLD_STD, SAMPLES_SMALL, false, true},
                               {"nansum", "special", FOLD_SUM, SAMPLES_HOLES, true, true},
                               {"nanprod", "factors", FOLD_PROD, SAMPLES_FACTORS, true, true},
                               {"nanmin", "special", FOLD_MIN, SAMPLES_HOLES, true, true},
                               {"nanmax", "special", FOLD_MAX, SAMPLES_HOLES, true, true},
                               {"nanargmin", "special", FOLD_ARGMIN, SAMPLES_HOLES, true, true},
                               {"nanargmax", "special", FOLD_ARGMAX, SAMPLES_HOLES, true, true},
                               {"nanmean", "special", FOLD_MEAN, SAMPLES_HOLES, true, true},
                               {"nanvar", "special", FOLD_VAR, SAMPLES_HOLES, true, true},
                               {"nanstd", "special", FOLD_STD, SAMPLES_HOLES, true, true}};

static void build_reduction(trial *run, const check_case *test) {
    const probe *kind = &probes[test->which];
    shape row = shape_reduce(&test->shape, ~test->axes, false);
    /* About one rare value in each row, so that some rows have none; products take more. */
    int64_t period = shape_size(&row) / (kind->samples == SAMPLES_FACTORS ? 16 : 1) + 1;
    const checked_array *source =
        operand_shared(run, (recipe){test->dtype, kind->samples, test->axes, period}, test->shape, test->forms[0]);
    expect(checked_reduce(source, (reduction){kind->fold, test->axes, test->dtype % 2, kind->skip_nan}));
}

/* A sum that adds one by one in f32 stalls long before this many. The oracle needs no array for it. */
static void build_long_sum(trial *run, const check_case *test) {
    const float term = 0.1F;
    tensor want = tensor_zeros(WEFT_F32, shape_reduce(&test->shape, test->axes, false));
    for (int64_t i = 0; i < want.size; i++)
        want.at[i].re = (long double)term * (long double)test->shape.extents[test->axis];
    const weft_array *terms = weft_from_host((const float[]){term, term}, WEFT_F32, WEFT_DIMS(want.size));
    weft_array *sums = weft_sum(weft_broadcast_to(terms, shape_dims(&test->shape)), WEFT_DIMS(test->axis), false);
    expect_near(checked_new(run, sums, want), 1e-6 / FLT_EPSILON);
}

typedef struct geometry {
    shape shape;
    uint32_t axes;
} geometry;

static const geometry geometries[] = {{SHAPE_OF(2, 3, 5, 7), 0xa},
                                      {SHAPE_OF(37, 255), 2},
                                      {SHAPE_OF(257, 19), 1},
                                      {SHAPE_OF(4097), 1},
                                      {SHAPE_OF(1367, 3), 2},
                                      {SHAPE_OF(3, 2, 5, 4, 7), 0xd},
                                      {SHAPE_OF(5, 70, 17), 2},
                                      {SHAPE_OF(7), 1},
                                      {SHAPE_OF(3, 1367), 1},
                                      {SHAPE_OF(67, 16), 2},
                                      {SHAPE_OF(256, 68), 1},
                                      {SHAPE_OF(2, 3, 5, 7), 0xf},
                                      {SHAPE_OF(9, 4096), 2},
                                      {SHAPE_OF(4, 0, 3), 2},
                                      {SHAPE_OF(4, 0, 3), 4},
                                      /* Long enough to be split. */
                                      {SHAPE_OF(65537), 1},
                                      {SHAPE_OF(3, 20011), 2},
                                      {SHAPE_OF(20011, 3), 1},
                                      {SHAPE_OF(65537, 2), 2},
                                      /* Only in the full mode. */
                                      {SHAPE_OF(1048583), 1},
                                      {SHAPE_OF(2, 300007), 2},
                                      {SHAPE_OF(300007, 2), 1},
                                      {SHAPE_OF(515, 1028), 1},
                                      {SHAPE_OF(515, 1028), 2},
                                      {SHAPE_OF(3, 40001, 5), 2},
                                      {SHAPE_OF(130, 3, 1001), 5}};
enum { SHORT_GEOMETRIES = 13, QUICK_GEOMETRIES = 19 };

static void add(suite *list, check_case test, geometry where, int first, int count) {
    char axes[SHAPE_MAX_RANK + 1] = "";
    for (int axis = 0, used = 0; axis < where.shape.rank; axis++)
        if (where.axes >> axis & 1)
            axes[used++] = (char)('0' + axis);
    shape row = shape_reduce(&where.shape, ~where.axes, false);
    test.family = "reduce";
    test.shape = where.shape;
    test.axes = where.axes;
    test.build = build_reduction;
    for (test.which = first; test.which < first + count; test.which++) {
        const probe *kind = &probes[test.which];
        test.operation = kind->operation;
        if (fold_takes(kind->fold, test.dtype) && (shape_size(&row) > 0 || fold_takes_empty(kind->fold)) &&
            (!kind->skip_nan || weft_dtype_kind(test.dtype) == WEFT_KIND_REAL))
            suite_add(list, test, "axes%s-%s-%s", axes, kind->values, form_name(test.forms[0]));
    }
    suite_break(list);
}

void add_reduction_cases(suite *list) {
    bool full = list->options.full;
    int basic = 0;
    while (!probes[basic].composed)
        basic++;
    check_case test = {.dtype = WEFT_F32, .batched = true};
    for (int g = 0; g < (full ? COUNT_OF(geometries) : QUICK_GEOMETRIES); g++)
        add(list, test, geometries[g], 0, basic);

    /* One accumulator alone may be scheduled differently from many. */
    check_case alone = {.dtype = WEFT_F32, .guard = GUARD_ENDS};
    for (int g = 0; g < (full ? COUNT_OF(geometries) : QUICK_GEOMETRIES); g++)
        if (full || g % 3 == 1 || g == 2 || g == 17)
            add(list, alone, geometries[g], 0, 1);

    for (test.dtype = 1; test.dtype < WEFT_DTYPE_END; test.dtype++) {
        for (int round = 0; round < (full ? 7 : 1); round++) {
            int turn = (int)test.dtype + round;
            test.forms[0] = (form)((turn + 2 * round) % FORM_SCALAR);
            int g = round < 5 ? (turn + round) % SHORT_GEOMETRIES : 15 + turn % 3;
            if (test.dtype != WEFT_F32 || test.forms[0] != FORM_STORED) /* that type was covered above */
                add(list, test, geometries[g], 0, basic);
            if (round == 0 && (full || test.dtype == WEFT_F32))
                add(list, test, geometries[1], basic, COUNT_OF(probes) - basic);
        }
    }

    test = (check_case){.family = "reduce", .operation = "sum", .dtype = WEFT_F32, .build = build_long_sum, .axes = 1};
    test.shape = SHAPE(full ? 1 << 25 : 1 << 22);
    suite_add(list, test, "tenths");
    test.shape = shape_insert(test.shape, 1, 2);
    suite_add(list, test, "tenths");
}
