/* Preloaded before an OpenCL loader, this gives a driver cl_khr_gl_sharing for EGL. A buffer's contents are copied to
 * OpenCL when it is acquired, and back when it is released. It needs OpenGL 4.5. */
#define CL_TARGET_OPENCL_VERSION 120
#include "examples/headless_gl.h"
#include <CL/cl_gl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { MOST = 256, PROPERTIES = 7 };

static struct made_context {
    cl_context context;
    cl_context_properties properties[PROPERTIES];
} contexts[MOST];

static struct shared {
    cl_mem memory;
    GLuint name;
    size_t bytes;
} objects[MOST];

static int context_count, object_count;

EXPORTED cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *bytes) {
    static const char extensions[] = "cl_khr_fp64 cl_khr_gl_sharing";
    if (what != CL_DEVICE_EXTENSIONS)
        return NEXT(clGetDeviceInfo)(device, what, room, value, bytes);
    if (value && room >= sizeof extensions)
        memcpy(value, extensions, sizeof extensions);
    if (bytes)
        *bytes = sizeof extensions;
    return CL_SUCCESS;
}

EXPORTED cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                    void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
                                    cl_int *code) {
    bool is_for_gl = properties && properties[0] && properties[2] == CL_GL_CONTEXT_KHR;
    if (is_for_gl && (getenv("MOCK_REFUSES_CONTEXT") || properties[4] != CL_EGL_DISPLAY_KHR ||
                      properties[5] != (cl_context_properties)eglGetCurrentDisplay())) {
        *code = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
        return NULL;
    }
    struct made_context *made = &contexts[context_count++ % MOST];
    *made = (struct made_context){NEXT(clCreateContext)(NULL, count, devices, notify, data, code), {0}};
    if (is_for_gl)
        memcpy(made->properties, properties, sizeof made->properties);
    return made->context;
}

/* Addresses are used again, so this and `transfer` look at the latest entries first. */
EXPORTED cl_int clGetContextInfo(cl_context context, cl_context_info what, size_t room, void *value, size_t *bytes) {
    for (int i = context_count - 1; what == CL_CONTEXT_PROPERTIES && i >= 0; i--)
        if (contexts[i % MOST].context == context && room >= sizeof contexts->properties) {
            memcpy(value, contexts[i % MOST].properties, sizeof contexts->properties);
            return CL_SUCCESS;
        }
    return NEXT(clGetContextInfo)(context, what, room, value, bytes);
}

EXPORTED cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *code) {
    GLint bytes = 0;
    glGetNamedBufferParameteriv(name, GL_BUFFER_SIZE, &bytes);
    struct shared *made = &objects[object_count++ % MOST];
    *made = (struct shared){clCreateBuffer(context, flags, (size_t)bytes, NULL, code), name, (size_t)bytes};
    return made->memory;
}

static cl_int transfer_bytes(cl_command_queue queue, const struct shared *buffer, void *data, bool to_gl) {
    if (to_gl) {
        cl_int code = clEnqueueReadBuffer(queue, buffer->memory, CL_TRUE, 0, buffer->bytes, data, 0, NULL, NULL);
        glNamedBufferSubData(buffer->name, 0, (GLsizeiptr)buffer->bytes, data);
        return code;
    }
    glGetNamedBufferSubData(buffer->name, 0, (GLsizeiptr)buffer->bytes, data);
    return clEnqueueWriteBuffer(queue, buffer->memory, CL_TRUE, 0, buffer->bytes, data, 0, NULL, NULL);
}

static cl_int transfer(cl_command_queue queue, cl_mem memory, bool to_gl) {
    for (int i = object_count - 1; i >= 0; i--) {
        const struct shared *object = &objects[i % MOST];
        if (object->memory != memory)
            continue;
        void *data = malloc(object->bytes);
        cl_int code = transfer_bytes(queue, object, data, to_gl);
        free(data);
        return code;
    }
    return CL_INVALID_GL_OBJECT;
}

EXPORTED cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *memory, cl_uint waits,
                                          const cl_event *after, cl_event *event) {
    return count == 1 && !waits && !after && !event ? transfer(queue, *memory, false) : CL_INVALID_VALUE;
}

EXPORTED cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *memory, cl_uint waits,
                                          const cl_event *after, cl_event *event) {
    return count == 1 && !waits && !after && !event ? transfer(queue, *memory, true) : CL_INVALID_VALUE;
}
