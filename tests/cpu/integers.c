/* Formulas on integers of 4 and 8 bytes give what C gives on the host, at the ends of each type's range too. */
#include "tests/support/operands.h"

enum { VALUES = 13, PAIRS = VALUES * VALUES };

/* As the type's own bits, sign-extended if it is signed. */
static uint64_t wrapped(weft_dtype dtype, uint64_t bits) {
    return dtype == WEFT_I32 ? (uint64_t)(int64_t)(int32_t)bits : dtype == WEFT_U32 ? (uint32_t)bits : bits;
}

static uint64_t value_of(weft_dtype dtype, int number) {
    uint64_t highest = (uint64_t)1 << (8 * weft_dtype_size(dtype) - 1);
    const uint64_t values[VALUES] = {
        0,           1,          2,          -(uint64_t)1, -(uint64_t)7, highest,          highest - 1,
        highest + 1, 0x7fc00001, 0xffffffff, 0x100000001,  16777217,     0x123456789abcdef};
    return wrapped(dtype, values[number]);
}

static bool is_less(weft_dtype dtype, uint64_t a, uint64_t b) {
    return weft_dtype_kind(dtype) == WEFT_KIND_SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t on_host(weft_op op, weft_dtype dtype, uint64_t a, uint64_t b) {
    switch (op) {
    case WEFT_OP_NEGATIVE: return -a;
    case WEFT_OP_ABS: return is_less(dtype, a, 0) ? -a : a;
    case WEFT_OP_SQUARE: return a * a;
    case WEFT_OP_BITWISE_INVERT: return ~a;
    case WEFT_OP_ADD: return a + b;
    case WEFT_OP_SUB: return a - b;
    case WEFT_OP_MUL: return a * b;
    case WEFT_OP_MINIMUM: return is_less(dtype, a, b) ? a : b;
    case WEFT_OP_MAXIMUM: return is_less(dtype, a, b) ? b : a;
    case WEFT_OP_BITWISE_AND: return a & b;
    case WEFT_OP_BITWISE_OR: return a | b;
    case WEFT_OP_BITWISE_XOR: return a ^ b;
    case WEFT_OP_EQUAL: return a == b;
    case WEFT_OP_NOT_EQUAL: return a != b;
    case WEFT_OP_LESS: return is_less(dtype, a, b);
    case WEFT_OP_LESS_EQUAL: return !is_less(dtype, b, a);
    case WEFT_OP_GREATER: return is_less(dtype, b, a);
    default: return !is_less(dtype, a, b);
    }
}

/* The first or the second of every pair of values. */
static weft_array *operand(weft_dtype dtype, bool is_first) {
    uint64_t wide[PAIRS];
    uint32_t narrow[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        narrow[i] = (uint32_t)(wide[i] = value_of(dtype, is_first ? i / VALUES : i % VALUES));
    return weft_from_host(weft_dtype_size(dtype) == 4 ? (void *)narrow : wide, dtype, WEFT_DIMS(PAIRS));
}

/* Computes the pairs `width` at a time. A comparison is stored as bool if `as_bool`, and otherwise in the type. */
static void check(weft_op op, int arity, weft_dtype dtype, int width, bool as_bool) {
    weft_scope scope = weft_scope_begin();
    weft_array *a = operand(dtype, true), *b = operand(dtype, false);
    for (int first = 0; first + width <= PAIRS; first += width) {
        weft_subscript part = WEFT_INDEX(WEFT_RANGE(first, first + width));
        weft_array *result =
            weft_apply(op, (const weft_array *[]){weft_slice(a, part), weft_slice(b, part)}, (size_t)arity);
        result = weft_astype(as_bool ? test_stored(result) : result, dtype);
        union {
            uint64_t wide[PAIRS];
            uint32_t narrow[PAIRS];
        } got;
        assert_ok(weft_to_host(result, &got, (size_t)width * weft_dtype_size(dtype)));
        for (int i = 0; i < width; i++) {
            uint64_t x = value_of(dtype, (first + i) / VALUES), y = value_of(dtype, (first + i) % VALUES);
            if (wrapped(dtype, weft_dtype_size(dtype) == 4 ? got.narrow[i] : got.wide[i]) !=
                wrapped(dtype, on_host(op, dtype, x, y)))
                fail_msg("operation %d on %s is wrong for %llx and %llx, %d at a time", op, weft_dtype_name(dtype),
                         (unsigned long long)x, (unsigned long long)y, width);
        }
    }
    weft_scope_end(scope);
}

static void check_each(const weft_op *ops, size_t count, int arity, bool as_bool) {
    static const weft_dtype dtypes[] = {WEFT_I32, WEFT_U32, WEFT_I64, WEFT_U64};
    static const int widths[] = {1, 3, 7, VALUES, PAIRS};
    for (const weft_op *op = ops; op < ops + count; op++)
        for (size_t type = 0; type < sizeof dtypes / sizeof *dtypes; type++)
            for (size_t width = 0; width < sizeof widths / sizeof *widths; width++)
                check(*op, arity, dtypes[type], widths[width], as_bool);
}

#define OPS(...) (const weft_op[]){__VA_ARGS__}, sizeof((weft_op[]){__VA_ARGS__}) / sizeof(weft_op)

static void arithmetic_wraps(void **state) {
    (void)state;
    check_each(OPS(WEFT_OP_NEGATIVE, WEFT_OP_ABS, WEFT_OP_SQUARE, WEFT_OP_BITWISE_INVERT), 1, false);
    check_each(OPS(WEFT_OP_ADD, WEFT_OP_SUB, WEFT_OP_MUL, WEFT_OP_BITWISE_AND, WEFT_OP_BITWISE_OR, WEFT_OP_BITWISE_XOR),
               2, false);
}

static void order_follows_the_sign_of_the_type(void **state) {
    (void)state;
    check_each(OPS(WEFT_OP_MINIMUM, WEFT_OP_MAXIMUM), 2, false);
    for (int as_bool = 0; as_bool < 2; as_bool++)
        check_each(OPS(WEFT_OP_EQUAL, WEFT_OP_NOT_EQUAL, WEFT_OP_LESS, WEFT_OP_LESS_EQUAL, WEFT_OP_GREATER,
                       WEFT_OP_GREATER_EQUAL),
                   2, as_bool);
}

static void a_conversion_to_f32_rounds_to_nearest(void **state) {
    (void)state;
    double wanted[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        wanted[i] = (float)(int32_t)(value_of(WEFT_I32, i / VALUES) + value_of(WEFT_I32, i % VALUES)) * 0.5;
    weft_array *sum = weft_add(operand(WEFT_I32, true), operand(WEFT_I32, false));
    assert_elements(weft_mul(weft_astype(sum, WEFT_F32), weft_scalar(0.5)), 0, wanted, PAIRS);
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {
        SCOPED_TEST(arithmetic_wraps),
        SCOPED_TEST(order_follows_the_sign_of_the_type),
        SCOPED_TEST(a_conversion_to_f32_rounds_to_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
