/* Products, attention, triangular solves and the BLAS. A case's shape is (count, m, k, n), of which it uses what it
 * needs. The samples are small whole numbers, so products are exact in any order. */
#include "cli/check/oracle/matrices.h"
#include "cli/check/suite.h"

#include <math.h>

static const checked_array *matrices(trial *run, const check_case *test, int which, shape of) {
    return operand_new(run, (recipe){test->dtype, SAMPLES_SMALL, (uint64_t)which, 0}, of, test->forms[which]);
}

/* `value`, which is exact, as an element of `dtype`. */
static number rounded(number value, weft_dtype dtype) {
    if (is_floating(dtype))
        return (number){real_round(dtype, value.re), real_round(dtype, value.im)};
    return number_of(dtype == WEFT_BOOL ? value.re != 0 : integer_wrap(dtype, integer_bits(value.re)));
}

/* `b` may be one matrix for all. */
static tensor product(const tensor *a, const tensor *b) {
    tensor result = matrix_product(*a, *b);
    for (int64_t i = 0; i < result.size; i++)
        result.at[i] = rounded(result.at[i], a->dtype);
    return result;
}

/* Even with a tolerance of 0, a zero may have either sign. */
static void expect_within(trial *run, weft_array *array, tensor want, long double tolerance) {
    checked_array *result = checked_new(run, array, want);
    result->tolerance = scratch(want.size, sizeof *result->tolerance);
    for (int64_t i = 0; i < want.size; i++)
        result->tolerance[i] = tolerance;
    expect(result);
}

static void build_matmul(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    const checked_array *a = matrices(run, test, 0, SHAPE(extents[0], extents[1], extents[2]));
    const checked_array *b = matrices(run, test, 1, SHAPE(test->which ? 1 : extents[0], extents[2], extents[3]));
    expect_within(run, weft_matmul(a->array, b->array), product(&a->want, &b->want), 0);
}

/* The larger factor has 16 bits and the smaller one 32. */
static void build_mixed(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    check_case wide = *test;
    wide.dtype = WEFT_F32;
    bool is_tall = extents[1] > extents[3];
    const checked_array *a = matrices(run, is_tall ? test : &wide, 0, SHAPE(extents[0], extents[1], extents[2]));
    const checked_array *b = matrices(run, is_tall ? &wide : test, 1, SHAPE(extents[0], extents[2], extents[3]));
    tensor left = tensor_convert(&a->want, WEFT_F32);
    expect_within(run, weft_matmul(a->array, b->array), product(&left, &b->want), 0);
}

/* 2 a b - c, or 2 a b + c if `which` makes c one row. The product is released before anything runs, so that it need not
 * be stored. */
static void build_epilogue(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    bool is_bias = test->which;
    const checked_array *a = matrices(run, test, 0, SHAPE(1, extents[1], extents[2]));
    const checked_array *b = matrices(run, test, 1, SHAPE(1, extents[2], extents[3]));
    const checked_array *c = matrices(run, test, 2, SHAPE(1, is_bias ? 1 : extents[1], extents[3]));
    tensor want = product(&a->want, &b->want);
    EACH_ELEMENT(want) {
        number *sum = element(&want, m, i, j);
        sum->re = 2 * sum->re + (is_bias ? element(&c->want, m, 0, j)->re : -element(&c->want, m, i, j)->re);
    }
    weft_array *got = weft_scalar(0);
    weft_scope scope = weft_scope_begin();
    weft_array *twice = weft_mul(weft_matmul(a->array, b->array), weft_scalar(2));
    weft_status status = weft_set(got, (is_bias ? weft_add : weft_sub)(twice, c->array));
    weft_scope_end(scope);
    expect_within(run, status == WEFT_OK ? got : NULL, tensor_convert(&want, test->dtype),
                  test->dtype == WEFT_BF16 ? 2 * real_spacing(WEFT_BF16, 2048) : 0);
}

enum { UNMASKED, CAUSAL, MASKED, BIASED, ATTENTION_KINDS };

