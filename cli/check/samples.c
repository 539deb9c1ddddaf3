#include "cli/check/samples.h"

#include <math.h>

#define COUNT(list) ((int64_t)(sizeof(list) / sizeof *(list)))

uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_below(uint64_t *state, int64_t limit) { return (int64_t)(random_bits(state) % (uint64_t)limit); }

static long double random_unit(uint64_t *state) { return (long double)(int64_t)(random_bits(state) >> 1) * 0x1p-63L; }
static long double random_sign(uint64_t *state) { return random_bits(state) & 1 ? -1 : 1; }

enum { SPECIAL_COUNT = 48, SPECIAL_PARTS = 13 };

/* The first SPECIAL_PARTS make up the special complex values. */
static long double special_real(weft_dtype dtype, int64_t which) {
    const real_format *format = format_of(dtype);
    long double tiny = real_spacing(dtype, 0), normal = scalbnl(1, format->min_exponent);
    const long double values[SPECIAL_COUNT] = {
        0, -0.0L, 1, -1, INFINITY, -INFINITY, NAN, 0.5, 2, -2, tiny, format->largest, -format->largest, -NAN, -tiny,
        normal, normal - tiny, 3, -3, 0.1L,
        /* Ties and near ties of rounding to whole numbers. */
        -0.5, 1.5, 2.5, -2.5, 0.5 - real_spacing(dtype, 0.25), 1 / real_spacing(dtype, 1) + 1,
        /* Just past the integer types and f16. */
        127.5, 128, -129, 256, 32768, 65520, 0x1p31, -0x1p31, 0x1p32, 0x1p63, -0x1p63, 0x1p64,
        /* These round differently to f16 and bf16 by way of f32. */
        1 + 0x1p-11 + 0x1p-30, 1 + 0x1p-8 + 0x1p-30,
        /* Zeros and poles of the circular functions; where exponentials overflow or turn subnormal. */
        M_PI, M_PI_2, 88.7, 89.3, -100, 709.7, 710.4, -740};
    return values[which];
}

static uint64_t special_integer(weft_dtype dtype, int64_t which) {
    uint64_t low = integer_bits(lowest_of(dtype)), high = integer_bits(highest_of(dtype));
    const uint64_t values[] = {
        0, 1, 2, 3, 10, -1ULL, -2ULL, -3ULL, -10ULL, low, low + 1, high, high - 1, high / 2 + 1,
        /* Shifts around each width. */
        7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 256, 1ULL << 32,
        /* The first that each floating type rounds, and ones that round differently in two steps. */
        257, 2049, 65519, 65520, (1ULL << 24) + 1, (1ULL << 53) + 1, (1ULL << 24) + (1ULL << 16) + 1,
        (1ULL << 60) + (1ULL << 36) + 1, (1ULL << 60) + (1ULL << 52) + 1};
    return values[which % COUNT(values)];
}

static long double any_real(weft_dtype dtype, uint64_t *state) {
    const real_format *format = format_of(dtype);
    long double value = random_sign(state) * random_unit(state);
    int least = format->min_exponent - format->digits;
    switch (random_below(state, 8)) {
    case 0: return value;
    case 1: return value * 4;
    case 2: return value * 16;
    case 3: return value * format->max_exponent * 0.75L;
    case 4: return rintl(value * 64) / 4;
    case 5: return random_sign(state) * (1 + scalbnl(value, -(int)random_below(state, format->digits)));
    case 6: return scalbnl(value, (int)random_below(state, 60) - 30);
    default: return scalbnl(value, least + (int)random_below(state, format->max_exponent + 2 - least));
    }
}

