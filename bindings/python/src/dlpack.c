/* DLPack capsules, both ways. weft/_dlpack.py negotiates devices, streams and versions. */
#include "bindings/python/src/host.h"
#include "entries.h"
#include "runtime/interop/dlpack_layout.h"

#define LEGACY_NAME "dltensor"
#define VERSIONED_NAME "dltensor_versioned"

/* A capsule that still has its first name was never consumed, and owns its tensor. */
static void destroy_capsule(PyObject *capsule) {
    PyObject *type = NULL, *value = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback); /* a foreign deleter may run Python code */
    if (PyCapsule_IsValid(capsule, VERSIONED_NAME)) {
        dlpack_versioned *managed = PyCapsule_GetPointer(capsule, VERSIONED_NAME);
        if (managed->deleter)
            managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, LEGACY_NAME)) {
        dlpack_legacy *managed = PyCapsule_GetPointer(capsule, LEGACY_NAME);
        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(type, value, traceback);
}

/* What a consumer holds. It refers to no Python object, so that it can be deleted on any thread, and after exit. */
typedef struct exported {
    dlpack_versioned versioned;
    dlpack_legacy legacy;
    dlpack_versioned *locked; /* the library's export of the array's own memory, or NULL */
    void *copy;               /* or else a copy on the host */
    bool is_copy;
    int64_t extents[WEFT_MAX_RANK], strides[WEFT_MAX_RANK];
} exported;

/* Unlocking waits for the device, and a consumer may or may not have the GIL. */
static void delete_export(exported *self) {
    py_gil gil = {NULL};
    bool has_gil = Py_IsInitialized() && PyGILState_GetThisThreadState() && PyGILState_Check();
    if (has_gil)
        py_release_gil_on_wait(&gil);
    if (self->locked)
        self->locked->deleter(self->locked);
    if (has_gil)
        py_take_gil(&gil);
    free(self->copy);
    free(self);
}

static void delete_versioned(dlpack_versioned *managed) { delete_export(managed->context); }

static void delete_legacy(dlpack_legacy *managed) { delete_export(managed->context); }

static weft_status share_memory(weft_array *array, exported *self, dlpack_tensor *tensor) {
    self->locked = (dlpack_versioned *)weft_to_dlpack(array);
    if (!self->locked)
        return weft_last_status();
    *tensor = self->locked->tensor;
    return WEFT_OK;
}

/* Narrows the tensor of a base to one of its views. The parts of complex elements lie side by side. */
static void show_view(const py_view *view, exported *self, dlpack_tensor *tensor) {
    int64_t parts = view->part == PY_WHOLE_ELEMENT ? 1 : 2;
    bool empty = false;
    for (int axis = 0; axis < view->rank; axis++) {
        self->extents[axis] = view->numbers[axis];
        empty |= view->numbers[axis] == 0;
    }
    /* An axis of extent 1 gets the stride that it would have in row-major order, which consumers test for. */
    for (int64_t axis = view->rank - 1, dense = parts; axis >= 0; axis--) {
        self->strides[axis] = empty || self->extents[axis] == 1 ? dense : view->numbers[view->rank + axis] * parts;
        dense *= Py_MAX(self->extents[axis], 1);
    }
    tensor->rank = view->rank;
    tensor->shape = self->extents;
    tensor->strides = self->strides;
    tensor->code = parts == 1 ? tensor->code : DLPACK_FLOAT;
    tensor->bits /= parts;
    size_t skipped =
        empty ? 0 : (size_t)(view->offset * parts + (view->part == PY_IMAGINARY_PART)) * (tensor->bits / 8);
    if (tensor->device_type == DLPACK_CPU || tensor->device_type == DLPACK_CUDA)
        tensor->data = (char *)tensor->data + skipped;
    else
        tensor->byte_offset += skipped;
}

static weft_status copy_memory(py_call *call, const weft_array *array, exported *self, dlpack_tensor *tensor) {
    enum { ALIGNMENT = 256 };
    size_t bytes = (size_t)weft_size(array) * weft_dtype_size(weft_dtype_of(array));
    self->copy = aligned_alloc(ALIGNMENT, bytes + ALIGNMENT - bytes % ALIGNMENT);
    if (!self->copy) {
        py_refuse(call, WEFT_ERROR_MEMORY, "out of host memory for %zu bytes", bytes);
        return WEFT_ERROR_MEMORY;
    }
    dlpack_describe(array, self->extents, self->strides, tensor);
    tensor->device_type = DLPACK_CPU;
    tensor->data = self->copy;
    return weft_to_host(array, self->copy, bytes);
}

static bool is_read_only(const py_array *array) { return array->read_only || array->kind == PY_ELEMENT; }

/* What keeps the array's own memory from being exported, or NULL. */
static const char *obstacle_to_export(const py_to_capsule_arguments *in) {
    if (in->device_type == DLPACK_CPU && !py_has_host_memory(py_device_of(in->x)))
        return "it is not in host memory";
    return is_read_only(in->x) && !in->versioned ? "it is read-only, which DLPack can only say from version 1" : NULL;
}

