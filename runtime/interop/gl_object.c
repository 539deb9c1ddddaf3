/* Opening a queue for an OpenGL context, and registering that context's objects. */
#include "runtime/interop/gl_object.h"

#include "runtime/api/operation.h"
#include "runtime/config/log.h"
#include <stdlib.h>

static weft_status open_queue(weft_device *device, const void *context) {
    weft_opengl_extension table = weft_gl_table_of(device->backend);
    if (table.open) {
        weft_status status = table.open(&device->host.table, device->index, context, &device->queue);
        if (status != WEFT_ERROR_UNSUPPORTED)
            return status;
        weft_note(WEFT_LOG_INFO, "%s: the queue does not share with OpenGL: %s", device->backend->name,
                  weft_last_cause());
    }
    return device->plugin.open(&device->host.table, device->index, &device->queue);
}

typedef struct opening {
    weft_gl gl;
    weft_device *device;
} opening;

static weft_status accept_device(const weft_selection *selection, void *context) {
    opening *wanted = context;
    if (!(wanted->device = weft_device_create_by(selection, open_queue, &wanted->gl.for_plugins)))
        return weft_failed();
    weft_device_enlist(wanted->device);
    return WEFT_OK;
}

weft_device *weft_gl_open_device(const char *backend, int index) {
    weft_operation operation = weft_begin("gl_open_device");
    opening wanted = {.device = NULL};
    if (weft_gl_load(&wanted.gl) == WEFT_OK)
        weft_select(backend, index, accept_device, &wanted);
    weft_end_status(operation, WEFT_OK);
    return wanted.device;
}

static weft_status inspect(const weft_gl *gl, uint32_t name, bool is_texture, weft_gl_storage *storage) {
    return (is_texture ? weft_gl_inspect_texture : weft_gl_inspect_buffer)(gl, name, storage);
}

static const char *kind_name(bool is_texture) { return is_texture ? "texture" : "buffer"; }

static weft_gl_object *register_object(weft_device *device, uint32_t name, bool is_texture) {
    weft_gl gl;
    if (!device || weft_gl_load(&gl) != WEFT_OK || inspect(&gl, name, is_texture, &(weft_gl_storage){0}) != WEFT_OK)
        return weft_failed(), NULL;
    weft_gl_object *object = weft_allocate(sizeof *object);
    if (object && weft_device_enter(device) == WEFT_OK) {
        *object = (weft_gl_object){weft_gl_link_acquire(device, &gl), name, is_texture};
        weft_device_leave(device);
    }
    if (!object || !object->link) {
        free(object);
        return NULL;
    }
    weft_device_retain(device);
    return object;
}

weft_gl_object *weft_gl_register_buffer(weft_device *device, uint32_t name) {
    weft_operation operation = weft_begin("gl_register_buffer");
    weft_gl_object *object = register_object(device, name, false);
    weft_end_status(operation, WEFT_OK);
    return object;
}

weft_gl_object *weft_gl_register_texture(weft_device *device, uint32_t name) {
    weft_operation operation = weft_begin("gl_register_texture");
    weft_gl_object *object = register_object(device, name, true);
    weft_end_status(operation, WEFT_OK);
    return object;
}

bool weft_gl_is_direct(const weft_gl_object *object) { return object && object->link->resource; }

weft_status weft_gl_inspect_object(const weft_gl_object *object, bool is_texture, weft_gl_storage *storage) {
    if (!object)
        return weft_failed();
    if (is_texture != object->is_texture)
        return weft_fail(WEFT_ERROR_ARGUMENT, "the object is a %s, not a %s", kind_name(!is_texture),
                         kind_name(is_texture));
    if (!weft_gl_is_current(&object->link->gl))
        return weft_fail(WEFT_ERROR_ARGUMENT,
                         "the OpenGL context of %s %u is not current on this thread, or its driver has reset it",
                         kind_name(is_texture), object->name);
    return inspect(&object->link->gl, object->name, is_texture, storage);
}

void weft_gl_object_release(weft_gl_object *object) {
    if (!object)
        return;
    weft_device *device = object->link->device;
    if (weft_device_enter_to_release(device)) {
        weft_gl_link_release(object->link);
        weft_device_leave(device);
    }
    weft_device_close(device);
    free(object);
}
