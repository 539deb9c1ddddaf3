/* Many threads run all the programs on shared arrays and devices, while the process forks or exits. */
#include "tests/faults/answers.h"
#include "tests/support/children.h"
#include "tests/support/operands.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 16, FORKS = 20, SIDE = 1100 };

static int programs;

static struct {
    bool (*work)(long turn);
    pthread_t threads[THREADS];
    int count;
    pthread_barrier_t together;
    atomic_long turns, mistakes;
    atomic_bool stopping;
    operands shared;
} crowd;

static void gather(int count, void *(*serve)(void *)) {
    crowd.count = count;
    crowd.turns = crowd.mistakes = 0;
    crowd.stopping = false;
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&crowd.threads[i], NULL, serve, NULL), 0);
}

static void disperse(void) {
    crowd.stopping = true;
    for (int i = 0; i < crowd.count; i++)
        pthread_join(crowd.threads[i], NULL);
    assert_int_equal(crowd.mistakes, 0);
}

/* The first thread makes new operands for each round, so that the others race to evaluate the lazy one. In every second
 * round they all run the same program. */
static void *play_in_rounds(void *unused) {
    long thread = crowd.turns++;
    for (long round = 0; round < 2 * programs; round++) {
        weft_scope scope = weft_scope_begin();
        if (thread == 0)
            operands_make(&crowd.shared);
        pthread_barrier_wait(&crowd.together);
        crowd.mistakes += !repertoire_play(round / 2 + round % 2 * thread * 9, &crowd.shared);
        pthread_barrier_wait(&crowd.together);
        weft_scope_end(scope);
    }
    return unused;
}

static void sixteen_threads_share_lazy_arrays_and_a_device(void **state) {
    (void)state;
    pthread_barrier_init(&crowd.together, NULL, THREADS);
    gather(THREADS, play_in_rounds);
    disperse();
    pthread_barrier_destroy(&crowd.together);
}

static weft_device *open_another(void) {
    const weft_device *home = weft_device_of(crowd.shared.v);
    return weft_device_open(weft_device_backend(home), weft_device_index(home));
}

/* On a queue of its own, nothing orders a thread's calls to the driver and the vendor libraries. */
static void *play_apart(void *unused) {
    long thread = crowd.turns++;
    weft_device *queue = open_another();
    weft_set_thread_device(queue);
    weft_scope scope = weft_scope_begin();
    operands own;
    operands_make(&own);
    own.lazy = weft_to_device(crowd.shared.lazy, queue);
    for (long turn = thread % 4; turn < programs; turn += 4)
        crowd.mistakes += !repertoire_play(turn, &own);
    weft_device_close(weft_set_thread_device(NULL));
    weft_scope_end(scope);
    return unused;
}

static void sixteen_threads_work_on_queues_of_their_own(void **state) {
    (void)state;
    operands_make(&crowd.shared);
    gather(THREADS, play_apart);
    disperse();
}

static void *work_until_stopped(void *unused) {
    while (!crowd.stopping)
        crowd.mistakes += !crowd.work(crowd.turns++);
    return unused;
}

static void keep_busy(int threads, bool (*work)(long turn)) {
    operands_make(&crowd.shared);
    crowd.work = work;
    gather(threads, work_until_stopped);
    while (crowd.turns < 2 * threads)
        sched_yield();
}

static bool play(long turn) { return repertoire_play(turn, &crowd.shared); }

/* A large one wakes the threads of the BLAS, which has a handler of its own for forks. */
static bool solves(int64_t side) {
    weft_scope scope = weft_scope_begin();
    weft_array *twos = weft_mul(weft_eye(side, side, 0, WEFT_F32), weft_scalar(2));
    double total = 0;
    weft_item_real(weft_sum(weft_solve(twos, weft_ones(WEFT_F32, WEFT_DIMS(side))), WEFT_ALL_AXES, false), &total);
    weft_scope_end(scope);
    return total == (double)side / 2;
}

/* OpenCL factors with kernels, which would leave the threads of the BLAS asleep. */
static bool solve_large(long turn) {
    if (strcmp(weft_device_backend(weft_current_device()), "opencl") == 0)
        weft_set_thread_device(weft_device_get("cpu", 0));
    return solves(SIDE + turn % 2);
}

static bool child_computes(void *round) {
    if (weft_device_describe(weft_current_device())->features & WEFT_FEATURE_SURVIVES_FORK)
        return play(*(long *)round * 7) && solves(40);
    bool told = weft_eval(crowd.shared.lazy) == WEFT_ERROR_DEVICE && strstr(weft_last_error(), "fork");
    weft_set_thread_device(weft_device_get("cpu", 0));
    return told && solves(40);
}

static void fork_amid(int threads, bool (*work)(long turn)) {
    keep_busy(threads, work);
    long round = 0;
    while (round < FORKS && test_in_fork(child_computes, &round))
        round++;
    disperse();
    assert_int_equal(round, FORKS);
}

static void a_fork_amid_busy_threads_leaves_both_processes_working(void **state) {
    (void)state;
    fork_amid(4, play);
}

static void a_fork_amid_a_threaded_factorization_does_too(void **state) {
    (void)state;
    fork_amid(1, solve_large);
}

/* Drivers and vendor libraries take themselves apart at exit, whoever is inside them, so this does without. */
static void a_process_may_exit_while_its_threads_compute(void **state) {
    (void)state;
    if (strcmp(weft_device_backend(weft_current_device()), "cpu") != 0)
        skip();
    for (int round = 0; round < 3; round++)
        assert_true(test_in_new_process("exit"));
}

int main(int argc, char **argv) {
    (void)argv;
    weft_configure("runtime", "fallback", "allow");
    require_backend();
    programs = repertoire_learn();
    if (argc > 1) {
        keep_busy(4, play);
        return EXIT_SUCCESS;
    }
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(sixteen_threads_share_lazy_arrays_and_a_device),
        SCOPED_TEST(sixteen_threads_work_on_queues_of_their_own),
        SCOPED_TEST(a_fork_amid_busy_threads_leaves_both_processes_working),
        SCOPED_TEST(a_fork_amid_a_threaded_factorization_does_too),
        SCOPED_TEST(a_process_may_exit_while_its_threads_compute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
