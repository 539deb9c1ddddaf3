/* Which device holds an array, and what becomes of its memory: when it runs short, when it is shared, and at exit. */
#include "tests/support/testing.h"

#include <pthread.h>
#include <stdlib.h>

static uint64_t bytes_in_use(weft_device *device) {
    weft_stats stats;
    assert_ok(weft_device_stats(device, &stats, sizeof stats));
    return stats.bytes_in_use;
}

static weft_device *open_another(void) {
    weft_device *current = weft_current_device();
    weft_device *device = weft_device_open(weft_device_backend(current), weft_device_index(current));
    assert_non_null(device);
    return device;
}

/* Until `leave_device`, this thread works on a queue of its own with that much memory. */
static void enter_device_with(const char *limit) {
    assert_ok(weft_configure("runtime", "memory_limit", limit));
    weft_set_thread_device(open_another());
    assert_ok(weft_configure("runtime", "memory_limit", NULL));
}

static void leave_device(void) { weft_device_close(weft_set_thread_device(NULL)); }

static weft_array *stored_ones(int64_t count) {
    weft_array *ones = weft_ones(WEFT_F32, WEFT_DIMS(count));
    assert_ok(weft_eval(ones));
    return ones;
}

static void the_device_that_made_an_array_frees_it(void **state) {
    (void)state;
    weft_device *first = weft_current_device(), *second = weft_device_open("cpu", 0);
    uint64_t before = bytes_in_use(first);
    weft_array *array = VECTOR(WEFT_F32, 1, 2, 3);
    assert_true(bytes_in_use(first) > before);

    weft_set_thread_device(second);
    weft_array *other = VECTOR(WEFT_F32, 4, 5, 6);
    uint64_t others = bytes_in_use(second);
    assert_error(!weft_add(array, other), WEFT_ERROR_MIXED_DEVICES, weft_device_backend(first));
    weft_release(array);
    assert_int_equal(bytes_in_use(first), before);
    assert_int_equal(bytes_in_use(second), others);
    leave_device();
    assert_values(other, 4, 5, 6);
}

static void *device_of_a_new_array(void *unused) {
    (void)unused;
    weft_array *array = weft_zeros(WEFT_F32, WEFT_DIMS(1));
    weft_device *device = weft_device_of(array);
    weft_release(array);
    return device;
}

static void a_new_thread_uses_the_chosen_device(void **state) {
    (void)state;
    weft_device *usual = weft_current_device(), *chosen = open_another();
    assert_ok(weft_set_default_device(chosen));
    pthread_t thread;
    void *used;
    assert_int_equal(pthread_create(&thread, NULL, device_of_a_new_array, NULL), 0);
    assert_int_equal(pthread_join(thread, &used), 0);
    assert_ok(weft_set_default_device(usual));
    assert_ptr_equal(used, chosen);
}

static void a_memory_limit_is_met_by_freeing_idle_buffers(void **state) {
    (void)state;
    enter_device_with("64M");
    for (int64_t round = 0; round < 1000; round++) {
        weft_scope scope = weft_scope_begin();
        stored_ones(1500000 + round * 7919 % 1000 * 2000);
        weft_scope_end(scope);
    }
    weft_stats stats = test_stats();
    leave_device();
    assert_in_range(stats.bytes_in_use + stats.bytes_cached, 1, 64 << 20);
}

static void an_array_that_fills_most_of_memory_is_scaled_in_place(void **state) {
    (void)state;
    enter_device_with("64M");
    weft_array *array = stored_ones(10000000);
    leave_device();
    weft_scope scope = weft_scope_begin();
    assert_ok(weft_set(array, weft_mul(array, weft_scalar(3))));
    weft_scope_end(scope);
    assert_ok(weft_eval(array));
    assert_values(weft_slice(array, WEFT_INDEX(WEFT_STEP(0, WEFT_OPEN, 9999999))), 3, 3);
}

