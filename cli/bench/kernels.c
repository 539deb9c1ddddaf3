/* Workloads of one step. Each has three parts: its inputs, its formula, and the host loop that checks it. */
#include "cli/bench/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where checking everything is too dear, every so many are checked, from the last. A prime meets all vector lanes. */
enum { SAMPLE_STRIDE = 13, TINY_ELEMENTS = 16 };

static void add_vectors(bench_trial *trial, int count, int64_t length) {
    for (int i = 0; i < count; i++)
        bench_add_uniform(trial, WEFT_DIMS(length), 0.5F, 1.5F, i);
}

static void one_vector(bench_trial *trial) { add_vectors(trial, 1, trial->size->elements); }
static void two_vectors(bench_trial *trial) { add_vectors(trial, 2, trial->size->elements); }
static void three_vectors(bench_trial *trial) { add_vectors(trial, 3, trial->size->elements); }
static void tiny_vectors(bench_trial *trial) { add_vectors(trial, 3, TINY_ELEMENTS); }

static void signed_vector(bench_trial *trial) {
    bench_add_uniform(trial, WEFT_DIMS(trial->size->elements), -0.5F, 0.5F, 0);
}

static void one_matrix(bench_trial *trial) {
    bench_add_uniform(trial, WEFT_DIMS(trial->size->side, trial->size->side), 0.5F, 1.5F, 0);
}

static void triad(weft_array *const *in, weft_array **out) { out[0] = weft_add(weft_mul(in[0], in[1]), in[2]); }

static void check_triad(bench_trial *trial) {
    const float *a = trial->host_inputs[0], *b = trial->host_inputs[1], *c = trial->host_inputs[2];
    for (int64_t i = 0, count = weft_size(trial->inputs[0]); i < count; i++)
        bench_expect(trial, 0, i, (double)a[i] * b[i] + c[i], 1e-6);
}

static weft_array *normal_cdf(const weft_array *x) {
    return weft_add(weft_scalar(0.5), weft_mul(weft_scalar(0.5), weft_erf(weft_mul(x, weft_scalar(M_SQRT1_2)))));
}

static void black_scholes(weft_array *const *in, weft_array **out) {
    const weft_array *spot = in[0], *strike = in[1], *years = in[2], *one = weft_scalar(1);
    weft_array *v = weft_mul(weft_scalar(0.3), weft_sqrt(years));
    weft_array *d = weft_div(weft_add(weft_log(weft_div(spot, strike)), weft_mul(weft_scalar(0.065), years)), v);
    weft_array *n1 = normal_cdf(d), *n2 = normal_cdf(weft_sub(d, v));
    weft_array *paid = weft_mul(strike, weft_exp(weft_mul(weft_scalar(-0.02), years)));
    out[0] = weft_sub(weft_mul(spot, n1), weft_mul(paid, n2));
    out[1] = weft_sub(weft_mul(paid, weft_sub(one, n2)), weft_mul(spot, weft_sub(one, n1)));
}

static void check_black_scholes(bench_trial *trial) {
    const float *spots = trial->host_inputs[0], *strikes = trial->host_inputs[1], *times = trial->host_inputs[2];
    for (int64_t i = trial->size->elements - 1; i >= 0; i -= SAMPLE_STRIDE) {
        double spot = spots[i], strike = strikes[i], years = times[i];
        double v = 0.3 * sqrt(years), d = (log(spot / strike) + 0.065 * years) / v, paid = strike * exp(-0.02 * years);
        double call = (spot * erfc(-d * M_SQRT1_2) - paid * erfc((v - d) * M_SQRT1_2)) / 2;
        bench_expect(trial, 0, i, call, 1e-5);
        bench_expect(trial, 1, i, call + paid - spot, 1e-5);
    }
}

