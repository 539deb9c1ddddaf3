/* When work waits for the compiler, and what becomes of a compile that it does not wait for. The tests hold the other
 * threads' compiles back: for good where nothing may wait for them, and for a moment where something must. */
#include "tests/nvrtc/rehearsal.h"
#include "tests/support/children.h"
#include "tests/support/operands.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { FOR_GOOD = 100, FOR_A_MOMENT = 2 }; /* seconds */

static rehearsal_state *rehearsal;

static void hold_compiles(int seconds) { rehearsal->held_until = time(NULL) + seconds; }

static int open_queue(void **state) {
    weft_device *queue = weft_device_open(REHEARSAL, 0);
    if (!queue)
        return -1;
    weft_set_thread_device(queue);
    rehearsal = dlsym(dlopen(REHEARSAL, RTLD_NOW | RTLD_NOLOAD), "rehearsal");
    rehearsal->has_interpreter = true;
    rehearsal->has_other_compiler = false;
    rehearsal->interpreted = rehearsal->compiles_ahead = 0;
    hold_compiles(FOR_GOOD);
    return test_scope_begin(state);
}

static int close_queue(void **state) {
    hold_compiles(0);
    return test_scope_end(state);
}

static void await_a_compile_in_progress(void) {
    while (rehearsal->compiles_ahead == 0)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static weft_array *formula(void) { return weft_add(weft_exp(VECTOR(WEFT_F32, 0, 0)), weft_scalar(2)); }

static void a_new_formula_and_a_new_reduction_do_not_wait(void **state) {
    (void)state;
    assert_values(formula(), 3, 3);
    assert_int_equal(rehearsal->interpreted, 1);
    weft_array *zeros = weft_from_host((float[90000]){0}, WEFT_F32, WEFT_DIMS(90000));
    assert_values(weft_sum(zeros, WEFT_ALL_AXES, false), 0);
    assert_int_equal(rehearsal->interpreted, 3);
    assert_int_equal(test_stats().compiles, 0);
}

static void under_another_compiler_only_exact_operations_are_interpreted(void **state) {
    (void)state;
    rehearsal->has_other_compiler = true;
    assert_values(weft_sqrt(VECTOR(WEFT_F32, 4, 9)), 2, 3);
    assert_int_equal(rehearsal->interpreted, 1);
    assert_values(formula(), 3, 3);
    assert_int_equal(rehearsal->interpreted, 1);
}

static void a_formula_that_comes_back_after_a_read_waits_for_its_kernel(void **state) {
    (void)state;
    assert_ok(weft_eval(formula()));
    assert_values(formula(), 3, 3);
    assert_int_equal(rehearsal->interpreted, 2);
    await_a_compile_in_progress();
    hold_compiles(FOR_A_MOMENT);
    assert_values(formula(), 3, 3);
    assert_int_equal(rehearsal->interpreted, 2);
    assert_int_equal(test_stats().compiles, 1);
}

static void the_interpreter_is_not_queued_without_bound(void **state) {
    (void)state;
    enum { LAUNCHES = 5000 };
    hold_compiles(FOR_A_MOMENT);
    for (int i = 0; i < LAUNCHES; i++) {
        weft_scope scope = weft_scope_begin();
        assert_ok(weft_eval(formula()));
        weft_scope_end(scope);
    }
    assert_in_range(rehearsal->interpreted, 1, LAUNCHES - 1);
    assert_int_equal(test_stats().compiles, 1);
}

/* Returns the launches. */
static uint64_t run_loop(void) {
    weft_array *u = weft_from_host((float[50]){0}, WEFT_F32, WEFT_DIMS(50));
    uint64_t before = test_stats().launches;
    for (int step = 0; step < 1200; step++) {
        weft_scope scope = weft_scope_begin();
        weft_array *sum =
            weft_add(weft_slice(u, WEFT_INDEX(WEFT_RANGE(0, -2))), weft_slice(u, WEFT_INDEX(WEFT_RANGE(2, WEFT_OPEN))));
        assert_ok(weft_assign(u, WEFT_INDEX(WEFT_RANGE(1, -1)), sum));
        weft_scope_end(scope);
    }
    assert_ok(weft_eval(u));
    assert_ok(weft_sync(weft_current_device()));
    return test_stats().launches - before;
}

static void a_loop_waits_for_its_kernel_only_when_it_comes_back(void **state) {
    (void)state;
    assert_int_equal(run_loop(), 1200);
    assert_int_equal(test_stats().compiles, 0);
    hold_compiles(FOR_A_MOMENT);
    assert_in_range(run_loop(), 1, 200);
}

static bool exit_as_usual(void *unused) {
    (void)unused;
    exit(EXIT_SUCCESS);
}

static void a_child_that_is_forked_during_a_compile_can_exit(void **state) {
    (void)state;
    assert_values(formula(), 3, 3);
    await_a_compile_in_progress();
    hold_compiles(0);
    fflush(NULL);
    assert_true(test_in_fork(exit_as_usual, NULL));
    assert_values(formula(), 3, 3);
    assert_int_equal(test_stats().compiles, 1);
}

static void a_compile_that_the_exit_finds_running_reaches_the_disk_cache(void **state) {
    (void)state;
    char folder[] = "/tmp/weft-background-XXXXXX", command[64];
    assert_non_null(mkdtemp(folder));
    setenv("WEFT_CACHE_DIR", folder, 1);
    bool has_exited = test_in_new_process("cold"), has_found_it = test_in_new_process("warm");
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
    assert_true(has_exited);
    assert_true(has_found_it);
}

static int compute_and_exit(bool is_cold) {
    void *scope;
    if (open_queue(&scope) != 0 || weft_eval(formula()) != WEFT_OK || rehearsal->interpreted != is_cold)
        return EXIT_FAILURE;
    if (is_cold)
        await_a_compile_in_progress();
    hold_compiles(0);
    return test_stats().disk_hits == !is_cold ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define QUEUE_TEST(function) cmocka_unit_test_setup_teardown(function, open_queue, close_queue)

int main(int argc, char **argv) {
    if (argc > 1)
        return compute_and_exit(strcmp(argv[1], "cold") == 0);
    weft_device *queue = weft_device_open(REHEARSAL, 0);
    if (!queue) {
        printf("skipped: %s\n", weft_last_error());
        return 77;
    }
    weft_device_close(queue);
    if (!PREBUILDS) {
        puts("skipped: this build makes no interpreter kernel");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        QUEUE_TEST(a_new_formula_and_a_new_reduction_do_not_wait),
        QUEUE_TEST(under_another_compiler_only_exact_operations_are_interpreted),
        QUEUE_TEST(a_formula_that_comes_back_after_a_read_waits_for_its_kernel),
        QUEUE_TEST(the_interpreter_is_not_queued_without_bound),
        QUEUE_TEST(a_loop_waits_for_its_kernel_only_when_it_comes_back),
        QUEUE_TEST(a_child_that_is_forked_during_a_compile_can_exit),
        cmocka_unit_test(a_compile_that_the_exit_finds_running_reaches_the_disk_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
