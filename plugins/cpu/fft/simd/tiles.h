/* Moving a tile of lines into lanes and out again. Exchanging the real and imaginary parts on both ways turns the
 * forward transform into the inverse. */
#ifndef WEFT_CPU_FFT_TILES_H
#define WEFT_CPU_FFT_TILES_H

#include "plugins/cpu/fft/simd/butterflies.h"

enum { PREFETCH_AHEAD = 24, LONGEST_TWIDDLE_RUN = 32 };

/* Lanes without a line of their own repeat the last one. */
typedef struct tile_side {
    element *starts[LANES];
    int64_t step;
    bool adjacent; /* whether the lanes of a pack are neighbours in memory */
} tile_side;

WEFT_INLINE pack oriented(pack a, bool inverse) { return inverse ? (pack){a.im, a.re} : a; }

WEFT_INLINE void prefetch_pack(const element *memory) {
    UNROLL
    for (size_t offset = 0; offset < sizeof(pack); offset += 64)
        __builtin_prefetch((const char *)memory + offset, 0, 2);
}

WEFT_INLINE void load_tile(const tile_side *from, int lines, int64_t length, bool inverse, pack *restrict packs) {
    int64_t k = 0, step = from->step;
    for (const element *start = from->starts[0]; from->adjacent && k < length; k++) {
        prefetch_pack(start + (k + PREFETCH_AHEAD < length ? k + PREFETCH_AHEAD : k) * step);
        packs[k] = oriented(load_pack(start + k * step), inverse);
    }
    for (; step == 1 && k + LANES / 2 <= length; k += LANES / 2) {
        vector rows[LANES];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = load_vector(from->starts[lane] + k);
        transpose(rows);
        UNROLL
        for (int i = 0; i < LANES / 2; i++)
            packs[k + i] = oriented((pack){rows[2 * i], rows[2 * i + 1]}, inverse);
    }
    for (; k < length; k++) {
        packs[k] = (pack){{0}, {0}};
        for (int lane = 0; lane < lines; lane++) {
            element value = from->starts[lane][k * step];
            packs[k].re[lane] = inverse ? value.im : value.re;
            packs[k].im[lane] = inverse ? value.re : value.im;
        }
    }
}

/* Lanes are written last to first, so that a line's own lane comes after those that only repeat its address. */
WEFT_INLINE void store_tile(const tile_side *to, int lines, int64_t length, bool inverse, const pack *restrict packs) {
    int64_t k = 0, step = to->step;
    for (element *start = to->starts[0]; to->adjacent && k < length; k++) {
        prefetch_pack(start + (k + PREFETCH_AHEAD < length ? k + PREFETCH_AHEAD : k) * step);
        store_pack(start + k * step, oriented(packs[k], inverse));
    }
    for (; step == 1 && k + LANES / 2 <= length; k += LANES / 2) {
        vector rows[LANES];
        UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            pack value = oriented(packs[k + i], inverse);
            rows[2 * i] = value.re;
            rows[2 * i + 1] = value.im;
        }
        transpose(rows);
        UNROLL
        for (int lane = LANES - 1; lane >= 0; lane--)
            store_vector(to->starts[lane] + k, rows[lane]);
    }
    for (; k < length; k++)
        for (int lane = 0; lane < lines; lane++) {
            part re = packs[k].re[lane], im = packs[k].im[lane];
            to->starts[lane][k * step] = inverse ? (element){im, re} : (element){re, im};
        }
}

static void lane_roots(const cpu_roots *roots, const int64_t *rates, int64_t k, pack *found) {
    for (int lane = 0; lane < LANES; lane++) {
        cpu_root root = cpu_root_at(roots, rates[lane] * k);
        found->re[lane] = (part)root.re;
        found->im[lane] = (part)root.im;
    }
}

/* Multiplies term k of each lane by root number rate * k: the product of one for a run's start and one within it. */
static void apply_twiddles(const cpu_roots *roots, const int64_t *rates, int64_t length, pack *packs) {
    pack within[LONGEST_TWIDDLE_RUN], start;
    int run = 1;
    while (run < LONGEST_TWIDDLE_RUN && run * run < length)
        run *= 2;
    for (int k = 0; k < run && k < length; k++) {
        lane_roots(roots, rates, k, &within[k]);
        packs[k] = k ? mul(packs[k], within[k]) : packs[k];
    }
    for (int64_t first = run; first < length; first += run) {
        lane_roots(roots, rates, first, &start);
        for (int k = 0; k < run && first + k < length; k++)
            packs[first + k] = mul(packs[first + k], mul(start, within[k]));
    }
}

WEFT_INLINE void place_lane(tile_side *side, const cpu_fft_lines *lines, const int64_t *at, int lane) {
    side->starts[lane] =
        (element *)lines->data + at[0] * lines->strides[0] + at[1] * lines->strides[1] + at[2] * lines->strides[2];
    side->step = lines->step;
    side->adjacent = lane == 0 || (side->adjacent && side->starts[lane] - side->starts[0] == lane);
}

static void tile(const cpu_fft_sweep *sweep, int64_t first, void *buffer) {
    const int64_t *extents = sweep->extents, length = sweep->stages->length;
    int64_t left = extents[0] * extents[1] * extents[2] - first, rates[LANES];
    int64_t at[] = {first / extents[2] / extents[1], first / extents[2] % extents[1], first % extents[2]};
    int lines = left < LANES ? (int)left : LANES;
    tile_side in, out;
    for (int lane = 0; lane < LANES; lane++) {
        place_lane(&in, &sweep->in, at, lane);
        place_lane(&out, &sweep->out, at, lane);
        rates[lane] = at[1];
        for (int axis = 2; lane + 1 < lines && ++at[axis] == extents[axis] && axis > 0; axis--)
            at[axis] = 0;
    }
    pack *packs = buffer;
    if (sweep->inverse)
        load_tile(&in, lines, length, true, packs);
    else
        load_tile(&in, lines, length, false, packs);
    packs = run_stages(sweep->stages, packs, packs + length);
    if (sweep->twiddles)
        apply_twiddles(sweep->twiddles, rates, length, packs);
    if (sweep->inverse)
        store_tile(&out, lines, length, true, packs);
    else
        store_tile(&out, lines, length, false, packs);
}

#endif