static void select_inputs(bench_trial *trial) {
    int64_t inner = trial->size->side / 64;
    bench_add_mask(trial, WEFT_DIMS(64, 64, inner, inner), 0);
    bench_add_uniform(trial, WEFT_DIMS(64, 64, inner, inner), 0.5F, 1.5F, 1);
    bench_add_uniform(trial, WEFT_DIMS(1, 64, 1, inner), 0.5F, 1.5F, 2);
}

static void select4d(weft_array *const *in, weft_array **out) { out[0] = weft_where(in[0], in[1], in[2]); }

static void check_select4d(bench_trial *trial) {
    const bool *mask = trial->host_inputs[0];
    const float *a = trial->host_inputs[1], *b = trial->host_inputs[2];
    int64_t inner = trial->size->side / 64;
    for (int64_t row = 0, i = 0; row < 64 * 64 * inner; row++) {
        const float *b_row = b + row / inner % 64 * inner;
        for (int64_t column = 0; column < inner; column++, i++) {
            const float choices[2] = {b_row[column], a[i]};
            bench_expect(trial, 0, i, choices[mask[i]], 0);
        }
    }
}

static void sqdist(weft_array *const *in, weft_array **out) {
    out[0] = weft_sum(weft_mul(weft_sub(in[0], in[1]), weft_sub(in[0], in[1])), WEFT_ALL_AXES, false);
}

static void check_sqdist(bench_trial *trial) {
    const float *a = trial->host_inputs[0], *b = trial->host_inputs[1];
    double sum = 0;
    for (int64_t i = 0; i < trial->size->elements; i++)
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    bench_expect(trial, 0, 0, sum, 2e-6 * sum);
}

static void softmax(weft_array *const *in, weft_array **out) {
    weft_array *e = weft_exp(weft_sub(in[0], weft_max(in[0], WEFT_DIMS(1), true)));
    out[0] = weft_div(e, weft_sum(e, WEFT_DIMS(1), true));
}

static void check_softmax(bench_trial *trial) {
    const float *a = trial->host_inputs[0];
    int64_t side = trial->size->side;
    for (int64_t first = (side - 1) * side; first >= 0; first -= SAMPLE_STRIDE * side) {
        double sum = 0;
        for (int64_t i = first; i < first + side; i++)
            sum += exp((double)a[i]);
        for (int64_t i = first; i < first + side; i++)
            bench_expect(trial, 0, i, exp((double)a[i]) / sum, 1e-5 / (double)side);
    }
}

static void colsum(weft_array *const *in, weft_array **out) { out[0] = weft_sum(in[0], WEFT_DIMS(0), false); }

static void check_colsum(bench_trial *trial) {
    const float *a = trial->host_inputs[0];
    int64_t side = trial->size->side;
    double *sums = bench_allocate(trial, (size_t)side * sizeof *sums);
    if (!sums)
        return;
    for (int64_t row = 0; row < side; row++)
        for (int64_t column = 0; column < side; column++)
            sums[column] += a[row * side + column];
    for (int64_t column = 0; column < side; column++)
        bench_expect(trial, 0, column, sums[column], 2e-6 * sums[column]);
    free(sums);
}

static void transpose(weft_array *const *in, weft_array **out) {
    out[0] = weft_contiguous(weft_matrix_transpose(in[0]));
}

static void check_transpose(bench_trial *trial) {
    const float *a = trial->host_inputs[0];
    int64_t side = trial->size->side;
    for (int64_t i = side * side - 1; i >= 0; i -= SAMPLE_STRIDE)
        bench_expect(trial, 0, i, a[i % side * side + i / side], 0);
}

/* The inside of a matrix, moved by at most one row or column. */
static weft_array *inside(const weft_array *a, int down, int right) {
    int64_t end = weft_extent(a, 0) - 1;
    return weft_slice(a, WEFT_INDEX(WEFT_RANGE(1 + down, end + down), WEFT_RANGE(1 + right, end + right)));
}

static void stencil(weft_array *const *in, weft_array **out) {
    weft_array *column = weft_add(weft_add(inside(in[0], 0, 0), inside(in[0], 1, 0)), inside(in[0], -1, 0));
    out[0] = weft_mul(weft_scalar(0.2), weft_add(weft_add(column, inside(in[0], 0, 1)), inside(in[0], 0, -1)));
}

