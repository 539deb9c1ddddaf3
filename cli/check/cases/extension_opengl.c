/* weft.opengl: what a direct copy writes is what OpenGL reads, and the other way round. The context has no window, and
 * comes from whichever EGL is installed, so that the weft command needs none to start. */
#include "cli/check/cases/extensions.h"

#include "cli/check/oracle/scratch.h"
#include "platform/opengl.h"
#include <string.h>

/* X(result, name, parameters). glvnd and Mesa give the core functions by name too. */
#define FUNCTIONS(X) \
    X(unsigned, eglQueryDevicesEXT, (int most, void **devices, int *count)) \
    X(void *, eglGetPlatformDisplayEXT, (unsigned platform, void *device, const int *attributes)) \
    X(unsigned, eglInitialize, (void *display, int *major, int *minor)) \
    X(unsigned, eglBindAPI, (unsigned api)) \
    X(void *, eglCreateContext, (void *display, void *config, void *shared, const int *attributes)) \
    X(unsigned, eglMakeCurrent, (void *display, void *drawn, void *read, void *context)) \
    X(unsigned, eglDestroyContext, (void *display, void *context)) \
    X(void, glGenBuffers, (int count, unsigned *names)) \
    X(void, glBindBuffer, (unsigned target, unsigned name)) \
    X(void, glBufferData, (unsigned target, size_t bytes, const void *data, unsigned usage)) \
    X(void, glGetBufferSubData, (unsigned target, size_t offset, size_t bytes, void *data))

enum {
    EGL_PLATFORM_DEVICE_EXT = 0x313F,
    EGL_OPENGL_API = 0x30A2,
    EGL_CONTEXT_MAJOR_VERSION = 0x3098,
    EGL_CONTEXT_MINOR_VERSION = 0x30FB,
    EGL_NONE = 0x3038,
    GL_ARRAY_BUFFER = 0x8892,
    GL_DYNAMIC_DRAW = 0x88E8
};

typedef struct functions {
#define POINTER(result, name, parameters) result(*name) parameters;
    FUNCTIONS(POINTER)
} functions;

static bool load_egl(functions *gl) {
    const weft_window_system *system = weft_window_systems;
    while (system->name && strcmp(system->name, "EGL") != 0)
        system++;
    void *library = system->name ? weft_shared_open(system->file) : NULL;
    void *(*find)(const char *name) = NULL;
    *(void **)&find = library ? weft_shared_symbol(library, system->get_function) : NULL;
    bool has_all = find != NULL;
#define FIND(result, name, parameters) has_all = has_all && (*(void **)&gl->name = find(#name));
    FUNCTIONS(FIND)
    return has_all;
}

/* The buffer starts with one operand, and gets the tail of another, so that the plugin's copy has an offset. */
static void copy_both_ways(trial *run, const check_case *test, const functions *gl, weft_gl_object *buffer) {
    checked_array *first = rounded(run, test, 1), *second = rounded(run, test, 2);
    float *floats = scratch(first->want.size, sizeof *floats);
    write_floats(floats, &first->want);
    gl->glBufferData(GL_ARRAY_BUFFER, bytes_of(first), floats, GL_DYNAMIC_DRAW);
    weft_array *read = weft_gl_read_buffer(buffer, 0, test->dtype, shape_dims(&test->shape));
    trial_adopt(first, read);
    weft_release(read);
    const checked_array *tail = stored_tail(run, tripled(second));
    if (run->failed || !succeeds(run, weft_gl_write_buffer(buffer, tail->array, 0) == WEFT_OK))
        return;
    gl->glGetBufferSubData(GL_ARRAY_BUFFER, 0, bytes_of(tail), floats);
    expect_floats(run, "of the OpenGL buffer", floats, &tail->want);
}

/* False if the plugin does not share with the current context. */
static bool check_if_shared(trial *run, const check_case *test, const functions *gl) {
    unsigned name = 0;
    gl->glGenBuffers(1, &name);
    gl->glBindBuffer(GL_ARRAY_BUFFER, name);
    gl->glBufferData(GL_ARRAY_BUFFER, 1, NULL, GL_DYNAMIC_DRAW);
    weft_device *device = weft_gl_open_device(run->backend, weft_device_index(weft_current_device()));
    weft_gl_object *buffer = weft_gl_register_buffer(device, name);
    bool is_direct = succeeds(run, buffer != NULL) && weft_gl_is_direct(buffer);
    if (is_direct) {
        weft_device *earlier = weft_set_thread_device(device);
        weft_scope scope = weft_scope_begin();
        copy_both_ways(run, test, gl, buffer);
        weft_scope_end(scope);
        weft_set_thread_device(earlier);
    }
    weft_gl_object_release(buffer);
    weft_device_close(device);
    return is_direct;
}

void share_with_opengl(trial *run, const check_case *test) {
    enum { MOST_DEVICES = 16 };
    static const int attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
    functions gl;
    void *devices[MOST_DEVICES];
    int count = 0, contexts = 0;
    bool is_checked = false;
    if (!load_egl(&gl) || !gl.eglQueryDevicesEXT(MOST_DEVICES, devices, &count))
        count = 0;
    for (int i = 0; i < count && !is_checked && !run->failed; i++) {
        void *display = gl.eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        bool is_ready = display && gl.eglInitialize(display, NULL, NULL) && gl.eglBindAPI(EGL_OPENGL_API);
        void *context = is_ready ? gl.eglCreateContext(display, NULL, NULL, attributes) : NULL;
        if (!context)
            continue;
        contexts++;
        is_checked = gl.eglMakeCurrent(display, NULL, NULL, context) && check_if_shared(run, test, &gl);
        gl.eglMakeCurrent(display, NULL, NULL, NULL);
        gl.eglDestroyContext(display, context);
    }
    if (!is_checked && !run->failed)
        trial_skip(run, contexts ? "the plugin shares with no OpenGL driver here; WEFT_LOG=info says why"
                                 : "there is no EGL driver with OpenGL 3.2");
}
