/* The calls of <weft/call_fft.h>, through cuFFT, or without it through the kernels that all GPUs share. */
#include "kernels/tables.h"
#include "platform/library_files.h"
#include "plugins/cuda/operands.h"
#include "plugins/cuda/replay.h"
#include "plugins/kit/fft_cache.h"
#include <cufftXt.h>
#include <string.h>
#include <weft/call_fft.h>

#define FUNCTIONS(X) \
    X(cufftCreate) \
    X(cufftDestroy) \
    X(cufftSetAutoAllocation) X(cufftMakePlanMany64) X(cufftSetStream) X(cufftSetWorkArea) X(cufftXtExec)

static struct { FUNCTIONS(WEFT_VENDOR_POINTER) } cufft;

const weft_vendor cuda_cufft = {.title = "cuFFT",
                                .setting = "cufft",
                                .sonames = WEFT_VENDOR_LIST(WEFT_CUDA_FILES(cufft, 12, 11)),
                                .symbols = (const char *const[]){FUNCTIONS(WEFT_VENDOR_NAME) NULL},
                                .without = "Fourier transforms are slower"};

/* A slab of this many elements takes longer than its launch. */
enum { LARGE_SLAB = 1 << 18 };

/* `batch` transforms, `distance` apart, whose points lie `stride` apart. A distance of 0 means densely packed. */
typedef struct layout {
    long long type, rank, lengths[WEFT_CALL_FFT_AXES], stride, distance, batch;
} layout;
_Static_assert(sizeof(layout) == sizeof(weft_fft_key), "a layout is its plan's key");

typedef struct plan {
    weft_fft_entry entry;
    cufftHandle handle;
    weft_queue *queue;
    size_t work_bytes;
} plan;

static weft_status check(const weft_host *host, cufftResult code, const char *action) {
    switch (code) {
    case CUFFT_SUCCESS: return WEFT_OK;
    case CUFFT_ALLOC_FAILED: return host->fail(host, WEFT_ERROR_MEMORY, "cuFFT has no memory to %s", action);
    case CUFFT_INVALID_SIZE:
    case CUFFT_NOT_SUPPORTED: return host->fail(host, WEFT_ERROR_UNSUPPORTED, "cuFFT cannot %s of this size", action);
    default: return host->fail(host, WEFT_ERROR_DEVICE, "cuFFT failed to %s: cufftResult %d", action, (int)code);
    }
}

static void destroy(weft_fft_entry *entry) {
    plan *old = (plan *)entry;
    cuda_forget_graphs(old->queue);
    cuda.cuStreamSynchronize(old->queue->stream);
    cufft.cufftDestroy(old->handle);
    free(old);
}

static void close_plans(void *plans) { weft_fft_cache_clear(plans); }

static cufftResult configure(plan *made, layout wanted) {
    long long *embedding = wanted.distance ? wanted.lengths : NULL;
    cufftResult code = cufft.cufftSetAutoAllocation(made->handle, 0);
    if (code == CUFFT_SUCCESS)
        code = cufft.cufftMakePlanMany64(made->handle, (int)wanted.rank, wanted.lengths, embedding, wanted.stride,
                                         wanted.distance, embedding, wanted.stride, wanted.distance,
                                         (cufftType)wanted.type, wanted.batch, &made->work_bytes);
    return code;
}

