/* The interpreter kernel gives the bits of the compiled kernels, those of NaN included. Each formula runs on a queue
 * with `interpreter = off` and on one with `always`, whose log shows that the interpreter took every launch. */
#include "tests/support/drivers.h"
#include <stdio.h>
#include <stdlib.h>

/* So few results fit the bytecode on a device with the least room for arguments. */
enum { MOST_RESULTS = 8, SPECIALS = 28, VALUES = 3 * SPECIALS * SPECIALS };

#define PART(array, ...) weft_slice(array, WEFT_INDEX(__VA_ARGS__))

typedef struct trial {
    weft_dtype dtype;
    int first; /* of the operations or types to take */
    int64_t rows, columns;
    int axis;
} trial;

/* Fills in up to MOST_RESULTS lazy arrays. */
typedef void formula(const trial *own, weft_array **results);

static weft_device *compiling, *interpreting;
static uint64_t interpreted;

static void count_interpreted(weft_log_level level, const char *message, void *context) {
    (void)level, (void)context;
    interpreted += strstr(message, "the interpreter kernel runs") != NULL;
}

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}

/* Zeros, ones, the ends of the range, infinities, and NaN with either sign and several payloads. */
static uint64_t special(weft_dtype dtype, int which) {
    int bits = 8 * (int)weft_dtype_size(dtype);
    uint64_t top = (uint64_t)1 << (bits - 1), half = (uint64_t)which / 2;
    if (weft_dtype_kind(dtype) != WEFT_KIND_REAL) {
        const uint64_t sizes[] = {0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, top - 1, top};
        return which % 2 ? 0 - sizes[half] : sizes[half];
    }
    int digits = dtype == WEFT_F16 ? 10 : dtype == WEFT_BF16 ? 7 : dtype == WEFT_F32 ? 23 : 52;
    uint64_t unit = (uint64_t)1 << digits, infinity = top - unit, one = top / 2 - unit;
    const uint64_t sizes[] = {0,
                              1,
                              unit,
                              one - unit,
                              one,
                              one + unit / 2,
                              one + unit,
                              one + unit + unit / 2,
                              one + 9 * unit,
                              infinity - 1,
                              infinity,
                              infinity + 1,
                              infinity + unit / 2,
                              infinity + unit / 2 + 5};
    return sizes[half] | (which % 2 ? top : 0);
}

/* Arrays 0 and 1 start with every pair of special values. Then come values near 1, and then any bits. */
static weft_array *awkward(weft_dtype dtype, int number) {
    static unsigned char data[VALUES * sizeof(uint64_t)];
    size_t size = weft_dtype_size(dtype);
    uint64_t state = (uint64_t)number + 1;
    for (int i = 0; i < VALUES; i++) {
        uint64_t bits = next_random(&state);
        if (i < VALUES / 3)
            bits = special(dtype, (number == 0 ? i : number == 1 ? i / SPECIALS : (int)(bits >> 40)) % SPECIALS);
        else if (i < 2 * VALUES / 3)
            bits = special(dtype, 6 + i % 12) ^ bits >> (72 - 7 * size + (size == 8 ? 0 : 4)) % 64;
        bits &= dtype == WEFT_BOOL ? 1 : UINT64_MAX;
        memcpy(data + (size_t)i * size, &bits, size);
    }
    return weft_from_host(data, dtype, WEFT_DIMS(VALUES));
}

/* Values of many sizes, so that another order of adding gives other bits. */
static weft_array *matrix(const trial *own) {
    size_t count = (size_t)(own->rows * own->columns);
    double *values = malloc(count * sizeof *values);
    assert_non_null(values);
    uint64_t state = 5;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = next_random(&state);
        values[i] = (double)(int32_t)(bits >> 32) / (double)((uint64_t)1 << (24 + bits % 16));
    }
    weft_array *array = test_array(own->dtype, WEFT_DIMS(own->rows, own->columns), values, count);
    free(values);
    return array;
}

