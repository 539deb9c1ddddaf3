#include "runtime/library/files/real_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent. Written without a point, it means the same to strtod in every locale. */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static decimal nearest_decimal(double value, int digit_count) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", digit_count - 1, value);
    const char *mark = strrchr(text, 'e');
    decimal number = {0, (int)strtol(mark + 1, NULL, 10) - (digit_count - 1)};
    for (const char *at = text; at < mark; at++)
        if (*at >= '0' && *at <= '9')
            number.digits = number.digits * 10 + (uint64_t)(*at - '0');
    return number;
}

static double round_to_bits(double value, int precision, int least_exponent) {
    int exponent = ilogb(value);
    int unit = (exponent > least_exponent ? exponent : least_exponent) - (precision - 1);
    return ldexp(nearbyint(ldexp(value, -unit)), unit);
}

static double read_as(decimal number, weft_dtype dtype) {
    char text[64];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.digits, number.exponent);
    switch (dtype) {
    case WEFT_F16: return round_to_bits(strtod(text, NULL), 11, -14);
    case WEFT_BF16: return round_to_bits(strtod(text, NULL), 8, -126);
    case WEFT_F32: return strtof(text, NULL);
    default: return strtod(text, NULL);
    }
}

static decimal shortest_decimal(double value, weft_dtype dtype) {
    for (int count = 1; count < DBL_DECIMAL_DIG; count++) {
        decimal number = nearest_decimal(value, count);
        if (read_as(number, dtype) == value)
            return number;
        /* A power of two has more room above it than below, so the next decimal may do where the nearest does not. */
        number.digits++;
        if (read_as(number, dtype) == value)
            return number;
    }
    return nearest_decimal(value, DBL_DECIMAL_DIG);
}

weft_real_text weft_format_real(double value, weft_dtype dtype) {
    weft_real_text out;
    const char *sign = signbit(value) && !isnan(value) ? "-" : "";
    if (!isfinite(value) || value == 0) {
        snprintf(out.text, sizeof out.text, "%s%s", sign, isnan(value) ? "nan" : isinf(value) ? "inf" : "0.");
        return out;
    }
    decimal number = shortest_decimal(fabs(value), dtype);
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number.digits);
    int whole = count + number.exponent; /* digits before the point */
    static const char zeros[] = "00000000";
    if (whole > 8 || whole < -3)
        snprintf(out.text, sizeof out.text, "%s%c.%se%+03d", sign, digits[0], digits + 1, whole - 1);
    else if (whole <= 0)
        snprintf(out.text, sizeof out.text, "%s0.%.*s%s", sign, -whole, zeros, digits);
    else if (whole >= count)
        snprintf(out.text, sizeof out.text, "%s%s%.*s.", sign, digits, whole - count, zeros);
    else
        snprintf(out.text, sizeof out.text, "%s%.*s.%s", sign, whole, digits, digits + whole);
    return out;
}
