/* Convolution at the speed of the FFT, with the locality of the direct method.
 *
 * A direct result errs by a few roundings of the sum of the magnitudes of its own terms. The FFT gives every result the
 * error of the largest such sum in the signal, so one value of 1e10 among ones, or a loud passage before a quiet one,
 * swamps results that do not depend on it. This method therefore transforms in the device's widest type, and trusts a
 * result only if its own sum is above a threshold, a fixed fraction of a bound on the largest sum. The others are
 * doubtful, and are computed again: a few directly, and many from just the parts of the operands that they depend on,
 * whose threshold is lower. NaNs and infinities never enter a transform. Their terms are counted instead. */
#include "runtime/library/signal/convolution.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"
#include <math.h>

/* The checks, and for f32 the wider type, about double the cost of an FFT. A product whose factors are gathered costs
 * several that are read in order. */
enum { CHECKED_COST = 2, GATHERED_COST = 4 };

bool weft_checked_is_faster(const weft_convolution *job) {
    return CHECKED_COST * weft_fft_cost(job) < weft_direct_cost(job);
}

/* The least sum of magnitudes that is trusted, for each signal of a batch. Such a result errs by about one rounding of
 * f32 if that was widened, by 2^12 roundings of f64, and by 2^7 roundings of f32 on a device without f64. */
static const weft_array *threshold_of(const weft_convolution *sizes, weft_dtype dtype) {
    int64_t list[WEFT_MAX_RANK];
    weft_dims axes = weft_list_axes(sizes->mask, list);
    const weft_array *bound = weft_minimum(weft_mul(weft_max(sizes->a, axes, true), weft_sum(sizes->b, axes, true)),
                                           weft_mul(weft_sum(sizes->a, axes, true), weft_max(sizes->b, axes, true)));
    double fraction = weft_needs_f64(dtype) ? 0x1p-12 : weft_dtype_of(sizes->a) == WEFT_F64 ? 0x1p-28 : 0x1p-7;
    return weft_stored(weft_mul(bound, weft_scalar(fraction)));
}

/* Which results have a sum of magnitudes that reaches the threshold. That of f64 is so large a fraction of the bound
 * that a transform in f32 can tell, once each operand is scaled into its range. */
static weft_array *has_large_terms(const weft_convolution *sizes, const weft_array *threshold, weft_dtype dtype) {
    const weft_array *operands[] = {sizes->a, sizes->b};
    int64_t list[WEFT_MAX_RANK];
    for (int i = 0; weft_needs_f64(dtype) && i < 2; i++) {
        const weft_array *scale =
            weft_stored(weft_reciprocal(weft_scale_along(operands[i], weft_list_axes(sizes->mask, list))));
        operands[i] = weft_cast(weft_mul(operands[i], scale), WEFT_F32);
        threshold = weft_mul(threshold, scale);
    }
    weft_convolution scaled = weft_with_operands(*sizes, operands[0], operands[1]);
    const weft_array *sums = weft_convolve_by_fft(&scaled);
    return weft_logical_and(weft_greater_equal(sums, threshold), weft_isfinite(sums));
}

/* Results by FFT, and which of them are doubtful. */
typedef struct attempt {
    weft_array *values;
    const weft_array *doubtful;
    int64_t count; /* of the doubtful ones */
} attempt;

static bool count_doubtful(attempt *at, const weft_array *doubtful) {
    at->doubtful = doubtful;
    const weft_array *count = weft_count_nonzero(doubtful, WEFT_ALL_AXES, false);
    return weft_eval_many((const weft_array *[]){at->values, doubtful}, 2) == WEFT_OK &&
           weft_item_int(count, &at->count) == WEFT_OK;
}

static double gathering_cost(const weft_convolution *job, const attempt *at) {
    return (double)at->count * weft_taps_cost(job) * GATHERED_COST;
}

static bool few_are_doubtful(const weft_convolution *job, const attempt *at) {
    return gathering_cost(job, at) <= weft_fft_cost(job);
}

/* The exact convolution of operands that hold only 0, 1 and -1, which counts terms. */
static weft_array *count_terms(const weft_convolution *job, const weft_array *a, const weft_array *b) {
    weft_dtype dtype = weft_taps_cost(job) < 1 << 28 ? WEFT_I32 : WEFT_I64;
    weft_convolution counts = weft_with_operands(*job, weft_cast(a, dtype), weft_cast(b, dtype));
    return weft_convolve_integers(&counts, false);
}

