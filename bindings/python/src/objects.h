/* The Python types: arrays, element types and devices. */
#ifndef WEFT_PYTHON_OBJECTS_H
#define WEFT_PYTHON_OBJECTS_H

#include "bindings/python/src/call.h"

/* What NumPy would give in an array's place. The last two are snapshots of rank 0, which `+=` replaces. */
typedef enum py_array_kind {
    PY_ARRAY,
    PY_SCALAR, /* a result, such as a sum */
    PY_ELEMENT /* read from an array. Assigning to it would seem to change that array, so it is refused */
} py_array_kind;

/* A base or a view; see views.h. The library wants a handle that is being changed to have no other user. So a thread
 * takes a turn on a base to use its handle while the GIL may be released. */
typedef struct py_array {
    PyObject base;
    weft_array *handle;   /* a view may have none */
    struct py_view *view; /* NULL for a base. It lies right behind the object, until its shape is set */
    PyObject *weak_references;
    uint8_t kind; /* a py_array_kind */
    bool read_only;

    /* The rest is of a base. */
    bool shared;                    /* borrowed, exported or locked at some time */
    uint32_t tickets, turn, forks;  /* turns asked for, turns ended, and the count of forks at the last turn */
    struct py_array *reading_views; /* those that have a handle */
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
extern PyTypeObject py_dtype_type, py_device_type, py_function_type;

/* Each adds its type or functions to the module. False with an exception. */
bool py_add_array(PyObject *module);
bool py_add_dtypes(PyObject *module);
bool py_add_operations(PyObject *module);

static inline bool py_is_array(PyObject *object) { return Py_IS_TYPE(object, py_array_type); }

/* An array with no handle yet, and `extra_bytes` of room behind it; or NULL with an exception. */
py_array *py_new_array(size_t extra_bytes);

/* These return a new reference, or NULL with an exception. The first takes `handle` over, whichever happens. */
PyObject *py_wrap_array(weft_array *handle);
PyObject *py_wrap_result(weft_array *handle); /* the same, but of rank 0 it is a PY_SCALAR */
PyObject *py_wrap_dtype(weft_dtype dtype);
PyObject *py_wrap_device(weft_device *device);
PyObject *py_wrap_dims(weft_dims dims);

/* The name that Python uses, such as "float32". */
const char *py_dtype_name(weft_dtype dtype);

/* The type that any of NumPy's spellings stands for, or None. A new reference; NULL with an exception. */
PyObject *py_dtype_named_by(PyObject *name);

/* The type of a kind and size, or WEFT_AUTO. Of the 16-bit real types it finds f16. */
weft_dtype py_find_dtype(weft_kind kind, size_t bytes);

/* The shared queue that "backend" or "backend:index" names. NULL with the library's error. Needs no GIL. */
weft_device *py_find_device(const char *text);

/* weft_current_device, which opens the default device on first use. Needs the GIL. */
weft_device *py_call_device(py_call *call);

/* Waits, with the GIL released, until earlier turns on a base have ended. Hold no other turn meanwhile. */
void py_lock_base(py_array *base);
void py_unlock_base(py_array *base);

static inline bool py_is_idle(const py_array *base) { return base->tickets == base->turn; }

/* The handle of a base, for reading until the GIL is next released or Python code runs. */
static inline const weft_array *py_peek(py_array *base) {
    if (!py_is_idle(base)) {
        py_lock_base(base);
        py_unlock_base(base);
    }
    return base->handle;
}

/* The array's slots that other files implement. Each list ends with a zero. */
extern const PyType_Slot py_operator_slots[], py_matmul_slots[], py_subscript_slots[], py_scalar_slots[];
extern PyMethodDef py_scalar_methods[];
PyObject *py_get_transpose(py_array *self, void *all_axes);
PyObject *py_array_ufunc(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *keys);
int py_set_shape(py_array *self, PyObject *shape, void *closure);

#endif
