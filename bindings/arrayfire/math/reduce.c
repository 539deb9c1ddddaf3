/* Reductions along one dimension, and of a whole array to an array or to a number. */
#include "bindings/arrayfire/math/reduce.h"

#include <math.h>

af_dtype widened_type(af_dtype type) {
    switch (type) {
    case AF_S8:
    case AF_S16: return AF_S32;
    case AF_B8:
    case AF_U8:
    case AF_U16: return AF_U32;
    case AF_F16: return AF_F32;
    default: return type;
    }
}

af_dtype reduced_type(reduction kind, af_dtype type) {
    if (kind == ALL_TRUE || kind == ANY_TRUE || (kind == PRODUCT && type == AF_B8))
        return AF_B8;
    return kind == COUNT ? AF_U32 : kind == SUM || kind == PRODUCT ? widened_type(type) : type;
}

static const weft_array *without_nan(const weft_array *value, double replacement) {
    return kind_of(value) >= WEFT_KIND_REAL ? weft_where(weft_isnan(value), weft_scalar(replacement), value) : value;
}

const weft_array *terms_of(af_array array, reduction kind, const double *nan) {
    const weft_array *value = value_of(array);
    if (kind >= COUNT || type_of(array) == AF_B8)
        return converted(value, AF_B8);
    if (kind == MINIMUM)
        return without_nan(value, INFINITY);
    if (kind == MAXIMUM)
        return without_nan(value, is_complex(value) ? 0 : -INFINITY);
    value = type_of(array) == AF_F16 ? converted(value, AF_F32) : value;
    return nan ? without_nan(value, *nan) : value;
}

weft_array *as_positions(const weft_array *positions, int64_t bound) {
    return positions && REQUIRE(bound <= UINT32_MAX, AF_ERR_SIZE, "%lld does not fit the u32 of a result", (dim_t)bound)
               ? weft_astype(positions, WEFT_U32)
               : NULL;
}

/* Of equal values, ArrayFire finds the last minimum and the first maximum. */
static weft_array *position_of_extreme(const weft_array *terms, reduction kind, int dim) {
    weft_dims axes = WEFT_DIMS(AXIS(dim));
    if (kind == MAXIMUM)
        return weft_argmax(sort_key(terms), axes, true);
    return weft_sub(weft_scalar(dims_of(terms).d[dim] - 1), weft_argmin(weft_flip(sort_key(terms), axes), axes, true));
}

/* The result in Weft's type, which for sums of integers is 64 bits wide. */
static weft_array *combined(const weft_array *terms, reduction kind, int dim) {
    weft_dims axes = WEFT_DIMS(AXIS(dim));
    switch (kind) {
    case SUM:
    case COUNT: return weft_sum(terms, axes, true);
    case PRODUCT: return weft_prod(terms, axes, true);
    case ALL_TRUE: return weft_all(terms, axes, true);
    case ANY_TRUE: return weft_any(terms, axes, true);
    default:
        if (is_complex(terms))
            return weft_take_along_axis(terms, position_of_extreme(terms, kind, dim), AXIS(dim));
        return kind == MINIMUM ? weft_min(terms, axes, true) : weft_max(terms, axes, true);
    }
}

static weft_array *reduced(af_array array, reduction kind, int dim, const double *nan) {
    const weft_array *terms = check_dim(dim) ? terms_of(array, kind, nan) : NULL;
    return converted(weft_size(terms) > 0 ? combined(terms, kind, dim) : terms, reduced_type(kind, type_of(array)));
}

static bool check_has_extreme(const weft_array *terms) {
    return terms && REQUIRE(weft_size(terms), AF_ERR_ARG, "an empty array has no minimum or maximum");
}

/* A count that goes to the host is not cut to 32 bits. */
static weft_array *reduced_whole(af_array array, reduction kind, const double *nan, bool is_for_host) {
    const weft_array *terms = terms_of(array, kind, nan);
    if (!terms || ((kind == MINIMUM || kind == MAXIMUM) && !check_has_extreme(terms)))
        return NULL;
    weft_array *total = combined(flattened(terms), kind, 0);
    return is_for_host && weft_dtype_of(terms) == WEFT_BOOL ? total
                                                            : converted(total, reduced_type(kind, type_of(array)));
}

