/* The complex scalar functions, against the C library's in long double. */
#include "kernels/value.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef long double real;
typedef long double complex number;

enum { SAMPLES = 10000 };
#define COUNT(list) (sizeof(list) / sizeof *(list))

typedef struct format {
    weft_dtype dtype;
    real epsilon, tiniest, largest;
} format;
static const format formats[] = {{WEFT_C64, FLT_EPSILON, FLT_TRUE_MIN, FLT_MAX},
                                 {WEFT_C128, DBL_EPSILON, DBL_TRUE_MIN, DBL_MAX}};

/* CMPLXL is missing from some compilers, and re + im * I spoils infinities. */
static number make(real re, real im) {
    number z;
    memcpy(&z, (real[]){re, im}, sizeof z);
    return z;
}

static real rounded(const format *type, real x) { return type->dtype == WEFT_C64 ? (real)(float)x : (real)(double)x; }

static number apply(const format *type, weft_op op, number a, number b) {
    if (type->dtype == WEFT_C64) {
        float complex x = (float complex)a, y = (float complex)b;
        weft_value result = weft_value_apply(
            op, WEFT_C64, (weft_value[]){weft_value_load(&x, sizeof x), weft_value_load(&y, sizeof y)});
        memcpy(&x, &result, sizeof x);
        return x;
    }
    double complex x = (double complex)a, y = (double complex)b;
    weft_value result =
        weft_value_apply(op, WEFT_C128, (weft_value[]){weft_value_load(&x, sizeof x), weft_value_load(&y, sizeof y)});
    memcpy(&x, &result, sizeof x);
    return x;
}

static real uniform(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (real)(state >> 11) * 0x1p-53L;
}

/* Of any size, of a modest size, next to 1, or where exp overflows. */
static real random_part(const format *type) {
    real choice = uniform(), low = log2l(type->tiniest), high = log2l(type->largest);
    real size = choice < 0.3   ? exp2l(low + (high - low) * uniform())
                : choice < 0.7 ? exp2l(12 * uniform() - 8)
                : choice < 0.9 ? 1 + (uniform() - 0.5) * exp2l(-60 * uniform())
                               : logl(type->largest) * 2.2 * uniform();
    return rounded(type, uniform() < 0.5 ? size : -size);
}

/* Some lie next to the unit circle around 0 or -1, where logarithms cancel. */
static number random_number(const format *type) {
    if (uniform() < 0.8)
        return make(random_part(type), random_part(type));
    number z = cexpl(make((uniform() - 0.5) * exp2l(-60 * uniform()), 7 * uniform()));
    return make(rounded(type, creall(z) - (uniform() < 0.5)), rounded(type, cimagl(z)));
}

/* In epsilons of `size`. */
static real error_of(const format *type, real got, real wanted, real size) {
    if (got == rounded(type, wanted) || (isnan(got) && isnan(wanted)))
        return 0;
    return fabsl(got - wanted) / fmaxl(size * type->epsilon, type->tiniest);
}

static void check(bool right, const format *type, weft_op op, number z, number got, number wanted) {
    if (!right)
        fail_msg("%s of %s (%La, %La) is (%.20Lg, %.20Lg), not (%.20Lg, %.20Lg)", weft_ops[op].name,
                 weft_dtypes[type->dtype].name, creall(z), cimagl(z), creall(got), cimagl(got), creall(wanted),
                 cimagl(wanted));
}

static number expm1_of(number z) {
    real x = creall(z), y = cimagl(z), chord = sinl(y / 2);
    number whole = cexpl(z);
    return make(fabsl(x) < 1 ? expm1l(x) * cosl(y) - 2 * chord * chord : creall(whole) - 1, cimagl(whole));
}

static number log1p_of(number z) {
    real x = creall(z), y = cimagl(z);
    if (!(cabsl(z) < 0.25))
        return clogl(make(1 + x, y));
    return make(y == 0 ? log1pl(x) : log1pl(x * (2 + x) + y * y) / 2, atan2l(y, 1 + x));
}

static number log2_of(number z) { return clogl(z) / logl(2); }
static number log10_of(number z) { return clogl(z) / logl(10); }
static number sign_of(number z) { return z / cabsl(z); }
static number reciprocal_of(number z) { return 1 / z; }

