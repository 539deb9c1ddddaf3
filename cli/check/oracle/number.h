/* One element of any type, as the oracle holds it. Nothing in this folder shares code with the kernels. */
#ifndef WEFT_CHECK_ORACLE_NUMBER_H
#define WEFT_CHECK_ORACLE_NUMBER_H

#include <float.h>
#include <weft/array.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the oracle keeps 64-bit integers in a long double");

typedef struct number {
    long double re, im;
} number;

static inline number number_of(long double value) { return (number){value, 0}; }
static inline number number_times(number a, number b) {
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* A floating type, or one part of a complex one. */
typedef struct real_format {
    weft_dtype dtype;
    int digits;       /* bits of precision */
    int min_exponent; /* of the smallest normal value */
    int max_exponent; /* of the largest finite value */
    long double largest;
} real_format;

bool is_floating(weft_dtype dtype);
bool is_complex(weft_dtype dtype);
const real_format *format_of(weft_dtype floating);

/* The distance between neighbouring values of a floating type near `magnitude`. */
long double real_spacing(weft_dtype floating, long double magnitude);

/* The nearest value of a floating type, ties to even. */
long double real_round(weft_dtype floating, long double value);

bool is_subnormal(weft_dtype dtype, number value);

/* An integer modulo 2^64, and the value of an integer type that has those low bits. */
uint64_t integer_bits(long double value);
long double integer_wrap(weft_dtype dtype, uint64_t bits);

/* The limits of an ordered type; infinite for a floating one. */
long double lowest_of(weft_dtype dtype);
long double highest_of(weft_dtype dtype);

/* What weft_astype must give. */
number number_convert(number value, weft_dtype from, weft_dtype to);

/* To and from memory. `value` must be one of the type's. */
void number_encode(number value, weft_dtype dtype, void *bytes);
number number_decode(const void *bytes, weft_dtype dtype);

bool number_is_nan(number value);
bool number_is_finite(number value);
bool number_is_zero(number value);

/* 0 for NaN and the infinities. */
long double finite_magnitude(long double part);

/* Whether the bits are the same, with all NaNs counting as one. */
bool number_identical(number a, number b);

typedef struct number_text {
    char text[72];
} number_text;

/* With enough digits to identify the value. */
number_text number_format(number value, weft_dtype dtype);

#endif
