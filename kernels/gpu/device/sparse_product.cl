/* A team of neighbouring threads takes turns through the entries for one element of the output. */

typedef struct Words {
    i64 offsets_offset, columns_offset, values_offset, dense_offset, output_offset, count, width;
    i64 team_bits; /* the logarithm of a team's size */
} Words;

KERNEL(GROUP_SIZE)
(GLOBAL const INDEX *offsets, GLOBAL const INDEX *columns, GLOBAL const T *values, GLOBAL const T *dense,
 GLOBAL T *output, Words words) {
    SHARED T sums[GROUP_SIZE];
    u32 team = 1U << words.team_bits, member = THREAD & (team - 1);
    i64 element = ((i64)GROUP * GROUP_SIZE + THREAD) >> words.team_bits;
    T sum = FN(identity_sum)();
    if (element < words.count) {
        i64 row = words.width == 1 ? element : element / words.width, end = offsets[words.offsets_offset + row + 1];
        i64 top = words.dense_offset + element - row * words.width;
        for (i64 entry = (i64)offsets[words.offsets_offset + row] + member; entry < end; entry += team)
            sum = FN(add)(sum, FN(mul)(values[words.values_offset + entry],
                                       dense[top + columns[words.columns_offset + entry] * words.width]));
    }
    sums[THREAD] = sum;
    BARRIER();
    if (member == 0 && element < words.count) {
        for (u32 other = 1; other < team; other++)
            sum = FN(add)(sum, sums[THREAD + other]);
        output[words.output_offset + element] = sum;
    }
}
