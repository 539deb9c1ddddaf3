/* What the C tests share: cmocka, a scope around each test, and assertions about arrays and errors. */
#ifndef WEFT_TESTS_TESTING_H
#define WEFT_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <weft/weft.h>

/* An entry of a CMUnitTest list. The test runs inside a scope of its own. */
#define SCOPED_TEST(function) cmocka_unit_test_setup_teardown(function, test_scope_begin, test_scope_end)
int test_scope_begin(void **state);
int test_scope_end(void **state);

/* Exits with status 77, saying why, if the configured backend was not built or has no device here, or the
 * processor lacks the instructions that WEFT_CPU_SIMD names. */
void require_backend(void);

/* Opens a further queue on the configured device with one setting changed, and makes it this thread's device until the
 * test ends or opens another. Its pool and its counters start empty. */
weft_device *test_use_queue(const char *section, const char *key, const char *value);

/* For tests that take many kernels: PoCL needs a third of a second for each. */
bool compiling_is_slow(void);
void skip_where_compiling_is_slow(void);

/* ARRAY(WEFT_F32, WEFT_DIMS(2, 2), 1, 2, 3, 4) is a stored array, converted on the host. Not for 16-bit floats or
 * complex types. VECTOR(WEFT_I32, 1, 2, 3) is one of rank 1. */
#define NUMBERS(...) (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)
#define ARRAY(dtype, shape, ...) test_array(dtype, shape, NUMBERS(__VA_ARGS__))
#define VECTOR(dtype, ...) ARRAY(dtype, WEFT_DIMS(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), __VA_ARGS__)
weft_array *test_array(weft_dtype dtype, weft_dims shape, const double *values, size_t count);

/* The elements of an array of those types, converted on the host. The caller frees them. Fails the test on an error. */
double *test_read(const weft_array *array);

/* The array's elements equal the list exactly, or within a relative tolerance. NaN equals NaN. */
#define assert_values(array, ...) assert_close(array, 0, __VA_ARGS__)
#define assert_close(array, tolerance, ...) \
    test_assert_close(array, tolerance, NUMBERS(__VA_ARGS__), __FILE__, __LINE__)
#define assert_elements(array, tolerance, values, count) \
    test_assert_close(array, tolerance, values, count, __FILE__, __LINE__)
void test_assert_close(const weft_array *array, double tolerance, const double *values, size_t count, const char *file,
                       int line);

#define assert_shape(array, shape) test_assert_shape(array, shape, __FILE__, __LINE__)
void test_assert_shape(const weft_array *array, weft_dims shape, const char *file, int line);

#define assert_ok(status) test_assert_ok(status, __FILE__, __LINE__)
void test_assert_ok(weft_status status, const char *file, int line);

/* `failed` is true, and the last error has this code and contains this text. */
#define assert_error(failed, code, text) test_assert_error(failed, code, text, __FILE__, __LINE__)
void test_assert_error(bool failed, weft_status code, const char *text, const char *file, int line);

/* The current device's counters. */
weft_stats test_stats(void);

#endif
