#include "cli/check/oracle/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool is_floating(weft_dtype dtype) { return weft_dtype_kind(dtype) >= WEFT_KIND_REAL; }
bool is_complex(weft_dtype dtype) { return weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX; }

const real_format *format_of(weft_dtype floating) {
    static const real_format formats[] = {{WEFT_F16, 11, -14, 15, 65504},
                                          {WEFT_BF16, 8, -126, 127, 0x1.fep127L},
                                          {WEFT_F32, 24, -126, 127, FLT_MAX},
                                          {WEFT_F64, 53, -1022, 1023, DBL_MAX}};
    switch (floating) {
    case WEFT_F16: return &formats[0];
    case WEFT_BF16: return &formats[1];
    case WEFT_F32:
    case WEFT_C64: return &formats[2];
    default: return &formats[3];
    }
}

static int exponent_in(const real_format *format, long double value) {
    int exponent = value == 0 ? format->min_exponent : ilogbl(value);
    return exponent < format->min_exponent ? format->min_exponent : exponent;
}

long double real_spacing(weft_dtype floating, long double magnitude) {
    const real_format *format = format_of(floating);
    return scalbnl(1, exponent_in(format, magnitude) - format->digits + 1);
}

long double real_round(weft_dtype floating, long double value) {
    const real_format *format = format_of(floating);
    if (format->dtype == WEFT_F64)
        return (double)value;
    if (format->dtype == WEFT_F32)
        return (float)value;
    if (!isfinite(value))
        return value;
    long double spacing = real_spacing(floating, value);
    long double rounded = rintl(value / spacing) * spacing;
    return fabsl(rounded) > format->largest ? copysignl(INFINITY, value) : rounded;
}

bool is_subnormal(weft_dtype dtype, number value) {
    if (!is_floating(dtype))
        return false;
    long double normal = scalbnl(1, format_of(dtype)->min_exponent);
    return (value.re != 0 && fabsl(value.re) < normal) || (value.im != 0 && fabsl(value.im) < normal);
}

uint64_t integer_bits(long double value) { return value < 0 ? 0 - (uint64_t)-value : (uint64_t)value; }

long double integer_wrap(weft_dtype dtype, uint64_t bits) {
    if (dtype == WEFT_BOOL)
        return bits != 0;
    uint64_t mask = UINT64_MAX >> (64 - 8 * weft_dtype_size(dtype));
    bits &= mask;
    if (weft_dtype_kind(dtype) == WEFT_KIND_SIGNED && bits > mask / 2)
        return -(long double)(mask - bits) - 1;
    return (long double)bits;
}

long double highest_of(weft_dtype dtype) {
    if (is_floating(dtype))
        return INFINITY;
    size_t width = dtype == WEFT_BOOL ? 1 : 8 * weft_dtype_size(dtype) - (weft_dtype_kind(dtype) == WEFT_KIND_SIGNED);
    return (long double)(UINT64_MAX >> (64 - width));
}

long double lowest_of(weft_dtype dtype) {
    return weft_dtype_kind(dtype) >= WEFT_KIND_SIGNED ? -highest_of(dtype) - 1 : 0;
}

number number_convert(number value, weft_dtype from, weft_dtype to) {
    if (to == WEFT_BOOL)
        return number_of(!number_is_zero(value));
    if (is_floating(to))
        return (number){real_round(to, value.re), is_complex(to) ? real_round(to, value.im) : 0};
    if (is_floating(from))
        value.re = isnan(value.re) ? 0 : fminl(fmaxl(truncl(value.re), lowest_of(to)), highest_of(to));
    return number_of(integer_wrap(to, integer_bits(value.re)));
}

/* Magnitudes of a 16-bit type count up from 0 in steps of one spacing, through the subnormals and each binade. */
static int binade_size(weft_dtype dtype) { return dtype == WEFT_F16 ? 1024 : 128; }

