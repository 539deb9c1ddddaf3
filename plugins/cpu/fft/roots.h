/* The roots of unity of one order n, exp(-2 pi i k / n), to within an ulp, from tables of about sqrt(n) entries. */
#ifndef WEFT_CPU_FFT_ROOTS_H
#define WEFT_CPU_FFT_ROOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cpu_root {
    double re, im;
} cpu_root;

typedef struct cpu_roots {
    int shift;
    cpu_root *coarse; /* for the multiples of 1 << shift; free() ends both tables */
    cpu_root *fine;   /* for the rest, less 1, so that their rounding errors are far below an ulp of the root */
    size_t bytes;
} cpu_roots;

/* False if memory is short. */
bool cpu_roots_create(cpu_roots *roots, int64_t order);

/* For 0 <= k < order. */
static inline cpu_root cpu_root_at(const cpu_roots *roots, int64_t k) {
    cpu_root a = roots->coarse[k >> roots->shift], b = roots->fine[k & (((int64_t)1 << roots->shift) - 1)];
    return (cpu_root){a.re + (a.re * b.re - a.im * b.im), a.im + (a.re * b.im + a.im * b.re)};
}

#endif
