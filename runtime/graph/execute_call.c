/* Running a call. */
#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/device/dispatch.h"
#include "runtime/graph/build.h"
#include "runtime/graph/epilogue.h"
#include "runtime/graph/execute.h"
#include <string.h>
#include <weft/call_blas.h>

void weft_bind_call(weft_bound_call *bound, weft_node *call) {
    const weft_call_signature *signature = &weft_node_call(call)->signature;
    uint32_t inputs = (uint32_t)signature->input_count, outputs = (uint32_t)signature->output_count;
    for (uint32_t i = 0; i < inputs + outputs; i++) {
        const weft_node *input = i < inputs ? call->operands[i] : NULL;
        const struct weft_call_output *output = input ? NULL : &signature->outputs[i - inputs];
        weft_view *view = &bound->views[i];
        *view = input
                    ? (weft_view){NULL, 0, input->dtype, input->rank, input->numbers, bound->strides[i]}
                    : (weft_view){
                          NULL, 0, (uint32_t)output->dtype, (uint32_t)output->rank, output->extents, bound->strides[i]};
        weft_row_major_strides((int)view->rank, view->extents, bound->strides[i]);
        if (input && weft_node_kind(input) == WEFT_TERM_VIEW) {
            weft_map window = weft_node_window(input);
            view->offset = window.offset;
            view->strides = weft_map_is_contiguous(&window) ? view->strides : window.strides;
        }
    }
    bound->call = (weft_call){sizeof bound->call, (uint32_t)signature->op, inputs,           outputs,
                              bound->views,       bound->views + inputs,   signature->params};
}

bool weft_is_call_supported(weft_device *device, const weft_call *call) {
    weft_saved_error earlier;
    weft_error_save(&earlier);
    bool is_supported = device->call_support && device->call_support->supports(device->queue, call);
    weft_error_restore(&earlier);
    return is_supported;
}

/* `storages` has one for each input and then for each output. The call's node names the operation for errors. */
static weft_status dispatch(weft_device *device, weft_bound_call *bound, weft_storage *const *storages,
                            const weft_node *call, bool is_optional) {
    uint32_t inputs = bound->call.input_count, views = inputs + bound->call.output_count;
    for (uint32_t i = 0; i < views; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller has a storage for each view. */
        bound->views[i].buffer = storages[i]->buffer;
    const char *outer_name = weft_operation_name;
    weft_operation_name = call->operation;
    weft_status status = weft_dispatch_call(device, &bound->call, is_optional);
    weft_operation_name = outer_name;
    for (uint32_t output = inputs; status == WEFT_OK && output < views; output++)
        for (uint32_t input = 0; input < inputs; input++)
            weft_faults_pass_on(device, storages[output], storages[input]);
    return status;
}

static weft_storage *storage_of_input(weft_node *call, uint32_t input) {
    return weft_node_holder(call->operands[input])->storage;
}

static weft_status dispatch_call(weft_device *device, weft_node *call, weft_storage *const *outputs) {
    weft_bound_call bound;
    weft_bind_call(&bound, call);
    weft_storage *storages[2 * WEFT_MAX_CALL_VIEWS] = {NULL};
    uint32_t inputs = bound.call.input_count;
    for (uint32_t i = 0; i < inputs + bound.call.output_count; i++)
        storages[i] = i < inputs ? storage_of_input(call, i) : outputs[i - inputs];
    return dispatch(device, &bound, storages, call, weft_node_call(call)->is_optional);
}

weft_status weft_execute_call(weft_device *device, weft_node *call) {
    weft_call_details *details = weft_node_call(call);
    int count = (int)details->signature.output_count;
    weft_storage *outputs[WEFT_MAX_CALL_VIEWS] = {NULL};
    weft_node *others[WEFT_MAX_CALL_VIEWS] = {NULL};
    bool is_own[WEFT_MAX_CALL_VIEWS] = {false};
    weft_spin_lock(&device->pending.lock);
    for (int i = 0; i < count; i++) {
        weft_node *result = details->results[i];
        outputs[i] = result ? result->storage : NULL;
        is_own[i] = outputs[i] != NULL;
        others[i] = result && !is_own[i] ? weft_node_retain(result) : NULL;
    }
    weft_spin_unlock(&device->pending.lock);
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i < count; i++) {
        const struct weft_call_output *output = &details->signature.outputs[i];
        size_t bytes = (size_t)weft_product((int)output->rank, output->extents) * weft_dtype_size(output->dtype);
        if (!outputs[i] && !(outputs[i] = weft_storage_acquire(device, bytes)))
            status = weft_failed();
    }
    if (status == WEFT_OK)
        status = dispatch_call(device, call, outputs);
    for (int i = 0; i < count; i++) {
        if (status == WEFT_OK && others[i])
            weft_node_store(others[i], outputs[i]);
        else if (!is_own[i])
            weft_storage_release(device, outputs[i]);
        weft_node_release(others[i]);
    }
    return status;
}

/* Puts one more input before the product's output. It has the output's type and strides. */
static void add_input(weft_bound_call *bound, weft_storage **storages, const weft_snapshot *snapshot,
                      const weft_binding *binding, const int64_t *extents) {
    weft_view *view = &bound->views[bound->call.input_count];
    view[1] = view[0];
    view->extents = extents;
    view->offset = binding->offset + weft_term_offset(&snapshot->formula, binding->parameter);
    storages[bound->call.input_count++] = snapshot->nodes[binding->term]->storage;
    bound->call.outputs = view + 1;
}

/* The result gets a new buffer whatever the plan says, since the one that it would take over may be a factor. */
static weft_status run_with_epilogue(weft_device *device, const weft_snapshot *snapshot, const weft_step *step,
                                     const weft_epilogue *epilogue) {
    weft_node *call = snapshot->nodes[step->call], *result = snapshot->nodes[step->next->results[0].term];
    weft_storage *storages[WEFT_MAX_CALL_VIEWS + 1] = {storage_of_input(call, 0), storage_of_input(call, 1)};
    weft_bound_call bound;
    weft_bind_call(&bound, call);
    const int64_t *whole = bound.call.outputs->extents, row[] = {1, 1, whole[2]};
    if (epilogue->addend)
        add_input(&bound, storages, snapshot, epilogue->addend, whole);
    else if (epilogue->bias)
        add_input(&bound, storages, snapshot, epilogue->bias, row);
    int64_t params[WEFT_MAX_CALL_PARAMS] = {[2] = epilogue->bias != NULL};
    memcpy(&params[0], &epilogue->alpha, sizeof *params);
    memcpy(&params[1], &epilogue->beta, sizeof *params);
    bound.call.op = WEFT_CALL_GEMM_EPILOGUE;
    bound.call.params = params;
    if (!weft_is_call_supported(device, &bound.call))
        return WEFT_ERROR_UNSUPPORTED;
    device->may_abandon = false;
    weft_storage *storage =
        weft_check_interrupt() == WEFT_OK ? weft_storage_acquire(device, weft_node_bytes(result)) : NULL;
    storages[bound.call.input_count] = storage;
    weft_status status = storage ? dispatch(device, &bound, storages, call, true) : weft_failed();
    if (status == WEFT_OK)
        weft_node_store(result, storage);
    else
        weft_storage_release(device, storage);
    return status;
}

weft_status weft_execute_with_epilogue(weft_device *device, const weft_snapshot *snapshot, const weft_step *step) {
    weft_epilogue epilogue;
    return weft_find_epilogue(snapshot, step, &epilogue) ? run_with_epilogue(device, snapshot, step, &epilogue)
                                                         : WEFT_ERROR_UNSUPPORTED;
}