static number special(recipe values, int64_t index, uint64_t *state) {
    weft_dtype dtype = values.dtype;
    bool listed = index < (int64_t)SPECIAL_COUNT * SPECIAL_COUNT;
    int64_t which = values.seed == 0 ? index : values.seed == 1 ? index / SPECIAL_COUNT : random_below(state, 1 << 20);
    if (is_complex(dtype) && listed) {
        which = values.seed == 0 ? index : random_below(state, 1 << 20);
        return (number){special_real(dtype, which % SPECIAL_PARTS),
                        special_real(dtype, which / SPECIAL_PARTS % SPECIAL_PARTS)};
    }
    if (is_floating(dtype) && listed)
        return number_of(special_real(dtype, which % SPECIAL_COUNT));
    /* 65536 of these in a row are every value of a 16-bit type. */
    if (weft_dtype_size(dtype) == 2 && values.seed == 0 && !listed)
        return number_decode(&(uint16_t){(uint16_t)(index * 40503)}, dtype);
    if (is_floating(dtype)) {
        long double real = any_real(dtype, state);
        return (number){real, any_real(dtype, state)};
    }
    uint64_t bits = random_bits(state);
    bits >>= random_below(state, 64);
    if (listed)
        bits = special_integer(dtype, which % SPECIAL_COUNT);
    else if (random_sign(state) < 0)
        bits = ~bits;
    return number_of(integer_wrap(dtype, dtype == WEFT_BOOL ? bits & 1 : bits));
}

static number plain(weft_dtype dtype, uint64_t *state) {
    if (!is_floating(dtype))
        return number_of(integer_wrap(dtype, random_bits(state) >> (dtype == WEFT_BOOL ? 63 : 0)));
    long double real = random_unit(state) * 8 - 4;
    return (number){real, random_unit(state) * 8 - 4};
}

static number small(weft_dtype dtype, uint64_t *state) {
    if (dtype == WEFT_BOOL)
        return plain(dtype, state);
    long double real = (long double)random_below(state, 17) - 8;
    return (number){lowest_of(dtype) < 0 ? real : fabsl(real), (long double)random_below(state, 17) - 8};
}

static number factor(weft_dtype dtype, bool rare, uint64_t *state) {
    if (!is_floating(dtype)) /* an odd number never wraps a product to 0 */
        return number_of(integer_wrap(dtype, random_bits(state) | 1));
    long double value = random_sign(state);
    if (rare)
        value *= random_sign(state) < 0 ? 0.5 : 2;
    return is_complex(dtype) && random_sign(state) < 0 ? (number){0, value} : number_of(value);
}

static number hole(weft_dtype dtype, uint64_t *state) {
    const long double values[] = {lowest_of(dtype), highest_of(dtype), 0, -0.0L, NAN, -NAN};
    return number_of(values[random_below(state, is_floating(dtype) ? COUNT(values) : 3)]);
}

static number index_into(weft_dtype dtype, int64_t extent, uint64_t *state) {
    long double first = fmaxl(lowest_of(dtype), (long double)-extent);
    long double last = fminl(highest_of(dtype), (long double)extent - 1);
    return number_of(first + (long double)random_below(state, (int64_t)(last - first) + 1));
}

static number sample(recipe values, int64_t index) {
    weft_dtype dtype = values.dtype;
    uint64_t state = values.seed;
    state = random_bits(&state) + (uint64_t)index * 0xd1342543de82ef95;
    bool rare = values.period > 0 && random_below(&state, values.period) == 0;
    switch (values.samples) {
    case SAMPLES_SPECIAL: return special(values, index, &state);
    case SAMPLES_SMALL: return small(dtype, &state);
    case SAMPLES_UNIT: return is_floating(dtype) ? number_of(random_unit(&state)) : plain(dtype, &state);
    case SAMPLES_FACTORS: return factor(dtype, rare, &state);
    case SAMPLES_HOLES: return rare ? hole(dtype, &state) : plain(dtype, &state);
    case SAMPLES_SPARSE: return rare ? factor(dtype, true, &state) : number_of(0);
    case SAMPLES_DENSE: return rare ? number_of(0) : factor(dtype, true, &state);
    case SAMPLES_INDICES: return index_into(dtype, values.period, &state);
    default: return plain(dtype, &state);
    }
}

tensor samples_make(recipe values, shape of, bool subnormals) {
    tensor result = tensor_zeros(values.dtype, of);
    bool floating = is_floating(values.dtype);
    for (int64_t i = 0; i < result.size; i++) {
        number value = sample(values, i);
        value = floating ? number_convert(value, values.dtype, values.dtype) : number_of(value.re);
        result.at[i] = !subnormals && is_subnormal(values.dtype, value) ? number_of(0) : value;
    }
    return result;
}
