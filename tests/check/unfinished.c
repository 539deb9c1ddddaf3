/* A sequence that a plugin runs in the background is finished before anything can see its arrays. */
#include "tests/support/children.h"
#include "tests/support/loops.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <weft/layout.h>
#include <weft/native.h>

enum { ROWS = 41, COLUMNS = 2000, SIZE = ROWS * COLUMNS, LAST = SIZE - 1 };

/* Each row of `totals` becomes the one before it plus a row of `terms`. Both start as ones, so row i ends as i + 1. */
typedef struct sweep {
    weft_array *totals, *terms;
} sweep;

static sweep begin_sweep(void) {
    sweep own = {weft_ones(WEFT_F32, WEFT_DIMS(ROWS, COLUMNS)), weft_ones(WEFT_F32, WEFT_DIMS(ROWS, COLUMNS))};
    assert_ok(weft_eval(own.totals));
    assert_ok(weft_eval(own.terms));
    return own;
}

static void advance(sweep own) {
    for (int row = 0; row < ROWS - 1; row++) {
        weft_scope scope = weft_scope_begin();
        ASSIGN(own.totals, weft_add(PART(own.totals, WEFT_AT(row)), PART(own.terms, WEFT_AT(row))), WEFT_AT(row + 1));
        weft_scope_end(scope);
    }
}

/* The first rounds of a second sweep fill the window, which is then cut between the two. */
static sweep leave_unfinished(void) {
    sweep first = begin_sweep(), second = begin_sweep();
    advance(first);
    advance(second);
    weft_release(second.totals);
    return first;
}

/* Its window starts empty. */
static void use_new_queue(void) { test_use_queue("runtime", "fallback", "error"); }

static sweep unfinished_sweep(void) {
    use_new_queue();
    return leave_unfinished();
}

static bool has_totals(const float *values) {
    bool is_right = true;
    for (int i = 0; i < SIZE; i++)
        is_right &= (int)values[i] == i / COLUMNS + 1;
    return is_right;
}

static bool reads_as_totals(void *array) {
    float *values = malloc(SIZE * sizeof *values);
    bool is_right = values && weft_to_host(array, values, SIZE * sizeof *values) == WEFT_OK && has_totals(values);
    free(values);
    return is_right;
}

/* This also shows that the other tests start from arrays that are stored and in use. */
static void quick_access_to_elements_is_declined_until_the_sequence_ends(void **state) {
    (void)state;
    sweep own = unfinished_sweep();
    float value = 0;
    assert_false(weft_try_get(own.totals, LAST, &value));
    assert_false(weft_try_set(own.terms, 0, &value));
    assert_ok(weft_sync(weft_device_of(own.totals)));
    assert_true(weft_try_get(own.totals, LAST, &value));
    assert_true(value == ROWS);
    assert_true(weft_try_set(own.terms, 0, &value));
}

static void a_read_sees_the_results(void **state) {
    (void)state;
    assert_true(reads_as_totals(unfinished_sweep().totals));
}

static void an_element_is_read_after_the_sequence(void **state) {
    (void)state;
    assert_values(PART(unfinished_sweep().totals, WEFT_AT(-1), WEFT_AT(-1)), ROWS);
}

static void an_element_of_a_result_is_written_after_the_sequence(void **state) {
    (void)state;
    weft_array *totals = unfinished_sweep().totals;
    ASSIGN(totals, weft_scalar(-1), WEFT_AT(-1), WEFT_AT(-1));
    assert_values(PART(totals, WEFT_AT(-1), FROM(-2)), ROWS, -1);
}

static void an_element_of_an_input_is_written_after_the_sequence(void **state) {
    (void)state;
    sweep own = unfinished_sweep();
    ASSIGN(own.terms, weft_scalar(1000), WEFT_AT(-2), WEFT_AT(-1));
    assert_true(reads_as_totals(own.totals));
}

static void a_short_dot_product_sees_the_results(void **state) {
    (void)state;
    sweep own = unfinished_sweep();
    assert_values(weft_matmul(PART(own.totals, WEFT_AT(-1)), PART(own.terms, WEFT_AT(0))), ROWS * COLUMNS);
}

