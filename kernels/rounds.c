#include "kernels/rounds.h"

#include <string.h>

typedef struct search {
    const weft_sequence *sequence;
    weft_outline_getter *outline_of;
    weft_round_kind kind;
    uint8_t forms[WEFT_MAX_SEQUENCE]; /* for each step, the first one with the same programs and layout */
} search;

/* For so few numbers this is faster than memcmp. */
static bool are_equal(const int64_t *a, const int64_t *b, uint32_t count) {
    while (count > 0 && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

static bool have_same_layout(const weft_launch *a, const weft_launch *b, int operand_count) {
    if (a->axis_count != b->axis_count || !are_equal(a->extents, b->extents, a->axis_count))
        return false;
    for (const weft_operand *x = a->operands, *y = b->operands; x < a->operands + operand_count; x++, y++)
        if (x->seam_count != y->seam_count || (x->buffer && x->length != y->length) ||
            !are_equal(x->strides, y->strides, a->axis_count) ||
            (x->seam_count > 0 && memcmp(x->seams, y->seams, (size_t)x->seam_count * sizeof *x->seams) != 0))
            return false;
    return true;
}

static bool have_same_form(const search *state, const weft_sequence_step *a, const weft_sequence_step *b) {
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++)
        same = a->executables[i] == b->executables[i] &&
               have_same_layout(a->launches[i], b->launches[i], state->outline_of(a->executables[i])->operand_count);
    return same;
}

static void find_forms(search *state) {
    const weft_sequence_step *steps = state->sequence->steps;
    for (int step = 0; step < (int)state->sequence->step_count; step++) {
        int form = 0;
        while (form < step && (state->forms[form] != form || !have_same_form(state, &steps[form], &steps[step])))
            form++;
        state->forms[step] = (uint8_t)form;
    }
}

/* Whether the steps from `first` up to `end` use what a buffer holds before them. If they leave the buffer alone, the
 * answer is `otherwise`. */
static bool uses_values(const search *state, int first, int end, const weft_buffer *buffer, bool otherwise) {
    for (const weft_sequence_step *step = state->sequence->steps + first; first < end; first++, step++) {
        int64_t stored = 0, length = 0;
        for (uint32_t i = 0; i < step->count; i++) {
            const weft_outline *outline = state->outline_of(step->executables[i]);
            for (int operand = 0; operand < outline->operand_count; operand++) {
                if (step->launches[i]->operands[operand].buffer != buffer)
                    continue;
                if (weft_access_of(outline, operand)->code != WEFT_CODE_STORE)
                    return true;
                stored += weft_loop_size(step->launches[i], 0);
                length = step->launches[i]->operands[operand].length;
            }
        }
        if (stored > 0)
            return stored < length;
    }
    return otherwise;
}

static int index_of(weft_buffer *const *buffers, int count, const weft_buffer *buffer) {
    for (int i = 0; i < count; i++)
        if (buffers[i] == buffer)
            return i;
    return -1;
}

static bool add_piece(weft_rounds *rounds, weft_round_piece piece) {
    if (rounds->piece_count == WEFT_ROUND_PIECES ||
        rounds->operand_count + piece.outline->operand_count > WEFT_ROUND_OPERANDS)
        return false;
    rounds->pieces[rounds->piece_count++] = piece;
    for (int i = 0; i < piece.outline->operand_count; i++) {
        const weft_operand *operand = &piece.launch->operands[i];
        const weft_instruction *access = weft_access_of(piece.outline, i);
        int role = index_of(rounds->buffers[0], rounds->role_count, operand->buffer);
        if (role < 0 && operand->buffer) {
            if (rounds->role_count == WEFT_ROUND_ROLES)
                return false;
            role = rounds->role_count++;
            rounds->buffers[0][role] = operand->buffer;
            rounds->roles[role] = (weft_role){operand->length, weft_dtypes[access->dtype].bytes, .source = role};
        }
        if (access->code == WEFT_CODE_STORE)
            rounds->roles[role].is_written = rounds->roles[role].is_field = true;
        rounds->operand_roles[rounds->operand_count++] = (int16_t)role;
    }
    return true;
}

static bool describe_first_round(const search *state, weft_rounds *rounds) {
    rounds->piece_count = rounds->operand_count = rounds->role_count = 0;
    for (int step = 0; step < rounds->period; step++) {
        const weft_sequence_step *own = &state->sequence->steps[rounds->first + step];
        for (int i = 0; i < (int)own->count; i++)
            if (!add_piece(rounds, (weft_round_piece){own->executables[i], state->outline_of(own->executables[i]),
                                                      own->launches[i], step, i, rounds->operand_count}))
                return false;
    }
    for (int role = 0; role < rounds->role_count; role++)
        rounds->roles[role].is_input =
            !rounds->roles[role].is_written ||
            uses_values(state, rounds->first, rounds->first + rounds->period, rounds->buffers[0][role], true);
    return true;
}

/* Fails unless each role has one buffer in this round, and each buffer one role. */
static bool find_buffers(weft_rounds *rounds, int round) {
    weft_buffer **buffers = rounds->buffers[round];
    int known = 0;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++) {
        const weft_operand *operands = weft_round_launch(rounds, round, piece)->operands;
        for (int i = 0; i < piece->outline->operand_count; i++) {
            int role = rounds->operand_roles[piece->first_operand + i];
            if (role == known && index_of(buffers, known, operands[i].buffer) < 0)
                buffers[known++] = operands[i].buffer;
            else if (role == known || (role >= 0 && buffers[role] != operands[i].buffer))
                return false;
        }
    }
    return true;
}

