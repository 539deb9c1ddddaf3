/* Diagonals, and the products that need no factorization. */
#include "runtime/library/core/axes.h"
#include "runtime/library/linalg/matrices.h"

weft_array *weft_diagonal(const weft_array *array, int64_t offset) {
    weft_operation operation = weft_begin("diagonal");
    if (!weft_check_matrices(array))
        return weft_end(operation, NULL);
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    return weft_end(operation, weft_edit_diagonal(&layout, offset) ? weft_window(array, &layout) : NULL);
}

weft_array *weft_trace(const weft_array *array, int64_t offset) {
    weft_operation operation = weft_begin("trace");
    return weft_end(operation, weft_sum(weft_diagonal(array, offset), WEFT_DIMS(-1), false));
}

weft_array *weft_outer(const weft_array *a, const weft_array *b) {
    weft_operation operation = weft_begin("outer");
    if (a && b && (weft_rank(a) != 1 || weft_rank(b) != 1))
        a = weft_fail_null(WEFT_ERROR_SHAPE, "shapes %s and %s are not both vectors",
                           weft_dims_text(weft_shape(a)).text, weft_dims_text(weft_shape(b)).text);
    return weft_end(operation, weft_mul(weft_append_axes(a, 1), b));
}

static weft_array *turned(const weft_array *array, int axis, int shift) {
    return weft_roll(array, WEFT_DIMS(shift), WEFT_DIMS(axis));
}

static weft_array *cross(const weft_array *a, const weft_array *b, int axis) {
    int rank = weft_rank(a) < weft_rank(b) ? weft_rank(a) : weft_rank(b);
    if (axis >= 0 && weft_rank(a) != weft_rank(b))
        return weft_fail_null(WEFT_ERROR_AXIS, "axis %d must be negative, since the operands have %d and %d axes", axis,
                              weft_rank(a), weft_rank(b));
    if (!weft_check_axis(axis, rank, &axis))
        return NULL;
    axis -= rank;
    if (weft_extent(a, axis) != 3 || weft_extent(b, axis) != 3)
        return weft_fail_null(WEFT_ERROR_SHAPE, "shapes %s and %s do not both have extent 3 on axis %d",
                              weft_dims_text(weft_shape(a)).text, weft_dims_text(weft_shape(b)).text, axis);
    return weft_sub(weft_mul(turned(a, axis, -1), turned(b, axis, 1)),
                    weft_mul(turned(a, axis, 1), turned(b, axis, -1)));
}

weft_array *weft_cross(const weft_array *a, const weft_array *b, int axis) {
    weft_operation operation = weft_begin("cross");
    return weft_end(operation, a && b ? cross(a, b, axis) : NULL);
}

/* Releases the earlier product, so that a long chain of them takes no more memory than a short one. */
static void multiply_by(weft_array **product, const weft_array *factor) {
    weft_array *next = weft_matmul(*product, factor);
    weft_release(*product);
    *product = next;
}

weft_array *weft_matrix_power(const weft_array *array, int64_t power) {
    weft_operation operation = weft_begin("matrix_power");
    if (!weft_check_square(array))
        return weft_end(operation, NULL);
    if (power == 0)
        return weft_end(operation, weft_identity_like(array));
    weft_dtype dtype = weft_dtype_of(array);
    const weft_array *base = weft_astype(array, weft_working_dtype(dtype));
    base = power < 0 ? weft_inv(base) : base;
    uint64_t bits = power < 0 ? 0 - (uint64_t)power : (uint64_t)power;
    weft_array *result = weft_copy(base);
    for (int bit = 62 - __builtin_clzll(bits); bit >= 0; bit--) {
        multiply_by(&result, result);
        if (bits >> bit & 1)
            multiply_by(&result, base);
    }
    return weft_end(operation, weft_is_half(dtype) ? weft_astype(result, dtype) : result);
}
