/* Programs whose stages both store and reduce, which come with the extension weft.batch. */
#include "tests/extensions/harness.h"

#include <math.h>

/* The first stage stores r = x - y and s = r + x, and sums the squares of r. The second stores -x and finds the
 * largest x. Without `has_second_stage` the program ends after the first. */
static weft_executable *prepare_stages(uint8_t dtype, bool has_second_stage) {
    weft_instruction list[] = {{WEFT_CODE_LOOP, .slot = 1},
                               {WEFT_CODE_LOAD, dtype, 0, 0, 1, 0, {0}},
                               {WEFT_CODE_LOAD, dtype, 0, 1, 1, 0, {0}},
                               {WEFT_CODE_APPLY, dtype, WEFT_OP_SUB, 0, 1, 2, {1, 2}},
                               {WEFT_CODE_APPLY, dtype, WEFT_OP_ADD, 0, 1, 2, {3, 1}},
                               {WEFT_CODE_APPLY, dtype, WEFT_OP_MUL, 0, 1, 2, {3, 3}},
                               {WEFT_CODE_STORE, dtype, 0, 2, 1, 1, {3}},
                               {WEFT_CODE_STORE, dtype, 0, 3, 1, 1, {4}},
                               {WEFT_CODE_REDUCE, dtype, WEFT_FOLD_SUM, 0, 1, 1, {5}},
                               {WEFT_CODE_END, .slot = 1},
                               {WEFT_CODE_LOOP, .slot = 2},
                               {WEFT_CODE_LOAD, dtype, 0, 5, 2, 0, {0}},
                               {WEFT_CODE_APPLY, dtype, WEFT_OP_NEGATIVE, 0, 2, 1, {11}},
                               {WEFT_CODE_REDUCE, dtype, WEFT_FOLD_MAX, 0, 2, 1, {11}},
                               {WEFT_CODE_STORE, dtype, 0, 6, 2, 1, {12}},
                               {WEFT_CODE_END, .slot = 2},
                               {WEFT_CODE_STORE, dtype, 0, 4, 0, 1, {8}},
                               {WEFT_CODE_STORE, dtype, 0, 7, 0, 1, {13}}};
    if (!has_second_stage)
        list[10] = list[16];
    return prepare(list, has_second_stage ? COUNT_OF(list) : 11);
}

typedef struct shape {
    int64_t rows, length;
    bool by_columns;
    int64_t offset; /* of the stored arrays */
} shape;

/* With `lacks_scratch` set, the launch is expected to fail and to leave everything as it was. */
static void check(weft_executable *executable, weft_dtype dtype, bool has_second_stage, shape of) {
    int64_t size = of.rows * of.length, across = of.by_columns ? 1 : of.length, along = of.by_columns ? of.rows : 1;
    array x = make_array(dtype, size), y = make_array(dtype, size);
    array r = make_array(dtype, size + 40), s = make_array(dtype, size + 40), negated = make_array(dtype, size + 40);
    array sums = make_array(dtype, of.rows + 1), maxima = make_array(dtype, of.rows + 1);
    for (int64_t row = 0; !lacks_scratch && row < of.rows; row++) {
        double sum = 0, largest = -INFINITY;
        for (int64_t step = 0, i = row * across; step < of.length; step++, i += along) {
            double difference = x.expected[i] - y.expected[i];
            r.expected[of.offset + i] = difference;
            s.expected[of.offset + i] = difference + x.expected[i];
            negated.expected[of.offset + i] = -x.expected[i];
            sum += difference * difference;
            largest = fmax(largest, x.expected[i]);
        }
        sums.expected[row] = sum;
        maxima.expected[row] = largest;
    }
    across = of.rows > 1 ? across : 0;
    const int64_t first[] = {across, along, 0}, second[] = {across, 0, along}, each_row[] = {of.rows > 1, 0, 0};
    const weft_operand operands[] = {operand_in(&x, 0, first),
                                     operand_in(&y, 0, first),
                                     operand_in(&r, of.offset, first),
                                     operand_in(&s, of.offset, first),
                                     operand_in(&sums, 0, each_row),
                                     operand_in(&x, 0, second),
                                     operand_in(&negated, of.offset, second),
                                     operand_in(&maxima, 0, each_row)};
    const weft_launch launch = {sizeof launch, has_second_stage ? 3 : 2, (uint32_t[]){0, 1, 2, 3},
                                (int64_t[]){of.rows, of.length, of.length}, .operands = operands};
    weft_status status = plugin->run(queue, executable, &launch);
    if (lacks_scratch)
        assert_int_equal(status, WEFT_ERROR_MEMORY);
    else
        assert_done(status);
    assert_array(&r, 0);
    assert_array(&s, 0);
    assert_array(&sums, dtype == WEFT_F32 ? 1e-6 : 0);
    if (has_second_stage) {
        assert_array(&negated, 0);
        assert_array(&maxima, 0);
    }
    free_arrays(NULL);
}

static void check_shapes(const shape *shapes, size_t count) {
    weft_executable *one_stage = prepare_stages(WEFT_F32, false), *two_stages = prepare_stages(WEFT_F64, true);
    for (size_t i = 0; i < count; i++) {
        check(one_stage, WEFT_F32, false, shapes[i]);
        check(two_stages, WEFT_F64, true, shapes[i]);
    }
    plugin->discard(queue, one_stage);
    plugin->discard(queue, two_stages);
}

/* The last two are large enough for the CPU's stores to bypass the cache. */
static void a_full_reduction_stores_every_element(void **state) {
    (void)state;
    const shape shapes[] = {{1, .length = 77},
                            {1, .length = 300007},
                            {1, .length = 1 << 18},
                            {1, .length = 4200003},
                            {1, 4200003, .offset = 3}};
    check_shapes(shapes, COUNT_OF(shapes));
}

static void a_row_reduction_stores_every_element(void **state) {
    (void)state;
    const shape shapes[] = {
        {20011, .length = 3}, {3001, .length = 37}, {301, .length = 1024}, {3, 100003, .offset = 1}};
    check_shapes(shapes, COUNT_OF(shapes));
}

static void a_column_reduction_stores_every_element(void **state) {
    (void)state;
    const shape shapes[] = {{5003, 41, .by_columns = true},
                            {256, 4099, .by_columns = true},
                            {301, 4099, .by_columns = true, .offset = 1},
                            {3, 100003, .by_columns = true}};
    check_shapes(shapes, COUNT_OF(shapes));
}

/* Only work that is split needs scratch memory, for its partial results. */
static void a_long_reduction_is_split_and_takes_its_memory_before_it_stores(void **state) {
    (void)state;
    weft_executable *executable = prepare_stages(WEFT_F32, true);
    lacks_scratch = true;
    check(executable, WEFT_F32, true, (shape){1, .length = 1 << 20});
    plugin->discard(queue, executable);
}

int run_storing_reduction_tests(void) {
    const struct CMUnitTest tests[] = {
        PLUGIN_TEST(a_full_reduction_stores_every_element),
        PLUGIN_TEST(a_row_reduction_stores_every_element),
        PLUGIN_TEST(a_column_reduction_stores_every_element),
        PLUGIN_TEST(a_long_reduction_is_split_and_takes_its_memory_before_it_stores),
    };
    return cmocka_run_group_tests_name("storing reductions", tests, NULL, NULL);
}
