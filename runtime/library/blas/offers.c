/* Structured work for the BLAS of a processor, which beats composed programs there by a wide margin. */
#include "runtime/library/blas/matrix.h"

/* A fault in the shapes is left for the composed form to find again. */
static bool worth_offering(weft_input a, weft_input b, weft_stack_shape *shape) {
    return weft_size(a) > 0 && weft_size(b) > 0 && weft_is_on_host(a) && !weft_is_half(weft_dtype_of(a)) &&
           weft_product_shape(a, b, shape);
}

/* A stack of `array` whose rows are contiguous. */
static weft_input stack_by_rows(weft_input array, const weft_stack_shape *shape) {
    weft_layout layout;
    weft_input stack = weft_vendor_stack(array, shape);
    if (weft_stored_layout(stack, &layout) != WEFT_OK)
        return NULL;
    return layout.extents[2] == 1 || layout.strides[2] == 1 ? stack : weft_flat_stack(weft_contiguous(array), shape);
}

bool weft_offer_matvec(const weft_matrix *matrix, weft_input x, bool solve, weft_array **result) {
    unsigned form = matrix->form;
    bool conjugate = form & WEFT_BLAS_CONJUGATE, transposed = form & WEFT_BLAS_TRANSPOSE;
    weft_input data = matrix->packing == WEFT_PACKING_PACKED ? weft_as_row(matrix->data) : matrix->data;
    weft_stack_shape shape;
    x = weft_as_row(weft_conj_if(conjugate, x));
    *result = NULL;
    if (!x || !data)
        return true;
    if (matrix->columns == 0 || !worth_offering(x, data, &shape))
        return false;
    shape.extents[shape.rank - 1] = transposed ? matrix->columns : matrix->rows;
    weft_input stacks[] = {matrix->packing == WEFT_PACKING_SQUARE ? weft_vendor_stack(data, &shape)
                                                                  : stack_by_rows(data, &shape),
                           stack_by_rows(x, &shape)};
    const int64_t params[] = {matrix->packing,
                              matrix->structure,
                              matrix->rows,
                              matrix->columns,
                              matrix->below,
                              (form & WEFT_BLAS_UPPER) != 0,
                              (form & WEFT_BLAS_UNIT) != 0,
                              transposed,
                              solve};
    if (!weft_offer_stacks(WEFT_CALL_MATVEC, stacks, 2, (weft_dims){sizeof params / sizeof *params, params}, NULL,
                           weft_dtype_of(x), &shape, result))
        return false;
    *result = weft_squeeze(weft_conj_if(conjugate, *result), WEFT_DIMS(-2));
    return true;
}

bool weft_offer_trmm(const weft_matrix *matrix, weft_input b, weft_array **result) {
    weft_stack_shape shape;
    *result = NULL;
    if (!b)
        return true;
    if (!worth_offering(matrix->data, b, &shape))
        return false;
    weft_input triangles = weft_vendor_stack(weft_as_used(matrix, matrix->data), &shape);
    const int64_t params[] = {weft_acts_as_upper(matrix->form), (matrix->form & WEFT_BLAS_UNIT) != 0};
    return weft_offer_stacks(WEFT_CALL_TRMM, &triangles, 1, (weft_dims){2, params}, b, WEFT_AUTO, &shape, result);
}

bool weft_offer_syrk(const weft_matrix *target, weft_input a, weft_array **result) {
    weft_stack_shape shape;
    weft_input transposed = weft_matrix_transpose(a);
    *result = NULL;
    if (!transposed)
        return true;
    if (!worth_offering(a, transposed, &shape))
        return false;
    bool conjugate = target->structure == WEFT_STRUCTURE_HERMITIAN && weft_is_complex(weft_dtype_of(a));
    weft_input stack = conjugate ? stack_by_rows(a, &shape) : weft_vendor_stack(a, &shape);
    const int64_t params[] = {(target->form & WEFT_BLAS_UPPER) != 0, conjugate};
    return weft_offer_stacks(WEFT_CALL_SYRK, &stack, 1, (weft_dims){2, params}, NULL, weft_dtype_of(a), &shape, result);
}
