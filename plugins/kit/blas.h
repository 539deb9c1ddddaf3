/* The calls of <weft/call_blas.h> in the terms of a column-major BLAS, which every vendor offers. */
#ifndef WEFT_KIT_BLAS_H
#define WEFT_KIT_BLAS_H

#include <weft/call_blas.h>

/* For weft_vendor.without. */
#define WEFT_WITHOUT_BLAS "matrix products and triangular solves run as composed programs, which are much slower"

/* A stack of column-major matrices. All is counted in elements. */
typedef struct weft_blas_stack {
    weft_buffer *buffer;
    int64_t offset;
    int64_t step; /* from one matrix to the next */
    int leading;
    bool transposed; /* the routine is to use the transpose of what is stored */
    weft_dtype dtype;
} weft_blas_stack;

/* c = a b, where a is m by k and b is k by n. */
typedef struct weft_blas_gemm {
    int batch, m, n, k;
    weft_blas_stack a, b, c;
} weft_blas_gemm;

/* b, which is m by n, becomes the x for which x a = b: a solve from the right. `upper` is said of what is stored. */
typedef struct weft_blas_trsm {
    int batch, m, n;
    bool upper, unit;
    weft_blas_stack a, b;
} weft_blas_trsm;

/* False if a number does not fit 32 bits; the plugin then declines. The first describes the transposes of a view's
 * matrices, and the last serves WEFT_CALL_TRMM too. */
bool weft_blas_read_stack(const weft_view *view, weft_blas_stack *stack);
bool weft_blas_read_gemm(const weft_call *call, weft_blas_gemm *gemm);
bool weft_blas_read_trsm(const weft_call *call, weft_blas_trsm *trsm);

/* Whether those succeed on every view of the call. */
bool weft_blas_fits(const weft_call *call);

/* Where matrix `index` starts in the buffer. */
static inline int64_t weft_blas_offset(const weft_blas_stack *stack, int index) {
    return stack->offset + index * stack->step;
}

/* Tables of a vendor's functions list f32, f64, c64 and c128 in this order. -1 for any other type. */
enum { WEFT_BLAS_TYPES = 4 };
static inline int weft_blas_type(weft_dtype dtype) {
    return dtype >= WEFT_F32 && dtype <= WEFT_C128 ? (int)dtype - WEFT_F32 : -1;
}

/* The address of 1 or 0 in a type of those four. */
const void *weft_blas_one(weft_dtype dtype);
const void *weft_blas_zero(void);

#endif
