/* From Python arguments to the library's. Converters need the GIL, may run Python code, and return false on failure.
 * What they write lasts until the call ends. `what` names the parameter in messages. */
#ifndef WEFT_PYTHON_ARGUMENTS_H
#define WEFT_PYTHON_ARGUMENTS_H

#include "bindings/python/src/numpy_scalars.h"

/* A flag that was given as None. */
#define PY_UNSET (-1)

/* Parameter names, ending with NULL, and how many of the first are of each kind. */
typedef struct py_signature {
    const char *const *names;
    int positional_only, positional, required;
} py_signature;

typedef struct py_arrays {
    const weft_array **items;
    size_t count;
} py_arrays;

typedef struct py_bytes {
    void *data;
    size_t size;
} py_bytes;

/* Sorts vectorcall arguments into `given`, which has a NULL for each parameter. */
bool py_bind(py_call *call, const py_signature *signature, PyObject *const *args, Py_ssize_t count, PyObject *keys,
             PyObject **given);

/* For arguments that a function has refused, with that exception set. If NumPy has a function of this name, they may be
 * meant for its signature, so weft.numpy's function gets them. Otherwise the exception stays. */
PyObject *py_call_as_numpy(const char *name, PyObject *const *args, Py_ssize_t count, PyObject *keys);

/* Refuses `object` because it is not `expected`. */
static inline bool py_wrong_type(py_call *call, const char *what, PyObject *object, const char *expected) {
    py_refuse(call, WEFT_ERROR_TYPE, "%s must be %s, not %s", what, expected, Py_TYPE(object)->tp_name);
    return false;
}

bool py_to_object(py_call *call, const char *what, PyObject *object, PyObject **out);
bool py_to_flag(py_call *call, const char *what, PyObject *object, int *out);
bool py_to_integer(py_call *call, const char *what, PyObject *object, int64_t *out);
bool py_to_real(py_call *call, const char *what, PyObject *object, double *out);
bool py_to_axis(py_call *call, const char *what, PyObject *object, int *out);
bool py_to_dims(py_call *call, const char *what, PyObject *object, weft_dims *out);
bool py_to_text(py_call *call, const char *what, PyObject *object, const char **out);
bool py_to_path(py_call *call, const char *what, PyObject *object, const char **out);
bool py_to_choice(py_call *call, const char *what, PyObject *object, const char *const *choices, int *out);
bool py_to_bytes(py_call *call, const char *what, PyObject *object, py_bytes *out);
bool py_to_writable_bytes(py_call *call, const char *what, PyObject *object, py_bytes *out);
bool py_to_dtype(py_call *call, const char *what, PyObject *object, weft_dtype *out);

/* Also makes the device current for the rest of the call. */
bool py_to_device(py_call *call, const char *what, PyObject *object, weft_device **out);

bool py_to_array_object(py_call *call, const char *what, PyObject *object, py_array **out);
bool py_to_array(py_call *call, const char *what, PyObject *object, const weft_array **out);
bool py_to_arrays(py_call *call, const char *what, PyObject *object, py_arrays *out);
bool py_to_array_list(py_call *call, const char *what, PyObject *const *objects, Py_ssize_t count, py_arrays *out);

/* The same for arrays that may be nested in lists, tuples and the values of dicts. */
bool py_to_nested_arrays(py_call *call, const char *what, PyObject *const *objects, Py_ssize_t count, py_arrays *out);

/* An array; a Python scalar, as a weak one; or a list, NumPy scalar or buffer, copied to the device of the call's
 * arrays. */
bool py_is_operand(PyObject *object);
bool py_to_operand(py_call *call, const char *what, PyObject *object, const weft_array **out);

/* The same, or any object with __array__, such as a series of pandas. Its operators are left to itself. */
bool py_is_array_like(PyObject *object);

bool py_is_integer_scalar(PyObject *object);

static inline bool py_is_sequence_of_numbers(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object);
}

/* The type of the elements in the object's buffer; WEFT_AUTO if it has none, or Weft has no such type. */
weft_dtype py_buffer_dtype(PyObject *object);

/* The array that such an object becomes on the current device, as a new reference; NULL on failure. */
PyObject *py_copy_buffer(py_call *call, PyObject *object);

/* Gives arrays the buffer protocol, or takes it away. */
void py_offer_buffers(bool offered);

/* Whether a binary operator is Weft's to compute. A masked array, for one, has operators that keep its mask. */
bool py_takes_operator(PyObject *other);

/* Unless the key has an index array, NumPy lets some values convert themselves where it would cast an array. Its
 * scalars do so for a signed integer target, so NaN is an error there. A subclass of its array does so for one element,
 * so a masked value gives NaN. `object` has a buffer. Returns what is left to assign, or NULL. */
PyObject *py_self_converted(py_call *call, PyObject *object, py_array *target, bool to_element);

/* The operand that is assigned to `target`. */
bool py_to_assigned(py_call *call, PyObject *object, py_array *target, const weft_array **out);

/* An operand that holds indices. */
bool py_to_indices(py_call *call, const char *what, PyObject *object, const weft_array **out);

#endif
