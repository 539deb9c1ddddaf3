/* Steps on f32, f64 and complex arrays that overflow or underflow only where their result does. They scale by powers of
 * two, which is exact, so ordinary data gives the bits of the plain formula. The rules are those of operands.h. */
#ifndef WEFT_LIBRARY_CORE_SCALING_H
#define WEFT_LIBRARY_CORE_SCALING_H

#include "runtime/api/primitives.h"

/* Whether no element of an array of any type is a NaN or an infinity. The second form waits, if the type is floating.
 */
weft_array *weft_all_finite(const weft_array *array);
weft_status weft_read_all_finite(const weft_array *array, bool *answer);

/* factor * values, and values / divisor. A real factor or divisor, which may be weak, acts on each part of a complex
 * value by itself: as a complex number, its zero imaginary part would turn an infinity into NaN. */
weft_array *weft_times(const weft_array *factor, const weft_array *values);
weft_array *weft_over(const weft_array *values, const weft_array *divisor);

/* The real |array|^2, with no root taken. */
weft_array *weft_squared_magnitude(const weft_array *array);

/* A power of two near the largest magnitude along `axes`, which stay at extent 1. Its reciprocal is a normal number,
 * and the values divided by it can be squared and summed. */
weft_array *weft_scale_along(const weft_array *values, weft_dims axes);

/* sum(factors * values) / divisor, in one pass. The real factors may be NULL, for ones. The sum may exceed the type's
 * range by a factor of 2^72. */
weft_array *weft_sum_over(const weft_array *values, const weft_array *factors, const weft_array *divisor,
                          weft_dims axes, bool keepdims);

/* The same without factors, for a divisor that is a number of elements, or NaN. It makes fewer nodes. */
weft_array *weft_sum_over_count(const weft_array *values, double count, weft_dims axes, bool keepdims);

/* (a - b) / (c - d), for real operands. */
weft_array *weft_difference_quotient(const weft_array *a, const weft_array *b, const weft_array *c,
                                     const weft_array *d);

/* The real value a fraction `t` of the way from `a` to `b`. It is `a` where t is 0, and otherwise an infinite end wins.
 */
weft_array *weft_lerp(const weft_array *a, const weft_array *b, const weft_array *t);

#endif
