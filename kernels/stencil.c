/* The flow of values through a stencil's round. */
#include "kernels/stencil.h"

#include <string.h>

static const int NO_SHIFT[WEFT_GRID_RANK];

static void widen(weft_reach *reach, const weft_reach *source, const int *shift) {
    for (int d = 0; d < WEFT_GRID_RANK; d++) {
        reach->before[d] = (int)weft_most(reach->before[d], source->before[d] - shift[d]);
        reach->after[d] = (int)weft_most(reach->after[d], source->after[d] + shift[d]);
    }
}

static bool add_version(weft_stencil *stencil, int role, int step, int base) {
    if (stencil->version_count == WEFT_STENCIL_VERSIONS)
        return false;
    stencil->versions[stencil->version_count] = (weft_field_version){role, step, base, .reach = {{0}, {0}}};
    stencil->latest[role] = stencil->version_count++;
    return true;
}

/* The version that a piece copies without moving it, or -1 if it does something else. */
static int copied_version(const weft_stencil *stencil, const weft_round_piece *piece) {
    const weft_instruction *load = piece->outline->instructions;
    if (piece->outline->instruction_count != 2 || load->code != WEFT_CODE_LOAD)
        return -1;
    const weft_stencil_access *access = &stencil->accesses[piece->first_operand + load->slot];
    return memcmp(access->shift, NO_SHIFT, sizeof NO_SHIFT) == 0 ? access->version : -1;
}

/* The pieces of one step, from `first` up to `end`. */
typedef struct step_pieces {
    const weft_round_piece *first, *end;
} step_pieces;

/* Gives each load the version that its field has before the step. Counts the elements stored in each field. */
static void connect_loads(weft_stencil *stencil, step_pieces step, int64_t *stored) {
    const weft_rounds *rounds = stencil->rounds;
    for (const weft_round_piece *piece = step.first; piece < step.end; piece++)
        for (int i = 0; i < piece->outline->operand_count; i++) {
            int role = rounds->operand_roles[piece->first_operand + i];
            stencil->accesses[piece->first_operand + i].version = role >= 0 ? stencil->latest[role] : -1;
            if (weft_access_of(piece->outline, i)->code == WEFT_CODE_STORE)
                stored[role] += weft_loop_size(piece->launch, 0);
        }
}

/* A version that the step fills completely has no base yet. If its edges are copied from another, that one serves. */
static void connect_store(weft_stencil *stencil, const weft_round_piece *piece, int operand) {
    int index = stencil->latest[stencil->rounds->operand_roles[piece->first_operand + operand]];
    int copied = copied_version(stencil, piece);
    weft_field_version *version = &stencil->versions[index];
    stencil->accesses[piece->first_operand + operand].version = index;
    if (version->base < 0)
        version->base = copied;
    if (version->base >= 0)
        widen(&version->reach, &stencil->versions[version->base].reach, NO_SHIFT);
    stencil->pieces[piece - stencil->rounds->pieces].is_redundant = copied >= 0 && copied == version->base;
    for (int i = 0; i < piece->outline->operand_count; i++) {
        const weft_stencil_access *load = &stencil->accesses[piece->first_operand + i];
        if (weft_access_of(piece->outline, i)->code == WEFT_CODE_LOAD && load->version >= 0)
            widen(&version->reach, &stencil->versions[load->version].reach, load->shift);
    }
}

static bool add_step(weft_stencil *stencil, step_pieces step) {
    const weft_rounds *rounds = stencil->rounds;
    int64_t stored[WEFT_ROUND_ROLES] = {0};
    connect_loads(stencil, step, stored);
    for (int role = 0; role < rounds->role_count; role++)
        if (stored[role] > 0 && !add_version(stencil, role, step.first->step,
                                             stored[role] < rounds->roles[role].length ? stencil->latest[role] : -1))
            return false;
    for (const weft_round_piece *piece = step.first; piece < step.end; piece++)
        for (int i = 0; i < piece->outline->operand_count; i++)
            if (weft_access_of(piece->outline, i)->code == WEFT_CODE_STORE)
                connect_store(stencil, piece, i);
    return true;
}

bool weft_find_stencil(const weft_rounds *rounds, bool with_constants, weft_stencil *stencil) {
    if (!weft_place_on_grid(rounds, with_constants, stencil))
        return false;
    for (int role = 0; role < rounds->role_count; role++) {
        stencil->latest[role] = -1;
        if (stencil->is_on_grid[role] && rounds->roles[role].is_input)
            add_version(stencil, role, -1, -1);
    }
    int inputs = stencil->version_count;
    const weft_round_piece *end = rounds->pieces + rounds->piece_count;
    for (step_pieces step = {rounds->pieces, rounds->pieces}; step.first < end; step.first = step.end) {
        while (step.end < end && step.end->step == step.first->step)
            step.end++;
        if (!add_step(stencil, step))
            return false;
    }
    for (int input = 0; input < inputs; input++) {
        if (weft_stencil_result(stencil, input) < 0)
            return false;
        widen(&stencil->reach, &stencil->versions[weft_stencil_result(stencil, input)].reach, NO_SHIFT);
    }
    return inputs > 0;
}
