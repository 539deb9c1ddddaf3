/* Products and the BLAS at their edges. `weft check` and the CBLAS testers cover the ordinary cases. */
#include "tests/support/operands.h"

#include <math.h>

#define ONE weft_scalar(1)
#define ZERO weft_scalar(0)

static weft_array *ones(weft_dtype dtype, weft_dims shape) { return test_stored(weft_ones(dtype, shape)); }
static weft_array *nans(weft_dims shape) { return test_stored(weft_full(weft_scalar(NAN), WEFT_F32, shape)); }

static void iamax_counts_from_zero_in_every_type(void **state) {
    (void)state;
    weft_array *peak = test_stored(weft_equal(weft_arange(0, 100000, 1, WEFT_I32), weft_scalar(70001)));
    for (weft_dtype dtype = WEFT_F16; dtype <= WEFT_C128; dtype++) {
        weft_array *position = weft_iamax(weft_astype(peak, dtype));
        assert_int_equal(weft_dtype_of(position), WEFT_I64);
        assert_values(position, 70001);
    }
}

static void positions_take_the_first_nan_or_tie_of_a_view(void **state) {
    (void)state;
    assert_values(weft_iamax(VECTOR(WEFT_F32, 3, -8, 8, 1, -8)), 1);
    assert_values(weft_iamax(VECTOR(WEFT_F32, 1, NAN, 2)), 1);
    assert_values(weft_iamax(weft_slice(VECTOR(WEFT_F32, 99, 1, 99, 2, 99, -7, 99), WEFT_INDEX(WEFT_STEP(1, 7, 2)))),
                  2);
    assert_values(weft_iamin(VECTOR(WEFT_F32, 5, -3, 0.5, 4)), 2);
}

static void complex_values_measure_as_the_sum_of_their_parts(void **state) {
    (void)state;
    assert_values(weft_iamax(weft_make_complex(VECTOR(WEFT_F32, 5, 3), VECTOR(WEFT_F32, 0, 3))), 1);
    assert_values(weft_asum(weft_make_complex(VECTOR(WEFT_F32, 1, -3), VECTOR(WEFT_F32, -2, 4))), 10);
}

static void norms_neither_overflow_nor_underflow(void **state) {
    (void)state;
    assert_close(weft_nrm2(ARRAY(WEFT_F32, WEFT_DIMS(7, 2), 3e20, 4e20, 3e-30, 4e-30, 0, -INFINITY, NAN, INFINITY, 0, 0,
                                 9e11, 12e11, 3e38, 1e-38)),
                 1e-6, 5e20, 5e-30, INFINITY, NAN, 0, 15e11, 3e38);
    assert_close(weft_nrm2(ARRAY(WEFT_F64, WEFT_DIMS(6, 2), 3e-310, 4e-310, 3e300, 4e300, 3e144, 4e144, 3e-151, 4e-151,
                                 NAN, INFINITY, 0, -INFINITY)),
                 1e-13, 5e-310, 5e300, 5e144, 5e-151, NAN, INFINITY);
    assert_values(weft_astype(weft_nrm2(weft_astype(VECTOR(WEFT_F32, 3072, 4096), WEFT_F16)), WEFT_F32), 5120);
}

static void what_is_scaled_by_zero_is_left_out(void **state) {
    (void)state;
    weft_array *a = ones(WEFT_F32, WEFT_DIMS(2, 2)), *bad = nans(WEFT_DIMS(2, 2));
    assert_values(weft_gemm(ONE, a, a, ZERO, bad), 2, 2, 2, 2);
    assert_values(weft_gemm(ONE, a, a, VECTOR(WEFT_F32, 0), bad), 2, 2, 2, 2);
    assert_values(weft_gemm(ZERO, bad, a, weft_scalar(3), a), 3, 3, 3, 3);
    weft_array *infinite = weft_make_complex(VECTOR(WEFT_F32, INFINITY), VECTOR(WEFT_F32, 2));
    assert_values(weft_imag(weft_axpy(weft_ones_like(infinite, WEFT_AUTO), infinite, ZERO)), 2);
    assert_values(weft_scal(ZERO, VECTOR(WEFT_F32, NAN, 1)), NAN, 0);
    assert_values(weft_trmv(WEFT_BLAS_LOWER, a, VECTOR(WEFT_F32, 1, INFINITY)), 1, INFINITY);
}

