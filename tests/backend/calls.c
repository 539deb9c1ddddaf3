/* Scans, sorts and scatters against plain loops, at sizes on both sides of where the plugins change their method. */
#include "tests/support/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(list) (sizeof(list) / sizeof *(list))

typedef struct block {
    int64_t outer, length, inner;
} block;
#define DIMS_OF(shape) WEFT_DIMS((shape).outer, (shape).length, (shape).inner)
static size_t size_of(block shape) { return (size_t)(shape.outer * shape.length * shape.inner); }

static bool backend_is(const char *name) { return strcmp(weft_device_backend(weft_current_device()), name) == 0; }

/* OpenCL takes long to build each kernel, so it runs only the first `few` of a list of types. */
static size_t types_to_try(size_t few, size_t all) { return backend_is("opencl") ? few : all; }

static uint64_t random_bits(void) {
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

/* Whole numbers from `low` to `high`, whose sums are exact in any order. The caller frees them. */
static double *random_numbers(size_t count, int low, int high) {
    double *numbers = malloc(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = low + (int)(random_bits() % (uint64_t)(high - low + 1));
    return numbers;
}

/* The elements start one past the start of their buffer, so that nothing is aligned. */
static weft_array *unaligned(const void *data, weft_dtype dtype, block shape) {
    size_t bytes = weft_dtype_size(dtype), count = size_of(shape);
    char *padded = calloc(count + 1, bytes);
    memcpy(padded + bytes, data, count * bytes);
    weft_array *whole = weft_from_host(padded, dtype, WEFT_DIMS((int64_t)count + 1));
    free(padded);
    return weft_reshape(weft_slice(whole, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN))), DIMS_OF(shape));
}

/* The caller frees them. */
static char *bytes_of(const weft_array *array) {
    assert_ok(weft_eval(array));
    size_t bytes = (size_t)weft_size(array) * weft_dtype_size(weft_dtype_of(array));
    char *data = malloc(bytes);
    assert_ok(weft_to_host(array, data, bytes));
    return data;
}

static weft_array *array_of(const double *numbers, weft_dtype dtype, block shape) {
    char *data = bytes_of(test_array(dtype, DIMS_OF(shape), numbers, size_of(shape)));
    weft_array *array = unaligned(data, dtype, shape);
    free(data);
    return array;
}

/* Scans */

typedef weft_array *scan_function(const weft_array *array, int axis, weft_scan_form form);

static double combine(scan_function *scan, double a, double b) {
    if (scan == weft_cumulative_sum || scan == weft_cumulative_prod)
        return scan == weft_cumulative_sum ? a + b : a * b;
    return isnan(a) || isnan(b) ? NAN : scan == weft_cumulative_min ? fmin(a, b) : fmax(a, b);
}

/* Frees `numbers`. */
static void check_scan(scan_function *scan, double *numbers, weft_dtype dtype, block shape, double tolerance) {
    weft_scope scope = weft_scope_begin();
    weft_array *result = scan(array_of(numbers, dtype, shape), 1, WEFT_SCAN_INCLUSIVE);
    for (int64_t i = 0; i < (int64_t)size_of(shape); i++)
        if (i / shape.inner % shape.length > 0)
            numbers[i] = combine(scan, numbers[i - shape.inner], numbers[i]);
    assert_elements(result, tolerance, numbers, size_of(shape));
    free(numbers);
    weft_scope_end(scope);
}

static const block scan_shapes[] = {
    {1, 1, 1},      {1, 17, 1},   {5000, 2, 1}, {700, 15, 1},  {300, 47, 1},  {3, 1920, 1},  {3, 2304, 1},
    {2, 2305, 1},   {3, 3840, 1}, {2, 3841, 1}, {1, 15361, 1}, {1, 32768, 1}, {3, 32769, 1}, {40, 33000, 1},
    {1, 400001, 1}, {7, 32, 3},   {2, 33, 5},   {1, 70001, 2}, {3, 65, 1025}, {1, 3, 40000}, {600, 4100, 1}};

static void running_sums_match_a_loop(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(scan_shapes); i++) {
        check_scan(weft_cumulative_sum, random_numbers(size_of(scan_shapes[i]), -9, 9), WEFT_F32, scan_shapes[i], 0);
        check_scan(weft_cumulative_sum, random_numbers(size_of(scan_shapes[i]), -9, 99), WEFT_I64, scan_shapes[i], 0);
    }
}

