/* x[key], x[key] = value and len(x). */
#include "bindings/python/src/arguments.h"

/* PyNumber_AsSsize_t, with less delay for a plain int. */
static inline Py_ssize_t to_position(PyObject *object, PyObject *error) {
    int overflow = 1;
    long value = PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : 0;
    return overflow ? PyNumber_AsSsize_t(object, error) : value;
}

static inline bool to_bound(PyObject *object, int64_t absent, int64_t *out) {
    if (object == Py_None) {
        *out = absent;
        return true;
    }
    *out = to_position(object, NULL);
    /* A huge value is clamped, and must not then be taken for an open end. */
    if (*out == WEFT_OPEN)
        ++*out;
    return *out != -1 || !PyErr_Occurred();
}

static bool to_index_array(py_call *call, PyObject *object, weft_index *out) {
    const weft_array *array = NULL;
    if (!py_to_indices(call, "an index", object, &array))
        return false;
    /* A list without elements has no reason to be real. */
    if (py_is_sequence_of_numbers(object) && weft_size(array) == 0)
        array = weft_astype(array, WEFT_I64);
    *out = WEFT_BY(array);
    return array;
}

static inline bool to_range(const PySliceObject *slice, weft_index *out) {
    *out = WEFT_ALL;
    return to_bound(slice->start, WEFT_OPEN, &out->start) && to_bound(slice->stop, WEFT_OPEN, &out->stop) &&
           to_bound(slice->step, 1, &out->step);
}

static inline bool to_at(PyObject *object, weft_index *out) {
    *out = WEFT_AT(to_position(object, PyExc_IndexError));
    return out->start != -1 || !PyErr_Occurred();
}

/* Anything but a slice or a plain int. */
static bool to_other_index(py_call *call, PyObject *object, weft_index *out) {
    if (object == Py_None || object == Py_Ellipsis) {
        *out = object == Py_None ? WEFT_NEW_AXIS : WEFT_ELLIPSIS;
        return true;
    }
    /* Arrays, NumPy's among them, have __index__ too. */
    if (PyIndex_Check(object) && !PyBool_Check(object) && !py_is_array(object) && !PySequence_Check(object))
        return to_at(object, out);
    if (py_is_array_like(object) && !PyFloat_Check(object) && !PyComplex_Check(object))
        return to_index_array(call, object, out);
    return py_refuse(call, WEFT_ERROR_INDEX, "an index must be an integer, a slice, an array, ... or None, not %s",
                     Py_TYPE(object)->tp_name);
}

typedef struct key_items {
    weft_index *items;
    weft_subscript subscript;
    PyObject *const *objects;
    int arrays, scalars, positions; /* scalars count as all three */
} key_items;

__attribute__((noinline)) static bool add_other_index(py_call *call, PyObject *object, weft_index *item,
                                                      key_items *key) {
    if (!to_other_index(call, object, item))
        return false;
    bool is_scalar = py_is_integer_scalar(object);
    key->arrays += item->kind == WEFT_INDEX_ARRAY;
    key->scalars += is_scalar;
    key->positions += is_scalar || item->kind == WEFT_INDEX_AT;
    return true;
}

static inline bool to_items(py_call *call, PyObject *const *key, key_items *out) {
    bool many = PyTuple_Check(*key);
    Py_ssize_t count = many ? PyTuple_GET_SIZE(*key) : 1;
    if (count > INT_MAX) {
        py_refuse(call, WEFT_ERROR_INDEX, "%zd indices are too many", count);
        return false;
    }
    weft_index *items = py_room(call, (size_t)count, sizeof *items);
    *out = (key_items){items, {(int)count, items}, many ? PySequence_Fast_ITEMS(*key) : key, 0, 0, 0};
    for (Py_ssize_t i = 0; items && i < count; i++) {
        PyObject *object = out->objects[i];
        out->positions += PyLong_CheckExact(object);
        if (!(PySlice_Check(object)       ? to_range((PySliceObject *)object, &items[i])
              : PyLong_CheckExact(object) ? to_at(object, &items[i])
                                          : add_other_index(call, object, &items[i], out)))
            return false;
    }
    return items;
}

/* NumPy takes a scalar, such as argmax gives, for a plain integer: a[argmax(x)] is a view. So its value is read. */
static bool read_scalars(key_items *key) {
    if (key->scalars == 0 || key->arrays > key->scalars)
        return true;
    for (int i = 0; i < key->subscript.count; i++) {
        if (key->items[i].kind != WEFT_INDEX_ARRAY)
            continue;
        key->items[i] = WEFT_AT(PyNumber_AsSsize_t(key->objects[i], PyExc_IndexError));
        if (key->items[i].start == -1 && PyErr_Occurred())
            return false;
    }
    key->arrays = key->scalars = 0;
    return true;
}

static bool selects_element(const key_items *key, int rank) {
    return key->positions == rank && key->subscript.count == rank;
}