static void a_product_ignores_what_its_memory_held(void **state) {
    (void)state;
    weft_array *a = ones(WEFT_F32, WEFT_DIMS(170, 170));
    for (int64_t columns = 1; columns <= 170; columns += 169) {
        weft_array *b = ones(WEFT_F32, WEFT_DIMS(170, columns));
        assert_ok(weft_trim(weft_current_device()));
        weft_scope scope = weft_scope_begin();
        nans(WEFT_DIMS(170, columns));
        weft_scope_end(scope);
        assert_all(weft_matmul(a, b), 170);
    }
}

static void stacks_broadcast_up_to_the_highest_rank(void **state) {
    (void)state;
    weft_array *b = ones(WEFT_F32, WEFT_DIMS(3, 2)),
               *product = weft_matmul(ones(WEFT_F32, WEFT_DIMS(300, 300, 1, 3)), b);
    assert_shape(product, WEFT_DIMS(300, 300, 1, 2));
    assert_all(product, 3);
    int64_t extents[WEFT_MAX_RANK];
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        extents[axis] = axis == WEFT_MAX_RANK - 1 ? 3 : 1;
    assert_values(weft_matmul(ones(WEFT_F32, (weft_dims){WEFT_MAX_RANK, extents}), b), 3, 3);
}

static void half_floats_add_in_f32_and_round_once(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    for (weft_dtype dtype = WEFT_F16; dtype <= WEFT_BF16; dtype++) {
        weft_array *a = ones(dtype, WEFT_DIMS(40, 4097));
        assert_all(weft_astype(weft_matmul(a, weft_matrix_transpose(a)), WEFT_F32), 4096);
        assert_all(weft_astype(weft_gemm(ONE, a, weft_matrix_transpose(a), ONE, weft_scalar(-4096)), WEFT_F32), 1);
    }
}

static void a_transposed_or_strided_operand_is_not_copied(void **state) {
    (void)state;
    weft_array *inner =
        weft_slice(ones(WEFT_F32, WEFT_DIMS(4096, 130)), WEFT_INDEX(WEFT_STEP(1, WEFT_OPEN, 2), WEFT_RANGE(1, 65)));
    assert_launches(weft_matmul(weft_matrix_transpose(inner), inner), 1);
    assert_all(weft_matmul(weft_matrix_transpose(inner), inner), 2048);
}

/* Whole numbers keep the sums exact. */
static void a_small_product_of_long_sums_has_every_term(void **state) {
    (void)state;
    enum { ROWS = 32, COLUMNS = 16, LENGTH = 131072 + 77 };
    double *left = test_calloc((size_t)LENGTH * (ROWS + COLUMNS), sizeof *left), *right = left + (size_t)LENGTH * ROWS;
    test_scramble(left, (size_t)LENGTH * (ROWS + COLUMNS), 5);
    for (int64_t length = LENGTH - 77; length <= LENGTH; length += 77) {
        double wanted[ROWS][COLUMNS] = {{0}};
        for (int64_t k = 0; k < length; k++)
            for (int i = 0; i < ROWS * COLUMNS; i++)
                wanted[i / COLUMNS][i % COLUMNS] += left[k * ROWS + i / COLUMNS] * right[k * COLUMNS + i % COLUMNS];
        for (test_form form = FORM_STORED; form < FORM_COUNT; form += FORM_PERMUTED) {
            weft_array *a = weft_matrix_transpose(test_in_form(form, WEFT_F32, WEFT_DIMS(length, ROWS), left));
            weft_array *product = weft_matmul(a, test_in_form(form, WEFT_F32, WEFT_DIMS(length, COLUMNS), right));
            assert_int_equal(weft_rank(product), 2);
            assert_elements(product, 0, wanted[0], (size_t)ROWS * COLUMNS);
        }
    }
    test_free(left);
}

