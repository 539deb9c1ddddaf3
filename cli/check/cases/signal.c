/* The operations behind the calls of <weft/call_signal.h>, on whole numbers that are exact in any order. */
#include "cli/check/suite.h"

static void build_count(trial *run, const check_case *test) {
    int64_t bins = test->which;
    const checked_array *x =
        operand_new(run, (recipe){WEFT_U32, SAMPLES_INDICES, 0, bins}, test->shape, test->forms[0]);
    tensor want = tensor_zeros(WEFT_I64, SHAPE(bins));
    for (int64_t i = 0; i < x->want.size; i++)
        want.at[(int64_t)x->want.at[i].re].re++;
    expect(checked_new(run, weft_bincount(x->array, weft_scalar(1), bins), want));
}

/* y[n] = x[n] + y[n - 1] - y[n - 2] + ..., which neither grows nor dies away. */
static void build_recurrence(trial *run, const check_case *test) {
    static const int8_t signs[] = {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1};
    const checked_array *x = operand_new(run, (recipe){test->dtype, SAMPLES_SMALL, 0, 0}, test->shape, test->forms[0]);
    tensor want = tensor_zeros(test->dtype, test->shape);
    for (int64_t i = 0; i < want.size; i++) {
        want.at[i] = x->want.at[i];
        for (int64_t k = 1; k <= test->which && k <= i % test->shape.extents[1]; k++) {
            want.at[i].re -= signs[k] * want.at[i - k].re;
            want.at[i].im -= signs[k] * want.at[i - k].im;
        }
    }
    weft_array *a = weft_from_host(signs, WEFT_I8, WEFT_DIMS(test->which + 1));
    expect(checked_new(run, weft_lfilter(weft_scalar(1), a, x->array, 1), want));
}

static void build_product(trial *run, const check_case *test) {
    int64_t rows = test->shape.extents[0], inner = test->shape.extents[1], width = test->shape.extents[2];
    const checked_array *a =
        operand_new(run, (recipe){test->dtype, SAMPLES_SMALL, 0, 0}, SHAPE(rows, inner), FORM_STORED);
    const checked_array *b =
        operand_new(run, (recipe){test->dtype, SAMPLES_SMALL, 1, 0}, SHAPE(inner, width), test->forms[0]);
    tensor want = tensor_zeros(test->dtype, SHAPE(rows, width));
    for (int64_t i = 0; i < want.size; i++)
        for (int64_t k = i / width; k < inner; k++) {
            number p = a->want.at[i / width * inner + k], q = b->want.at[k * width + i % width];
            want.at[i].re += p.re * q.re - p.im * q.im;
            want.at[i].im += p.re * q.im + p.im * q.re;
        }
    /* A triangle has rows of every length, down to none. */
    weft_sparse *matrix = weft_sparse_from_dense(weft_triu(a->array, 0));
    weft_array *product = weft_sparse_matmul(matrix, b->array);
    weft_sparse_release(matrix);
    checked_array *result = checked_new(run, product, want);
    result->tolerance = scratch(want.size, sizeof *result->tolerance);
    for (int64_t i = 0; i < want.size; i++)
        result->tolerance[i] = 0.25; /* so that a zero may have either sign */
    expect(result);
}

void add_signal_cases(suite *list) {
    static const weft_dtype types[] = {WEFT_F32, WEFT_F64, WEFT_C64, WEFT_C128};
    static const int bins[] = {3, 255, 5000, 70000};
    /* Each takes many kernels besides its call. */
    for (int i = 0; list->options.full && i < COUNT_OF(types); i++) {
        check_case test = {.family = "signal", .forms = {i % 2 ? FORM_OFFSET : FORM_STORED}};
        test.operation = "bincount", test.build = build_count, test.dtype = WEFT_U32;
        test.shape = SHAPE(50021), test.which = bins[i];
        suite_add(list, test, "%d-bins", test.which);
        test.operation = "lfilter", test.build = build_recurrence, test.dtype = types[i];
        test.shape = SHAPE(300, 41), test.which = 1 + 3 * i;
        suite_add(list, test, "order-%d", test.which);
        test.operation = "sparse_matmul", test.build = build_product;
        for (int64_t width = 1; width < 10; width *= 3) {
            test.shape = SHAPE(270, 261, width);
            suite_add(list, test, "%s", form_name(test.forms[0]));
        }
    }
}
