/* The calls of <weft/call_linalg.h>. A stack goes to a batched routine where there is one that suits it, and otherwise
 * through the routine for one matrix. */
#include "kernels/blas.h"
#include "kernels/tables.h"
#include "plugins/cuda/solver.h"
#include <math.h>
#include <weft/call_linalg.h>

enum {
    /* Some batched routines lay the stack along an axis of the grid that ends at 65,535. */
    MOST_IN_BATCH = 32768,
    LARGEST_BATCHED = 512,
    LARGEST_JACOBI = 32,
    MOST_WORKSPACE = 256 << 20
};

#define SOLVER(name, ...) TYPED(cusolverDn, name, name, job->solver->handle, __VA_ARGS__)
#define SOLVER_PAIR(real, complex, ...) TYPED(cusolverDn, real, complex, job->solver->handle, __VA_ARGS__)
#define BLAS(name, ...) TYPED(cublas, name, name, job->solver->blas, __VA_ARGS__)

/* `i` counts the job's matrices, `step` at a time. */
#define FOR_MATRICES(i, step) for (int64_t i = 0; i < job->count && job->status == WEFT_OK; i += (step))

static int batch_at(const solver_job *job, int64_t first, int most) {
    return job->count - first < most ? (int)(job->count - first) : most;
}

static void *output(const solver_job *job, int which, int64_t matrix) {
    return solver_entry(&job->call->outputs[which], matrix);
}

static size_t matrix_bytes(const solver_job *job) { return solver_entry_bytes(job->call->inputs); }
static void *matrix_at(const solver_job *job, void *stack, int64_t i) { return (char *)stack + i * matrix_bytes(job); }
static void *address_at(void *addresses, int64_t i) { return (void **)addresses + i; }
static void *elements(solver_job *job, int64_t count) {
    return solver_room(job, (size_t)count * weft_dtypes[job->dtype].bytes);
}

static void copy_input(solver_job *job, int from, int to) {
    size_t bytes = solver_entry_bytes(&job->call->inputs[from]);
    solver_copy(job, output(job, to, 0), bytes, solver_entry(&job->call->inputs[from], 0), bytes, bytes);
}

/* A batched routine gives each matrix one block of threads, which pays once there are enough of them. */
static bool is_batched(const solver_job *job) {
    return job->rows == job->columns && job->count > 1 && job->rows <= LARGEST_BATCHED && job->rows <= 16 * job->count;
}

/* cuBLAS's batched LU squares the parts of complex pivots, so it can be trusted only where that stays in range. This
 * looks at the pivots on the diagonals of `factors`, and waits. */
static bool has_safe_pivots(solver_job *job, const weft_view *factors) {
    if (!weft_is_complex(job->dtype))
        return true;
    size_t n = (size_t)job->rows, bytes = (size_t)job->count * matrix_bytes(job);
    void *parts = solver_download(job, solver_entry(factors, 0), bytes);
    double limit = job->dtype == WEFT_C64 ? 0x1p40 : 0x1p400;
    bool safe = true;
    for (size_t i = 0; parts && safe && i < (size_t)job->count * n; i++) {
        size_t at = 2 * (i * n + i % n);
        double size = job->dtype == WEFT_C64 ? fabsf(((float *)parts)[at]) + fabsf(((float *)parts)[at + 1])
                                             : fabs(((double *)parts)[at]) + fabs(((double *)parts)[at + 1]);
        safe = size > 1 / limit && size < limit;
    }
    free(parts);
    return safe;
}

static void lu(solver_job *job) {
    int m = job->rows, n = job->columns, length = 0;
    copy_input(job, 0, 1);
    if (is_batched(job)) {
        void *a = solver_addresses(job, &job->call->outputs[1]);
        FOR_MATRICES (i, MOST_IN_BATCH)
            BLAS(getrfBatched, n, address_at(a, i), n, output(job, 2, i), output(job, 0, i),
                 batch_at(job, i, MOST_IN_BATCH));
        if (has_safe_pivots(job, &job->call->outputs[1]))
            return;
        copy_input(job, 0, 1);
    }
    SOLVER(getrf_bufferSize, m, n, output(job, 1, 0), m, &length);
    void *work = elements(job, length);
    FOR_MATRICES (i, 1)
        SOLVER(getrf, m, n, output(job, 1, i), m, work, output(job, 2, i), output(job, 0, i));
}

static void lu_solve(solver_job *job) {
    const weft_view *factors = &job->call->inputs[0], *swaps = &job->call->inputs[1];
    int n = job->rows, sides = (int)job->call->inputs[2].extents[1], refused = 0;
    copy_input(job, 2, 0);
    if (is_batched(job) && sides <= LARGEST_BATCHED && has_safe_pivots(job, factors)) {
        void *a = solver_addresses(job, factors), *b = solver_addresses(job, job->call->outputs);
        FOR_MATRICES (i, MOST_IN_BATCH) {
            BLAS(getrsBatched, CUBLAS_OP_N, n, sides, address_at(a, i), n, solver_entry(swaps, i), address_at(b, i), n,
                 &refused, batch_at(job, i, MOST_IN_BATCH));
            solver_note(job, "cublas<t>getrsBatched", refused);
        }
        return;
    }
    int *info = solver_room(job, sizeof *info);
    FOR_MATRICES (i, 1)
        SOLVER(getrs, CUBLAS_OP_N, n, sides, solver_entry(factors, i), n, solver_entry(swaps, i), output(job, 0, i), n,
               info);
}

