/* Recovers a grid from launches whose axes have been merged. The shapes are guessed from the strides. Each operand is
 * then checked against them exactly, so a wrong guess can only make the search fail. */
#include "kernels/stencil.h"

#include <string.h>

/* The strides other than 1 that a field is used with: none on a line, that of a row, or those of a row and a plane. */
typedef struct pitches {
    int count;
    int64_t row, plane;
} pitches;

static bool add_pitch(pitches *own, int64_t stride) {
    if (stride == 1 || (own->count > 0 && (stride == own->row || stride == own->plane)))
        return true;
    own->row = own->count > 0 ? weft_least(own->row, stride) : stride;
    own->plane = weft_most(own->plane, stride);
    return stride > 1 && ++own->count <= 2;
}

static void choose_roles(weft_stencil *stencil, bool with_constants) {
    const weft_rounds *rounds = stencil->rounds;
    for (int role = 0; role < rounds->role_count; role++)
        for (int field = 0; field < rounds->role_count; field++)
            stencil->is_on_grid[role] |= rounds->roles[field].is_field && (with_constants || field == role) &&
                                         rounds->roles[field].length == rounds->roles[role].length;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++)
        for (int i = 0; i < piece->outline->operand_count; i++) {
            int role = rounds->operand_roles[piece->first_operand + i];
            if (role >= 0 && !rounds->roles[role].is_field &&
                (rounds->slides[piece->first_operand + i] || weft_is_complex(weft_access_of(piece->outline, i)->dtype)))
                stencil->is_on_grid[role] = false;
        }
}

static int field_of(const weft_stencil *stencil, const weft_round_piece *piece, int operand) {
    int role = stencil->rounds->operand_roles[piece->first_operand + operand];
    return role >= 0 && stencil->is_on_grid[role] ? role : -1;
}

static bool collect_pitches(const weft_stencil *stencil, pitches *all) {
    const weft_rounds *rounds = stencil->rounds;
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++)
        for (int i = 0; i < piece->outline->operand_count; i++) {
            int role = field_of(stencil, piece, i);
            for (uint32_t axis = 0; role >= 0 && axis < piece->launch->axis_count; axis++)
                if (piece->launch->extents[axis] > 1 &&
                    !add_pitch(&all[role], piece->launch->operands[i].strides[axis]))
                    return false;
        }
    return true;
}

/* A field that is only used with merged axes takes the pitches of another, at best of one with the same length. */
static pitches choose_pitches(const weft_rounds *rounds, const pitches *all, int role) {
    pitches best = all[role];
    int64_t length = rounds->roles[role].length;
    for (int any_length = 0; any_length < 2; any_length++)
        for (int other = 0; other < rounds->role_count; other++)
            if (all[other].count > best.count && length % all[other].plane == 0 &&
                (any_length || rounds->roles[other].length == length))
                best = all[other];
    return best;
}

static bool find_shapes(const weft_rounds *rounds, weft_stencil *stencil) {
    pitches all[WEFT_ROUND_ROLES] = {0};
    if (!collect_pitches(stencil, all))
        return false;
    for (int role = 0; role < rounds->role_count; role++) {
        if (!stencil->is_on_grid[role])
            continue;
        pitches own = choose_pitches(rounds, all, role);
        int64_t length = rounds->roles[role].length;
        int *shape = stencil->shapes[role];
        shape[WEFT_Z] = own.count > 0 ? (int)(length / own.plane) : 1;
        shape[WEFT_Y] = own.count > 0 ? (int)(own.plane / own.row) : 1;
        shape[WEFT_X] = (int)(own.count > 0 ? own.row : length);
        if (weft_grid_points(shape) != length)
            return false;
        for (int d = 0; d < WEFT_GRID_RANK; d++)
            stencil->grid[d] = (int)weft_most(stencil->grid[d], shape[d]);
    }
    for (int role = 0; role < rounds->role_count; role++)
        if (memcmp(stencil->shapes[role], stencil->shapes[rounds->roles[role].source], sizeof *stencil->shapes) != 0)
            return false;
    return true;
}

static int64_t pitch_of(const int *shape, int d) {
    return d == WEFT_X ? 1 : (int64_t)shape[WEFT_X] * (d == WEFT_Y ? 1 : shape[WEFT_Y]);
}

static int coordinate_of(const int *shape, int d, int64_t position) {
    return (int)(position / pitch_of(shape, d) % shape[d]);
}

