/* The calls behind matrix products and triangular solves. Part of the plugin ABI; all of it is since 1.0.
 *
 * The runtime composes the work from programs if a plugin declines them, so neither ever runs on the host.
 *
 * Their inputs are stacks of matrices, (batch, rows, columns), that lie as a BLAS can read them. The batch's stride is
 * not negative. Of the other two strides one is 1, and the other is at least the extent of that one. The stride of an
 * axis of extent 1 means nothing. Outputs are contiguous and row-major.
 */
#ifndef WEFT_CALL_BLAS_H
#define WEFT_CALL_BLAS_H

#include <weft/plugin.h>

enum {
    /* Output 0, (batch, m, n), becomes the product of input 0, (batch, m, k), and input 1, (batch, k, n). All have one
     * floating type, except that f16 or bf16 inputs, whose products are added in f32, may have an f32 output. */
    WEFT_CALL_GEMM = 16,

    /* Output 0, (batch, n, count), holds B and becomes the X for which A X = B. A is a triangle of input 0,
     * (batch, n, n). Both have one type: f32, f64, c64 or c128.
     * params[0]: 1 for the upper triangle, 0 for the lower. params[1]: 1 to take the diagonal as ones. */
    WEFT_CALL_TRSM = 17
};

#endif
