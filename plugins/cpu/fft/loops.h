/* The inner loops of the FFT, built once for each instruction set and precision.
 *
 * Each lane of a vector holds another line of the array, so butterflies need no shuffles and every length vectorises
 * alike. A tile of lines is copied to a buffer that stays in the cache, transformed there, and copied back. */
#ifndef WEFT_CPU_FFT_LOOPS_H
#define WEFT_CPU_FFT_LOOPS_H

#include "plugins/cpu/fft/roots.h"

/* Beyond this prime, Bluestein's convolution is cheaper than a butterfly. */
enum { CPU_FFT_LARGEST_RADIX = 127 };

/* A mixed-radix transform of one line. */
typedef struct cpu_fft_stages {
    int64_t length;
    int count;
    uint8_t radices[64]; /* 2, 4, 8 or odd */
    void *roots;         /* all `length` of them, in the data's type */
} cpu_fft_stages;

/* Lines in memory. Strides count complex elements. */
typedef struct cpu_fft_lines {
    char *data;
    int64_t strides[3]; /* between lines */
    int64_t step;       /* along a line */
} cpu_fft_lines;

/* The transform of each of extents[0] x extents[1] x extents[2] lines. `in` and `out` may be the same lines. */
typedef struct cpu_fft_sweep {
    const cpu_fft_stages *stages;
    int64_t extents[3];
    cpu_fft_lines in, out;
    bool inverse;
    const cpu_roots *twiddles; /* unless NULL, term k of line (a, b, c) is then multiplied by root number b * k */
} cpu_fft_sweep;

/* Work on each element of a row by itself, before or after a transform of `length` points. */
typedef struct cpu_fft_pass {
    int64_t length, inner;
    const void *table;
    bool inverse;
} cpu_fft_pass;

/* Does steps `first` to end - 1 of a pass over one row. */
typedef void cpu_fft_steps(const cpu_fft_pass *pass, const void *in, void *out, int64_t first, int64_t end);

typedef struct cpu_fft_loops {
    int lanes;

    /* Transforms `lanes` lines from number `first` on, or as many as are left. `buffer` is aligned to 64 bytes, and has
     * room for 2 * lanes lines. */
    void (*tile)(const cpu_fft_sweep *sweep, int64_t first, void *buffer);

    /* Multiplies slice j of (length, inner) by table[j], or for `inverse` by its conjugate. Steps past the last slice
     * write 0. One step is one element. May work in place. */
    cpu_fft_steps *modulate;

    /* For an even `length`, turns the transform of the pairs of a real row into the row's own, which may be in place;
     * or for `inverse` back. There are length / 4 + 1 steps, and table[k] is -i times root number k. */
    cpu_fft_steps *split_real;

    /* For an odd `length`, makes a complex row of a real one, or for `inverse` of half a spectrum; and takes half the
     * spectrum of the transformed row, or its real parts. One step is one element written. */
    cpu_fft_steps *widen, *narrow;
} cpu_fft_loops;

#endif
