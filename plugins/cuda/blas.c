/* Products and triangular solves through cuBLAS. */
#include "plugins/cuda/blas.h"

#include "kernels/tables.h"
#include "platform/library_files.h"

const weft_vendor cuda_cublas = {.title = "cuBLAS",
                                 .setting = "cublas",
                                 .sonames = WEFT_VENDOR_LIST(WEFT_CUDA_FILES(cublas, 13, 12)),
                                 .symbols = (const char *const[]){CUDA_BLAS_FUNCTIONS(WEFT_VENDOR_NAME) NULL},
                                 .without = WEFT_WITHOUT_BLAS};

static weft_status check(const weft_host *host, const cublas *blas, cublasStatus_t code, const char *action) {
    if (code == CUBLAS_STATUS_SUCCESS)
        return WEFT_OK;
    return host->fail(host, code == CUBLAS_STATUS_ALLOC_FAILED ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                      "cuBLAS cannot %s: %s", action, blas->call.cublasGetStatusString(code));
}

static void close_library(void *state) {
    cublas *blas = state;
    if (blas->handle)
        blas->call.cublasDestroy(blas->handle);
    if (blas->workspace)
        cuda.cuMemFree(blas->workspace);
}

/* A new stream makes the handle forget its workspace. Without one, a captured call would allocate its own. */
static cublasStatus_t use_stream(cublas *blas, CUstream stream) {
    if (blas->stream == stream)
        return CUBLAS_STATUS_SUCCESS;
    cublasStatus_t code = blas->call.cublasSetStream(blas->handle, stream);
    if (code == CUBLAS_STATUS_SUCCESS)
        code = blas->call.cublasSetWorkspace(blas->handle, cuda_pointer(blas->workspace), blas->workspace_bytes);
    blas->stream = code == CUBLAS_STATUS_SUCCESS ? stream : NULL;
    return code;
}

static weft_status open_library(weft_queue *queue, cublas *blas) {
    weft_status status = cuda_load_library(queue, &cuda_cublas, &blas->library, &blas->call);
    if (status != WEFT_OK || blas->handle)
        return status;
    cuda_find_blas_lt(blas);
    /* These are the sizes that cuBLAS recommends. */
    blas->workspace_bytes = queue->target.architecture >= 90 ? 32 << 20 : 4 << 20;
    CUresult allocated = blas->workspace ? CUDA_SUCCESS : cuda.cuMemAlloc(&blas->workspace, blas->workspace_bytes);
    if (allocated != CUDA_SUCCESS)
        return cuda_check(queue->host, allocated, "allocate the workspace of cuBLAS");
    cublasHandle_t handle;
    cublasStatus_t code = blas->call.cublasCreate(&handle);
    if (code != CUBLAS_STATUS_SUCCESS)
        return check(queue->host, blas, code, "start");
    /* Otherwise the partial sums of a split half-precision product are rounded to 16 bits. */
    code = blas->call.cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    if (code == CUBLAS_STATUS_SUCCESS)
        blas->handle = handle;
    else
        blas->call.cublasDestroy(handle);
    return check(queue->host, blas, code, "start");
}

static void *matrix(const weft_blas_stack *stack, int index) {
    return cuda_pointer(stack->buffer->address +
                        (CUdeviceptr)weft_blas_offset(stack, index) * weft_dtypes[stack->dtype].bytes);
}

