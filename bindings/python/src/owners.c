#include "bindings/python/src/owners.h"

static void destroy(PyObject *capsule) {
    const py_kind *kind = PyCapsule_GetContext(capsule);
    void *object = py_owned(kind, capsule);
    PyThreadState *thread = PyEval_SaveThread();
    kind->release(object);
    PyEval_RestoreThread(thread);
}

PyObject *py_own(py_call *call, const py_kind *kind, void *object) {
    py_attach(call);
    PyObject *capsule = object ? PyCapsule_New(object, kind->name, destroy) : NULL;
    if (capsule)
        PyCapsule_SetContext(capsule, (void *)kind);
    else if (object)
        kind->release(object);
    return capsule;
}
