/* Reals as fixed-point Sums; it follows bins.h. T holds the bits of a real with DIGITS bits in its significand.
 *
 * A bin's scale is the largest biased exponent among its terms. A term of that exponent has its leading bit at bit 23
 * of word HEAD, which leaves 55 bits below it for f32 and 87 for f64. Smaller terms lose what falls off the end: for
 * 2^31 of them together, less than one rounding of the largest. The bits above take the carries and the sign.
 *
 * A bin with an infinity or a NaN has the scale NOT_FINITE, and ignores its finite terms. Word 0 then counts the terms
 * that are +inf or NaN, and word 1 those that are -inf or NaN. */

#define HEAD (SUM_WORDS - 2)
#define SIGN_BIT ((T)1 << (8 * sizeof(T) - 1))
#define UNIT_BIT ((T)1 << (DIGITS - 1))
#define NOT_FINITE ((u32)((SIGN_BIT - 1) >> (DIGITS - 1)))
#define INFINITE_BITS (SIGN_BIT - UNIT_BIT)

/* Subnormals and +0 are on the scale of the least normal number. Only -0, which changes no sum, has the scale 0. */
SCALAR u32 scale_of(T a) {
    u32 exponent = (u32)(a >> (DIGITS - 1)) & NOT_FINITE;
    return exponent > 0 ? exponent : a != SIGN_BIT ? 1U : 0U;
}

SUM_FUNCTION Sum sum_negate_if(Sum a, bool negates) {
    UNROLL
    for (int k = 0; k < SUM_WORDS; k++)
        a.word[k] ^= negates ? ~0U : 0U;
    return sum_add(a, sum_of_integer(negates ? 1U : 0U));
}

SUM_FUNCTION Sum sum_of_real(T a, u32 scale) {
    T size = a & ~SIGN_BIT;
    if (scale == NOT_FINITE)
        return sum_of_integer(size > INFINITE_BITS   ? ((u64)1 << 32) + 1
                              : size < INFINITE_BITS ? 0
                              : a == size            ? 1
                                                     : (u64)1 << 32);
    u64 significand = size < UNIT_BIT ? size : (size & (UNIT_BIT - 1)) | UNIT_BIT;
    int shift = 32 * HEAD + 24 - DIGITS - (int)(scale - scale_of(a));
    Sum sum;
    UNROLL
    for (int k = 0; k <= HEAD; k++, shift -= 32)
        sum.word[k] =
            shift >= 32 || shift <= -64 ? 0 : (u32)(shift >= 0 ? significand << shift : significand >> -shift);
    sum.word[HEAD + 1] = 0;
    return sum_negate_if(sum, a != size);
}

/* Rounds to nearest, with ties to even. */
SCALAR T real_of_sum(Sum a, u32 scale) {
    if (scale == NOT_FINITE)
        return INFINITE_BITS | (a.word[1] == 0 ? 0 : a.word[0] == 0 ? SIGN_BIT : UNIT_BIT >> 1);
    if (sum_is_zero(a))
        return 0;
    bool negative = a.word[HEAD + 1] >> 31 != 0;
    a = sum_negate_if(a, negative);
    /* The top two words hold at most 56 bits. Bits move up from the rest until there are just so many, or the result is
     * subnormal. Then the lowest bit also tells whether any are left. */
    u64 top = (u64)a.word[HEAD + 1] << 32 | a.word[HEAD];
    u64 rest = (u64)a.word[HEAD - 1] << 32 | (HEAD > 1 ? a.word[0] : 0);
    scale += 32;
    for (u64 bit = (u64)1 << 63; top >> 55 == 0 && scale > 1; bit >>= 1, scale--) {
        top = 2 * top + ((rest & bit) != 0 ? 1 : 0);
        rest &= ~bit;
    }
    top |= rest != 0 ? 1 : 0;
    u64 significand = (top + ((u64)1 << (55 - DIGITS)) - 1 + (top >> (56 - DIGITS) & 1)) >> (56 - DIGITS);
    /* The leading bit adds one to the exponent, and so does a rounding that overflows the significand. */
    T size = scale >= NOT_FINITE ? INFINITE_BITS : ((T)(scale - 1) << (DIGITS - 1)) + (T)significand;
    return negative ? size | SIGN_BIT : size;
}
