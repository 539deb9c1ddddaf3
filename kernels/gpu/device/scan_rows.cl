/* A scan of contiguous rows, after carry.h. A group takes several whole rows that fit one tile, or else one segment of
 * a row, tile by tile. Each thread folds ITEMS neighbours; that number is odd, which spreads them over the banks. */

#define TILE (GROUP_SIZE * ITEMS)

typedef struct Words {
    i64 input_offset, output_offset, outer, length, inner, span, segments;
    i64 only_totals; /* write each segment's total; otherwise start from the scanned totals */
    i64 rows_in_group, groups;
} Words;

KERNEL(GROUP_SIZE)(GLOBAL const Element *input, GLOBAL Element *output, GLOBAL Carry *totals, Words words) {
    SHARED Element tile[TILE];
    SHARED Carry partial[2][GROUP_SIZE];

    /* The pass that computes totals runs backwards, so that what it reads last is still cached when the scan starts. */
    u32 group = words.only_totals ? (u32)words.groups - 1 - GROUP : GROUP;
    u32 segment = group % (u32)words.segments;
    i64 row = group / (u32)words.segments * words.rows_in_group;
    i64 first = row * words.length + segment * words.span;
    i64 end = (row + words.rows_in_group < words.outer ? row + words.rows_in_group : words.outer) * words.length;
    end = first + words.span < end ? first + words.span : end;

    /* Which of the thread's items start a row, and how many threads before it share the row of its last item. */
    u32 period = words.length < TILE ? (u32)words.length : TILE;
    u32 own = THREAD * ITEMS, starts = 0;
    for (u32 k = THREAD == 0 ? period : (period - own % period) % period; k < ITEMS; k += period)
        starts |= 1U << k;
    u32 reach = THREAD - (own + ITEMS - 1) / period * period / ITEMS;

    Carry carried = NOTHING;
    if (segment > 0 && !words.only_totals)
        carried = totals[group - 1];
    for (; first < end; first += TILE) {
        u32 count = end - first < TILE ? (u32)(end - first) : TILE;
        GLOBAL const Element *from = input + words.input_offset + first + THREAD;
        Element items[ITEMS];
        UNROLL
        for (u32 k = 0; k < ITEMS; k++)
            items[k] = k * GROUP_SIZE + THREAD < count ? from[k * GROUP_SIZE] : to_element(NOTHING);
        UNROLL
        for (u32 k = 0; k < ITEMS; k++)
            tile[k * GROUP_SIZE + THREAD] = items[k];
        BARRIER();

        Stretch stretch = NO_STRETCH, through[ITEMS];
        UNROLL
        for (u32 k = 0; k < ITEMS; k++)
            through[k] = stretch = stretch_add(starts >> k & 1 ? NO_STRETCH : stretch, tile[own + k]);
        Carry running = carry_of_stretch(stretch);
        if (THREAD == 0 && starts == 0)
            running = join(carried, running);
        u32 side = 0;
        partial[side][THREAD] = running;
        BARRIER();
        for (u32 distance = 1; distance < GROUP_SIZE; distance *= 2) {
            if (distance <= reach)
                running = join(partial[side][THREAD - distance], running);
            side ^= 1;
            partial[side][THREAD] = running;
            BARRIER();
        }

        running = THREAD == 0 ? carried : partial[side][THREAD - 1];
        carried = partial[side][GROUP_SIZE - 1];
        if (!words.only_totals) {
            UNROLL
            for (u32 k = 0; k < ITEMS; k++) {
                running = starts >> k & 1 ? NOTHING : running;
                tile[own + k] = element_after(running, through[k]);
            }
        }
        BARRIER();

        /* A thread next overwrites only the places that it reads here. */
        GLOBAL Element *to = output + words.output_offset + first + THREAD;
        u32 written = words.only_totals ? 0 : count;
        UNROLL
        for (u32 k = 0; k < ITEMS; k++)
            if (k * GROUP_SIZE + THREAD < written)
                to[k * GROUP_SIZE] = tile[k * GROUP_SIZE + THREAD];
    }
    if (words.only_totals && THREAD == 0)
        totals[group] = carried;
}
