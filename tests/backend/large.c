/* Sizes at which an f32 total stalls, and at which a 32-bit position wraps. With an argument, this also does what takes
 * minutes or half of the memory. */
#include "tests/support/operands.h"

#include <stdlib.h>
#include <string.h>

enum { MANY = 1 << 25 };
static const int64_t beyond = (INT64_C(1) << 31) + 5;
static bool thorough;

static void the_sum_of_2_to_the_25_ones_is_exact(void **state) {
    (void)state;
    weft_array *ones = test_filled(1, WEFT_F32, WEFT_DIMS(2, MANY));
    assert_values(weft_sum(weft_slice(ones, WEFT_INDEX(WEFT_AT(1))), WEFT_ALL_AXES, false), MANY);
    assert_values(weft_sum(ones, WEFT_DIMS(1), false), MANY, MANY);
    assert_values(weft_sum(weft_reshape(ones, WEFT_DIMS(MANY, 2)), WEFT_DIMS(0), false), MANY, MANY);
}

static void the_far_end_of_a_lazy_array_is_reached(void **state) {
    (void)state;
    weft_array *positions = weft_reshape(weft_arange(0, INT64_C(3) << 40, 1, WEFT_I64), WEFT_DIMS(3, -1));
    assert_values(weft_slice(positions, WEFT_INDEX(WEFT_ALL, WEFT_AT(-1))), 0x1p40 - 1, 0x2p40 - 1, 0x3p40 - 1);
}

/* A processor that runs GPU kernels takes minutes over these. */
static void skip_unless_fast(uint64_t bytes) {
    const weft_device *device = weft_current_device();
    const weft_device_info *info = weft_device_describe(device);
    bool native = info->type == WEFT_DEVICE_GPU || strcmp(weft_device_backend(device), "cpu") == 0;
    if ((!native && !thorough) || info->memory_bytes / (thorough ? 2 : 4) < bytes)
        skip();
}

static void a_reduction_counts_past_2_to_the_32(void **state) {
    (void)state;
    skip_unless_fast(0);
    weft_array *rows = weft_broadcast_to(test_filled(1, WEFT_U8, WEFT_DIMS(65537)), WEFT_DIMS(65537, 65537));
    assert_values(weft_sum(rows, WEFT_ALL_AXES, false), 65537.0 * 65537);
}

static void stored_elements_past_2_to_the_31_are_read_and_written(void **state) {
    (void)state;
    skip_unless_fast((uint64_t)beyond);
    weft_array *a = test_filled(1, WEFT_U8, WEFT_DIMS(beyond));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(-1)), weft_scalar(2)));
    weft_scope readers = weft_scope_begin(); /* which would make the next assignment copy the array */
    assert_values(weft_sum(weft_add(a, a), WEFT_ALL_AXES, false), 4294967308);
    assert_values(weft_argmax(a, WEFT_ALL_AXES, false), 2147483652);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -(INT64_C(1) << 30)))), 2, 1, 1);
    assert_values(weft_take(a, VECTOR(WEFT_I64, 2147483652, -2), 0), 2, 1);
    weft_scope_end(readers);
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_BY(VECTOR(WEFT_I64, 2147483650))), weft_scalar(3)));
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_RANGE(-4, WEFT_OPEN))), 1, 3, 1, 2);
}

static weft_array *last_of(const weft_array *array, int64_t count) {
    return weft_slice(weft_reshape(array, WEFT_DIMS(-1)), WEFT_INDEX(WEFT_RANGE(-count, WEFT_OPEN)));
}

/* Stores all of `array`, so that its end is not computed alone. */
#define assert_ends_in(array, ...) \
    do { \
        weft_scope inner = weft_scope_begin(); \
        weft_array *whole = weft_contiguous(array); \
        assert_ok(weft_eval(whole)); \
        assert_values(last_of(whole, sizeof((double[]){__VA_ARGS__}) / sizeof(double)), __VA_ARGS__); \
        weft_scope_end(inner); \
    } while (0)

/* Ones, but for 5 at the start and 2, 7 at the end. */
static weft_array *marked(weft_dtype dtype, int64_t length) {
    assert_ok(weft_trim(weft_current_device()));
    weft_array *a = test_filled(1, dtype, WEFT_DIMS(length));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), weft_scalar(5)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_RANGE(-2, WEFT_OPEN)), VECTOR(dtype, 2, 7)));
    return a;
}

