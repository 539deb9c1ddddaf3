/* Values that exist three times: in Weft, in the oracle and as text. Each operation here makes all three. */
#ifndef WEFT_TESTS_VALUE_H
#define WEFT_TESTS_VALUE_H

#include "tests/programs/oracle.h"

/* Three kinds of arithmetic in which there is only one right answer. */
typedef enum numbers {
    NUMBERS_WRAPPING, /* i32, which is exact in any order */
    NUMBERS_WHOLE,    /* floats that hold small integers, whose sums are exact in any order */
    NUMBERS_REAL      /* floats with fractions, which are made whole before they are summed */
} numbers;

typedef struct value {
    weft_array *array;
    tensor tensor;
    const char *text;
    double bound; /* no element of a float is larger in magnitude, in any round */
} value;

/* Formats into scratch memory. */
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);
const char *shape_text(shape of);
#define DIMS_OF(shape) ((weft_dims){(shape).rank, (shape).extents})

value value_scalar(weft_dtype dtype, double number); /* a weak scalar */
value value_upload(tensor x, const char *name);
value value_cast(value x, weft_dtype dtype);
value value_broadcast(value x, shape to);
value value_apply(weft_op op, value a, value b);
value value_by_number(weft_op op, value a, double number);
value value_floor(value x);
value value_where(value condition, value a, value b);
value value_reduce(weft_op op, value x, int axis); /* keeps the axis; -1 stands for all axes */
value value_squeeze(value x, int axis);
value value_cumulative_sum(value x, int axis);
value value_sort(value x, int axis);
value value_matmul(value a, value b);
value value_roll(value x, int64_t shift, int axis);
value value_take(value x, value positions, int axis);
value value_scatter(value x, value positions, value values, int axis, bool add);

enum { MAX_PARTS = 9 };
value value_join(const value *parts, int count, int axis, bool stack);

#endif
