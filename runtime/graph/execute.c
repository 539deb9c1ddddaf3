#include "runtime/graph/execute.h"

#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/device/dispatch.h"
#include <weft/profile.h>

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
        any |=
            piece->bindings[i].term != WEFT_NO_TERM && weft_storage_is_suspect(nodes[piece->bindings[i].term]->storage);
    for (uint32_t i = 0; any && i < piece->program.instruction_count; i++) {
        const weft_instruction *instruction = &piece->program.instructions[i];
        bool reads = instruction->code == WEFT_CODE_LOAD || instruction->code == WEFT_CODE_GATHER;
        if (instruction->code == WEFT_CODE_INDEX ||
            (reads && weft_storage_is_suspect(nodes[piece->bindings[instruction->slot].term]->storage)))
            spread_doubt(device, piece, nodes, i);
    }
}

weft_status weft_bind_piece(weft_device *device, weft_piece *piece, const weft_snapshot *snapshot) {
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
        status = weft_bind_piece(device, piece, snapshot);
    if (pieces && status == WEFT_OK)
        status = pieces->next ? weft_dispatch_batch(device, pieces)
                              : weft_dispatch_program(device, pieces->prepared, &pieces->launch);
    for (const weft_piece *piece = pieces; piece && status == WEFT_OK; piece = piece->next)
        pass_on_faults(device, piece, snapshot->nodes);
    return status;
}

static weft_status launch(weft_device *device, const weft_step *step, const weft_snapshot *snapshot) {
    if (weft_check_interrupt() != WEFT_OK)
        return weft_failed();
    weft_status status = run_pieces(device, step->copy, snapshot);
    if (status != WEFT_OK)
        return status;
    return step->call == WEFT_NO_TERM ? run_pieces(device, step->pieces, snapshot)
                                      : weft_execute_call(device, snapshot->nodes[step->call]);
}

/* The results hold their buffers from the start, but become stored only if the launch succeeds. */
static weft_status run_step(weft_device *device, const weft_step *step, const weft_snapshot *snapshot) {
    weft_node *const *nodes = snapshot->nodes;
    const weft_result *result = step->results, *end = result + step->result_count;
    weft_status status = WEFT_OK;
    device->may_abandon = true;
    for (; status == WEFT_OK && result < end; result++) {
        weft_node *node = nodes[result->term];
        bool in_place = result->donor != WEFT_NO_TERM;
        device->may_abandon &= !in_place;
        node->storage = in_place ? nodes[result->donor]->storage : weft_storage_acquire(device, weft_node_bytes(node));
        status = node->storage ? WEFT_OK : weft_failed();
    }
    if (status == WEFT_OK)
        status = launch(device, step, snapshot);
    if (status != WEFT_OK || weft_step_writes_through(step, &snapshot->formula)) {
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

/* Offers the plugin several steps from `first` on at once, and writes their number. */
static weft_status offer_steps(weft_device *device, const weft_snapshot *snapshot, const weft_step *first, int *count) {
    if (first->call == WEFT_NO_TERM)
        return device->sequence ? weft_execute_sequence(device, snapshot, first, count) : WEFT_ERROR_UNSUPPORTED;
    weft_status status = weft_execute_with_epilogue(device, snapshot, first);
    *count = status == WEFT_OK ? 2 : 0;
    return status;
}

static weft_status run_steps(weft_device *device, const weft_snapshot *snapshot, const weft_step *steps,
                             bool *declined_batch) {
    for (const weft_step *step = steps; step; step = step->next)
        hold_readers(step, snapshot, true);
    weft_status status = WEFT_OK;
    /* The steps that are left of the last offer. If the plugin declined it, they run one by one. */
    int offered = 0;
    bool is_taken = false;
    for (const weft_step *step = steps; step; step = step->next) {
        if (status == WEFT_OK && offered == 0) {
            status = offer_steps(device, snapshot, step, &offered);
            is_taken = status == WEFT_OK;
            status = status == WEFT_ERROR_UNSUPPORTED ? WEFT_OK : status;
        }
        if (status == WEFT_OK && !is_taken) {
            status = run_step(device, step, snapshot);
            *declined_batch = status == WEFT_ERROR_UNSUPPORTED && step->pieces && step->pieces->next;
        }
        offered -= offered > 0;
        hold_readers(step, snapshot, false);
    }
    return status;
}

weft_status weft_execute(weft_device *device, const weft_snapshot *snapshot, weft_step *steps, bool *declined_batch) {
    bool is_announced = !steps->has_run && device->lookahead && weft_announce(device, snapshot, steps);
    /* A profile waits for each step, which would leave nothing to hold back. */
    bool is_replayed = steps->has_run && device->replay && steps->next && !weft_is_profiling();
    steps->has_run = true;
    for (int t = 0; t < snapshot->formula.term_count; t++)
        snapshot->nodes[t]->seen = true;
    if (is_replayed)
        device->replay->begin(device->queue);
    weft_status status = run_steps(device, snapshot, steps, declined_batch);
    if (is_announced)
        device->lookahead->end(device->queue);
    if (!is_replayed || device->replay->end(device->queue) == WEFT_OK)
        return status;
    *declined_batch = false;
    return weft_device_waited(device, WEFT_ERROR_DEVICE);
}
