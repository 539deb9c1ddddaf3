/* The f64 functions in which libmvec is less accurate than NumPy's tests allow, for instruction sets with a fused
 * multiply-add. These are within 1.5 ulps of the true value, so at most one step from the correctly rounded one.
 *
 * They have no branches and no tables, so that a loop over them vectorises. The polynomials are minimax fits, with the
 * lowest power first. A constant that ends in _LOW is what the one before it lacks of the true value. */

/* On x86, GCC interleaves independent chains of arithmetic only when asked to. Before version 12, asking in this way
 * could undo options of the command line. */
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "plugins/cpu/simd/double_math.h"

#include "platform/processor.h"

#include <string.h>

static const f64 LOG2_E = 0x1.71547652b82fep+0, LOG_2 = 0x1.62e42fefa39efp-1, LOG_2_LOW = 0x1.abc9e3b39803fp-56;
static const f64 HALF_PI = 0x1.921fb54442d18p+0, HALF_PI_LOW = 0x1.1a62633p-54, HALF_PI_LOWEST = 0x1.45c06e0e68948p-86;

/* Arguments past these sizes go to the C library. Up to the first, 2^n and 2^-n below are normal numbers. Up to the
 * second, a whole multiple of HALF_PI_LOW is exact. */
static const f64 LARGE_EXPONENT = 708, LARGE_ANGLE = 0x1p24;

/* Adding this rounds a value to an integer, which is then in the last bits of the sum. */
static const f64 ROUNDER = 0x1.8p52;

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, MOST_TERMS = 8 };

/* Clang vectorises the callers only if this loop has a fixed length. */
WEFT_INLINE f64 horner(f64 x, const f64 *coefficients, int count) {
    f64 sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (int i = MOST_TERMS - 1; i >= 0; i--)
        if (i < count - 1)
            sum = fma(sum, x, coefficients[i]);
    return sum;
}
#define POLYNOMIAL(x, coefficients) horner(x, coefficients, sizeof(coefficients) / sizeof(f64))

/* `x`, negated if the top bit of `bits` is set. */
WEFT_INLINE f64 flip_sign(f64 x, u64 bits) { return f64_of_bits(bits_of_f64(x) ^ (bits & UINT64_C(1) << 63)); }

/* exp x = 2^n exp r, where x = n ln 2 + r. */
WEFT_INLINE f64 own_exp(f64 x) {
    static const f64 even[] = {0.5000000000000011, 0.041666666666530704, 0.0013888888943505253, 2.480149321452408e-05,
                               2.763021083559671e-07};
    static const f64 odd[] = {0.16666666666666413, 0.008333333333494335, 0.0001984126950657045, 2.755758656207546e-06,
                              2.4999959285068097e-08};
    f64 rounded = fma(x, LOG2_E, ROUNDER), n = rounded - ROUNDER;
    f64 r = fma(n, -LOG_2_LOW, fma(n, -LOG_2, x)), z = r * r;
    f64 power = 1 + fma(z, fma(r, POLYNOMIAL(z, odd), POLYNOMIAL(z, even)), r);
    return f64_of_bits(bits_of_f64(power) + (bits_of_f64(rounded) << FRACTION_BITS));
}

/* sinh |x| = sinh(n ln 2) cosh r + cosh(n ln 2) sinh r, where |x| = n ln 2 + r. Nothing cancels for n = 0. */
WEFT_INLINE f64 own_sinh(f64 x) {
    static const f64 even[] = {0.5000000000000013, 0.041666666666514286, 0.0013888888947261198, 2.4801489722959798e-05,
                               2.76313497201333e-07};
    static const f64 odd[] = {0.16666666666666677, 0.008333333333321615, 0.00019841269886160224, 2.7557244180287585e-06,
                              2.510904543610141e-08};
    f64 size = fabs(x), rounded = fma(size, LOG2_E, ROUNDER), n = rounded - ROUNDER;
    f64 high = fma(n, -LOG_2, size), low = n * -LOG_2_LOW, r = high + low, z = r * r;
    u64 exponent = bits_of_f64(rounded) << FRACTION_BITS;
    f64 up = f64_of_bits(bits_of_f64(0.5) + exponent), down = f64_of_bits(bits_of_f64(0.5) - exponent);
    f64 sinh_n = up - down, cosh_n = up + down, lost = up - sinh_n - down;
    f64 tail = fma(cosh_n, fma(r * z, POLYNOMIAL(z, odd), low), fma(sinh_n * z, POLYNOMIAL(z, even), lost));
    return flip_sign(sinh_n + fma(cosh_n, high, tail), bits_of_f64(x));
}