/* Returns the bytes of all results, from malloc. */
static unsigned char *evaluate(weft_device *queue, formula *make, const trial *own, size_t *bytes) {
    weft_device *earlier = weft_set_thread_device(queue);
    weft_scope scope = weft_scope_begin();
    weft_array *results[MOST_RESULTS + 1] = {0};
    uint64_t launches = test_stats().launches;
    interpreted = 0;
    make(own, results);
    size_t count = 0;
    while (results[count])
        count++;
    assert_ok(weft_eval_many((const weft_array *const *)results, count));
    launches = test_stats().launches - launches;
    assert_true(launches > 0 || count == 0);
    assert_int_equal(interpreted, queue == interpreting ? launches : 0);
    unsigned char *all = NULL;
    *bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)weft_size(results[i]) * weft_dtype_size(weft_dtype_of(results[i]));
        assert_non_null(all = realloc(all, *bytes + size));
        assert_ok(weft_to_host(results[i], all + *bytes, size));
        *bytes += size;
    }
    weft_scope_end(scope);
    weft_set_thread_device(earlier);
    return all;
}

static void compare(formula *make, const trial *own) {
    size_t bytes, same_bytes;
    unsigned char *expected = evaluate(compiling, make, own, &bytes);
    unsigned char *got = evaluate(interpreting, make, own, &same_bytes);
    assert_int_equal(same_bytes, bytes);
    for (size_t i = 0; i < bytes; i++)
        if (got[i] != expected[i])
            fail_msg("byte %zu is %#x, not %#x, for %s from %d, or %d x %d along %d", i, got[i], expected[i],
                     weft_dtype_name(own->dtype), own->first, (int)own->rows, (int)own->columns, own->axis);
    free(expected);
    free(got);
}

#define assert_same_bits(make, ...) compare(make, &(trial){.dtype = __VA_ARGS__})

static const struct {
    weft_op op;
    unsigned arity;
    bool takes_bool, takes_integer, takes_real;
} ops[] = {
#define ROW(number, NAME, name, standard_name, arity, RULE, b, i, r, ...) {WEFT_OP_##NAME, arity, b, i, r},
    WEFT_OP_TABLE(ROW)
#undef ROW
};

/* The `nth` of the operations that compute in a type and give no complex result, or -1. */
static int find_op(weft_dtype dtype, int nth) {
    bool is_real = weft_dtype_kind(dtype) == WEFT_KIND_REAL;
    for (int i = 0; i < (int)(sizeof ops / sizeof *ops); i++) {
        bool takes = dtype == WEFT_BOOL ? ops[i].takes_bool : is_real ? ops[i].takes_real : ops[i].takes_integer;
        if (takes && ops[i].op != WEFT_OP_MAKE_COMPLEX && nth-- == 0)
            return i;
    }
    return -1;
}

static void some_operations(const trial *own, weft_array **results) {
    const weft_array *operands[] = {awkward(own->dtype, 0), awkward(own->dtype, 1), awkward(own->dtype, 2)};
    for (int i = 0, row = 0; i < MOST_RESULTS && (row = find_op(own->dtype, own->first + i)) >= 0; i++)
        assert_non_null(results[i] = weft_apply(ops[row].op, operands, ops[row].arity));
}

static void every_operation_agrees_in_every_type(void **state) {
    (void)state;
    for (weft_dtype dtype = WEFT_BOOL; dtype <= WEFT_F64; dtype++) {
        /* The 16-bit floats compute in f32. PoCL takes long over each kernel, so it gets only their first few
         * operations. */
        bool is_sampled = (dtype == WEFT_F16 || dtype == WEFT_BF16) && compiling_is_slow();
        for (int first = 0; find_op(dtype, first) >= 0 && !(is_sampled && first > 0); first += MOST_RESULTS)
            assert_same_bits(some_operations, dtype, first);
    }
}

static bool is_half(weft_dtype dtype) { return dtype == WEFT_F16 || dtype == WEFT_BF16; }

