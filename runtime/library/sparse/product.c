/* A sparse matrix times a dense one. */
#include "runtime/library/sparse/matrix.h"

#include "runtime/library/core/axes.h"
#include <weft/call_signal.h>

/* Sums the rows of `terms`, one for each entry, into the rows of the matrix. */
static weft_array *sum_rows(const weft_sparse *matrix, const weft_array *terms) {
    if (!terms)
        return NULL;
    weft_array *sums =
        weft_filled(weft_device_of(terms), 0, weft_dtype_of(terms), WEFT_DIMS(matrix->shape[0], weft_extent(terms, 1)));
    const weft_array *inputs[] = {weft_astype(matrix->rows, WEFT_I64), weft_expand_dims(terms, WEFT_DIMS(0))};
    return weft_run_call(WEFT_CALL_SCATTER, inputs, 2, &sums, 1, WEFT_DIMS(true)) == WEFT_OK ? sums : NULL;
}

/* Stores a product for every entry and column, so wide operands go a strip of columns at a time. */
static weft_array *compose(const weft_sparse *matrix, const weft_array *values, const weft_array *dense,
                           weft_array *result) {
    enum { STRIP_PRODUCTS = 1 << 24 };
    int64_t step = STRIP_PRODUCTS / weft_size(values) + 1;
    const weft_array *columns = weft_append_axes(weft_astype(matrix->columns, WEFT_I64), 1);
    weft_status status = weft_eval(dense);
    for (int64_t first = 0; status == WEFT_OK && first < weft_extent(dense, 1); first += step) {
        weft_scope scope = weft_scope_begin();
        weft_subscript strip = WEFT_INDEX(WEFT_ALL, WEFT_RANGE(first, first + step));
        const weft_array *terms =
            weft_mul(weft_append_axes(values, 1), weft_gather_along(weft_slice(dense, strip), columns, 0));
        status = weft_assign(result, strip, sum_rows(matrix, terms));
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? result : NULL;
}

static weft_array *multiply(const weft_sparse *matrix, const weft_array *dense) {
    const weft_array *operands[] = {matrix->values, dense};
    if (!weft_promote_operands(operands, 2))
        return NULL;
    int rank = weft_rank(dense);
    if (rank < 1 || rank > 2 || weft_extent(dense, 0) != matrix->shape[1])
        return weft_fail_null(WEFT_ERROR_SHAPE, "a matrix of shape %s cannot multiply the shape %s",
                              weft_dims_text(weft_sparse_shape(matrix)).text, weft_dims_text(weft_shape(dense)).text);
    weft_device *device = weft_device_of(matrix->values);
    weft_dtype dtype = weft_dtype_of(operands[0]), working = weft_working_dtype(dtype);
    const int64_t extents[] = {matrix->shape[0], rank == 2 ? weft_extent(dense, 1) : 1};
    if (weft_size(matrix->values) == 0 || extents[1] == 0)
        return weft_filled(device, 0, dtype, (weft_dims){rank, extents});
    const weft_array *inputs[] = {matrix->offsets, matrix->columns, weft_astype(operands[0], working),
                                  weft_append_axes(weft_astype(operands[1], working), 2 - rank)};
    weft_array *result = weft_uninitialized(device, working, (weft_dims){2, extents});
    if (!inputs[2] || !inputs[3] || !result)
        return NULL;
    weft_status status =
        weft_dtype_kind(dtype) < WEFT_KIND_REAL
            ? WEFT_ERROR_UNSUPPORTED
            : weft_offer_call(WEFT_CALL_OPTIONAL, WEFT_CALL_SPARSE_PRODUCT, inputs, 4, &result, 1, WEFT_NO_DIMS);
    if (status != WEFT_OK)
        result = status == WEFT_ERROR_UNSUPPORTED ? compose(matrix, inputs[2], inputs[3], result) : NULL;
    return weft_cast(weft_reshape(result, (weft_dims){rank, extents}), dtype);
}

weft_array *weft_sparse_matmul(const weft_sparse *matrix, const weft_array *dense) {
    if (!matrix)
        return weft_failed(), NULL;
    weft_operation operation = weft_begin("sparse_matmul");
    return weft_end(operation, multiply(matrix, dense));
}
