/* The array type and its attributes. It is a heap type so that Python code can add the methods that are not hot.
 */
#include "bindings/python/src/host.h"

#include <structmember.h>

PyTypeObject *py_array_type;

py_array *py_new_array(size_t extra_bytes) {
    py_array *self = PyObject_Malloc(sizeof *self + extra_bytes);
    if (!self)
        return (py_array *)PyErr_NoMemory();
    *self = (py_array){.kind = PY_ARRAY};
    return (py_array *)PyObject_Init(&self->base, py_array_type);
}

PyObject *py_wrap_array(weft_array *handle) {
    py_array *self = py_new_array(0);
    if (self)
        self->handle = weft_keep(handle);
    else
        weft_release(handle);
    return (PyObject *)self;
}

PyObject *py_wrap_result(weft_array *handle) {
    py_array *self = (py_array *)py_wrap_array(handle);
    if (self && weft_rank(handle) == 0)
        self->kind = PY_SCALAR;
    return (PyObject *)self;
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

__attribute__((flatten)) static void deallocate(py_array *self) {
    if (self->weak_references)
        PyObject_ClearWeakRefs(&self->base);
    if (self->view)
        py_end_view(self);
    else
        py_release_handle(self->handle);
    PyObject_Free(self);
    Py_DECREF(py_array_type);
    py_return_loans();
}

static PyObject *get_dtype(py_array *self, void *Py_UNUSED(closure)) { return py_wrap_dtype(py_dtype_of(self)); }

static PyObject *get_device(py_array *self, void *Py_UNUSED(closure)) { return py_wrap_device(py_device_of(self)); }

static PyObject *get_ndim(py_array *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(self->view ? self->view->rank : weft_rank(py_peek(self)));
}

static PyObject *get_size(py_array *self, void *Py_UNUSED(closure)) {
    weft_layout layout;
    py_layout_of(self, &layout);
    int64_t size = 1;
    for (int axis = 0; axis < layout.rank; axis++)
        size *= layout.extents[axis];
    return PyLong_FromLongLong(size);
}

static PyObject *get_shape(py_array *self, void *Py_UNUSED(closure)) {
    weft_layout layout;
    py_layout_of(self, &layout);
    return py_wrap_dims((weft_dims){layout.rank, layout.extents});
}

static PyObject *get_is_scalar(py_array *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(self->kind != PY_ARRAY);
}

static PyObject *get_is_view(py_array *self, void *Py_UNUSED(closure)) { return PyBool_FromLong(self->view != NULL); }

static PyObject *get_is_contiguous(py_array *self, void *Py_UNUSED(closure)) {
    weft_layout layout;
    bool fits = false;
    py_layout_of(self, &layout);
    weft_layout_reshape(&layout, WEFT_DIMS(-1), &fits);
    return PyBool_FromLong(fits && py_part_of(self) == PY_WHOLE_ELEMENT &&
                           (layout.extents[0] <= 1 || layout.strides[0] == 1));
}

static PyObject *get_base(py_array *self, void *Py_UNUSED(closure)) { return Py_NewRef(py_base(self)); }

static PyObject *get_is_shared(py_array *self, void *Py_UNUSED(closure)) { return PyBool_FromLong(py_is_shared(self)); }

static PyObject *get_layout(py_array *self, void *Py_UNUSED(closure)) {
    weft_layout layout;
    py_layout_of(self, &layout);
    int64_t bytes = (int64_t)weft_dtype_size(py_dtype_of(py_base(self)));
    for (int axis = 0; axis < layout.rank; axis++)
        layout.strides[axis] *= bytes;
    int64_t offset = layout.offset * bytes + (py_part_of(self) == PY_IMAGINARY_PART ? bytes / 2 : 0);
    return Py_BuildValue("LN", (long long)offset, py_wrap_dims((weft_dims){layout.rank, layout.strides}));
}

static PyObject *get_class(py_array *self, void *Py_UNUSED(closure)) {
    PyObject *posed = self->kind == PY_ARRAY ? NULL : py_posed_scalar_type(py_dtype_of(self));
    return Py_NewRef(posed ? posed : (PyObject *)py_array_type);
}

static PyGetSetDef attributes[] = {
    {"dtype", (getter)get_dtype, NULL, "The element type.", NULL},
    {"device", (getter)get_device, NULL, "The device that holds the array.", NULL},
    {"ndim", (getter)get_ndim, NULL, "The number of axes.", NULL},
    {"shape", (getter)get_shape, (setter)py_set_shape, "The extent of each axis. Setting it reshapes in place.", NULL},
    {"size", (getter)get_size, NULL, "The number of elements.", NULL},
    {"T", (getter)py_get_transpose, NULL, "The view with its axes in reverse order.", "all axes"},
    {"mT", (getter)py_get_transpose, NULL, "The view with its last two axes swapped.", NULL},
    {"_is_scalar", (getter)get_is_scalar, NULL, "Whether NumPy would have a scalar here.", NULL},
    {"_is_view", (getter)get_is_view, NULL, "Whether another array is its base.", NULL},
    {"_is_contiguous", (getter)get_is_contiguous, NULL, "Whether it lies in its base in order and without gaps.", NULL},
    {"_is_shared", (getter)get_is_shared, NULL, "Whether others can write its memory now.", NULL},
    {"_base", (getter)get_base, NULL, "The array that it is a view of, or else itself.", NULL},
    {"_layout", (getter)get_layout, NULL, "Its offset and strides in its base, in bytes.", NULL},
    {"__class__", (getter)get_class, NULL, NULL, NULL},
    {NULL}};

static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(py_array, weak_references), READONLY, NULL},
                                {"_is_read_only", T_BOOL, offsetof(py_array, read_only), 0, NULL},
                                {NULL}};

static const PyType_Slot own_slots[] = {
    {Py_tp_doc, "A lazy array on one device. weft.asarray and the creation functions make one."},
    {Py_tp_dealloc, deallocate},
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
