/* Sharing with OpenGL. A weft_gl_resource is a CUgraphicsResource, which is mapped on the queue's stream for each copy.
 */
#include "plugins/cuda/cuda.h"
#include <string.h>

/* The toolkit's header for it would need OpenGL's. */
CUresult CUDAAPI cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, unsigned buffer, unsigned flags);

/* Queues `copy` unless that is NULL. The driver may move the buffer between one mapping and the next. */
static CUresult map_and_copy(weft_queue *queue, CUgraphicsResource resource, const weft_gl_copy *copy) {
    CUresult code = CUDA_CALL(cuGraphicsMapResources, 1, &resource, queue->stream);
    if (code != CUDA_SUCCESS)
        return code;
    CUdeviceptr shared = 0;
    code = CUDA_CALL(cuGraphicsResourceGetMappedPointer, &shared, &(size_t){0}, resource);
    if (code == CUDA_SUCCESS && copy) {
        CUdeviceptr own = copy->buffer->address + copy->offset;
        code =
            cuda.cuMemcpyDtoDAsync(copy->to_gl ? shared : own, copy->to_gl ? own : shared, copy->bytes, queue->stream);
    }
    CUresult unmapped = CUDA_CALL(cuGraphicsUnmapResources, 1, &resource, queue->stream);
    return code == CUDA_SUCCESS ? unmapped : code;
}

static void detach(weft_queue *queue, weft_gl_resource *resource) {
    cuda_enter(queue);
    cuda.cuStreamSynchronize(queue->stream);
    CUDA_CALL(cuGraphicsUnregisterResource, (CUgraphicsResource)resource);
    cuda_leave(WEFT_OK);
}

/* The buffer is mapped once here, so that one which cannot be is refused while there is still another way. */
static weft_status attach(weft_queue *queue, const weft_gl_context *context, uint32_t name,
                          weft_gl_resource **attached) {
    if (!strstr(context->vendor, "NVIDIA"))
        return queue->host->fail(queue->host, WEFT_ERROR_UNSUPPORTED, "the OpenGL driver is from %s, not NVIDIA",
                                 context->vendor);
    CUgraphicsResource resource = NULL;
    cuda_enter(queue);
    CUresult code = CUDA_CALL(cuGraphicsGLRegisterBuffer, &resource, name, CU_GRAPHICS_REGISTER_FLAGS_NONE);
    if (code == CUDA_SUCCESS && (code = map_and_copy(queue, resource, NULL)) != CUDA_SUCCESS)
        detach(queue, (weft_gl_resource *)resource);
    *attached = (weft_gl_resource *)resource;
    return cuda_check_and_leave(queue, code, "register an OpenGL buffer");
}

/* Unmapping is said to hold back later graphics work, but a glBufferSubData that follows it can still overtake the
 * queued copy (driver 580). So this waits for the stream. */
static weft_status copy_buffer(weft_queue *queue, const weft_gl_context *context, weft_gl_resource *resource,
                               const weft_gl_copy *copy) {
    (void)context;
    cuda_enter(queue);
    CUresult code = map_and_copy(queue, (CUgraphicsResource)resource, copy);
    if (code == CUDA_SUCCESS)
        code = cuda.cuStreamSynchronize(queue->stream);
    return cuda_check_and_leave(queue, code, "copy an OpenGL buffer");
}

const weft_opengl_extension cuda_opengl = {WEFT_TABLE_HEADER(weft_opengl_extension), NULL, attach, copy_buffer, detach};
