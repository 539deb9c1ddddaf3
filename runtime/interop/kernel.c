/* Building callers' kernels. */
#include "runtime/interop/kernel.h"

#include "runtime/api/operation.h"
#include "runtime/base/sized.h"
#include <stdlib.h>
#include <string.h>

weft_kernels_extension weft_kernels_of(const weft_device *device) {
    weft_kernels_extension table;
    size_t first_version = offsetof(weft_kernels_extension, launch_range);
    weft_copy_table(&table, sizeof table,
                    weft_backend_extension(device->backend, WEFT_EXTENSION_KERNELS, first_version));
    return table;
}

weft_kernel *weft_kernel_start(weft_device *device, weft_language language) {
    weft_kernel *kernel = weft_allocate(sizeof *kernel);
    if (kernel)
        *kernel = (weft_kernel){device, weft_kernels_of(device), NULL, language};
    return kernel;
}

weft_kernel *weft_kernel_finish(weft_kernel *kernel, weft_status status) {
    if (status != WEFT_OK) {
        free(kernel);
        return NULL;
    }
    weft_device_retain(kernel->device);
    return kernel;
}

weft_status weft_kernel_unsupported(const weft_device *device, const char *what) {
    return weft_fail(WEFT_ERROR_UNSUPPORTED, "%s cannot %s", device->backend->name, what);
}

weft_status weft_kernel_read_source(const weft_device *device, const weft_kernel_source *given,
                                    weft_kernel_source *source) {
    if (!device || weft_device_check(device) != WEFT_OK || !WEFT_SIZED_READ(weft_kernel_source, source, given))
        return weft_failed();
    if (!source->text || !source->entry)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the source's text or its entry is NULL");
    if (!source->options)
        source->options = "";
    if ((unsigned)source->language > WEFT_LANGUAGE_CUDA)
        return weft_fail(WEFT_ERROR_ARGUMENT, "%d is not a language", source->language);
    return weft_kernels_of(device).build
               ? WEFT_OK
               : weft_fail(WEFT_ERROR_UNSUPPORTED, "%s builds no kernels from source", device->backend->name);
}

static weft_kernel *build(weft_device *device, const weft_kernel_source *given) {
    weft_kernel_source source;
    weft_kernel *kernel =
        weft_kernel_read_source(device, given, &source) == WEFT_OK ? weft_kernel_start(device, source.language) : NULL;
    return kernel ? weft_kernel_finish(kernel, kernel->table.build(device->queue, &source, &kernel->routine)) : NULL;
}

weft_kernel *weft_kernel_build(weft_device *device, const weft_kernel_source *source) {
    weft_operation operation = weft_begin("kernel_build");
    weft_kernel *kernel = build(device, source);
    weft_end_status(operation, WEFT_OK);
    return kernel;
}

static weft_kernel *sibling_of(const weft_kernel *kernel, const char *entry) {
    if (!kernel)
        return weft_failed(), NULL;
    if (!entry)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the entry is NULL");
    weft_device *device = kernel->device;
    if (!kernel->table.sibling)
        return weft_kernel_unsupported(device, "find further kernels in a program"), NULL;
    weft_kernel *sibling = weft_kernel_start(device, kernel->language);
    weft_status status = sibling ? weft_device_enter(device) : weft_failed();
    if (sibling && status == WEFT_OK) {
        status = kernel->table.sibling(device->queue, kernel->routine, entry, &sibling->routine);
        weft_device_leave(device);
    }
    return sibling ? weft_kernel_finish(sibling, status) : NULL;
}

weft_kernel *weft_kernel_sibling(const weft_kernel *kernel, const char *entry) {
    weft_operation operation = weft_begin("kernel_sibling");
    weft_kernel *sibling = sibling_of(kernel, entry);
    weft_end_status(operation, WEFT_OK);
    return sibling;
}

static weft_status describe(const weft_kernel *kernel, weft_kernel_limits *limits) {
    weft_kernel_limits whole = {.size = sizeof whole};
    size_t size = kernel ? weft_sized_check(limits, sizeof whole, "weft_kernel_limits") : 0;
    if (size == 0)
        return weft_failed();
    if (!kernel->table.describe)
        return weft_kernel_unsupported(kernel->device, "tell a kernel's limits");
    if (weft_device_enter(kernel->device) != WEFT_OK)
        return weft_failed();
    weft_status status = kernel->table.describe(kernel->device->queue, kernel->routine, &whole);
    weft_device_leave(kernel->device);
    if (status == WEFT_OK)
        weft_sized_write(limits, size, &whole);
    return status;
}

weft_status weft_kernel_describe(const weft_kernel *kernel, weft_kernel_limits *limits) {
    weft_operation operation = weft_begin("kernel_describe");
    return weft_end_status(operation, describe(kernel, limits));
}

void weft_kernel_release(weft_kernel *kernel) {
    if (!kernel)
        return;
    weft_device *device = kernel->device;
    if (weft_device_enter_to_release(device)) {
        kernel->table.discard(device->queue, kernel->routine);
        weft_device_leave(device);
    }
    weft_device_close(device);
    free(kernel);
}