/* The second round shows where each input comes from, and the later ones must agree. */
static bool follows(const search *state, weft_rounds *rounds, int round) {
    for (int i = 0; i < rounds->role_count; i++) {
        weft_role *role = &rounds->roles[i];
        int source = index_of(rounds->buffers[round - 1], rounds->role_count, rounds->buffers[round][i]);
        if (state->kind == WEFT_ROUNDS_SWAPPING && !role->is_input)
            continue;
        if (state->kind == WEFT_ROUNDS_SWAPPING && round == 1 && source >= 0) {
            role->source = source;
            role->is_field |= source != i;
        }
        if (source != role->source)
            return false;
    }
    return true;
}

/* Notes which offsets differ from those of the first round. Returns whether that of a field does. */
static bool compare_offsets(const weft_rounds *rounds, int round, bool *slides) {
    bool field_slides = false;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++) {
        const weft_operand *operands = weft_round_launch(rounds, round, piece)->operands;
        for (int i = 0; i < piece->outline->operand_count; i++)
            if (operands[i].offset != piece->launch->operands[i].offset) {
                int role = rounds->operand_roles[piece->first_operand + i];
                slides[piece->first_operand + i] = true;
                field_slides |= role >= 0 && rounds->roles[role].is_field;
            }
    }
    return field_slides;
}

static bool repeats(const search *state, int first, int period, int round) {
    return first + (round + 1) * period <= (int)state->sequence->step_count &&
           memcmp(state->forms + first, state->forms + first + (ptrdiff_t)round * period, (size_t)period) == 0;
}

static bool may_end(const search *state, const weft_rounds *rounds) {
    const weft_sequence *sequence = state->sequence;
    bool is_stale[WEFT_MAX_SEQUENCE_BUFFERS] = {false};
    for (int round = 0; round < rounds->count; round++)
        for (int role = 0; role < rounds->role_count; role++)
            if (rounds->roles[role].is_written)
                is_stale[index_of(sequence->buffers, (int)sequence->buffer_count, rounds->buffers[round][role])] = true;
    for (const weft_role *role = rounds->roles; role < rounds->roles + rounds->role_count; role++) {
        if (!weft_role_is_carried(role))
            continue;
        int result =
            index_of(sequence->buffers, (int)sequence->written_count, rounds->buffers[rounds->count - 1][role->source]);
        if (result < 0)
            return false;
        is_stale[result] = false;
    }
    for (uint32_t i = 0; i < sequence->written_count; i++)
        if (is_stale[i] && uses_values(state, rounds->first + rounds->count * rounds->period, (int)sequence->step_count,
                                       sequence->buffers[i], i < sequence->kept_count))
            return false;
    return true;
}

