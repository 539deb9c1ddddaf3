/* A backend that runs a sequence which it has started only when `sync` comes, which is as late as a plugin may. If the
 * runtime makes any other call meanwhile, it aborts. The CPU plugin does the work. */
#include "tests/check/wrapping.h"

#include <stdlib.h>
#include <string.h>

static const weft_plugin *cpu;
static const weft_memory_extension *cpu_memory;
static const weft_batch_extension *cpu_batch;

/* Only one queue at a time holds a sequence. */
static const weft_sequence *held;
static weft_queue *holder;

static weft_queue *idle(weft_queue *queue) {
    if (queue == holder)
        abort();
    return queue;
}

static void close_queue(weft_queue *queue) { cpu->close(idle(queue)); }

static weft_status allocate(weft_queue *queue, size_t bytes, weft_buffer **buffer) {
    return cpu->alloc(idle(queue), bytes, buffer);
}

static void free_buffer(weft_queue *queue, weft_buffer *buffer) { cpu->free(idle(queue), buffer); }

static weft_status upload(weft_queue *queue, weft_buffer *buffer, size_t offset, const void *data, size_t bytes) {
    return cpu->upload(idle(queue), buffer, offset, data, bytes);
}

static weft_status download(weft_queue *queue, weft_buffer *buffer, size_t offset, void *data, size_t bytes) {
    return cpu->download(idle(queue), buffer, offset, data, bytes);
}

static weft_status run(weft_queue *queue, weft_executable *kernel, const weft_launch *launch) {
    return cpu->run(idle(queue), kernel, launch);
}

static void discard(weft_queue *queue, weft_executable *kernel) { cpu->discard(idle(queue), kernel); }
static weft_status call(weft_queue *queue, const weft_call *work) { return cpu->call(idle(queue), work); }

static void unwrap(weft_queue *queue, weft_buffer *buffer, void **handle, void **native_queue, void **context) {
    cpu_memory->unwrap(idle(queue), buffer, handle, native_queue, context);
}

static weft_status wrap(weft_queue *queue, void *handle, size_t bytes, weft_buffer **buffer) {
    return cpu_memory->wrap(idle(queue), handle, bytes, buffer);
}

static weft_status run_batch(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                             const weft_launch *const *launches) {
    return cpu_batch->run(idle(queue), count, kernels, launches);
}

static weft_status run_sequence(weft_queue *queue, const weft_sequence *sequence) {
    for (const weft_sequence_step *step = sequence->steps; step < sequence->steps + sequence->step_count; step++)
        if (run_batch(queue, step->count, step->executables, step->launches) != WEFT_OK)
            abort();
    return WEFT_OK;
}

static weft_status start_sequence(weft_queue *queue, const weft_sequence *sequence) {
    if (holder)
        return run_sequence(queue, sequence);
    holder = queue;
    held = sequence;
    return WEFT_OK;
}

static weft_status synchronize(weft_queue *queue) {
    if (queue != holder)
        return WEFT_OK;
    holder = NULL;
    return run_sequence(queue, held);
}

static const weft_table_header *extension(const char *name) {
    static const weft_memory_extension memory = {WEFT_TABLE_HEADER(weft_memory_extension), unwrap, wrap};
    static const weft_batch_extension batch = {WEFT_TABLE_HEADER(weft_batch_extension), run_batch};
    static const weft_sequence_extension sequence = {WEFT_TABLE_HEADER(weft_sequence_extension), run_sequence};
    static const weft_background_extension background = {WEFT_TABLE_HEADER(weft_background_extension), start_sequence};
    if (strcmp(name, WEFT_EXTENSION_MEMORY) == 0)
        return &memory.header;
    if (strcmp(name, WEFT_EXTENSION_BATCH) == 0)
        return &batch.header;
    if (strcmp(name, WEFT_EXTENSION_SEQUENCE) == 0)
        return &sequence.header;
    return strcmp(name, WEFT_EXTENSION_BACKGROUND) == 0 ? &background.header : NULL;
}

const weft_plugin *weft_plugin_entry(void) {
    static weft_plugin table;
    if (!(cpu = load_inner(CPU_PLUGIN)))
        return NULL;
    cpu_memory = (const weft_memory_extension *)cpu->extension(WEFT_EXTENSION_MEMORY);
    cpu_batch = (const weft_batch_extension *)cpu->extension(WEFT_EXTENSION_BATCH);
    table = *cpu;
    table.close = close_queue;
    table.alloc = allocate;
    table.free = free_buffer;
    table.upload = upload;
    table.download = download;
    table.run = run;
    table.discard = discard;
    table.sync = synchronize;
    table.call = call;
    table.extension = extension;
    return &table;
}
