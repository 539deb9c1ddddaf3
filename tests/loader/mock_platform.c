/* An OpenCL driver with one platform. MOCK_DEVICES names its devices, as in "good, no_compiler"; each is a GPU unless
 * its name has "cpu", and has the faults that its name mentions. Without that variable, listing the devices fails.
 *
 * It can run only the plugin's trial kernel, and writes a line to standard error for each build. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A device also stands for its context, queue, program, kernel and buffer. */
typedef struct object {
    const cl_icd_dispatch *table;
    char name[64];
    cl_ulong argument, result;
} object;

enum { MOST_DEVICES = 8 };
static object platform, devices[MOST_DEVICES];

static bool has(const void *device, const char *fault) { return strstr(((const object *)device)->name, fault); }

static cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *bytes) {
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    if (bytes)
        *bytes = size;
    return CL_SUCCESS;
}
#define ANSWER(type, number) answer(&(type){number}, sizeof(type), room, value, bytes)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, value, bytes)

static cl_int platform_info(cl_platform_id self, cl_platform_info what, size_t room, void *value, size_t *bytes) {
    return ANSWER_TEXT(what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                      : "mock");
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *bytes) {
    switch (what) {
    case CL_DEVICE_NAME: return ANSWER_TEXT(((object *)device)->name);
    case CL_DEVICE_VERSION: return ANSWER_TEXT(has(device, "old_api") ? "OpenCL 1.1 mock" : "OpenCL 3.0 mock");
    case CL_DEVICE_OPENCL_C_VERSION: return ANSWER_TEXT(has(device, "old_language") ? "OpenCL C 1.1" : "OpenCL C 1.2");
    case CL_DRIVER_VERSION: return ANSWER_TEXT(getenv("MOCK_VERSION") ? "2" : "1");
    case CL_DEVICE_PLATFORM: return ANSWER(void *, &platform);
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, has(device, "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE: return ANSWER(cl_bool, !has(device, "unavailable"));
    case CL_DEVICE_COMPILER_AVAILABLE: return ANSWER(cl_bool, !has(device, "no_compiler"));
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, 8);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_devices(cl_platform_id self, cl_device_type type, cl_uint room, cl_device_id *found, cl_uint *count) {
    const char *names = getenv("MOCK_DEVICES");
    cl_uint total = 0;
    for (; names && *names && total < MOST_DEVICES; names += strspn(names, ", "), total++) {
        int letters = (int)strcspn(names, ", ");
        devices[total].table = platform.table;
        snprintf(devices[total].name, sizeof devices[total].name, "%.*s", letters, names);
        names += letters;
        if (found && total < room)
            found[total] = (cl_device_id)&devices[total];
    }
    if (count)
        *count = total;
    return total ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static void *made(const void *device, cl_int *code) {
    if (code)
        *code = CL_SUCCESS;
    return (void *)device;
}

static cl_context make_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *device,
                               void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *code) {
    if (!has(*device, "no_context"))
        return made(*device, code);
    *code = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static cl_command_queue make_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                   cl_int *code) {
    return made(context, code);
}

static cl_mem make_buffer(cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int *code) {
    return made(context, code);
}

static cl_program make_program(cl_context context, cl_uint count, const char **text, const size_t *lengths,
                               cl_int *code) {
    return made(context, code);
}

static cl_kernel make_kernel(cl_program program, const char *name, cl_int *code) { return made(program, code); }

static cl_int build(cl_program program, cl_uint count, const cl_device_id *device, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    fprintf(stderr, "mock: build on %s\n", ((object *)program)->name);
    return has(program, "failing_build") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room, void *value,
                         size_t *bytes) {
    return ANSWER_TEXT("the linker is missing");
}

static cl_int program_info(cl_program program, cl_program_info what, size_t room, void *value, size_t *bytes) {
    return CL_INVALID_VALUE;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index == 1)
        memcpy(&((object *)kernel)->argument, value, sizeof(cl_ulong));
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *after, cl_event *event) {
    cl_ulong sum = ((object *)kernel)->argument + 1;
    ((object *)kernel)->result = has(kernel, "short_integers") ? (cl_uint)sum : sum;
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *data,
                          cl_uint count, const cl_event *after, cl_event *event) {
    return answer(&((object *)buffer)->result, sizeof(cl_ulong), size, data, NULL);
}

static cl_int succeed(void *handle) { return CL_SUCCESS; }

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
#define SUCCEEDS(name) .name = (__typeof__(&name))succeed
    static const cl_icd_dispatch table = {.clGetPlatformInfo = platform_info,
                                          .clGetDeviceIDs = get_devices,
                                          .clGetDeviceInfo = device_info,
                                          .clCreateContext = make_context,
                                          .clCreateCommandQueue = make_queue,
                                          .clCreateBuffer = make_buffer,
                                          .clCreateProgramWithSource = make_program,
                                          .clBuildProgram = build,
                                          .clGetProgramBuildInfo = build_info,
                                          .clGetProgramInfo = program_info,
                                          .clCreateKernel = make_kernel,
                                          .clSetKernelArg = set_argument,
                                          .clEnqueueNDRangeKernel = launch,
                                          .clEnqueueReadBuffer = read_buffer,
                                          SUCCEEDS(clFlush),
                                          SUCCEEDS(clFinish),
                                          SUCCEEDS(clRetainDevice),
                                          SUCCEEDS(clReleaseDevice),
                                          SUCCEEDS(clReleaseContext),
                                          SUCCEEDS(clReleaseCommandQueue),
                                          SUCCEEDS(clReleaseMemObject),
                                          SUCCEEDS(clReleaseProgram),
                                          SUCCEEDS(clReleaseKernel)};
    platform.table = &table;
    if (room > 0)
        platforms[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)platform_info
                                                       : NULL;
}
