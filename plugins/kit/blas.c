/* A row-major matrix is its own transpose in column-major order. So C = A B is handed over as C' = B' A', and A X = B
 * as X' A' = B', and nothing moves. */
#include "plugins/kit/blas.h"

#include "kernels/tables.h"
#include <limits.h>

bool weft_blas_read_stack(const weft_view *view, weft_blas_stack *stack) {
    int64_t rows = view->extents[1], columns = view->extents[2];
    bool by_rows = columns == 1 || view->strides[2] == 1;
    int64_t leading = !by_rows ? view->strides[2] : rows == 1 ? columns : view->strides[1];
    *stack = (weft_blas_stack){view->buffer, view->offset, view->extents[0] > 1 ? view->strides[0] : 0,
                               (int)leading, !by_rows,     view->dtype};
    return view->extents[0] <= INT_MAX && rows <= INT_MAX && columns <= INT_MAX && leading <= INT_MAX;
}

bool weft_blas_read_gemm(const weft_call *call, weft_blas_gemm *gemm) {
    const int64_t *result = call->outputs[0].extents;
    *gemm = (weft_blas_gemm){
        .batch = (int)result[0], .m = (int)result[2], .n = (int)result[1], .k = (int)call->inputs[0].extents[2]};
    if (!weft_blas_read_stack(&call->inputs[1], &gemm->a) || !weft_blas_read_stack(&call->inputs[0], &gemm->b) ||
        !weft_blas_read_stack(&call->outputs[0], &gemm->c))
        return false;
    /* Evenly spaced columns against one matrix are one product. */
    if (gemm->a.step == 0 && !gemm->b.transposed && gemm->b.step == result[1] * gemm->b.leading &&
        result[0] * result[1] <= INT_MAX) {
        gemm->n *= gemm->batch;
        gemm->batch = 1;
    }
    return true;
}

bool weft_blas_read_trsm(const weft_call *call, weft_blas_trsm *trsm) {
    const int64_t *result = call->outputs[0].extents;
    *trsm =
        (weft_blas_trsm){.batch = (int)result[0], .m = (int)result[2], .n = (int)result[1], .unit = call->params[1]};
    bool fits = weft_blas_read_stack(&call->inputs[0], &trsm->a) && weft_blas_read_stack(&call->outputs[0], &trsm->b);
    trsm->upper = (call->params[0] != 0) == trsm->a.transposed;
    return fits;
}

bool weft_blas_fits(const weft_call *call) {
    weft_blas_stack stack;
    bool fits = weft_blas_read_stack(call->outputs, &stack);
    for (uint32_t i = 0; fits && i < call->input_count; i++)
        fits = weft_blas_read_stack(&call->inputs[i], &stack);
    return fits;
}

const void *weft_blas_one(weft_dtype dtype) {
    static const _Alignas(16) float narrow[2] = {1};
    static const _Alignas(16) double wide[2] = {1};
    return weft_needs_f64(dtype) ? (const void *)wide : narrow;
}

const void *weft_blas_zero(void) {
    static const _Alignas(16) double zero[2] = {0};
    return zero;
}
