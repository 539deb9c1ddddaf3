#include "bindings/python/src/call.h"

#include "bindings/python/src/host.h"
#include "bindings/python/src/objects.h"

typedef struct py_block {
    struct py_block *next;
    max_align_t bytes[];
} py_block;

/* Field by field, since clearing the buffers would cost more than the rest of a small call. */
void py_begin(py_call *call, const char *name, PyObject *const *arguments, Py_ssize_t count) {
    call->name = name;
    call->arguments = arguments;
    call->argument_count = count;
    call->scope = weft_scope_begin();
    call->gil = (py_gil){NULL};
    call->creates = call->compares = call->knows_indices = call->may_suit_numpy = call->overrides_device = false;
    call->held = NULL;
    call->blocks = NULL;
    call->used = 0;
    call->refusal = WEFT_OK;
}

static PyObject *raise_error(weft_status status, const char *message) {
    /* A message may quote a file's name or bytes, which need not be UTF-8. */
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "backslashreplace");
    PyObject *errors = text ? PyImport_ImportModule("weft._errors") : NULL;
    PyObject *type = errors ? PyObject_CallMethod(errors, "_class_of", "s", weft_status_name(status)) : NULL;
    if (type)
        PyErr_SetObject(type, text);
    Py_XDECREF(type);
    Py_XDECREF(errors);
    Py_XDECREF(text);
    return NULL;
}

__attribute__((cold, noinline)) PyObject *py_raise_last_error(void) {
    if (weft_last_status() != WEFT_ERROR_INTERRUPTED)
        return raise_error(weft_last_status(), weft_last_error());
    py_handle_interrupt();
    return NULL;
}

PyObject *py_end(py_call *call, PyObject *result) {
    if (call->overrides_device)
        weft_set_thread_device(call->outer_device);
    py_detach_on_wait(call);
    weft_scope_end(call->scope);
    py_attach(call);
    if (!result && !PyErr_Occurred()) {
        if (call->refusal != WEFT_OK)
            raise_error(call->refusal, call->message);
        else
            py_raise_last_error();
    }
    Py_XDECREF(call->held);
    while (call->blocks) {
        py_block *block = call->blocks;
        call->blocks = block->next;
        free(block);
    }
    py_return_loans();
    return result;
}

PyObject *py_hold(py_call *call, PyObject *object) {
    if (!object)
        return NULL;
    if (!call->held)
        call->held = PyList_New(0);
    bool held = call->held && PyList_Append(call->held, object) == 0;
    Py_DECREF(object);
    return held ? object : NULL;
}

__attribute__((cold, noinline)) void *py_refuse(py_call *call, weft_status status, const char *format, ...) {
    if (call->refusal != WEFT_OK)
        return NULL;
    call->refusal = status;
    int used = snprintf(call->message, sizeof call->message, "%s: ", call->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->message + used, sizeof call->message - (size_t)used, format, arguments);
    va_end(arguments);
    return NULL;
}

void *py_room(py_call *call, size_t count, size_t size) {
    size_t bytes = 0;
    py_block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX) {
        bytes += -bytes % _Alignof(max_align_t);
        if (bytes <= sizeof call->room - call->used) {
            call->used += bytes;
            return call->room + call->used - bytes;
        }
        block = malloc(sizeof *block + bytes);
    }
    if (!block)
        return py_refuse(call, WEFT_ERROR_MEMORY, "out of host memory for %zu items of %zu bytes", count, size);
    block->next = call->blocks;
    call->blocks = block;
    return block->bytes;
}

weft_array **py_results(py_call *call, size_t count) {
    call->result_count = count;
    call->results = py_room(call, count, sizeof(weft_array *));
    return call->results;
}

void py_use_device(py_call *call, weft_device *device) {
    weft_device *outer = weft_set_thread_device(device);
    if (!call->overrides_device)
        call->outer_device = outer;
    call->overrides_device = true;
}

PyObject *py_give_array(py_call *call, weft_array *result) {
    /* Scalars alone may give a weak scalar, which Python has no object for. */
    if (result && !weft_device_of(result))
        result = weft_full(result, WEFT_AUTO, WEFT_NO_DIMS);
    if (result && call->knows_indices && weft_verify_indices(result) != WEFT_OK)
        result = NULL;
    py_attach(call);
    return !result ? NULL : call->creates ? py_wrap_array(result) : py_wrap_result(result);
}

PyObject *py_give_arrays(py_call *call, weft_status status) {
    py_attach(call);
    PyObject *tuple = status == WEFT_OK ? PyTuple_New((Py_ssize_t)call->result_count) : NULL;
    for (size_t i = 0; tuple && i < call->result_count; i++) {
        PyObject *item = py_give_array(call, call->results[i]);
        if (item)
            PyTuple_SET_ITEM(tuple, (Py_ssize_t)i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *py_give_none(py_call *call, weft_status status) {
    py_attach(call);
    return status == WEFT_OK ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_give_text(py_call *call, char *text) {
    py_attach(call);
    PyObject *result = text ? PyUnicode_FromString(text) : NULL;
    free(text);
    return result;
}
