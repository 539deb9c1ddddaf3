/* The calls of <weft/call_linalg.h>. A stack goes to a batched routine where there is one that suits it, and otherwise
 * through the routine for one matrix, from the 64-bit interface if that has it. Where the runtime's composed form is
 * faster than that, the call is declined. */
#include "kernels/cost.h"
#include "kernels/tables.h"
#include "plugins/cuda/solver.h"
#include "plugins/kit/blas.h"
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

#define WIDE_CALL(name, ...) CALL(cusolverDnX##name, job->solver->handle, job->solver->options, __VA_ARGS__)
#define SIZES_OF(work) &(work).device_bytes, &(work).host_bytes
#define ROOM_OF(work) (work).device, (work).device_bytes, (work).host, (work).host_bytes

/* Runs a 64-bit routine on each matrix. `info` and the operands are expressions in the matrix's number `i`. */
#define ON_EACH_MATRIX(name, info, ...) \
    do { \
        solver_workspace room = {0}; \
        FOR_MATRICES (i, job->count) \
            WIDE_CALL(name##_bufferSize, __VA_ARGS__, SIZES_OF(room)); \
        solver_take_workspace(job, &room); \
        FOR_MATRICES (i, 1) \
            WIDE_CALL(name, __VA_ARGS__, ROOM_OF(room), info); \
        solver_give_up_workspace(job, &room); \
    } while (0)

static cudaDataType type_of(const weft_view *view) { return cuda_data_type(view->dtype); }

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

/* For a routine that is about to take the matrices one at a time. */
static bool declines_stack(solver_job *job) {
    if (job->status == WEFT_OK && weft_stack_is_faster_composed(job->count, job->rows, job->columns))
        job->status = WEFT_ERROR_UNSUPPORTED;
    return job->status == WEFT_ERROR_UNSUPPORTED;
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
    int m = job->rows, n = job->columns, k = m < n ? m : n;
    if (is_batched(job)) {
        copy_input(job, 0, 1);
        void *a = solver_addresses(job, &job->call->outputs[1]);
        FOR_MATRICES (i, MOST_IN_BATCH)
            BLAS(getrfBatched, n, address_at(a, i), n, output(job, 2, i), output(job, 0, i),
                 batch_at(job, i, MOST_IN_BATCH));
        if (has_safe_pivots(job, &job->call->outputs[1]))
            return;
    }
    if (declines_stack(job))
        return;
    copy_input(job, 0, 1);
    cudaDataType type = type_of(job->call->inputs);
    int64_t *swaps = solver_room(job, (size_t)job->count * k * sizeof *swaps);
    solver_workspace work = {0};
    WIDE_CALL(getrf_bufferSize, m, n, type, output(job, 1, 0), m, type, SIZES_OF(work));
    solver_take_workspace(job, &work);
    FOR_MATRICES (i, 1)
        WIDE_CALL(getrf, m, n, type, output(job, 1, i), m, swaps + i * k, type, ROOM_OF(work), output(job, 0, i));
    solver_give_up_workspace(job, &work);
    solver_narrow_swaps(job, output(job, 2, 0), swaps, job->count * k);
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
    if (sides <= LARGEST_BATCHED && declines_stack(job))
        return;
    cudaDataType type = type_of(factors);
    int *info = solver_room(job, sizeof *info);
    int64_t *wide = solver_room(job, (size_t)job->count * n * sizeof *wide);
    solver_widen_swaps(job, wide, solver_entry(swaps, 0), job->count * n);
    FOR_MATRICES (i, 1)
        WIDE_CALL(getrs, CUBLAS_OP_N, n, sides, type, solver_entry(factors, i), n, wide + i * n, type,
                  output(job, 0, i), n, info);
}

static void cholesky(solver_job *job) {
    int n = job->rows;
    copy_input(job, 0, 1);
    if (is_batched(job)) {
        void *a = solver_addresses(job, &job->call->outputs[1]);
        FOR_MATRICES (i, MOST_IN_BATCH)
            SOLVER(potrfBatched, CUBLAS_FILL_MODE_LOWER, n, address_at(a, i), n, output(job, 0, i),
                   batch_at(job, i, MOST_IN_BATCH));
        return;
    }
    cudaDataType type = type_of(job->call->inputs);
    ON_EACH_MATRIX(potrf, output(job, 0, i), CUBLAS_FILL_MODE_LOWER, n, type, output(job, 1, i), n, type);
}

/* orgqr has no 64-bit form, and the length that it reports for its workspace wraps round without an error. That length
 * is at most a little more than Q's, so both fit in 31 bits if this holds. */
static bool can_form_q(int64_t rows, int64_t columns) { return rows * columns <= INT32_MAX - (1 << 20); }

static void qr(solver_job *job) {
    const weft_view *q = &job->call->outputs[1];
    cudaDataType type = type_of(q);
    int m = job->rows, n = job->columns, k = m < n ? m : n, width = (int)q->extents[1], length = 0;
    if (!can_form_q(m, width))
        job->status = WEFT_ERROR_UNSUPPORTED;
    if (declines_stack(job))
        return;
    size_t scales_bytes = (size_t)k * weft_dtypes[job->dtype].bytes;
    char *scales = elements(job, job->count * k);
    SOLVER_PAIR(orgqr_bufferSize, ungqr_bufferSize, m, width, k, output(job, 1, 0), m, (void *)scales, &length);
    int *info = solver_room(job, sizeof *info);
    void *work = elements(job, length);
    copy_input(job, 0, 0);
    ON_EACH_MATRIX(geqrf, info, m, n, type, output(job, 0, i), m, type, scales + i * scales_bytes, type);
    solver_copy(job, output(job, 1, 0), solver_entry_bytes(q), output(job, 0, 0), matrix_bytes(job), m * scales_bytes);
    FOR_MATRICES (i, 1)
        SOLVER_PAIR(orgqr, ungqr, m, width, k, output(job, 1, i), m, (void *)(scales + i * scales_bytes), work, length,
                    info);
}

static bool wants_vectors(const solver_job *job) { return job->call->output_count > 2; }

static cusolverEigMode_t mode_of(const solver_job *job) {
    return wants_vectors(job) ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/* Its workspace is far larger than the matrices, so the batches are cut to fit a limit. */
static void eigh_batched(solver_job *job, void *a) {
    cudaDataType type = type_of(job->call->inputs), real = type_of(&job->call->outputs[1]);
    int n = job->rows, most = MOST_WORKSPACE / (int)matrix_bytes(job);
    solver_workspace work = {0};
    for (most = batch_at(job, 0, most < MOST_IN_BATCH ? most : MOST_IN_BATCH);; most /= 2) {
        WIDE_CALL(syevBatched_bufferSize, mode_of(job), CUBLAS_FILL_MODE_LOWER, n, type, a, n, real, output(job, 1, 0),
                  type, SIZES_OF(work), most);
        if (work.device_bytes <= MOST_WORKSPACE || most == 1)
            break;
    }
    solver_take_workspace(job, &work);
    FOR_MATRICES (i, most)
        WIDE_CALL(syevBatched, mode_of(job), CUBLAS_FILL_MODE_LOWER, n, type, matrix_at(job, a, i), n, real,
                  output(job, 1, i), type, ROOM_OF(work), output(job, 0, i), batch_at(job, i, most));
    solver_give_up_workspace(job, &work);
}

static void eigh(solver_job *job) {
    int n = job->rows;
    void *a = wants_vectors(job) ? output(job, 2, 0) : solver_clone(job, job->call->inputs);
    if (wants_vectors(job))
        copy_input(job, 0, 2);
    if (is_batched(job)) {
        eigh_batched(job, a);
        return;
    }
    cudaDataType type = type_of(job->call->inputs), real = type_of(&job->call->outputs[1]);
    ON_EACH_MATRIX(syevd, output(job, 0, i), mode_of(job), CUBLAS_FILL_MODE_LOWER, n, type, matrix_at(job, a, i), n,
                   real, output(job, 1, i), type);
}

static void eig(solver_job *job) {
    cudaDataType type = type_of(job->call->inputs), paired = type_of(&job->call->outputs[1]);
    int n = job->rows;
    void *a = solver_clone(job, job->call->inputs);
    ON_EACH_MATRIX(geev, output(job, 0, i), CUSOLVER_EIG_MODE_NOVECTOR, mode_of(job), n, type, matrix_at(job, a, i), n,
                   paired, output(job, 1, i), type, NULL, n, type, wants_vectors(job) ? output(job, 2, i) : NULL, n,
                   type);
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
    int m = job->rows, n = job->columns;
    if (job->count > 1 && m <= LARGEST_JACOBI) {
        svd_batched(job, solver_clone(job, job->call->inputs));
        return;
    }
    if (declines_stack(job))
        return;
    void *a = solver_clone(job, job->call->inputs);
    bool vectors = wants_vectors(job);
    signed char left = !vectors ? 'N' : job->call->outputs[2].extents[1] > n ? 'A' : 'S', right = vectors ? 'S' : 'N';
    cudaDataType type = type_of(job->call->inputs), real = type_of(&job->call->outputs[1]);
    size_t vh_bytes = vectors ? solver_entry_bytes(&job->call->outputs[3]) : 0;
    char *vh = solver_room(job, (size_t)job->count * vh_bytes);
    ON_EACH_MATRIX(gesvd, output(job, 0, i), left, right, m, n, type, matrix_at(job, a, i), m, real, output(job, 1, i),
                   type, vectors ? output(job, 2, i) : NULL, m, type, vh + i * vh_bytes, n, type);
    const void *one = weft_blas_one(job->dtype), *zero = weft_blas_zero();
    for (int64_t i = 0; vectors && i < job->count; i++)
        BLAS(geam, CUBLAS_OP_C, CUBLAS_OP_N, n, n, one, (void *)(vh + i * vh_bytes), n, zero,
             (void *)(vh + i * vh_bytes), n, output(job, 3, i), n);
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
