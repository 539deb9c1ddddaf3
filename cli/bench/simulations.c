/* Workloads of many steps. Each has three parts: its inputs, one step, and the host loop that checks the last. */
#include "cli/bench/workload.h"

#include <math.h>
#include <stdlib.h>

enum { GRAY_SCOTT_STEPS = 50, NBODY_STEPS = 3, CG_STEPS = 30 };

/* One block with the inputs in double, one after another, and room for `spare` more of their size. */
static double *widen_inputs(bench_trial *trial, int spare) {
    int64_t count = weft_size(trial->inputs[0]);
    double *state = bench_allocate(trial, (size_t)((trial->input_count + spare) * count) * sizeof *state);
    for (int input = 0; state && input < trial->input_count; input++)
        for (int64_t i = 0; i < count; i++)
            state[input * count + i] = ((const float *)trial->host_inputs[input])[i];
    return state;
}

/* Compares each result with its part of `state`, within a `share` of that part's largest value. */
static void expect_state(bench_trial *trial, const double *state, double share) {
    int64_t count = weft_size(trial->inputs[0]);
    for (int result = 0; result < trial->input_count; result++, state += count) {
        double largest = 0;
        for (int64_t i = 0; i < count; i++)
            largest = fmax(largest, fabs(state[i]));
        for (int64_t i = 0; i < count; i++)
            bench_expect(trial, result, i, state[i], share * largest);
    }
}

static weft_array *times(double factor, const weft_array *a) { return weft_mul(weft_scalar(factor), a); }
static weft_array *rolled(const weft_array *a, int by, int axis) {
    return weft_roll(a, WEFT_DIMS(by), WEFT_DIMS(axis));
}

/* The sum of the four neighbours on a grid whose edges wrap. */
static weft_array *neighbours(const weft_array *a) {
    return weft_add(weft_add(weft_add(rolled(a, 1, 0), rolled(a, -1, 0)), rolled(a, 1, 1)), rolled(a, -1, 1));
}

static void host_neighbours(const double *a, int64_t side, double *sums) {
    for (int64_t row = 0; row < side; row++) {
        const double *above = a + (row + side - 1) % side * side, *below = a + (row + 1) % side * side;
        const double *here = a + row * side;
        for (int64_t x = 0; x < side; x++)
            *sums++ = above[x] + below[x] + here[x ? x - 1 : side - 1] + here[x + 1 < side ? x + 1 : 0];
    }
}

static void gray_scott_inputs(bench_trial *trial) {
    bench_add_uniform(trial, WEFT_DIMS(trial->size->grid, trial->size->grid), 0.25F, 0.75F, 0);
    bench_add_uniform(trial, WEFT_DIMS(trial->size->grid, trial->size->grid), 0.0625F, 0.1875F, 1);
}

static weft_array *diffused(const weft_array *a, double rate) {
    return weft_add(a, times(rate, weft_sub(neighbours(a), times(4, a))));
}

static void gray_scott(weft_array *const *in, weft_array **out) {
    const weft_array *a = in[0], *b = in[1], *reaction = weft_mul(weft_mul(a, b), b);
    out[0] = weft_add(weft_sub(diffused(a, 0.16), reaction), times(0.06, weft_sub(weft_scalar(1), a)));
    out[1] = weft_sub(weft_add(diffused(b, 0.08), reaction), times(0.122, b));
}

static void check_gray_scott(bench_trial *trial) {
    int64_t side = trial->size->grid, count = side * side;
    double *a = widen_inputs(trial, 2);
    if (!a)
        return;
    double *b = a + count, *around_a = b + count, *around_b = around_a + count;
    for (int step = 0; step < GRAY_SCOTT_STEPS; step++) {
        host_neighbours(a, side, around_a);
        host_neighbours(b, side, around_b);
        for (int64_t i = 0; i < count; i++) {
            double reaction = a[i] * b[i] * b[i];
            a[i] += 0.16 * (around_a[i] - 4 * a[i]) - reaction + 0.06 * (1 - a[i]);
            b[i] += 0.08 * (around_b[i] - 4 * b[i]) + reaction - 0.122 * b[i];
        }
    }
    expect_state(trial, a, 1e-4);
    free(a);
}

