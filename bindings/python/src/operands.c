/* Converting the arguments that are arrays, or stand for them. */
#include "bindings/python/src/arguments.h"

static bool refuse_as_array(py_call *call, const char *what, PyObject *object, const char *expected) {
    call->may_suit_numpy = py_is_array_like(object);
    return py_wrong_type(call, what, object, expected);
}

bool py_to_array_object(py_call *call, const char *what, PyObject *object, py_array **out) {
    if (!py_is_array(object))
        return refuse_as_array(call, what, object, "a Weft array, as weft.asarray makes");
    *out = (py_array *)object;
    return true;
}

bool py_to_array(py_call *call, const char *what, PyObject *object, const weft_array **out) {
    py_array *array = NULL;
    *out = py_to_array_object(call, what, object, &array) ? py_read(array) : NULL;
    return *out;
}

bool py_to_array_list(py_call *call, const char *what, PyObject *const *objects, Py_ssize_t count, py_arrays *out) {
    *out = (py_arrays){py_room(call, (size_t)count, sizeof(weft_array *)), (size_t)count};
    if (!out->items)
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!py_is_array(objects[i]))
            return refuse_as_array(call, what, objects[i], "Weft arrays");
        out->items[i] = py_read((py_array *)objects[i]);
        if (!out->items[i])
            return false;
    }
    return true;
}

bool py_to_arrays(py_call *call, const char *what, PyObject *object, py_arrays *out) {
    if (!PySequence_Check(object))
        return py_wrong_type(call, what, object, "a sequence of Weft arrays");
    /* A tuple, since another thread could change a list while this one waits for a turn. */
    PyObject *tuple = py_hold(call, PySequence_Tuple(object));
    return tuple && py_to_array_list(call, what, PySequence_Fast_ITEMS(tuple), PyTuple_GET_SIZE(tuple), out);
}

/* Appends to `found` all that `object` holds which is no container. Python's limit on recursion stops a circle. */
static bool add_leaves(py_call *call, PyObject *object, PyObject *found) {
    if (!PyList_Check(object) && !PyTuple_Check(object) && !PyDict_Check(object))
        return PyList_Append(found, object) == 0;
    PyObject *items = py_hold(call, PyDict_Check(object) ? PyDict_Values(object) : PySequence_List(object));
    if (!items || Py_EnterRecursiveCall(" while looking for arrays") != 0)
        return false;
    bool added = true;
    for (Py_ssize_t i = 0; added && i < PyList_GET_SIZE(items); i++)
        added = add_leaves(call, PyList_GET_ITEM(items, i), found);
    Py_LeaveRecursiveCall();
    return added;
}

bool py_to_nested_arrays(py_call *call, const char *what, PyObject *const *objects, Py_ssize_t count, py_arrays *out) {
    bool flat = true;
    for (Py_ssize_t i = 0; i < count; i++)
        flat &= py_is_array(objects[i]);
    if (flat)
        return py_to_array_list(call, what, objects, count, out);
    PyObject *found = py_hold(call, PyList_New(0));
    for (Py_ssize_t i = 0; found && i < count; i++)
        if (!add_leaves(call, objects[i], found))
            return false;
    return found && py_to_arrays(call, what, found, out);
}

static bool has_floating_argument(const py_call *call) {
    for (Py_ssize_t i = 0; i < call->argument_count; i++) {
        PyObject *object = call->arguments[i];
        weft_dtype dtype = WEFT_BOOL;
        if (py_is_array(object))
            dtype = py_dtype_of((py_array *)object);
        else if (Py_IS_TYPE(object, &py_dtype_type))
            dtype = ((py_dtype *)object)->dtype;
        if (weft_dtype_kind(dtype) >= WEFT_KIND_REAL || PyFloat_Check(object) || PyComplex_Check(object))
            return true;
    }
    return false;
}

/* The library has no integer wider than 64 bits, so a wider one can only meet floating values, or be compared. */
static weft_array *from_integer(py_call *call, const char *what, PyObject *object) {
    int overflow = 0;
    long long small = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return weft_scalar_int(small);
    unsigned long long large = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred())
        return weft_scalar_uint(large);
    PyErr_Clear();
    if (call->compares && !has_floating_argument(call))
        return weft_scalar_real(overflow * HUGE_VAL);
    double real = PyLong_AsDouble(object);
    if (PyErr_Occurred())
        return NULL;
    if (!has_floating_argument(call))
        return py_refuse(call, WEFT_ERROR_OVERFLOW, "%s, %g, fits no integer type", what, real);
    return weft_scalar_real(real);
}

/* weft.asarray(object), on the device of the call's arrays. */
static weft_array *from_foreign(py_call *call, PyObject *object) {
    for (Py_ssize_t i = 0; i < call->argument_count && !call->overrides_device; i++)
        if (py_is_array(call->arguments[i]))
            py_use_device(call, py_device_of((py_array *)call->arguments[i]));
    weft_dtype scalar = py_numpy_scalar_dtype(object);
    const weft_array *weak = scalar ? py_weak_from_numpy(object, scalar) : NULL;
    if (weak)
        return py_call_device(call) ? weft_full(weak, scalar, WEFT_NO_DIMS) : NULL;
    if (PyObject_CheckBuffer(object)) {
        PyObject *copy = py_hold(call, py_copy_buffer(call, object));
        return copy ? py_read((py_array *)copy) : NULL;
    }
    PyObject *package = py_hold(call, PyImport_ImportModule("weft"));
    PyObject *array = package ? py_hold(call, PyObject_CallMethod(package, "asarray", "(O)", object)) : NULL;
    const weft_array *handle = NULL;
    return array && py_to_array(call, "the result of asarray", array, &handle) ? (weft_array *)handle : NULL;
}

