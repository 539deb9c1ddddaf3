/* Convolution as sums of products. The longer operand is padded, and the shorter one slides over it as the filter. */
#include "runtime/library/signal/convolution.h"

#include "runtime/library/core/axes.h"
#include <math.h>

weft_dims weft_list_axes(uint32_t mask, int64_t *axes) {
    int count = 0;
    for (; mask; mask &= mask - 1)
        axes[count++] = __builtin_ctz(mask);
    return (weft_dims){count, axes};
}

static double taps_of(const weft_array *array, uint32_t mask) {
    double product = 1;
    for (; mask; mask &= mask - 1)
        product *= (double)weft_extent(array, __builtin_ctz(mask));
    return product;
}

double weft_taps_cost(const weft_convolution *job) {
    return fmin(taps_of(job->a, job->mask), taps_of(job->b, job->mask));
}

double weft_direct_cost(const weft_convolution *job) {
    return (double)weft_span(weft_convolution_shape(job), 0, job->rank) * weft_taps_cost(job);
}

typedef struct sliding {
    const weft_array *signal, *filter; /* the filter is flipped */
    int64_t before[WEFT_MAX_RANK], after[WEFT_MAX_RANK];
    bool overhangs; /* some window reaches beyond an end of the signal */
} sliding;

static bool begin_sliding(sliding *s, const weft_convolution *job) {
    if (!job->a || !job->b)
        return false;
    bool swaps = taps_of(job->a, job->mask) < taps_of(job->b, job->mask);
    int64_t axes[WEFT_MAX_RANK];
    *s = (sliding){.signal = swaps ? job->b : job->a,
                   .filter = weft_flip(weft_stored(swaps ? job->a : job->b), weft_list_axes(job->mask, axes))};
    for (int axis = 0; s->filter && axis < job->rank; axis++)
        if (job->mask >> axis & 1) {
            s->before[axis] = weft_extent(s->filter, axis) - 1 - job->starts[axis];
            s->after[axis] = job->starts[axis] + job->lengths[axis] - weft_extent(s->signal, axis);
            s->overhangs |= s->before[axis] > 0 || s->after[axis] > 0;
        }
    return s->filter != NULL;
}

static const weft_array *padded(const sliding *s, const weft_array *array) {
    return weft_extend(array, s->before, s->after, WEFT_BORDER_CONSTANT, 0);
}

weft_array *weft_convolve_finite(const weft_convolution *job) {
    sliding s;
    return begin_sliding(&s, job) ? weft_slide(padded(&s, s.signal), s.filter, job->mask) : NULL;
}

weft_array *weft_convolve_directly(const weft_convolution *job) {
    sliding s;
    bool is_finite = true;
    if (!begin_sliding(&s, job) || (s.overhangs && weft_read_all_finite(s.filter, &is_finite) != WEFT_OK))
        return NULL;
    if (is_finite)
        return weft_slide(padded(&s, s.signal), s.filter, job->mask);
    /* The padding is no part of the sum, and its products with a NaN or an infinity are not 0. */
    const weft_array *exists = padded(&s, weft_ones_like(s.signal, WEFT_BOOL));
    const weft_array *terms =
        weft_mul(weft_windows_for(padded(&s, s.signal), s.filter, job->mask), weft_taps(s.filter, job->mask));
    return weft_fold_from(weft_where(weft_windows_for(exists, s.filter, job->mask), terms, weft_scalar(0)),
                          WEFT_FOLD_SUM, job->rank);
}

/* For the row-major `positions` in `shape`, the row-major positions in `array` that have the same coordinates along the
 * axes in `mask`, and 0 along the others. */
static const weft_array *renumbered(const weft_array *positions, weft_dims shape, const weft_array *array,
                                    uint32_t mask) {
    const weft_array *result = weft_zeros_like(positions, WEFT_I64);
    uint64_t limit = (uint64_t)weft_span(shape, 0, shape.count);
    for (int axis = 0; axis < shape.count; axis++) {
        if (!(mask >> axis & 1) || weft_extent(array, axis) == 1)
            continue;
        const weft_array *steps = weft_position_quotient(positions, limit, weft_span(shape, axis + 1, shape.count));
        const weft_array *stride = weft_scalar(weft_span(weft_shape(array), axis + 1, shape.count));
        result =
            weft_stored(weft_add(result, weft_mul(weft_position_remainder(steps, limit, shape.values[axis]), stride)));
    }
    return result;
}

weft_array *weft_convolve_at(const weft_convolution *job, const weft_array *positions) {
    sliding s;
    if (!positions || !begin_sliding(&s, job) || !(s.signal = padded(&s, s.signal)))
        return NULL;
    int64_t sizes[WEFT_MAX_RANK];
    for (int axis = 0; axis < job->rank; axis++)
        sizes[axis] = job->mask >> axis & 1 ? weft_extent(s.filter, axis) : 1;
    weft_dims window = {job->rank, sizes};
    const weft_array *taps = weft_iota(weft_device_of(positions), weft_span(window, 0, job->rank)), *factors[2];
    for (int i = 0; i < 2; i++) {
        const weft_array *operand = i ? s.filter : s.signal;
        const weft_array *places = renumbered(taps, window, operand, job->mask);
        if (weft_size(operand) > weft_size(taps)) {
            const weft_array *first =
                renumbered(positions, weft_convolution_shape(job), operand, i ? ~job->mask : UINT32_MAX);
            places = weft_add(weft_append_axes(first, 1), places);
        } else {
            places = weft_expand_dims(places, WEFT_DIMS(0));
        }
        factors[i] = weft_gather(weft_flatten(weft_stored(weft_contiguous(operand))), &places);
    }
    return weft_fold_from(weft_mul(factors[0], factors[1]), WEFT_FOLD_SUM, 1);
}
