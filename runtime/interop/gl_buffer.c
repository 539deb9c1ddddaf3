/* OpenGL's buffers. They are bound to the targets for copying, which play no part in drawing. */
#include "runtime/interop/gl_storage.h"

#include "runtime/base/error.h"

/* Returns the buffer that was bound before. */
static uint32_t bind_buffer(const weft_gl *gl, uint32_t target, uint32_t name) {
    uint32_t earlier = (uint32_t)weft_gl_integer(gl, target);
    gl->BindBuffer(target, name);
    return earlier;
}

static int64_t parameter(const weft_gl *gl, uint32_t what) {
    int64_t value = 0;
    gl->GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, what, &value);
    return value;
}

weft_status weft_gl_inspect_buffer(const weft_gl *gl, uint32_t name, weft_gl_storage *storage) {
    if (!gl->IsBuffer(name))
        return weft_fail(WEFT_ERROR_ARGUMENT, "the OpenGL context has no buffer %u", name);
    uint32_t earlier = bind_buffer(gl, GL_COPY_WRITE_BUFFER, name);
    *storage = (weft_gl_storage){.name = name, .bytes = (size_t)parameter(gl, GL_BUFFER_SIZE)};
    bool is_mapped =
        parameter(gl, GL_BUFFER_MAPPED) && !(parameter(gl, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, earlier);
    if (storage->bytes == 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "OpenGL buffer %u has no storage; call glBufferData first", name);
    return is_mapped ? weft_fail(WEFT_ERROR_ARGUMENT, "OpenGL buffer %u is mapped", name) : WEFT_OK;
}

uint32_t weft_gl_create_buffer(const weft_gl *gl, size_t bytes, const void *data) {
    uint32_t name = 0;
    gl->GenBuffers(1, &name);
    uint32_t earlier = bind_buffer(gl, GL_COPY_READ_BUFFER, name);
    gl->BufferData(GL_COPY_READ_BUFFER, bytes, data, data ? GL_STREAM_DRAW : GL_DYNAMIC_COPY);
    gl->BindBuffer(GL_COPY_READ_BUFFER, earlier);
    return name;
}

/* The object is bound to GL_COPY_WRITE_BUFFER, whichever way the copy goes. */
static void copy_with_buffer(const weft_gl *gl, const weft_gl_transfer *transfer, uint32_t other) {
    uint32_t earlier = bind_buffer(gl, GL_COPY_READ_BUFFER, other);
    if (transfer->to_object)
        gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, transfer->offset, transfer->bytes);
    else
        gl->CopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_READ_BUFFER, transfer->offset, 0, transfer->bytes);
    gl->BindBuffer(GL_COPY_READ_BUFFER, earlier);
}

void weft_gl_copy_bytes(const weft_gl *gl, const weft_gl_storage *buffer, const weft_gl_transfer *transfer) {
    uint32_t earlier = bind_buffer(gl, GL_COPY_WRITE_BUFFER, buffer->name);
    if (transfer->staging) {
        copy_with_buffer(gl, transfer, transfer->staging);
    } else if (!transfer->to_object) {
        gl->GetBufferSubData(GL_COPY_WRITE_BUFFER, transfer->offset, transfer->bytes, transfer->data);
    } else if (gl->version < 44 || parameter(gl, GL_BUFFER_STORAGE_FLAGS) & GL_DYNAMIC_STORAGE_BIT) {
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, transfer->offset, transfer->bytes, transfer->data);
    } else {
        /* Storage from glBufferStorage may refuse data from the host, but it always takes a copy from another buffer.
         */
        uint32_t filled = weft_gl_create_buffer(gl, transfer->bytes, transfer->data);
        copy_with_buffer(gl, transfer, filled);
        gl->DeleteBuffers(1, &filled);
    }
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, earlier);
}