/* Turns the products of queries and keys into weights. A mask is true for the first key, so each query sees some. */
static void scores_to_weights(tensor *scores, int kind, const tensor *mask, long double scale) {
    int64_t queries = scores->shape.extents[1], keys = scores->shape.extents[2];
    tensor totals = tensor_zeros(WEFT_F64, shape_with(scores->shape, 2, 1));
    EACH_ELEMENT(*scores) {
        long double *score = &element(scores, m, i, j)->re, extra = element(mask, m, i, j)->re;
        bool is_hidden = kind == CAUSAL ? j > i + keys - queries : kind == MASKED && extra == 0;
        *score = is_hidden ? 0 : expl(*score * scale + (kind == BIASED ? extra : 0));
        element(&totals, m, i, 0)->re += *score;
    }
    EACH_ELEMENT(*scores) { element(scores, m, i, j)->re /= element(&totals, m, i, 0)->re; }
}

/* There are m queries and n keys and values, each of length k. */
static void build_attention(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    const double scale = 1.0 / 64;
    int64_t n = extents[3] > extents[1] ? extents[3] : extents[1];
    const checked_array *queries = matrices(run, test, 0, SHAPE(extents[0], extents[1], extents[2]));
    const checked_array *keys = matrices(run, test, 1, SHAPE(extents[0], n, extents[2]));
    const checked_array *values = matrices(run, test, 2, SHAPE(extents[0], n, extents[2]));
    tensor mask = tensor_zeros(test->which == MASKED ? WEFT_BOOL : WEFT_F32, SHAPE(1, extents[1], n));
    EACH_ELEMENT(mask) { element(&mask, m, i, j)->re = (i + 1) * j % 3 == 0; }
    weft_array *got = test->which < MASKED
                          ? weft_attention(queries->array, keys->array, values->array, scale, test->which == CAUSAL)
                          : weft_masked_attention(queries->array, keys->array, values->array,
                                                  checked_upload(run, mask)->array, scale, false);
    tensor left = tensor_convert(&queries->want, WEFT_F64), right = tensor_permute(&keys->want, (int64_t[]){0, 2, 1});
    tensor weights = product(&left, &right);
    scores_to_weights(&weights, test->which, &mask, scale);
    tensor want = product(&weights, &values->want);
    long double largest = 1;
    for (int64_t i = 0; i < values->want.size; i++)
        largest = fmaxl(largest, fabsl(values->want.at[i].re));
    expect_within(run, got, tensor_convert(&want, test->dtype),
                  (test->dtype == WEFT_F32 || test->dtype == WEFT_F64 ? 64 : 2) * real_spacing(test->dtype, largest));
}

/* How far element (i, j) lies inside the triangle that counts; negative outside it. */
static int64_t depth(const check_case *test, int64_t i, int64_t j) {
    return test->which & WEFT_BLAS_UPPER ? j - i : i - j;
}

/* The triangle is made dominant by its diagonal, and the rest of the matrix NaN. */
static void build_trsm(trial *run, const check_case *test) {
    const int64_t *extents = test->shape.extents;
    tensor a =
        samples_make((recipe){test->dtype, SAMPLES_SMALL, 0, 0}, SHAPE(extents[0], extents[1], extents[1]), false);
    tensor stored = tensor_copy(&a), x = matrices(run, test, 1, SHAPE(extents[0], extents[1], extents[3]))->want;
    bool unit = test->which & WEFT_BLAS_UNIT, transposed = test->which & WEFT_BLAS_TRANSPOSE;
    EACH_ELEMENT(a) {
        number *entry = element(&a, m, i, j);
        int64_t inside = transposed ? depth(test, j, i) : depth(test, i, j);
        *entry = inside == 0  ? number_of(unit ? 1 : 2)
                 : inside < 0 ? number_of(0)
                              : (number){entry->re / 256, entry->im / 256};
        *element(&stored, m, transposed ? j : i, transposed ? i : j) = inside < unit ? number_of(NAN) : *entry;
    }
    weft_array *got = weft_trsm((unsigned)test->which, weft_scalar(1), checked_upload(run, stored)->array,
                                checked_upload(run, product(&a, &x))->array);
    expect_within(run, got, x, 512 * real_spacing(test->dtype, 1));
}

enum { SQUARE, BANDED, PACKED, BAND_REACH = 3 };

