/* Known answers, shapes and errors. `weft check` multiplies out the factorizations, in every type. */
#include "tests/support/operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MATRIX(rows, columns, ...) ARRAY(WEFT_F32, WEFT_DIMS(rows, columns), __VA_ARGS__)
#define STACK(count, rows, columns, ...) ARRAY(WEFT_F32, WEFT_DIMS(count, rows, columns), __VA_ARGS__)
#define assert_near(array, ...) assert_within(array, NUMBERS(__VA_ARGS__))

/* Relative to the largest value, since a factorization's zeros are not exact. */
static void assert_within(const weft_array *array, const double *values, size_t count) {
    double *got = test_read(array), largest = 0;
    assert_int_equal(weft_size(array), count);
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - values[i]) <= 2e-5 * largest))
            fail_msg("element %zu is %.9g, not %.9g", i, got[i], values[i]);
    free(got);
}

static bool iterates_on_host(void) { return strcmp(weft_setting("runtime", "backend"), "opencl") == 0; }

static void a_system_in_any_form_is_solved_and_left_alone(void **state) {
    (void)state;
    static const double a[] = {0, 2, 1, 1, 0, 3, 4, 1, 0}, b[] = {7, 10, 6};
    for (test_form form = 0; form < FORM_COUNT; form++) {
        weft_array *matrix = test_in_form(form, WEFT_F32, WEFT_DIMS(3, 3), a);
        weft_array *side = test_in_form((form + 1) % FORM_COUNT, WEFT_F32, WEFT_DIMS(3), b);
        assert_near(weft_solve(matrix, side), 1, 2, 3);
        assert_elements(matrix, 0, a, 9);
        assert_elements(side, 0, b, 3);
    }
}

static void stacks_broadcast_on_both_sides(void **state) {
    (void)state;
    weft_array *a = STACK(2, 2, 2, 0, 1, 2, 0, 4, 0, 0, 8), *b = STACK(3, 2, 1, 8, 16, 24, 32, 40, 48);
    weft_array *each = weft_solve(weft_expand_dims(a, WEFT_DIMS(1)), b);
    assert_shape(each, WEFT_DIMS(2, 3, 2, 1));
    assert_values(each, 8, 8, 16, 24, 24, 40, 2, 2, 6, 4, 10, 6);
    assert_values(weft_solve(weft_slice(a, WEFT_INDEX(WEFT_AT(0))), b), 8, 8, 16, 24, 24, 40);
    weft_array *vectors = weft_solve(a, VECTOR(WEFT_F32, 8, 16));
    assert_shape(vectors, WEFT_DIMS(2, 2));
    assert_values(vectors, 8, 8, 2, 2);
}

static void inverses_and_powers(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = MATRIX(2, 2, 1, 2, 3, 4);
    assert_near(weft_inv(a), -2, 1, 1.5, -0.5);
    assert_near(weft_matrix_power(a, -2), 5.5, -2.5, -3.75, 1.75);
    assert_values(weft_matrix_power(a, 0), 1, 0, 0, 1);
    assert_values(weft_matrix_power(a, 1), 1, 2, 3, 4);
    weft_array *fibonacci = weft_matrix_power(ARRAY(WEFT_I64, WEFT_DIMS(2, 2), 1, 1, 1, 0), 50);
    assert_int_equal(weft_dtype_of(fibonacci), WEFT_I64);
    assert_values(fibonacci, 20365011074, 12586269025, 12586269025, 7778742049);
    assert_values(weft_matrix_power(MATRIX(2, 2, 0, 1, 1, 0), INT64_MIN), 1, 0, 0, 1);
}

