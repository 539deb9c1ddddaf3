/* A twin is a Weft array together with what the oracle says it holds. Each function here does one thing to both, so
 * that a case is written once, as a formula. Twins live in scratch memory and their arrays in the current scope. */
#ifndef WEFT_CHECK_TWIN_H
#define WEFT_CHECK_TWIN_H

#include "cli/check/oracle/elementwise.h"
#include "cli/check/oracle/rows.h"
#include <weft/weft.h>

typedef struct trial trial;

typedef struct twin {
    trial *trial;
    weft_array *array; /* NULL if a call failed, which the trial has recorded */
    tensor want;
    bool weak; /* a weak scalar that stands for a value of type want.dtype */

    /* Where other values than `want` are right too: */
    signature call;     /* those that ulp_error allows for this element-wise call, if its op is not 0, */
    tensor operands[3]; /* on these, at the shape of the result; */
    long double *slack; /* or those within this distance, as in an estimate */
} twin;

twin *twin_new(trial *run, weft_array *array, tensor want);
twin *twin_upload(trial *run, tensor values);
twin *twin_scalar(trial *run, weft_dtype dtype, number value);

/* Operands have one type, and those past the arity are NULL. */
twin *twin_apply(weft_op op, const twin *a, const twin *b, const twin *c);
twin *twin_unary(weft_op op, const twin *a);
twin *twin_binary(weft_op op, const twin *a, const twin *b);
twin *twin_with(weft_op op, const twin *a, long double scalar);

/* Writes the three operands of one element of an element-wise result. */
void twin_operands_at(const twin *result, int64_t index, number *x);

twin *twin_cast(const twin *source, weft_dtype dtype);
twin *twin_where(const twin *condition, const twin *if_true, const twin *if_false);

twin *twin_reduce(const twin *source, reduction how);
twin *twin_fold(const twin *source, fold kind, int axis, bool keepdims);
twin *twin_scan(const twin *source, fold kind, int axis, weft_scan_form form);
twin *twin_sort(const twin *source, int axis, bool descending);
twin *twin_argsort(const twin *source, int axis, bool descending);

/* A second handle on the value, for the functions below that change theirs. */
twin *twin_copy(const twin *source);

/* These change `target`. `ranges` has one entry for each axis. */
void twin_assign(twin *target, const range *ranges, const twin *value);
void twin_replace(twin *target, const twin *keep, const twin *value);

twin *twin_slice(const twin *source, const range *ranges);
twin *twin_reshape(const twin *source, shape to);
twin *twin_expand(const twin *source, int axis);
twin *twin_permute(const twin *source, const int64_t *axes);
twin *twin_broadcast(const twin *source, shape to);
twin *twin_flip(const twin *source, int axis);
twin *twin_roll(const twin *source, int axis, int64_t shift);
twin *twin_concat(const twin *first, const twin *second, int axis);
twin *twin_pad(const twin *source, int64_t before, int64_t after, weft_pad_mode mode); /* by wrapping or at the edge */

/* Indices must be in range. Those of twin_scatter are a vector, and its values have the shape that twin_take gives. */
twin *twin_take(const twin *source, const twin *indices, int axis);
twin *twin_take_along(const twin *source, const twin *indices, int axis);
twin *twin_scatter(const twin *source, const twin *indices, const twin *values, int axis, bool add);

/* Fills `ranges` with the whole of each axis. */
void ranges_whole(range *ranges, const shape *of);

/* The same as a subscript, in scratch memory. */
weft_subscript subscript_of(const range *ranges, int rank);

#endif
