#include "kernels/gpu/build.h"

#include "kernels/gpu/batch.h"
#include "kernels/gpu/jobs.h"
#include "kernels/gpu/loop.h"
#include "kernels/tables.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char weft_source_common[], weft_source_half[], weft_source_bool[], weft_source_integer[],
    weft_source_real[], weft_source_complex[], weft_source_ordered[], weft_source_fold[];

struct weft_gpu_template {
    struct weft_gpu_template *next;
    const char *template_text;
    weft_dtype dtype;
    weft_gpu_function *function;
    char defines[];
};

static weft_status no_memory(const weft_gpu *gpu) {
    return gpu->host->fail(gpu->host, WEFT_ERROR_MEMORY, "out of host memory while building a kernel");
}

void weft_gpu_write_comment(FILE *out, const char *text) {
    fputs("// ", out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, "%02x", *c);
    fputc('\n', out);
}

void weft_gpu_write_prelude(FILE *out, const weft_gpu *gpu) {
    fprintf(out, "#define HAS_F64 %d\n%s%s", gpu->has_f64, gpu->driver->prelude, weft_source_common);
}

weft_status weft_gpu_obtain(weft_gpu *gpu, const weft_gpu_source *source, bool cached, weft_gpu_function **function) {
    weft_status status = WEFT_OK;
    size_t bytes = 0;
    void *binary = cached ? gpu->host->cache_load(gpu->host, source->text, &bytes) : NULL;
    *function = binary ? gpu->driver->load(gpu->queue, source, binary, bytes) : NULL;
    if (!*function) {
        free(binary);
        binary = NULL;
        bytes = 0;
        weft_gpu_source request = *source;
        request.will_be_stored = cached && (gpu->host->header.size <= offsetof(weft_host, cache_is_writable) ||
                                            gpu->host->cache_is_writable());
        status = gpu->driver->build(gpu->queue, &request, function, &binary, &bytes);
        /* A store that keeps nothing still counts the compile. */
        if (status == WEFT_OK && cached && (binary || !request.will_be_stored))
            gpu->host->cache_store(gpu->host, source->text, binary, bytes);
    }
    free(binary);
    return status;
}

static void write_templates(FILE *out, weft_dtype dtype) {
    fprintf(out, "#define T %s\n", weft_scalar_type_name(dtype));
    if (weft_is_half(dtype)) {
        fputs(weft_source_half, out);
    } else if (weft_is_complex(dtype)) {
        fprintf(out, "%s%s", weft_source_complex, weft_source_fold);
    } else {
        const char *own = dtype == WEFT_BOOL       ? weft_source_bool
                          : weft_is_integer(dtype) ? weft_source_integer
                                                   : weft_source_real;
        fprintf(out, "%s%s%s", own, weft_source_ordered, weft_source_fold);
    }
    fputs("#undef T\n", out);
}

/* The source starts with the device's identity, so that it is its own cache key. */
static char *assemble(const weft_gpu *gpu, uint32_t dtypes, const char *body) {
    weft_stream source;
    FILE *out = weft_stream_open(&source);
    if (!out)
        return NULL;
    weft_gpu_write_comment(out, gpu->identity);
    weft_gpu_write_prelude(out, gpu);
    dtypes |= (dtypes >> WEFT_C64 & 1U) << WEFT_F32 | (dtypes >> WEFT_C128 & 1U) << WEFT_F64;
    for (int dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++)
        if (dtypes >> dtype & 1)
            write_templates(out, (weft_dtype)dtype);
    fputs(body, out);
    return weft_stream_close(&source);
}

weft_status weft_gpu_build(weft_gpu *gpu, uint32_t dtypes, const char *body, weft_gpu_function **function) {
    char *text = assemble(gpu, dtypes, body);
    if (!text)
        return no_memory(gpu);
    weft_gpu_source source = {.text = text, .entry = "weft_main", .exact = true};
    if (gpu->is_looking_ahead) {
        weft_gpu_start_job(gpu, &source);
        return WEFT_ERROR_UNSUPPORTED;
    }
    gpu->host->log(gpu->host, WEFT_LOG_TRACE, "building\n%s", body);
    *function = weft_gpu_finish_job(gpu, &source);
    weft_status status = *function ? WEFT_OK : weft_gpu_obtain(gpu, &source, true, function);
    free(text);
    return status;
}

weft_status weft_gpu_template(weft_gpu *gpu, const char *template_text, weft_dtype dtype, const char *defines,
                              weft_gpu_function **function) {
    for (const struct weft_gpu_template *known = gpu->templates; known; known = known->next)
        if (known->template_text == template_text && known->dtype == dtype && strcmp(known->defines, defines) == 0) {
            *function = known->function;
            return WEFT_OK;
        }
    size_t defines_bytes = strlen(defines) + 1;
    struct weft_gpu_template *built = malloc(sizeof *built + defines_bytes);
    char *body = NULL;
    if (!built || asprintf(&body, "#define T %s\n%s\n%s", weft_scalar_type_name(dtype), defines, template_text) < 0) {
        free(built);
        return no_memory(gpu);
    }
    weft_status status = weft_gpu_build(gpu, 1U << dtype, body, function);
    free(body);
    if (status != WEFT_OK) {
        free(built);
        return status;
    }
    *built = (struct weft_gpu_template){gpu->templates, template_text, dtype, *function};
    memcpy(built->defines, defines, defines_bytes);
    gpu->templates = built;
    return WEFT_OK;
}

void weft_gpu_close(weft_gpu *gpu) {
    weft_gpu_close_batches(gpu);
    weft_gpu_close_loops(gpu);
    while (gpu->templates) {
        struct weft_gpu_template *built = gpu->templates;
        gpu->templates = built->next;
        gpu->driver->unload(gpu->queue, built->function);
        free(built);
    }
}
