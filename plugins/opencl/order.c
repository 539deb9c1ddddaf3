/* Events, pinned memory and copies that do not wait. A weft_gate is a user event. */
#include "kernels/gpu/routines.h"
#include "plugins/opencl/opencl.h"

/* Profiling would slow every launch, so the working queue has none, and a second queue notes the time after it. */
struct weft_marker {
    cl_event event;
    cl_event stamp; /* NULL if it is not timed */
};

static bool reaches(const weft_queue *queue, const weft_queue *other) { return queue->context == other->context; }

static weft_status flush(weft_queue *queue, cl_int code, const char *action) {
    return opencl_check(queue->host, code == CL_SUCCESS ? opencl_submit(queue, false) : code, action);
}

static void release(weft_queue *queue, weft_marker *marker) {
    (void)queue;
    if (marker && marker->event)
        clReleaseEvent(marker->event);
    if (marker && marker->stamp)
        clReleaseEvent(marker->stamp);
    free(marker);
}

static weft_status prepare_clock(weft_queue *queue) {
    /* It does nothing, but NVIDIA's compiler fails on a kernel that has no parameter and no statement. */
    static const weft_kernel_source source = {sizeof source, WEFT_LANGUAGE_OPENCL,
                                              "__kernel void tick(__global int *none) { if (none) *none = 0; }", "tick",
                                              ""};
    cl_int code = CL_SUCCESS;
    if (!queue->clock)
        queue->clock = clCreateCommandQueue(queue->context, queue->device, CL_QUEUE_PROFILING_ENABLE, &code);
    return code == CL_SUCCESS && !queue->tick
               ? weft_gpu_build_routine(&queue->gpu, WEFT_LANGUAGE_OPENCL, &source, &queue->tick)
               : opencl_check(queue->host, code, "make a queue for timing");
}

/* NVIDIA's driver does not time a marker, so an empty kernel runs instead. Later work waits, or it could delay that. */
static cl_int stamp(weft_queue *queue, weft_marker *marker) {
    size_t one = 1;
    cl_kernel tick = (cl_kernel)queue->tick;
    cl_int code = clSetKernelArg(tick, 0, sizeof(cl_mem), &(cl_mem){NULL});
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue->clock, tick, 1, NULL, &one, &one, 1, &marker->event, &marker->stamp);
    if (code == CL_SUCCESS && (code = clFlush(queue->clock)) == CL_SUCCESS)
        code = clEnqueueBarrierWithWaitList(queue->commands, 1, &marker->stamp, NULL);
    return code;
}

static weft_status record(weft_queue *queue, bool timed, weft_marker **made) {
    weft_status status = timed ? prepare_clock(queue) : WEFT_OK;
    if (status != WEFT_OK)
        return status;
    weft_marker *marker = *made = calloc(1, sizeof *marker);
    cl_int code =
        marker ? clEnqueueMarkerWithWaitList(queue->commands, 0, NULL, &marker->event) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS && (code = opencl_submit(queue, false)) == CL_SUCCESS && timed)
        code = stamp(queue, marker);
    if (code != CL_SUCCESS)
        release(queue, marker);
    return opencl_check(queue->host, code, "record an event");
}

static weft_status wrap(weft_queue *queue, void *handle, weft_marker **made) {
    cl_context context = NULL;
    cl_command_queue source = NULL;
    if (clGetEventInfo(handle, CL_EVENT_CONTEXT, sizeof(cl_context), &context, NULL) != CL_SUCCESS ||
        context != queue->context)
        return queue->host->fail(queue->host, WEFT_ERROR_ARGUMENT,
                                 "the cl_event does not belong to this device's context");
    if (!(*made = calloc(1, sizeof **made)))
        return opencl_check(queue->host, CL_OUT_OF_HOST_MEMORY, "adopt an event");
    clRetainEvent((*made)->event = handle);
    /* Another queue may wait only for an event that has been flushed. */
    clGetEventInfo(handle, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &source, NULL);
    if (source)
        clFlush(source);
    return WEFT_OK;
}

