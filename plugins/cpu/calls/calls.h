/* The work that is not a program. */
#ifndef WEFT_CPU_CALLS_H
#define WEFT_CPU_CALLS_H

#include "kernels/counts.h"
#include "kernels/tables.h"
#include "plugins/cpu/calls/library.h"
#include "plugins/cpu/watch.h"
#include "plugins/kit/blas.h"

weft_status cpu_scan(weft_queue *queue, const weft_call *call);
weft_status cpu_sort(weft_queue *queue, const weft_call *call);
weft_status cpu_scatter(weft_queue *queue, const weft_call *call);
weft_status cpu_scatter_unsorted(weft_queue *queue, const weft_call *call);
weft_status cpu_nonzero(weft_queue *queue, const weft_call *call);
weft_status cpu_count(weft_queue *queue, const weft_call *call);
weft_status cpu_recurrence(weft_queue *queue, const weft_call *call);
weft_status cpu_sparse_product(weft_queue *queue, const weft_call *call);
weft_status cpu_blas(weft_queue *queue, const weft_call *call);
weft_status cpu_thin_product(weft_queue *queue, const weft_call *call);
weft_status cpu_tiled_product(weft_queue *queue, const weft_call *call);
weft_status cpu_attention(weft_queue *queue, const weft_call *call);
weft_status cpu_linalg(weft_queue *queue, const weft_call *call); /* all of <weft/call_linalg.h> */
weft_status cpu_fft(weft_queue *queue, const weft_call *call);    /* all of <weft/call_fft.h> */

/* Whether the function of the same name takes the call. */
bool cpu_supports_scan(const weft_call *call);
bool cpu_supports_sort(const weft_call *call);
bool cpu_supports_scatter(const weft_call *call);
bool cpu_supports_scatter_unsorted(const weft_call *call);
bool cpu_supports_thin_product(const weft_call *call);
bool cpu_supports_tiled_product(const weft_call *call);
bool cpu_supports_attention(const weft_queue *queue, const weft_call *call);

/* What cpu_blas would say before it runs the call. It loads the library. */
weft_status cpu_admit_blas(weft_queue *queue, const weft_call *call);

/* Whether cpu_tiled_product takes the call, and is faster than a BLAS. */
bool cpu_prefers_tiled_product(const weft_queue *queue, const weft_call *call);

extern const weft_vendor cpu_blas_vendor, cpu_lapack_vendor;

/* About how many elements are worth a task. */
enum { CPU_CALL_GRAIN = 1 << 15 };

static inline char *cpu_view_data(const weft_view *view) {
    return view->buffer->data + view->offset * weft_dtypes[view->dtype].bytes;
}

/* Memory for `count` things of `bytes` each, until the call ends. */
weft_status cpu_call_scratch(weft_queue *queue, int64_t count, size_t bytes, char **memory);

/* Has `multiply` do a product, whole or in pieces on the queue's threads. */
typedef void cpu_multiply(const void *context, const weft_blas_gemm *product);
weft_status cpu_share_product(weft_queue *queue, cpu_library *library, const weft_blas_gemm *product,
                              cpu_multiply *multiply, const void *context);

#endif
