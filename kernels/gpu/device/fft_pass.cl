/* One pass of Stockham's FFT along axis 1 of an array (outer, length, inner), after roots.h. A thread does one
 * butterfly of RADIX points. `done` is the product of the radices of the earlier passes, and `left` that of the later
 * ones.
 *
 * In the last pass each thread writes the places that it has read, so there the two arrays may be one. */

typedef struct Words {
    i64 from_offset, to_offset, count, inner, done, left;
    i64 conjugate; /* of the table's roots, which reverses the direction */
} Words;

SCALAR T root_at(GLOBAL const T *roots, i64 at, Words words) {
    return words.conjugate ? FN(conj)(roots[at]) : roots[at];
}

/* Most divisors here are powers of two, and a processor takes longer to divide than to do the butterfly. */
SCALAR u64 quotient(u64 a, u64 b) { return (b & (b - 1)) == 0 ? a >> ((bits_of_f32((f32)b) >> 23) - 127) : a / b; }

KERNEL(GROUP_SIZE)(GLOBAL const T *from, GLOBAL T *to, GLOBAL const T *roots, Words words) {
    i64 at = (i64)GROUP * GROUP_SIZE + THREAD;
    if (at >= words.count)
        return;
    i64 to_step = words.done * words.inner, from_step = to_step * words.left;
    i64 in_block = at - (i64)quotient(at, to_step) * to_step, k = quotient(in_block, words.inner);
    from += words.from_offset + at + (i64)quotient(at, from_step) * from_step * (RADIX - 1);
    to += words.to_offset + (at - in_block) * RADIX + in_block;

    T points[RADIX];
    points[0] = from[0];
    UNROLL
    for (int t = 1; t < RADIX; t++)
        points[t] = times(from[t * from_step], root_at(roots, t * k * words.left, words));

#if RADIX == 4
    T even_sum = FN(add)(points[0], points[2]), even_difference = FN(sub)(points[0], points[2]);
    T odd_sum = FN(add)(points[1], points[3]);
    T odd_difference = times(FN(sub)(points[1], points[3]), root_at(roots, words.done * words.left, words));
    to[0] = FN(add)(even_sum, odd_sum);
    to[to_step] = FN(add)(even_difference, odd_difference);
    to[2 * to_step] = FN(sub)(even_sum, odd_sum);
    to[3 * to_step] = FN(sub)(even_difference, odd_difference);
#else
    T turns[RADIX];
    UNROLL
    for (int t = 0; t < RADIX; t++)
        turns[t] = root_at(roots, t * words.done * words.left, words);
    UNROLL
    for (int u = 0; u < RADIX; u++) {
        T sum = points[0];
        UNROLL
        for (int t = 1; t < RADIX; t++)
            sum = FN(add)(sum, u == 0 ? points[t] : times(points[t], turns[t * u % RADIX]));
        to[u * to_step] = sum;
    }
#endif
}