static uint16_t encode_short(long double value, weft_dtype dtype) {
    const real_format *format = format_of(dtype);
    int binade = binade_size(dtype), infinity = 0x8000 - binade, magnitude = infinity;
    if (isnan(value))
        magnitude = infinity + binade / 2;
    else if (isfinite(value))
        magnitude = (exponent_in(format, value) - format->min_exponent) * binade +
                    (int)(fabsl(value) / real_spacing(dtype, value));
    return (uint16_t)(magnitude | (signbit(value) ? 0x8000 : 0));
}

static long double decode_short(uint16_t bits, weft_dtype dtype) {
    const real_format *format = format_of(dtype);
    int binade = binade_size(dtype), infinity = 0x8000 - binade, magnitude = bits & 0x7fff;
    int above = magnitude < binade ? 0 : magnitude / binade - 1;
    long double value = scalbnl(magnitude - above * binade, format->min_exponent + above - format->digits + 1);
    if (magnitude >= infinity)
        value = magnitude == infinity ? INFINITY : NAN;
    return copysignl(value, bits & 0x8000 ? -1 : 1);
}

typedef union element {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32[2];
    double f64[2];
} element;

void number_encode(number value, weft_dtype dtype, void *bytes) {
    size_t size = weft_dtype_size(dtype);
    element stored;
    if (dtype == WEFT_F32 || dtype == WEFT_C64)
        stored = (element){.f32 = {(float)value.re, (float)value.im}};
    else if (dtype == WEFT_F64 || dtype == WEFT_C128)
        stored = (element){.f64 = {(double)value.re, (double)value.im}};
    else if (is_floating(dtype))
        stored.u16 = encode_short(value.re, dtype);
    else if (size == 1)
        stored.u8 = (uint8_t)integer_bits(value.re);
    else if (size == 2)
        stored.u16 = (uint16_t)integer_bits(value.re);
    else if (size == 4)
        stored.u32 = (uint32_t)integer_bits(value.re);
    else
        stored.u64 = integer_bits(value.re);
    memcpy(bytes, &stored, size);
}

number number_decode(const void *bytes, weft_dtype dtype) {
    size_t size = weft_dtype_size(dtype);
    element stored = {.f64 = {0, 0}};
    memcpy(&stored, bytes, size);
    if (dtype == WEFT_F32 || dtype == WEFT_C64)
        return (number){stored.f32[0], stored.f32[1]};
    if (dtype == WEFT_F64 || dtype == WEFT_C128)
        return (number){stored.f64[0], stored.f64[1]};
    if (is_floating(dtype))
        return number_of(decode_short(stored.u16, dtype));
    uint64_t bits = size == 1 ? stored.u8 : size == 2 ? stored.u16 : size == 4 ? stored.u32 : stored.u64;
    /* A bool keeps its byte, so that one which is neither 0 nor 1 shows. */
    return number_of(integer_wrap(dtype == WEFT_BOOL ? WEFT_U8 : dtype, bits));
}

bool number_is_nan(number value) { return isnan(value.re) || isnan(value.im); }
bool number_is_finite(number value) { return isfinite(value.re) && isfinite(value.im); }
bool number_is_zero(number value) { return value.re == 0 && value.im == 0; }

long double finite_magnitude(long double part) { return isfinite(part) ? fabsl(part) : 0; }

static bool parts_identical(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

bool number_identical(number a, number b) { return parts_identical(a.re, b.re) && parts_identical(a.im, b.im); }

number_text number_format(number value, weft_dtype dtype) {
    number_text result;
    int digits = !is_floating(dtype) ? 20 : format_of(dtype)->dtype == WEFT_F64 ? 17 : 9;
    if (is_complex(dtype))
        snprintf(result.text, sizeof result.text, "%.*Lg%+.*Lgj", digits, value.re, digits, value.im);
    else
        snprintf(result.text, sizeof result.text, "%.*Lg", digits, value.re);
    return result;
}
