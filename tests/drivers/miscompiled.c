/* Work that some driver's compiler has got wrong, and the Fourier kernels that take over where a library fails. */
#include "tests/support/drivers.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

enum { COUNT = 5000 };

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void a_row_of_several_tiles_is_sorted(void **state) {
    (void)state;
    static double values[COUNT];
    test_scramble(values, COUNT, 100000);
    weft_array *x = test_array(WEFT_F32, WEFT_DIMS(COUNT), values, COUNT);
    qsort(values, COUNT, sizeof *values, ascending);
    assert_elements(weft_sort(x, 0, false), 0, values, COUNT);
}

static void a_scatter_adds_every_value(void **state) {
    (void)state;
    enum { BINS = 97 };
    static double places[COUNT], values[COUNT], sums[BINS];
    test_scramble(places, COUNT, BINS);
    for (int i = 0; i < COUNT; i++)
        sums[(int)places[i]] += values[i] = i % 11;
    weft_array *indices = test_array(WEFT_I64, WEFT_DIMS(COUNT), places, COUNT);
    weft_array *added = test_array(WEFT_F32, WEFT_DIMS(COUNT), values, COUNT);
    assert_elements(weft_scatter_add(weft_zeros(WEFT_F32, WEFT_DIMS(BINS)), indices, added, 0), 0, sums, BINS);
}

/* Transforms axis 1 of `shape` in `x`, by the definition. */
static void transform_on_host(double complex *x, const int64_t shape[3], bool inverse) {
    int64_t length = shape[1], inner = shape[2];
    double complex *line = malloc((size_t)length * sizeof *line);
    for (int64_t number = 0; number < shape[0] * inner; number++) {
        double complex *first = x + number / inner * length * inner + number % inner;
        for (int64_t j = 0; j < length; j++)
            line[j] = first[j * inner];
        for (int64_t k = 0; k < length; k++) {
            first[k * inner] = 0;
            for (int64_t j = 0; j < length; j++)
                first[k * inner] += line[j] * cexp((inverse ? 2 : -2) * M_PI * I * (double)(j * k % length) / length);
        }
    }
    free(line);
}

/* Transforms axes 1 and 2 of an array (outer, rows, columns, inner), with no scaling. */
static void assert_transforms(weft_dtype dtype, int64_t outer, int64_t rows, int64_t columns, int64_t inner,
                              bool inverse) {
    size_t size = (size_t)(outer * rows * columns * inner);
    double complex *wanted = malloc(size * sizeof *wanted), *got = malloc(size * sizeof *got);
    test_scramble((double *)wanted, 2 * size, 1000);
    weft_array *x = weft_astype(weft_from_host(wanted, WEFT_C128, WEFT_DIMS(outer, rows, columns, inner)), dtype);
    weft_array *y = inverse ? weft_ifftn(x, WEFT_NO_DIMS, WEFT_DIMS(1, 2), WEFT_FFT_FORWARD)
                            : weft_fftn(x, WEFT_NO_DIMS, WEFT_DIMS(1, 2), WEFT_FFT_BACKWARD);
    assert_ok(weft_to_host(weft_astype(y, WEFT_C128), got, size * sizeof *got));
    transform_on_host(wanted, (int64_t[]){outer, rows, columns * inner}, inverse);
    transform_on_host(wanted, (int64_t[]){outer * rows, columns, inner}, inverse);
    double error = 0, power = 0;
    for (size_t i = 0; i < size; i++) {
        error += pow(cabs(got[i] - wanted[i]), 2);
        power += pow(cabs(wanted[i]), 2);
    }
    free(wanted);
    free(got);
    if (!(sqrt(error / power) < (dtype == WEFT_C64 ? 1e-6 : 1e-14)))
        fail_msg("%d x %d points are off by %g", (int)rows, (int)columns, sqrt(error / power));
}

static void a_transform_of_17_points_is_right(void **state) {
    (void)state;
    assert_transforms(WEFT_C128, 1, 1, 17, 1, false);
    assert_transforms(WEFT_C128, 1, 1, 17, 1, false); /* with the plan known */
}

static void transforms_are_right_without_a_library(void **state) {
    (void)state;
    test_use_queue(backend_is("cuda") ? "cuda" : "opencl", backend_is("cuda") ? "cufft" : "vkfft", "off");
    for (int64_t length = 2; length <= 50; length++)
        assert_transforms(WEFT_C128, 2, 1, length, 3, length % 3 == 0);
    assert_transforms(WEFT_C128, 1, 1, 1680, 1, true);
    assert_transforms(WEFT_C128, 2, 13, 64, 2, false);
    assert_transforms(WEFT_C128, 2, 12, 11, 1, true);
    assert_transforms(WEFT_C64, 1, 1, 1009, 1, false);
}

/* Runs a kernel of one group, whose only argument is `array`. */
static weft_array *after_kernel(const char *text, uint32_t threads, weft_array *array) {
    weft_kernel_source source = {sizeof source, WEFT_LANGUAGE_PORTABLE, text, "run", NULL};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    assert_ok(kernel ? WEFT_OK : weft_last_status());
    assert_ok(weft_kernel_launch(kernel, &(weft_geometry){sizeof(weft_geometry), 1, {1}, {threads}},
                                 &(weft_argument){WEFT_ARGUMENT_OUTPUT, array, NULL, 0}, 1));
    weft_kernel_release(kernel);
    return array;
}

static void a_value_keeps_a_sign_that_it_takes_from_itself(void **state) {
    (void)state;
    weft_array *x = weft_astype(VECTOR(WEFT_F32, -3, 2, -0.5), WEFT_F16);
    assert_ok(weft_eval(x));
    assert_values(weft_astype(weft_mul(weft_copysign(x, x), weft_scalar(2)), WEFT_F32), -6, 4, -1);
}

static void a_callers_kernel_keeps_a_negation_inside_two_minima(void **state) {
    (void)state;
    static const char text[] =
        "KERNEL run(GLOBAL i32 *a) { i64 i = GLOBAL_ID(0); a[i] = min(min(-a[i], a[i + 2]), a[i + 4]); }";
    for (int round = 0; round < 2; round++) /* the second comes from the disk cache */
        assert_values(after_kernel(text, 2, VECTOR(WEFT_I32, 3, -9, 1, 7, 2, 8)), -3, 7, 1, 7, 2, 8);
}

static void a_callers_kernel_keeps_what_it_read_before_a_barrier(void **state) {
    (void)state;
    static const char text[] = "KERNEL run(GLOBAL i32 *a) { SHARED i32 tile[8]; u32 i = LOCAL_ID(0);"
                               "tile[i] = a[i]; BARRIER(); i32 read = tile[7 - i]; BARRIER();"
                               "tile[i] = 10 * i; BARRIER(); a[i] = read + tile[i ^ 1]; }";
    assert_values(after_kernel(text, 8, VECTOR(WEFT_I32, 1, 2, 3, 4, 5, 6, 7, 8)), 18, 7, 36, 25, 54, 43, 72, 61);
}

/* An argument is a pattern for the tests to run. */
int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_row_of_several_tiles_is_sorted),
        SCOPED_TEST(a_scatter_adds_every_value),
        SCOPED_TEST(a_transform_of_17_points_is_right),
        SCOPED_TEST(a_value_keeps_a_sign_that_it_takes_from_itself),
        SCOPED_TEST(a_callers_kernel_keeps_a_negation_inside_two_minima),
        SCOPED_TEST(a_callers_kernel_keeps_what_it_read_before_a_barrier),
        SCOPED_TEST(transforms_are_right_without_a_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
