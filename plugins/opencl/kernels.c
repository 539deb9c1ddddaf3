/* The driver calls behind kernels/gpu. Each kernel belongs to one queue, whose calls never overlap. */
#include "plugins/opencl/opencl.h"

static cl_int make_kernel(weft_queue *queue, cl_program program, weft_gpu_function **function) {
    cl_int code = clBuildProgram(program, 1, &queue->device, queue->options, NULL, NULL);
    *function = code == CL_SUCCESS ? (weft_gpu_function *)clCreateKernel(program, "weft_main", &code) : NULL;
    return code;
}

static weft_status fail_with_log(weft_queue *queue, cl_program program) {
    size_t bytes = 0;
    clGetProgramBuildInfo(program, queue->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, queue->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    queue->host->fail(queue->host, WEFT_ERROR_DEVICE, "OpenCL failed to build a kernel: %s", log ? log : "");
    free(log);
    return WEFT_ERROR_DEVICE;
}

static void *binary_of(cl_program program, size_t *bytes) {
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *bytes, bytes, NULL) != CL_SUCCESS || *bytes == 0)
        return NULL;
    unsigned char *binary = malloc(*bytes);
    if (binary && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        return binary;
    free(binary);
    return NULL;
}

static weft_status build(weft_queue *queue, const char *source, weft_gpu_function **function, void **binary,
                         size_t *bytes) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(queue->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS && (code = make_kernel(queue, program, function)) == CL_SUCCESS)
        *binary = binary_of(program, bytes);
    weft_status status = code == CL_BUILD_PROGRAM_FAILURE ? fail_with_log(queue, program)
                                                          : opencl_check(queue->host, code, "build a kernel");
    if (program)
        clReleaseProgram(program);
    return status;
}

static weft_gpu_function *load(weft_queue *queue, const void *binary, size_t bytes) {
    const unsigned char *data = binary;
    weft_gpu_function *function = NULL;
    cl_program program = clCreateProgramWithBinary(queue->context, 1, &queue->device, &bytes, &data, NULL, NULL);
    if (program) {
        make_kernel(queue, program, &function);
        clReleaseProgram(program);
    }
    return function;
}

static void unload(weft_queue *queue, weft_gpu_function *function) {
    (void)queue;
    clReleaseKernel((cl_kernel)function);
}

static weft_status launch_kernel(weft_queue *queue, weft_gpu_function *function, const weft_gpu_launch *launch) {
    cl_kernel kernel = (cl_kernel)function;
    size_t local = launch->group_size, global = local * launch->groups;
    cl_int code = clSetKernelArg(kernel, launch->buffer_count, launch->word_count * sizeof(cl_ulong), launch->words);
    for (cl_uint i = 0; code == CL_SUCCESS && i < launch->buffer_count; i++)
        code = clSetKernelArg(kernel, i, sizeof(cl_mem), &launch->buffers[i]);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue->commands, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    return opencl_check(queue->host, code == CL_SUCCESS ? clFlush(queue->commands) : code, "launch a kernel");
}

/* A buffer over a caller's host memory may be used where it lies. Any other has the device's alignment. */
static bool aligned(const weft_buffer *buffer) {
    void *address = NULL;
    clGetMemObjectInfo(opencl_memory(buffer), CL_MEM_HOST_PTR, sizeof address, &address, NULL);
    return (uintptr_t)address % 16 == 0;
}

const weft_gpu_driver opencl_driver = {.prelude = weft_source_opencl,
                                       .build = build,
                                       .load = load,
                                       .unload = unload,
                                       .launch = launch_kernel,
                                       .upload = opencl_upload,
                                       .aligned = aligned};