static PyObject *select_items(py_call *call, py_array *array, key_items *key) {
    weft_layout layout;
    py_layout_of(array, &layout);
    int rank = layout.rank;
    bool is_element = selects_element(key, rank);
    if (!is_element && !read_scalars(key))
        return NULL;
    weft_array *result = NULL;
    if (key->arrays > 0) {
        const weft_array *source = py_read(array);
        py_detach_on_wait(call);
        result = weft_slice(source, key->subscript);
    } else if (weft_layout_slice(&layout, key->subscript) == WEFT_OK) {
        if (!is_element)
            return (PyObject *)py_make_view(array, &layout);
        result = py_read_copy(array, &layout);
    }
    py_array *given = (py_array *)py_give_array(call, result);
    if (given && is_element && rank > 0)
        given->kind = PY_ELEMENT;
    return (PyObject *)given;
}

__attribute__((noinline)) static PyObject *get_in_call(PyObject *self, PyObject *key) {
    key_items items;
    py_call call;
    py_begin(&call, "slice", &self, 1);
    return py_for_caller(
        py_end(&call, to_items(&call, &key, &items) ? select_items(&call, (py_array *)self, &items) : NULL));
}

/* Elements of index arrays come as NumPy's scalars under the launcher. Any of these types fits a position. */
__attribute__((noinline)) static bool is_numpy_index(PyObject *object) {
    weft_dtype dtype = py_is_array(object) ? WEFT_AUTO : py_numpy_scalar_dtype(object);
    return dtype == WEFT_I64 || dtype == WEFT_I32 || dtype == WEFT_U32;
}

/* Whether converting the object to a bound runs no Python code and cannot fail. */
static inline bool is_plain_bound(PyObject *object) {
    return object == Py_None || PyLong_CheckExact(object) || is_numpy_index(object);
}

static inline bool to_plain_item(PyObject *object, weft_index *item) {
    const PySliceObject *slice = (const PySliceObject *)object;
    if (PySlice_Check(object))
        return is_plain_bound(slice->start) && is_plain_bound(slice->stop) && is_plain_bound(slice->step) &&
               to_range(slice, item);
    if (!PyLong_CheckExact(object) && is_numpy_index(object))
        return to_at(object, item);
    int overflow = 1;
    *item = WEFT_AT(PyLong_CheckExact(object) ? PyLong_AsLongAndOverflow(object, &overflow) : 0);
    return !overflow;
}

/* weft_layout_slice for a position on each of the first `count` axes, which takes far less. False if there are too
 * many, one is out of range, or the array is empty. */
static inline bool select_positions(weft_layout *layout, const weft_index *items, int count) {
    bool selects = count <= layout->rank;
    for (int axis = count; axis < layout->rank; axis++)
        selects &= layout->extents[axis] > 0;
    if (!selects)
        return false;
    for (int axis = 0; axis < count; axis++) {
        int64_t position = items[axis].start, extent = layout->extents[axis];
        if (position < -extent || position >= extent)
            return false;
        layout->offset += (position < 0 ? position + extent : position) * layout->strides[axis];
    }
    layout->rank -= count;
    for (int axis = 0; axis < layout->rank; axis++) {
        layout->extents[axis] = layout->extents[count + axis];
        layout->strides[axis] = layout->strides[count + axis];
    }
    return true;
}

__attribute__((noinline)) static PyObject *get_element(py_array *array, const weft_layout *layout) {
    py_array *base = py_base(array);
    double bytes[2];
    if (py_part_of(array) == PY_WHOLE_ELEMENT && py_caller_expects_numpy()) {
        const weft_array *handle = py_peek(base);
        if (py_posed_scalar_type(weft_dtype_of(handle)) && weft_try_get(handle, layout->offset, bytes))
            return py_new_numpy_scalar(weft_dtype_of(handle), bytes);
    }
    weft_array *value = py_read_copy(array, layout);
    py_array *element = (py_array *)(value ? py_wrap_array(value) : py_raise_last_error());
    if (element)
        element->kind = PY_ELEMENT;
    return py_for_caller((PyObject *)element);
}

/* The keys in loops are mostly a few ints and slices of ints, and those do without a frame. Returns the number of
 * items, and 0 for any other key. */
enum { MOST_PLAIN_ITEMS = 8 };
static inline Py_ssize_t to_plain_items(PyObject *key, weft_index *items, Py_ssize_t *positions) {
    PyObject *const *objects = PyTuple_CheckExact(key) ? PySequence_Fast_ITEMS(key) : &key;
    Py_ssize_t count = PyTuple_CheckExact(key) ? PyTuple_GET_SIZE(key) : 1;
    bool is_plain = count <= MOST_PLAIN_ITEMS;
    for (Py_ssize_t i = 0; is_plain && i < count; i++) {
        is_plain = to_plain_item(objects[i], &items[i]);
        *positions += !PySlice_Check(objects[i]);
    }
    return is_plain ? count : 0;
}