static void cholesky(solver_job *job) {
    int n = job->rows, length = 0;
    copy_input(job, 0, 1);
    if (is_batched(job)) {
        void *a = solver_addresses(job, &job->call->outputs[1]);
        FOR_MATRICES (i, MOST_IN_BATCH)
            SOLVER(potrfBatched, CUBLAS_FILL_MODE_LOWER, n, address_at(a, i), n, output(job, 0, i),
                   batch_at(job, i, MOST_IN_BATCH));
        return;
    }
    SOLVER(potrf_bufferSize, CUBLAS_FILL_MODE_LOWER, n, output(job, 1, 0), n, &length);
    void *work = elements(job, length);
    FOR_MATRICES (i, 1)
        SOLVER(potrf, CUBLAS_FILL_MODE_LOWER, n, output(job, 1, i), n, work, length, output(job, 0, i));
}

static void qr(solver_job *job) {
    const weft_view *q = &job->call->outputs[1];
    int m = job->rows, n = job->columns, k = m < n ? m : n, width = (int)q->extents[1], lengths[2] = {0};
    size_t scales_bytes = (size_t)k * weft_dtypes[job->dtype].bytes;
    void *scales = elements(job, job->count * k);
    SOLVER(geqrf_bufferSize, m, n, output(job, 0, 0), m, &lengths[0]);
    SOLVER_PAIR(orgqr_bufferSize, ungqr_bufferSize, m, width, k, output(job, 1, 0), m, scales, &lengths[1]);
    int length = lengths[lengths[1] > lengths[0]], *info = solver_room(job, sizeof *info);
    void *work = elements(job, length);
    copy_input(job, 0, 0);
    FOR_MATRICES (i, 1)
        SOLVER(geqrf, m, n, output(job, 0, i), m, (void *)((char *)scales + i * scales_bytes), work, length, info);
    solver_copy(job, output(job, 1, 0), solver_entry_bytes(q), output(job, 0, 0), matrix_bytes(job), m * scales_bytes);
    FOR_MATRICES (i, 1)
        SOLVER_PAIR(orgqr, ungqr, m, width, k, output(job, 1, i), m, (void *)((char *)scales + i * scales_bytes), work,
                    length, info);
}

static bool wants_vectors(const solver_job *job) { return job->call->output_count > 2; }