static void some_casts(const trial *own, weft_array **results) {
    weft_array *source = awkward(own->dtype, 0);
    for (int to = own->first; to < own->first + MOST_RESULTS && to <= WEFT_F64; to++)
        if (!(is_half(own->dtype) && to == WEFT_F64) && !(own->dtype == WEFT_F64 && is_half(to)))
            assert_non_null(*results++ = weft_astype(source, to));
}

static void casts_agree(void **state) {
    (void)state;
    for (weft_dtype dtype = WEFT_BOOL; dtype <= WEFT_F64; dtype++)
        for (int first = WEFT_BOOL; first <= WEFT_F64; first += MOST_RESULTS)
            assert_same_bits(some_casts, dtype, first);
}

/* A compiler is free to fold or reorder each of these, and that changes which NaN comes out. */
static void foldable_chains(const trial *own, weft_array **results) {
    weft_array *a = awkward(own->dtype, 0), *b = awkward(own->dtype, 1);
    weft_dtype other = own->dtype == WEFT_F32 ? WEFT_F64 : WEFT_F32;
    weft_array *count = weft_astype(a, WEFT_I32), *one = weft_astype(weft_equal(count, count), own->dtype);
    weft_array *chains[] = {weft_negative(weft_negative(a)),
                            weft_mul(weft_negative(a), b),
                            weft_add(b, weft_negative(a)),
                            weft_signbit(weft_sub(b, a)),
                            weft_copysign(weft_scalar(2), weft_mul(b, a)),
                            weft_astype(weft_astype(a, other), own->dtype),
                            weft_mul(a, one),
                            weft_abs(weft_square(a)),
                            weft_copysign(a, weft_abs(b)),
                            weft_maximum(weft_div(a, b), b),
                            weft_where(weft_less(a, b), weft_negative(b), a),
                            weft_astype(weft_astype(weft_add(a, b), WEFT_F32), WEFT_BF16)};
    for (int i = 0; i < (int)(sizeof chains / sizeof *chains); i++)
        if (i / 4 == own->first)
            *results++ = chains[i];
        else
            weft_release(chains[i]);
}

static void the_bits_of_nan_do_not_depend_on_the_compiler(void **state) {
    (void)state;
    for (int first = 0; first < 3; first++) {
        assert_same_bits(foldable_chains, WEFT_F32, first);
        assert_same_bits(foldable_chains, WEFT_F64, first);
    }
}

static void views(const trial *own, weft_array **results) {
    weft_array *a = matrix(own), *rolled = weft_roll(a, WEFT_DIMS(3, -7), WEFT_DIMS(0, 1));
    results[0] = weft_sub(weft_mul(rolled, PART(a, WEFT_AT(2))), weft_flip(a, WEFT_DIMS(1)));
    results[1] = weft_add(weft_matrix_transpose(PART(a, WEFT_STEP(1, WEFT_OPEN, 2))), weft_scalar(1));
}

/* The interior and the edges are the pieces of a batch. */
static void stencil(const trial *own, weft_array **results) {
    weft_array *a = results[0] = matrix(own);
    weft_array *sum = weft_add(PART(a, WEFT_RANGE(0, -2)), PART(a, WEFT_RANGE(2, WEFT_OPEN)));
    assert_ok(weft_assign(a, WEFT_INDEX(WEFT_RANGE(1, -1)), sum));
}

static void gathered_and_random(const trial *own, weft_array **results) {
    weft_array *positions = weft_sub(weft_arange(0, 2 * own->rows, 3, WEFT_I64), weft_scalar(own->rows));
    results[0] = weft_take(matrix(own), positions, 0);
    results[1] = weft_random_uniform(&(weft_random){7, (uint64_t)1 << 40}, own->dtype, WEFT_DIMS(own->rows));
}

static void layouts_agree(void **state) {
    (void)state;
    assert_same_bits(views, WEFT_F32, .rows = 150, .columns = 132);
    assert_same_bits(stencil, WEFT_F64, .rows = 150, .columns = 131);
    assert_same_bits(gathered_and_random, WEFT_F32, .rows = 300, .columns = 5);
}