static void a_determinant_in_range_survives_products_that_are_not(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = STACK(3, 2, 2, 0, 2, 3, 0, 2, 1, 0, 5, 1, 2, 2, 4), *sign, *logarithm;
    assert_values(weft_det(a), -6, 10, 0);
    assert_ok(weft_slogdet(a, &sign, &logarithm));
    assert_values(sign, -1, 1, 0);
    assert_close(logarithm, 1e-6, log(6), log(10), -INFINITY);
    weft_array *scales = STACK(2, 1, 4, 1e30, 1e30, -1e-30, 1e-30, 1e-22, 1e-22, 1e22, 2e22);
    assert_close(weft_det(weft_mul(scales, weft_eye(4, 4, 0, WEFT_F32))), 1e-4, -1, 2);
}

static void one_factorization_serves_many_solves(void **state) {
    (void)state;
    weft_array *a = MATRIX(3, 3, 1, 3, 2, 2, 2, 4, 4, 4, 4), *rows, *lower, *upper, *factors, *pivots;
    assert_ok(weft_lu(a, &rows, &lower, &upper));
    assert_values(rows, 2, 0, 1);
    assert_values(lower, 1, 0, 0, 0.25, 1, 0, 0.5, 0, 1);
    assert_values(upper, 4, 4, 4, 0, 2, 1, 0, 0, 2);
    assert_ok(weft_lu_factor(a, &factors, &pivots));
    assert_values(pivots, 2, 2, 2);
    weft_array *b = VECTOR(WEFT_F32, 13, 18, 24);
    assert_values(weft_lu_solve(factors, pivots, b), 1, 2, 3);
    assert_values(weft_lu_solve(factors, pivots, VECTOR(WEFT_F32, 1, 2, 4)), 1, 0, 0);

    float x[3];
    weft_array *astray = weft_lu_solve(factors, VECTOR(WEFT_I64, 2, 1000000, 2), b);
    assert_error(weft_to_host(astray, x, sizeof x) != WEFT_OK, WEFT_ERROR_INDEX, "1000000");
    assert_error(!weft_lu_solve(factors, VECTOR(WEFT_I64, 2, 2), b), WEFT_ERROR_SHAPE, "pivots of shape (3,)");
    assert_error(!weft_lu_solve(factors, b, b), WEFT_ERROR_TYPE, "not f32");
    assert_error(!weft_lu_solve(weft_triu(upper, 1), pivots, b), WEFT_ERROR_SINGULAR, "lu_solve");
}

static void cholesky_and_eigh_read_one_triangle(void **state) {
    (void)state;
    assert_near(weft_cholesky(MATRIX(2, 2, 4, NAN, 2, 10), false), 2, 0, 1, 3);
    assert_near(weft_cholesky(MATRIX(2, 2, 4, 2, NAN, 10), true), 2, 1, 0, 3);
    assert_near(weft_eigvalsh(MATRIX(2, 2, 2, NAN, 1, 2)), 1, 3);
}

/* Identities, but for the last element of the one at (1, 0). */
static weft_array *spoilt_stack(int64_t order, double value) {
    weft_array *stack = weft_broadcast_to(weft_eye(order, order, 0, WEFT_F32), WEFT_DIMS(3, 4, order, order));
    assert_ok(weft_assign(stack, WEFT_INDEX(WEFT_AT(1), WEFT_AT(0), WEFT_AT(-1), WEFT_AT(-1)), weft_scalar(value)));
    return stack;
}

