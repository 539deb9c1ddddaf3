/* The way between arrays and MPI: straight from their memory if MPI can address it, else through pinned memory. */
#include "bindings/mpi/call.h"

#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Staging larger than this is freed when its call ends. */
enum { KEPT_BYTES = 64 << 20 };

static bool mpi_knows_cuda(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

/* MPI calls the CUDA driver in whichever context the thread has. */
static bool enter_context(call *c) {
    if (c->leave_context)
        return true;
    weft_cuda_handles handles;
    int (*push)(void *) = (int (*)(void *))weft_cuda_function(c->device, "cuCtxPushCurrent_v2");
    int (*pop)(void **) = (int (*)(void **))weft_cuda_function(c->device, "cuCtxPopCurrent_v2");
    if (push && pop && weft_cuda_device(c->device, &handles) == WEFT_OK && push(handles.context) == 0)
        c->leave_context = pop;
    return c->leave_context;
}

static bool is_direct(call *c) {
    const char *direct = weft_setting("mpi", "direct");
    if (!note(c, direct) || !direct || strcmp(direct, "off") == 0)
        return false;
    if (*direct && strcmp(direct, "on") != 0)
        return refuse(c, WEFT_ERROR_CONFIG, "the setting 'direct' of [mpi] is '%s', and must be on or off", direct);
    if (strcmp(weft_device_backend(c->device), "cuda") == 0)
        return mpi_knows_cuda() && enter_context(c);
    return strcmp(weft_device_backend(c->device), "cpu") == 0;
}

void free_staging(staging *stage) {
    weft_pinned_free(stage->device, stage->data);
    *stage = (staging){0};
}

static bool stage(call *c, port *p) {
    if (c->status == WEFT_OK && (p->stage->device != c->device || p->stage->bytes < p->bytes)) {
        free_staging(p->stage);
        void *data = weft_pinned_alloc(c->device, p->bytes);
        if (note(c, data))
            *p->stage = (staging){c->device, data, p->bytes};
    }
    p->data = p->stage->data;
    return c->status == WEFT_OK;
}

layout layout_of(const weft_array *array) {
    layout form = {.dtype = weft_dtype_of(array), .rank = weft_rank(array)};
    for (int axis = 0; axis < form.rank; axis++)
        form.extents[axis] = weft_shape(array).values[axis];
    return form;
}

size_t row_bytes(const layout *form) {
    size_t bytes = weft_dtype_size(form->dtype);
    for (int axis = 1; axis < form->rank; axis++)
        bytes *= form->extents[axis];
    return bytes;
}

/* Sizes the port for `array`, and returns whether there is anything to move. */
static bool open_port(call *c, port *p, const weft_array *array) {
    static char nothing;
    p->data = &nothing;
    if (note(c, array) && __builtin_mul_overflow(weft_size(array), weft_dtype_size(weft_dtype_of(array)), &p->bytes))
        refuse(c, WEFT_ERROR_LIMIT, "the array is too large to address");
    return c->status == WEFT_OK && p->bytes > 0;
}

void offer(call *c, const weft_array *array) {
    port *p = &c->out;
    if (!open_port(c, p, array))
        return;
    if (!is_direct(c)) {
        if (stage(c, p))
            note(c, weft_to_host(array, p->data, p->bytes) == WEFT_OK);
        return;
    }
    weft_native native;
    int64_t stride = 0;
    weft_array *flat = weft_reshape(array, WEFT_DIMS(-1));
    p->pin = weft_pin_view(flat, &native, &stride);
    if (p->pin && stride != 1 && weft_size(flat) > 1) {
        weft_pin_release(p->pin);
        p->pin = weft_pin_view(weft_contiguous(flat), &native, &stride);
    }
    if (note(c, p->pin && weft_sync(c->device) == WEFT_OK))
        p->data = (char *)native.handle + native.offset;
}

void expect(call *c, layout form) {
    port *p = &c->in;
    if (c->status != WEFT_OK)
        return;
    c->incoming = form;
    weft_device *earlier = weft_set_thread_device(c->device);
    weft_array *room = weft_zeros(form.dtype, (weft_dims){form.rank, form.extents});
    weft_set_thread_device(earlier);
    weft_native native;
    if (!open_port(c, p, room))
        return;
    if (!is_direct(c)) {
        stage(c, p);
    } else if (note(c, weft_lock(room, &native) == WEFT_OK)) {
        p->locked = room;
        p->data = (char *)native.handle + native.offset;
        note(c, weft_sync(c->device) == WEFT_OK);
    }
}

weft_array *arrived(call *c) {
    weft_array *array = c->in.locked;
    if (c->status != WEFT_OK)
        return NULL;
    if (array) {
        c->in.locked = NULL;
        return weft_unlock(array) == WEFT_OK ? array : NULL;
    }
    weft_device *earlier = weft_set_thread_device(c->device);
    array = weft_from_host(c->in.data, c->incoming.dtype, (weft_dims){c->incoming.rank, c->incoming.extents});
    weft_set_thread_device(earlier);
    return array;
}

void close_ports(call *c) {
    weft_pin_release(c->out.pin);
    if (c->in.locked)
        weft_unlock(c->in.locked);
    if (c->out.stage->bytes > KEPT_BYTES)
        free_staging(c->out.stage);
    if (c->in.stage->bytes > KEPT_BYTES)
        free_staging(c->in.stage);
    void *context;
    if (c->leave_context)
        c->leave_context(&context);
}
