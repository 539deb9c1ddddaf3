/* How many launches a step of a long loop takes. The test `programs` checks the values of such loops. */
#include "tests/support/loops.h"

enum { STEPS = 200, SPARE_LAUNCHES = 20, ROWS = STEPS + 1, COLUMNS = 173 };

typedef void step_function(weft_array *const *arrays, int64_t t);

/* Each step has a scope of its own, and the arrays are evaluated after the last. */
static void assert_launches_a_step(step_function *step, weft_array *const *arrays, size_t count, int most) {
    uint64_t before = test_stats().launches;
    for (int64_t t = 0; t < STEPS; t++) {
        weft_scope scope = weft_scope_begin();
        step(arrays, t);
        weft_scope_end(scope);
    }
    assert_ok(weft_eval_many((const weft_array *const *)arrays, count));
    assert_in_range(test_stats().launches - before, 1, most * STEPS + SPARE_LAUNCHES);
}

static weft_array *grid(void) { return test_counting(WEFT_F32, WEFT_DIMS(ROWS, COLUMNS)); }

static void smooth(weft_array *const *arrays, int64_t t) {
    (void)t;
    weft_array *u = arrays[0], *sum = weft_scalar(0);
    int rank = weft_rank(u);
    for (int side = 0; side < 2 * rank; side++) {
        weft_index moved[] = {INNER, INNER, INNER};
        moved[side / 2] = side % 2 ? FROM(2) : UNTIL(-2);
        sum = weft_add(sum, weft_slice(u, (weft_subscript){rank, moved}));
    }
    assert_ok(weft_assign(u, (weft_subscript){rank, (weft_index[]){INNER, INNER, INNER}}, scaled(sum, 0.5 / rank)));
}

static void a_stencil_in_two_dimensions_is_one_launch(void **state) {
    (void)state;
    assert_launches_a_step(smooth, (weft_array *[]){grid()}, 1, 1);
}

static void a_stencil_in_three_dimensions_is_one_launch(void **state) {
    (void)state;
    assert_launches_a_step(smooth, (weft_array *[]){test_counting(WEFT_F32, WEFT_DIMS(29, 31, 37))}, 1, 1);
}

static void smooth_and_copy_edges(weft_array *const *arrays, int64_t t) {
    weft_array *u = arrays[0];
    smooth(arrays, t);
    ASSIGN(u, PART(u, WEFT_AT(1)), WEFT_AT(0));
    ASSIGN(u, PART(u, WEFT_AT(-2)), WEFT_AT(-1));
    ASSIGN(u, weft_scalar(1), WEFT_ALL, WEFT_AT(0));
    ASSIGN(u, PART(u, WEFT_ALL, WEFT_AT(-2)), WEFT_ALL, WEFT_AT(-1));
}

static void a_stencil_and_four_copied_or_constant_edges_are_two_launches(void **state) {
    (void)state;
    assert_launches_a_step(smooth_and_copy_edges, (weft_array *[]){grid()}, 1, 2);
}

static void smooth_and_wrap_edges(weft_array *const *arrays, int64_t t) {
    weft_array *u = arrays[0];
    smooth(arrays, t);
    ASSIGN(u, PART(u, WEFT_AT(-2)), WEFT_AT(0));
    ASSIGN(u, PART(u, WEFT_AT(1)), WEFT_AT(-1));
    ASSIGN(u, PART(u, WEFT_ALL, WEFT_AT(-2)), WEFT_ALL, WEFT_AT(0));
    ASSIGN(u, PART(u, WEFT_ALL, WEFT_AT(1)), WEFT_ALL, WEFT_AT(-1));
}

static void a_stencil_and_four_periodic_edges_are_two_launches(void **state) {
    (void)state;
    assert_launches_a_step(smooth_and_wrap_edges, (weft_array *[]){grid()}, 1, 2);
}

static void collide_and_stream(weft_array *const *arrays, int64_t t) {
    (void)t;
    weft_array *cells = arrays[0], *links = arrays[1];
    weft_array *mass = weft_sum(cells, WEFT_DIMS(0), false);
    weft_array *speed = weft_div(weft_sum(weft_mul(cells, links), WEFT_DIMS(0), false), mass);
    weft_array *balance = weft_mul(scaled(mass, 1.0 / 9), weft_add(weft_mul(links, speed), weft_scalar(1)));
    weft_array *relaxed = weft_add(scaled(cells, 0.25), scaled(balance, 0.75));
    const weft_array *streamed[9];
    for (int i = 0; i < 9; i++)
        streamed[i] = weft_roll(PART(relaxed, WEFT_AT(i)), WEFT_DIMS(i / 3 - 1, i % 3 - 1), WEFT_DIMS(0, 1));
    assert_ok(weft_set(cells, weft_stack(streamed, 9, 0)));
}

