/* What the kernels of a sort share, after order_key.h. COUNT holds a length; POSITIONS is 1 if they are wanted. */

#define TILE (GROUP_SIZE * ITEMS)
#define DIGITS 256
#define BITS_OF(bits, shift) ((u32)(FN(order_key)(bits) >> (shift)) ^ (u32)words.flip)
#define DIGIT_OF(bits) (BITS_OF(bits, (u32)words.shift) & (DIGITS - 1))

typedef struct Words {
    i64 input_offset, output_offset, from_offset, to_offset, rows, length;
    u64 flip;  /* all ones for a descending sort */
    i64 shift; /* of the pass's digit */
    i64 tiles_in_row, rows_in_tile;
} Words;

/* A pass reads the positions `from` that the last one wrote `to`. `counts` is (rows, tiles_in_row, DIGITS). */
#define SORT_KERNEL \
    LEAN_KERNEL(GROUP_SIZE, ITEMS > 15 ? 3 : 4) \
    (GLOBAL const KEY *input, GLOBAL KEY *output, GLOBAL const i64 *from, GLOBAL i64 *to, GLOBAL COUNT *counts, \
     Words words)

/* Where a group's tile lies. */
typedef struct Tile {
    i64 row_start, in_row;
    u32 count;
} Tile;

SCALAR Tile find_tile(Words words) {
    i64 row = GROUP / (u32)words.tiles_in_row * words.rows_in_tile;
    i64 rows = words.rows - row < words.rows_in_tile ? words.rows - row : words.rows_in_tile;
    i64 in_row = (i64)(GROUP % (u32)words.tiles_in_row) * TILE, left = rows * words.length - in_row;
    Tile tile = {row * words.length, in_row, left < TILE ? (u32)left : TILE};
    return tile;
}

/* Neighbouring threads read neighbouring elements, and all of a thread's loads are under way together. */
SCALAR void load_tile(GLOBAL const KEY *input, Words words, Tile tile, KEY *items) {
    input += words.input_offset + tile.row_start + tile.in_row + THREAD;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        items[k] = k * GROUP_SIZE + THREAD < tile.count ? input[k * GROUP_SIZE] : (KEY)0;
}