static PyObject *get(PyObject *self, PyObject *key) {
    weft_index items[MOST_PLAIN_ITEMS];
    Py_ssize_t positions = 0, count = to_plain_items(key, items, &positions);
    if (count == 0)
        return get_in_call(self, key);
    py_array *array = (py_array *)self;
    weft_layout layout;
    py_layout_of(array, &layout);
    if (positions == count) {
        if (!select_positions(&layout, items, (int)count))
            return get_in_call(self, key);
        return layout.rank == 0 ? get_element(array, &layout) : (PyObject *)py_make_view(array, &layout);
    }
    return weft_layout_slice(&layout, (weft_subscript){(int)count, items}) == WEFT_OK
               ? (PyObject *)py_make_view(array, &layout)
               : py_raise_last_error();
}

__attribute__((flatten)) static PyObject *get_item(PyObject *self, PyObject *key) {
    PY_RETURN_RESTARTING(get(self, key))
}

/* Python ends `a[i] += x` by assigning the view a[i], which has been updated already, to itself. */
static bool assigns_to_itself(py_array *array, const key_items *key, PyObject *object) {
    py_array *value = (py_array *)object;
    if (key->arrays > 0 || array->read_only || array->kind != PY_ARRAY || !py_is_array(object) ||
        py_base(value) != py_base(array) || py_part_of(value) != py_part_of(array))
        return false;
    weft_layout target, source;
    py_layout_of(array, &target);
    py_layout_of(value, &source);
    bool same = weft_layout_slice(&target, key->subscript) == WEFT_OK && target.rank == source.rank &&
                target.offset == source.offset;
    for (int axis = 0; same && axis < target.rank; axis++)
        same = target.extents[axis] == source.extents[axis] &&
               (target.extents[axis] == 1 || target.strides[axis] == source.strides[axis]);
    return same;
}

static bool to_value(py_call *call, PyObject *object, py_array *array, const key_items *key, const weft_array **out) {
    /* NumPy's scalars and arrays have buffers. Python's numbers, which loops assign most, have none. */
    if (key->arrays == 0 && !py_is_array(object) && PyObject_CheckBuffer(object)) {
        weft_layout layout;
        py_layout_of(array, &layout);
        object = py_self_converted(call, object, array, selects_element(key, layout.rank));
    }
    return object && py_to_assigned(call, object, array, out);
}

static PyObject *set_in_call(PyObject *self, PyObject *key, PyObject *object) {
    py_array *array = (py_array *)self;
    key_items items;
    const weft_array *value = NULL;
    py_call call;
    py_begin(&call, "assign", &self, 1);
    bool done = to_items(&call, &key, &items) && read_scalars(&items) &&
                (assigns_to_itself(array, &items, object) ||
                 (to_value(&call, object, array, &items, &value) && py_begin_write(&call, array) &&
                  py_end_change(&call, array, py_assign(array, items.subscript, value))));
    return py_end(&call, done ? self : NULL);
}

/* Writes one of NumPy's scalars, or a float, that has the array's type already, if that takes no more than a store. */
static bool try_to_set(py_array *array, PyObject *key, PyObject *object) {
    weft_dtype dtype = PyFloat_CheckExact(object) ? WEFT_F64
                       : py_is_array(object)      ? WEFT_AUTO
                                                  : py_numpy_scalar_dtype(object);
    weft_index items[MOST_PLAIN_ITEMS];
    Py_ssize_t positions = 0, count = dtype ? to_plain_items(key, items, &positions) : 0;
    if (count == 0 || positions != count || array->kind != PY_ARRAY || array->read_only ||
        py_part_of(array) != PY_WHOLE_ELEMENT)
        return false;
    weft_layout layout;
    py_layout_of(array, &layout);
    py_array *base = py_base(array);
    const void *element = PyFloat_CheckExact(object) ? &((PyFloatObject *)object)->ob_fval : py_numpy_value(object);
    return count == layout.rank && select_positions(&layout, items, (int)count) && py_is_idle(base) &&
           !base->reading_views && weft_dtype_of(base->handle) == dtype &&
           weft_try_set(base->handle, layout.offset, element);
}

static int set_item(PyObject *self, PyObject *key, PyObject *object) {
    if (!object) {
        PyErr_SetString(PyExc_TypeError, "the elements of an array cannot be deleted");
        return -1;
    }
    if (try_to_set((py_array *)self, key, object))
        return 0;
    while (!PyErr_Occurred())
        if (set_in_call(self, key, object))
            return 0;
    return -1;
}

static Py_ssize_t length(PyObject *self) {
    weft_layout layout;
    py_layout_of((py_array *)self, &layout);
    if (layout.rank > 0)
        return layout.extents[0];
    PyErr_SetString(PyExc_TypeError, "an array of rank 0 has no length");
    return -1;
}

/* For reversed(), and for C code that takes any sequence. Python has added the length to a negative position. */
static PyObject *get_at(PyObject *self, Py_ssize_t position) {
    PyObject *key = PyLong_FromSsize_t(position < 0 ? PY_SSIZE_T_MIN : position);
    if (key)
        Py_SETREF(key, get_item(self, key));
    return key;
}

const PyType_Slot py_subscript_slots[] = {{Py_sq_item, get_at},        {Py_sq_length, length},
                                          {Py_mp_subscript, get_item}, {Py_mp_ass_subscript, set_item},
                                          {Py_mp_length, length},      {0}};
