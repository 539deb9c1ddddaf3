/* Addressing: selection and assignment on every operand form, at the sizes where schedules change, with guards. */
#include "cli/check/suite.h"

static const checked_array *condition(trial *run, const check_case *test) {
    return operand_shared(run, (recipe){.dtype = WEFT_BOOL}, test->shape, test->forms[0]);
}

static void build_where(trial *run, const check_case *test) {
    expect(checked_where(condition(run, test), case_operand(run, test, 1), case_operand(run, test, 2)));
}

static void build_replace(trial *run, const check_case *test) {
    const checked_array *original = case_operand(run, test, 1);
    checked_array *changed = checked_copy(original);
    checked_replace(changed, condition(run, test), case_operand(run, test, 2));
    expect(changed);
    expect(original);
}

static void build_add(trial *run, const check_case *test) {
    expect(checked_binary(WEFT_OP_ADD, case_operand(run, test, 0), case_operand(run, test, 1)));
}

/* Reading a view back may not need a kernel, so it is copied first. */
static void build_copy(trial *run, const check_case *test) {
    const checked_array *source = case_operand(run, test, 0);
    expect(checked_new(run, weft_contiguous(source->array), source->want));
}

/* Stores through a view: backward along the last axis and in steps of 2 along the first. */
static void build_assign(trial *run, const check_case *test) {
    shape outer = shape_with(test->shape, 0, 2 * test->shape.extents[0] + 1);
    int last = outer.rank - 1;
    range ranges[SHAPE_MAX_RANK];
    ranges_whole(ranges, &outer);
    ranges[last] = (range){outer.extents[last] - 1, outer.extents[last], -1};
    ranges[0] = (range){1, test->shape.extents[0], 2};
    checked_array *target = operand_new(run, (recipe){.dtype = test->dtype, .seed = 7}, outer, FORM_STORED);
    checked_assign(target, ranges, case_operand(run, test, 0));
    expect(target);
}

static void build_coordinates(trial *run, const check_case *test) {
    int64_t size = shape_size(&test->shape);
    const checked_array *line = checked_new(run, weft_arange(0, size, 1, WEFT_I64), tensor_positions(SHAPE(size)));
    const checked_array *grid = checked_flip(checked_reshape(line, test->shape), test->shape.rank - 1);
    expect(checked_binary(WEFT_OP_SUB, grid, case_operand(run, test, 0)));
}

/* Views of a value that is not stored move to the loads beneath it. */
static void build_views(trial *run, const check_case *test) {
    const checked_array *sum = checked_binary(WEFT_OP_ADD, case_operand(run, test, 0), case_operand(run, test, 1));
    int rank = test->shape.rank;
    int64_t axes[SHAPE_MAX_RANK];
    range ranges[SHAPE_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        axes[axis] = rank - 1 - axis;
        ranges[axis] = (range){test->shape.extents[axis] - 1, (test->shape.extents[axis] + 1) / 2, -2};
    }
    expect(checked_reshape(checked_permute(sum, axes), SHAPE(sum->want.size)));
    expect(checked_roll(checked_slice(sum, ranges), rank - 1, -1));
}

static void build_roll(trial *run, const check_case *test) {
    const checked_array *source = case_operand(run, test, 0);
    for (int axis = 0; axis < test->shape.rank; axis++)
        expect(checked_roll(source, axis, axis % 2 ? -1 : test->shape.extents[axis] / 2 + 1));
}

static void build_concat(trial *run, const check_case *test) {
    expect(checked_concat(case_operand(run, test, 0), case_operand(run, test, 1), test->shape.rank - 1));
}

static void build_pad(trial *run, const check_case *test) {
    expect(checked_pad(case_operand(run, test, 0), 2, 1, WEFT_PAD_WRAP));
    expect(checked_pad(case_operand(run, test, 0), 1, 2, WEFT_PAD_EDGE));
}

/* One type of each width, then the others. */
static const weft_dtype types[] = {WEFT_F32, WEFT_U8,  WEFT_F16, WEFT_I64, WEFT_C128, WEFT_BOOL, WEFT_I8, WEFT_I16,
                                   WEFT_I32, WEFT_U16, WEFT_U32, WEFT_U64, WEFT_BF16, WEFT_F64,  WEFT_C64};
enum { WIDTHS = 5 };

static void add(suite *list, check_case test, int operands) {
    test.family = "layout";
    suite_add(list, test, "%s%s%s%s%s", form_name(test.forms[0]), operands > 1 ? "-" : "",
              operands > 1 ? form_name(test.forms[1]) : "", operands > 2 ? "-" : "",
              operands > 2 ? form_name(test.forms[2]) : "");
}

/* Each form in each place, with a different one for each operand. Only the last may be a scalar. */
static check_case in_forms(check_case test, int first) {
    test.forms[0] = (form)(first % FORM_SCALAR);
    test.forms[1] = (form)((first + 3) % FORM_SCALAR);
    test.forms[2] = (form)((first + 7) % FORM_END);
    return test;
}

