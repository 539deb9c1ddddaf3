/* Work on single elements. The host does what it can of it at once, and must give what the device would. */
#include "tests/support/loops.h"
#include <float.h>
#include <math.h>

#define AT(array, position) PART(array, WEFT_AT(position))

static bool host_sees_memory(void) {
    return weft_device_describe(weft_current_device())->features & WEFT_FEATURE_SYNCHRONOUS;
}

static const double specials[] = {0,       -0.0,    1,     -1,     2.5,   -3.5, 0.1,      7,         63,
                                  64,      127,     -128,  255,    65519, 1e10, 0x1p-149, 0x1p-1074, 0x1p-126,
                                  FLT_MAX, DBL_MAX, 1e-20, 0x1p63, -NAN,  NAN,  INFINITY, -INFINITY};
enum { SPECIALS = sizeof specials / sizeof *specials, PAIRS = SPECIALS * SPECIALS };

/* Each special value in turn, `repeats` times. */
static weft_array *operands_of(weft_dtype dtype, int repeats) {
    double values[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        values[i] = specials[i / repeats % SPECIALS];
    return test_stored(weft_astype(weft_from_host(values, WEFT_F64, WEFT_DIMS(PAIRS)), dtype));
}

static void assert_element_has_bits(const weft_array *element, const char *all, int position) {
    char own[16];
    size_t bytes = weft_dtype_size(weft_dtype_of(element));
    assert_ok(weft_to_host(element, own, sizeof own));
    assert_memory_equal(own, all + (size_t)position * bytes, bytes);
}

static void compare_operation(weft_op op, int arity, const weft_array *a, const weft_array *b) {
    static char all[PAIRS * 16];
    weft_array *whole = weft_apply(op, (const weft_array *[]){a, b, a}, (size_t)arity);
    if (!whole) {
        assert_int_equal(weft_last_status(), WEFT_ERROR_TYPE);
        return;
    }
    assert_ok(weft_to_host(whole, all, sizeof all));
    for (int i = 0; i < (arity > 1 ? PAIRS : SPECIALS); i++) {
        weft_scope scope = weft_scope_begin();
        uint64_t launches = test_stats().launches;
        weft_array *one = weft_apply(op, (const weft_array *[]){AT(a, i), AT(b, i), AT(a, i)}, (size_t)arity);
        assert_ok(weft_to_host(one, (char[16]){0}, 16));
        if (test_stats().launches == launches)
            assert_element_has_bits(one, all, i);
        weft_scope_end(scope);
    }
}

static void folding_gives_the_bits_of_a_kernel(void **state) {
    (void)state;
    if (!host_sees_memory())
        skip();
    for (weft_dtype dtype = WEFT_BOOL; dtype <= WEFT_F64; dtype++) {
        weft_array *a = operands_of(dtype, 1), *b = operands_of(dtype, SPECIALS);
#define COMPARE(number, NAME, name, standard_name, arity, ...) compare_operation(WEFT_OP_##NAME, arity, a, b);
        WEFT_OP_TABLE(COMPARE)
        for (weft_dtype to = WEFT_BOOL; to <= WEFT_C128; to++) {
            char all[PAIRS * 16];
            assert_ok(weft_to_host(weft_astype(a, to), all, sizeof all));
            for (int i = 0; i < SPECIALS; i++)
                assert_element_has_bits(weft_astype(AT(a, i), to), all, i);
        }
    }
}

static void exact_work_on_constants_needs_no_launch(void **state) {
    (void)state;
    if (!(weft_device_describe(weft_current_device())->features & WEFT_FEATURE_EXACT))
        skip();
    uint64_t launches = test_stats().launches;
    weft_array *two = weft_full(weft_scalar(2), WEFT_F32, WEFT_NO_DIMS);
    weft_array *root = weft_sqrt(weft_add(scaled(two, 4), weft_scalar_int(1)));
    double value;
    assert_ok(weft_item_real(weft_where(weft_less(root, two), two, weft_astype(root, WEFT_I8)), &value));
    assert_true(value == 3);
    assert_int_equal(test_stats().launches, launches);
    assert_ok(weft_item_real(weft_exp(two), &value));
    assert_ok(weft_item_real(weft_sqrt(weft_negative(two)), &value));
    assert_int_equal(test_stats().launches, launches + 2);
}

static void an_element_is_a_snapshot_and_a_copy_keeps_its_values(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *first = AT(a, 0);
    ASSIGN(a, weft_scalar(5), WEFT_AT(0));
    weft_array *copy = weft_copy(a), *doubled = scaled(a, 2), *tail = PART(a, FROM(1));
    ASSIGN(a, first, WEFT_AT(-1));
    assert_values(first, 1);
    assert_values(a, 5, 2, 1);
    assert_values(copy, 5, 2, 3);
    assert_values(doubled, 10, 4, 6);
    assert_values(tail, 2, 3);
}

static void a_bad_index_still_fails(void **state) {
    (void)state;
    weft_array *a = VECTOR(WEFT_F32, 1, 2, 3), *indices = VECTOR(WEFT_I32, -3, 3, -4);
    assert_values(PART(a, WEFT_BY(AT(indices, 0))), 1);
    for (int i = 1; i < 3; i++)
        assert_error(weft_item_real(PART(a, WEFT_BY(AT(indices, i))), &(double){0}) != WEFT_OK, WEFT_ERROR_INDEX, "");
    weft_array *spoiled = weft_take(a, indices, 0);
    assert_ok(weft_eval(spoiled));
    weft_array *element = scaled(AT(spoiled, 0), 2);
    assert_error(weft_item_real(element, &(double){0}) != WEFT_OK, WEFT_ERROR_INDEX, "out of range");
    assert_error(weft_assign(a, WEFT_INDEX(WEFT_AT(0)), element) != WEFT_OK, WEFT_ERROR_INDEX, "out of range");
    assert_values(a, 1, 2, 3);
}

static weft_array *borrow(void *memory, weft_dtype dtype, weft_loan terms) {
    terms.size = sizeof terms;
    terms.handle = memory;
    return weft_borrow(&terms, dtype, WEFT_DIMS(2, 2));
}

static void borrowed_memory_keeps_its_terms(void **state) {
    (void)state;
    if (!host_sees_memory())
        skip();
    static float memory[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    weft_array *shared = borrow(memory, WEFT_F32, (weft_loan){.offset = 4, .strides = (int64_t[]){1, 4}});
    weft_array *element = PART(shared, WEFT_AT(1), WEFT_AT(1));
    memory[6] = -1;
    assert_values(element, 6);
    ASSIGN(shared, element, WEFT_AT(0), WEFT_AT(1));
    assert_true(memory[5] == 6);
    static float kept[4] = {1, 2, 3, 4};
    for (int is_constant = 0; is_constant < 2; is_constant++) {
        weft_array *a = borrow(kept, WEFT_F32, (weft_loan){.constant = is_constant, .read_only = !is_constant});
        for (int i = 0; i < 20; i++)
            ASSIGN(a, weft_scalar(i), WEFT_AT(0), WEFT_AT(i % 2));
        assert_values(a, 18, 19, 3, 4);
        assert_true(kept[0] == 1 && kept[1] == 2);
    }
    static uint8_t truths[4] = {0, 255, 2, 1};
    weft_array *truth = PART(borrow(truths, WEFT_BOOL, (weft_loan){0}), WEFT_AT(0), WEFT_AT(1));
    assert_values(weft_astype(truth, WEFT_I32), 1);
    assert_values(weft_logical_not(truth), 0);
}

/* The array starts lazy, and is lazy again after each pass. */
static void a_loop_over_elements_launches_only_to_catch_up(void **state) {
    (void)state;
    enum { LENGTH = 500, PASSES = 3 };
    if (!host_sees_memory())
        skip();
    double expected[LENGTH] = {0};
    weft_array *a = weft_zeros(WEFT_F64, WEFT_DIMS(LENGTH));
    uint64_t launches = test_stats().launches;
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 1; i < LENGTH; i++) {
            weft_scope scope = weft_scope_begin();
            if (i == 1)
                ASSIGN(a, weft_add(PART(a, FROM(1)), weft_scalar(1)), FROM(1));
            ASSIGN(a, weft_div(weft_add(AT(a, i), AT(a, i - 1)), weft_scalar(3)), WEFT_AT(i));
            weft_scope_end(scope);
            expected[i] = (expected[i] + 1 + expected[i - 1]) / 3;
        }
    assert_elements(a, 0, expected, LENGTH);
    assert_in_range(test_stats().launches - launches, PASSES, PASSES * 12);
}

/* A probe that is noted down at each step must not break up the steps. */
static void elements_that_are_written_beside_large_work_stay_lazy(void **state) {
    (void)state;
    weft_array *u = test_filled(1, WEFT_F32, WEFT_DIMS(10000)), *probes = test_filled(0, WEFT_F32, WEFT_DIMS(20));
    uint64_t launches = test_stats().launches;
    for (int t = 0; t < 20; t++) {
        replace(u, scaled(u, 2));
        ASSIGN(probes, AT(u, 7), WEFT_AT(t));
    }
    assert_int_equal(test_stats().launches, launches);
    assert_values(AT(probes, 19), 1 << 20);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(folding_gives_the_bits_of_a_kernel),
        SCOPED_TEST(exact_work_on_constants_needs_no_launch),
        SCOPED_TEST(an_element_is_a_snapshot_and_a_copy_keeps_its_values),
        SCOPED_TEST(a_bad_index_still_fails),
        SCOPED_TEST(borrowed_memory_keeps_its_terms),
        SCOPED_TEST(a_loop_over_elements_launches_only_to_catch_up),
        SCOPED_TEST(elements_that_are_written_beside_large_work_stay_lazy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
