/* Scatters with positions in any order against plain loops, in shapes on both sides of where the plugins change their
 * method: few bins, bins that fill a group's shared memory or exceed it, and far more bins than values. */
#include "tests/support/drivers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define COUNT(list) (sizeof(list) / sizeof *(list))

/* Values of (outer, count, inner) go into (outer, length, inner), at `distinct` positions that are spread over it. */
typedef struct problem {
    int64_t outer, count, inner, length, distinct;
} problem;
#define VALUES_OF(p) WEFT_DIMS((p).outer, (p).count, (p).inner)
#define TARGET_OF(p) WEFT_DIMS((p).outer, (p).length, (p).inner)

static const problem problems[] = {
    {1, 1, 1, 1, 1},         {1, 70001, 1, 5, 3},      {1, 140001, 1, 4097, 4000}, {1, 70001, 1, 300007, 300007},
    {1, 20011, 1, 30011, 7}, {1, 3001, 1, 400009, 40}, {3, 1031, 5, 17, 16},       {2, 9001, 2, 5003, 5003},
    {2, 301, 3, 20011, 5},   {1, 40, 4099, 3, 2},      {1, 2003, 67, 300, 300},    {700, 50, 1, 9, 9}};

static uint64_t random_bits(void) {
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

static int64_t *random_positions(problem p) {
    int64_t *positions = malloc((size_t)p.count * sizeof *positions);
    for (int64_t i = 0; i < p.count; i++)
        positions[i] = p.length - 1 - (int64_t)(random_bits() % (uint64_t)p.distinct) * (p.length / p.distinct);
    return positions;
}

/* The element of the target that value i goes to. */
static int64_t bin_of(problem p, const int64_t *positions, int64_t i) {
    return (i / p.inner / p.count * p.length + positions[i / p.inner % p.count]) * p.inner + i % p.inner;
}

/* Scatters data of the host along axis 1. The values start one past the start of their buffer, so `values` has one
 * element more at its front. The caller frees the result. */
static void *scattered(problem p, weft_dtype dtype, const void *target, const int64_t *positions, const void *values,
                       bool adds) {
    weft_scope scope = weft_scope_begin();
    const weft_array *padded = weft_from_host(values, dtype, WEFT_DIMS(p.outer * p.count * p.inner + 1));
    const weft_array *result = (adds ? weft_scatter_add : weft_scatter)(
        weft_from_host(target, dtype, TARGET_OF(p)), weft_from_host(positions, WEFT_I64, WEFT_DIMS(p.count)),
        weft_reshape(weft_slice(padded, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN))), VALUES_OF(p)), 1);
    size_t bytes = (size_t)(p.outer * p.length * p.inner) * weft_dtype_size(dtype);
    void *data = malloc(bytes);
    assert_ok(weft_to_host(result, data, bytes));
    weft_scope_end(scope);
    return data;
}

static bool device_has(weft_dtype dtype) {
    return (dtype != WEFT_F64 && dtype != WEFT_C128) ||
           weft_default_dtype(weft_current_device(), WEFT_KIND_REAL) == WEFT_F64;
}

/* Assignments, and sums of integers */

static unsigned char *random_elements(weft_dtype dtype, int64_t count) {
    size_t bytes = (size_t)count * weft_dtype_size(dtype);
    unsigned char *data = calloc(bytes, 1);
    for (size_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)(dtype == WEFT_BOOL ? random_bits() % 8 == 0 : random_bits());
    return data;
}

