/* Assignment, and reading and writing through index arrays and masks. */
#include "tests/support/operands.h"

#include <math.h>

#define BY(...) WEFT_BY(VECTOR(WEFT_I64, __VA_ARGS__))

static void assignment_converts_and_broadcasts(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(3, 4));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_RANGE(1, 3), WEFT_STEP(3, 0, -2)), VECTOR(WEFT_I32, 20, 30)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0), WEFT_RANGE(0, 2)), ARRAY(WEFT_F32, WEFT_DIMS(1, 1, 2), -1, -2)));
    assert_values(a, -1, -2, 2, 3, 4, 30, 6, 20, 8, 30, 10, 20);
    weft_array *scalar = weft_scalar(1);
    assert_ok(weft_assign(scalar, WEFT_WHOLE, weft_scalar(5)));
    assert_values(scalar, 5);
}

static void assignment_reads_the_old_values(void **state) {
    (void)state;
    static double expected[128 * 128];
    for (int i = 0; i < 128; i++)
        for (int j = 0; j < 128; j++)
            expected[i * 128 + j] = 129 * (i + j);
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(128, 128));
    assert_ok(weft_assign(a, WEFT_WHOLE, weft_add(a, weft_matrix_transpose(a))));
    assert_elements(a, 0, expected, 128 * 128);

    weft_array *b = test_counting(WEFT_F32, WEFT_DIMS(5));
    assert_ok(weft_assign(b, WEFT_INDEX(WEFT_RANGE(1, 5)), weft_slice(b, WEFT_INDEX(WEFT_RANGE(0, 4)))));
    assert_values(b, 0, 0, 1, 2, 3);
    weft_array *order = VECTOR(WEFT_I64, 1, 2, 0);
    assert_ok(weft_assign(order, WEFT_INDEX(WEFT_BY(order)), order));
    assert_values(order, 0, 1, 2);
}

static void a_failed_assignment_changes_nothing(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_U8, 1, 2, 3), *mask = VECTOR(WEFT_BOOL, 1, 0, 1);
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), weft_scalar(256)) != WEFT_OK, WEFT_ERROR_OVERFLOW, "256");
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_RANGE(0, 2)), a) != WEFT_OK, WEFT_ERROR_SHAPE,
                 "assign: a value of shape (3,) does not broadcast to the selected shape (2,)");
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_BY(mask)), a) != WEFT_OK, WEFT_ERROR_SHAPE, "(2,)");
    assert_error(weft_assign(a, WEFT_WHOLE, weft_scalar_complex(1, 1)) != WEFT_OK, WEFT_ERROR_TYPE, "assign");
    assert_values(a, 1, 2, 3);
}

static void index_arrays_land_where_numpy_puts_them(void **state) {
    (void)state;
    double values[210], together[2 * 2 * 3 * 7], apart[3 * 3 * 2];
    test_scramble(values, 210, 1000);
    const int rows[] = {2, 0}, columns[] = {4, 1, 3};
    for (int n = 0; n < 84; n++) /* a[:, rows[:, None], columns] */
        together[n] = values[((n / 42 * 3 + rows[n / 21 % 2]) * 5 + columns[n / 7 % 3]) * 7 + n % 7];
    for (int n = 0; n < 18; n++) /* a[1, ::-1, columns, 2:4] */
        apart[n] = values[((3 + 2 - n / 2 % 3) * 5 + columns[n / 6]) * 7 + 2 + n % 2];
    for (test_form form = 0; form < FORM_COUNT; form++) {
        weft_array *a = test_in_form(form, WEFT_F32, WEFT_DIMS(2, 3, 5, 7), values);
        weft_index by_rows = WEFT_BY(ARRAY(WEFT_I32, WEFT_DIMS(2, 1), -1, 0));
        weft_index by_columns =
            WEFT_BY(test_in_form(FORM_COUNT - 1 - form, WEFT_I64, WEFT_DIMS(3), (double[]){4, 1, -2}));
        weft_array *got = weft_slice(a, WEFT_INDEX(WEFT_ALL, by_rows, by_columns));
        assert_shape(got, WEFT_DIMS(2, 2, 3, 7));
        assert_elements(got, 0, together, 84);
        got = weft_slice(a, WEFT_INDEX(WEFT_AT(1), WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -1), BY(4, 1, 3), WEFT_RANGE(2, 4)));
        assert_shape(got, WEFT_DIMS(3, 3, 2));
        assert_elements(got, 0, apart, 18);
    }
}

