/* The GPU kernels that run several steps of a loop give the bits of one step at a time. Each loop runs on a queue with
 * `sequences = off` and on one with another setting, and the counts of launches show whether the kernels were used. */
#include "tests/support/loops.h"
#include <stdio.h>
#include <stdlib.h>

#define assert_taken(mode, ...) assert_in_range(compare_loop("sequences", mode, &(loop){.step = __VA_ARGS__}), 0, 60)
#define assert_declined(mode, ...) assert_int_equal(compare_loop("sequences", mode, &(loop){.step = __VA_ARGS__}), 100)

static weft_subscript interior(const weft_array *u, int margin, weft_index *ranges) {
    for (int axis = 0; axis < weft_rank(u); axis++)
        ranges[axis] = WEFT_RANGE(margin, -margin);
    return (weft_subscript){weft_rank(u), ranges};
}

/* A weighted sum along the axes. All weights differ, so a point in the wrong place shows. */
static weft_array *star(const weft_array *u, int radius) {
    weft_array *sum = weft_scalar(0);
    for (int axis = 0; axis < weft_rank(u); axis++)
        for (int by = -radius; by <= radius; by += radius) {
            weft_index ranges[3];
            weft_subscript moved = interior(u, radius, ranges);
            ranges[axis] = WEFT_RANGE(radius + by, by < radius ? by - radius : WEFT_OPEN);
            sum = weft_add(scaled(sum, 0.9), weft_slice(u, moved));
        }
    return scaled(sum, 0.4 / weft_rank(u));
}

static void smooth_by(weft_array *u, int radius, int64_t t) {
    weft_index ranges[3];
    assert_ok(weft_assign(u, interior(u, radius, ranges), scaled(star(u, radius), 1 + 0.001 * (double)t)));
}

static void smooth(weft_array **arrays, int64_t t) { smooth_by(arrays[0], 1, t); }
static void smooth_widely(weft_array **arrays, int64_t t) { smooth_by(arrays[0], 5, t); }
static void smooth_from_afar(weft_array **arrays, int64_t t) { smooth_by(arrays[0], 20, t); }

static void stencils_of_each_rank_are_tiled(void **state) {
    (void)state;
    assert_taken("tiled", smooth, WEFT_F32, 1, {{5003}}, 41);
    assert_taken("tiled", smooth, WEFT_F32, 2, {{37, 1100}}, 23);
    assert_taken("tiled", smooth, WEFT_F64, 2, {{29, 531}}, 23);
    assert_taken("tiled", smooth, WEFT_F32, 3, {{11, 37, 45}}, 13);
}

static void a_wide_stencil_is_tiled(void **state) {
    (void)state;
    assert_taken("tiled", smooth_widely, WEFT_F32, 2, {{31, 404}}, 19);
}

static void a_grid_may_be_smaller_than_its_halo(void **state) {
    (void)state;
    assert_taken("tiled", smooth, WEFT_F32, 2, {{4, 5}}, 29);
}

static void a_loop_may_be_read_at_any_step(void **state) {
    (void)state;
    assert_taken("tiled", smooth, WEFT_F32, 2, {{21, 150}}, 33, 7);
    assert_taken("always", smooth, WEFT_F32, 2, {{21, 50}}, 33, 7);
}

static void smooth_and_keep_one(weft_array **arrays, int64_t t) {
    smooth(arrays, t);
    if (t == 17)
        replace(arrays[1], arrays[0]);
}

static void a_value_from_the_middle_of_a_loop_may_be_kept(void **state) {
    (void)state;
    assert_taken("tiled", smooth_and_keep_one, WEFT_F32, 2, {{21, 150}}, 60);
}

static void relax_with_edges(weft_array **arrays, int64_t t) {
    weft_array *u = arrays[0];
    ASSIGN(u, weft_sub(star(u, 1), scaled(PART(arrays[1], INNER, INNER), 0.1)), INNER, INNER);
    ASSIGN(u, PART(u, WEFT_AT(1)), WEFT_AT(0));
    ASSIGN(u, weft_scalar((double)t), WEFT_AT(-1));
    ASSIGN(u, PART(u, WEFT_ALL, WEFT_AT(-2)), WEFT_ALL, WEFT_AT(0));
    ASSIGN(u, PART(u, WEFT_ALL, WEFT_AT(1)), WEFT_ALL, WEFT_AT(-1));
}

static void edges_may_be_copied_set_or_wrapped(void **state) {
    (void)state;
    assert_taken("tiled", relax_with_edges, WEFT_F32, 2, {{23, 301}}, 31);
    assert_taken("always", relax_with_edges, WEFT_F32, 2, {{43, 61}}, 31);
}

static weft_array *rolled(const weft_array *u, int by, int axis) {
    return weft_roll(u, WEFT_DIMS(by), WEFT_DIMS(axis));
}

