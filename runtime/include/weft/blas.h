/* Matrix products, and the three levels of the BLAS on arrays.
 *
 * The BLAS routines return their results and change no operand, and work in the floating type that their operands
 * promote to. Offsets, increments and leading dimensions are slices; a general matrix is transposed or conjugated with
 * weft_matrix_transpose and weft_conj. A vector is the last axis and a matrix the last two; leading axes are batches,
 * which broadcast. `alpha` and `beta`, and the `y` or `c` that `beta` scales, are scalars or arrays that broadcast
 * against the result. What is scaled by zero is left out, even if it is NaN.
 */
#ifndef WEFT_BLAS_H
#define WEFT_BLAS_H

#include <weft/array.h>

/* The matrix product, for any type. Leading axes are stacks of matrices, which broadcast. A vector is a row on the left
 * and a column on the right, and its added axis is removed again. f16 and bf16 add in f32; integers wrap. */
WEFT_API weft_array *weft_matmul(const weft_array *a, const weft_array *b);

/* Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`. */
WEFT_API weft_array *weft_tensordot(const weft_array *a, const weft_array *b, weft_dims a_axes, weft_dims b_axes);

/* Einstein summation in NumPy's notation, such as "ij,jk->ik" or "...ii", over 1 to 64 operands, in the type that they
 * promote to. It multiplies two at a time, in an order that it chooses for the least work. f16 and bf16 are rounded
 * once, at the end, and integers wrap. Malformed subscripts are WEFT_ERROR_ARGUMENT, and shapes that do not match
 * them WEFT_ERROR_SHAPE. */
WEFT_API weft_array *weft_einsum(const char *subscripts, const weft_array *const *operands, size_t count);

/* The sum of conj(a) * b along `axis` of each. The other axes broadcast. */
WEFT_API weft_array *weft_vecdot(const weft_array *a, const weft_array *b, int axis);

/* softmax(scale queries keys^T) values, for real queries (..., m, d), keys (..., n, d) and values (..., n, width),
 * whose leading axes broadcast. The usual scale is 1 / sqrt(d). If it is `causal`, query i sees only the keys up to i +
 * n - m, so the last query sees all. The m by n scores are never stored whole. */
WEFT_API weft_array *weft_attention(const weft_array *queries, const weft_array *keys, const weft_array *values,
                                    double scale, bool causal);

/* The same with a mask, which broadcasts to the scores. A real one is added to them, and a bool one is true where a
 * query sees a key. A query that sees none gives NaN. As in the formula, a value that the mask hides is multiplied by
 * 0, so one that is not finite still gives NaN. */
WEFT_API weft_array *weft_masked_attention(const weft_array *queries, const weft_array *keys, const weft_array *values,
                                           const weft_array *mask, double scale, bool causal);

/* The sum of x * y, and of conj(x) * y. */
WEFT_API weft_array *weft_dot(const weft_array *x, const weft_array *y);
WEFT_API weft_array *weft_dotc(const weft_array *x, const weft_array *y);

/* The Euclidean norm, without overflow or underflow on the way; and the sum of |re| + |im|. */
WEFT_API weft_array *weft_nrm2(const weft_array *x);
WEFT_API weft_array *weft_asum(const weft_array *x);

/* The i64 position, from 0, of the first NaN, else of the first largest or smallest |re| + |im|. An empty vector is an
 * error. */
WEFT_API weft_array *weft_iamax(const weft_array *x);
WEFT_API weft_array *weft_iamin(const weft_array *x);

/* alpha x. Unlike the other routines, it keeps NaN when alpha is 0. */
WEFT_API weft_array *weft_scal(const weft_array *alpha, const weft_array *x);

/* alpha x + y. */
WEFT_API weft_array *weft_axpy(const weft_array *alpha, const weft_array *x, const weft_array *y);

/* Exchanges the values of two arrays of one shape, type and device. Nothing moves unless others can write them. */
WEFT_API weft_status weft_swap(weft_array *x, weft_array *y);

/* The plane rotation that takes (a, b) to (r, 0), for each element. `c` is real. */
WEFT_API weft_status weft_rotg(const weft_array *a, const weft_array *b, weft_array **c, weft_array **s,
                               weft_array **r);

/* Applies it: c x + s y, and c y - conj(s) x. */
WEFT_API weft_status weft_rot(const weft_array *x, const weft_array *y, const weft_array *c, const weft_array *s,
                              weft_array **new_x, weft_array **new_y);

/* The modified rotation that zeroes the second of (sqrt(d1) x1, sqrt(d2) y1), computed on the host. Updates `d1`, `d2`
 * and `x1`, and writes the five parameters: the flag, h11, h21, h12 and h22. */
WEFT_API weft_status weft_rotmg(double *d1, double *d2, double *x1, double y1, double *parameters);

/* Applies a vector of such parameters: h11 x + h12 y, and h21 x + h22 y. */
WEFT_API weft_status weft_rotm(const weft_array *x, const weft_array *y, const weft_array *parameters,
                               weft_array **new_x, weft_array **new_y);