static void a_lattice_step_is_two_launches(void **state) {
    (void)state;
    weft_array *links = ARRAY(WEFT_F32, WEFT_DIMS(9, 1, 1), -1, 0, 1, -1, 0, 1, -1, 0, 1);
    weft_array *cells = test_filled(1, WEFT_F32, WEFT_DIMS(9, 131, 139));
    assert_launches_a_step(collide_and_stream, (weft_array *[]){cells, links}, 2, 2);
}

static void eliminate_a_row(weft_array *const *arrays, int64_t t) {
    weft_array *diagonal = arrays[0], *right = arrays[1], *beside = arrays[2];
    weft_index above = WEFT_AT(t), row = WEFT_AT(t + 1);
    weft_array *factor = weft_div(PART(beside, row), PART(diagonal, above));
    ASSIGN(diagonal, weft_sub(PART(diagonal, row), weft_mul(factor, PART(beside, above))), row);
    ASSIGN(right, weft_sub(PART(right, row), weft_mul(factor, PART(right, above))), row);
}

static void a_row_of_a_tridiagonal_sweep_is_one_launch(void **state) {
    (void)state;
    weft_dims shape = WEFT_DIMS(ROWS, COLUMNS);
    weft_array *arrays[] = {test_filled(4, WEFT_F32, shape), grid(), test_filled(1, WEFT_F32, shape)};
    assert_launches_a_step(eliminate_a_row, arrays, 3, 1);
}

static void subtract_from(weft_array *array, weft_subscript where, const weft_array *change) {
    assert_ok(weft_assign(array, where, weft_sub(weft_slice(array, where), scaled(change, 0.25))));
}

static void advance_staggered_fields(weft_array *const *arrays, int64_t t) {
    weft_array *level = arrays[0], *east = arrays[1], *north = arrays[2], *source = arrays[3];
    ASSIGN(north, PART(source, WEFT_AT(t)), WEFT_AT(0));
    subtract_from(north, WEFT_INDEX(FROM(1)), weft_diff(level, 0, 1));
    subtract_from(east, WEFT_INDEX(WEFT_ALL, FROM(1)), weft_diff(level, 1, 1));
    weft_array *outflow =
        weft_add(weft_diff(PART(east, UNTIL(-1)), 1, 1), weft_diff(PART(north, WEFT_ALL, UNTIL(-1)), 0, 1));
    subtract_from(level, WEFT_INDEX(UNTIL(-1), UNTIL(-1)), outflow);
}

static void three_staggered_fields_and_a_source_row_are_three_launches(void **state) {
    (void)state;
    weft_array *arrays[] = {grid(), grid(), grid(), test_counting(WEFT_F32, WEFT_DIMS(STEPS))};
    assert_launches_a_step(advance_staggered_fields, arrays, 4, 3);
}

static weft_array *inner_product(const weft_array *a, const weft_array *b) {
    return weft_sum(weft_mul(a, b), WEFT_ALL_AXES, false);
}

static void improve_by_conjugate_gradients(weft_array *const *arrays, int64_t t) {
    (void)t;
    weft_array *solution = arrays[0], *residual = arrays[1], *direction = arrays[2];
    weft_array *image = scaled(direction, 4.001);
    for (int side = 0; side < 4; side++)
        image = weft_sub(image, weft_roll(direction, WEFT_DIMS(side % 2 ? 1 : -1), WEFT_DIMS(side / 2)));
    weft_array *norm = inner_product(residual, residual), *length = weft_div(norm, inner_product(direction, image));
    assert_ok(weft_set(solution, weft_add(solution, weft_mul(length, direction))));
    assert_ok(weft_set(residual, weft_sub(residual, weft_mul(length, image))));
    weft_array *turn = weft_div(inner_product(residual, residual), norm);
    assert_ok(weft_set(direction, weft_add(residual, weft_mul(turn, direction))));
    assert_ok(weft_eval_many((const weft_array *const *)arrays, 3));
}

static void a_step_of_conjugate_gradients_is_three_launches(void **state) {
    (void)state;
    weft_array *arrays[] = {test_filled(0, WEFT_F32, WEFT_DIMS(ROWS, COLUMNS)), grid(), grid()};
    assert_launches_a_step(improve_by_conjugate_gradients, arrays, 3, 3);
}

