/* What the files that call cuBLAS share. */
#ifndef WEFT_CUDA_BLAS_H
#define WEFT_CUDA_BLAS_H

#include "plugins/cuda/operands.h"
#include "plugins/cuda/replay.h"
#include "plugins/kit/blas.h"
#include <cublasLt.h>
#include <cublas_v2.h>

/* clang-format off */
#define CUDA_BLAS_FUNCTIONS(X) \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSetWorkspace) X(cublasSetMathMode) \
    X(cublasGetStatusString) X(cublasGemmEx) X(cublasGemmStridedBatchedEx) \
    X(cublasStrsm) X(cublasDtrsm) X(cublasCtrsm) X(cublasZtrsm) \
    X(cublasStrsv) X(cublasDtrsv) X(cublasCtrsv) X(cublasZtrsv)
#define CUDA_BLAS_LT_FUNCTIONS(X) \
    X(cublasLtMatmul) X(cublasLtMatmulAlgoGetHeuristic) \
    X(cublasLtMatmulDescInit_internal) X(cublasLtMatmulDescSetAttribute) X(cublasLtMatrixLayoutInit_internal) \
    X(cublasLtMatmulPreferenceInit_internal) X(cublasLtMatmulPreferenceSetAttribute)
/* clang-format on */

typedef struct cublas {
    struct {
        CUDA_BLAS_FUNCTIONS(WEFT_VENDOR_POINTER)
    } call;
    struct {
        CUDA_BLAS_LT_FUNCTIONS(WEFT_VENDOR_POINTER)
    } lt;
    bool has_lt;
    weft_library library;
    cublasHandle_t handle;
    CUstream stream; /* the handle's, or NULL */
    CUdeviceptr workspace;
    size_t workspace_bytes;
} cublas;

/* A product as cuBLAS takes it. It is the key of a capture, so it has no padding. */
typedef struct cuda_product {
    cublas *blas;
    struct cuda_operand {
        void *address;
        int64_t step, leading, form, type;
    } a, b, c;
    int64_t batch, m, n, k, dtype;
} cuda_product;

/* Finds cuBLASLt's functions through the cuBLAS that links it, so the two are of one version. Windows does not search
 * there, and has no epilogues. */
void cuda_find_blas_lt(cublas *blas);

bool cuda_takes_epilogue(const cublas *blas, const weft_call *call);

/* Makes the product as WEFT_CALL_GEMM_EPILOGUE asks. */
cublasStatus_t cuda_multiply_with_epilogue(weft_queue *queue, const weft_call *call, const cuda_product *product);

#endif
