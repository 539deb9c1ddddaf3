/* Element-wise functions of two or three arrays. */
#define MAKES_FORMULAS true
#define STORES_NOTHING true

#include "bindings/arrayfire/math/operands.h"
#include "bindings/arrayfire/math/sparse.h"

/* Applies `function` in the promoted type, which must be among `types`. */
static bool apply(af_array *out, af_array lhs, af_array rhs, bool batch, unsigned types, binary_function *function) {
    const weft_array *a = value_of(lhs), *b = value_of(rhs);
    if (!a || !b)
        return false;
    af_dtype type = promoted_type(type_of(lhs), type_of(rhs));
    dim4 dims;
    if (!weft_size(a) && !weft_size(b))
        a = b = empty_of(type = is_among(type, types) ? type : is_among(AF_F32, types) ? AF_F32 : AF_S32);
    else if (!check_type(type, types) || !combine_dims(lhs->shared->dims, rhs->shared->dims, batch, &dims))
        return false;
    return GIVE((result){out, function(operand_as(a, type), operand_as(b, type)), type == AF_B8});
}

static weft_array *add(const weft_array *a, const weft_array *b) { return weft_add(as_numbers(a), as_numbers(b)); }
static weft_array *subtract(const weft_array *a, const weft_array *b) { return weft_sub(as_numbers(a), as_numbers(b)); }

/* Where Weft's division, which rounds down, differs from C's, which rounds toward zero. */
static weft_array *rounds_differently(const weft_array *a, const weft_array *b) {
    return weft_logical_and(weft_remainder(a, b), weft_less(weft_bitwise_xor(a, b), weft_scalar(0)));
}

static weft_array *divide(const weft_array *a, const weft_array *b) {
    a = as_numbers(a), b = as_numbers(b);
    if (kind_of(a) >= WEFT_KIND_REAL)
        return weft_div(a, b);
    weft_array *floor = weft_floor_divide(a, b);
    return kind_of(a) == WEFT_KIND_UNSIGNED ? floor : weft_add(floor, rounds_differently(a, b));
}

/* C's % and fmod, whose result has the sign of a. */
static weft_array *modulo(const weft_array *a, const weft_array *b) {
    a = as_numbers(a), b = as_numbers(b);
    if (kind_of(a) == WEFT_KIND_REAL)
        return weft_copysign(weft_remainder(weft_abs(a), weft_abs(b)), a);
    weft_array *rest = weft_remainder(a, b);
    return kind_of(a) == WEFT_KIND_UNSIGNED ? rest : weft_where(rounds_differently(a, b), weft_sub(rest, b), rest);
}

/* For floating values this is IEEE's remainder: the distance to the nearest multiple of b, and to the even one in a
 * tie. Working modulo 2 b keeps the parity of the multiple, and every step is exact. */
static weft_array *nearest_remainder(const weft_array *a, const weft_array *b) {
    if (kind_of(a) != WEFT_KIND_REAL)
        return modulo(a, b);
    const weft_array *period = weft_abs(b), *rest = weft_remainder(weft_abs(a), weft_add(period, period));
    const weft_array *once = weft_sub(rest, period);
    const weft_array *beyond = weft_where(weft_less(weft_add(once, once), period), once, weft_sub(once, period));
    rest = weft_where(weft_greater(weft_add(rest, rest), period), beyond, rest);
    return weft_where(weft_signbit(a), weft_negative(rest), rest);
}

/* These two leave out a NaN. */
static weft_array *smaller(const weft_array *a, const weft_array *b) {
    return kind_of(a) < WEFT_KIND_REAL
               ? weft_minimum(a, b)
               : weft_where(weft_logical_or(weft_less(sort_key(b), sort_key(a)), weft_isnan(a)), b, a);
}

static weft_array *larger(const weft_array *a, const weft_array *b) {
    return kind_of(a) < WEFT_KIND_REAL
               ? weft_maximum(a, b)
               : weft_where(weft_logical_or(weft_greater(sort_key(b), sort_key(a)), weft_isnan(a)), b, a);
}

static weft_array *power(const weft_array *a, const weft_array *b) { return weft_pow(as_numbers(a), as_numbers(b)); }

/* C++ programs write pow(x, 2) for a square, and the exponent arrives as an array. */
static weft_array *square(const weft_array *a, const weft_array *twos) {
    const weft_array *both[] = {weft_square(as_numbers(a)), twos};
    weft_array *spread[2];
    return ok(weft_broadcast_arrays(both, 2, spread)) ? spread[0] : NULL;
}

