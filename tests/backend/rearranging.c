/* Rolling, padding, tiling, repeating and joining. */
#include "tests/support/operands.h"

static void roll_takes_any_number_of_axes(void **state) {
    (void)state;
    double expected[512];
    for (int n = 0; n < 512; n++)
        expected[n] = 511 - n;
    weft_array *a = test_counting(WEFT_I32, WEFT_DIMS(2, 2, 2, 2, 2, 2, 2, 2, 2));
    a = weft_roll(weft_roll(a, WEFT_DIMS(1), WEFT_DIMS(0, 1, 2)), WEFT_DIMS(1), WEFT_DIMS(3, 4, 5, 6, 7, 8));
    assert_elements(a, 0, expected, 512);
}

static void roll_matches_a_loop_in_every_form(void **state) {
    (void)state;
    double values[210], expected[210], flat[210];
    test_scramble(values, 210, 1000);
    for (int n = 0; n < 210; n++) {
        expected[((n / 105 * 3 + (n / 35 + 2) % 3) * 5 + n / 7 % 5) * 7 + (n + 3) % 7] = values[n];
        flat[(n + 11) % 210] = values[n];
    }
    for (test_form form = 0; form < FORM_COUNT; form++) {
        weft_array *a = test_in_form(form, WEFT_F32, WEFT_DIMS(2, 3, 5, 7), values);
        assert_elements(weft_roll(a, WEFT_DIMS(-1, 10), WEFT_DIMS(1, -1)), 0, expected, 210);
        assert_elements(weft_roll(a, WEFT_DIMS(11), WEFT_ALL_AXES), 0, flat, 210);
    }
}

static void shifts_of_any_size_add_up(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(5));
    assert_values(weft_roll(a, WEFT_DIMS(1), WEFT_DIMS(0, 0)), 3, 4, 0, 1, 2);
    assert_values(weft_roll(a, WEFT_DIMS(INT64_MAX, INT64_MAX), WEFT_DIMS(0)), 1, 2, 3, 4, 0);
    assert_values(weft_roll(a, WEFT_DIMS(INT64_MIN), WEFT_DIMS(0)), 3, 4, 0, 1, 2);
    assert_values(weft_roll(weft_scalar(7), WEFT_DIMS(3), WEFT_ALL_AXES), 7);
    assert_shape(weft_roll(weft_zeros(WEFT_F32, WEFT_DIMS(0, 2)), WEFT_DIMS(1), WEFT_DIMS(0, 1)), WEFT_DIMS(0, 2));
}

/* Folds a position back into the axis one step at a time. -1 stands for the constant. */
static int padded_source(int position, int extent, weft_pad_mode mode) {
    while (position < 0 || position >= extent) {
        int repeats_edge = mode == WEFT_PAD_SYMMETRIC;
        if (mode == WEFT_PAD_CONSTANT)
            return -1;
        if (mode == WEFT_PAD_EDGE || extent == 1)
            position = position < 0 ? 0 : extent - 1;
        else if (mode == WEFT_PAD_WRAP)
            position += position < 0 ? extent : -extent;
        else
            position = position < 0 ? -position - repeats_edge : 2 * (extent - 1) - position + repeats_edge;
    }
    return position;
}

static void pad_matches_a_loop_with_widths_beyond_the_extent(void **state) {
    (void)state;
    double values[12], expected[3 * 15 * 6];
    test_scramble(values, 12, 1000);
    for (weft_pad_mode mode = WEFT_PAD_CONSTANT; mode <= WEFT_PAD_WRAP; mode++) {
        for (int n = 0; n < 270; n++) {
            int i = padded_source(n / 90 - 1, 1, mode), j = padded_source(n / 6 % 15 - 7, 3, mode);
            int k = padded_source(n % 6, 4, mode);
            expected[n] = i < 0 || j < 0 || k < 0 ? -5 : values[j * 4 + k];
        }
        weft_array *a = test_in_form(FORM_LAZY + mode, WEFT_F32, WEFT_DIMS(1, 3, 4), values);
        weft_array *padded = weft_pad(a, WEFT_DIMS(1, 7, 0), WEFT_DIMS(1, 5, 2), mode, weft_scalar(-5));
        assert_shape(padded, WEFT_DIMS(3, 15, 6));
        assert_elements(padded, 0, expected, 270);
    }
    weft_array *empty = weft_zeros(WEFT_F32, WEFT_DIMS(0));
    assert_values(weft_pad(empty, WEFT_DIMS(1), WEFT_DIMS(1), WEFT_PAD_CONSTANT, weft_scalar(4)), 4, 4);
}

