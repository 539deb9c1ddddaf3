/* The first and the last pass of a scatter with unsorted positions; it follows bins.h. Each thread takes one bin, and
 * either clears its record or adds the record's Sum to the output. A bin that gains nothing is not written. */

typedef struct Words {
    i64 output_offset, bins, finishes;
} Words;

KERNEL(GROUP_SIZE)(GLOBAL u32 *table, GLOBAL T *output, Words words) {
    i64 bin = (i64)GROUP * GROUP_SIZE + THREAD;
    if (bin >= words.bins)
        return;
    output += words.output_offset + bin;
    if (!words.finishes) {
        for (int k = 0; k < RECORD_WORDS; k++)
            table[WORD(bin, k)] = 0;
#ifdef DIGITS
        table[KEY(bin)] = scale_of(*output);
#endif
        return;
    }
    Sum sum;
    UNROLL
    for (int k = 0; k < SUM_WORDS; k++)
        sum.word[k] = table[WORD(bin, k)];
#ifdef DIGITS
    /* Terms that add up to zero still turn -0 into +0. */
    u32 scale = table[KEY(bin)];
    if (!sum_is_zero(sum) || (*output == SIGN_BIT && scale > 0))
        *output = real_of_sum(sum_add(sum, sum_of_real(*output, scale)), scale);
#else
    if (!sum_is_zero(sum))
        *output = FN(add)(*output, FN(from_u64)(sum.word[0]));
#endif
}
