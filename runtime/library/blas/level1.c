/* Level 1 but for the rotations: lazy formulas, which fuse with what is around them. */
#include "runtime/library/blas/routine.h"
#include "runtime/library/core/operands.h"

static weft_array *dot(weft_input x, weft_input y, bool conjugate) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("vv", &x, &y);
    if (!dtype || !weft_check_fitting(weft_extent(x, -1) == weft_extent(y, -1), x, y))
        return NULL;
    return weft_astype(weft_sum_products(weft_conj_if(conjugate, x), y, -1), dtype);
}
WEFT_ROUTINE(dot, (weft_input x, weft_input y), dot(x, y, false))
WEFT_ROUTINE(dotc, (weft_input x, weft_input y), dot(x, y, true))

static weft_array *sum_along(weft_input x) { return weft_sum(x, WEFT_DIMS(-1), false); }

/* The real numbers that make up an array. */
typedef struct parts {
    int count;
    weft_input of[2];
} parts;

static parts parts_of(weft_input x) {
    return weft_is_complex(weft_dtype_of(x)) ? (parts){2, {weft_real(x), weft_imag(x)}} : (parts){1, {x}};
}

static weft_array *root_of_squares(parts x) {
    return weft_sqrt(
        sum_along(x.count == 1 ? weft_square(x.of[0]) : weft_add(weft_square(x.of[0]), weft_square(x.of[1]))));
}

/* One pass makes three sums: of the squares as they are, scaled up, and scaled down. The second counts if the norm is
 * below `low`. The third counts if the first overflows, and beside such a sum `high` is nothing; it only keeps the
 * terms from turning subnormal, which is slow. */
static weft_array *scaled_norm(parts x, bool wide) {
    weft_input low = weft_scalar_real(wide ? 0x1p-450 : 0x1p-40), up = weft_scalar_real(wide ? 0x1p600 : 0x1p87);
    weft_input high = weft_scalar_real(wide ? 0x1p33 : 0x1p25), down = weft_scalar_real(wide ? 0x1p-544 : 0x1p-88);
    parts small = x, large = x;
    for (int i = 0; i < x.count; i++) {
        small.of[i] = weft_mul(x.of[i], up);
        large.of[i] = weft_mul(weft_maximum(weft_abs(x.of[i]), high), down);
    }
    weft_input norm = root_of_squares(x);
    return weft_where(weft_less(norm, low), weft_div(root_of_squares(small), up),
                      weft_where(weft_isfinite(norm), norm, weft_div(root_of_squares(large), down)));
}

static weft_array *nrm2(weft_input x) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("v", &x);
    if (!dtype)
        return NULL;
    parts values = parts_of(x);
    /* The squares of f16 fit f32, and those of f32 fit f64, which only the host is sure to be quick in. */
    bool widen = !weft_needs_f64(dtype) && dtype != WEFT_F16 && weft_is_on_host(x) &&
                 weft_default_dtype(weft_device_of(x), WEFT_KIND_REAL) == WEFT_F64;
    for (int i = 0; widen && i < values.count; i++)
        values.of[i] = weft_astype(values.of[i], WEFT_F64);
    return weft_astype(widen || dtype == WEFT_F16 ? root_of_squares(values)
                                                  : scaled_norm(values, weft_needs_f64(dtype)),
                       weft_part_dtype(dtype));
}
WEFT_ROUTINE(nrm2, (weft_input x), nrm2(x))

static weft_array *magnitudes(weft_input x) {
    parts values = parts_of(x);
    return values.count == 1 ? weft_abs(x) : weft_add(weft_abs(values.of[0]), weft_abs(values.of[1]));
}

static weft_array *asum(weft_input x) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("v", &x);
    return dtype ? weft_astype(sum_along(magnitudes(x)), weft_part_dtype(dtype)) : NULL;
}
WEFT_ROUTINE(asum, (weft_input x), asum(x))
WEFT_ROUTINE(iamax, (weft_input x),
             WEFT_BLAS_OPERANDS("v", &x) ? weft_argmax(magnitudes(x), WEFT_DIMS(-1), false) : NULL)
WEFT_ROUTINE(iamin, (weft_input x),
             WEFT_BLAS_OPERANDS("v", &x) ? weft_argmin(magnitudes(x), WEFT_DIMS(-1), false) : NULL)

static weft_array *scal(weft_input alpha, weft_input x) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("sa", &alpha, &x);
    return dtype ? weft_astype(weft_times(alpha, x), dtype) : NULL;
}
WEFT_ROUTINE(scal, (weft_input alpha, weft_input x), scal(alpha, x))

static weft_array *axpy(weft_input alpha, weft_input x, weft_input y) {
    weft_dtype dtype = WEFT_BLAS_OPERANDS("saa", &alpha, &x, &y);
    return dtype ? weft_astype(weft_combine(alpha, x, weft_scalar_int(1), y), dtype) : NULL;
}
WEFT_ROUTINE(axpy, (weft_input alpha, weft_input x, weft_input y), axpy(alpha, x, y))

static weft_status swap(weft_array *x, weft_array *y) {
    if (!x || !y || !weft_check_fitting(weft_same_shape(weft_shape(x), weft_shape(y)), x, y))
        return weft_failed();
    if (weft_dtype_of(x) != weft_dtype_of(y))
        return weft_fail(WEFT_ERROR_TYPE, "the types %s and %s differ", weft_dtype_name(weft_dtype_of(x)),
                         weft_dtype_name(weft_dtype_of(y)));
    weft_input old[] = {x, y};
    if (!weft_promote_operands(old, 2))
        return weft_failed();
    weft_status status = weft_assign(x, WEFT_WHOLE, old[1]);
    return status == WEFT_OK ? weft_assign(y, WEFT_WHOLE, old[0]) : status;
}

weft_status weft_swap(weft_array *x, weft_array *y) {
    weft_operation operation = weft_begin("swap");
    return weft_end_status(operation, swap(x, y));
}
