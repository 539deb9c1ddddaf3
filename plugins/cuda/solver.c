#include "plugins/cuda/solver.h"
#include "plugins/cuda/replay.h"

#include "kernels/tables.h"
#include "platform/library_files.h"
#include <string.h>

/* The cuBLAS functions are those of the library that cuSOLVER itself loads. */
const weft_vendor cuda_cusolver = {.title = "cuSOLVER",
                                   .setting = "cusolver",
                                   .sonames = WEFT_VENDOR_LIST(WEFT_CUDA_FILES(cusolver, 12, 11)),
                                   .symbols = (const char *const[]){SOLVER_FUNCTIONS(WEFT_VENDOR_NAME) NULL},
                                   .without = "factorizations run as Weft's own kernels, or on the host"};

static void close_solver(void *data) {
    const cuda_solver *solver = data;
    if (solver->blas)
        solver->api.cublasDestroy(solver->blas);
    if (solver->jacobi)
        solver->api.cusolverDnDestroyGesvdjInfo(solver->jacobi);
    if (solver->options)
        solver->api.cusolverDnDestroyParams(solver->options);
    if (solver->handle)
        solver->api.cusolverDnDestroy(solver->handle);
}

/* After a failure, the next call makes only what is still missing. */
static void make_handles(solver_job *job, cuda_solver *solver) {
    if (!solver->handle)
        CALL(cusolverDnCreate, &solver->handle);
    if (!solver->options)
        CALL(cusolverDnCreateParams, &solver->options);
    if (!solver->jacobi)
        CALL(cusolverDnCreateGesvdjInfo, &solver->jacobi);
    if (!solver->blas)
        CALL(cublasCreate, &solver->blas);
    CALL(cusolverDnSetStream, solver->handle, job->queue->stream);
    CALL(cublasSetStream, solver->blas, job->queue->stream);
    solver->is_ready = job->status == WEFT_OK;
}

solver_job solver_begin(weft_queue *queue, const weft_call *call) {
    cuda_stream(queue); /* a job holds nothing back, so this serves for all its work */
    cuda_solver *solver = weft_state_get(queue->host, &queue->states[WEFT_FAMILY_LINALG], sizeof *solver, close_solver);
    const weft_view *stack = &call->inputs[0];
    solver_job job = {.queue = queue,
                      .solver = solver,
                      .call = call,
                      .dtype = stack->dtype,
                      .rows = (int)stack->extents[2],
                      .columns = (int)stack->extents[1],
                      .count = stack->extents[0],
                      .status = WEFT_ERROR_MEMORY};
    if (solver)
        job.status = cuda_load_library(queue, &cuda_cusolver, &solver->library, &solver->api);
    if (solver && !solver->is_ready)
        make_handles(&job, solver);
    return job;
}

void solver_note(solver_job *job, const char *function, int result) {
    if (result == 0 || job->status != WEFT_OK)
        return;
    bool is_blas = strncmp(function, "cublas", strlen("cublas")) == 0;
    bool lacks_memory = result == (is_blas ? (int)CUBLAS_STATUS_ALLOC_FAILED : (int)CUSOLVER_STATUS_ALLOC_FAILED);
    bool is_too_large = strstr(function, "_bufferSize") &&
                        (result == CUSOLVER_STATUS_INVALID_VALUE || result == CUSOLVER_STATUS_NOT_SUPPORTED);
    weft_status status = lacks_memory ? WEFT_ERROR_MEMORY : is_too_large ? WEFT_ERROR_UNSUPPORTED : WEFT_ERROR_DEVICE;
    job->status = job->queue->host->fail(job->queue->host, status, "%s failed with status %d on a %d x %d matrix of %s",
                                         function, result, job->rows, job->columns, weft_dtypes[job->dtype].name);
}

size_t solver_entry_bytes(const weft_view *view) { return (size_t)view->strides[0] * weft_dtypes[view->dtype].bytes; }

void *solver_entry(const weft_view *view, int64_t matrix) {
    return cuda_pointer(cuda_view_address(view) + (size_t)matrix * solver_entry_bytes(view));
}

static weft_buffer *scratch(solver_job *job, size_t bytes) {
    weft_buffer *buffer = NULL;
    if (job->status == WEFT_OK)
        job->status = job->queue->host->scratch(job->queue->host, bytes ? bytes : 1, &buffer);
    return job->status == WEFT_OK ? buffer : NULL;
}

