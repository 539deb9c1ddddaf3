/* The factorizations that a plugin's `call` may offer. The runtime composes the rest of <weft/linalg.h> from them.
 *
 * Input 0 is a stack of m x n matrices of f32, f64, c64 or c128, and k is the smaller of m and n. Both fit in 31 bits.
 * Matrices are column-major, as LAPACK has them, so the view of that stack has the extents (count, n, m). Other views
 * have the type of input 0 unless they are said to be real, complex or i32. No call has params.
 *
 * `failures` is (count) of i32: 0 for each matrix that was factored. Any other value is the runtime's to report, and
 * the call itself succeeds.
 *
 * If a device without WEFT_FEATURE_HOST_MEMORY declines one of the first four, the runtime composes it there from
 * programs and products. It does the same for the SVD of a long stack of small matrices, unless the device is a
 * processor. Whatever else is declined runs on the host.
 */
#ifndef WEFT_CALL_LINALG_H
#define WEFT_CALL_LINALG_H

enum {
    /* getrf. Outputs: `failures`, where a pivot is exactly 0 (the factors are complete all the same); L below the
     * diagonal and U from it up, m x n; the row that each row was swapped with, counted from 1, (count, k) of i32. */
    WEFT_CALL_LU = 32,

    /* getrs. Inputs: the square factors and the swaps of WEFT_CALL_LU, with no zero pivot; right-hand sides, n x r.
     * Output: the solutions, n x r. */
    WEFT_CALL_LU_SOLVE = 33,

    /* potrf of the lower triangle. Outputs: `failures`, where a matrix is not positive definite; L, n x n, with
     * anything above the diagonal. */
    WEFT_CALL_CHOLESKY = 34,

    /* geqrf and orgqr. Outputs: R, m x n, with anything below the diagonal; Q, m x k or m x m. */
    WEFT_CALL_QR = 35,

    /* The inputs of these three are finite, and scaled so that squares stay far inside the type's range.
     * `failures` marks an iteration that did not converge. */

    /* syevd of the lower triangle. Outputs: `failures`; the ascending eigenvalues, (count, n) real; if there is a
     * third, the eigenvectors, n x n. */
    WEFT_CALL_EIGH = 36,

    /* geev. Outputs: `failures`; the eigenvalues, (count, n) complex; if there is a third, the right eigenvectors, of
     * length 1, n x n. For a real input, conjugate eigenvalues are neighbours, the one with the positive imaginary part
     * first, and their two columns hold the real and imaginary parts of that one's vector. */
    WEFT_CALL_EIG = 37,

    /* A = U S V^H, for m >= n. Outputs: `failures`; the descending singular values, (count, n) real; if there are
     * four, U, m x n or m x m, and V (not V^H), n x n. */
    WEFT_CALL_SVD = 38
};

#endif
