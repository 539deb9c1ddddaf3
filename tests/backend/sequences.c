/* A loop gives the bits of one step at a time, however the plugin overlaps its steps. */
#include "tests/support/operands.h"

#include <string.h>

enum { FIELDS = 2, MOST_RANK = 3, STEPS = 14, PROBE_STEP = 8 };

#define PART(array, ...) weft_slice(array, WEFT_INDEX(__VA_ARGS__))

typedef struct loop loop;
struct loop {
    void (*advance)(const loop *work, weft_array *const *fields, int step);
    int rank, radius;
    bool is_probed; /* a row is read in the middle of the loop, and a slice is kept from there to its end */
    int apart_rank; /* up to this rank, a step reverses the axis that is cut into bands, so steps need not overlap */
};

typedef struct window {
    weft_index items[MOST_RANK];
} window;

/* All but `margin` elements at each end of each axis, moved by `shift` along `axis`. */
static window interior(const weft_array *field, int margin, int axis, int shift) {
    window part = {0};
    for (int own = 0; own < weft_rank(field); own++) {
        int moved = own == axis ? shift : 0;
        part.items[own] = WEFT_RANGE(margin + moved, weft_extent(field, own) - margin + moved);
    }
    return part;
}

static weft_array *part_of(const weft_array *field, window part) {
    return weft_slice(field, (weft_subscript){weft_rank(field), part.items});
}

static void assign(weft_array *field, window part, const weft_array *value) {
    assert_ok(weft_assign(field, (weft_subscript){weft_rank(field), part.items}, value));
}

static weft_array *scaled(const weft_array *array, double factor) { return weft_mul(array, weft_scalar(factor)); }

/* The weight differs from step to step, and the two sides differ so that a mirrored read shows. */
static weft_array *neighbours(const loop *work, const weft_array *field, int step) {
    weft_array *sum = weft_scalar(0);
    for (int axis = 0; axis < work->rank; axis++)
        sum = weft_sub(weft_add(sum, part_of(field, interior(field, work->radius, axis, work->radius))),
                       part_of(field, interior(field, work->radius, axis, -work->radius)));
    return scaled(sum, 0.3 + 0.01 * step);
}

static void smooth(const loop *work, weft_array *const *fields, int step) {
    assign(fields[0], interior(fields[0], work->radius, 0, 0), neighbours(work, fields[0], step));
}

static void smooth_and_copy_edges(const loop *work, weft_array *const *fields, int step) {
    weft_array *u = fields[0];
    smooth(work, fields, step);
    assert_ok(weft_assign(u, WEFT_INDEX(WEFT_AT(0)), PART(u, WEFT_AT(1))));
    assert_ok(weft_assign(u, WEFT_INDEX(WEFT_ELLIPSIS, WEFT_AT(-1)), PART(u, WEFT_ELLIPSIS, WEFT_AT(-2))));
}

static void leapfrog(const loop *work, weft_array *const *fields, int step) {
    window inner = interior(fields[0], work->radius, 0, 0);
    for (int i = 0; i < FIELDS; i++)
        assign(fields[i], inner, weft_add(part_of(fields[i], inner), neighbours(work, fields[1 - i], step)));
}

static void advect(const loop *work, weft_array *const *fields, int step) {
    weft_array *sum = fields[0];
    for (int axis = 0; axis < work->rank; axis++)
        sum = weft_add(sum, weft_sub(weft_roll(fields[0], WEFT_DIMS(work->radius), WEFT_DIMS(axis)),
                                     weft_roll(fields[0], WEFT_DIMS(-1), WEFT_DIMS(axis))));
    assert_ok(weft_set(fields[0], scaled(sum, 0.3 + 0.01 * step)));
}

static void smooth_and_mirror(const loop *work, weft_array *const *fields, int step) {
    assign(fields[0], interior(fields[0], work->radius, 0, 0),
           weft_flip(neighbours(work, fields[0], step), WEFT_DIMS(-1)));
}

static void smooth_backwards(const loop *work, weft_array *const *fields, int step) {
    window backwards = interior(fields[0], work->radius, 0, 0);
    backwards.items[0] = WEFT_STEP(-1 - work->radius, work->radius - 1, -1);
    assign(fields[0], backwards, neighbours(work, weft_flip(fields[0], WEFT_DIMS(0)), step));
}

/* Odd slabs are changed in place by the even ones beside them, and then the reverse. The first extent is odd. */
static void alternate(const loop *work, weft_array *const *fields, int step) {
    (void)work;
    for (int first = 1; first <= 2; first++) {
        weft_array *u = fields[0];
        weft_index own = WEFT_STEP(first, -1, 2);
        weft_array *slope = weft_sub(PART(u, WEFT_STEP(first + 1, WEFT_OPEN, 2)), PART(u, WEFT_STEP(first - 1, -2, 2)));
        assert_ok(weft_assign(u, WEFT_INDEX(own), weft_add(PART(u, own), scaled(slope, 0.3 + 0.01 * step))));
    }
}

