/* Prepares and runs programs. A variant of a program is compiled when a launch first needs it. */
#include "kernels/gpu/build.h"
#include "kernels/gpu/emitter.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIANTS = 48 };

/* One block: this, then the signature's words, then the bytes of the variant. */
typedef struct compiled {
    struct compiled *next;
    weft_gpu_function *function;
    const void *variant;
    size_t variant_bytes;
    int buffer_count, word_count;
    bool spills;
    uint8_t buffers[WEFT_GPU_MAX_BUFFERS];
    weft_gpu_word words[];
} compiled;

struct weft_executable {
    weft_outline *outline;
    compiled *variants; /* the latest used first */
};

static weft_status no_memory(const weft_gpu *gpu) {
    return gpu->host->fail(gpu->host, WEFT_ERROR_MEMORY, "out of host memory for a kernel");
}

weft_status weft_gpu_prepare(weft_gpu *gpu, const weft_program *program, weft_executable **kernel) {
    if (!weft_outline_supports(program))
        return WEFT_ERROR_UNSUPPORTED;
    for (uint32_t i = 0; !gpu->has_f64 && i < program->instruction_count; i++)
        if (weft_needs_f64(program->instructions[i].dtype))
            return WEFT_ERROR_UNSUPPORTED;
    *kernel = calloc(1, sizeof **kernel);
    if (*kernel && ((*kernel)->outline = weft_outline_create(program)))
        return WEFT_OK;
    free(*kernel);
    return no_memory(gpu);
}

static void drop_variants(weft_gpu *gpu, compiled **from) {
    while (*from) {
        compiled *dropped = *from;
        *from = dropped->next;
        gpu->driver->unload(gpu->queue, dropped->function);
        free(dropped);
    }
}

void weft_gpu_discard(weft_gpu *gpu, weft_executable *kernel) {
    drop_variants(gpu, &kernel->variants);
    free(kernel->outline);
    free(kernel);
}

static compiled *record(const weft_gpu_layout *layout, const weft_gpu_signature *signature) {
    size_t word_bytes = (size_t)signature->word_count * sizeof(weft_gpu_word);
    size_t variant_bytes = weft_gpu_variant_bytes(&layout->variant, layout->outline);
    compiled *made = malloc(sizeof *made + word_bytes + variant_bytes);
    if (!made)
        return NULL;
    made->variant = memcpy(made->words + signature->word_count, &layout->variant, variant_bytes);
    made->variant_bytes = variant_bytes;
    made->buffer_count = signature->buffer_count;
    made->word_count = signature->word_count;
    made->spills = signature->spills;
    memcpy(made->buffers, signature->buffers, (size_t)signature->buffer_count);
    memcpy(made->words, signature->words, word_bytes);
    return made;
}

static compiled *compile(weft_gpu *gpu, const weft_gpu_layout *layout, weft_status *status) {
    weft_gpu_signature *signature = malloc(sizeof *signature);
    compiled *made = NULL;
    char *text = NULL;
    *status = signature ? weft_gpu_emit(gpu, layout->outline, &layout->variant, signature, &text) : WEFT_ERROR_MEMORY;
    if (*status == WEFT_OK && (made = record(layout, signature)))
        *status = weft_gpu_build(gpu, layout->outline->dtypes, text, &made->function);
    else if (*status != WEFT_ERROR_UNSUPPORTED)
        *status = no_memory(gpu);
    free(signature);
    free(text);
    if (*status == WEFT_OK)
        return made;
    free(made);
    return NULL;
}

static compiled *find_variant(weft_gpu *gpu, weft_executable *kernel, const weft_gpu_layout *layout,
                              weft_status *status) {
    size_t bytes = weft_gpu_variant_bytes(&layout->variant, layout->outline);
    compiled **link = &kernel->variants;
    for (int seen = 0; *link; link = &(*link)->next) {
        if ((*link)->variant_bytes == bytes && memcmp((*link)->variant, &layout->variant, bytes) == 0)
            break;
        if (++seen == MOST_VARIANTS) {
            drop_variants(gpu, link);
            break;
        }
    }
    compiled *found = *link;
    if (found)
        *link = found->next;
    else if (!(found = compile(gpu, layout, status)))
        return NULL;
    found->next = kernel->variants;
    return kernel->variants = found;
}

static weft_status run_phase(weft_gpu *gpu, weft_executable *kernel, const weft_gpu_layout *layout,
                             weft_buffer *totals) {
    int64_t groups = weft_gpu_row_groups(layout) * (layout->variant.phase == WEFT_GPU_PARTIAL ? layout->parts : 1);
    weft_status status = WEFT_ERROR_UNSUPPORTED;
    const compiled *variant = groups <= INT32_MAX ? find_variant(gpu, kernel, layout, &status) : NULL;
    if (!variant)
        return status;
    uint64_t words[WEFT_GPU_MAX_WORDS];
    for (int i = 0; i < variant->word_count; i++)
        words[i] = weft_gpu_word_value(layout, variant->words[i]);

    weft_buffer *others[] = {layout->launch->faults, totals, NULL}, *buffers[WEFT_GPU_MAX_BUFFERS];
    if (variant->spills) {
        weft_buffer **spilled = &others[WEFT_GPU_SPILLED_WORDS - WEFT_GPU_FAULTS];
        size_t bytes = (size_t)variant->word_count * sizeof *words;
        if ((status = gpu->host->scratch(gpu->host, bytes, spilled)) != WEFT_OK ||
            (status = gpu->driver->upload(gpu->queue, *spilled, 0, words, bytes)) != WEFT_OK)
            return status;
    }
    for (int i = 0; i < variant->buffer_count; i++) {
        int buffer = variant->buffers[i];
        buffers[i] =
            buffer < WEFT_GPU_FAULTS ? layout->launch->operands[buffer].buffer : others[buffer - WEFT_GPU_FAULTS];
    }
    weft_gpu_launch launch = {.groups = (uint32_t)groups,
                              .group_size = layout->variant.group_size,
                              .buffer_count = (uint32_t)variant->buffer_count,
                              .word_count = variant->spills ? 1 : (uint32_t)variant->word_count,
                              .buffers = buffers,
                              .words = words};
    return gpu->driver->launch(gpu->queue, variant->function, &launch);
}

weft_status weft_gpu_run(weft_gpu *gpu, weft_executable *kernel, const weft_launch *launch) {
    const weft_outline *outline = kernel->outline;
    if (launch->axis_count > WEFT_OUTLINE_AXES)
        return WEFT_ERROR_UNSUPPORTED;
    weft_gpu_layout layout;
    weft_gpu_lay_out(gpu, outline, launch, &layout);
    if (layout.variant.phase == WEFT_GPU_WHOLE)
        return run_phase(gpu, kernel, &layout, NULL);

    weft_buffer *totals;
    size_t bytes =
        (size_t)(layout.parts * weft_loop_size(launch, 0) * weft_partial_bytes(outline, outline->instruction_count));
    weft_status status = gpu->host->scratch(gpu->host, bytes, &totals);
    if (status != WEFT_OK || (status = run_phase(gpu, kernel, &layout, totals)) != WEFT_OK || layout.variant.finishes)
        return status;
    weft_gpu_lay_out_finish(gpu, &layout);
    return run_phase(gpu, kernel, &layout, totals);
}
