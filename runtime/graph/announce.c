/* Telling the plugin of a plan's work before it runs. */
#include "runtime/device/dispatch.h"
#include "runtime/graph/execute.h"

/* A term's token is the node of the term that first had its buffer. */
static void announce_pieces(weft_device *device, weft_piece *pieces, const weft_snapshot *snapshot,
                            const uint16_t *owners) {
    for (weft_piece *piece = pieces; piece; piece = piece->next) {
        if (piece->prepared->declined)
            return;
        for (uint32_t i = 0; i < piece->program.operand_count; i++)
            if (piece->bindings[i].term != WEFT_NO_TERM)
                piece->operands[i].buffer = (weft_buffer *)snapshot->nodes[owners[piece->bindings[i].term]];
    }
    weft_executable *executables[WEFT_MAX_BATCH];
    const weft_launch *launches[WEFT_MAX_BATCH];
    if (pieces)
        device->lookahead->expect_programs(device->queue, weft_list_pieces(pieces, executables, launches), executables,
                                           launches);
}

bool weft_announce(weft_device *device, const weft_snapshot *snapshot, weft_step *steps) {
    bool is_one_kernel = !steps->next && !steps->copy && steps->call == WEFT_NO_TERM &&
                         (!steps->pieces || steps->pieces->program.loop_count == 1);
    if (is_one_kernel)
        return false;
    uint16_t owners[WEFT_MAX_TERMS];
    for (int t = 0; t < snapshot->formula.term_count; t++)
        owners[t] = (uint16_t)t;
    for (const weft_step *step = steps; step; step = step->next) {
        for (const weft_result *result = step->results; result < step->results + step->result_count; result++)
            owners[result->term] = result->donor == WEFT_NO_TERM ? result->term : owners[result->donor];
        announce_pieces(device, step->copy, snapshot, owners);
        announce_pieces(device, step->pieces, snapshot, owners);
        if (step->call != WEFT_NO_TERM) {
            weft_bound_call bound;
            weft_bind_call(&bound, snapshot->nodes[step->call]);
            device->lookahead->expect_call(device->queue, &bound.call);
        }
    }
    return true;
}
