/* For scatters with unsorted positions: a table in global memory with a record for each bin, which threads update with
 * 32-bit integer atomics. Integer sums and maxima do not depend on the order, so every run gives the same bits.
 *
 * A record is a Sum of SUM_WORDS words, then a key if there is one. With PUTS there is only the key: one more than the
 * last row that has the bin's position. With DIGITS, the bits in the significand of a real type, T holds the bits of
 * such a real, the key is the bin's largest exponent and the Sum is in fixed point (fixed_point.h).
 *
 * With IN_PLACE the table is the output itself. Otherwise, with CACHED, bins are visited at random, so a record's words
 * are neighbours. Without it whole runs of bins are visited, so each word has its own array. */

#if defined(IN_PLACE)
#define WORD(bin, k) ((words.output_offset + (i64)(bin)) * RECORD_WORDS + (k))
#elif defined(CACHED)
#define WORD(bin, k) ((k) + RECORD_WORDS * (i64)(bin))
#else
#define WORD(bin, k) ((bin) + words.bins * (k))
#endif
#define KEY(bin) WORD(bin, RECORD_WORDS - 1)

/* An integer in two's complement, with its low word first. */
typedef struct Sum {
    u32 word[SUM_WORDS];
} Sum;

/* A function that returns a Sum is always inlined. If only some are, the compiler leaves hints that Oclgrind refuses.
 */
#define SUM_FUNCTION GROUP_FUNCTION

SUM_FUNCTION Sum sum_of_integer(u64 a) {
    Sum sum;
    UNROLL
    for (int k = 0; k < SUM_WORDS; k++)
        sum.word[k] = k == 0 ? (u32)a : k == 1 ? (u32)(a >> 32) : 0;
    return sum;
}

SUM_FUNCTION Sum sum_add(Sum a, Sum b) {
    u64 carry = 0;
    UNROLL
    for (int k = 0; k < SUM_WORDS; k++) {
        carry += (u64)a.word[k] + b.word[k];
        a.word[k] = (u32)carry;
        carry >>= 32;
    }
    return a;
}

SCALAR bool sum_is_zero(Sum a) {
    u32 any = 0;
    UNROLL
    for (int k = 0; k < SUM_WORDS; k++)
        any |= a.word[k];
    return any == 0;
}
