/* Sweeps, ensembles, small grids and stacked fields give the bits of one step at a time, for any number of threads. */
#include "tests/support/operands.h"

#include <string.h>

enum { FIELDS = 3, MOST_RANK = 3 };

#define PART(array, ...) weft_slice(array, WEFT_INDEX(__VA_ARGS__))
#define ASSIGN(array, value, ...) assert_ok(weft_assign(array, WEFT_INDEX(__VA_ARGS__), value))
#define INNER WEFT_RANGE(1, -1)
#define BEFORE WEFT_RANGE(0, -2)
#define AFTER WEFT_RANGE(2, WEFT_OPEN)

typedef void step_function(weft_array **fields, int step);

typedef struct loop {
    step_function *advance;
    int steps, rank;
    int64_t shape[MOST_RANK];
} loop;

/* The factor differs from step to step. */
static weft_array *damped(const weft_array *array, int step) {
    return weft_mul(array, weft_scalar(0.2 + 0.001 * step));
}

/* The elimination of a tridiagonal solver, which takes two steps for each round. */
static void eliminate(weft_array **fields, weft_subscript now, weft_subscript next, int step) {
    weft_array *weight =
        weft_div(weft_slice(fields[2], next), weft_add(weft_abs(weft_slice(fields[0], now)), weft_scalar(1)));
    for (int i = 0; i < 2; i++)
        assert_ok(weft_assign(
            fields[i], next,
            weft_sub(weft_slice(fields[i], next), damped(weft_mul(weight, weft_slice(fields[i], now)), step))));
}

static void sweep_first_axis(weft_array **fields, int step) {
    eliminate(fields, WEFT_INDEX(WEFT_AT(step)), WEFT_INDEX(WEFT_AT(step + 1)), step);
}

static void sweep_last_axis_backwards(weft_array **fields, int step) {
    eliminate(fields, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_AT(-1 - step)), WEFT_INDEX(WEFT_ELLIPSIS, WEFT_AT(-2 - step)),
              step);
}

/* Steps of another kind come before and after the rounds. */
static void sweep_between_other_steps(weft_array **fields, int step) {
    sweep_first_axis(fields, step);
    if (step % 11 == 0)
        ASSIGN(fields[0], weft_flip(PART(fields[1], WEFT_AT(step + 1)), WEFT_DIMS(0)), WEFT_AT(step + 1));
}

/* No chain holds a sine, so this is interpreted. The seam of the roll lies within a block. */
static void sweep_with_a_rolled_source(weft_array **fields, int step) {
    weft_array *source = weft_roll(PART(fields[1], WEFT_AT(step)), WEFT_DIMS(20001), WEFT_DIMS(0));
    ASSIGN(fields[0], weft_add(weft_sin(PART(fields[0], WEFT_AT(step))), damped(source, step)), WEFT_AT(step + 1));
}

/* Each element needs its neighbours in the row before, so blocks cannot go their own way. */
static void sweep_with_neighbours(weft_array **fields, int step) {
    weft_array *u = fields[0];
    ASSIGN(u, weft_add(PART(u, WEFT_AT(step), BEFORE), damped(PART(u, WEFT_AT(step), AFTER), step)), WEFT_AT(step + 1),
           INNER);
}

/* Each member of the ensemble is a row, whose two elements change each other in turn. */
static void oscillate(weft_array **fields, int step) {
    weft_array *column = PART(fields[0], WEFT_ALL, WEFT_AT(step % 2));
    weft_array *force = weft_mul(PART(fields[2], WEFT_ALL, WEFT_AT(0)), weft_sub(weft_scalar(1), weft_square(column)));
    ASSIGN(fields[0], weft_sub(damped(force, step), damped(column, step)), WEFT_ALL, WEFT_AT(1 - step % 2));
}

static weft_array *around(const weft_array *u, int step) {
    return damped(weft_sub(weft_add(PART(u, BEFORE, INNER), PART(u, INNER, AFTER)),
                           weft_sub(PART(u, AFTER, INNER), PART(u, INNER, BEFORE))),
                  step);
}

static void smooth(weft_array **fields, int step) { ASSIGN(fields[0], around(fields[0], step), INNER, INNER); }

/* An edge that was copied from buffer to buffer must be copied again after it has changed. */
static void smooth_and_change_an_edge_now_and_then(weft_array **fields, int step) {
    weft_array *u = fields[0];
    smooth(fields, step);
    if (step % 3 == 0)
        ASSIGN(u, weft_add(PART(u, WEFT_AT(0)), damped(PART(u, WEFT_AT(1)), step)), WEFT_AT(0));
    if (step % 5 == 0)
        ASSIGN(u, weft_scalar(step), WEFT_AT(1), WEFT_AT(-1));
}

/* A row is copied to another array and back. In between, either of the two may change, and the way back may differ in
 * its length or its start. Both rows then go into a running total. */
static void copy_back_and_forth(weft_array **fields, int step) {
    weft_array *u = fields[0], *v = fields[1], *total = fields[2], *changed = fields[step % 5 % FIELDS];
    weft_index there = WEFT_RANGE(0, step % 7 == 2 ? -2 : -1), back = WEFT_RANGE(0, -1);
    ASSIGN(v, PART(u, WEFT_AT(0), there), WEFT_AT(1), there);
    ASSIGN(changed, damped(weft_add(PART(changed, WEFT_RANGE(0, 2)), PART(total, WEFT_AT(3))), step), WEFT_RANGE(0, 2));
    ASSIGN(u, PART(v, WEFT_AT(step % 4 == 3 ? 0 : 1), back), WEFT_AT(0), back);
    ASSIGN(total, weft_add(PART(total, WEFT_AT(3)), damped(weft_sub(PART(u, WEFT_AT(0)), PART(v, WEFT_AT(0))), step)),
           WEFT_AT(3));
    ASSIGN(u, damped(weft_add(PART(u, WEFT_AT(0)), PART(total, WEFT_AT(3))), step), WEFT_AT(0));
}

