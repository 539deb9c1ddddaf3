/* The work that reaches a plugin through `call`: scans, sorts and scatters. */
#include "cli/check/suite.h"

#include <math.h>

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

/* The terms of each bin are small whole numbers times a power of two that is the bin's own, from the subnormals to near
 * the largest number. So every sum is exact, unless bins share a scale. Bins 1 to 3 get +inf, both infinities and NaN.
 */
static void build_scatter_scales(trial *run, const check_case *test) {
    const real_format *format = format_of(test->dtype);
    int64_t count = length_of(test), bins = test->which;
    int least = format->min_exponent - (run->features & WEFT_FEATURE_EXACT ? format->digits - 1 : 0);
    int exponents = format->max_exponent - 24 - least;
    tensor places = samples_make((recipe){WEFT_U32, SAMPLES_INDICES, 1, bins}, test->shape, true);
    tensor terms = samples_make((recipe){test->dtype, SAMPLES_SMALL, 2, 0}, test->shape, true);
    for (int64_t i = 0; i < count; i++)
        terms.at[i].re = ldexpl(terms.at[i].re, least + (int)((int64_t)places.at[i].re * 37 % exponents));
    static const struct {
        int bin;
        float term;
    } specials[] = {{1, INFINITY}, {2, INFINITY}, {2, -INFINITY}, {3, NAN}};
    for (int i = 0; i < COUNT_OF(specials); i++) {
        places.at[count * i / COUNT_OF(specials)] = number_of(specials[i].bin);
        terms.at[count * i / COUNT_OF(specials)] = number_of(specials[i].term);
    }
    checked_array *result = checked_scatter(checked_upload(run, tensor_zeros(test->dtype, SHAPE(bins))),
                                            checked_upload(run, places), checked_upload(run, terms), 0, true);
    result->tolerance = scratch(bins, sizeof *result->tolerance);
    expect(result);
}

/* Sums by key are a scatter with ascending positions, which a plugin gets even if it takes unsorted ones. */
static void build_scatter_runs(trial *run, const check_case *test) {
    const checked_array *values = source(run, test, SAMPLES_SMALL, 0);
    tensor keys = tensor_zeros(WEFT_I64, test->shape);
    tensor want = tensor_zeros(test->dtype, SHAPE((length_of(test) - 1) / test->which + 1));
    for (int64_t i = 0; i < keys.size; i++) {
        int64_t key = i / test->which;
        keys.at[i] = number_of((long double)key);
        want.at[key].re += values->want.at[i].re;
    }
    weft_array *run_keys = NULL, *sums = NULL;
    weft_reduce_by_key(checked_upload(run, keys)->array, values->array, 0, WEFT_COMBINE_SUM, &run_keys, &sums);
    checked_array *result = checked_new(run, sums, want);
    result->tolerance = scratch(want.size, sizeof *result->tolerance);
    expect(result);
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

static void add_scatter_sums(suite *list, weft_dtype dtype) {
    static const int bins[] = {5, 4096, 30011, 1000003}, runs[] = {3, 40009};
    check_case test = {.family = "calls", .operation = "scatter_add", .dtype = dtype};
    test.build = build_scatter_scales, test.shape = SHAPE(20011);
    for (int i = 0; i < COUNT_OF(bins); i++) {
        test.which = bins[i];
        suite_add(list, test, "scales-%d-bins", test.which);
    }
    test.build = build_scatter_runs, test.shape = SHAPE(65537);
    for (int i = 0; i < COUNT_OF(runs); i++) {
        test.which = runs[i];
        suite_add(list, test, "runs-of-%d", test.which);
    }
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
    add_scatter_sums(list, WEFT_F32);
    if (full)
        add_scatter_sums(list, WEFT_F64);
}
