/* The element-wise work after a product. Where it fits the product's epilogue it costs no launch, and in any case
 * it has the values that it has after a stored product. Whole numbers make those exact. */
#include "tests/support/drivers.h"

#include <math.h>
#include <stdlib.h>

/* CUDA takes only large products of 16-bit floats. */
enum { K = 8 };
#define SIDE (backend_is("cuda") ? INT64_C(2048) : 256)

typedef struct layer {
    weft_array *x, *w, *h, *bias;
} layer;

typedef weft_array *formula(weft_array *product, const layer *own);

static layer layer_of(weft_dtype dtype) {
    return (layer){test_whole_numbers(dtype, WEFT_DIMS(SIDE, K), 5), test_whole_numbers(dtype, WEFT_DIMS(K, SIDE), 3),
                   test_whole_numbers(dtype, WEFT_DIMS(SIDE, SIDE), 7), test_whole_numbers(dtype, WEFT_DIMS(SIDE), 11)};
}

static void assert_same(const weft_array *got, const weft_array *wanted) {
    weft_array *both_nan = weft_logical_and(weft_isnan(got), weft_isnan(wanted));
    assert_values(weft_all(weft_logical_or(weft_equal(got, wanted), both_nan), WEFT_ALL_AXES, false), 1);
}

/* Only the result outlives the scope, so nothing holds the product. */
static weft_array *pending(formula *after, const layer *own) {
    weft_array *result = weft_scalar(0);
    weft_scope scope = weft_scope_begin();
    assert_ok(weft_set(result, after(weft_matmul(own->x, own->w), own)));
    weft_scope_end(scope);
    return result;
}

/* Returns the launches beyond those of the product alone. */
static uint64_t check_formula(formula *after, const layer *own) {
    weft_scope scope = weft_scope_begin();
    uint64_t start = test_stats().launches;
    weft_array *product = weft_matmul(own->x, own->w);
    assert_ok(weft_eval(product));
    uint64_t middle = test_stats().launches;
    weft_array *got = pending(after, own);
    assert_ok(weft_eval(got));
    uint64_t end = test_stats().launches;
    assert_same(got, after(product, own));
    weft_scope_end(scope);
    return end - middle - (middle - start);
}

static weft_array *times(const weft_array *array, double factor) { return weft_mul(array, weft_scalar(factor)); }

#define FORMULA(name, expression) \
    static weft_array *name(weft_array *p, const layer *own) { return (void)own, (expression); }
FORMULA(biased, weft_add(p, own->bias))
FORMULA(residual, weft_add(own->h, p))
FORMULA(descent, weft_sub(own->h, times(p, 0.5)))
FORMULA(scaled, times(p, -2))
FORMULA(with_addend, weft_sub(times(p, 2), times(own->h, 3)))
FORMULA(with_bias, weft_add(own->bias, times(p, 2)))
FORMULA(bias_then_addend, weft_add(weft_add(p, own->bias), own->h))
FORMULA(addend_then_bias, weft_add(own->bias, weft_add(own->h, p)))
FORMULA(rectified, weft_maximum(weft_add(p, own->bias), weft_scalar(0)))
FORMULA(scaled_sum, times(weft_add(p, own->bias), 2))
FORMULA(less_bias, weft_sub(p, own->bias))
FORMULA(by_rows, weft_add(p, weft_reshape(own->bias, WEFT_DIMS(SIDE, 1))))
FORMULA(transposed_addend, weft_add(p, weft_matrix_transpose(own->h)))
FORMULA(transposed_product, weft_add(weft_matrix_transpose(p), own->h))
FORMULA(rolled_addend, weft_add(p, weft_roll(own->h, WEFT_DIMS(1), WEFT_DIMS(0))))
FORMULA(reshaped, weft_add(weft_reshape(p, WEFT_DIMS(2 * SIDE, SIDE / 2)),
                           weft_slice(own->bias, WEFT_INDEX(WEFT_RANGE(0, SIDE / 2)))))
FORMULA(doubled, weft_add(p, p))
FORMULA(without_addend, weft_add(p, times(own->h, 0)))
FORMULA(without_product, weft_add(times(p, 0), own->h))
FORMULA(rounded, weft_add(weft_astype(weft_astype(times(p, 1.001), WEFT_BF16), WEFT_F16), own->bias))

static uint64_t check_both_kinds(const layer *own) {
    return check_formula(with_addend, own) + check_formula(with_bias, own);
}

static void a_factor_and_an_addend_or_a_bias_join_the_product(void **state) {
    (void)state;
    formula *const formulas[] = {biased, residual, descent, scaled, with_addend, with_bias};
    layer own = layer_of(WEFT_F16);
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++)
        assert_int_equal(check_formula(formulas[i], &own), 0);
    own.x = weft_matrix_transpose(test_whole_numbers(WEFT_F16, WEFT_DIMS(K, SIDE), 5));
    own.w = weft_matrix_transpose(test_whole_numbers(WEFT_F16, WEFT_DIMS(SIDE, K), 3));
    own.h = weft_slice(test_whole_numbers(WEFT_F16, WEFT_DIMS(2, SIDE, SIDE), 7), WEFT_INDEX(WEFT_AT(1)));
    own.bias = weft_slice(test_whole_numbers(WEFT_F16, WEFT_DIMS(3, SIDE), 11), WEFT_INDEX(WEFT_AT(2)));
    assert_int_equal(check_both_kinds(&own), 0);
}

