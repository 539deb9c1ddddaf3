/* Convolution and correlation of two arrays, directly or by FFT. */
#include "runtime/signal/windows.h"

#include <math.h>
#include <weft/call_fft.h>

/* Two operands of one rank and type, and the part of their full convolution that is wanted. */
typedef struct convolution {
    const weft_array *a, *b;
    int rank;
    uint32_t mask;
    int64_t starts[WEFT_MAX_RANK], lengths[WEFT_MAX_RANK]; /* the lengths are the result's shape */
} convolution;

static weft_dims list_axes(uint32_t mask, int64_t *axes) {
    int count = 0;
    for (; mask; mask &= mask - 1)
        axes[count++] = __builtin_ctz(mask);
    return (weft_dims){count, axes};
}

static weft_array *flip(const weft_array *array, uint32_t mask) {
    int64_t axes[WEFT_MAX_RANK];
    return weft_flip(array, list_axes(mask, axes));
}

weft_array *weft_convolve_part(const weft_array *array, const weft_array *filter, uint32_t mask, const int64_t *starts,
                               const int64_t *lengths) {
    if (!array || !filter)
        return NULL;
    int64_t before[WEFT_MAX_RANK] = {0}, after[WEFT_MAX_RANK] = {0};
    for (int axis = 0; axis < weft_rank(array); axis++)
        if (mask >> axis & 1) {
            before[axis] = weft_extent(filter, axis) - 1 - starts[axis];
            after[axis] = starts[axis] + lengths[axis] - weft_extent(array, axis);
        }
    return weft_slide(weft_extend(array, before, after, WEFT_BORDER_CONSTANT, 0), flip(weft_stored(filter), mask),
                      mask);
}

static const weft_array *with_rank(const weft_array *array, int rank) {
    int64_t axes[WEFT_MAX_RANK];
    return weft_expand_dims(array, list_axes(weft_first_axes(rank - weft_rank(array)), axes));
}

static bool measure(convolution *job, weft_convolve_mode mode) {
    weft_dims a = weft_shape(job->a), b = weft_shape(job->b);
    const char *fault = NULL;
    bool a_longer = false, b_longer = false;
    for (int axis = 0; axis < job->rank; axis++) {
        int64_t n = a.values[axis], k = b.values[axis], shorter = n < k ? n : k;
        if (!(job->mask >> axis & 1)) {
            fault = n != k && n != 1 && k != 1 ? "do not broadcast outside the axes" : fault;
            job->lengths[axis] = n == 1 ? k : n;
            continue;
        }
        fault = shorter == 0 ? "have no elements along one of the axes" : fault;
        a_longer |= n > k;
        b_longer |= k > n;
        job->starts[axis] = mode == WEFT_CONVOLVE_FULL ? 0 : mode == WEFT_CONVOLVE_SAME ? (k - 1) / 2 : shorter - 1;
        job->lengths[axis] = mode == WEFT_CONVOLVE_SAME ? n : n + k - 1 - 2 * job->starts[axis];
    }
    if (mode == WEFT_CONVOLVE_VALID && a_longer && b_longer)
        fault = "have no valid part: neither lies inside the other";
    if (fault)
        weft_fail(WEFT_ERROR_SHAPE, "the shapes %s and %s %s", weft_dims_text(a).text, weft_dims_text(b).text, fault);
    return !fault && weft_check_shape((weft_dims){job->rank, job->lengths});
}

static double span_of(const int64_t *extents, uint32_t mask) {
    double product = 1;
    for (; mask; mask &= mask - 1)
        product *= (double)extents[__builtin_ctz(mask)];
    return product;
}

static double taps_of(const weft_array *array, uint32_t mask) { return span_of(weft_shape(array).values, mask); }

/* The least even length from `least` on with no prime factor above 5. */
static int64_t fast_length(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t fives = 2; fives < 5 * least; fives *= 5)
        for (int64_t threes = fives; threes < 5 * least; threes *= 3) {
            int64_t length = threes;
            while (length < least)
                length *= 2;
            best = length < best ? length : best;
        }
    return best;
}

/* What wraps around in a cyclic convolution may spoil the elements before the start, but no others. */
static int64_t cyclic_length(const convolution *job, int axis) {
    int64_t full = weft_extent(job->a, axis) + weft_extent(job->b, axis) - 1;
    int64_t clear = full - job->starts[axis], end = job->starts[axis] + job->lengths[axis];
    return fast_length(clear > end ? clear : end);
}

static bool has_fft(weft_device *device) {
    weft_dims pair = WEFT_DIMS(1, 2, 1);
    const weft_array *input = weft_upload(device, (const float[4]){0}, WEFT_C64, pair);
    weft_array *output = weft_uninitialized(device, WEFT_C64, pair);
    return weft_offer_call(WEFT_CALL_OPTIONAL, WEFT_CALL_FFT, &input, 1, &output, 1, (const int64_t[]){0}) == WEFT_OK;
}

static bool fft_is_faster(const convolution *job) {
    enum { PRODUCTS_A_LEVEL = 4, PRODUCTS_TO_START = 1 << 20 };
    double points = 1, batch = span_of(job->lengths, weft_first_axes(job->rank) & ~job->mask);
    for (int axis = 0; axis < job->rank; axis++)
        points *= job->mask >> axis & 1 ? (double)cyclic_length(job, axis) : 1;
    double direct = span_of(job->lengths, job->mask) * fmin(taps_of(job->a, job->mask), taps_of(job->b, job->mask));
    return batch * direct > batch * PRODUCTS_A_LEVEL * points * log2(points) + PRODUCTS_TO_START;
}

