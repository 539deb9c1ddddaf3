/* The pool, the memory limit, and work in place. */
#include "tests/support/operands.h"

enum { MEBIBYTE = 1 << 20, FLOATS_IN_A_MEGABYTE = 250000 };

static void limit_memory(const char *limit) { test_use_queue("runtime", "memory_limit", limit); }

static weft_array *last_of(const weft_array *array) { return weft_slice(array, WEFT_INDEX(WEFT_AT(-1))); }

static void released_memory_is_used_again_until_it_is_trimmed(void **state) {
    (void)state;
    limit_memory("64M");
    for (int round = 0; round < 5; round++) {
        weft_array *a = test_filled(round, WEFT_U8, WEFT_DIMS(MEBIBYTE));
        assert_int_equal(test_stats().bytes_in_use, MEBIBYTE);
        assert_int_equal(test_stats().bytes_cached, 0);
        weft_release(a);
        assert_int_equal(test_stats().bytes_in_use, 0);
        assert_int_equal(test_stats().bytes_cached, MEBIBYTE);
    }
    assert_ok(weft_trim(weft_current_device()));
    assert_int_equal(test_stats().bytes_cached, 0);
}

static void a_thousand_sizes_in_turn_stay_under_the_limit(void **state) {
    (void)state;
    limit_memory("64M");
    static uint8_t data[15000000];
    for (int64_t i = 0; i < 1000; i++) {
        int64_t bytes = 5000000 + i * 7919 % 1000 * 10000;
        weft_scope scope = weft_scope_begin();
        data[bytes - 1] = (uint8_t)(i % 255 + 1);
        assert_values(last_of(weft_from_host(data, WEFT_U8, WEFT_DIMS(bytes))), data[bytes - 1]);
        assert_in_range(test_stats().bytes_in_use + test_stats().bytes_cached, bytes, 64 * MEBIBYTE);
        weft_scope_end(scope);
    }
}

static void scale(weft_array *array, bool by_assignment) {
    weft_scope scope = weft_scope_begin();
    weft_array *scaled = weft_mul(array, weft_scalar(2));
    assert_ok(by_assignment ? weft_assign(array, WEFT_WHOLE, scaled) : weft_set(array, scaled));
    weft_scope_end(scope);
    assert_ok(weft_eval(array));
}

static void an_array_of_most_of_the_memory_is_scaled_in_place(void **state) {
    (void)state;
    limit_memory("64M");
    weft_array *a = test_filled(1, WEFT_F32, WEFT_DIMS(40 * FLOATS_IN_A_MEGABYTE));
    scale(a, false);
    scale(a, true);
    assert_values(weft_sum(a, WEFT_ALL_AXES, false), 160 * FLOATS_IN_A_MEGABYTE);
}

static void an_array_that_is_still_wanted_is_not_overwritten(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *view = weft_flip(a, WEFT_ALL_AXES);
    scale(a, false);
    weft_array *pending = weft_negative(a);
    scale(a, false);
    assert_values(a, 4, 8, 12);
    assert_values(view, 3, 2, 1);
    assert_values(pending, -2, -4, -6);
}

static void a_failed_evaluation_can_be_repeated(void **state) {
    (void)state;
    limit_memory("1M");
    weft_array *s = VECTOR(WEFT_F32, 2, 4), *energy = weft_mul(weft_mul(weft_scalar(0.5), s), s);
    weft_scope scope = weft_scope_begin();
    for (int64_t bytes = MEBIBYTE / 2; test_stats().bytes_in_use < MEBIBYTE; bytes /= 2)
        test_filled(0, WEFT_U8, WEFT_DIMS(bytes));
    float values[2];
    assert_error(weft_to_host(energy, values, sizeof values) != WEFT_OK, WEFT_ERROR_MEMORY, "memory_limit is 1048576");
    weft_scope_end(scope);
    assert_values(energy, 2, 8);
}

static void a_failure_part_way_through_a_plan_loses_nothing(void **state) {
    (void)state;
    limit_memory("4M");
    weft_array *a = test_filled(3, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE));
    weft_array *rolled = weft_roll(weft_add(a, a), WEFT_DIMS(1), WEFT_DIMS(0));
    weft_array *result = weft_sub(rolled, a), *ballast = test_filled(0, WEFT_U8, WEFT_DIMS(3 * MEBIBYTE / 2));
    assert_error(weft_eval(result) != WEFT_OK, WEFT_ERROR_MEMORY, "out of memory");
    weft_release(ballast);
    assert_all(result, 3);
    assert_all(a, 3);
}

