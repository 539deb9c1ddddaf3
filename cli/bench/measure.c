#include "cli/bench/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double batch_time(bench_batch *batch, void *context, int64_t calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (!batch(context, calls))
        return NAN;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_time(bench_batch *batch, void *context, double batch_seconds) {
    double times[BENCH_BATCHES];
    int64_t calls = 1;
    for (int count = 0; count < BENCH_BATCHES;) {
        double seconds = batch_time(batch, context, calls);
        if (isnan(seconds) || (calls == 1 && seconds > 1))
            return seconds;
        times[count++] = seconds / (double)calls;
        if (seconds < batch_seconds) {
            calls = (int64_t)ceil((double)calls * fmin(16, 1.25 * batch_seconds / seconds));
            count = 0;
        }
    }
    qsort(times, BENCH_BATCHES, sizeof *times, ascending);
    return times[BENCH_BATCHES / 2];
}

typedef struct run {
    const bench_workload *workload;
    bench_trial trial;
    weft_array *results[BENCH_MOST_ARRAYS]; /* of the latest step */
} run;

static void release_results(run *r) {
    for (int i = 0; i < r->workload->result_count; i++) {
        weft_release(r->results[i]);
        r->results[i] = NULL;
    }
}

static bool call_once(run *r) {
    const bench_workload *workload = r->workload;
    weft_array *in[BENCH_MOST_ARRAYS], *out[BENCH_MOST_ARRAYS];
    memcpy(in, r->trial.inputs, sizeof in);
    weft_status status = WEFT_OK;
    for (int step = 0; step < workload->steps && status == WEFT_OK; step++) {
        weft_scope scope = weft_scope_begin();
        workload->step(in, out);
        status = weft_eval_many((const weft_array *const *)out, (size_t)workload->result_count);
        release_results(r);
        for (int i = 0; i < workload->result_count; i++)
            in[i] = r->results[i] = weft_keep(out[i]);
        weft_scope_end(scope);
    }
    return status == WEFT_OK;
}

static bool run_batch(void *context, int64_t calls) {
    run *r = context;
    while (calls > 0 && call_once(r))
        calls--;
    if (calls == 0 && weft_sync(weft_current_device()) == WEFT_OK)
        return true;
    bench_fail(&r->trial, "%s", weft_last_error());
    return false;
}

static uint64_t launch_count(void) {
    weft_stats stats = {.size = sizeof stats};
    weft_device_stats(weft_current_device(), &stats);
    return stats.launches;
}

static size_t bytes_of(const weft_array *array) {
    return (size_t)weft_size(array) * weft_dtype_size(weft_dtype_of(array));
}

static uint64_t bytes_moved(const run *r) {
    uint64_t bytes = 0;
    for (int i = 0; i < r->trial.input_count; i++)
        bytes += bytes_of(r->trial.inputs[i]);
    for (int i = 0; i < r->workload->result_count; i++)
        bytes += bytes_of(r->results[i]);
    return bytes * (uint64_t)r->workload->steps;
}

static bool fetch_results(run *r) {
    bench_trial *trial = &r->trial;
    for (int i = 0; i < r->workload->result_count; i++) {
        size_t bytes = bytes_of(r->results[i]);
        trial->result_counts[i] = weft_size(r->results[i]);
        trial->host_results[i] = bench_allocate(trial, bytes);
        if (trial->host_results[i] && weft_to_host(r->results[i], trial->host_results[i], bytes) != WEFT_OK)
            bench_fail(trial, "%s", weft_last_error());
    }
    return !trial->problem[0];
}

static void time_and_check(run *r, bench_result *result) {
    result->first_seconds = batch_time(run_batch, r, 1);
    if (isnan(result->first_seconds))
        return;
    result->seconds = bench_time(run_batch, r, r->trial.size->batch_seconds);

    /* The call that is checked comes last, so that it runs the kernels that were timed, however late they came. */
    uint64_t before = launch_count();
    if (!run_batch(r, 1))
        return;
    result->launches = launch_count() - before;
    result->bytes = bytes_moved(r);
    if (fetch_results(r))
        r->workload->check(&r->trial);
}

bench_result bench_measure(const bench_workload *workload, const bench_size *size) {
    bench_result result = {0};
    run r = {.workload = workload, .trial.size = size};
    weft_scope scope = weft_scope_begin();
    workload->prepare(&r.trial);
    if (!r.trial.problem[0])
        time_and_check(&r, &result);
    memcpy(result.problem, r.trial.problem, sizeof result.problem);

    release_results(&r);
    weft_scope_end(scope);
    for (int i = 0; i < BENCH_MOST_ARRAYS; i++) {
        free(r.trial.host_inputs[i]);
        free(r.trial.host_results[i]);
    }
    return result;
}
