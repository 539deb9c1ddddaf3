/* Formulas that are too small to be evaluated early, yet read more than one kernel can. */
#include "tests/support/operands.h"

enum { ROWS = 5, SHORT = 4 };

/* Element i is first + i. */
static weft_array *counting_from(int first, weft_dims shape) {
    float values[ROWS * SHORT];
    for (int i = 0; i < ROWS * SHORT; i++)
        values[i] = (float)(first + i);
    return weft_from_host(values, WEFT_F32, shape);
}

static void a_formula_of_too_many_operands_is_cut_in_two(void **state) {
    (void)state;
    uint64_t launches = test_stats().launches;
    weft_array *total = counting_from(0, WEFT_DIMS(ROWS));
    double expected[ROWS] = {0, 1, 2, 3, 4};
    for (int term = 0; term < 41; term++) {
        total = weft_fma(counting_from(term, WEFT_DIMS(ROWS)), counting_from(-2 * term, WEFT_DIMS(ROWS)), total);
        for (int i = 0; i < ROWS; i++)
            expected[i] += (term + i) * (i - 2 * term);
    }
    assert_int_equal(test_stats().launches, launches);
    assert_elements(total, 0, expected, ROWS);
    assert_int_equal(test_stats().launches - launches, 2);
}

/* Written out, a short sum reads each operand once for each of its elements. */
static void a_short_sum_of_many_operands_is_right(void **state) {
    (void)state;
    weft_array *terms = counting_from(0, WEFT_DIMS(ROWS, SHORT));
    enum { OPERANDS = 30 };
    for (int operand = 1; operand < OPERANDS; operand++)
        terms = weft_add(terms, counting_from(operand, WEFT_DIMS(ROWS, SHORT)));
    double expected[ROWS] = {0};
    for (int operand = 0; operand < OPERANDS; operand++)
        for (int i = 0; i < ROWS * SHORT; i++)
            expected[i / SHORT] += operand + i;
    assert_elements(weft_sum(terms, WEFT_DIMS(1), false), 0, expected, ROWS);
}

/* The costly factor asks for the short axis to be written out, and then the other operands do not fit. */
static void a_short_axis_of_many_operands_stays_a_loop(void **state) {
    (void)state;
    weft_array *x = counting_from(1, WEFT_DIMS(ROWS, 1)), *total = weft_sqrt(weft_square(x));
    double expected[ROWS * SHORT];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < SHORT; column++)
            expected[row * SHORT + column] = 1 + row;
    for (int operand = 0; operand < 30; operand++) {
        total = weft_add(total, counting_from(operand, WEFT_DIMS(ROWS, SHORT)));
        for (int i = 0; i < ROWS * SHORT; i++)
            expected[i] += operand + i;
    }
    assert_launches(total, 1);
    assert_elements(total, 0, expected, ROWS * SHORT);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(a_formula_of_too_many_operands_is_cut_in_two),
        SCOPED_TEST(a_short_sum_of_many_operands_is_right),
        SCOPED_TEST(a_short_axis_of_many_operands_stays_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