static void check_stencil(bench_trial *trial) {
    int64_t side = trial->size->side, i = 0;
    for (int64_t row = 1; row < side - 1; row++)
        for (int64_t column = 1; column < side - 1; column++) {
            const float *a = (const float *)trial->host_inputs[0] + row * side + column;
            bench_expect(trial, 0, i++, ((double)a[0] + a[side] + a[-side] + a[1] + a[-1]) / 5, 1e-6);
        }
}

static void iamax(weft_array *const *in, weft_array **out) {
    out[0] = weft_argmax(weft_abs(in[0]), WEFT_ALL_AXES, false);
}

static void check_iamax(bench_trial *trial) {
    const float *a = trial->host_inputs[0];
    int64_t got = *(const int64_t *)trial->host_results[0], best = 0;
    for (int64_t i = 1; i < trial->size->elements; i++)
        if (fabsf(a[i]) > fabsf(a[best]))
            best = i;
    if (got != best)
        bench_fail(trial, "the position is %" PRId64 ", not %" PRId64, got, best);
}

static void cumsum(weft_array *const *in, weft_array **out) {
    out[0] = weft_cumulative_sum(in[0], 0, WEFT_SCAN_INCLUSIVE);
}

static void check_cumsum(bench_trial *trial) {
    const float *a = trial->host_inputs[0];
    double sum = 0, tolerance = 1e-5 * sqrt((double)trial->size->elements); /* The sums are a random walk. */
    for (int64_t i = 0; i < trial->size->elements; i++) {
        sum += a[i];
        bench_expect(trial, 0, i, sum, tolerance);
    }
}

static void sort(weft_array *const *in, weft_array **out) { out[0] = weft_sort(in[0], 0, false); }

/* The same for any order of the same values, and almost surely not for other values. */
static uint64_t fingerprint(const float *values, int64_t count) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        sum += bench_hash(bits);
    }
    return sum;
}

static void check_sort(bench_trial *trial) {
    const float *sorted = trial->host_results[0];
    if (fingerprint(sorted, trial->result_counts[0]) != fingerprint(trial->host_inputs[0], trial->size->elements))
        bench_fail(trial, "the result does not hold the values of the input");
    for (int64_t i = 1; i < trial->result_counts[0]; i++)
        if (sorted[i] < sorted[i - 1])
            bench_fail(trial, "element %" PRId64 " is smaller than the one before it", i);
}

const bench_workload bench_kernels[] = {
    {"triad", "a * b + c", 1, 1, three_vectors, triad, check_triad},
    {"black_scholes", "call and put prices: log, exp, sqrt and two erf", 1, 2, three_vectors, black_scholes,
     check_black_scholes},
    {"select4d", "where(mask, a, b) at rank 4, with b broadcast", 1, 1, select_inputs, select4d, check_select4d},
    {"sqdist", "sum((a - b) * (a - b))", 1, 1, two_vectors, sqdist, check_sqdist},
    {"softmax", "softmax of each row of a matrix", 1, 1, one_matrix, softmax, check_softmax},
    {"colsum", "the sum of each column of a matrix", 1, 1, one_matrix, colsum, check_colsum},
    {"transpose", "a stored transpose", 1, 1, one_matrix, transpose, check_transpose},
    {"stencil", "the mean of five shifted slices", 1, 1, one_matrix, stencil, check_stencil},
    {"iamax", "argmax(abs(a))", 1, 1, signed_vector, iamax, check_iamax},
    {"cumsum", "running sums of a vector", 1, 1, signed_vector, cumsum, check_cumsum},
    {"sort", "a sorted vector", 1, 1, one_vector, sort, check_sort},
    {"tiny", "a * b + c on 16 elements: the cost of a call", 1, 1, tiny_vectors, triad, check_triad},
    {0}};
