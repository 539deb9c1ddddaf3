/* A scatter; it follows carry.h. Each thread takes one segment of one column of the values.
 *
 * With SUMS it adds up each run of equal positions that starts in its segment. Rows that continue the previous
 * segment's run are summed into `carry_outs`, which the next level scatters in turn. So in each level at most one
 * thread writes an element, and a long run is summed as a tree. Without SUMS a segment is one row. */

typedef struct Words {
    i64 values_offset, positions_offset, output_offset, outer, count, inner, length, span, segments;
    i64 stride; /* between the positions of this level's rows */
} Words;

KERNEL(GROUP_SIZE)
(GLOBAL const Element *values, GLOBAL const i64 *positions, GLOBAL T *output, GLOBAL Carry *carry_outs, Words words) {
    i64 lane = (i64)GROUP * GROUP_SIZE + THREAD, column = lane % words.inner;
    i64 slab = lane / words.inner / words.segments, row = lane / words.inner % words.segments * words.span;
    if (slab >= words.outer)
        return;
    values += words.values_offset + slab * words.count * words.inner + column;
    output += words.output_offset + slab * words.length * words.inner + column;
    positions += words.positions_offset;
    i64 position = positions[row * words.stride];

#ifdef SUMS
    i64 end = row + words.span < words.count ? row + words.span : words.count;
    bool goes_on = row > 0 && positions[(row - 1) * words.stride] == position;
    Carry carry_out = NOTHING, sum = NOTHING;
    for (; row < end; row++) {
        sum = join(sum, from_element(values[row * words.inner]));
        i64 next = row + 1 < end ? positions[(row + 1) * words.stride] : -1;
        if (next == position)
            continue;
        if (goes_on)
            carry_out = sum;
        else
            output[position * words.inner] = carried_value(join(carry_of(output[position * words.inner]), sum));
        goes_on = false;
        sum = NOTHING;
        position = next;
    }
    if (words.segments > 1)
        carry_outs[lane] = carry_out;
#else
    if (row + 1 == words.count || positions[row + 1] != position)
        output[position * words.inner] = values[row * words.inner];
#endif
}
