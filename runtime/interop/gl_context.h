/* The caller's OpenGL context, and the functions and constants of OpenGL that Weft uses. */
#ifndef WEFT_INTEROP_GL_CONTEXT_H
#define WEFT_INTEROP_GL_CONTEXT_H

#include "platform/opengl.h"
#include <weft/plugin_native.h>

/* X(version, result, name without "gl", parameters), where the version 44 is OpenGL 4.4. */
#define WEFT_GL_FUNCTIONS(X) \
    X(10, void, Finish, (void)) \
    X(10, void, GetIntegerv, (uint32_t what, int32_t * value)) \
    X(10, void, GetFloatv, (uint32_t what, float *value)) \
    X(10, void, PixelStorei, (uint32_t what, int32_t value)) \
    X(10, void, GetTexLevelParameteriv, (uint32_t target, int32_t level, uint32_t what, int32_t * value)) \
    X(10, void, GetTexImage, (uint32_t target, int32_t level, uint32_t format, uint32_t type, void *pixels)) \
    X(11, uint8_t, IsTexture, (uint32_t name)) \
    X(11, void, BindTexture, (uint32_t target, uint32_t name)) \
    X(11, void, TexSubImage2D, \
      (uint32_t target, int32_t level, int32_t x, int32_t y, int32_t width, int32_t height, uint32_t format, \
       uint32_t type, const void *pixels)) \
    X(15, uint8_t, IsBuffer, (uint32_t name)) \
    X(15, void, GenBuffers, (int32_t count, uint32_t * names)) \
    X(15, void, DeleteBuffers, (int32_t count, const uint32_t *names)) \
    X(15, void, BindBuffer, (uint32_t target, uint32_t name)) \
    X(15, void, BufferData, (uint32_t target, size_t bytes, const void *data, uint32_t usage)) \
    X(15, void, BufferSubData, (uint32_t target, size_t offset, size_t bytes, const void *data)) \
    X(15, void, GetBufferSubData, (uint32_t target, size_t offset, size_t bytes, void *data)) \
    X(20, uint32_t, CreateShader, (uint32_t kind)) \
    X(20, uint8_t, IsShader, (uint32_t name)) \
    X(20, void, DeleteShader, (uint32_t name)) \
    X(20, void, ShaderSource, (uint32_t name, int32_t count, const char *const *texts, const int32_t *lengths)) \
    X(20, void, GetShaderSource, (uint32_t name, int32_t room, int32_t * length, char *text)) \
    X(31, void, CopyBufferSubData, (uint32_t from, uint32_t to, size_t from_offset, size_t to_offset, size_t bytes)) \
    X(32, void, GetBufferParameteri64v, (uint32_t target, uint32_t what, int64_t * value)) \
    X(42, void, MemoryBarrier, (uint32_t bits)) \
    X(44, void, BindTextures, (uint32_t first_unit, int32_t count, const uint32_t *names)) \
    X(45, uint32_t, GetGraphicsResetStatus, (void))

enum {
    GL_VENDOR = 0x1F00,
    GL_VERSION = 0x1F02,
    GL_CONTEXT_PROFILE_MASK = 0x9126,
    GL_CONTEXT_COMPATIBILITY_PROFILE_BIT = 2,
    GL_VERTEX_SHADER = 0x8B31,
    GL_TEXTURE_UPDATE_BARRIER_BIT = 0x100,
    GL_BUFFER_UPDATE_BARRIER_BIT = 0x200,

    GL_COPY_READ_BUFFER = 0x8F36, /* this and the next also name their own bindings */
    GL_COPY_WRITE_BUFFER = 0x8F37,
    GL_BUFFER_SIZE = 0x8764,
    GL_BUFFER_MAPPED = 0x88BC,
    GL_BUFFER_ACCESS_FLAGS = 0x911F,
    GL_BUFFER_STORAGE_FLAGS = 0x8220,
    GL_MAP_PERSISTENT_BIT = 0x40,
    GL_DYNAMIC_STORAGE_BIT = 0x100,
    GL_STREAM_DRAW = 0x88E0,
    GL_DYNAMIC_COPY = 0x88EA,

    GL_TEXTURE_2D = 0x0DE1,
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_ACTIVE_TEXTURE = 0x84E0,
    GL_TEXTURE0 = 0x84C0,
    GL_TEXTURE_WIDTH = 0x1000,
    GL_TEXTURE_HEIGHT = 0x1001,
    GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
    GL_TEXTURE_RED_SIZE = 0x805C
};

typedef struct weft_gl {
    weft_current_gl current;
    weft_gl_context for_plugins;
    int version;
    uint32_t mark; /* a shader that is never compiled */
#define WEFT_GL_POINTER(version, result, name, parameters) result(*name) parameters;
    WEFT_GL_FUNCTIONS(WEFT_GL_POINTER) /* NULL if the context's version is lower */
#undef WEFT_GL_POINTER
    void (*PixelTransferf)(uint32_t what, float value); /* NULL in a core profile */
} weft_gl;

/* Describes the thread's current context. Fails if there is none, or if Weft cannot work in it. */
weft_status weft_gl_load(weft_gl *gl);

/* A new context may get the address of one that was destroyed. So a description that is kept leaves a mark in its
 * context, by which it knows that context again. `gl` must not move meanwhile. Unmarking needs the context. */
void weft_gl_mark(weft_gl *gl);
bool weft_gl_is_current(const weft_gl *gl);
void weft_gl_unmark(const weft_gl *gl);

/* Fails if the driver has ever reset the current context, which `gl` describes. Only a context that was made with reset
 * notification tells. */
weft_status weft_gl_check_reset(const weft_gl *gl);

static inline int32_t weft_gl_integer(const weft_gl *gl, uint32_t what) {
    int32_t value = 0;
    gl->GetIntegerv(what, &value);
    return value;
}

#endif
