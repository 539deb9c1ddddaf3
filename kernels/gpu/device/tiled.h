/* The macros that a tiled kernel is written in, after program.h. kernels/gpu/tiling.h explains the scheme and the
 * constants that come before this. A thread has LANES_Y rows of LANES points in each plane. */

#define WORD(number) words.at[1 + round * ROUND_WORDS + (number)]
#define EACH_ROW \
    UNROLL \
    for (int j = 0; j < LANES_Y; j++)

SCALAR int wrapped(int coordinate, int extent) {
    int rest = coordinate % extent;
    return rest < 0 ? rest + extent : rest;
}

/* The thread's points on the grid, and whether its group is the one to store them. `z` is the plane that is loaded. */
#define FIND_POINTS \
    const int rounds = (int)words.at[0], warm_up = rounds * (BEFORE_Z + ROUND_LAG); \
    const int tile_x = (int)(GROUP % TILES_X) * CORE_X, tile_y = (int)(GROUP / TILES_X % TILES_Y) * CORE_Y; \
    const int own_x = (int)(THREAD % THREADS_X) * LANES - BEFORE_X; \
    const int own_y = (int)(THREAD / THREADS_X) * LANES_Y - BEFORE_Y; \
    const int first_z = (int)(GROUP / (TILES_X * TILES_Y)) * CORE_Z; \
    const int turns = least(CORE_Z, GRID_Z - first_z) + warm_up; \
    int x[LANES], y[LANES_Y], z = wrapped(first_z - rounds * BEFORE_Z, GRID_Z); \
    bool stores_x[LANES], stores_y[LANES_Y]; \
    EACH(LANES) { \
        x[l] = PACKED && l > 0 ? x[0] + l : wrapped(tile_x + own_x + l, GRID_X); \
        stores_x[l] = own_x + l >= 0 && own_x + l < least(CORE_X, GRID_X - tile_x); \
    } \
    EACH_ROW { \
        y[j] = wrapped(tile_y + own_y + j, GRID_Y); \
        stores_y[j] = own_y + j >= 0 && own_y + j < least(CORE_Y, GRID_Y - tile_y); \
    }

#define WITHIN(coordinate, origin, extent, grid) ((extent) == (grid) || (u32)((coordinate) - (origin)) < (u32)(extent))
#define IN_Z(at, origin, extent) WITHIN(at, origin, extent, GRID_Z)
#define IN_Y(j, origin, extent) WITHIN(y[j], origin, extent, GRID_Y)
#define IN_X(l, origin, extent) WITHIN(x[l], origin, extent, GRID_X)

/* Whether a box has any of the thread's points, in the planes that it covers. */
#define FIND_CONTACT(name, origin_y, extent_y, origin_x, extent_x) \
    bool name = false; \
    EACH_ROW EACH(LANES) name |= IN_Y(j, origin_y, extent_y) & IN_X(l, origin_x, extent_x);

/* The plane that a step works on. */
#define PLANE(lag) (z - LAG_OF(lag) + (z < LAG_OF(lag) ? GRID_Z : 0))
#define LAG_OF(lag) ((round * ROUND_LAG + (lag)) % GRID_Z)

/* A point outside a field reads another element of it, and nothing that is stored depends on that. */
#define CLAMPED(coordinate, extent, grid) (WITHIN(coordinate, 0, extent, grid) ? (coordinate) : 0)
#define POSITION(at, l, depth, height, width) \
    (CLAMPED(at, depth, GRID_Z) * ((height) * (width)) + \
     (CLAMPED(y[j], height, GRID_Y) * (width) + CLAMPED(x[l], width, GRID_X)))
#define STORES(at, l, depth, height, width) \
    (stores_y[j] & stores_x[l] & IN_Z(at, 0, depth) & IN_Y(j, 0, height) & IN_X(l, 0, width))

#if PACKED
#define LOAD_PLANE(Type, bytes, points, field, depth, height, width) \
    EACH_ROW LOAD_PACKED(Type, bytes, points[j], field + POSITION(next_z, 0, depth, height, width))
#define STORE_PLANE(Type, bytes, points, field, depth, height, width) \
    EACH_ROW if (STORES(done_z, 0, depth, height, width)) \
        STORE_PACKED(Type, bytes, field + POSITION(done_z, 0, depth, height, width), points[j][l])
#else
#define LOAD_PLANE(Type, bytes, points, field, depth, height, width) \
    EACH_ROW EACH(LANES) points[j][l] = field[POSITION(next_z, l, depth, height, width)];
#define STORE_PLANE(Type, bytes, points, field, depth, height, width) \
    EACH_ROW EACH(LANES) if (STORES(done_z, l, depth, height, width)) \
        field[POSITION(done_z, l, depth, height, width)] = points[j][l];
#endif
#define COPY_PLANE(to, from) EACH_ROW EACH(LANES) to[j][l] = from[j][l];

/* A queue holds one point of one version in its latest planes, by round and then by age. */
#define QUEUE(Type, name, oldest) Type name[DEPTH][(oldest) + 1] = {{0}};
#define AGE(name, youngest, oldest) \
    UNROLL \
    for (int age = (oldest); age > (youngest); age--) \
        name[round][age] = name[round][age - 1];

/* Each slot has one value from every thread. A thread at the edge of a tile may read the padding, for its halo. */
#define EXCHANGE(Type, name, slots, padding) SHARED Type name[SIDES][DEPTH][(slots)*GROUP_SIZE + 2 * (padding)];
#define PUBLISHED(name, place) name[turn & (SIDES - 1)][round][(int)THREAD + (place)]
#define FETCHED(name, place) name[~turn & (SIDES - 1)][round][(int)THREAD + (place)]

/* The distance of a coordinate into a box, or 0 outside it. */
#define INTO(coordinate, origin, extent) ((u32)((coordinate) - (origin)) < (u32)(extent) ? (coordinate) - (origin) : 0)

/* A turn starts the loads of the next plane, takes the last one through the rounds, and stores what comes out. */
#define FOR_TURNS \
    UNROLL_BY(1) \
    for (int turn = 0; turn < turns; turn++)
#define WITH_NEXT_PLANE \
    const int next_z = z + 1 < GRID_Z ? z + 1 : 0; \
    if (turn + 1 < turns)
/* A line has barriers within its rounds, and PoCL miscompiles those under a condition. So it computes the rounds that
 * are not wanted too, and drops their results. */
#define IS_WANTED (round == 0 || round < rounds)
#define FOR_ROUNDS \
    UNROLL \
    for (int round = 0; round < DEPTH; round++) \
        if (SIDES == 1 || IS_WANTED)
#define WITH_DONE_PLANE \
    const int done_z = first_z + turn - warm_up; \
    if (turn >= warm_up)
#define END_TURN \
    z = next_z; \
    if (SIDES > 1) \
        BARRIER();