static weft_status find_plan(weft_queue *queue, const layout *wanted, const plan **found) {
    const weft_host *host = queue->host;
    weft_fft_entry **plans = weft_state_get(host, &queue->states[WEFT_FAMILY_FFT], sizeof *plans, close_plans);
    if (!plans)
        return WEFT_ERROR_MEMORY;
    weft_fft_key key;
    memcpy(&key, wanted, sizeof key);
    if ((*found = (plan *)weft_fft_cache_find(plans, &key)))
        return WEFT_OK;
    plan *made = malloc(sizeof *made);
    if (!made)
        return host->fail(host, WEFT_ERROR_MEMORY, "out of host memory for the plan of an FFT");
    *made = (plan){.entry = {.key = key, .destroy = destroy}, .queue = queue};
    cufftResult code = cufft.cufftCreate(&made->handle);
    if (code != CUFFT_SUCCESS) {
        free(made);
    } else if ((code = configure(made, *wanted)) != CUFFT_SUCCESS) {
        destroy(&made->entry);
    } else {
        weft_fft_cache_add(plans, &made->entry);
        host->log(host, WEFT_LOG_INFO, "planned an FFT of %lld points", wanted->lengths[wanted->rank - 1]);
        *found = made;
    }
    if (code == CUFFT_ALLOC_FAILED)
        weft_fft_cache_clear(plans);
    return check(host, code, "plan a transform");
}

/* Runs a plan `count` times, each `step` bytes past the last. It is the key of a capture, so it has no padding. */
typedef struct execution {
    int64_t handle, direction, count, step;
    CUdeviceptr in, out, work;
} execution;

static int transform(CUstream stream, const void *arguments) {
    execution run = *(const execution *)arguments;
    cufftHandle handle = (cufftHandle)run.handle;
    cufftResult code = cufft.cufftSetStream(handle, stream);
    if (code == CUFFT_SUCCESS && run.work)
        code = cufft.cufftSetWorkArea(handle, cuda_pointer(run.work));
    for (; code == CUFFT_SUCCESS && run.count > 0; run.count--, run.in += run.step, run.out += run.step)
        code = cufft.cufftXtExec(handle, cuda_pointer(run.in), cuda_pointer(run.out), (int)run.direction);
    return code;
}

static weft_status execute(weft_queue *queue, const layout *wanted, CUdeviceptr in, CUdeviceptr out, bool inverse,
                           int64_t count, int64_t step) {
    const weft_host *host = queue->host;
    const plan *found = NULL;
    weft_status status = find_plan(queue, wanted, &found);
    weft_buffer *work = NULL;
    if (!found || (found->work_bytes && (status = host->scratch(host, found->work_bytes, &work)) != WEFT_OK))
        return status;
    execution run = {found->handle,           inverse ? CUFFT_INVERSE : CUFFT_FORWARD, count, step, in, out,
                     work ? work->address : 0};
    int code = count == 1 ? cuda_call_library(queue, transform, &run, sizeof run) : transform(cuda_stream(queue), &run);
    return check(host, (cufftResult)code, "run a transform");
}

/* cuFFT has one axis for the batch, so with both an outer and an inner one, the launches count the other. */
static weft_status complex_transform(weft_queue *queue, const weft_call *call) {
    const weft_view *in = call->inputs;
    int64_t outer = in->extents[0], inner = in->extents[in->rank - 1], slab = in->strides[0];
    bool by_slabs = inner > 1 && (outer <= inner || slab >= LARGE_SLAB);
    layout wanted = {.type = in->dtype == WEFT_C128 ? CUFFT_Z2Z : CUFFT_C2C,
                     .rank = in->rank - 2,
                     .stride = inner,
                     .distance = inner == 1 ? 0
                                 : by_slabs ? 1
                                            : slab,
                     .batch = by_slabs ? inner : outer};
    for (int axis = 0; axis < wanted.rank; axis++)
        wanted.lengths[axis] = in->extents[axis + 1];
    return execute(queue, &wanted, cuda_view_address(in), cuda_view_address(call->outputs), call->params[0],
                   by_slabs ? outer : inner, (by_slabs ? slab : 1) * weft_dtypes[in->dtype].bytes);
}

