/* Shapes on each side of the limits at which a backend lays its work out differently. Whole numbers keep sums exact. */
#include "tests/support/operands.h"

#include <math.h>
#include <stdlib.h>

typedef struct matrix {
    int64_t rows, columns;
    double *values;
    weft_array *array;
} matrix;

static matrix scrambled(const int64_t shape[2], weft_dtype dtype, test_form form) {
    size_t count = (size_t)(shape[0] * shape[1]);
    matrix made = {shape[0], shape[1], test_calloc(count, sizeof(double)), NULL};
    test_scramble(made.values, count, 7);
    made.array = test_in_form(form, dtype, (weft_dims){2, shape}, made.values);
    return made;
}

static void check_reductions(const int64_t shape[2], weft_dtype dtype, test_form form, int axis) {
    matrix x = scrambled(shape, dtype, form);
    int64_t kept = shape[!axis];
    double *sums = test_calloc(3 * (size_t)kept, sizeof(double)), *places = sums + kept, *largest = places + kept;
    for (int64_t i = 0; i < x.rows * x.columns; i++) {
        int64_t at[2] = {i / x.columns, i % x.columns}, own = at[!axis];
        double value = x.values[i] + (at[axis] == shape[axis] - 1 && own % 2 ? 9 : 0);
        sums[own] += value;
        places[own] = value > largest[own] ? (double)at[axis] : places[own];
        largest[own] = fmax(value, largest[own]);
        x.values[i] = value;
    }
    x.array = test_in_form(form, dtype, (weft_dims){2, shape}, x.values);
    const weft_array *both[] = {weft_sum(x.array, WEFT_DIMS(axis), false),
                                weft_argmax(x.array, WEFT_DIMS(axis), false)};
    assert_ok(weft_eval_many(both, 2));
    assert_elements(both[0], 0, sums, (size_t)kept);
    assert_elements(both[1], 0, places, (size_t)kept);
    test_free(sums);
    test_free(x.values);
}

/* exp(x - max) / sum, which reads each row three times. */
static void check_stages(const int64_t shape[2], weft_dtype dtype, test_form form) {
    matrix x = scrambled(shape, dtype, form);
    for (double *row = x.values; row < x.values + x.rows * x.columns; row += x.columns) {
        double sum = 0;
        for (int64_t i = 0; i < x.columns; i++)
            sum += exp(row[i]);
        for (int64_t i = 0; i < x.columns; i++)
            row[i] = exp(row[i]) / sum;
    }
    weft_array *e = weft_exp(weft_sub(x.array, weft_max(x.array, WEFT_DIMS(1), true)));
    assert_elements(weft_div(e, weft_sum(e, WEFT_DIMS(1), true)), 2e-6, x.values, (size_t)(x.rows * x.columns));
    test_free(x.values);
}

/* x + roll(x, shift) along both axes. */
static void check_map(const int64_t shape[2], weft_dtype dtype, test_form form, int64_t shift) {
    matrix x = scrambled(shape, dtype, form);
    double *wanted = test_calloc((size_t)(x.rows * x.columns), sizeof(double));
    for (int64_t i = 0; i < x.rows * x.columns; i++)
        wanted[i] = x.values[i] + x.values[(i / x.columns + shift) % x.rows * x.columns + (i + shift) % x.columns];
    assert_elements(weft_add(x.array, weft_roll(x.array, WEFT_DIMS(-shift, -shift), WEFT_DIMS(0, 1))), 0, wanted,
                    (size_t)(x.rows * x.columns));
    test_free(wanted);
    test_free(x.values);
}

/* (x - the least of its row) * a row + the sum of its row, beside the place of each row's largest. */
static void check_rows(const int64_t shape[2], weft_dtype dtype, test_form form) {
    matrix x = scrambled(shape, dtype, form), weights = scrambled((int64_t[]){1, shape[1]}, dtype, FORM_STORED);
    double *places = test_calloc((size_t)x.rows, sizeof(double));
    for (int64_t at = 0; at < x.rows; at++) {
        double *row = x.values + at * x.columns, sum = 0, least = INFINITY;
        for (int64_t i = 0; i < x.columns; i++) {
            sum += row[i];
            least = fmin(least, row[i] + weights.values[i]);
            places[at] = row[i] > row[(int64_t)places[at]] ? (double)i : places[at];
        }
        for (int64_t i = 0; i < x.columns; i++)
            row[i] = (row[i] - least) * weights.values[i] + sum;
    }
    weft_array *above = weft_sub(x.array, weft_min(weft_add(x.array, weights.array), WEFT_DIMS(1), true));
    assert_elements(weft_add(weft_mul(above, weights.array), weft_sum(x.array, WEFT_DIMS(1), true)), 0, x.values,
                    (size_t)(x.rows * x.columns));
    assert_elements(weft_argmax(x.array, WEFT_DIMS(1), false), 0, places, (size_t)x.rows);
    test_free(places);
    test_free(weights.values);
    test_free(x.values);
}

