/* Factorizations, solvers and norms. The last two axes of an operand are an m x n matrix, k is the smaller of m and n,
 * and any other axes make a stack of such matrices. Bool and integers become the default real type unless a function
 * says otherwise; 16-bit floats are computed in f32. A function with several results writes a handle for each.
 *
 * Factorizations run at the call. Those that can fail on a matrix's values wait, and name the first such matrix.
 */
#ifndef WEFT_LINALG_H
#define WEFT_LINALG_H

#include <weft/array.h>

/* The x for which a x = b, with `a` square. A `b` of rank 1 is one vector; any other is a stack of matrices, which
 * broadcasts against that of `a`. Fails with WEFT_ERROR_SINGULAR if a pivot is exactly 0. */
WEFT_API weft_array *weft_solve(const weft_array *a, const weft_array *b);

/* The inverse. Fails as weft_solve does. */
WEFT_API weft_array *weft_inv(const weft_array *array);

/* The determinant; or its sign (0, or of magnitude 1) and the logarithm of its magnitude. A singular matrix is no
 * error. */
WEFT_API weft_array *weft_det(const weft_array *array);
WEFT_API weft_status weft_slogdet(const weft_array *array, weft_array **sign, weft_array **log_magnitude);

/* LU with row pivoting, of any matrix, singular ones too: row i of `lower` (m x k, ones on its diagonal) times `upper`
 * (k x n) is row rows[i] of `array`. `rows` is i64. Waits. */
WEFT_API weft_status weft_lu(const weft_array *array, weft_array **rows, weft_array **lower, weft_array **upper);

/* weft_solve in two steps, so that one factorization serves many solves. `factors` holds both triangles. Row i was
 * swapped with row pivots[i], which is i64, for i = 0 to k - 1 in turn. Only the second step fails on a singular
 * matrix. */
WEFT_API weft_status weft_lu_factor(const weft_array *array, weft_array **factors, weft_array **pivots);
WEFT_API weft_array *weft_lu_solve(const weft_array *factors, const weft_array *pivots, const weft_array *b);

/* The lower triangular L for which L L^H is `array`, read from its lower triangle; or with `upper`, L^H, read from the
 * upper one. Fails with WEFT_ERROR_INDEFINITE unless the matrix is positive definite. */
WEFT_API weft_array *weft_cholesky(const weft_array *array, bool upper);

/* `q`, with orthonormal columns, times the upper triangular `r` is `array`. `q` is m x k, or m x m if `complete`. */
WEFT_API weft_status weft_qr(const weft_array *array, bool complete, weft_array **q, weft_array **r);

/* The real, ascending eigenvalues of a Hermitian matrix, read from its lower triangle, and its orthonormal eigenvectors
 * as columns. These, and all that rest on eigenvalues or singular values, fail with WEFT_ERROR_CONVERGENCE if the
 * matrix holds a NaN or an infinity, or the iteration does not converge. */
WEFT_API weft_status weft_eigh(const weft_array *array, weft_array **values, weft_array **vectors);
WEFT_API weft_array *weft_eigvalsh(const weft_array *array);

/* The eigenvalues of any square matrix, in no set order, and its eigenvectors as columns of length 1. Both are
 * complex. */
WEFT_API weft_status weft_eig(const weft_array *array, weft_array **values, weft_array **vectors);
WEFT_API weft_array *weft_eigvals(const weft_array *array);

/* `array` is u diag(s) vh, where `s` is real and descending. `u` is m x k and `vh` is k x n, or with `full` both are
 * square. */
WEFT_API weft_status weft_svd(const weft_array *array, bool full, weft_array **u, weft_array **s, weft_array **vh);
WEFT_API weft_array *weft_svdvals(const weft_array *array);

/* The i64 rank, and the pseudo-inverse. Singular values up to `rtol` times the largest count as 0. `rtol` is real and
 * broadcasts against the stack; where it is negative, it stands for max(m, n) times the computed type's epsilon. */
WEFT_API weft_array *weft_matrix_rank(const weft_array *array, const weft_array *rtol);
WEFT_API weft_array *weft_pinv(const weft_array *array, const weft_array *rtol);

/* The shortest x that minimises the length of each column of a x - b, for `a` of any shape and rank. Also the squares
 * of those lengths, and the rank and singular values of `a`. `b` is as for weft_solve, and `rtol` as for weft_pinv. */
WEFT_API weft_status weft_lstsq(const weft_array *a, const weft_array *b, const weft_array *rtol, weft_array **x,
                                weft_array **residuals, weft_array **rank, weft_array **s);

/* A square matrix to a whole power. Integers keep their type unless `power` is negative, which inverts first. */
WEFT_API weft_array *weft_matrix_power(const weft_array *array, int64_t power);

/* The sum of |x|^order over `axes`, to the power 1 / order, with no overflow or underflow on the way. Order 0 counts
 * the elements that are not zero; INFINITY and -INFINITY give the largest and smallest magnitude. */
WEFT_API weft_array *weft_vector_norm(const weft_array *array, weft_dims axes, bool keepdims, double order);

/* The norms of a matrix. */
typedef enum weft_norm {
    WEFT_NORM_FROBENIUS = 0,
    WEFT_NORM_NUCLEAR = 1,      /* the sum of the singular values */
    WEFT_NORM_MAX_COLUMN = 2,   /* order 1: the largest sum of magnitudes in a column */
    WEFT_NORM_MIN_COLUMN = 3,   /* order -1 */
    WEFT_NORM_MAX_SINGULAR = 4, /* order 2: the largest singular value */
    WEFT_NORM_MIN_SINGULAR = 5, /* order -2 */
    WEFT_NORM_MAX_ROW = 6,      /* order infinity: the largest sum of magnitudes in a row */
    WEFT_NORM_MIN_ROW = 7       /* order -infinity */
} weft_norm;

/* A norm of each matrix. The largest of nothing is 0, and the smallest is infinite. */
WEFT_API weft_array *weft_matrix_norm(const weft_array *array, bool keepdims, weft_norm norm);

/* A view of a diagonal (0 is the main one, positive ones lie above it), in the array's own type; and its weft_sum. */
WEFT_API weft_array *weft_diagonal(const weft_array *array, int64_t offset);
WEFT_API weft_array *weft_trace(const weft_array *array, int64_t offset);

/* The matrix of a[i] * b[j], for two vectors. Types promote as for weft_mul. */
WEFT_API weft_array *weft_outer(const weft_array *a, const weft_array *b);

/* Cross products of the vectors along `axis`, which has extent 3 in both. The other axes broadcast, and types promote
 * as for weft_mul. An axis that is not negative needs operands of one rank. */
WEFT_API weft_array *weft_cross(const weft_array *a, const weft_array *b, int axis);

#endif