static void the_first_bad_matrix_is_named(void **state) {
    (void)state;
    for (int64_t order = 3; order < 50; order += 37) {
        assert_error(!weft_inv(spoilt_stack(order, 0)), WEFT_ERROR_SINGULAR, "inv: the matrix at (1, 0) of the stack");
        assert_error(!weft_cholesky(spoilt_stack(order, -1), false), WEFT_ERROR_INDEFINITE, "at (1, 0)");
        assert_error(!weft_cholesky(spoilt_stack(order, NAN), false), WEFT_ERROR_INDEFINITE, "at (1, 0)");
        assert_error(!weft_svdvals(spoilt_stack(order, INFINITY)), WEFT_ERROR_CONVERGENCE, "at (1, 0)");
        assert_error(!weft_eigvals(spoilt_stack(order, NAN)), WEFT_ERROR_CONVERGENCE, "holds a NaN or an infinity");
        assert_error(!weft_eigvalsh(spoilt_stack(order, NAN)), WEFT_ERROR_CONVERGENCE, "at (1, 0)");
    }
    weft_array *singular = MATRIX(2, 2, 1, 2, 2, 4);
    assert_error(!weft_solve(singular, VECTOR(WEFT_F32, 1, 2)), WEFT_ERROR_SINGULAR, "solve: the matrix is singular");
    assert_error(!weft_matrix_power(singular, -1), WEFT_ERROR_SINGULAR, "matrix_power");
    assert_error(!weft_cholesky(singular, true), WEFT_ERROR_INDEFINITE, "the matrix is not positive definite");
}

static void spectra_scale_with_the_matrix(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = STACK(2, 2, 2, 2, 1, 1, 2, 0, 4, 4, 6);
    for (int exponent = -30; exponent <= 30; exponent += 30) {
        double k = pow(10, exponent);
        assert_near(weft_svdvals(weft_mul(a, weft_scalar(k))), 3 * k, k, 8 * k, 2 * k);
        assert_near(weft_eigvalsh(weft_mul(a, weft_scalar(k))), k, 3 * k, -2 * k, 8 * k);
    }
    weft_array *rotation = weft_eigvals(MATRIX(2, 2, 1, -2, 2, 1));
    assert_near(weft_real(rotation), 1, 1);
    assert_near(weft_imag(rotation), 2, -2);
}

static void complex_stacks_are_solved_where_squares_would_leave_the_range(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = weft_make_complex(STACK(2, 2, 2, 0, 1, 1, 0, 1, 0, 0, 1), STACK(2, 2, 2, 0, 1, 1, 0, 1, 0, 0, -1));
    weft_array *b = weft_make_complex(MATRIX(2, 1, 2, 0), MATRIX(2, 1, 0, 4));
    const double scales[][2] = {{1e-30, 1e-30}, {1e30, 1e30}, {1e10, 1e36}, {1e-10, 1e-36}};
    for (int i = 0; i < 4; i++) {
        double k = scales[i][1] / scales[i][0];
        weft_array *x = weft_solve(weft_mul(a, weft_scalar(scales[i][0])), weft_mul(b, weft_scalar(scales[i][1])));
        assert_near(weft_real(x), 2 * k, k, k, -2 * k);
        assert_near(weft_imag(x), 2 * k, -k, -k, 2 * k);
    }
}

static void least_squares_give_the_shortest_best_fit(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *x, *residuals, *rank, *s, *usual = weft_scalar(-1);
    assert_ok(weft_lstsq(MATRIX(3, 2, 1, 0, 1, 1, 1, 2), VECTOR(WEFT_F32, 6, 0, 0), usual, &x, &residuals, &rank, &s));
    assert_shape(x, WEFT_DIMS(2));
    assert_near(x, 5, -3);
    assert_shape(residuals, WEFT_NO_DIMS);
    assert_near(residuals, 6);
    assert_values(rank, 2);
    weft_array *deficient = MATRIX(2, 3, 1, 2, 2, 2, 4, 4);
    assert_ok(weft_lstsq(deficient, MATRIX(2, 2, 9, 45, 18, 0), usual, &x, &residuals, &rank, &s));
    assert_near(x, 1, 1, 2, 2, 2, 2);
    assert_near(residuals, 0, 1620);
    assert_values(rank, 1);
    assert_near(s, sqrt(45), 0);
    assert_near(weft_mul(weft_pinv(deficient, usual), weft_scalar(45)), 1, 2, 2, 4, 2, 4);
    assert_values(weft_pinv(MATRIX(1, 2, 0, 0), usual), 0, 0);
    weft_array *graded = MATRIX(3, 3, 1, 0, 0, 0, 1e-3, 0, 0, 0, 1e-9);
    assert_values(weft_matrix_rank(graded, VECTOR(WEFT_F32, 0.5, -1, 0)), 1, 2, 3);
}

