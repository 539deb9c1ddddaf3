/* Slices and the other views: what they show, that they cost no work, and what they refuse. */
#include "tests/support/operands.h"

static void a_range_is_clamped_as_in_python(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(7));
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(4, 1, -1))), 4, 3, 2);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -3))), 6, 3, 0);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_RANGE(-2, 100))), 5, 6);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(100, -100, -4))), 6, 2);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(1, INT64_MAX, INT64_MAX))), 1);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_STEP(5, WEFT_OPEN, INT64_MIN))), 5);
    assert_shape(weft_slice(a, WEFT_INDEX(WEFT_RANGE(5, 2))), WEFT_DIMS(0));
    assert_shape(weft_slice(a, WEFT_INDEX(WEFT_STEP(-100, WEFT_OPEN, -1))), WEFT_DIMS(0));
}

static void views_of_views_keep_their_offset(void **state) {
    (void)state;
    weft_array *tail = weft_slice(weft_arange(0, 13, 1, WEFT_F32), WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN)));
    weft_array *firsts = weft_slice(weft_reshape(tail, WEFT_DIMS(2, 2, 3)), WEFT_INDEX(WEFT_ELLIPSIS, WEFT_AT(0)));
    assert_shape(firsts, WEFT_DIMS(2, 2));
    assert_values(firsts, 1, 4, 7, 10);
}

static void a_subscript_mixes_its_items_in_every_form(void **state) {
    (void)state;
    double values[210], expected[2 * 2 * 3];
    test_scramble(values, 210, 1000);
    for (int i = 0; i < 2; i++)
        for (int k = 0; k < 2; k++)
            for (int l = 0; l < 3; l++)
                expected[(i * 2 + k) * 3 + l] = values[(((1 - i) * 3 + 2) * 5 + 1 + 2 * k) * 7 + 6 - 3 * l];
    for (test_form form = 0; form < FORM_COUNT; form++) {
        weft_array *view = weft_slice(test_in_form(form, WEFT_F32, WEFT_DIMS(2, 3, 5, 7), values),
                                      WEFT_INDEX(WEFT_STEP(1, WEFT_OPEN, -1), WEFT_AT(-1), WEFT_NEW_AXIS,
                                                 WEFT_STEP(1, 5, 2), WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -3)));
        assert_shape(view, WEFT_DIMS(2, 1, 2, 3));
        assert_elements(view, 0, expected, 12);
    }
}

static void views_of_stored_data_launch_nothing(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3, 4));
    assert_launches(weft_reshape(a, WEFT_DIMS(6, -1)), 0);
    assert_launches(weft_flip(weft_matrix_transpose(a), WEFT_ALL_AXES), 0);
    assert_launches(weft_squeeze(weft_expand_dims(weft_slice(a, WEFT_INDEX(WEFT_AT(1))), WEFT_DIMS(1)), WEFT_DIMS(1)),
                    0);
}

static void reshape_follows_row_major_order(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3));
    assert_values(weft_reshape(weft_matrix_transpose(a), WEFT_DIMS(-1)), 0, 3, 1, 4, 2, 5);
    assert_shape(weft_reshape(weft_scalar(3), WEFT_DIMS(1, -1)), WEFT_DIMS(1, 1));
    assert_shape(weft_reshape(weft_zeros(WEFT_F32, WEFT_DIMS(0, 3)), WEFT_DIMS(5, -1)), WEFT_DIMS(5, 0));
    assert_int_equal(weft_size(weft_zeros(WEFT_F32, WEFT_DIMS(2, 3, 4, 5, 6))), 720);
}

static void axes_move_where_they_are_told(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3, 1, 2));
    assert_values(weft_permute_dims(a, WEFT_DIMS(-1, 2, 0, 1)), 0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11);
    assert_values(weft_moveaxis(a, WEFT_DIMS(0, -1), WEFT_DIMS(3, 1)), 0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11);
    assert_shape(weft_moveaxis(a, WEFT_DIMS(0, -1), WEFT_DIMS(3, 1)), WEFT_DIMS(3, 2, 1, 2));
    assert_shape(weft_expand_dims(a, WEFT_DIMS(-1, 1)), WEFT_DIMS(2, 1, 3, 1, 2, 1));
    assert_shape(weft_squeeze(a, WEFT_ALL_AXES), WEFT_DIMS(2, 3, 2));
    assert_values(weft_flip(a, WEFT_DIMS(0, 3)), 7, 6, 9, 8, 11, 10, 1, 0, 3, 2, 5, 4);
    assert_shape(weft_matrix_transpose(weft_zeros(WEFT_F32, WEFT_DIMS(3, 0))), WEFT_DIMS(0, 3));
}