static void check_bits(problem p, weft_dtype dtype, bool adds) {
    int64_t bytes = (int64_t)weft_dtype_size(dtype), items = p.outer * p.count * p.inner;
    int64_t bins = p.outer * p.length * p.inner, *positions = random_positions(p);
    unsigned char *wanted = random_elements(dtype, bins), *values = random_elements(dtype, items + 1);
    unsigned char *got = scattered(p, dtype, wanted, positions, values, adds);
    for (int64_t i = 0; i < items; i++) {
        unsigned char *to = wanted + bin_of(p, positions, i) * bytes, *from = values + (i + 1) * bytes;
        for (unsigned byte = 0, carry = 0; byte < bytes; byte++, carry >>= 8) {
            carry += to[byte] + from[byte];
            to[byte] = !adds ? from[byte] : dtype == WEFT_BOOL ? carry != 0 : (unsigned char)carry;
        }
    }
    if (memcmp(got, wanted, (size_t)(bins * bytes)) != 0)
        fail_msg("%s: %ld rows into %ld are wrong", weft_dtype_name(dtype), (long)p.count, (long)p.length);
    free(positions);
    free(wanted);
    free(values);
    free(got);
}

static void the_last_of_equal_positions_wins_bit_for_bit(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(problems); i++)
        check_bits(problems[i], WEFT_F32, false);
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++)
        for (int i = 6; i < 8 && device_has(dtype); i++)
            check_bits(problems[i], dtype, false);
}

static void sums_of_integers_wrap_exactly(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(problems); i++) {
        check_bits(problems[i], WEFT_I64, true);
        check_bits(problems[i], WEFT_I8, true);
    }
    for (weft_dtype dtype = WEFT_BOOL; dtype <= WEFT_U64; dtype++)
        for (int i = 6; i < 8; i++)
            check_bits(problems[i], dtype, true);
}

/* Sums of reals */

static long double real_at(const void *data, bool is_wide, int64_t i) {
    return is_wide ? ((const double *)data)[i] : ((const float *)data)[i];
}

/* Each bin has a magnitude of its own, from the subnormals to near the largest number, and its terms span 2^40. */
static void draw_real(void *data, bool is_wide, int64_t i, int64_t bin) {
    int least = is_wide ? -1050 : -140, most = is_wide ? 1000 : 100;
    int exponent = least + (int)(bin * 37 % (most - least)) - (int)(random_bits() % 40);
    double value = ldexp((double)(int64_t)random_bits(), exponent - 63);
    value = bin % 3 == 0 ? value : bin % 3 == 1 ? fabs(value) : -fabs(value);
    if (is_wide)
        ((double *)data)[i] = value;
    else
        ((float *)data)[i] = (float)value;
}

static void check_reals(problem p, weft_dtype dtype) {
    bool is_wide = dtype == WEFT_F64 || dtype == WEFT_C128;
    int64_t parts = dtype == WEFT_C64 || dtype == WEFT_C128 ? 2 : 1, *positions = random_positions(p);
    problem reals = {p.outer, p.count, p.inner * parts, p.length, p.distinct};
    int64_t items = p.outer * p.count * reals.inner, bins = p.outer * p.length * reals.inner;
    void *target = calloc((size_t)bins, sizeof(double)), *values = calloc((size_t)(items + parts), sizeof(double));
    long double *sums = calloc((size_t)bins, sizeof *sums), *sizes = calloc((size_t)bins, sizeof *sizes);
    for (int64_t bin = 0; bin < bins; bin++) {
        draw_real(target, is_wide, bin, bin);
        sums[bin] = real_at(target, is_wide, bin);
        sizes[bin] = fabsl(sums[bin]);
    }
    for (int64_t i = 0; i < items; i++) {
        int64_t bin = bin_of(reals, positions, i);
        draw_real(values, is_wide, i + parts, bin);
        sums[bin] += real_at(values, is_wide, i + parts);
        sizes[bin] += fabsl(real_at(values, is_wide, i + parts));
    }
    void *got = scattered(p, dtype, target, positions, values, true);
    for (int64_t bin = 0; bin < bins; bin++)
        if (!(fabsl(real_at(got, is_wide, bin) - sums[bin]) <= sizes[bin] * (is_wide ? 1e-13L : 1e-6L)))
            fail_msg("%s, %ld rows into %ld: bin %ld is %Lg, not %Lg", weft_dtype_name(dtype), (long)p.count,
                     (long)p.length, (long)bin, real_at(got, is_wide, bin), sums[bin]);
    free(positions);
    free(target);
    free(values);
    free(sums);
    free(sizes);
    free(got);
}

