/* Template: exp, log, erf and tanh of f32, in steps that each round as IEEE 754 says. vector_math.h makes C functions
 * of them and chain/lower.c machine code, so the two give the same bits. libmvec's take twice as long, and go lane by
 * lane on zeros and underflows, which are most of a masked softmax.
 *
 * The includer defines LANE, RECIPE to declare a function, USE to call one, and the steps. LOWER(a, b) is
 * a < b ? a : b and HIGHER(a, b) is a > b ? a : b, so both pass on a NaN in b. A comparison gives a lane of all ones or
 * all zeros. The polynomials are minimax fits. */

#define LOG2_E 1.44269504F
#define LOG_OF_2 0.693147182F
#define WHOLE 12582912.0F /* adding it leaves an integer in the last bits */

/* The odd and the even powers are summed apart, so that neither waits for the other. */
RECIPE(polynomial, LANE x, LANE square, const float *coefficients, int count) {
    LANE sums[2] = {CONSTANT(coefficients[count - 1]), CONSTANT(coefficients[count - 2])};
#pragma GCC unroll 8
    for (int done = 2; done < count; done++)
        sums[done % 2] = FMA(square, sums[done % 2], CONSTANT(coefficients[count - 1 - done]));
    return FMA(x, sums[count % 2], sums[1 - count % 2]);
}

/* For |r| up to ln 2 / 2. */
RECIPE(short_expm1, LANE r) {
    static const float series[] = {0.49999997F, 0.166665435F, 0.0416672006F, 0.00836654101F, 0.0013882526F};
    LANE square = MUL(r, r);
    return FMA(square, USE(polynomial, r, square, series, 5), r);
}

/* x = n ln 2 + r. It scales by 2^n in two steps, which reach the subnormals and infinity. */
RECIPE(exp, LANE x) {
    x = LOWER(CONSTANT(89.0F), HIGHER(CONSTANT(-104.0F), x));
    LANE biased = FMA(x, CONSTANT(LOG2_E), CONSTANT(WHOLE + 2 * 127)), n = SUB(biased, CONSTANT(WHOLE + 2 * 127));
    LANE r = FMA(n, CONSTANT(1.90465430e-9F), FMA(n, CONSTANT(-LOG_OF_2), x));
    LANE half = SHIFT_RIGHT(biased, 1), first = SHIFT_LEFT(half, 23);
    return MUL(FMA(USE(short_expm1, r), first, first), SHIFT_LEFT(INTEGER_SUB(biased, half), 23));
}

/* x = 2^n (1 + f), with |f| up to 1/3. Subnormals are scaled up first. */
RECIPE(log, LANE x) {
    static const float series[] = {-0.499999374F, 0.333331972F, -0.250078201F, 0.200111702F,
                                   -0.164159387F, 0.139957875F, -0.153886735F, 0.14026463F};
    LANE tiny = LESS(x, CONSTANT(0x1p-126F)), normal = SELECT(tiny, MUL(x, CONSTANT(0x1p23F)), x);
    LANE exponent = SHIFT_RIGHT(INTEGER_SUB(normal, CONSTANT(2.0F / 3)), 23);
    LANE f = SUB(INTEGER_SUB(normal, SHIFT_LEFT(exponent, 23)), CONSTANT(1.0F)), square = MUL(f, f);
    LANE n = SUB(TO_REAL(exponent), AND(tiny, CONSTANT(23.0F)));
    LANE value = FMA(n, CONSTANT(LOG_OF_2), FMA(square, USE(polynomial, f, square, series, 8), f));
    value = SELECT(LESS(x, CONSTANT(INFINITY)), value, x);
    value = SELECT(LESS(x, CONSTANT(0.0F)), CONSTANT(NAN), value);
    return SELECT(EQUAL(x, CONSTANT(0.0F)), CONSTANT(-INFINITY), value);
}

/* For x from -20 to 0. Where the error of one rounded ln 2 would show in exp x, that is small beside 1. */
RECIPE(falling_expm1, LANE x) {
    LANE biased = FMA(x, CONSTANT(LOG2_E), CONSTANT(WHOLE + 127)), scale = SHIFT_LEFT(biased, 23);
    LANE r = FMA(SUB(biased, CONSTANT(WHOLE + 127)), CONSTANT(-LOG_OF_2), x);
    return FMA(scale, USE(short_expm1, r), SUB(scale, CONSTANT(1.0F)));
}

RECIPE(copysign, LANE size, LANE sign) { return OR(AND(size, BITS(0x7fffffff)), AND(sign, CONSTANT(-0.0F))); }

/* erf t = -expm1(-t (1 + g(t))), which rounds to 1 from 3.92 on. The polynomial is g in terms of -t. */
RECIPE(erf, LANE x) {
    static const float series[] = {0.128379166F,     -0.636619389F,    0.102777839F,
                                   0.0191530846F,    -0.000160360316F, -0.00166699395F,
                                   -0.000632819487F, -0.000117636635F, -9.25576751e-06F};
    LANE low = HIGHER(CONSTANT(-3.95F), OR(x, CONSTANT(-0.0F)));
    LANE power = FMA(low, USE(polynomial, low, MUL(low, low), series, 9), low);
    return USE(copysign, USE(falling_expm1, power), x);
}

/* tanh t = -e / (e + 2), with e = expm1(-2 t). */
RECIPE(tanh, LANE x) {
    LANE e = USE(falling_expm1, MUL(HIGHER(CONSTANT(-10.0F), OR(x, CONSTANT(-0.0F))), CONSTANT(2.0F)));
    return USE(copysign, DIV(e, SUB(e, CONSTANT(-2.0F))), x);
}

#undef LOG2_E
#undef LOG_OF_2
#undef WHOLE
#undef LANE
#undef RECIPE
#undef USE
#undef CONSTANT
#undef BITS
#undef SUB
#undef MUL
#undef DIV
#undef FMA
#undef LOWER
#undef HIGHER
#undef SELECT
#undef LESS
#undef EQUAL
#undef AND
#undef OR
#undef INTEGER_SUB
#undef SHIFT_LEFT
#undef SHIFT_RIGHT
#undef TO_REAL
