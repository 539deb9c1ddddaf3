/* What an OpenGL buffer or texture holds, and copies between that and host memory or another buffer.
 *
 * glGetError would clear an error that the caller has yet to read. So these functions never call it, and instead check
 * beforehand whatever OpenGL would refuse. They put back all state that they change.
 */
#ifndef WEFT_INTEROP_GL_STORAGE_H
#define WEFT_INTEROP_GL_STORAGE_H

#include "runtime/interop/gl_context.h"

/* An OpenGL buffer, or level 0 of a texture. */
typedef struct weft_gl_storage {
    uint32_t name;
    size_t bytes;
    weft_texture_format format; /* all 0 for a buffer */
} weft_gl_storage;

/* A copy between an object and the start of the buffer `staging`, or if that is 0 the host's memory at `data`. It
 * covers all of a texture. */
typedef struct weft_gl_transfer {
    bool to_object;
    size_t offset, bytes; /* in the object */
    uint32_t staging;
    void *data;
} weft_gl_transfer;

/* These fail unless `name` is an object of that kind whose storage can be copied now. */
weft_status weft_gl_inspect_buffer(const weft_gl *gl, uint32_t name, weft_gl_storage *storage);
weft_status weft_gl_inspect_texture(const weft_gl *gl, uint32_t name, weft_gl_storage *storage);

/* The object has just been inspected. */
void weft_gl_copy_bytes(const weft_gl *gl, const weft_gl_storage *buffer, const weft_gl_transfer *transfer);
void weft_gl_copy_pixels(const weft_gl *gl, const weft_gl_storage *texture, const weft_gl_transfer *transfer);

/* A new buffer that holds `data`, or if that is NULL room for copies within the GPU. */
uint32_t weft_gl_create_buffer(const weft_gl *gl, size_t bytes, const void *data);

#endif
