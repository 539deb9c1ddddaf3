/* Finding, dividing and adopting devices, and native memory on them. */
#include "bindings/python/src/host.h"
#include "bindings/python/src/owners.h"
#include "entries.h"

enum { MOST_DEVICES = 1024 };

PyObject *py_find_devices(const py_find_devices_arguments *in) {
    static const uint32_t types[] = {WEFT_DEVICE_CPU, WEFT_DEVICE_GPU, WEFT_DEVICE_ACCELERATOR, 0};
    weft_needs needs = {sizeof needs,
                        in->backend,
                        in->platform,
                        in->extension,
                        types[in->type],
                        in->float64 ? WEFT_FEATURE_F64 : 0,
                        in->memory_bytes > 0 ? (uint64_t)in->memory_bytes : 0};
    weft_candidate *found = py_room(in->call, MOST_DEVICES, sizeof *found);
    if (found)
        found->size = sizeof *found;
    py_detach(in->call);
    int count = found ? weft_find_devices(&needs, found, MOST_DEVICES) : -1;
    py_attach(in->call);
    PyObject *list = count >= 0 ? PyList_New(0) : NULL;
    for (int i = 0; list && i < count && i < MOST_DEVICES; i++) {
        PyObject *item =
            Py_BuildValue("siNN", found[i].backend, found[i].index, PyUnicode_DecodeFSDefault(found[i].platform),
                          PyUnicode_DecodeFSDefault(found[i].name));
        if (!py_hold(in->call, item) || PyList_Append(list, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

PyObject *py_device_property(const py_device_property_arguments *in) {
    py_detach(in->call);
    char *text = weft_device_property(in->backend, (int)in->index, in->name);
    py_attach(in->call);
    PyObject *value = text ? PyUnicode_DecodeFSDefault(text) : NULL;
    free(text);
    return value;
}

PyObject *py_device_split(const py_device_split_arguments *in) {
    if (in->count < 1 || in->count > MOST_DEVICES)
        return py_refuse(in->call, WEFT_ERROR_ARGUMENT, "count must be from 1 to %d", MOST_DEVICES);
    weft_device *parts[MOST_DEVICES];
    py_detach(in->call);
    weft_status status = weft_device_split(weft_current_device(), parts, (size_t)in->count);
    py_attach(in->call);
    PyObject *tuple = status == WEFT_OK ? PyTuple_New(in->count) : NULL;
    for (int i = 0; status == WEFT_OK && i < in->count; i++) {
        PyObject *part = tuple ? py_wrap_device(parts[i]) : NULL;
        weft_device_close(parts[i]);
        if (part)
            PyTuple_SET_ITEM(tuple, i, part);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *wrap_handles(void *a, void *b, void *c, void *d) {
    return Py_BuildValue("NNNN", PyLong_FromVoidPtr(a), PyLong_FromVoidPtr(b), PyLong_FromVoidPtr(c),
                         PyLong_FromVoidPtr(d));
}

PyObject *py_device_native(const py_device_native_arguments *Py_UNUSED(in)) {
    weft_native_device native;
    return weft_device_native(weft_current_device(), &native) == WEFT_OK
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
    void *address = weft_driver_function(weft_current_device(), in->name);
    return address ? PyLong_FromVoidPtr(address) : NULL;
}

static void release_pin(void *pin) { weft_pin_release(pin); }

PyObject *py_pin_view(const py_pin_view_arguments *in) {
    static const py_kind kind = {"weft.pin", release_pin};
    weft_native native;
    int64_t strides[WEFT_MAX_RANK];
    const weft_array *array = py_read(in->call, in->x);
    py_detach(in->call);
    PyObject *pin = py_own(in->call, &kind, weft_pin_view(array, &native, strides));
    return pin ? Py_BuildValue(
                     "NNN", pin,
                     wrap_handles(native.handle, py_address((int64_t)native.offset), native.queue, native.context),
                     py_wrap_dims((weft_dims){weft_rank(array), strides}))
               : NULL;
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
    py_array *array = (py_array *)py_give_array(in->call, py_borrow(in->call, terms, in->owner, in->dtype, in->shape));
    if (array)
        array->shared = !in->constant;
    return (PyObject *)array;
}
