/* A group counts one run of the input into one slice of SLOTS bins. Where bins are few, each has several counters, so
 * that threads with equal values collide less. */

/* Loads that are under way together. */
#define BATCH 8

typedef struct Words {
    i64 input_offset, output_offset, length, span, bins, slices;
    i64 copies; /* a power of two */
} Words;

KERNEL(GROUP_SIZE)(GLOBAL const T *input, GLOBAL u32 *output, Words words) {
    SHARED u32 seen[SLOTS];
    i64 part = GROUP / (u32)words.slices, start = part * words.span;
    u32 first = GROUP % (u32)words.slices * SLOTS, copies = (u32)words.copies;
    u32 bins = (u32)(words.bins - first < SLOTS ? words.bins - first : SLOTS);
    for (u32 slot = THREAD; slot < bins * copies; slot += GROUP_SIZE)
        seen[slot] = 0;
    BARRIER();
    i64 left = (words.length - start < words.span ? words.length - start : words.span) - THREAD;
    for (i64 at = words.input_offset + start + THREAD; left > 0; left -= BATCH * GROUP_SIZE, at += BATCH * GROUP_SIZE) {
        u32 items[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            items[k] = k * GROUP_SIZE < left ? input[at + k * GROUP_SIZE] - first : bins;
        UNROLL
        for (int k = 0; k < BATCH; k++)
            if (items[k] < bins)
                COUNT_ONE(&seen[items[k] * copies + (THREAD & (copies - 1))]);
    }
    BARRIER();
    for (u32 bin = THREAD; bin < bins; bin += GROUP_SIZE) {
        u32 total = 0;
        for (u32 copy = 0; copy < copies; copy++)
            total += seen[bin * copies + ((copy + THREAD) & (copies - 1))];
        output[words.output_offset + part * words.bins + first + bin] = total;
    }
}
