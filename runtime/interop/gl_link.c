#include "runtime/interop/gl_link.h"

#include "runtime/base/error.h"
#include "runtime/config/log.h"
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_STAGING_BYTES = 4096 };

weft_opengl_extension weft_gl_table_of(const weft_backend *backend) {
    weft_opengl_extension table;
    weft_copy_table(&table, sizeof table, weft_backend_own_extension(backend, WEFT_EXTENSION_OPENGL, sizeof table));
    return table;
}

static void drop_staging(weft_gl_link *link) {
    if (link->resource)
        link->table.detach(link->device->queue, link->resource);
    link->gl.DeleteBuffers(1, &link->staging.name);
    link->resource = NULL;
    link->staging = (weft_gl_storage){0};
}

static weft_status attach_staging(weft_gl_link *link, size_t bytes) {
    if (!link->table.attach)
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "the backend shares no memory with OpenGL");
    link->staging.name = weft_gl_create_buffer(&link->gl, bytes, NULL);
    if (weft_gl_inspect_buffer(&link->gl, link->staging.name, &link->staging) != WEFT_OK)
        return weft_fail(WEFT_ERROR_MEMORY, "OpenGL has no room for a buffer of %zu bytes", bytes);
    return link->table.attach(link->device->queue, &link->gl.for_plugins, link->staging.name, &link->resource);
}

/* A refusal is no failure, since the copies can go through the host. */
static void replace_staging(weft_gl_link *link, size_t bytes) {
    weft_saved_error callers;
    weft_error_save(&callers);
    drop_staging(link);
    if (attach_staging(link, bytes) != WEFT_OK) {
        snprintf(link->refusal, sizeof link->refusal, "%s", weft_last_cause());
        weft_note(WEFT_LOG_INFO, "%s: OpenGL's objects are copied through the host: %s", link->device->backend->name,
                  link->refusal);
        link->resource = NULL;
        drop_staging(link);
    }
    weft_error_restore(&callers);
}

bool weft_gl_link_reserve(weft_gl_link *link, size_t bytes, size_t most) {
    /* Sharing a new buffer is slow, so copies that keep growing get room to spare. */
    if (link->resource && bytes > link->staging.bytes)
        replace_staging(link, bytes < most / 2 ? 2 * bytes : most);
    return link->resource != NULL;
}

/* A driver may crash when it is asked about a context that has gone, and only a current one is known to exist. */
static void end_link(weft_gl_link *link) {
    if (weft_gl_is_current(&link->gl)) {
        drop_staging(link);
        weft_gl_unmark(&link->gl);
    }
    weft_gl_link **place = &link->device->gl_links;
    while (*place != link)
        place = &(*place)->next;
    *place = link->next;
    free(link);
}

static void end_links(weft_device *device) {
    while (device->gl_links)
        end_link(device->gl_links);
}

weft_gl_link *weft_gl_link_acquire(weft_device *device, const weft_gl *gl) {
    weft_gl_link *link = device->gl_links;
    while (link && !weft_gl_is_current(&link->gl))
        link = link->next;
    if (!link) {
        if (!(link = weft_allocate(sizeof *link)))
            return NULL;
        *link = (weft_gl_link){
            .next = device->gl_links, .device = device, .table = weft_gl_table_of(device->backend), .gl = *gl};
        device->gl_links = link;
        device->end_gl_links = end_links;
        weft_gl_mark(&link->gl);
    }
    if (!link->resource)
        replace_staging(link, FIRST_STAGING_BYTES);
    link->users++;
    return link;
}

void weft_gl_link_release(weft_gl_link *link) {
    if (--link->users == 0 && weft_gl_is_current(&link->gl))
        end_link(link);
}
