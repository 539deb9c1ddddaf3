/* Sparse products through cuSPARSE, or without it through the kernel that all GPUs share. */
#include "kernels/tables.h"
#include "platform/library_files.h"
#include "plugins/cuda/operands.h"
#include "plugins/cuda/replay.h"
#include "plugins/kit/blas.h"
#include <cusparse.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(cusparseCreate) X(cusparseDestroy) X(cusparseSetStream) X(cusparseGetErrorString) \
    X(cusparseCreateCsr) X(cusparseDestroySpMat) X(cusparseCreateDnVec) X(cusparseDestroyDnVec) \
    X(cusparseCreateDnMat) X(cusparseDestroyDnMat) \
    X(cusparseSpMV_bufferSize) X(cusparseSpMV) X(cusparseSpMM_bufferSize) X(cusparseSpMM)
/* clang-format on */

typedef struct cusparse {
    struct {
        FUNCTIONS(WEFT_VENDOR_POINTER)
    } call;
    weft_library library;
    cusparseHandle_t handle;
} cusparse;

const weft_vendor cuda_cusparse = {.title = "cuSPARSE",
                                   .setting = "cusparse",
                                   .sonames = WEFT_VENDOR_LIST(WEFT_CUDA_FILES(cusparse, 12, 12)),
                                   .symbols = (const char *const[]){FUNCTIONS(WEFT_VENDOR_NAME) NULL},
                                   .without = "sparse products are slower where a few rows hold most entries"};

/* The descriptors of one product: vectors, or else matrices, for the dense operand and the result. */
typedef struct product {
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t vectors[2];
    cusparseDnMatDescr_t matrices[2];
    weft_dtype dtype;
} product;

static weft_status check(const weft_host *host, const cusparse *sparse, cusparseStatus_t code, const char *action) {
    if (code == CUSPARSE_STATUS_SUCCESS)
        return WEFT_OK;
    return host->fail(host,
                      code == CUSPARSE_STATUS_ALLOC_FAILED    ? WEFT_ERROR_MEMORY
                      : code == CUSPARSE_STATUS_NOT_SUPPORTED ? WEFT_ERROR_UNSUPPORTED
                                                              : WEFT_ERROR_DEVICE,
                      "cuSPARSE cannot %s: %s", action, sparse->call.cusparseGetErrorString(code));
}

static void close_library(void *state) {
    cusparse *sparse = state;
    if (sparse->handle)
        sparse->call.cusparseDestroy(sparse->handle);
}

static weft_status open_library(weft_queue *queue, cusparse *sparse) {
    weft_status status = cuda_load_library(queue, &cuda_cusparse, &sparse->library, &sparse->call);
    if (status != WEFT_OK || sparse->handle)
        return status;
    cusparseHandle_t handle;
    cusparseStatus_t code = sparse->call.cusparseCreate(&handle);
    if (code != CUSPARSE_STATUS_SUCCESS)
        return check(queue->host, sparse, code, "start");
    code = sparse->call.cusparseSetStream(handle, queue->stream);
    if (code == CUSPARSE_STATUS_SUCCESS)
        sparse->handle = handle;
    else
        sparse->call.cusparseDestroy(handle);
    return check(queue->host, sparse, code, "start");
}

static cusparseStatus_t describe(const cusparse *sparse, const weft_call *call, product *p) {
    const weft_view *in = call->inputs, *dense[] = {&in[3], call->outputs};
    cusparseIndexType_t index = in->dtype == WEFT_I32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    int64_t width = call->outputs->extents[1];
    cusparseStatus_t code =
        sparse->call.cusparseCreateCsr(&p->matrix, dense[1]->extents[0], dense[0]->extents[0], in[2].extents[0],
                                       cuda_view_pointer(&in[0]), cuda_view_pointer(&in[1]), cuda_view_pointer(&in[2]),
                                       index, index, CUSPARSE_INDEX_BASE_ZERO, cuda_data_type(p->dtype));
    for (int i = 0; code == CUSPARSE_STATUS_SUCCESS && i < 2; i++)
        code = width == 1 ? sparse->call.cusparseCreateDnVec(&p->vectors[i], dense[i]->extents[0],
                                                             cuda_view_pointer(dense[i]), cuda_data_type(p->dtype))
                          : sparse->call.cusparseCreateDnMat(&p->matrices[i], dense[i]->extents[0], width, width,
                                                             cuda_view_pointer(dense[i]), cuda_data_type(p->dtype),
                                                             CUSPARSE_ORDER_ROW);
    return code;
}