/* Keeps one triangle of `a`, or of its band, and gives that as `packing` stores it. */
static tensor pack(const check_case *test, int packing, tensor *a) {
    int64_t count = a->shape.extents[0], n = a->shape.extents[1],
            below = test->which & WEFT_BLAS_UPPER ? 0 : BAND_REACH;
    tensor stored = tensor_zeros(a->dtype, packing == PACKED ? SHAPE(count, n * (n + 1) / 2)
                                                             : SHAPE(count, n, packing == BANDED ? BAND_REACH + 1 : n));
    for (int64_t i = 0; i < stored.size; i++)
        stored.at[i] = number_of(NAN);
    number *next = stored.at;
    EACH_ELEMENT(*a) {
        if (depth(test, i, j) < 0 || (packing == BANDED && depth(test, i, j) > BAND_REACH))
            *element(a, m, i, j) = number_of(0);
        else
            *(packing == PACKED ? next++ : element(&stored, m, i, packing == BANDED ? below + j - i : j)) =
                *element(a, m, i, j);
    }
    return stored;
}

static void build_hermitian(trial *run, const check_case *test) {
    static __typeof__(weft_hemv) *const routines[] = {weft_hemv, weft_hbmv, weft_hpmv};
    int64_t count = test->shape.extents[0], n = test->shape.extents[1];
    tensor a = samples_make((recipe){test->dtype, SAMPLES_SMALL, 0, 0}, SHAPE(count, n, n), false);
    const checked_array *stored = checked_upload(run, pack(test, test->axis, &a)),
                        *x = matrices(run, test, 1, SHAPE(count, n, 1));
    EACH_ELEMENT(a) {
        number mirror = *element(&a, m, j, i);
        if (depth(test, i, j) <= 0)
            *element(&a, m, i, j) = (number){mirror.re, i == j ? 0 : -mirror.im};
    }
    weft_array *got = routines[test->axis]((unsigned)test->which, weft_scalar(1), stored->array,
                                           weft_squeeze(x->array, WEFT_DIMS(2)), weft_scalar(0), weft_scalar(0));
    expect_within(run, weft_expand_dims(got, WEFT_DIMS(2)), product(&a, &x->want), 0);
}

static void build_level_1(trial *run, const check_case *test) {
    const checked_array *x = matrices(run, test, 0, SHAPE(test->shape.extents[0], 1, test->shape.extents[2]));
    weft_dtype real = format_of(test->dtype)->dtype;
    tensor sizes = tensor_zeros(real, x->want.shape),
           squares = tensor_zeros(real, shape_reduce(&sizes.shape, 4, false));
    EACH_ELEMENT(sizes) {
        number value = *element(&x->want, m, i, j);
        element(&sizes, m, i, j)->re = fabsl(value.re) + fabsl(value.im);
        squares.at[m].re += value.re * value.re + value.im * value.im;
    }
    long double largest = 1;
    for (int64_t m = 0; m < squares.size; m++)
        largest = fmaxl(largest, squares.at[m].re = real_round(real, sqrtl(squares.at[m].re)));
    expect_within(run, weft_nrm2(x->array), squares, 4 * real_spacing(real, largest));
    static const fold folds[] = {FOLD_SUM, FOLD_ARGMAX, FOLD_ARGMIN};
    weft_array *got[] = {weft_asum(x->array), weft_iamax(x->array), weft_iamin(x->array)};
    for (int i = 0; i < COUNT_OF(folds); i++)
        expect_within(run, got[i], oracle_reduce(&sizes, (reduction){.fold = folds[i], .axes = 4}, real).value, 0);
}

static const shape products[] = {SHAPE_OF(1, 67, 33, 45), SHAPE_OF(3, 19, 37, 21), SHAPE_OF(1, 131, 70, 1),
                                 SHAPE_OF(50, 2, 3, 2),   SHAPE_OF(1, 1, 257, 65), SHAPE_OF(1, 17, 4099, 16),
                                 SHAPE_OF(2, 40, 1, 30),  SHAPE_OF(2, 5, 0, 3),    SHAPE_OF(1, 257, 129, 131),
                                 SHAPE_OF(5, 99, 101, 97)};
