/* Programs that reach the planning of updates, lazy calls, sequences and early evaluation. */
#include "tests/faults/programs.h"

#define PART(array, ...) weft_slice(array, WEFT_INDEX(__VA_ARGS__))
#define INNER WEFT_RANGE(1, -1)

typedef weft_status loop_step(weft_array *state, int64_t step);

/* Only the state is held from step to step, so it can change in place. */
static weft_array *repeat(loop_step *advance, int steps, weft_array *state) {
    weft_status status = state ? WEFT_OK : weft_last_status();
    for (int step = 0; status == WEFT_OK && step < steps; step++) {
        weft_scope scope = weft_scope_begin();
        status = advance(state, step);
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? state : NULL;
}

/* A stored array that nothing else holds. */
static weft_array *field(int64_t rows, int64_t columns) {
    weft_array *state = weft_zeros(WEFT_F64, WEFT_DIMS(rows, columns));
    if (!state)
        return NULL;
    weft_scope scope = weft_scope_begin();
    weft_array *ramp = weft_reshape(weft_arange(0, rows * columns, 1, WEFT_F64), WEFT_DIMS(rows, columns));
    weft_status status = weft_set(state, weft_square(ramp));
    weft_scope_end(scope);
    return status == WEFT_OK && weft_eval(state) == WEFT_OK ? state : NULL;
}

/* It adds to what is there, so a step that ran twice would show. */
static weft_status add_next_row(weft_array *state, int64_t step) {
    weft_index row = WEFT_AT(step % 4);
    return weft_assign(state, WEFT_INDEX(row), weft_add(PART(state, row), PART(state, WEFT_AT((step + 1) % 4))));
}

weft_array *through_updates_in_place(operands *given) { return (void)given, repeat(add_next_row, 4, field(4, 8)); }
weft_array *through_a_window_cut(operands *given) { return (void)given, repeat(add_next_row, 70, field(4, 8)); }

static weft_status smooth(weft_array *state, int64_t step) {
    (void)step;
    weft_array *sum = weft_add(PART(state, WEFT_RANGE(0, -2), INNER), PART(state, WEFT_RANGE(2, WEFT_OPEN), INNER));
    return weft_assign(state, WEFT_INDEX(INNER, INNER), sum);
}

static weft_status smooth_and_copy_an_edge(weft_array *state, int64_t step) {
    weft_status status = smooth(state, step);
    return status == WEFT_OK ? weft_assign(state, WEFT_INDEX(WEFT_AT(0)), PART(state, WEFT_AT(1))) : status;
}

weft_array *through_split_updates(operands *given) {
    return (void)given, repeat(smooth_and_copy_an_edge, 2, field(70, 70));
}

weft_array *through_a_sequence(operands *given) { return (void)given, repeat(smooth, 4, field(600, 70)); }

/* The row is still lazy when the array that it comes from is overwritten. */
weft_array *through_an_earlier_reader(operands *given) {
    (void)given;
    weft_array *state = field(4, 8), *row = PART(state, WEFT_AT(0));
    if (!row || weft_eval(repeat(add_next_row, 1, state)) != WEFT_OK)
        return NULL;
    return weft_sub(state, row);
}

static weft_status sort_a_row(weft_array *state, int64_t step) {
    return weft_assign(state, WEFT_INDEX(WEFT_AT(step)), weft_sort(PART(state, WEFT_AT(step + 1)), 0, true));
}

weft_array *through_calls_in_a_loop(operands *given) { return (void)given, repeat(sort_a_row, 2, field(4, 8)); }

/* Of the results of one call, the first is dropped, the second is read, and the third is needed only afterwards. */
weft_array *through_a_call_with_several_results(operands *given) {
    weft_array *left, *values, *right;
    if (weft_svd(given->m, false, &left, &values, &right) != WEFT_OK)
        return NULL;
    weft_release(left);
    return weft_eval(values) == WEFT_OK ? weft_mul(values, right) : NULL;
}

/* Each term keeps an array of two megabytes alive until it is added. */
static weft_status add_a_large_sum(weft_array *total, int64_t step) {
    static const double zeros[1 << 18];
    weft_array *large = weft_from_host(zeros, WEFT_F64, WEFT_DIMS(sizeof zeros / sizeof *zeros));
    weft_array *term = weft_max(weft_add(large, weft_scalar(step)), WEFT_ALL_AXES, false);
    return weft_set(total, weft_add(total, term));
}

weft_array *through_the_memory_budget(operands *given) { return repeat(add_a_large_sum, 7, weft_copy(given->v)); }
