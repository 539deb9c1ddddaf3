/* The driver's own handles for queues and memory, as integers. */
#include "bindings/python/src/host.h"
#include "bindings/python/src/owners.h"
#include "entries.h"

static PyObject *wrap_handles(void *a, void *b, void *c, void *d) {
    return Py_BuildValue("NNNN", PyLong_FromVoidPtr(a), PyLong_FromVoidPtr(b), PyLong_FromVoidPtr(c),
                         PyLong_FromVoidPtr(d));
}

PyObject *py_device_native(const py_device_native_arguments *in) {
    weft_native_device native;
    return weft_device_native(py_call_device(in->call), &native) == WEFT_OK
               ? wrap_handles(native.platform, native.device, native.context, native.queue)
               : NULL;
}

PyObject *py_device_adopt(const py_device_adopt_arguments *in) {
    weft_native_device native = {NULL, py_address(in->hardware), py_address(in->context), py_address(in->queue)};
    py_detach(in->call);
    weft_device *device = weft_device_adopt(in->backend, &native);
    py_attach(in->call);
    PyObject *adopted = py_wrap_device(device);
    weft_device_close(device);
    return adopted;
}

PyObject *py_driver_function(const py_driver_function_arguments *in) {
    void *address = weft_driver_function(py_call_device(in->call), in->name);
    return address ? PyLong_FromVoidPtr(address) : NULL;
}

PyObject *py_lock(const py_lock_arguments *in) {
    weft_native native;
    py_array *base = py_base(in->x);
    if (!py_begin_write(in->call, in->x))
        return NULL;
    base->shared = true;
    if (!py_end_change(in->call, base, weft_lock(base->handle, &native)))
        return NULL;
    if (in->x->view && weft_size(base->handle) > 0)
        native.offset += (size_t)in->x->view->offset * weft_dtype_size(weft_dtype_of(base->handle));
    return Py_BuildValue("NnNN", PyLong_FromVoidPtr(native.handle), (Py_ssize_t)native.offset,
                         PyLong_FromVoidPtr(native.queue), PyLong_FromVoidPtr(native.context));
}

PyObject *py_unlock(const py_unlock_arguments *in) {
    py_array *base = py_base(in->x);
    py_begin_change(in->call, base);
    return py_end_change(in->call, base, weft_unlock(base->handle)) ? Py_NewRef(Py_None) : NULL;
}

static void release_pin(void *pin) { weft_pin_release(pin); }

PyObject *py_pin_view(const py_pin_view_arguments *in) {
    static const py_kind kind = {"weft.pin", release_pin};
    weft_native native;
    int64_t strides[WEFT_MAX_RANK];
    const weft_array *array = py_read(in->x);
    py_detach(in->call);
    PyObject *pin = py_own(in->call, &kind, weft_pin_view(array, &native, strides));
    return pin ? Py_BuildValue(
                     "NNN", pin,
                     wrap_handles(native.handle, py_address((int64_t)native.offset), native.queue, native.context),
                     py_wrap_dims((weft_dims){weft_rank(array), strides}))
               : NULL;
}

/* A view that has been evaluated may have memory of its own. Otherwise the base decides, without its views' handles. */
PyObject *py_is_sole_owner(const py_is_sole_owner_arguments *in) {
    py_array *base = py_base(in->x);
    py_lock_base(base);
    const weft_array *handle = in->x->handle;
    py_detach_on_wait(in->call);
    bool sole = handle && weft_is_sole_owner(handle);
    py_end_change(in->call, base, WEFT_OK);
    if (!sole) {
        py_begin_change(in->call, base);
        sole = weft_is_sole_owner(base->handle);
        py_end_change(in->call, base, WEFT_OK);
    }
    return PyBool_FromLong(sole);
}

PyObject *py_borrow_native(const py_borrow_native_arguments *in) {
    in->call->name = "borrow";
    bool strided = in->strides.count >= 0;
    if (in->offset < 0 || (strided && in->strides.count != in->shape.count))
        return py_refuse(in->call, WEFT_ERROR_ARGUMENT,
                         "the offset is negative, or strides and shape differ in length");
    weft_loan terms = {.size = sizeof terms,
                       .handle = py_address(in->handle),
                       .offset = (size_t)in->offset,
                       .strides = strided ? in->strides.values : NULL,
                       .constant = in->constant};
    return py_borrow(in->call, terms, in->owner, in->dtype, in->shape);
}
