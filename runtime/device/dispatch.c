/* Counts work, and moves what a plugin declines to the CPU plugin and back. */
#include "runtime/device/dispatch.h"

#include "kernels/tables.h"
#include "runtime/base/error.h"
#include "runtime/config/log.h"
#include "runtime/device/describe.h"
#include "runtime/device/fallback.h"
#include "runtime/device/timing.h"
#include <string.h>

/* Copies on the host of the buffers that one piece of work uses. */
typedef struct mirror {
    weft_device *device, *host;
    int count;
    struct copy {
        weft_buffer *original;
        weft_storage *storage;
        size_t bytes;
        bool written;
    } copies[WEFT_MAX_OPERANDS + 1];
} mirror;

static weft_status accept_host(const weft_selection *selection, void *context) {
    weft_device *host = weft_device_create(selection);
    if (!host)
        return weft_failed();
    /* memory_limit is meant for the device that the program chose. */
    host->pool.limit = UINT64_MAX;
    ((weft_device *)context)->host_device = host;
    return WEFT_OK;
}

static weft_status mirror_begin(mirror *copies, weft_device *device, const char *work) {
    copies->device = device;
    copies->host = NULL;
    copies->count = 0;
    if (weft_check_fallback(device, work) != WEFT_OK)
        return WEFT_ERROR_FALLBACK;
    weft_status status = device->host_device ? WEFT_OK : weft_select("cpu", 0, accept_host, device);
    if (status != WEFT_OK)
        return status;
    weft_note_fallback(device, work);
    copies->host = device->host_device;
    return WEFT_OK;
}

static void *host_address(const mirror *copies, const weft_storage *storage) {
    void *address, *unused;
    copies->host->memory->unwrap(copies->host->queue, storage->buffer, &address, &unused, &unused);
    return address;
}

/* Replaces `*buffer` by a copy of its first `bytes`. An output is fetched too, since only part of it may be written. */
static weft_status mirror_add(mirror *copies, weft_buffer **buffer, size_t bytes, bool written) {
    struct copy *copy = copies->copies;
    while (copy < copies->copies + copies->count && !(copy->original == *buffer && copy->bytes == bytes))
        copy++;
    weft_status status = WEFT_OK;
    if (copy == copies->copies + copies->count) {
        *copy = (struct copy){*buffer, weft_storage_acquire(copies->host, bytes), bytes, false};
        if (!copy->storage)
            return weft_failed();
        copies->count++;
        status = weft_device_read(copies->device, *buffer, 0, host_address(copies, copy->storage), bytes);
    }
    copy->written |= written;
    *buffer = copy->storage->buffer;
    return status;
}

/* Backwards, so that the fault slots go before a result that replaces its own input, after which nothing may fail. */
static weft_status mirror_end(mirror *copies, weft_status status) {
    for (int i = copies->count - 1; i >= 0; i--) {
        const struct copy *copy = &copies->copies[i];
        if (status == WEFT_OK && copy->written)
            status =
                weft_dispatch_upload(copies->device, copy->original, host_address(copies, copy->storage), copy->bytes);
        weft_storage_release(copies->host, copy->storage);
    }
    return status;
}

static weft_text name_program(const weft_program *program) {
    weft_text text = {"a program of "};
    weft_append(text.text, sizeof text.text, "%s", weft_describe_program(program).text);
    return text;
}

/* This and call_on_host have large frames, which stay off the stack of work that the plugin takes. */
__attribute__((noinline)) static weft_status program_on_host(weft_device *device, const weft_program *program,
                                                             const weft_launch *launch) {
    mirror copies;
    weft_operand operands[WEFT_MAX_OPERANDS];
    weft_launch moved = *launch;
    moved.operands = operands;
    weft_status status = mirror_begin(&copies, device, name_program(program).text);
    if (status != WEFT_OK)
        return status;
    for (uint32_t i = 0; status == WEFT_OK && i < program->instruction_count; i++) {
        const weft_instruction *instruction = &program->instructions[i];
        if (!weft_code_has_operand(instruction->code))
            continue;
        weft_operand *operand = &operands[instruction->slot];
        *operand = launch->operands[instruction->slot];
        if (operand->buffer)
            status =
                mirror_add(&copies, &operand->buffer, (size_t)operand->length * weft_dtypes[instruction->dtype].bytes,
                           instruction->code == WEFT_CODE_STORE);
    }
    if (status == WEFT_OK && moved.faults)
        status = mirror_add(&copies, &moved.faults, WEFT_FAULT_SLOTS * sizeof(weft_fault), true);
    if (status == WEFT_OK) {
        const weft_prepared *prepared = weft_prepare(copies.host, program);
        status = prepared ? weft_attempt_program(copies.host, prepared, &moved) : weft_failed();
    }
    if (copies.host->programs.count > WEFT_MAX_PROGRAMS)
        weft_programs_clear(copies.host);
    return mirror_end(&copies, status);
}

/* From the start of the buffer to the end of the view's farthest element. */
static size_t bytes_reached(const weft_view *view) {
    int64_t last = view->offset;
    for (uint32_t axis = 0; axis < view->rank; axis++)
        last += view->strides[axis] > 0 ? (view->extents[axis] - 1) * view->strides[axis] : 0;
    return (size_t)(last + 1) * weft_dtypes[view->dtype].bytes;
}

