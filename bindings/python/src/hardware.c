/* Finding devices by what they offer, and dividing them. */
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
