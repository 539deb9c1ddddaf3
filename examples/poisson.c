/* Solves Poisson's equation, -laplacian(u) = 1 on the unit square with u = 0 around it, by conjugate gradients on a
 * sparse matrix. As the grid gets finer, the peak of u approaches 0.0736714. */
#include <math.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { LARGEST_SIDE = 4096 };

/* The five-point stencil on side x side inner points, as CSR. */
static weft_sparse *laplacian(int side) {
    int count = side * side, used = 0;
    int32_t *offsets = malloc(((size_t)count + 1) * sizeof *offsets),
            *columns = malloc(5 * (size_t)count * sizeof *columns);
    int8_t *values = malloc(5 * (size_t)count);
    weft_sparse *matrix = NULL;
    if (offsets && columns && values) {
        offsets[0] = 0;
        for (int row = 0; row < count; offsets[++row] = used) {
            const int steps[] = {-side, -1, 0, 1, side};
            const bool inside[] = {row >= side, row % side > 0, true, row % side < side - 1, row < count - side};
            for (int k = 0; k < 5; k++)
                if (inside[k]) {
                    columns[used] = row + steps[k];
                    values[used++] = steps[k] ? -1 : 4;
                }
        }
        /* Integers times a real scalar have the device's default real type. */
        matrix = weft_sparse_from_csr(weft_mul(weft_from_host(values, WEFT_I8, WEFT_DIMS(used)), weft_scalar(1.0)),
                                      weft_from_host(columns, WEFT_I32, WEFT_DIMS(used)),
                                      weft_from_host(offsets, WEFT_I32, WEFT_DIMS(count + 1)), WEFT_DIMS(count, count));
    }
    free(offsets);
    free(columns);
    free(values);
    return matrix;
}

static weft_array *dot(const weft_array *a, const weft_array *b) {
    return weft_sum(weft_mul(a, b), WEFT_ALL_AXES, false);
}

/* The solution, its residual, the direction of search, and the squared norm of the residual. */
enum { U, R, P, RR, PARTS };

static weft_status advance(const weft_sparse *matrix, weft_array **state) {
    weft_scope scope = weft_scope_begin();
    weft_array *q = weft_sparse_matmul(matrix, state[P]), *step = weft_div(state[RR], dot(state[P], q));
    weft_array *r = weft_sub(state[R], weft_mul(step, q)), *rr = dot(r, r);
    const weft_array *next[PARTS] = {weft_add(state[U], weft_mul(step, state[P])), r,
                                     weft_add(r, weft_mul(weft_div(rr, state[RR]), state[P])), rr};
    weft_status status = weft_eval_many(next, PARTS);
    for (int i = 0; status == WEFT_OK && i < PARTS; i++)
        status = weft_set(state[i], next[i]);
    weft_scope_end(scope);
    return status;
}

static weft_status solve(const weft_sparse *matrix, int side) {
    weft_array *b = weft_full(weft_scalar(1.0 / (side + 1) / (side + 1)), WEFT_AUTO, WEFT_DIMS(side * side));
    weft_array *state[PARTS] = {weft_zeros_like(b, WEFT_AUTO), weft_copy(b), weft_copy(b), NULL};
    double start = 0, now, peak;
    weft_status status = weft_eval_many((const weft_array *const *)state, RR);
    if (status == WEFT_OK)
        status = weft_item_real(state[RR] = dot(state[R], state[P]), &start);
    int rounds = 0;
    for (now = start; status == WEFT_OK && now > 1e-16 * start && rounds < 10 * side; rounds++)
        if ((status = advance(matrix, state)) == WEFT_OK)
            status = weft_item_real(state[RR], &now);
    if (status == WEFT_OK && (status = weft_item_real(weft_max(state[U], WEFT_ALL_AXES, false), &peak)) == WEFT_OK)
        printf("backend: %s\niterations: %d\nresidual: %.2e\npeak: %.7f\n", weft_device_backend(weft_device_of(b)),
               rounds, sqrt(now / start), peak);
    return status;
}

int main(int argc, char **argv) {
    char *end = "";
    long side = argc > 1 ? strtol(argv[1], &end, 10) : 255;
    if (argc > 2 || *end || side < 1 || side > LARGEST_SIDE) {
        fprintf(stderr, "usage: poisson [SIDE]\nSIDE is a whole number from 1 to %d; 255 by default.\n", LARGEST_SIDE);
        return EXIT_FAILURE;
    }
    weft_scope scope = weft_scope_begin();
    weft_sparse *matrix = laplacian((int)side);
    bool solved = matrix && solve(matrix, (int)side) == WEFT_OK;
    if (!solved)
        fprintf(stderr, "poisson: %s\n", weft_last_status() == WEFT_OK ? "out of host memory" : weft_last_error());
    weft_sparse_release(matrix);
    weft_scope_end(scope);
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
