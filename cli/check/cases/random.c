/* Random numbers, against Philox4x32-10 as Salmon, Moraes, Dror and Shaw define it. */
#include "cli/check/suite.h"

#include <math.h>

/* The first two words of the block for the counter (counter, 0). */
static uint64_t philox(uint64_t counter, uint64_t key) {
    uint32_t words[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t first = 0xd2511f53ULL * words[0], second = 0xcd9e8d57ULL * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ ((uint32_t)key + round * 0x9e3779b9U);
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ ((uint32_t)(key >> 32) + round * 0xbb67ae85U);
        words[3] = (uint32_t)first;
    }
    return (uint64_t)words[1] << 32 | words[0];
}

/* Both halves of the key matter, and the counter carries into its upper half. */
static const weft_random start = {0x0123456789abcdef, 0xffffff80};

static tensor top_bits(const check_case *test, int count) {
    tensor result = tensor_zeros(test->dtype, test->shape);
    for (int64_t i = 0; i < result.size; i++)
        result.at[i].re = (long double)(philox(start.position + (uint64_t)i, start.seed) >> (64 - count));
    return result;
}

static checked_array *uniform(trial *run, const check_case *test) {
    int digits = format_of(test->dtype)->digits;
    tensor want = top_bits(test, digits);
    for (int64_t i = 0; i < want.size; i++)
        want.at[i].re = scalbnl(want.at[i].re, -digits);
    weft_random stream = start;
    return checked_new(run, weft_random_uniform(&stream, test->dtype, shape_dims(&test->shape)), want);
}

static void build_uniform(trial *run, const check_case *test) { expect(uniform(run, test)); }

static void build_reduced(trial *run, const check_case *test) {
    expect(checked_fold(checked_with(WEFT_OP_LESS, checked_flip(uniform(run, test), 0), 0.25), FOLD_SUM, 1, false));
}

static void build_integers(trial *run, const check_case *test) {
    weft_random stream = start;
    expect(checked_new(run, weft_random_integers(&stream, 0, INT64_C(1) << 32, test->dtype, shape_dims(&test->shape)),
                       top_bits(test, 32)));
}

void add_random_cases(suite *list) {
    check_case test = {.family = "random", .operation = "random_uniform", .build = build_uniform, .batched = true};
    test.shape = SHAPE(list->options.full ? 65537 : 4097);
    for (test.dtype = WEFT_F16; test.dtype <= WEFT_F64; test.dtype++)
        suite_add(list, test, "stored");
    test.operation = "random_integers";
    test.dtype = WEFT_I64;
    test.build = build_integers;
    suite_add(list, test, "stored");
    test = (check_case){.family = "random", .operation = "random_uniform", .dtype = WEFT_F32, .build = build_reduced};
    test.shape = SHAPE(9, 1031);
    suite_add(list, test, "reduced");
}
