/* Arrays whose values follow from their positions. */
#include "tests/support/operands.h"

#include <float.h>
#include <math.h>

static double largest_real(void) {
    return weft_default_dtype(weft_current_device(), WEFT_KIND_REAL) == WEFT_F64 ? DBL_MAX : FLT_MAX;
}

static void arange_stops_short_of_its_end(void **state) {
    (void)state;
    assert_values(weft_arange(2, 11, 3, WEFT_AUTO), 2, 5, 8);
    assert_values(weft_arange(2, -3, -2, WEFT_AUTO), 2, 0, -2);
    assert_values(weft_arange(253, 256, 1, WEFT_U8), 253, 254, 255);
    assert_int_equal(weft_dtype_of(weft_arange(0, 1, 1, WEFT_AUTO)), WEFT_I64);
    assert_shape(weft_arange(3, 3, 1, WEFT_AUTO), WEFT_DIMS(0));
    assert_shape(weft_arange(300, 500, -1, WEFT_U8), WEFT_DIMS(0));
    assert_values(weft_arange_real(1, 2.1, 0.5, WEFT_AUTO), 1, 1.5, 2);
    assert_values(weft_arange_real(1, 2, INFINITY, WEFT_AUTO), 1);
    assert_shape(weft_arange_real(1, 2, -1, WEFT_AUTO), WEFT_DIMS(0));
}

static void arange_spans_its_whole_type(void **state) {
    (void)state;
    int64_t got[3];
    assert_ok(weft_to_host(weft_arange(INT64_MIN, INT64_MAX, INT64_MAX, WEFT_AUTO), got, sizeof got));
    assert_memory_equal(got, ((int64_t[]){INT64_MIN, -1, INT64_MAX - 1}), sizeof got);
    double most = largest_real();
    assert_close(weft_arange_real(-most, most, 0.75 * most, WEFT_AUTO), 1e-6, -most, -0.25 * most, 0.5 * most);
}

static void linspace_hits_both_ends(void **state) {
    (void)state;
    assert_values(weft_linspace(weft_scalar(0), weft_scalar(1), 5, true, WEFT_AUTO), 0, 0.25, 0.5, 0.75, 1);
    assert_values(weft_linspace(weft_scalar(0), weft_scalar(1), 4, false, WEFT_AUTO), 0, 0.25, 0.5, 0.75);
    assert_values(weft_linspace(weft_scalar(3), weft_scalar(9), 1, true, WEFT_AUTO), 3);
    assert_shape(weft_linspace(weft_scalar(3), weft_scalar(9), 0, true, WEFT_AUTO), WEFT_DIMS(0));
    assert_values(weft_linspace(weft_scalar(0x1p100), weft_scalar(1), 2, true, WEFT_AUTO), 0x1p100, 1);
    double most = largest_real();
    assert_values(weft_linspace(weft_scalar(-most), weft_scalar(most), 3, true, WEFT_AUTO), -most, 0, most);
    assert_values(weft_linspace(weft_scalar(-1), weft_scalar(1), 5, true, WEFT_I32), -1, -1, 0, 0, 1);
    float parts[6];
    assert_ok(weft_to_host(weft_linspace(weft_scalar(1), weft_scalar_complex(3, -4), 3, true, WEFT_C64), parts,
                           sizeof parts));
    assert_memory_equal(parts, ((float[]){1, 0, 2, -2, 3, -4}), sizeof parts);
}

static void eye_fills_one_diagonal(void **state) {
    (void)state;
    assert_values(weft_eye(2, 3, 1, WEFT_F32), 0, 1, 0, 0, 0, 1);
    assert_values(weft_eye(3, 2, -1, WEFT_F32), 0, 0, 1, 0, 0, 1);
    assert_values(weft_eye(2, 2, INT64_MIN, WEFT_F32), 0, 0, 0, 0);
    assert_shape(weft_eye(0, 4, 0, WEFT_AUTO), WEFT_DIMS(0, 4));
}

static void bad_ranges_are_named(void **state) {
    (void)state;
    assert_error(!weft_arange(0, 5, 0, WEFT_AUTO), WEFT_ERROR_ARGUMENT, "arange: the step is 0");
    assert_error(!weft_arange(0, 257, 1, WEFT_U8), WEFT_ERROR_OVERFLOW, "256");
    assert_error(!weft_arange(INT64_MIN, INT64_MAX, 1, WEFT_AUTO), WEFT_ERROR_LIMIT, "18446744073709551615");
    assert_error(!weft_arange_real(0, NAN, 1, WEFT_AUTO), WEFT_ERROR_ARGUMENT, "nan");
    assert_error(!weft_arange_real(0, INFINITY, 1, WEFT_AUTO), WEFT_ERROR_LIMIT, "inf");
    assert_error(!weft_linspace(weft_scalar(0), weft_scalar(1), -1, true, WEFT_AUTO), WEFT_ERROR_ARGUMENT, "-1");
    assert_error(!weft_linspace(weft_scalar(0), weft_scalar_complex(0, 1), 2, true, WEFT_F32), WEFT_ERROR_TYPE,
                 "linspace");
    assert_error(!weft_eye(-1, 2, 0, WEFT_AUTO), WEFT_ERROR_SHAPE, "eye");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(arange_stops_short_of_its_end), SCOPED_TEST(arange_spans_its_whole_type),
        SCOPED_TEST(linspace_hits_both_ends),       SCOPED_TEST(eye_fills_one_diagonal),
        SCOPED_TEST(bad_ranges_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
