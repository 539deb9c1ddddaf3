/* Running reductions and their inverse, differences. */
#include "runtime/library/core/axes.h"

static weft_dtype scan_dtype(weft_dtype dtype, weft_fold fold) {
    weft_kind kind = weft_dtype_kind(dtype);
    if (fold == WEFT_FOLD_MIN || fold == WEFT_FOLD_MAX || kind >= WEFT_KIND_REAL)
        return dtype;
    return kind == WEFT_KIND_UNSIGNED ? WEFT_U64 : WEFT_I64;
}

static weft_array *inclusive_scan(const weft_array *array, int axis, weft_fold fold, weft_dtype dtype) {
    weft_dims shape = weft_shape(array);
    if (weft_size(array) == 0)
        return weft_astype(array, dtype);
    int64_t extents[] = {weft_span(shape, 0, axis), shape.values[axis], weft_span(shape, axis + 1, shape.count)};
    weft_dims blocks = {3, extents};
    const weft_array *input = weft_reshape(weft_astype(array, weft_working_dtype(dtype)), blocks);
    weft_array *output = weft_uninitialized(weft_device_of(array), weft_working_dtype(dtype), blocks);
    if (weft_run_call(WEFT_CALL_SCAN, &input, 1, &output, 1, WEFT_DIMS(fold)) != WEFT_OK)
        return NULL;
    return weft_astype(weft_reshape(output, shape), dtype);
}

/* One slice along `axis` that holds the fold's identity. */
static weft_array *identity_slice(const weft_array *array, int axis, weft_fold fold, weft_dtype dtype) {
    weft_layout slice;
    weft_layout_whole(&slice, weft_shape(array));
    slice.extents[axis] = 1;
    const weft_array *identity = fold == WEFT_FOLD_SUM || fold == WEFT_FOLD_PROD
                                     ? weft_scalar_bool(fold == WEFT_FOLD_PROD)
                                     : weft_extreme_value(dtype, fold == WEFT_FOLD_MIN);
    return weft_broadcast_to(weft_convert(identity, weft_device_of(array), dtype), weft_layout_shape(&slice));
}

static weft_array *scan(const weft_array *array, int axis, weft_scan_form form, weft_fold fold) {
    array = weft_operand_along(array, &axis);
    if (!array)
        return NULL;
    if ((unsigned)form > WEFT_SCAN_WITH_INITIAL)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "%d is not a form of scan", (int)form);
    weft_dtype dtype = scan_dtype(weft_dtype_of(array), fold);
    if ((fold == WEFT_FOLD_MIN || fold == WEFT_FOLD_MAX) && weft_dtype_kind(dtype) == WEFT_KIND_COMPLEX)
        return weft_fail_null(WEFT_ERROR_TYPE, "%s values have no order", weft_dtype_name(dtype));
    int64_t length = weft_extent(array, axis);
    weft_array *running = inclusive_scan(array, axis, fold, dtype);
    if (form == WEFT_SCAN_INCLUSIVE || (form == WEFT_SCAN_EXCLUSIVE && length == 0))
        return running;
    if (form == WEFT_SCAN_EXCLUSIVE)
        running = weft_narrow(running, axis, 0, length - 1);
    return weft_concat((const weft_array *[]){identity_slice(array, axis, fold, dtype), running}, 2, axis);
}

weft_array *weft_cumulative_sum(const weft_array *array, int axis, weft_scan_form form) {
    weft_operation operation = weft_begin("cumulative_sum");
    return weft_end(operation, scan(array, axis, form, WEFT_FOLD_SUM));
}

weft_array *weft_cumulative_prod(const weft_array *array, int axis, weft_scan_form form) {
    weft_operation operation = weft_begin("cumulative_prod");
    return weft_end(operation, scan(array, axis, form, WEFT_FOLD_PROD));
}

weft_array *weft_cumulative_min(const weft_array *array, int axis, weft_scan_form form) {
    weft_operation operation = weft_begin("cumulative_min");
    return weft_end(operation, scan(array, axis, form, WEFT_FOLD_MIN));
}

weft_array *weft_cumulative_max(const weft_array *array, int axis, weft_scan_form form) {
    weft_operation operation = weft_begin("cumulative_max");
    return weft_end(operation, scan(array, axis, form, WEFT_FOLD_MAX));
}

static weft_array *diff(const weft_array *array, int axis, int64_t order) {
    array = weft_operand_along(array, &axis);
    if (!array)
        return NULL;
    if (order < 0)
        return weft_fail_null(WEFT_ERROR_ARGUMENT, "the order %" PRId64 " is negative", order);
    int64_t length = weft_extent(array, axis);
    if (order >= length || weft_size(array) == 0)
        return weft_narrow(array, axis, 0, order < length ? length - order : 0);
    weft_op subtract = weft_dtype_of(array) == WEFT_BOOL ? WEFT_OP_NOT_EQUAL : WEFT_OP_SUB;
    weft_array *result = weft_copy(array);
    weft_status status = WEFT_OK;
    for (int64_t round = 1; status == WEFT_OK && round <= order; round++) {
        weft_scope scope = weft_scope_begin();
        const weft_array *neighbours[] = {weft_narrow(result, axis, 1, length - round),
                                          weft_narrow(result, axis, 0, length - round)};
        status = weft_set(result, weft_apply(subtract, neighbours, 2));
        weft_scope_end(scope);
    }
    return status == WEFT_OK ? result : NULL;
}

weft_array *weft_diff(const weft_array *array, int axis, int64_t order) {
    weft_operation operation = weft_begin("diff");
    return weft_end(operation, diff(array, axis, order));
}
