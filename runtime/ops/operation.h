/* The frame of a public operation, and the argument checks that operations share. Each check sets the error. */
#ifndef WEFT_OPS_OPERATION_H
#define WEFT_OPS_OPERATION_H

#include "runtime/base/error.h"
#include "runtime/base/float_mode.h"
#include <weft/weft.h>

/* An operation in progress: a scope for its temporaries, the default floating-point mode, and its name for messages.
 * The outermost name wins, so an operation may be composed of other public ones:
 *
 *     weft_operation operation = weft_begin("std");
 *     return weft_end(operation, weft_sqrt(weft_var(array, axes, keepdims, correction)));
 */
typedef struct weft_operation {
    const char *outer_name;
    uint32_t scope;
    weft_float_mode callers_mode;
} weft_operation;

weft_operation weft_begin(const char *name);

/* Ends an operation. `result` may be NULL, a temporary or an operand; the caller gets a new handle on its value. */
weft_array *weft_end(weft_operation operation, const weft_array *result);

/* Ends an operation that has no result. */
weft_status weft_end_status(weft_operation operation, weft_status status);

/* Ends an operation with `count` results, replacing each temporary in `results` by a new handle. If any is NULL, all
 * become NULL and the error is returned. */
weft_status weft_end_many(weft_operation operation, weft_array **results, size_t count);

/* Writes `axis` counted from the front. */
bool weft_check_axis(int64_t axis, int rank, int *normal);

/* Writes one bit for each of `axes`, which may be WEFT_ALL_AXES and may not repeat. */
bool weft_check_axes(weft_dims axes, int rank, uint32_t *mask);

/* Whether `dims` is a real list of at most WEFT_MAX_RANK values. `what` names it in the message. */
bool weft_check_list(weft_dims dims, const char *what);

/* Whether `shape` is such a list with no negative extent and a size that can be addressed. */
bool weft_check_shape(weft_dims shape);

/* Whether `dtype` is a type, and one that `device` computes in. */
bool weft_check_dtype(const weft_device *device, weft_dtype dtype);

#endif
