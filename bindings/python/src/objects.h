/* The Python types: arrays, element types and devices. */
#ifndef WEFT_PYTHON_OBJECTS_H
#define WEFT_PYTHON_OBJECTS_H

#include "bindings/python/src/call.h"

/* The library wants a handle that is being changed to have no other user. So a thread that assigns to an array takes a
 * turn on it while the GIL is released, and one that reads with the GIL released uses an alias made in a turn. */
typedef struct py_array {
    PyObject base;
    weft_array *handle;
    uint32_t tickets, turn; /* turns asked for, and turns ended */
    bool shared;            /* borrowed, exported or locked at some time */
    bool read_only;         /* over borrowed memory that must not be written */
    PyObject *weak_references;
} py_array;

typedef struct py_dtype {
    PyObject base;
    weft_dtype dtype;
} py_dtype;

typedef struct py_device {
    PyObject base;
    weft_device *device;
    weft_array *anchor; /* a queue stays open while it has an array */
} py_device;

extern PyTypeObject *py_array_type;
extern PyTypeObject py_dtype_type, py_device_type;

/* Each adds its type or functions to the module. False with an exception. */
bool py_add_array(PyObject *module);
bool py_add_dtypes(PyObject *module);
bool py_add_operations(PyObject *module);

static inline bool py_is_array(PyObject *object) { return Py_IS_TYPE(object, py_array_type); }

/* These return a new reference, or NULL with an exception. The first takes `handle` over, whichever happens. */
PyObject *py_wrap_array(weft_array *handle);
PyObject *py_wrap_dtype(weft_dtype dtype);
PyObject *py_wrap_device(weft_device *device);
PyObject *py_wrap_dims(weft_dims dims);

/* The name that Python uses, such as "float32". */
const char *py_dtype_name(weft_dtype dtype);

/* The type of a kind and size, or WEFT_AUTO. Of the 16-bit real types it finds f16. */
weft_dtype py_find_dtype(weft_kind kind, size_t bytes);

/* The shared queue that "backend" or "backend:index" names. NULL with the library's error. Needs no GIL. */
weft_device *py_find_device(const char *text);

/* Waits, with the GIL released, until earlier turns on the array have ended. Hold no other turn meanwhile. */
void py_take_turn(py_array *array);
void py_end_turn(py_array *array);

static inline bool py_is_idle(const py_array *array) { return array->tickets == array->turn; }

/* The handle, for reading until the GIL is next released or Python code runs. */
static inline const weft_array *py_peek(py_array *array) {
    if (!py_is_idle(array)) {
        py_take_turn(array);
        py_end_turn(array);
    }
    return array->handle;
}

/* A handle on the array's present value, which lasts for the call. */
static inline weft_array *py_read(py_call *call, py_array *array) {
    const weft_array *handle = py_peek(array);
    call->eager |= array->shared;
    return weft_alias(handle);
}

/* Takes a turn and releases the GIL; or refuses, if the array is read-only. */
bool py_begin_write(py_call *call, py_array *array);

/* Takes the GIL and ends that turn. Returns whether `status` is WEFT_OK. */
bool py_end_write(py_call *call, py_array *array, weft_status status);

/* The array's slots that other files implement. Each list ends with a zero. */
extern const PyType_Slot py_operator_slots[], py_matmul_slots[], py_subscript_slots[], py_scalar_slots[];
extern PyMethodDef py_scalar_methods[];

#endif