static const weft_array *by_fft(const convolution *job) {
    int64_t axis_list[WEFT_MAX_RANK], length_list[WEFT_MAX_RANK];
    weft_dims axes = list_axes(job->mask, axis_list), lengths = {axes.count, length_list};
    for (int i = 0; i < axes.count; i++)
        length_list[i] = cyclic_length(job, (int)axis_list[i]);
    bool is_complex = weft_kind_of(job->a) == WEFT_KIND_COMPLEX;
    __typeof__(&weft_fftn) forward = is_complex ? weft_fftn : weft_rfftn, back = is_complex ? weft_ifftn : weft_irfftn;
    const weft_array *product =
        weft_mul(forward(job->a, lengths, axes, WEFT_FFT_BACKWARD), forward(job->b, lengths, axes, WEFT_FFT_BACKWARD));
    const weft_array *result = back(product, lengths, axes, WEFT_FFT_BACKWARD);
    for (int i = 0; i < axes.count; i++)
        result = weft_narrow(result, (int)axis_list[i], job->starts[axis_list[i]], job->lengths[axis_list[i]]);
    /* By way of i64, a narrow integer wraps as it does in the direct method. */
    return weft_kind_of(job->a) < WEFT_KIND_REAL ? weft_cast(weft_round(result), WEFT_I64) : result;
}

static weft_array *convolve(const weft_array *a, const weft_array *b, weft_dims axes, weft_convolve_mode mode,
                            weft_convolve_method method, bool correlates) {
    const weft_array *operands[] = {a, b};
    if (!weft_promote_operands(operands, 2) || !weft_check_choice(mode, WEFT_CONVOLVE_VALID, "a mode of convolution") ||
        !weft_check_choice(method, WEFT_CONVOLVE_FFT, "a method of convolution"))
        return NULL;
    weft_dtype dtype = weft_dtype_of(operands[0]);
    weft_device *device = weft_device_of(operands[0]);
    convolution job = {.rank = weft_rank(a) > weft_rank(b) ? weft_rank(a) : weft_rank(b)};
    job.a = with_rank(weft_astype(operands[0], weft_working_dtype(dtype)), job.rank);
    job.b = with_rank(weft_astype(operands[1], weft_working_dtype(dtype)), job.rank);
    if (!job.a || !job.b || !weft_check_axes(axes, job.rank, &job.mask) || !measure(&job, mode))
        return NULL;
    if (weft_is_empty_shape((weft_dims){job.rank, job.lengths}))
        return weft_uninitialized(device, dtype, (weft_dims){job.rank, job.lengths});
    if (correlates && !(job.b = flip(weft_is_complex(dtype) ? weft_conj(job.b) : job.b, job.mask)))
        return NULL;
    if (job.mask && (method == WEFT_CONVOLVE_FFT || (method == WEFT_CONVOLVE_AUTO && fft_is_faster(&job) &&
                                                     weft_dtype_kind(dtype) >= WEFT_KIND_REAL && has_fft(device))))
        return weft_cast(by_fft(&job), dtype);
    bool swaps = taps_of(job.a, job.mask) < taps_of(job.b, job.mask);
    return weft_cast(
        weft_convolve_part(swaps ? job.b : job.a, swaps ? job.a : job.b, job.mask, job.starts, job.lengths), dtype);
}

weft_array *weft_convolve(const weft_array *a, const weft_array *b, weft_dims axes, weft_convolve_mode mode,
                          weft_convolve_method method) {
    weft_operation operation = weft_begin("convolve");
    return weft_end(operation, convolve(a, b, axes, mode, method, false));
}

weft_array *weft_correlate(const weft_array *a, const weft_array *b, weft_dims axes, weft_convolve_mode mode,
                           weft_convolve_method method) {
    weft_operation operation = weft_begin("correlate");
    return weft_end(operation, convolve(a, b, axes, mode, method, true));
}

static const weft_array *convolve_separable(const weft_array *array, const weft_array *const *filters, size_t count,
                                            weft_dims axes, weft_convolve_mode mode) {
    weft_device *device;
    uint32_t mask;
    int rank = weft_rank(array);
    if (!array || !weft_check_arrays(filters, count, &device) || !weft_check_axes(axes, rank, &mask))
        return NULL;
    if (weft_is_all_axes(axes) ? count > (size_t)rank : count != (size_t)axes.count)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "there are %zu filters for %d axes", count,
                              __builtin_popcount(mask));
    for (int i = 0; i < (int)count; i++) {
        int axis;
        if (!weft_check_axis(weft_is_all_axes(axes) ? i - (int)count : axes.values[i], rank, &axis) ||
            !weft_check_rank_is(filters[i], 1, "a filter"))
            return NULL;
        array = convolve(array, weft_append_axes(filters[i], rank - 1 - axis), WEFT_DIMS(axis), mode,
                         WEFT_CONVOLVE_AUTO, false);
    }
    return array;
}

weft_array *weft_convolve_separable(const weft_array *array, const weft_array *const *filters, size_t count,
                                    weft_dims axes, weft_convolve_mode mode) {
    weft_operation operation = weft_begin("convolve_separable");
    return weft_end(operation, convolve_separable(array, filters, count, axes, mode));
}