static void an_index_out_of_range_is_reported(void **state) {
    (void)state;
    weft_device *earlier = weft_set_thread_device(interpreting);
    weft_array *taken = weft_take(VECTOR(WEFT_F32, 1, 2, 3), weft_add(VECTOR(WEFT_I64, 0, 40), weft_scalar(1)), 0);
    interpreted = 0;
    weft_status status = weft_verify_indices(taken);
    assert_error(status != WEFT_OK, WEFT_ERROR_INDEX, "41");
    assert_int_equal(interpreted, 1);
    weft_set_thread_device(earlier);
}

static weft_dims axes_of(const trial *own, int64_t *axis) {
    *axis = own->axis;
    return own->axis < 0 ? WEFT_ALL_AXES : (weft_dims){1, axis};
}

static void sum(const trial *own, weft_array **results) {
    int64_t axis;
    weft_array *a = matrix(own);
    results[0] =
        weft_sum(own->first ? PART(a, WEFT_ALL, WEFT_RANGE(own->first, WEFT_OPEN)) : a, axes_of(own, &axis), false);
}

/* The shapes lead to each way of sharing a row: lanes along and across, interleaved lanes, parts, and short rows. */
static void sums_add_in_the_same_order(void **state) {
    (void)state;
    static const trial trials[] = {
        {WEFT_F32, 0, 600, 600, -1}, {WEFT_F32, 0, 599, 601, -1}, {WEFT_F64, 1, 300, 700, -1},
        {WEFT_F32, 0, 2000, 128, 0}, {WEFT_F64, 0, 9000, 3, 0},   {WEFT_F32, 0, 3, 70000, 1},
        {WEFT_F32, 0, 40, 20000, 1}, {WEFT_F32, 0, 700, 100, 1},  {WEFT_F32, 0, 4000, 7, 1},
        {WEFT_F32, 0, 50, 5000, 0},  {WEFT_F32, 0, 3, 5000, 1},   {WEFT_F64, 0, 30, 90, 1},
        {WEFT_I32, 0, 300, 300, -1}};
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        compare(sum, &trials[i]);
}

static void extremes(const trial *own, weft_array **results) {
    int64_t axis;
    weft_array *a = weft_round(weft_mul(matrix(own), weft_scalar(own->first ? 0.001 : 1)));
    results[0] = weft_argmax(a, axes_of(own, &axis), false);
    results[1] = weft_min(a, axes_of(own, &axis), false);
}

static void product(const trial *own, weft_array **results) {
    int64_t axis;
    results[0] =
        weft_prod(weft_add(weft_mul(matrix(own), weft_scalar(1e-5)), weft_scalar(1)), axes_of(own, &axis), false);
}

static void folds_of_nan(const trial *own, weft_array **results) {
    weft_array *a = weft_reshape(awkward(own->dtype, 2), WEFT_DIMS(-1, SPECIALS / 2));
    results[0] = weft_sum(a, WEFT_DIMS(1), false);
    results[1] = weft_max(a, WEFT_DIMS(1), false);
}

static void other_folds_agree(void **state) {
    (void)state;
    assert_same_bits(extremes, WEFT_F32, 0, 500, 501, -1);
    assert_same_bits(extremes, WEFT_F32, 1, 200, 400, 1); /* all zeros, with either sign */
    assert_same_bits(extremes, WEFT_F64, 0, 2000, 40, 0);
    assert_same_bits(product, WEFT_F32, 0, 300, 400, -1);
    assert_same_bits(folds_of_nan, WEFT_F32);
    assert_same_bits(folds_of_nan, WEFT_F64);
}

static void softmax(const trial *own, weft_array **results) {
    weft_array *a = matrix(own), *powers = weft_exp(weft_sub(a, weft_max(a, WEFT_DIMS(1), true)));
    results[0] = weft_div(powers, weft_sum(powers, WEFT_DIMS(1), true));
}