static void tile_matches_a_loop(void **state) {
    (void)state;
    double values[3 * 257], expected[2 * 3 * 771];
    test_scramble(values, 771, 1000);
    for (int n = 0; n < 2 * 3 * 771; n++)
        expected[n] = values[n / 771 % 3 * 257 + n % 257];
    weft_array *tiled = weft_tile(test_in_form(FORM_PERMUTED, WEFT_F32, WEFT_DIMS(3, 257), values), WEFT_DIMS(2, 1, 3));
    assert_shape(tiled, WEFT_DIMS(2, 3, 771));
    assert_elements(tiled, 0, expected, 2 * 3 * 771);
    weft_array *column = test_counting(WEFT_F32, WEFT_DIMS(2, 1));
    assert_launches(weft_tile(column, WEFT_DIMS(3)), 0);
    assert_values(weft_tile(column, WEFT_DIMS(3)), 0, 0, 0, 1, 1, 1);
    assert_shape(weft_tile(column, WEFT_DIMS(0, 2)), WEFT_DIMS(0, 2));
}

static void positions_are_exact_on_both_sides_of_2_to_the_31(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(7));
    weft_subscript end = WEFT_INDEX(WEFT_RANGE(-3, WEFT_OPEN));
    assert_values(weft_slice(weft_tile(a, WEFT_DIMS(INT32_MAX / 7)), end), 4, 5, 6);
    assert_values(weft_slice(weft_tile(a, WEFT_DIMS(INT64_C(1) << 33)), end), 4, 5, 6);
}

static void rearranged_arrays_fuse_with_their_consumers(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(30, 20)), *one = weft_scalar(1);
    weft_array *rolls = weft_add(weft_roll(a, WEFT_DIMS(1), WEFT_DIMS(0)), weft_roll(a, WEFT_DIMS(-1), WEFT_DIMS(1)));
    assert_launches(weft_add(rolls, weft_flip(a, WEFT_ALL_AXES)), 1);
    assert_launches(weft_add(weft_pad(a, WEFT_DIMS(2), WEFT_DIMS(2), WEFT_PAD_CONSTANT, one), one), 1);
    assert_launches(weft_add(weft_pad(a, WEFT_DIMS(2), WEFT_DIMS(2), WEFT_PAD_REFLECT, one), one), 1);
    assert_launches(weft_sum(weft_tile(a, WEFT_DIMS(2, 3)), WEFT_DIMS(1), false), 1);
    assert_launches(weft_add(weft_repeat(a, weft_scalar(2), 1), one), 1);
}

/* Here the positions along each axis are worth a small kernel of their own. */
static void large_rearranged_arrays_are_stored_only_as_padding_on_the_host(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(600, 400)), *one = weft_scalar(1);
    const weft_array *rearranged[] = {weft_pad(a, WEFT_DIMS(2), WEFT_DIMS(2), WEFT_PAD_CONSTANT, one),
                                      weft_pad(a, WEFT_DIMS(2), WEFT_DIMS(2), WEFT_PAD_REFLECT, one),
                                      weft_tile(a, WEFT_DIMS(2, 3))};
    bool is_host = weft_device_describe(weft_current_device())->features & WEFT_FEATURE_HOST_MEMORY;
    for (int i = 0; i < 3; i++) {
        int64_t size = weft_size(rearranged[i]), copy = is_host && i < 2 ? 4 * size : 0;
        assert_peak_below(weft_greater(rearranged[i], one), (size + copy) * 5 / 4);
    }
}

