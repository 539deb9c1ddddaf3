/* Element-wise operations. Operands broadcast against each other and promote to one type. */
#ifndef WEFT_ELEMENTWISE_H
#define WEFT_ELEMENTWISE_H

#include <weft/array.h>
#include <weft/op_table.h>

/* One function for each row of <weft/op_table.h>: weft_add(a, b), weft_exp(a), weft_fma(a, b, c) and so on. */
#define WEFT_OPERANDS_1 const weft_array *a
#define WEFT_OPERANDS_2 WEFT_OPERANDS_1, const weft_array *b
#define WEFT_OPERANDS_3 WEFT_OPERANDS_2, const weft_array *c
#define WEFT_OP_DECLARE(number, NAME, name, standard_name, arity, ...) \
    WEFT_API weft_array *weft_##name(WEFT_OPERANDS_##arity);
WEFT_OP_TABLE(WEFT_OP_DECLARE)
#undef WEFT_OP_DECLARE

/* The same by opcode. `count` must be the operation's arity. */
WEFT_API weft_array *weft_apply(weft_op op, const weft_array *const *operands, size_t count);

/* Converts each element. Integers wrap; a real value saturates to an integer, and NaN gives 0. A complex array converts
 * only to complex types and bool: take weft_real first. */
WEFT_API weft_array *weft_astype(const weft_array *array, weft_dtype dtype);

/* `if_true` where `condition` is not zero, else `if_false`. */
WEFT_API weft_array *weft_where(const weft_array *condition, const weft_array *if_true, const weft_array *if_false);

/* Assigns `value` to `array` wherever `keep` is zero. Both broadcast to the array, which keeps its shape and type. */
WEFT_API weft_status weft_replace(weft_array *array, const weft_array *keep, const weft_array *value);

/* `array` held within [low, high], in its own type. An integer or bool array is promoted, though, by a bound of a
 * type that it cannot hold, so that 0.5 or an i64 of 300 keeps its meaning. A weak infinity leaves its side open. NaN
 * in any operand gives NaN. */
WEFT_API weft_array *weft_clip(const weft_array *array, const weft_array *low, const weft_array *high);

#endif
