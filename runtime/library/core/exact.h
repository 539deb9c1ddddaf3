/* Comparing and subtracting integers that type promotion would round. An i64 and a u64, or either and a real value,
 * promote to f64, in which 2^61 and 2^61 + 1 are equal. The rules are those of operands.h. */
#ifndef WEFT_LIBRARY_CORE_EXACT_H
#define WEFT_LIBRARY_CORE_EXACT_H

#include "runtime/api/primitives.h"

/* The bits of precision of a real or complex type. It holds every integer of a magnitude up to 2 to that power. */
int weft_precision(weft_dtype dtype);

/* Whether `floating` holds every value of `dtype`, or that is no integer type. */
bool weft_holds_integers(weft_dtype floating, weft_dtype dtype);

/* Whether the integers in two operands, which may be weak, keep their values in the type that they promote to. Call it
 * only for operands that weft_check_arrays accepts. */
bool weft_promotion_is_exact(const weft_array *a, const weft_array *b);

/* Values after conversion to another type, and on which side of the converted value each original one lies. No value
 * of that type lies between the two. A NaN lies above every integer, as it does in a sort. */
typedef struct weft_converted {
    const weft_array *values, *was_above, *was_below;
} weft_converted;

/* Converts `array` to `dtype`. At least one of the two types is an integer type, and neither is bool. */
weft_converted weft_convert_nearby(const weft_array *array, weft_dtype dtype);

/* Which of the values the conversion left as they were. */
weft_array *weft_is_unchanged(weft_converted converted);

/* a <= b for operands that may be weak and are not complex. */
weft_array *weft_exact_less_equal(const weft_array *a, const weft_array *b);

/* a - b for integers of any types, as the real `dtype`. The subtraction comes before the rounding and cannot wrap. */
weft_array *weft_integer_difference(const weft_array *a, const weft_array *b, weft_dtype dtype);

#endif