/* With `each_part`, even a part that is tiny beside the other is accurate. `tabulated` ones are in Annex G. */
static const struct function {
    number (*reference)(number);
    weft_op op;
    bool each_part, tabulated;
} functions[] = {
    {csqrtl, WEFT_OP_SQRT, true, true},
    {cexpl, WEFT_OP_EXP, true, true},
    {clogl, WEFT_OP_LOG, true, true},
    {log2_of, WEFT_OP_LOG2, true, true},
    {log10_of, WEFT_OP_LOG10, true, true},
    {csinl, WEFT_OP_SIN, true, true},
    {ccosl, WEFT_OP_COS, true, true},
    {ctanl, WEFT_OP_TAN, true, true},
    {csinhl, WEFT_OP_SINH, true, true},
    {ccoshl, WEFT_OP_COSH, true, true},
    {ctanhl, WEFT_OP_TANH, true, true},
    {casinl, WEFT_OP_ASIN, true, true},
    {cacosl, WEFT_OP_ACOS, true, true},
    {catanl, WEFT_OP_ATAN, true, true},
    {casinhl, WEFT_OP_ASINH, true, true},
    {cacoshl, WEFT_OP_ACOSH, true, true},
    {catanhl, WEFT_OP_ATANH, true, true},
    {expm1_of, WEFT_OP_EXPM1, false, true},
    {log1p_of, WEFT_OP_LOG1P, false, true},
    {sign_of, WEFT_OP_SIGN, true, false},
    {reciprocal_of, WEFT_OP_RECIPROCAL, false, false},
};

static bool is_close(const format *type, number got, number wanted, bool each_part, real epsilons) {
    real re = creall(wanted), im = cimagl(wanted), size = fminl(cabsl(wanted), type->largest);
    return error_of(type, creall(got), re, each_part ? fabsl(re) : size) <= epsilons &&
           error_of(type, cimagl(got), im, each_part ? fabsl(im) : size) <= epsilons;
}

static void functions_are_accurate_over_the_whole_range(void **state) {
    (void)state;
    for (const format *type = formats; type < formats + COUNT(formats); type++)
        for (const struct function *f = functions; f < functions + COUNT(functions); f++)
            for (int i = 0; i < SAMPLES; i++) {
                number z = random_number(type), got = apply(type, f->op, z, 0), wanted = f->reference(z);
                check(is_close(type, got, wanted, f->each_part, 5), type, f->op, z, got, wanted);
            }
}

/* The signs that Annex G leaves open, or on which the array API standard differs from it. */
static bool sign_is_open(weft_op op, number z) {
    bool periodic = op == WEFT_OP_EXP || op == WEFT_OP_EXPM1 || op == WEFT_OP_SINH || op == WEFT_OP_COSH;
    if (op == WEFT_OP_TANH || op == WEFT_OP_TAN)
        return !isfinite(creall(z)) || !isfinite(cimagl(z));
    return isnan(creall(z)) || isnan(cimagl(z)) || (periodic && isinf(cimagl(z))) ||
           ((op == WEFT_OP_SIN || op == WEFT_OP_COS) && isinf(creall(z))) || (op == WEFT_OP_EXPM1 && creall(z) == 0);
}

static bool same_signs(number a, number b) {
    return (isnan(creall(a)) || !signbit(creall(a)) == !signbit(creall(b))) &&
           (isnan(cimagl(a)) || !signbit(cimagl(a)) == !signbit(cimagl(b)));
}

static number unsigned_parts(number z) { return make(fabsl(creall(z)), fabsl(cimagl(z))); }

static void special_values_and_branch_cuts_follow_annex_g(void **state) {
    (void)state;
    for (const format *type = formats; type < formats + COUNT(formats); type++) {
        const real sizes[] = {0, type->tiniest, 0.5, 1, 2, 4, type->largest, INFINITY, NAN};
        const size_t parts = 2 * COUNT(sizes);
        for (const struct function *f = functions; f->tabulated; f++)
            for (size_t i = 0; i < parts * parts; i++) {
                size_t re = i / parts, im = i % parts;
                number z = make(copysignl(sizes[re / 2], re % 2 ? -1 : 1), copysignl(sizes[im / 2], im % 2 ? -1 : 1));
                number got = apply(type, f->op, z, 0), wanted = f->reference(z);
                check(is_close(type, unsigned_parts(got), unsigned_parts(wanted), f->each_part, 5) &&
                          (same_signs(got, wanted) || sign_is_open(f->op, z)),
                      type, f->op, z, got, wanted);
            }
    }
}

