/* Events, and the pinned memory of copies that do not wait. */
#include "bindings/python/src/owners.h"
#include "entries.h"

static void release_event(void *event) { weft_event_release(event); }
static const py_kind event_kind = {"weft.event", release_event};

PyObject *py_event(const py_event_arguments *in) {
    enum { USER, RECORD, MARK };
    py_detach(in->call);
    weft_event *event = in->kind == USER     ? weft_event_create()
                        : in->kind == RECORD ? weft_event_record(weft_current_device())
                        : in->kind == MARK   ? weft_event_mark(weft_current_device())
                                             : weft_event_adopt(weft_current_device(), py_address(in->handle));
    return py_own(in->call, &event_kind, event);
}

PyObject *py_event_poll(const py_event_poll_arguments *in) {
    weft_event *event = py_owned(&event_kind, in->event);
    bool done = true;
    py_detach(in->call);
    weft_status status = in->block ? weft_event_wait(event) : weft_event_query(event, &done);
    py_attach(in->call);
    return status == WEFT_OK ? PyBool_FromLong(done) : NULL;
}

PyObject *py_event_complete(const py_event_complete_arguments *in) {
    return py_give_none(in->call, weft_event_complete(py_owned(&event_kind, in->event)));
}

PyObject *py_event_native(const py_event_native_arguments *in) {
    void *handle = weft_event_native(py_owned(&event_kind, in->event));
    return handle ? PyLong_FromVoidPtr(handle) : NULL;
}

PyObject *py_event_elapsed(const py_event_elapsed_arguments *in) {
    weft_event *start = py_owned(&event_kind, in->start), *end = py_owned(&event_kind, in->end);
    double seconds = 0;
    py_detach(in->call);
    weft_status status = weft_event_elapsed(start, end, &seconds);
    py_attach(in->call);
    return status == WEFT_OK ? PyFloat_FromDouble(seconds) : NULL;
}

PyObject *py_device_wait(const py_device_wait_arguments *in) {
    weft_event *event = py_owned(&event_kind, in->event);
    py_detach(in->call);
    return py_give_none(in->call, weft_device_wait(weft_current_device(), event));
}

typedef struct pinned {
    weft_device *device;
    void *data;
} pinned;

static void release_pinned(void *object) {
    pinned *block = object;
    weft_pinned_free(block->device, block->data);
    free(block);
}

PyObject *py_pinned_alloc(const py_pinned_alloc_arguments *in) {
    static const py_kind kind = {"weft.pinned", release_pinned};
    if (in->size < 0)
        return py_refuse(in->call, WEFT_ERROR_ARGUMENT, "the size %lld is negative", (long long)in->size);
    pinned *block = malloc(sizeof *block);
    if (!block)
        return PyErr_NoMemory();
    py_detach(in->call);
    block->device = weft_current_device();
    void *data = block->data = weft_pinned_alloc(block->device, (size_t)in->size);
    PyObject *owner = py_hold(in->call, py_own(in->call, &kind, block));
    return owner && data ? Py_BuildValue("ON", owner, PyLong_FromVoidPtr(data)) : NULL;
}

weft_status py_to_host_async(const py_to_host_async_arguments *in) {
    return weft_to_host_async(in->x, in->target.data, in->target.size);
}