static weft_array *around(const weft_array *u) {
    return weft_add(weft_add(rolled(u, 1, 0), scaled(rolled(u, -2, 0), 0.5)),
                    weft_sub(rolled(u, 1, 1), scaled(rolled(rolled(u, -1, 1), 1, 0), 0.25)));
}

static void react(weft_array **arrays, int64_t t) {
    (void)t;
    weft_array *reaction = scaled(weft_mul(arrays[0], arrays[1]), 0.01);
    weft_array *u = weft_sub(scaled(around(arrays[0]), 0.4), reaction);
    replace(arrays[1], weft_add(scaled(around(arrays[1]), 0.3), reaction));
    replace(arrays[0], u);
}

static void coupled_fields_may_be_rolled(void **state) {
    (void)state;
    assert_taken("tiled", react, WEFT_F32, 2, {{19, 300}}, 21);
    assert_taken("always", react, WEFT_F32, 2, {{19, 30}}, 21);
}

static void slosh(weft_array **arrays, int64_t t) {
    weft_array *level = arrays[0], *east = arrays[1], *north = arrays[2];
    weft_array *slope = weft_sub(PART(level, WEFT_ALL, FROM(1)), PART(level, WEFT_ALL, UNTIL(-1)));
    ASSIGN(east, weft_sub(PART(east, WEFT_ALL, INNER), scaled(slope, 0.3)), WEFT_ALL, INNER);
    slope = weft_sub(PART(level, FROM(1)), PART(level, UNTIL(-1)));
    ASSIGN(north, weft_sub(PART(north, INNER), scaled(slope, 0.3)), INNER);
    weft_array *outflow = weft_add(weft_sub(PART(east, WEFT_ALL, FROM(1)), PART(east, WEFT_ALL, UNTIL(-1))),
                                   weft_sub(PART(north, FROM(1)), PART(north, UNTIL(-1))));
    replace(level, weft_sub(level, scaled(outflow, 0.4)));
    ASSIGN(level, PART(arrays[3], WEFT_AT(t)), WEFT_AT(-1));
}

static void staggered_fields_are_updated_in_place_from_a_sliding_source(void **state) {
    (void)state;
    assert_taken("tiled", slosh, WEFT_F32, 2, {{17, 300}, {17, 301}, {18, 300}, {40, 300}}, 29);
    assert_taken("always", slosh, WEFT_F64, 2, {{17, 30}, {17, 31}, {18, 30}, {40, 30}}, 29);
}

static void leap(weft_array **arrays, int64_t t) {
    weft_array *now = arrays[t % 2], *before = arrays[1 - t % 2];
    weft_array *push = weft_mul(star(now, 1), PART(arrays[2], INNER));
    ASSIGN(before, weft_sub(push, PART(before, INNER, INNER)), INNER, INNER);
}

static void two_fields_may_change_places(void **state) {
    (void)state;
    assert_taken("tiled", leap, WEFT_F32, 2, {{17, 200}, {17, 200}, {17, 1}}, 27);
}

static void live(weft_array **arrays, int64_t t) {
    (void)t;
    weft_array *u = arrays[0], *sum = weft_sub(PART(u, UNTIL(-2), FROM(2)), PART(u, FROM(2), UNTIL(-2)));
    ASSIGN(u, weft_maximum(weft_add(sum, PART(u, INNER, INNER)), weft_negative(sum)), INNER, INNER);
}

static void fields_may_be_integers(void **state) {
    (void)state;
    assert_taken("tiled", live, WEFT_I32, 2, {{19, 140}}, 17);
}

/* The ramp is computed from the coordinates. */
static void smooth_where_allowed(weft_array **arrays, int64_t t) {
    (void)t;
    weft_array *u = arrays[0], *ramp = weft_arange(0, weft_shape(u).values[1] - 2, 1, WEFT_F32);
    weft_array *allowed = weft_astype(PART(arrays[1], INNER, INNER), WEFT_BOOL);
    ASSIGN(u, weft_where(allowed, star(u, 1), scaled(ramp, 0.01)), INNER, INNER);
}

static void a_stencil_may_use_masks_and_coordinates(void **state) {
    (void)state;
    assert_taken("tiled", smooth_where_allowed, WEFT_F32, 2, {{19, 140}}, 17);
    assert_taken("always", smooth_where_allowed, WEFT_F32, 2, {{19, 40}}, 17);
}

static void sweep_rows(weft_array **arrays, int64_t t) {
    weft_array *factor =
        weft_div(PART(arrays[2], WEFT_AT(t + 1)), weft_add(PART(arrays[0], WEFT_AT(t)), weft_scalar(2)));
    for (int i = 0; i < 2; i++)
        ASSIGN(arrays[i], weft_add(PART(arrays[i], WEFT_AT(t + 1)), weft_mul(factor, PART(arrays[i], WEFT_AT(t)))),
               WEFT_AT(t + 1));
}

