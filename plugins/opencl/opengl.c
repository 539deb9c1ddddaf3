/* Sharing with OpenGL through cl_khr_gl_sharing. A weft_gl_resource is a cl_mem. */
#include "plugins/opencl/opencl.h"

#include <CL/cl_gl.h>
#include <string.h>

/* The loader has the extension's functions for every driver, and one that lacks them may crash in them. */
static weft_status require_extension(const weft_host *host, cl_device_id device) {
    char *extensions = opencl_device_text(device, CL_DEVICE_EXTENSIONS);
    bool is_listed = extensions && strstr(extensions, "cl_khr_gl_sharing");
    free(extensions);
    return is_listed ? WEFT_OK : host->fail(host, WEFT_ERROR_UNSUPPORTED, "the device lacks cl_khr_gl_sharing");
}

static weft_status open_queue(const weft_host *host, int index, const weft_gl_context *gl, weft_queue **queue) {
    cl_device_id device = NULL;
    weft_status status = opencl_find(host, index, &device);
    if (status != WEFT_OK || (status = require_extension(host, device)) != WEFT_OK)
        return status;
    cl_context_properties display = strcmp(gl->system, "EGL") == 0   ? CL_EGL_DISPLAY_KHR
                                    : strcmp(gl->system, "GLX") == 0 ? CL_GLX_DISPLAY_KHR
                                                                     : CL_WGL_HDC_KHR;
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    /* clang-format off */
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                          CL_GL_CONTEXT_KHR, (cl_context_properties)gl->context,
                                          display, (cl_context_properties)gl->display, 0};
    /* clang-format on */
    cl_int code;
    cl_context context = opencl_create_context(host, device, properties, &code);
    if (!context) {
        opencl_check(host, code, "make a context for OpenGL's");
        return WEFT_ERROR_UNSUPPORTED;
    }
    status = opencl_open_on(host, &(weft_native_device){.device = device, .context = context}, queue);
    clReleaseContext(context);
    return status;
}

/* OpenCL looks a name up in the OpenGL context that its own was made for, where it may mean another object. */
static bool is_made_for(cl_context context, const weft_gl_context *gl) {
    enum { MOST_PROPERTIES = 64 };
    cl_context_properties properties[MOST_PROPERTIES] = {0};
    clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof properties, properties, NULL);
    for (int i = 0; i < MOST_PROPERTIES && properties[i]; i += 2)
        if (properties[i] == CL_GL_CONTEXT_KHR)
            return properties[i + 1] == (cl_context_properties)gl->context;
    return false;
}

static weft_status attach(weft_queue *queue, const weft_gl_context *gl, uint32_t name, weft_gl_resource **attached) {
    const weft_host *host = queue->host;
    if (require_extension(host, queue->device) != WEFT_OK)
        return WEFT_ERROR_UNSUPPORTED;
    if (!is_made_for(queue->context, gl))
        return host->fail(host, WEFT_ERROR_UNSUPPORTED, "the OpenCL context was not made for this OpenGL context");
    gl->finish();
    cl_int code;
    *attached = (weft_gl_resource *)clCreateFromGLBuffer(queue->context, CL_MEM_READ_WRITE, name, &code);
    return opencl_check(host, code, "register an OpenGL buffer");
}

/* The only order that the extension promises on every driver is a wait for OpenGL before and one for OpenCL after. */
static weft_status copy_buffer(weft_queue *queue, const weft_gl_context *gl, weft_gl_resource *resource,
                               const weft_gl_copy *copy) {
    cl_mem shared = (cl_mem)resource, own = opencl_memory(copy->buffer);
    gl->finish();
    cl_int code = clEnqueueAcquireGLObjects(queue->commands, 1, &shared, 0, NULL, NULL);
    if (code != CL_SUCCESS)
        return opencl_check(queue->host, code, "acquire an OpenGL buffer");
    code = copy->to_gl ? clEnqueueCopyBuffer(queue->commands, own, shared, copy->offset, 0, copy->bytes, 0, NULL, NULL)
                       : clEnqueueCopyBuffer(queue->commands, shared, own, 0, copy->offset, copy->bytes, 0, NULL, NULL);
    cl_int released = clEnqueueReleaseGLObjects(queue->commands, 1, &shared, 0, NULL, NULL);
    cl_int finished = opencl_submit(queue, true);
    return opencl_check(queue->host, code ? code : released ? released : finished, "copy an OpenGL buffer");
}

static void detach(weft_queue *queue, weft_gl_resource *resource) {
    (void)queue;
    clReleaseMemObject((cl_mem)resource);
}

const weft_opengl_extension opencl_opengl = {WEFT_TABLE_HEADER(weft_opengl_extension), open_queue, attach, copy_buffer,
                                             detach};