static bool overflows(const format *type, number z) {
    return fmaxl(fabsl(creall(z)), fabsl(cimagl(z))) > type->largest;
}

static void division_neither_overflows_nor_underflows_needlessly(void **state) {
    (void)state;
    for (const format *type = formats; type < formats + COUNT(formats); type++)
        for (int i = 0; i < 10 * SAMPLES; i++) {
            number a = random_number(type), b = random_number(type), got = apply(type, WEFT_OP_DIV, a, b);
            check(overflows(type, a / b) ? isinf(cabsl(got)) : is_close(type, got, a / b, false, 3), type, WEFT_OP_DIV,
                  a, got, a / b);
        }
}

static void powers_lose_no_more_than_their_logarithm_does(void **state) {
    (void)state;
    for (const format *type = formats; type < formats + COUNT(formats); type++)
        for (int i = 0; i < SAMPLES; i++) {
            real exponent = rounded(type, 16 * uniform() - 8);
            number a = random_number(type), b = make(i % 3 ? exponent : roundl(exponent), i % 3 == 1 ? 0.75 : 0);
            number got = apply(type, WEFT_OP_POW, a, b), wanted = cpowl(a, b);
            check(overflows(type, wanted)
                      ? isinf(cabsl(got))
                      : is_close(type, got, wanted, false, 4 + 2 * cabsl(b) * (1 + cabsl(clogl(a)))),
                  type, WEFT_OP_POW, a, got, wanted);
        }
}

static void some_results_are_exact(void **state) {
    (void)state;
    const struct {
        weft_op op;
        number a, b, wanted;
    } cases[] = {
        {WEFT_OP_POW, I, 2, -1},
        {WEFT_OP_POW, make(1, 2), 5, make(41, -38)},
        {WEFT_OP_POW, make(1, 1), -2, make(0, -0.5)},
        {WEFT_OP_POW, make(NAN, NAN), 0, 1},
        {WEFT_OP_POW, 0, make(2.5, 1), 0},
        {WEFT_OP_POW, 9, 0.5, 3},
        {WEFT_OP_DIV, make(6, 9), 3, make(2, 3)},
        {WEFT_OP_DIV, make(1, -1), 0, make(INFINITY, -INFINITY)},
        {WEFT_OP_DIV, make(1, 1), make(INFINITY, INFINITY), 0},
        {WEFT_OP_DIV, make(INFINITY, INFINITY), 2, make(INFINITY, INFINITY)},
        {WEFT_OP_DIV, 0, 0, make(NAN, NAN)},
        {WEFT_OP_SQRT, make(-7, -24), 0, make(3, -4)},
        {WEFT_OP_LOG2, 8, 0, 3},
        {WEFT_OP_LOG10, 1000, 0, 3},
        {WEFT_OP_SIGN, 0, 0, 0},
        {WEFT_OP_SIGN, make(INFINITY, NAN), 0, make(NAN, NAN)},
        {WEFT_OP_SIGN, make(3, -INFINITY), 0, make(0, -1)},
        {WEFT_OP_ROUND, make(2.5, -3.5), 0, make(2, -4)},
        {WEFT_OP_ABS, make(NAN, -INFINITY), 0, INFINITY},
    };
    for (const format *type = formats; type < formats + COUNT(formats); type++)
        for (size_t i = 0; i < COUNT(cases); i++) {
            number got = apply(type, cases[i].op, cases[i].a, cases[i].b);
            check(is_close(type, got, cases[i].wanted, true, 0), type, cases[i].op, cases[i].a, got, cases[i].wanted);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_accurate_over_the_whole_range),
        cmocka_unit_test(special_values_and_branch_cuts_follow_annex_g),
        cmocka_unit_test(division_neither_overflows_nor_underflows_needlessly),
        cmocka_unit_test(powers_lose_no_more_than_their_logarithm_does),
        cmocka_unit_test(some_results_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