static const block long_shapes[] = {{2, 70001, 1}, {1, 20001, 3}};

static void running_extremes_match_a_loop_and_keep_nan(void **state) {
    (void)state;
    const weft_dtype dtypes[] = {WEFT_F32, WEFT_F64, WEFT_I8, WEFT_U16, WEFT_I32, WEFT_U64, WEFT_BOOL};
    for (size_t t = 0; t < types_to_try(1, COUNT(dtypes)); t++)
        for (size_t i = 0; i < 2 * COUNT(long_shapes); i++) {
            size_t count = size_of(long_shapes[i / 2]);
            double *numbers = random_numbers(count, 0, 20);
            for (size_t at = 0; at < count; at++) {
                numbers[at] += floor(100.0 * (double)(i % 2 ? at : count - at) / (double)count);
                numbers[at] = dtypes[t] == WEFT_BOOL ? numbers[at] > 60 : numbers[at];
            }
            if (weft_dtype_kind(dtypes[t]) == WEFT_KIND_REAL)
                numbers[count / 3] = NAN;
            check_scan(i % 2 ? weft_cumulative_max : weft_cumulative_min, numbers, dtypes[t], long_shapes[i / 2], 0);
        }
}

/* The products of many stretches overflow or underflow, though no running product does. */
static void running_products_overflow_only_where_a_loop_does(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(long_shapes); i++) {
        size_t count = size_of(long_shapes[i]);
        double *numbers = random_numbers(count, 0, 1);
        for (size_t at = 0; at < count; at++) {
            int64_t row = (int64_t)at / long_shapes[i].inner % long_shapes[i].length;
            double swing = (row + 100) / 200 % 2 ? 0.5 : 2;
            numbers[at] = (numbers[at] != 0 ? 1 : -1) * (row < 9000 ? swing : row == 9000 ? 0 : 1024);
        }
        check_scan(weft_cumulative_prod, numbers, WEFT_F32, long_shapes[i], 0);
    }
}

static void running_sums_of_f32_stay_accurate(void **state) {
    (void)state;
    const block shapes[] = {{1, 4200000, 1}, {1, 1000000, 2}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        double *numbers = malloc(size_of(shapes[i]) * sizeof *numbers);
        for (size_t at = 0; at < size_of(shapes[i]); at++)
            numbers[at] = 0.1F;
        check_scan(weft_cumulative_sum, numbers, WEFT_F32, shapes[i], 4e-7);
    }
}

static void running_sums_keep_infinity_and_negative_zero(void **state) {
    (void)state;
    double *numbers = random_numbers(70001, 1, 9);
    numbers[100] = INFINITY;
    numbers[50000] = -INFINITY;
    check_scan(weft_cumulative_sum, numbers, WEFT_F32, (block){1, 70001, 1}, 0);
    numbers = test_read(weft_cumulative_sum(VECTOR(WEFT_F32, -0.0, -0.0, 0.0), 0, WEFT_SCAN_INCLUSIVE));
    assert_true(signbit(numbers[0]) && signbit(numbers[1]) && !signbit(numbers[2]));
    free(numbers);
}

/* The powers of i, and their sums, go round in fours. */
static void complex_values_are_scanned(void **state) {
    (void)state;
    enum { LENGTH = 40000 };
    weft_array *powers =
        weft_cumulative_prod(weft_full(weft_scalar_complex(0, 1), WEFT_C64, WEFT_DIMS(LENGTH)), 0, WEFT_SCAN_INCLUSIVE);
    float *products = (float *)bytes_of(powers);
    float *sums = (float *)bytes_of(weft_cumulative_sum(powers, 0, WEFT_SCAN_INCLUSIVE));
    const float product_cycle[] = {0, 1, -1, 0, 0, -1, 1, 0}, sum_cycle[] = {0, 1, -1, 1, -1, 0, 0, 0};
    for (int i = 0; i < 2 * LENGTH; i++)
        assert_true(products[i] == product_cycle[i % 8] && sums[i] == sum_cycle[i % 8]);
    free(products);
    free(sums);
}

/* Sorts */

