/* The scalar functions for one element whose type is known only at run time: all that a plain interpreter of programs
 * needs. Arguments must be such as a valid program gives. Bytes of a result beyond its type are 0. */
#ifndef WEFT_KERNELS_VALUE_H
#define WEFT_KERNELS_VALUE_H

#include "kernels/tables.h"
#include <string.h>

static inline weft_value weft_value_load(const void *element, size_t bytes) {
    weft_value value = {{0, 0}};
    memcpy(&value, element, bytes);
    return value;
}

/* An i64 as a value, and back. */
static inline weft_value weft_value_of_int(int64_t number) { return (weft_value){{(uint64_t)number, 0}}; }
static inline int64_t weft_value_int(weft_value value) { return (int64_t)value.words[0]; }

/* WEFT_CODE_CAST. */
weft_value weft_value_cast(weft_value value, weft_dtype from, weft_dtype to);

/* A value of any type but the complex ones, as an f64. */
static inline double weft_value_real(weft_value value, weft_dtype dtype) {
    double real;
    value = dtype == WEFT_F64 ? value : weft_value_cast(value, dtype, WEFT_F64);
    memcpy(&real, &value, sizeof real);
    return real;
}

/* WEFT_CODE_APPLY, on operands of type `dtype`. */
weft_value weft_value_apply(weft_op op, weft_dtype dtype, const weft_value *operands);

/* WEFT_CODE_RANDOM. */
weft_value weft_value_random(weft_value counter, weft_value key);

/* A WEFT_CODE_REDUCE in progress over values of type `dtype`. Zero it, add at least one value, then take the result. */
typedef struct weft_accumulator {
    weft_value value, lost;
    int64_t count, leader;
} weft_accumulator;
void weft_accumulate(weft_accumulator *accumulator, weft_fold fold, weft_dtype dtype, weft_value value);
weft_value weft_accumulated(const weft_accumulator *accumulator, weft_fold fold, weft_dtype dtype);

#endif
