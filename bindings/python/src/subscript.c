/* x[key], x[key] = value and len(x). */
#include "bindings/python/src/arguments.h"

static bool to_bound(PyObject *object, int64_t absent, int64_t *out) {
    if (object == Py_None) {
        *out = absent;
        return true;
    }
    *out = PyNumber_AsSsize_t(object, NULL);
    /* A huge value is clamped, and must not then be taken for an open end. */
    if (*out == WEFT_OPEN)
        ++*out;
    return *out != -1 || !PyErr_Occurred();
}

static bool to_index_array(py_call *call, PyObject *object, weft_index *out) {
    const weft_array *array = NULL;
    if (!py_to_operand(call, "an index", object, &array))
        return false;
    /* A list without elements has no reason to be real. */
    if ((PyList_Check(object) || PyTuple_Check(object)) && weft_size(array) == 0)
        array = weft_astype(array, WEFT_I64);
    *out = WEFT_BY(array);
    call->eager = true; /* a mask waits, and a gather may evaluate its source */
    return array;
}

static bool to_index(py_call *call, PyObject *object, weft_index *out) {
    if (PySlice_Check(object)) {
        const PySliceObject *slice = (PySliceObject *)object;
        *out = WEFT_ALL;
        return to_bound(slice->start, WEFT_OPEN, &out->start) && to_bound(slice->stop, WEFT_OPEN, &out->stop) &&
               to_bound(slice->step, 1, &out->step);
    }
    if (object == Py_None || object == Py_Ellipsis) {
        *out = object == Py_None ? WEFT_NEW_AXIS : WEFT_ELLIPSIS;
        return true;
    }
    /* Arrays, NumPy's among them, have __index__ too. */
    if (PyLong_CheckExact(object) ||
        (PyIndex_Check(object) && !PyBool_Check(object) && !py_is_array(object) && !PySequence_Check(object))) {
        *out = WEFT_AT(PyNumber_AsSsize_t(object, PyExc_IndexError));
        return out->start != -1 || !PyErr_Occurred();
    }
    if (py_is_operand(object) && !PyFloat_Check(object) && !PyComplex_Check(object))
        return to_index_array(call, object, out);
    return py_refuse(call, WEFT_ERROR_INDEX, "an index must be an integer, a slice, an array, ... or None, not %s",
                     Py_TYPE(object)->tp_name);
}

static bool to_subscript(py_call *call, PyObject *key, weft_subscript *out) {
    bool many = PyTuple_Check(key);
    Py_ssize_t count = many ? PyTuple_GET_SIZE(key) : 1;
    if (count > INT_MAX)
        return py_refuse(call, WEFT_ERROR_INDEX, "%zd indices are too many", count);
    weft_index *items = py_room(call, (size_t)count, sizeof *items);
    if (!items)
        return false;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!to_index(call, many ? PyTuple_GET_ITEM(key, i) : key, &items[i]))
            return false;
    *out = (weft_subscript){(int)count, items};
    return true;
}

static PyObject *get_item(PyObject *self, PyObject *key) {
    weft_subscript subscript = WEFT_WHOLE;
    py_call call;
    py_begin(&call, "slice", &self, 1);
    if (!to_subscript(&call, key, &subscript))
        return py_end(&call, NULL);
    py_array *array = (py_array *)self;
    const weft_array *source = py_peek(array);
    if (call.eager || array->shared) {
        source = weft_alias(source);
        py_detach(&call);
    }
    return py_end(&call, py_give_array(&call, weft_slice(source, subscript)));
}

static int set_item(PyObject *self, PyObject *key, PyObject *object) {
    if (!object) {
        PyErr_SetString(PyExc_TypeError, "the elements of an array cannot be deleted");
        return -1;
    }
    py_array *array = (py_array *)self;
    weft_subscript subscript = WEFT_WHOLE;
    const weft_array *value = NULL;
    py_call call;
    py_begin(&call, "assign", &self, 1);
    bool done = to_subscript(&call, key, &subscript) && py_to_operand(&call, "the value", object, &value) &&
                py_begin_write(&call, array) &&
                py_end_write(&call, array, weft_assign(array->handle, subscript, value));
    return py_end(&call, done ? self : NULL) ? 0 : -1;
}

static Py_ssize_t length(PyObject *self) {
    weft_dims shape = weft_shape(py_peek((py_array *)self));
    if (shape.count > 0)
        return shape.values[0];
    PyErr_SetString(PyExc_TypeError, "an array of rank 0 has no length");
    return -1;
}

const PyType_Slot py_subscript_slots[] = {
    {Py_mp_subscript, get_item}, {Py_mp_ass_subscript, set_item}, {Py_mp_length, length}, {0}};
