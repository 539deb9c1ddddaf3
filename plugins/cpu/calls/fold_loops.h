/* Template: the cpu_fold_loops of FOLD on T, with running values of type CARRY. It undefines its parameters. */

#define LOOP(name) PASTE(PASTE(name##_, FOLD), PASTE(_, T))
#define COMBINE PASTE(PASTE(fold_, FOLD), PASTE(_, CARRY))

/* Several running values, so that one fold need not wait for the last. */
static inline CARRY LOOP(fold_vector)(const T *input, int64_t count) {
    enum { LANES = 16 };
    CARRY total = input[0];
    int64_t i = 1;
    if (count > LANES) {
        CARRY lanes[LANES];
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = input[i++];
        for (; i + LANES <= count; i += LANES)
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] = COMBINE(lanes[lane], input[i + lane]);
        for (int lane = 0; lane < LANES; lane++)
            total = COMBINE(total, lanes[lane]);
    }
    for (; i < count; i++)
        total = COMBINE(total, input[i]);
    return total;
}

/* Folds the piece's columns over the rows from `row` to `end`, at least one. */
static inline void LOOP(fold_rows)(const cpu_partition *partition, const cpu_piece *piece, int64_t slab, int64_t row,
                                   int64_t end, CARRY *restrict totals) {
    const T *input = (const T *)partition->input + cpu_partition_element(partition, piece, slab, row);
    int64_t inner = partition->inner, width = piece->width;
    if (inner == 1) {
        *totals = LOOP(fold_vector)(input, end - row);
        return;
    }
    for (int64_t column = 0; column < width; column++)
        totals[column] = input[column];
    while (++row < end) {
        input += inner;
        for (int64_t column = 0; column < width; column++)
            totals[column] = COMBINE(totals[column], input[column]);
    }
}

static inline CARRY *LOOP(totals)(const cpu_partition *partition, const cpu_piece *piece, int64_t slab,
                                  int64_t segment) {
    return (CARRY *)partition->totals + cpu_partition_total(partition, piece, slab, segment);
}

static void LOOP(total)(const cpu_partition *partition, const cpu_piece *piece) {
    for (int64_t slab = piece->slab; slab < piece->slab_end; slab++)
        LOOP(fold_rows)
    (partition, piece, slab, piece->row, piece->row_end, LOOP(totals)(partition, piece, slab, piece->segment));
}

static void LOOP(scan)(const cpu_partition *partition, const cpu_piece *piece) {
    int64_t inner = partition->inner, width = piece->width, rows = piece->row_end - piece->row;
    CARRY running[CPU_PIECE_WIDTH];
    for (int64_t slab = piece->slab; slab < piece->slab_end; slab++) {
        int64_t first = cpu_partition_element(partition, piece, slab, piece->row);
        const T *input = (const T *)partition->input + first;
        T *output = (T *)partition->output + first;
        const CARRY *before = piece->segment > 0 ? LOOP(totals)(partition, piece, slab, piece->segment - 1) : NULL;
        if (inner == 1) {
            CARRY value = before ? COMBINE(*before, *input) : *input;
            *output = value;
            int64_t row = 1;
            /* Folding elements in pairs halves the chain of dependent operations. It changes the order, which the
             * wider type of the running value makes harmless. */
            /* NOLINTNEXTLINE(misc-redundant-expression): for some types the two are the same */
            for (; sizeof(CARRY) > sizeof(T) && row + 1 < rows; row += 2) {
                CARRY next = input[row], pair = COMBINE(next, input[row + 1]);
                output[row] = COMBINE(value, next);
                output[row + 1] = value = COMBINE(value, pair);
            }
            for (; row < rows; row++)
                output[row] = value = COMBINE(value, input[row]);
            continue;
        }
        for (int64_t column = 0; column < width; column++)
            output[column] = running[column] = before ? COMBINE(before[column], input[column]) : input[column];
        for (int64_t at = inner; at < rows * inner; at += inner)
            for (int64_t column = 0; column < width; column++)
                output[at + column] = running[column] = COMBINE(running[column], input[at + column]);
    }
}

#ifdef SCATTERS
static void LOOP(carry_out)(const cpu_partition *partition, const cpu_piece *piece) {
    int64_t end = cpu_partition_carry_out_end(partition, piece);
    for (int64_t slab = piece->slab; end > piece->row && slab < piece->slab_end; slab++)
        LOOP(fold_rows)(partition, piece, slab, piece->row, end, LOOP(totals)(partition, piece, slab, piece->segment));
}

static void LOOP(scatter)(const cpu_partition *partition, const cpu_piece *piece) {
    int64_t first = cpu_partition_carry_out_end(partition, piece), width = piece->width;
    CARRY totals[CPU_PIECE_WIDTH];
    for (int64_t slab = piece->slab; slab < piece->slab_end; slab++)
        for (int64_t row = first, end; row < piece->row_end; row = end) {
            int64_t position = partition->positions[row];
            end = cpu_partition_run_end(partition, piece, row);
            LOOP(fold_rows)(partition, piece, slab, row, end, totals);
            for (int64_t next = piece->segment + 1; end == piece->row_end && next < partition->segments &&
                                                    partition->positions[next * partition->rows] == position;
                 next++)
                for (int64_t column = 0; column < width; column++)
                    totals[column] = COMBINE(totals[column], LOOP(totals)(partition, piece, slab, next)[column]);
            T *output = (T *)partition->output + (slab * partition->output_length + position) * partition->inner +
                        piece->column;
            for (int64_t column = 0; column < width; column++)
                output[column] = COMBINE(output[column], totals[column]);
        }
}

static const cpu_fold_loops LOOP(loops) = {DTYPE_OF(CARRY), LOOP(total), LOOP(scan), LOOP(carry_out), LOOP(scatter)};
#else
static const cpu_fold_loops LOOP(loops) = {DTYPE_OF(CARRY), LOOP(total), LOOP(scan), NULL, NULL};
#endif

#undef LOOP
#undef COMBINE
#undef FOLD
#undef CARRY
#undef SCATTERS