static void short_rows_of_every_length(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    static const int64_t lengths[] = {7, 8, 10, 31, 64, 100, 128, 129, 500, 513};
    static const weft_dtype dtypes[] = {WEFT_F32, WEFT_F64, WEFT_I16};
    for (size_t i = 0; i < 3 * sizeof lengths / sizeof *lengths; i++) {
        weft_scope scope = weft_scope_begin();
        const int64_t shape[] = {200000 / lengths[i / 3] + 1, lengths[i / 3]};
        check_rows(shape, dtypes[i % 3], i % 2 ? FORM_STORED : (test_form)(i / 2 % FORM_COUNT));
        if (i % 3 == 0)
            check_stages(shape, WEFT_F32, FORM_STORED);
        weft_scope_end(scope);
    }
}

static void one_shape_of_each_kind(void **state) {
    (void)state;
    check_reductions((int64_t[]){3, 70001}, WEFT_F32, FORM_STORED, 1);
    check_reductions((int64_t[]){2000, 68}, WEFT_F32, FORM_STORED, 0);
    check_reductions((int64_t[]){5000, 7}, WEFT_F32, FORM_STORED, 1);
    check_reductions((int64_t[]){16, 1028}, WEFT_F32, FORM_STORED, 0);
    check_stages((int64_t[]){130, 1028}, WEFT_F32, FORM_STORED);
    check_stages((int64_t[]){130, 515}, WEFT_F32, FORM_OFFSET);
    check_map((int64_t[]){70, 260}, WEFT_F32, FORM_STORED, 4);
    check_map((int64_t[]){70, 261}, WEFT_F32, FORM_STORED, 1);
    check_map((int64_t[]){70, 261}, WEFT_F32, FORM_PERMUTED, 0);
    check_map((int64_t[]){2048, 2051}, WEFT_F32, FORM_STORED, 1);
}

static void many_shapes_in_every_form(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    static const int64_t shapes[][2] = {{2, 100003}, {5, 65536}, {17, 4100}, {129, 2048}, {200, 8200},
                                        {300, 257},  {512, 64},  {1031, 33}, {9000, 16},  {140000, 4}};
    static const weft_dtype dtypes[] = {WEFT_F32, WEFT_U8, WEFT_F32, WEFT_I16, WEFT_I64};
    for (size_t i = 0; i < 2 * sizeof shapes / sizeof *shapes; i++) {
        weft_scope scope = weft_scope_begin();
        test_form form = i % 2 ? (test_form)(i / 2 % FORM_COUNT) : FORM_STORED;
        weft_dtype dtype = dtypes[i % (sizeof dtypes / sizeof *dtypes)];
        check_reductions(shapes[i / 2], dtype, form, 0);
        check_reductions(shapes[i / 2], dtype, form, 1);
        check_stages(shapes[i / 2], WEFT_F32, form);
        check_map(shapes[i / 2], dtype, form, i % 3 ? 8 : 1);
        weft_scope_end(scope);
    }
}

static void the_largest_of_negated_integers_keeps_their_sign(void **state) {
    (void)state;
    enum { ROWS = 64, COLUMNS = 4096 };
    weft_array *x = test_filled(3, WEFT_I32, WEFT_DIMS(ROWS, COLUMNS)),
               *y = test_filled(5, WEFT_I32, WEFT_DIMS(COLUMNS));
    weft_array *negated = weft_negative(x), *cancelled = weft_sub(y, weft_add(y, x));
    assert_all(weft_max(negated, WEFT_DIMS(0), false), -3);
    assert_all(weft_max(weft_sub(y, weft_add(y, x)), WEFT_DIMS(0), false), -3);
    assert_all(weft_maximum(weft_maximum(weft_negative(y), weft_negative(x)), cancelled), -3);
}

