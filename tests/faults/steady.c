/* steady TARGET [ROUNDS]: long loops hold no more memory at their end than early on. */
#include "tests/faults/answers.h"
#include "tests/faults/faults.h"
#include "tests/support/operands.h"
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long rounds = 2000;

typedef struct usage {
    size_t blocks, bytes; /* Weft's own, on the host */
    size_t device_bytes;
    size_t process_bytes; /* with the drivers' and the libraries' */
} usage;

static void raise_to(size_t *peak, size_t now) { *peak = now > *peak ? now : *peak; }

static void measure(usage *peak) {
    assert_ok(weft_sync(weft_current_device()));
    holdings held = heap_holdings();
    struct mallinfo2 heap = mallinfo2();
    raise_to(&peak->blocks, (size_t)held.blocks);
    raise_to(&peak->bytes, held.bytes);
    raise_to(&peak->device_bytes, test_stats().bytes_in_use + test_stats().bytes_cached);
    raise_to(&peak->process_bytes, heap.uordblks + heap.hblkhd);
}

/* Compares the peaks of the two halves of a loop. Weft's own may differ by `percent`. */
static void assert_flat(void (*round)(long number), long count, long period, size_t percent) {
    enum { DRIVERS_SLACK = 256 << 10 };
    usage peaks[2] = {0};
    for (long number = 0; number < count; number++) {
        weft_scope scope = weft_scope_begin();
        round(number);
        weft_scope_end(scope);
        if ((number + 1) % period == 0)
            measure(&peaks[number >= count / 2]);
    }
    for (int half = 0; half < 2; half++)
        printf("by round %ld: %zu blocks of %zu bytes, %zu on the device, %zu in the process\n", count / (2 - half),
               peaks[half].blocks, peaks[half].bytes, peaks[half].device_bytes, peaks[half].process_bytes);
    assert_in_range(peaks[1].blocks, 1, peaks[0].blocks * (100 + percent) / 100);
    assert_in_range(peaks[1].bytes, 1, peaks[0].bytes * (100 + percent) / 100);
    assert_in_range(peaks[1].device_bytes, 1, peaks[0].device_bytes * (100 + percent) / 100);
    assert_in_range(peaks[1].process_bytes, 0, peaks[0].process_bytes * (100 + percent) / 100 + DRIVERS_SLACK);
}

static weft_array *position, *unread;
static operands given;

/* A simulation's round: new scalars, an assignment, a gather, an event, a read, an error, and a total left lazy. */
static void simulate(long number) {
    weft_array *moved = weft_add(weft_take(position, given.places, 0), weft_scalar(number % 1000));
    assert_ok(weft_set(position, weft_minimum(moved, weft_scalar(number))));
    assert_ok(weft_assign(position, WEFT_INDEX(WEFT_AT(number % 4)), weft_scalar(number)));
    assert_ok(weft_set(unread, weft_add(unread, weft_scalar(1))));
    weft_event *event = weft_event_record(weft_current_device());
    assert_ok(weft_event_wait(event));
    weft_event_release(event);
    assert_values(weft_max(position, WEFT_ALL_AXES, false), (double)number);
    assert_null(weft_reshape(position, WEFT_DIMS(5)));
}

static void a_simulation_holds_memory_flat(void **state) {
    (void)state;
    operands_make(&given);
    position = weft_zeros(WEFT_I64, WEFT_DIMS(4));
    unread = weft_zeros(WEFT_I64, WEFT_DIMS(4));
    assert_flat(simulate, rounds, 1 + rounds / 20000, 0);
    assert_all(unread, (double)rounds);
}

static void play(long number) { assert_true(repertoire_play(number, &given)); }

static void so_does_every_program(void **state) {
    (void)state;
    long programs = repertoire_learn(), passes = 2 * (4 + rounds / programs / 20);
    operands_make(&given);
    assert_flat(play, passes * programs, programs, 0);
}

static void *make_and_drop_scalars(void *unused) {
    enum { ROUNDS = 10, SCALARS = 2000 };
    for (int round = 0; round < ROUNDS; round++) {
        weft_scope scope = weft_scope_begin();
        for (int i = 0; i < SCALARS; i++)
            weft_scalar(i);
        weft_scope_end(scope);
    }
    return unused;
}

