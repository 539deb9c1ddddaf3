/* The calls behind <weft/blas.h>. Part of the plugin ABI; all of it is since 1.0 unless noted.
 *
 * The runtime composes the work from programs if a plugin declines them, so none ever runs on the host.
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
    WEFT_CALL_TRSM = 17,

    /* The rest take those four types too. Only a device with WEFT_FEATURE_HOST_MEMORY is offered them: a GPU gains
     * little. */

    /* As WEFT_CALL_TRSM, but the output becomes A B. */
    WEFT_CALL_TRMM = 18,

    /* One triangle of output 0, (batch, n, n), becomes that of input 0, (batch, n, k), times its transpose.
     * params[0]: 1 for the upper triangle. params[1]: 1 to conjugate the transpose. */
    WEFT_CALL_SYRK = 19,

    /* Output 0, (batch, 1, m), becomes a structured matrix times the contiguous vector of input 1, (batch, 1, n).
     * Input 0 is what <weft/blas.h> stores of the matrix; a packed one is a single row. Unless it is square, its rows
     * are contiguous. Only a band is general. weft_matvec_param numbers the params. */
    WEFT_CALL_MATVEC = 20,

    /* Since 1.1, and only if WEFT_EXTENSION_CALL_SUPPORT says that it is supported. Its inputs may have any strides.
     * Output 0, (outer, inner, m, width), becomes softmax(S) V, with the softmax along each row of the scores S. The
     * inputs are Q, (outer, inner, m, depth); K, (outer, inner, n, depth); and V, (outer, inner, n, width), all of one
     * type: f16, bf16 or f32. S is a scale times Q K^T, in f32. Input 3, if there is one, has the shape of S. If it is
     * f32 it is added to S; if it is bool, S has a fill value where it is false.
     * params[0] and params[1]: the bits of the scale and of the fill value, as f64. params[2]: 1 if query i sees only
     * the keys up to i + n - m. */
    WEFT_CALL_ATTENTION = 21,

    /* Since 1.1, and only if WEFT_EXTENSION_CALL_SUPPORT says that it is supported. As WEFT_CALL_GEMM with an f32
     * output, but one input is f16 or bf16, and the other is either of those or f32. If it is not supported, the inputs
     * are converted to f32 first. Only a device with WEFT_FEATURE_HOST_MEMORY is offered it. */
    WEFT_CALL_MIXED_GEMM = 22,

    /* Since 1.1, and only if WEFT_EXTENSION_CALL_SUPPORT says that it is supported; it may still be declined. As
     * WEFT_CALL_GEMM, but the output becomes alpha times the product, plus input 2 if there is one. That is contiguous,
     * and is either an addend of the output's shape, to be multiplied by beta, or a bias of shape (1, 1, n), to be
     * added to each row. Without an addend, beta is 0. All have one real type. params[0] and params[1]: the bits of
     * alpha and beta, as f64. params[2]: 1 if there is a bias. */
    WEFT_CALL_GEMM_EPILOGUE = 23
};

/* How a matrix is stored, and what is known of it. */
typedef enum weft_packing { WEFT_PACKING_SQUARE = 0, WEFT_PACKING_BANDED = 1, WEFT_PACKING_PACKED = 2 } weft_packing;
typedef enum weft_structure {
    WEFT_STRUCTURE_GENERAL = 0,
    WEFT_STRUCTURE_SYMMETRIC = 1,
    WEFT_STRUCTURE_HERMITIAN = 2,
    WEFT_STRUCTURE_TRIANGULAR = 3
} weft_structure;

/* The places in the params of WEFT_CALL_MATVEC. */
typedef enum weft_matvec_param {
    WEFT_MATVEC_PACKING = 0,
    WEFT_MATVEC_STRUCTURE = 1,
    WEFT_MATVEC_ROWS = 2, /* of the matrix, before any transposing */
    WEFT_MATVEC_COLUMNS = 3,
    WEFT_MATVEC_BELOW = 4, /* the diagonals of a band under the main one */
    WEFT_MATVEC_UPPER = 5, /* this and the rest are 0 or 1 */
    WEFT_MATVEC_UNIT = 6,
    WEFT_MATVEC_TRANSPOSED = 7,
    WEFT_MATVEC_SOLVE = 8 /* multiply by the inverse of a triangular matrix */
} weft_matvec_param;

#endif
