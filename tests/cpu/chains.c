/* Machine code gives the interpreter's bits: random formulas of what chains hold, on awkward values and layouts. */
#include "tests/support/operands.h"

#include <math.h>
#include <stdlib.h>

enum { INPUTS = 4, MOST_VALUES = 256, MOST_RESULTS = 4, MARGIN = 40 };

typedef struct formula {
    uint64_t seed;
    int64_t rows, columns;
    int length, results;
    weft_dtype dtype;
    weft_dtype narrow; /* if it is set, every second input is stored in this type */
} formula;

static unsigned draw(uint64_t *seed, unsigned limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % limit;
}

#define PICK(seed, list) (list)[draw(seed, sizeof(list) / sizeof *(list))]

static weft_array *awkward(uint64_t *seed, weft_dtype dtype, int64_t rows, int64_t columns) {
    static const double special[] = {0,         -0.0, 1,     -1,     0.5,  2.5,  INFINITY,
                                     -INFINITY, NAN,  1e-40, -1e-42, 3e38, 88.8, -100};
    size_t count = (size_t)(rows * columns);
    double *values = test_calloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = draw(seed, 16) == 0 ? PICK(seed, special) : draw(seed, 8001) / 1000.0 - 3;
    weft_array *array = test_array(WEFT_F64, WEFT_DIMS(rows, columns), values, count);
    test_free(values);
    return test_stored(weft_astype(array, dtype));
}

static weft_array *input(uint64_t *seed, const formula *plan) {
    int64_t rows = plan->rows, columns = plan->columns, left = draw(seed, MARGIN), shift = draw(seed, MARGIN);
    switch (draw(seed, 7)) {
    case 0: return weft_roll(awkward(seed, plan->dtype, rows, columns), WEFT_DIMS(1, shift - 20), WEFT_DIMS(0, 1));
    case 1: return weft_broadcast_to(awkward(seed, plan->dtype, 1, columns), WEFT_DIMS(rows, columns));
    case 2: return weft_broadcast_to(awkward(seed, plan->dtype, rows, 1), WEFT_DIMS(rows, columns));
    case 3:
        return weft_slice(awkward(seed, plan->dtype, rows, columns + MARGIN),
                          WEFT_INDEX(WEFT_ALL, WEFT_RANGE(left, left + columns)));
    case 4:
        if (plan->seed % 5 == 0)
            return weft_slice(awkward(seed, plan->dtype, rows, 3 * columns),
                              WEFT_INDEX(WEFT_ALL, WEFT_STEP(-1, WEFT_OPEN, -3)));
        return awkward(seed, plan->dtype, rows, columns);
    default: return awkward(seed, plan->dtype, rows, columns);
    }
}

typedef struct values {
    const weft_array *reals[MOST_VALUES], *truths[MOST_VALUES];
    unsigned real_count, truth_count;
} values;

static void add_operation(uint64_t *seed, weft_dtype dtype, values *all) {
    static const weft_op unary[] = {WEFT_OP_SQRT,  WEFT_OP_SQUARE, WEFT_OP_NEGATIVE, WEFT_OP_ABS,   WEFT_OP_RECIPROCAL,
                                    WEFT_OP_RSQRT, WEFT_OP_FLOOR,  WEFT_OP_CEIL,     WEFT_OP_TRUNC, WEFT_OP_ROUND,
                                    WEFT_OP_EXP,   WEFT_OP_LOG,    WEFT_OP_ERF,      WEFT_OP_TANH,  WEFT_OP_SIN},
                         binary[] = {WEFT_OP_ADD, WEFT_OP_SUB,     WEFT_OP_MUL,
                                     WEFT_OP_DIV, WEFT_OP_MINIMUM, WEFT_OP_MAXIMUM},
                         relations[] = {WEFT_OP_EQUAL,      WEFT_OP_NOT_EQUAL, WEFT_OP_LESS,
                                        WEFT_OP_LESS_EQUAL, WEFT_OP_GREATER,   WEFT_OP_GREATER_EQUAL},
                         logic[] = {WEFT_OP_LOGICAL_AND, WEFT_OP_LOGICAL_OR, WEFT_OP_LOGICAL_XOR,
                                    WEFT_OP_BITWISE_AND, WEFT_OP_BITWISE_OR, WEFT_OP_BITWISE_XOR};
    const weft_array *reals[3], *truths[2], *made;
    for (int i = 0; i < 3; i++)
        reals[i] = i > 0 && draw(seed, 6) == 0 ? weft_scalar(1.5) : all->reals[draw(seed, all->real_count)];
    for (int i = 0; i < 2; i++)
        truths[i] = all->truths[draw(seed, all->truth_count)];
    switch (draw(seed, 12)) {
    case 0: made = weft_apply(PICK(seed, relations), reals, 2); break;
    case 1: made = weft_apply(PICK(seed, logic), truths, 2); break;
    case 2: made = draw(seed, 2) ? weft_logical_not(truths[0]) : weft_isnan(reals[0]); break;
    case 3: made = weft_astype(truths[0], dtype); break;
    case 4: made = weft_where(truths[0], reals[0], reals[1]); break;
    case 5: made = weft_apply(WEFT_OP_FMA, reals, 3); break;
    case 6:
    case 7: made = weft_apply(PICK(seed, unary), reals, 1); break;
    default: made = weft_apply(PICK(seed, binary), reals, 2);
    }
    assert_non_null(made);
    if (weft_dtype_of(made) == WEFT_BOOL)
        all->truths[all->truth_count++] = made;
    else
        all->reals[all->real_count++] = made;
}

