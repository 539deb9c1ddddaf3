/* Opening a queue: on a device of the list, on part of one, or on a caller's handles. */
#include "plugins/cuda/green.h"
#include "plugins/cuda/replay.h"

void cuda_close(weft_queue *queue) {
    if (queue->stream) {
        cuda_enter(queue);
        cuda_close_replay(queue);
        cuda.cuStreamSynchronize(queue->stream);
        weft_states_close(queue->states);
        weft_gpu_close(&queue->gpu);
        if (queue->gates)
            cuda.cuMemFreeHost(queue->gates);
        if (queue->owns_stream)
            cuda.cuStreamDestroy(queue->stream);
        cuda_leave(WEFT_OK);
    }
    if (queue->retains_primary)
        cuda.cuDevicePrimaryCtxRelease(queue->device);
    free(queue);
}

/* A queue with no stream yet, in `context` or else the device's primary one. NULL if memory is short. */
static weft_status begin(const weft_host *host, int index, CUcontext context, weft_queue **begun) {
    weft_queue *queue = *begun = calloc(1, sizeof *queue);
    if (!queue) {
        host->fail(host, WEFT_ERROR_MEMORY, "out of host memory for a queue");
        return WEFT_ERROR_MEMORY;
    }
    queue->host = host;
    queue->context = context;
    weft_status status = cuda_choose_device(queue, index);
    if (status == WEFT_OK)
        cuda_start_compiler(queue->target.compiler);
    if (status != WEFT_OK || context)
        return status;
    status = cuda_check(host, cuda.cuDevicePrimaryCtxRetain(&queue->context, queue->device), "open the device");
    queue->retains_primary = status == WEFT_OK;
    return status;
}

/* Gives the queue `stream` or a new one, or closes it if `status` is a failure. */
static weft_status finish(weft_queue *queue, weft_status status, CUstream stream) {
    if (status == WEFT_OK && !(queue->stream = stream)) {
        queue->owns_stream = true;
        cuda_enter(queue);
        status =
            cuda_check_and_leave(queue, cuda.cuStreamCreate(&queue->stream, CU_STREAM_NON_BLOCKING), "make a stream");
    }
    if (status != WEFT_OK && queue)
        cuda_close(queue);
    return status;
}

/* Only such a queue replays. A graph need not keep to a share of the device, or to the priority of a caller's stream.
 */
weft_status cuda_open(const weft_host *host, int index, weft_queue **queue) {
    weft_status status = begin(host, index, NULL, queue);
    if (status == WEFT_OK)
        status = cuda_read_replay_setting(*queue);
    return finish(*queue, status, NULL);
}

static weft_status open_part(const weft_host *host, weft_queue *whole, int part, int count, weft_device_info *info,
                             weft_queue **queue) {
    weft_status status = begin(host, whole->device, NULL, queue);
    CUresult code = status == WEFT_OK ? cuda_green_context(*queue, whole->context, part, count, &(*queue)->context,
                                                           &(*queue)->gpu.compute_units)
                                      : CUDA_SUCCESS;
    if (code != CUDA_SUCCESS)
        status = cuda_fail(host, WEFT_ERROR_UNSUPPORTED, code, "divide the device");
    if (status == WEFT_OK)
        info->compute_units = (*queue)->gpu.compute_units;
    return finish(*queue, status, NULL);
}

static weft_status adopt(const weft_host *host, const weft_native_device *native, int *index, weft_device_info *info,
                         weft_queue **queue) {
    CUstream stream = native->queue;
    CUcontext context = native->context;
    if (stream == CU_STREAM_PER_THREAD)
        return host->fail(host, WEFT_ERROR_ARGUMENT, "CU_STREAM_PER_THREAD is another stream on each thread");
    bool has_context = context && (!stream || stream == CU_STREAM_LEGACY);
    CUresult code = has_context ? CUDA_SUCCESS : cuda.cuStreamGetCtx(stream, &context);
    if (code == CUDA_SUCCESS && (code = cuda.cuCtxPushCurrent(context)) == CUDA_SUCCESS) {
        code = cuda.cuCtxGetDevice(index);
        cuda_leave(WEFT_OK);
    }
    if (code != CUDA_SUCCESS)
        return cuda_fail(host, WEFT_ERROR_ARGUMENT, code, "find the context to adopt");
    weft_status status = cuda_describe(host, *index, info);
    if (status != WEFT_OK)
        return status;
    status = begin(host, *index, context, queue);
    return finish(*queue, status, stream);
}

static void handles(weft_queue *queue, weft_native_device *native) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the field carries the number */
    *native = (weft_native_device){NULL, (void *)(intptr_t)queue->device, queue->context, queue->stream};
}

static void *function(weft_queue *queue, const char *name) {
    (void)queue;
    return cuda_symbol(name);
}

const weft_hardware_extension cuda_hardware = {
    WEFT_TABLE_HEADER(weft_hardware_extension), cuda_properties, open_part, adopt, handles, function};
