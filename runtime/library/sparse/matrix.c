/* Making sparse matrices, and reading them. */
#include "runtime/library/sparse/matrix.h"

#include "runtime/library/core/axes.h"
#include "runtime/library/core/runs.h"
#include <stdlib.h>

static bool check_shape(weft_dims shape) {
    int64_t size;
    if (!weft_check_list(shape, "the shape"))
        return false;
    if (shape.count != 2 || shape.values[0] < 0 || shape.values[1] < 0)
        weft_fail(WEFT_ERROR_SHAPE, "%s is not the shape of a matrix", weft_dims_text(shape).text);
    else if (__builtin_mul_overflow(shape.values[0], shape.values[1], &size))
        weft_fail(WEFT_ERROR_LIMIT, "the shape %s has 2^63 or more places", weft_dims_text(shape).text);
    else
        return weft_check_shape(WEFT_DIMS(shape.values[0]));
    return false;
}

/* Whether any of `flags` is set. After a failure too, with `failed` set. */
static bool any_of(const weft_array *flags, bool *failed) {
    bool found = true;
    *failed = weft_item_bool(weft_any(flags, WEFT_ALL_AXES, false), &found) != WEFT_OK;
    return found || *failed;
}

/* `indices` as `count` i64 values below `limit`, on the device of `values`. */
static const weft_array *read_indices(const weft_array *indices, const weft_array *values, int64_t count, int64_t limit,
                                      const char *what) {
    if (!weft_check_rank_is(indices, 1, what))
        return NULL;
    if (!weft_is_integer_kind(weft_kind_of(indices)) && weft_size(indices) > 0)
        return weft_fail_null(WEFT_ERROR_TYPE, "%s must be integers, not %s", what,
                              weft_dtype_name(weft_dtype_of(indices)));
    if (weft_size(indices) != count)
        return weft_fail_null(WEFT_ERROR_SHAPE, "%s must have %" PRId64 " elements, not %" PRId64, what, count,
                              weft_size(indices));
    indices = weft_convert(indices, weft_device_of(values), WEFT_I64);
    const weft_array *strays =
        weft_logical_or(weft_less(indices, weft_scalar(0)), weft_greater_equal(indices, weft_scalar(limit)));
    bool failed;
    int64_t place, stray;
    if (!any_of(strays, &failed))
        return indices;
    if (!failed && weft_item_int(weft_argmax(strays, WEFT_ALL_AXES, false), &place) == WEFT_OK &&
        weft_item_int(weft_narrow(indices, 0, place, 1), &stray) == WEFT_OK)
        weft_fail(WEFT_ERROR_INDEX, "element %" PRId64 " of %s is %" PRId64 ", which is not from 0 to %" PRId64, place,
                  what, stray, limit - 1);
    return NULL;
}

static weft_array *follows(const weft_array *vector, weft_op test) {
    int64_t pairs = weft_size(vector) > 0 ? weft_size(vector) - 1 : 0;
    const weft_array *neighbours[] = {weft_narrow(vector, 0, 1, pairs), weft_narrow(vector, 0, 0, pairs)};
    return weft_apply(test, neighbours, 2);
}

/* For each number below `count`, how many of the ascending i64 `sorted`, which are from 0 to `count`, are no greater.
 * That turns the rows of the entries into the ends of the rows, and back. */
static weft_array *count_up_to(const weft_array *sorted, int64_t count) {
    if (!sorted)
        return NULL;
    weft_device *device = weft_device_of(sorted);
    int64_t length = weft_size(sorted);
    return length ? weft_expand_runs(sorted, weft_add(weft_iota(device, length), weft_scalar(1)), length, count)
                  : weft_filled(device, 0, WEFT_I64, WEFT_DIMS(count));
}

/* From the row-major i64 `places` of the entries, which are in range and in any order. */
static weft_sparse *assemble(const weft_array *values, const weft_array *places, weft_dims shape) {
    weft_dtype dtype = weft_dtype_of(values);
    bool failed;
    if (any_of(follows(weft_stored(places), WEFT_OP_LESS_EQUAL), &failed)) {
        weft_array *sorted[2], *distinct[2];
        if (failed || weft_sort_by_key(places, values, 0, false, &sorted[0], &sorted[1]) != WEFT_OK ||
            weft_reduce_by_key(sorted[0], sorted[1], 0, WEFT_COMBINE_SUM, &distinct[0], &distinct[1]) != WEFT_OK)
            return NULL;
        places = distinct[0];
        values = weft_astype(distinct[1], dtype);
    }
    int64_t height = shape.values[0], width = shape.values[1];
    bool is_narrow = height < INT32_MAX && width < INT32_MAX && weft_size(values) < INT32_MAX;
    weft_dtype index = is_narrow ? WEFT_I32 : WEFT_I64;
    const weft_array *rows = weft_stored(weft_floor_divide(places, weft_scalar(width)));
    const weft_array *offsets = count_up_to(weft_add(rows, weft_scalar(1)), height + 1);
    weft_array *parts[] = {weft_contiguous(values), weft_cast(rows, index),
                           weft_cast(weft_sub(places, weft_mul(rows, weft_scalar(width))), index),
                           weft_cast(offsets, index)};
    weft_sparse *matrix =
        weft_eval_many((const weft_array *const *)parts, 4) == WEFT_OK ? weft_allocate(sizeof *matrix) : NULL;
    if (matrix)
        *matrix = (weft_sparse){
            {height, width}, weft_keep(parts[0]), weft_keep(parts[1]), weft_keep(parts[2]), weft_keep(parts[3])};
    return matrix;
}

