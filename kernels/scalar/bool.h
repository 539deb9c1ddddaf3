/* Template: bool, held as 0 or 1. */

SCALAR T FN(from_i64)(i64 a) { return a != 0; }
SCALAR T FN(from_u64)(u64 a) { return a != 0; }
SCALAR T FN(from_f32)(f32 a) { return a != 0; }
#if HAS_F64
SCALAR T FN(from_f64)(f64 a) { return a != 0; }
#endif

SCALAR T FN(lowest)(void) { return 0; }
SCALAR T FN(highest)(void) { return 1; }

SCALAR T FN(logical_and)(T a, T b) { return a & b; }
SCALAR T FN(logical_or)(T a, T b) { return a | b; }
SCALAR T FN(logical_xor)(T a, T b) { return a ^ b; }
SCALAR T FN(logical_not)(T a) { return a ^ 1; }
SCALAR T FN(bitwise_and)(T a, T b) { return a & b; }
SCALAR T FN(bitwise_or)(T a, T b) { return a | b; }
SCALAR T FN(bitwise_xor)(T a, T b) { return a ^ b; }
SCALAR T FN(bitwise_invert)(T a) { return a ^ 1; }
SCALAR T FN(add)(T a, T b) { return a | b; }
SCALAR T FN(mul)(T a, T b) { return a & b; }
SCALAR T FN(abs)(T a) { return a; }
SCALAR T FN(floor)(T a) { return a; }
SCALAR T FN(ceil)(T a) { return a; }
SCALAR T FN(trunc)(T a) { return a; }
SCALAR b8 FN(isnan)(T a) { return a & 0; }
SCALAR b8 FN(isinf)(T a) { return a & 0; }
