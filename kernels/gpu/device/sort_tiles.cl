/* A radix sort of one tile in shared memory, after sort_shared.h.
 *
 * With WHOLE_ROWS the tile holds whole rows, and is sorted by all of the key and then by row. Otherwise this is the
 * second half of a pass over long rows: the tile is sorted by one digit, so that elements which go to neighbouring
 * places are written together. `counts` has then been scanned along the tiles of each row. */

/* Exact for an origin within a tile, and rows of at least 2. */
SCALAR u32 row_of(u32 origin, u32 length) { return MUL_HIGH(origin, 0xffffffffU / length + 1); }

/* A stable sort by the bits at `shift`. Above the key's bits come those of the row's number. */
GROUP_FUNCTION void sort_round(SHARED_POINTER Shared *memory, Words words, u32 count, u32 shift) {
    KEY items[ITEMS];
    u32 origins[ITEMS], places[ITEMS], mask = (1U << ROUND_BITS) - 1;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        items[k] = memory->items[HELD(k)];
        origins[k] = ORIGINS ? memory->origins[HELD(k)] : 0;
        u32 bits = WHOLE_ROWS && shift >= sizeof(KEY) * 8
                       ? row_of(origins[k], (u32)words.length) >> (shift - sizeof(KEY) * 8)
                       : BITS_OF(items[k], shift);
        places[k] = HELD(k) < count ? bits & mask : mask;
    }
    rank_items(memory, places);
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        memory->items[places[k]] = items[k];
        if (ORIGINS)
            memory->origins[places[k]] = (u16)origins[k];
    }
    BARRIER();
}

/* For each digit: an item's place in the row, less its place in the sorted tile. */
GROUP_FUNCTION void find_bases(SHARED_POINTER Shared *memory, GLOBAL const COUNT *counts, Words words) {
    u32 tile = GROUP % (u32)words.tiles_in_row, first = THREAD * (DIGITS / GROUP_SIZE);
    GLOBAL const COUNT *through_tile = counts + (i64)GROUP * DIGITS;
    GLOBAL const COUNT *in_row = through_tile + (words.tiles_in_row - 1 - tile) * DIGITS;
    COUNT elsewhere = 0, total;
    for (u32 digit = first; digit < first + DIGITS / GROUP_SIZE; digit++) {
        COUNT before_tile = tile > 0 ? (through_tile - DIGITS)[digit] : 0;
        memory->bases[digit] = elsewhere + before_tile;
        elsewhere += in_row[digit] - (through_tile[digit] - before_tile);
    }
    COUNT before = sum_before(memory, elsewhere, &total);
    for (u32 digit = first; digit < first + DIGITS / GROUP_SIZE; digit++)
        memory->bases[digit] += before;
}

GROUP_FUNCTION void store_tile(SHARED_POINTER Shared *memory, GLOBAL KEY *output, GLOBAL const i64 *from,
                               GLOBAL i64 *to, Words words, Tile tile, u32 count) {
    output += words.output_offset + tile.row_start;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        u32 place = k * GROUP_SIZE + THREAD;
        if (count < TILE && place >= count)
            continue;
        KEY item = memory->items[place];
        COUNT target = WHOLE_ROWS ? place : memory->bases[DIGIT_OF(item)] + place;
        output[target] = item;
#if POSITIONS
        u32 origin = memory->origins[place];
        to[words.to_offset + tile.row_start + target] =
            WHOLE_ROWS         ? origin - row_of(origin, (u32)words.length) * words.length
            : words.shift == 0 ? tile.in_row + origin
                               : from[words.from_offset + tile.row_start + tile.in_row + origin];
#endif
    }
}

SORT_KERNEL {
    SHARED Shared memory;
    Tile tile = find_tile(words);
    KEY items[ITEMS];
    load_tile(input, words, tile, items);
#if !WHOLE_ROWS
    find_bases(&memory, counts, words);
#endif
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        memory.items[k * GROUP_SIZE + THREAD] = items[k];
        if (ORIGINS)
            memory.origins[k * GROUP_SIZE + THREAD] = (u16)(k * GROUP_SIZE + THREAD);
    }
    BARRIER();

#if WHOLE_ROWS
    u32 end = sizeof(KEY) * 8;
    for (u32 last_row = tile.count / (u32)words.length - 1; last_row != 0; last_row >>= ROUND_BITS)
        end += ROUND_BITS;
    for (u32 shift = 0; shift < end; shift += ROUND_BITS)
        sort_round(&memory, words, tile.count, shift);
#else
    UNROLL
    for (u32 bit = 0; bit < 8; bit += ROUND_BITS)
        sort_round(&memory, words, tile.count, (u32)words.shift + bit);
#endif

    /* A constant count spares a full tile the branches. */
    if (tile.count == TILE)
        store_tile(&memory, output, from, to, words, tile, TILE);
    else
        store_tile(&memory, output, from, to, words, tile, tile.count);
}
