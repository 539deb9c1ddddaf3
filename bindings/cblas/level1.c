/* Level 1. A count that is not positive is an empty vector, and no argument is ever refused. */
#include "bindings/cblas/routine.h"

#include <math.h>

#define X_ARGUMENTS int n, const void *x, int x_step
#define X vector(call, x, n, x_step)
#define Y vector(call, y, n, y_step)
/* The routines of one vector do nothing unless its increment is positive. */
#define FORWARD_X vector(call, x, x_step > 0 ? n : 0, x_step)

static weft_array *wide_dot(const routine *call, block x, block y) {
    weft_dtype wide = weft_default_dtype(weft_current_device(), WEFT_KIND_REAL);
    return weft_dot(weft_astype(load(call, x), wide), weft_astype(load(call, y), wide));
}

static size_t position_of_largest(const routine *call, block x) {
    int64_t position = 0;
    if (x.length > 0)
        store(&(routine){.name = call->name, .dtype = WEFT_I64}, vector(call, &position, 1, 1),
              weft_iamax(load(call, x)));
    return (size_t)position;
}

static void scale(const routine *call, number alpha, block x) {
    if (x.length > 0)
        store(call, x,
              weft_scal(cimag(alpha) == 0 ? real_factor(call, creal(alpha)) : factor(call, alpha), load(call, x)));
}

static void add_scaled(const routine *call, number alpha, block x, block y) {
    if (x.length == 0 || alpha == 0)
        return;
    weft_array *terms = load(call, x);
    /* With no increment, one element receives every term. */
    if (y.step == 0) {
        y.length = 1;
        terms = weft_sum(terms, WEFT_ALL_AXES, true);
    }
    store(call, y, weft_axpy(factor(call, alpha), terms, load(call, y)));
}

static block element(const routine *call, block of, int64_t place) {
    return vector(call, (const char *)of.first + place * of.step * (int64_t)weft_dtype_size(call->dtype), 1, 1);
}

/* A plane rotation, or the modified one if there are `parameters`. */
static void rotate(const routine *call, block x, block y, double c, double s, const void *parameters) {
    if (x.length > 1 && (x.step == 0 || y.step == 0)) {
        for (int64_t i = 0; i < x.length; i++)
            rotate(call, element(call, x, i), element(call, y, i), c, s, parameters);
    } else if (x.length > 0) {
        weft_scope scope = weft_scope_begin();
        weft_array *new_x, *new_y;
        if (parameters)
            weft_rotm(load(call, x), load(call, y), load(call, vector(call, parameters, 5, 1)), &new_x, &new_y);
        else
            weft_rot(load(call, x), load(call, y), real_factor(call, c), real_factor(call, s), &new_x, &new_y);
        store_both(call, x, new_x, y, new_y);
        weft_scope_end(scope);
    }
}

/* Writes r over `a`, and s. Returns c. */
static double make_rotation(const routine *call, void *a, const void *b, void *s) {
    weft_array *cosine, *sine, *r;
    weft_rotg(load(call, vector(call, a, 1, 1)), load(call, vector(call, b, 1, 1)), &cosine, &sine, &r);
    double c = read_real(call, cosine);
    store_both(call, vector(call, s, 1, 1), sine, vector(call, a, 1, 1), r);
    return c;
}

/* The one number from which a real rotation can be rebuilt. */
static double encode_rotation(bool a_is_larger, double c, double s) {
    return a_is_larger || s == 0 ? s : c != 0 ? 1 / c : 1;
}

/* Whether the flag of a modified rotation leaves parameter `i` to be stored. */
static bool is_stored(double flag, int i) { return i == 0 || flag == -1 || flag == (i == 1 || i == 4); }

