/* Random numbers. Element i of a draw depends only on the seed and on the counters that follow position + i * words, so
 * drawing in pieces gives the same values as drawing at once. */
#include "runtime/library/core/exact.h"
#include "runtime/library/core/operands.h"

#include <float.h>
#include <math.h>

typedef struct draw {
    weft_random *stream;
    weft_device *device;
    weft_dtype dtype;
    weft_dims shape;
    int words; /* of 64 bits, for each element */
} draw;

static bool begin_draw(draw *request, weft_random *stream, weft_dtype dtype, weft_kind kind, weft_dims shape) {
    if (!weft_check_pointer(stream, 1, "the stream") || !stream || !weft_check_shape(shape))
        return false;
    weft_device *device = weft_current_device();
    *request = (draw){stream, device, weft_creation_dtype(device, dtype, kind), shape, 1};
    if (request->dtype == WEFT_AUTO)
        return false;
    weft_kind found = weft_dtype_kind(request->dtype);
    if (kind == WEFT_KIND_REAL ? found == kind : weft_is_integer_kind(found))
        return true;
    weft_fail(WEFT_ERROR_TYPE, "the type must be %s, not %s", kind == WEFT_KIND_REAL ? "real" : "an integer",
              weft_dtype_name(dtype));
    return false;
}

static weft_array *end_draw(weft_operation operation, const draw *request, const weft_array *values) {
    weft_array *result = weft_end(operation, weft_astype(values, request->dtype));
    if (result)
        request->stream->position += (uint64_t)weft_size(result) * (uint64_t)request->words;
    return result;
}

/* Word number `word` of each element. */
static weft_array *random_bits(const draw *request, int word) {
    const weft_array *elements = weft_iota(request->device, weft_span(request->shape, 0, request->shape.count));
    const weft_array *counters = weft_astype(weft_reshape(elements, request->shape), WEFT_U64);
    if (request->words > 1)
        counters = weft_mul(counters, weft_scalar_int(request->words));
    counters = weft_add(counters, weft_scalar_uint(request->stream->position + (uint64_t)word));
    return weft_philox(counters, request->stream->seed);
}

static weft_array *high_bits(const weft_array *words, int count) {
    return weft_bitwise_right_shift(words, weft_scalar_int(64 - count));
}

static weft_array *low_half(const weft_array *words) { return weft_bitwise_and(words, weft_scalar_uint(UINT32_MAX)); }

/* As many of the top bits as the real `dtype` holds, as a fraction in its working type. Every step is exact. */
static weft_array *fraction(const weft_array *words, weft_dtype dtype) {
    int digits = weft_precision(dtype);
    const weft_array *integers = weft_astype(high_bits(words, digits), dtype == WEFT_F64 ? WEFT_I64 : WEFT_I32);
    return weft_mul(weft_astype(integers, weft_working_dtype(dtype)), weft_scalar_real(ldexp(1, -digits)));
}

weft_array *weft_random_uniform(weft_random *stream, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("random_uniform");
    draw request;
    if (!begin_draw(&request, stream, dtype, WEFT_KIND_REAL, shape))
        return weft_end(operation, NULL);
    return end_draw(operation, &request, fraction(random_bits(&request, 0), request.dtype));
}

/* The Box-Muller transform, of a `level` in (0, 1] and an angle. f64 takes a word for each; narrower types take half a
 * word, which reaches 6.7 standard deviations. */
static weft_array *normal(draw *request) {
    const weft_array *level, *angle;
    if (request->dtype == WEFT_F64) {
        request->words = 2;
        level = weft_sub(weft_scalar(1), fraction(random_bits(request, 0), WEFT_F64));
        angle = weft_mul(fraction(random_bits(request, 1), WEFT_F64), weft_scalar(2 * M_PI));
    } else {
        const weft_array *words = random_bits(request, 0);
        level = weft_astype(weft_astype(high_bits(words, 32), WEFT_U32), WEFT_F32);
        level = weft_mul(weft_add(level, weft_scalar(0.5)), weft_scalar(0x1p-32));
        angle = weft_mul(weft_astype(weft_astype(words, WEFT_I32), WEFT_F32), weft_scalar(M_PI * 0x1p-31));
    }
    return weft_mul(weft_sqrt(weft_mul(weft_log(level), weft_scalar(-2))), weft_cos(angle));
}

