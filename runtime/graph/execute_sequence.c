/* Running many steps as one sequence, for a plugin that can overlap them.
 *
 * One at a time, each step would take a buffer from the pool and the next would give it back. Here all the buffers are
 * chosen beforehand, in the same way: a result takes over the buffer of a term that an earlier step has ended. So the
 * steps of a stencil write to two buffers in turn. */
#include "runtime/base/error.h"
#include "runtime/base/waits.h"
#include "runtime/device/dispatch.h"
#include "runtime/graph/execute.h"
#include <stdlib.h>

enum { LEAST_STEPS = 3, MOST_PIECES = 4 * WEFT_MAX_SEQUENCE, MOST_SPARE = 8 };

/* A sequence cannot be interrupted, so on a processor it stays below about a second. In instructions on one element. */
static const double MOST_HOST_WORK = (double)((int64_t)1 << 32);

typedef struct slot {
    weft_storage *storage;
    int owner; /* the term whose values it has after the steps so far */
    bool is_written, is_spare, is_new;
} slot;

/* A device has one, since it is too large for a small thread's stack, and an unfinished sequence lies in it. */
typedef struct weft_assembly {
    weft_device *device;
    const weft_snapshot *snapshot;
    int slot_count, spare_count, replaced_count, piece_count;
    uint32_t step_count;
    bool ends_plan;
    slot slots[WEFT_MAX_SEQUENCE_BUFFERS];
    uint16_t replaced[WEFT_MAX_TERMS]; /* the terms whose buffers later ones have taken */
    weft_sequence_step steps[WEFT_MAX_SEQUENCE];
    weft_executable *executables[MOST_PIECES];
    const weft_launch *launches[MOST_PIECES];
    weft_buffer *buffers[WEFT_MAX_SEQUENCE_BUFFERS];
    weft_sequence sequence;
} assembly;

static bool may_follow(const weft_step *step, const weft_formula *formula) {
    bool is_simple = step && step->call == WEFT_NO_TERM && !step->copy && !weft_step_writes_through(step, formula);
    for (const weft_piece *piece = is_simple ? step->pieces : NULL; piece; piece = piece->next)
        is_simple &= piece->program.loop_count == 1 && piece->checker == WEFT_NO_TERM && !piece->prepared->declined;
    return is_simple;
}

static slot *slot_of(assembly *work, const weft_storage *storage) {
    for (slot *own = work->slots; own < work->slots + work->slot_count; own++)
        if (own->storage == storage)
            return own;
    return NULL;
}

/* Gives the buffer of a term that is in memory a slot. False if there is no room, or its values are suspect. */
static bool add_input(assembly *work, int term) {
    weft_storage *storage = term == WEFT_NO_TERM ? NULL : work->snapshot->nodes[term]->storage;
    if (!storage || slot_of(work, storage))
        return true;
    if (work->slot_count == WEFT_MAX_SEQUENCE_BUFFERS || weft_storage_is_suspect(storage))
        return false;
    work->slots[work->slot_count++] = (slot){.storage = storage, .owner = term};
    return true;
}

static bool add_inputs(assembly *work, const weft_step *step) {
    bool fits = true;
    for (const weft_piece *piece = step->pieces; piece; piece = piece->next)
        for (uint32_t i = 0; fits && i < piece->program.operand_count; i++)
            fits = add_input(work, piece->bindings[i].term);
    for (int i = 0; fits && i < step->result_count; i++)
        fits = add_input(work, step->results[i].donor);
    return fits && work->slot_count + step->result_count <= WEFT_MAX_SEQUENCE_BUFFERS;
}

static slot *find_spare(assembly *work, const weft_node *node) {
    for (slot *own = work->slots; own < work->slots + work->slot_count; own++) {
        const weft_node *earlier = work->snapshot->nodes[own->owner];
        if (own->is_spare && earlier->size == node->size && weft_node_bytes(earlier) == weft_node_bytes(node))
            return own;
    }
    return NULL;
}

/* False with an error. */
static bool place_result(assembly *work, const weft_result *result) {
    weft_node *const *nodes = work->snapshot->nodes, *node = nodes[result->term];
    slot *own = result->donor == WEFT_NO_TERM ? find_spare(work, node) : slot_of(work, nodes[result->donor]->storage);
    if (own) {
        work->replaced[work->replaced_count++] = (uint16_t)own->owner;
        work->spare_count -= own->is_spare;
    } else {
        weft_storage *storage = weft_storage_acquire(work->device, weft_node_bytes(node));
        if (!storage)
            return false;
        *(own = &work->slots[work->slot_count++]) = (slot){.storage = storage, .is_new = true};
    }
    *own = (slot){own->storage, result->term, .is_written = true, .is_new = own->is_new};
    node->storage = own->storage;
    return true;
}

