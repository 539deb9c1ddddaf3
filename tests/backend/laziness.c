/* Formulas that are long, wide, alike or shared between threads give what they would have given step by step. */
#include "tests/support/testing.h"

#include <pthread.h>

static void formulas_that_look_alike_are_kept_apart(void **state) {
    (void)state;
    weft_array *p = weft_full(weft_scalar(7), WEFT_F32, WEFT_DIMS(1));
    weft_array *q = weft_full(weft_scalar(4), WEFT_F32, WEFT_DIMS(1));
    assert_values(weft_sub(weft_mul(p, q), q), 24);
    assert_values(weft_sub(weft_mul(p, q), p), 21);
    assert_values(weft_sub(p, q), 3);
    assert_values(weft_sub(q, p), -3);
}

static void a_formula_may_have_more_inputs_than_a_kernel(void **state) {
    (void)state;
    weft_array *sum = weft_scalar(0);
    for (int i = 0; i < 300; i++) {
        sum = weft_add(sum, VECTOR(WEFT_F32, 1, 1));
        sum = weft_add(sum, weft_slice(VECTOR(WEFT_F32, 9, 1, 1), WEFT_INDEX(WEFT_RANGE(1, 3))));
    }
    assert_values(sum, 600, 600);
}

static void a_loop_that_never_evaluates_needs_few_kernels(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_F32, 0), *y = VECTOR(WEFT_F32, 0);
    uint64_t before = test_stats().programs;
    for (int round = 0; round < 1000; round++) {
        weft_scope scope = weft_scope_begin();
        weft_set(x, weft_add(x, weft_scalar(10)));
        weft_set(y, weft_add(y, x));
        weft_scope_end(scope);
    }
    assert_values(x, 10000);
    assert_values(y, 5005000);
    assert_in_range(test_stats().programs - before, 1, 12);
}

static void a_chain_of_a_million_additions_needs_few_kernels(void **state) {
    (void)state;
    weft_array *x = VECTOR(WEFT_I32, 0), *one = VECTOR(WEFT_I32, 1);
    uint64_t before = test_stats().programs;
    for (int i = 0; i < 1000000; i++)
        x = weft_add(x, one);
    assert_values(x, 1000000);
    assert_in_range(test_stats().programs - before, 1, 4);
}

static void casts_there_and_back_are_not_dropped(void **state) {
    (void)state;
    assert_values(weft_astype(weft_astype(VECTOR(WEFT_F32, 2049), WEFT_F16), WEFT_F32), 2048);
    assert_values(weft_astype(weft_astype(VECTOR(WEFT_F32, 2.7), WEFT_I32), WEFT_F32), 2);
}

typedef struct reader {
    pthread_t thread;
    pthread_barrier_t *start;
    const weft_array *array;
    weft_status status;
    float values[2];
} reader;

static void *read_array(void *context) {
    reader *self = context;
    pthread_barrier_wait(self->start);
    self->status = weft_to_host(self->array, self->values, sizeof self->values);
    return NULL;
}

static void eight_threads_read_one_unevaluated_array(void **state) {
    (void)state;
    enum { THREADS = 8 };
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int round = 0; round < 20; round++) {
        weft_array *array = weft_mul(VECTOR(WEFT_F32, round, 2), weft_scalar(1.5));
        reader readers[THREADS];
        for (reader *r = readers; r < readers + THREADS; r++) {
            *r = (reader){.start = &start, .array = array};
            assert_int_equal(pthread_create(&r->thread, NULL, read_array, r), 0);
        }
        for (reader *r = readers; r < readers + THREADS; r++)
            pthread_join(r->thread, NULL);
        for (reader *r = readers; r < readers + THREADS; r++)
            assert_true(r->status == WEFT_OK && r->values[0] == round * 1.5 && r->values[1] == 3);
    }
    pthread_barrier_destroy(&start);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(formulas_that_look_alike_are_kept_apart),
        SCOPED_TEST(a_formula_may_have_more_inputs_than_a_kernel),
        SCOPED_TEST(a_loop_that_never_evaluates_needs_few_kernels),
        SCOPED_TEST(a_chain_of_a_million_additions_needs_few_kernels),
        SCOPED_TEST(casts_there_and_back_are_not_dropped),
        SCOPED_TEST(eight_threads_read_one_unevaluated_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