static void nbody_inputs(bench_trial *trial) {
    for (int i = 0; i < 2; i++)
        bench_add_uniform(trial, WEFT_DIMS(trial->size->bodies, 3), 0.5F, 1.5F, i);
}

static void nbody(weft_array *const *in, weft_array **out) {
    const weft_array *position = in[0], *velocity = in[1];
    weft_array *d = weft_sub(weft_expand_dims(position, WEFT_DIMS(0)), weft_expand_dims(position, WEFT_DIMS(1)));
    weft_array *r2 = weft_add(weft_sum(weft_mul(d, d), WEFT_DIMS(2), true), weft_scalar(0.01));
    weft_array *pull = weft_sum(weft_div(d, weft_mul(r2, weft_sqrt(r2))), WEFT_DIMS(1), false);
    out[1] = weft_add(velocity, times(1e-5, pull));
    out[0] = weft_add(position, times(0.01, out[1]));
}

static void check_nbody(bench_trial *trial) {
    int64_t count = 3 * trial->size->bodies;
    double *p = widen_inputs(trial, 0);
    if (!p)
        return;
    double *v = p + count;
    for (int step = 0; step < NBODY_STEPS; step++) {
        for (int64_t i = 0; i < count; i += 3)
            for (int64_t j = 0; j < i; j += 3) {
                double d[3] = {p[j] - p[i], p[j + 1] - p[i + 1], p[j + 2] - p[i + 2]};
                double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01, pull = 1e-5 / (r2 * sqrt(r2));
                for (int axis = 0; axis < 3; axis++) {
                    v[i + axis] += pull * d[axis];
                    v[j + axis] -= pull * d[axis];
                }
            }
        for (int64_t i = 0; i < count; i++)
            p[i] += 0.01 * v[i];
    }
    expect_state(trial, p, 1e-5);
    free(p);
}

/* The solution starts at zero, and the first direction is the residual. */
static void cg_inputs(bench_trial *trial) {
    bench_add_uniform(trial, WEFT_DIMS(trial->size->grid, trial->size->grid), 0, 0, 0);
    for (int i = 0; i < 2; i++)
        bench_add_uniform(trial, WEFT_DIMS(trial->size->grid, trial->size->grid), -0.5F, 0.5F, 1);
}

static weft_array *dot(const weft_array *a, const weft_array *b) {
    return weft_sum(weft_mul(a, b), WEFT_ALL_AXES, false);
}

static void cg(weft_array *const *in, weft_array **out) {
    const weft_array *x = in[0], *r = in[1], *p = in[2];
    weft_array *q = weft_sub(times(4.01, p), neighbours(p)), *rr = dot(r, r), *alpha = weft_div(rr, dot(p, q));
    out[0] = weft_add(x, weft_mul(alpha, p));
    out[1] = weft_sub(r, weft_mul(alpha, q));
    out[2] = weft_add(out[1], weft_mul(weft_div(dot(out[1], out[1]), rr), p));
}

static void check_cg(bench_trial *trial) {
    int64_t side = trial->size->grid, count = side * side;
    double *x = widen_inputs(trial, 1);
    if (!x)
        return;
    double *r = x + count, *p = r + count, *q = p + count;
    for (int step = 0; step < CG_STEPS; step++) {
        double rr = 0, pq = 0, next_rr = 0;
        host_neighbours(p, side, q);
        for (int64_t i = 0; i < count; i++) {
            q[i] = 4.01 * p[i] - q[i];
            rr += r[i] * r[i];
            pq += p[i] * q[i];
        }
        for (int64_t i = 0; i < count; i++) {
            x[i] += rr / pq * p[i];
            r[i] -= rr / pq * q[i];
            next_rr += r[i] * r[i];
        }
        for (int64_t i = 0; i < count; i++)
            p[i] = r[i] + next_rr / rr * p[i];
    }
    expect_state(trial, x, 1e-3);
    free(x);
}

const bench_workload bench_simulations[] = {
    {"gray_scott", "reaction-diffusion on a wrapping grid", GRAY_SCOTT_STEPS, 2, gray_scott_inputs, gray_scott,
     check_gray_scott},
    {"nbody", "gravity between all pairs of bodies", NBODY_STEPS, 2, nbody_inputs, nbody, check_nbody},
    {"cg", "conjugate gradients for a five-point operator", CG_STEPS, 3, cg_inputs, cg, check_cg},
    {0}};
