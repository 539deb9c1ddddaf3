/* Reported inputs in their exact form, where the test of their topic uses a batch, a lazy operand or a stand-in. */
#include "tests/support/operands.h"

#include <math.h>
#include <string.h>

static weft_array *impulse(int64_t length, int64_t at, weft_dtype dtype) {
    return test_stored(weft_astype(weft_equal(weft_arange(0, length, 1, WEFT_I32), weft_scalar(at)), dtype));
}

static void replace_with_a_scalar_follows_all_four_axes(void **state) {
    (void)state;
    double keep[210], expected[210];
    for (int n = 0; n < 210; n++) {
        keep[n] = n % 3 == 0;
        expected[n] = n % 3 == 0 ? n : -1;
    }
    weft_array *i = test_counting(WEFT_F32, WEFT_DIMS(2, 3, 5, 7));
    assert_ok(weft_replace(i, test_array(WEFT_BOOL, weft_shape(i), keep, 210), weft_scalar(-1)));
    assert_elements(i, 0, expected, 210);
}

static void five_axes_hold_all_their_elements(void **state) {
    (void)state;
    assert_values(weft_sum(test_filled(1, WEFT_F32, WEFT_DIMS(2, 3, 4, 5, 6)), WEFT_ALL_AXES, false), 720);
}

/* With no other handle left, the sum could be written over its own operand. */
static void an_array_with_one_owner_gains_its_transpose(void **state) {
    (void)state;
    static double expected[128 * 128];
    for (int i = 0; i < 128; i++)
        for (int j = 0; j < 128; j++)
            expected[i * 128 + j] = 129 * (i + j);
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(128, 128));
    weft_scope scope = weft_scope_begin();
    assert_ok(weft_set(a, weft_add(a, weft_matrix_transpose(a))));
    weft_scope_end(scope);
    assert_elements(a, 0, expected, 128 * 128);
}

static void iamax_reads_a_stored_vector_of_every_type(void **state) {
    (void)state;
    for (weft_dtype dtype = WEFT_F16; dtype <= WEFT_C128; dtype++)
        assert_values(weft_iamax(impulse(100000, 70001, dtype)), 70001);
}

static void the_norm_of_one_vector_neither_overflows_nor_underflows(void **state) {
    (void)state;
    assert_close(weft_nrm2(VECTOR(WEFT_F32, 3e20, 4e20)), 1e-6, 5e20);
    assert_close(weft_nrm2(VECTOR(WEFT_F64, 3e-310, 4e-310)), 1e-13, 5e-310);
    assert_values(weft_nrm2(VECTOR(WEFT_F32, 0, -INFINITY)), INFINITY);
}

static void host_memory_on_the_stack_is_doubled_and_not_freed(void **state) {
    (void)state;
    if (strcmp(weft_device_backend(weft_current_device()), "cpu") != 0)
        skip(); /* backend/hardware.c lends the drivers their own kinds of buffer */
    float mine[] = {1, 2};
    weft_scope scope = weft_scope_begin();
    weft_array *a = weft_borrow(&(weft_loan){.size = sizeof(weft_loan), .handle = mine}, WEFT_F32, WEFT_DIMS(2));
    assert_ok(weft_assign(a, WEFT_WHOLE, weft_mul(a, weft_scalar(2))));
    weft_scope_end(scope);
    assert_ok(weft_trim(weft_current_device()));
    assert_true(mine[0] == 2 && mine[1] == 4);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(replace_with_a_scalar_follows_all_four_axes),
        SCOPED_TEST(five_axes_hold_all_their_elements),
        SCOPED_TEST(an_array_with_one_owner_gains_its_transpose),
        SCOPED_TEST(iamax_reads_a_stored_vector_of_every_type),
        SCOPED_TEST(the_norm_of_one_vector_neither_overflows_nor_underflows),
        SCOPED_TEST(host_memory_on_the_stack_is_doubled_and_not_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