static void masks_of_any_rank_select(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 2, 3));
    weft_index square = WEFT_BY(ARRAY(WEFT_BOOL, WEFT_DIMS(2, 2), 0, 1, 1, 0));
    assert_values(weft_slice(a, WEFT_INDEX(square)), 3, 4, 5, 6, 7, 8);
    assert_values(weft_slice(a, WEFT_INDEX(square, BY(2, 0))), 5, 6);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_BY(VECTOR(WEFT_BOOL, 1, 0, 0)))), 0, 3, 6, 9);
    assert_shape(weft_slice(a, WEFT_INDEX(WEFT_NEW_AXIS, square)), WEFT_DIMS(1, 2, 3));
    assert_shape(weft_slice(a, WEFT_INDEX(WEFT_BY(weft_scalar_bool(true)))), WEFT_DIMS(1, 2, 2, 3));
    assert_shape(weft_slice(a, WEFT_INDEX(WEFT_ALL, WEFT_BY(weft_scalar_bool(false)))), WEFT_DIMS(2, 0, 2, 3));
    assert_values(weft_slice(weft_scalar(4), WEFT_INDEX(WEFT_BY(weft_scalar_bool(true)))), 4);
}

static void masks_assign(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3));
    weft_index nothing = WEFT_BY(weft_zeros(WEFT_BOOL, WEFT_DIMS(2, 3)));
    assert_ok(weft_assign(a, WEFT_INDEX(nothing), weft_scalar(9)));
    assert_ok(weft_assign(a, WEFT_INDEX(nothing), weft_zeros(WEFT_F32, WEFT_DIMS(0))));
    assert_values(a, 0, 1, 2, 3, 4, 5);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_BY(weft_greater(a, weft_scalar(3)))), VECTOR(WEFT_F32, 40, 50)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_BY(VECTOR(WEFT_BOOL, 1, 0)), WEFT_RANGE(1, 3)), weft_scalar(-1)));
    assert_values(a, 0, -1, -1, 3, 40, 50);
    weft_index ends = WEFT_BY(VECTOR(WEFT_BOOL, 1, 0, 1));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_STEP(1, WEFT_OPEN, -1), ends), test_counting(WEFT_F32, WEFT_DIMS(2, 2))));
    assert_values(a, 2, -1, 3, 0, 40, 1);
}

static void one_value_under_a_mask_is_one_kernel(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3));
    weft_index large = WEFT_BY(weft_greater(a, weft_scalar(3)));
    assert_launches(weft_assign(a, WEFT_INDEX(large), weft_scalar(0)) == WEFT_OK ? a : NULL, 1);
    assert_values(a, 0, 1, 2, 3, 0, 0);
}

static void the_last_of_repeated_positions_wins(void **state) {
    (void)state;
    double expected[2 * 3 * 5 * 7];
    const int firsts[] = {1, 0, 1}, thirds[] = {4, 2, 4};
    for (int n = 0; n < 210; n++)
        expected[n] = n;
    for (int n = 0; n < 3 * 2 * 7; n++) /* a[firsts, 2::-2, thirds] */
        expected[((firsts[n / 14] * 3 + 2 - 2 * (n / 7 % 2)) * 5 + thirds[n / 14]) * 7 + n % 7] = -n;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3, 5, 7));
    assert_ok(weft_assign(a, WEFT_INDEX(BY(1, 0, -1), WEFT_STEP(2, WEFT_OPEN, -2), BY(4, 2, 4)),
                          weft_negative(test_counting(WEFT_F32, WEFT_DIMS(3, 2, 7)))));
    assert_shape(a, WEFT_DIMS(2, 3, 5, 7));
    assert_elements(a, 0, expected, 210);
}

