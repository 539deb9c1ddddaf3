/* A table of factors for a transform of `length` points, after roots.h. With w = exp(-2 pi i / length), or its
 * conjugate for an inverse transform, entry j of the roots is w^j and that of the chirp is w^(j^2 / 2). The filter is
 * the conjugate of the chirp, laid out in both directions from entry 0 of a ring of `count` entries. */

#define ROOTS 0
#define CHIRP 1
#define FILTER 2

typedef struct Words {
    i64 kind, count, length, inverse;
} Words;

KERNEL(GROUP_SIZE)(GLOBAL T *table, Words words) {
    i64 at = (i64)GROUP * GROUP_SIZE + THREAD;
    if (at >= words.count)
        return;
    u64 j = words.kind == FILTER && 2 * at > words.count ? words.count - at : at, turns = 2 * words.length;
    u64 turn = words.kind == ROOTS ? 2 * j : j * j % turns;
    T entry = root_of_unity(turn, turns, (words.kind == FILTER) == (words.inverse != 0));
    table[at] = j < (u64)words.length ? entry : FN(from_i64)(0);
}
