/* Sorting, searching and sets. */
#include "tests/support/operands.h"

#include <math.h>

static void nan_is_the_largest_value(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 3, NAN, 1, 5, NAN, 2);
    assert_values(weft_sort(a, 0, false), 1, 2, 3, 5, NAN, NAN);
    assert_values(weft_argsort(a, 0, true), 1, 4, 3, 0, 5, 2);
    assert_values(weft_argsort(VECTOR(WEFT_F32, 0, -0.0, 0, -1), 0, false), 3, 0, 1, 2);
}

static void sorts_are_stable_along_an_inner_axis_in_every_form(void **state) {
    (void)state;
    enum { LENGTH = 257, INNER = 3 * 2, SIZE = 2 * LENGTH * INNER };
    static double keys[SIZE], sorted[SIZE], order[SIZE], origins[SIZE];
    test_scramble(keys, SIZE, 20);
    for (test_form form = 0; form < FORM_COUNT; form++) {
        bool descending = form % 2;
        for (int n = 0; n < SIZE; n++) {
            int own = n / INNER % LENGTH, line = n - own * INNER, rank = 0;
            for (int other = 0; other < LENGTH; other++) {
                double key = keys[line + other * INNER];
                rank += key == keys[n] ? other < own : (key > keys[n]) == descending;
            }
            sorted[line + rank * INNER] = keys[n];
            order[line + rank * INNER] = own;
            origins[line + rank * INNER] = n;
        }
        weft_array *a = test_in_form(form, WEFT_F32, WEFT_DIMS(2, LENGTH, 3, 2), keys), *got_keys, *got_values;
        assert_elements(weft_argsort(a, 1, descending), 0, order, SIZE);
        assert_ok(weft_sort_by_key(a, test_counting(WEFT_I32, weft_shape(a)), -3, descending, &got_keys, &got_values));
        assert_elements(got_keys, 0, sorted, SIZE);
        assert_elements(got_values, 0, origins, SIZE);
    }
    assert_shape(weft_argsort(weft_zeros(WEFT_F32, WEFT_DIMS(3, 0)), 0, false), WEFT_DIMS(3, 0));
}

static void complex_values_order_by_real_then_imaginary_part(void **state) {
    (void)state;
    weft_array *a = weft_from_host((float[]){2, 1, 0, NAN, 2, -1, NAN, 0, 1, 5, 2, -1}, WEFT_C64, WEFT_DIMS(6));
    assert_values(weft_argsort(a, 0, false), 4, 2, 5, 0, 1, 3);
    assert_values(weft_argsort(a, 0, true), 3, 1, 0, 2, 5, 4);
    assert_values(weft_searchsorted(weft_sort(a, 0, false), a, false), 3, 4, 1, 5, 0, 1);
}

static void top_k_gives_the_first_of_ties(void **state) {
    (void)state;
    weft_array *values, *indices;
    assert_ok(weft_top_k(VECTOR(WEFT_F32, 4, 9, 9, 1, 9), 2, 0, true, &values, &indices));
    assert_values(values, 9, 9);
    assert_values(indices, 1, 2);
    double expected[300];
    for (int i = 0; i < 300; i++)
        expected[i] = 999 - i;
    assert_ok(weft_top_k(weft_arange(0, 1000, 1, WEFT_F32), 300, 0, true, &values, &indices));
    assert_elements(values, 0, expected, 300);
    assert_elements(indices, 0, expected, 300);
    assert_ok(weft_top_k(ARRAY(WEFT_F32, WEFT_DIMS(2, 2), NAN, 1, 3, 2), 1, 0, false, &values, &indices));
    assert_values(values, 3, 1);
}

static void searchsorted_counts_the_smaller_elements(void **state) {
    (void)state;
    enum { LONGEST = 4097, QUERIES = 300 };
    static double sorted[LONGEST], queries[QUERIES], left[QUERIES], right[QUERIES];
    const int lengths[] = {LONGEST, 4095, 64, 63, 2, 1, 0};
    uint64_t programs = 0;
    for (size_t round = 0; round < sizeof lengths / sizeof *lengths; round++) {
        int length = lengths[round];
        for (int i = 0; i < length; i++)
            sorted[i] = i > 2 && i >= length - 2 ? NAN : 1 + floor(i / 3.0);
        test_scramble(queries, QUERIES, length / 3 + 3);
        queries[0] = NAN;
        for (int q = 0; q < QUERIES; q++) {
            left[q] = right[q] = 0;
            for (int i = 0; i < length; i++) {
                left[q] += isnan(queries[q]) ? !isnan(sorted[i]) : sorted[i] < queries[q];
                right[q] += isnan(queries[q]) || sorted[i] <= queries[q];
            }
        }
        weft_array *haystack = test_array(WEFT_F32, WEFT_DIMS(length), sorted, length);
        weft_array *needles = test_array(WEFT_F32, WEFT_DIMS(QUERIES), queries, QUERIES);
        assert_elements(weft_searchsorted(haystack, needles, false), 0, left, QUERIES);
        assert_elements(weft_searchsorted(haystack, needles, true), 0, right, QUERIES);
        if (length > 2 && length < LONGEST) /* a new length takes no new kernel */
            assert_int_equal(test_stats().programs, programs);
        programs = test_stats().programs;
    }
    assert_values(weft_searchsorted(VECTOR(WEFT_I32, 1, 2, 3), weft_scalar(2.5), false), 2);
}