static void norms_neither_overflow_nor_underflow(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *v = MATRIX(3, 2, 3e30, -4e30, 3e-30, 4e-30, 0, -INFINITY);
    weft_dims rows = WEFT_DIMS(1);
    assert_close(weft_vector_norm(v, rows, false, 2), 1e-6, 5e30, 5e-30, INFINITY);
    assert_close(weft_vector_norm(v, rows, false, 3), 1e-6, cbrt(91) * 1e30, cbrt(91) * 1e-30, INFINITY);
    assert_close(weft_vector_norm(v, rows, false, -2), 1e-6, 2.4e30, 2.4e-30, 0);
    assert_close(weft_vector_norm(v, rows, false, 1), 1e-6, 7e30, 7e-30, INFINITY);
    assert_close(weft_vector_norm(v, rows, false, -INFINITY), 1e-6, 3e30, 3e-30, 0);
    assert_values(weft_vector_norm(v, rows, false, 0), 2, 2, 1);
    assert_shape(weft_vector_norm(v, WEFT_ALL_AXES, true, 3), WEFT_DIMS(1, 1));
    assert_shape(weft_vector_norm(v, WEFT_ALL_AXES, false, 3), WEFT_NO_DIMS);

    const double norms[] = {sqrt(250), 20, 21, 7, 15, 5, 15, 13};
    for (weft_norm norm = WEFT_NORM_FROBENIUS; norm <= WEFT_NORM_MIN_ROW; norm++)
        assert_near(weft_matrix_norm(MATRIX(2, 2, 3, 12, -4, 9), false, norm), norms[norm]);
}

static void diagonals_and_products_of_vectors(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = test_counting(WEFT_I32, WEFT_DIMS(2, 3, 4));
    assert_values(weft_diagonal(a, 2), 2, 7, 14, 19);
    assert_values(weft_diagonal(weft_matrix_transpose(a), -1), 1, 6, 11, 13, 18, 23);
    assert_shape(weft_diagonal(a, INT64_MIN), WEFT_DIMS(2, 0));
    assert_shape(weft_diagonal(a, 4), WEFT_DIMS(2, 0));
    assert_values(weft_trace(a, 0), 15, 51);
    assert_values(weft_outer(VECTOR(WEFT_I32, 1, 2), VECTOR(WEFT_I32, 3, 4, 5)), 3, 4, 5, 6, 8, 10);
    assert_values(weft_cross(MATRIX(2, 3, 1, 2, 3, 1, 0, 0), VECTOR(WEFT_F32, 4, 5, 6), -1), -3, 6, -3, 0, -6, 5);
    assert_values(weft_cross(MATRIX(3, 1, 1, 2, 3), MATRIX(3, 1, 4, 5, 6), 0), -3, 6, -3);
}

static void empty_matrices_have_their_usual_answers(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *none = weft_zeros(WEFT_F32, WEFT_DIMS(2, 0, 0)), *thin = weft_zeros(WEFT_F32, WEFT_DIMS(2, 0));
    weft_array *out[4];
    assert_values(weft_det(none), 1, 1);
    assert_shape(weft_inv(none), WEFT_DIMS(2, 0, 0));
    assert_shape(weft_cholesky(weft_zeros(WEFT_F32, WEFT_DIMS(0, 3, 3)), false), WEFT_DIMS(0, 3, 3));
    assert_ok(weft_eig(none, &out[0], &out[1]));
    assert_shape(out[1], WEFT_DIMS(2, 0, 0));
    assert_ok(weft_qr(thin, true, &out[0], &out[1]));
    assert_values(out[0], 1, 0, 0, 1);
    assert_ok(weft_svd(weft_matrix_transpose(thin), true, &out[0], &out[1], &out[2]));
    assert_values(out[2], 1, 0, 0, 1);
    assert_ok(weft_lu(thin, &out[0], &out[1], &out[2]));
    assert_values(out[0], 0, 1);
    assert_ok(weft_lstsq(thin, VECTOR(WEFT_F32, 3, 4), weft_scalar(-1), &out[0], &out[1], &out[2], &out[3]));
    assert_values(out[1], 25);
    assert_values(out[2], 0);
    assert_values(weft_matrix_norm(thin, false, WEFT_NORM_MAX_SINGULAR), 0);
}