/* Bits of `form`. Only one triangle of a symmetric, Hermitian or triangular matrix counts, and of a Hermitian matrix's
 * diagonal only the real parts. A band of an m by n matrix has the shape (m, below + above + 1), with element (i, j) at
 * (i, below + j - i); an upper band has below = 0 and a lower one above = 0. A packed triangle is a vector of its rows,
 * one after another. A bit that means nothing to a routine is an error. */
typedef enum weft_blas_form {
    WEFT_BLAS_LOWER = 0,
    WEFT_BLAS_UPPER = 1,     /* the upper triangle counts */
    WEFT_BLAS_UNIT = 2,      /* a triangular matrix has ones on its diagonal, whatever is stored there */
    WEFT_BLAS_TRANSPOSE = 4, /* use the transpose of `a` */
    WEFT_BLAS_CONJUGATE = 8, /* use the conjugate of `a` */
    WEFT_BLAS_RIGHT = 16     /* `a` stands to the right of `b` */
} weft_blas_form;

/* alpha a x + beta y. */
WEFT_API weft_array *weft_gemv(const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);

/* The same for the band of a matrix that has `columns` columns, and `below` diagonals under the main one. */
WEFT_API weft_array *weft_gbmv(unsigned form, int64_t columns, int64_t below, const weft_array *alpha,
                               const weft_array *a, const weft_array *x, const weft_array *beta, const weft_array *y);

/* The same for a symmetric or Hermitian matrix: square, banded or packed. */
WEFT_API weft_array *weft_symv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);
WEFT_API weft_array *weft_hemv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);
WEFT_API weft_array *weft_sbmv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);
WEFT_API weft_array *weft_hbmv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);
WEFT_API weft_array *weft_spmv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);
WEFT_API weft_array *weft_hpmv(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *x,
                               const weft_array *beta, const weft_array *y);

/* a x, for a triangular matrix: square, banded or packed. */
WEFT_API weft_array *weft_trmv(unsigned form, const weft_array *a, const weft_array *x);
WEFT_API weft_array *weft_tbmv(unsigned form, const weft_array *a, const weft_array *x);
WEFT_API weft_array *weft_tpmv(unsigned form, const weft_array *a, const weft_array *x);

/* The x for which a x = b, for those. A zero on the diagonal gives infinities or NaN. These may wait. */
WEFT_API weft_array *weft_trsv(unsigned form, const weft_array *a, const weft_array *b);
WEFT_API weft_array *weft_tbsv(unsigned form, const weft_array *a, const weft_array *b);
WEFT_API weft_array *weft_tpsv(unsigned form, const weft_array *a, const weft_array *b);

/* a + alpha x transpose(y); for gerc, with y conjugated. */
WEFT_API weft_array *weft_ger(const weft_array *alpha, const weft_array *x, const weft_array *y, const weft_array *a);
WEFT_API weft_array *weft_gerc(const weft_array *alpha, const weft_array *x, const weft_array *y, const weft_array *a);

/* `a`, square or packed, with alpha x transpose(x) added to one triangle. The Hermitian forms conjugate what they
 * transpose, need a real alpha, and leave the diagonal real. */
WEFT_API weft_array *weft_syr(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *a);
WEFT_API weft_array *weft_her(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *a);
WEFT_API weft_array *weft_spr(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *a);
WEFT_API weft_array *weft_hpr(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *a);

/* The same with alpha x transpose(y) and its own transpose added, for any alpha. */
WEFT_API weft_array *weft_syr2(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *y,
                               const weft_array *a);
WEFT_API weft_array *weft_her2(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *y,
                               const weft_array *a);
WEFT_API weft_array *weft_spr2(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *y,
                               const weft_array *a);
WEFT_API weft_array *weft_hpr2(unsigned form, const weft_array *alpha, const weft_array *x, const weft_array *y,
                               const weft_array *a);

/* alpha a b + beta c. */
WEFT_API weft_array *weft_gemm(const weft_array *alpha, const weft_array *a, const weft_array *b,
                               const weft_array *beta, const weft_array *c);

/* The same for a symmetric or Hermitian `a`. */
WEFT_API weft_array *weft_symm(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b,
                               const weft_array *beta, const weft_array *c);
WEFT_API weft_array *weft_hemm(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b,
                               const weft_array *beta, const weft_array *c);

/* `c` with one triangle replaced by alpha a transpose(a) + beta c; with WEFT_BLAS_TRANSPOSE the product is
 * transpose(a) a. herk conjugates what it transposes, needs real factors, and leaves the diagonal real. */
WEFT_API weft_array *weft_syrk(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *beta,
                               const weft_array *c);
WEFT_API weft_array *weft_herk(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *beta,
                               const weft_array *c);

/* The same with alpha a transpose(b), or alpha transpose(a) b, and its own transpose, for any alpha. */
WEFT_API weft_array *weft_syr2k(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b,
                                const weft_array *beta, const weft_array *c);
WEFT_API weft_array *weft_her2k(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b,
                                const weft_array *beta, const weft_array *c);

/* For a triangular `a`: alpha a b; and the x for which a x = alpha b. Both wait. */
WEFT_API weft_array *weft_trmm(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b);
WEFT_API weft_array *weft_trsm(unsigned form, const weft_array *alpha, const weft_array *a, const weft_array *b);

#endif
