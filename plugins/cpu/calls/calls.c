#include "plugins/cpu/calls/calls.h"

#include <dlfcn.h>
#include <weft/call_blas.h>
#include <weft/call_fft.h>
#include <weft/call_linalg.h>
#include <weft/call_signal.h>

weft_status cpu_call(weft_queue *queue, const weft_call *call) {
    switch (call->op) {
    case WEFT_CALL_SCAN: return cpu_scan(queue, call);
    case WEFT_CALL_SORT: return cpu_sort(queue, call);
    case WEFT_CALL_SCATTER: return cpu_scatter(queue, call);
    case WEFT_CALL_GEMM:
    case WEFT_CALL_TRSM:
    case WEFT_CALL_TRMM:
    case WEFT_CALL_SYRK:
    case WEFT_CALL_MATVEC: return cpu_blas(queue, call);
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
    case WEFT_CALL_COUNT: return cpu_count(queue, call);
    case WEFT_CALL_RECURRENCE: return cpu_recurrence(queue, call);
    case WEFT_CALL_SPARSE_PRODUCT: return cpu_sparse_product(queue, call);
    default: return queue->host->fail(queue->host, WEFT_ERROR_UNSUPPORTED, "the CPU has no call number %u", call->op);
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

weft_status cpu_load_library(weft_queue *queue, const weft_vendor *vendor, cpu_library *library, void *table) {
    bool first = !library->library.tried;
    weft_status status = weft_vendor_load(queue->host, vendor, &library->library, table);
    if (!first || status != WEFT_OK)
        return status;
    /* At a fork OpenBLAS stops its threads, and a call that is using them would wait for ever. */
    static void *_Atomic announced[2];
    void *_Atomic *known = &announced[vendor == &cpu_blas_vendor];
    if (*known != library->library.handle)
        queue->host->library_loaded();
    *known = library->library.handle;
    library->get_threads = (int (*)(void))dlsym(library->library.handle, "openblas_get_num_threads");
    library->set_threads = (void (*)(int))dlsym(library->library.handle, "openblas_set_num_threads");
    /* OpenBLAS has one count for the whole process, so it is left alone unless the user has chosen one. */
    if (library->set_threads && queue->host->setting(queue->host, "threads"))
        library->set_threads(queue->threads);
    return WEFT_OK;
}

/* For the same reason, only one queue at a time may change it. */
static atomic_flag threads_held = ATOMIC_FLAG_INIT;

int cpu_hold_threads(const cpu_library *library) {
    if (!library->get_threads || !library->set_threads || atomic_flag_test_and_set(&threads_held))
        return 0;
    int count = library->get_threads();
    library->set_threads(1);
    return count;
}

void cpu_release_threads(const cpu_library *library, int count) {
    library->set_threads(count);
    atomic_flag_clear(&threads_held);
}
