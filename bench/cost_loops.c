#include "cost_loops.h"

enum { COLUMNS = 1000, VERSIONS = 150, BODIES = 48 };

const char *cost_loop_name(cost_loop loop) {
    return (const char *[]){"named_row", "swap", "scatter_add", "sums", "elements", "corners", "nbody"}[loop];
}

weft_array *cost_loop_input(cost_loop loop, int64_t size) {
    int64_t rows = loop == LOOP_NBODY ? BODIES : size, columns = loop == LOOP_NBODY ? 3 : COLUMNS;
    weft_scope scope = weft_scope_begin();
    weft_array *flat = weft_sin(weft_arange(0, rows * columns, 1, WEFT_F32));
    bool is_flat = loop == LOOP_SWAP || loop == LOOP_SCATTER_ADD;
    weft_array *kept = weft_keep(weft_contiguous(is_flat ? flat : weft_reshape(flat, WEFT_DIMS(rows, columns))));
    weft_scope_end(scope);
    weft_array *input = weft_eval(kept) == WEFT_OK ? weft_copy(kept) : NULL;
    weft_release(kept);
    return input;
}

static weft_array *at(const weft_array *array, int64_t position) {
    return weft_slice(array, WEFT_INDEX(WEFT_AT(position)));
}

static weft_array *scaled(const weft_array *array, double factor) { return weft_mul(array, weft_scalar(factor)); }
static weft_array *damped(const weft_array *array) { return weft_add(scaled(array, 0.9), weft_scalar(1)); }
static weft_array *total(const weft_array *array) { return weft_sum(array, WEFT_ALL_AXES, false); }

static weft_status change_a_part(cost_loop loop, weft_array *h, int64_t t) {
    int64_t n = weft_extent(h, 0), far = (t * 7919 + 13) % n;
    if (loop == LOOP_NAMED_ROW) {
        weft_array *row = at(h, t - 1);
        return weft_assign(h, WEFT_INDEX(WEFT_AT(t)), damped(row));
    }
    if (loop == LOOP_SWAP) {
        weft_array *first = at(h, t), *second = at(h, far);
        weft_status status = weft_assign(h, WEFT_INDEX(WEFT_AT(t)), second);
        return status == WEFT_OK ? weft_assign(h, WEFT_INDEX(WEFT_AT(far)), first) : status;
    }
    weft_array *indices = weft_from_host((int64_t[]){t, far, t, n - 1}, WEFT_I64, WEFT_DIMS(4));
    return weft_set(h, weft_scatter_add(h, indices, weft_scalar(1), 0));
}

static weft_status change_parts(cost_loop loop, weft_array *h, int64_t steps) {
    weft_status status = WEFT_OK;
    for (int64_t t = 0; t < steps && status == WEFT_OK; t++) {
        weft_scope scope = weft_scope_begin();
        status = change_a_part(loop, h, t);
        weft_scope_end(scope);
    }
    return status;
}

static weft_array *small_result(cost_loop loop, const weft_array *u) {
    return loop == LOOP_SUMS       ? total(weft_mul(u, u))
           : loop == LOOP_ELEMENTS ? weft_slice(u, WEFT_INDEX(WEFT_AT(5), WEFT_AT(5)))
                                   : weft_contiguous(weft_slice(u, WEFT_INDEX(WEFT_RANGE(0, 4), WEFT_RANGE(0, 4))));
}

static weft_status keep_small_results(cost_loop loop, weft_array *u) {
    weft_array *history[VERSIONS] = {0};
    weft_status status = WEFT_OK;
    for (int t = 0; t < VERSIONS && status == WEFT_OK; t++) {
        weft_scope scope = weft_scope_begin();
        status = weft_set(u, damped(u));
        status = status == WEFT_OK ? weft_eval(u) : status;
        history[t] = weft_keep(small_result(loop, u));
        weft_scope_end(scope);
    }
    for (int t = 0; t < VERSIONS; t++) {
        float values[16];
        status = status == WEFT_OK ? weft_to_host(history[t], values, sizeof values) : status;
        weft_release(history[t]);
    }
    return status;
}

/* For each pair of bodies, the difference in one coordinate. */
static weft_array *gaps_along(const weft_array *places, int axis) {
    weft_array *column = weft_slice(places, WEFT_INDEX(WEFT_ALL, WEFT_RANGE(axis, axis + 1)));
    return weft_sub(weft_matrix_transpose(column), column);
}

static weft_array *inverse_distances(const weft_array *places) {
    weft_array *squares = weft_scalar(0.01);
    for (int axis = 0; axis < 3; axis++)
        squares = weft_add(squares, weft_square(gaps_along(places, axis)));
    return weft_rsqrt(squares);
}

static weft_status move_bodies(weft_array *places, weft_array *speeds, weft_array *energies, int64_t t) {
    weft_array *inverse = inverse_distances(places), *cubes = weft_mul(inverse, weft_square(inverse));
    const weft_array *pulls[3];
    for (int axis = 0; axis < 3; axis++)
        pulls[axis] = weft_sum(weft_mul(gaps_along(places, axis), cubes), WEFT_DIMS(1), true);
    weft_status status = weft_set(speeds, weft_add(speeds, scaled(weft_concat(pulls, 3, 1), 1e-3)));
    status = status == WEFT_OK ? weft_set(places, weft_add(places, scaled(speeds, 1e-3))) : status;
    weft_array *energy = weft_sub(total(weft_square(speeds)), total(inverse_distances(places)));
    return status == WEFT_OK ? weft_assign(energies, WEFT_INDEX(WEFT_AT(t)), energy) : status;
}

static weft_status simulate_bodies(weft_array *places, int64_t steps) {
    weft_array *speeds = weft_zeros_like(places, WEFT_AUTO), *energies = weft_zeros(WEFT_F32, WEFT_DIMS(steps));
    weft_status status = WEFT_OK;
    for (int64_t t = 0; t < steps && status == WEFT_OK; t++) {
        weft_scope scope = weft_scope_begin();
        status = move_bodies(places, speeds, energies, t);
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? weft_eval_many((const weft_array *[]){places, speeds, energies}, 3) : status;
}

weft_status cost_loop_run(cost_loop loop, int64_t size, weft_array *array) {
    weft_scope scope = weft_scope_begin();
    weft_status status = !array              ? weft_last_status()
                         : loop < LOOP_SUMS  ? change_parts(loop, array, size)
                         : loop < LOOP_NBODY ? keep_small_results(loop, array)
                                             : simulate_bodies(array, size / 10);
    weft_scope_end(scope);
    status = status == WEFT_OK ? weft_eval(array) : status;
    return status == WEFT_OK ? weft_sync(weft_current_device()) : status;
}
