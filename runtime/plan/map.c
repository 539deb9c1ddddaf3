#include "runtime/plan/map.h"

#include <stdlib.h>

void weft_row_major_strides(int rank, const int64_t *extents, int64_t *strides) {
    /* The other extents of an empty array may multiply to anything, and its strides are never used. */
    uint64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        strides[axis] = (int64_t)stride;
        stride *= (uint64_t)extents[axis];
    }
}

void weft_broadcast_strides(int own_rank, const int64_t *own, int rank, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = rank - 1, mine = own_rank - 1; axis >= 0; axis--, mine--) {
        int64_t extent = mine >= 0 ? own[mine] : 1;
        strides[axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
}

bool weft_map_is_contiguous(const weft_map *map) {
    int64_t stride = 1;
    for (int axis = map->rank - 1; axis >= 0; axis--) {
        if (map->extents[axis] != 1 && map->strides[axis] != stride)
            return false;
        stride *= map->extents[axis];
    }
    return true;
}

void weft_map_order(const weft_map *map, int *axes) {
    for (int axis = 0; axis < map->rank; axis++) {
        int place = axis;
        for (; place > 0 && llabs(map->strides[axes[place - 1]]) < llabs(map->strides[axis]); place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
}

int64_t weft_map_spread(const weft_map *map) {
    int64_t spread = 1;
    for (int axis = 0; axis < map->rank; axis++)
        if (map->strides[axis] != 0 && __builtin_mul_overflow(spread, map->extents[axis], &spread))
            return INT64_MAX;
    return spread;
}

/* Drops axes of extent 1 and joins neighbours that step as one. Returns the new rank. */
static int simplify(const weft_map *map, int64_t *extents, int64_t *strides) {
    int rank = 0;
    for (int axis = 0; axis < map->rank; axis++) {
        if (map->extents[axis] == 1)
            continue;
        if (rank > 0 && strides[rank - 1] == map->strides[axis] * map->extents[axis])
            extents[rank - 1] *= map->extents[axis];
        else
            extents[rank++] = map->extents[axis];
        strides[rank - 1] = map->strides[axis];
    }
    return rank;
}

static void unravel(int64_t number, int rank, const int64_t *extents, int64_t *coordinates) {
    for (int axis = rank - 1; axis > 0; axis--) {
        coordinates[axis] = number % extents[axis];
        number /= extents[axis];
    }
    coordinates[0] = number;
}

/* One step along an outer axis moves the inner coordinates by some amounts. If repeating those moves never leaves the
 * inner box, nothing ever carries from one inner axis to the next, and the composition is linear. */
bool weft_map_compose(const weft_map *outer, const weft_map *inner, int64_t *strides, int64_t *offset) {
    int64_t extents[WEFT_MAX_RANK] = {1}, steps[WEFT_MAX_RANK] = {0};
    int rank = simplify(inner, extents, steps);
    rank += rank == 0;
    int64_t start[WEFT_MAX_RANK], low[WEFT_MAX_RANK], high[WEFT_MAX_RANK], next[WEFT_MAX_RANK];
    unravel(outer->offset, rank, extents, start);
    int64_t first = inner->offset;
    for (int j = 0; j < rank; j++) {
        low[j] = high[j] = start[j];
        first += start[j] * steps[j];
    }
    for (int axis = 0; axis < outer->rank; axis++) {
        int64_t stride = 0;
        if (outer->extents[axis] > 1 && outer->strides[axis] != 0) {
            unravel(outer->offset + outer->strides[axis], rank, extents, next);
            for (int j = 0; j < rank; j++) {
                int64_t move = next[j] - start[j], reach;
                if (__builtin_mul_overflow(move, outer->extents[axis] - 1, &reach) || reach <= -extents[j] ||
                    reach >= extents[j])
                    return false;
                *(move < 0 ? &low[j] : &high[j]) += reach;
                if (low[j] < 0 || high[j] >= extents[j])
                    return false;
                stride += move * steps[j];
            }
        }
        strides[axis] = stride;
    }
    *offset = first;
    return true;
}

bool weft_map_box(const weft_map *window, weft_dims shape, weft_box *box) {
    int64_t stride = 1;
    int own = window->rank - 1;
    if (shape.count > 0)
        unravel(window->offset, shape.count, shape.values, box->starts);
    for (int axis = shape.count - 1;; axis--) {
        while (own >= 0 && window->extents[own] == 1)
            own--;
        if (axis < 0)
            return own < 0;
        bool moves = own >= 0 && shape.values[axis] > 1 && window->strides[own] == stride;
        box->extents[axis] = moves ? window->extents[own--] : 1;
        if (box->starts[axis] + box->extents[axis] > shape.values[axis])
            return false;
        stride *= shape.values[axis];
    }
}
