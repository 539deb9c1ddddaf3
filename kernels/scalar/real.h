/* Template: f32 and f64. */

SCALAR T FN(from_i64)(i64 a) { return (T)a; }
SCALAR T FN(from_u64)(u64 a) { return (T)a; }
SCALAR T FN(from_f32)(f32 a) { return (T)a; }
#if HAS_F64
SCALAR T FN(from_f64)(f64 a) { return (T)a; }
#endif

SCALAR T FN(lowest)(void) { return -PART_INFINITY; }
SCALAR T FN(highest)(void) { return PART_INFINITY; }

SCALAR b8 FN(isnan)(T a) { return a != a; }
SCALAR b8 FN(isinf)(T a) { return MATH(fabs)(a) == PART_INFINITY; }
SCALAR b8 FN(signbit)(T a) { return (b8)(FN(bits_of)(a) >> (sizeof(T) * 8 - 1)); }

SCALAR T FN(add)(T a, T b) { return a + b; }
SCALAR T FN(sub)(T a, T b) { return a - b; }
SCALAR T FN(mul)(T a, T b) { return a * b; }
SCALAR T FN(div)(T a, T b) { return a / b; }
SCALAR T FN(fma)(T a, T b, T c) { return MATH(fma)(a, b, c); }
SCALAR T FN(square)(T a) { return a * a; }
SCALAR T FN(reciprocal)(T a) { return 1 / a; }
SCALAR T FN(negative)(T a) { return -a; }
SCALAR T FN(positive)(T a) { return a; }
SCALAR T FN(conj)(T a) { return a; }
SCALAR T FN(sign)(T a) { return a > 0 ? (T)1 : a < 0 ? (T)-1 : a == 0 ? (T)0 : a; }

#define PAIR_f32 c64
#define PAIR_f64 c128
SCALAR PASTE(PAIR_, T) FN(make_complex)(T a, T b) {
    PASTE(PAIR_, T) pair = {a, b};
    return pair;
}

#define UNARY(name, function) \
    SCALAR T PASTE(name##_, T)(T a) { return MATH(function)(a); }
#define BINARY(name, function) \
    SCALAR T PASTE(name##_, T)(T a, T b) { return MATH(function)(a, b); }
/* clang-format off */
UNARY(abs, fabs) UNARY(floor, floor) UNARY(ceil, ceil) UNARY(trunc, trunc) UNARY(round, rint)
UNARY(sqrt, sqrt) UNARY(cbrt, cbrt) UNARY(exp, exp) UNARY(expm1, expm1)
UNARY(log, log) UNARY(log1p, log1p) UNARY(log2, log2) UNARY(log10, log10)
UNARY(sin, sin) UNARY(cos, cos) UNARY(tan, tan) UNARY(asin, asin) UNARY(acos, acos) UNARY(atan, atan)
UNARY(sinh, sinh) UNARY(cosh, cosh) UNARY(tanh, tanh) UNARY(asinh, asinh) UNARY(acosh, acosh) UNARY(atanh, atanh)
UNARY(erf, erf) UNARY(erfc, erfc)
BINARY(pow, pow) BINARY(atan2, atan2) BINARY(hypot, hypot) BINARY(nextafter, nextafter)
#undef UNARY
#undef BINARY

SCALAR T FN(rsqrt)(T a) { return 1 / MATH(sqrt)(a); }
/* clang-format on */

/* NVIDIA's assembler (seen in CUDA 13.0) can lose the sign of the library's copysign(a, a). This form folds to `a`. */
SCALAR T FN(copysign)(T a, T b) {
    return PASTE(T, _of_bits)(FN(bits_of)(a) ^ ((FN(bits_of)(a) ^ FN(bits_of)(b)) & FN(bits_of)((T)-0.0F)));
}

/* PoCL loses digits where gamma(-a) overflows, so the recurrence leads out of that range. It also loses the sign of a
 * result that underflows, which alternates between the poles. */
SCALAR T FN(gamma)(T a) {
    T turns = a / 2, divisor = 1;
    if (a < (sizeof(T) == 4 ? -34 : -170))
        for (int step = 0; step < 16; step++, a += 1)
            divisor *= a;
    T value = MATH(tgamma)(a) / divisor;
    return value != 0 ? value : turns - MATH(floor)(turns) > (T)0.5F ? (T)-0.0F : (T)0;
}

/* PoCL overflows a little early. Out there, the first terms of Stirling's series are all that count. */
SCALAR T FN(lgamma)(T a) {
    T value = MATH(PLAIN_LGAMMA)(a);
    return value == PART_INFINITY && a > 1 ? a * (MATH(log)(a) - 1) : value;
}

SCALAR T FN(remainder)(T a, T b) {
    T rest = MATH(fmod)(a, b);
    return rest == 0 ? MATH(copysign)((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* floor(a / b) would be one too high where the quotient rounds up to an integer, as for 1 and 0.1. */
SCALAR T FN(floor_divide)(T a, T b) {
    T rest = MATH(fmod)(a, b);
    if (rest != rest || FN(isinf)(b))
        return MATH(floor)(a / b);
    T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? (T)1 : (T)0);
    T whole = MATH(floor)(quotient);
    return quotient == 0 ? MATH(copysign)((T)0, a / b) : quotient - whole > (T)0.5F ? whole + 1 : whole;
}

SCALAR T FN(logaddexp)(T a, T b) {
    /* Equal infinities have no difference. */
    T gap = a == b ? (T)0 : -MATH(fabs)(a - b);
    return (a > b ? a : b) + MATH(log1p)(MATH(exp)(gap));
}

SCALAR T FN(sigmoid)(T a) {
    T small = MATH(exp)(-MATH(fabs)(a));
    return (a >= 0 ? (T)1 : small) / (1 + small);
}

/* Adds `term` to `*sum`, and what that rounds away to `*lost` (Knuth's two-sum). The result is *sum + *lost. */
SCALAR void FN(add_exactly)(T *sum, T *lost, T term) {
    T total = *sum + term;
    T taken = total - *sum;
    T error = (*sum - (total - taken)) + (term - taken);
    *lost += MATH(fabs)(error) < PART_INFINITY ? error : (T)0;
    *sum = total;
}
