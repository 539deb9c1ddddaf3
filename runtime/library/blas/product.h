/* Matrix products and triangular solves, for operands that are checked, have one type and device, and are stacks of
 * matrices whose leading axes broadcast. They follow the rules of runtime/library/core/operands.h. */
#ifndef WEFT_LIBRARY_BLAS_PRODUCT_H
#define WEFT_LIBRARY_BLAS_PRODUCT_H

#include "runtime/library/core/operands.h"
#include <weft/call_blas.h>

/* a b as `dtype`, which is the operands' type or their weft_working_dtype. */
weft_array *weft_multiply_matrices(const weft_array *a, const weft_array *b, weft_dtype dtype);

/* The x for which a x = b, where only one triangle of `a` counts. The type is not f16 or bf16. Vendors multiply by
 * whole blocks, zeros included, so one NaN or infinity can spoil unknowns that do not depend on it. */
weft_array *weft_solve_triangle(const weft_array *a, const weft_array *b, bool upper, bool unit);

/* The same by substitution, which is slower and has no such terms. Only the `reach` diagonals beside the main one
 * count.
 */
weft_array *weft_substitute(const weft_array *a, const weft_array *b, bool upper, bool unit, int64_t reach);

/* The sum of a * b along `axis`, as a lazy array of the operands' weft_working_dtype. */
weft_array *weft_sum_products(const weft_array *a, const weft_array *b, int axis);

/* The shape of a stack of matrices, and their number. */
typedef struct weft_stack_shape {
    int rank;
    int64_t extents[WEFT_MAX_RANK];
    int64_t count;
} weft_stack_shape;

static inline weft_dims weft_stack_dims(const weft_stack_shape *shape) {
    return (weft_dims){shape->rank, shape->extents};
}

/* Writes the leading axes of `a` and `b`, broadcast, then the rows of `a` and the columns of `b`. */
bool weft_product_shape(const weft_array *a, const weft_array *b, weft_stack_shape *shape);

/* The matrices of `array`, broadcast to the leading axes of `shape`, along one axis. */
weft_array *weft_flat_stack(const weft_array *array, const weft_stack_shape *shape);

/* The same, evaluated, and lying as <weft/call_blas.h> requires. It is copied only if it does not. */
weft_array *weft_vendor_stack(const weft_array *array, const weft_stack_shape *shape);

/* Offers a call, whose inputs are such stacks, to the plugin. The output is `start`, as a flat stack, or if that is
 * NULL a new one of `dtype`. Unless the call is declined, `*result` becomes the output, at `shape`, or NULL after an
 * error. */
bool weft_offer_stacks(uint32_t op, const weft_array *const *stacks, int count, weft_dims params,
                       const weft_array *start, weft_dtype dtype, const weft_stack_shape *shape, weft_array **result);

#endif
