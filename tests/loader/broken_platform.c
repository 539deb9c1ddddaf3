/* An OpenCL driver whose one platform fails when it is asked for devices. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdio.h>
#include <string.h>

static cl_int get_info(cl_platform_id platform, cl_platform_info what, size_t room, void *value, size_t *bytes) {
    (void)platform;
    const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                      : "broken";
    if (value)
        snprintf(value, room, "%s", text);
    if (bytes)
        *bytes = strlen(text) + 1;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count) {
    (void)platform, (void)type, (void)room, (void)devices, (void)count;
    return CL_OUT_OF_RESOURCES;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static cl_icd_dispatch table = {.clGetPlatformInfo = get_info, .clGetDeviceIDs = get_devices};
    static cl_icd_dispatch *platform = &table;
    if (room > 0)
        platforms[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)get_info
                                                       : NULL;
}