static void sweep_columns_backwards(weft_array **arrays, int64_t t) {
    weft_array *u = arrays[0];
    ASSIGN(u, weft_sub(PART(u, WEFT_ALL, WEFT_AT(-2 - t)), scaled(PART(u, WEFT_ALL, WEFT_AT(-1 - t)), 0.5)), WEFT_ALL,
           WEFT_AT(-2 - t));
}

/* Each row needs its neighbours in the row before, so threads must wait for each other. */
static void sweep_diagonally(weft_array **arrays, int64_t t) {
    weft_array *u = arrays[0];
    ASSIGN(u, weft_sub(PART(u, WEFT_AT(t), FROM(2)), scaled(PART(u, WEFT_AT(t), UNTIL(-2)), 0.25)), WEFT_AT(t + 1),
           INNER);
}

static void a_sweep_stays_in_one_kernel(void **state) {
    (void)state;
    assert_taken("always", sweep_rows, WEFT_F32, 2, {{71, 203}}, 70);
    assert_taken("always", sweep_columns_backwards, WEFT_F64, 2, {{203, 71}}, 70);
    assert_taken("always", sweep_diagonally, WEFT_F32, 2, {{41, 1203}}, 40);
}

/* These are small enough for a simulator that looks for races. */
static void each_kernel_runs_a_few_rounds_on_a_few_points(void **state) {
    (void)state;
    assert_taken("tiled", smooth, WEFT_F32, 1, {{300}}, 4);
    assert_taken("tiled", react, WEFT_F32, 2, {{6, 70}}, 4);
    assert_taken("tiled", smooth, WEFT_F32, 3, {{4, 5, 9}}, 4);
    assert_taken("tiled", relax_with_edges, WEFT_F32, 2, {{6, 9}}, 4);
    assert_taken("always", relax_with_edges, WEFT_F32, 2, {{9, 40}}, 8);
    assert_taken("always", sweep_rows, WEFT_F32, 2, {{13, 70}}, 12);
    assert_taken("always", sweep_diagonally, WEFT_F32, 2, {{9, 70}}, 8);
}

static void mix_with_transpose(weft_array **arrays, int64_t t) {
    (void)t;
    weft_array *inner = PART(arrays[0], INNER, INNER);
    ASSIGN(arrays[0], weft_sub(scaled(inner, 0.7), scaled(weft_matrix_transpose(inner), 0.2)), INNER, INNER);
}

static void what_is_not_a_stencil_is_not_tiled(void **state) {
    (void)state;
    assert_declined("tiled", mix_with_transpose, WEFT_F32, 2, {{30, 30}}, 20);
    assert_declined("tiled", smooth_from_afar, WEFT_F32, 2, {{50, 60}}, 20);
    assert_declined("tiled", sweep_diagonally, WEFT_F32, 2, {{21, 100}}, 20);
}

/* Without the reads, it would go on step by step for as long as another thread takes to compile. */
static void only_a_long_loop_gets_a_kernel_unasked(void **state) {
    (void)state;
    assert_declined("auto", smooth, WEFT_F32, 2, {{6, 9}}, 100);
    assert_taken("auto", smooth, WEFT_F32, 2, {{6, 9}}, 3000, 250);
}

static void an_unknown_setting_is_refused(void **state) {
    (void)state;
    const char *backend = weft_device_backend(weft_current_device());
    assert_ok(weft_configure(backend, "sequences", "sometimes"));
    weft_device *queue = weft_device_open(backend, weft_device_index(weft_current_device()));
    assert_error(!queue, WEFT_ERROR_CONFIG, "auto, off, always or tiled");
    assert_ok(weft_configure(backend, "sequences", NULL));
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv) {
    require_backend();
    if (backend_is("cpu")) {
        puts("skipped: these kernels are the GPU layer's");
        return 77;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(stencils_of_each_rank_are_tiled),
        SCOPED_TEST(a_wide_stencil_is_tiled),
        SCOPED_TEST(a_grid_may_be_smaller_than_its_halo),
        SCOPED_TEST(a_loop_may_be_read_at_any_step),
        SCOPED_TEST(a_value_from_the_middle_of_a_loop_may_be_kept),
        SCOPED_TEST(edges_may_be_copied_set_or_wrapped),
        SCOPED_TEST(coupled_fields_may_be_rolled),
        SCOPED_TEST(staggered_fields_are_updated_in_place_from_a_sliding_source),
        SCOPED_TEST(two_fields_may_change_places),
        SCOPED_TEST(fields_may_be_integers),
        SCOPED_TEST(a_stencil_may_use_masks_and_coordinates),
        SCOPED_TEST(a_sweep_stays_in_one_kernel),
        SCOPED_TEST(each_kernel_runs_a_few_rounds_on_a_few_points),
        SCOPED_TEST(what_is_not_a_stencil_is_not_tiled),
        SCOPED_TEST(only_a_long_loop_gets_a_kernel_unasked),
        SCOPED_TEST(an_unknown_setting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