static void a_stack_against_one_matrix_has_the_same_values(void **state) {
    (void)state;
    layer own = layer_of(WEFT_F16);
    own.x = weft_reshape(own.x, WEFT_DIMS(4, SIDE / 4, K));
    own.h = weft_reshape(own.h, WEFT_DIMS(4, SIDE / 4, SIDE));
    uint64_t launches = check_both_kinds(&own);
    if (backend_is("cuda"))
        assert_int_equal(launches, 0);
}

static void so_they_do_in_other_types_and_at_odd_offsets(void **state) {
    (void)state;
    const weft_dtype dtypes[] = {WEFT_BF16, WEFT_F32, WEFT_F64};
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        layer own = layer_of(dtypes[i]);
        uint64_t launches = check_both_kinds(&own);
        if (!backend_is("cuda") || dtypes[i] == WEFT_BF16)
            assert_int_equal(launches, 0);
        weft_array *longer = test_whole_numbers(dtypes[i], WEFT_DIMS(SIDE * SIDE + 1), 7);
        own.h = weft_reshape(weft_slice(longer, WEFT_INDEX(WEFT_RANGE(1, WEFT_OPEN))), WEFT_DIMS(SIDE, SIDE));
        check_both_kinds(&own);
        own.bias = weft_slice(longer, WEFT_INDEX(WEFT_RANGE(3, SIDE + 3)));
        check_both_kinds(&own);
    }
}

static void other_work_keeps_its_kernel_and_its_nans(void **state) {
    (void)state;
    formula *const formulas[] = {rectified,         scaled_sum,         less_bias,       by_rows,
                                 transposed_addend, transposed_product, rolled_addend,   reshaped,
                                 doubled,           without_addend,     without_product, rounded};
    layer own = layer_of(WEFT_F16);
    assert_ok(weft_assign(own.x, WEFT_INDEX(WEFT_AT(3), WEFT_AT(4)), weft_scalar(NAN)));
    assert_ok(weft_assign(own.h, WEFT_INDEX(WEFT_AT(5), WEFT_AT(6)), weft_scalar(INFINITY)));
    assert_ok(weft_eval_many((const weft_array *[]){own.x, own.h}, 2));
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++)
        assert_int_equal(check_formula(formulas[i], &own), 1);
    check_both_kinds(&own);
}

static weft_array *filled(weft_dims shape, double value) { return test_filled(value, WEFT_BF16, shape); }

/* The product cancels the term that comes next, and the last term is all that is left. */
static void three_terms_are_added_in_the_order_of_the_program(void **state) {
    (void)state;
    layer own = {filled(WEFT_DIMS(SIDE, K), 0x1p62), filled(WEFT_DIMS(K, SIDE), 0x1p62),
                 filled(WEFT_DIMS(SIDE, SIDE), 1), filled(WEFT_DIMS(SIDE), -0x1p127)};
    assert_same(pending(bias_then_addend, &own), weft_scalar(1));
    own.h = filled(WEFT_DIMS(SIDE, SIDE), -0x1p127);
    own.bias = filled(WEFT_DIMS(SIDE), 1);
    assert_same(pending(addend_then_bias, &own), weft_scalar(1));
}

static void a_product_that_is_still_held_keeps_its_own_values(void **state) {
    (void)state;
    layer own = layer_of(WEFT_F16);
    weft_array *wanted = test_stored(weft_matmul(own.x, own.w)), *product = weft_matmul(own.x, own.w);
    assert_launches(biased(product, &own), 2);
    assert_same(product, wanted);
}

/* The state is both a factor and the addend, and the plan of the rounds comes back. */
static void a_residual_loop_reads_its_state_before_it_replaces_it(void **state) {
    (void)state;
    enum { ROUNDS = 3 };
    weft_array *start = test_whole_numbers(WEFT_F16, WEFT_DIMS(SIDE * SIDE / K, K), 5),
               *w = test_whole_numbers(WEFT_F16, WEFT_DIMS(K, K), 3);
    weft_array *wanted = start;
    for (int round = 0; round < ROUNDS; round++)
        wanted = weft_add(wanted, test_stored(weft_matmul(wanted, w)));
    for (int run = 0; run < 3; run++) {
        weft_array *h = weft_copy(start);
        weft_scope scope = weft_scope_begin();
        for (int round = 0; round < ROUNDS; round++)
            assert_ok(weft_set(h, weft_add(h, weft_matmul(h, w))));
        weft_scope_end(scope);
        assert_same(test_stored(h), wanted);
    }
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_factor_and_an_addend_or_a_bias_join_the_product),
        SCOPED_TEST(so_they_do_in_other_types_and_at_odd_offsets),
        SCOPED_TEST(a_stack_against_one_matrix_has_the_same_values),
        SCOPED_TEST(other_work_keeps_its_kernel_and_its_nans),
        SCOPED_TEST(three_terms_are_added_in_the_order_of_the_program),
        SCOPED_TEST(a_product_that_is_still_held_keeps_its_own_values),
        SCOPED_TEST(a_residual_loop_reads_its_state_before_it_replaces_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
