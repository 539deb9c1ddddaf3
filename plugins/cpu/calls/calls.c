#include "plugins/cpu/calls/calls.h"

#include <weft/call_blas.h>
#include <weft/call_fft.h>
#include <weft/call_linalg.h>
#include <weft/call_signal.h>

typedef weft_status method(weft_queue *queue, const weft_call *call);

/* NULL if the product is declined, or if its library fails to load. `status` then says which. */
static method *choose_product(weft_queue *queue, const weft_call *call, weft_status *status) {
    *status = WEFT_ERROR_UNSUPPORTED;
    if (cpu_supports_thin_product(call))
        return cpu_thin_product;
    if (cpu_prefers_tiled_product(queue, call))
        return cpu_tiled_product;
    /* The runtime converts 16-bit floats, and asks again. */
    if (call->inputs[0].dtype != call->outputs->dtype || call->op == WEFT_CALL_MIXED_GEMM)
        return NULL;
    if ((*status = cpu_admit_blas(queue, call)) == WEFT_OK)
        return cpu_blas;
    return *status == WEFT_ERROR_UNSUPPORTED && cpu_supports_tiled_product(call) ? cpu_tiled_product : NULL;
}

static weft_status multiply(weft_queue *queue, const weft_call *call) {
    weft_status status;
    method *chosen = choose_product(queue, call, &status);
    return chosen ? chosen(queue, call) : status;
}

weft_status cpu_call(weft_queue *queue, const weft_call *call) {
    switch (call->op) {
    case WEFT_CALL_SCAN: return cpu_scan(queue, call);
    case WEFT_CALL_SORT: return cpu_sort(queue, call);
    case WEFT_CALL_SCATTER: return cpu_scatter(queue, call);
    case WEFT_CALL_SCATTER_UNSORTED: return cpu_scatter_unsorted(queue, call);
    case WEFT_CALL_GEMM:
    case WEFT_CALL_MIXED_GEMM: return multiply(queue, call);
    case WEFT_CALL_TRSM:
    case WEFT_CALL_TRMM:
    case WEFT_CALL_SYRK:
    case WEFT_CALL_MATVEC: return cpu_blas(queue, call);
    case WEFT_CALL_ATTENTION: return cpu_attention(queue, call);
    case WEFT_CALL_LU:
    case WEFT_CALL_LU_SOLVE:
    case WEFT_CALL_CHOLESKY:
    case WEFT_CALL_QR:
    case WEFT_CALL_EIGH:
    case WEFT_CALL_EIG:
    case WEFT_CALL_SVD: return cpu_linalg(queue, call);
    case WEFT_CALL_FFT:
    case WEFT_CALL_RFFT:
    case WEFT_CALL_IRFFT: return cpu_fft(queue, call);
    case WEFT_CALL_NONZERO: return cpu_nonzero(queue, call);
    case WEFT_CALL_COUNT: return cpu_count(queue, call);
    case WEFT_CALL_RECURRENCE: return cpu_recurrence(queue, call);
    case WEFT_CALL_SPARSE_PRODUCT: return cpu_sparse_product(queue, call);
    default: return queue->host->fail(queue->host, WEFT_ERROR_UNSUPPORTED, "the CPU has no call number %u", call->op);
    }
}

bool cpu_supports(weft_queue *queue, const weft_call *call) {
    switch (call->op) {
    case WEFT_CALL_SCAN: return cpu_supports_scan(call);
    case WEFT_CALL_SORT: return cpu_supports_sort(call);
    case WEFT_CALL_SCATTER: return cpu_supports_scatter(call);
    case WEFT_CALL_SCATTER_UNSORTED: return cpu_supports_scatter_unsorted(call);
    case WEFT_CALL_GEMM:
    case WEFT_CALL_MIXED_GEMM: return choose_product(queue, call, &(weft_status){WEFT_OK}) != NULL;
    case WEFT_CALL_TRSM:
    case WEFT_CALL_TRMM:
    case WEFT_CALL_SYRK:
    case WEFT_CALL_MATVEC: return cpu_admit_blas(queue, call) == WEFT_OK;
    case WEFT_CALL_ATTENTION: return cpu_supports_attention(queue, call);
    case WEFT_CALL_FFT:
    case WEFT_CALL_RFFT:
    case WEFT_CALL_IRFFT:
    case WEFT_CALL_NONZERO:
    case WEFT_CALL_COUNT:
    case WEFT_CALL_RECURRENCE:
    case WEFT_CALL_SPARSE_PRODUCT: return true;
    default: return false;
    }
}

weft_status cpu_call_scratch(weft_queue *queue, int64_t count, size_t bytes, char **memory) {
    size_t total;
    if (__builtin_mul_overflow(count, bytes, &total))
        return queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "the scratch memory needed exceeds the address space");
    weft_buffer *buffer;
    weft_status status = queue->host->scratch(queue->host, total, &buffer);
    if (status == WEFT_OK)
        *memory = buffer->data;
    return status;
}