static bool is_scalar(PyObject *object) {
    return PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object);
}

/* NumPy's scalars have buffers, and keep their type as they do in NumPy even where they subclass float. */
static bool is_foreign(PyObject *object) { return py_is_sequence_of_numbers(object) || PyObject_CheckBuffer(object); }

bool py_is_integer_scalar(PyObject *object) {
    if (!py_is_array(object) || ((py_array *)object)->kind == PY_ARRAY)
        return false;
    weft_kind kind = weft_dtype_kind(py_dtype_of((py_array *)object));
    return kind == WEFT_KIND_SIGNED || kind == WEFT_KIND_UNSIGNED;
}

bool py_is_operand(PyObject *object) { return py_is_array(object) || is_scalar(object) || is_foreign(object); }

bool py_is_array_like(PyObject *object) {
    return py_is_operand(object) || PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__array__");
}

/* Masked arrays, matrices and quantities with units ask NumPy to leave operators to them in this way. */
static bool has_own_arithmetic(PyObject *object) {
    bool may_have = PyObject_CheckBuffer(object) && !py_numpy_scalar_dtype(object);
    PyObject *priority = may_have ? PyObject_GetAttrString(object, "__array_priority__") : NULL;
    bool above = priority && PyFloat_AsDouble(priority) > 0;
    Py_XDECREF(priority);
    PyErr_Clear();
    return above;
}

bool py_takes_operator(PyObject *other) {
    return py_is_array(other) || PyFloat_CheckExact(other) || PyLong_CheckExact(other) ||
           py_numpy_scalar_dtype(other) ||
           (PyObject_CheckBuffer(other) ? py_buffer_dtype(other) && !has_own_arithmetic(other) : py_is_operand(other));
}

bool py_to_operand(py_call *call, const char *what, PyObject *object, const weft_array **out) {
    if (py_is_array(object))
        *out = py_read((py_array *)object);
    else if (is_foreign(object) && has_own_arithmetic(object))
        return py_wrong_type(call, what, object, "a plain array, as weft.asarray makes of the elements alone");
    else if (is_foreign(object) || (!is_scalar(object) && py_is_array_like(object)))
        *out = from_foreign(call, object);
    else if (PyBool_Check(object))
        *out = weft_scalar_bool(object == Py_True);
    else if (PyLong_Check(object))
        *out = from_integer(call, what, object);
    else if (PyFloat_Check(object))
        *out = weft_scalar_real(PyFloat_AS_DOUBLE(object));
    else if (PyComplex_Check(object))
        *out = weft_scalar_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
    else
        return py_wrong_type(call, what, object, "an array or a number");
    return *out;
}

/* Whether the object is a number or an array of numbers, and the target's type has room for any imaginary part. */
static bool is_assignable(PyObject *object, weft_dtype scalar, weft_dtype target) {
    if (!scalar && is_scalar(object))
        return true;
    weft_dtype own = py_is_array(object)                                      ? py_dtype_of((py_array *)object)
                     : scalar                                                 ? scalar
                     : PyObject_CheckBuffer(object) && !PyBytes_Check(object) ? py_buffer_dtype(object)
                                                                              : WEFT_AUTO;
    return own && (weft_dtype_kind(own) != WEFT_KIND_COMPLEX || weft_dtype_kind(target) == WEFT_KIND_COMPLEX);
}

/* The result of that function of weft._assigned. */
static PyObject *convert_in_python(py_call *call, const char *function, PyObject *object, py_array *target) {
    PyObject *module = py_hold(call, PyImport_ImportModule("weft._assigned"));
    return module ? py_hold(call, PyObject_CallMethod(module, function, "OO", object, target)) : NULL;
}

PyObject *py_self_converted(py_call *call, PyObject *object, py_array *target, bool to_element) {
    weft_dtype scalar = py_numpy_scalar_dtype(object), wanted = py_dtype_of(target);
    if (scalar && scalar != wanted && weft_dtype_kind(scalar) != WEFT_KIND_COMPLEX &&
        weft_dtype_kind(wanted) == WEFT_KIND_SIGNED)
        return py_hold(call, PyNumber_Long(object));
    bool may_be_subclass = PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_HEAPTYPE);
    return to_element && may_be_subclass ? convert_in_python(call, "as_element", object, target) : object;
}

/* As in NumPy, Python's numbers must fit the target's type, and arrays are cast. */
bool py_to_assigned(py_call *call, PyObject *object, py_array *target, const weft_array **out) {
    weft_dtype scalar = py_is_array(object) ? WEFT_AUTO : py_numpy_scalar_dtype(object);
    if (scalar && scalar == py_dtype_of(target) && (*out = py_weak_from_numpy(object, scalar)))
        return true;
    if (!is_assignable(object, scalar, py_dtype_of(target))) {
        PyObject *array = convert_in_python(call, "as_assigned", object, target);
        return array && py_to_array(call, "the value", array, out);
    }
    if (!py_is_array(object) && is_foreign(object))
        return (*out = from_foreign(call, object));
    weft_kind kind = PyFloat_Check(object) ? weft_dtype_kind(py_dtype_of(target)) : WEFT_KIND_REAL;
    if (kind == WEFT_KIND_SIGNED || kind == WEFT_KIND_UNSIGNED)
        object = py_hold(call, PyNumber_Long(object));
    return object && py_to_operand(call, "the value", object, out);
}

bool py_to_indices(py_call *call, const char *what, PyObject *object, const weft_array **out) {
    call->knows_indices |= !py_is_array(object);
    return py_to_operand(call, what, object, out);
}
