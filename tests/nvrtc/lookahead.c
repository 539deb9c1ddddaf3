/* The kernels of a new plan are compiled on other threads, and each of them once. */
#include "tests/nvrtc/rehearsal.h"
#include "tests/support/testing.h"

#include <dlfcn.h>

/* A stencil with its edges, which is a batch; a sum that is split; and the quotient by that sum. */
static void assert_three_kernels_give_their_result(void) {
    weft_array *u = weft_from_host((float[90000]){0}, WEFT_F32, WEFT_DIMS(300, 300));
    weft_array *above = weft_slice(u, WEFT_INDEX(WEFT_RANGE(0, -1)));
    assert_ok(weft_assign(u, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN)), weft_add(above, weft_scalar(1))));
    weft_array *shares = weft_div(u, weft_sum(u, WEFT_ALL_AXES, false));
    assert_ok(weft_eval(shares));
    assert_values(weft_slice(shares, WEFT_INDEX(WEFT_AT(7), WEFT_AT(7))), 1.0F / (299 * 300));
}

static void the_kernels_that_are_compiled_ahead_are_those_that_run(void **state) {
    (void)state;
    assert_three_kernels_give_their_result();
    assert_int_equal(test_stats().launches, 3);
    assert_int_equal(test_stats().compiles, 3);
    const rehearsal_state *rehearsal = dlsym(dlopen(REHEARSAL, RTLD_NOW | RTLD_NOLOAD), "rehearsal");
    assert_in_range(rehearsal->compiles_ahead, 1, 3);
    assert_three_kernels_give_their_result();
    assert_int_equal(test_stats().compiles, 3);
}

int main(void) {
    weft_device *device = weft_device_get(REHEARSAL, 0);
    if (!device || weft_set_default_device(device) != WEFT_OK) {
        printf("skipped: %s\n", weft_last_error());
        return 77;
    }
    const struct CMUnitTest tests[] = {SCOPED_TEST(the_kernels_that_are_compiled_ahead_are_those_that_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
