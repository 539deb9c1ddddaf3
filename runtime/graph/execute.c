#include "runtime/graph/execute.h"

#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/device/dispatch.h"
#include "runtime/graph/build.h"

static bool is_suspect(const weft_storage *storage) { return storage->suspect_slots || storage->fault.raised; }

/* A bad index spoils only the stores that depend on instruction `origin`: one that checks, or reads suspect memory. */
static void spread_doubt(weft_device *device, const weft_piece *piece, weft_node *const *nodes, uint32_t origin) {
    const weft_instruction *instructions = piece->program.instructions;
    bool depends[WEFT_MAX_INSTRUCTIONS] = {false};
    depends[origin] = true;
    for (uint32_t i = origin + 1; i < piece->program.instruction_count; i++) {
        for (int arg = 0; arg < instructions[i].arg_count; arg++)
            depends[i] |= depends[instructions[i].args[arg]];
        if (!depends[i] || instructions[i].code != WEFT_CODE_STORE)
            continue;
        weft_storage *output = nodes[piece->bindings[instructions[i].slot].term]->storage;
        if (instructions[origin].code == WEFT_CODE_INDEX)
            weft_faults_suspect(device, output, piece->launch.fault_slot);
        else
            weft_faults_pass_on(device, output, nodes[piece->bindings[instructions[origin].slot].term]->storage);
    }
}

static void pass_on_faults(weft_device *device, const weft_piece *piece, weft_node *const *nodes) {
    bool any = piece->checker != WEFT_NO_TERM;
    for (uint32_t i = 0; i < piece->program.operand_count; i++)
        any |= piece->bindings[i].term != WEFT_NO_TERM && is_suspect(nodes[piece->bindings[i].term]->storage);
    for (uint32_t i = 0; any && i < piece->program.instruction_count; i++) {
        const weft_instruction *instruction = &piece->program.instructions[i];
        bool reads = instruction->code == WEFT_CODE_LOAD || instruction->code == WEFT_CODE_GATHER;
        if (instruction->code == WEFT_CODE_INDEX ||
            (reads && is_suspect(nodes[piece->bindings[instruction->slot].term]->storage)))
            spread_doubt(device, piece, nodes, i);
    }
}

static weft_status bind_piece(weft_device *device, weft_piece *piece, const weft_snapshot *snapshot) {
    for (uint32_t i = 0; i < piece->program.operand_count; i++) {
        const weft_binding *binding = &piece->bindings[i];
        if (binding->term != WEFT_NO_TERM)
            piece->operands[i].buffer = snapshot->nodes[binding->term]->storage->buffer;
        piece->operands[i].offset = binding->offset + weft_term_offset(&snapshot->formula, binding->parameter);
    }
    for (uint32_t i = 0; i < piece->program.scalar_count; i++)
        piece->scalars[i] = snapshot->nodes[piece->scalar_terms[i]]->value;
    if (piece->checker == WEFT_NO_TERM)
        return WEFT_OK;
    weft_status status =
        weft_faults_take_slot(device, snapshot->nodes[piece->checker]->operation, &piece->launch.fault_slot);
    piece->launch.faults = device->faults.buffer;
    return status;
}

static weft_status run_pieces(weft_device *device, weft_piece *pieces, const weft_snapshot *snapshot) {
    weft_status status = WEFT_OK;
    for (weft_piece *piece = pieces; piece && status == WEFT_OK; piece = piece->next)
        status = bind_piece(device, piece, snapshot);
    if (pieces && status == WEFT_OK)
        status = pieces->next ? weft_dispatch_batch(device, pieces)
                              : weft_dispatch_program(device, pieces->prepared, &pieces->launch);
    for (const weft_piece *piece = pieces; piece && status == WEFT_OK; piece = piece->next)
        pass_on_faults(device, piece, snapshot->nodes);
    return status;
}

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
    for (uint32_t i = 0; i < inputs + bound.call.output_count; i++)
        bound.views[i].buffer =
            (i < inputs ? weft_node_holder(call->operands[i])->storage : outputs[i - inputs])->buffer;
    const char *outer_name = weft_operation_name;
    weft_operation_name = call->operation;
    weft_status status = weft_dispatch_call(device, &bound.call, weft_node_call(call)->is_optional);
    weft_operation_name = outer_name;
    for (uint32_t output = 0; status == WEFT_OK && output < bound.call.output_count; output++)
        for (uint32_t input = 0; input < inputs; input++)
            weft_faults_pass_on(device, outputs[output], weft_node_holder(call->operands[input])->storage);
    return status;
}