static void one_call_gives_several_views(void **state) {
    (void)state;
    weft_array *parts[3];
    assert_ok(weft_unstack(test_counting(WEFT_F32, WEFT_DIMS(2, 3)), -1, parts, 3));
    assert_values(parts[0], 0, 3);
    assert_values(parts[2], 2, 5);

    const weft_array *vectors[] = {VECTOR(WEFT_F32, 1, 2, 3), VECTOR(WEFT_F32, 7, 8)};
    assert_ok(weft_meshgrid(vectors, 2, true, parts));
    assert_shape(parts[0], WEFT_DIMS(2, 3));
    assert_values(parts[0], 1, 2, 3, 1, 2, 3);
    assert_values(parts[1], 7, 7, 7, 8, 8, 8);
    assert_ok(weft_meshgrid(vectors, 2, false, parts));
    assert_values(parts[1], 7, 8, 7, 8, 7, 8);

    assert_error(weft_broadcast_arrays(vectors, 2, parts) != WEFT_OK, WEFT_ERROR_SHAPE, "broadcast_arrays");
    assert_null(parts[0]);
    vectors[1] = weft_reshape(vectors[1], WEFT_DIMS(2, 1));
    assert_ok(weft_broadcast_arrays(vectors, 2, parts));
    assert_values(parts[1], 7, 7, 7, 8, 8, 8);
}

static void the_highest_rank_works_and_is_a_limit(void **state) {
    (void)state;
    int64_t extents[WEFT_MAX_RANK];
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        extents[axis] = axis == 0 ? 2 : axis == WEFT_MAX_RANK - 1 ? 3 : 1;
    weft_array *a = test_counting(WEFT_F32, (weft_dims){WEFT_MAX_RANK, extents});
    assert_values(weft_flip(a, WEFT_DIMS(-1)), 2, 1, 0, 5, 4, 3);
    assert_values(weft_slice(a, WEFT_INDEX(WEFT_NEW_AXIS, WEFT_ELLIPSIS, WEFT_AT(1))), 1, 4);
    assert_values(weft_take(a, VECTOR(WEFT_I64, 2, 0), -1), 2, 0, 5, 3);
    assert_error(!weft_expand_dims(a, WEFT_DIMS(0)), WEFT_ERROR_LIMIT, "33 axes");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_NEW_AXIS)), WEFT_ERROR_LIMIT, "33 axes");
    assert_error(!weft_take(a, ARRAY(WEFT_I64, WEFT_DIMS(1, 1), 0), 0), WEFT_ERROR_LIMIT, "33 axes");
    assert_error(!weft_stack((const weft_array *[]){a, a}, 2, 0), WEFT_ERROR_LIMIT, "33 axes");
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3)), *parts[3];
    assert_error(!weft_reshape(a, WEFT_DIMS(4, -1)), WEFT_ERROR_SHAPE,
                 "reshape: an array of shape (2, 3) cannot take the shape (4, -1)");
    assert_error(!weft_reshape(a, WEFT_DIMS(-1, -1)), WEFT_ERROR_SHAPE, "(-1, -1)");
    assert_error(!weft_reshape(a, WEFT_DIMS(INT64_MAX, INT64_MAX, 6)), WEFT_ERROR_SHAPE, "cannot take");
    assert_error(!weft_permute_dims(a, WEFT_DIMS(0)), WEFT_ERROR_AXIS, "permutation");
    assert_error(!weft_permute_dims(a, WEFT_DIMS(1, -1)), WEFT_ERROR_AXIS, "permute_dims");
    assert_error(!weft_moveaxis(a, WEFT_DIMS(0, 1), WEFT_DIMS(1)), WEFT_ERROR_ARGUMENT, "differ in number");
    assert_error(!weft_squeeze(a, WEFT_DIMS(1)), WEFT_ERROR_SHAPE, "axis 1 of shape (2, 3)");
    assert_error(!weft_flip(a, WEFT_DIMS(2)), WEFT_ERROR_AXIS, "flip");
    assert_error(!weft_matrix_transpose(weft_scalar(1)), WEFT_ERROR_SHAPE, "fewer than two axes");
    assert_error(weft_unstack(a, 0, parts, 3) != WEFT_OK, WEFT_ERROR_ARGUMENT, "room for 3");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_ALL, WEFT_AT(-4))), WEFT_ERROR_INDEX,
                 "slice: index -4 is out of range for axis 1 of extent 3");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_ALL, WEFT_ALL, WEFT_ALL)), WEFT_ERROR_INDEX, "3 indices are too many");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_ELLIPSIS)), WEFT_ERROR_INDEX, "one ellipsis");
    assert_error(!weft_slice(a, WEFT_INDEX(WEFT_STEP(0, 1, 0))), WEFT_ERROR_INDEX, "step on axis 0 is 0");
}

