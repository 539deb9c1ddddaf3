/* A build of the BLAS and LAPACK gives right results, and is left as the program had it. */
#include "tests/cpu/library_work.h"

#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static bool inverts_stacks(void *unused) {
    (void)unused;
    for (int round = 0; round < 10; round++)
        CHECK(inverts(400, 40) == WEFT_OK && multiplies(300) == WEFT_OK);
    CHECK(inverts(1, THREADED_ORDER) == WEFT_OK);
    return true;
}

static void stacks_and_products_that_threads_share_are_right(void **state) {
    (void)state;
    assert_true(test_in_fork(inverts_stacks, NULL));
}

static void *use_own_queue(void *right) {
    weft_set_thread_device(weft_device_open("cpu", 0));
    *(bool *)right = inverts_stacks(NULL);
    weft_device_close(weft_set_thread_device(NULL));
    return NULL;
}

static bool uses_several_queues(void *unused) {
    (void)unused;
    enum { QUEUES = 3 };
    pthread_t threads[QUEUES];
    bool right[QUEUES] = {false};
    for (int i = 0; i < QUEUES; i++)
        CHECK(pthread_create(&threads[i], NULL, use_own_queue, &right[i]) == 0);
    for (int i = 0; i < QUEUES; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 && right[i]);
    return true;
}

static void several_queues_can_call_it_at_once(void **state) {
    (void)state;
    assert_true(test_in_fork(uses_several_queues, NULL));
}

static void *load_as_the_program(void) { return dlopen(getenv("WEFT_CPU_LAPACK"), RTLD_NOW); }

/* 0 if the library has no such function. */
static int ask(void *library, const char *name) {
    int (*function)(void) = (int (*)(void))dlsym(library, name);
    return function ? function() : 0;
}

static bool keeps_the_count(void *threads) {
    void *library = load_as_the_program();
    void (*set_threads)(int) = (void (*)(int))dlsym(library, "openblas_set_num_threads");
    if (set_threads)
        set_threads(3);
    int count = ask(library, "openblas_get_num_threads"), openmp = ask(library, "omp_get_max_threads");
    CHECK(weft_configure("cpu", "threads", threads) == WEFT_OK);
    CHECK(multiplies(300) == WEFT_OK && inverts(100, 40) == WEFT_OK && inverts(1, THREADED_ORDER) == WEFT_OK);
    CHECK(ask(library, "openblas_get_num_threads") == count && ask(library, "omp_get_max_threads") == openmp);
    return true;
}

static void the_programs_thread_count_is_kept(void **state) {
    (void)state;
    assert_true(test_in_fork(keeps_the_count, "1"));
    assert_true(test_in_fork(keeps_the_count, "2"));
    assert_true(test_in_fork(keeps_the_count, "5"));
}

/* Threads get the mode of the one that starts them. OpenMP's start at the first large call. */
static bool start_threads_that_round_up(void) {
    enum { LENGTH = 100000 };
    static double x[LENGTH], y[LENGTH];
    fesetround(FE_UPWARD);
    void *library = load_as_the_program();
    void (*axpy)(const int *, const double *, const double *, const int *, double *, const int *) =
        (__typeof__(axpy))dlsym(library, "daxpy_");
    if (axpy)
        axpy(&(int){LENGTH}, &(double){1}, x, &(int){1}, y, &(int){1});
    fesetround(FE_TONEAREST);
    return axpy;
}

/* Every element of the product is 1 + 2^-60, which rounds to 1. It is too large for Weft to share out by choice. */
static bool rounds_to_nearest(void *unused) {
    (void)unused;
    enum { ORDER = 1300 };
    static float values[ORDER * ORDER];
    CHECK(start_threads_that_round_up());
    for (int row = 0; row < ORDER; row++)
        values[row * ORDER] = 1, values[row * ORDER + 1] = 0x1p-30F;
    weft_array *a = weft_from_host(values, WEFT_F32, WEFT_DIMS(ORDER, ORDER));
    CHECK(weft_to_host(weft_matmul(a, weft_matrix_transpose(a)), values, sizeof values) == WEFT_OK);
    for (int i = 0; i < ORDER * ORDER; i++)
        CHECK(values[i] == 1);
    return true;
}

static void the_mode_of_threads_that_the_program_started_does_not_count(void **state) {
    (void)state;
    assert_true(test_in_fork(rounds_to_nearest, NULL));
}

int main(void) {
    require_libraries();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_and_products_that_threads_share_are_right),
        cmocka_unit_test(several_queues_can_call_it_at_once),
        cmocka_unit_test(the_programs_thread_count_is_kept),
        cmocka_unit_test(the_mode_of_threads_that_the_program_started_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
