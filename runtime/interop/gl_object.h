/* An OpenGL buffer or texture that is registered with a device. */
#ifndef WEFT_INTEROP_GL_OBJECT_H
#define WEFT_INTEROP_GL_OBJECT_H

#include "runtime/interop/gl_link.h"
#include <weft/opengl.h>

struct weft_gl_object {
    weft_gl_link *link;
    uint32_t name;
    bool is_texture;
};

/* Describes the storage that the object has now. Fails unless it is of the given kind and its context is current. */
weft_status weft_gl_inspect_object(const weft_gl_object *object, bool is_texture, weft_gl_storage *storage);

#endif
