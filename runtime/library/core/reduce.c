/* The basic reductions: their types, and what they give for nothing. */
#include "runtime/api/primitives.h"

typedef struct reduction {
    const weft_array *array;
    uint32_t mask;
    bool keepdims;
    int64_t length; /* elements for each result */
} reduction;

static bool begin_reduction(reduction *of, const weft_array *array, weft_dims axes, bool keepdims) {
    *of = (reduction){weft_strong(array, NULL), 0, keepdims, 1};
    if (!of->array || !weft_check_axes(axes, weft_rank(array), &of->mask))
        return false;
    for (int axis = 0; axis < weft_rank(array); axis++)
        of->length *= of->mask >> axis & 1 ? weft_shape(array).values[axis] : 1;
    return true;
}

/* The result for empty axes: that of reducing one `identity` along each. */
static weft_array *reduce_nothing(const reduction *of, int64_t identity, weft_dtype dtype) {
    int64_t extents[WEFT_MAX_RANK];
    weft_dims shape = {0, extents};
    for (int axis = 0; axis < weft_rank(of->array); axis++)
        if (!(of->mask >> axis & 1) || of->keepdims)
            extents[shape.count++] = of->mask >> axis & 1 ? 1 : weft_shape(of->array).values[axis];
    return weft_full(weft_convert(weft_scalar_int(identity), weft_device_of(of->array), dtype), dtype, shape);
}

static weft_array *fold_as(const reduction *of, const weft_array *values, weft_fold fold, weft_dtype dtype) {
    if (of->length == 0)
        return reduce_nothing(of, fold == WEFT_FOLD_PROD || fold == WEFT_FOLD_MIN, dtype);
    return weft_fold_axes(weft_dtype_of(values) == dtype ? values : weft_astype(values, dtype), fold, of->mask,
                          of->keepdims);
}

/* The type that sums and products are carried in. */
static weft_dtype accumulator_for(weft_dtype dtype) {
    weft_kind kind = weft_dtype_kind(dtype);
    return kind == WEFT_KIND_UNSIGNED ? WEFT_U64
           : kind < WEFT_KIND_REAL    ? WEFT_I64
           : weft_is_half(dtype)      ? WEFT_F32
                                      : dtype;
}

static weft_array *rounded_like(weft_array *result, const weft_array *array) {
    return weft_is_half(weft_dtype_of(array)) ? weft_astype(result, weft_dtype_of(array)) : result;
}

/* The sign of a zero part chooses the branch of a logarithm or root, so the sum starts from +0, as NumPy's does. */
static weft_array *sum_of_part(const reduction *of, const weft_array *part, weft_dtype dtype) {
    return weft_add(fold_as(of, part, WEFT_FOLD_SUM, weft_part_dtype(dtype)), weft_scalar_real(0));
}

/* Complex parts are two real sums in one loop, with the accuracy of those. */
static weft_array *sum_of(const reduction *of, weft_dtype dtype) {
    if (!weft_is_complex(dtype))
        return rounded_like(fold_as(of, of->array, WEFT_FOLD_SUM, dtype), of->array);
    return weft_make_complex(sum_of_part(of, weft_real(of->array), dtype),
                             sum_of_part(of, weft_imag(of->array), dtype));
}

static weft_array *sum(const reduction *of, weft_fold fold) {
    weft_dtype dtype = accumulator_for(weft_dtype_of(of->array));
    /* A count that fits 32 bits has twice the lanes. */
    if (fold == WEFT_FOLD_SUM && weft_dtype_of(of->array) == WEFT_BOOL && of->length <= INT32_MAX)
        return weft_astype(sum_of(of, WEFT_I32), dtype);
    return fold == WEFT_FOLD_SUM ? sum_of(of, dtype) : rounded_like(fold_as(of, of->array, fold, dtype), of->array);
}

static weft_array *extreme(const reduction *of, weft_fold fold) {
    weft_dtype dtype = weft_dtype_of(of->array);
    if (weft_is_complex(dtype))
        return weft_fail_null(WEFT_ERROR_TYPE, "%s values have no order", weft_dtype_name(dtype));
    if (of->length == 0)
        return weft_fail_null(WEFT_ERROR_SHAPE, "a reduced axis of the shape %s is empty",
                              weft_dims_text(weft_shape(of->array)).text);
    weft_array *result = fold_as(of, of->array, fold, weft_is_half(dtype) ? WEFT_F32 : dtype);
    return weft_fold_is_arg(fold) ? result : rounded_like(result, of->array);
}

static weft_array *truth(const reduction *of, weft_fold fold) { return fold_as(of, of->array, fold, WEFT_BOOL); }

#define REDUCTION(name, method, FOLD) \
    weft_array *weft_##name(const weft_array *array, weft_dims axes, bool keepdims) { \
        weft_operation operation = weft_begin(#name); \
        reduction of; \
        return weft_end(operation, \
                        begin_reduction(&of, array, axes, keepdims) ? method(&of, WEFT_FOLD_##FOLD) : NULL); \
    }
REDUCTION(sum, sum, SUM)
REDUCTION(prod, sum, PROD)
REDUCTION(min, extreme, MIN)
REDUCTION(max, extreme, MAX)
REDUCTION(argmin, extreme, ARGMIN)
REDUCTION(argmax, extreme, ARGMAX)
REDUCTION(any, truth, MAX)
REDUCTION(all, truth, MIN)
