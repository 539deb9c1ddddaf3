/* Capsules that own an object of the library's. */
#ifndef WEFT_PYTHON_OWNERS_H
#define WEFT_PYTHON_OWNERS_H

#include "bindings/python/src/arguments.h"

typedef struct py_kind {
    const char *name;
    void (*release)(void *object); /* called without the GIL, since it may wait for a device */
} py_kind;

/* Takes the GIL again, and takes `object` over whichever happens. NULL if that is. */
PyObject *py_own(py_call *call, const py_kind *kind, void *object);

/* NULL, with an exception, for anything but a capsule of that kind. */
static inline void *py_owned(const py_kind *kind, PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, kind->name);
}

/* A native handle that Python holds as an integer. */
static inline void *py_address(int64_t number) {
    return (void *)(intptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
