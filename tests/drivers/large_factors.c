/* Factorizations whose workspace in cuSOLVER has more than 2^31 elements. */
#include "tests/support/operands.h"

#include <math.h>

static weft_array *cosines(int64_t count) { return weft_cos(weft_arange(0, (double)count, 1, WEFT_F32)); }

static double largest_size(const weft_array *array) {
    double size = 0;
    assert_ok(weft_item_real(weft_max(weft_abs(array), WEFT_ALL_AXES, false), &size));
    return size;
}

/* The entries are sin(i j), which gives a matrix of full rank. */
static void a_symmetric_matrix_of_order_27000_is_rebuilt_from_its_eigenvectors(void **state) {
    (void)state;
    enum { ORDER = 27000 };
    if (weft_device_describe(weft_current_device())->memory_bytes < (uint64_t)ORDER * ORDER * 48)
        skip();
    weft_array *j = weft_arange(0, ORDER, 1, WEFT_F32), *i = weft_reshape(j, WEFT_DIMS(ORDER, 1));
    weft_array *a = weft_sin(weft_mul(i, j));
    weft_array *values, *vectors, *x = cosines(ORDER);
    assert_ok(weft_eigh(a, &values, &vectors));
    weft_array *wanted = weft_matmul(a, x), *got = weft_matmul(vectors, weft_mul(values, weft_matmul(x, vectors)));
    assert_true(largest_size(weft_sub(got, wanted)) < 1e-3 * largest_size(wanted));
}

/* The matrix is the outer product of two rows of cosines. */
static void a_tall_matrix_has_its_one_singular_value(void **state) {
    (void)state;
    enum { ROWS = 200000, COLUMNS = 40 };
    double down = 0, across = 0;
    for (int i = 0; i < ROWS; i++) {
        down += cos(i) * cos(i);
        across += i < COLUMNS ? cos(i) * cos(i) : 0;
    }
    weft_array *values = weft_svdvals(weft_mul(weft_reshape(cosines(ROWS), WEFT_DIMS(ROWS, 1)), cosines(COLUMNS)));
    assert_close(weft_slice(values, WEFT_INDEX(WEFT_AT(0))), 1e-3, sqrt(down * across));
    assert_true(largest_size(weft_slice(values, WEFT_INDEX(WEFT_RANGE(1, COLUMNS)))) < 1e-3 * sqrt(down * across));
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_symmetric_matrix_of_order_27000_is_rebuilt_from_its_eigenvectors),
        SCOPED_TEST(a_tall_matrix_has_its_one_singular_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