/* clang-format off */
#define ANY_TYPE(t, real, norm, sum) \
    EXPORT(t##swap, t, (int n, void *x, int x_step, void *y, int y_step), move(call, Y, X, true)) \
    EXPORT(t##copy, t, (X_ARGUMENTS, void *y, int y_step), move(call, Y, X, false)) \
    EXPORT(t##scal, t, (int n, scalar_##t alpha, void *x, int x_step), scale(call, VALUE_##t(alpha), FORWARD_X)) \
    EXPORT(t##axpy, t, (int n, scalar_##t alpha, const void *x, int x_step, void *y, int y_step), \
           add_scaled(call, VALUE_##t(alpha), X, Y)) \
    EXPORT_GIVING(real, norm, t, (X_ARGUMENTS), n > 0 ? read_real(call, weft_nrm2(load(call, X))) : 0) \
    EXPORT_GIVING(real, sum, t, (X_ARGUMENTS), read_real(call, weft_asum(load(call, FORWARD_X)))) \
    EXPORT_GIVING(size_t, i##t##amax, t, (X_ARGUMENTS), position_of_largest(call, FORWARD_X))
ANY_TYPE(s, float, snrm2, sasum)
ANY_TYPE(d, double, dnrm2, dasum)
ANY_TYPE(c, float, scnrm2, scasum)
ANY_TYPE(z, double, dznrm2, dzasum)

#define REAL_TYPE(t, real) \
    EXPORT_GIVING(real, t##dot, t, (X_ARGUMENTS, const void *y, int y_step), \
                  read_real(call, weft_dot(load(call, X), load(call, Y)))) \
    EXPORT(t##rot, t, (int n, void *x, int x_step, void *y, int y_step, real c, real s), \
           rotate(call, X, Y, c, s, NULL)) \
    EXPORT(t##rotm, t, (int n, void *x, int x_step, void *y, int y_step, const real *parameters), \
           rotate(call, X, Y, 0, 0, parameters)) \
    EXPORT(t##rotg, t, (real *a, real *b, real *c, real *s), { \
        bool a_is_larger = fabs((double)*a) > fabs((double)*b); \
        *c = (real)make_rotation(call, a, b, s); \
        *b = (real)encode_rotation(a_is_larger, *c, *s); \
    }) \
    EXPORT(t##rotmg, t, (real *d1, real *d2, real *x1, real y1, real *parameters), { \
        double wide[8]; \
        wide[5] = *d1; wide[6] = *d2; wide[7] = *x1; \
        weft_rotmg(&wide[5], &wide[6], &wide[7], y1, wide); \
        *d1 = (real)wide[5]; *d2 = (real)wide[6]; *x1 = (real)wide[7]; \
        for (int i = 0; i < 5; i++) \
            if (is_stored(wide[0], i)) \
                parameters[i] = (real)wide[i]; \
    })
REAL_TYPE(s, float)
REAL_TYPE(d, double)

#define COMPLEX_TYPE(t, part, real) \
    EXPORT(t##dotu_sub, t, (X_ARGUMENTS, const void *y, int y_step, void *dot), \
           store(call, vector(call, dot, 1, 1), weft_dot(load(call, X), load(call, Y)))) \
    EXPORT(t##dotc_sub, t, (X_ARGUMENTS, const void *y, int y_step, void *dot), \
           store(call, vector(call, dot, 1, 1), weft_dotc(load(call, X), load(call, Y)))) \
    EXPORT(t##part##scal, t, (int n, real alpha, void *x, int x_step), scale(call, alpha, FORWARD_X)) \
    EXPORT(t##part##rot, t, (int n, void *x, int x_step, void *y, int y_step, real c, real s), \
           rotate(call, X, Y, c, s, NULL)) \
    EXPORT(t##rotg, t, (void *a, const void *b, real *c, void *s), *c = (real)make_rotation(call, a, b, s)) \
    EXPORT_GIVING(real, part##cabs1, t, (const real *z), fabs((double)z[0]) + fabs((double)z[1]))
COMPLEX_TYPE(c, s, float)
COMPLEX_TYPE(z, d, double)

EXPORT_GIVING(double, dsdot, s, (X_ARGUMENTS, const void *y, int y_step), read_real(call, wide_dot(call, X, Y)))
EXPORT_GIVING(float, sdsdot, s, (int n, float addend, const void *x, int x_step, const void *y, int y_step),
              addend + read_real(call, wide_dot(call, X, Y)))
/* clang-format on */