static weft_array *root(const weft_array *degree, const weft_array *value) {
    af_dtype type = type_of_value(value), working = floating_type(type);
    return converted(weft_pow(converted(value, working), weft_reciprocal(converted(degree, working))), type);
}

static weft_array *shift_left(const weft_array *a, const weft_array *b) {
    return weft_bitwise_left_shift(as_numbers(a), as_numbers(b));
}

static weft_array *shift_right(const weft_array *a, const weft_array *b) {
    return weft_bitwise_right_shift(as_numbers(a), as_numbers(b));
}

static weft_array *make_complex(const weft_array *real, const weft_array *imaginary) {
    af_dtype part = type_of_value(real) == AF_F64 ? AF_F64 : AF_F32;
    return weft_make_complex(converted(real, part), converted(imaginary, part));
}

#define ORDERING(name) \
    static weft_array *name(const weft_array *a, const weft_array *b) { return weft_##name(sort_key(a), sort_key(b)); }
ORDERING(less)
ORDERING(greater)
ORDERING(less_equal)
ORDERING(greater_equal)

/* These broadcast only in batch mode, as within gfor. */
#define BINARY(name, types, function) \
    AF_API af_err af_##name(af_array *out, af_array lhs, af_array rhs, bool batch) { \
        RETURN_STATUS(apply(out, lhs, rhs, batch, types, function)); \
    }

BINARY(rem, REAL_TYPES, nearest_remainder)
BINARY(mod, REAL_TYPES, modulo)
BINARY(pow, ALL_TYPES, rhs && rhs->shared->holds_twos ? square : power)
BINARY(root, ALL_TYPES, root)
BINARY(atan2, REAL_TYPES & ~WHOLE_TYPES, weft_atan2)
BINARY(hypot, REAL_TYPES & ~WHOLE_TYPES, weft_hypot)
BINARY(cplx2, REAL_TYPES, make_complex)
BINARY(eq, ALL_TYPES, weft_equal)
BINARY(neq, ALL_TYPES, weft_not_equal)
BINARY(lt, ALL_TYPES, less)
BINARY(gt, ALL_TYPES, greater)
BINARY(le, ALL_TYPES, less_equal)
BINARY(ge, ALL_TYPES, greater_equal)
BINARY(and, ALL_TYPES, weft_logical_and)
BINARY(or, ALL_TYPES, weft_logical_or)
BINARY(bitand, WHOLE_TYPES, weft_bitwise_and)
BINARY(bitor, WHOLE_TYPES, weft_bitwise_or)
BINARY(bitxor, WHOLE_TYPES, weft_bitwise_xor)
BINARY(bitshiftl, WHOLE_TYPES, shift_left)
BINARY(bitshiftr, WHOLE_TYPES, shift_right)

/* These always broadcast. Some take sparse operands. */
#define ARITHMETIC(name, function, op) \
    AF_API af_err af_##name(af_array *out, af_array lhs, af_array rhs, bool batch) { \
        (void)batch; \
        RETURN_STATUS(is_sparse(lhs) || is_sparse(rhs) ? sparse_arithmetic(out, lhs, rhs, op) \
                                                       : apply(out, lhs, rhs, true, ALL_TYPES, function)); \
    }

ARITHMETIC(add, add, WEFT_OP_ADD)
ARITHMETIC(sub, subtract, WEFT_OP_SUB)
ARITHMETIC(mul, weft_mul, WEFT_OP_MUL)
ARITHMETIC(div, divide, WEFT_OP_DIV)
ARITHMETIC(minof, smaller, WEFT_OP_MINIMUM)
ARITHMETIC(maxof, larger, WEFT_OP_MAXIMUM)

static bool clamp(af_array *out, af_array in, af_array low, af_array high, bool batch) {
    const weft_array *value = value_of(in), *least = value_of(low), *most = value_among(high, TYPE_BIT(type_of(low)));
    af_dtype type = promoted_type(type_of(in), type_of(low));
    dim4 dims;
    if (!value || !least || !most || !combine_dims(dims_of(least), dims_of(most), false, &dims) ||
        !combine_dims(dims_of(value), dims, batch, &dims))
        return false;
    value = smaller(larger(operand_as(value, type), operand_as(least, type)), operand_as(most, type));
    return GIVE((result){out, value, type == AF_B8});
}

AF_API af_err af_clamp(af_array *out, af_array in, af_array low, af_array high, bool batch) {
    RETURN_STATUS(clamp(out, in, low, high, batch));
}
