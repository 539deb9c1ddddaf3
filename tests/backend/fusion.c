/* How many kernels a formula takes, what it leaves unstored, and that neither changes its value. */
#include "tests/support/operands.h"

#include <stdlib.h>

static weft_array *new_axis(const weft_array *array, int axis) { return weft_expand_dims(array, WEFT_DIMS(axis)); }

static weft_array *scrambled(weft_dims shape) {
    weft_array *like = weft_zeros(WEFT_F32, shape);
    double *values = test_calloc((size_t)weft_size(like), sizeof *values);
    test_scramble(values, (size_t)weft_size(like), 16);
    weft_array *array = test_array(WEFT_F32, shape, values, (size_t)weft_size(like));
    test_free(values);
    return array;
}

static void a_formula_launches_once_and_only_when_it_is_read(void **state) {
    (void)state;
    weft_array *x = ARRAY(WEFT_F32, WEFT_DIMS(2, 3), 1, -2, 3, -4, 5, -6);
    uint64_t before = test_stats().launches;
    weft_array *y = weft_where(weft_greater(x, weft_scalar(0)), x, weft_mul(x, weft_scalar(0.5)));
    weft_array *sums = weft_sum(y, WEFT_DIMS(0), false);
    assert_ok(weft_sync(weft_current_device()));
    assert_int_equal(test_stats().launches, before);
    assert_values(sums, -1, 4, 0);
    assert_values(sums, -1, 4, 0);
    assert_int_equal(test_stats().launches, before + 1);
}

static void nothing_is_remembered_from_an_equal_formula(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 1, 2);
    for (int i = 0; i < 3; i++)
        assert_launches(weft_add(x, x), 1);
}

static void arrays_evaluated_together_share_a_kernel(void **state) {
    (void)state;
    weft_array *x = test_counting(WEFT_F32, WEFT_DIMS(2, 8)), *twice = weft_add(x, x);
    const weft_array *maps[] = {weft_negative(twice), weft_greater(twice, weft_scalar(27))};
    const weft_array *folds[] = {weft_sum(x, WEFT_DIMS(1), false), weft_argmax(x, WEFT_DIMS(1), false)};
    uint64_t before = test_stats().launches;
    assert_ok(weft_eval_many(maps, 2));
    assert_ok(weft_eval_many(folds, 2));
    assert_values(maps[0], 0, -2, -4, -6, -8, -10, -12, -14, -16, -18, -20, -22, -24, -26, -28, -30);
    assert_values(maps[1], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1);
    assert_values(folds[0], 28, 92);
    assert_values(folds[1], 7, 7);
    assert_int_equal(test_stats().launches - before, 2);
}

static void softmax_is_one_kernel(void **state) {
    (void)state;
    weft_array *x = test_filled(1000, WEFT_F32, WEFT_DIMS(512, 256));
    weft_array *raised = weft_exp(weft_sub(x, weft_max(x, WEFT_DIMS(1), true)));
    weft_array *softmax = weft_div(raised, weft_sum(raised, WEFT_DIMS(1), true));
    assert_launches(softmax, 1);
    assert_all(softmax, 1.0 / 256);
}

/* With few features, which are unrolled, and with many, which loop. */
static void a_round_of_kmeans_stores_nothing_of_n_by_k(void **state) {
    (void)state;
    enum { POINTS = 4099, CENTRES = 10 };
    for (int features = 3; features <= 64; features += 61) {
        weft_array *x = scrambled(WEFT_DIMS(POINTS, features)), *centres = scrambled(WEFT_DIMS(CENTRES, features));
        weft_array *d = weft_sub(new_axis(x, 1), new_axis(centres, 0));
        weft_array *labels = weft_argmin(weft_sum(weft_mul(d, d), WEFT_DIMS(2), false), WEFT_DIMS(1), false);
        uint64_t before = test_stats().launches;
        assert_peak_below(labels, POINTS * CENTRES * sizeof(float) / 2);
        assert_int_equal(test_stats().launches - before, 1);

        weft_array *member = weft_equal(new_axis(labels, 1), weft_arange(0, CENTRES, 1, WEFT_I64));
        weft_array *sums = weft_sum(weft_mul(new_axis(member, 2), new_axis(x, 1)), WEFT_DIMS(0), false);
        assert_peak_below(sums, (uint64_t)weft_size(d) * sizeof(float) / 4);

        double *points = test_read(x), *means = test_read(centres), nearest[POINTS] = {0}, totals[CENTRES * 64] = {0};
        for (int i = 0; i < POINTS; i++) {
            double least = 1e30;
            for (int k = 0; k < CENTRES; k++) {
                double distance = 0;
                for (int j = 0; j < features; j++)
                    distance += (points[i * features + j] - means[k * features + j]) *
                                (points[i * features + j] - means[k * features + j]);
                nearest[i] = distance < least ? k : nearest[i];
                least = distance < least ? distance : least;
            }
            for (int j = 0; j < features; j++)
                totals[(int)nearest[i] * features + j] += points[i * features + j];
        }
        free(points);
        free(means);
        assert_elements(labels, 0, nearest, POINTS);
        assert_elements(sums, 0, totals, (size_t)(CENTRES * features));
    }
}