static void a_lock_and_a_pin_show_the_results(void **state) {
    (void)state;
    weft_native native;
    weft_array *totals = unfinished_sweep().totals;
    assert_ok(weft_lock(totals, &native));
    assert_true(has_totals(native.handle));
    assert_ok(weft_unlock(totals));
    weft_pin *pin = weft_pin_view(unfinished_sweep().totals, &native, (int64_t[2]){0});
    assert_true(pin && has_totals(native.handle));
    weft_pin_release(pin);
}

static void a_dropped_input_is_neither_reused_nor_freed_before_the_sequence_ends(void **state) {
    (void)state;
    sweep own = unfinished_sweep();
    weft_release(own.terms);
    for (int i = 0; i < 3; i++)
        assert_ok(weft_eval(weft_zeros(WEFT_F32, WEFT_DIMS(ROWS, COLUMNS))));
    assert_true(reads_as_totals(own.totals));
    own = unfinished_sweep();
    weft_release(own.terms);
    assert_ok(weft_trim(weft_device_of(own.totals)));
    assert_true(reads_as_totals(own.totals));
}

static void *allocate(size_t bytes, void *context) { return (void)context, aligned_alloc(256, bytes); }
static void release(void *handle, size_t bytes, void *context) { (void)bytes, (void)context, free(handle); }

/* The pool keeps no buffer of an earlier allocator, so the call that starts the sequence also frees its input. */
static void an_input_that_the_pool_cannot_keep_is_freed_after_the_sequence(void **state) {
    (void)state;
    use_new_queue();
    sweep first = begin_sweep(), second = begin_sweep();
    assert_ok(
        weft_set_allocator(weft_current_device(), &(weft_allocator){sizeof(weft_allocator), allocate, release, NULL}));
    advance(first);
    weft_release(first.terms);
    advance(second);
    float value = 0;
    assert_true(weft_try_get(first.totals, LAST, &value));
    assert_true(value == ROWS);
}

/* Idle memory is first given back after a second. */
static void idle_memory_is_not_freed_during_the_sequence(void **state) {
    (void)state;
    use_new_queue();
    weft_array *large = weft_ones(WEFT_U8, WEFT_DIMS(80 << 20));
    assert_ok(weft_eval(large));
    sweep own = leave_unfinished();
    weft_release(large);
    nanosleep(&(struct timespec){1, 300000000}, NULL);
    assert_true(reads_as_totals(own.totals));
}

/* Another thread has a window of its own, so the formula stays lazy. It has 600 terms, with its scalars. */
static void *select_often(void *array) {
    weft_scope scope = weft_scope_begin();
    for (int i = 0; i < 200; i++)
        array = weft_where(weft_scalar_bool(true), array, weft_scalar(i));
    weft_keep(array);
    weft_scope_end(scope);
    return array;
}

static void *in_another_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    void *outcome = NULL;
    assert_int_equal(pthread_create(&thread, NULL, work, argument), 0);
    assert_int_equal(pthread_join(thread, &outcome), 0);
    return outcome;
}

static void a_cut_that_needs_two_plans_finishes_the_first(void **state) {
    (void)state;
    use_new_queue();
    sweep first = begin_sweep(), second = begin_sweep();
    weft_array *pair = VECTOR(WEFT_F32, 1, 2), *start = VECTOR(WEFT_F32, 9);
    weft_array *selected[] = {in_another_thread(select_often, start), in_another_thread(select_often, start)};
    /* The sum would cross any cut before its assignment. */
    weft_array *sum = weft_add(selected[0], selected[1]);
    advance(first);
    ASSIGN(pair, sum, FROM(1));
    advance(second);
    assert_true(reads_as_totals(first.totals));
    assert_values(pair, 1, 18);
    weft_release(selected[0]);
    weft_release(selected[1]);
}

static void a_queue_may_close_during_the_sequence(void **state) {
    (void)state;
    weft_scope scope = weft_scope_begin();
    unfinished_sweep();
    weft_scope_end(scope);
    assert_true(reads_as_totals(unfinished_sweep().totals));
}

static void *read_totals(void *array) { return reads_as_totals(array) ? array : NULL; }