static void a_thread_that_ends_leaves_no_memory_behind(void **state) {
    (void)state;
    long blocks = heap_holdings().blocks;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, make_and_drop_scalars, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(heap_holdings().blocks, blocks);
}

/* No shape comes twice, so each needs a new plan. */
static void take_a_new_shape(long number) {
    weft_array *ramp = weft_arange(0, number + 2, 1, WEFT_I64);
    assert_values(weft_slice(weft_add(ramp, ramp), WEFT_INDEX(WEFT_RANGE(-2, WEFT_OPEN))), 2.0 * (double)number,
                  2.0 * (double)number + 2);
}

static void plans_are_bounded(void **state) {
    (void)state;
    assert_flat(take_a_new_shape, 12000, 100, 5);
}

/* No formula comes twice: its steps spell the number. */
static void take_a_new_formula(long number) {
    weft_array *x = position;
    double expected = 1;
    for (int bit = 0; bit < 15; bit++) {
        x = (number >> bit & 1 ? weft_add : weft_sub)(x, position);
        expected += number >> bit & 1 ? 1 : -1;
    }
    assert_values(x, expected, expected);
}

static void kernels_are_bounded(void **state) {
    (void)state;
    enum { MOST_PROGRAMS = 4097, FORMULAS = 2 * (MOST_PROGRAMS + 200) };
    if (!(weft_device_describe(weft_current_device())->features & WEFT_FEATURE_HOST_MEMORY))
        skip(); /* a driver would take minutes */
    test_use_queue("runtime", "memory_limit", "1M");
    position = VECTOR(WEFT_F32, 1, 1);
    long loaded = flaky.loaded;
    assert_flat(take_a_new_formula, FORMULAS, 10, 5);
    assert_int_equal(test_stats().programs, FORMULAS);
    assert_in_range(flaky.loaded - loaded, 0, MOST_PROGRAMS);
}

/* Each operand is stored, repeated or strided, and a GPU compiles a kernel for each mixture. */
static void the_variants_of_a_gpu_kernel_are_bounded(void **state) {
    (void)state;
    enum { MOST_VARIANTS = 48, OPERANDS = 5, MIXTURES = 243, LENGTH = 1 << 15 };
    if (strcmp(weft_device_backend(weft_current_device()), "flaky") != 0)
        skip();
    weft_array *ones[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        ones[i] = test_filled(1, WEFT_F32, WEFT_DIMS(2 * LENGTH));
    flaky_plugin before = flaky;
    uint64_t programs = test_stats().programs;
    for (int mixture = 0; mixture < MIXTURES; mixture++) {
        weft_scope scope = weft_scope_begin();
        weft_array *total = weft_scalar(0);
        for (int i = 0, digits = mixture; i < OPERANDS; i++, digits /= 3) {
            int step = digits % 3;
            weft_array *part = weft_slice(ones[i], WEFT_INDEX(WEFT_STEP(0, step ? step * LENGTH : 1, step ? step : 1)));
            total = weft_add(total, weft_broadcast_to(part, WEFT_DIMS(LENGTH)));
        }
        assert_all(total, OPERANDS);
        weft_scope_end(scope);
    }
    uint64_t most = (test_stats().programs - programs) * MOST_VARIANTS;
    assert_true((uint64_t)(flaky.built - before.built) > most);
    assert_in_range(flaky.loaded - before.loaded, 1, most);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "gpu") == 0)
        flaky_choose(FLAKY_LIKE_A_GPU);
    if (argc > 2)
        rounds = strtol(argv[2], NULL, 10);
    weft_configure("runtime", "fallback", "allow");
    heap_watch();
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_simulation_holds_memory_flat),
        SCOPED_TEST(so_does_every_program),
        SCOPED_TEST(a_thread_that_ends_leaves_no_memory_behind),
        SCOPED_TEST(plans_are_bounded),
        SCOPED_TEST(kernels_are_bounded),
        SCOPED_TEST(the_variants_of_a_gpu_kernel_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
