/* Scans and scatters both walk down axis 1 of an (outer, length, inner) array. A partition cuts the array into
 * pieces, one for each task. It depends on the shape alone, so floating values combine in the same order on any
 * number of threads. */
#ifndef WEFT_CPU_SCAN_SCATTER_H
#define WEFT_CPU_SCAN_SCATTER_H

#include "plugins/cpu/calls/calls.h"

enum { CPU_PIECE_WIDTH = 1024 }; /* the most columns in a piece */

typedef struct cpu_partition {
    int64_t outer, length, inner;
    int64_t slabs, rows, width; /* the extents of a full piece */
    int64_t segments;           /* pieces along axis 1 */
    const void *input;
    void *output;
    void *totals; /* (outer, segments, inner) of the carried type, if there are several segments */

    const int64_t *positions; /* a scatter's, and the length of its output */
    int64_t output_length;
} cpu_partition;

typedef struct cpu_piece {
    int64_t slab, slab_end, row, row_end, column, width, segment;
} cpu_piece;

typedef void cpu_piece_function(const cpu_partition *partition, const cpu_piece *piece);

/* The loops of one fold on one type. */
typedef struct cpu_fold_loops {
    weft_dtype carried;        /* the type of running values */
    cpu_piece_function *total; /* folds a piece into `totals` */
    cpu_piece_function *scan;  /* starts from the previous segment's entry of `totals` */
    /* Folds into `totals` the leading rows whose position is that of the previous segment's last row. */
    cpu_piece_function *carry_out;
    cpu_piece_function *scatter; /* folds into the output each run of equal positions that starts in the piece */
} cpu_fold_loops;

/* NULL if there are none. Complex sums have none, being real sums of twice as many columns. */
const cpu_fold_loops *cpu_fold_loops_for(weft_fold fold, weft_dtype dtype);

static inline int64_t cpu_partition_element(const cpu_partition *partition, const cpu_piece *piece, int64_t slab,
                                            int64_t row) {
    return (slab * partition->length + row) * partition->inner + piece->column;
}

static inline int64_t cpu_partition_total(const cpu_partition *partition, const cpu_piece *piece, int64_t slab,
                                          int64_t segment) {
    return (slab * partition->segments + segment) * partition->inner + piece->column;
}

/* The row of the piece after the run of equal positions that `row` is in. */
static inline int64_t cpu_partition_run_end(const cpu_partition *partition, const cpu_piece *piece, int64_t row) {
    int64_t position = partition->positions[row];
    if (partition->positions[piece->row_end - 1] == position)
        return piece->row_end;
    while (partition->positions[row] == position)
        row++;
    return row;
}

/* The first row of the piece whose run does not start in an earlier segment. */
static inline int64_t cpu_partition_carry_out_end(const cpu_partition *partition, const cpu_piece *piece) {
    return piece->row == 0 ? 0 : cpu_partition_run_end(partition, piece, piece->row - 1);
}

#endif
