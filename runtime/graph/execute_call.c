/* Running a call. */
#include "runtime/base/error.h"
#include "runtime/device/dispatch.h"
#include "runtime/graph/build.h"
#include "runtime/graph/execute.h"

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

static weft_status dispatch_call(weft_device *device, weft_node *call, weft_storage *const *outputs) {
    weft_bound_call bound;
    weft_bind_call(&bound, call);
    uint32_t inputs = bound.call.input_count;
    for (uint32_t i = 0; i < inputs; i++)
        bound.views[i].buffer = weft_node_holder(call->operands[i])->storage->buffer;
    for (uint32_t i = 0; i < bound.call.output_count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller has a storage for each output. */
        bound.views[inputs + i].buffer = outputs[i]->buffer;
    const char *outer_name = weft_operation_name;
    weft_operation_name = call->operation;
    weft_status status = weft_dispatch_call(device, &bound.call, weft_node_call(call)->is_optional);
    weft_operation_name = outer_name;
    for (uint32_t output = 0; status == WEFT_OK && output < bound.call.output_count; output++)
        for (uint32_t input = 0; input < inputs; input++)
            weft_faults_pass_on(device, outputs[output], weft_node_holder(call->operands[input])->storage);
    return status;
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
