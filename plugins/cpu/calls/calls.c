#include "plugins/cpu/calls/calls.h"

#include <weft/call_blas.h>
#include <weft/call_fft.h>
#include <weft/call_linalg.h>
#include <weft/call_signal.h>

weft_status cpu_call(weft_queue *queue, const weft_call *call) {
    switch (call->op) {
    case WEFT_CALL_SCAN: return cpu_scan(queue, call);
    case WEFT_CALL_SORT: return cpu_sort(queue, call);
    case WEFT_CALL_SCATTER: return cpu_scatter(queue, call);
    case WEFT_CALL_SCATTER_UNSORTED: return cpu_scatter_unsorted(queue, call);
    case WEFT_CALL_GEMM: return (cpu_supports_thin_product(call) ? cpu_thin_product : cpu_blas)(queue, call);
    case WEFT_CALL_TRSM:
    case WEFT_CALL_TRMM:
    case WEFT_CALL_SYRK:
    case WEFT_CALL_MATVEC: return cpu_blas(queue, call);
    case WEFT_CALL_MIXED_GEMM: return cpu_thin_product(queue, call);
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
    case WEFT_CALL_GEMM: return cpu_supports_thin_product(call) || cpu_supports_blas(queue, call);
    case WEFT_CALL_TRSM:
    case WEFT_CALL_TRMM:
    case WEFT_CALL_SYRK:
    case WEFT_CALL_MATVEC: return cpu_supports_blas(queue, call);
    case WEFT_CALL_MIXED_GEMM: return cpu_supports_thin_product(call);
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
