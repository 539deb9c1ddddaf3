/* The factorizations. Their results are not unique, so each is multiplied out on the host and compared with the matrix.
 * A case's shape is (count, rows, columns), or (count, order) for square matrices. */
#include "cli/check/oracle/matrices.h"
#include "cli/check/suite.h"

#include <math.h>

static tensor adjoint(tensor a) {
    tensor result = tensor_permute(&a, (int64_t[]){0, 2, 1});
    for (int64_t i = 0; i < result.size; i++)
        result.at[i].im = -result.at[i].im;
    return result;
}

/* Matrices of shape `of` with `values`, or ones if that is NULL, on their diagonals. */
static tensor diagonal(const tensor *values, weft_dtype dtype, shape of) {
    tensor result = tensor_zeros(dtype, of);
    EACH_ELEMENT(result) {
        if (i == j)
            *element(&result, m, i, j) = values ? values->at[m * values->shape.extents[1] + i] : number_of(1);
    }
    return result;
}

/* Whatever `array` holds, provided that it has this type and shape and no NaN. */
static tensor fetched(trial *run, weft_array *array, weft_dtype dtype, shape of) {
    checked_array *result = checked_new(run, array, tensor_zeros(dtype, of));
    result->tolerance = scratch(result->want.size, sizeof *result->tolerance);
    for (int64_t i = 0; i < result->want.size; i++)
        result->tolerance[i] = INFINITY;
    trial_adopt(result, array);
    return result->want;
}

static long double largest(const tensor *stack, int64_t matrix) {
    long double most = 0;
    for (int64_t i = 0; i < shape_stride(&stack->shape, 0); i++)
        most = fmaxl(most, hypotl(element(stack, matrix, 0, i)->re, element(stack, matrix, 0, i)->im));
    return most;
}

/* Within the backward error of a stable method, relative to the largest element of each matrix of `scale`. */
static void expect_same(trial *run, const char *what, tensor got, tensor want, tensor scale) {
    long double bound = 8 * real_spacing(got.dtype, 1) * (long double)(4 + got.shape.extents[1] + got.shape.extents[2]);
    tensor error = tensor_zeros(got.dtype, got.shape);
    for (int64_t i = 0; i < error.size; i++)
        error.at[i] = (number){got.at[i].re - want.at[i].re, got.at[i].im - want.at[i].im};
    for (int64_t m = 0; m < got.shape.extents[0]; m++)
        if (!(largest(&error, m) <= bound * largest(&scale, m)))
            trial_fail(run, "%s: matrix %d is off by %.3Lg, over the bound of %.3Lg", what, (int)m, largest(&error, m),
                       bound * largest(&scale, m));
}

static void expect_orthonormal(trial *run, const char *what, tensor columns) {
    tensor gram = matrix_product(adjoint(columns), columns), identity = diagonal(NULL, gram.dtype, gram.shape);
    expect_same(run, what, gram, identity, identity);
}

/* `direction` is 1 for ascending rows of `values`, or -1. */
static void expect_ordered(trial *run, const tensor *values, int direction) {
    for (int64_t i = 1; i < values->size; i++)
        if (i % values->shape.extents[1] && direction * (values->at[i].re - values->at[i - 1].re) < 0)
            trial_fail(run, "value %d of %s is out of order", (int)i, shape_format(&values->shape).text);
}

/* The values that come without vectors are those that come with them. */
static void expect_values(trial *run, const char *what, weft_array *alone, const tensor *values) {
    tensor got = fetched(run, alone, values->dtype, values->shape), want = *values;
    got.shape = want.shape = shape_insert(values->shape, 2, 1);
    expect_same(run, what, got, want, want);
}

static shape stack_of(const check_case *test) {
    return test->shape.rank == 3 ? test->shape : shape_insert(test->shape, 2, test->shape.extents[1]);
}

static const checked_array *matrices(trial *run, const check_case *test) {
    return operand_new(run, (recipe){test->dtype, SAMPLES_UNIT, 0, 0}, stack_of(test), test->forms[0]);
}

static tensor hermitian_from_lower(const tensor *a) {
    tensor result = adjoint(*a);
    EACH_ELEMENT(result) {
        if (i >= j)
            *element(&result, m, i, j) = i == j ? number_of(element(a, m, i, j)->re) : *element(a, m, i, j);
    }
    return result;
}