/* Past 1/2, asin |x| = pi/2 - 2 asin(sqrt((1 - |x|) / 2)). There pi/2 is added in two parts, the first without
 * rounding. */
WEFT_INLINE f64 own_asin(f64 x) {
    static const f64 even[] = {0.16666666666665383,  0.04464285682349113,  0.022371753527113222,
                               0.013884598986703696, 0.006510869349123027, -0.016293995995255977};
    static const f64 odd[] = {0.07500000000343027,  0.030381959331036407, 0.01735977105506867,
                              0.012173275788386733, 0.0195738597214109,   0.031958908920325414};
    f64 size = fabs(x), folded = fma(size, -0.5, 0.5), z = folded < x * x ? folded : x * x, square = z * z;
    f64 root = -2 * sqrt(folded), linear = size > 0.5 ? root : size;
    f64 series = fma(z, POLYNOMIAL(square, odd), POLYNOMIAL(square, even));
    f64 first = size > 0.5 ? 0.5 - 0x1p-52 + 0x1p-54 : 0, second = size > 0.5 ? HALF_PI - 0.5 + 0x1p-52 : 0;
    return flip_sign(second + fma(linear * z, series, first + linear), bits_of_f64(x));
}

/* k ln 2 / 2 + atanh s + `extra`, for a small `extra` and s from -0.12 to 0.283. `power` is 2^k. */
WEFT_INLINE f64 half_logarithm(f64 power, f64 s, f64 extra) {
    static const f64 even[] = {0.3333333333333358, 0.1428571430693537, 0.0909099307475725, 0.06708213267897489,
                               0.07632924603594887};
    static const f64 odd[] = {0.19999999999875923, 0.11111109334114778, 0.07689919631118912, 0.054527908073457546};
    f64 k = f64_of_bits(bits_of_f64(power) >> FRACTION_BITS | bits_of_f64(ROUNDER)) - (ROUNDER + EXPONENT_BIAS);
    f64 z = s * s, square = z * z, series = fma(z, POLYNOMIAL(square, odd), POLYNOMIAL(square, even));
    return fma(k, LOG_2 / 2, s + fma(s * z, series, fma(k, LOG_2_LOW / 2, extra)));
}

/* The power of 2 that is between 0.56 and 1.27 times a / b. The bits of a number are nearly its logarithm. */
WEFT_INLINE f64 power_near(f64 a, f64 b) {
    return f64_of_bits((bits_of_f64(a) - bits_of_f64(b) + bits_of_f64(1.25)) & bits_of_f64(INFINITY));
}

/* atanh |x| is half the logarithm of u = (1 + |x|) / (1 - |x|), and s = (u - 2^k) / (u + 2^k). */
WEFT_INLINE f64 own_atanh(f64 x) {
    f64 size = fabs(x), power = power_near(1 + size, 1 - size), sum = 1 + power, difference = 1 - power;
    f64 s = fma(sum, size, difference) / fma(difference, size, sum);
    return flip_sign(half_logarithm(power, s, 0), bits_of_f64(x));
}

/* acosh x is the logarithm of u = x + sqrt(x^2 - 1), with s as above. Near 1 it is about as large as the root and as
 * twice s, so the roundings of both are corrected, through the same division. */
WEFT_INLINE f64 own_acosh(f64 x) {
    f64 t = x - 1, root = sqrt(fma(t, t, t + t)), root_error = fma(t, t, fma(-root, root, t + t));
    f64 power = power_near(x + root, 1), rest = x - power, top = rest + root, twice = power + power;
    f64 inverse = 1 / fma(root, top + twice, 0x1p-200), s = top * root * inverse;
    f64 residue = fma(-s, top, fma(-s, twice, root) + rest);
    return half_logarithm(power, s, fma(residue, root, 0.5 * root_error) * inverse) * (x < 1 ? NAN : 2.0);
}

