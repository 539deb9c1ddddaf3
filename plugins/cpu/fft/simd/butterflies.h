/* The forward transform of a line of packs: Stockham's self-sorting stages, which go from one buffer to the other. */
#ifndef WEFT_CPU_FFT_BUTTERFLIES_H
#define WEFT_CPU_FFT_BUTTERFLIES_H

#include "plugins/cpu/fft/loops.h"
#include "plugins/cpu/fft/simd/vectors.h"

/* Where a butterfly's terms go: term j is multiplied by roots[j * twiddle_step], and stored at out[j * pitch]. */
typedef struct outlet {
    pack *out;
    int64_t pitch;
    const element *roots;
    int64_t twiddle_step;
    bool has_twiddles; /* false where twiddle_step is 0 */
} outlet;

WEFT_INLINE void put(outlet to, int j, pack term) {
    to.out[j * to.pitch] = to.has_twiddles && j > 0 ? mul(term, spread(to.roots[j * to.twiddle_step])) : term;
}

WEFT_INLINE void four_terms(pack a, pack b, pack c, pack d, pack terms[4]) {
    pack even_sum = add(a, c), even_difference = sub(a, c), odd_sum = add(b, d), odd_difference = over_i(sub(b, d));
    terms[0] = add(even_sum, odd_sum);
    terms[1] = add(even_difference, odd_difference);
    terms[2] = sub(even_sum, odd_sum);
    terms[3] = sub(even_difference, odd_difference);
}

WEFT_INLINE void eight_points(const pack *in, int64_t step, outlet to) {
    const part root_half = (part)0.70710678118654752440;
    pack even[4], odd[4];
    four_terms(in[0], in[2 * step], in[4 * step], in[6 * step], even);
    four_terms(in[step], in[3 * step], in[5 * step], in[7 * step], odd);
    odd[1] = scale(add(odd[1], over_i(odd[1])), root_half);
    odd[2] = over_i(odd[2]);
    odd[3] = scale(sub(over_i(odd[3]), odd[3]), root_half);
    UNROLL
    for (int j = 0; j < 4; j++) {
        put(to, j, add(even[j], odd[j]));
        put(to, j + 4, sub(even[j], odd[j]));
    }
}

/* Points j and radix - j meet conjugate roots, so their sums take the cosines and their differences the sines. The
 * radix's own root number j is roots[j * pitch]. A radix above 7 needs `room` for its sums and differences. The others
 * pass NULL, and keep theirs in registers. */
WEFT_INLINE void odd_points(int radix, const pack *in, int64_t step, outlet to, pack *room) {
    pack few[6], *sums = room ? room : few, *differences = sums + radix / 2, first = in[0], total = first;
#pragma GCC unroll 3
    for (int j = 0; j < radix / 2; j++) {
        pack low = in[(j + 1) * step], high = in[(radix - j - 1) * step];
        sums[j] = add(low, high);
        differences[j] = sub(low, high);
        total = add(total, sums[j]);
    }
    put(to, 0, total);
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; k++) {
        pack cosines = add(first, scale(sums[0], to.roots[k * to.pitch].re));
        pack sines = scale(differences[0], to.roots[k * to.pitch].im);
        for (int j = 1, number = k; j < radix / 2; j++) {
            number += number + k < radix ? k : k - radix;
            cosines = add(cosines, scale(sums[j], to.roots[number * to.pitch].re));
            sines = add(sines, scale(differences[j], to.roots[number * to.pitch].im));
        }
        put(to, k, sub(cosines, over_i(sines)));
        put(to, radix - k, add(cosines, over_i(sines)));
    }
}

WEFT_INLINE void butterfly(int radix, const pack *in, int64_t step, outlet to, pack *room) {
    if (radix % 2) {
        odd_points(radix, in, step, to, room);
    } else if (radix == 8) {
        eight_points(in, step, to);
    } else if (radix == 4) {
        pack terms[4];
        four_terms(in[0], in[step], in[2 * step], in[3 * step], terms);
        UNROLL
        for (int j = 0; j < 4; j++)
            put(to, j, terms[j]);
    } else {
        put(to, 0, add(in[0], in[step]));
        put(to, 1, sub(in[0], in[step]));
    }
}

/* Reads (done, radix, rest) and writes (radix, done, rest). */
WEFT_INLINE void stage(int radix, int64_t done, int64_t rest, const element *restrict roots, const pack *restrict in,
                       pack *restrict out, pack *room) {
    for (int64_t k = 0; k < done; k++, in += radix * rest, out += rest) {
        butterfly(radix, in, rest, (outlet){out, done * rest, roots, 0, false}, room);
        for (int64_t i = 1; i < rest; i++)
            butterfly(radix, in + i, rest, (outlet){out + i, done * rest, roots, i * done, true}, room);
    }
}

/* Returns the buffer that holds the result. */
static pack *run_stages(const cpu_fft_stages *stages, pack *in, pack *out) {
    pack room[CPU_FFT_LARGEST_RADIX - 1];
    int64_t done = 1, rest = stages->length;
    for (int i = 0; i < stages->count; i++) {
        int radix = stages->radices[i];
        rest /= radix;
        switch (radix) {
        case 2: stage(2, done, rest, stages->roots, in, out, NULL); break;
        case 3: stage(3, done, rest, stages->roots, in, out, NULL); break;
        case 4: stage(4, done, rest, stages->roots, in, out, NULL); break;
        case 5: stage(5, done, rest, stages->roots, in, out, NULL); break;
        case 7: stage(7, done, rest, stages->roots, in, out, NULL); break;
        case 8: stage(8, done, rest, stages->roots, in, out, NULL); break;
        default: stage(radix | 1, done, rest, stages->roots, in, out, room); break;
        }
        done *= radix;
        pack *written = out;
        out = in;
        in = written;
    }
    return in;
}

#endif