/* An axis that is longer than its dimension is a merged one, and goes on in the dimensions outside that. */
static bool place_axis(const int *shape, int axis, int64_t extent, int64_t stride, weft_stencil_piece *box) {
    int d = WEFT_X;
    while (d >= 0 && (pitch_of(shape, d) != stride || shape[d] == 1))
        d--;
    for (int scale = 1; d >= 0 && box->axis[d] < 0; scale *= shape[d--]) {
        bool fits = box->origin[d] + extent <= shape[d];
        if (!fits && (box->origin[d] != 0 || extent % shape[d] != 0))
            return false;
        box->axis[d] = axis;
        box->scale[d] = scale;
        box->extent[d] = fits ? (int)extent : shape[d];
        if (fits)
            return true;
        extent /= shape[d];
    }
    return false;
}

static bool find_box(const weft_launch *launch, const weft_operand *store, const int *shape, weft_stencil_piece *box) {
    for (int d = 0; d < WEFT_GRID_RANK; d++) {
        box->origin[d] = coordinate_of(shape, d, store->offset);
        box->extent[d] = 1;
        box->axis[d] = -1;
    }
    for (int axis = 0; axis < (int)launch->axis_count; axis++)
        if (launch->extents[axis] > 1 && !place_axis(shape, axis, launch->extents[axis], store->strides[axis], box))
            return false;
    return true;
}

/* Whether the operand has a seam that leads from the end of a dimension back to its start. */
static bool wraps(const weft_operand *operand, const int *shape, const weft_stencil_piece *box, int d) {
    int64_t from = (int64_t)(shape[d] - coordinate_of(shape, d, operand->offset)) * box->scale[d];
    for (int outer = 0; outer < d; outer++)
        if (box->axis[outer] == box->axis[d])
            return false;
    for (const weft_seam *seam = operand->seams; seam < operand->seams + operand->seam_count; seam++)
        if (seam->axis == box->axis[d] && seam->from == from && seam->jump == -shape[d] * pitch_of(shape, d))
            return true;
    return false;
}

static bool find_shift(const weft_operand *operand, const int *shape, const int *grid, const weft_stencil_piece *box,
                       int *shift) {
    int64_t seams = 0;
    for (int d = 0; d < WEFT_GRID_RANK; d++) {
        int origin = coordinate_of(shape, d, operand->offset);
        if (box->extent[d] > 1 && operand->strides[box->axis[d]] * box->scale[d] != pitch_of(shape, d))
            return false;
        if (origin + box->extent[d] > shape[d]) {
            if (operand->seam_count == 0 || shape[d] != grid[d] || box->extent[d] > shape[d] ||
                !wraps(operand, shape, box, d))
                return false;
            seams++;
        }
        int ahead = (origin - box->origin[d] + grid[d]) % grid[d];
        shift[d] = ahead > grid[d] / 2 ? ahead - grid[d] : ahead;
        if (shift[d] > WEFT_STENCIL_RADIUS || shift[d] < -WEFT_STENCIL_RADIUS)
            return false;
    }
    return seams == operand->seam_count && operand->offset >= 0 && operand->offset < operand->length;
}

static bool place_piece(weft_stencil *stencil, const weft_round_piece *piece, weft_stencil_piece *box) {
    const weft_outline *outline = piece->outline;
    const weft_instruction *last = &outline->instructions[outline->instruction_count - 1];
    if (last->code != WEFT_CODE_STORE || !find_box(piece->launch, &piece->launch->operands[last->slot],
                                                   stencil->shapes[field_of(stencil, piece, last->slot)], box))
        return false;
    for (int i = 0; i < outline->operand_count; i++) {
        int role = field_of(stencil, piece, i), code = weft_access_of(outline, i)->code;
        int *shift = stencil->accesses[piece->first_operand + i].shift;
        if (role >= 0 && (code == WEFT_CODE_GATHER ||
                          !find_shift(&piece->launch->operands[i], stencil->shapes[role], stencil->grid, box, shift)))
            return false;
        if (code == WEFT_CODE_STORE && (shift[WEFT_Z] || shift[WEFT_Y] || shift[WEFT_X]))
            return false;
    }
    return true;
}

bool weft_place_on_grid(const weft_rounds *rounds, bool with_constants, weft_stencil *stencil) {
    memset(stencil, 0, sizeof *stencil);
    stencil->rounds = rounds;
    choose_roles(stencil, with_constants);
    bool placed = find_shapes(rounds, stencil);
    for (int i = 0; placed && i < rounds->piece_count; i++)
        placed = place_piece(stencil, &rounds->pieces[i], &stencil->pieces[i]);
    return placed;
}
