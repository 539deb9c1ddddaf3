/* Formulas that are long, wide or alike give what they would have given step by step. */
#include "tests/support/operands.h"

#include <locale.h>

static void formulas_that_differ_only_in_their_wiring_are_told_apart(void **state) {
    (void)state;
    weft_array *p = weft_full(weft_scalar(7), WEFT_F32, WEFT_DIMS(1));
    weft_array *q = weft_full(weft_scalar(4), WEFT_F32, WEFT_DIMS(1));
    assert_values(weft_sub(weft_mul(p, q), q), 24);
    assert_values(weft_sub(weft_mul(p, q), p), 21);
    assert_values(weft_sub(p, q), 3);
    assert_values(weft_sub(q, p), -3);
}

static void casts_there_and_back_are_kept(void **state) {
    (void)state;
    assert_values(weft_astype(weft_astype(VECTOR(WEFT_F32, 2049), WEFT_F16), WEFT_F32), 2048);
    assert_values(weft_astype(weft_astype(VECTOR(WEFT_F32, 2.7), WEFT_I32), WEFT_F32), 2);
}

static void six_hundred_arrays_add_up_without_being_asked(void **state) {
    (void)state;
    static const float ones[7] = {1, 1, 1, 1, 1, 1, 1};
    weft_array *total = weft_zeros(WEFT_F32, WEFT_DIMS(4));
    uint64_t programs = test_stats().programs;
    for (int i = 0; i < 600; i++) {
        weft_array *part = weft_from_host(ones, WEFT_F32, WEFT_DIMS(i % 2 ? 7 : 4));
        total = weft_add(total, weft_slice(part, WEFT_INDEX(WEFT_STEP(0, WEFT_OPEN, 1 + i % 2))));
    }
    assert_values(total, 600, 600, 600, 600);
    assert_in_range(test_stats().programs - programs, 1, 8);
}

static void step(weft_array *array, const weft_array *by) {
    weft_scope scope = weft_scope_begin();
    assert_ok(weft_set(array, weft_add(array, by)));
    weft_scope_end(scope);
}

static void a_loop_that_is_never_read_reuses_a_few_kernels(void **state) {
    (void)state;
    weft_array *x = weft_zeros(WEFT_F32, WEFT_DIMS(3)), *y = weft_zeros(WEFT_F32, WEFT_DIMS(3));
    uint64_t programs = test_stats().programs;
    for (int i = 0; i < 1000; i++) {
        step(x, weft_scalar(10));
        step(y, x);
    }
    assert_all(x, 10000);
    assert_all(y, 5005000);
    assert_in_range(test_stats().programs - programs, 1, 12);
}

/* The window is cut in the same way many times before the loop's two steps trade places, and again afterwards. */
static void a_steady_loop_may_change(void **state) {
    (void)state;
    weft_array *x = weft_zeros(WEFT_I32, WEFT_DIMS(3)), *y = weft_zeros(WEFT_I32, WEFT_DIMS(3)), *kept = NULL;
    uint64_t programs = test_stats().programs;
    for (int i = 0; i < 2000; i++) {
        step(i < 1000 ? x : y, i < 1000 ? weft_scalar(1) : x);
        step(i < 1000 ? y : x, i < 1000 ? x : weft_scalar(1));
        kept = i == 1700 ? weft_negative(x) : kept;
    }
    assert_all(x, 2000);
    assert_all(y, 500500 + 1499500);
    assert_all(kept, -1701);
    assert_in_range(test_stats().programs - programs, 1, 36);
}

static void a_million_additions_reuse_a_few_kernels(void **state) {
    (void)state;
    weft_array *x = weft_zeros(WEFT_F32, WEFT_DIMS(3)), *one = VECTOR(WEFT_F32, 1, 1, 1);
    weft_stats before = test_stats();
    for (int i = 0; i < 1000000; i++)
        x = weft_add(x, one);
    assert_all(x, 1000000);
    assert_in_range(test_stats().programs - before.programs, 1, 5);
    assert_in_range(test_stats().launches - before.launches, 1, 1000000 / 50);
}

/* As a tree, this formula would have 2^100 leaves. */
static void a_shared_operand_is_visited_once(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 1, -0.5);
    for (int i = 0; i < 100; i++)
        step(x, x);
    assert_values(x, 0x1p100, -0x1p99);
}

/* A backend that prints a number into a kernel's source must not print it with a decimal comma. */
static void a_kernel_compiled_in_the_users_locale_is_right(void **state) {
    (void)state;
    test_use_queue("runtime", "cache_dir", "off");
    assert_values(weft_mul(VECTOR(WEFT_F32, 2), weft_scalar(1.5)), 3);
}

int main(void) {
    setlocale(LC_ALL, "");
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(formulas_that_differ_only_in_their_wiring_are_told_apart),
        SCOPED_TEST(casts_there_and_back_are_kept),
        SCOPED_TEST(six_hundred_arrays_add_up_without_being_asked),
        SCOPED_TEST(a_loop_that_is_never_read_reuses_a_few_kernels),
        SCOPED_TEST(a_steady_loop_may_change),
        SCOPED_TEST(a_million_additions_reuse_a_few_kernels),
        SCOPED_TEST(a_shared_operand_is_visited_once),
        SCOPED_TEST(a_kernel_compiled_in_the_users_locale_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