/* Three fields lie in one array, and each changes the next in place. One is read across periodic edges. */
static void change_stacked_fields(weft_array **fields, int step) {
    weft_array *all = fields[0];
    for (int i = 1; i < 3; i++)
        ASSIGN(all, weft_add(PART(all, WEFT_AT(i), INNER, INNER), around(PART(all, WEFT_AT(i - 1)), step)), WEFT_AT(i),
               INNER, INNER);
    weft_array *rolled = weft_roll(PART(all, WEFT_AT(2)), WEFT_DIMS(1, -2), WEFT_DIMS(0, 1));
    ASSIGN(all, weft_sub(damped(rolled, step), PART(all, WEFT_AT(0))), WEFT_AT(0));
}

/* A field is also read in the middle of the loop. */
static test_outcome run(const loop *work, weft_dtype dtype, bool is_stepwise) {
    weft_scope scope = weft_scope_begin();
    weft_array *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        fields[i] = test_stored(
            weft_random_uniform(&(weft_random){.seed = (uint64_t)i}, dtype, (weft_dims){work->rank, work->shape}));
    test_outcome result = {.launches = test_stats().launches};
    for (int step = 0; step < work->steps; step++) {
        weft_scope inner = weft_scope_begin();
        work->advance(fields, step);
        weft_scope_end(inner);
        if (is_stepwise || step == work->steps / 2 || step == work->steps - 1)
            assert_ok(weft_eval_many((const weft_array *const *)fields, FIELDS));
        if (step == work->steps / 2)
            test_record(&result, fields[0]);
    }
    result.launches = test_stats().launches - result.launches;
    for (int i = 0; i < FIELDS; i++)
        test_record(&result, fields[i]);
    weft_scope_end(scope);
    return result;
}

/* A sequence counts as one launch, so few launches show that the plugin has taken the loop. A loop whose steps change
 * single elements is the host's instead. */
static void assert_same_bits(loop work) {
    bool is_of_elements = work.shape[1] == 1 || work.shape[0] * work.shape[1] == 9;
    static const char *const threads[] = {"1", "2", "7"};
    for (int wide = 0; wide < 2; wide++) {
        weft_dtype dtype = wide ? WEFT_F64 : WEFT_F32;
        test_outcome wanted = run(&work, dtype, true);
        for (size_t i = 0; i < sizeof threads / sizeof *threads; i++) {
            test_use_queue("cpu", "threads", threads[i]);
            test_outcome got = run(&work, dtype, false);
            bool is_same = got.bytes == wanted.bytes && memcmp(got.data, wanted.data, got.bytes) == 0;
            if (!is_same || (!is_of_elements && 2 * got.launches > wanted.launches))
                fail_msg("%s, first extent %d, %s threads: %s bits in %d launches, and %d one step at a time",
                         weft_dtype_name(dtype), (int)work.shape[0], threads[i], is_same ? "the same" : "other",
                         (int)got.launches, (int)wanted.launches);
            test_free(got.data);
        }
        test_free(wanted.data);
    }
}

static void sweeps_down_the_rows_keep_their_bits(void **state) {
    (void)state;
    static const int64_t widths[] = {1, 5, 300, 9001, 40003};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        assert_same_bits((loop){sweep_first_axis, 23, 2, {24, widths[i]}});
    assert_same_bits((loop){sweep_between_other_steps, 23, 2, {24, 9001}});
}

static void sweeps_along_the_rows_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits((loop){sweep_last_axis_backwards, 37, 2, {3, 38}});
    assert_same_bits((loop){sweep_last_axis_backwards, 37, 2, {3001, 39}});
    assert_same_bits((loop){sweep_last_axis_backwards, 21, 3, {61, 67, 23}});
}

static void an_interpreted_sweep_keeps_its_bits(void **state) {
    (void)state;
    assert_same_bits((loop){sweep_with_a_rolled_source, 21, 2, {22, 30011}});
}

static void a_sweep_that_reads_its_neighbours_keeps_its_bits(void **state) {
    (void)state;
    assert_same_bits((loop){sweep_with_neighbours, 21, 2, {22, 30011}});
}

static void an_ensemble_keeps_its_bits(void **state) {
    (void)state;
    assert_same_bits((loop){oscillate, 51, 2, {20011, 2}});
}

static void small_grids_keep_their_bits(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{3, 3}, {9, 14}, {71, 67}, {129, 131}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        assert_same_bits((loop){smooth, 43, 2, {shapes[i][0], shapes[i][1]}});
        assert_same_bits((loop){smooth_and_change_an_edge_now_and_then, 43, 2, {shapes[i][0], shapes[i][1]}});
    }
}

static void a_copy_that_changes_something_is_made(void **state) {
    (void)state;
    assert_same_bits((loop){copy_back_and_forth, 141, 2, {9, 50}});
}

static void fields_stacked_in_one_array_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits((loop){change_stacked_fields, 13, 3, {3, 1501, 121}});
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(sweeps_down_the_rows_keep_their_bits),
        SCOPED_TEST(sweeps_along_the_rows_keep_their_bits),
        SCOPED_TEST(an_interpreted_sweep_keeps_its_bits),
        SCOPED_TEST(a_sweep_that_reads_its_neighbours_keeps_its_bits),
        SCOPED_TEST(an_ensemble_keeps_its_bits),
        SCOPED_TEST(small_grids_keep_their_bits),
        SCOPED_TEST(a_copy_that_changes_something_is_made),
        SCOPED_TEST(fields_stacked_in_one_array_keep_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
