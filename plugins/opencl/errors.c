#include "plugins/opencl/opencl.h"

#define CODES(X) \
    X(DEVICE_NOT_FOUND) \
    X(DEVICE_NOT_AVAILABLE) X(COMPILER_NOT_AVAILABLE) X(MEM_OBJECT_ALLOCATION_FAILURE) X(OUT_OF_RESOURCES) \
        X(OUT_OF_HOST_MEMORY) X(MEM_COPY_OVERLAP) X(BUILD_PROGRAM_FAILURE) X(MISALIGNED_SUB_BUFFER_OFFSET) \
            X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) X(INVALID_VALUE) X(INVALID_PLATFORM) X(INVALID_DEVICE) \
                X(INVALID_CONTEXT) X(INVALID_QUEUE_PROPERTIES) X(INVALID_COMMAND_QUEUE) X(INVALID_HOST_PTR) \
                    X(INVALID_MEM_OBJECT) X(INVALID_BINARY) X(INVALID_BUILD_OPTIONS) X(INVALID_PROGRAM) \
                        X(INVALID_PROGRAM_EXECUTABLE) X(INVALID_KERNEL_NAME) X(INVALID_KERNEL_DEFINITION) \
                            X(INVALID_KERNEL) X(INVALID_ARG_INDEX) X(INVALID_ARG_VALUE) X(INVALID_ARG_SIZE) \
                                X(INVALID_KERNEL_ARGS) X(INVALID_WORK_DIMENSION) X(INVALID_WORK_GROUP_SIZE) \
                                    X(INVALID_WORK_ITEM_SIZE) X(INVALID_EVENT_WAIT_LIST) X(INVALID_EVENT) \
                                        X(INVALID_OPERATION) X(INVALID_BUFFER_SIZE) X(INVALID_GLOBAL_WORK_SIZE) \
                                            X(INVALID_PROPERTY)

static const char *name_of(cl_int code) {
#define NAME(name) \
    case CL_##name: return "CL_" #name;
    switch (code) {
        CODES(NAME)
    default: return "an error";
    }
#undef NAME
}

weft_status opencl_check(const weft_host *host, cl_int code, const char *action) {
    if (code == CL_SUCCESS)
        return WEFT_OK;
    bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return host->fail(host, memory ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE, "OpenCL failed to %s: %s (%d)", action,
                      name_of(code), code);
}
