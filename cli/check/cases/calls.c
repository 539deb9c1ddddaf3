/* The work that reaches a plugin through `call`: scans, sorts and scatters. */
#include "cli/check/suite.h"

static int64_t length_of(const check_case *test) { return test->shape.extents[test->axis]; }

static const checked_array *source(trial *run, const check_case *test, samples kind, int64_t period) {
    return operand_shared(run, (recipe){test->dtype, kind, 0, period}, test->shape, test->forms[0]);
}

static void build_scan(trial *run, const check_case *test) {
    fold kind = test->which;
    const checked_array *x = kind == FOLD_PROD ? source(run, test, SAMPLES_FACTORS, length_of(test) / 16 + 1)
                             : kind != FOLD_SUM
                                 ? source(run, test, SAMPLES_HOLES, length_of(test) + 1)
                                 : source(run, test, is_floating(test->dtype) ? SAMPLES_SMALL : SAMPLES_PLAIN, 0);
    expect(checked_scan(x, kind, test->axis, (weft_scan_form)test->seed));
}

/* Ties show whether a sort is stable: in the positions, and in the signs of zeros. */
static void build_sort(trial *run, const check_case *test) {
    const checked_array *x =
        is_complex(test->dtype) ? source(run, test, SAMPLES_SMALL, 0) : source(run, test, SAMPLES_HOLES, 4);
    expect((test->which ? checked_argsort : checked_sort)(x, test->axis, test->seed != 0));
}

/* Twice as many slices as there are places, so that some places get several and some none. */
static void build_scatter(trial *run, const check_case *test) {
    int64_t count = 2 * length_of(test) + 1, places = test->seed ? (length_of(test) + 999) / 1000 : length_of(test);
    samples kind = test->which && is_floating(test->dtype) ? SAMPLES_SMALL : SAMPLES_PLAIN;
    const checked_array *indices =
        operand_new(run, (recipe){WEFT_I64, SAMPLES_INDICES, 1, places}, SHAPE(count), FORM_STORED);
    const checked_array *values =
        operand_new(run, (recipe){test->dtype, kind, 2, 0}, shape_with(test->shape, test->axis, count), test->forms[0]);
    checked_array *result = checked_scatter(source(run, test, kind, 0), indices, values, test->axis, test->which);
    /* As with any sum, a zero may have either sign. */
    result->tolerance = test->which ? scratch(result->want.size, sizeof *result->tolerance) : NULL;
    expect(result);
    expect(source(run, test, kind, 0));
}

static const struct {
    const char *operation;
    void (*build)(trial *run, const check_case *test);
    int which;
    const char *modes[3]; /* the names of the values of `seed` */
} kinds[] = {{"cumulative_sum", build_scan, FOLD_SUM, {"inclusive", "exclusive", "initial"}},
             {"cumulative_prod", build_scan, FOLD_PROD, {"inclusive", "exclusive", "initial"}},
             {"cumulative_min", build_scan, FOLD_MIN, {"inclusive", "exclusive", "initial"}},
             {"cumulative_max", build_scan, FOLD_MAX, {"inclusive", "exclusive", "initial"}},
             {"sort", build_sort, 0, {"ascending", "descending"}},
             {"argsort", build_sort, 1, {"ascending", "descending"}},
             {"scatter", build_scatter, 0, {"spread", "crowded"}},
             {"scatter_add", build_scatter, 1, {"spread", "crowded"}}};

static const struct {
    shape shape;
    int axis;
} lines[] = {{SHAPE_OF(7), 0},           {SHAPE_OF(5, 257), 1},  {SHAPE_OF(2, 3, 5, 7), 2}, {SHAPE_OF(4097), 0},
             {SHAPE_OF(1031, 3), 1},     {SHAPE_OF(2, 0, 3), 0}, {SHAPE_OF(3, 4096), 1},    {SHAPE_OF(4099, 3), 0},
             {SHAPE_OF(65537), 0},       {SHAPE_OF(256, 67), 0}, {SHAPE_OF(1), 0},          {SHAPE_OF(65537, 2), 1},
             {SHAPE_OF(2, 20011, 3), 1}, {SHAPE_OF(300007), 0}};
enum { QUICK_LINES = 9 };

static void add(suite *list, int kind, weft_dtype dtype, int line, int turn, form first) {
    check_case test = {.family = "calls",
                       .operation = kinds[kind].operation,
                       .dtype = dtype,
                       .shape = lines[line].shape,
                       .build = kinds[kind].build,
                       .which = kinds[kind].which,
                       .forms = {first},
                       .axis = lines[line].axis,
                       .seed = (uint64_t)turn % (kinds[kind].modes[2] ? 3 : 2)};
    if (test.build != build_scan || fold_takes(test.which, dtype))
        suite_add(list, test, "axis%d-%s-%s", test.axis, kinds[kind].modes[test.seed], form_name(first));
}

void add_call_cases(suite *list) {
    static const weft_dtype second_types[COUNT_OF(kinds)] = {WEFT_I32, WEFT_C64, WEFT_U8,  WEFT_I64,
                                                             WEFT_F16, WEFT_I64, WEFT_I16, WEFT_F64};
    bool full = list->options.full;
    for (int kind = 0; kind < COUNT_OF(kinds); kind++) {
        bool scan = kinds[kind].build == build_scan, every_line = full || !scan || kinds[kind].which == FOLD_SUM;
        for (int line = 0; line < (full ? COUNT_OF(lines) : QUICK_LINES); line++)
            if (every_line || line == 1)
                add(list, kind, WEFT_F32, line, scan && !full && line > 2 ? 0 : line, FORM_STORED);
        for (weft_dtype dtype = 1; dtype < WEFT_DTYPE_END; dtype++) {
            int turn = kind + (int)dtype;
            if (full || dtype == second_types[kind])
                add(list, kind, dtype, 1 + turn % 3, full ? turn : 0, full ? (form)(turn % FORM_SCALAR) : FORM_STORED);
            if (full && dtype != WEFT_F32) /* that type was covered above */
                add(list, kind, dtype, 6 + turn % 3, turn + 1, FORM_STORED);
        }
    }
}