/* Each test costs more than the one before, and runs only if that left many results in doubt. */
static bool attempt_fft(const weft_convolution *job, attempt *at) {
    weft_dtype dtype = weft_dtype_of(job->a), wide = weft_default_dtype(weft_device_of(job->a), weft_dtype_kind(dtype));
    weft_convolution widened = weft_with_operands(*job, weft_cast(job->a, wide), weft_cast(job->b, wide));
    weft_convolution sizes = weft_with_operands(*job, weft_abs(widened.a), weft_abs(widened.b));
    const weft_array *threshold = threshold_of(&sizes, dtype), *values = weft_convolve_by_fft(&widened);
    at->values = weft_cast(values, dtype);
    /* A result is no larger than the sum of the magnitudes of its terms. It is not finite if a transform overflowed. */
    const weft_array *overflows = weft_logical_not(weft_isfinite(values));
    if (!count_doubtful(at, weft_logical_or(weft_less(weft_abs(values), threshold), overflows)))
        return false;
    if (few_are_doubtful(job, at))
        return true;
    const weft_array *is_large = has_large_terms(&sizes, threshold, dtype);
    if (!count_doubtful(at, weft_logical_or(weft_logical_and(at->doubtful, weft_logical_not(is_large)), overflows)))
        return false;
    if (few_are_doubtful(job, at))
        return true;
    const weft_array *a = weft_cast(job->a, WEFT_BOOL), *b = weft_cast(job->b, WEFT_BOOL);
    bool is_dense = false;
    if (weft_item_bool(weft_logical_and(weft_all(a, WEFT_ALL_AXES, false), weft_all(b, WEFT_ALL_AXES, false)),
                       &is_dense))
        return false;
    if (is_dense)
        return true;
    const weft_array *has_terms = weft_cast(count_terms(job, a, b), WEFT_BOOL);
    at->values = weft_where(has_terms, at->values, weft_scalar(0));
    return count_doubtful(at, weft_logical_and(at->doubtful, has_terms));
}

/* Narrows `job` to `length` of its results along `axis`, from `first` on, and its operands to what those depend on. */
static void narrow_job(weft_convolution *job, int axis, int64_t first, int64_t length) {
    const weft_array **operands[] = {&job->a, &job->b};
    const int64_t extents[] = {weft_extent(job->a, axis), weft_extent(job->b, axis)};
    int64_t start = job->starts[axis] + first, end = start + length;
    job->lengths[axis] = length;
    if (!(job->mask >> axis & 1)) {
        for (int i = 0; i < 2; i++)
            *operands[i] = extents[i] > 1 ? weft_narrow(*operands[i], axis, first, length) : *operands[i];
        return;
    }
    job->starts[axis] = start;
    for (int i = 0; i < 2; i++) {
        int64_t skipped = start >= extents[1 - i] ? start - extents[1 - i] + 1 : 0;
        *operands[i] = weft_narrow(*operands[i], axis, skipped, (end < extents[i] ? end : extents[i]) - skipped);
        job->starts[axis] -= skipped;
    }
}

/* Writes the first position along `axis` at which `flags` has a true element, and the last; or -1 for the last. */
static bool read_extent(const weft_array *flags, int axis, int64_t *ends) {
    if (!flags)
        return false;
    const weft_array *any =
        weft_stored(weft_fold_axes(flags, WEFT_FOLD_MAX, weft_first_axes(weft_rank(flags)) & ~(1U << axis), false));
    const weft_array *places = weft_iota(weft_device_of(flags), weft_extent(flags, axis));
    const weft_array *both[] = {weft_argmax(any, WEFT_ALL_AXES, false),
                                weft_max(weft_where(any, places, weft_scalar(-1)), WEFT_ALL_AXES, false)};
    return weft_to_host(weft_stack(both, 2, 0), ends, 2 * sizeof *ends) == WEFT_OK;
}

/* A box of results, as a convolution of its own, and where it lies among the others. It may be empty. */
typedef struct box {
    weft_convolution job;
    weft_layout place;
    bool is_empty;
} box;

/* The smallest box that holds the doubtful results in the first or second half of the longest axis. */
static bool find_box(box *found, const weft_convolution *job, const weft_array *doubtful, int half) {
    int axis = 0;
    for (int i = 1; i < job->rank; i++)
        axis = job->lengths[i] > job->lengths[axis] ? i : axis;
    int64_t middle = job->lengths[axis] / 2, first = half ? middle : 0;
    doubtful = weft_narrow(doubtful, axis, first, half ? job->lengths[axis] - middle : middle);
    *found = (box){.job = *job};
    weft_layout_whole(&found->place, weft_convolution_shape(job));
    for (int i = 0; i < job->rank; i++) {
        int64_t ends[2];
        if (!read_extent(doubtful, i, ends))
            return false;
        if ((found->is_empty = ends[1] < 0))
            return true;
        int64_t start = ends[0] + (i == axis ? first : 0);
        found->place.offset += start * found->place.strides[i];
        found->place.extents[i] = ends[1] - ends[0] + 1;
        narrow_job(&found->job, i, start, found->place.extents[i]);
        if (!found->job.a || !found->job.b)
            return false;
    }
    return true;
}

/* It allows for some further rounds of halving. */
static double cost_of(const box *part) {
    enum { ROUNDS = 4 };
    return part->is_empty ? 0 : fmin(weft_direct_cost(&part->job), ROUNDS * CHECKED_COST * weft_fft_cost(&part->job));
}

