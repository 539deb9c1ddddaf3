/* The plugin's own matrix products and attention, on shapes that end within a tile, a panel and a block. The tests run
 * for each instruction set, and without a BLAS, which would take some of the products. */
#include "tests/support/operands.h"

#include <math.h>
#include <stdlib.h>

/* A stack of matrices that is a window in a larger array, with its rows or else its columns contiguous. */
static weft_array *factor(weft_dtype dtype, const int64_t *extents, bool by_columns, int period) {
    int64_t rows = extents[1 + by_columns], columns = extents[2 - by_columns];
    weft_array *larger = test_whole_numbers(dtype, WEFT_DIMS(extents[0], rows, columns + 2), period);
    weft_array *window = weft_slice(larger, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_RANGE(2, WEFT_OPEN)));
    return by_columns ? weft_matrix_transpose(window) : window;
}

static double *read_wide(const weft_array *array) { return test_read(weft_astype(array, WEFT_F64)); }

/* The sizes are the batch, the rows, the depth and the columns. Any order of the sums is exact. */
static void check_product(const int64_t *sizes, const weft_dtype *dtypes, int layouts) {
    int64_t batch = sizes[0], m = sizes[1], depth = sizes[2], n = sizes[3];
    weft_scope scope = weft_scope_begin();
    weft_array *a = factor(dtypes[0], (int64_t[]){batch, m, depth}, layouts & 1, 7);
    weft_array *b = factor(dtypes[1], (int64_t[]){batch, depth, n}, layouts & 2, 11);
    double *left = read_wide(a), *right = read_wide(b), *wanted = calloc((size_t)(batch * m * n), sizeof *wanted);
    assert_non_null(wanted);
    for (int64_t row = 0; row < batch * m; row++)
        for (int64_t k = 0; k < depth; k++)
            for (int64_t j = 0; j < n; j++)
                wanted[row * n + j] += left[row * depth + k] * right[(row / m * depth + k) * n + j];
    assert_elements(weft_matmul(a, b), 0, wanted, (size_t)(batch * m * n));
    free(left), free(right), free(wanted);
    weft_scope_end(scope);
}

static void products_of_every_layout_and_type_are_exact_on_whole_numbers(void **state) {
    (void)state;
    static const int64_t sizes[][4] = {{1, 17, 5, 17},   {3, 23, 9, 41},  {1, 53, 390, 18}, {1, 19, 771, 300},
                                       {1, 1061, 3, 33}, {2, 18, 2, 129}, {1, 150, 33, 88}, {40, 2, 9, 3}};
    static const weft_dtype dtypes[][2] = {
        {WEFT_F32, WEFT_F32}, {WEFT_F16, WEFT_BF16}, {WEFT_BF16, WEFT_F32}, {WEFT_F32, WEFT_F16}};
    test_use_queue("cpu", "threads", "3");
    for (size_t shape = 0; shape < sizeof sizes / sizeof *sizes; shape++)
        for (int turn = 0; turn < 4 * 4; turn++)
            check_product(sizes[shape], dtypes[turn / 4], turn % 4);
}

static weft_array *waves(weft_dims shape, double step) {
    return test_stored(weft_sin(weft_mul(test_counting(WEFT_F32, shape), weft_scalar(step))));
}

enum { QUERIES = 150, KEYS = 211, DEPTH = 19, WIDTH = 13 };
typedef enum masking { UNMASKED, CAUSAL, MASKED, BIASED, MASKINGS } masking;

/* Most of the mask is in blocks that are all true or all false. */
static bool is_seen(masking kind, int query, int key) {
    return kind == CAUSAL ? key <= query + KEYS - QUERIES : kind != MASKED || abs(key - query) < 30 || key >= 192;
}

static double bias_at(masking kind, int query, int key) { return kind == BIASED ? -abs(key - query) / 4.0 : 0; }

static weft_array *attend(masking kind) {
    static double extra[QUERIES * KEYS];
    for (int i = 0; i < QUERIES * KEYS; i++)
        extra[i] = kind == MASKED ? is_seen(kind, i / KEYS, i % KEYS) : bias_at(kind, i / KEYS, i % KEYS);
    weft_array *queries = waves(WEFT_DIMS(QUERIES, DEPTH), 0.7), *keys = waves(WEFT_DIMS(KEYS, DEPTH), 1.3);
    weft_array *values = waves(WEFT_DIMS(KEYS, WIDTH), 2.9);
    if (kind < MASKED)
        return weft_attention(queries, keys, values, 0.5, kind == CAUSAL);
    weft_array *mask =
        test_array(kind == MASKED ? WEFT_BOOL : WEFT_F32, WEFT_DIMS(QUERIES, KEYS), extra, (size_t)QUERIES * KEYS);
    return weft_masked_attention(queries, keys, values, mask, 0.5, false);
}

static void check_attention(masking kind) {
    double *queries = test_read(waves(WEFT_DIMS(QUERIES, DEPTH), 0.7)),
           *keys = test_read(waves(WEFT_DIMS(KEYS, DEPTH), 1.3));
    double *values = test_read(waves(WEFT_DIMS(KEYS, WIDTH), 2.9)), *got = test_read(attend(kind));
    for (int query = 0; query < QUERIES; query++) {
        double total = 0, sums[WIDTH] = {0};
        for (int key = 0; key < KEYS; key++) {
            double product = 0;
            for (int i = 0; i < DEPTH; i++)
                product += queries[query * DEPTH + i] * keys[key * DEPTH + i];
            double weight = is_seen(kind, query, key) ? exp(0.5 * product + bias_at(kind, query, key)) : 0;
            total += weight;
            for (int i = 0; i < WIDTH; i++)
                sums[i] += weight * values[key * WIDTH + i];
        }
        for (int i = 0; i < WIDTH; i++)
            assert_true(fabs(got[query * WIDTH + i] - sums[i] / total) < 2e-6);
    }
    free(queries), free(keys), free(values), free(got);
}

static void attention_is_one_launch_with_the_values_of_the_formula(void **state) {
    (void)state;
    for (masking kind = 0; kind < MASKINGS; kind++)
        check_attention(kind);
    weft_array *rows = waves(WEFT_DIMS(QUERIES, DEPTH), 1);
    assert_launches(weft_attention(rows, rows, rows, 1, false), 1);
}

static void the_bits_do_not_depend_on_the_threads(void **state) {
    (void)state;
    double *results[2][1 + MASKINGS];
    for (int run = 0; run < 2; run++) {
        test_use_queue("cpu", "threads", run ? "5" : "1");
        results[run][MASKINGS] =
            test_read(weft_matmul(waves(WEFT_DIMS(QUERIES, 3000), 0.7), waves(WEFT_DIMS(3000, WIDTH), 1.3)));
        for (masking kind = 0; kind < MASKINGS; kind++)
            results[run][kind] = test_read(attend(kind));
    }
    for (int i = 0; i <= MASKINGS; i++) {
        assert_memory_equal(results[0][i], results[1][i], sizeof(double[QUERIES][WIDTH]));
        free(results[0][i]), free(results[1][i]);
    }
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(products_of_every_layout_and_type_are_exact_on_whole_numbers),
        SCOPED_TEST(attention_is_one_launch_with_the_values_of_the_formula),
        SCOPED_TEST(the_bits_do_not_depend_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
