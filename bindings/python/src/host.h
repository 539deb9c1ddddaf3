/* Another library's memory, as an array on the current device. */
#ifndef WEFT_PYTHON_HOST_H
#define WEFT_PYTHON_HOST_H

#include "bindings/python/src/arguments.h"

typedef struct py_host_view {
    PyObject *owner; /* the memory lasts as long as this does */
    char *data;      /* the element at index 0, at any alignment */
    weft_dtype dtype;
    int rank;
    int64_t extents[WEFT_MAX_RANK];
    int64_t strides[WEFT_MAX_RANK]; /* in bytes */
    bool on_device;                 /* `data` is an address on the current device, which the host cannot read */
    bool opaque;                    /* it is a cl_mem instead, and the element is `offset` bytes into it */
    size_t offset;
    bool swapped;   /* in the other byte order */
    bool read_only; /* for Weft; its owner may still write it */
    bool constant;  /* nobody will write it */
} py_host_view;

/* Shares the memory if `share` is 1, copies it if 0, and for PY_UNSET shares it where that can be done. Where it cannot
 * be and `share` is 1, raises `error`. */
PyObject *py_import(py_call *call, const py_host_view *view, int share, PyObject *error);

/* An array over a loan, which keeps `owner` until the loan ends. Needs the GIL. */
PyObject *py_borrow(py_call *call, weft_loan terms, PyObject *owner, weft_dtype dtype, weft_dims shape);

/* Drops the owners of the memory that the library has finished with. Needs the GIL, and may run Python code. */
void py_return_loans(void);

/* Whether the device's native handles are host pointers. */
static inline bool py_has_host_memory(const weft_device *device) {
    return device && (weft_device_describe(device)->features & WEFT_FEATURE_HOST_MEMORY);
}

#endif
