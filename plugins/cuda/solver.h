/* cuSOLVER, with the routines of cuBLAS for stacks of small matrices, and the memory that they work in. */
#ifndef WEFT_CUDA_SOLVER_H
#define WEFT_CUDA_SOLVER_H

#include "plugins/cuda/operands.h"
#include "plugins/kit/vendor.h"
#include <cublas_v2.h>
#include <cusolverDn.h>

/* A routine for each of the four types, of which the complex ones may have another name. */
#define FOUR(X, prefix, real, complex) X(prefix##S##real) X(prefix##D##real) X(prefix##C##complex) X(prefix##Z##complex)
#define SIZED(X, real, complex) \
    FOUR(X, cusolverDn, real, complex) FOUR(X, cusolverDn, real##_bufferSize, complex##_bufferSize)
/* A routine of the 64-bit interface, which takes the type as an argument. */
#define WIDE(X, name) X(cusolverDnX##name) X(cusolverDnX##name##_bufferSize)

/* clang-format off */
#define SOLVER_FUNCTIONS(X) \
    X(cusolverDnCreate) X(cusolverDnDestroy) X(cusolverDnSetStream) \
    X(cusolverDnCreateParams) X(cusolverDnDestroyParams) X(cusolverDnCreateGesvdjInfo) X(cusolverDnDestroyGesvdjInfo) \
    WIDE(X, getrf) X(cusolverDnXgetrs) WIDE(X, potrf) WIDE(X, geqrf) WIDE(X, syevd) WIDE(X, syevBatched) \
    WIDE(X, geev) WIDE(X, gesvd) \
    FOUR(X, cusolverDn, potrfBatched, potrfBatched) SIZED(X, orgqr, ungqr) SIZED(X, gesvdjBatched, gesvdjBatched) \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) FOUR(X, cublas, geam, geam) \
    FOUR(X, cublas, getrfBatched, getrfBatched) FOUR(X, cublas, getrsBatched, getrsBatched)
/* clang-format on */

typedef struct cuda_solver {
    struct {
        SOLVER_FUNCTIONS(WEFT_VENDOR_POINTER)
    } api;
    weft_library library;
    cusolverDnHandle_t handle;
    cusolverDnParams_t options;
    gesvdjInfo_t jacobi;
    cublasHandle_t blas;
    bool is_ready;
} cuda_solver;

/* A call of <weft/call_linalg.h> in progress. After its first failure, the functions and macros below do nothing. */
typedef struct solver_job {
    weft_queue *queue;
    const cuda_solver *solver;
    const weft_call *call;
    weft_dtype dtype;
    int rows, columns; /* of input 0 */
    int64_t count;
    weft_status status;
} solver_job;

/* Loads the libraries on first use. */
solver_job solver_begin(weft_queue *queue, const weft_call *call);

/* Records the result of a function of either library. One that cannot size its workspace declines the call. */
void solver_note(solver_job *job, const char *function, int result);

/* CALL(cusolverDnXgeev, ...) calls a function for `job`. TYPED picks one of FOUR by the job's type. */
#define CALL(function, ...) \
    (job->status == WEFT_OK ? solver_note(job, #function, (int)job->solver->api.function(__VA_ARGS__)) : (void)0)
#define TYPED(prefix, real, complex, ...) \
    (job->dtype == WEFT_F32   ? CALL(prefix##S##real, __VA_ARGS__) \
     : job->dtype == WEFT_F64 ? CALL(prefix##D##real, __VA_ARGS__) \
     : job->dtype == WEFT_C64 ? CALL(prefix##C##complex, __VA_ARGS__) \
                              : CALL(prefix##Z##complex, __VA_ARGS__))

/* The device address of entry `matrix` of a view's first axis, and the size of an entry. */
void *solver_entry(const weft_view *view, int64_t matrix);
size_t solver_entry_bytes(const weft_view *view);

/* Device memory until the call ends: of any size, 0 too; or holding a copy of a whole view; or holding the address of
 * each of its entries. */
void *solver_room(solver_job *job, size_t bytes);
void *solver_clone(solver_job *job, const weft_view *view);
void *solver_addresses(solver_job *job, const weft_view *view);

/* Copies the first `bytes` of each of the job's entries, which lie `pitch` bytes apart. */
void solver_copy(solver_job *job, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes);

/* The workspace of a 64-bit routine. Take it once the sizes are known. Giving it up may wait for the queue. */
typedef struct solver_workspace {
    size_t device_bytes, host_bytes;
    void *device, *host;
} solver_workspace;
void solver_take_workspace(solver_job *job, solver_workspace *work);
void solver_give_up_workspace(solver_job *job, const solver_workspace *work);

/* The runtime's row swaps are i32, and cuSOLVER's i64. These copy `count` of them from one form to the other. */
void solver_widen_swaps(solver_job *job, int64_t *to, const void *from, int64_t count);
void solver_narrow_swaps(solver_job *job, void *to, const int64_t *from, int64_t count);

/* Waits, and returns a copy of device memory that the caller frees; NULL after a failure. */
void *solver_download(solver_job *job, const void *from, size_t bytes);

#endif