void *solver_room(solver_job *job, size_t bytes) {
    const weft_buffer *buffer = scratch(job, bytes);
    return buffer ? cuda_pointer(buffer->address) : NULL;
}

static void check_copy(solver_job *job, CUresult code) {
    job->status = cuda_check(job->queue->host, code, "copy matrices");
}

static void copy_rows(solver_job *job, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                      size_t rows) {
    CUdeviceptr target = (CUdeviceptr)to, source = (CUdeviceptr)from;
    CUstream stream = job->queue->stream;
    if (job->status != WEFT_OK)
        return;
    if (to_pitch == bytes && from_pitch == bytes) {
        check_copy(job, cuda.cuMemcpyDtoDAsync(target, source, rows * bytes, stream));
    } else if (to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) {
        check_copy(job, cuda.cuMemcpy2DAsync(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                                              .srcDevice = source,
                                                              .srcPitch = from_pitch,
                                                              .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                                              .dstDevice = target,
                                                              .dstPitch = to_pitch,
                                                              .WidthInBytes = bytes,
                                                              .Height = rows},
                                             stream));
    } else {
        for (size_t i = 0; i < rows && job->status == WEFT_OK; i++)
            check_copy(job, cuda.cuMemcpyDtoDAsync(target + i * to_pitch, source + i * from_pitch, bytes, stream));
    }
}

void solver_copy(solver_job *job, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes) {
    copy_rows(job, to, to_pitch, from, from_pitch, bytes, (size_t)job->count);
}

/* A swap is positive and fits in 31 bits, so it is the first half of its wide form. */
void solver_widen_swaps(solver_job *job, int64_t *to, const void *from, int64_t count) {
    if (job->status == WEFT_OK)
        check_copy(job, cuda.cuMemsetD8Async((CUdeviceptr)to, 0, (size_t)count * sizeof *to, job->queue->stream));
    copy_rows(job, to, sizeof *to, from, sizeof(int32_t), sizeof(int32_t), (size_t)count);
}

void solver_narrow_swaps(solver_job *job, void *to, const int64_t *from, int64_t count) {
    copy_rows(job, to, sizeof(int32_t), from, sizeof *from, sizeof(int32_t), (size_t)count);
}

void *solver_clone(solver_job *job, const weft_view *view) {
    size_t bytes = solver_entry_bytes(view);
    void *clone = solver_room(job, (size_t)job->count * bytes);
    solver_copy(job, clone, bytes, solver_entry(view, 0), bytes, bytes);
    return clone;
}

static void *host_room(solver_job *job, size_t bytes) {
    void *room = job->status == WEFT_OK && bytes ? malloc(bytes) : NULL;
    if (job->status == WEFT_OK && bytes && !room)
        job->status = job->queue->host->fail(job->queue->host, WEFT_ERROR_MEMORY,
                                             "out of host memory for %zu bytes of workspace", bytes);
    return room;
}

static void free_host_room(solver_job *job, void *room) {
    CUresult code = room ? cuda.cuStreamSynchronize(job->queue->stream) : CUDA_SUCCESS;
    if (job->status == WEFT_OK)
        job->status = cuda_check(job->queue->host, code, "factor matrices");
    free(room);
}

void solver_take_workspace(solver_job *job, solver_workspace *work) {
    work->device = solver_room(job, work->device_bytes);
    work->host = host_room(job, work->host_bytes);
}

void solver_give_up_workspace(solver_job *job, const solver_workspace *work) { free_host_room(job, work->host); }

void *solver_addresses(solver_job *job, const weft_view *view) {
    size_t bytes = (size_t)job->count * sizeof(void *);
    void *on_device = solver_room(job, bytes), **addresses = host_room(job, bytes);
    for (int64_t i = 0; addresses && i < job->count; i++)
        addresses[i] = solver_entry(view, i);
    if (addresses)
        check_copy(job, cuda.cuMemcpyHtoDAsync((CUdeviceptr)on_device, addresses, bytes, job->queue->stream));
    free_host_room(job, addresses);
    return on_device;
}

void *solver_download(solver_job *job, const void *from, size_t bytes) {
    void *copy = host_room(job, bytes);
    if (copy)
        check_copy(job, cuda.cuMemcpyDtoHAsync(copy, (CUdeviceptr)from, bytes, job->queue->stream));
    if (job->status == WEFT_OK)
        check_copy(job, cuda.cuStreamSynchronize(job->queue->stream));
    if (job->status == WEFT_OK)
        return copy;
    free(copy);
    return NULL;
}