static weft_status poll_marker(weft_queue *queue, weft_marker *marker, bool block, bool *done) {
    cl_int state = CL_COMPLETE, code = block ? clWaitForEvents(1, &marker->event) : CL_SUCCESS;
    cl_int asked = clGetEventInfo(marker->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *done = state == CL_COMPLETE;
    return opencl_check(queue->host, state < 0 ? state : code != CL_SUCCESS ? code : asked, "reach an event");
}

static cl_int time_of(const weft_marker *marker, cl_ulong *nanoseconds) {
    cl_event event = marker->stamp ? marker->stamp : marker->event;
    cl_int code = clWaitForEvents(1, &event);
    return code == CL_SUCCESS
               ? clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *nanoseconds, nanoseconds, NULL)
               : code;
}

static weft_status elapsed(weft_queue *queue, weft_marker *start, weft_marker *end, double *seconds) {
    cl_ulong first = 0, last = 0;
    cl_int code = time_of(start, &first);
    if (code == CL_SUCCESS && (code = time_of(end, &last)) == CL_SUCCESS)
        *seconds = (double)(int64_t)(last - first) / 1e9;
    return opencl_check(queue->host, code, "time an event");
}

static void *unwrap(const weft_marker *marker) { return marker->event; }

static weft_status follow(weft_queue *queue, weft_marker *marker) {
    return opencl_check(queue->host, clEnqueueBarrierWithWaitList(queue->commands, 1, &marker->event, NULL),
                        "wait for an event");
}

static void open_gate(weft_queue *queue, weft_gate *gate) {
    (void)queue;
    clSetUserEventStatus((cl_event)gate, CL_COMPLETE);
    clReleaseEvent((cl_event)gate);
}

static weft_status hold(weft_queue *queue, weft_gate **gate) {
    cl_int code;
    cl_event event = clCreateUserEvent(queue->context, &code);
    weft_status status =
        event ? follow(queue, &(weft_marker){event, NULL}) : opencl_check(queue->host, code, "make an event");
    *gate = (weft_gate *)event;
    if (event && status != WEFT_OK)
        open_gate(queue, *gate);
    return status;
}

/* Drivers pin the memory of a mapped buffer that they allocated on the host. */
static weft_status pin(weft_queue *queue, size_t bytes, void **data, void **token) {
    cl_int code;
    cl_mem memory = *token = clCreateBuffer(queue->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (memory)
        *data = clEnqueueMapBuffer(queue->commands, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL,
                                   NULL, &code);
    if (memory && code != CL_SUCCESS)
        clReleaseMemObject(memory);
    return code == CL_SUCCESS ? WEFT_OK
                              : queue->host->fail(queue->host, WEFT_ERROR_MEMORY, "OpenCL failed to pin %zu bytes: %s",
                                                  bytes, opencl_error_name(code));
}

static void unpin(weft_queue *queue, void *data, void *token) {
    clEnqueueUnmapMemObject(queue->commands, token, data, 0, NULL, NULL);
    opencl_submit(queue, true);
    clReleaseMemObject(token);
}

static weft_status upload(weft_queue *queue, weft_buffer *target, const void *data, size_t bytes) {
    cl_int code = clEnqueueWriteBuffer(queue->commands, opencl_memory(target), CL_FALSE, 0, bytes, data, 0, NULL, NULL);
    return flush(queue, code, "copy to the device");
}

static weft_status download(weft_queue *queue, weft_buffer *source, size_t offset, void *data, size_t bytes) {
    cl_int code =
        clEnqueueReadBuffer(queue->commands, opencl_memory(source), CL_FALSE, offset, bytes, data, 0, NULL, NULL);
    return flush(queue, code, "copy from the device");
}

static weft_status copy(weft_queue *queue, weft_buffer *target, weft_buffer *source, size_t offset, size_t bytes) {
    cl_int code = clEnqueueCopyBuffer(queue->commands, opencl_memory(source), opencl_memory(target), offset, 0, bytes,
                                      0, NULL, NULL);
    return flush(queue, code, "copy between queues");
}

const weft_order_extension opencl_order = {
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