static int fraction_bits(weft_dtype dtype) {
    return dtype == WEFT_F16 ? 10 : dtype == WEFT_BF16 ? 7 : dtype == WEFT_F32 ? 23 : 52;
}

static long double value_of(uint64_t bits, weft_dtype dtype) {
    uint64_t sign = (uint64_t)1 << (weft_dtype_size(dtype) * 8 - 1), size = bits & (sign - 1);
    if (weft_dtype_kind(dtype) != WEFT_KIND_REAL)
        return weft_dtype_kind(dtype) == WEFT_KIND_SIGNED && bits & sign ? (long double)size - sign : bits;
    /* Not the value, but in the same order. */
    uint64_t infinity = (sign - 1) >> fraction_bits(dtype) << fraction_bits(dtype);
    return size > infinity ? INFINITY : bits & sign ? -(long double)size : size;
}

typedef enum spread { ANY_BITS, FEW_VALUES, CLUSTERED, ALL_EQUAL, SPREADS } spread;

/* FEW_VALUES has both zeros and several NaNs. CLUSTERED keys agree in their top bits, but for a few. */
static uint64_t random_element(weft_dtype dtype, spread kind) {
    int width = (int)weft_dtype_size(dtype) * 8;
    uint64_t bits = random_bits() >> (64 - width), sign = (uint64_t)1 << (width - 1);
    if (dtype == WEFT_BOOL)
        return kind == ALL_EQUAL ? 1 : bits & 1;
    if (kind == FEW_VALUES)
        return (bits & 4 ? bits | (sign - 4) : bits & ~(sign - 4));
    if (kind == CLUSTERED && random_bits() % 1000 != 0)
        return sign / 2 + (bits >> (width / 2 - 2));
    return kind == ALL_EQUAL ? sign : bits;
}

typedef struct entry {
    long double value;
    int64_t position;
} entry;

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->value != b->value ? (a->value < b->value ? -1 : 1) : a->position < b->position ? -1 : 1;
}

static void check_sort(weft_dtype dtype, int64_t rows, int64_t length, spread kind, bool descending) {
    weft_scope scope = weft_scope_begin();
    size_t bytes = weft_dtype_size(dtype), count = (size_t)(rows * length);
    char *data = malloc(count * bytes);
    entry *entries = malloc(count * sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = random_element(dtype, kind);
        memcpy(data + i * bytes, &bits, bytes);
        entries[i] = (entry){descending ? -value_of(bits, dtype) : value_of(bits, dtype), (int64_t)i % length};
    }
    weft_array *array = weft_reshape(unaligned(data, dtype, (block){rows, length, 1}), WEFT_DIMS(rows, length));
    char *sorted = bytes_of(weft_sort(array, 1, descending));
    int64_t *order = (int64_t *)bytes_of(weft_argsort(array, 1, descending));
    for (size_t first = 0; first < count; first += (size_t)length) {
        qsort(entries + first, (size_t)length, sizeof *entries, compare_entries);
        for (size_t i = first; i < first + (size_t)length; i++)
            if (order[i] != entries[i].position ||
                memcmp(sorted + i * bytes, data + (first + (size_t)entries[i].position) * bytes, bytes) != 0)
                fail_msg("%s, %ld rows of %ld, spread %d, descending %d: element %zu is wrong", weft_dtype_name(dtype),
                         (long)rows, (long)length, kind, descending, i);
    }
    free(data);
    free(entries);
    free(sorted);
    free(order);
    weft_scope_end(scope);
}