static void discard(const cusparse *sparse, const product *p) {
    if (p->matrix)
        sparse->call.cusparseDestroySpMat(p->matrix);
    for (int i = 0; i < 2; i++) {
        if (p->vectors[i])
            sparse->call.cusparseDestroyDnVec(p->vectors[i]);
        if (p->matrices[i])
            sparse->call.cusparseDestroyDnMat(p->matrices[i]);
    }
}

static weft_status multiply(const weft_host *host, const cusparse *sparse, const product *p) {
    const void *one = weft_blas_one(p->dtype), *zero = weft_blas_zero();
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
#define PRODUCT(form, last) \
    (p->vectors[0] \
         ? sparse->call.cusparseSpMV##form(sparse->handle, plain, one, p->matrix, p->vectors[0], zero, p->vectors[1], \
                                           cuda_data_type(p->dtype), CUSPARSE_SPMV_ALG_DEFAULT, last) \
         : sparse->call.cusparseSpMM##form(sparse->handle, plain, plain, one, p->matrix, p->matrices[0], zero, \
                                           p->matrices[1], cuda_data_type(p->dtype), CUSPARSE_SPMM_ALG_DEFAULT, last))
    size_t bytes = 0;
    weft_buffer *work = NULL;
    weft_status status = check(host, sparse, PRODUCT(_bufferSize, &bytes), "size its work space");
    if (status == WEFT_OK)
        status = host->scratch(host, bytes + 1, &work);
    return status == WEFT_OK ? check(host, sparse, PRODUCT(, cuda_pointer(work->address)), "multiply") : status;
#undef PRODUCT
}

/* cuSPARSE's kernels may count in the type of the matrix's indices, in the dense operands too. */
static bool is_within_reach(const weft_call *call) {
    const weft_view *dense = &call->inputs[3], *result = call->outputs;
    int64_t rows = dense->extents[0] > result->extents[0] ? dense->extents[0] : result->extents[0];
    return call->inputs->dtype != WEFT_I32 || rows * result->extents[1] <= INT32_MAX;
}

static weft_status find_library(weft_queue *queue, cusparse **sparse) {
    *sparse = weft_state_get(queue->host, &queue->states[WEFT_FAMILY_SPARSE], sizeof **sparse, close_library);
    return *sparse ? open_library(queue, *sparse) : WEFT_ERROR_MEMORY;
}

/* What cuSPARSE declines goes to the shared kernel, so that decides. */
bool cuda_supports_sparse_product(weft_queue *queue, const weft_call *call) {
    cusparse *sparse;
    weft_status status = find_library(queue, &sparse);
    return (status == WEFT_OK || status == WEFT_ERROR_UNSUPPORTED) && weft_gpu_supports(&queue->gpu, call);
}

weft_status cuda_sparse_product(weft_queue *queue, const weft_call *call) {
    if (!is_within_reach(call))
        return weft_gpu_call(&queue->gpu, call);
    cusparse *sparse;
    weft_status status = find_library(queue, &sparse);
    if (status == WEFT_OK) {
        cuda_stream(queue); /* the library's handle has the stream already */
        product p = {.dtype = call->outputs->dtype};
        status = check(queue->host, sparse, describe(sparse, call, &p), "describe the operands");
        if (status == WEFT_OK)
            status = multiply(queue->host, sparse, &p);
        discard(sparse, &p);
    }
    return status == WEFT_ERROR_UNSUPPORTED ? weft_gpu_call(&queue->gpu, call) : status;
}