static bool is_stored_in(const search *state, int first, int end, const weft_buffer *buffer) {
    for (const weft_sequence_step *step = state->sequence->steps + first; first < end; first++, step++)
        for (uint32_t i = 0; i < step->count; i++) {
            const weft_outline *outline = state->outline_of(step->executables[i]);
            for (int operand = 0; operand < outline->operand_count; operand++)
                if (step->launches[i]->operands[operand].buffer == buffer &&
                    weft_access_of(outline, operand)->code == WEFT_CODE_STORE)
                    return true;
        }
    return false;
}

/* Whether a step and the one a period later could be the same step of two rounds. This rules out most periods and
 * starts at little cost. */
static bool may_recur(const search *state, int index, int period) {
    if (index < 0 || index + period >= (int)state->sequence->step_count ||
        state->forms[index] != state->forms[index + period])
        return false;
    const weft_sequence_step *step = &state->sequence->steps[index], *later = step + period;
    for (uint32_t i = 0; i < step->count; i++) {
        const weft_operand *a = step->launches[i]->operands, *b = later->launches[i]->operands;
        for (int left = state->outline_of(step->executables[i])->operand_count; left > 0; left--, a++, b++) {
            bool slides = state->kind == WEFT_ROUNDS_SWAPPING && a->buffer && a->offset != b->offset;
            if ((state->kind == WEFT_ROUNDS_SLIDING || slides) && a->buffer != b->buffer)
                return false;
            if (slides && is_stored_in(state, index, index + period, a->buffer))
                return false;
        }
    }
    return true;
}

/* Rounds that take in neither the middle of the sequence nor that of one of its halves are not worth a search. */
static bool may_be_period(const search *state, int period) {
    for (int quarter = 1; quarter < 4; quarter++) {
        int index = (int)state->sequence->step_count * quarter / 4;
        if (may_recur(state, index, period) || may_recur(state, index - period, period))
            return true;
    }
    return false;
}

/* Fills in the rounds with this start and period. Returns the steps that they cover, or 0 if there are not two. */
static int try_rounds(const search *state, int first, int period, weft_rounds *rounds) {
    rounds->first = first;
    rounds->period = period;
    bool swaps = state->kind == WEFT_ROUNDS_SWAPPING, ignored[WEFT_ROUND_OPERANDS];
    if (!repeats(state, first, period, 1) || !may_recur(state, first, period) || !describe_first_round(state, rounds))
        return 0;
    int count = 1;
    while (repeats(state, first, period, count) && find_buffers(rounds, count) && follows(state, rounds, count) &&
           !(swaps && compare_offsets(rounds, count, ignored)))
        count++;
    for (rounds->count = count; rounds->count > 1; rounds->count--)
        if (!swaps || may_end(state, rounds))
            return rounds->count * period;
    return 0;
}

bool weft_find_rounds(const weft_sequence *sequence, weft_outline_getter *outline_of, weft_round_kind kind,
                      weft_rounds *rounds) {
    enum { LATEST_START = 2 * WEFT_ROUND_STEPS };
    search state = {sequence, outline_of, kind, {0}};
    find_forms(&state);
    rounds->sequence = sequence;
    int steps = (int)sequence->step_count, best = 0, best_first = 0, best_period = 0;
    for (int period = 1; period <= WEFT_ROUND_STEPS; period++) {
        int to_beat = best > 0 ? best + period : 0;
        if (steps <= to_beat || !may_be_period(&state, period))
            continue;
        for (int first = 0; first <= LATEST_START && steps - first > to_beat; first++) {
            int covered = try_rounds(&state, first, period, rounds);
            if (covered > to_beat) {
                to_beat = best = covered;
                best_first = first;
                best_period = period;
            }
        }
    }
    if (best == 0)
        return false;
    if (rounds->first != best_first || rounds->period != best_period)
        try_rounds(&state, best_first, best_period, rounds);
    memset(rounds->slides, 0, sizeof rounds->slides);
    for (int round = 1; round < rounds->count; round++)
        compare_offsets(rounds, round, rounds->slides);
    return true;
}