static void a_null_operand_keeps_the_first_error(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2)), *out[4], *zero = weft_scalar(0);
    weft_random stream = {0, 0};
    weft_array *none = weft_reshape(a, WEFT_DIMS(7));
    const weft_array *pair[] = {a, none};
    const weft_array *results[] = {weft_reshape(a, weft_shape(none)),
                                   weft_permute_dims(none, WEFT_DIMS(0)),
                                   weft_matrix_transpose(none),
                                   weft_moveaxis(none, WEFT_DIMS(0), WEFT_DIMS(0)),
                                   weft_expand_dims(none, WEFT_DIMS(0)),
                                   weft_squeeze(none, WEFT_ALL_AXES),
                                   weft_flip(none, WEFT_ALL_AXES),
                                   weft_roll(none, WEFT_DIMS(1), WEFT_ALL_AXES),
                                   weft_concat(pair, 2, 0),
                                   weft_stack(pair, 2, 0),
                                   weft_tile(none, WEFT_DIMS(2)),
                                   weft_repeat(a, none, 0),
                                   weft_repeat(none, zero, WEFT_FLAT),
                                   weft_pad(a, WEFT_DIMS(1), WEFT_DIMS(1), WEFT_PAD_CONSTANT, none),
                                   weft_tril(none, 0),
                                   weft_slice(none, WEFT_WHOLE),
                                   weft_slice(a, WEFT_INDEX(WEFT_BY(none))),
                                   weft_take(none, zero, 0),
                                   weft_take_along_axis(a, none, 0),
                                   weft_scatter(a, zero, none, 0),
                                   weft_clip(a, none, zero),
                                   weft_linspace(zero, none, 2, true, WEFT_AUTO),
                                   weft_var(none, WEFT_ALL_AXES, false, 0),
                                   weft_nanmax(none, WEFT_ALL_AXES, false),
                                   weft_nanargmin(none, WEFT_ALL_AXES, false),
                                   weft_nanmean(none, WEFT_ALL_AXES, false),
                                   weft_cumulative_sum(none, WEFT_FLAT, WEFT_SCAN_EXCLUSIVE),
                                   weft_diff(none, 0, 1),
                                   weft_sort(none, 0, false),
                                   weft_argsort(none, 0, false),
                                   weft_searchsorted(a, none, true),
                                   weft_unique_values(none),
                                   weft_isin(a, none, true),
                                   weft_random_normal(&stream, WEFT_F32, weft_shape(none))};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_null(results[i]);
    const weft_status statuses[] = {weft_assign(a, WEFT_WHOLE, none),
                                    weft_assign(none, WEFT_WHOLE, a),
                                    weft_replace(a, none, a),
                                    weft_unstack(none, 0, out, 2),
                                    weft_broadcast_arrays(pair, 2, out),
                                    weft_meshgrid(pair, 2, true, out),
                                    weft_nonzero(none, out, 1),
                                    weft_sort_by_key(a, none, 0, false, &out[0], &out[1]),
                                    weft_top_k(none, 1, 0, true, &out[0], &out[1]),
                                    weft_unique_all(none, &out[0], &out[1], &out[2], &out[3])};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_int_equal(statuses[i], WEFT_ERROR_SHAPE);
    assert_error(true, WEFT_ERROR_SHAPE, "cannot take the shape (7,)");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_range_is_clamped_as_in_python),
        SCOPED_TEST(views_of_views_keep_their_offset),
        SCOPED_TEST(a_subscript_mixes_its_items_in_every_form),
        SCOPED_TEST(views_of_stored_data_launch_nothing),
        SCOPED_TEST(reshape_follows_row_major_order),
        SCOPED_TEST(axes_move_where_they_are_told),
        SCOPED_TEST(one_call_gives_several_views),
        SCOPED_TEST(the_highest_rank_works_and_is_a_limit),
        SCOPED_TEST(bad_arguments_are_named),
        SCOPED_TEST(a_null_operand_keeps_the_first_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
