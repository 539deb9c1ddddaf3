/* Template: c64 and c128. Special values and branch cuts are those of the array API standard and of C99 Annex G. */

#define BY_TYPE_c64(for_f32, for_f64) for_f32##F
#define BY_TYPE_c128(for_f32, for_f64) for_f64
#define BY_TYPE PASTE(BY_TYPE_, T)
#define NUMBER(digits) BY_TYPE(digits, digits)
#define LN_2 NUMBER(0.693147180559945309417)
#define RIGHT_ANGLE NUMBER(1.57079632679489661923)
#define SMALLEST_NORMAL BY_TYPE(1.17549435e-38, 2.2250738585072014e-308)
/* Past these a sum of two parts may overflow, or a part lose digits as a subnormal. */
#define TOO_LARGE BY_TYPE(1e37, 1e307)
#define TOO_SMALL BY_TYPE(1e-30, 1e-290)
/* 2^54: it makes any subnormal normal, and 1 is lost beside it. */
#define LIFT NUMBER(18014398509481984.0)
#define ROOT_OF_LIFT NUMBER(134217728.0)
/* The largest whole number whose exponential is finite. */
#define EXP_LIMIT BY_TYPE(88.0, 709.0)

#define MAKE PART_FN(make_complex)
#define ABS MATH(fabs)
#define WITH_SIGN MATH(copysign)
#define IS_INF PART_FN(isinf)
#define IS_FINITE PART_FN(isfinite)

SCALAR T FN(from_i64)(i64 a) { return MAKE((PART)a, 0); }

SCALAR b8 FN(equal)(T a, T b) { return (a.re == b.re) & (a.im == b.im); }
SCALAR b8 FN(not_equal)(T a, T b) { return (a.re != b.re) | (a.im != b.im); }
SCALAR b8 FN(isnan)(T a) { return (a.re != a.re) | (a.im != a.im); }
SCALAR b8 FN(isinf)(T a) { return IS_INF(a.re) | IS_INF(a.im); }
SCALAR b8 FN(isfinite)(T a) { return IS_FINITE(a.re) & IS_FINITE(a.im); }

