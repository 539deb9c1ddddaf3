/* The work that is not a program. Each function is one weft_call_op. */
#ifndef WEFT_CPU_CALLS_H
#define WEFT_CPU_CALLS_H

#include "kernels/blas.h"
#include "kernels/counts.h"
#include "kernels/tables.h"
#include "kernels/vendor.h"
#include "plugins/cpu/cpu.h"

weft_status cpu_scan(weft_queue *queue, const weft_call *call);
weft_status cpu_sort(weft_queue *queue, const weft_call *call);
weft_status cpu_scatter(weft_queue *queue, const weft_call *call);
weft_status cpu_count(weft_queue *queue, const weft_call *call);
weft_status cpu_recurrence(weft_queue *queue, const weft_call *call);
weft_status cpu_sparse_product(weft_queue *queue, const weft_call *call);
weft_status cpu_blas(weft_queue *queue, const weft_call *call);
weft_status cpu_linalg(weft_queue *queue, const weft_call *call); /* all of <weft/call_linalg.h> */
weft_status cpu_fft(weft_queue *queue, const weft_call *call);    /* all of <weft/call_fft.h> */

extern const weft_vendor cpu_blas_vendor, cpu_lapack_vendor;

/* About how many elements are worth a task. */
enum { CPU_CALL_GRAIN = 1 << 15 };

static inline char *cpu_view_data(const weft_view *view) {
    return view->buffer->data + view->offset * weft_dtypes[view->dtype].bytes;
}

/* Memory for `count` things of `bytes` each, until the call ends. */
weft_status cpu_call_scratch(weft_queue *queue, int64_t count, size_t bytes, char **memory);

/* A BLAS or LAPACK. Starts zeroed. */
typedef struct cpu_library {
    weft_library library;
    int (*get_threads)(void); /* these two are OpenBLAS's own, or NULL */
    void (*set_threads)(int count);
} cpu_library;

/* weft_vendor_load; the library is also told the `threads` setting. */
weft_status cpu_load_library(weft_queue *queue, const weft_vendor *vendor, cpu_library *library, void *table);

/* OpenBLAS wakes its threads even for tiny matrices, which makes some routines ten times slower. The first stops that
 * if it can, and then returns a count that is not 0, for the second. */
int cpu_hold_threads(const cpu_library *library);
void cpu_release_threads(const cpu_library *library, int count);

/* OpenBLAS has buffers for only so many callers at once. */
enum { CPU_MOST_CALLERS = 32 };

/* Has `multiply` do a product, whole or in pieces on the queue's threads. */
typedef void cpu_multiply(const void *context, const weft_blas_gemm *product);
weft_status cpu_share_product(weft_queue *queue, const cpu_library *library, const weft_blas_gemm *product,
                              cpu_multiply *multiply, const void *context);

#endif
