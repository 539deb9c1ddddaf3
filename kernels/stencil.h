/* A round of a loop as a stencil: pieces that fill boxes of one grid from nearby points.
 *
 * The grid always has three dimensions. One of two dimensions has extent 1 in Y, and a line has extent 1 in Z too. It
 * is as large as the largest field, and it wraps round. So a roll is a small shift, and so is the copy of one edge to
 * the opposite one. A field that is smaller, as on a staggered grid, leaves some points unused.
 *
 * Each step gives the fields that it writes a new version, so an update in place needs no special care. */
#ifndef WEFT_KERNELS_STENCIL_H
#define WEFT_KERNELS_STENCIL_H

#include "kernels/rounds.h"

enum { WEFT_Z, WEFT_Y, WEFT_X, WEFT_GRID_RANK };
enum { WEFT_STENCIL_VERSIONS = 48, WEFT_STENCIL_RADIUS = 16 };

/* How far the points that a value depends on lie before it and after it. */
typedef struct weft_reach {
    int before[WEFT_GRID_RANK], after[WEFT_GRID_RANK];
} weft_reach;

typedef struct weft_field_version {
    int role;
    int step;         /* that makes it; -1 for an input of the round */
    int base;         /* the version whose values it has where no piece stores, or -1 */
    weft_reach reach; /* into the inputs of the round */
} weft_field_version;

typedef struct weft_stencil_piece {
    int origin[WEFT_GRID_RANK], extent[WEFT_GRID_RANK];
    /* One point along a dimension is `scale` along this axis of the launch. The axis is -1 if none moves that way. */
    int axis[WEFT_GRID_RANK], scale[WEFT_GRID_RANK];
    bool is_redundant; /* only copies from the base of the version that it stores */
} weft_stencil_piece;

typedef struct weft_stencil_access {
    int version;               /* that is loaded or stored; -1 unless the operand is in a field */
    int shift[WEFT_GRID_RANK]; /* from the point that is stored */
} weft_stencil_access;

typedef struct weft_stencil {
    const weft_rounds *rounds;
    int grid[WEFT_GRID_RANK];
    bool is_on_grid[WEFT_ROUND_ROLES];            /* a field, or a constant array that is treated as one */
    int shapes[WEFT_ROUND_ROLES][WEFT_GRID_RANK]; /* of those */
    weft_stencil_piece pieces[WEFT_ROUND_PIECES];
    weft_stencil_access accesses[WEFT_ROUND_OPERANDS];
    int version_count;
    weft_field_version versions[WEFT_STENCIL_VERSIONS]; /* in the order in which they are made */
    int latest[WEFT_ROUND_ROLES];                       /* each field's version at the end of the round */
    weft_reach reach;                                   /* of a whole round */
} weft_stencil;

/* False unless the swapping rounds are a stencil. Their buffers must have fewer than 2^30 elements.
 * `with_constants` puts the arrays on the grid that are only read and as long as a field, such as coefficients. */
bool weft_find_stencil(const weft_rounds *rounds, bool with_constants, weft_stencil *stencil);

/* The first half of that. Fills in the grid, the shapes, the pieces' boxes and the shifts. */
bool weft_place_on_grid(const weft_rounds *rounds, bool with_constants, weft_stencil *stencil);

/* The version that becomes an input of the next round. */
static inline int weft_stencil_result(const weft_stencil *stencil, int input) {
    return stencil->latest[stencil->rounds->roles[stencil->versions[input].role].source];
}

static inline int64_t weft_grid_points(const int extent[WEFT_GRID_RANK]) {
    return (int64_t)extent[WEFT_Z] * extent[WEFT_Y] * extent[WEFT_X];
}

#endif