/* The step's own results have their buffers. Any other result of the call that is alive is stored here too. */
static weft_status run_call(weft_device *device, weft_node *call) {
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

static weft_status launch(weft_device *device, const weft_step *step, const weft_snapshot *snapshot) {
    if (weft_check_interrupt() != WEFT_OK)
        return weft_failed();
    weft_status status = run_pieces(device, step->copy, snapshot);
    if (status != WEFT_OK)
        return status;
    return step->call == WEFT_NO_TERM ? run_pieces(device, step->pieces, snapshot)
                                      : run_call(device, snapshot->nodes[step->call]);
}

static bool writes_through(const weft_step *step, const weft_formula *formula) {
    const weft_term *writer = &formula->terms[step->call == WEFT_NO_TERM ? step->results[0].term : step->call];
    return (writer->kind == WEFT_TERM_UPDATE || writer->kind == WEFT_TERM_CALL) && writer->op & WEFT_WRITES_THROUGH;
}

/* The results hold their buffers from the start, but become stored only if the launch succeeds. */
static weft_status run_step(weft_device *device, const weft_step *step, const weft_snapshot *snapshot) {
    weft_node *const *nodes = snapshot->nodes;
    const weft_result *result = step->results, *end = result + step->result_count;
    weft_status status = WEFT_OK;
    device->may_abandon = step->call == WEFT_NO_TERM;
    for (; status == WEFT_OK && result < end; result++) {
        weft_node *node = nodes[result->term];
        bool in_place = result->donor != WEFT_NO_TERM;
        device->may_abandon &= !in_place;
        node->storage = in_place ? nodes[result->donor]->storage : weft_storage_acquire(device, weft_node_bytes(node));
        status = node->storage ? WEFT_OK : weft_failed();
    }
    if (status == WEFT_OK)
        status = launch(device, step, snapshot);
    if (status != WEFT_OK || writes_through(step, &snapshot->formula)) {
        while (result-- > step->results) {
            weft_storage_release(device, result->donor == WEFT_NO_TERM ? nodes[result->term]->storage : NULL);
            nodes[result->term]->storage = NULL;
        }
        return status;
    }
    for (result = step->results; result < end; result++)
        if (result->donor != WEFT_NO_TERM) {
            nodes[result->donor]->storage->foreign = false;
            nodes[result->donor]->storage = NULL;
        }
    /* Storing one result may free the results below it, so those go first. */
    for (result = step->results; result < end; result++)
        weft_node_store(nodes[result->term], nodes[result->term]->storage);
    return WEFT_OK;
}

/* A reader that is stored before an update may be left with no reference but one that another thread can drop. */
static void hold_readers(const weft_step *step, const weft_snapshot *snapshot, bool holds) {
    for (const weft_result *result = step->results; result < step->results + step->result_count; result++) {
        if (result->reason == WEFT_STORED_BEFORE_UPDATE && holds)
            weft_node_retain(snapshot->nodes[result->term]);
        else if (result->reason == WEFT_STORED_BEFORE_UPDATE)
            weft_node_release(snapshot->nodes[result->term]);
    }
}

weft_status weft_execute(weft_device *device, const weft_snapshot *snapshot, weft_step *steps, bool *declined_batch) {
    for (int t = 0; t < snapshot->formula.term_count; t++)
        snapshot->nodes[t]->seen = true;
    for (const weft_step *step = steps; step; step = step->next)
        hold_readers(step, snapshot, true);
    weft_status status = WEFT_OK;
    for (const weft_step *step = steps; step; step = step->next) {
        if (status == WEFT_OK) {
            status = run_step(device, step, snapshot);
            *declined_batch = status == WEFT_ERROR_UNSUPPORTED && step->pieces && step->pieces->next;
        }
        hold_readers(step, snapshot, false);
    }
    return status;
}
