#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/device/device.h"
#include "runtime/interop/dlpack_layout.h"
#include <stdlib.h>
#include <string.h>

static int32_t type_of(const weft_device *device) {
    return device->info.features & WEFT_FEATURE_HOST_MEMORY ? DLPACK_CPU
           : strcmp(device->backend->name, "cuda") == 0     ? DLPACK_CUDA
           : strcmp(device->backend->name, "opencl") == 0   ? DLPACK_OPENCL
                                                            : DLPACK_OTHER;
}

typedef struct exported {
    dlpack_versioned managed;
    int64_t extents[WEFT_MAX_RANK], strides[WEFT_MAX_RANK];
} exported;

static void delete_export(dlpack_versioned *managed) {
    weft_unlock(managed->context);
    weft_release(managed->context);
    free(managed);
}

static dlpack_versioned *export(weft_array *array) {
    weft_native native;
    if (weft_lock(array, &native) != WEFT_OK)
        return NULL;
    weft_device *device = weft_device_of(array);
    exported *self = weft_sync(device) == WEFT_OK ? weft_allocate(sizeof *self) : NULL;
    weft_array *alias = self ? weft_keep(weft_alias(array)) : NULL;
    if (!alias) {
        weft_unlock(array);
        free(self);
        return NULL;
    }
    self->managed = (dlpack_versioned){DLPACK_MAJOR, DLPACK_MINOR, alias, delete_export, 0, {NULL}};
    dlpack_tensor *tensor = &self->managed.tensor;
    dlpack_describe(array, self->extents, self->strides, tensor);
    tensor->device_type = type_of(device);
    tensor->device_id = tensor->device_type == DLPACK_CPU ? 0 : device->index;
    /* Some consumers ignore byte_offset, so it is used only where the handle may be no address. */
    tensor->byte_offset = tensor->device_type == DLPACK_CPU || tensor->device_type == DLPACK_CUDA ? 0 : native.offset;
    tensor->data = (char *)native.handle + (native.offset - tensor->byte_offset);
    return &self->managed;
}

struct DLManagedTensorVersioned *weft_to_dlpack(weft_array *array) {
    weft_operation operation = weft_begin("to_dlpack");
    dlpack_versioned *managed = export(array);
    weft_end_status(operation, WEFT_OK);
    return (struct DLManagedTensorVersioned *)managed;
}

static void end_loan(void *context) {
    dlpack_versioned *managed = context;
    if (managed->deleter)
        managed->deleter(managed);
}

static bool is_on(const weft_device *device, const dlpack_tensor *tensor) {
    if (type_of(device) == DLPACK_CPU)
        return dlpack_is_on_host(tensor);
    /* OpenCL numbers no devices; the plugin checks the buffer's context. */
    return tensor->device_type == type_of(device) &&
           (tensor->device_type == DLPACK_OPENCL || tensor->device_id == device->index);
}

/* A loan begins at its lowest address, where a tensor points at its first element. */
static weft_status place(const dlpack_tensor *tensor, weft_dtype dtype, weft_loan *loan) {
    size_t bytes = weft_dtype_size(dtype), before = 0;
    for (int axis = 0; tensor->strides && axis < tensor->rank; axis++)
        if (tensor->strides[axis] < 0 && tensor->shape[axis] > 0)
            before -= (size_t)tensor->strides[axis] * (size_t)(tensor->shape[axis] - 1) * bytes;
    bool is_address = tensor->data && (dlpack_is_on_host(tensor) || tensor->device_type == DLPACK_CUDA);
    loan->handle = is_address ? (char *)tensor->data + tensor->byte_offset - before : tensor->data;
    loan->offset = is_address ? before : tensor->byte_offset;
    if (is_address && (uintptr_t)loan->handle % (weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX ? bytes / 2 : bytes) != 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the tensor's elements are not aligned");
    return WEFT_OK;
}

static weft_array *import(dlpack_versioned *managed) {
    weft_device *device = managed ? weft_current_device() : (weft_failed(), NULL);
    if (!device)
        return NULL;
    if (managed->major != DLPACK_MAJOR)
        return weft_fail_null(WEFT_ERROR_UNSUPPORTED, "version %u.%u is not supported", managed->major, managed->minor);
    const dlpack_tensor *tensor = &managed->tensor;
    weft_dtype dtype = dlpack_dtype_of(tensor);
    if (dtype == WEFT_AUTO)
        return weft_fail_null(WEFT_ERROR_TYPE, "Weft has no type for code %d, %d bits and %d lanes", tensor->code,
                              tensor->bits, tensor->lanes);
    if (!is_on(device, tensor))
        return weft_fail_null(WEFT_ERROR_MIXED_DEVICES, "the tensor is on DLPack device (%d, %d), not on %s:%d",
                              tensor->device_type, tensor->device_id, device->backend->name, device->index);
    weft_dims shape = {tensor->rank, tensor->shape};
    weft_loan loan = {.size = sizeof loan,
                      .strides = tensor->strides,
                      .constant = managed->flags & DLPACK_IS_COPIED,
                      .read_only = managed->flags & DLPACK_READ_ONLY,
                      .release = end_loan,
                      .context = managed};
    return weft_check_shape(shape) && place(tensor, dtype, &loan) == WEFT_OK ? weft_borrow(&loan, dtype, shape) : NULL;
}

/* The result is made in the caller's scope, since weft_end would copy memory that others can write. */
weft_array *weft_from_dlpack(struct DLManagedTensorVersioned *tensor) {
    const char *outer_name = weft_operation_name;
    weft_operation_name = outer_name ? outer_name : "from_dlpack";
    weft_array *array = import((dlpack_versioned *)tensor);
    weft_operation_name = outer_name;
    return array;
}
