/* The frame of a public operation. */
#ifndef WEFT_API_OPERATION_H
#define WEFT_API_OPERATION_H

#include "platform/float_mode.h"
#include "runtime/base/error.h"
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

/* A lighter frame, with only the name. It is for work that makes no temporary handle, does no floating-point
 * arithmetic and calls no other operation. The first function returns what to give to the second. */
static inline const char *weft_begin_name(const char *name) {
    const char *outer_name = weft_operation_name;
    weft_operation_name = outer_name ? outer_name : name;
    return outer_name;
}

static inline void weft_end_name(const char *outer_name) { weft_operation_name = outer_name; }

/* Ends an operation. `result` may be NULL, a temporary or an operand; the caller gets a new handle on its value. */
weft_array *weft_end(weft_operation operation, const weft_array *result);

/* Ends an operation that has no result. */
weft_status weft_end_status(weft_operation operation, weft_status status);

/* Ends an operation with `count` results, replacing each temporary in `results` by a new handle. If any is NULL, all
 * become NULL and the error is returned. */
weft_status weft_end_many(weft_operation operation, weft_array **results, size_t count);

/* weft_end_many for an operation that may have failed before it wrote `results`. */
weft_status weft_end_list(weft_operation operation, bool succeeded, weft_array **results, size_t count);

/* weft_end_many for results that each have a parameter of their own. */
weft_status weft_end_each(weft_operation operation, weft_array **results, weft_array **const *outputs, size_t count);

#endif