/* Zeroes the imaginary part of one term in each row of a dense copy of `half`. */
static weft_status make_real(weft_queue *queue, const weft_view *half, CUdeviceptr copy, int64_t term) {
    size_t part = weft_dtypes[half->dtype].bytes / 2, pitch = 2 * part * half->extents[1], rows = half->extents[0];
    CUdeviceptr first = copy + (2 * term + 1) * part;
    CUresult code = CUDA_SUCCESS;
    if (pitch <= INT32_MAX)
        code = cuda.cuMemsetD2D32Async(first, pitch, 0, part / 4, rows, cuda_stream(queue));
    for (size_t row = 0; pitch > INT32_MAX && code == CUDA_SUCCESS && row < rows; row++)
        code = cuda.cuMemsetD8Async(first + row * pitch, 0, part, cuda_stream(queue));
    return cuda_check(queue->host, code, "clear imaginary parts");
}

/* False for a real transform that cuFFT must not be given. */
static bool lay_out_real(const weft_call *call, layout *wanted) {
    static const cufftType types[2][2] = {{CUFFT_R2C, CUFFT_D2Z}, {CUFFT_C2R, CUFFT_Z2D}};
    const weft_view *in = call->inputs;
    bool inverse = call->op == WEFT_CALL_IRFFT;
    int64_t length = (inverse ? call->outputs : in)->extents[1];
    *wanted = (layout){.type = types[inverse][weft_needs_f64(in->dtype)],
                       .rank = 1,
                       .lengths = {length},
                       .stride = 1,
                       .batch = in->extents[0]};
    /* cuFFT transforms two rows of odd length as one, so each would get the other's rounding errors and NaN. */
    return length % 2 == 0 || in->extents[0] == 1;
}

/* The inverse overwrites its input, and is undefined for one that is not Hermitian. The forward transform needs its
 * input aligned as a complex element is. Either may therefore work on a copy. */
static weft_status real_transform(weft_queue *queue, const weft_call *call) {
    const weft_view *in = call->inputs, *out = call->outputs;
    layout wanted;
    if (!lay_out_real(call, &wanted))
        return WEFT_ERROR_UNSUPPORTED;
    bool inverse = call->op == WEFT_CALL_IRFFT;
    int64_t length = wanted.lengths[0];
    size_t element = weft_dtypes[in->dtype].bytes, bytes = in->extents[0] * in->extents[1] * element;
    CUdeviceptr source = cuda_view_address(in);
    weft_status status = WEFT_OK;
    if (inverse || source % (2 * element) != 0) {
        weft_buffer *copy;
        if ((status = queue->host->scratch(queue->host, bytes, &copy)) != WEFT_OK)
            return status;
        status = cuda_check(queue->host, cuda.cuMemcpyDtoDAsync(copy->address, source, bytes, cuda_stream(queue)),
                            "copy the input of a transform");
        source = copy->address;
    }
    if (status == WEFT_OK && inverse)
        status = make_real(queue, in, source, 0);
    if (status == WEFT_OK && inverse && length % 2 == 0)
        status = make_real(queue, in, source, length / 2);
    return status == WEFT_OK ? execute(queue, &wanted, source, cuda_view_address(out), inverse, 1, 0) : status;
}

static weft_status load_library(const weft_queue *queue) {
    static weft_library library;
    return cuda_load_library(queue, &cuda_cufft, &library, &cufft);
}

/* A complex transform can fall back on the shared kernels. A real one is certain only once cuFFT has planned it. */
bool cuda_supports_fft(weft_queue *queue, const weft_call *call) {
    weft_status status = load_library(queue);
    if (call->op == WEFT_CALL_FFT || status != WEFT_OK)
        return (status == WEFT_OK || status == WEFT_ERROR_UNSUPPORTED) && weft_gpu_supports(&queue->gpu, call);
    layout wanted;
    const plan *found;
    return lay_out_real(call, &wanted) && find_plan(queue, &wanted, &found) == WEFT_OK;
}

weft_status cuda_fft(weft_queue *queue, const weft_call *call) {
    weft_status status = load_library(queue);
    if (status == WEFT_OK)
        status = call->op == WEFT_CALL_FFT ? complex_transform(queue, call) : real_transform(queue, call);
    return status == WEFT_ERROR_UNSUPPORTED ? weft_gpu_call(&queue->gpu, call) : status;
}
