/* What a device keeps for one OpenGL context: above all a staging buffer, which is all that its plugin shares.
 *
 * The program's own objects are never shared. It can give them new storage at any time, which nothing would reveal and
 * which would leave a driver's handle dangling. Every function here needs the device's lock. */
#ifndef WEFT_INTEROP_GL_LINK_H
#define WEFT_INTEROP_GL_LINK_H

#include "runtime/device/device.h"
#include "runtime/interop/gl_storage.h"

typedef struct weft_gl_link {
    struct weft_gl_link *next;
    weft_device *device;
    weft_opengl_extension table;
    weft_gl gl;
    long users;
    weft_gl_storage staging;
    weft_gl_resource *resource; /* NULL if copies go through the host */
    char refusal[256];          /* and then why they do */
} weft_gl_link;

weft_opengl_extension weft_gl_table_of(const weft_backend *backend);

/* Adds a user to the link for the context that `gl` describes, which is current. NULL on failure. */
weft_gl_link *weft_gl_link_acquire(weft_device *device, const weft_gl *gl);

/* The last user ends the link if its context is current. Otherwise it stays for the next user, or the device's end. */
void weft_gl_link_release(weft_gl_link *link);

/* Makes room for a direct copy of `bytes`, of an object that has `most`. False if it must go through the host. */
bool weft_gl_link_reserve(weft_gl_link *link, size_t bytes, size_t most);

#endif