SCALAR PART FN(real)(T a) { return a.re; }
SCALAR PART FN(imag)(T a) { return a.im; }
SCALAR PART FN(abs)(T a) { return MATH(hypot)(a.re, a.im); }
SCALAR T FN(positive)(T a) { return a; }
SCALAR T FN(negative)(T a) { return MAKE(-a.re, -a.im); }
SCALAR T FN(conj)(T a) { return MAKE(a.re, -a.im); }
SCALAR T FN(round)(T a) { return MAKE(MATH(rint)(a.re), MATH(rint)(a.im)); }
SCALAR T FN(add)(T a, T b) { return MAKE(a.re + b.re, a.im + b.im); }
SCALAR T FN(sub)(T a, T b) { return MAKE(a.re - b.re, a.im - b.im); }
SCALAR T FN(mul)(T a, T b) { return MAKE(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
SCALAR T FN(square)(T a) { return FN(mul)(a, a); }

SCALAR T FN(scaled)(T a, PART factor) { return MAKE(a.re * factor, a.im * factor); }
SCALAR T FN(times_i)(T a) { return MAKE(-a.im, a.re); }
SCALAR T FN(over_i)(T a) { return MAKE(a.im, -a.re); }
SCALAR PART FN(larger_part)(T a) { return MATH(fmax)(ABS(a.re), ABS(a.im)); }

/* A power of 4 that brings `a` away from both ends of the range. */
SCALAR PART FN(safe_scale)(T a) {
    PART size = FN(larger_part)(a);
    return size > TOO_LARGE ? NUMBER(0.25) : size < TOO_SMALL ? LIFT : NUMBER(1.0);
}

/* Infinite parts become 1 and the others 0, with their signs. */
SCALAR T FN(direction)(T a) { return MAKE(WITH_SIGN((PART)IS_INF(a.re), a.re), WITH_SIGN((PART)IS_INF(a.im), a.im)); }

/* Smith's method, for |b.re| >= |b.im|. If the slope underflows, the products are taken in the other order. */
SCALAR T FN(quotient)(T a, T b) {
    PART slope = b.im / b.re;
    PART divisor = b.re + b.im * slope;
    T cross = FN(scaled)(a, slope);
    if (ABS(slope) < SMALLEST_NORMAL && b.im != 0 && ABS(b.re) >= 1)
        cross = MAKE(a.re / b.re * b.im, a.im / b.re * b.im);
    return MAKE((a.re + cross.im) / divisor, (a.im - cross.re) / divisor);
}

SCALAR T FN(div)(T a, T b) {
    PART a_scale = FN(safe_scale)(a), b_scale = FN(safe_scale)(b);
    T top = FN(scaled)(a, a_scale), bottom = FN(scaled)(b, b_scale);
    bool steep = ABS(b.im) > ABS(b.re);
    T result = FN(quotient)(steep ? FN(over_i)(top) : top, steep ? FN(over_i)(bottom) : bottom);
    if (result.re == result.re || result.im == result.im)
        return FN(scaled)(result, b_scale / a_scale);
    if (b.re == 0 && b.im == 0)
        return FN(scaled)(a, WITH_SIGN(PART_INFINITY, b.re));
    if (FN(isinf)(a) && FN(isfinite)(b))
        return FN(scaled)(FN(mul)(FN(direction)(a), FN(conj)(bottom)), PART_INFINITY);
    if (FN(isinf)(b) && FN(isfinite)(a))
        return FN(scaled)(FN(mul)(top, FN(conj)(FN(direction)(b))), 0);
    return result;
}

SCALAR T FN(reciprocal)(T a) { return FN(div)(MAKE(1, 0), a); }

SCALAR T FN(sign)(T a) {
    if (FN(isnan)(a))
        return MAKE(PART_NAN, PART_NAN);
    if (IS_INF(a.re) != IS_INF(a.im))
        return FN(direction)(a);
    T safe = FN(scaled)(a, FN(safe_scale)(a));
    PART size = FN(abs)(safe);
    return size == 0 ? MAKE(0, 0) : MAKE(safe.re / size, safe.im / size);
}

SCALAR T FN(sqrt)(T a) {
    if (IS_INF(a.im))
        return MAKE(PART_INFINITY, a.im);
    PART scale = FN(safe_scale)(a);
    T safe = FN(scaled)(a, scale);
    PART larger = MATH(sqrt)((ABS(safe.re) + FN(abs)(safe)) / 2);
    larger *= scale < 1 ? NUMBER(2.0) : scale > 1 ? 1 / ROOT_OF_LIFT : NUMBER(1.0);
    if (larger == 0)
        return MAKE(0, a.im);
    PART smaller = ABS(a.im) / (2 * larger);
    return a.re < 0 ? MAKE(smaller, WITH_SIGN(larger, a.im)) : MAKE(larger, WITH_SIGN(smaller, a.im));
}

SCALAR T FN(at_angle)(PART angle) { return MAKE(MATH(cos)(angle), MATH(sin)(angle)); }

/* a * weight * exp(power), which may be finite where exp(power) is not. */
SCALAR T FN(grown)(T a, PART weight, PART power) {
    for (int step = 0; step < 2 && power > EXP_LIMIT; step++) {
        a = FN(scaled)(a, weight * MATH(exp)(EXP_LIMIT));
        weight = 1;
        power -= EXP_LIMIT;
    }
    return FN(scaled)(a, weight * MATH(exp)(power));
}

SCALAR T FN(exp)(T a) {
    if (a.im == 0)
        return MAKE(MATH(exp)(a.re), a.im);
    if (IS_INF(a.re) && !IS_FINITE(a.im))
        return a.re < 0 ? MAKE(0, WITH_SIGN((PART)0, a.im)) : MAKE(a.re, PART_NAN);
    return FN(grown)(FN(at_angle)(a.im), 1, a.re);
}

SCALAR T FN(expm1)(T a) {
    /* The standard asks for +0 at either zero. */
    if (a.im == 0)
        return MAKE(a.re == 0 ? (PART)0 : MATH(expm1)(a.re), a.im);
    T result = FN(exp)(a);
    if (!(ABS(a.re) < 1))
        return MAKE(result.re - 1, result.im);
    PART chord = MATH(sin)(a.im / 2);
    return MAKE(MATH(expm1)(a.re) * MATH(cos)(a.im) - 2 * chord * chord, result.im);
}

/* |a|^2 + term, in twice the precision, since the two may all but cancel. */
SCALAR PART FN(norm_plus)(T a, PART term) {
    PART re_squared = a.re * a.re, im_squared = a.im * a.im, lost = 0, still_lost = 0;
    PART_FN(add_exactly)(&term, &lost, re_squared);
    PART_FN(add_exactly)(&term, &lost, im_squared);
    PART_FN(add_exactly)(&term, &still_lost, lost);
    PART_FN(add_exactly)(&term, &still_lost, MATH(fma)(a.re, a.re, -re_squared));
    PART_FN(add_exactly)(&term, &still_lost, MATH(fma)(a.im, a.im, -im_squared));
    return term + still_lost;
}

SCALAR bool FN(near_unit_circle)(T a) {
    PART norm = a.re * a.re + a.im * a.im;
    return norm > NUMBER(0.25) && norm < 4;
}

SCALAR PART FN(log_abs)(T a) {
    if (FN(near_unit_circle)(a))
        return MATH(log1p)(FN(norm_plus)(a, -1)) / 2;
    PART scale = FN(safe_scale)(a);
    PART shift = scale < 1 ? 2 * LN_2 : scale > 1 ? -54 * LN_2 : (PART)0;
    return MATH(log)(FN(abs)(FN(scaled)(a, scale))) + shift;
}

SCALAR T FN(log)(T a) { return MAKE(FN(log_abs)(a), MATH(atan2)(a.im, a.re)); }

SCALAR T FN(log1p)(T a) {
    if (a.im == 0 && a.re >= -1)
        return MAKE(MATH(log1p)(a.re), a.im);
    T sum = MAKE(1 + a.re, a.im);
    PART size = FN(near_unit_circle)(sum) ? MATH(log1p)(FN(norm_plus)(a, 2 * a.re)) / 2 : FN(log_abs)(sum);
    return MAKE(size, MATH(atan2)(sum.im, sum.re));
}

/* On the real axis the real function keeps powers of the base exact. */
SCALAR T FN(log2)(T a) {
    T result = FN(scaled)(FN(log)(a), NUMBER(1.44269504088896340736));
    return a.im == 0 ? MAKE(MATH(log2)(ABS(a.re)), result.im) : result;
}

SCALAR T FN(log10)(T a) {
    T result = FN(scaled)(FN(log)(a), NUMBER(0.434294481903251827651));
    return a.im == 0 ? MAKE(MATH(log10)(ABS(a.re)), result.im) : result;
}

/* For count >= 1. */
SCALAR T FN(multiplied_out)(T a, int count) {
    for (; count % 2 == 0; count /= 2)
        a = FN(square)(a);
    T result = a;
    for (count /= 2; count != 0; count /= 2) {
        a = FN(square)(a);
        result = count % 2 != 0 ? FN(mul)(result, a) : result;
    }
    return result;
}

SCALAR T FN(pow)(T a, T b) {
    if (b.re == 0 && b.im == 0)
        return MAKE(1, 0);
    if (a.re == 0 && a.im == 0 && b.re > 0)
        return MAKE(0, 0);
    /* Small whole powers are exact where they can be, as in NumPy: i^2 is -1. */
    if (b.im == 0 && ABS(b.re) < 100 && b.re == MATH(floor)(b.re)) {
        T product = FN(multiplied_out)(a, (int)ABS(b.re));
        if (b.re == 1 || (FN(isfinite)(product) && (b.re > 0 || FN(larger_part)(product) >= SMALLEST_NORMAL)))
            return b.re > 0 ? product : FN(reciprocal)(product);
    }
    T exponent = FN(mul)(b, FN(log)(a));
    /* exp magnifies the rounding of a large logarithm, which the real pow does not. */
    if (b.im == 0 && ABS(exponent.re) < EXP_LIMIT && FN(safe_scale)(a) == 1 && !FN(near_unit_circle)(a))
        return FN(scaled)(FN(at_angle)(exponent.im), MATH(pow)(FN(abs)(a), b.re));
    return FN(exp)(exponent);
}

SCALAR T FN(sinh)(T a) {
    if (a.im == 0)
        return MAKE(MATH(sinh)(a.re), a.im);
    if (!IS_FINITE(a.im) && (a.re == 0 || IS_INF(a.re)))
        return MAKE(a.re, PART_NAN);
    T turn = FN(at_angle)(a.im);
    if (ABS(a.re) > EXP_LIMIT)
        return FN(grown)(MAKE(a.re < 0 ? -turn.re : turn.re, turn.im), NUMBER(0.5), ABS(a.re));
    return MAKE(MATH(sinh)(a.re) * turn.re, MATH(cosh)(a.re) * turn.im);
}

SCALAR T FN(cosh)(T a) {
    if (a.im == 0)
        return MAKE(MATH(cosh)(a.re), WITH_SIGN((PART)0, a.re) * a.im);
    if (!IS_FINITE(a.im) && (a.re == 0 || IS_INF(a.re)))
        return a.re == 0 ? MAKE(PART_NAN, 0) : MAKE(PART_INFINITY, PART_NAN);
    T turn = FN(at_angle)(a.im);
    if (ABS(a.re) > EXP_LIMIT)
        return FN(grown)(MAKE(turn.re, a.re < 0 ? -turn.im : turn.im), NUMBER(0.5), ABS(a.re));
    return MAKE(MATH(cosh)(a.re) * turn.re, MATH(sinh)(a.re) * turn.im);
}

SCALAR T FN(tanh)(T a) {
    if (a.im == 0)
        return MAKE(MATH(tanh)(a.re), a.im);
    if (IS_INF(a.re))
        return MAKE(WITH_SIGN((PART)1, a.re), WITH_SIGN((PART)0, a.im));
    if (!IS_FINITE(a.im))
        return MAKE(a.re == 0 ? a.re : PART_NAN, PART_NAN);
    T turn = FN(at_angle)(a.im);
    if (ABS(a.re) > 20)
        return MAKE(WITH_SIGN((PART)1, a.re), 4 * turn.re * turn.im * MATH(exp)(-2 * ABS(a.re)));
    PART odd = MATH(sinh)(a.re);
    PART divisor = odd * odd + turn.re * turn.re;
    return MAKE(odd * MATH(cosh)(a.re) / divisor, turn.re * turn.im / divisor);
}

SCALAR T FN(sin)(T a) { return FN(over_i)(FN(sinh)(FN(times_i)(a))); }
SCALAR T FN(cos)(T a) { return FN(cosh)(FN(times_i)(a)); }
SCALAR T FN(tan)(T a) { return FN(over_i)(FN(tanh)(FN(times_i)(a))); }

/* asin, or with `cosine` acos, by the formulas of Kahan's "Branch cuts for complex elementary functions" (1987), in
 * which nothing cancels. */
SCALAR T FN(arc)(T a, bool cosine) {
    PART angle, height;
    if (FN(larger_part)(a) > LIFT) {
        angle = cosine ? MATH(atan2)(ABS(a.im), a.re) : MATH(atan2)(a.re, ABS(a.im));
        height = FN(log_abs)(a) + LN_2;
    } else {
        T below = FN(sqrt)(MAKE(1 - a.re, ABS(a.im))), above = FN(sqrt)(MAKE(1 + a.re, ABS(a.im)));
        angle =
            cosine ? 2 * MATH(atan2)(below.re, above.re) : MATH(atan2)(a.re, below.re * above.re + below.im * above.im);
        height = MATH(asinh)(below.re * above.im + below.im * above.re);
    }
    if (a.re == 0)
        angle = cosine ? RIGHT_ANGLE : a.re;
    return MAKE(angle, WITH_SIGN(height, cosine ? -a.im : a.im));
}

SCALAR T FN(asin)(T a) { return FN(arc)(a, false); }
SCALAR T FN(acos)(T a) { return FN(arc)(a, true); }
SCALAR T FN(asinh)(T a) { return FN(over_i)(FN(asin)(FN(times_i)(a))); }

SCALAR T FN(acosh)(T a) {
    T turned = FN(acos)(a);
    return MAKE(ABS(turned.im), WITH_SIGN(turned.re, a.im));
}

SCALAR T FN(atanh)(T a) {
    PART x = ABS(a.re), y = ABS(a.im), re, im;
    if (FN(larger_part)(a) > LIFT) {
        re = FN(isinf)(a) ? (PART)0 : FN(reciprocal)(a).re;
        im = y != y || re != re ? PART_NAN : RIGHT_ANGLE;
    } else {
        /* Beside the pole the square of y would underflow. */
        re = x == 1 && y < 1 / LIFT ? (LN_2 - MATH(log)(y)) / 2 : MATH(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        PART inside = -FN(norm_plus)(a, -1);
        im = MATH(atan2)(2 * y, inside == 0 ? (PART)0 : inside) / 2;
    }
    return MAKE(WITH_SIGN(x == 0 ? x : re, a.re), WITH_SIGN(im, a.im));
}

SCALAR T FN(atan)(T a) { return FN(over_i)(FN(atanh)(FN(times_i)(a))); }

#undef BY_TYPE_c64
#undef BY_TYPE_c128
#undef BY_TYPE
#undef NUMBER
#undef LN_2
#undef RIGHT_ANGLE
#undef SMALLEST_NORMAL
#undef TOO_LARGE
#undef TOO_SMALL
#undef LIFT
#undef ROOT_OF_LIFT
#undef EXP_LIMIT
#undef MAKE
#undef ABS
#undef WITH_SIGN
#undef IS_INF
#undef IS_FINITE