static void an_assignment_that_finds_no_memory_loses_nothing(void **state) {
    (void)state;
    limit_memory("1500K");
    weft_array *a = test_filled(3, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE)), *copy = weft_copy(a);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(-1)), weft_scalar(7)));
    assert_error(weft_eval(a) != WEFT_OK, WEFT_ERROR_MEMORY, "out of memory");
    assert_all(copy, 3);
    weft_release(copy);
    assert_values(last_of(a), 7);
}

static void more_than_any_device_has_is_refused(void **state) {
    (void)state;
    weft_array *huge = weft_arange(0, INT64_C(1) << 50, 1, WEFT_I64);
    assert_error(weft_eval(huge) != WEFT_OK, WEFT_ERROR_MEMORY, "9007199254740992 bytes are needed");
    assert_error(!weft_zeros(WEFT_F32, WEFT_DIMS(INT64_C(1) << 40, INT64_C(1) << 40)), WEFT_ERROR_LIMIT, "2^56");
    assert_values(last_of(huge), 0x1p50 - 1);
}

static void two_totals_that_are_never_read_let_go_of_their_terms(void **state) {
    (void)state;
    limit_memory("16M");
    weft_array *total = weft_zeros(WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE));
    weft_array *sums = weft_zeros(WEFT_F32, WEFT_NO_DIMS);
    for (int i = 0; i < 60; i++) {
        weft_scope scope = weft_scope_begin();
        weft_array *term = test_filled(1, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE));
        assert_ok(weft_set(total, weft_add(total, term)));
        assert_ok(weft_set(sums, weft_add(sums, weft_sum(term, WEFT_ALL_AXES, false))));
        weft_scope_end(scope);
    }
    assert_all(total, 60);
    assert_values(sums, 60 * FLOATS_IN_A_MEGABYTE);
}

static void a_total_of_small_terms_lets_go_of_them_too(void **state) {
    (void)state;
    limit_memory("16M");
    weft_array *total = weft_zeros(WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE / 2));
    for (int i = 0; i < 60; i++) {
        weft_scope scope = weft_scope_begin();
        assert_ok(weft_set(total, weft_add(total, test_filled(1, WEFT_F32, weft_shape(total)))));
        weft_scope_end(scope);
    }
    assert_all(total, 60);
}

static void a_formula_over_most_of_the_memory_needs_no_more(void **state) {
    (void)state;
    limit_memory("4M");
    weft_array *total = weft_scalar(0);
    for (int i = 0; i < 4; i++) {
        weft_array *stored = test_filled(i, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE));
        weft_array *view = weft_reshape(stored, WEFT_DIMS(2, -1));
        weft_release(stored);
        total = weft_add(total, view);
    }
    assert_values(weft_sum(total, WEFT_ALL_AXES, false), 6 * FLOATS_IN_A_MEGABYTE);
}

enum { STATES = 30 };

/* Changes an array of a megabyte again and again, keeps a number from each state, and evaluates them all at the end. */
static void assert_states_are_let_go(weft_array *(*advance)(weft_array *state), double last) {
    limit_memory("64M");
    weft_array *state = test_filled(0, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE)), *kept[STATES + 1];
    for (int i = 0; i < STATES; i++) {
        weft_scope scope = weft_scope_begin();
        kept[i] = weft_keep(advance(state));
        weft_scope_end(scope);
    }
    kept[STATES] = state;
    assert_ok(weft_eval_many((const weft_array *const *)kept, STATES + 1));
    assert_values(kept[STATES - 1], last);
    for (int i = 0; i < STATES; i++)
        weft_release(kept[i]);
    assert_in_range(test_stats().bytes_peak, 0, 6 * MEBIBYTE);
}

static weft_array *raise_and_measure(weft_array *state) {
    assert_ok(weft_set(state, weft_add(state, weft_scalar(1))));
    return weft_max(weft_mul(state, state), WEFT_ALL_AXES, false);
}

static void a_reduction_of_each_state_of_a_formula_stores_few_states(void **state) {
    (void)state;
    assert_states_are_let_go(raise_and_measure, STATES * STATES);
}

