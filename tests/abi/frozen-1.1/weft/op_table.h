/* The element-wise operations. A row here and a function of the same name in kernels/scalar/ make an operation:
 * its opcode, C function, type checks, kernels, bindings, conformance cases and reference entry follow from the row.
 *
 * X(number, NAME, name, standard_name, arity, RULE, bool, integer, real, complex, cost, summary)
 *
 *   number          the opcode; part of the plugin ABI, so never changed or used again
 *   standard_name   the name in the Python array API standard
 *   RULE            how operand types become the computed type and the result type: see weft_type_rule
 *   bool..complex   1 where a scalar function exists for that class of computed type
 *   cost            rough price of one element, in additions; fusion weighs recomputing against storing with it
 */
#ifndef WEFT_OP_TABLE_H
#define WEFT_OP_TABLE_H

/* clang-format off */
#define WEFT_OP_TABLE(X) \
X( 1, ADD,           add,           add,                 2, SAME,   1, 1, 1, 1,  1, "a + b; for bool, a or b") \
X( 2, SUB,           sub,           subtract,            2, SAME,   0, 1, 1, 1,  1, "a - b") \
X( 3, MUL,           mul,           multiply,            2, SAME,   1, 1, 1, 1,  1, "a * b; for bool, a and b") \
X( 4, DIV,           div,           divide,              2, RATIO,  0, 0, 1, 1,  3, "a / b") \
X( 5, FLOOR_DIVIDE,  floor_divide,  floor_divide,        2, SAME,   0, 1, 1, 0, 10, "floor(a / b); 0 for an integer divided by 0") \
X( 6, REMAINDER,     remainder,     remainder,           2, SAME,   0, 1, 1, 0, 10, "a modulo b, with the sign of b; 0 for an integer modulo 0") \
X( 7, POW,           pow,           pow,                 2, SAME,   0, 1, 1, 1, 20, "a to the power b; integer results truncate toward 0") \
X( 8, MINIMUM,       minimum,       minimum,             2, SAME,   1, 1, 1, 0,  1, "the smaller of a and b; NaN if either is") \
X( 9, MAXIMUM,       maximum,       maximum,             2, SAME,   1, 1, 1, 0,  1, "the larger of a and b; NaN if either is") \
X(10, NEGATIVE,      negative,      negative,            1, SAME,   0, 1, 1, 1,  1, "-a") \
X(11, POSITIVE,      positive,      positive,            1, SAME,   0, 1, 1, 1,  0, "+a") \
X(12, ABS,           abs,           abs,                 1, PART,   1, 1, 1, 1,  1, "the magnitude of a") \
X(13, SIGN,          sign,          sign,                1, SAME,   0, 1, 1, 1,  1, "-1, 0 or 1; a / abs(a) for a complex value") \
X(14, SQUARE,        square,        square,              1, SAME,   0, 1, 1, 1,  1, "a * a") \
X(15, RECIPROCAL,    reciprocal,    reciprocal,          1, RATIO,  0, 0, 1, 1,  3, "1 / a") \
X(16, FMA,           fma,           fma,                 3, FLOAT,  0, 0, 1, 0,  1, "a * b + c, rounded once") \
X(17, EQUAL,         equal,         equal,               2, TEST,   1, 1, 1, 1,  1, "a == b") \
X(18, NOT_EQUAL,     not_equal,     not_equal,           2, TEST,   1, 1, 1, 1,  1, "a != b") \
X(19, LESS,          less,          less,                2, TEST,   1, 1, 1, 0,  1, "a < b") \
X(20, LESS_EQUAL,    less_equal,    less_equal,          2, TEST,   1, 1, 1, 0,  1, "a <= b") \
X(21, GREATER,       greater,       greater,             2, TEST,   1, 1, 1, 0,  1, "a > b") \
X(22, GREATER_EQUAL, greater_equal, greater_equal,       2, TEST,   1, 1, 1, 0,  1, "a >= b") \
X(23, ISNAN,         isnan,         isnan,               1, TEST,   1, 1, 1, 1,  1, "whether a, or either part of it, is NaN") \
X(24, ISINF,         isinf,         isinf,               1, TEST,   1, 1, 1, 1,  1, "whether a, or either part of it, is infinite") \
X(25, ISFINITE,      isfinite,      isfinite,            1, TEST,   1, 1, 1, 1,  1, "whether a is neither infinite nor NaN") \
X(26, SIGNBIT,       signbit,       signbit,             1, TEST,   0, 1, 1, 0,  1, "whether the sign bit of a is set") \
X(27, LOGICAL_AND,   logical_and,   logical_and,         2, LOGIC,  1, 0, 0, 0,  1, "a and b") \
X(28, LOGICAL_OR,    logical_or,    logical_or,          2, LOGIC,  1, 0, 0, 0,  1, "a or b") \
X(29, LOGICAL_XOR,   logical_xor,   logical_xor,         2, LOGIC,  1, 0, 0, 0,  1, "a or b, but not both") \
X(30, LOGICAL_NOT,   logical_not,   logical_not,         1, LOGIC,  1, 0, 0, 0,  1, "not a") \
X(31, BITWISE_AND,   bitwise_and,   bitwise_and,         2, SAME,   1, 1, 0, 0,  1, "a & b") \
X(32, BITWISE_OR,    bitwise_or,    bitwise_or,          2, SAME,   1, 1, 0, 0,  1, "a | b") \
X(33, BITWISE_XOR,   bitwise_xor,   bitwise_xor,         2, SAME,   1, 1, 0, 0,  1, "a ^ b") \
X(34, BITWISE_INVERT, bitwise_invert, bitwise_invert,    1, SAME,   1, 1, 0, 0,  1, "~a") \
X(35, BITWISE_LEFT_SHIFT,  bitwise_left_shift,  bitwise_left_shift,  2, SAME, 0, 1, 0, 0, 1, "a << b; 0 if b is negative or too wide") \
X(36, BITWISE_RIGHT_SHIFT, bitwise_right_shift, bitwise_right_shift, 2, SAME, 0, 1, 0, 0, 1, "a >> b; the sign of a if b is negative or too wide") \
X(37, FLOOR,         floor,         floor,               1, SAME,   1, 1, 1, 0,  1, "the largest integer not above a") \
X(38, CEIL,          ceil,          ceil,                1, SAME,   1, 1, 1, 0,  1, "the smallest integer not below a") \
X(39, TRUNC,         trunc,         trunc,               1, SAME,   1, 1, 1, 0,  1, "a rounded toward 0") \
X(40, ROUND,         round,         round,               1, SAME,   0, 1, 1, 1,  1, "the nearest integer, ties to even") \
X(41, COPYSIGN,      copysign,      copysign,            2, FLOAT,  0, 0, 1, 0,  1, "the magnitude of a with the sign of b") \
X(42, NEXTAFTER,     nextafter,     nextafter,           2, FLOAT,  0, 0, 1, 0,  4, "the next value of the type after a toward b") \
X(43, REAL,          real,          real,                1, PART,   1, 1, 1, 1,  0, "the real part") \
X(44, IMAG,          imag,          imag,                1, PART,   1, 1, 1, 1,  0, "the imaginary part") \
X(45, CONJ,          conj,          conj,                1, SAME,   0, 1, 1, 1,  1, "the complex conjugate") \
X(46, MAKE_COMPLEX,  make_complex,  make_complex,        2, PAIR,   0, 0, 1, 0,  0, "the complex value with real part a and imaginary part b") \
X(47, SQRT,          sqrt,          sqrt,                1, FLOAT,  0, 0, 1, 1,  3, "the principal square root") \
X(48, RSQRT,         rsqrt,         rsqrt,               1, FLOAT,  0, 0, 1, 0,  6, "1 / sqrt(a)") \
X(49, CBRT,          cbrt,          cbrt,                1, FLOAT,  0, 0, 1, 0, 12, "the real cube root") \
X(50, HYPOT,         hypot,         hypot,               2, FLOAT,  0, 0, 1, 0, 10, "sqrt(a * a + b * b) without overflow or underflow") \
X(51, EXP,           exp,           exp,                 1, FLOAT,  0, 0, 1, 1, 10, "e to the power a") \
X(52, EXPM1,         expm1,         expm1,               1, FLOAT,  0, 0, 1, 1, 12, "exp(a) - 1, accurate near 0") \
X(53, LOG,           log,           log,                 1, FLOAT,  0, 0, 1, 1, 10, "the natural logarithm") \
X(54, LOG1P,         log1p,         log1p,               1, FLOAT,  0, 0, 1, 1, 12, "log(1 + a), accurate near 0") \
X(55, LOG2,          log2,          log2,                1, FLOAT,  0, 0, 1, 1, 10, "the logarithm to base 2") \
X(56, LOG10,         log10,         log10,               1, FLOAT,  0, 0, 1, 1, 10, "the logarithm to base 10") \
X(57, LOGADDEXP,     logaddexp,     logaddexp,           2, FLOAT,  0, 0, 1, 0, 25, "log(exp(a) + exp(b)) without overflow") \
X(58, SIGMOID,       sigmoid,       sigmoid,             1, FLOAT,  0, 0, 1, 0, 15, "1 / (1 + exp(-a))") \
X(59, SIN,           sin,           sin,                 1, FLOAT,  0, 0, 1, 1, 12, "the sine") \
X(60, COS,           cos,           cos,                 1, FLOAT,  0, 0, 1, 1, 12, "the cosine") \
X(61, TAN,           tan,           tan,                 1, FLOAT,  0, 0, 1, 1, 16, "the tangent") \
X(62, ASIN,          asin,          asin,                1, FLOAT,  0, 0, 1, 1, 16, "the inverse sine") \
X(63, ACOS,          acos,          acos,                1, FLOAT,  0, 0, 1, 1, 16, "the inverse cosine") \
X(64, ATAN,          atan,          atan,                1, FLOAT,  0, 0, 1, 1, 16, "the inverse tangent") \
X(65, ATAN2,         atan2,         atan2,               2, FLOAT,  0, 0, 1, 0, 20, "the angle of the point x = b, y = a") \
X(66, SINH,          sinh,          sinh,                1, FLOAT,  0, 0, 1, 1, 16, "the hyperbolic sine") \
X(67, COSH,          cosh,          cosh,                1, FLOAT,  0, 0, 1, 1, 16, "the hyperbolic cosine") \
X(68, TANH,          tanh,          tanh,                1, FLOAT,  0, 0, 1, 1, 16, "the hyperbolic tangent") \
X(69, ASINH,         asinh,         asinh,               1, FLOAT,  0, 0, 1, 1, 20, "the inverse hyperbolic sine") \
X(70, ACOSH,         acosh,         acosh,               1, FLOAT,  0, 0, 1, 1, 20, "the inverse hyperbolic cosine") \
X(71, ATANH,         atanh,         atanh,               1, FLOAT,  0, 0, 1, 1, 20, "the inverse hyperbolic tangent") \
X(72, ERF,           erf,           erf,                 1, FLOAT,  0, 0, 1, 0, 14, "the error function") \
X(73, ERFC,          erfc,          erfc,                1, FLOAT,  0, 0, 1, 0, 20, "1 - erf(a), accurate for large a") \
X(74, GAMMA,         gamma,         gamma,               1, FLOAT,  0, 0, 1, 0, 60, "the gamma function") \
X(75, LGAMMA,        lgamma,        lgamma,              1, FLOAT,  0, 0, 1, 0, 60, "the logarithm of the magnitude of gamma(a)")
/* clang-format on */

/* The opcode of an element-wise operation. */
typedef enum weft_op {
#define WEFT_OP_ENUM(number, NAME, ...) WEFT_OP_##NAME = (number),
    WEFT_OP_TABLE(WEFT_OP_ENUM)
#undef WEFT_OP_ENUM
        WEFT_OP_END /* one past the largest opcode of this release */
} weft_op;

/* Operands are promoted to one type; the rule then gives the type that is computed in and the type of the result. */
typedef enum weft_type_rule {
    WEFT_RULE_SAME = 0,  /* both are the promoted type */
    WEFT_RULE_FLOAT = 1, /* bool and integers become the smallest floating type that holds them, as in NumPy */
    WEFT_RULE_RATIO = 2, /* bool and integers become the device's default real type */
    WEFT_RULE_TEST = 3,  /* the result is bool */
    WEFT_RULE_LOGIC = 4, /* operands become bool */
    WEFT_RULE_PART = 5,  /* a complex operand gives its real type */
    WEFT_RULE_PAIR = 6   /* computed in f32 or f64; the result is the matching complex type */
} weft_type_rule;

#endif
