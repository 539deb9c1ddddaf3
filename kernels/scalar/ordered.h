/* Template: what bool, the integers and the reals have in common. */

SCALAR b8 FN(equal)(T a, T b) { return a == b; }
SCALAR b8 FN(not_equal)(T a, T b) { return a != b; }
SCALAR b8 FN(less)(T a, T b) { return a < b; }
SCALAR b8 FN(less_equal)(T a, T b) { return a <= b; }
SCALAR b8 FN(greater)(T a, T b) { return a > b; }
SCALAR b8 FN(greater_equal)(T a, T b) { return a >= b; }
SCALAR b8 FN(isfinite)(T a) { return !(FN(isnan)(a) | FN(isinf)(a)); }
SCALAR T FN(minimum)(T a, T b) { return (a < b) | FN(isnan)(a) ? a : b; }
SCALAR T FN(maximum)(T a, T b) { return (a > b) | FN(isnan)(a) ? a : b; }
SCALAR T FN(real)(T a) { return a; }
SCALAR T FN(imag)(T a) {
    (void)a;
    return 0;
}

SCALAR T FN(identity_min)(void) { return FN(highest)(); }
SCALAR T FN(identity_max)(void) { return FN(lowest)(); }
SCALAR T FN(fold_min)(T a, T b) { return FN(minimum)(a, b); }
SCALAR T FN(fold_max)(T a, T b) { return FN(maximum)(a, b); }

/* For argmin and argmax: whether `a` takes the lead from `b`, which came earlier. */
SCALAR bool FN(beats_min)(T a, T b) { return !((a >= b) | FN(isnan)(b)); }
SCALAR bool FN(beats_max)(T a, T b) { return !((a <= b) | FN(isnan)(b)); }
