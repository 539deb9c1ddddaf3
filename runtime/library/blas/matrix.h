/* Symmetric, Hermitian, triangular, banded and packed matrices, as lazy formulas over what is stored. */
#ifndef WEFT_LIBRARY_BLAS_MATRIX_H
#define WEFT_LIBRARY_BLAS_MATRIX_H

#include "runtime/library/blas/routine.h"

/* The extents are those of the stored matrix, whatever `form` says about transposing it. */
typedef struct weft_matrix {
    weft_packing packing;
    weft_structure structure;
    unsigned form;
    weft_input data;
    int64_t rows, columns;
    int64_t below; /* of a band */
} weft_matrix;

/* Checks `data`, which has enough axes, and works out the extents. A general band brings `columns` and `below`. */
bool weft_measure(weft_matrix *matrix);

/* The matrix with all its elements, as the form says to use it. Not for bands. */
weft_input weft_dense(const weft_matrix *matrix);

/* A block of a triangular band's matrix, as the form says to use it. */
weft_input weft_band_block(const weft_matrix *band, int64_t row, int64_t rows, int64_t column, int64_t columns);

/* The matrix times vectors of the right length. Elements that do not count take no part, not even as zeros. */
weft_array *weft_matrix_times(const weft_matrix *matrix, weft_input x);

/* Likewise a square triangular matrix times the matrices `b`, in their working type. It is far slower than a product.
 */
weft_array *weft_triangle_times(const weft_matrix *matrix, weft_input b);

/* The x for which matrix x = b, for a triangular matrix that is not a band, and matrices `b`. It waits, and solves
 * again by substitution if the result is not finite. */
weft_array *weft_matrix_solve(const weft_matrix *matrix, weft_input b);

/* The next three offer work to a device on the host, as weft_offer_stacks does. */

/* The matrix, or with `solve` its inverse, times vectors. */
bool weft_offer_matvec(const weft_matrix *matrix, weft_input x, bool solve, weft_array **result);

/* A triangular matrix that is square times matrices. */
bool weft_offer_trmm(const weft_matrix *matrix, weft_input b, weft_array **result);

/* `a` times its transpose, or its adjoint, but only in the triangle of `target`: the other holds anything. */
bool weft_offer_syrk(const weft_matrix *target, weft_input a, weft_array **result);

/* The i64 row and column of each stored element of a matrix that is not a band. They broadcast against the data. */
void weft_stored_places(const weft_matrix *matrix, weft_input *row, weft_input *column);

/* x[..., positions], for i64 positions that are in range. */
weft_array *weft_take_last(weft_input x, weft_input positions);

/* The data with `values` in the triangle that counts, and a real diagonal if it is Hermitian. */
weft_array *weft_with_triangle(const weft_matrix *matrix, weft_input values);

/* `stored`, transposed and conjugated as the form says. */
static inline weft_input weft_as_used(const weft_matrix *matrix, weft_input stored) {
    return weft_transpose_if(matrix->form & WEFT_BLAS_TRANSPOSE,
                             weft_conj_if(matrix->form & WEFT_BLAS_CONJUGATE, stored));
}

/* Whether a triangular matrix is an upper one, as the form says to use it. */
static inline bool weft_acts_as_upper(unsigned form) {
    return !(form & WEFT_BLAS_UPPER) != !(form & WEFT_BLAS_TRANSPOSE);
}

#endif
