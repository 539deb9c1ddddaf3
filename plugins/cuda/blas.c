/* Products and triangular solves through cuBLAS. */
#include "plugins/kit/blas.h"
#include "kernels/tables.h"
#include "plugins/cuda/cuda.h"
#include <cublas_v2.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSetMathMode) X(cublasGetStatusString) \
    X(cublasGemmEx) X(cublasGemmStridedBatchedEx) \
    X(cublasStrsm) X(cublasDtrsm) X(cublasCtrsm) X(cublasZtrsm) \
    X(cublasStrsv) X(cublasDtrsv) X(cublasCtrsv) X(cublasZtrsv)
/* clang-format on */

typedef struct cublas {
    struct {
        FUNCTIONS(WEFT_VENDOR_POINTER)
    } call;
    weft_library library;
    cublasHandle_t handle;
} cublas;

const weft_vendor cuda_cublas = {
    .title = "cuBLAS",
    .setting = "cublas",
    .sonames = WEFT_VENDOR_LIST("libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so"),
    .symbols = (const char *const[]){FUNCTIONS(WEFT_VENDOR_NAME) NULL},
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
}

static weft_status open_library(weft_queue *queue, cublas *blas) {
    weft_status status = cuda_load_library(queue, &cuda_cublas, &blas->library, &blas->call);
    if (status != WEFT_OK || blas->handle)
        return status;
    cublasHandle_t handle;
    cublasStatus_t code = blas->call.cublasCreate(&handle);
    if (code != CUBLAS_STATUS_SUCCESS)
        return check(queue->host, blas, code, "start");
    /* Otherwise the partial sums of a split half-precision product are rounded to 16 bits. */
    code = blas->call.cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    if (code == CUBLAS_STATUS_SUCCESS)
        code = blas->call.cublasSetStream(handle, queue->stream);
    if (code == CUBLAS_STATUS_SUCCESS)
        blas->handle = handle;
    else
        blas->call.cublasDestroy(handle);
    return check(queue->host, blas, code, "start");
}

static void *matrix(const weft_blas_stack *stack, int index) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers, and cuBLAS's pointers. */
    return (void *)(stack->buffer->address +
                    (CUdeviceptr)weft_blas_offset(stack, index) * weft_dtypes[stack->dtype].bytes);
}

static cublasOperation_t transposition(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

static cublasStatus_t multiply(const cublas *blas, const weft_blas_gemm *g) {
    static const cudaDataType types[WEFT_DTYPE_END] = {
        [WEFT_F16] = CUDA_R_16F, [WEFT_BF16] = CUDA_R_16BF, [WEFT_F32] = CUDA_R_32F,
        [WEFT_F64] = CUDA_R_64F, [WEFT_C64] = CUDA_C_32F,   [WEFT_C128] = CUDA_C_64F};
    cublasOperation_t a_form = transposition(g->a.transposed), b_form = transposition(g->b.transposed);
    cudaDataType in = types[g->a.dtype], out = types[g->c.dtype];
    cublasComputeType_t sums = weft_needs_f64(g->a.dtype) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const void *one = weft_blas_one(g->a.dtype), *zero = weft_blas_zero();
    if (g->batch == 1)
        return blas->call.cublasGemmEx(blas->handle, a_form, b_form, g->m, g->n, g->k, one, matrix(&g->a, 0), in,
                                       g->a.leading, matrix(&g->b, 0), in, g->b.leading, zero, matrix(&g->c, 0), out,
                                       g->c.leading, sums, CUBLAS_GEMM_DEFAULT);
    return blas->call.cublasGemmStridedBatchedEx(blas->handle, a_form, b_form, g->m, g->n, g->k, one, matrix(&g->a, 0),
                                                 in, g->a.leading, g->a.step, matrix(&g->b, 0), in, g->b.leading,
                                                 g->b.step, zero, matrix(&g->c, 0), out, g->c.leading, g->c.step,
                                                 g->batch, sums, CUBLAS_GEMM_DEFAULT);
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

/* Before sm_80, cuBLAS itself may refuse a 16-bit type. */
bool cuda_supports_blas(weft_queue *queue, const weft_call *call) {
    cublas *blas;
    return (!weft_is_half(call->inputs[0].dtype) || queue->target.architecture >= 80) &&
           admit(queue, call, &blas) == WEFT_OK;
}

weft_status cuda_blas(weft_queue *queue, const weft_call *call) {
    cublas *blas;
    weft_status status = admit(queue, call, &blas);
    if (status != WEFT_OK)
        return status;
    if (call->op == WEFT_CALL_GEMM) {
        weft_blas_gemm gemm;
        weft_blas_read_gemm(call, &gemm);
        cublasStatus_t code = multiply(blas, &gemm);
        /* Older devices lack bf16. */
        bool declined = code == CUBLAS_STATUS_NOT_SUPPORTED || code == CUBLAS_STATUS_ARCH_MISMATCH;
        return declined ? WEFT_ERROR_UNSUPPORTED : check(queue->host, blas, code, "multiply");
    }
    weft_blas_trsm trsm;
    weft_blas_read_trsm(call, &trsm);
    for (int i = 0; status == WEFT_OK && i < trsm.batch; i++)
        status = check(queue->host, blas, solve(blas, &trsm, i), "solve");
    /* The output has changed by now, so the call must not be tried again. */
    return status == WEFT_OK ? WEFT_OK : WEFT_ERROR_DEVICE;
}
