/* Arguments at the ends of a function's range, on which some vendor's library is wrong. */
#include "tests/support/testing.h"

static void gamma_keeps_its_sign_and_digits_as_it_underflows(void **state) {
    (void)state;
    assert_values(weft_signbit(weft_gamma(VECTOR(WEFT_F32, -159426.109, -159427.109, -44.5, -45.5))), 1, 0, 1, 0);
    if (weft_device_describe(weft_current_device())->features & WEFT_FEATURE_F64)
        assert_close(weft_gamma(VECTOR(WEFT_F64, -172.00595140613413)), 5e-14, -7.6346138234000395e-310);
}

static void lgamma_is_finite_as_far_as_it_fits(void **state) {
    (void)state;
    assert_close(weft_lgamma(VECTOR(WEFT_F32, 4.04999155e36)), 2e-6, 3.37330998e+38);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(gamma_keeps_its_sign_and_digits_as_it_underflows),
        SCOPED_TEST(lgamma_is_finite_as_far_as_it_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
