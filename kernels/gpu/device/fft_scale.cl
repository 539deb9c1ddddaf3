/* Multiplies each line of an array (outer, from_length, inner) by a table and divides it by a number, after roots.h.
 * The result's lines are cut, or padded with zeros, to `to_length`. The two arrays may be one if their lengths agree.
 */

typedef struct Words {
    i64 from_offset, to_offset, count, from_length, to_length, inner, divisor;
} Words;

KERNEL(GROUP_SIZE)(GLOBAL const T *from, GLOBAL T *to, GLOBAL const T *table, Words words) {
    i64 at = (i64)GROUP * GROUP_SIZE + THREAD;
    if (at >= words.count)
        return;
    i64 slab = at / (words.to_length * words.inner), in_slab = at - slab * words.to_length * words.inner;
    i64 j = in_slab / words.inner;
    T result = FN(from_i64)(0);
    if (j < words.from_length) {
        T factor = PART_FN(make_complex)(table[j].re / (PART)words.divisor, table[j].im / (PART)words.divisor);
        result = times(from[words.from_offset + slab * words.from_length * words.inner + in_slab], factor);
    }
    to[words.to_offset + at] = result;
}
