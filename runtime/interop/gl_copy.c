/* Copies between arrays and registered OpenGL objects: by the plugin where it shares them, else through the host. */
#include "runtime/api/checks.h"
#include "runtime/api/operation.h"
#include "runtime/api/transfer.h"
#include "runtime/device/dispatch.h"
#include "runtime/device/fallback.h"
#include "runtime/device/timing.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/handle.h"
#include "runtime/graph/primitives.h"
#include "runtime/interop/gl_object.h"
#include <stdlib.h>
#include <string.h>

static const char *work_of(bool to_gl) { return to_gl ? "a copy to OpenGL" : "a copy from OpenGL"; }

/* A copy between the elements of an array and an object whose storage has just been inspected. */
typedef struct job {
    weft_gl_link *link;
    weft_gl_storage storage;
    size_t offset; /* in the object */
    weft_gl_copy copy;
} job;

static bool begin_job(job *work, const weft_gl_object *object, bool is_texture, size_t offset) {
    *work = (job){.link = object ? object->link : NULL, .offset = offset};
    return weft_gl_inspect_object(object, is_texture, &work->storage) == WEFT_OK && work->link;
}

/* OpenGL's part of a copy: with the staging buffer, or else with `data` on the host. */
static void transfer(const job *work, void *data) {
    weft_gl_transfer wanted = {work->copy.to_gl, work->offset, work->copy.bytes, data ? 0 : work->link->staging.name,
                               data};
    (work->storage.format.rank ? weft_gl_copy_pixels : weft_gl_copy_bytes)(&work->link->gl, &work->storage, &wanted);
}

static weft_status copy_on_device(const job *work) {
    const weft_gl_link *link = work->link;
    if (!work->copy.to_gl)
        transfer(work, NULL);
    weft_status status = link->table.copy(link->device->queue, &link->gl.for_plugins, link->resource, &work->copy);
    if (status == WEFT_OK && work->copy.to_gl)
        transfer(work, NULL);
    return status;
}

static weft_status copy_through_host(const job *work) {
    weft_device *device = work->link->device;
    const weft_gl_copy *copy = &work->copy;
    if (weft_check_fallback(device, work_of(copy->to_gl)) != WEFT_OK)
        return weft_fail(WEFT_ERROR_FALLBACK, "%s: %s", weft_last_cause(), work->link->refusal);
    void *data = weft_allocate(copy->bytes);
    if (!data)
        return weft_failed();
    weft_status status =
        copy->to_gl ? weft_device_read(device, copy->buffer, copy->offset, data, copy->bytes) : WEFT_OK;
    if (status == WEFT_OK)
        transfer(work, data);
    if (!copy->to_gl)
        status = weft_dispatch_upload(device, copy->buffer, data, copy->bytes);
    free(data);
    if (status == WEFT_OK) {
        weft_note_fallback(device, work_of(copy->to_gl));
        device->stats.launches++;
    }
    return status;
}

/* `own` is the array's memory, if that is the host's. Needs the device's lock. */
static weft_status copy_locked(const job *work, char *own) {
    weft_gl_link *link = work->link;
    weft_device *device = link->device;
    /* OpenGL does not order a shader's stores before a copy by itself. */
    if (link->gl.MemoryBarrier)
        link->gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    bool is_direct = weft_gl_link_reserve(link, work->copy.bytes, work->storage.bytes);
    weft_timing timing = weft_begin_timing(device);
    weft_status status = WEFT_OK;
    if (own && !is_direct)
        transfer(work, own + work->copy.offset);
    else
        status = (is_direct ? copy_on_device : copy_through_host)(work);
    if (status == WEFT_OK)
        status = weft_gl_check_reset(&link->gl);
    if (status == WEFT_OK && !is_direct)
        device->stats.gl_host_bytes += work->copy.bytes;
    if (status == WEFT_OK && timing.start)
        weft_end_timing(device, &timing, "transfer", work_of(work->copy.to_gl), work->copy.bytes);
    return status;
}

/* `stored` holds the elements from the copy's offset on, and is not empty. */
static weft_status run_copy(job *work, const weft_array *stored) {
    weft_device *device = work->link->device;
    work->copy.buffer = stored->node->storage->buffer;
    char *own = weft_has_host_memory(device) ? weft_host_address(stored) : NULL;
    if ((weft_has_host_memory(device) && !own) || weft_device_enter(device) != WEFT_OK)
        return weft_failed();
    /* A plugin might wait for ever for a context that has been reset. */
    weft_status status = weft_gl_check_reset(&work->link->gl);
    if (status == WEFT_OK)
        status = copy_locked(work, own);
    weft_device_leave(device);
    return status;
}