static cublasOperation_t transposition(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

static struct cuda_operand operand_of(const weft_blas_stack *stack) {
    return (struct cuda_operand){matrix(stack, 0), stack->step, stack->leading, transposition(stack->transposed),
                                 cuda_data_type(stack->dtype)};
}

static int multiply(CUstream stream, const void *arguments) {
    const cuda_product *p = arguments;
    const cublas *blas = p->blas;
    cublasStatus_t code = use_stream(p->blas, stream);
    if (code != CUBLAS_STATUS_SUCCESS)
        return code;
    int m = (int)p->m, n = (int)p->n, k = (int)p->k;
    cublasComputeType_t sums = weft_needs_f64((weft_dtype)p->dtype) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const void *one = weft_blas_one((weft_dtype)p->dtype), *zero = weft_blas_zero();
#define FORM(operand) (cublasOperation_t) p->operand.form
#define MATRIX(operand) p->operand.address, (cudaDataType)p->operand.type, (int)p->operand.leading
    if (p->batch == 1)
        return blas->call.cublasGemmEx(blas->handle, FORM(a), FORM(b), m, n, k, one, MATRIX(a), MATRIX(b), zero,
                                       MATRIX(c), sums, CUBLAS_GEMM_DEFAULT);
    return blas->call.cublasGemmStridedBatchedEx(blas->handle, FORM(a), FORM(b), m, n, k, one, MATRIX(a), p->a.step,
                                                 MATRIX(b), p->b.step, zero, MATRIX(c), p->c.step, (int)p->batch, sums,
                                                 CUBLAS_GEMM_DEFAULT);
#undef MATRIX
#undef FORM
}

static cublasStatus_t solve(const cublas *blas, const weft_blas_trsm *t, int index) {
    cublasFillMode_t triangle = t->upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    cublasDiagType_t diagonal = t->unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    void *a = matrix(&t->a, index), *b = matrix(&t->b, index);
#define SOLVE(letter) \
    (t->m == 1 ? blas->call.cublas##letter##trsv(blas->handle, triangle, transposition(!t->a.transposed), diagonal, \
                                                 t->n, a, t->a.leading, b, 1) \
               : blas->call.cublas##letter##trsm(blas->handle, CUBLAS_SIDE_RIGHT, triangle, \
                                                 transposition(t->a.transposed), diagonal, t->m, t->n, \
                                                 weft_blas_one(t->a.dtype), a, t->a.leading, b, t->b.leading))
    switch (t->a.dtype) {
    case WEFT_F32: return SOLVE(S);
    case WEFT_F64: return SOLVE(D);
    case WEFT_C64: return SOLVE(C);
    default: return SOLVE(Z);
    }
#undef SOLVE
}

/* Declines the call, or starts the library for it. */
static weft_status admit(weft_queue *queue, const weft_call *call, cublas **blas) {
    if (!weft_blas_fits(call))
        return WEFT_ERROR_UNSUPPORTED;
    *blas = weft_state_get(queue->host, &queue->states[WEFT_FAMILY_BLAS], sizeof **blas, close_library);
    return *blas ? open_library(queue, *blas) : WEFT_ERROR_MEMORY;
}

/* Before sm_80, cuBLAS itself may refuse bf16. */
bool cuda_supports_blas(weft_queue *queue, const weft_call *call) {
    cublas *blas;
    return (call->inputs[0].dtype != WEFT_BF16 || queue->target.architecture >= 80) &&
           admit(queue, call, &blas) == WEFT_OK &&
           (call->op != WEFT_CALL_GEMM_EPILOGUE || cuda_takes_epilogue(blas, call));
}

weft_status cuda_blas(weft_queue *queue, const weft_call *call) {
    cublas *blas;
    weft_status status = admit(queue, call, &blas);
    if (status != WEFT_OK)
        return status;
    if (call->op != WEFT_CALL_TRSM) {
        weft_blas_gemm g;
        weft_blas_read_gemm(call, &g);
        cuda_product wanted = {blas, operand_of(&g.a), operand_of(&g.b), operand_of(&g.c), g.batch, g.m, g.n,
                               g.k,  g.a.dtype};
        cublasStatus_t code = call->op == WEFT_CALL_GEMM_EPILOGUE
                                  ? cuda_multiply_with_epilogue(queue, call, &wanted)
                                  : (cublasStatus_t)cuda_call_library(queue, multiply, &wanted, sizeof wanted);
        /* Older devices lack bf16, and not every layout has an epilogue. */
        bool declined = code == CUBLAS_STATUS_NOT_SUPPORTED || code == CUBLAS_STATUS_ARCH_MISMATCH;
        return declined ? WEFT_ERROR_UNSUPPORTED : check(queue->host, blas, code, "multiply");
    }
    weft_blas_trsm trsm;
    weft_blas_read_trsm(call, &trsm);
    status = check(queue->host, blas, use_stream(blas, cuda_stream(queue)), "take its stream");
    for (int i = 0; status == WEFT_OK && i < trsm.batch; i++)
        status = check(queue->host, blas, solve(blas, &trsm, i), "solve");
    /* The output has changed by now, so the call must not be tried again. */
    return status == WEFT_OK ? WEFT_OK : WEFT_ERROR_DEVICE;
}
