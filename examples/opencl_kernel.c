/* Runs a hand-written OpenCL kernel between Weft calls, on Weft's own queue and buffers: plain OpenCL, and no copy. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <weft/weft.h>

enum { COUNT = 10000, NO_DEVICE = 2 };

/* A loop whose length depends on the data, which array calls cannot express. */
static const char *source = "__kernel void collatz(__global long *values, ulong offset) {\n"
                            "    __global long *own = values + offset + get_global_id(0);\n"
                            "    long steps = 0;\n"
                            "    for (long n = *own; n != 1; steps++)\n"
                            "        n = n % 2 ? 3 * n + 1 : n / 2;\n"
                            "    *own = steps;\n"
                            "}\n";

static cl_int enqueue(const weft_opencl_handles *handles, cl_mem memory, cl_ulong offset) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(handles->context, 1, &source, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    code = clBuildProgram(program, 1, &handles->device, "", NULL, NULL);
    cl_kernel kernel = code == CL_SUCCESS ? clCreateKernel(program, "collatz", &code) : NULL;
    if (kernel) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
        clSetKernelArg(kernel, 1, sizeof offset, &offset);
        code = clEnqueueNDRangeKernel(handles->queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL);
        clReleaseKernel(kernel);
    }
    clReleaseProgram(program);
    return code;
}

static int fail(int status) {
    fprintf(stderr, "%s\n", weft_last_error());
    return status;
}

int main(void) {
    weft_device *device = weft_device_get("opencl", WEFT_CONFIGURED_DEVICE);
    weft_opencl_handles handles;
    if (weft_set_default_device(device) != WEFT_OK || weft_opencl_device(device, &handles) != WEFT_OK)
        return fail(NO_DEVICE);

    weft_scope scope = weft_scope_begin();
    weft_array *values = weft_arange(1, COUNT + 1, 1, WEFT_I64);
    cl_mem memory;
    size_t offset;
    if (weft_opencl_lock(values, &memory, &offset) != WEFT_OK)
        return fail(1);
    cl_int code = enqueue(&handles, memory, offset / sizeof(cl_long));
    weft_unlock(values); /* with no wait: the queue keeps the order */
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL failed with code %d\n", code);
        return 1;
    }

    int64_t place, steps;
    if (weft_item_int(weft_argmax(values, WEFT_ALL_AXES, false), &place) != WEFT_OK ||
        weft_item_int(weft_max(values, WEFT_ALL_AXES, false), &steps) != WEFT_OK)
        return fail(1);
    printf("up to %d, the longest Collatz path starts at %lld and has %lld steps\n", COUNT, (long long)place + 1,
           (long long)steps);
    weft_scope_end(scope);
    return 0;
}