static weft_sparse *from_rows(const weft_array *values, const weft_array *rows, const weft_array *columns,
                              weft_dims shape) {
    columns = rows ? read_indices(columns, values, weft_size(values), shape.values[1], "the columns") : NULL;
    return columns ? assemble(values, weft_add(weft_mul(rows, weft_scalar(shape.values[1])), columns), shape) : NULL;
}

static weft_sparse *end_matrix(weft_operation operation, weft_sparse *matrix) {
    weft_end_status(operation, WEFT_OK);
    return matrix;
}

weft_sparse *weft_sparse_from_coo(const weft_array *values, const weft_array *rows, const weft_array *columns,
                                  weft_dims shape) {
    weft_operation operation = weft_begin("sparse_from_coo");
    if (!rows || !columns || !weft_check_rank_is(values, 1, "the values") || !check_shape(shape))
        return end_matrix(operation, NULL);
    rows = read_indices(rows, values, weft_size(values), shape.values[0], "the rows");
    return end_matrix(operation, from_rows(values, rows, columns, shape));
}

/* The row of each entry. */
static weft_array *expand_offsets(const weft_array *offsets, const weft_array *values, int64_t height) {
    int64_t count = weft_size(values), first, last;
    offsets = weft_stored(read_indices(offsets, values, height + 1, count + 1, "the offsets"));
    bool failed, descends = any_of(follows(offsets, WEFT_OP_LESS), &failed);
    if (failed || weft_item_int(weft_narrow(offsets, 0, 0, 1), &first) != WEFT_OK ||
        weft_item_int(weft_narrow(offsets, 0, height, 1), &last) != WEFT_OK)
        return NULL;
    if (descends || first != 0 || last != count)
        return weft_fail_null(WEFT_ERROR_INDEX,
                              "the offsets must ascend from 0 to %" PRId64 ", but run from %" PRId64 " to %" PRId64
                              "%s",
                              count, first, last, descends ? " and descend on the way" : "");
    return count_up_to(weft_narrow(offsets, 0, 1, height), count);
}

weft_sparse *weft_sparse_from_csr(const weft_array *values, const weft_array *columns, const weft_array *offsets,
                                  weft_dims shape) {
    weft_operation operation = weft_begin("sparse_from_csr");
    if (!columns || !offsets || !weft_check_rank_is(values, 1, "the values") || !check_shape(shape))
        return end_matrix(operation, NULL);
    return end_matrix(operation, from_rows(values, expand_offsets(offsets, values, shape.values[0]), columns, shape));
}

weft_sparse *weft_sparse_from_dense(const weft_array *matrix) {
    weft_operation operation = weft_begin("sparse_from_dense");
    if (!weft_check_rank_is(matrix, 2, "the matrix") || !check_shape(weft_shape(matrix)))
        return end_matrix(operation, NULL);
    const weft_array *places = weft_flat_nonzero(matrix), *values = weft_gather(weft_flatten(matrix), &places);
    return end_matrix(operation, values ? assemble(values, places, weft_shape(matrix)) : NULL);
}

weft_sparse *weft_sparse_transpose(const weft_sparse *matrix) {
    if (!matrix)
        return weft_failed(), NULL;
    weft_operation operation = weft_begin("sparse_transpose");
    return end_matrix(operation, weft_sparse_from_coo(matrix->values, matrix->columns, matrix->rows,
                                                      WEFT_DIMS(matrix->shape[1], matrix->shape[0])));
}

void weft_sparse_release(weft_sparse *matrix) {
    if (!matrix)
        return;
    weft_release(matrix->values);
    weft_release(matrix->rows);
    weft_release(matrix->columns);
    weft_release(matrix->offsets);
    free(matrix);
}

weft_dims weft_sparse_shape(const weft_sparse *matrix) {
    return matrix ? (weft_dims){2, matrix->shape} : weft_shape(NULL);
}

weft_array *weft_sparse_values(const weft_sparse *matrix) { return weft_copy(matrix ? matrix->values : NULL); }
weft_array *weft_sparse_rows(const weft_sparse *matrix) { return weft_copy(matrix ? matrix->rows : NULL); }
weft_array *weft_sparse_columns(const weft_sparse *matrix) { return weft_copy(matrix ? matrix->columns : NULL); }
weft_array *weft_sparse_offsets(const weft_sparse *matrix) { return weft_copy(matrix ? matrix->offsets : NULL); }

static weft_array *to_dense(const weft_sparse *matrix) {
    weft_array *dense =
        weft_filled(weft_device_of(matrix->values), 0, weft_dtype_of(matrix->values), weft_sparse_shape(matrix));
    const weft_array *inputs[] = {
        weft_add(weft_mul(weft_astype(matrix->rows, WEFT_I64), weft_scalar(matrix->shape[1])), matrix->columns),
        weft_reshape(matrix->values, WEFT_DIMS(1, weft_size(matrix->values), 1))};
    if (weft_size(matrix->values) > 0 && weft_run_call(WEFT_CALL_SCATTER, inputs, 2, &dense, 1, WEFT_DIMS(0)))
        return NULL;
    return dense;
}

weft_array *weft_sparse_to_dense(const weft_sparse *matrix) {
    if (!matrix)
        return weft_failed(), NULL;
    weft_operation operation = weft_begin("sparse_to_dense");
    return weft_end(operation, to_dense(matrix));
}