static int64_t least_of(const shape *of) { return of->extents[1] < of->extents[2] ? of->extents[1] : of->extents[2]; }

static void build_lu(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    shape of = a->want.shape;
    weft_array *rows, *lower, *upper;
    weft_lu(a->array, &rows, &lower, &upper);
    tensor order = fetched(run, rows, WEFT_I64, SHAPE(of.extents[0], of.extents[1]));
    tensor permuted = tensor_zeros(test->dtype, of);
    tensor u = fetched(run, upper, test->dtype, shape_with(of, 1, least_of(&of)));
    EACH_ELEMENT(permuted) {
        *element(&permuted, m, i, j) = *element(&a->want, m, (int64_t)order.at[m * of.extents[1] + i].re, j);
    }
    expect_same(run, "L U", matrix_product(fetched(run, lower, test->dtype, shape_with(of, 2, least_of(&of))), u),
                permuted, u);
}

static void build_solve(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    const checked_array *b = operand_new(run, (recipe){test->dtype, SAMPLES_UNIT, 1, 0},
                                         shape_with(a->want.shape, 2, test->which ? 19 : 1), test->forms[1]);
    tensor x = fetched(run, weft_solve(a->array, b->array), test->dtype, b->want.shape);
    expect_same(run, "A X", matrix_product(a->want, x), b->want, x);
}

static void build_cholesky(trial *run, const check_case *test) {
    tensor a = tensor_copy(&matrices(run, test)->want);
    EACH_ELEMENT(a) {
        if (i == j)
            *element(&a, m, i, j) = number_of((long double)(2 * a.shape.extents[1] + (m + i) % 3));
    }
    tensor lower = fetched(run, weft_cholesky(checked_upload(run, a)->array, false), test->dtype, a.shape);
    expect_same(run, "L L^H", matrix_product(lower, adjoint(lower)), hermitian_from_lower(&a), a);
}

static void build_qr(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    shape of = a->want.shape;
    int64_t inner = test->which ? of.extents[1] : least_of(&of);
    weft_array *q, *r;
    weft_qr(a->array, test->which, &q, &r);
    tensor columns = fetched(run, q, test->dtype, shape_with(of, 2, inner));
    expect_same(run, "Q R", matrix_product(columns, fetched(run, r, test->dtype, shape_with(of, 1, inner))), a->want,
                a->want);
    expect_orthonormal(run, "Q^H Q", columns);
}

static void build_eigh(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    weft_array *w, *v;
    weft_eigh(a->array, &w, &v);
    tensor values = fetched(run, w, format_of(test->dtype)->dtype, test->shape);
    tensor vectors = fetched(run, v, test->dtype, a->want.shape),
           scales = diagonal(&values, test->dtype, vectors.shape);
    expect_same(run, "A V", matrix_product(hermitian_from_lower(&a->want), vectors), matrix_product(vectors, scales),
                scales);
    expect_orthonormal(run, "V^H V", vectors);
    expect_ordered(run, &values, 1);
    expect_values(run, "eigvalsh", weft_eigvalsh(a->array), &values);
}

/* The sums of the first two powers of each matrix's values, which do not depend on their order. */
static tensor power_sums(const tensor *values) {
    tensor sums = tensor_zeros(values->dtype, SHAPE(values->shape.extents[0], 1, 2));
    for (int64_t i = 0; i < values->size; i++) {
        number *sum = element(&sums, i / values->shape.extents[1], 0, 0), x = values->at[i],
               square = number_times(x, x);
        sum[0] = (number){sum[0].re + x.re, sum[0].im + x.im};
        sum[1] = (number){sum[1].re + square.re, sum[1].im + square.im};
    }
    return sums;
}

