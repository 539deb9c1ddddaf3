/* Copying between arrays and the buffers and textures of OpenGL.
 *
 * These functions work in the calling thread's current context, which is desktop OpenGL 3.2 or later through EGL, GLX
 * or WGL. They leave its bindings, its pixel store and its pending errors as they were. A copy comes after the OpenGL
 * commands that were issued before it and before those that follow, so the caller needs no glFinish or weft_sync.
 * It fails if the context reports that the driver has reset it.
 *
 * A copy stays on the device where the driver allows that. Any other goes through host memory, and adds to
 * `gl_host_bytes` in weft_stats. Unless the device's memory is the host's, it also obeys the setting `fallback`.
 */
#ifndef WEFT_OPENGL_H
#define WEFT_OPENGL_H

#include <weft/array.h>

/* Like weft_device_open, for a queue that shares with the current context if its driver can. OpenCL shares only through
 * such a queue, or an adopted one whose cl_context was made for this OpenGL context. Close it, and release its arrays,
 * before you destroy the OpenGL context. */
WEFT_API weft_device *weft_gl_open_device(const char *backend, int index);

/* A buffer or texture that is registered with a device. No scope owns it, and it keeps its device open. It is used only
 * while the context that it was registered in is current. Each copy uses the storage that it has at that time. */
typedef struct weft_gl_object weft_gl_object;

/* Registers the buffer with this OpenGL name, which must have storage already. */
WEFT_API weft_gl_object *weft_gl_register_buffer(weft_device *device, uint32_t name);

/* Likewise for level 0 of a GL_TEXTURE_2D. It has 1 to 4 channels of f16, f32 or integers of up to 32 bits, normalized
 * or not. A packed, compressed or depth format is WEFT_ERROR_UNSUPPORTED. */
WEFT_API weft_gl_object *weft_gl_register_texture(weft_device *device, uint32_t name);

/* Whether the object's copies stay on the device. False for NULL. */
WEFT_API bool weft_gl_is_direct(const weft_gl_object *object);

/* Writes the elements of `array`, in row-major order, to a buffer from `offset` bytes on. They must fit. */
WEFT_API weft_status weft_gl_write_buffer(weft_gl_object *buffer, const weft_array *array, size_t offset);

/* A copy of a buffer's contents from `offset` bytes on, as an array on the buffer's device. */
WEFT_API weft_array *weft_gl_read_buffer(const weft_gl_object *buffer, size_t offset, weft_dtype dtype,
                                         weft_dims shape);

/* Replaces all pixels of a texture. `pixels` has the type of its channels, such as u8 for GL_RGBA8, and the shape
 * (height, width, channels), or (height, width) for one channel. Row 0 is at the texture coordinate t = 0. */
WEFT_API weft_status weft_gl_write_texture(weft_gl_object *texture, const weft_array *pixels);

/* A copy of a texture's pixels in that type and shape. One channel has no axis of its own. */
WEFT_API weft_array *weft_gl_read_texture(const weft_gl_object *texture);

/* Ends the registration, and leaves the buffer or texture itself to OpenGL. NULL is ignored. It is safe on any thread
 * and after the context has gone. */
WEFT_API void weft_gl_object_release(weft_gl_object *object);

#endif
