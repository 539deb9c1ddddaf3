/* Operands for tests that compare an operation with a loop on the host. */
#ifndef WEFT_TESTS_OPERANDS_H
#define WEFT_TESTS_OPERANDS_H

#include "tests/support/testing.h"

/* A stored array of 0, 1, 2 and so on, so that each element tells where it came from. */
weft_array *test_counting(weft_dtype dtype, weft_dims shape);

/* A stored array that counts through `period` whole numbers around 0, again and again. */
weft_array *test_whole_numbers(weft_dtype dtype, weft_dims shape, int period);

/* A stored array of one value. */
weft_array *test_filled(double value, weft_dtype dtype, weft_dims shape);

/* The same elements, evaluated and contiguous. */
weft_array *test_stored(weft_array *array);

/* Every element of `array` equals `value`, as the host sees it. */
#define assert_all(array, value) test_assert_all(array, value, __FILE__, __LINE__)
void test_assert_all(const weft_array *array, double value, const char *file, int line);

/* Ways to hold the same elements. */
typedef enum test_form {
    FORM_STORED,
    FORM_LAZY,
    FORM_OFFSET,
    FORM_STRIDED,
    FORM_REVERSED,
    FORM_PERMUTED,
    FORM_COUNT
} test_form;

/* The row-major `values` in a form. They are laid out on the host, and only viewed by the library. */
weft_array *test_in_form(test_form form, weft_dtype dtype, weft_dims shape, const double *values);

/* Fills `values` with reproducible whole numbers from 0 to limit - 1. */
void test_scramble(double *values, size_t count, unsigned limit);

/* How many launches evaluating `expression` takes, those made while it is built included. */
#define assert_launches(expression, count) \
    do { \
        uint64_t launches_before = test_stats().launches; \
        assert_ok(weft_eval(expression)); \
        assert_int_equal(test_stats().launches - launches_before, count); \
    } while (0)

/* Building and evaluating `expression` never holds `bytes` more than were held before. */
#define assert_peak_below(expression, bytes) \
    do { \
        assert_ok(weft_trim(weft_current_device())); \
        uint64_t bytes_before = test_stats().bytes_in_use; \
        assert_ok(weft_eval(expression)); \
        assert_in_range(test_stats().bytes_peak - bytes_before, 0, bytes); \
    } while (0)

/* The launches of a loop, and the bytes of all that was read from it. The caller frees `data` with test_free. */
typedef struct test_outcome {
    uint64_t launches;
    size_t bytes;
    char *data;
} test_outcome;

void test_record(test_outcome *result, const weft_array *array);

#endif