static void unique_merges_zeros_but_not_nans(void **state) {
    (void)state;
    weft_array *a = ARRAY(WEFT_F32, WEFT_DIMS(2, 4), 5, NAN, 0, 5, -0.0, 2, NAN, 5);
    weft_array *values, *indices, *inverse, *counts;
    assert_ok(weft_unique_all(a, &values, &indices, &inverse, &counts));
    assert_values(values, 0, 2, 5, NAN, NAN);
    assert_values(indices, 2, 5, 0, 1, 6);
    assert_shape(inverse, WEFT_DIMS(2, 4));
    assert_values(inverse, 2, 3, 0, 2, 0, 1, 4, 2);
    assert_values(counts, 2, 1, 3, 1, 1);

    weft_array *same = VECTOR(WEFT_F32, 7, 7, 7);
    assert_values(weft_unique_values(same), 7);
    assert_ok(weft_unique_counts(same, &values, &counts));
    assert_values(counts, 3);
    assert_ok(weft_unique_inverse(same, &values, &inverse));
    assert_values(inverse, 0, 0, 0);

    assert_ok(weft_unique_all(weft_zeros(WEFT_F32, WEFT_DIMS(2, 0)), &values, &indices, &inverse, &counts));
    assert_shape(counts, WEFT_DIMS(0));
    assert_shape(inverse, WEFT_DIMS(2, 0));
}

static void isin_matches_a_loop_for_small_and_large_sets(void **state) {
    (void)state;
    double elements[60], set[40], expected[60];
    test_scramble(elements, 60, 50);
    test_scramble(set, 40, 45);
    elements[0] = set[0] = NAN;
    for (int size = 0; size <= 40; size += 10) {
        bool invert = size == 40;
        for (int n = 0; n < 60; n++) {
            bool found = false;
            for (int i = 0; i < size; i++)
                found = found || set[i] == elements[n];
            expected[n] = found != invert;
        }
        weft_array *got = weft_isin(test_array(WEFT_F32, WEFT_DIMS(6, 10), elements, 60),
                                    test_array(WEFT_F32, WEFT_DIMS(size / 2, 2), set, size), invert);
        assert_shape(got, WEFT_DIMS(6, 10));
        assert_elements(got, 0, expected, 60);
    }
    assert_values(weft_isin(weft_scalar(2), VECTOR(WEFT_I32, 1, 2), false), 1);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3)), *first, *second;
    assert_error(!weft_sort(a, 2, false), WEFT_ERROR_AXIS, "sort");
    assert_error(weft_top_k(a, 3, 0, true, &first, &second) != WEFT_OK, WEFT_ERROR_ARGUMENT,
                 "top_k: k is 3, and axis 0 has extent 2");
    assert_null(first);
    assert_error(weft_sort_by_key(a, weft_matrix_transpose(a), 0, false, &first, &second) != WEFT_OK, WEFT_ERROR_SHAPE,
                 "(3, 2)");
    assert_error(weft_unique_counts(a, &first, NULL) != WEFT_OK, WEFT_ERROR_ARGUMENT, "NULL");
    assert_error(!weft_searchsorted(a, a, false), WEFT_ERROR_SHAPE, "(2, 3)");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(nan_is_the_largest_value),
        SCOPED_TEST(sorts_are_stable_along_an_inner_axis_in_every_form),
        SCOPED_TEST(complex_values_order_by_real_then_imaginary_part),
        SCOPED_TEST(top_k_gives_the_first_of_ties),
        SCOPED_TEST(searchsorted_counts_the_smaller_elements),
        SCOPED_TEST(unique_merges_zeros_but_not_nans),
        SCOPED_TEST(isin_matches_a_loop_for_small_and_large_sets),
        SCOPED_TEST(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
