#include "runtime/graph/evaluate.h"

#include "kernels/tables.h"
#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/device/dispatch.h"
#include "runtime/graph/snapshot.h"

weft_step *weft_plan_snapshot(weft_device *device, weft_snapshot *snapshot) {
    weft_formula *formula = &snapshot->formula;
    if (device->programs.count > WEFT_MAX_PROGRAMS)
        weft_programs_clear(device);
    for (;;) {
        weft_step *steps = weft_plan_cached(&device->plans, formula), *step = steps;
        for (; step; step = step->next) {
            if (!step->prepared && !(step->prepared = weft_prepare(device, &step->program)))
                return NULL;
            if (step->prepared->declined && step->is_compound && !formula->plain)
                break;
        }
        if (!step)
            return steps;
        formula->plain = true;
        device->stats.splits++;
    }
}

static void pass_on_faults(weft_device *device, const weft_step *step, weft_node *const *nodes, weft_storage *output) {
    if (step->checker != WEFT_NO_TERM)
        weft_faults_suspect(device, output, step->launch.fault_slot);
    for (uint32_t i = 0; i < step->program.operand_count; i++) {
        const weft_storage *input =
            step->operand_terms[i] == WEFT_NO_TERM ? output : nodes[step->operand_terms[i]]->storage;
        if (input != output && (input->suspect_slots || input->fault.raised))
            weft_faults_pass_on(device, output, input);
    }
}

static weft_status launch(weft_device *device, weft_step *step, weft_node *const *nodes, bool in_place) {
    if (weft_check_interrupt() != WEFT_OK)
        return weft_failed();
    device->may_abandon = !in_place;
    for (uint32_t i = 0; i < step->program.operand_count; i++)
        if (step->operand_terms[i] != WEFT_NO_TERM)
            step->operands[i].buffer = nodes[step->operand_terms[i]]->storage->buffer;
    for (uint32_t i = 0; i < step->program.scalar_count; i++)
        step->scalars[i] = nodes[step->scalar_terms[i]]->value;
    if (step->checker != WEFT_NO_TERM) {
        weft_status status = weft_faults_take_slot(device, nodes[step->checker]->operation, &step->launch.fault_slot);
        if (status != WEFT_OK)
            return status;
        step->launch.faults = device->faults.buffer;
    }
    return weft_dispatch_program(device, step->prepared, &step->launch);
}

static weft_status run_write(weft_device *device, weft_step *step, weft_node *const *nodes) {
    weft_status status = launch(device, step, nodes, true);
    if (status == WEFT_OK)
        pass_on_faults(device, step, nodes, nodes[step->results[0]]->operands[0]->storage);
    return status;
}

/* The results hold their buffers from the start, but become stored only if the launch succeeds. */
static weft_status run_step(weft_device *device, weft_step *step, weft_node *const *nodes) {
    weft_node *reused_input = step->reused_input == WEFT_NO_TERM ? NULL : nodes[step->reused_input];
    weft_status status = WEFT_OK;
    int given = 0;
    for (; status == WEFT_OK && given < step->result_count; given++) {
        weft_node *result = nodes[step->results[given]];
        size_t bytes = (size_t)result->size * weft_dtypes[result->dtype].bytes;
        result->storage = reused_input ? reused_input->storage : weft_storage_acquire(device, bytes);
        status = result->storage ? WEFT_OK : weft_failed();
    }
    if (status == WEFT_OK)
        status = launch(device, step, nodes, reused_input != NULL);
    if (status != WEFT_OK) {
        while (given > 0) {
            weft_node *result = nodes[step->results[--given]];
            weft_storage_release(device, reused_input ? NULL : result->storage);
            result->storage = NULL;
        }
        return status;
    }
    for (int i = 0; i < step->result_count; i++)
        pass_on_faults(device, step, nodes, nodes[step->results[i]]->storage);
    if (reused_input) {
        reused_input->storage->foreign = false;
        reused_input->storage = NULL;
    }
    /* Storing one result may free the results below it, so those go first. */
    for (int i = 0; i < step->result_count; i++)
        weft_node_store(nodes[step->results[i]], nodes[step->results[i]]->storage);
    return WEFT_OK;
}

static weft_status run_snapshot(weft_device *device, weft_snapshot *snapshot) {
    weft_before_wait();
    weft_step *step = weft_plan_snapshot(device, snapshot);
    weft_status status = step ? WEFT_OK : weft_failed();
    for (int t = 0; step && t < snapshot->formula.term_count; t++)
        snapshot->nodes[t]->seen = true;
    for (; status == WEFT_OK && step; step = step->next) {
        bool writes = snapshot->formula.terms[step->results[0]].kind == WEFT_TERM_WRITE;
        status = (writes ? run_write : run_step)(device, step, snapshot->nodes);
    }
    return status;
}

weft_status weft_store_locked(weft_device *device, weft_node *const *roots, size_t count) {
    weft_status status = WEFT_OK;
    for (size_t next = 0; status == WEFT_OK && next < count;) {
        weft_snapshot *snapshot = weft_snapshot_of(device, roots, count, &next);
        if (!snapshot)
            return weft_failed();
        if (snapshot->formula.term_count > 0)
            status = run_snapshot(device, snapshot);
    }
    return status;
}

weft_status weft_store(weft_node *node) {
    weft_status status = weft_device_enter(node->device);
    if (status == WEFT_OK) {
        status = weft_store_locked(node->device, &node, 1);
        weft_device_leave(node->device);
    }
    return status;
}

weft_node *weft_node_to_store(weft_node *node) {
    if (weft_node_kind(node) != WEFT_TERM_VIEW)
        return node;
    weft_node *base = node->operands[0];
    weft_map window = weft_node_window(node);
    weft_term_kind kind = weft_node_kind(base);
    return kind == WEFT_TERM_STORED || (kind != WEFT_TERM_VIEW && weft_map_spread(&window) >= base->size) ? base : node;
}

/* The lowest term of `node` that checks indices and is still lazy, or NULL with `*status` telling whether
 * all the stored terms are sound. */
static weft_node *next_check(weft_node *node, weft_status *status) {
    weft_snapshot *snapshot = weft_snapshot_begin(node->device);
    if (!snapshot)
        return *status = weft_failed(), NULL;
    weft_snapshot_add(snapshot, node);
    weft_snapshot_end(snapshot);
    int count = snapshot->formula.term_count;
    for (int t = 0; t < count; t++)
        if (snapshot->formula.terms[t].kind == WEFT_TERM_INDEX)
            return snapshot->nodes[t];
    for (int t = 0; *status == WEFT_OK && t < count; t++)
        if (snapshot->formula.terms[t].kind == WEFT_TERM_STORED)
            *status = weft_faults_check(node->device, snapshot->nodes[t]->storage);
    for (int t = 0; *status == WEFT_OK && t < count; t++)
        atomic_store_explicit(&snapshot->nodes[t]->in_doubt, false, memory_order_relaxed);
    return NULL;
}

weft_status weft_node_verify(weft_node *node) {
    if (!node || !weft_node_is_in_doubt(node))
        return node ? WEFT_OK : weft_failed();
    if (weft_device_enter(node->device) != WEFT_OK)
        return weft_failed();
    weft_status status = WEFT_OK;
    for (weft_node *check = NULL; status == WEFT_OK && (check = next_check(node, &status));)
        status = weft_store_locked(node->device, &check, 1);
    weft_device_leave(node->device);
    return status;
}
