/* Element-wise operations on integers, and on bool as an integer of one bit. */
#include "cli/check/oracle/elementwise.h"

#include <math.h>

/* Rounds the quotient down, working on magnitudes so that nothing overflows. */
static uint64_t floor_quotient(long double a, long double b) {
    uint64_t dividend = (uint64_t)fabsl(a), divisor = (uint64_t)fabsl(b);
    if (divisor == 0)
        return 0;
    return (a < 0) == (b < 0) ? dividend / divisor : 0 - (dividend / divisor + (dividend % divisor != 0));
}

static uint64_t power(long double base, long double exponent) {
    if (exponent < 0 && fabsl(base) != 1)
        return 0;
    uint64_t result = 1, times = (uint64_t)fabsl(exponent);
    for (int bit = 63; bit >= 0; bit--)
        result *= result * (times >> bit & 1 ? integer_bits(base) : 1);
    return result;
}

answer oracle_integer(weft_op op, weft_dtype dtype, const number *x) {
    long double a = x[0].re, b = x[1].re;
    uint64_t p = integer_bits(a), q = integer_bits(b), sign = a < 0 ? UINT64_MAX : 0, bits;
    bool shifts = q < 8 * weft_dtype_size(dtype);
    switch (op) {
    case WEFT_OP_ADD: bits = p + q; break;
    case WEFT_OP_SUB: bits = p - q; break;
    case WEFT_OP_MUL: bits = p * q; break;
    case WEFT_OP_FLOOR_DIVIDE: bits = floor_quotient(a, b); break;
    case WEFT_OP_REMAINDER: bits = q == 0 ? 0 : p - floor_quotient(a, b) * q; break;
    case WEFT_OP_POW: bits = power(a, b); break;
    case WEFT_OP_MINIMUM: bits = a < b ? p : q; break;
    case WEFT_OP_MAXIMUM: bits = a > b ? p : q; break;
    case WEFT_OP_NEGATIVE: bits = 0 - p; break;
    case WEFT_OP_ABS: bits = integer_bits(fabsl(a)); break;
    case WEFT_OP_SIGN: bits = a > 0 ? 1 : sign; break;
    case WEFT_OP_SQUARE: bits = p * p; break;
    case WEFT_OP_LOGICAL_AND:
    case WEFT_OP_BITWISE_AND: bits = p & q; break;
    case WEFT_OP_LOGICAL_OR:
    case WEFT_OP_BITWISE_OR: bits = p | q; break;
    case WEFT_OP_LOGICAL_XOR:
    case WEFT_OP_BITWISE_XOR: bits = p ^ q; break;
    case WEFT_OP_LOGICAL_NOT:
    case WEFT_OP_BITWISE_INVERT: bits = dtype == WEFT_BOOL ? !p : ~p; break;
    case WEFT_OP_BITWISE_LEFT_SHIFT: bits = shifts ? p << q : 0; break;
    case WEFT_OP_BITWISE_RIGHT_SHIFT: bits = shifts ? ((p ^ sign) >> q) ^ sign : sign; break;
    case WEFT_OP_IMAG: bits = 0; break;
    case WEFT_OP_POSITIVE:
    case WEFT_OP_FLOOR:
    case WEFT_OP_CEIL:
    case WEFT_OP_TRUNC:
    case WEFT_OP_ROUND:
    case WEFT_OP_REAL:
    case WEFT_OP_CONJ: bits = p; break;
    default: return (answer){.latitude = LATITUDE_UNKNOWN};
    }
    return (answer){.value = number_of(integer_wrap(dtype, bits))};
}