static void a_band_costs_no_more_than_its_size(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    enum { N = 4099 };
    weft_array *x = weft_astype(weft_arange(1, N + 1, 1, WEFT_I32), WEFT_F32), *b = ones(WEFT_F32, WEFT_DIMS(N));
    weft_array *differences = test_stored(weft_broadcast_to(VECTOR(WEFT_F32, -1, 1), WEFT_DIMS(N, 2))), *got;
    assert_peak_below(got = weft_tbmv(WEFT_BLAS_LOWER, differences, x), 1 << 20);
    assert_all(got, 1);
    assert_peak_below(got = weft_tbsv(WEFT_BLAS_LOWER, differences, b), 1 << 20);
    assert_all(weft_sub(got, x), 0);
}

static void packed_places_are_exact_past_the_digits_of_f32(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    enum { N = 6007 };
    /* The last row of x transpose(x), for x = 0, 1, ... */
    weft_array *x = test_stored(weft_arange(0, N, 1, WEFT_F32));
    weft_array *sum = weft_spr(WEFT_BLAS_LOWER, ONE, x, weft_zeros(WEFT_F32, WEFT_DIMS(N * (N + 1) / 2)));
    weft_array *rows = weft_slice(sum, WEFT_INDEX(WEFT_RANGE(1 - 2 * N, WEFT_OPEN)));
    const weft_array *want[] = {weft_mul(weft_slice(x, WEFT_INDEX(WEFT_RANGE(0, N - 1))), weft_scalar(N - 2)),
                                weft_mul(x, weft_scalar(N - 1))};
    assert_all(weft_sub(rows, weft_concat(want, 2, 0)), 0);
}

static void empty_operands_give_zeros(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *none = weft_zeros(WEFT_F32, WEFT_DIMS(0)), *y = VECTOR(WEFT_F32, 1, 2);
    assert_values(weft_nrm2(none), 0);
    assert_values(weft_dot(none, none), 0);
    assert_values(weft_gemv(ONE, weft_zeros(WEFT_F32, WEFT_DIMS(2, 0)), none, ONE, y), 1, 2);
    assert_values(weft_gbmv(0, 0, 1, ONE, nans(WEFT_DIMS(2, 3)), none, ONE, y), 1, 2);
    assert_values(weft_gbmv(WEFT_BLAS_TRANSPOSE, 2, 1, ONE, weft_zeros(WEFT_F32, WEFT_DIMS(0, 3)), none, ONE, y), 1, 2);
    assert_shape(weft_tpsv(0, none, none), WEFT_DIMS(0));
    assert_shape(weft_hpmv(0, ONE, none, none, ZERO, ZERO), WEFT_DIMS(0));
    assert_shape(weft_spr(0, ONE, none, none), WEFT_DIMS(0));
    assert_shape(weft_tbsv(0, weft_zeros(WEFT_F32, WEFT_DIMS(0, 2)), none), WEFT_DIMS(0));
}

