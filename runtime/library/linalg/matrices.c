#include "runtime/library/linalg/matrices.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/linalg/composed.h"
#include <stdlib.h>
#include <string.h>

const weft_array *weft_as_mean_dtype(const weft_array *array) {
    array = weft_strong(array, NULL);
    return !array || weft_kind_of(array) >= WEFT_KIND_REAL ? array : weft_astype(array, weft_mean_dtype(array));
}

bool weft_matrices_of(const weft_array *array, weft_matrices *of) {
    if (!weft_check_matrices(array) || !(array = weft_as_mean_dtype(array)))
        return false;
    weft_dims shape = weft_shape(array);
    int rank = shape.count - 2;
    int64_t rows = shape.values[rank], columns = shape.values[rank + 1];
    if (rows > INT32_MAX || columns > INT32_MAX) {
        weft_fail(WEFT_ERROR_LIMIT, "the matrices of shape %s have more than %d rows or columns",
                  weft_dims_text(shape).text, INT32_MAX);
        return false;
    }
    weft_dtype dtype = weft_working_dtype(weft_dtype_of(array));
    *of = (weft_matrices){.array = weft_astype(array, dtype),
                          .device = weft_device_of(array),
                          .dtype = dtype,
                          .result = weft_dtype_of(array),
                          .stack = {rank, shape.values},
                          .count = weft_span(shape, 0, rank),
                          .rows = rows,
                          .columns = columns,
                          .least = rows < columns ? rows : columns};
    return of->array != NULL;
}

bool weft_check_square(const weft_array *array) {
    if (!weft_check_matrices(array))
        return false;
    if (weft_extent(array, -2) == weft_extent(array, -1))
        return true;
    weft_fail(WEFT_ERROR_SHAPE, "the matrices of shape %s are not square", weft_dims_text(weft_shape(array)).text);
    return false;
}

bool weft_squares_of(const weft_array *array, weft_matrices *of) {
    return weft_check_square(array) && weft_matrices_of(array, of);
}

bool weft_system_of(const weft_array *a, const weft_array *b, weft_system *system) {
    const weft_array *sides[] = {a, b};
    if (!weft_promote_operands(sides, 2) || !weft_matrices_of(sides[0], &system->a))
        return false;
    system->is_vector = weft_rank(b) == 1;
    if (weft_rank(b) == 0 || weft_extent(b, system->is_vector ? 0 : -2) != system->a.rows) {
        weft_fail(WEFT_ERROR_SHAPE, "matrices of shape %s need right-hand sides of %" PRId64 " rows, not of shape %s",
                  weft_dims_text(weft_shape(a)).text, system->a.rows, weft_dims_text(weft_shape(b)).text);
        return false;
    }
    system->rank = 0;
    return weft_matrices_of(weft_append_axes(sides[1], system->is_vector), &system->b) &&
           weft_widen_shape(&system->rank, system->extents, system->a.stack) &&
           weft_widen_shape(&system->rank, system->extents, system->b.stack);
}

weft_array *weft_system_result(const weft_system *system, const weft_array *array) {
    return weft_rounded(&system->a, system->is_vector ? weft_squeeze(array, WEFT_DIMS(-1)) : array);
}

weft_dims weft_stacked_shape(weft_dims stack, weft_dims each, int64_t *extents) {
    for (int axis = 0; axis < stack.count + each.count; axis++)
        extents[axis] = axis < stack.count ? stack.values[axis] : each.values[axis - stack.count];
    return (weft_dims){stack.count + each.count, extents};
}

weft_array *weft_call_input(const weft_matrices *of) {
    return weft_reshape(weft_matrix_transpose(of->array), WEFT_DIMS(of->count, of->columns, of->rows));
}

static bool is_empty(const weft_matrices *of) { return of->count == 0 || of->least == 0; }

weft_array *weft_call_vectors(const weft_matrices *of, weft_dtype dtype, int64_t length) {
    return weft_uninitialized(of->device, dtype, WEFT_DIMS(of->count, length));
}

weft_array *weft_call_matrices(const weft_matrices *of, int64_t rows, int64_t columns) {
    weft_dims shape = WEFT_DIMS(of->count, columns, rows);
    if (is_empty(of))
        return weft_broadcast_to(weft_unit_matrix(of->device, of->dtype, columns, rows), shape);
    return weft_check_shape(shape) ? weft_uninitialized(of->device, of->dtype, shape) : NULL;
}

weft_array *weft_call_failures(const weft_matrices *of) {
    return weft_uninitialized(of->device, WEFT_I32, WEFT_DIMS(is_empty(of) ? 0 : of->count));
}

/* Jacobi's method takes many times the arithmetic of LAPACK's. Only a long stack repays that, and not on a processor.
 */
static bool suits_jacobi(const weft_array *stack) {
    return weft_device_describe(weft_device_of(stack))->type != WEFT_DEVICE_CPU &&
           weft_stack_is_faster_composed(weft_extent(stack, 0), weft_extent(stack, 2), weft_extent(stack, 1));
}

