/* Timing a workload, and the memory bandwidth to judge it by. */
#ifndef WEFT_CLI_BENCH_MEASURE_H
#define WEFT_CLI_BENCH_MEASURE_H

#include "cli/bench/workload.h"

enum { BENCH_BATCHES = 7 };

/* Does the work `calls` times and waits once. False if that failed. */
typedef bool bench_batch(void *context, int64_t calls);

/* The seconds of one call: the median of BENCH_BATCHES batches that last `batch_seconds` or more, or a single call if
 * that takes over a second. NaN if a batch failed. */
double bench_time(bench_batch *batch, void *context, double batch_seconds);

/* All figures are for one call. */
typedef struct bench_result {
    double seconds;
    double first_seconds; /* compiling included */
    uint64_t launches;
    uint64_t bytes; /* every input read once and every result written once, in each step */
    char problem[sizeof((bench_trial){0}.problem)];
} bench_result;

/* Times a workload on the current device, then checks what the timed code computes. */
bench_result bench_measure(const bench_workload *workload, const bench_size *size);

typedef struct bench_probe {
    const char *name;
    double bytes_per_second; /* read plus written */
} bench_probe;

typedef struct bench_floor {
    int probe_count;
    bench_probe probes[3];
    bench_probe best;
    char problem[sizeof((bench_trial){0}.problem)];
} bench_floor;

/* Measures a copy on the current device and, if that is a processor, two loops that do not go through Weft. */
bench_floor bench_measure_floor(const bench_size *size);

#endif
