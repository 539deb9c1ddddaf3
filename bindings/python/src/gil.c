#include "bindings/python/src/objects.h"

#include "bindings/python/src/sigint.h"
#include <signal.h>

static _Thread_local py_gil *current;

/* A SIGINT has been taken from the interpreter, and its handler has not run yet. Only the main thread gets one. */
static _Thread_local bool interrupted;

void py_release_gil_on_wait(py_gil *gil) { current = gil; }

void py_release_gil(py_gil *gil) {
    current = gil;
    if (gil->thread)
        return;
    if (weft_is_profiling())
        py_note_source();
    for (size_t i = 0; i < Py_ARRAY_LENGTH(gil->in_use); i++)
        if (gil->in_use[i])
            py_lock_base(gil->in_use[i]);
    gil->thread = PyEval_SaveThread();
}

__attribute__((noinline)) static void take_back(py_gil *gil) {
    PyEval_RestoreThread(gil->thread);
    gil->thread = NULL;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(gil->in_use); i++)
        if (gil->in_use[i])
            py_unlock_base(gil->in_use[i]);
}

void py_take_gil(py_gil *gil) {
    current = NULL;
    if (__builtin_expect(gil->thread != NULL, 0))
        take_back(gil);
}

void py_release_handle(weft_array *handle) {
    py_gil gil = {NULL};
    py_release_gil_on_wait(&gil);
    weft_release(handle);
    py_take_gil(&gil);
}

static void before_wait(void *Py_UNUSED(context)) {
    if (current)
        py_release_gil(current);
}

void py_handle_interrupt(void) {
    if (!interrupted)
        return;
    interrupted = false;
    PyObject *module = PyImport_ImportModule("signal");
    PyObject *handler = module ? PyObject_CallMethod(module, "getsignal", "i", SIGINT) : NULL;
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    if (handler && PyCallable_Check(handler))
        Py_XDECREF(PyObject_CallFunction(handler, "iO", SIGINT, frame ? frame : Py_None));
    Py_XDECREF(handler);
    Py_XDECREF(module);
}

static int handle_interrupt_later(void *Py_UNUSED(context)) {
    py_handle_interrupt();
    return PyErr_Occurred() ? -1 : 0;
}

/* Asking takes the signal, so the pending call makes sure that its handler runs even if the library finishes after all.
 */
static bool is_interrupted(void *Py_UNUSED(context)) {
    if (!current || !current->thread || current->cannot_restart)
        return false;
    if (!interrupted && py_take_sigint(current->thread)) {
        interrupted = true;
        Py_AddPendingCall(handle_interrupt_later, NULL);
    }
    return interrupted;
}

bool py_install_hooks(void) {
    const weft_wait_hooks hooks = {sizeof hooks, before_wait, is_interrupted, NULL};
    return py_prepare_sigint() && (weft_set_wait_hooks(&hooks) == WEFT_OK || py_raise_last_error());
}
