/* A backend that passes everything to INNER_PLUGIN, settings included, but for the one fault in an extension that its
 * `fault` setting plants. It adds weft.lookahead and weft.replay of its own. No fault reaches outside a buffer. */
#include "tests/check/wrapping.h"

#include <signal.h>
#include <string.h>
#include <weft/plugin_native.h>

static const weft_plugin *inner;
static const char *fault;

/* The inner plugin's tables, and the copies that this one offers. */
#define TABLES(X) \
    X(memory, MEMORY) \
    X(libraries, LIBRARIES) \
    X(device_check, DEVICE_CHECK) X(hardware, HARDWARE) X(order, ORDER) X(kernels, KERNELS) X(opengl, OPENGL)
#define DECLARE(name, NAME) static weft_##name##_extension inner_##name, own_##name;
TABLES(DECLARE)

static bool planted(const char *name) { return fault && strcmp(fault, name) == 0; }

static weft_status describe(const weft_host *host, int index, weft_device_info *info) {
    fault = host->setting(host, "fault");
    return inner->describe(host, index, info);
}

/* The CPU plugin's buffers have room beyond their ends. */
static void unwrap(weft_queue *queue, weft_buffer *buffer, void **handle, void **native_queue, void **context) {
    inner_memory.unwrap(queue, buffer, handle, native_queue, context);
    if (planted("wrong_pointer"))
        *handle = (char *)*handle + sizeof(float);
    if (planted("wrong_handle"))
        *handle = NULL;
    if (planted("wrong_queue"))
        *native_queue = NULL;
}

static weft_status wrap(weft_queue *queue, void *handle, size_t bytes, weft_buffer **buffer) {
    if (!planted("borrows_a_copy"))
        return inner_memory.wrap(queue, handle, bytes, buffer);
    weft_status status = inner->alloc(queue, bytes, buffer);
    return status == WEFT_OK ? inner->upload(queue, *buffer, 0, handle, bytes) : status;
}

static bool probe(const weft_host *host, int index, weft_library_info *info) {
    if (!planted("endless_libraries"))
        return inner_libraries.probe(host, index, info);
    info->name[0] = 'A';
    return true;
}

static weft_status check(const weft_host *host, int index, bool try_kernel) {
    return planted("false_alarm") && try_kernel ? host->fail(host, WEFT_ERROR_NO_DEVICE, "a false alarm")
                                                : inner_device_check.check(host, index, try_kernel);
}

static weft_status properties(const weft_host *host, int index, weft_property_sink *sink, void *context) {
    if (planted("spaced_property"))
        sink("clock rate", "1", context);
    return inner_hardware.properties ? inner_hardware.properties(host, index, sink, context) : WEFT_OK;
}

static weft_status open_part(const weft_host *host, weft_queue *whole, int part, int count, weft_device_info *info,
                             weft_queue **queue) {
    return inner_hardware.open_part(host, whole, part, planted("undivided") ? 1 : count, info, queue);
}

static weft_status adopt(const weft_host *host, const weft_native_device *native, int *index, weft_device_info *info,
                         weft_queue **queue) {
    weft_native_device passed = *native;
    if (planted("adopts_only_the_context"))
        passed.queue = NULL;
    return inner_hardware.adopt(host, &passed, index, info, queue);
}

static weft_status hold(weft_queue *queue, weft_gate **gate) {
    weft_status status = inner_order.hold(queue, gate);
    if (status == WEFT_OK && planted("open_gate")) {
        inner_order.open_gate(queue, *gate);
        *gate = NULL;
    }
    return status;
}

/* With an open gate it waits, so that the outcome does not depend on the driver's speed. */
static weft_status poll_marker(weft_queue *queue, weft_marker *marker, bool block, bool *done) {
    return inner_order.poll(queue, marker, block || planted("open_gate"), done);
}

static weft_status elapsed(weft_queue *queue, weft_marker *start, weft_marker *end, double *seconds) {
    weft_status status = inner_order.elapsed(queue, start, end, seconds);
    if (planted("negative_time"))
        *seconds = -1;
    return status;
}

static weft_status download(weft_queue *queue, weft_buffer *source, size_t offset, void *data, size_t bytes) {
    return inner_order.download(queue, source, planted("download_offset") ? 0 : offset, data, bytes);
}

static weft_status copy(weft_queue *queue, weft_buffer *target, weft_buffer *source, size_t offset, size_t bytes) {
    return inner_order.copy(queue, target, source, planted("copy_offset") ? 0 : offset, bytes);
}

static weft_status launch(weft_queue *queue, weft_routine *routine, const weft_geometry *geometry,
                          const weft_argument *arguments, weft_buffer *const *buffers, size_t count) {
    weft_geometry passed = *geometry;
    if (planted("one_axis"))
        passed.groups[1] = 1;
    return inner_kernels.launch(queue, routine, &passed, arguments, buffers, count);
}

