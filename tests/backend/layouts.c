/* Reading and assigning through layouts, and assignments that fail. */
#include "tests/support/testing.h"

static weft_array *matrix(void) { return ARRAY(WEFT_I32, WEFT_DIMS(2, 3), 0, 1, 2, 3, 4, 5); }

static void a_layout_shows_its_base_as_that_changes(void **state) {
    (void)state;
    weft_array *a = matrix();
    weft_layout layout;
    assert_ok(weft_layout_of(a, &layout) || weft_layout_matrix_transpose(&layout) ||
              weft_layout_flip(&layout, WEFT_DIMS(0)) || weft_layout_slice(&layout, WEFT_INDEX(WEFT_RANGE(0, 2))));
    weft_array *earlier = weft_as_strided(a, &layout);
    assert_ok(weft_assign_strided(a, &layout, WEFT_INDEX(WEFT_AT(1)), VECTOR(WEFT_I32, -1, -4)));
    assert_ok(weft_assign_strided(a, &layout, WEFT_INDEX(WEFT_AT(0), WEFT_BY(VECTOR(WEFT_I64, 1))), weft_scalar(-5)));
    assert_values(a, 0, -1, 2, 3, -4, -5);
    assert_values(weft_as_strided(a, &layout), 2, -5, -1, -4);
    assert_values(earlier, 2, 5, 1, 4);
}

static void assigning_to_a_whole_permutation_runs_nothing(void **state) {
    (void)state;
    weft_array *a = matrix(), *value = ARRAY(WEFT_I32, WEFT_DIMS(3, 2), 1, 2, 3, 4, 5, 6);
    weft_layout layout;
    uint64_t launches = test_stats().launches;
    assert_ok(weft_layout_of(a, &layout) || weft_layout_flip(&layout, WEFT_DIMS(1)) ||
              weft_layout_permute_dims(&layout, WEFT_DIMS(1, 0)) || weft_assign_strided(a, &layout, WEFT_WHOLE, value));
    assert_int_equal(test_stats().launches, launches);
    assert_values(a, 5, 3, 1, 6, 4, 2);
}

static void a_reshape_tells_whether_strides_can_express_it(void **state) {
    (void)state;
    weft_layout layout;
    bool fits = false;
    assert_ok(weft_layout_of(matrix(), &layout) || weft_layout_reshape(&layout, WEFT_DIMS(3, -1), &fits));
    assert_true(fits && layout.extents[1] == 2);
    assert_ok(weft_layout_matrix_transpose(&layout) || weft_layout_reshape(&layout, WEFT_DIMS(6), &fits));
    assert_true(!fits && layout.rank == 2);
    assert_error(weft_layout_reshape(&layout, WEFT_DIMS(4), &fits), WEFT_ERROR_SHAPE, "cannot take the shape");
    assert_ok(weft_layout_diagonal(&layout, 1));
    assert_values(weft_as_strided(matrix(), &layout), 2, 5);
}

static void a_layout_that_strays_or_overlaps_is_refused(void **state) {
    (void)state;
    weft_array *a = matrix();
    const weft_layout strays[] = {{1, 4, {3}, {1}}, {1, 1, {3}, {-1}}, {2, 0, {3, 3}, {INT64_MAX, INT64_MAX}}};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++) {
        assert_error(!weft_as_strided(a, &strays[i]), WEFT_ERROR_INDEX, "reach outside");
        assert_error(weft_assign_strided(a, &strays[i], WEFT_WHOLE, weft_scalar(9)), WEFT_ERROR_INDEX, "reach outside");
    }
    assert_error(!weft_as_strided(a, &(weft_layout){.rank = 33}), WEFT_ERROR_LIMIT, "33");
    weft_layout windows = {2, 0, {2, 3}, {1, 1}};
    assert_values(weft_as_strided(a, &windows), 0, 1, 2, 1, 2, 3);
    assert_error(weft_assign_strided(a, &windows, WEFT_WHOLE, weft_scalar(9)), WEFT_ERROR_ARGUMENT, "share");
    assert_error(weft_layout_slice(&windows, WEFT_INDEX(WEFT_BY(a))), WEFT_ERROR_ARGUMENT, "is an array");
    assert_values(a, 0, 1, 2, 3, 4, 5);
}

static void fails_and_changes_nothing(weft_array *a) {
    weft_array *bad = VECTOR(WEFT_I64, 1, 7), *spoilt = weft_take(a, bad, WEFT_FLAT), *stored = weft_take(a, bad, 1);
    assert_ok(weft_eval(stored));
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_BY(bad)), weft_scalar(-1)), WEFT_ERROR_INDEX, "index 7");
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_ALL, WEFT_AT(0)), spoilt), WEFT_ERROR_INDEX, "index 7");
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_ALL, WEFT_RANGE(0, 2)), stored), WEFT_ERROR_INDEX, "index 7");
    assert_error(weft_assign(a, WEFT_WHOLE, weft_sum(spoilt, WEFT_ALL_AXES, false)), WEFT_ERROR_INDEX, "index 7");
    assert_error(weft_verify_indices(weft_negative(spoilt)), WEFT_ERROR_INDEX, "index 7");
    assert_ok(weft_verify_indices(a));
    assert_values(a, 0, 1, 2, 3, 4, 5);
}

static void a_bad_index_writes_nothing(void **state) {
    (void)state;
    weft_array *a = matrix();
    fails_and_changes_nothing(a);
    assert_ok(weft_lock(a, &(weft_native){0}));
    fails_and_changes_nothing(a);
    assert_ok(weft_unlock(a));
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_layout_shows_its_base_as_that_changes),
        SCOPED_TEST(assigning_to_a_whole_permutation_runs_nothing),
        SCOPED_TEST(a_reshape_tells_whether_strides_can_express_it),
        SCOPED_TEST(a_layout_that_strays_or_overlaps_is_refused),
        SCOPED_TEST(a_bad_index_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