/* The fields are larger than the caches of seven threads. */
static test_outcome run(const loop *work, weft_dtype dtype, bool is_stepwise) {
    int64_t shapes[MOST_RANK][MOST_RANK] = {{240007}, {2001, 121}, {701, 15, 23}}, *shape = shapes[work->rank - 1];
    shape[0] = dtype == WEFT_F32 ? 2 * shape[0] + 1 : shape[0];
    weft_scope scope = weft_scope_begin();
    weft_array *fields[FIELDS], *kept = NULL;
    for (int i = 0; i < FIELDS; i++)
        fields[i] = test_stored(
            weft_random_uniform(&(weft_random){.seed = (uint64_t)i}, dtype, (weft_dims){work->rank, shape}));
    test_outcome result = {.launches = test_stats().launches};
    for (int step = 0; step < STEPS; step++) {
        weft_scope inner = weft_scope_begin();
        work->advance(work, fields, step);
        if (work->is_probed && step == PROBE_STEP / 2)
            kept = weft_keep(PART(fields[0], WEFT_RANGE(90, 97)));
        if (work->is_probed && step == PROBE_STEP)
            test_record(&result, PART(fields[0], WEFT_AT(500)));
        weft_scope_end(inner);
        if (is_stepwise || step == STEPS - 1)
            assert_ok(weft_eval_many((const weft_array *const *)fields, FIELDS));
    }
    result.launches = test_stats().launches - result.launches;
    for (int i = 0; i < FIELDS; i++)
        test_record(&result, fields[i]);
    if (kept)
        test_record(&result, kept);
    weft_release(kept);
    weft_scope_end(scope);
    return result;
}

/* On the CPU, a sequence counts as one launch. */
static void assert_same_bits(loop work, weft_dtype dtype) {
    static const char *const threads[] = {"1", "2", "3", "7"};
    bool is_cpu = strcmp(weft_device_backend(weft_current_device()), "cpu") == 0;
    test_outcome wanted = run(&work, dtype, true);
    for (size_t i = 0; i < (is_cpu ? sizeof threads / sizeof *threads : 1); i++) {
        test_use_queue("cpu", "threads", threads[i]);
        test_outcome got = run(&work, dtype, false);
        bool is_same = got.bytes == wanted.bytes && memcmp(got.data, wanted.data, got.bytes) == 0;
        if (!is_same || (is_cpu && work.rank > work.apart_rank && 2 * got.launches > wanted.launches))
            fail_msg("%s, rank %d, radius %d, %s threads: %s bits in %d launches, and %d one step at a time",
                     weft_dtype_name(dtype), work.rank, work.radius, threads[i], is_same ? "the same" : "other",
                     (int)got.launches, (int)wanted.launches);
        test_free(got.data);
    }
    test_free(wanted.data);
}

/* Each rank meets both types, and one radius with each. */
static void assert_same_bits_in_each_rank(loop work) {
    skip_where_compiling_is_slow();
    bool has_f64 = weft_device_describe(weft_current_device())->features & WEFT_FEATURE_F64;
    for (work.rank = 1; work.rank <= MOST_RANK; work.rank++)
        for (int wide = 0; wide <= has_f64; wide++) {
            work.radius = 1 + (work.rank + wide) % 3;
            assert_same_bits(work, wide ? WEFT_F64 : WEFT_F32);
        }
}

static void stencils_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = smooth});
}

static void stencils_with_copied_edges_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = smooth_and_copy_edges});
}

static void fields_that_change_each_other_in_place_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = leapfrog});
}

static void periodic_fields_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = advect});
}

static void reversed_views_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = smooth_and_mirror, .apart_rank = 1});
    assert_same_bits_in_each_rank((loop){.advance = smooth_backwards, .apart_rank = MOST_RANK});
}

static void strided_views_keep_their_bits(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = alternate});
}

static void a_read_in_the_middle_of_a_loop_sees_its_own_step(void **state) {
    (void)state;
    assert_same_bits_in_each_rank((loop){.advance = smooth, .is_probed = true});
    assert_same_bits_in_each_rank((loop){.advance = leapfrog, .is_probed = true});
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(stencils_keep_their_bits),
        SCOPED_TEST(stencils_with_copied_edges_keep_their_bits),
        SCOPED_TEST(fields_that_change_each_other_in_place_keep_their_bits),
        SCOPED_TEST(periodic_fields_keep_their_bits),
        SCOPED_TEST(reversed_views_keep_their_bits),
        SCOPED_TEST(strided_views_keep_their_bits),
        SCOPED_TEST(a_read_in_the_middle_of_a_loop_sees_its_own_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