static void other_types_are_computed_as_floats(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    weft_array *a = ARRAY(WEFT_I8, WEFT_DIMS(2, 2), 2, 0, 0, 4), *inverse = weft_inv(weft_astype(a, WEFT_F16));
    assert_int_equal(weft_dtype_of(inverse), WEFT_F16);
    assert_values(weft_astype(inverse, WEFT_F32), 0.5, 0, 0, 0.25);
    assert_int_equal(weft_dtype_of(weft_eigvals(weft_astype(a, WEFT_BF16))), WEFT_C64);
    assert_int_equal(weft_dtype_of(weft_det(a)), weft_default_dtype(weft_current_device(), WEFT_KIND_REAL));
    assert_values(weft_det(a), 8);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_array *wide = MATRIX(2, 3, 1, 2, 3, 4, 5, 6), *square = MATRIX(2, 2, 1, 0, 0, 1), *q, *r;
    weft_array *vector = VECTOR(WEFT_F32, 1, 2, 3), *three = weft_broadcast_to(square, WEFT_DIMS(3, 2, 2));
    assert_error(!weft_det(wide), WEFT_ERROR_SHAPE, "det: the matrices of shape (2, 3) are not square");
    assert_error(weft_qr(vector, false, &q, &r) != WEFT_OK && !q && !r, WEFT_ERROR_SHAPE, "fewer than two axes");
    assert_error(weft_qr(wide, false, &q, NULL) != WEFT_OK && !q, WEFT_ERROR_ARGUMENT, "NULL");
    assert_error(!weft_solve(square, vector), WEFT_ERROR_SHAPE, "right-hand sides of 2 rows");
    assert_error(!weft_solve(square, weft_scalar(1)), WEFT_ERROR_SHAPE, "right-hand sides of 2 rows");
    assert_error(!weft_solve(three, weft_zeros(WEFT_F32, WEFT_DIMS(2, 2, 2))), WEFT_ERROR_SHAPE, "broadcast");
    assert_error(!weft_pinv(square, weft_scalar_complex(0, 1)), WEFT_ERROR_TYPE, "rtol");
    assert_error(!weft_svdvals(weft_zeros(WEFT_F32, WEFT_DIMS(INT64_C(1) << 31, 1))), WEFT_ERROR_LIMIT, "rows");
    assert_error(!weft_cross(square, square, -1), WEFT_ERROR_SHAPE, "extent 3");
    assert_error(!weft_cross(wide, vector, 0), WEFT_ERROR_AXIS, "must be negative");
    assert_error(!weft_outer(wide, vector), WEFT_ERROR_SHAPE, "not both vectors");
    assert_error(!weft_vector_norm(vector, WEFT_ALL_AXES, false, NAN), WEFT_ERROR_ARGUMENT, "NaN");
    assert_error(!weft_matrix_norm(square, false, (weft_norm)8), WEFT_ERROR_ARGUMENT, "8 is not a weft_norm");
    assert_error(!weft_inv(NULL) && !weft_pinv(square, NULL) && !weft_solve(square, NULL) && !weft_trace(NULL, 0) &&
                     !weft_vector_norm(NULL, WEFT_ALL_AXES, false, 3),
                 WEFT_ERROR_ARGUMENT, "8 is not a weft_norm");
}

