/* A CUDA driver that runs nothing. MOCK_GPUS lists the architectures of its devices, as in "70 90", and MOCK_DRIVER is
 * its version, as in 12040. It writes a line to standard error for each context and module. With MOCK_NO_JIT it cannot
 * read PTX. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Number `index` of those in a variable, or 0. */
static int number_in(const char *variable, int index) {
    char *rest = getenv(variable);
    long number = 0;
    for (int i = 0; rest && i <= index; i++)
        number = strtol(rest, &rest, 10);
    return (int)number;
}

CUresult cuDriverGetVersion(int *version) {
    *version = number_in("MOCK_DRIVER", 0);
    return CUDA_SUCCESS;
}

/* The real NVRTC asks for the driver's cache of kernels through this. */
CUresult cuGetExportTable(const void **table, const CUuuid *name) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int *count) {
    for (*count = 0; number_in("MOCK_GPUS", *count);)
        ++*count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
    *device = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
    snprintf(name, (size_t)room, "Mock %d", number_in("MOCK_GPUS", device));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice device) {
    *value = name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? number_in("MOCK_GPUS", device) / 10
             : name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? number_in("MOCK_GPUS", device) % 10
             : name == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE             ? number_in("MOCK_MODE", 0)
                                                                    : 1;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    fputs("mock: context\n", stderr);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    static int only;
    *stream = (CUstream)&only;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *data, CUdeviceptr address, size_t bytes, CUstream stream) {
    memset(data, 0, bytes);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    bool is_cubin = strncmp(image, "\177ELF", 4) == 0;
    const char *target = is_cubin ? "cubin" : strstr(image, ".target");
    if (!target)
        return CUDA_ERROR_INVALID_IMAGE;
    fprintf(stderr, "mock: module %.*s\n", (int)strcspn(target, "\n"), target);
    return !is_cubin && getenv("MOCK_NO_JIT") ? CUDA_ERROR_JIT_COMPILER_NOT_FOUND : CUDA_SUCCESS;
}