static void an_evaluation_that_ran_out_of_memory_can_be_repeated(void **state) {
    (void)state;
    enter_device_with("4352");
    weft_array *s = VECTOR(WEFT_F32, 2, 4), *ballast = stored_ones(1024);
    leave_device();
    weft_array *energy = weft_mul(weft_mul(weft_scalar(0.5), s), s);
    assert_error(weft_eval(energy) != WEFT_OK, WEFT_ERROR_MEMORY, "memory_limit is 4352");
    weft_release(ballast);
    assert_values(energy, 2, 8);
}

static void a_lock_outlasts_formulas_an_inner_lock_and_a_trim(void **state) {
    (void)state;
    weft_array *array = VECTOR(WEFT_F32, 1, 2, 3);
    weft_native outer, inner;
    assert_ok(weft_lock(array, &outer));
    assert_values(weft_add(array, array), 2, 4, 6);
    assert_ok(weft_lock(array, &inner));
    assert_ok(weft_unlock(array));
    assert_ptr_equal(inner.handle, outer.handle);
    assert_ok(weft_trim(weft_current_device()));
    assert_ok(weft_assign(array, WEFT_INDEX(WEFT_AT(0)), weft_scalar(7)));

    weft_array *seen =
        weft_borrow(&(weft_loan){.handle = outer.handle, .offset = outer.offset}, WEFT_F32, WEFT_DIMS(3));
    assert_values(seen, 7, 2, 3);
    weft_release(seen);
    assert_ok(weft_unlock(array));
    assert_error(weft_unlock(array) != WEFT_OK, WEFT_ERROR_ARGUMENT, "not locked");
}

static void count_release(void *count) { ++*(int *)count; }

/* Another queue's locked array stands for the caller's buffer, since it is the driver's own kind on every backend. */
static void borrowed_memory_is_written_through_and_left_to_its_owner(void **state) {
    (void)state;
    weft_set_thread_device(open_another());
    weft_array *mine = VECTOR(WEFT_F32, 1, 2);
    leave_device();
    weft_native native;
    assert_ok(weft_lock(mine, &native));
    assert_ok(weft_sync(weft_device_of(mine)));

    static int releases;
    weft_scope scope = weft_scope_begin();
    weft_loan loan = {.handle = native.handle, .offset = native.offset, .release = count_release, .context = &releases};
    weft_array *array = weft_borrow(&loan, WEFT_F32, WEFT_DIMS(2));
    assert_ok(weft_assign(array, WEFT_WHOLE, weft_mul(array, weft_scalar(2))));
    assert_int_equal(releases, 0);
    weft_scope_end(scope);
    assert_int_equal(releases, 1);
    assert_ok(weft_trim(weft_current_device()));
    assert_values(mine, 2, 4);
    assert_ok(weft_unlock(mine));
}

static weft_array *released_at_exit, *never_released;

static void release_at_exit(void) { weft_release(released_at_exit); }

/* The exit status is part of the test. The handler is registered before any driver's, so it runs after them. */
int main(void) {
    atexit(release_at_exit);
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(the_device_that_made_an_array_frees_it),
        SCOPED_TEST(a_new_thread_uses_the_chosen_device),
        SCOPED_TEST(a_memory_limit_is_met_by_freeing_idle_buffers),
        SCOPED_TEST(an_array_that_fills_most_of_memory_is_scaled_in_place),
        SCOPED_TEST(an_evaluation_that_ran_out_of_memory_can_be_repeated),
        SCOPED_TEST(a_lock_outlasts_formulas_an_inner_lock_and_a_trim),
        SCOPED_TEST(borrowed_memory_is_written_through_and_left_to_its_owner),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    never_released = weft_from_host((float[]){1, 2}, WEFT_F32, WEFT_DIMS(2));
    weft_set_thread_device(weft_device_open(weft_device_backend(weft_current_device()), WEFT_CONFIGURED_DEVICE));
    released_at_exit = weft_from_host((float[]){3, 4}, WEFT_F32, WEFT_DIMS(2));
    leave_device();
    return failures || !never_released || !released_at_exit;
}
