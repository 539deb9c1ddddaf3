/* A stand-in for the runtime: a host table, one queue of the plugin under test, and arrays with a copy on the host. */
#ifndef WEFT_TESTS_EXTENSIONS_HARNESS_H
#define WEFT_TESTS_EXTENSIONS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <weft/plugin.h>

#define COUNT_OF(list) (sizeof(list) / sizeof *(list))

extern const weft_plugin *plugin;
extern weft_queue *queue;
extern int compiles;       /* how many kernels the plugin has built */
extern bool lacks_scratch; /* makes the host's `scratch` fail */

/* Fails the test with the plugin's message. */
void assert_done(weft_status status);

/* An f32 or f64 array. A test writes what the device should come to hold into `expected`. */
typedef struct array {
    weft_buffer *buffer;
    weft_dtype dtype;
    int64_t length;
    double *expected;
} array;

/* Filled with whole numbers from -8 to 7 that follow no pattern. It lasts until the test ends. */
array make_array(weft_dtype dtype, int64_t length);

/* Every element is as expected, within a relative tolerance. */
void assert_array(const array *values, double tolerance);

static inline weft_operand operand_in(const array *values, int64_t offset, const int64_t *strides) {
    static const weft_seam no_seams[1];
    return (weft_operand){values->buffer, offset, strides, values->length, 0, no_seams};
}

/* The program's executable, which the test must discard. */
weft_executable *prepare(const weft_instruction *instructions, size_t count);

int run_batch_tests(void);
int run_storing_reduction_tests(void);
int run_call_support_tests(void);

/* An entry of a CMUnitTest list, which frees the test's arrays and scratch memory. */
#define PLUGIN_TEST(function) cmocka_unit_test_teardown(function, free_arrays)
int free_arrays(void **state);

#endif