static void swap_writes_through_to_locked_memory(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 1, 2), *y = VECTOR(WEFT_F32, 3, 4);
    weft_native native;
    assert_ok(weft_lock(x, &native));
    assert_ok(weft_swap(x, y));
    assert_ok(weft_unlock(x));
    assert_values(x, 3, 4);
    assert_values(y, 1, 2);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *a = weft_ones(WEFT_F32, WEFT_DIMS(2, 3)), *x = weft_ones(WEFT_F32, WEFT_DIMS(2)), *out;
    assert_error(!weft_matmul(a, a), WEFT_ERROR_SHAPE, "matmul: the shapes (2, 3) and (2, 3) differ");
    assert_error(!weft_matmul(a, ONE), WEFT_ERROR_SHAPE, "must each have an axis");
    assert_error(!weft_matmul(weft_ones(WEFT_F32, WEFT_DIMS(2, 1, 1)), weft_ones(WEFT_F32, WEFT_DIMS(3, 1, 1))),
                 WEFT_ERROR_SHAPE, "(2, 1, 1) and (3, 1, 1) do not broadcast");
    assert_error(!weft_tensordot(a, a, WEFT_DIMS(0), WEFT_DIMS(0, 1)), WEFT_ERROR_AXIS, "differ in number");
    assert_error(!weft_tensordot(a, a, WEFT_DIMS(0), WEFT_DIMS(1)), WEFT_ERROR_SHAPE, "tensordot: ");
    assert_error(!weft_einsum(NULL, (const weft_array *[]){a}, 1), WEFT_ERROR_ARGUMENT, "the subscripts");
    assert_error(!weft_einsum("i", NULL, 1), WEFT_ERROR_ARGUMENT, "the operands");
    assert_error(!weft_einsum("ij,jk", (const weft_array *[]){a, a}, 2), WEFT_ERROR_SHAPE, "einsum: 'j' has extent 2");
    assert_error(!weft_vecdot(a, x, -2), WEFT_ERROR_AXIS, "vecdot: ");
    assert_error(!weft_dot(a, x), WEFT_ERROR_SHAPE, "dot: the shapes (2, 3) and (2,)");
    assert_error(!weft_iamax(weft_zeros(WEFT_F32, WEFT_DIMS(0))), WEFT_ERROR_SHAPE, "iamax: ");
    assert_error(!weft_nrm2(VECTOR(WEFT_I32, 1)), WEFT_ERROR_TYPE, "nrm2: the operands are i32");
    assert_error(!weft_gemm(ONE, a, weft_matrix_transpose(a), ZERO, a), WEFT_ERROR_SHAPE, "gemm: ");
    assert_error(!weft_trsv(0, a, x), WEFT_ERROR_SHAPE, "(2, 3) is not that of a square matrix");
    assert_error(!weft_tpmv(0, x, x), WEFT_ERROR_SHAPE, "(2,) is not that of a packed triangle");
    assert_error(!weft_gbmv(0, 2, 3, ONE, a, x, ZERO, ZERO), WEFT_ERROR_SHAPE, "main diagonal and 3 below");
    assert_error(!weft_sbmv(WEFT_BLAS_UNIT, ONE, a, x, ZERO, ZERO), WEFT_ERROR_ARGUMENT, "the bits 0x2");
    assert_error(!weft_herk(0, weft_scalar_complex(0, 1), a, ZERO, ZERO), WEFT_ERROR_TYPE, "a factor is complex");
    assert_error(weft_rotm(x, x, x, &out, &out) != WEFT_OK, WEFT_ERROR_SHAPE, "2 parameters, not 5");
    assert_error(weft_swap(a, x) != WEFT_OK, WEFT_ERROR_SHAPE, "swap: ");
    assert_error(!weft_trsm(0, ONE, NULL, a), WEFT_ERROR_SHAPE, "swap: ");
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(iamax_counts_from_zero_in_every_type),
        SCOPED_TEST(positions_take_the_first_nan_or_tie_of_a_view),
        SCOPED_TEST(complex_values_measure_as_the_sum_of_their_parts),
        SCOPED_TEST(norms_neither_overflow_nor_underflow),
        SCOPED_TEST(what_is_scaled_by_zero_is_left_out),
        SCOPED_TEST(a_product_ignores_what_its_memory_held),
        SCOPED_TEST(stacks_broadcast_up_to_the_highest_rank),
        SCOPED_TEST(half_floats_add_in_f32_and_round_once),
        SCOPED_TEST(a_transposed_or_strided_operand_is_not_copied),
        SCOPED_TEST(a_small_product_of_long_sums_has_every_term),
        SCOPED_TEST(a_band_costs_no_more_than_its_size),
        SCOPED_TEST(packed_places_are_exact_past_the_digits_of_f32),
        SCOPED_TEST(empty_operands_give_zeros),
        SCOPED_TEST(swap_writes_through_to_locked_memory),
        SCOPED_TEST(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
