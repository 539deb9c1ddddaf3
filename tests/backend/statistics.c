/* Reductions at their edges, those composed from others, scans and differences. */
#include "tests/support/operands.h"

#include <math.h>

static void ties_and_nan_pick_the_first(void **state) {
    (void)state;
    assert_values(weft_argmin(VECTOR(WEFT_F32, 1, 6, 8, 1), WEFT_ALL_AXES, false), 0);
    weft_array *ones = weft_contiguous(weft_ones(WEFT_F32, WEFT_DIMS(100000)));
    assert_ok(weft_eval(ones));
    assert_values(weft_argmin(ones, WEFT_ALL_AXES, false), 0);
    assert_values(weft_argmin(VECTOR(WEFT_F32, NAN, NAN, NAN, NAN, NAN), WEFT_ALL_AXES, false), 0);
    assert_values(weft_max(VECTOR(WEFT_F32, 2, 9, NAN, 4), WEFT_ALL_AXES, false), NAN);
    assert_values(weft_nanmax(VECTOR(WEFT_F32, 2, 9, NAN, 4), WEFT_ALL_AXES, false), 9);
}

static void integers_widen(void **state) {
    (void)state;
    weft_array *large = VECTOR(WEFT_I32, 2e9, 2e9, 2e9);
    assert_values(weft_sum(large, WEFT_ALL_AXES, false), 6e9);
    assert_values(weft_cumulative_sum(large, 0, WEFT_SCAN_INCLUSIVE), 2e9, 4e9, 6e9);
    weft_array *bytes = VECTOR(WEFT_U8, 200, 200);
    assert_int_equal(weft_dtype_of(weft_cumulative_prod(bytes, 0, WEFT_SCAN_INCLUSIVE)), WEFT_U64);
    assert_values(weft_cumulative_prod(bytes, 0, WEFT_SCAN_INCLUSIVE), 200, 40000);
}

static void many_short_rows_each_get_their_sum(void **state) {
    (void)state;
    static double twos[600000];
    for (size_t i = 0; i < 600000; i++)
        twos[i] = 2;
    weft_array *ones = weft_contiguous(weft_ones(WEFT_F32, WEFT_DIMS(600000, 2)));
    assert_ok(weft_eval(ones));
    assert_elements(weft_sum(ones, WEFT_DIMS(1), false), 0, twos, 600000);
}

static void variance_matches_a_loop_far_from_zero(void **state) {
    (void)state;
    double values[210], variances[21], deviations[21];
    test_scramble(values, 210, 100);
    for (int kept = 0; kept < 21; kept++) {
        double sum = 0, squares = 0;
        for (int n = 0; n < 10; n++) {
            double *value = &values[((n / 5 * 3 + kept / 7) * 5 + n % 5) * 7 + kept % 7];
            sum += *value;
            squares += *value * *value;
            *value += 1e5;
        }
        variances[kept] = (squares - sum * sum / 10) / 9;
        deviations[kept] = sqrt((squares - sum * sum / 10) / 10);
    }
    weft_array *a = test_in_form(FORM_PERMUTED, WEFT_F32, WEFT_DIMS(2, 3, 5, 7), values);
    assert_elements(weft_var(a, WEFT_DIMS(0, 2), false, 1), 1e-5, variances, 21);
    weft_array *kept = weft_std(test_in_form(FORM_LAZY, WEFT_F32, weft_shape(a), values), WEFT_DIMS(-2, 0), true, 0);
    assert_shape(kept, WEFT_DIMS(1, 3, 1, 7));
    assert_elements(kept, 1e-5, deviations, 21);
}

static void variance_is_real_and_needs_some_freedom(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 3);
    assert_values(weft_var(a, WEFT_ALL_AXES, false, 2), NAN);
    assert_values(weft_var(a, WEFT_ALL_AXES, false, 2.5), NAN);
    assert_values(weft_var(weft_zeros(WEFT_F32, WEFT_DIMS(0, 2)), WEFT_DIMS(0), false, 0), NAN, NAN);
    assert_values(weft_var(VECTOR(WEFT_U8, 0, 255), WEFT_ALL_AXES, false, 0), 127.5 * 127.5);
    weft_array *of_complex = weft_var(weft_make_complex(a, a), WEFT_ALL_AXES, false, 0);
    assert_int_equal(weft_dtype_of(of_complex), WEFT_F32);
    assert_values(of_complex, 2);
    weft_array *of_half = weft_std(weft_astype(VECTOR(WEFT_F32, -1000, 1000), WEFT_F16), WEFT_ALL_AXES, false, 0);
    assert_int_equal(weft_dtype_of(of_half), WEFT_F16);
    assert_values(weft_astype(of_half, WEFT_F32), 1000);
}

static void nan_can_be_left_out(void **state) {
    (void)state;
    weft_array *a = ARRAY(WEFT_F32, WEFT_DIMS(3, 3), 6, NAN, 2, NAN, NAN, NAN, NAN, INFINITY, INFINITY);
    weft_dims rows = WEFT_DIMS(1);
    assert_values(weft_nansum(a, rows, false), 8, 0, INFINITY);
    assert_values(weft_nanprod(a, rows, false), 12, 1, INFINITY);
    assert_values(weft_nanmin(a, rows, false), 2, NAN, INFINITY);
    assert_values(weft_nanargmin(a, rows, false), 2, 0, 1);
    assert_values(weft_nanargmax(a, rows, false), 0, 0, 1);
    assert_values(weft_nanmean(a, rows, false), 4, NAN, INFINITY);
    assert_values(weft_nanvar(a, rows, false, 1), 8, NAN, NAN);
    assert_values(weft_nanstd(a, rows, false, 0), 2, NAN, NAN);
    assert_values(weft_count_nonzero(VECTOR(WEFT_F32, 0, -0.0, NAN, 0.5), WEFT_ALL_AXES, false), 2);
}

