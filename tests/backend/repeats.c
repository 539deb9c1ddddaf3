/* A formula is first checked against the one before it. One that is almost the same must not be taken for it. */
#include "tests/support/operands.h"

static void one_array_twice_differs_from_two_arrays(void **state) {
    (void)state;
    weft_array *p = VECTOR(WEFT_F32, 7, 8), *q = VECTOR(WEFT_F32, 4, 2);
    /* With another reader, the count of references alone does not tell the formulas apart. */
    assert_non_null(weft_negative(p));
    assert_values(weft_sub(p, p), 0, 0);
    assert_values(weft_sub(p, q), 3, 6);
    assert_values(weft_sub(q, q), 0, 0);
}

static void the_operation_the_type_and_the_shape_each_count(void **state) {
    (void)state;
    weft_array *p = VECTOR(WEFT_I32, 7, 8), *longer = VECTOR(WEFT_I32, 1, 2, 3), *real = VECTOR(WEFT_F32, 1, 2, 3);
    assert_values(weft_add(p, p), 14, 16);
    assert_values(weft_mul(p, p), 49, 64);
    assert_values(weft_mul(longer, longer), 1, 4, 9);
    assert_values(weft_mul(real, real), 1, 4, 9);
}

static void each_view_keeps_its_own_offset_and_strides(void **state) {
    (void)state;
    weft_array *x = test_counting(WEFT_I32, WEFT_DIMS(32)), *few = VECTOR(WEFT_I32, 1, 2, 3, 4, 5);
    assert_values(weft_negative(weft_slice(x, WEFT_INDEX(WEFT_RANGE(1, 3)))), -1, -2);
    assert_values(weft_negative(weft_slice(x, WEFT_INDEX(WEFT_RANGE(5, 7)))), -5, -6);
    assert_values(weft_negative(weft_slice(x, WEFT_INDEX(WEFT_STEP(5, 9, 2)))), -5, -7);
    assert_values(weft_negative(weft_slice(few, WEFT_INDEX(WEFT_RANGE(0, 3)))), -1, -2, -3);
    assert_values(weft_negative(weft_slice(few, WEFT_INDEX(WEFT_RANGE(2, 5)))), -3, -4, -5);
}

static void an_input_that_is_held_this_time_is_not_overwritten(void **state) {
    (void)state;
    weft_array *dropped = VECTOR(WEFT_F32, 1, 2), *held = VECTOR(WEFT_F32, 3, 4), *first = weft_negative(dropped);
    weft_release(dropped);
    assert_values(first, -1, -2);
    assert_values(weft_negative(held), -3, -4);
    assert_values(held, 3, 4);
}

static void evaluate_both(const weft_array *first, const weft_array *second) {
    assert_ok(weft_eval_many((const weft_array *[]){first, second}, 2));
}

static void an_array_that_was_stored_last_time_may_be_lazy(void **state) {
    (void)state;
    weft_array *p = VECTOR(WEFT_F32, 1, 2), *lazy = weft_add(p, p);
    evaluate_both(weft_negative(p), p);
    evaluate_both(weft_negative(p), lazy);
    uint64_t launches = test_stats().launches;
    assert_values(lazy, 2, 4);
    assert_int_equal(test_stats().launches, launches);
}

static void an_array_that_was_lazy_last_time_may_be_empty(void **state) {
    (void)state;
    weft_array *p = VECTOR(WEFT_F32, 1, 2), *first = weft_negative(p);
    evaluate_both(first, weft_add(p, p));
    evaluate_both(first = weft_negative(p), weft_zeros(WEFT_F32, WEFT_DIMS(0)));
    assert_values(first, -1, -2);
}

/* Returns the launches for the sum of two scans, of x + first and of x + second, where x is 1, 2. */
static uint64_t add_scans(const weft_array *x, double first, double second) {
    weft_scope scope = weft_scope_begin();
    weft_array *sum = weft_keep(weft_add(weft_cumulative_sum(weft_add(x, weft_scalar(first)), 0, 0),
                                         weft_cumulative_sum(weft_add(x, weft_scalar(second)), 0, 0)));
    weft_scope_end(scope);
    uint64_t launches = test_stats().launches;
    assert_values(sum, 2 + first + second, 6 + 2 * (first + second));
    weft_release(sum);
    return test_stats().launches - launches;
}

static void work_is_merged_in_the_round_where_its_constants_are_equal(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 1, 2);
    uint64_t apart = add_scans(x, 1, 2);
    assert_int_equal(add_scans(x, 3, 4), apart);
    assert_true(add_scans(x, 5, 5) < apart);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(one_array_twice_differs_from_two_arrays),
        SCOPED_TEST(the_operation_the_type_and_the_shape_each_count),
        SCOPED_TEST(each_view_keeps_its_own_offset_and_strides),
        SCOPED_TEST(an_input_that_is_held_this_time_is_not_overwritten),
        SCOPED_TEST(an_array_that_was_stored_last_time_may_be_lazy),
        SCOPED_TEST(an_array_that_was_lazy_last_time_may_be_empty),
        SCOPED_TEST(work_is_merged_in_the_round_where_its_constants_are_equal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
