/* Tensors of rank 3, as stacks of matrices. */
#ifndef WEFT_CHECK_ORACLE_MATRICES_H
#define WEFT_CHECK_ORACLE_MATRICES_H

#include "cli/check/oracle/tensor.h"

/* A stack of one matrix has it in every place. */
static inline number *element(const tensor *stack, int64_t matrix, int64_t row, int64_t column) {
    const int64_t *extents = stack->shape.extents;
    return &stack->at[((extents[0] > 1 ? matrix : 0) * extents[1] + row) * extents[2] + column];
}

/* Each matrix m, row i and column j of a stack. */
#define EACH_ELEMENT(stack) \
    for (int64_t m = 0; m < (stack).shape.extents[0]; m++) \
        for (int64_t i = 0; i < (stack).shape.extents[1]; i++) \
            for (int64_t j = 0; j < (stack).shape.extents[2]; j++)

/* It is not rounded to its type. `b` may be one matrix for all. */
static inline tensor matrix_product(tensor a, tensor b) {
    tensor result = tensor_zeros(a.dtype, shape_with(a.shape, 2, b.shape.extents[2]));
    EACH_ELEMENT(result) {
        number *sum = element(&result, m, i, j);
        for (int64_t k = 0; k < a.shape.extents[2]; k++) {
            number term = number_times(*element(&a, m, i, k), *element(&b, m, k, j));
            *sum = (number){sum->re + term.re, sum->im + term.im};
        }
    }
    return result;
}

#endif