static void scans_match_a_loop_in_every_form(void **state) {
    (void)state;
    enum { LENGTH = 257, INNER = 5 * 3, SIZE = 2 * LENGTH * INNER };
    static double values[SIZE], sums[SIZE], largest[SIZE];
    test_scramble(values, SIZE, 1000);
    for (int n = 0; n < SIZE; n++) {
        bool first = n / INNER % LENGTH == 0;
        sums[n] = first ? values[n] : sums[n - INNER] + values[n];
        largest[n] = first ? values[n] : fmax(largest[n - INNER], values[n]);
    }
    for (test_form form = 0; form < FORM_COUNT; form++) {
        weft_array *a = test_in_form(form, WEFT_F32, WEFT_DIMS(2, LENGTH, 5, 3), values);
        assert_elements(weft_cumulative_sum(a, 1, WEFT_SCAN_INCLUSIVE), 0, sums, SIZE);
        assert_elements(weft_cumulative_max(a, -3, WEFT_SCAN_INCLUSIVE), 0, largest, SIZE);
    }
}

static void scans_can_start_from_their_identity(void **state) {
    (void)state;
    weft_array *a = ARRAY(WEFT_F32, WEFT_DIMS(2, 2), 3, 2, 5, 4);
    assert_values(weft_cumulative_sum(a, 1, WEFT_SCAN_EXCLUSIVE), 0, 3, 0, 5);
    assert_values(weft_cumulative_sum(a, WEFT_FLAT, WEFT_SCAN_WITH_INITIAL), 0, 3, 5, 10, 14);
    assert_values(weft_cumulative_max(a, 0, WEFT_SCAN_WITH_INITIAL), -INFINITY, -INFINITY, 3, 2, 5, 4);
    assert_values(weft_cumulative_min(VECTOR(WEFT_I8, 5, 7, -1), 0, WEFT_SCAN_EXCLUSIVE), 127, 5, 5);
    weft_array *empty = weft_zeros(WEFT_F32, WEFT_DIMS(2, 0));
    assert_values(weft_cumulative_prod(empty, 1, WEFT_SCAN_WITH_INITIAL), 1, 1);
    assert_shape(weft_cumulative_sum(empty, 1, WEFT_SCAN_EXCLUSIVE), WEFT_DIMS(2, 0));
}

static void half_floats_scan_in_f32(void **state) {
    (void)state;
    weft_array *sums = weft_cumulative_sum(weft_ones(WEFT_BF16, WEFT_DIMS(4096)), 0, WEFT_SCAN_INCLUSIVE);
    assert_int_equal(weft_dtype_of(sums), WEFT_BF16);
    assert_values(weft_astype(weft_slice(sums, WEFT_INDEX(WEFT_AT(-1))), WEFT_F32), 4096);
}

static void differences_are_taken_repeatedly(void **state) {
    (void)state;
    weft_array *a = ARRAY(WEFT_F32, WEFT_DIMS(2, 4), 1, 4, 9, 16, 1, 8, 27, 64);
    assert_values(weft_diff(a, 0, 1), 0, 4, 18, 48);
    assert_values(weft_diff(a, -1, 2), 2, 2, 12, 18);
    assert_values(weft_diff(a, 1, 0), 1, 4, 9, 16, 1, 8, 27, 64);
    assert_shape(weft_diff(a, 1, INT64_MAX), WEFT_DIMS(2, 0));
    assert_values(weft_diff(VECTOR(WEFT_BOOL, 1, 1, 0, 1), 0, 1), 0, 1, 1);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2);
    assert_error(!weft_std(a, WEFT_DIMS(1), false, 0), WEFT_ERROR_AXIS, "std");
    assert_error(!weft_cumulative_sum(a, -2, WEFT_SCAN_INCLUSIVE), WEFT_ERROR_AXIS, "cumulative_sum");
    assert_error(!weft_cumulative_min(weft_make_complex(a, a), 0, WEFT_SCAN_INCLUSIVE), WEFT_ERROR_TYPE, "c64");
    assert_error(!weft_diff(a, 0, -1), WEFT_ERROR_ARGUMENT, "diff: the order -1");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(ties_and_nan_pick_the_first),
        SCOPED_TEST(integers_widen),
        SCOPED_TEST(many_short_rows_each_get_their_sum),
        SCOPED_TEST(variance_matches_a_loop_far_from_zero),
        SCOPED_TEST(variance_is_real_and_needs_some_freedom),
        SCOPED_TEST(nan_can_be_left_out),
        SCOPED_TEST(scans_match_a_loop_in_every_form),
        SCOPED_TEST(scans_can_start_from_their_identity),
        SCOPED_TEST(half_floats_scan_in_f32),
        SCOPED_TEST(differences_are_taken_repeatedly),
        SCOPED_TEST(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
