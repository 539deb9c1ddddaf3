/* One product that cuBLASLt scales and adds to as it stores it. Its activations are not used: it does not say what its
 * ReLU makes of a NaN, and its GELU has other bits than the formula that a program writes. */
#include "kernels/tables.h"
#include "platform/shared_library.h"
#include "plugins/cuda/blas.h"
#include <math.h>
#include <string.h>

/* It is the key of a capture, so it has no padding. */
typedef struct job {
    cuda_product product;
    float alpha, beta;
    const void *addend, *bias;
} job;

/* The library's descriptors lie on the stack, and need no release. */
typedef struct descriptors {
    cublasLtMatmulDescOpaque_t work;
    cublasLtMatrixLayoutOpaque_t a, b, c;
    cublasLtMatmulPreferenceOpaque_t wishes;
} descriptors;

void cuda_find_blas_lt(cublas *blas) {
    blas->has_lt = true;
#define FIND(name) blas->has_lt &= (*(void **)&blas->lt.name = weft_shared_symbol(blas->library.handle, #name)) != NULL;
    CUDA_BLAS_LT_FUNCTIONS(FIND)
#undef FIND
}

/* On an H100 the kernel after a smaller product takes less time than the library needs to choose its own. In f32 the
 * product dwarfs that kernel, and in f32 and f64 the library's kernels with a bias can be much slower than its others.
 */
bool cuda_takes_epilogue(const cublas *blas, const weft_call *call) {
    const int64_t *extents = call->outputs->extents;
    return blas->has_lt && weft_is_half(call->outputs->dtype) && extents[0] * extents[1] * extents[2] >= 1 << 22;
}

static cublasStatus_t describe_matrix(const cublas *blas, cublasLtMatrixLayout_t layout,
                                      const struct cuda_operand *matrix, int64_t rows, int64_t columns) {
    bool is_transposed = matrix->form == CUBLAS_OP_T;
    return blas->lt.cublasLtMatrixLayoutInit_internal(layout, sizeof *layout, (cudaDataType)matrix->type,
                                                      (uint64_t)(is_transposed ? columns : rows),
                                                      (uint64_t)(is_transposed ? rows : columns), matrix->leading);
}

static uint32_t alignment_of(const void *address) { return 1U << __builtin_ctzll((uintptr_t)address | 256); }

#define TRY(function, ...) \
    if (code == CUBLAS_STATUS_SUCCESS) \
    code = function(__VA_ARGS__)
#define SET(name, type, value) \
    TRY(blas->lt.cublasLtMatmulDescSetAttribute, &own->work, CUBLASLT_MATMUL_DESC_##name, &(type){value}, sizeof(type))
#define WISH(name, type, value) \
    TRY(blas->lt.cublasLtMatmulPreferenceSetAttribute, &own->wishes, CUBLASLT_MATMUL_PREF_##name, &(type){value}, \
        sizeof(type))

static cublasStatus_t describe(const job *wanted, descriptors *own) {
    const cuda_product *p = &wanted->product;
    const cublas *blas = p->blas;
    cublasStatus_t code =
        blas->lt.cublasLtMatmulDescInit_internal(&own->work, sizeof own->work, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    SET(TRANSA, int32_t, (int32_t)p->a.form);
    SET(TRANSB, int32_t, (int32_t)p->b.form);
    SET(EPILOGUE, uint32_t, wanted->bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT);
    SET(BIAS_POINTER, const void *, wanted->bias);
    TRY(describe_matrix, blas, &own->a, &p->a, p->m, p->k);
    TRY(describe_matrix, blas, &own->b, &p->b, p->k, p->n);
    TRY(describe_matrix, blas, &own->c, &p->c, p->m, p->n);
    TRY(blas->lt.cublasLtMatmulPreferenceInit_internal, &own->wishes, sizeof own->wishes);
    WISH(MAX_WORKSPACE_BYTES, uint64_t, blas->workspace_bytes);
    /* Otherwise the partial sums of a split half-precision product may be rounded to 16 bits. */
    WISH(REDUCTION_SCHEME_MASK, uint32_t, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
    WISH(MIN_ALIGNMENT_A_BYTES, uint32_t, alignment_of(p->a.address));
    WISH(MIN_ALIGNMENT_B_BYTES, uint32_t, alignment_of(p->b.address));
    WISH(MIN_ALIGNMENT_C_BYTES, uint32_t, alignment_of(wanted->addend));
    WISH(MIN_ALIGNMENT_D_BYTES, uint32_t, alignment_of(p->c.address));
    return code;
}

static int multiply(CUstream stream, const void *arguments) {
    const job *wanted = arguments;
    const cuda_product *p = &wanted->product;
    const cublas *blas = p->blas;
    cublasLtHandle_t handle = (cublasLtHandle_t)blas->handle; /* which cuBLAS allows */
    descriptors own;
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasStatus_t code = describe(wanted, &own);
    TRY(blas->lt.cublasLtMatmulAlgoGetHeuristic, handle, &own.work, &own.a, &own.b, &own.c, &own.c, &own.wishes, 1,
        &best, &found);
    if (code != CUBLAS_STATUS_SUCCESS || found == 0)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return blas->lt.cublasLtMatmul(handle, &own.work, &wanted->alpha, p->a.address, &own.a, p->b.address, &own.b,
                                   &wanted->beta, wanted->addend, &own.c, p->c.address, &own.c, &best.algo,
                                   cuda_pointer(blas->workspace), blas->workspace_bytes, stream);
}

cublasStatus_t cuda_multiply_with_epilogue(weft_queue *queue, const weft_call *call, const cuda_product *product) {
    double factors[2];
    memcpy(factors, call->params, sizeof factors);
    job wanted = {*product, (float)factors[0], (float)factors[1], product->c.address, NULL};
    if (wanted.beta != 0)
        wanted.addend = cuda_view_pointer(&call->inputs[2]);
    if (call->params[2])
        wanted.bias = cuda_view_pointer(&call->inputs[2]);
    /* The library cannot be told of the bias's alignment. */
    if (product->batch > 1 || alignment_of(wanted.bias) < 16)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    /* Other factors, such as a learning rate, may be new at each step, and each would need a capture of its own. */
    bool is_plain = fabsf(wanted.alpha) == 1 && (wanted.beta == 0 || fabsf(wanted.beta) == 1);
    return (cublasStatus_t)(is_plain ? cuda_call_library(queue, multiply, &wanted, sizeof wanted)
                                     : multiply(cuda_stream(queue), &wanted));
}