static weft_status check_range(const job *work) {
    size_t offset = work->offset, bytes = work->copy.bytes, room = work->storage.bytes;
    return offset <= room && bytes <= room - offset
               ? WEFT_OK
               : weft_fail(WEFT_ERROR_SHAPE, "%zu bytes at offset %zu do not fit in the %zu of OpenGL buffer %u", bytes,
                           offset, room, work->storage.name);
}

/* A bad index in the array is an error now, since OpenGL cannot carry one to a later read. */
static weft_status write_array(job *work, const weft_array *array) {
    weft_device *device = work->link->device;
    if (!(array = weft_strong(array, device)))
        return weft_failed();
    if (array->node->device != device)
        return weft_fail_mixed(device, array->node->device), weft_failed();
    work->copy = (weft_gl_copy){.to_gl = true, .bytes = weft_node_bytes(array->node)};
    if (check_range(work) != WEFT_OK)
        return weft_failed();
    if (work->copy.bytes == 0)
        return WEFT_OK;
    const weft_array *stored = weft_sound_elements(array, &work->copy.offset);
    return stored ? run_copy(work, stored) : weft_failed();
}

static weft_array *read_array(job *work, weft_dtype dtype, weft_dims shape) {
    weft_device *device = work->link->device;
    if (!weft_check_dtype(device, dtype) || !weft_check_shape(shape))
        return NULL;
    work->copy = (weft_gl_copy){.bytes = (size_t)weft_shape_size(shape) * weft_dtype_size(dtype)};
    if (check_range(work) != WEFT_OK)
        return NULL;
    weft_array *array = weft_handle(weft_node_allocate(device, dtype, shape));
    if (!array || work->copy.bytes == 0)
        return array;
    array->node->storage->foreign = dtype == WEFT_BOOL;
    return run_copy(work, array) == WEFT_OK ? array : NULL;
}

weft_status weft_gl_write_buffer(weft_gl_object *buffer, const weft_array *array, size_t offset) {
    weft_operation operation = weft_begin("gl_write_buffer");
    job work;
    return weft_end_status(operation, array && begin_job(&work, buffer, false, offset) ? write_array(&work, array)
                                                                                       : weft_failed());
}

weft_array *weft_gl_read_buffer(const weft_gl_object *buffer, size_t offset, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("gl_read_buffer");
    job work;
    return weft_end(operation, begin_job(&work, buffer, false, offset) ? read_array(&work, dtype, shape) : NULL);
}

/* The shape of a texture's pixels. `extents` gets all three, even if one channel needs no axis. */
static weft_dims shape_of(const weft_texture_format *format, int64_t extents[3]) {
    extents[0] = (int64_t)format->extents[1];
    extents[1] = (int64_t)format->extents[0];
    extents[2] = format->channels;
    return (weft_dims){format->channels == 1 ? 2 : 3, extents};
}

static weft_status write_texture(const weft_gl_object *texture, const weft_array *pixels) {
    job work;
    if (!pixels || !begin_job(&work, texture, true, 0))
        return weft_failed();
    const weft_gl_storage *storage = &work.storage;
    int64_t extents[3];
    weft_dims wanted = shape_of(&storage->format, extents), given = weft_shape(pixels);
    if (given.count < wanted.count || given.count > 3 ||
        memcmp(given.values, extents, (size_t)given.count * sizeof *extents) != 0)
        return weft_fail(WEFT_ERROR_SHAPE, "the pixels have the shape %s, and OpenGL texture %u has %s",
                         weft_dims_text(given).text, storage->name, weft_dims_text(wanted).text);
    if (weft_dtype_of(pixels) != storage->format.dtype)
        return weft_fail(WEFT_ERROR_TYPE, "the pixels are %s, and OpenGL texture %u holds %s",
                         weft_dtype_name(weft_dtype_of(pixels)), storage->name, weft_dtype_name(storage->format.dtype));
    return write_array(&work, pixels);
}

weft_status weft_gl_write_texture(weft_gl_object *texture, const weft_array *pixels) {
    weft_operation operation = weft_begin("gl_write_texture");
    return weft_end_status(operation, write_texture(texture, pixels));
}

weft_array *weft_gl_read_texture(const weft_gl_object *texture) {
    weft_operation operation = weft_begin("gl_read_texture");
    int64_t extents[3];
    job work;
    const weft_texture_format *format = begin_job(&work, texture, true, 0) ? &work.storage.format : NULL;
    return weft_end(operation, format ? read_array(&work, format->dtype, shape_of(format, extents)) : NULL);
}
