/* The workloads of `weft bench`: f32 formulas in plain array calls, each with a host loop in double to check it. */
#ifndef WEFT_CLI_BENCH_WORKLOAD_H
#define WEFT_CLI_BENCH_WORKLOAD_H

#include <weft/weft.h>

enum { BENCH_MOST_ARRAYS = 3 };

typedef struct bench_size {
    const char *name;
    int64_t elements; /* of a vector */
    int64_t side;     /* of a square matrix; a multiple of 64 */
    int64_t bodies;
    int64_t grid;         /* the side of a simulation's grid */
    double batch_seconds; /* the least that a timed batch lasts */
} bench_size;

/* One workload's data, on the device and on the host. */
typedef struct bench_trial {
    const bench_size *size;
    int input_count;
    weft_array *inputs[BENCH_MOST_ARRAYS];
    void *host_inputs[BENCH_MOST_ARRAYS];
    void *host_results[BENCH_MOST_ARRAYS];
    int64_t result_counts[BENCH_MOST_ARRAYS];
    char problem[512]; /* the first error or wrong element; empty if there is none */
} bench_trial;

typedef struct bench_workload {
    const char *name;
    const char *summary;
    int steps; /* in one call; the results of each replace the leading inputs of the next */
    int result_count;
    void (*prepare)(bench_trial *trial);
    void (*step)(weft_array *const *in, weft_array **out);
    void (*check)(bench_trial *trial);
} bench_workload;

/* Lists that end in an entry without a name. */
extern const bench_workload bench_kernels[], bench_simulations[];

/* Records a problem, unless there is one already. */
void bench_fail(bench_trial *trial, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Zeroed memory for the caller to free, or NULL with the problem recorded. */
void *bench_allocate(bench_trial *trial, size_t bytes);

/* Adds an input: f32 values uniform on [low, high), or fair coin tosses. Equal seeds give equal draws. */
void bench_add_uniform(bench_trial *trial, weft_dims shape, float low, float high, uint64_t seed);
void bench_add_mask(bench_trial *trial, weft_dims shape, uint64_t seed);

/* Scrambles the bits of a number. */
static inline uint64_t bench_hash(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
    return value ^ value >> 32;
}

/* Records a problem unless element `index` of an f32 result exists and lies within `tolerance` of `wanted`. */
void bench_expect(bench_trial *trial, int result, int64_t index, double wanted, double tolerance);

#endif
