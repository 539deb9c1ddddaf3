/* Givens rotations, plain and modified. */
#include "runtime/library/blas/routine.h"

#include "runtime/library/core/axes.h"
#include <math.h>

static void make_rotation(weft_input a, weft_input b, weft_dtype dtype, weft_array **results) {
    weft_input a_size = weft_abs(a), b_size = weft_abs(b), norm = weft_hypot(a_size, b_size), one = weft_scalar_int(1);
    weft_input c, s, r;
    if (weft_is_complex(dtype)) {
        weft_input phase = weft_where(a, weft_sign(a), one);
        c = weft_div(a_size, norm);
        s = weft_mul(phase,
                     weft_make_complex(weft_div(weft_real(b), norm), weft_negative(weft_div(weft_imag(b), norm))));
        r = weft_times(norm, phase);
    } else {
        r = weft_copysign(norm, weft_where(weft_greater(a_size, b_size), a, b));
        c = weft_div(a, r);
        s = weft_div(b, r);
    }
    results[0] = weft_astype(weft_where(b, c, one), weft_part_dtype(dtype));
    results[1] = weft_astype(weft_where(b, s, b), dtype);
    results[2] = weft_astype(weft_where(b, r, a), dtype);
}

weft_status weft_rotg(weft_input a, weft_input b, weft_array **c, weft_array **s, weft_array **r) {
    weft_operation operation = weft_begin("rotg");
    weft_array *results[3] = {NULL};
    weft_dtype dtype = WEFT_BLAS_OPERANDS("aa", &a, &b);
    if (dtype)
        make_rotation(a, b, dtype, results);
    return weft_end_each(operation, results, (weft_array * *[]){c, s, r}, 3);
}

/* `h` is a 2 by 2 matrix, by columns. */
static void transform(const weft_input *h, weft_input x, weft_input y, weft_dtype dtype, weft_array **results) {
    for (int row = 0; row < 2; row++)
        results[row] = weft_astype(weft_add(weft_times(h[row], x), weft_times(h[2 + row], y)), dtype);
}

weft_status weft_rot(weft_input x, weft_input y, weft_input c, weft_input s, weft_array **new_x, weft_array **new_y) {
    weft_operation operation = weft_begin("rot");
    weft_array *results[2] = {NULL};
    weft_dtype dtype = WEFT_BLAS_OPERANDS("aass", &x, &y, &c, &s);
    if (dtype) {
        weft_dtype working = weft_dtype_of(x);
        s = weft_convert(s, weft_device_of(x), weft_is_complex(weft_dtype_of(s)) ? working : weft_part_dtype(working));
        transform((weft_input[]){c, weft_negative(weft_conj_if(true, s)), s, c}, x, y, dtype, results);
    }
    return weft_end_each(operation, results, (weft_array * *[]){new_x, new_y}, 2);
}

/* The flag says which entries are stored: -1 all, 0 those off a diagonal of ones, 1 the diagonal, -2 none. */
static void apply_modified(weft_input x, weft_input y, weft_input parameters, weft_dtype dtype, weft_array **results) {
    weft_input flag = weft_narrow(parameters, weft_rank(parameters) - 1, 0, 1), h[4];
    for (int i = 0; i < 4; i++) {
        bool on_diagonal = i == 0 || i == 3;
        h[i] =
            weft_where((on_diagonal ? weft_equal : weft_greater)(flag, weft_scalar_int(0)),
                       weft_scalar_int(i == 1 ? -1 : 1), weft_narrow(parameters, weft_rank(parameters) - 1, 1 + i, 1));
    }
    transform(h, x, y, weft_dtype_of(x), results);
    weft_input identity = weft_equal(flag, weft_scalar_int(-2));
    for (int i = 0; i < 2; i++)
        results[i] = weft_astype(weft_where(identity, i ? y : x, results[i]), dtype);
}

weft_status weft_rotm(weft_input x, weft_input y, weft_input parameters, weft_array **new_x, weft_array **new_y) {
    weft_operation operation = weft_begin("rotm");
    weft_array *results[2] = {NULL};
    weft_dtype dtype = WEFT_BLAS_OPERANDS("vvv", &x, &y, &parameters);
    if (weft_is_complex(dtype))
        weft_fail(WEFT_ERROR_TYPE, "the operands are %s, and must be real", weft_dtype_name(dtype));
    else if (dtype && weft_extent(parameters, -1) != 5)
        weft_fail(WEFT_ERROR_SHAPE, "there are %" PRId64 " parameters, not 5", weft_extent(parameters, -1));
    else if (dtype)
        apply_modified(x, y, parameters, dtype, results);
    return weft_end_each(operation, results, (weft_array * *[]){new_x, new_y}, 2);
}

/* Divides a weight by a power of 4096^2 that brings it within that factor of 1, and returns the root of that power. */
static double rebalance(double *weight) {
    const double step = 4096, bound = step * step;
    double root = 1;
    while (*weight != 0 && isfinite(*weight) && (fabs(*weight) <= 1 / bound || fabs(*weight) >= bound)) {
        double factor = fabs(*weight) < 1 ? 1 / step : step;
        *weight /= factor * factor;
        root *= factor;
    }
    return root;
}

static void make_modified(double *d1, double *d2, double *x1, double y1, double *parameters) {
    double *flag = parameters, *h = parameters + 1;
    double p1 = *d1 * *x1, p2 = *d2 * y1, q1 = p1 * *x1, q2 = p2 * y1;
    h[0] = h[3] = 1;
    h[1] = h[2] = 0;
    if (*d1 >= 0 && p2 == 0) {
        *flag = -2;
        return;
    }
    bool keeps_order = fabs(q1) > fabs(q2);
    if (keeps_order) {
        h[1] = -y1 / *x1;
        h[2] = p2 / p1;
    } else {
        h[0] = p1 / p2;
        h[1] = -1;
        h[2] = 1;
        h[3] = *x1 / y1;
    }
    double determinant = h[0] * h[3] - h[1] * h[2];
    if (*d1 < 0 || (keeps_order ? !(determinant > 0) : q2 < 0)) {
        *flag = -1;
        h[0] = h[1] = h[2] = h[3] = *d1 = *d2 = *x1 = 0;
        return;
    }
    double weights[] = {(keeps_order ? *d1 : *d2) / determinant, (keeps_order ? *d2 : *d1) / determinant};
    double roots[] = {rebalance(&weights[0]), rebalance(&weights[1])};
    for (int i = 0; i < 4; i++)
        h[i] *= roots[i % 2];
    *flag = roots[0] != 1 || roots[1] != 1 ? -1 : keeps_order ? 0 : 1;
    *x1 = (keeps_order ? *x1 : y1) * determinant * roots[0];
    *d1 = weights[0];
    *d2 = weights[1];
}

weft_status weft_rotmg(double *d1, double *d2, double *x1, double y1, double *parameters) {
    weft_operation operation = weft_begin("rotmg");
    if (!weft_check_pointer(d1, 1, "d1") || !weft_check_pointer(d2, 1, "d2") || !weft_check_pointer(x1, 1, "x1") ||
        !weft_check_pointer(parameters, 1, "the parameters"))
        return weft_end_status(operation, WEFT_ERROR_ARGUMENT);
    make_modified(d1, d2, x1, y1, parameters);
    return weft_end_status(operation, WEFT_OK);
}
