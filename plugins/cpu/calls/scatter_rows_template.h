/* Template: a cpu_scatter_loop called LOOP_NAME, which sets each element of type TARGET to UPDATED(old, value) for a
 * value of type T. It undefines its parameters but T. */

static void LOOP_NAME(const cpu_scatter_block *block) {
    TARGET *restrict target = block->target;
    const T *restrict values = block->values;
    const int64_t *positions = block->positions;
    const uint16_t *rows = block->rows;
    int64_t count = block->count, inner = block->inner, width = block->width;
    if (inner == 1) {
        UNROLL
        for (int64_t i = 0; i < count; i++) {
            TARGET *element = target + positions[rows[i]];
            *element = UPDATED(*element, values[rows[i]]);
        }
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        TARGET *to = target + positions[rows[i]] * inner;
        const T *from = values + rows[i] * inner;
        for (int64_t column = 0; column < width; column++)
            to[column] = UPDATED(to[column], from[column]);
    }
}

#undef LOOP_NAME
#undef TARGET
#undef UPDATED
