/* A fork may come while another thread starts a GPU backend, or loads a library for one. Each case runs in a child,
 * where nothing is loaded yet. */
#include "tests/support/children.h"
#include "tests/support/testing.h"

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *backend;
static atomic_bool wants_fork, has_forked, has_finished;
static int milliseconds_to_wait;

/* Returns whether the fork came in time. */
static bool ask_for_a_fork(void) {
    has_forked = false;
    wants_fork = true;
    for (int waited = 0; !has_forked && waited < milliseconds_to_wait; waited++)
        usleep(1000);
    return has_forked;
}

static atomic_int forks_amid_a_search;

/* The C library holds the lock of its list while it calls this. */
static int linger(struct dl_phdr_info *library, size_t size, void *context) {
    (void)library, (void)size, (void)context;
    forks_amid_a_search += ask_for_a_fork();
    return 1;
}

__attribute__((visibility("default"))) void while_the_library_loads(void);
void while_the_library_loads(void) { dl_iterate_phdr(linger, NULL); }

static bool computes_on_the_cpu(void *unused) {
    (void)unused;
    enum { SECONDS = 30 };
    alarm(SECONDS);
    weft_set_log_callback(WEFT_LOG_OFF, NULL, NULL);
    weft_set_thread_device(weft_device_get("cpu", 0));
    double total = 0;
    weft_array *values = weft_from_host((const float[]){1, 2, 3}, WEFT_F32, WEFT_DIMS(3));
    return weft_item_real(weft_sum(values, WEFT_ALL_AXES, false), &total) == WEFT_OK && total == 6;
}

static bool does_nothing(void *unused) { return !unused; }

static void note_fork(void) { has_forked = true; }

/* Forks whenever `work` asks for it. True if it did ask, and each child succeeded. */
static bool forks_beside(void *(*work)(void *), bool (*child)(void *)) {
    pthread_t thread;
    pthread_atfork(NULL, note_fork, NULL);
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        return false;
    int forks = 0, failures = 0;
    for (; !has_finished || wants_fork; usleep(1000))
        if (atomic_exchange(&wants_fork, false)) {
            forks++;
            failures += !test_in_fork(child, NULL);
        }
    return pthread_join(thread, NULL) == 0 && forks > 0 && failures == 0;
}

static void *start(void *unused) {
    weft_current_device();
    has_finished = true;
    return unused;
}

/* The plugin logs the library that it loads for this, while the runtime holds forks. */
static void *inspect_and_start(void *unused) {
    weft_inspect_library(backend, 0, &(weft_library_info){.size = sizeof(weft_library_info)});
    return start(unused);
}

static void *multiply(void *unused) {
    weft_array *matrix = weft_eye(1024, 1024, 0, WEFT_F32);
    weft_eval(matrix);
    weft_eval(weft_matmul(matrix, matrix));
    has_finished = true;
    return unused;
}

static bool forks_while_loading(void *(*work)(void *)) {
    milliseconds_to_wait = 200;
    return forks_beside(work, computes_on_the_cpu) && forks_amid_a_search == 0;
}

/* The loader of OpenCL takes the library for its only driver. */
static bool forks_amid_a_start(void *unused) {
    (void)unused;
    return setenv("OCL_ICD_VENDORS", SLOW_LIBRARY, 1) == 0 && forks_while_loading(start);
}

static bool forks_amid_a_first_product(void *unused) {
    (void)unused;
    return setenv("WEFT_OPENCL_CLBLAST", SLOW_LIBRARY, 1) == 0 && setenv("WEFT_CUDA_CUBLAS", SLOW_LIBRARY, 1) == 0 &&
           forks_while_loading(multiply);
}

static bool forks_amid_a_start_that_waits_for_it(void *unused) {
    (void)unused;
    milliseconds_to_wait = 60000;
    return setenv("OCL_ICD_VENDORS", SLOW_LIBRARY, 1) == 0 && forks_beside(start, does_nothing) &&
           forks_amid_a_search > 0;
}

static atomic_int late_forks;

static void await_a_fork(weft_log_level level, const char *message, void *context) {
    (void)level, (void)message, (void)context;
    late_forks += !ask_for_a_fork();
}

/* Python's callback needs the lock that its forking thread holds. The wait here ends before the fork's own would. */
static bool forks_amid_each_message(void *unused) {
    (void)unused;
    milliseconds_to_wait = 5000;
    weft_set_log_callback(WEFT_LOG_INFO, await_a_fork, NULL);
    return forks_beside(inspect_and_start, computes_on_the_cpu) && late_forks == 0;
}

static void assert_in_fork(bool (*part)(void *), bool needs_opencl) {
    if (needs_opencl && strcmp(backend, "opencl") != 0)
        skip();
    assert_true(test_in_fork(part, NULL));
}

static void a_fork_waits_while_a_driver_starts(void **state) {
    (void)state;
    assert_in_fork(forks_amid_a_start, true);
}

static void a_fork_waits_while_a_vendors_library_is_loaded(void **state) {
    (void)state;
    assert_in_fork(forks_amid_a_first_product, false);
}

static void a_fork_does_not_wait_for_ever(void **state) {
    (void)state;
    assert_in_fork(forks_amid_a_start_that_waits_for_it, true);
}

static void a_fork_does_not_wait_for_a_log_callback(void **state) {
    (void)state;
    assert_in_fork(forks_amid_each_message, false);
}

static bool has_backend(void *unused) { return !unused && weft_current_device(); }

int main(void) {
    if (!(backend = getenv("WEFT_BACKEND")))
        return puts("WEFT_BACKEND must name opencl or cuda"), EXIT_FAILURE;
    if (!test_in_fork(has_backend, NULL))
        require_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fork_waits_while_a_driver_starts),
        cmocka_unit_test(a_fork_waits_while_a_vendors_library_is_loaded),
        cmocka_unit_test(a_fork_does_not_wait_for_ever),
        cmocka_unit_test(a_fork_does_not_wait_for_a_log_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
