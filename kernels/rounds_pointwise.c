/* Proves that the coordinates of a round never meet, as the columns of a sweep down the rows do not. */
#include "kernels/rounds.h"

#include <stdlib.h>
#include <string.h>

/* The offsets at which the rounds use one buffer, all with the same strides. */
typedef struct uses {
    const weft_operand *first;
    int64_t lowest, highest, spacing; /* any two offsets differ by a multiple of the spacing */
} uses;

/* Makes the spacing the greatest common divisor of itself and `distance`. */
static void add_distance(uses *all, int64_t distance) {
    for (distance = llabs(distance); distance != 0 && distance != all->spacing;) {
        int64_t rest = all->spacing % distance;
        all->spacing = distance;
        distance = rest;
    }
}

/* Adds operand number `index` of a piece. Only its offset differs from round to round, and usually by a constant step.
 */
static bool add_uses(uses *all, const weft_rounds *rounds, const weft_round_piece *piece, int index) {
    const weft_operand *operand = &piece->launch->operands[index];
    if (!all->first)
        *all = (uses){operand, operand->offset, operand->offset, 0};
    int64_t earlier = all->first->offset;
    for (int round = 0; round < rounds->count; round++) {
        int64_t offset = weft_round_launch(rounds, round, piece)->operands[index].offset;
        all->lowest = weft_least(all->lowest, offset);
        all->highest = weft_most(all->highest, offset);
        add_distance(all, offset - earlier);
        earlier = offset;
    }
    return weft_access_of(piece->outline, index)->code != WEFT_CODE_GATHER && operand->seam_count == 0 &&
           memcmp(operand->strides, all->first->strides, piece->launch->axis_count * sizeof(int64_t)) == 0;
}

/* The offsets count as one more axis. Positions are all distinct if each stride exceeds the span of the other axes
 * whose strides are no longer. */
static bool are_distinct(const uses *all, const weft_launch *launch) {
    int64_t strides[WEFT_OUTLINE_AXES + 1], spans[WEFT_OUTLINE_AXES + 1];
    uint32_t count = launch->axis_count;
    for (uint32_t axis = 0; axis < count; axis++) {
        strides[axis] = llabs(all->first->strides[axis]);
        spans[axis] = strides[axis] * (launch->extents[axis] - 1);
        if (strides[axis] == 0 && launch->extents[axis] > 1)
            return false;
    }
    strides[count] = all->spacing;
    spans[count] = all->highest - all->lowest;
    for (uint32_t axis = 0; axis <= count; axis++) {
        int64_t inner = 0;
        for (uint32_t other = 0; other <= count; other++)
            inner += other != axis && strides[other] <= strides[axis] ? spans[other] : 0;
        if (spans[axis] > 0 && inner >= strides[axis])
            return false;
    }
    return true;
}

bool weft_rounds_are_pointwise(const weft_rounds *rounds) {
    const weft_launch *first = rounds->pieces->launch;
    size_t axis_bytes = first->axis_count * sizeof(int64_t);
    uses all[WEFT_ROUND_ROLES] = {0};
    for (const weft_round_piece *piece = rounds->pieces; piece < rounds->pieces + rounds->piece_count; piece++) {
        if (first->axis_count > WEFT_OUTLINE_AXES || piece->launch->axis_count != first->axis_count ||
            memcmp(piece->launch->extents, first->extents, axis_bytes) != 0)
            return false;
        for (int i = 0; i < piece->outline->operand_count; i++) {
            int role = rounds->operand_roles[piece->first_operand + i];
            if (role >= 0 && rounds->roles[role].is_written && !add_uses(&all[role], rounds, piece, i))
                return false;
        }
    }
    for (int role = 0; role < rounds->role_count; role++)
        if (all[role].first && !are_distinct(&all[role], first))
            return false;
    return true;
}
