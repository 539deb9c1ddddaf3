/* A checked array is a Weft array together with the values that the oracle expects it to hold. Each function here
 * applies one operation to both, so that a case is written once, as a formula. The structs live in scratch memory,
 * and their Weft arrays in the current scope. */
#ifndef WEFT_CHECK_CHECKED_ARRAY_H
#define WEFT_CHECK_CHECKED_ARRAY_H

#include "cli/check/oracle/elementwise.h"
#include "cli/check/oracle/rows.h"
#include <weft/weft.h>

typedef struct trial trial;

typedef struct checked_array {
    trial *trial;
    weft_array *array; /* NULL if a call failed, which the trial has recorded */
    tensor want;
    bool weak; /* a weak scalar that stands for a value of type want.dtype */

    /* A result may differ from `want` in two ways. If `call.op` is not 0, it comes from that element-wise call on
     * `operands`, and may be off by what ulp_error allows. Or `tolerance` gives the distance allowed for each
     * element. */
    signature call;
    tensor operands[3]; /* at the shape of the result */
    long double *tolerance;
} checked_array;

checked_array *checked_new(trial *run, weft_array *array, tensor want);
checked_array *checked_upload(trial *run, tensor values);
checked_array *checked_scalar(trial *run, weft_dtype dtype, number value);

/* Operands have one type, and those past the arity are NULL. */
checked_array *checked_apply(weft_op op, const checked_array *a, const checked_array *b, const checked_array *c);
checked_array *checked_unary(weft_op op, const checked_array *a);
checked_array *checked_binary(weft_op op, const checked_array *a, const checked_array *b);
checked_array *checked_with(weft_op op, const checked_array *a, long double scalar);

/* Writes the three operands of one element of an element-wise result. */
void checked_operands_at(const checked_array *result, int64_t index, number *x);

checked_array *checked_cast(const checked_array *source, weft_dtype dtype);
checked_array *checked_where(const checked_array *condition, const checked_array *if_true,
                             const checked_array *if_false);

checked_array *checked_reduce(const checked_array *source, reduction how);
checked_array *checked_fold(const checked_array *source, fold kind, int axis, bool keepdims);
checked_array *checked_scan(const checked_array *source, fold kind, int axis, weft_scan_form form);
checked_array *checked_sort(const checked_array *source, int axis, bool descending);
checked_array *checked_argsort(const checked_array *source, int axis, bool descending);

/* A second handle on the value, for the functions below that change theirs. */
checked_array *checked_copy(const checked_array *source);

/* These change `target`. `ranges` has one entry for each axis. */
void checked_assign(checked_array *target, const range *ranges, const checked_array *value);
void checked_replace(checked_array *target, const checked_array *keep, const checked_array *value);

checked_array *checked_slice(const checked_array *source, const range *ranges);
checked_array *checked_reshape(const checked_array *source, shape to);
checked_array *checked_expand(const checked_array *source, int axis);
checked_array *checked_permute(const checked_array *source, const int64_t *axes);
checked_array *checked_broadcast(const checked_array *source, shape to);
checked_array *checked_flip(const checked_array *source, int axis);
checked_array *checked_roll(const checked_array *source, int axis, int64_t shift);
checked_array *checked_concat(const checked_array *first, const checked_array *second, int axis);
checked_array *checked_pad(const checked_array *source, int64_t before, int64_t after,
                           weft_pad_mode mode); /* by wrapping or at the edge */

/* Indices must be in range. Those of checked_scatter are a vector, and its values have the shape that checked_take
 * gives. */
checked_array *checked_take(const checked_array *source, const checked_array *indices, int axis);
checked_array *checked_take_along(const checked_array *source, const checked_array *indices, int axis);
checked_array *checked_scatter(const checked_array *source, const checked_array *indices, const checked_array *values,
                               int axis, bool add);

/* Fills `ranges` with the whole of each axis. */
void ranges_whole(range *ranges, const shape *of);

/* The same as a subscript, in scratch memory. */
weft_subscript subscript_of(const range *ranges, int rank);

#endif