static void sorts_are_stable_and_keep_bits_at_every_length(void **state) {
    (void)state;
    const int64_t shapes[][2] = {{3, 1},    {999, 2},  {500, 20}, {500, 21}, {70, 32},    {300, 33},   {9, 1000},
                                 {3, 2816}, {3, 2817}, {2, 3840}, {2, 3841}, {1, 131072}, {2, 131073}, {1, 400000}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (spread kind = 0; kind < SPREADS; kind++)
            check_sort(WEFT_F32, shapes[i][0], shapes[i][1], kind, (i + kind) % 2);
}

static void every_real_type_is_sorted(void **state) {
    (void)state;
    const weft_dtype dtypes[] = {WEFT_I64, WEFT_F16, WEFT_BOOL, WEFT_I8,  WEFT_I16,  WEFT_I32,
                                 WEFT_U8,  WEFT_U16, WEFT_U32,  WEFT_U64, WEFT_BF16, WEFT_F64};
    for (size_t t = 0; t < types_to_try(2, COUNT(dtypes)); t++)
        for (spread kind = 0; kind < ALL_EQUAL; kind++) {
            check_sort(dtypes[t], 40, 9, kind, kind % 2);
            check_sort(dtypes[t], 20, 300, kind, kind % 2 == 0);
            check_sort(dtypes[t], 1, 140000, kind, (t + kind) % 2);
        }
}

/* Scatters */

/* With one `target` every position is equal; with few, runs of equal positions cross many segments. */
static void check_scatter(weft_dtype dtype, block values_shape, int targets, bool adds) {
    weft_scope scope = weft_scope_begin();
    block shape = {values_shape.outer, targets + 1, values_shape.inner};
    double *wanted = random_numbers(size_of(shape), 0, 9), *values = random_numbers(size_of(values_shape), 0, 9);
    double *positions = random_numbers((size_t)values_shape.length, 1, targets);
    weft_array *result = (adds ? weft_scatter_add : weft_scatter)(
        array_of(wanted, dtype, shape),
        test_array(WEFT_I64, WEFT_DIMS(values_shape.length), positions, (size_t)values_shape.length),
        array_of(values, dtype, values_shape), 1);
    for (int64_t i = 0; i < (int64_t)size_of(values_shape); i++) {
        int64_t slab = i / shape.inner / values_shape.length, row = i / shape.inner % values_shape.length;
        double *target = wanted + (slab * shape.length + (int64_t)positions[row]) * shape.inner + i % shape.inner;
        *target = values[i] + (adds ? *target : 0);
    }
    assert_elements(result, 0, wanted, size_of(shape));
    free(wanted);
    free(values);
    free(positions);
    weft_scope_end(scope);
}

static void scatters_match_a_loop_however_positions_repeat(void **state) {
    (void)state;
    const block shapes[] = {{1, 1, 1},     {1, 16, 1},    {1, 17, 1},   {3, 257, 2},
                            {1, 32769, 1}, {2, 99999, 1}, {1, 9000, 5}, {2, 130, 1025}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (int adds = 0; adds < 2; adds++) {
            check_scatter(WEFT_F32, shapes[i], 1, adds);
            check_scatter(WEFT_F32, shapes[i], 3, adds);
            check_scatter(WEFT_I64, shapes[i], (int)shapes[i].length, adds);
        }
    check_scatter(WEFT_U8, (block){2, 50, 1}, 9, false);
    check_scatter(WEFT_I16, (block){2, 50, 1}, 9, false);
}

/* Sums by key are a scatter with ascending positions. Long runs of equal ones cross many segments. */
static void sums_of_runs_match_a_loop(void **state) {
    (void)state;
    const block shapes[] = {{1, 17, 1}, {3, 257, 2}, {2, 99999, 1}, {1, 9000, 5}, {2, 130, 1025}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (int64_t run = 1; run < 40 * shapes[i].length; run *= 40) {
            block shape = shapes[i], sums = {shape.outer, (shape.length - 1) / run + 1, shape.inner};
            double *values = random_numbers(size_of(shape), 0, 9), *wanted = calloc(size_of(sums), sizeof *wanted);
            double *keys = malloc((size_t)shape.length * sizeof *keys);
            for (int64_t at = 0; at < (int64_t)size_of(shape); at++) {
                int64_t slab = at / shape.inner / shape.length, row = at / shape.inner % shape.length, key = row / run;
                keys[row] = (double)key;
                wanted[(slab * sums.length + key) * shape.inner + at % shape.inner] += values[at];
            }
            weft_array *run_keys, *totals;
            assert_ok(weft_reduce_by_key(test_array(WEFT_I64, WEFT_DIMS(shape.length), keys, (size_t)shape.length),
                                         array_of(values, WEFT_F32, shape), 1, WEFT_COMBINE_SUM, &run_keys, &totals));
            assert_elements(totals, 0, wanted, size_of(sums));
            free(values);
            free(wanted);
            free(keys);
        }
}

static void a_long_scattered_sum_of_f32_stays_accurate(void **state) {
    (void)state;
    enum { LENGTH = 500000 };
    weft_array *sums = weft_scatter_add(VECTOR(WEFT_F32, 5, 0), weft_ones(WEFT_I64, WEFT_DIMS(LENGTH)),
                                        weft_full(weft_scalar(0.1), WEFT_F32, WEFT_DIMS(LENGTH)), 0);
    assert_close(sums, 4e-7, 5, LENGTH * (double)0.1F);
}

static void complex_values_are_scattered(void **state) {
    (void)state;
    weft_array *array = weft_full(weft_scalar_complex(1, 2), WEFT_C64, WEFT_DIMS(3));
    weft_array *positions = VECTOR(WEFT_I64, 2, 0, 2);
    weft_array *values = weft_make_complex(VECTOR(WEFT_F32, 10, 20, 30), VECTOR(WEFT_F32, 40, 50, 60));
    assert_values(weft_real(weft_scatter(array, positions, values, 0)), 20, 1, 30);
    assert_values(weft_imag(weft_scatter(array, positions, values, 0)), 50, 2, 60);
    assert_values(weft_real(weft_scatter_add(array, positions, values, 0)), 21, 1, 41);
    assert_values(weft_imag(weft_scatter_add(array, positions, values, 0)), 52, 2, 102);
}

/* On a queue of its own. Only the CPU plugin reads the number of threads; for the others this is one more run. */
static char *rounded_sums_with(const char *threads, const float *numbers, int64_t count) {
    assert_ok(weft_configure("cpu", "threads", threads));
    weft_device *shared = weft_current_device();
    weft_device *device = weft_device_open(weft_device_backend(shared), weft_device_index(shared));
    assert_ok(weft_configure("cpu", "threads", NULL));
    assert_non_null(device);
    weft_set_thread_device(device);
    weft_scope scope = weft_scope_begin();
    weft_array *values = weft_from_host(numbers, WEFT_F32, WEFT_DIMS(count));
    weft_array *wide = weft_astype(values, weft_default_dtype(device, WEFT_KIND_REAL));
    wide = weft_div(wide, weft_scalar(7));
    const weft_array *results[] = {
        weft_cumulative_sum(values, 0, WEFT_SCAN_INCLUSIVE), weft_cumulative_sum(wide, 0, WEFT_SCAN_INCLUSIVE),
        weft_scatter_add(wide, weft_astype(weft_abs(values), WEFT_I64), wide, 0), weft_sort(values, 0, false)};
    char *bytes = bytes_of(weft_concat(results, COUNT(results), 0));
    weft_scope_end(scope);
    weft_set_thread_device(NULL);
    weft_device_close(device);
    return bytes;
}

static void results_have_the_same_bits_on_any_number_of_threads(void **state) {
    (void)state;
    enum { LENGTH = 300000 };
    float *numbers = malloc(LENGTH * sizeof *numbers);
    for (int i = 0; i < LENGTH; i++)
        numbers[i] = (float)(int32_t)random_bits() / 1e9F;
    char *alone = rounded_sums_with("1", numbers, LENGTH), *together = rounded_sums_with("3", numbers, LENGTH);
    size_t bytes = weft_dtype_size(weft_default_dtype(weft_current_device(), WEFT_KIND_REAL));
    assert_true(memcmp(alone, together, 4 * bytes * LENGTH) == 0);
    free(numbers);
    free(alone);
    free(together);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(running_sums_match_a_loop),
        SCOPED_TEST(running_extremes_match_a_loop_and_keep_nan),
        SCOPED_TEST(running_products_overflow_only_where_a_loop_does),
        SCOPED_TEST(running_sums_of_f32_stay_accurate),
        SCOPED_TEST(running_sums_keep_infinity_and_negative_zero),
        SCOPED_TEST(complex_values_are_scanned),
        SCOPED_TEST(sorts_are_stable_and_keep_bits_at_every_length),
        SCOPED_TEST(every_real_type_is_sorted),
        SCOPED_TEST(scatters_match_a_loop_however_positions_repeat),
        SCOPED_TEST(sums_of_runs_match_a_loop),
        SCOPED_TEST(a_long_scattered_sum_of_f32_stays_accurate),
        SCOPED_TEST(complex_values_are_scattered),
        SCOPED_TEST(results_have_the_same_bits_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
