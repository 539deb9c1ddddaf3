/* The shared memory of sort_tiles.cl, and its two ways to rank a tile's items by a digit of ROUND_BITS.
 *
 * A thread holds the items at HELD(0) to HELD(ITEMS - 1). rank_items turns the digit of each into its place in the tile
 * when that is stably sorted. Every thread must call it, and has read the tile before any returns. */

#if defined(WARP_BARRIER) && GROUP_SIZE == DIGITS
#define ROUND_BITS 8
#else
#define ROUND_BITS 4
#endif

#define ORIGINS (POSITIONS || WHOLE_ROWS)
#define BLOCKS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define BLOCK (GROUP_SIZE / BLOCKS)

/* The gaps keep threads that read at a stride on different banks. ITEMS is odd to the same end. */
#define SUM_AT(thread) ((thread) + (thread) / 16)
#define COUNTER_AT(pair, thread) ((pair) * (GROUP_SIZE + 32) + (thread) + (thread) / 32)

typedef struct Shared {
    COUNT block_sums[BLOCKS], sums[SUM_AT(GROUP_SIZE)];
    COUNT bases[DIGITS];
    u32 counters[COUNTER_AT(8, 0)];
    KEY items[TILE];
    u16 origins[ORIGINS ? TILE : 1]; /* the place that each item had in the tile */
} Shared;

/* The sum of `value` over the threads before this one, and over all. Every thread must call it. */
GROUP_FUNCTION COUNT sum_before(SHARED_POINTER Shared *memory, COUNT value, COUNT *total) {
    memory->sums[SUM_AT(THREAD)] = value;
    BARRIER();
    if (THREAD < BLOCKS) {
        SHARED_POINTER COUNT *block = memory->sums + SUM_AT(THREAD * BLOCK);
        COUNT sum = 0;
        UNROLL
        for (u32 k = 0; k < BLOCK; k++) {
            COUNT term = block[k];
            block[k] = sum;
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

#if ROUND_BITS == 8

/* A warp ranks 32 neighbours at a time, and has a counter for each digit. */
#define HELD(k) (THREAD / 32 * 32 * ITEMS + THREAD % 32 + (k)*32)

GROUP_FUNCTION void rank_items(SHARED_POINTER Shared *memory, u32 *digits) {
    SHARED_POINTER u32 *counters = memory->counters + THREAD / 32 * DIGITS;
    u32 lanes_before = (1U << THREAD % 32) - 1;
    UNROLL
    for (u32 k = 0; k < DIGITS; k += 32)
        counters[k + THREAD % 32] = 0;
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        u32 equals = 0xffffffffU;
        UNROLL
        for (u32 bit = 1; bit < DIGITS; bit *= 2)
            equals &= warp_agreeing(digits[k], bit);
        WARP_BARRIER();
        u32 rank = counters[digits[k]] + BIT_COUNT(equals & lanes_before);
        WARP_BARRIER();
        if (equals >> THREAD % 32 == 1)
            counters[digits[k]] = rank + 1;
        digits[k] += rank * DIGITS;
    }
    BARRIER();

    u32 of_warp[GROUP_SIZE / 32], sum = 0;
    UNROLL
    for (u32 warp = 0; warp < GROUP_SIZE / 32; warp++) {
        of_warp[warp] = sum;
        sum += memory->counters[warp * DIGITS + THREAD];
    }
    COUNT total;
    u32 start = (u32)sum_before(memory, sum, &total);
    UNROLL
    for (u32 warp = 0; warp < GROUP_SIZE / 32; warp++)
        memory->counters[warp * DIGITS + THREAD] = start + of_warp[warp];
    BARRIER();
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        digits[k] = counters[digits[k] % DIGITS] + digits[k] / DIGITS;
}

#else

/* A thread ranks its own neighbours, and has a word for each pair of digits d and d + 8, with their counts as
 * halves. */
#define HELD(k) (THREAD * ITEMS + (k))

GROUP_FUNCTION void rank_items(SHARED_POINTER Shared *memory, u32 *digits) {
    u64 seen = 0; /* sixteen counts of four bits, which ITEMS cannot overflow */
    UNROLL
    for (u32 k = 0; k < ITEMS; k++) {
        u32 shift = digits[k] * 4;
        digits[k] += ((u32)(seen >> shift) & 15) * 16;
        seen += (u64)1 << shift;
    }
    SHARED_POINTER u32 *own = memory->counters + COUNTER_AT(0, THREAD);
    u32 low = (u32)seen, high = (u32)(seen >> 32);
    UNROLL
    for (u32 pair = 0; pair < 8; pair++)
        own[COUNTER_AT(pair, 0)] = (low >> pair * 4 & 15) | (high >> pair * 4 & 15) << 16;
    BARRIER();

    /* Each thread takes eight words in the order of pair, then thread. The high halves follow all the low ones. */
    SHARED_POINTER u32 *taken = memory->counters + COUNTER_AT(THREAD * 8 / GROUP_SIZE, THREAD * 8 % GROUP_SIZE);
    u32 before[8], sum = 0;
    UNROLL
    for (u32 k = 0; k < 8; k++) {
        before[k] = sum;
        sum += taken[COUNTER_AT(k / GROUP_SIZE, k % GROUP_SIZE)];
    }
    COUNT total;
    u32 start = (u32)sum_before(memory, sum, &total);
    start += (u32)total << 16;
    UNROLL
    for (u32 k = 0; k < 8; k++)
        taken[COUNTER_AT(k / GROUP_SIZE, k % GROUP_SIZE)] = start + before[k];
    BARRIER();
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        digits[k] = (own[COUNTER_AT(digits[k] & 7, 0)] >> (digits[k] & 8) * 2 & 0xffff) + digits[k] / 16;
}

#endif
