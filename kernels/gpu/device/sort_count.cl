/* The first half of a pass over long rows: how many elements of each tile have each digit. */

SORT_KERNEL {
    SHARED u32 seen[DIGITS];
    Tile tile = find_tile(words);
    KEY items[ITEMS];
    load_tile(input, words, tile, items);
    for (u32 digit = THREAD; digit < DIGITS; digit += GROUP_SIZE)
        seen[digit] = 0;
    BARRIER();
    UNROLL
    for (u32 k = 0; k < ITEMS; k++)
        COUNT_ONE(&seen[DIGIT_OF(items[k])]);
    BARRIER();
    /* The zeros that fill up a short tile were counted too. */
    for (u32 digit = THREAD; digit < DIGITS; digit += GROUP_SIZE)
        counts[(i64)GROUP * DIGITS + digit] = seen[digit] - (digit == DIGIT_OF(0) ? TILE - tile.count : 0);
}
