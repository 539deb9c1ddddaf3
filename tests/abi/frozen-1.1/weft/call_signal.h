/* Calls that speed up filters, histograms and sparse products, for plugins. Views are contiguous and row-major, none is
 * empty, and no output overlaps an input. All are optional: the runtime composes what a plugin declines from programs,
 * sorts and scatters, and never moves it to the host. */
#ifndef WEFT_CALL_SIGNAL_H
#define WEFT_CALL_SIGNAL_H

enum {
    /* Input: a vector of u8, u16 or u32. Output: (parts, bins), u32. The input is cut into runs of ceil(length / parts)
     * elements, fewer than 2^32, and row p of the output counts each value below `bins` in run p. */
    WEFT_CALL_COUNT = 80,

    /* y[n] = x[n] - a[order - 1] y[n - order] - ... - a[0] y[n - 1] along each row, in that order, without the terms
     * before the row's start. Inputs: x, (rows, length), and the vector a. Output: y. All are f32, f64, c64 or c128. */
    WEFT_CALL_RECURRENCE = 81,

    /* A CSR matrix times a dense one. Inputs: the rows + 1 offsets and the columns, both i32 or both i64, which the
     * runtime has checked, with ascending columns in each row; the values; the dense (inner, width). Output: (rows,
     * width). The last three are all f32, f64, c64 or c128. */
    WEFT_CALL_SPARSE_PRODUCT = 82
};

#endif