static cusolverEigMode_t mode_of(const solver_job *job) {
    return wants_vectors(job) ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static cudaDataType type_of(const weft_view *view) {
    static const cudaDataType types[] = {
        [WEFT_F32] = CUDA_R_32F, [WEFT_F64] = CUDA_R_64F, [WEFT_C64] = CUDA_C_32F, [WEFT_C128] = CUDA_C_64F};
    return types[view->dtype];
}

/* Its workspace is far larger than the matrices, so the batches are cut to fit a limit. */
static void eigh_batched(solver_job *job, void *a) {
    cudaDataType type = type_of(job->call->inputs), real = type_of(&job->call->outputs[1]);
    int n = job->rows, most = MOST_WORKSPACE / (int)matrix_bytes(job);
    size_t device_bytes = 0, host_bytes = 0;
    for (most = batch_at(job, 0, most < MOST_IN_BATCH ? most : MOST_IN_BATCH);; most /= 2) {
        CALL(cusolverDnXsyevBatched_bufferSize, job->solver->handle, job->solver->options, mode_of(job),
             CUBLAS_FILL_MODE_LOWER, n, type, a, n, real, output(job, 1, 0), type, &device_bytes, &host_bytes, most);
        if (device_bytes <= MOST_WORKSPACE || most == 1)
            break;
    }
    void *work = solver_room(job, device_bytes), *host = solver_host_room(job, host_bytes);
    FOR_MATRICES (i, most)
        CALL(cusolverDnXsyevBatched, job->solver->handle, job->solver->options, mode_of(job), CUBLAS_FILL_MODE_LOWER, n,
             type, matrix_at(job, a, i), n, real, output(job, 1, i), type, work, device_bytes, host, host_bytes,
             output(job, 0, i), batch_at(job, i, most));
    solver_free_host_room(job, host);
}

static void eigh(solver_job *job) {
    int n = job->rows, length = 0;
    void *a = wants_vectors(job) ? output(job, 2, 0) : solver_clone(job, job->call->inputs);
    if (wants_vectors(job))
        copy_input(job, 0, 2);
    if (is_batched(job)) {
        eigh_batched(job, a);
        return;
    }
    SOLVER_PAIR(syevd_bufferSize, heevd_bufferSize, mode_of(job), CUBLAS_FILL_MODE_LOWER, n, a, n, output(job, 1, 0),
                &length);
    void *work = elements(job, length);
    FOR_MATRICES (i, 1)
        SOLVER_PAIR(syevd, heevd, mode_of(job), CUBLAS_FILL_MODE_LOWER, n, matrix_at(job, a, i), n, output(job, 1, i),
                    work, length, output(job, 0, i));
}

static void eig(solver_job *job) {
    cudaDataType type = type_of(job->call->inputs), paired = type_of(&job->call->outputs[1]);
    int n = job->rows;
    size_t device_bytes = 0, host_bytes = 0;
    void *a = solver_clone(job, job->call->inputs);
#define GEEV_OPERANDS(i) \
    job->solver->handle, job->solver->options, CUSOLVER_EIG_MODE_NOVECTOR, mode_of(job), n, type, \
        matrix_at(job, a, i), n, paired, output(job, 1, i), type, NULL, n, type, \
        wants_vectors(job) ? output(job, 2, i) : NULL, n, type
    CALL(cusolverDnXgeev_bufferSize, GEEV_OPERANDS(0), &device_bytes, &host_bytes);
    void *work = solver_room(job, device_bytes), *host = solver_host_room(job, host_bytes);
    FOR_MATRICES (i, 1)
        CALL(cusolverDnXgeev, GEEV_OPERANDS(i), work, device_bytes, host, host_bytes, output(job, 0, i));
    solver_free_host_room(job, host);
}

/* It writes a square U, and wants room for both sets of vectors even if it computes neither. */
static void svd_batched(solver_job *job, void *a) {
    int m = job->rows, n = job->columns, length = 0;
    size_t u_bytes = (size_t)m * m * weft_dtypes[job->dtype].bytes, v_bytes = u_bytes / m / m * n * n;
    bool is_square = wants_vectors(job) && job->call->outputs[2].extents[1] == m;
    char *u = is_square ? output(job, 2, 0) : solver_room(job, job->count * u_bytes);
    char *v = wants_vectors(job) ? output(job, 3, 0) : solver_room(job, job->count * v_bytes);
#define GESVDJ_OPERANDS(i) \
    mode_of(job), m, n, matrix_at(job, a, i), m, output(job, 1, i), (void *)(u + (i)*u_bytes), m, \
        (void *)(v + (i)*v_bytes), n
    SOLVER(gesvdjBatched_bufferSize, GESVDJ_OPERANDS(0), &length, job->solver->jacobi, batch_at(job, 0, MOST_IN_BATCH));
    void *work = elements(job, length);
    FOR_MATRICES (i, MOST_IN_BATCH)
        SOLVER(gesvdjBatched, GESVDJ_OPERANDS(i), work, length, output(job, 0, i), job->solver->jacobi,
               batch_at(job, i, MOST_IN_BATCH));
    if (wants_vectors(job) && !is_square)
        solver_copy(job, output(job, 2, 0), matrix_bytes(job), u, u_bytes, matrix_bytes(job));
}

static void svd(solver_job *job) {
    int m = job->rows, n = job->columns, length = 0;
    void *a = solver_clone(job, job->call->inputs);
    if (job->count > 1 && m <= LARGEST_JACOBI) {
        svd_batched(job, a);
        return;
    }
    bool vectors = wants_vectors(job);
    signed char left = !vectors ? 'N' : job->call->outputs[2].extents[1] > n ? 'A' : 'S', right = vectors ? 'S' : 'N';
    SOLVER(gesvd_bufferSize, m, n, &length);
    void *work = elements(job, length), *unconverged = elements(job, n), *vh = elements(job, vectors * (int64_t)n * n);
    const void *one = weft_blas_one(job->dtype), *zero = weft_blas_zero();
    FOR_MATRICES (i, 1) {
        SOLVER(gesvd, left, right, m, n, matrix_at(job, a, i), m, output(job, 1, i), vectors ? output(job, 2, i) : NULL,
               m, vh, n, work, length, unconverged, output(job, 0, i));
        if (vectors)
            BLAS(geam, CUBLAS_OP_C, CUBLAS_OP_N, n, n, one, vh, n, zero, vh, n, output(job, 3, i), n);
    }
}

weft_status cuda_linalg(weft_queue *queue, const weft_call *call) {
    static void (*const routines[])(solver_job *) = {
        [WEFT_CALL_LU] = lu,  [WEFT_CALL_LU_SOLVE] = lu_solve, [WEFT_CALL_CHOLESKY] = cholesky,
        [WEFT_CALL_QR] = qr,  [WEFT_CALL_EIGH] = eigh,         [WEFT_CALL_EIG] = eig,
        [WEFT_CALL_SVD] = svd};
    solver_job job = solver_begin(queue, call);
    if (job.status == WEFT_OK)
        routines[call->op](&job);
    return job.status;
}
