/* Matrix products. */
#ifndef WEFT_BLAS_H
#define WEFT_BLAS_H

#include <weft/array.h>

/* The matrix product, for any type. Leading axes are stacks of matrices, which broadcast. A vector is a row on the left
 * and a column on the right, and its added axis is removed again. f16 and bf16 add in f32; integers wrap. */
WEFT_API weft_array *weft_matmul(const weft_array *a, const weft_array *b);

/* Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`. */
WEFT_API weft_array *weft_tensordot(const weft_array *a, const weft_array *b, weft_dims a_axes, weft_dims b_axes);

/* The sum of conj(a) * b along `axis` of each. The other axes broadcast. */
WEFT_API weft_array *weft_vecdot(const weft_array *a, const weft_array *b, int axis);

#endif