static weft_status launch_range(weft_queue *queue, weft_routine *routine, const weft_ndrange *range,
                                const weft_argument *arguments, weft_buffer *const *buffers, size_t count) {
    weft_ndrange passed = *range;
    if (planted("late_offset")) {
        passed.offset[0]++;
        passed.threads[0]--;
    }
    return inner_kernels.launch_range(queue, routine, &passed, arguments, buffers, count);
}

static weft_status write_texture(weft_queue *queue, weft_device_texture *texture, weft_buffer *source, size_t offset) {
    return inner_kernels.write_texture(queue, texture, source, planted("texture_offset") ? 0 : offset);
}

static void parallel_for(weft_queue *queue, int64_t count, int64_t grain, weft_range_function *function,
                         void *context) {
    inner_kernels.parallel_for(queue, count, grain, function, context);
    if (planted("range_twice"))
        function(count - 1, count, context);
}

/* A plugin that took the tokens of a look-ahead for buffers would crash. This signal leaves no core file. */
static void expect_programs(weft_queue *queue, uint32_t count, weft_executable *const *kernels,
                            const weft_launch *const *launches) {
    (void)queue, (void)count, (void)kernels, (void)launches;
    if (planted("expected_program"))
        raise(SIGKILL);
}

static void expect_call(weft_queue *queue, const weft_call *call) {
    (void)queue, (void)call;
    if (planted("expected_call"))
        raise(SIGKILL);
}

static void end_lookahead(weft_queue *queue) { (void)queue; }

static bool is_replaying;

static void begin_replay(weft_queue *queue) {
    (void)queue;
    is_replaying = true;
}

static weft_status end_replay(weft_queue *queue) {
    (void)queue;
    is_replaying = false;
    return WEFT_OK;
}

static weft_status run(weft_queue *queue, weft_executable *kernel, const weft_launch *work) {
    return is_replaying && planted("held_for_good") ? WEFT_OK : inner->run(queue, kernel, work);
}

static weft_status copy_with_gl(weft_queue *queue, const weft_gl_context *context, weft_gl_resource *resource,
                                const weft_gl_copy *wanted) {
    weft_gl_copy changed = *wanted;
    changed.offset = planted("gl_offset") ? 0 : wanted->offset;
    changed.to_gl |= planted("gl_one_way");
    return inner_opengl.copy(queue, context, resource, &changed);
}

static const weft_table_header *extension(const char *wanted) {
    static const weft_lookahead_extension lookahead = {WEFT_TABLE_HEADER(weft_lookahead_extension), expect_programs,
                                                       expect_call, end_lookahead};
    static const weft_replay_extension replay = {WEFT_TABLE_HEADER(weft_replay_extension), begin_replay, end_replay};
#define OFFER(name, NAME) \
    if (strcmp(wanted, WEFT_EXTENSION_##NAME) == 0) \
        return own_##name.header.size ? &own_##name.header : NULL;
    TABLES(OFFER)
    if (strcmp(wanted, WEFT_EXTENSION_LOOKAHEAD) == 0)
        return &lookahead.header;
    return strcmp(wanted, WEFT_EXTENSION_REPLAY) == 0 ? &replay.header : inner->extension(wanted);
}

static void copy_tables(void) {
#define COPY(name, NAME) \
    if (inner->extension(WEFT_EXTENSION_##NAME)) \
        own_##name = inner_##name = *(const weft_##name##_extension *)inner->extension(WEFT_EXTENSION_##NAME);
    TABLES(COPY)
    own_memory.unwrap = unwrap;
    own_memory.wrap = wrap;
    own_libraries.probe = probe;
    own_device_check.check = check;
    own_hardware.properties = properties;
    own_hardware.open_part = open_part;
    own_hardware.adopt = inner_hardware.adopt ? adopt : NULL;
    own_order.hold = hold;
    own_order.poll = poll_marker;
    own_order.elapsed = elapsed;
    own_order.download = download;
    own_order.copy = copy;
    own_opengl.copy = copy_with_gl;
    own_kernels.launch = inner_kernels.launch ? launch : NULL;
    own_kernels.launch_range = inner_kernels.launch_range ? launch_range : NULL;
    own_kernels.write_texture = inner_kernels.write_texture ? write_texture : NULL;
    own_kernels.parallel_for = inner_kernels.parallel_for ? parallel_for : NULL;
}

const weft_plugin *weft_plugin_entry(void) {
    static const char *const settings[] = {"fault", "*", NULL};
    static weft_plugin table;
    if (inner)
        return &table;
    if (!(inner = load_inner(INNER_PLUGIN)))
        return NULL;
    copy_tables();
    table = *inner;
    table.settings = settings;
    table.describe = describe;
    table.run = run;
    table.extension = extension;
    return &table;
}