static void residual_and_norm(const trial *own, weft_array **results) {
    results[0] = weft_sub(matrix(own), weft_scalar(0.3));
    results[1] = weft_sum(weft_square(results[0]), WEFT_ALL_AXES, false);
}

static void stages_agree(void **state) {
    (void)state;
    assert_same_bits(softmax, WEFT_F32, .rows = 130, .columns = 500);
    assert_same_bits(softmax, WEFT_F32, .rows = 3000, .columns = 7);
    assert_same_bits(residual_and_norm, WEFT_F32, .rows = 400, .columns = 400);
}

/* These are small enough for a simulator that looks for races. */
static void each_kind_of_pass_runs_on_a_few_points(void **state) {
    (void)state;
    assert_same_bits(stencil, WEFT_F32, .rows = 9, .columns = 7);
    assert_same_bits(gathered_and_random, WEFT_F32, .rows = 20, .columns = 3);
    assert_same_bits(softmax, WEFT_F32, .rows = 3, .columns = 40);
    assert_same_bits(sum, WEFT_F32, 0, 128, 130, -1);
}

static void an_unknown_setting_is_refused(void **state) {
    (void)state;
    const char *backend = weft_device_backend(weft_current_device());
    assert_ok(weft_configure(backend, "interpreter", "sometimes"));
    weft_device *queue = weft_device_open(backend, weft_device_index(weft_current_device()));
    assert_error(!queue, WEFT_ERROR_CONFIG, "auto, off or always");
    assert_ok(weft_configure(backend, "interpreter", NULL));
}

/* A test that fails leaves one of the queues as the thread's device, which test_scope_end would close. */
static int end_test(void **state) {
    weft_set_thread_device(NULL);
    return test_scope_end(state);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, test_scope_begin, end_test)

static weft_device *open_queue(const char *mode) {
    assert_ok(weft_configure(weft_device_backend(weft_current_device()), "interpreter", mode));
    return second_queue();
}

static int open_queues(void **state) {
    (void)state;
    interpreting = open_queue("always");
    compiling = open_queue("off");
    weft_set_log_callback(WEFT_LOG_TRACE, count_interpreted, NULL);
    return 0;
}

static int close_queues(void **state) {
    (void)state;
    weft_device_close(interpreting);
    weft_device_close(compiling);
    return 0;
}

/* The op table needs them, and OpenCL C 1.2 does not promise them. NVIDIA's compiler has none. */
static bool has_variadic_macros(void) {
    weft_kernel_source source = {.size = sizeof source,
                                 .language = WEFT_LANGUAGE_PORTABLE,
                                 .entry = "nothing",
                                 .text = "#define ALL(...) __VA_ARGS__\nKERNEL nothing(ALL(i32 a, i32 b)) {}\n"};
    weft_kernel *kernel = weft_kernel_build(weft_current_device(), &source);
    bool is_refused = !kernel && weft_last_status() == WEFT_ERROR_BUILD;
    weft_kernel_release(kernel);
    return !is_refused;
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv) {
    require_backend();
    if (backend_is("cpu")) {
        puts("skipped: this kernel is the GPU layer's");
        return 77;
    }
    if (backend_is("opencl") && !has_variadic_macros()) {
        puts("skipped: this driver cannot compile the interpreter, since it has no variadic macros");
        return 77;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        TEST(every_operation_agrees_in_every_type),
        TEST(casts_agree),
        TEST(the_bits_of_nan_do_not_depend_on_the_compiler),
        TEST(layouts_agree),
        TEST(an_index_out_of_range_is_reported),
        TEST(sums_add_in_the_same_order),
        TEST(other_folds_agree),
        TEST(stages_agree),
        TEST(each_kind_of_pass_runs_on_a_few_points),
        TEST(an_unknown_setting_is_refused),
    };
    return cmocka_run_group_tests(tests, open_queues, close_queues);
}
