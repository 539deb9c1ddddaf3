/* The ulp bounds that docs/accuracy.md promises, and how an error is measured. */
#include "cli/check/oracle/elementwise.h"

#include <math.h>

/* For f32 and f64, and for the complex types. A real bound is the larger of OpenCL's and that of glibc's vector
 * functions, 4. An operation that is not listed is exact. */
static const struct {
    double real, complex;
} bounds[WEFT_OP_END] = {
    [WEFT_OP_MUL] = {0, 4},    [WEFT_OP_DIV] = {0, 8},       [WEFT_OP_POW] = {16, 16},      [WEFT_OP_ABS] = {0, 4},
    [WEFT_OP_SIGN] = {0, 8},   [WEFT_OP_SQUARE] = {0, 4},    [WEFT_OP_RECIPROCAL] = {0, 8}, [WEFT_OP_SQRT] = {0, 8},
    [WEFT_OP_RSQRT] = {4, 0},  [WEFT_OP_CBRT] = {4, 0},      [WEFT_OP_HYPOT] = {4, 0},      [WEFT_OP_EXP] = {4, 16},
    [WEFT_OP_EXPM1] = {4, 16}, [WEFT_OP_LOG] = {4, 16},      [WEFT_OP_LOG1P] = {4, 16},     [WEFT_OP_LOG2] = {4, 16},
    [WEFT_OP_LOG10] = {4, 16}, [WEFT_OP_LOGADDEXP] = {4, 0}, [WEFT_OP_SIGMOID] = {8, 0},    [WEFT_OP_SIN] = {4, 16},
    [WEFT_OP_COS] = {4, 16},   [WEFT_OP_TAN] = {5, 16},      [WEFT_OP_ASIN] = {4, 16},      [WEFT_OP_ACOS] = {4, 16},
    [WEFT_OP_ATAN] = {5, 16},  [WEFT_OP_ATAN2] = {6, 0},     [WEFT_OP_SINH] = {4, 16},      [WEFT_OP_COSH] = {4, 16},
    [WEFT_OP_TANH] = {5, 16},  [WEFT_OP_ASINH] = {4, 16},    [WEFT_OP_ACOSH] = {4, 16},     [WEFT_OP_ATANH] = {5, 16},
    [WEFT_OP_ERF] = {16, 0},   [WEFT_OP_ERFC] = {16, 0},     [WEFT_OP_GAMMA] = {16, 0},     [WEFT_OP_LGAMMA] = {16, 0},
};

double ulp_bound(const signature *call) {
    if (!is_floating(call->computed))
        return 0;
    if (is_complex(call->computed))
        return bounds[call->op].complex;
    double bound = bounds[call->op].real;
    if (!call->exact_device && (call->op == WEFT_OP_DIV || call->op == WEFT_OP_RECIPROCAL || call->op == WEFT_OP_SQRT))
        bound = 4;
    /* The error of the f32 result all but vanishes when it is rounded to 16 bits. */
    return weft_dtype_size(call->computed) == 2 ? fmin(bound, 1) : bound;
}

static long double part_error(weft_dtype dtype, long double want, long double got, long double spacing) {
    if (isnan(want) || isnan(got))
        return isnan(want) && isnan(got) ? 0 : INFINITY;
    if (isinf(got) && got == real_round(dtype, want))
        return 0;
    /* A result near the largest value may overflow, by as little as one more step would. */
    if (isinf(got))
        got = copysignl(scalbnl(1, format_of(dtype)->max_exponent + 1), got);
    return fabsl(got - want) / spacing;
}

double ulp_error(const signature *call, const number *x, number got) {
    weft_dtype dtype = call->result;
    answer want = oracle_apply(call, x);
    if (want.latitude == LATITUDE_ANY || number_identical(got, number_convert(want.value, dtype, dtype)) ||
        (want.latitude == LATITUDE_EITHER && number_identical(got, number_convert(want.other, dtype, dtype))))
        return 0;
    if (ulp_bound(call) == 0)
        return INFINITY;
    if (want.latitude == LATITUDE_SIGNS) {
        got.re = copysignl(got.re, want.value.re);
        got.im = copysignl(got.im, want.value.im);
    }
    if (!is_complex(dtype) && want.value.re == 0 && got.re == 0)
        return INFINITY; /* the zero of the other sign */
    /* Both parts of a complex value count in ulps of the larger. */
    long double magnitude = fmaxl(finite_magnitude(want.value.re), finite_magnitude(want.value.im));
    long double spacing = real_spacing(dtype, fmaxl(magnitude, want.scale));
    return (double)fmaxl(part_error(dtype, want.value.re, got.re, spacing),
                         part_error(dtype, want.value.im, got.im, spacing));
}
