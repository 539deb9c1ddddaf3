/* Template: conversions to f16 and bf16. Nothing is computed in these types. */

SCALAR T FN(from_f32)(f32 a) { return FN(narrow)(a); }
SCALAR T FN(from_u64)(u64 a) { return FN(narrow)(odd_f32_of_u64(a)); }
SCALAR T FN(from_i64)(i64 a) { return FN(narrow)(a < 0 ? -odd_f32_of_u64(0 - (u64)a) : odd_f32_of_u64((u64)a)); }
#if HAS_F64
SCALAR T FN(from_f64)(f64 a) {
    f32 nearest = (f32)a;
    return FN(narrow)(round_to_odd(nearest, a < 0 ? nearest < a : nearest > a, nearest < a || nearest > a));
}
#endif