static void each_bin_is_as_accurate_as_its_own_sum(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(problems); i++)
        for (weft_dtype dtype = WEFT_F32; dtype <= WEFT_C128; dtype++)
            if (device_has(dtype))
                check_reals(problems[i], dtype);
}

/* In f32, or on a scale of 64 bits for all the terms, each small one would be lost. */
static void many_small_terms_count_beside_a_large_one(void **state) {
    (void)state;
    enum { TERMS = 1 << 23 };
    weft_array *sums =
        weft_scatter_add(VECTOR(WEFT_F32, 1, 0), weft_zeros(WEFT_I64, WEFT_DIMS(TERMS)), weft_scalar(0x1.8p-42), 0);
    assert_close(sums, 2e-7, 1 + TERMS * 0x1.8p-42, 0);
    weft_array *sparse = weft_scatter_add(weft_ones(WEFT_F32, WEFT_DIMS(9000)), weft_zeros(WEFT_I64, WEFT_DIMS(1024)),
                                          weft_scalar(0x1p-25), 0);
    assert_close(weft_slice(sparse, WEFT_INDEX(WEFT_RANGE(0, 2))), 2e-7, 1 + 0x1p-15, 1);
}

/* Each row has what a bin holds, two terms and their sum. `padding` more terms of -0 go into a further bin. */
static void check_special_values(weft_dtype dtype, int64_t length, int64_t padding) {
    bool is_wide = dtype == WEFT_F64;
    double most = is_wide ? DBL_MAX : FLT_MAX, least = is_wide ? DBL_TRUE_MIN : FLT_TRUE_MIN;
    double normal = is_wide ? DBL_MIN : FLT_MIN, ulp = is_wide ? DBL_EPSILON : FLT_EPSILON;
    const double rows[][4] = {{1, INFINITY, 2, INFINITY},
                              {1, 2, 3, 6},
                              {1, -INFINITY, -INFINITY, -INFINITY},
                              {1, INFINITY, -INFINITY, NAN},
                              {INFINITY, 1, -INFINITY, NAN},
                              {-INFINITY, 1, most, -INFINITY},
                              {1, NAN, INFINITY, NAN},
                              {NAN, 1, 2, NAN},
                              {0, most, most, INFINITY},
                              {-most, -most, 0, -INFINITY},
                              {0, most / 2, most / 2, most},
                              {least, least, 3 * least, 5 * least},
                              {normal, -least, 0, normal - least},
                              {1, ulp / 2, 0, 1},
                              {1 + ulp, ulp / 2, 0, 1 + 2 * ulp},
                              {2 - ulp, ulp / 2, 0, 2},
                              {1 + ulp, -1, 0, ulp},
                              {-0.0, -0.0, -0.0, -0.0},
                              {-0.0, -0.0, 0, 0},
                              {-0.0, 5, -5, 0},
                              {-5, 2, 3, 0}};
    int64_t used = COUNT(rows), count = 2 * used + padding;
    double *target = malloc((size_t)length * sizeof *target), *values = malloc((size_t)count * sizeof *values);
    double *positions = malloc((size_t)count * sizeof *positions);
    for (int64_t bin = 0; bin < length; bin++)
        target[bin] = bin < used ? rows[bin][0] : -0.0;
    for (int64_t i = 0; i < count; i++) {
        positions[i] = (double)(i < 2 * used ? i % used : used);
        values[i] = i < 2 * used ? rows[i % used][1 + i / used] : -0.0;
    }
    double *got = test_read(weft_scatter_add(test_array(dtype, WEFT_DIMS(length), target, (size_t)length),
                                             test_array(WEFT_I64, WEFT_DIMS(count), positions, (size_t)count),
                                             test_array(dtype, WEFT_DIMS(count), values, (size_t)count), 0));
    for (int64_t bin = 0; bin < length; bin++) {
        double wanted = bin < used ? rows[bin][3] : -0.0;
        if (isnan(wanted) ? !isnan(got[bin]) : got[bin] != wanted || !signbit(got[bin]) != !signbit(wanted))
            fail_msg("%s: bin %ld of %ld is %a, not %a", weft_dtype_name(dtype), (long)bin, (long)length, got[bin],
                     wanted);
    }
    free(target);
    free(values);
    free(positions);
    free(got);
}

