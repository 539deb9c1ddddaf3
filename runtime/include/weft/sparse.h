/* Sparse matrices, which go in and come out as CSR, COO or dense arrays.
 *
 * A matrix never changes, and any thread may read it. No scope owns it: the caller releases it. Like an array, a NULL
 * matrix makes a call fail and keeps the earlier error. Its entries are kept in row-major order, each place once. */
#ifndef WEFT_SPARSE_H
#define WEFT_SPARSE_H

#include <weft/array.h>

/* A sparse matrix on one device. */
typedef struct weft_sparse weft_sparse;

/* A matrix of `shape` from vectors. In CSR, row i has the entries from offsets[i] up to offsets[i + 1]. Entries may
 * come in any order, and those at one place are summed. These wait, to check the indices: one that is negative or past
 * the shape, or offsets that do not ascend from 0 to the number of entries, are a WEFT_ERROR_INDEX. */
WEFT_API weft_sparse *weft_sparse_from_csr(const weft_array *values, const weft_array *columns,
                                           const weft_array *offsets, weft_dims shape);
WEFT_API weft_sparse *weft_sparse_from_coo(const weft_array *values, const weft_array *rows, const weft_array *columns,
                                           weft_dims shape);

/* The elements of a dense matrix that are not zero. Waits. */
WEFT_API weft_sparse *weft_sparse_from_dense(const weft_array *matrix);

/* The transpose, as a new matrix. Waits. */
WEFT_API weft_sparse *weft_sparse_transpose(const weft_sparse *matrix);

/* Frees a matrix. Arrays that came from it stay valid. NULL is ignored. */
WEFT_API void weft_sparse_release(weft_sparse *matrix);

/* The two extents, valid until the matrix is released. For NULL, a list that every function refuses. */
WEFT_API weft_dims weft_sparse_shape(const weft_sparse *matrix);

/* The vectors of the CSR and COO forms, at no cost. Indices are i32 if the shape and the number of entries allow it,
 * else i64. */
WEFT_API weft_array *weft_sparse_values(const weft_sparse *matrix);
WEFT_API weft_array *weft_sparse_rows(const weft_sparse *matrix);
WEFT_API weft_array *weft_sparse_columns(const weft_sparse *matrix);
WEFT_API weft_array *weft_sparse_offsets(const weft_sparse *matrix);

/* The matrix with its zeros. */
WEFT_API weft_array *weft_sparse_to_dense(const weft_sparse *matrix);

/* matrix @ dense, for a dense vector or matrix, in the promoted type. */
WEFT_API weft_array *weft_sparse_matmul(const weft_sparse *matrix, const weft_array *dense);

#endif