static void only_an_iteration_falls_back_and_once_for_a_stack(void **state) {
    (void)state;
    uint64_t before = test_stats().fallbacks;
    assert_ok(weft_eval(weft_inv(spoilt_stack(3, 2))));
    assert_ok(weft_eval(weft_cholesky(spoilt_stack(3, 2), false)));
    assert_int_equal(test_stats().fallbacks, before);
    assert_ok(weft_eval(weft_svdvals(spoilt_stack(3, 2))));
    assert_int_equal(test_stats().fallbacks - before, iterates_on_host());
}

/* Long enough to be shared among threads, and to be cut into batches on a GPU. */
static void each_matrix_of_a_long_stack_gets_its_own_answer(void **state) {
    (void)state;
    skip_where_compiling_is_slow();
    enum { COUNT = 33001 };
    static double scales[COUNT];
    for (int i = 0; i < COUNT; i++)
        scales[i] = 1 + i % 251;
    weft_array *k = test_array(WEFT_F32, WEFT_DIMS(COUNT, 1, 1), scales, COUNT);
    weft_array *a = weft_mul(k, MATRIX(2, 2, 1, 2, 2, 5));
    weft_array *x = weft_solve(a, weft_mul(weft_square(k), MATRIX(2, 1, 3, 7)));
    weft_array *last = weft_slice(weft_cholesky(a, false), WEFT_INDEX(WEFT_ALL, WEFT_AT(1), WEFT_AT(1)));
    assert_elements(weft_mean(x, WEFT_DIMS(1, 2), false), 1e-4, scales, COUNT);
    assert_elements(weft_square(last), 1e-4, scales, COUNT);
    assert_elements(weft_div(weft_sum(weft_eigvalsh(a), WEFT_DIMS(1), false), weft_scalar(6)), 1e-4, scales, COUNT);
    assert_elements(weft_div(weft_sum(weft_svdvals(a), WEFT_DIMS(1), false), weft_scalar(6)), 1e-4, scales, COUNT);
}

static void a_missing_lapack_is_named(void **state) {
    (void)state;
    const char *settings[] = {"off", "libabsent.so"};
    for (int i = 0; i < 2; i++) {
        assert_ok(weft_configure("cpu", "lapack", settings[i]));
        weft_device *device = weft_device_open("cpu", 0);
        weft_array *a = weft_to_device(MATRIX(2, 2, 1, 2, 3, 4), device);
        assert_error(!weft_svdvals(a), i ? WEFT_ERROR_CONFIG : WEFT_ERROR_UNSUPPORTED, settings[i]);
        assert_near(weft_det(a), -2);
        weft_device_close(device);
    }
    assert_ok(weft_configure("cpu", "lapack", NULL));
}

int main(void) {
    if (iterates_on_host())
        weft_configure("runtime", "fallback", "allow");
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_system_in_any_form_is_solved_and_left_alone),
        SCOPED_TEST(stacks_broadcast_on_both_sides),
        SCOPED_TEST(inverses_and_powers),
        SCOPED_TEST(a_determinant_in_range_survives_products_that_are_not),
        SCOPED_TEST(one_factorization_serves_many_solves),
        SCOPED_TEST(cholesky_and_eigh_read_one_triangle),
        SCOPED_TEST(the_first_bad_matrix_is_named),
        SCOPED_TEST(spectra_scale_with_the_matrix),
        SCOPED_TEST(complex_stacks_are_solved_where_squares_would_leave_the_range),
        SCOPED_TEST(least_squares_give_the_shortest_best_fit),
        SCOPED_TEST(norms_neither_overflow_nor_underflow),
        SCOPED_TEST(diagonals_and_products_of_vectors),
        SCOPED_TEST(empty_matrices_have_their_usual_answers),
        SCOPED_TEST(other_types_are_computed_as_floats),
        SCOPED_TEST(bad_arguments_are_named),
        SCOPED_TEST(only_an_iteration_falls_back_and_once_for_a_stack),
        SCOPED_TEST(each_matrix_of_a_long_stack_gets_its_own_answer),
        SCOPED_TEST(a_missing_lapack_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
