/* A sort of very short rows: each thread counts the elements that go before its own. */

#define KEY_OF(bits) ((KEY)(FN(order_key)(bits) ^ (KEY)words.flip))

SORT_KERNEL {
    i64 element = (i64)GROUP * GROUP_SIZE + THREAD;
    if (element >= words.rows * words.length)
        return;
    u32 own = (u32)(element % words.length), rank = 0;
    GLOBAL const KEY *row = input + words.input_offset + element - own;
    KEY key = KEY_OF(row[own]);
    for (u32 other = 0; other < (u32)words.length; other++)
        rank += other < own ? KEY_OF(row[other]) <= key : KEY_OF(row[other]) < key;
    output[words.output_offset + element - own + rank] = row[own];
    if (POSITIONS)
        to[words.to_offset + element - own + rank] = own;
}
