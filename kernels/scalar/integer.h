/* Template: the signed and unsigned integers. Overflow wraps, and no input is undefined. */

#define BITS ((int)sizeof(T) * 8)
#define IS_SIGNED ((T)-1 < (T)1)
/* Arithmetic is done in u64, where it wraps by definition; compilers narrow it again. */
#define WRAP(a, operator, b) ((T)((u64)(a) operator(u64)(b)))

SCALAR T FN(highest)(void) { return (T)(~(u64)0 >> (64 - BITS + IS_SIGNED)); }
SCALAR T FN(lowest)(void) { return (T)~FN(highest)(); }

#define SATURATE(Real, a) \
    ((a) != (a) ? (T)0 : (a) <= (Real)FN(lowest)() ? FN(lowest)() : (a) >= (Real)FN(highest)() ? FN(highest)() : (T)(a))
SCALAR T FN(from_i64)(i64 a) { return (T)a; }
SCALAR T FN(from_u64)(u64 a) { return (T)a; }
SCALAR T FN(from_f32)(f32 a) { return SATURATE(f32, a); }
#if HAS_F64
SCALAR T FN(from_f64)(f64 a) { return SATURATE(f64, a); }
#endif

SCALAR b8 FN(signbit)(T a) { return IS_SIGNED && a < (T)1 && a != 0; }
SCALAR b8 FN(isnan)(T a) { return (b8)(a & 0); }
SCALAR b8 FN(isinf)(T a) { return (b8)(a & 0); }

SCALAR T FN(add)(T a, T b) { return WRAP(a, +, b); }
SCALAR T FN(sub)(T a, T b) { return WRAP(a, -, b); }
SCALAR T FN(mul)(T a, T b) { return WRAP(a, *, b); }
SCALAR T FN(square)(T a) { return WRAP(a, *, a); }
SCALAR T FN(negative)(T a) { return WRAP(0, -, a); }
SCALAR T FN(positive)(T a) { return a; }
SCALAR T FN(conj)(T a) { return a; }
SCALAR T FN(abs)(T a) { return FN(signbit)(a) ? FN(negative)(a) : a; }
SCALAR T FN(sign)(T a) { return (T)(FN(signbit)(a) ? -1 : a != 0); }
SCALAR T FN(floor)(T a) { return a; }
SCALAR T FN(ceil)(T a) { return a; }
SCALAR T FN(trunc)(T a) { return a; }
SCALAR T FN(round)(T a) { return a; }

/* Hardware traps on a divisor of 0, and on the lowest value over -1. */
SCALAR bool FN(traps)(T divisor) { return (divisor == 0) | (IS_SIGNED & (divisor == (T)-1)); }

SCALAR T FN(floor_divide)(T a, T b) {
    T divisor = FN(traps)(b) ? (T)1 : b;
    bool below = a % divisor != 0 && FN(signbit)(a) != FN(signbit)(b);
    return FN(traps)(b) ? FN(mul)(a, b) : (T)(a / divisor - (below ? 1 : 0));
}

SCALAR T FN(remainder)(T a, T b) {
    T rest = (T)(a % (FN(traps)(b) ? (T)1 : b));
    return rest != 0 && FN(signbit)(a) != FN(signbit)(b) ? FN(add)(rest, b) : rest;
}

SCALAR T FN(pow)(T a, T b) {
    if (FN(signbit)(b))
        return (T)(a == 1 || a == (T)-1 ? (b & 1 ? a : 1) : 0);
    T result = 1;
    for (; b != 0; b = (T)(b >> 1)) {
        result = b & 1 ? FN(mul)(result, a) : result;
        a = FN(mul)(a, a);
    }
    return result;
}

SCALAR T FN(bitwise_and)(T a, T b) { return (T)(a & b); }
SCALAR T FN(bitwise_or)(T a, T b) { return (T)(a | b); }
SCALAR T FN(bitwise_xor)(T a, T b) { return (T)(a ^ b); }
SCALAR T FN(bitwise_invert)(T a) { return (T)~a; }
SCALAR T FN(bitwise_left_shift)(T a, T b) { return (u64)b < (u64)BITS ? WRAP(a, <<, b & (BITS - 1)) : (T)0; }
SCALAR T FN(bitwise_right_shift)(T a, T b) {
    return (T)((u64)b < (u64)BITS ? a >> (b & (BITS - 1)) : FN(signbit)(a) ? (T)-1 : (T)0);
}

#undef BITS
#undef IS_SIGNED
#undef WRAP
#undef SATURATE
