/* Weft sees each column-major matrix transposed. These give and take matrices as mathematics has them. */
#ifndef WEFT_ARRAYFIRE_MATRICES_H
#define WEFT_ARRAYFIRE_MATRICES_H

#include "bindings/arrayfire/core/handle.h"

/* The batch of matrices in a floating array. */
static inline const weft_array *matrices_of(af_array array) {
    const weft_array *value = value_of(array);
    return value && REQUIRE(!is_among(type_of(array), WHOLE_TYPES), AF_ERR_ARG, "it needs a floating type, not %s",
                            type_name(type_of(array)))
               ? weft_matrix_transpose(value)
               : NULL;
}

/* The only matrix, with rank 2. An empty one is 0 by 0. */
static inline const weft_array *matrix_of(af_array array) {
    const weft_array *matrices = matrices_of(array);
    if (!matrices || !REQUIRE(count_dims(array->shared->dims) <= 2, AF_ERR_BATCH, "it takes one matrix, not a batch"))
        return NULL;
    return weft_size(matrices) ? as_matrix(matrices) : weft_reshape(matrices, WEFT_DIMS(0, 0));
}

static inline const weft_array *square_matrix_of(af_array array) {
    const weft_array *matrix = matrix_of(array);
    return matrix && check_square(array->shared->dims) ? matrix : NULL;
}

static inline weft_array *stored_form(const weft_array *matrices) {
    return weft_size(matrices) ? weft_matrix_transpose(matrices) : empty_of(type_of_value(matrices));
}

static inline result matrix_result(af_array *out, const weft_array *matrices) {
    return plain(out, stored_form(matrices));
}

/* Both triangles in one matrix, without the ones on the diagonal of the lower. */
static inline weft_array *packed(const weft_array *lower, const weft_array *upper) {
    const weft_array *zero = weft_scalar(0);
    int64_t order = weft_extent(upper, 0);
    return weft_add(
        weft_pad(weft_tril(lower, -1), WEFT_DIMS(0), WEFT_DIMS(0, weft_extent(upper, 1) - order), WEFT_PAD_CONSTANT,
                 zero),
        weft_pad(upper, WEFT_DIMS(0), WEFT_DIMS(weft_extent(lower, 0) - order, 0), WEFT_PAD_CONSTANT, zero));
}

static inline bool check_options(af_mat_prop options, unsigned allowed) {
    return REQUIRE(!(options & ~allowed), AF_ERR_NOT_SUPPORTED, "it does not take the matrix properties %d", options);
}

#endif