/* NULL where a declined call is better left to LAPACK. */
static weft_composed_call *composed_form(uint32_t op, const weft_array *stack) {
    if (weft_is_on_host(stack))
        return NULL;
    switch (op) {
    case WEFT_CALL_LU: return weft_compose_lu;
    case WEFT_CALL_LU_SOLVE: return weft_compose_lu_solve;
    case WEFT_CALL_CHOLESKY: return weft_compose_cholesky;
    case WEFT_CALL_QR: return weft_compose_qr;
    case WEFT_CALL_SVD: return suits_jacobi(stack) ? weft_compose_svd : NULL;
    default: return NULL;
    }
}

bool weft_run_linalg_call(uint32_t op, const weft_array *const *inputs, int input_count, weft_array *const *outputs,
                          int output_count) {
    for (int i = 0; i < input_count + output_count; i++)
        if (!(i < input_count ? inputs[i] : outputs[i - input_count]))
            return false;
    weft_composed_call *compose = composed_form(op, inputs[0]);
    weft_status status =
        weft_offer_call(compose ? WEFT_CALL_OPTIONAL : 0, op, inputs, input_count, outputs, output_count, WEFT_NO_DIMS);
    if (status != WEFT_ERROR_UNSUPPORTED || !compose)
        return status == WEFT_OK;
    weft_array *padded[4] = {NULL};
    for (int i = 0; i < output_count; i++)
        padded[i] = outputs[i];
    weft_scope scope = weft_scope_begin();
    bool composed = compose(inputs, padded);
    weft_scope_end(scope);
    return composed;
}

bool weft_factor(const weft_matrices *of, uint32_t op, weft_array *const *outputs, int count) {
    if (is_empty(of))
        return true;
    /* The call and its composed form then share one column-major copy. */
    weft_array *input = weft_contiguous(weft_call_input(of));
    bool factored = weft_run_linalg_call(op, (const weft_array *[]){input}, 1, outputs, count);
    weft_release(input);
    return factored;
}

weft_array *weft_from_call(const weft_matrices *of, const weft_array *output) {
    if (!output)
        return NULL;
    int64_t extents[WEFT_MAX_RANK];
    weft_dims each = {weft_rank(output) - 1, weft_shape(output).values + 1};
    weft_array *stacked = weft_reshape(output, weft_stacked_shape(of->stack, each, extents));
    return each.count == 2 ? weft_matrix_transpose(stacked) : stacked;
}

weft_array *weft_rounded(const weft_matrices *of, const weft_array *array) {
    bool narrows = weft_is_half(of->result) && weft_dtype_of(array) == WEFT_F32;
    return narrows ? weft_astype(array, of->result) : weft_copy(array);
}

static void fail_matrix(const weft_matrices *of, int64_t index, weft_status status, const char *is_what) {
    int64_t place[WEFT_MAX_RANK];
    for (int axis = of->stack.count - 1; axis >= 0; index /= of->stack.values[axis--])
        place[axis] = index % of->stack.values[axis];
    if (of->stack.count == 0)
        weft_fail(status, "the matrix %s", is_what);
    else
        weft_fail(status, "the matrix at %s of the stack %s", weft_dims_text((weft_dims){of->stack.count, place}).text,
                  is_what);
}

bool weft_check_failures(const weft_matrices *of, const weft_array *failures, weft_status status, const char *is_what) {
    if (is_empty(of) || !failures)
        return is_empty(of);
    size_t width = weft_dtype_size(weft_dtype_of(failures)), bytes = (size_t)of->count * width, clear = 0;
    char *flags = weft_allocate(bytes);
    bool read = flags && weft_to_host(failures, flags, bytes) == WEFT_OK;
    /* If each byte equals the next, the first speaks for all. */
    if (read && !flags[0] && memcmp(flags, flags + 1, bytes - 1) == 0)
        clear = bytes;
    while (read && clear < bytes && !flags[clear])
        clear++;
    free(flags);
    if (read && clear < bytes)
        fail_matrix(of, (int64_t)(clear / width), status, is_what);
    return clear == bytes;
}

weft_array *weft_unit_matrix(weft_device *device, weft_dtype dtype, int64_t rows, int64_t columns) {
    return weft_astype(weft_equal(weft_append_axes(weft_iota(device, rows), 1), weft_iota(device, columns)), dtype);
}

weft_array *weft_identity_like(const weft_array *array) {
    int64_t order = weft_extent(array, -1);
    return weft_broadcast_to(weft_unit_matrix(weft_device_of(array), weft_dtype_of(array), order, order),
                             weft_shape(array));
}

weft_array *weft_adjoint(const weft_array *array) {
    weft_array *transposed = weft_matrix_transpose(array);
    return weft_is_complex(weft_dtype_of(array)) ? weft_conj(transposed) : transposed;
}
