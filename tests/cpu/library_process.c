/* A build of the BLAS and LAPACK neither hangs nor ends the process: at a fork, at an exit, or under a limit. */
#include "tests/cpu/library_work.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static struct {
    pthread_t thread;
    atomic_int rounds;
    atomic_bool stopping, failed;
} other;

static void *keep_inverting(void *unused) {
    while (!other.stopping && !other.failed) {
        other.failed = (other.rounds % 2 ? inverts(100, 40) : inverts(1, THREADED_ORDER)) != WEFT_OK;
        other.rounds++;
    }
    return unused;
}

static void start_other(void) {
    if (pthread_create(&other.thread, NULL, keep_inverting, NULL) != 0)
        _exit(EXIT_FAILURE);
}

static void start_other_and_await_a_round(void) {
    start_other();
    while (other.rounds == 0)
        usleep(1000);
}

static bool stop_other(void) {
    other.stopping = true;
    return pthread_join(other.thread, NULL) == 0 && !other.failed;
}

static bool computes(void *unused) {
    (void)unused;
    CHECK(inverts(1, THREADED_ORDER) == WEFT_OK && multiplies(200) == WEFT_OK);
    return true;
}

static bool forks_after(void *microseconds) {
    start_other();
    usleep(*(useconds_t *)microseconds);
    CHECK(test_in_fork(computes, NULL) && stop_other());
    return true;
}

/* Sanitizers reserve terabytes of addresses, start threads at exit, and may leave their allocator locked in a child. */
static void require_no_sanitizer(void) {
#ifdef SANITIZED
    skip();
#endif
}

/* Before glibc 2.36 a library cannot install its fork handlers while another thread's fork runs the earlier ones. */
static void require_forks_amid_loading(void) {
    require_no_sanitizer();
    if (strverscmp(gnu_get_libc_version(), "2.36") < 0)
        skip();
}

static void a_fork_may_come_at_any_moment_of_the_first_call(void **state) {
    (void)state;
    require_forks_amid_loading();
    for (useconds_t delay = 500; delay < 40000; delay += delay / 3)
        assert_true(test_in_fork(forks_after, &delay));
}

/* The handler runs first, and so the fork knows nothing of those that are installed while it waits. */
static bool loads_within_a_fork(void *with_device) {
    CHECK(!with_device || weft_current_device());
    pthread_atfork(start_other_and_await_a_round, NULL, NULL);
    CHECK(test_in_fork(computes, NULL) && stop_other());
    return true;
}

static void the_library_may_be_loaded_once_a_fork_has_begun(void **state) {
    require_forks_amid_loading();
    assert_true(test_in_fork(loads_within_a_fork, state));
    assert_true(test_in_fork(loads_within_a_fork, NULL));
}

typedef int library_visitor(struct dl_phdr_info *library, size_t size, void *context);
static enum { AT_FULL_SPEED, ASKED_TO_LINGER, LINGERING } _Atomic next_search;

#ifndef SANITIZED
static int linger(struct dl_phdr_info *library, size_t size, void *context) {
    (void)library, (void)size, (void)context;
    next_search = LINGERING;
    usleep(100000);
    return 1;
}

/* This stands before the C library's function, which holds a lock while it calls a visitor. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's names are reserved. */
__attribute__((visibility("default"))) int dl_iterate_phdr(library_visitor *visit, void *context) {
    int (*search)(library_visitor * visit, void *context);
    *(void **)&search = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    if (next_search == ASKED_TO_LINGER)
        search(linger, NULL);
    return search(visit, context);
}
#endif

static bool forks_amid_a_search(void *unused) {
    (void)unused;
    next_search = ASKED_TO_LINGER;
    start_other();
    while (next_search != LINGERING && other.rounds == 0)
        usleep(1000);
    CHECK(next_search == LINGERING && test_in_fork(computes, NULL) && stop_other());
    return true;
}

