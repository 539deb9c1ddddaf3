/* Events, pinned memory and copies that do not wait. */
#include "plugins/cuda/cuda.h"

#include <string.h>

struct weft_marker {
    CUevent event;
    bool owned;
};

/* A counter in pinned memory, which the stream waits on. It only rises, so a gate can be used again as soon as it has
 * been opened. A host function would do, but while one waits, those of all other streams do too. */
struct weft_gate {
    _Atomic uint32_t opened;
    uint32_t awaited;
};

enum { GATES = 4096 };

/* Addresses and events mean the same in every context. */
static bool reaches(const weft_queue *queue, const weft_queue *other) {
    (void)queue, (void)other;
    return true;
}

static void release(weft_queue *queue, weft_marker *marker) {
    cuda_enter(queue);
    if (marker && marker->owned)
        cuda.cuEventDestroy(marker->event);
    cuda_leave(WEFT_OK);
    free(marker);
}

static weft_status record(weft_queue *queue, bool timed, weft_marker **made) {
    weft_marker *marker = *made = calloc(1, sizeof *marker);
    unsigned flags = CU_EVENT_BLOCKING_SYNC | (timed ? 0 : CU_EVENT_DISABLE_TIMING);
    cuda_enter(queue);
    CUresult code = marker ? cuda.cuEventCreate(&marker->event, flags) : CUDA_ERROR_OUT_OF_MEMORY;
    if (code == CUDA_SUCCESS) {
        marker->owned = true;
        code = cuda.cuEventRecord(marker->event, queue->stream);
    }
    if (code != CUDA_SUCCESS)
        release(queue, marker);
    return cuda_check_and_leave(queue, code, "record an event");
}

static weft_status wrap(weft_queue *queue, void *handle, weft_marker **made) {
    if (!(*made = malloc(sizeof **made)))
        return cuda_check(queue->host, CUDA_ERROR_OUT_OF_MEMORY, "adopt an event");
    **made = (weft_marker){handle, false};
    return WEFT_OK;
}

static weft_status poll_marker(weft_queue *queue, weft_marker *marker, bool block, bool *done) {
    cuda_enter(queue);
    CUresult code = (block ? cuda.cuEventSynchronize : cuda.cuEventQuery)(marker->event);
    *done = code == CUDA_SUCCESS;
    return cuda_check_and_leave(queue, code == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : code, "reach an event");
}

static weft_status elapsed(weft_queue *queue, weft_marker *start, weft_marker *end, double *seconds) {
    /* Newer headers name a version that only drivers from 12.8 have. The first has the same parameters. */
    __typeof__(&cuEventElapsedTime) measure = CUDA_OPTIONAL(cuEventElapsedTime);
    if (!measure)
        measure = (__typeof__(measure))cuda_symbol("cuEventElapsedTime");
    float milliseconds = 0;
    cuda_enter(queue);
    CUresult code = measure(&milliseconds, start->event, end->event);
    *seconds = milliseconds / 1e3;
    return cuda_check_and_leave(queue, code, "time an event");
}

static void *unwrap(const weft_marker *marker) { return marker->event; }

static weft_status follow(weft_queue *queue, weft_marker *marker) {
    cuda_enter(queue);
    return cuda_check_and_leave(queue, cuda.cuStreamWaitEvent(queue->stream, marker->event, 0), "wait for an event");
}

static weft_status pin(weft_queue *queue, size_t bytes, void **data, void **token) {
    *token = NULL;
    cuda_enter(queue);
    return cuda_check_and_leave(queue,
                                cuda.cuMemHostAlloc(data, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
                                "pin host memory");
}

static void unpin(weft_queue *queue, void *data, void *token) {
    (void)token;
    cuda_enter(queue);
    cuda.cuMemFreeHost(data);
    cuda_leave(WEFT_OK);
}

static weft_status hold(weft_queue *queue, weft_gate **held) {
    __typeof__(&cuStreamWaitValue32) wait_for = CUDA_OPTIONAL(cuStreamWaitValue32);
    if (!wait_for)
        return cuda_fail(queue->host, WEFT_ERROR_UNSUPPORTED, CUDA_ERROR_NOT_SUPPORTED, "hold a stream");
    if (!queue->gates) {
        void *memory = NULL, *token;
        weft_status status = pin(queue, GATES * sizeof(weft_gate), &memory, &token);
        if (status != WEFT_OK)
            return status;
        queue->gates = memset(memory, 0, GATES * sizeof(weft_gate));
    }
    weft_gate *gate = queue->gates;
    while (gate < queue->gates + GATES && gate->opened != gate->awaited)
        gate++;
    if (gate == queue->gates + GATES)
        return queue->host->fail(queue->host, WEFT_ERROR_LIMIT, "a queue can wait for %d events of the host", GATES);
    CUdeviceptr address = 0;
    cuda_enter(queue);
    CUresult code = cuda.cuMemHostGetDevicePointer(&address, gate, 0);
    if (code == CUDA_SUCCESS)
        code = wait_for(queue->stream, address, gate->awaited + 1, CU_STREAM_WAIT_VALUE_GEQ);
    gate->awaited += code == CUDA_SUCCESS;
    *held = gate;
    return cuda_check_and_leave(queue, code, "hold a stream");
}

static void open_gate(weft_queue *queue, weft_gate *gate) {
    (void)queue;
    gate->opened++;
}

static weft_status upload(weft_queue *queue, weft_buffer *target, const void *data, size_t bytes) {
    cuda_enter(queue);
    return cuda_check_and_leave(queue, cuda.cuMemcpyHtoDAsync(target->address, data, bytes, queue->stream),
                                "copy to the device");
}

static weft_status download(weft_queue *queue, weft_buffer *source, size_t offset, void *data, size_t bytes) {
    cuda_enter(queue);
    return cuda_check_and_leave(queue, cuda.cuMemcpyDtoHAsync(data, source->address + offset, bytes, queue->stream),
                                "copy from the device");
}

static weft_status copy(weft_queue *queue, weft_buffer *target, weft_buffer *source, size_t offset, size_t bytes) {
    cuda_enter(queue);
    return cuda_check_and_leave(queue,
                                cuda.cuMemcpyAsync(target->address, source->address + offset, bytes, queue->stream),
                                "copy between queues");
}

const weft_order_extension cuda_order = {
    .header = WEFT_TABLE_HEADER(weft_order_extension),
    .reaches = reaches,
    .record = record,
    .wrap = wrap,
    .poll = poll_marker,
    .elapsed = elapsed,
    .unwrap = unwrap,
    .release = release,
    .follow = follow,
    .hold = hold,
    .open_gate = open_gate,
    .pin = pin,
    .unpin = unpin,
    .upload = upload,
    .download = download,
    .copy = copy,
};