static void add_launches(assembly *work, const weft_step *step) {
    for (weft_piece *piece = step->pieces; piece; piece = piece->next)
        weft_bind_piece(work->device, piece, work->snapshot);
    weft_executable **executables = work->executables + work->piece_count;
    const weft_launch **launches = work->launches + work->piece_count;
    uint32_t count = weft_list_pieces(step->pieces, executables, launches);
    work->piece_count += (int)count;
    if (count > 0)
        work->steps[work->step_count++] = (weft_sequence_step){count, executables, launches};
    for (int i = 0; i < step->ended_count; i++) {
        slot *own = slot_of(work, work->snapshot->nodes[step->ended[i]]->storage);
        if (own) {
            own->is_spare = true;
            work->spare_count++;
        }
    }
}

static double work_of(const weft_step *step) {
    double work = 0;
    for (const weft_piece *piece = step->pieces; piece; piece = piece->next)
        work += (double)weft_product((int)piece->launch.axis_count, piece->launch.extents) *
                piece->program.instruction_count;
    return work;
}

/* Adds steps while they fit, and counts them. False with an error. */
static bool assemble(assembly *work, const weft_step *first, int *count) {
    bool is_on_host = work->device->info.type == WEFT_DEVICE_CPU;
    double total = 0;
    for (const weft_step *step = first; may_follow(step, &work->snapshot->formula); step = step->next) {
        if (work->step_count == WEFT_MAX_SEQUENCE || work->piece_count + WEFT_MAX_BATCH > MOST_PIECES ||
            work->spare_count > MOST_SPARE || (is_on_host && (total += work_of(step)) > MOST_HOST_WORK) ||
            !add_inputs(work, step))
            break;
        ++*count;
        for (int i = 0; i < step->result_count; i++)
            if (!place_result(work, &step->results[i]))
                return false;
        add_launches(work, step);
        work->ends_plan = !step->next;
    }
    return true;
}

static weft_status dispatch(assembly *work, const weft_step *first) {
    enum { KEPT, WRITTEN, READ, KINDS };
    weft_device *device = work->device;
    uint32_t count = 0, ends[KINDS];
    for (int kind = KEPT; kind < KINDS; ends[kind++] = count)
        for (const slot *own = work->slots; own < work->slots + work->slot_count; own++)
            if (kind == (!own->is_written ? READ : own->is_spare ? WRITTEN : KEPT))
                work->buffers[count++] = own->storage->buffer;
    work->sequence = (weft_sequence){sizeof work->sequence, work->step_count, work->steps,  count,
                                     ends[WRITTEN],         ends[KEPT],       work->buffers};
    device->may_abandon = false;
    bool in_background = device->unfinished.is_allowed && work->ends_plan;
    weft_status status = weft_check_interrupt() == WEFT_OK
                             ? weft_dispatch_sequence(device, &work->sequence, first, in_background)
                             : weft_failed();
    for (int i = 0; status == WEFT_OK && in_background && i < work->slot_count; i++)
        weft_unfinished_add(&device->unfinished, work->slots[i].storage);
    return status;
}

static void commit(assembly *work, const weft_step *step, int count) {
    weft_node *const *nodes = work->snapshot->nodes;
    for (int i = 0; i < work->replaced_count; i++) {
        nodes[work->replaced[i]]->storage->foreign = false;
        nodes[work->replaced[i]]->storage = NULL;
    }
    for (; count > 0; count--, step = step->next)
        for (int i = 0; i < step->result_count; i++)
            weft_node_store(nodes[step->results[i].term], nodes[step->results[i].term]->storage);
}

static void take_back(assembly *work, const weft_step *step, int count) {
    for (; count > 0; count--, step = step->next)
        for (int i = 0; i < step->result_count; i++)
            work->snapshot->nodes[step->results[i].term]->storage = NULL;
    for (const slot *own = work->slots; own < work->slots + work->slot_count; own++)
        weft_storage_release(work->device, own->is_new ? own->storage : NULL);
}

weft_status weft_execute_sequence(weft_device *device, const weft_snapshot *snapshot, const weft_step *first,
                                  int *count) {
    const weft_step *step = first;
    for (int i = 0; i < LEAST_STEPS; i++, step = step->next)
        if (!may_follow(step, &snapshot->formula))
            return WEFT_ERROR_UNSUPPORTED;
    weft_saved_error earlier;
    weft_error_save(&earlier);
    assembly *work = device->assembly ? device->assembly : (device->assembly = malloc(sizeof *work));
    if (!work)
        return WEFT_ERROR_UNSUPPORTED;
    work->device = device;
    work->snapshot = snapshot;
    work->slot_count = work->spare_count = work->replaced_count = work->piece_count = 0;
    work->step_count = 0;
    weft_status status = WEFT_ERROR_UNSUPPORTED;
    if (!assemble(work, first, count))
        weft_error_restore(&earlier);
    else if (work->step_count >= LEAST_STEPS)
        status = dispatch(work, first);
    (status == WEFT_OK ? commit : take_back)(work, first, *count);
    return status;
}
