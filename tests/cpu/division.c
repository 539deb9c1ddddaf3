/* Integer division by one divisor, which the plugin does by multiplying, is exact at the extremes of every type. */
#include "tests/support/testing.h"

__extension__ typedef __int128 wide;

enum { NEAR = 2, MOST_VALUES = 1024 };

typedef struct numbers {
    wide least, most;
    int count;
    wide values[MOST_VALUES];
} numbers;

static void add_near(numbers *list, wide centre) {
    for (wide value = centre - NEAR; value <= centre + NEAR; value++)
        if (value >= list->least && value <= list->most)
            list->values[list->count++] = value;
}

/* The numbers of a type that lie near a power of two or a third of one, of either sign. */
static numbers extremes(weft_dtype dtype) {
    int bits = 8 * (int)weft_dtype_size(dtype);
    wide least = weft_dtype_kind(dtype) == WEFT_KIND_SIGNED ? -((wide)1 << (bits - 1)) : 0;
    numbers list = {.least = least, .most = least + ((wide)1 << bits) - 1};
    for (int bit = 0; bit <= bits; bit++) {
        add_near(&list, (wide)1 << bit);
        add_near(&list, -((wide)1 << bit));
        add_near(&list, ((wide)1 << bit) / 3);
    }
    return list;
}

/* Converting to a narrower integer keeps the low bits. */
static weft_array *array_of(const wide *values, int count, weft_dtype dtype) {
    uint64_t bits[MOST_VALUES];
    for (int i = 0; i < count; i++)
        bits[i] = (uint64_t)values[i];
    weft_array *array = weft_astype(weft_from_host(bits, WEFT_U64, WEFT_DIMS(count)), dtype);
    assert_ok(weft_eval(array));
    return array;
}

static void assert_integers(const weft_array *array, const wide *values, int count) {
    uint64_t got[MOST_VALUES], wanted[MOST_VALUES];
    assert_ok(weft_to_host(array, got, sizeof got));
    assert_ok(weft_to_host(array_of(values, count, weft_dtype_of(array)), wanted, sizeof wanted));
    assert_memory_equal(got, wanted, (size_t)count * weft_dtype_size(weft_dtype_of(array)));
}

/* A reciprocal that is too coarse fails first beside the largest multiples of the divisor. */
static void divide_by(weft_dtype dtype, wide divisor) {
    numbers list = extremes(dtype);
    add_near(&list, list.most / divisor * divisor);
    add_near(&list, list.least / divisor * divisor);
    wide quotients[MOST_VALUES], remainders[MOST_VALUES];
    for (int i = 0; i < list.count; i++) {
        wide value = list.values[i];
        quotients[i] = value / divisor - (value % divisor != 0 && (value < 0) != (divisor < 0));
        remainders[i] = value - quotients[i] * divisor;
    }
    weft_scope scope = weft_scope_begin();
    weft_array *x = array_of(list.values, list.count, dtype);
    weft_array *scalar = divisor < 0 ? weft_scalar_int((int64_t)divisor) : weft_scalar_uint((uint64_t)divisor);
    assert_integers(weft_floor_divide(x, scalar), quotients, list.count);
    assert_integers(weft_remainder(x, scalar), remainders, list.count);
    weft_scope_end(scope);
}

static void quotients_round_down_and_remainders_take_the_sign_of_the_divisor(void **state) {
    (void)state;
    static const weft_dtype types[] = {WEFT_I8, WEFT_I16, WEFT_I32, WEFT_I64, WEFT_U8, WEFT_U16, WEFT_U32, WEFT_U64};
    for (size_t type = 0; type < sizeof types / sizeof *types; type++) {
        numbers divisors = extremes(types[type]);
        for (int i = 0; i < divisors.count; i++)
            if (divisors.values[i] != 0)
                divide_by(types[type], divisors.values[i]);
    }
}

int main(void) {
    require_backend();
    const struct CMUnitTest tests[] = {SCOPED_TEST(quotients_round_down_and_remainders_take_the_sign_of_the_divisor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
