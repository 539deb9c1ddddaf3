/* Running a loop with one of the backend's settings off, and again with it on. */
#ifndef WEFT_TESTS_LOOPS_H
#define WEFT_TESTS_LOOPS_H

#include "tests/support/drivers.h"

enum { MOST_ARRAYS = 4 };

#define INNER WEFT_RANGE(1, -1)
#define FROM(start) WEFT_RANGE(start, WEFT_OPEN)
#define UNTIL(stop) WEFT_RANGE(0, stop)
#define PART(array, ...) weft_slice(array, WEFT_INDEX(__VA_ARGS__))
#define ASSIGN(array, value, ...) assert_ok(weft_assign(array, WEFT_INDEX(__VA_ARGS__), value))

typedef struct loop {
    void (*step)(weft_array **arrays, int64_t t);
    weft_dtype dtype;
    int rank;
    int64_t shapes[MOST_ARRAYS][3]; /* an array that is left out is like the first */
    int64_t steps;
    int64_t read_every; /* if not 0, the first array is read after so many steps, again and again */
} loop;

/* Asserts that the arrays have the same bits at every read. Returns the launches with the setting, as a percentage of
 * those without it. */
uint64_t compare_loop(const char *key, const char *value, const loop *own);

static inline weft_array *scaled(const weft_array *array, double factor) {
    return weft_mul(array, weft_scalar(factor));
}
static inline void replace(weft_array *array, const weft_array *value) { ASSIGN(array, value, WEFT_ALL); }

#endif
