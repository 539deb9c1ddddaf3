/* Random numbers, against a Philox generator on the host that is itself checked against the published answers. */
#include "tests/support/operands.h"

#include <math.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 uint128;

enum { COUNT = 1000 };

/* The position makes the counter carry into its second word. */
static const weft_random START = {0x0123456789abcdef, 0xffffff00};

static void philox(uint32_t x[4], uint32_t key0, uint32_t key1) {
    for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
        uint64_t first = UINT64_C(0xd2511f53) * x[0], second = UINT64_C(0xcd9e8d57) * x[2];
        x[0] = (uint32_t)(second >> 32) ^ x[1] ^ key0;
        x[1] = (uint32_t)second;
        x[2] = (uint32_t)(first >> 32) ^ x[3] ^ key1;
        x[3] = (uint32_t)first;
    }
}

static uint64_t next_word(weft_random *stream) {
    uint32_t x[4] = {(uint32_t)stream->position, (uint32_t)(stream->position >> 32), 0, 0};
    philox(x, (uint32_t)stream->seed, (uint32_t)(stream->seed >> 32));
    stream->position++;
    return (uint64_t)x[1] << 32 | x[0];
}

static double next_fraction(weft_random *stream, int digits) {
    return ldexp((double)(next_word(stream) >> (64 - digits)), -digits);
}

static weft_dtype default_real(void) { return weft_default_dtype(weft_current_device(), WEFT_KIND_REAL); }

