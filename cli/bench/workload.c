#include "cli/bench/workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void bench_fail(bench_trial *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!trial->problem[0])
        vsnprintf(trial->problem, sizeof trial->problem, format, arguments);
    va_end(arguments);
}

void *bench_allocate(bench_trial *trial, size_t bytes) {
    void *block = calloc(bytes, 1);
    if (!block)
        bench_fail(trial, "no host memory for %zu bytes", bytes);
    return block;
}

static int64_t element_count(weft_dims shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape.count; axis++)
        count *= shape.values[axis];
    return count;
}

static uint32_t draw_24_bits(uint64_t seed, int64_t index) {
    return (uint32_t)(bench_hash((seed << 40) + (uint64_t)index) >> 40);
}

static void add_input(bench_trial *trial, void *data, weft_dtype dtype, weft_dims shape) {
    weft_array *array = weft_from_host(data, dtype, shape);
    if (!array)
        bench_fail(trial, "%s", weft_last_error());
    trial->host_inputs[trial->input_count] = data;
    trial->inputs[trial->input_count++] = array;
}

void bench_add_uniform(bench_trial *trial, weft_dims shape, float low, float high, uint64_t seed) {
    int64_t count = element_count(shape);
    float *data = bench_allocate(trial, (size_t)count * sizeof *data), unit = (high - low) * 0x1p-24F;
    if (!data)
        return;
    for (int64_t i = 0; i < count; i++)
        data[i] = low + unit * (float)draw_24_bits(seed, i);
    add_input(trial, data, WEFT_F32, shape);
}

void bench_add_mask(bench_trial *trial, weft_dims shape, uint64_t seed) {
    int64_t count = element_count(shape);
    bool *data = bench_allocate(trial, (size_t)count);
    if (!data)
        return;
    for (int64_t i = 0; i < count; i++)
        data[i] = draw_24_bits(seed, i) & 1;
    add_input(trial, data, WEFT_BOOL, shape);
}

void bench_expect(bench_trial *trial, int result, int64_t index, double wanted, double tolerance) {
    if (index >= trial->result_counts[result]) {
        bench_fail(trial, "result %d has only %" PRId64 " elements", result, trial->result_counts[result]);
        return;
    }
    double got = ((const float *)trial->host_results[result])[index];
    if (!(fabs(got - wanted) <= tolerance))
        bench_fail(trial, "element %" PRId64 " of result %d is %.9g, not %.9g", index, result, got, wanted);
}
