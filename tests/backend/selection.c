/* Choosing between values element by element: where, replace and clip. */
#include "tests/support/operands.h"

#include <math.h>

static void where_follows_all_four_axes(void **state) {
    (void)state;
    double both[210], scalar_first[210], scalar_second[210];
    for (int n = 0; n < 210; n++) {
        both[n] = n % 3 == 0 ? n : -n;
        scalar_first[n] = n % 3 == 0 ? 1000 : -n;
        scalar_second[n] = n % 3 == 0 ? n : 1000;
    }
    weft_array *i = weft_reshape(weft_arange(0, 210, 1, WEFT_F32), WEFT_DIMS(2, 3, 5, 7)), *negated = weft_negative(i);
    weft_array *chosen = weft_equal(weft_remainder(i, weft_scalar(3)), weft_scalar(0));
    assert_elements(weft_where(chosen, i, negated), 0, both, 210);
    assert_elements(weft_where(chosen, weft_scalar(1000), negated), 0, scalar_first, 210);
    assert_elements(weft_where(chosen, i, weft_scalar(1000)), 0, scalar_second, 210);
    assert_ok(weft_replace(i, chosen, negated));
    assert_elements(i, 0, both, 210);
}

static void where_reads_an_offset_view(void **state) {
    (void)state;
    weft_array *v = ARRAY(WEFT_F32, WEFT_DIMS(2, 5), -9, -2, -1, 3, -9, -9, -2, -1, 3, -9);
    weft_array *w = weft_slice(v, WEFT_INDEX(WEFT_ALL, WEFT_RANGE(1, 4)));
    assert_values(weft_where(weft_less(w, weft_scalar(0)), weft_negative(w), w), 2, 1, 3, 2, 1, 3);
}

static void where_keeps_every_bit_of_an_integer_scalar(void **state) {
    (void)state;
    int64_t got[2];
    weft_array *chosen = weft_where(VECTOR(WEFT_BOOL, 1, 0), weft_scalar(9007199254740993), VECTOR(WEFT_I64, 1, 2));
    assert_ok(weft_to_host(chosen, got, sizeof got));
    assert_int_equal(got[0], 9007199254740993);
    assert_int_equal(got[1], 2);
}

static void replace_takes_a_scalar_or_an_array(void **state) {
    (void)state;
    const weft_array *values[] = {weft_scalar(9), VECTOR(WEFT_F32, 9, 9, 9), VECTOR(WEFT_I64, 9)};
    for (int i = 0; i < 3; i++) {
        weft_array *a = VECTOR(WEFT_F32, 1, 2, 3);
        assert_ok(weft_replace(a, VECTOR(WEFT_BOOL, 1, 0, 1), values[i]));
        assert_int_equal(weft_dtype_of(a), WEFT_F32);
        assert_values(a, 1, 9, 3);
    }
}

static void replace_never_grows_the_array(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *wide = weft_zeros(WEFT_BOOL, WEFT_DIMS(2, 3));
    assert_error(weft_replace(a, wide, weft_scalar(0)) != WEFT_OK, WEFT_ERROR_SHAPE, "replace");
    assert_error(weft_replace(a, weft_scalar_bool(false), wide) != WEFT_OK, WEFT_ERROR_SHAPE, "(2, 3)");
    assert_values(a, 1, 2, 3);
}

static void a_copy_is_untouched_by_changes(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *before_assign = weft_copy(a);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), weft_scalar(7)));
    weft_array *before_replace = weft_copy(a);
    assert_ok(weft_replace(a, VECTOR(WEFT_BOOL, 1, 0, 1), weft_scalar(8)));
    weft_array *before_scatter = weft_slice(a, WEFT_INDEX(WEFT_RANGE(1, 3)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_BY(VECTOR(WEFT_I64, 2))), weft_scalar(9)));
    assert_values(before_assign, 1, 2, 3);
    assert_values(before_replace, 7, 2, 3);
    assert_values(before_scatter, 8, 3);
    assert_values(a, 7, 8, 9);
}

static void clip_propagates_nan_and_keeps_the_type(void **state) {
    (void)state;
    weft_array *held =
        weft_clip(VECTOR(WEFT_F32, -5, 0.5, 5, NAN, 1), VECTOR(WEFT_F32, 0, 0, 0, 0, NAN), weft_scalar(2));
    assert_int_equal(weft_dtype_of(held), WEFT_F32);
    assert_values(held, 0, 0.5, 2, NAN, NAN);
}

static void clip_takes_bounds_that_the_type_cannot_hold(void **state) {
    (void)state;
    weft_array *bytes = VECTOR(WEFT_U8, 0, 100, 255);
    assert_values(weft_clip(bytes, weft_scalar(-1), weft_scalar(1000)), 0, 100, 255);
    assert_values(weft_clip(VECTOR(WEFT_I8, -128, 127), weft_scalar(-129), weft_scalar(128)), -128, 127);
    assert_values(weft_clip(bytes, VECTOR(WEFT_I32, -1, 120, -1), VECTOR(WEFT_I32, 300, 300, 7)), 0, 120, 7);
    assert_values(weft_clip(bytes, weft_scalar(0.5), weft_scalar(INFINITY)), 0.5, 100, 255);
    assert_values(weft_clip(bytes, VECTOR(WEFT_I32, 300), weft_scalar(INFINITY)), 300, 300, 300);
    int64_t odd = 9007199254740993, got = 0;
    weft_array *large = weft_from_host(&odd, WEFT_I64, WEFT_NO_DIMS);
    assert_ok(weft_item_int(weft_clip(large, weft_scalar(-INFINITY), weft_scalar(INFINITY)), &got));
    assert_int_equal(got, odd);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(where_follows_all_four_axes),
        SCOPED_TEST(where_reads_an_offset_view),
        SCOPED_TEST(where_keeps_every_bit_of_an_integer_scalar),
        SCOPED_TEST(replace_takes_a_scalar_or_an_array),
        SCOPED_TEST(replace_never_grows_the_array),
        SCOPED_TEST(a_copy_is_untouched_by_changes),
        SCOPED_TEST(clip_propagates_nan_and_keeps_the_type),
        SCOPED_TEST(clip_takes_bounds_that_the_type_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