/* The first result reads every value, in the reverse order, so that long formulas run out of vectors. */
static void evaluate(const formula *plan, const char *jit, double **results) {
    weft_scope scope = weft_scope_begin();
    test_use_queue("cpu", "jit", jit);
    uint64_t seed = plan->seed;
    values all = {.real_count = INPUTS, .truth_count = 1};
    formula of_narrow = *plan;
    of_narrow.dtype = plan->narrow ? plan->narrow : plan->dtype;
    for (int i = 0; i < INPUTS; i++)
        all.reals[i] = weft_astype(input(&seed, i % 2 ? plan : &of_narrow), plan->dtype);
    all.truths[0] = weft_greater(input(&seed, plan), weft_scalar(1));
    assert_ok(weft_eval(all.truths[0]));
    for (int i = 0; i < plan->length; i++)
        add_operation(&seed, plan->dtype, &all);
    const weft_array *wanted[MOST_RESULTS] = {all.reals[all.real_count - 1], all.reals[all.real_count - 2],
                                              all.truths[all.truth_count - 1], all.reals[all.real_count / 2]};
    for (unsigned i = all.real_count - 1; i-- > 0;)
        wanted[0] = weft_where(all.truths[i % all.truth_count], wanted[0], all.reals[i]);
    assert_ok(weft_eval_many(wanted, (size_t)plan->results));
    for (int i = 0; i < plan->results; i++)
        results[i] = test_read(weft_astype(wanted[i], WEFT_F64));
    weft_scope_end(scope);
}

static bool are_same(double a, double b) { return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b); }

static void compare(const formula *plan) {
    double *compiled[MOST_RESULTS], *interpreted[MOST_RESULTS];
    evaluate(plan, "on", compiled);
    evaluate(plan, "off", interpreted);
    for (int result = 0; result < plan->results; result++) {
        for (int64_t i = 0; i < plan->rows * plan->columns; i++) {
            double a = compiled[result][i], b = interpreted[result][i];
            if (!are_same(a, b))
                fail_msg("seed %d, result %d, element %d: %a in place of %a", (int)plan->seed, result, (int)i, a, b);
        }
        free(compiled[result]);
        free(interpreted[result]);
    }
}

static void formulas_of_every_length(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{1, 1},  {7, 2},   {3, 5},    {40, 11}, {21, 23},
                                        {9, 64}, {5, 131}, {3, 1024}, {2, 4500}};
    for (uint64_t seed = 0; seed < 900; seed++) {
        uint64_t choice = ~seed;
        const int64_t *shape = PICK(&choice, shapes);
        compare(&(formula){seed, shape[0], shape[1],
                           1 + (int)draw(&choice, seed % 3   ? 12
                                                  : seed % 9 ? 100
                                                             : 240),
                           1 + (int)draw(&choice, MOST_RESULTS), .dtype = seed % 2 ? WEFT_F32 : WEFT_F64});
    }
}

/* Steps of an integrator, which are too many for one chain and long enough to be reordered. */
static double *integrate(weft_dtype dtype, int steps, const char *jit) {
    weft_scope scope = weft_scope_begin();
    test_use_queue("cpu", "jit", jit);
    uint64_t seed = 1;
    weft_array *p = awkward(&seed, dtype, 1, 333), *q = awkward(&seed, dtype, 1, 333);
    for (int step = 0; step < steps; step++) {
        weft_array *force = weft_sub(weft_mul(weft_sub(weft_scalar(1), weft_square(p)), q), p);
        p = weft_add(p, weft_mul(weft_scalar(0.01 + 0.001 * step), q));
        q = weft_add(weft_mul(force, weft_scalar(0.02)), q);
    }
    double *result = test_read(weft_add(p, q));
    weft_scope_end(scope);
    return result;
}

static void long_chains_of_arithmetic(void **state) {
    (void)state;
    for (int steps = 1; steps <= 30; steps++) {
        weft_dtype dtype = steps % 2 ? WEFT_F32 : WEFT_F64;
        double *compiled = integrate(dtype, steps, "on"), *interpreted = integrate(dtype, steps, "off");
        for (int i = 0; i < 333; i++)
            if (!are_same(compiled[i], interpreted[i]))
                fail_msg("%d steps, element %d: %a in place of %a", steps, i, compiled[i], interpreted[i]);
        free(compiled);
        free(interpreted);
    }
}

static void formulas_of_16_bit_floats(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++)
        compare(&(formula){seed, 1 + (int64_t)seed % 7, (int64_t[]){3, 64, 131, 1024, 4500}[seed % 5],
                           1 + (int)seed % 23, 1 + (int)seed % 3, .dtype = seed % 2 ? WEFT_F16 : WEFT_BF16});
}

/* The values that narrow reads give stay live while the registers run out. */
static void formulas_of_narrow_inputs(void **state) {
    (void)state;
    static const weft_dtype narrow[] = {WEFT_F16, WEFT_BF16, WEFT_BOOL};
    for (uint64_t seed = 0; seed < 600; seed++)
        compare(&(formula){seed, 3, 131, 1 + (int)seed % 41, 1, seed % 4 ? WEFT_F32 : WEFT_F64, narrow[seed % 3]});
}

static void results_that_bypass_the_cache(void **state) {
    (void)state;
    compare(&(formula){1, 1030, 4093, 4, 1, .dtype = WEFT_F32});
    compare(&(formula){2, 3000, 701, 6, 2, .dtype = WEFT_F64});
    compare(&(formula){3, 4100, 1024, 5, 4, .dtype = WEFT_F32});
    compare(&(formula){4, 2100, 4099, 3, 1, .dtype = WEFT_BF16});
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {SCOPED_TEST(formulas_of_every_length), SCOPED_TEST(long_chains_of_arithmetic),
                                       SCOPED_TEST(formulas_of_16_bit_floats), SCOPED_TEST(formulas_of_narrow_inputs),
                                       SCOPED_TEST(results_that_bypass_the_cache)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
