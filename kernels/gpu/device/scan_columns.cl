/* A scan in which each thread walks down one segment of one column, after carry.h. */

/* Loads that are under way together. */
#define BATCH 8

typedef struct Words {
    i64 input_offset, output_offset, outer, length, inner, span, segments;
    i64 only_totals; /* write each segment's total; otherwise start from the scanned totals */
} Words;

KERNEL(GROUP_SIZE)(GLOBAL const Element *input, GLOBAL Element *output, GLOBAL Carry *totals, Words words) {
    i64 lane = (i64)GROUP * GROUP_SIZE + THREAD;
    i64 slab = lane / words.inner / words.segments, row = lane / words.inner % words.segments * words.span;
    if (slab >= words.outer)
        return;
    i64 at = (slab * words.length + row) * words.inner + lane % words.inner;
    int left = (int)(words.length - row < words.span ? words.length - row : words.span);

    Carry running = NOTHING;
    if (row > 0 && !words.only_totals)
        running = totals[lane - words.inner];
    for (; left > 0; left -= BATCH, at += BATCH * words.inner) {
        Element items[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            items[k] = k < left ? input[words.input_offset + at + k * words.inner] : to_element(NOTHING);
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            running = join(running, from_element(items[k]));
            if (k < left && !words.only_totals)
                output[words.output_offset + at + k * words.inner] = to_element(running);
        }
    }
    if (words.only_totals)
        totals[lane] = running;
}