static void a_reduction_is_stored_rather_than_its_cheap_spread(void **state) {
    (void)state;
    enum { POINTS = 20000, CLASSES = 24 };
    weft_array *scores = scrambled(WEFT_DIMS(POINTS, CLASSES)), *x = test_filled(1, WEFT_F32, WEFT_DIMS(POINTS, 1, 20));
    weft_array *labels = weft_argmax(scores, WEFT_DIMS(1), true),
               *classes = test_counting(WEFT_I64, WEFT_DIMS(CLASSES));
    weft_array *member = new_axis(weft_astype(weft_equal(labels, classes), WEFT_F32), 2);
    weft_array *excess =
        weft_sub(weft_sum(weft_mul(member, x), WEFT_DIMS(0), false), weft_sum(member, WEFT_DIMS(0), false));
    assert_peak_below(excess, POINTS * CLASSES * sizeof(float) * 3 / 4);
    assert_all(excess, 0);
}

static void the_forces_of_n_bodies_are_one_kernel(void **state) {
    (void)state;
    weft_array *x = scrambled(WEFT_DIMS(700, 3)), *d = weft_sub(new_axis(x, 0), new_axis(x, 1));
    weft_array *inverse = weft_rsqrt(weft_add(weft_sum(weft_square(d), WEFT_DIMS(2), true), weft_scalar(1)));
    uint64_t before = test_stats().launches;
    assert_peak_below(weft_sum(weft_mul(d, weft_mul(inverse, weft_square(inverse))), WEFT_DIMS(1), false), 700 * 700);
    assert_int_equal(test_stats().launches - before, 1);
}

/* The total would be a stage of the kernel, if the columns were short enough to sum inside one. */
static void long_columns_can_be_summed_around_their_total(void **state) {
    (void)state;
    weft_array *x = test_filled(1, WEFT_F32, WEFT_DIMS(130, 8));
    assert_all(weft_sum(weft_add(x, weft_sum(x, WEFT_ALL_AXES, true)), WEFT_DIMS(0), false), 130 * (1 + 130 * 8));
}

static void new_extents_and_scalars_prepare_nothing(void **state) {
    (void)state;
    uint64_t programs = 0;
    for (int round = 0; round < 6; round++) {
        int64_t rows = 300 + 37 * round, columns = 40 + 11 * round;
        weft_array *x = weft_slice(test_filled(2, WEFT_F32, WEFT_DIMS(rows + round + 1, columns)),
                                   WEFT_INDEX(WEFT_RANGE(round + 1, WEFT_OPEN)));
        assert_all(weft_sum(weft_mul(x, weft_scalar(round + 0.5)), WEFT_DIMS(1), false), (2 * round + 1) * columns);
        programs = round == 0 ? test_stats().programs : programs;
    }
    assert_int_equal(test_stats().programs, programs);
}

static void a_costly_array_is_stored_when_it_is_needed_again(void **state) {
    (void)state;
    weft_array *shared = weft_exp(test_filled(0, WEFT_F32, WEFT_DIMS(1000)));
    assert_values(weft_sum(shared, WEFT_ALL_AXES, false), 1000);
    assert_values(weft_max(shared, WEFT_ALL_AXES, false), 1);
    assert_launches(shared, 0);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_formula_launches_once_and_only_when_it_is_read),
        SCOPED_TEST(nothing_is_remembered_from_an_equal_formula),
        SCOPED_TEST(arrays_evaluated_together_share_a_kernel),
        SCOPED_TEST(softmax_is_one_kernel),
        SCOPED_TEST(a_round_of_kmeans_stores_nothing_of_n_by_k),
        SCOPED_TEST(a_reduction_is_stored_rather_than_its_cheap_spread),
        SCOPED_TEST(the_forces_of_n_bodies_are_one_kernel),
        SCOPED_TEST(long_columns_can_be_summed_around_their_total),
        SCOPED_TEST(new_extents_and_scalars_prepare_nothing),
        SCOPED_TEST(a_costly_array_is_stored_when_it_is_needed_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
