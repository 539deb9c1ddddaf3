/* Convolution and correlation of two arrays: their arguments, and the choice of a method. */
#include "runtime/library/signal/convolution.h"

#include "runtime/library/core/axes.h"
#include <weft/call_fft.h>

static const weft_array *with_rank(const weft_array *array, int rank) {
    int64_t axes[WEFT_MAX_RANK];
    return weft_expand_dims(array, weft_list_axes(weft_first_axes(rank - weft_rank(array)), axes));
}

static bool measure(weft_convolution *job, weft_convolve_mode mode) {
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

/* WEFT_ERROR_UNSUPPORTED if the device has no FFT of its own. */
static weft_status try_fft(weft_device *device) {
    weft_dims pair = WEFT_DIMS(1, 2, 1);
    const weft_array *input = weft_upload(device, (const float[4]){0}, WEFT_C64, pair);
    weft_array *output = weft_uninitialized(device, WEFT_C64, pair);
    return weft_offer_call(WEFT_CALL_OPTIONAL, WEFT_CALL_FFT, &input, 1, &output, 1, WEFT_DIMS(0));
}

static const weft_array *by_method(const weft_convolution *job, weft_convolve_method method) {
    bool is_exact = weft_kind_of(job->a) < WEFT_KIND_REAL;
    if (job->mask && method == WEFT_CONVOLVE_FFT)
        return is_exact ? weft_convolve_integers(job, true) : weft_convolve_by_fft(job);
    bool wants_fft = job->mask && method == WEFT_CONVOLVE_AUTO && weft_checked_is_faster(job);
    weft_status status = wants_fft ? try_fft(weft_device_of(job->a)) : WEFT_ERROR_UNSUPPORTED;
    if (status != WEFT_OK)
        return status == WEFT_ERROR_UNSUPPORTED ? weft_convolve_directly(job) : NULL;
    return is_exact ? weft_convolve_integers(job, false) : weft_convolve_checked(job);
}

static weft_array *convolve(const weft_array *a, const weft_array *b, weft_dims axes, weft_convolve_mode mode,
                            weft_convolve_method method, bool correlates) {
    const weft_array *operands[] = {a, b};
    if (!weft_promote_operands(operands, 2) || !weft_check_choice(mode, WEFT_CONVOLVE_VALID, "a mode of convolution") ||
        !weft_check_choice(method, WEFT_CONVOLVE_FFT, "a method of convolution"))
        return NULL;
    weft_dtype dtype = weft_dtype_of(operands[0]);
    weft_device *device = weft_device_of(operands[0]);
    weft_convolution job = {.rank = weft_rank(a) > weft_rank(b) ? weft_rank(a) : weft_rank(b)};
    job.a = with_rank(weft_astype(operands[0], weft_working_dtype(dtype)), job.rank);
    job.b = with_rank(weft_astype(operands[1], weft_working_dtype(dtype)), job.rank);
    if (!job.a || !job.b || !weft_check_axes(axes, job.rank, &job.mask) || !measure(&job, mode))
        return NULL;
    if (weft_is_empty_shape((weft_dims){job.rank, job.lengths}))
        return weft_uninitialized(device, dtype, (weft_dims){job.rank, job.lengths});
    int64_t list[WEFT_MAX_RANK];
    if (correlates &&
        !(job.b = weft_flip(weft_is_complex(dtype) ? weft_conj(job.b) : job.b, weft_list_axes(job.mask, list))))
        return NULL;
    return weft_cast(by_method(&job, method), dtype);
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
