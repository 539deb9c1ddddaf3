/* An OpenGL context with no window and no display, through EGL. A program with a window has its toolkit make one. */
#ifndef WEFT_EXAMPLES_HEADLESS_GL_H
#define WEFT_EXAMPLES_HEADLESS_GL_H

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdbool.h>
#include <stddef.h>

static inline EGLContext create_gl_context(EGLDisplay display, EGLint major, EGLint minor, EGLint on_reset) {
    EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                           major,
                           EGL_CONTEXT_MINOR_VERSION,
                           minor,
                           EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                           on_reset,
                           EGL_NONE};
    return eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
}

/* Makes a new context current: of OpenGL 4.5 with reset notification if the driver has both, and otherwise of 3.3. The
 * first kind gives errors after the driver has reset it, where the second would go on with wrong pixels. */
static inline bool start_gl_on(EGLDisplay display) {
    if (!display || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = create_gl_context(display, 4, 5, EGL_LOSE_CONTEXT_ON_RESET);
    if (!context)
        context = create_gl_context(display, 3, 3, EGL_NO_RESET_NOTIFICATION);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

/* Tries each device that EGL lists, which is how NVIDIA's driver is reached, and then Mesa's surfaceless platform. */
static inline bool start_headless_gl(void) {
    enum { MOST_DEVICES = 16 };
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC list_devices = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (list_devices)
        list_devices(MOST_DEVICES, devices, &count);
    for (int i = 0; i < count; i++)
        if (start_gl_on(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL)))
            return true;
    return start_gl_on(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL));
}

#endif
