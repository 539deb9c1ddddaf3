/* The table that the build names FFT_LOOPS, with the passes that go before and after a transform. */
#include "plugins/cpu/fft/simd/tiles.h"

WEFT_INLINE pack factor_of(const cpu_fft_pass *pass, pack entry) { return pass->inverse ? conjugate(entry) : entry; }

static void modulate(const cpu_fft_pass *pass, const void *from, void *to, int64_t first, int64_t end) {
    const element *in = from, *table = pass->table;
    element *out = to;
    int64_t k = first, inner = pass->inner, stop = pass->length * inner < end ? pass->length * inner : end;
    for (; inner == 1 && k + LANES <= stop; k += LANES)
        store_pack(out + k, mul(load_pack(in + k), factor_of(pass, load_pack(table + k))));
    for (int64_t slice = k / inner; k < stop; slice++) {
        pack factor = factor_of(pass, spread(table[slice]));
        int64_t slice_end = (slice + 1) * inner < stop ? (slice + 1) * inner : stop;
        for (; k + LANES <= slice_end; k += LANES)
            store_pack(out + k, mul(load_pack(in + k), factor));
        for (; k < slice_end; k++)
            out[k] = first_lane(mul(spread(in[k]), factor));
    }
    memset(out + k, 0, (size_t)(end - k) * sizeof *out);
}

/* Terms k and half - k hold the transforms of the even and the odd points between them. */
WEFT_INLINE void split_real_pair(const cpu_fft_pass *pass, pack entry, pack *low, pack *high) {
    part factor = pass->inverse ? 1 : 0.5;
    pack a = scale(*low, factor), b = scale(conjugate(*high), factor);
    pack even = add(a, b), odd = mul(sub(a, b), factor_of(pass, entry));
    *low = add(even, odd);
    *high = conjugate(sub(even, odd));
}

static void split_real(const cpu_fft_pass *pass, const void *from, void *to, int64_t first, int64_t end) {
    const element *in = from, *table = pass->table;
    element *out = to;
    int64_t k = first > 0 ? first : 1, half = pass->length / 2;
    if (first == 0 && pass->inverse) {
        out[0] = (element){in[0].re + in[half].re, in[0].re - in[half].re};
    } else if (first == 0) {
        out[half] = (element){in[0].re - in[0].im, 0};
        out[0] = (element){in[0].re + in[0].im, 0};
    }
    for (; k + LANES <= end; k += LANES) {
        int64_t mirror = half - k - (LANES - 1);
        pack low = load_pack(in + k), high = reversed(load_pack(in + mirror));
        split_real_pair(pass, load_pack(table + k), &low, &high);
        store_pack(out + mirror, reversed(high));
        store_pack(out + k, low);
    }
    for (; k < end; k++) {
        pack low = spread(in[k]), high = spread(in[half - k]);
        split_real_pair(pass, spread(table[k]), &low, &high);
        out[half - k] = first_lane(high);
        out[k] = first_lane(low);
    }
}

static void widen(const cpu_fft_pass *pass, const void *from, void *to, int64_t first, int64_t end) {
    const part *reals = from;
    const element *terms = from;
    element *out = to;
    int64_t k = first, length = pass->length;
    for (; k < end && (k == 0 || !pass->inverse); k++)
        out[k] = (element){reals[k], 0};
    for (; k < end && k <= length / 2; k++)
        out[k] = terms[k];
    for (; k < end; k++)
        out[k] = (element){terms[length - k].re, -terms[length - k].im};
}

static void narrow(const cpu_fft_pass *pass, const void *from, void *to, int64_t first, int64_t end) {
    const element *in = from;
    if (pass->inverse) {
        for (int64_t k = first; k < end; k++)
            ((part *)to)[k] = in[k].re;
        return;
    }
    element *out = to;
    memcpy(out + first, in + first, (size_t)(end - first) * sizeof *out);
    if (first == 0)
        out[0].im = 0;
}

const cpu_fft_loops FFT_LOOPS = {
    .lanes = LANES, .tile = tile, .modulate = modulate, .split_real = split_real, .widen = widen, .narrow = narrow};