static void build_eig(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    weft_dtype dtype = weft_promote_types(test->dtype, WEFT_C64);
    weft_array *w, *v;
    weft_eig(a->array, &w, &v);
    tensor values = fetched(run, w, dtype, test->shape),
           alone = fetched(run, weft_eigvals(a->array), dtype, test->shape);
    tensor vectors = fetched(run, v, dtype, a->want.shape), scales = diagonal(&values, dtype, vectors.shape);
    expect_same(run, "A V", matrix_product(a->want, vectors), matrix_product(vectors, scales), scales);
    tensor lengths = matrix_product(adjoint(vectors), vectors), ones = diagonal(NULL, dtype, vectors.shape);
    EACH_ELEMENT(lengths) {
        if (i != j)
            *element(&lengths, m, i, j) = number_of(0);
    }
    expect_same(run, "the squared lengths of V", lengths, ones, ones);
    expect_same(run, "eigvals", power_sums(&alone), power_sums(&values), power_sums(&values));
}

static void build_svd(trial *run, const check_case *test) {
    const checked_array *a = matrices(run, test);
    shape of = a->want.shape, middle = test->which ? of : SHAPE(of.extents[0], least_of(&of), least_of(&of));
    weft_array *u, *s, *vh;
    weft_svd(a->array, test->which, &u, &s, &vh);
    tensor values = fetched(run, s, format_of(test->dtype)->dtype, SHAPE(of.extents[0], least_of(&of)));
    tensor left = fetched(run, u, test->dtype, shape_with(of, 2, middle.extents[1]));
    tensor right = fetched(run, vh, test->dtype, shape_with(of, 1, middle.extents[2]));
    tensor scales = diagonal(&values, test->dtype, middle);
    expect_same(run, "U S V^H", matrix_product(matrix_product(left, scales), right), a->want, scales);
    expect_orthonormal(run, "U^H U", left);
    expect_orthonormal(run, "V^H V", adjoint(right));
    expect_ordered(run, &values, -1);
    expect_values(run, "svdvals", weft_svdvals(a->array), &values);
}

static const struct {
    const char *operation;
    void (*build)(trial *run, const check_case *test);
    bool square;
    const char *modes[2]; /* the names of the values of `which` */
} kinds[] = {{"lu", build_lu, false, {"plain"}},
             {"solve", build_solve, true, {"column", "columns"}},
             {"cholesky", build_cholesky, true, {"plain"}},
             {"qr", build_qr, false, {"reduced", "complete"}},
             {"eigh", build_eigh, true, {"plain"}},
             {"eig", build_eig, true, {"plain"}},
             {"svd", build_svd, false, {"reduced", "full"}}};

/* Libraries have other routines for stacks and for small matrices. */
static const shape stacks[] = {SHAPE_OF(5, 7, 4),   SHAPE_OF(2, 37, 45), SHAPE_OF(1, 21, 5), SHAPE_OF(67, 3, 3),
                               SHAPE_OF(9, 16, 16), SHAPE_OF(1, 1, 1),   SHAPE_OF(3, 2, 9),  SHAPE_OF(1, 150, 131),
                               SHAPE_OF(9, 33, 32), SHAPE_OF(523, 4, 4)};
enum { QUICK_STACKS = 4 };

static void add(suite *list, int kind, weft_dtype dtype, shape of, int turn) {
    /* Up to FORM_BROADCAST, the forms leave a matrix its full rank. */
    form first = list->options.full ? (form)(turn % FORM_BROADCAST) : FORM_STORED;
    for (int mode = 0; mode < 2 && kinds[kind].modes[mode]; mode++) {
        check_case test = {.family = "linalg",
                           .operation = kinds[kind].operation,
                           .dtype = dtype,
                           .shape = kinds[kind].square ? SHAPE(of.extents[0], of.extents[1]) : of,
                           .build = kinds[kind].build,
                           .which = mode,
                           .forms = {first, list->options.full ? (form)((turn + 3) % FORM_BROADCAST) : FORM_STORED},
                           .may_use_host = true};
        suite_add(list, test, "%s-%s", kinds[kind].modes[mode], form_name(first));
    }
}

void add_linalg_cases(suite *list) {
    bool full = list->options.full;
    for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        for (weft_dtype dtype = WEFT_F32; dtype <= WEFT_C128; dtype++)
            for (int i = 0; i < (full ? COUNT_OF(stacks) : QUICK_STACKS); i++)
                if (full || dtype == WEFT_F32 || (dtype == WEFT_C128 && i == 0))
                    add(list, kind, dtype, stacks[i], kind + (int)dtype + i);
}