/* An angle as `quarters` times pi/2, plus `r`, less the tiny `excess`. Only the last bits of `quarters` count. */
typedef struct reduced_angle {
    u64 quarters;
    f64 r, excess;
} reduced_angle;

/* Of `x` plus `turn` times pi/2. `rest` and `r - rest` are exact, so `excess` takes up the rounding of `r`. */
WEFT_INLINE reduced_angle reduce_angle(f64 x, int turn) {
    f64 rounded = fma(x, 0x1.45f306dc9c883p-1, ROUNDER + turn), n = rounded - (ROUNDER + turn);
    f64 rest = fma(n, -HALF_PI, x), r = fma(n, -HALF_PI_LOW, rest);
    return (reduced_angle){bits_of_f64(rounded), r, fma(n, HALF_PI_LOWEST, fma(n, HALF_PI_LOW, r - rest))};
}

WEFT_INLINE bool in_odd_quarter(reduced_angle angle) { return (i64)(angle.quarters << 63) < 0; }

/* The terms after `r` are subtracted from it, which keeps the sign of a zero. */
WEFT_INLINE f64 sine_of(reduced_angle angle) {
    static const f64 sines[] = {0.16666666666666632,    -0.008333333333322415, 0.00019841269829808125,
                                -2.755731369202438e-06, 2.505075813144286e-08, -1.589679657043897e-10};
    static const f64 cosines[] = {1,
                                  -0.5,
                                  0.0416666666666666,
                                  -0.0013888888888874125,
                                  2.4801587289482557e-05,
                                  -2.7557314352437194e-07,
                                  2.0875723287006377e-09,
                                  -1.1359648498752034e-11};
    f64 r = angle.r, z = r * r;
    f64 sine = r - fma(r * z, POLYNOMIAL(z, sines), angle.excess), cosine = POLYNOMIAL(z, cosines);
    return flip_sign(in_odd_quarter(angle) ? cosine : sine, angle.quarters << 62);
}

WEFT_INLINE f64 own_sin(f64 x) { return sine_of(reduce_angle(x, 0)); }
WEFT_INLINE f64 own_cos(f64 x) { return sine_of(reduce_angle(x, 1)); }

/* tan r is an odd polynomial over an even one, and in odd quarters the result is -1 / tan r. What rounding added to
 * each of the two is kept, and one step of correction takes it out of the quotient. */
WEFT_INLINE f64 own_tan(f64 x) {
    static const f64 odd_terms[] = {0.12828247435617052, -0.002805807249295165, 7.482559182874859e-06};
    static const f64 even_terms[] = {-0.4616158076895019, 0.02334440981240381, -0.00020843210572581093};
    reduced_angle angle = reduce_angle(x, 0);
    f64 r = angle.r, z = r * r;
    f64 drop = fma(r * z, POLYNOMIAL(z, odd_terms), angle.excess), odd = r - drop, odd_excess = odd - r + drop;
    f64 slope = POLYNOMIAL(z, even_terms), even = fma(z, slope, 1), even_excess = fma(-z, slope, even - 1);
    bool inverted = in_odd_quarter(angle);
    f64 top = inverted ? even : odd, top_excess = inverted ? even_excess : odd_excess;
    f64 bottom = inverted ? odd : even, bottom_excess = inverted ? odd_excess : even_excess;
    f64 inverse = 1 / bottom, quotient = top * inverse;
    f64 excess = fma(-quotient, bottom_excess, fma(quotient, bottom, -top) + top_excess);
    return flip_sign(fma(-excess, inverse, quotient), angle.quarters << 63);
}

/* The top bit is set if `x` is a NaN, or larger in size than `limit`. */
WEFT_INLINE u64 exceeds(f64 x, f64 limit) { return bits_of_f64(limit) - bits_of_f64(fabs(x)); }

WEFT_INLINE bool any_exceeds(int64_t chunks, cpu_block values, f64 limit) {
    int64_t count = values.step ? chunks * CPU_CHUNK : CPU_CHUNK;
    u64 beyond = 0;
#pragma omp simd reduction(| : beyond)
    for (int64_t j = 0; j < count; j++)
        beyond |= exceeds(((const f64 *)values.data)[j], limit);
    return beyond >> 63;
}