static void repeat_takes_one_count_or_one_for_each(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3));
    assert_values(weft_repeat(a, weft_scalar(2), WEFT_FLAT), 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5);
    assert_values(weft_repeat(a, VECTOR(WEFT_I64, 2), 0), 0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5);
    assert_values(weft_repeat(a, VECTOR(WEFT_I64, 0, 3, 1), 1), 1, 1, 1, 2, 4, 4, 4, 5);
    assert_shape(weft_repeat(a, VECTOR(WEFT_I64, 0, 0), 0), WEFT_DIMS(0, 3));
    assert_shape(weft_repeat(a, weft_scalar(0), 1), WEFT_DIMS(2, 0));
}

static void joined_parts_promote_and_may_be_empty(void **state) {
    (void)state;
    weft_array *empty = weft_zeros(WEFT_F32, WEFT_DIMS(0)), *a = test_counting(WEFT_F32, WEFT_DIMS(2, 2));
    assert_values(weft_concat((const weft_array *[]){empty, VECTOR(WEFT_F32, 1, 2), empty}, 3, 0), 1, 2);
    const weft_array *parts[] = {ARRAY(WEFT_I8, WEFT_DIMS(2, 1), -1, -2), weft_matrix_transpose(a), weft_scalar(9)};
    assert_int_equal(weft_dtype_of(weft_concat(parts, 2, -1)), WEFT_F32);
    assert_values(weft_concat(parts, 2, -1), -1, 0, 2, -2, 1, 3);
    assert_values(weft_concat(parts, 3, WEFT_FLAT), -1, -2, 0, 2, 1, 3, 9);
    parts[0] = a;
    assert_shape(weft_stack(parts, 2, 1), WEFT_DIMS(2, 2, 2));
    assert_values(weft_stack(parts, 2, 1), 0, 1, 0, 2, 2, 3, 1, 3);
    assert_launches(weft_stack((const weft_array *[]){weft_square(a), weft_square(parts[1])}, 2, 0), 1);
}

static void triangles_zero_the_rest(void **state) {
    (void)state;
    weft_array *a = weft_add(test_counting(WEFT_F32, WEFT_DIMS(2, 2, 3)), weft_scalar(1));
    assert_values(weft_tril(a, 0), 1, 0, 0, 4, 5, 0, 7, 0, 0, 10, 11, 0);
    assert_values(weft_tril(a, INT64_MIN), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_values(weft_triu(a, 1), 0, 2, 3, 0, 0, 6, 0, 8, 9, 0, 0, 12);
}

static void every_type_moves_bit_for_bit(void **state) {
    (void)state;
    for (weft_dtype dtype = WEFT_BOOL; dtype < WEFT_DTYPE_END; dtype++) {
        size_t size = weft_dtype_size(dtype);
        bool needs_f64 = dtype == WEFT_F64 || dtype == WEFT_C128;
        if (needs_f64 && weft_default_dtype(weft_current_device(), WEFT_KIND_REAL) != WEFT_F64)
            continue;
        unsigned char bytes[2 * 16], got[4 * 16];
        for (size_t i = 0; i < 2 * size; i++)
            bytes[i] = dtype == WEFT_BOOL ? i : 0x11 + i;
        weft_array *tiled = weft_tile(weft_from_host(bytes, dtype, WEFT_DIMS(2)), WEFT_DIMS(2));
        assert_ok(weft_to_host(weft_flip(tiled, WEFT_ALL_AXES), got, sizeof got));
        for (size_t i = 0; i < 4; i++)
            assert_memory_equal(got + i * size, bytes + (1 - i % 2) * size, size);
    }
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_F32, WEFT_DIMS(2, 3)), *zero = weft_scalar(0);
    assert_error(!weft_roll(a, WEFT_DIMS(1, 2, 3), WEFT_DIMS(0, 1)), WEFT_ERROR_ARGUMENT, "roll: the shifts (1, 2, 3)");
    assert_error(!weft_roll(a, WEFT_DIMS(1), WEFT_DIMS(2)), WEFT_ERROR_AXIS, "roll");
    assert_error(!weft_tile(a, WEFT_DIMS(-1)), WEFT_ERROR_ARGUMENT, "(-1,)");
    assert_error(!weft_tile(a, WEFT_DIMS(INT64_MAX)), WEFT_ERROR_LIMIT, "axis 1");
    assert_error(!weft_repeat(a, weft_scalar(-2), 0), WEFT_ERROR_ARGUMENT, "-2 is negative");
    assert_error(!weft_repeat(a, VECTOR(WEFT_I64, 5, -3), 0), WEFT_ERROR_ARGUMENT, "-3 is negative");
    assert_error(!weft_repeat(a, VECTOR(WEFT_I64, 0x1p62, 0x1p62), 0), WEFT_ERROR_LIMIT, "axis 0");
    assert_error(!weft_repeat(a, VECTOR(WEFT_I64, 1, 2), 1), WEFT_ERROR_SHAPE, "extent 3");
    assert_error(!weft_repeat(a, weft_scalar(1.5), 1), WEFT_ERROR_TYPE, "integers");
    assert_error(!weft_pad(a, WEFT_DIMS(-1), WEFT_DIMS(0), WEFT_PAD_EDGE, zero), WEFT_ERROR_ARGUMENT, "negative");
    assert_error(!weft_pad(a, WEFT_DIMS(INT64_MAX), WEFT_DIMS(0), WEFT_PAD_EDGE, zero), WEFT_ERROR_LIMIT, "axis 0");
    assert_error(!weft_pad(weft_zeros(WEFT_F32, WEFT_DIMS(0)), WEFT_DIMS(1), WEFT_DIMS(0), WEFT_PAD_WRAP, zero),
                 WEFT_ERROR_SHAPE, "axis 0 is empty");
    const weft_array *parts[] = {a, weft_matrix_transpose(a)};
    assert_error(!weft_concat(parts, 2, 0), WEFT_ERROR_SHAPE, "concat: array 1 has shape (3, 2)");
    assert_error(!weft_stack(parts, 2, 0), WEFT_ERROR_SHAPE, "stack: array 1 has shape (3, 2)");
    assert_error(!weft_concat(parts, 0, 0), WEFT_ERROR_ARGUMENT, "no arrays");
}