static void another_thread_sees_the_results(void **state) {
    (void)state;
    assert_non_null(in_another_thread(read_totals, unfinished_sweep().totals));
}

static bool reads_and_sweeps_again(void *array) {
    return reads_as_totals(array) && reads_as_totals(unfinished_sweep().totals);
}

static void the_child_of_a_fork_sees_the_results(void **state) {
    (void)state;
    if (!test_can_fork())
        skip();
    /* A worker is in the middle of the sequence at only some of the forks. */
    for (int i = 0; i < 10; i++) {
        weft_array *totals = unfinished_sweep().totals;
        assert_true(test_in_fork(reads_and_sweeps_again, totals));
        assert_true(reads_as_totals(totals));
    }
}

static bool succeeds(void *context) { return context == NULL; }

/* The thread that forks may be the one that runs the sequence. Its terms are too small to change 1, unless it rounds
 * up. */
static void a_fork_finishes_the_sequence_in_the_default_rounding_mode(void **state) {
    (void)state;
    if (!test_can_fork())
        skip();
    use_new_queue();
    sweep first = begin_sweep(), second = begin_sweep();
    assert_ok(weft_set(first.terms, weft_mul(first.terms, weft_scalar(1e-9))));
    assert_ok(weft_eval(first.terms));
    advance(first);
    advance(second);
    fesetround(FE_UPWARD);
    bool has_forked = test_in_fork(succeeds, NULL), has_kept_mode = fegetround() == FE_UPWARD;
    fesetround(FE_TONEAREST);
    assert_true(has_forked && has_kept_mode);
    assert_values(weft_max(first.totals, WEFT_ALL_AXES, false), 1);
}

/* Each step has work for several threads, so the caller helps with the steps that are left when it comes back. */
static void smooth_with_sines(weft_array **arrays, int64_t t) {
    weft_array *sum = weft_add(PART(arrays[0], UNTIL(-2)), PART(arrays[0], FROM(2)));
    ASSIGN(arrays[0], weft_sin(weft_add(sum, weft_scalar((double)t))), INNER);
}

static void a_long_loop_has_the_bits_of_one_thread(void **state) {
    (void)state;
    enum { LENGTH = 30000, STEPS = 400 };
    weft_array *results[2];
    for (int i = 0; i < 2; i++) {
        test_use_queue(weft_device_backend(weft_current_device()), "threads", i == 0 ? "1" : "5");
        results[i] = weft_astype(weft_arange(0, LENGTH, 1, WEFT_I64), WEFT_F32);
        for (int t = 0; t < STEPS; t++) {
            weft_scope scope = weft_scope_begin();
            smooth_with_sines(&results[i], t);
            weft_scope_end(scope);
        }
        assert_ok(weft_eval(results[i]));
    }
    double *expected = test_read(results[0]);
    assert_elements(results[1], 0, expected, LENGTH);
    free(expected);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(quick_access_to_elements_is_declined_until_the_sequence_ends),
        SCOPED_TEST(a_read_sees_the_results),
        SCOPED_TEST(an_element_is_read_after_the_sequence),
        SCOPED_TEST(an_element_of_a_result_is_written_after_the_sequence),
        SCOPED_TEST(an_element_of_an_input_is_written_after_the_sequence),
        SCOPED_TEST(a_short_dot_product_sees_the_results),
        SCOPED_TEST(a_lock_and_a_pin_show_the_results),
        SCOPED_TEST(a_dropped_input_is_neither_reused_nor_freed_before_the_sequence_ends),
        SCOPED_TEST(an_input_that_the_pool_cannot_keep_is_freed_after_the_sequence),
        SCOPED_TEST(idle_memory_is_not_freed_during_the_sequence),
        SCOPED_TEST(a_cut_that_needs_two_plans_finishes_the_first),
        SCOPED_TEST(a_queue_may_close_during_the_sequence),
        SCOPED_TEST(another_thread_sees_the_results),
        SCOPED_TEST(the_child_of_a_fork_sees_the_results),
        SCOPED_TEST(a_fork_finishes_the_sequence_in_the_default_rounding_mode),
        SCOPED_TEST(a_long_loop_has_the_bits_of_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
