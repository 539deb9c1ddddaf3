/* The driver and its devices. */
#include "plugins/cuda/compiler.h"
#include "plugins/cuda/cuda.h"
#include <stdio.h>

struct cuda_functions cuda;

static const weft_vendor driver = {.title = "the CUDA driver",
                                   .sonames = WEFT_VENDOR_LIST("libcuda.so.1"),
                                   .symbols = (const char *const[]){CUDA_DRIVER_FUNCTIONS(WEFT_VENDOR_NAME) NULL}};

static weft_status fail(const weft_host *host, weft_status status, CUresult code, const char *action) {
    const char *name = NULL, *meaning = NULL;
    cuda.cuGetErrorName(code, &name);
    cuda.cuGetErrorString(code, &meaning);
    return host->fail(host, status, "CUDA failed to %s: %s (%d, %s)", action, name ? name : "an error", code,
                      meaning ? meaning : "unknown");
}

weft_status cuda_check(const weft_host *host, CUresult code, const char *action) {
    return code == CUDA_SUCCESS
               ? WEFT_OK
               : fail(host, code == CUDA_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE, code, action);
}

static weft_status find(const weft_host *host, int index, CUdevice *device) {
    static weft_library library;
    if (weft_vendor_load(host, &driver, &library, &cuda) != WEFT_OK)
        return host->fail(host, WEFT_ERROR_NO_DEVICE, "%s", library.text);
    weft_status status = weft_gpu_claim_process(host);
    if (status != WEFT_OK)
        return status;
    int count = 0;
    CUresult code = cuda.cuInit(0);
    if (code != CUDA_SUCCESS || (code = cuda.cuDeviceGetCount(&count)) != CUDA_SUCCESS)
        return fail(host, WEFT_ERROR_NO_DEVICE, code, "start");
    if (index >= count)
        return host->fail(host, WEFT_ERROR_NO_DEVICE, "the CUDA driver has %d devices", count);
    return cuda_check(host, cuda.cuDeviceGet(device, index), "find the device");
}

static int attribute(CUdevice device, CUdevice_attribute name) {
    int value = 0;
    cuda.cuDeviceGetAttribute(&value, name, device);
    return value;
}

static int architecture_of(CUdevice device) {
    return attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

weft_status cuda_describe(const weft_host *host, int index, weft_device_info *info) {
    CUdevice device = 0;
    weft_status status = find(host, index, &device);
    if (status != WEFT_OK)
        return status;
    size_t memory = 0;
    int version = 0;
    cuda.cuDeviceTotalMem(&memory, device);
    cuda.cuDriverGetVersion(&version);
    info->type = WEFT_DEVICE_GPU;
    info->features = WEFT_FEATURE_F64 | WEFT_FEATURE_EXACT | (index == 0 ? WEFT_FEATURE_DEFAULT : 0);
    info->compute_units = (uint32_t)attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->memory_bytes = memory;
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, sm_%d", version / 1000, version % 1000 / 10,
             architecture_of(device));
    return cuda_check(host, cuda.cuDeviceGetName(info->name, sizeof info->name, device), "describe the device");
}

weft_status cuda_choose_device(weft_queue *queue, int index) {
    char compiler[128];
    weft_status status = find(queue->host, index, &queue->device);
    if (status != WEFT_OK || (status = cuda_compiler_open(queue->host, compiler, sizeof compiler)) != WEFT_OK)
        return status;
    queue->architecture = architecture_of(queue->device);
    queue->gpu = (weft_gpu){.driver = &cuda_driver,
                            .host = queue->host,
                            .queue = queue,
                            .compute_units = attribute(queue->device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                            .group_size = 256,
                            .parameter_bytes = 4096,
                            .has_f64 = true};
    snprintf(queue->gpu.identity, sizeof queue->gpu.identity, "sm_%d; %s", queue->architecture, compiler);
    return WEFT_OK;
}