static weft_array *step(int choice, const weft_array *a, const weft_array *b) {
    static weft_array *(*const binary[])(const weft_array *, const weft_array *) = {weft_add, weft_sub, weft_mul,
                                                                                    weft_div};
    static weft_array *(*const unary[])(const weft_array *) = {weft_negative, weft_square, weft_reciprocal};
    return choice < 4   ? binary[choice](a, b)
           : choice < 7 ? unary[choice - 4](a)
                        : (choice == 7 ? weft_sqrt : weft_rsqrt)(weft_abs(a));
}

enum { TERMS = 20 };

/* Terms that are each used twice, far apart, so that all are alive at once; and all of them results too. */
static void crowded_formula(const weft_array *x, const weft_array *y, bool stepwise, const weft_array **results) {
    weft_array *total = weft_copy(y);
    for (int i = 0; i < 2 * TERMS; i++) {
        if (i < TERMS)
            results[i] = step(i % 9, weft_add(x, weft_scalar(i + 0.5)), y);
        const weft_array *parts[] = {results[i % TERMS], total = step(i % 2, total, results[i % TERMS])};
        if (stepwise)
            assert_ok(weft_eval_many(parts, 2));
    }
    results[TERMS] = total;
    assert_ok(weft_eval_many(results, TERMS + 1));
}

static void a_crowded_formula_has_the_bits_of_its_steps(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    for (weft_dtype dtype = WEFT_F32; dtype <= weft_default_dtype(weft_current_device(), WEFT_KIND_REAL); dtype++) {
        const weft_array *x = test_counting(dtype, WEFT_DIMS(3, 352)), *y = ARRAY(dtype, WEFT_DIMS(3, 1), -3, 0.1, 7);
        const weft_array *fused[TERMS + 1], *stepwise[TERMS + 1];
        crowded_formula(x, y, false, fused);
        crowded_formula(x, y, true, stepwise);
        for (int i = 0; i <= TERMS; i++) {
            double *wanted = test_read(stepwise[i]);
            assert_elements(fused[i], 0, wanted, (size_t)weft_size(x));
            free(wanted);
        }
    }
}

/* Parts leave their totals in memory that the launch before has used too. */
static void sums_in_parts_follow_each_other_closely(void **state) {
    (void)state;
    enum { LAUNCHES = 200, LENGTH = 100000 };
    weft_array *ones[] = {test_filled(1, WEFT_F32, WEFT_DIMS(3, LENGTH)),
                          test_filled(1, WEFT_F32, WEFT_DIMS(3, LENGTH / 2))};
    weft_array *sums[LAUNCHES];
    for (int i = 0; i < LAUNCHES; i++) {
        sums[i] = weft_sum(weft_mul(ones[i % 2], weft_scalar(i % 128)), WEFT_DIMS(1), false);
        assert_ok(weft_eval(sums[i]));
    }
    for (int i = 0; i < LAUNCHES; i++)
        assert_all(sums[i], (double)(i % 128) * (LENGTH >> i % 2));
}

static void a_hundred_new_shapes_compile_few_kernels(void **state) {
    (void)state;
    uint64_t before = test_stats().compiles + test_stats().disk_hits;
    for (int64_t i = 1; i <= 100; i++) {
        weft_scope scope = weft_scope_begin();
        weft_array *x = test_filled(2, WEFT_F32, WEFT_DIMS(i * 7, i * 3 + 1));
        assert_all(weft_add(weft_mul(x, x), x), 6);
        weft_scope_end(scope);
    }
    assert_in_range(test_stats().compiles + test_stats().disk_hits - before, 0, 6);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(one_shape_of_each_kind),
        SCOPED_TEST(short_rows_of_every_length),
        SCOPED_TEST(many_shapes_in_every_form),
        SCOPED_TEST(the_largest_of_negated_integers_keeps_their_sign),
        SCOPED_TEST(a_crowded_formula_has_the_bits_of_its_steps),
        SCOPED_TEST(sums_in_parts_follow_each_other_closely),
        SCOPED_TEST(a_hundred_new_shapes_compile_few_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