#define REDUCTION(name, kind) \
    AF_API af_err af_##name(af_array *out, af_array in, int dim) { RETURN_ARRAY(out, reduced(in, kind, dim, NULL)); } \
    AF_API af_err af_##name##_all_array(af_array *out, af_array in) { \
        RETURN_ARRAY(out, reduced_whole(in, kind, NULL, false)); \
    } \
    AF_API af_err af_##name##_all(double *real, double *imaginary, af_array in) { \
        RETURN_STATUS(read_number(reduced_whole(in, kind, NULL, true), real, imaginary)); \
    }

REDUCTION(sum, SUM)
REDUCTION(product, PRODUCT)
REDUCTION(min, MINIMUM)
REDUCTION(max, MAXIMUM)
REDUCTION(count, COUNT)
REDUCTION(all_true, ALL_TRUE)
REDUCTION(any_true, ANY_TRUE)

#define REDUCTION_WITH_NAN(name, kind) \
    AF_API af_err af_##name##_nan(af_array *out, af_array in, int dim, double nan) { \
        RETURN_ARRAY(out, reduced(in, kind, dim, &nan)); \
    } \
    AF_API af_err af_##name##_nan_all_array(af_array *out, af_array in, double nan) { \
        RETURN_ARRAY(out, reduced_whole(in, kind, &nan, false)); \
    } \
    AF_API af_err af_##name##_nan_all(double *real, double *imaginary, af_array in, double nan) { \
        RETURN_STATUS(read_number(reduced_whole(in, kind, &nan, true), real, imaginary)); \
    }

REDUCTION_WITH_NAN(sum, SUM)
REDUCTION_WITH_NAN(product, PRODUCT)

static bool give_extreme(af_array *values, af_array *positions, const weft_array *terms, reduction kind, int dim) {
    return check_dim(dim) && check_has_extreme(terms) &&
           GIVE(plain(values, combined(terms, kind, dim)),
                plain(positions, as_positions(position_of_extreme(terms, kind, dim), dims_of(terms).d[dim] - 1)));
}

static bool read_extreme(double *real, double *imaginary, unsigned *position, af_array array, reduction kind) {
    const weft_array *terms = flattened(terms_of(array, kind, NULL));
    if (!check_has_extreme(terms))
        return false;
    const weft_array *results[] = {combined(terms, kind, 0),
                                   as_positions(position_of_extreme(terms, kind, 0), weft_size(terms) - 1)};
    return REQUIRE_POINTER(position) && ok(weft_eval_many(results, 2)) && read_number(results[0], real, imaginary) &&
           ok(weft_to_host(results[1], position, sizeof *position));
}

#define EXTREME(name, kind) \
    AF_API af_err af_##name(af_array *values, af_array *positions, af_array in, int dim) { \
        RETURN_STATUS(give_extreme(values, positions, terms_of(in, kind, NULL), kind, dim)); \
    } \
    AF_API af_err af_##name##_all(double *real, double *imaginary, unsigned *position, af_array in) { \
        RETURN_STATUS(read_extreme(real, imaginary, position, in, kind)); \
    }

EXTREME(imin, MINIMUM)
EXTREME(imax, MAXIMUM)

/* What lies beyond its line's length becomes a copy of the first element, which wins a tie. */
static const weft_array *within_lengths(const weft_array *terms, const weft_array *lengths, int dim) {
    dim4 dims = dims_of(terms);
    if (!terms || !lengths || !check_dim(dim) ||
        !REQUIRE(same_dims(dims_of(lengths), with_extent(dims, dim, 1)), AF_ERR_ARG, "each line needs one length"))
        return NULL;
    return weft_where(weft_less(positions_along(dim, dims.d[dim], WEFT_I64), lengths), terms,
                      part_of(terms, dim, 0, 1));
}

AF_API af_err af_max_ragged(af_array *values, af_array *positions, af_array in, af_array lengths, int dim) {
    RETURN_STATUS(give_extreme(values, positions,
                               within_lengths(terms_of(in, MAXIMUM, NULL), value_among(lengths, TYPE_BIT(AF_U32)), dim),
                               MAXIMUM, dim));
}
