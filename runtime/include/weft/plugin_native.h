/* A plugin's optional tables behind <weft/hardware.h>, <weft/event.h>, <weft/kernel.h> and <weft/opengl.h>. The rules
 * of <weft/plugin.h> hold. A slot marked "any time" may be called from any thread while other calls on its queue are
 * running. */
#ifndef WEFT_PLUGIN_NATIVE_H
#define WEFT_PLUGIN_NATIVE_H

#include <weft/hardware.h>
#include <weft/kernel.h>
#include <weft/plugin.h>

/* Receives one property of a device, and copies what it keeps. */
typedef void weft_property_sink(const char *name, const char *value, void *context);

/* Each slot may be NULL. */
#define WEFT_EXTENSION_HARDWARE "weft.hardware"
typedef struct weft_hardware_extension {
    weft_table_header header;

    /* Passes each property to `sink`. "platform" and "extensions" are those that weft_needs refers to. Any time. */
    weft_status (*properties)(const weft_host *host, int index, weft_property_sink *sink, void *context);

    /* Like `open`, on share `part` of `count` of the hardware behind `whole`. `info` starts as the whole's. */
    weft_status (*open_part)(const weft_host *host, weft_queue *whole, int part, int count, weft_device_info *info,
                             weft_queue **queue);

    /* Like `open`, on a caller's handles. It also finds which device they belong to, and describes that. */
    weft_status (*adopt)(const weft_host *host, const weft_native_device *native, int *index, weft_device_info *info,
                         weft_queue **queue);

    /* Any time. `function` gives NULL, with no error, for a name that the driver lacks. */
    void (*native)(weft_queue *queue, weft_native_device *native);
    void *(*function)(weft_queue *queue, const char *name);
} weft_hardware_extension;

/* A driver's event, and a place in a queue at which work stops until the host opens it, as the plugin defines them. */
typedef struct weft_marker weft_marker;
typedef struct weft_gate weft_gate;

/* For a plugin whose work goes on after its calls return. Without it the runtime waits instead. No slot may be NULL. */
#define WEFT_EXTENSION_ORDER "weft.order"
typedef struct weft_order_extension {
    weft_table_header header;

    /* Whether `queue` can use the buffers and markers of `other`, a queue of the same plugin. Any time. */
    bool (*reaches)(const weft_queue *queue, const weft_queue *other);

    /* A marker after all that is queued, which only if `timed` may go to `elapsed`; or one over a caller's event. */
    weft_status (*record)(weft_queue *queue, bool timed, weft_marker **marker);
    weft_status (*wrap)(weft_queue *queue, void *handle, weft_marker **marker);

    /* Any time, with the queue that made the marker, or `end`. `poll` first waits if `block` is set. */
    weft_status (*poll)(weft_queue *queue, weft_marker *marker, bool block, bool *done);
    weft_status (*elapsed)(weft_queue *queue, weft_marker *start, weft_marker *end, double *seconds);
    void *(*unwrap)(const weft_marker *marker);
    void (*release)(weft_queue *queue, weft_marker *marker);

    /* Makes later work wait for a marker that the queue reaches, or for a new gate. `open_gate` frees it; any time. */
    weft_status (*follow)(weft_queue *queue, weft_marker *marker);
    weft_status (*hold)(weft_queue *queue, weft_gate **gate);
    void (*open_gate)(weft_queue *queue, weft_gate *gate);

    /* Pinned host memory. `unpin` is given what `pin` wrote, once the queue has finished with it. */
    weft_status (*pin)(weft_queue *queue, size_t bytes, void **data, void **token);
    void (*unpin)(weft_queue *queue, void *data, void *token);

    /* Copies that are only queued. `offset` is in the source, in bytes. The queue reaches the source of `copy`. */
    weft_status (*upload)(weft_queue *queue, weft_buffer *target, const void *data, size_t bytes);
    weft_status (*download)(weft_queue *queue, weft_buffer *source, size_t offset, void *data, size_t bytes);
    weft_status (*copy)(weft_queue *queue, weft_buffer *target, weft_buffer *source, size_t offset, size_t bytes);
} weft_order_extension;

/* A caller's kernel, as the plugin defines it. */
typedef struct weft_routine weft_routine;

/* A caller's texture, as the plugin defines it; and what the runtime has checked it to be. */
typedef struct weft_device_texture weft_device_texture;
typedef struct weft_texture_format {
    weft_dtype dtype;
    uint32_t channels;
    uint32_t rank;
    uint32_t normalized;
    uint64_t extents[3]; /* the width, the height, and the depth or 1 */
} weft_texture_format;

/* A plugin has the first three slots, or `parallel_for`, or all four. The runtime has checked the arguments, and has
 * made two of each one with an offset. */
