/* A single-pass scan of long rows with look-back. It follows carry.h, and needs warps.
 *
 * A group takes one tile and publishes its total. The last of every 32 tiles also publishes the total of those 32,
 * one level up, and so on. A tile's prefix is then the fold of at most 31 totals from each level: tile 70 takes two
 * from level 1, for tiles 0 to 63, and six from level 0. Which totals those are depends only on the tile's place,
 * never on which groups happen to be done, so every run combines them in the same order.
 *
 * Groups may start in any order, so each takes its tile number from an atomic counter (a ticket). It then waits only
 * for groups that started before it, and those need nothing from it to finish. */

#define TILE (GROUP_SIZE * ITEMS)
#define WARPS (GROUP_SIZE / 32)
#define LEVELS 4
#define LINE_BYTES 128
#define PIECES ((sizeof(Carry) + 3) / 4)

typedef struct Words {
    i64 input_offset, output_offset, length, tiles;
    i64 clears; /* if not 0, only zero this many words of the counter and the slots */
} Words;

typedef union Pieces {
    Carry carry;
    u32 at[PIECES];
} Pieces;

SCALAR Carry from_lane(Carry own, u32 lane) {
    Pieces pieces;
    pieces.carry = own;
    UNROLL
    for (u32 k = 0; k < PIECES; k++)
        pieces.at[k] = WARP_READ(pieces.at[k], lane);
    return pieces.carry;
}

SCALAR Carry warp_scan(Carry own, u32 lanes) {
    UNROLL
    for (u32 distance = 1; distance < lanes; distance *= 2) {
        Carry earlier = from_lane(own, (THREAD - distance) % 32);
        own = THREAD % 32 >= distance ? join(earlier, own) : own;
    }
    return own;
}

/* Each 64-bit word of a slot holds 32 bits of the total and its own ready flag, so no fence is needed. A row's slots
 * start with level 0, and each further level has half the room of the one below. */
SCALAR volatile GLOBAL u64 *slot_of(volatile GLOBAL u64 *slots, u32 room, u32 level, u32 number) {
    return slots + (u64)(room - (room >> level) + number) * PIECES;
}

SCALAR void publish(volatile GLOBAL u64 *place, Carry total) {
    Pieces pieces;
    pieces.carry = total;
    if (THREAD % 32 == 0)
        for (u32 k = 0; k < PIECES; k++)
            place[k] = (u64)1 << 32 | pieces.at[k];
}

/* Waits for the totals that precede `number` in its run of 32 on this level, and returns their fold. */
SCALAR Carry look_back(volatile GLOBAL u64 *slots, u32 room, u32 level, u32 number) {
    Pieces pieces;
    pieces.carry = NOTHING;
    volatile GLOBAL u64 *place = slot_of(slots, room, level, number / 32 * 32 + THREAD % 32);
    for (bool waits = THREAD % 32 < number % 32; waits;) {
        waits = false;
        UNROLL
        for (u32 k = 0; k < PIECES; k++) {
            u64 word = place[k];
            pieces.at[k] = (u32)word;
            waits |= word >> 32 == 0;
        }
    }
    return from_lane(warp_scan(pieces.carry, 32), 31);
}

LEAN_KERNEL(GROUP_SIZE, 6)
(GLOBAL const Element *input, GLOBAL Element *output, volatile GLOBAL u64 *slots, Words words) {
    SHARED Element tile[TILE];
    SHARED Carry warp_totals[WARPS], before[LEVELS];
    SHARED u32 ticket;
    if (words.clears) {
        if ((i64)GROUP * GROUP_SIZE + THREAD < words.clears)
            slots[(i64)GROUP * GROUP_SIZE + THREAD] = 0;
        return;
    }
    /* The tile with this group's own number goes to some group at about this time, so it is fetched into the cache
     * while the ticket is on its way. */
    i64 likely = (i64)(GROUP % (u32)words.tiles) * TILE + THREAD * (LINE_BYTES / sizeof(Element));
    if (THREAD * LINE_BYTES < sizeof tile && likely < words.length)
        PREFETCH(input + words.input_offset + GROUP / (u32)words.tiles * words.length + likely);
    if (THREAD == 0)
        ticket = TAKE_TICKET(slots);
    BARRIER();
    u32 row = ticket / (u32)words.tiles, number = ticket % (u32)words.tiles, room = 2 * (u32)words.tiles + 8;
    u32 warp = THREAD / 32, lane = THREAD % 32;
    i64 first = (i64)number * TILE;
    u32 count = words.length - first < TILE ? (u32)(words.length - first) : TILE;
    slots += COUNTER_WORDS + (u64)row * room * PIECES;

    /* Each warp transposes its part of the tile in shared memory, so that a thread holds consecutive elements. */
    u32 own = warp * 32 * ITEMS + lane;
    first += row * words.length + own;
    Element items[ITEMS];
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        items[k] = own + k * 32 < count ? input[words.input_offset + first + k * 32] : to_element(NOTHING);
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        tile[own + k * 32] = items[k];
    WARP_BARRIER();
    Stretch stretch = NO_STRETCH;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        stretch = stretch_add(stretch, tile[THREAD * ITEMS + k]);
    Carry in_warp = warp_scan(carry_of_stretch(stretch), 32);
    if (lane == 31)
        warp_totals[warp] = in_warp;
    BARRIER();

    Carry warps = warp_scan(lane < WARPS ? warp_totals[lane] : NOTHING, WARPS);
    if (warp < LEVELS) {
        Carry total = look_back(slots, room, warp, number >> 5 * warp);
        if (lane == 0)
            before[warp] = total;
    } else if (warp == LEVELS) {
        /* This warp waits only for levels below the one that it publishes. Otherwise the tiles would publish one by
         * one, each waiting for the one before. */
        Carry total = from_lane(warps, WARPS - 1);
        publish(slot_of(slots, room, 0, number), total);
        for (u32 level = 1, below = number; level < LEVELS && below % 32 == 31; level++, below /= 32) {
            total = join(look_back(slots, room, level - 1, below), total);
            publish(slot_of(slots, room, level, below / 32), total);
        }
    }
    Carry earlier_warps = from_lane(warps, (warp - 1) % 32), earlier_lanes = from_lane(in_warp, (lane - 1) % 32);
    Carry in_tile = join(warp ? earlier_warps : NOTHING, lane ? earlier_lanes : NOTHING);
    BARRIER();

    Carry running = join(join(join(before[3], before[2]), join(before[1], before[0])), in_tile);
    stretch = NO_STRETCH;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        stretch = stretch_add(stretch, tile[THREAD * ITEMS + k]);
        tile[THREAD * ITEMS + k] = element_after(running, stretch);
    }
    WARP_BARRIER();
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        if (own + k * 32 < count)
            output[words.output_offset + first + k * 32] = tile[own + k * 32];
}