static void the_generator_gives_the_published_answers(void **state) {
    (void)state;
    uint32_t x[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    philox(x, 0xa4093822, 0x299f31d0);
    assert_memory_equal(x, ((uint32_t[]){0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}), sizeof x);
    assert_int_equal(next_word(&(weft_random){0, 0}), 0xe169c58d6627e8d5);
    assert_values(weft_random_integers(&(weft_random){0, 0}, 0, INT64_C(1) << 32, WEFT_U32, WEFT_NO_DIMS), 0xe169c58d);
}

static void uniform_values_are_the_top_bits_exactly(void **state) {
    (void)state;
    const weft_dtype dtypes[] = {WEFT_BF16, WEFT_F16, WEFT_F32, default_real()};
    const int digits[] = {8, 11, 24, default_real() == WEFT_F64 ? 53 : 24};
    weft_random stream = START, oracle = START;
    for (int type = 0; type < 4; type++) {
        double expected[COUNT];
        for (int i = 0; i < COUNT; i++)
            expected[i] = next_fraction(&oracle, digits[type]);
        weft_array *drawn = weft_random_uniform(&stream, dtypes[type], WEFT_DIMS(10, COUNT / 10));
        assert_int_equal(weft_dtype_of(drawn), dtypes[type]);
        assert_elements(weft_astype(drawn, default_real()), 0, expected, COUNT);
    }
}

static double next_normal(weft_random *stream, weft_dtype dtype) {
    if (dtype == WEFT_F64) {
        double radius = sqrt(-2 * log(1 - next_fraction(stream, 53)));
        return radius * cos(2 * M_PI * next_fraction(stream, 53));
    }
    uint64_t word = next_word(stream);
    return sqrt(-2 * log(((double)(word >> 32) + 0.5) * 0x1p-32)) * cos(2 * M_PI * (uint32_t)word * 0x1p-32);
}

static void normal_values_follow_box_and_muller(void **state) {
    (void)state;
    enum { DRAWS = 100000 };
    const weft_dtype dtypes[] = {WEFT_F32, default_real()};
    weft_random stream = START, oracle = START;
    for (int type = 0; type < 2; type++) {
        double *got = test_read(weft_random_normal(&stream, dtypes[type], WEFT_DIMS(DRAWS)));
        double worst = 0, sum = 0, squares = 0, fourths = 0;
        for (int i = 0; i < DRAWS; i++) {
            worst = fmax(worst, fabs(got[i] - next_normal(&oracle, dtypes[type])));
            sum += got[i];
            squares += pow(got[i], 2);
            fourths += pow(got[i], 4);
        }
        free(got);
        assert_true(worst < (dtypes[type] == WEFT_F64 ? 1e-13 : 1e-4));
        assert_true(fabs(sum / DRAWS) < 0.015 && fabs(squares / DRAWS - 1) < 0.02 && fabs(fourths / DRAWS - 3) < 0.15);
    }
}

static void integers_scale_a_long_fraction(void **state) {
    (void)state;
    const int64_t ranges[][2] = {{-3, 4},
                                 {7, 8},
                                 {0, INT64_C(1) << 32},
                                 {-1, INT64_C(1) << 32},
                                 {-(INT64_C(1) << 62), INT64_MAX},
                                 {INT64_MIN, INT64_MAX}};
    weft_random stream = START, oracle = START;
    for (size_t n = 0; n < sizeof ranges / sizeof *ranges; n++) {
        uint64_t got[COUNT], range = (uint64_t)ranges[n][1] - (uint64_t)ranges[n][0];
        assert_ok(weft_to_host(weft_random_integers(&stream, ranges[n][0], ranges[n][1], WEFT_AUTO, WEFT_DIMS(COUNT)),
                               got, sizeof got));
        for (int i = 0; i < COUNT; i++) {
            uint128 product = (uint128)next_word(&oracle) * range;
            if (range > UINT64_C(1) << 32)
                product += (uint128)next_word(&oracle) * range >> 64;
            assert_int_equal(got[i], (uint64_t)ranges[n][0] + (uint64_t)(product >> 64));
        }
    }
}

static void draws_fuse_with_their_consumers(void **state) {
    (void)state;
    weft_random stream = START;
    weft_array *uniform = weft_random_uniform(&stream, WEFT_F32, WEFT_DIMS(300, 200));
    weft_array *normal = weft_random_normal(&stream, WEFT_F32, WEFT_DIMS(300, 200));
    assert_launches(weft_sum(weft_mul(uniform, normal), WEFT_DIMS(1), false), 1);
}

static void a_failed_or_empty_draw_leaves_the_stream_alone(void **state) {
    (void)state;
    weft_random stream = START;
    assert_error(!weft_random_uniform(&stream, WEFT_I32, WEFT_DIMS(2)), WEFT_ERROR_TYPE,
                 "random_uniform: the type must be real, not i32");
    assert_error(!weft_random_normal(&stream, WEFT_F32, WEFT_DIMS(-2)), WEFT_ERROR_SHAPE, "random_normal");
    assert_error(!weft_random_normal(NULL, WEFT_F32, WEFT_DIMS(2)), WEFT_ERROR_ARGUMENT, "stream");
    assert_error(!weft_random_integers(&stream, 3, 3, WEFT_AUTO, WEFT_DIMS(2)), WEFT_ERROR_ARGUMENT, "3 up to 3");
    assert_error(!weft_random_integers(&stream, 0, 257, WEFT_U8, WEFT_DIMS(2)), WEFT_ERROR_OVERFLOW, "256");
    assert_error(!weft_random_integers(&stream, 0, 2, WEFT_F32, WEFT_DIMS(2)), WEFT_ERROR_TYPE, "f32");
    assert_shape(weft_random_normal(&stream, WEFT_AUTO, WEFT_DIMS(3, 0)), WEFT_DIMS(3, 0));
    assert_int_equal(stream.position, START.position);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(the_generator_gives_the_published_answers),
        SCOPED_TEST(uniform_values_are_the_top_bits_exactly),
        SCOPED_TEST(normal_values_follow_box_and_muller),
        SCOPED_TEST(integers_scale_a_long_fraction),
        SCOPED_TEST(draws_fuse_with_their_consumers),
        SCOPED_TEST(a_failed_or_empty_draw_leaves_the_stream_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