#define WEFT_EXTENSION_KERNELS "weft.kernels"
typedef struct weft_kernels_extension {
    weft_table_header header;

    /* Any time. `options` is not NULL. */
    weft_status (*build)(weft_queue *queue, const weft_kernel_source *source, weft_routine **routine);

    /* Array argument i starts where buffers[i] does, or is empty if that is NULL. Unused axes have an extent of 1. */
    weft_status (*launch)(weft_queue *queue, weft_routine *routine, const weft_geometry *geometry,
                          const weft_argument *arguments, weft_buffer *const *buffers, size_t count);
    void (*discard)(weft_queue *queue, weft_routine *routine);

    void (*parallel_for)(weft_queue *queue, int64_t count, int64_t grain, weft_range_function *function, void *context);

    /* Since 1.1, and each may be NULL. */

    /* As `launch`, for a range with an offset or no group size. It has at least one thread, and unused axes have one.
     */
    weft_status (*launch_range)(weft_queue *queue, weft_routine *routine, const weft_ndrange *range,
                                const weft_argument *arguments, weft_buffer *const *buffers, size_t count);
    weft_status (*sibling)(weft_queue *queue, weft_routine *routine, const char *entry, weft_routine **sibling);
    /* `limits` is zeroed, but for its size. */
    weft_status (*describe)(weft_queue *queue, weft_routine *routine, weft_kernel_limits *limits);
    /* `binary` is from malloc. */
    weft_status (*save)(weft_queue *queue, weft_routine *routine, void **binary, size_t *bytes);
    /* Any time. `binary` is what some version of this plugin saved, is aligned as by malloc, and has a 0 after it. */
    weft_status (*load)(weft_queue *queue, weft_language language, const void *binary, size_t bytes, const char *entry,
                        weft_routine **routine);

    /* A plugin has all four or none. With them, a launch may have textures, whose `value` is a weft_device_texture, and
     * samplers. The copies are queued, and in the buffer the pixels lie in row-major order from `offset` bytes on. */
    weft_status (*create_texture)(weft_queue *queue, const weft_texture_format *format, weft_device_texture **texture);
    weft_status (*write_texture)(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset);
    weft_status (*read_texture)(weft_queue *queue, weft_device_texture *texture, weft_buffer *target);
    void (*discard_texture)(weft_queue *queue, weft_device_texture *texture);
} weft_kernels_extension;

/* The OpenGL context that is current on the calling thread. */
typedef struct weft_gl_context {
    const char *system;   /* "EGL", "GLX" or "WGL" */
    void *context;        /* the EGLContext, GLXContext or HGLRC */
    void *display;        /* the EGLDisplay, the X11 Display or the HDC */
    const char *vendor;   /* its GL_VENDOR */
    void (*finish)(void); /* its glFinish */
} weft_gl_context;

/* A copy between `buffer`, from `offset` on, and the start of an OpenGL buffer. It is never empty, and it fits. */
typedef struct weft_gl_copy {
    bool to_gl;
    weft_buffer *buffer;
    size_t offset, bytes;
} weft_gl_copy;

/* The driver's handle for a buffer that it shares with OpenGL. */
typedef struct weft_gl_resource weft_gl_resource;

/* For a device that can reach OpenGL's memory. Without it the runtime copies through the host. The plugin shares
 * only a staging buffer of the runtime's, between which and the program's buffers and textures OpenGL itself copies.
 * The table must lie in the plugin's own library, and only `open` may be NULL. Each slot is called while the OpenGL
 * context is current, and leaves that context's state as it was. */
#define WEFT_EXTENSION_OPENGL "weft.opengl"
typedef struct weft_opengl_extension {
    weft_table_header header;

    /* Like the plugin's `open`, for a driver that must know the context beforehand. After WEFT_ERROR_UNSUPPORTED, whose
     * message is logged, the runtime opens an ordinary queue. */
    weft_status (*open)(const weft_host *host, int index, const weft_gl_context *context, weft_queue **queue);

    /* Shares the OpenGL buffer `name`, whose storage stays as it is until `detach`. After any failure, whose message is
     * logged, the runtime copies through the host. */
    weft_status (*attach)(weft_queue *queue, const weft_gl_context *context, uint32_t name,
                          weft_gl_resource **resource);

    /* The copy comes after all earlier work of both the queue and the context, and before all later work of either. */
    weft_status (*copy)(weft_queue *queue, const weft_gl_context *context, weft_gl_resource *resource,
                        const weft_gl_copy *copy);

    /* It is not called if the queue is closed while the context is not current. */
    void (*detach)(weft_queue *queue, weft_gl_resource *resource);
} weft_opengl_extension;

#endif