/* Which function gives a lane's result depends on that lane's value alone. `library` is NULL if `own` takes any
 * argument. The two halves of a chunk are computed together, since the steps of one wait for each other. */
WEFT_INLINE void apply(f64 (*own)(f64), f64 (*library)(f64), f64 limit, int64_t chunks, f64 *lanes, cpu_block values) {
    enum { HALF = CPU_CHUNK / 2 };
    bool all_usual = !library || !any_exceeds(chunks, values, limit);
    for (; chunks > 0; chunks--, lanes += CPU_CHUNK, values.data += values.step) {
        const f64 *x = (const f64 *)values.data;
        f64 arguments[CPU_CHUNK];
        bool unusual = !all_usual && any_exceeds(1, values, limit);
        if (unusual) /* The results may overwrite them. */
            memcpy(arguments, x, sizeof arguments);
#pragma omp simd
        for (int j = 0; j < HALF; j++) {
            f64 first = own(x[j]), second = own(x[j + HALF]);
            lanes[j] = first;
            lanes[j + HALF] = second;
        }
        for (int j = 0; unusual && j < CPU_CHUNK; j++)
            if (exceeds(arguments[j], limit) >> 63)
                lanes[j] = library(arguments[j]);
    }
}

/* The C library's own f64 function is nearly 2 ulps off just before it overflows. */
static f64 large_sinh(f64 x) { return (f64)sinhl(x); }

#define DEFINE_LOOP(name, library, limit) \
    void CPU_DOUBLE_LOOP(name, f64)(int64_t chunks, void *out, const cpu_block *args) { \
        apply(own_##name, library, limit, chunks, out, *args); \
    }

DEFINE_LOOP(exp, exp, LARGE_EXPONENT)
DEFINE_LOOP(sinh, large_sinh, LARGE_EXPONENT)
DEFINE_LOOP(asin, NULL, 0)
DEFINE_LOOP(atanh, atanh, 1 - 0x1p-50)
DEFINE_LOOP(acosh, acosh, 0x1p500)
DEFINE_LOOP(sin, sin, LARGE_ANGLE)
DEFINE_LOOP(cos, cos, LARGE_ANGLE)
DEFINE_LOOP(tan, tan, LARGE_ANGLE)

#ifndef CPU_CALLS_LIBMVEC
/* log x = 2 (k ln 2 / 2 + atanh s), where s = (x - 2^k) / (x + 2^k). The difference is exact, and the rounding of the
 * quotient is corrected. Subnormal numbers are scaled up first. */
WEFT_INLINE f64 own_log(f64 x) {
    f64 normal = x * (x < 0x1p-1000 ? 0x1p80 : 1), power = power_near(normal, 1), top = normal - power;
    f64 inverse = 1 / (normal + power), s = top * inverse, residue = fma(-s, normal, fma(-s, power, top));
    f64 value = fma(2, half_logarithm(power, s, residue * inverse), x < 0x1p-1000 ? -80 * LOG_2 : 0);
    return x > 0 ? value : x == 0 ? -INFINITY : NAN;
}

DEFINE_LOOP(log, log, 0x1p1000)

static void apply_to_singles(cpu_loop *on_doubles, int64_t chunks, f32 *lanes, cpu_block values) {
    for (; chunks > 0; chunks--, lanes += CPU_CHUNK, values.data += values.step) {
        f64 wide[CPU_CHUNK];
#pragma omp simd
        for (int j = 0; j < CPU_CHUNK; j++)
            wide[j] = ((const f32 *)values.data)[j];
        on_doubles(1, wide, &(cpu_block){(const char *)wide, sizeof wide});
#pragma omp simd
        for (int j = 0; j < CPU_CHUNK; j++)
            lanes[j] = (f32)wide[j];
    }
}

#define DEFINE_SINGLE_LOOP(name, ...) \
    void CPU_DOUBLE_LOOP(name, f32)(int64_t chunks, void *out, const cpu_block *args) { \
        apply_to_singles(CPU_DOUBLE_LOOP(name, f64), chunks, out, *args); \
    }
CPU_IN_BOTH_TYPES(DEFINE_SINGLE_LOOP, f32)
#endif