static bool fill_export(const py_to_capsule_arguments *in, exported *self) {
    dlpack_tensor *tensor = in->versioned ? &self->versioned.tensor : &self->legacy.tensor;
    if (self->is_copy) {
        const weft_array *value = py_read(in->x);
        py_detach(in->call);
        weft_status status = !value                          ? weft_last_status()
                             : in->device_type == DLPACK_CPU ? copy_memory(in->call, value, self, tensor)
                                                             : share_memory(weft_copy(value), self, tensor);
        py_attach(in->call);
        return status == WEFT_OK;
    }
    py_array *base = py_base(in->x);
    py_begin_change(in->call, base);
    base->shared = true;
    if (!py_end_change(in->call, base, share_memory(base->handle, self, tensor)))
        return false;
    if (in->x->view)
        show_view(in->x->view, self, tensor);
    return true;
}

PyObject *py_to_capsule(const py_to_capsule_arguments *in) {
    in->call->name = "__dlpack__";
    const char *obstacle = obstacle_to_export(in);
    if (obstacle && in->share == 1)
        return PyErr_Format(PyExc_BufferError, "the array cannot be exported without a copy: %s", obstacle);
    exported *self = calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    self->versioned = (dlpack_versioned){DLPACK_MAJOR, DLPACK_MINOR, self, delete_versioned, 0, {NULL}};
    self->legacy = (dlpack_legacy){{NULL}, self, delete_legacy};
    self->is_copy = obstacle || !in->share;
    bool filled = fill_export(in, self);
    if (self->is_copy)
        self->versioned.flags = DLPACK_IS_COPIED;
    else if (is_read_only(in->x))
        self->versioned.flags = DLPACK_READ_ONLY;

    PyObject *capsule = NULL;
    if (filled && in->versioned)
        capsule = PyCapsule_New(&self->versioned, VERSIONED_NAME, destroy_capsule);
    else if (filled)
        capsule = PyCapsule_New(&self->legacy, LEGACY_NAME, destroy_capsule);
    if (!capsule)
        delete_export(self);
    return capsule;
}

static bool is_on_current_gpu(const dlpack_tensor *tensor) {
    const weft_device *device = weft_current_device();
    if (tensor->device_type == DLPACK_OPENCL) /* the plugin checks the buffer's context */
        return strcmp(weft_device_backend(device), "opencl") == 0;
    return tensor->device_type == DLPACK_CUDA && strcmp(weft_device_backend(device), "cuda") == 0 &&
           weft_device_index(device) == tensor->device_id;
}

static bool read_tensor(const dlpack_tensor *tensor, py_host_view *view) {
    int device = tensor->device_type;
    view->on_device = is_on_current_gpu(tensor);
    if (!view->on_device && !dlpack_is_on_host(tensor))
        return PyErr_Format(PyExc_BufferError, "from_dlpack: the tensor is on device type %d, which was not asked for",
                            device);
    view->dtype = dlpack_dtype_of(tensor);
    if (view->dtype == WEFT_AUTO)
        return PyErr_Format(PyExc_BufferError, "from_dlpack: Weft has no type for code %d, %d bits and %d lanes",
                            tensor->code, tensor->bits, tensor->lanes);
    if (tensor->rank < 0 || tensor->rank > WEFT_MAX_RANK)
        return PyErr_Format(PyExc_BufferError, "from_dlpack: rank %d is not from 0 to %d", tensor->rank, WEFT_MAX_RANK);
    view->rank = tensor->rank;
    view->opaque = device == DLPACK_OPENCL;
    view->offset = tensor->byte_offset;
    view->data = tensor->data && !view->opaque ? (char *)tensor->data + tensor->byte_offset : tensor->data;
    /* Unsigned, because the extents are not checked yet and a stride of an axis of extent 1 can be anything. */
    uint64_t row_major = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        uint64_t stride = tensor->strides ? (uint64_t)tensor->strides[axis] : row_major;
        view->extents[axis] = tensor->shape[axis];
        view->strides[axis] = (int64_t)(stride * weft_dtype_size(view->dtype));
        row_major *= (uint64_t)tensor->shape[axis];
    }
    return true;
}

PyObject *py_from_capsule(const py_from_capsule_arguments *in) {
    in->call->name = "from_dlpack";
    in->call->gil.cannot_restart = true; /* it uses the capsule up */
    bool is_versioned = PyCapsule_IsValid(in->capsule, VERSIONED_NAME);
    if (!is_versioned && !PyCapsule_IsValid(in->capsule, LEGACY_NAME))
        return PyErr_Format(PyExc_BufferError, "from_dlpack: %R is not an unused DLPack capsule", in->capsule);
    const char *name = is_versioned ? VERSIONED_NAME : LEGACY_NAME;
    void *managed = PyCapsule_GetPointer(in->capsule, name);
    if (!managed)
        return NULL;
    const dlpack_versioned *versioned = is_versioned ? managed : NULL;
    if (versioned && versioned->major != DLPACK_MAJOR)
        return PyErr_Format(PyExc_BufferError, "from_dlpack: version %u.%u is not supported", versioned->major,
                            versioned->minor);
    py_host_view view = {.read_only = versioned && (versioned->flags & DLPACK_READ_ONLY)};
    if (!read_tensor(versioned ? &versioned->tensor : &((dlpack_legacy *)managed)->tensor, &view))
        return NULL;
    /* A private capsule takes the tensor over, and deletes it when the loan ends. */
    view.owner = PyCapsule_New(managed, name, destroy_capsule);
    if (!view.owner)
        return NULL;
    PyCapsule_SetName(in->capsule, is_versioned ? "used_" VERSIONED_NAME : "used_" LEGACY_NAME);
    if (!py_hold(in->call, view.owner))
        return NULL;
    view.constant = versioned && (versioned->flags & DLPACK_IS_COPIED);
    return py_import(in->call, &view, in->share, PyExc_BufferError);
}
