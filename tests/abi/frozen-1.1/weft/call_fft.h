/* The calls behind <weft/fft.h>, for plugins. Views are contiguous and row-major, none is empty, and no output overlaps
 * an input. No transform is scaled, and the input must be left as it is. Every transformed extent is at least 2.
 *
 * A real transform that a plugin declines comes back as a complex one. */
#ifndef WEFT_CALL_FFT_H
#define WEFT_CALL_FFT_H

/* The most axes that one WEFT_CALL_FFT transforms. */
#define WEFT_CALL_FFT_AXES 3

enum {
    /* Input and output: (outer, n1, ..., inner), both c64 or both c128, transformed along each axis between the first
     * and the last. params[0]: 0 for the forward transform, whose exponent is negative; 1 for the inverse. */
    WEFT_CALL_FFT = 64,

    /* The forward transform of each row. Input: (rows, n), f32 or f64. Output: (rows, n / 2 + 1), c64 or c128. */
    WEFT_CALL_RFFT = 65,

    /* Its inverse. Input: (rows, n / 2 + 1), complex. Output: (rows, n), real. The imaginary parts of element 0, and
     * of element n / 2 if n is even, are ignored. */
    WEFT_CALL_IRFFT = 66
};

#endif