__attribute__((noinline)) static weft_status call_on_host(weft_device *device, const weft_call *call) {
    mirror copies;
    weft_view views[2 * WEFT_MAX_CALL_VIEWS];
    weft_call moved = *call;
    moved.inputs = views;
    moved.outputs = views + call->input_count;
    weft_status status = mirror_begin(&copies, device, weft_describe_call(call));
    for (uint32_t i = 0; status == WEFT_OK && i < call->input_count + call->output_count; i++) {
        bool written = i >= call->input_count;
        views[i] = written ? call->outputs[i - call->input_count] : call->inputs[i];
        status = mirror_add(&copies, &views[i].buffer, bytes_reached(&views[i]), written);
    }
    if (status == WEFT_OK) {
        weft_fallback_begin();
        status = weft_attempt_call(copies.host, &moved);
        weft_fallback_end();
    }
    return mirror_end(&copies, status);
}

static weft_text name_launch(const weft_program *program, const weft_launch *launch) {
    weft_text text = weft_describe_program(program);
    weft_append(text.text, sizeof text.text, ", over %s",
                weft_dims_text((weft_dims){(int)launch->axis_count, launch->extents}).text);
    return text;
}

weft_status weft_dispatch_program(weft_device *device, const weft_prepared *prepared, const weft_launch *launch) {
    const weft_program *program = &prepared->program;
    if (weft_log_enabled(WEFT_LOG_TRACE))
        weft_note(WEFT_LOG_TRACE, "launch on %s: a program of %s", device->backend->name,
                  name_launch(program, launch).text);
    device->stats.launches++;
    weft_timing timing = weft_begin_timing(device);
    weft_status status = weft_attempt_program(device, prepared, launch);
    if (status == WEFT_ERROR_UNSUPPORTED)
        status = program_on_host(device, program, launch);
    if (timing.start && status == WEFT_OK) {
        weft_traffic traffic = weft_launch_traffic(program, launch);
        weft_end_timing(device, &timing, "kernel", name_launch(program, launch).text, traffic.read + traffic.written);
    }
    return status;
}

/* A batch goes by the name of its largest piece. */
static weft_text name_batch(const weft_piece *pieces) {
    const weft_piece *largest = pieces;
    int others = -1;
    for (const weft_piece *piece = pieces; piece; piece = piece->next, others++)
        if (weft_launch_traffic(&piece->program, &piece->launch).written >
            weft_launch_traffic(&largest->program, &largest->launch).written)
            largest = piece;
    weft_text text = name_launch(&largest->program, &largest->launch);
    if (others > 0)
        weft_append(text.text, sizeof text.text, ", and %d more", others);
    return text;
}

weft_status weft_dispatch_batch(weft_device *device, const weft_piece *pieces) {
    if (weft_log_enabled(WEFT_LOG_TRACE))
        weft_note(WEFT_LOG_TRACE, "launch on %s: programs of %s", device->backend->name, name_batch(pieces).text);
    weft_timing timing = weft_begin_timing(device);
    weft_status status = weft_attempt_batch(device, pieces);
    device->stats.launches += status != WEFT_ERROR_UNSUPPORTED;
    if (timing.start && status == WEFT_OK) {
        weft_traffic traffic = weft_pieces_traffic(pieces);
        weft_end_timing(device, &timing, "kernel", name_batch(pieces).text, traffic.read + traffic.written);
    }
    return status;
}

/* A sequence goes by the name of a step in its middle. */
static weft_text name_sequence(const weft_sequence *sequence, const weft_step *step) {
    for (uint32_t count = 0; count < sequence->step_count / 2 || !step->pieces; step = step->next)
        count += step->pieces != NULL;
    weft_text text = {"steps such as "};
    weft_append(text.text, sizeof text.text, "%s", name_batch(step->pieces).text);
    return text;
}

/* If memory is short, the steps run one by one, which needs less. */
weft_status weft_dispatch_sequence(weft_device *device, const weft_sequence *sequence, const weft_step *steps,
                                   bool in_background) {
    weft_saved_error earlier;
    weft_error_save(&earlier);
    weft_timing timing = weft_begin_timing(device);
    weft_status status = (in_background ? device->background->start : device->sequence->run)(device->queue, sequence);
    weft_return_scratch(device);
    if (status == WEFT_ERROR_UNSUPPORTED || status == WEFT_ERROR_MEMORY) {
        weft_error_restore(&earlier);
        return WEFT_ERROR_UNSUPPORTED;
    }
    if (weft_log_enabled(WEFT_LOG_TRACE))
        weft_note(WEFT_LOG_TRACE, "launch on %s: %u %s", device->backend->name, sequence->step_count,
                  name_sequence(sequence, steps).text);
    device->stats.launches++;
    if (!timing.start || status != WEFT_OK)
        return status;
    uint64_t bytes = 0;
    const weft_step *step = steps;
    for (uint32_t count = 0; count < sequence->step_count; step = step->next) {
        weft_traffic traffic = weft_pieces_traffic(step->pieces);
        bytes += traffic.read + traffic.written;
        count += step->pieces != NULL;
    }
    weft_end_timing(device, &timing, "kernel", name_sequence(sequence, steps).text, bytes);
    return status;
}

weft_status weft_dispatch_call(weft_device *device, const weft_call *call, bool optional) {
    /* A plugin may say why it declines, which is no failure if the work gets done some other way. */
    weft_saved_error earlier;
    weft_error_save(&earlier);
    weft_timing timing = weft_begin_timing(device);
    weft_status status = weft_attempt_call(device, call);
    bool declined = status == WEFT_ERROR_UNSUPPORTED;
    if (declined && (optional || strcmp(device->backend->name, "cpu") != 0)) {
        weft_error_restore(&earlier);
        if (optional)
            return status;
        status = call_on_host(device, call);
    }
    weft_note(WEFT_LOG_TRACE, "launch on %s: %s", device->backend->name, weft_describe_call(call));
    device->stats.launches++;
    if (timing.start && status == WEFT_OK)
        weft_end_timing(device, &timing, "call", weft_describe_call(call), weft_call_bytes(call));
    return status;
}
