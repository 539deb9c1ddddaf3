/* Callers' kernels. */
#include "bindings/python/src/owners.h"
#include "entries.h"

static void release_kernel(void *kernel) { weft_kernel_release(kernel); }
static const py_kind kernel_kind = {"weft.kernel", release_kernel};

PyObject *py_kernel_build(const py_kernel_build_arguments *in) {
    weft_kernel_source source = {sizeof source, (weft_language)in->language, in->text, in->entry, in->options};
    py_detach(in->call);
    return py_own(in->call, &kernel_kind, weft_kernel_build(weft_current_device(), &source));
}

static bool to_geometry(py_call *call, weft_dims groups, weft_dims size, weft_geometry *geometry) {
    bool valid = groups.count == size.count && groups.count >= 1 && groups.count <= 3;
    geometry->rank = (uint32_t)groups.count;
    for (int axis = 0; valid && axis < groups.count; axis++) {
        geometry->groups[axis] = (uint32_t)groups.values[axis];
        geometry->group_size[axis] = (uint32_t)size.values[axis];
        valid = geometry->groups[axis] == groups.values[axis] && geometry->group_size[axis] == size.values[axis];
    }
    if (!valid)
        py_refuse(call, WEFT_ERROR_ARGUMENT,
                  "groups and group_size need the same 1 to 3 axes, each from 0 to 2^32 - 1");
    return valid;
}

static bool to_argument(py_call *call, PyObject *pair, weft_argument *argument) {
    int kind = 0;
    PyObject *object = NULL;
    py_bytes value = {NULL, 0};
    int64_t size = 0;
    const weft_array *array = NULL;
    bool valid = PyArg_ParseTuple(pair, "iO", &kind, &object) &&
                 (kind == WEFT_ARGUMENT_VALUE   ? py_to_bytes(call, "a value", object, &value)
                  : kind == WEFT_ARGUMENT_LOCAL ? py_to_integer(call, "a size", object, &size)
                                                : py_to_array(call, "an array", object, &array));
    *argument = (weft_argument){kind, (weft_array *)array, value.data, value.size + (size_t)size};
    return valid;
}

PyObject *py_kernel_launch(const py_kernel_launch_arguments *in) {
    py_call *call = in->call;
    weft_geometry geometry = {.size = sizeof geometry};
    weft_kernel *kernel = py_owned(&kernel_kind, in->kernel);
    PyObject *pairs = kernel ? py_hold(call, PySequence_Tuple(in->arguments)) : NULL;
    size_t count = pairs ? (size_t)PyTuple_GET_SIZE(pairs) : 0;
    weft_argument *arguments = pairs ? py_room(call, count, sizeof *arguments) : NULL;
    if (!arguments || !to_geometry(call, in->groups, in->group_size, &geometry))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!to_argument(call, PyTuple_GET_ITEM(pairs, i), &arguments[i]))
            return NULL;
    py_detach(call);
    return py_give_none(call, weft_kernel_launch(kernel, &geometry, arguments, count));
}
