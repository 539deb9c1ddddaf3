/* Finds the rounds of a loop among the steps of a sequence.
 *
 * A round is `period` steps. All rounds run the same programs with the same extents, strides and seams, but each has
 * its own scalars. The buffers of a round are numbered in order of appearance, and such a number is a role. When a
 * stencil writes to two buffers in turn, role 0 is always the one that is read and role 1 the one that is written. */
#ifndef WEFT_KERNELS_ROUNDS_H
#define WEFT_KERNELS_ROUNDS_H

#include "kernels/outline.h"
#include <weft/plugin.h>

enum { WEFT_ROUND_STEPS = 16, WEFT_ROUND_PIECES = 64, WEFT_ROUND_OPERANDS = 384, WEFT_ROUND_ROLES = 24 };

/* What may differ from round to round. The offsets into a buffer that is only read always may. */
typedef enum weft_round_kind {
    WEFT_ROUNDS_SLIDING, /* all offsets, as in a sweep, but each role keeps its buffer */
    WEFT_ROUNDS_SWAPPING /* the buffers, as in a stencil, but each field keeps its offsets */
} weft_round_kind;

typedef struct weft_role {
    int64_t length;
    int bytes; /* of an element */
    bool is_written;
    bool is_input; /* the round needs the values that it has at the start */
    int source;    /* for an input: the role that had its buffer in the round before */
    bool is_field; /* written, or an input whose buffer changes */
} weft_role;

/* One program of a round. */
typedef struct weft_round_piece {
    const weft_executable *executable;
    const weft_outline *outline;
    const weft_launch *launch; /* in the first round */
    int step, place;           /* within the round, and within that step */
    int first_operand;         /* among those of the round */
} weft_round_piece;

typedef struct weft_rounds {
    const weft_sequence *sequence;
    int first, period, count; /* the step that starts the first round, the steps of a round, and the rounds */
    int piece_count, operand_count, role_count;
    weft_round_piece pieces[WEFT_ROUND_PIECES];
    int16_t operand_roles[WEFT_ROUND_OPERANDS]; /* -1 for a coordinate */
    bool slides[WEFT_ROUND_OPERANDS];           /* the operand's offset is not the same in all rounds */
    weft_role roles[WEFT_ROUND_ROLES];
    weft_buffer *buffers[WEFT_MAX_SEQUENCE][WEFT_ROUND_ROLES]; /* by round and role */
} weft_rounds;

typedef const weft_outline *weft_outline_getter(const weft_executable *executable);

/* Finds the two or more rounds that cover the most steps, with the shortest period that does about as well.
 *
 * Swapping rounds need not store what only passes from one round to the next. They end early enough that the sources
 * of the input fields, in the last round, are the only buffers whose new values anything reads afterwards. */
bool weft_find_rounds(const weft_sequence *sequence, weft_outline_getter *outline_of, weft_round_kind kind,
                      weft_rounds *rounds);

static inline const weft_launch *weft_round_launch(const weft_rounds *rounds, int round,
                                                   const weft_round_piece *piece) {
    return rounds->sequence->steps[rounds->first + round * rounds->period + piece->step].launches[piece->place];
}

static inline const weft_instruction *weft_access_of(const weft_outline *outline, int operand) {
    return &outline->instructions[outline->accesses[operand]];
}

/* Whether the role's values pass from one round to the next, and change on the way. */
static inline bool weft_role_is_carried(const weft_role *role) { return role->is_field && role->is_input; }

/* Whether all pieces have the same extents, and no element of a written buffer is used at two different coordinates.
 * Then each coordinate can go through all sliding rounds on its own. */
bool weft_rounds_are_pointwise(const weft_rounds *rounds);

#endif
