/* A small step costs little however large its array is, and a long loop needs no more than a short one. */
#include "bench/cost_loops.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 500, ARRAY_BYTES = SIZE * 1000 * sizeof(float) };

typedef struct cost {
    uint64_t peak, moved, programs;
} cost;

static uint64_t bytes_moved(const weft_profile *profile) {
    static const char key[] = "\"bytes\":";
    char *trace = weft_profile_trace(profile);
    assert_non_null(trace);
    uint64_t bytes = 0;
    for (const char *event = strstr(trace, key); event; event = strstr(event + 1, key))
        bytes += strtoull(event + strlen(key), NULL, 10);
    free(trace);
    return bytes;
}

/* The profile has a run of its own, since it allocates memory to measure the device's bandwidth. */
static cost cost_of(cost_loop loop, int64_t size) {
    weft_device *queue = test_use_queue("runtime", "fallback", "error");
    weft_array *array = cost_loop_input(loop, size);
    assert_ok(weft_trim(queue));
    uint64_t programs = test_stats().programs;
    assert_ok(cost_loop_run(loop, size, array));
    cost result = {.peak = test_stats().bytes_peak, .programs = test_stats().programs - programs};
    if (loop < LOOP_SUMS) {
        weft_profile *profile = weft_profile_start();
        weft_status status = cost_loop_run(loop, size, array);
        result.moved = bytes_moved(profile);
        weft_profile_release(profile);
        assert_ok(status);
    }
    weft_release(array);
    return result;
}

/* A copy in each step would move the array a thousand times. Where the host swaps elements itself, nothing is launched.
 */
static void assert_never_copies(cost_loop loop) {
    cost found = cost_of(loop, SIZE);
    assert_in_range(found.peak, ARRAY_BYTES, ARRAY_BYTES * 3 / 2);
    assert_in_range(found.moved, loop != LOOP_SWAP, 20 * ARRAY_BYTES);
}

/* The pool rounds each allocation up, by less than a ninth array in all. */
static void assert_holds_few_arrays(cost_loop loop) {
    assert_in_range(cost_of(loop, SIZE).peak, ARRAY_BYTES, 9 * ARRAY_BYTES);
}

static void naming_a_row_does_not_copy_the_array(void **state) {
    (void)state;
    assert_never_copies(LOOP_NAMED_ROW);
}

static void swapping_elements_does_not_copy_the_array(void **state) {
    (void)state;
    assert_never_copies(LOOP_SWAP);
}

static void adding_at_a_few_places_does_not_copy_the_array(void **state) {
    (void)state;
    assert_never_copies(LOOP_SCATTER_ADD);
}

static void a_list_of_sums_keeps_few_arrays_alive(void **state) {
    (void)state;
    assert_holds_few_arrays(LOOP_SUMS);
}

static void a_list_of_elements_keeps_few_arrays_alive(void **state) {
    (void)state;
    assert_holds_few_arrays(LOOP_ELEMENTS);
}

static void a_list_of_copied_corners_keeps_few_arrays_alive(void **state) {
    (void)state;
    assert_holds_few_arrays(LOOP_CORNERS);
}

static void n_bodies_need_a_dozen_programs_for_any_number_of_steps(void **state) {
    (void)state;
    static const int64_t steps[] = {7, 53, 400};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        assert_in_range(cost_of(LOOP_NBODY, 10 * steps[i]).programs, 1, 14);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(naming_a_row_does_not_copy_the_array),
        SCOPED_TEST(swapping_elements_does_not_copy_the_array),
        SCOPED_TEST(adding_at_a_few_places_does_not_copy_the_array),
        SCOPED_TEST(a_list_of_sums_keeps_few_arrays_alive),
        SCOPED_TEST(a_list_of_elements_keeps_few_arrays_alive),
        SCOPED_TEST(a_list_of_copied_corners_keeps_few_arrays_alive),
        SCOPED_TEST(n_bodies_need_a_dozen_programs_for_any_number_of_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