static void special_values_stay_in_their_own_bins(void **state) {
    (void)state;
    const int64_t shapes[][2] = {{30, 0}, {30, 70000}, {9000, 0}, {9000, 100}, {9000, 9000}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (weft_dtype dtype = WEFT_F32; dtype <= WEFT_F64 && device_has(dtype); dtype++)
            check_special_values(dtype, shapes[i][0], shapes[i][1]);
}

/* Only the CPU plugin reads the number of threads; for the others each is one more run. */
static void sums_have_the_same_bits_on_any_number_of_threads(void **state) {
    (void)state;
    const problem shapes[] = {{1, 200003, 1, 100, 100}, {1, 200003, 1, 300007, 9001}, {1, 2003, 67, 300, 300}};
    weft_dtype dtype = weft_default_dtype(weft_current_device(), WEFT_KIND_REAL);
    for (size_t i = 0; i < COUNT(shapes); i++) {
        problem p = shapes[i];
        int64_t items = p.count * p.inner, bins = p.length * p.inner, *positions = random_positions(p);
        void *target = calloc((size_t)bins, sizeof(double)), *values = calloc((size_t)items + 1, sizeof(double));
        for (int64_t item = 0; item <= items; item++)
            draw_real(values, dtype == WEFT_F64, item, 3);
        test_use_queue("cpu", "threads", "1");
        void *alone = scattered(p, dtype, target, positions, values, true);
        test_use_queue("cpu", "threads", "5");
        void *together = scattered(p, dtype, target, positions, values, true);
        assert_true(memcmp(alone, together, (size_t)bins * weft_dtype_size(dtype)) == 0);
        free(positions);
        free(target);
        free(values);
        free(alone);
        free(together);
    }
}

/* Costs */

static void few_values_need_no_memory_that_follows_the_target(void **state) {
    (void)state;
    enum { LENGTH = 1 << 22, SLACK = 1 << 20 };
    test_use_queue("cpu", "threads", "2");
    weft_array *target = test_filled(1, WEFT_F32, WEFT_DIMS(LENGTH)),
               *positions = test_filled(7, WEFT_I64, WEFT_DIMS(99));
    assert_peak_below(weft_scatter_add(target, positions, weft_scalar(1), 0), LENGTH * sizeof(float) + SLACK);
    assert_peak_below(weft_scatter(target, positions, weft_scalar(2), 0), LENGTH * sizeof(float) + SLACK);
}

/* The positions are stored once, as 8 bytes each. A sort would need them again, and their order. */
static void many_values_for_few_bins_are_not_sorted(void **state) {
    (void)state;
    enum { TERMS = 1 << 20 };
    test_use_queue("cpu", "threads", "2");
    weft_array *target = test_filled(1, WEFT_F32, WEFT_DIMS(4096)),
               *values = test_filled(1, WEFT_F32, WEFT_DIMS(TERMS));
    weft_array *positions = test_filled(7, WEFT_I32, WEFT_DIMS(TERMS));
    assert_peak_below(weft_scatter_add(target, positions, values, 0), (uint64_t)12 * TERMS);
    assert_peak_below(weft_scatter(target, positions, values, 0), (uint64_t)12 * TERMS);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(the_last_of_equal_positions_wins_bit_for_bit),
        SCOPED_TEST(sums_of_integers_wrap_exactly),
        SCOPED_TEST(each_bin_is_as_accurate_as_its_own_sum),
        SCOPED_TEST(many_small_terms_count_beside_a_large_one),
        SCOPED_TEST(special_values_stay_in_their_own_bins),
        SCOPED_TEST(sums_have_the_same_bits_on_any_number_of_threads),
        SCOPED_TEST(few_values_need_no_memory_that_follows_the_target),
        SCOPED_TEST(many_values_for_few_bins_are_not_sorted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