static void arrays_of_another_device_are_refused(void **state) {
    (void)state;
    weft_array *a = test_counting(WEFT_I64, WEFT_DIMS(2));
    weft_device *other = weft_device_open(weft_device_backend(weft_device_of(a)), weft_device_index(weft_device_of(a)));
    weft_array *foreign = weft_to_device(a, other);
    weft_device_close(other);
    assert_error(!weft_concat((const weft_array *[]){a, foreign}, 2, 0), WEFT_ERROR_MIXED_DEVICES, "concat");
    assert_error(!weft_take(a, foreign, 0), WEFT_ERROR_MIXED_DEVICES, "take");
    assert_error(!weft_repeat(a, foreign, 0), WEFT_ERROR_MIXED_DEVICES, "repeat");
    assert_error(!weft_searchsorted(a, foreign, false), WEFT_ERROR_MIXED_DEVICES, "searchsorted");
    assert_ptr_equal(weft_device_of(weft_tile(foreign, WEFT_DIMS(2))), weft_device_of(foreign));
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(roll_takes_any_number_of_axes),
        SCOPED_TEST(roll_matches_a_loop_in_every_form),
        SCOPED_TEST(shifts_of_any_size_add_up),
        SCOPED_TEST(pad_matches_a_loop_with_widths_beyond_the_extent),
        SCOPED_TEST(tile_matches_a_loop),
        SCOPED_TEST(positions_are_exact_on_both_sides_of_2_to_the_31),
        SCOPED_TEST(rearranged_arrays_fuse_with_their_consumers),
        SCOPED_TEST(large_rearranged_arrays_are_stored_only_as_padding_on_the_host),
        SCOPED_TEST(repeat_takes_one_count_or_one_for_each),
        SCOPED_TEST(joined_parts_promote_and_may_be_empty),
        SCOPED_TEST(triangles_zero_the_rest),
        SCOPED_TEST(every_type_moves_bit_for_bit),
        SCOPED_TEST(bad_arguments_are_named),
        SCOPED_TEST(arrays_of_another_device_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
