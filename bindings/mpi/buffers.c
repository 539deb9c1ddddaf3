/* Send and receive buffers. MPI uses an array's own memory if it can address that. Otherwise the data is copied
 * through a staging buffer in pinned host memory. */
#include "bindings/mpi/call.h"

#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* A staging buffer larger than this is freed when its call ends. */
enum { MAX_CACHED_BYTES = 64 << 20 };

static bool mpi_is_cuda_aware(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

/* A CUDA-aware MPI calls the driver in the thread's current context, so the device's context is current until the call
 * ends. */
static bool push_context(call *c) {
    if (c->pop_context)
        return true;
    weft_cuda_handles handles;
    int (*push)(void *) = (int (*)(void *))weft_cuda_function(c->device, "cuCtxPushCurrent_v2");
    int (*pop)(void **) = (int (*)(void **))weft_cuda_function(c->device, "cuCtxPopCurrent_v2");
    if (push && pop && weft_cuda_device(c->device, &handles) == WEFT_OK && push(handles.context) == 0)
        c->pop_context = pop;
    return c->pop_context;
}

static bool is_direct(call *c) {
    const char *direct = weft_setting("mpi", "direct");
    if (!check(c, direct) || !direct || strcmp(direct, "off") == 0)
        return false;
    if (*direct && strcmp(direct, "on") != 0)
        return fail(c, WEFT_ERROR_CONFIG, "the setting 'direct' of [mpi] is '%s', and must be on or off", direct);
    if (strcmp(weft_device_backend(c->device), "cuda") == 0)
        return mpi_is_cuda_aware() && push_context(c);
    return strcmp(weft_device_backend(c->device), "cpu") == 0;
}

void free_staging(staging_buffer *staging) {
    weft_pinned_free(staging->device, staging->data);
    *staging = (staging_buffer){0};
}

static bool use_staging(call *c, message_buffer *buffer) {
    if (c->status == WEFT_OK && (buffer->staging->device != c->device || buffer->staging->bytes < buffer->bytes)) {
        free_staging(buffer->staging);
        void *data = weft_pinned_alloc(c->device, buffer->bytes);
        if (check(c, data))
            *buffer->staging = (staging_buffer){c->device, data, buffer->bytes};
    }
    buffer->data = buffer->staging->data;
    return c->status == WEFT_OK;
}

array_spec spec_of(const weft_array *array) {
    array_spec spec = {.dtype = weft_dtype_of(array), .rank = weft_rank(array)};
    for (int axis = 0; axis < spec.rank; axis++)
        spec.extents[axis] = weft_shape(array).values[axis];
    return spec;
}

size_t row_bytes(const array_spec *spec) {
    size_t bytes = weft_dtype_size(spec->dtype);
    for (int axis = 1; axis < spec->rank; axis++)
        bytes *= spec->extents[axis];
    return bytes;
}

/* Sets the size of the buffer to that of `array`, and returns whether there is anything to transfer. */
static bool size_buffer(call *c, message_buffer *buffer, const weft_array *array) {
    static char empty;
    buffer->data = &empty;
    if (check(c, array) &&
        __builtin_mul_overflow(weft_size(array), weft_dtype_size(weft_dtype_of(array)), &buffer->bytes))
        fail(c, WEFT_ERROR_LIMIT, "the array is too large to address");
    return c->status == WEFT_OK && buffer->bytes > 0;
}

void prepare_send(call *c, const weft_array *array) {
    message_buffer *buffer = &c->send;
    if (!size_buffer(c, buffer, array))
        return;
    if (!is_direct(c)) {
        if (use_staging(c, buffer))
            check(c, weft_to_host(array, buffer->data, buffer->bytes) == WEFT_OK);
        return;
    }
    weft_native native;
    int64_t stride = 0;
    weft_array *flat = weft_reshape(array, WEFT_DIMS(-1));
    buffer->pin = weft_pin_view(flat, &native, &stride);
    if (buffer->pin && stride != 1 && weft_size(flat) > 1) {
        weft_pin_release(buffer->pin);
        buffer->pin = weft_pin_view(weft_contiguous(flat), &native, &stride);
    }
    if (check(c, buffer->pin && weft_sync(c->device) == WEFT_OK))
        buffer->data = (char *)native.handle + native.offset;
}

void prepare_receive(call *c, array_spec spec) {
    message_buffer *buffer = &c->receive;
    if (c->status != WEFT_OK)
        return;
    c->receive_spec = spec;
    weft_device *earlier = weft_set_thread_device(c->device);
    weft_array *destination = weft_zeros(spec.dtype, (weft_dims){spec.rank, spec.extents});
    weft_set_thread_device(earlier);
    weft_native native;
    if (!size_buffer(c, buffer, destination))
        return;
    if (!is_direct(c)) {
        use_staging(c, buffer);
    } else if (check(c, weft_lock(destination, &native) == WEFT_OK)) {
        buffer->locked = destination;
        buffer->data = (char *)native.handle + native.offset;
        check(c, weft_sync(c->device) == WEFT_OK);
    }
}

weft_array *received_array(call *c) {
    weft_array *array = c->receive.locked;
    if (c->status != WEFT_OK)
        return NULL;
    if (array) {
        c->receive.locked = NULL;
        return weft_unlock(array) == WEFT_OK ? array : NULL;
    }
    weft_device *earlier = weft_set_thread_device(c->device);
    array = weft_from_host(c->receive.data, c->receive_spec.dtype,
                           (weft_dims){c->receive_spec.rank, c->receive_spec.extents});
    weft_set_thread_device(earlier);
    return array;
}

void release_buffers(call *c) {
    weft_pin_release(c->send.pin);
    if (c->receive.locked)
        weft_unlock(c->receive.locked);
    if (c->send.staging->bytes > MAX_CACHED_BYTES)
        free_staging(c->send.staging);
    if (c->receive.staging->bytes > MAX_CACHED_BYTES)
        free_staging(c->receive.staging);
    void *context;
    if (c->pop_context)
        c->pop_context(&context);
}
