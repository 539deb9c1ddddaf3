/* A radix sort of one tile in shared memory, four bits a round.
 *
 * With WHOLE_ROWS the tile holds whole rows, and is sorted by all of the key and then by row. Otherwise this is the
 * second half of a pass over long rows: the tile is sorted by one digit, so that elements which go to neighbouring
 * places are written together. `counts` has then been scanned along the tiles of each row. */

#define ORIGINS (POSITIONS || WHOLE_ROWS)
#define BLOCKS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define BLOCK (GROUP_SIZE / BLOCKS)

/* The gaps keep threads that read at a stride on different banks. ITEMS is odd to the same end. */
#define SUM_AT(thread) ((thread) + (thread) / 16)
#define COUNTER_AT(pair, thread) ((pair) * (GROUP_SIZE + 32) + (thread) + (thread) / 32)

typedef struct Shared {
    COUNT block_sums[BLOCKS], sums[SUM_AT(GROUP_SIZE)];
    COUNT bases[DIGITS];
    u32 counters[COUNTER_AT(8, 0)]; /* of each thread, for the nibbles n and n + 8 in the halves of one word */
    KEY items[TILE];
    u16 origins[ORIGINS ? TILE : 1]; /* the place that each item had in the tile */
} Shared;

/* The sum of `value` over the threads before this one, and over all. Every thread must call it. */
GROUP_FUNCTION COUNT sum_before(SHARED_POINTER Shared *memory, COUNT value, COUNT *total) {
    memory->sums[SUM_AT(THREAD)] = value;
    BARRIER();
    if (THREAD < BLOCKS) {
        COUNT sum = 0;
        UNROLL
        for (u32 k = 0; k < BLOCK; k++) {
            COUNT term = memory->sums[SUM_AT(THREAD * BLOCK + k)];
            memory->sums[SUM_AT(THREAD * BLOCK + k)] = sum;
            sum += term;
        }
        memory->block_sums[THREAD] = sum;
    }
    BARRIER();
    COUNT before = memory->sums[SUM_AT(THREAD)];
    *total = 0;
    UNROLL
    for (u32 block = 0; block < BLOCKS; block++) {
        COUNT term = memory->block_sums[block];
        before += block < THREAD / BLOCK ? term : 0;
        *total += term;
    }
    return before;
}

/* Turns the counters into the place of each thread's first item with each nibble. */
GROUP_FUNCTION void scan_counters(SHARED_POINTER Shared *memory) {
    u32 counters[8], sum = 0;
    UNROLL
    for (u32 k = 0; k < 8; k++) {
        counters[k] = memory->counters[COUNTER_AT((THREAD * 8 + k) / GROUP_SIZE, (THREAD * 8 + k) % GROUP_SIZE)];
        sum += counters[k];
    }
    COUNT total;
    u32 place = (u32)sum_before(memory, sum, &total);
    place += (u32)total << 16;
    UNROLL
    for (u32 k = 0; k < 8; k++) {
        memory->counters[COUNTER_AT((THREAD * 8 + k) / GROUP_SIZE, (THREAD * 8 + k) % GROUP_SIZE)] = place;
        place += counters[k];
    }
}

/* Exact for an origin within a tile, and rows of at least 2. */
SCALAR u32 row_of(u32 origin, u32 length) { return MUL_HIGH(origin, 0xffffffffU / length + 1); }

/* A stable sort by the four bits at `shift`. Above the key's bits come those of the row's number. */
GROUP_FUNCTION void sort_by_nibble(SHARED_POINTER Shared *memory, Words words, u32 count, u32 shift) {
    KEY items[ITEMS];
    u32 origins[ITEMS], nibbles[ITEMS], ranks[ITEMS];
    u64 seen = 0; /* sixteen counts of four bits, which ITEMS cannot overflow */
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        u32 place = THREAD * ITEMS + k;
        items[k] = memory->items[place];
        origins[k] = ORIGINS ? memory->origins[place] : 0;
        u32 bits = WHOLE_ROWS && shift >= sizeof(KEY) * 8
                       ? row_of(origins[k], (u32)words.length) >> (shift - sizeof(KEY) * 8)
                       : (u32)(KEY_OF(items[k]) >> shift);
        nibbles[k] = place < count ? bits & 15 : 15;
        ranks[k] = (u32)(seen >> nibbles[k] * 4) & 15;
        seen += (u64)1 << nibbles[k] * 4;
    }
    u32 low = (u32)seen, high = (u32)(seen >> 32);
    UNROLL
    for (u32 pair = 0; pair < 8; pair++)
        memory->counters[COUNTER_AT(pair, THREAD)] = (low >> pair * 4 & 15) | (high >> pair * 4 & 15) << 16;
    BARRIER();
    scan_counters(memory);
    BARRIER();
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        ranks[k] += memory->counters[COUNTER_AT(nibbles[k] & 7, THREAD)] >> (nibbles[k] & 8) * 2 & 0xffff;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        memory->items[ranks[k]] = items[k];
        if (ORIGINS)
            memory->origins[ranks[k]] = (u16)origins[k];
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

SORT_KERNEL {
    SHARED Shared memory;
    Tile tile = find_tile(words);
    KEY items[ITEMS];
    load_tile(input, words, tile, items);
    u32 end = (u32)words.shift + 8;
#if WHOLE_ROWS
    end = sizeof(KEY) * 8;
    for (u32 last_row = tile.count / (u32)words.length - 1; last_row != 0; last_row >>= 4)
        end += 4;
#else
    find_bases(&memory, counts, words);
#endif
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        memory.items[k * GROUP_SIZE + THREAD] = items[k];
        if (ORIGINS)
            memory.origins[k * GROUP_SIZE + THREAD] = (u16)(k * GROUP_SIZE + THREAD);
    }
    BARRIER();
    for (u32 shift = (u32)words.shift; shift < end; shift += 4)
        sort_by_nibble(&memory, words, tile.count, shift);

    output += words.output_offset + tile.row_start;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        u32 place = k * GROUP_SIZE + THREAD;
        KEY item = memory.items[place];
        COUNT target = WHOLE_ROWS ? place : memory.bases[KEY_OF(item) >> (u32)words.shift & (DIGITS - 1)] + place;
        if (place >= tile.count)
            continue;
        output[target] = item;
#if POSITIONS
        u32 origin = memory.origins[place];
        to[words.to_offset + tile.row_start + target] =
            WHOLE_ROWS         ? origin - row_of(origin, (u32)words.length) * words.length
            : words.shift == 0 ? tile.in_row + origin
                               : from[words.from_offset + tile.row_start + tile.in_row + origin];
#endif
    }
}
