/* Every row of the op table on every type, and every cast, on special values and values of every magnitude. */
#include "cli/check/suite.h"

static void build_apply(trial *run, const check_case *test) {
    const checked_array *operands[3] = {0};
    for (int i = 0; i < row_of(test->which)->arity; i++)
        operands[i] = case_operand(run, test, i);
    expect(checked_apply(test->which, operands[0], operands[1], operands[2]));
}

/* A strided operand, a scalar one or a tail must give the bits that the middle of a contiguous one gives. */
static void build_pinned(trial *run, const check_case *test) {
    const checked_array *a = checked_flip(case_operand(run, test, 0), 0);
    const checked_array *b = row_of(test->which)->arity > 1 ? case_operand(run, test, 1) : NULL;
    const checked_array *c = row_of(test->which)->arity > 2 ? case_operand(run, test, 2) : NULL;
    run->pinned = true;
    expect(checked_apply(test->which, a, b, c));
}

static void build_cast(trial *run, const check_case *test) {
    expect(checked_cast(case_operand(run, test, 0), test->other_dtype));
}

static void add_operations(suite *list, check_case test, const char *variant, bool promoted) {
    for (weft_op op = 1; op < WEFT_OP_END; op++) {
        signature call;
        if (!row_of(op)->name || !signature_for(op, test.dtype, WEFT_FEATURE_F64 | WEFT_FEATURE_EXACT, &call))
            continue;
        /* The device sees a cast and an operation that other cases cover. */
        if (call.computed != test.dtype && !promoted)
            continue;
        test.operation = row_of(op)->name;
        test.which = (int)op;
        suite_add(list, test, "%s", variant);
    }
    suite_break(list);
}

static void add_casts(suite *list, check_case test) {
    test.operation = "astype";
    test.build = build_cast;
    for (weft_dtype to = 1; to < WEFT_DTYPE_END; to++) {
        test.other_dtype = to;
        if (!is_complex(test.dtype) || is_complex(to) || to == WEFT_BOOL)
            suite_add(list, test, "to-%s", weft_dtype_name(to));
    }
    suite_break(list);
}

/* Comparing bits with the operation run by itself (`pinned`) costs a kernel for each function, so the quick mode
 * does it for only a few. */
static void add_pinned(suite *list, weft_dtype dtype) {
    check_case test = {.family = "operands",
                       .dtype = dtype,
                       .shape = SHAPE(7, 37),
                       .build = build_pinned,
                       .forms = {FORM_STRIDED, FORM_BROADCAST},
                       .batched = true};
    for (weft_op op = 1; op < WEFT_OP_END; op++) {
        signature call;
        bool wanted = list->options.full || op == WEFT_OP_EXP || op == WEFT_OP_SIN || op == WEFT_OP_POW;
        if (!wanted || !row_of(op)->name || !signature_for(op, test.dtype, WEFT_FEATURE_EXACT, &call) ||
            ulp_bound(&call) == 0)
            continue;
        test.operation = row_of(op)->name;
        test.which = (int)op;
        suite_add(list, test, "same-bits");
    }
    suite_break(list);
}

static void add_values(suite *list, weft_dtype dtype) {
    bool full = list->options.full;
    check_case test = {.family = "values",
                       .dtype = dtype,
                       .shape = SHAPE(full && is_floating(dtype) ? 69001 : 4099),
                       .build = build_apply,
                       .samples = SAMPLES_SPECIAL,
                       .batched = true};
    add_operations(list, test, "stored", full && weft_dtype_size(dtype) <= 4);
    add_casts(list, test);
}

static void add_forms(suite *list, weft_dtype dtype) {
    check_case test = {.family = "operands",
                       .dtype = dtype,
                       .shape = SHAPE(3, 2, 11, 37),
                       .build = build_apply,
                       .samples = SAMPLES_SPECIAL,
                       .batched = true};
    for (int i = 0; i < 3; i++)
        test.forms[i] = (form)((dtype + 3 * i) % FORM_SCALAR);
    add_operations(list, test, form_name(test.forms[0]), false);
}

void add_elementwise_cases(suite *list) {
    bool full = list->options.full;
    for (weft_dtype dtype = 1; dtype < WEFT_DTYPE_END; dtype++)
        add_values(list, dtype);
    for (weft_dtype dtype = 1; full && dtype < WEFT_DTYPE_END; dtype++)
        add_forms(list, dtype);
    add_pinned(list, WEFT_F32);
    if (full)
        add_pinned(list, WEFT_F64);
}