static weft_array *redo_each(const weft_convolution *job, const attempt *at) {
    const weft_array *positions = weft_flat_nonzero(at->doubtful);
    weft_array *flat = weft_flatten(at->values);
    weft_status status = weft_assign(flat, WEFT_INDEX(WEFT_BY(positions)), weft_convolve_at(job, positions));
    return status == WEFT_OK ? weft_reshape(flat, weft_convolution_shape(job)) : NULL;
}

static weft_array *convolve_finite(const weft_convolution *job);

static weft_array *repaired(const weft_convolution *job, const attempt *at) {
    if (few_are_doubtful(job, at))
        return at->count ? redo_each(job, at) : at->values;
    box boxes[2];
    if (!find_box(&boxes[0], job, at->doubtful, 0) || !find_box(&boxes[1], job, at->doubtful, 1))
        return NULL;
    if (gathering_cost(job, at) <= cost_of(&boxes[0]) + cost_of(&boxes[1]))
        return redo_each(job, at);
    for (int i = 0; i < 2; i++) {
        if (boxes[i].is_empty)
            continue;
        weft_scope scope = weft_scope_begin();
        const weft_array *values = convolve_finite(&boxes[i].job);
        bool is_written = values && weft_write(at->values, &boxes[i].place, values) == WEFT_OK;
        weft_scope_end(scope);
        if (!is_written)
            return NULL;
    }
    return at->values;
}

static weft_array *convolve_finite(const weft_convolution *job) {
    if (!weft_checked_is_faster(job))
        return weft_convolve_finite(job);
    attempt at = {0};
    weft_operation part = weft_begin("convolve");
    bool attempted = attempt_fft(job, &at);
    weft_array *kept[] = {attempted ? at.values : NULL, attempted ? weft_copy(at.doubtful) : NULL};
    if (weft_end_many(part, kept, 2) != WEFT_OK)
        return NULL;
    return repaired(job, &(attempt){kept[0], kept[1], at.count});
}

static weft_array *finite_part(const weft_array *array) {
    return weft_where(weft_isfinite(array), array, weft_scalar(0));
}

/* The terms of real operands that are not finite: their number, and the number of +inf ones less that of -inf ones. A
 * term both of whose factors are such counts twice. */
typedef struct tally {
    const weft_array *count, *balance;
} tally;

static void tally_terms(tally *total, const weft_convolution *job, const weft_array *a, const weft_array *b) {
    for (int i = 0; i < 2; i++) {
        const weft_array *own = i ? b : a, *other = i ? a : b;
        bool is_finite = false;
        if (weft_read_all_finite(own, &is_finite) != WEFT_OK)
            total->count = NULL;
        if (is_finite || !total->count)
            continue;
        /* The sign of a NaN converts to 0, so its terms count but never balance, as do those of an infinity with 0. */
        const weft_array *counted[] = {weft_logical_not(weft_isfinite(own)), weft_ones_like(other, WEFT_BOOL)};
        const weft_array *signs[] = {weft_where(counted[0], weft_sign(own), weft_scalar(0)), weft_sign(other)};
        total->count = weft_add(total->count, count_terms(job, counted[i], counted[1 - i]));
        total->balance = weft_add(total->balance, count_terms(job, signs[i], signs[1 - i]));
    }
}

/* `sums`, but an infinity where all the terms that are not finite are that infinity, and NaN where they are not. */
static weft_array *with_tally(const weft_array *sums, tally terms) {
    const weft_array *infinity = weft_mul(weft_cast(terms.balance, weft_dtype_of(sums)), weft_scalar(INFINITY));
    return weft_where(terms.count,
                      weft_where(weft_equal(weft_abs(terms.balance), terms.count), infinity, weft_scalar(NAN)), sums);
}

weft_array *weft_convolve_checked(const weft_convolution *job) {
    const weft_array *a = job->a, *b = job->b;
    bool are_finite;
    if (weft_eval_many((const weft_array *[]){a, b}, 2) != WEFT_OK ||
        weft_item_bool(weft_logical_and(weft_all_finite(a), weft_all_finite(b)), &are_finite) != WEFT_OK)
        return NULL;
    if (are_finite)
        return convolve_finite(job);
    weft_convolution finite = weft_with_operands(*job, finite_part(a), finite_part(b));
    const weft_array *sums = finite.a && finite.b ? convolve_finite(&finite) : NULL;
    const weft_array *zero = weft_filled(weft_device_of(a), 0, WEFT_I32, WEFT_NO_DIMS);
    tally real = {zero, zero}, imag = real;
    tally_terms(&real, job, weft_real(a), weft_real(b));
    if (weft_kind_of(a) != WEFT_KIND_COMPLEX)
        return with_tally(sums, real);
    tally_terms(&real, job, weft_negative(weft_imag(a)), weft_imag(b));
    tally_terms(&imag, job, weft_real(a), weft_imag(b));
    tally_terms(&imag, job, weft_imag(a), weft_real(b));
    return weft_make_complex(with_tally(weft_real(sums), real), with_tally(weft_imag(sums), imag));
}
