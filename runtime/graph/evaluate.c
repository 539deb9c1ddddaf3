#include "runtime/graph/evaluate.h"

#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/graph/execute.h"

/* False with an error. */
static bool prepare_pieces(weft_device *device, weft_piece *pieces, bool *needs_plain) {
    for (weft_piece *piece = pieces; piece; piece = piece->next) {
        if (!piece->prepared && !(piece->prepared = weft_prepare(device, &piece->program)))
            return false;
        *needs_plain |= piece->prepared->declined && (piece->is_compound || pieces->next);
    }
    return true;
}

weft_step *weft_plan_snapshot(weft_device *device, weft_snapshot *snapshot) {
    weft_formula *formula = &snapshot->formula;
    if (device->programs.count > WEFT_MAX_PROGRAMS)
        weft_programs_clear(device);
    for (;;) {
        weft_step *steps = weft_plan_cached(&device->plans, formula);
        bool needs_plain = false;
        for (weft_step *step = steps; step; step = step->next)
            if (!prepare_pieces(device, step->copy, &needs_plain) ||
                !prepare_pieces(device, step->pieces, &needs_plain))
                return NULL;
        if (!needs_plain || formula->style == WEFT_PLAN_PLAIN)
            return steps;
        formula->style = WEFT_PLAN_PLAIN;
        device->stats.splits++;
    }
}

/* Stores the roots from `*next` on that fit in one formula, and advances `*next`; or stores a part of the first. */
/* NOLINTNEXTLINE(misc-no-recursion): the part fits in one formula, so it goes one level deep. */
static weft_status store_some(weft_device *device, weft_node *const *roots, size_t count, size_t *next) {
    size_t first = *next;
    bool declined_batch = false;
    weft_status status;
    do {
        *next = first;
        weft_unfinished_wait(device);
        weft_snapshot *snapshot = weft_snapshot_of(device, roots, count, next);
        if (!snapshot)
            return weft_failed();
        if (snapshot->excess)
            return weft_store_locked(device, (weft_node *[]){snapshot->excess}, 1);
        /* The steps before a declined one may have stored these roots. */
        if (snapshot->formula.term_count == 0)
            return WEFT_OK;
        if (declined_batch) {
            snapshot->formula.style = WEFT_PLAN_COMPOUND;
            device->stats.splits++;
        }
        declined_batch = false;
        weft_before_wait();
        weft_step *steps = weft_plan_snapshot(device, snapshot);
        status = steps ? weft_execute(device, snapshot, steps, &declined_batch) : weft_failed();
        weft_snapshot_release(snapshot);
    } while (declined_batch);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): see store_some. */
weft_status weft_store_locked(weft_device *device, weft_node *const *roots, size_t count) {
    weft_status status = WEFT_OK;
    for (size_t next = 0; status == WEFT_OK && next < count;)
        /* An empty snapshot would replace the last formula, which a loop's next round can reuse. */
        if (weft_node_kind(roots[next]) == WEFT_TERM_STORED)
            next++;
        else
            status = store_some(device, roots, count, &next);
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
    bool has_memory = kind == WEFT_TERM_STORED || weft_term_needs_memory(kind);
    return has_memory || (kind != WEFT_TERM_VIEW && weft_map_spread(&window) >= base->size) ? base : node;
}

weft_node *weft_node_to_keep(weft_node *node) {
    weft_node *base = weft_node_to_store(node);
    bool stands_alone = base != node && node->op & WEFT_VIEW_SLIDES && weft_node_kind(base) != WEFT_TERM_STORED &&
                        atomic_load_explicit(&base->handles, memory_order_relaxed) == 0;
    return stands_alone ? node : base;
}

/* Runs the checks below `node`, lowest first, and reads their outcome. Only nodes in doubt are visited, each once. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth of a node has a limit. */
static weft_status verify(weft_node *node) {
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && weft_node_is_in_doubt(node) && i < node->operand_count; i++) {
        weft_node *operand = weft_node_retain(node->operands[i]);
        status = verify(operand);
        weft_node_release(operand);
    }
    if (status != WEFT_OK || !weft_node_is_in_doubt(node))
        return status;
    if (weft_node_kind(node) == WEFT_TERM_INDEX)
        status = weft_store_locked(node->device, &node, 1);
    if (status == WEFT_OK && weft_node_kind(node) == WEFT_TERM_STORED)
        return weft_faults_check(node->device, node->storage);
    atomic_store_explicit(&node->in_doubt, status != WEFT_OK, memory_order_relaxed);
    return status;
}

weft_status weft_node_verify(weft_node *node) {
    if (!node || !weft_node_is_in_doubt(node))
        return node ? WEFT_OK : weft_failed();
    if (weft_device_enter(node->device) != WEFT_OK)
        return weft_failed();
    weft_status status = verify(node);
    weft_device_leave(node->device);
    return status;
}