static void a_fork_may_come_while_the_loaded_libraries_are_searched(void **state) {
    (void)state;
    require_forks_amid_loading();
    assert_true(test_in_fork(forks_amid_a_search, NULL));
}

static bool computes_and_forks(void *unused) { return computes(unused) && test_in_fork(computes, NULL); }

static void a_child_of_a_thread_that_used_it_can_use_it(void **state) {
    (void)state;
    assert_true(test_in_fork(computes_and_forks, NULL));
}

static bool exits_after(void *microseconds) {
    start_other_and_await_a_round();
    usleep(*(useconds_t *)microseconds);
    exit(EXIT_SUCCESS);
}

static void a_process_may_exit_while_a_thread_is_inside(void **state) {
    (void)state;
    for (useconds_t delay = 1000; delay < 200000; delay *= 2)
        assert_true(test_in_fork(exits_after, &delay));
}

static void join_and_compute(void) {
    pthread_join(other.thread, NULL);
    _exit(computes(NULL) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool exits_through_a_handler(void *unused) {
    (void)unused;
    atexit(join_and_compute);
    start_other_and_await_a_round();
    exit(EXIT_FAILURE);
}

static void an_exit_handler_may_join_such_a_thread_and_call_the_library(void **state) {
    (void)state;
    assert_true(test_in_fork(exits_through_a_handler, NULL));
}

/* Also checks that the process can end, and that nothing is printed. */
static bool ends_well(bool must_succeed) {
    FILE *errors = tmpfile();
    CHECK(errors && dup2(fileno(errors), STDERR_FILENO) >= 0);
    weft_status statuses[] = {multiplies(600), inverts(100, 40), inverts(1, THREADED_ORDER)};
    for (int i = 0; i < 3; i++)
        CHECK(statuses[i] == WEFT_OK || (statuses[i] == WEFT_ERROR_MEMORY && !must_succeed));
    CHECK(lseek(STDERR_FILENO, 0, SEEK_END) == 0);
    exit(EXIT_SUCCESS);
}

static bool computes_within(void *megabytes) {
    rlim_t limit = *(rlim_t *)megabytes;
    CHECK(weft_current_device() && setrlimit(RLIMIT_AS, &(struct rlimit){limit << 20, limit << 20}) == 0);
    return ends_well(limit >= 700);
}

static void a_limit_on_memory_gives_the_result_or_an_error(void **state) {
    (void)state;
    require_no_sanitizer();
    for (rlim_t megabytes = 50; megabytes < 800; megabytes += 60)
        assert_true(test_in_fork(computes_within, &megabytes));
}

/* The limit does not bind root. */
static bool computes_without_threads(void *unused) {
    (void)unused;
    enum { NOBODY = 65534 };
    CHECK(weft_current_device() && (geteuid() != 0 || setuid(NOBODY) == 0));
    CHECK(setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}) == 0);
    return ends_well(true);
}

static bool forks_a_child_without_threads(void *unused) {
    return computes(unused) && test_in_fork(computes_without_threads, NULL);
}

static void it_does_without_threads_that_cannot_be_started(void **state) {
    (void)state;
    require_no_sanitizer();
    assert_true(test_in_fork(computes_without_threads, NULL));
    assert_true(test_in_fork(forks_a_child_without_threads, NULL));
}

int main(void) {
    require_libraries();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fork_may_come_at_any_moment_of_the_first_call),
        cmocka_unit_test(the_library_may_be_loaded_once_a_fork_has_begun),
        cmocka_unit_test(a_fork_may_come_while_the_loaded_libraries_are_searched),
        cmocka_unit_test(a_child_of_a_thread_that_used_it_can_use_it),
        cmocka_unit_test(a_process_may_exit_while_a_thread_is_inside),
        cmocka_unit_test(an_exit_handler_may_join_such_a_thread_and_call_the_library),
        cmocka_unit_test(a_limit_on_memory_gives_the_result_or_an_error),
        cmocka_unit_test(it_does_without_threads_that_cannot_be_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