static void assigning_a_few_elements_does_not_copy_the_array(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(512, 512));
    assert_ok(weft_trim(weft_current_device()));
    uint64_t before = test_stats().bytes_peak;
    assert_ok(weft_assign(a, WEFT_INDEX(BY(7, 3), BY(1, 2)), weft_scalar(-1)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(7), WEFT_AT(2)), weft_scalar(-2)));
    assert_ok(weft_eval(a));
    assert_in_range(test_stats().bytes_peak - before, 0, 512 * 512);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_AT(7), WEFT_RANGE(0, 3))), 7 * 512, -1, -2);
}

static void assignment_writes_through_a_lock(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 2));
    weft_native first, second;
    assert_ok(weft_lock(a, &first));
    assert_ok(weft_assign(a, WEFT_INDEX(BY(1), BY(0)), weft_scalar(7)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_BY(weft_equal(a, weft_scalar(1)))), weft_scalar(8)));
    assert_ok(weft_lock(a, &second));
    assert_ptr_equal(first.handle, second.handle);
    assert_values(weft_scatter(a, weft_scalar(0), weft_scalar(9), 0), 9, 9, 7, 3);
    assert_ok(weft_unlock(a));
    assert_ok(weft_unlock(a));
    assert_values(a, 0, 8, 7, 3);
}

static void take_reads_along_one_axis(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3));
    weft_array *square = ARRAY(WEFT_I64, WEFT_DIMS(2, 2), 2, 0, -2, 1);
    assert_shape(weft_take(a, square, 1), WEFT_DIMS(2, 2, 2));
    assert_values(weft_take(a, square, 1), 2, 0, 1, 1, 5, 3, 4, 4);
    assert_values(weft_take(a, square, WEFT_FLAT), 2, 0, 4, 1);
    assert_values(weft_take(a, weft_scalar(-1), 0), 3, 4, 5);
    assert_values(weft_take_along_axis(a, square, -1), 2, 0, 4, 4);
    assert_values(weft_take_along_axis(a, ARRAY(WEFT_I64, WEFT_DIMS(1, 2), 2, 1), 1), 2, 1, 5, 4);
    weft_array *no_indices = weft_zeros(WEFT_I64, WEFT_DIMS(0));
    assert_shape(weft_take(weft_zeros(WEFT_F32, WEFT_DIMS(0, 3)), no_indices, 0), WEFT_DIMS(0, 3));
}

static void scatter_add_matches_a_loop(void **state) {
    (void)state;
    enum { COUNT = 4097, LENGTH = 257 };
    static double indices[COUNT], values[2 * COUNT], added[2 * LENGTH], put[2 * LENGTH];
    test_scramble(indices, COUNT, LENGTH + 40);
    test_scramble(values, 2 * COUNT, 100);
    for (int n = 0; n < 2 * LENGTH; n++)
        added[n] = put[n] = n;
    for (int i = 0; i < COUNT; i++)
        indices[i] -= 40;
    for (int n = 0; n < 2 * COUNT; n++) {
        int place = n / COUNT * LENGTH + ((int)indices[n % COUNT] + LENGTH) % LENGTH;
        added[place] += put[place] = values[n];
    }
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, LENGTH));
    weft_array *at = test_array(WEFT_I64, WEFT_DIMS(COUNT), indices, COUNT);
    weft_array *updates = test_in_form(FORM_PERMUTED, WEFT_F32, WEFT_DIMS(2, COUNT), values);
    assert_elements(weft_scatter_add(a, at, updates, 1), 0, added, 2 * LENGTH);
    assert_elements(weft_scatter(a, at, updates, -1), 0, put, 2 * LENGTH);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_AT(0), WEFT_RANGE(0, 2))), 0, 1);
}

static void scatter_add_accumulates_half_floats_in_f32(void **state) {
    (void)state;
    weft_array *bins = weft_scatter_add(weft_zeros(WEFT_F16, WEFT_DIMS(1, 2)), weft_ones(WEFT_I64, WEFT_DIMS(4096)),
                                        weft_scalar(1), WEFT_FLAT);
    assert_int_equal(weft_dtype_of(bins), WEFT_F16);
    assert_shape(bins, WEFT_DIMS(1, 2));
    assert_values(weft_astype(bins, WEFT_F32), 0, 4096);
}

