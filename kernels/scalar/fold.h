/* Template: the monoids that every computed type has. Those that need an order are in ordered.h. */

SCALAR T FN(identity_sum)(void) { return FN(from_i64)(0); }
SCALAR T FN(identity_prod)(void) { return FN(from_i64)(1); }
SCALAR T FN(fold_sum)(T a, T b) { return FN(add)(a, b); }
SCALAR T FN(fold_prod)(T a, T b) { return FN(mul)(a, b); }