weft_array *weft_random_normal(weft_random *stream, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("random_normal");
    draw request;
    if (!begin_draw(&request, stream, dtype, WEFT_KIND_REAL, shape))
        return weft_end(operation, NULL);
    return end_draw(operation, &request, normal(&request));
}

/* Bits 32 to 95 of `words` times a `factor` of at most 2^32. */
static weft_array *short_product(const weft_array *words, uint64_t factor) {
    const weft_array *scalar = weft_scalar_uint(factor);
    return weft_add(weft_mul(high_bits(words, 32), scalar), high_bits(weft_mul(low_half(words), scalar), 32));
}

/* Bits 64 to 127 of `words` times `factor`. */
static weft_array *high_product(const weft_array *words, uint64_t factor) {
    const weft_array *low = short_product(words, factor & UINT32_MAX), *upper_factor = weft_scalar_uint(factor >> 32);
    const weft_array *middle = weft_add(weft_mul(low_half(words), upper_factor), low_half(low));
    return weft_add(weft_mul(high_bits(words, 32), upper_factor), weft_add(high_bits(low, 32), high_bits(middle, 32)));
}

/* The whole part of `range` times a random fraction. The fraction has at least 32 bits more than the range, so no two
 * values differ in probability by more than one part in 2^32. */
static weft_array *below(draw *request, uint64_t range) {
    if (range == 0) /* it stands for 2^64 */
        return random_bits(request, 0);
    if (range <= UINT64_C(1) << 32)
        return high_bits(short_product(random_bits(request, 0), range), 32);
    request->words = 2;
    const weft_array *upper = random_bits(request, 0), *carried = high_product(random_bits(request, 1), range);
    const weft_array *overflows = weft_less(weft_add(weft_mul(upper, weft_scalar_uint(range)), carried), carried);
    return weft_add(high_product(upper, range), overflows);
}

static weft_array *integers(weft_random *stream, const weft_array *low, const weft_array *high, weft_dtype dtype,
                            weft_dims shape, draw *request) {
    if (!low || !high)
        return weft_failed(), NULL;
    if (!begin_draw(request, stream, dtype, WEFT_KIND_SIGNED, shape))
        return NULL;
    if (weft_device_of(low) || weft_device_of(high) || !weft_is_integer_kind(weft_kind_of(low)) ||
        !weft_is_integer_kind(weft_kind_of(high)))
        return weft_fail_null(WEFT_ERROR_TYPE, "the ends of the range must be weak integer scalars");
    uint64_t first = 0, last = 0;
    weft_to_host(low, &first, sizeof first);
    weft_to_host(high, &last, sizeof last);
    /* A weak integer is a u64 only if it is above every i64. */
    if (weft_dtype_of(low) != weft_dtype_of(high) ? weft_dtype_of(low) == WEFT_U64 : (int64_t)first > (int64_t)last)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the range is empty");
    if (!weft_convert(low, request->device, request->dtype) || !weft_convert(high, request->device, request->dtype))
        return NULL;
    return weft_add(below(request, last - first + 1), weft_scalar_uint(first));
}

weft_array *weft_random_integers_inclusive(weft_random *stream, const weft_array *low, const weft_array *high,
                                           weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("random_integers");
    draw request;
    const weft_array *values = integers(stream, low, high, dtype, shape, &request);
    return values ? end_draw(operation, &request, values) : weft_end(operation, NULL);
}

weft_array *weft_random_integers(weft_random *stream, int64_t low, int64_t high, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("random_integers");
    if (low >= high)
        return weft_end(operation, weft_fail_null(WEFT_ERROR_ARGUMENT,
                                                  "the range from %" PRId64 " up to %" PRId64 " is empty", low, high));
    weft_random next = stream ? *stream : (weft_random){0};
    weft_array *result = weft_end(operation, weft_random_integers_inclusive(stream ? &next : NULL, weft_scalar_int(low),
                                                                            weft_scalar_int(high - 1), dtype, shape));
    if (result && stream)
        *stream = next;
    return result;
}
