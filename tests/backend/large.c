/* Sizes at which an f32 total stalls, and at which a 32-bit position wraps. */
#include "tests/support/operands.h"

#include <string.h>

enum { MANY = 1 << 25 };
static const int64_t beyond = (INT64_C(1) << 31) + 5;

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
    if (!native || info->memory_bytes / 4 < bytes)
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

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(the_sum_of_2_to_the_25_ones_is_exact),
        SCOPED_TEST(the_far_end_of_a_lazy_array_is_reached),
        SCOPED_TEST(a_reduction_counts_past_2_to_the_32),
        SCOPED_TEST(stored_elements_past_2_to_the_31_are_read_and_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