static weft_array *shift_and_probe(weft_array *state) {
    weft_array *shifted = weft_add(weft_slice(state, WEFT_INDEX(WEFT_RANGE(0, -1))), weft_scalar(1));
    assert_ok(weft_assign(state, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN)), shifted));
    return last_of(state);
}

static void evaluating_an_element_of_each_state_keeps_few_states(void **state) {
    (void)state;
    assert_states_are_let_go(shift_and_probe, STATES);
}

static void a_total_of_the_states_of_a_loop_keeps_few_states(void **state) {
    (void)state;
    limit_memory("64M");
    weft_array *field = test_filled(0, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE)), *total = weft_copy(field);
    for (int i = 0; i < STATES; i++) {
        weft_scope scope = weft_scope_begin();
        assert_non_null(shift_and_probe(field));
        assert_ok(weft_set(total, weft_add(total, field)));
        weft_scope_end(scope);
    }
    assert_ok(weft_eval(total));
    assert_values(last_of(total), STATES * (STATES + 1) / 2.0);
    assert_in_range(test_stats().bytes_peak, 0, 12 * MEBIBYTE);
}

static void a_total_of_calls_keeps_few_of_their_results(void **state) {
    (void)state;
    limit_memory("64M");
    weft_array *ones = test_filled(1, WEFT_F32, WEFT_DIMS(FLOATS_IN_A_MEGABYTE)), *total = weft_copy(ones);
    for (int i = 0; i < STATES; i++) {
        weft_scope scope = weft_scope_begin();
        assert_ok(weft_set(
            total, weft_add(total, weft_cumulative_sum(weft_mul(ones, weft_scalar(i % 2)), 0, WEFT_SCAN_INCLUSIVE))));
        weft_scope_end(scope);
    }
    assert_ok(weft_eval(total));
    assert_values(last_of(total), 1 + STATES / 2.0 * FLOATS_IN_A_MEGABYTE);
    assert_in_range(test_stats().bytes_peak, 0, 16 * MEBIBYTE);
}

static void two_reductions_of_each_state_keep_few_states(void **state) {
    (void)state;
    limit_memory("64M");
    weft_array *field = test_filled(0, WEFT_F32, WEFT_DIMS(256, FLOATS_IN_A_MEGABYTE / 256));
    const weft_array *kept[2 * STATES];
    for (int i = 0; i < 2 * STATES; i += 2) {
        weft_scope scope = weft_scope_begin();
        kept[i] = weft_keep(raise_and_measure(field));
        kept[i + 1] = weft_keep(weft_max(field, WEFT_DIMS(0), false));
        weft_scope_end(scope);
    }
    assert_ok(weft_eval_many(kept, sizeof kept / sizeof *kept));
    assert_values(last_of((weft_array *)kept[2 * STATES - 1]), STATES);
    for (int i = 0; i < 2 * STATES; i++)
        weft_release((weft_array *)kept[i]);
    assert_in_range(test_stats().bytes_peak, 0, 12 * MEBIBYTE);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(released_memory_is_used_again_until_it_is_trimmed),
        SCOPED_TEST(a_thousand_sizes_in_turn_stay_under_the_limit),
        SCOPED_TEST(an_array_of_most_of_the_memory_is_scaled_in_place),
        SCOPED_TEST(an_array_that_is_still_wanted_is_not_overwritten),
        SCOPED_TEST(a_failed_evaluation_can_be_repeated),
        SCOPED_TEST(a_failure_part_way_through_a_plan_loses_nothing),
        SCOPED_TEST(an_assignment_that_finds_no_memory_loses_nothing),
        SCOPED_TEST(more_than_any_device_has_is_refused),
        SCOPED_TEST(two_totals_that_are_never_read_let_go_of_their_terms),
        SCOPED_TEST(a_total_of_small_terms_lets_go_of_them_too),
        SCOPED_TEST(a_formula_over_most_of_the_memory_needs_no_more),
        SCOPED_TEST(a_reduction_of_each_state_of_a_formula_stores_few_states),
        SCOPED_TEST(evaluating_an_element_of_each_state_keeps_few_states),
        SCOPED_TEST(a_total_of_the_states_of_a_loop_keeps_few_states),
        SCOPED_TEST(a_total_of_calls_keeps_few_of_their_results),
        SCOPED_TEST(two_reductions_of_each_state_keep_few_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