enum { QUICK_PRODUCTS = 4 };

static void add_model_cases(suite *list, weft_dtype dtype, bool full) {
    static const shape thin[] = {SHAPE_OF(1, 1, 300, 77), SHAPE_OF(2, 83, 45, 3), SHAPE_OF(1, 5, 4200, 35),
                                 SHAPE_OF(1, 16, 70, 4200)};
    static const char *const kinds[] = {"unmasked", "causal", "masked", "biased"};
    for (int turn = 0; dtype < WEFT_F32 && turn < (full ? 4 * COUNT_OF(thin) : 2); turn++) {
        form both = (form[]){FORM_STORED, FORM_PERMUTED, FORM_WINDOW, FORM_STRIDED}[turn / COUNT_OF(thin)];
        suite_add(list,
                  (check_case){"blas", "mixed", dtype, thin[turn % COUNT_OF(thin)], build_mixed, .forms = {both, both}},
                  "%s", form_name(both));
    }
    /* A plugin may take only large ones. */
    for (int64_t side = 128; side <= (full && dtype == WEFT_F16 ? 2048 : 128); side *= 16)
        for (int is_bias = 0; is_bias < 2; is_bias++)
            suite_add(
                list,
                (check_case){"blas", "epilogue", dtype, SHAPE_OF(1, side, 12, side), build_epilogue, .which = is_bias},
                is_bias ? "bias" : "addend");
    for (int kind = full ? 0 : CAUSAL; kind < (full ? ATTENTION_KINDS : MASKED); kind++)
        suite_add(list,
                  (check_case){"blas", "attention", dtype, SHAPE_OF(2, 70, kind == BIASED ? 19 : 32, 150),
                               build_attention, .which = kind},
                  "%s", kinds[kind]);
}

static void add_cases_of(suite *list, weft_dtype dtype, bool full) {
    check_case test = {.family = "blas", .operation = "matmul", .dtype = dtype, .build = build_matmul};
    bool main_type = dtype == WEFT_F32;
    for (int line = 0; line < (full ? COUNT_OF(products) : main_type ? QUICK_PRODUCTS : 1); line++) {
        for (int turn = 0; turn < (full && main_type ? FORM_SCALAR : 1); turn++) {
            test.shape = products[line];
            test.which = turn % 2;
            test.forms[0] = full ? (form)((turn + line) % FORM_SCALAR) : line % 2 ? FORM_STORED : FORM_WINDOW;
            test.forms[1] = full ? (form)((turn + (int)dtype) % FORM_SCALAR) : FORM_STORED;
            suite_add(list, test, "%s-%s", form_name(test.forms[0]), form_name(test.forms[1]));
        }
    }
    if (is_floating(dtype) && !is_complex(dtype))
        add_model_cases(list, dtype, full);
    if (!is_floating(dtype) || !(full || main_type))
        return;
    test = (check_case){"blas", "level1", dtype, SHAPE_OF(3, 1, 4099, 1), build_level_1, .forms = {FORM_REVERSED}};
    suite_add(list, test, "reversed");
    for (int turn = 0; turn < (full ? 6 : 3); turn++) {
        test = (check_case){"blas",          (const char *[]){"hemv", "hbmv", "hpmv"}[turn % 3],
                            dtype,           SHAPE_OF(2, 37, 1, 1),
                            build_hermitian, turn % 2,
                            .axis = turn % 3};
        suite_add(list, test, "%s", test.which ? "upper" : "lower");
    }
    for (int bits = 0; dtype >= WEFT_F32 && bits < (full ? 8 : 1); bits++) {
        test = (check_case){"blas", "trsm", dtype, products[bits % 3], build_trsm, .which = bits};
        suite_add(list, test, "form%d", bits);
        test.shape = SHAPE(1 + bits % 2, 197, 1, 131);
        if (full)
            suite_add(list, test, "form%d", bits);
    }
}

void add_blas_cases(suite *list) {
    for (weft_dtype dtype = 1; dtype < WEFT_DTYPE_END; dtype++)
        if (list->options.full || dtype == WEFT_F32 || dtype == WEFT_F16 || dtype == WEFT_I32)
            add_cases_of(list, dtype, list->options.full);
}
