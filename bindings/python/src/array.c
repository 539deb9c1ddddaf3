/* The array type and its attributes. It is a heap type so that weft/_methods.py can add the methods that are not hot.
 */
#include "bindings/python/src/host.h"

#include <structmember.h>

PyTypeObject *py_array_type;

PyObject *py_wrap_array(weft_array *handle) {
    py_array *self = PyObject_New(py_array, py_array_type);
    if (!self) {
        weft_release(handle);
        return NULL;
    }
    *self = (py_array){.base = self->base, .handle = weft_keep(handle)};
    return &self->base;
}

PyObject *py_wrap_dims(weft_dims dims) {
    PyObject *tuple = PyTuple_New(dims.count);
    for (int i = 0; tuple && i < dims.count; i++) {
        PyObject *value = PyLong_FromLongLong(dims.values[i]);
        if (value)
            PyTuple_SET_ITEM(tuple, i, value);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static void deallocate(py_array *self) {
    if (self->weak_references)
        PyObject_ClearWeakRefs(&self->base);
    /* Releasing shared memory waits for the work that reads it. */
    PyThreadState *thread = self->shared ? PyEval_SaveThread() : NULL;
    weft_release(self->handle);
    if (thread)
        PyEval_RestoreThread(thread);
    PyObject_Free(self);
    Py_DECREF(py_array_type);
    py_return_loans();
}

static PyObject *get_dtype(py_array *self, void *Py_UNUSED(closure)) {
    return py_wrap_dtype(weft_dtype_of(py_peek(self)));
}

static PyObject *get_device(py_array *self, void *Py_UNUSED(closure)) {
    return py_wrap_device(weft_device_of(py_peek(self)));
}

static PyObject *get_ndim(py_array *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(weft_rank(py_peek(self)));
}

static PyObject *get_size(py_array *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(weft_size(py_peek(self)));
}

/* The extents are copied first because making a tuple can run the garbage collector, and so any Python code. */
static PyObject *get_shape(py_array *self, void *Py_UNUSED(closure)) {
    weft_dims shape = weft_shape(py_peek(self));
    int64_t extents[WEFT_MAX_RANK];
    for (int i = 0; i < shape.count; i++)
        extents[i] = shape.values[i];
    return py_wrap_dims((weft_dims){shape.count, extents});
}

static weft_array *reverse_axes(const weft_array *array) {
    int rank = weft_rank(array);
    int64_t axes[WEFT_MAX_RANK];
    for (int i = 0; i < rank; i++)
        axes[i] = rank - 1 - i;
    return weft_permute_dims(array, (weft_dims){rank, axes});
}

static PyObject *transposed(py_array *self, const char *name, weft_array *(*transpose)(const weft_array *)) {
    py_call call;
    py_begin(&call, name, NULL, 0);
    const weft_array *array = py_read(&call, self);
    py_detach_if_eager(&call);
    return py_end(&call, py_give_array(&call, transpose(array)));
}

static PyObject *get_t(py_array *self, void *Py_UNUSED(closure)) { return transposed(self, "T", reverse_axes); }

static PyObject *get_mt(py_array *self, void *Py_UNUSED(closure)) {
    return transposed(self, "mT", weft_matrix_transpose);
}

static PyGetSetDef attributes[] = {{"dtype", (getter)get_dtype, NULL, "The element type.", NULL},
                                   {"device", (getter)get_device, NULL, "The device that holds the array.", NULL},
                                   {"ndim", (getter)get_ndim, NULL, "The number of axes.", NULL},
                                   {"shape", (getter)get_shape, NULL, "The extent of each axis.", NULL},
                                   {"size", (getter)get_size, NULL, "The number of elements.", NULL},
                                   {"T", (getter)get_t, NULL, "The array with its axes in reverse order.", NULL},
                                   {"mT", (getter)get_mt, NULL, "The array with its last two axes swapped.", NULL},
                                   {NULL}};

static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(py_array, weak_references), READONLY, NULL},
                                {NULL}};

static const PyType_Slot own_slots[] = {
    {Py_tp_doc, "A lazy array value on one device. weft.asarray and the creation functions make one."},
    {Py_tp_dealloc, deallocate},
    {Py_tp_hash, PyObject_HashNotImplemented},
    {Py_tp_getset, attributes},
    {Py_tp_members, members},
    {Py_tp_methods, py_scalar_methods},
    {0}};

bool py_add_array(PyObject *module) {
    const PyType_Slot *lists[] = {own_slots, py_operator_slots, py_matmul_slots, py_subscript_slots, py_scalar_slots};
    PyType_Slot slots[Py_am_send + 1] = {{0}}; /* no slot is listed twice, and none has a larger number */
    size_t count = 0;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(lists); i++)
        for (const PyType_Slot *slot = lists[i]; slot->slot; slot++)
            slots[count++] = *slot;
    PyType_Spec spec = {"weft.Array", sizeof(py_array), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    py_array_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return py_array_type && PyModule_AddType(module, py_array_type) == 0;
}
