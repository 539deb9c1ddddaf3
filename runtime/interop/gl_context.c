#include "runtime/interop/gl_context.h"

#include "runtime/base/error.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_VERSION = 32 };

/* The text starts with the version, as in "4.6.0 NVIDIA". That of OpenGL ES starts with a word, and so gives 0. */
static int version_in(const char *text) {
    char *rest;
    long major = strtol(text, &rest, 10);
    return *rest == '.' ? (int)(10 * major + strtol(rest + 1, NULL, 10)) : 0;
}

static weft_status load_functions(weft_gl *gl) {
#define ENTRY(version, result, name, parameters) {version, offsetof(weft_gl, name), "gl" #name},
    static const struct {
        uint16_t version, place;
        char name[28];
    } functions[] = {WEFT_GL_FUNCTIONS(ENTRY)};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void **pointer = (void **)((char *)gl + functions[i].place);
        if (functions[i].version <= gl->version && !(*pointer = weft_gl_function(&gl->current, functions[i].name)))
            return weft_fail(WEFT_ERROR_UNSUPPORTED, "the OpenGL driver has no %s", functions[i].name);
    }
    return WEFT_OK;
}

weft_status weft_gl_load(weft_gl *gl) {
    *gl = (weft_gl){0};
    if (!weft_find_current_gl(&gl->current))
        return weft_fail(WEFT_ERROR_ARGUMENT, "no OpenGL context is current on this thread");
    const char *(*get_string)(uint32_t what);
    *(void **)&get_string = weft_gl_function(&gl->current, "glGetString");
    const char *version = get_string ? get_string(GL_VERSION) : NULL;
    if (!version || (gl->version = version_in(version)) < LEAST_VERSION)
        return weft_fail(WEFT_ERROR_UNSUPPORTED, "it needs desktop OpenGL 3.2 or later, and the context has %s",
                         version ? version : "no version");
    if (load_functions(gl) != WEFT_OK)
        return weft_failed();
    if (weft_gl_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT)
        *(void **)&gl->PixelTransferf = weft_gl_function(&gl->current, "glPixelTransferf");
    const char *vendor = get_string(GL_VENDOR);
    gl->for_plugins = (weft_gl_context){gl->current.system, gl->current.context, gl->current.display,
                                        vendor ? vendor : "", gl->Finish};
    return WEFT_OK;
}

typedef struct mark_text {
    char text[40];
} mark_text;

static mark_text text_of_mark(const weft_gl *gl) {
    mark_text own;
    snprintf(own.text, sizeof own.text, "// Weft %p", (const void *)gl);
    return own;
}

/* A shader's source can be read back with no wait for the GPU, and with nothing bound. */
void weft_gl_mark(weft_gl *gl) {
    mark_text own = text_of_mark(gl);
    gl->mark = gl->CreateShader(GL_VERTEX_SHADER);
    gl->ShaderSource(gl->mark, 1, (const char *[]){own.text}, NULL);
}

bool weft_gl_is_current(const weft_gl *gl) {
    mark_text own = text_of_mark(gl), found = {""};
    if (gl->current.get_context() == gl->current.context && gl->IsShader(gl->mark))
        gl->GetShaderSource(gl->mark, sizeof found.text, NULL, found.text);
    return strcmp(own.text, found.text) == 0;
}

void weft_gl_unmark(const weft_gl *gl) { gl->DeleteShader(gl->mark); }

/* A driver need report a reset only once, so the context gets a mark that outlasts all objects and queues. A context
 * that ignores every command takes no mark, but then it has no objects to copy either. */
typedef struct reset_context {
    weft_gl gl;
    struct reset_context *next;
} reset_context;

static reset_context *_Atomic reset_contexts;
static const void *_Atomic unmarked_context; /* for which memory was short */

static void remember_reset(const weft_gl *gl) {
    reset_context *context = weft_allocate(sizeof *context);
    if (!context) {
        unmarked_context = gl->current.context;
        return;
    }
    *context = (reset_context){*gl, reset_contexts};
    weft_gl_mark(&context->gl);
    while (!atomic_compare_exchange_weak(&reset_contexts, &context->next, context))
        continue;
}

weft_status weft_gl_check_reset(const weft_gl *gl) {
    const reset_context *known = reset_contexts;
    while (known && !weft_gl_is_current(&known->gl))
        known = known->next;
    if (!known && unmarked_context != gl->current.context) {
        if (!gl->GetGraphicsResetStatus || gl->GetGraphicsResetStatus() == 0)
            return WEFT_OK;
        remember_reset(gl);
    }
    return weft_fail(WEFT_ERROR_DEVICE, "the driver has reset the OpenGL context");
}