static void nonzero_matches_a_loop(void **state) {
    (void)state;
    enum { SIZE = 3 * 5 * 17 * 257 };
    static double values[SIZE], expected[4][SIZE];
    test_scramble(values, SIZE, 2);
    for (int first = 0; first < 2; first++) {
        values[0] = first;
        values[SIZE - 1] = first ? 0 : NAN;
        size_t count = 0;
        for (int n = 0; n < SIZE; n++) {
            const int place[] = {n / (5 * 17 * 257), n / (17 * 257) % 5, n / 257 % 17, n % 257};
            for (int axis = 0; axis < 4; axis++)
                expected[axis][count] = place[axis];
            count += values[n] != 0;
        }
        weft_array *coordinates[4];
        assert_ok(weft_nonzero(test_array(WEFT_F32, WEFT_DIMS(3, 5, 17, 257), values, SIZE), coordinates, 4));
        assert_ok(weft_eval_many((const weft_array *const *)coordinates, 4));
        for (int axis = 0; axis < 4; axis++)
            assert_elements(coordinates[axis], 0, expected[axis], count);
    }
    weft_array *none[2];
    assert_ok(weft_nonzero(weft_zeros(WEFT_F32, WEFT_DIMS(3, 0)), none, 2));
    assert_shape(none[1], WEFT_DIMS(0));
}

static void an_index_out_of_range_fails_the_read(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *stray = VECTOR(WEFT_I64, 0, 3);
    float got[3];
    assert_error(weft_to_host(weft_take(a, stray, 0), got, sizeof got) != WEFT_OK, WEFT_ERROR_INDEX, "3");
    assert_error(weft_to_host(weft_scatter(a, stray, weft_scalar(0), 0), got, sizeof got) != WEFT_OK, WEFT_ERROR_INDEX,
                 "3");
    assert_values(a, 1, 2, 3);
}

static void bad_indices_are_named(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3)), *out[2];
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_BY(a))), WEFT_ERROR_TYPE, "integers, not f32");
    assert_error(!weft_take(a, VECTOR(WEFT_BOOL, 1, 0), 0), WEFT_ERROR_TYPE,
                 "take: indices must be integers, not bool");
    assert_error(!weft_take(a, weft_scalar(2), 0), WEFT_ERROR_INDEX, "index 2 is out of range");
    assert_error(!weft_take(a, weft_scalar(0), 2), WEFT_ERROR_AXIS, "take");
    assert_error(!weft_slice(a, WEFT_INDEX(BY(0, 1), BY(0, 1, 2))), WEFT_ERROR_INDEX, "(3,)");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_BY(VECTOR(WEFT_BOOL, 1, 0, 1)))), WEFT_ERROR_INDEX,
                 "mask of shape (3,)");
    assert_error(!weft_take_along_axis(a, VECTOR(WEFT_I64, 0), 0), WEFT_ERROR_SHAPE, "(1,)");
    assert_error(!weft_take(weft_zeros(WEFT_F32, WEFT_DIMS(0)), VECTOR(WEFT_I64, 0), 0), WEFT_ERROR_INDEX, "take");
    assert_error(weft_nonzero(weft_scalar(1), out, 1) != WEFT_OK, WEFT_ERROR_SHAPE, "rank 0");
    assert_error(weft_nonzero(a, out, 1) != WEFT_OK, WEFT_ERROR_ARGUMENT, "2 axes");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(assignment_converts_and_broadcasts),
        SCOPED_TEST(assignment_reads_the_old_values),
        SCOPED_TEST(a_failed_assignment_changes_nothing),
        SCOPED_TEST(index_arrays_land_where_numpy_puts_them),
        SCOPED_TEST(masks_of_any_rank_select),
        SCOPED_TEST(masks_assign),
        SCOPED_TEST(one_value_under_a_mask_is_one_kernel),
        SCOPED_TEST(the_last_of_repeated_positions_wins),
        SCOPED_TEST(assigning_a_few_elements_does_not_copy_the_array),
        SCOPED_TEST(assignment_writes_through_a_lock),
        SCOPED_TEST(take_reads_along_one_axis),
        SCOPED_TEST(scatter_add_matches_a_loop),
        SCOPED_TEST(scatter_add_accumulates_half_floats_in_f32),
        SCOPED_TEST(nonzero_matches_a_loop),
        SCOPED_TEST(an_index_out_of_range_fails_the_read),
        SCOPED_TEST(bad_indices_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