/* Each step makes 51 nodes. Returns how many steps are pending when the first launch comes. */
static int steps_before_a_launch(int64_t side) {
    weft_array *u = test_filled(1, WEFT_F32, WEFT_DIMS(side, side));
    uint64_t before = test_stats().launches;
    int steps = 0;
    for (; steps < STEPS && test_stats().launches == before; steps++) {
        weft_scope scope = weft_scope_begin();
        weft_array *sum = weft_scalar(0);
        for (int point = 0; point < 25; point++)
            sum = weft_add(
                sum, PART(u, WEFT_RANGE(point / 5, side - 4 + point / 5), WEFT_RANGE(point % 5, side - 4 + point % 5)));
        ASSIGN(u, weft_div(sum, weft_scalar(25)), WEFT_RANGE(2, -2), WEFT_RANGE(2, -2));
        weft_scope_end(scope);
    }
    assert_all(u, 1);
    return steps;
}

static void a_large_stencil_with_many_points_is_seen_many_steps_ahead(void **state) {
    (void)state;
    assert_in_range(steps_before_a_launch(600), 8, 16);
    assert_in_range(steps_before_a_launch(60), 4, 6);
}

/* The product of a row and a matrix, as a formula on any device. */
static weft_array *times(const weft_array *row, const weft_array *matrix) {
    return weft_sum(weft_mul(weft_expand_dims(row, WEFT_DIMS(-2)), matrix), WEFT_DIMS(-1), false);
}

static void normalize_and_project(weft_array *const *arrays, int64_t t) {
    (void)t;
    weft_array *h = arrays[0];
    weft_array *norm = weft_sqrt(weft_mean(weft_mul(h, h), WEFT_DIMS(-1), true));
    assert_ok(weft_set(h, weft_add(h, weft_tanh(times(weft_div(h, norm), arrays[1])))));
}

static void a_norm_and_a_product_with_its_activation_and_residual_are_two_launches(void **state) {
    (void)state;
    weft_array *arrays[] = {test_counting(WEFT_F32, WEFT_DIMS(300)), test_counting(WEFT_F32, WEFT_DIMS(300, 300))};
    assert_launches_a_step(normalize_and_project, arrays, 2, 2);
}

static void project_into_caches(weft_array *const *arrays, int64_t t) {
    weft_array *h = arrays[0], *weights = arrays[3];
    for (int i = 1; i < 3; i++)
        ASSIGN(arrays[i], times(h, PART(weights, WEFT_AT(i))), WEFT_AT(t));
    assert_ok(weft_set(h, weft_div(times(h, PART(weights, WEFT_AT(0))), weft_scalar(COLUMNS))));
}

static void three_products_of_one_vector_are_one_launch_although_two_go_into_caches(void **state) {
    (void)state;
    weft_array *weights = test_filled(1, WEFT_F32, WEFT_DIMS(3, COLUMNS, COLUMNS));
    ASSIGN(weights, weft_scalar(2), WEFT_AT(2));
    weft_array *arrays[] = {test_filled(1, WEFT_F32, WEFT_DIMS(COLUMNS)), grid(), grid(), test_stored(weights)};
    assert_launches_a_step(project_into_caches, arrays, 3, 1);
    for (int i = 1; i < 3; i++) {
        assert_all(PART(arrays[i], WEFT_RANGE(0, STEPS)), i * COLUMNS);
        assert_values(PART(arrays[i], WEFT_AT(STEPS), WEFT_AT(0)), STEPS * COLUMNS);
    }
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_stencil_in_two_dimensions_is_one_launch),
        SCOPED_TEST(a_stencil_in_three_dimensions_is_one_launch),
        SCOPED_TEST(a_stencil_and_four_copied_or_constant_edges_are_two_launches),
        SCOPED_TEST(a_stencil_and_four_periodic_edges_are_two_launches),
        SCOPED_TEST(a_lattice_step_is_two_launches),
        SCOPED_TEST(a_row_of_a_tridiagonal_sweep_is_one_launch),
        SCOPED_TEST(three_staggered_fields_and_a_source_row_are_three_launches),
        SCOPED_TEST(a_step_of_conjugate_gradients_is_three_launches),
        SCOPED_TEST(a_norm_and_a_product_with_its_activation_and_residual_are_two_launches),
        SCOPED_TEST(three_products_of_one_vector_are_one_launch_although_two_go_into_caches),
        SCOPED_TEST(a_large_stencil_with_many_points_is_seen_many_steps_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