static void results_past_2_to_the_31_are_stored_whole(void **state) {
    (void)state;
    enum { ROWS = 65537, COLUMNS = 32769 };
    const int64_t length = (int64_t)ROWS * COLUMNS;
    skip_unless_fast(2 * (uint64_t)length);
    weft_array *a = marked(WEFT_U8, length), *matrix = weft_reshape(a, WEFT_DIMS(ROWS, COLUMNS));
    assert_ends_in(weft_add(a, a), 2, 4, 14);
    assert_ends_in(weft_flip(a, WEFT_ALL_AXES), 1, 5);
    assert_ends_in(weft_roll(a, WEFT_DIMS(-1), WEFT_DIMS(0)), 1, 2, 7, 5);
    assert_ends_in(weft_cumulative_max(a, 0, WEFT_SCAN_INCLUSIVE), 5, 5, 7);
    assert_ends_in(weft_sum(matrix, WEFT_DIMS(0), false), ROWS, ROWS + 1, ROWS + 6);
    assert_ends_in(weft_sum(matrix, WEFT_DIMS(1), false), COLUMNS, COLUMNS + 7);
}

static void they_travel_to_the_host_and_back(void **state) {
    (void)state;
    skip_unless_fast(2 * (uint64_t)beyond);
    weft_array *a = marked(WEFT_U8, beyond);
    uint8_t *data = malloc((size_t)beyond);
    assert_ok(weft_to_host(a, data, (size_t)beyond));
    assert_memory_equal(data + beyond - 3, ((uint8_t[]){1, 2, 7}), 3);
    weft_release(a);
    data[beyond - 1] = 9;
    a = weft_from_host(data, WEFT_U8, WEFT_DIMS(beyond));
    free(data);
    assert_values(last_of(a, 3), 1, 2, 9);
}

/* Vendor libraries count in 32 bits. */
static void a_matrix_past_2_to_the_31_is_multiplied(void **state) {
    (void)state;
    enum { ROWS = 65537, COLUMNS = 32769 };
    skip_unless_fast(sizeof(float) * ROWS * COLUMNS);
    weft_array *matrix = weft_reshape(marked(WEFT_F32, (int64_t)ROWS * COLUMNS), WEFT_DIMS(ROWS, COLUMNS));
    assert_ends_in(weft_matmul(matrix, test_filled(1, WEFT_F32, WEFT_DIMS(COLUMNS, 2))), COLUMNS, COLUMNS + 7,
                   COLUMNS + 7);
}

static void a_matrix_that_starts_past_2_to_the_31_is_multiplied(void **state) {
    (void)state;
    enum { SIDE = 256 };
    skip_unless_fast(sizeof(float) * (uint64_t)(beyond + SIDE * SIDE));
    weft_array *all = marked(WEFT_F32, beyond + (int64_t)SIDE * SIDE);
    assert_int_equal(weft_eval(all), WEFT_OK);
    weft_array *matrix =
        weft_reshape(weft_slice(all, WEFT_INDEX(WEFT_RANGE(beyond, WEFT_OPEN))), WEFT_DIMS(SIDE, SIDE));
    assert_ends_in(weft_matmul(matrix, test_filled(1, WEFT_F32, WEFT_DIMS(SIDE, SIDE))), SIDE + 7, SIDE + 7);
}

static void a_row_past_2_to_the_31_is_sorted(void **state) {
    (void)state;
    skip_unless_fast(9 * (uint64_t)beyond);
    assert_ends_in(weft_sort(marked(WEFT_U8, beyond), 0, false), 1, 2, 5, 7);
}

int main(int argc, char **argv) {
    (void)argv;
    thorough = argc > 1;
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(the_sum_of_2_to_the_25_ones_is_exact),
        SCOPED_TEST(the_far_end_of_a_lazy_array_is_reached),
        SCOPED_TEST(a_reduction_counts_past_2_to_the_32),
        SCOPED_TEST(stored_elements_past_2_to_the_31_are_read_and_written),
        SCOPED_TEST(results_past_2_to_the_31_are_stored_whole),
        SCOPED_TEST(they_travel_to_the_host_and_back),
        SCOPED_TEST(a_matrix_past_2_to_the_31_is_multiplied),
        SCOPED_TEST(a_matrix_that_starts_past_2_to_the_31_is_multiplied),
        SCOPED_TEST(a_row_past_2_to_the_31_is_sorted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