static void add_selections(suite *list) {
    static const shape shapes[] = {SHAPE_OF(2, 3, 5, 7),
                                   SHAPE_OF(3, 2, 5, 4, 16),
                                   SHAPE_OF(67, 260),
                                   SHAPE_OF(4097),
                                   SHAPE_OF(2, 2, 3, 2, 2, 1, 2, 2, 3, 2, 2, 2),
                                   SHAPE_OF(3, 0, 2, 5),
                                   SHAPE_OF(1366, 3),
                                   SHAPE_OF(3, 5, 1, 1025),
                                   SHAPE_OF(64, 64),
                                   SHAPE_OF(65537, 2),
                                   {0}};
    check_case test = {.operation = "where", .dtype = WEFT_F32, .shape = shapes[0], .build = build_where};
    add(list, test, 3);
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        test.shape = shapes[s];
        bool large = shape_size(&test.shape) > 20000;
        for (int t = 0; t < (list->options.full && !large ? WIDTHS : 1); t++) {
            test.dtype = types[(s + t * 3) % COUNT_OF(types)];
            /* Alone, a case's axes merge as its own operands allow, which reaches the device's faster paths. */
            test.batched = list->options.full ? t > 0 : s > 0;
            for (int first = 0; first < FORM_END; first += large && !list->options.full ? 4 : 1)
                add(list, in_forms(test, first), 3);
            suite_break(list);
        }
    }
    test = (check_case){.dtype = WEFT_I64, .shape = shapes[0], .batched = true, .forms = {FORM_WINDOW, FORM_SCALAR}};
    test.operation = "where";
    test.build = build_where;
    add(list, test, 3);
    test.operation = "replace";
    test.build = build_replace;
    add(list, in_forms(test, 3), 3);
    add(list, in_forms(test, 8), 3);
}

static void add_sizes(suite *list) {
    static const int64_t sizes[] = {1, 3, 255, 256, 257, 4095, 4096, 4097, 65535, 65536, 65537};
    static const shape frames[] = {SHAPE_OF(2, 3, 5, 7), SHAPE_OF(33, 129), SHAPE_OF(5, 4096), SHAPE_OF(1025, 3)};
    for (int t = 0; t < (list->options.full ? COUNT_OF(types) : WIDTHS); t++) {
        check_case test = {.operation = "add", .dtype = types[t], .build = build_add, .guard = GUARD_ENDS};
        for (int s = 0; s < COUNT_OF(sizes); s++) {
            test.shape = SHAPE(sizes[s]);
            if (t == 0 || list->options.full || sizes[s] % 256 == 1)
                add(list, test, 2);
        }
        test.guard = GUARD_SIDES;
        for (int s = 0; s < COUNT_OF(frames); s++) {
            test.shape = frames[s];
            if (list->options.full || s == t)
                add(list, t % 2 ? in_forms(test, t + s) : test, 2);
        }
    }
    /* Large enough for several threads and for streaming stores. */
    add(list,
        (check_case){.operation = "add",
                     .dtype = WEFT_F32,
                     .shape = SHAPE(list->options.full ? 4200001 : 300007),
                     .build = build_add,
                     .forms = {FORM_STORED, FORM_OFFSET},
                     .guard = GUARD_ENDS},
        2);
}

static void add_rearrangements(suite *list) {
    static const struct {
        check_case test;
        int operands;
    } kinds[] = {
        {{.operation = "copy", .shape = SHAPE_OF(130, 67), .build = build_copy, .forms = {FORM_PERMUTED}}, 1},
        {{.operation = "assign", .shape = SHAPE_OF(2, 3, 5, 7), .build = build_assign, .forms = {FORM_WINDOW}}, 1},
        {{.operation = "assign", .shape = SHAPE_OF(9, 257), .build = build_assign, .forms = {FORM_SCALAR}}, 1},
        {{.operation = "views", .shape = SHAPE_OF(3, 4, 5, 7), .build = build_views, .forms = {FORM_OFFSET}}, 2},
        {{.operation = "roll", .shape = SHAPE_OF(2, 3, 5, 7), .build = build_roll}, 1},
        {{.operation = "roll", .shape = SHAPE_OF(9, 2052), .build = build_roll}, 1},
        {{.operation = "concat", .shape = SHAPE_OF(5, 3, 33), .build = build_concat, .forms = {FORM_LAZY}}, 2},
        {{.operation = "pad", .shape = SHAPE_OF(3, 5, 33), .build = build_pad, .forms = {FORM_REVERSED}}, 1}};
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        check_case test = kinds[k].test;
        test.dtype = WEFT_F32;
        add(list, test, kinds[k].operands);
        for (int first = 0; list->options.full && first < FORM_SCALAR; first++) {
            test.dtype = types[1 + (k + first) % (COUNT_OF(types) - 1)];
            add(list, in_forms(test, first), kinds[k].operands);
        }
    }
    check_case test = {.operation = "arange", .dtype = WEFT_I64, .build = build_coordinates};
    test.shape = SHAPE(2, 3, 5, 7);
    add(list, test, 1);
    test.shape = SHAPE(65537);
    add(list, test, 1);
}

void add_layout_cases(suite *list) {
    add_selections(list);
    add_sizes(list);
    add_rearrangements(list);
}
