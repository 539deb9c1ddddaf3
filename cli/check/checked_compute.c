/* Operations on checked arrays that compute new values. */
#include "cli/check/trial.h"

checked_array *checked_new(trial *run, weft_array *array, tensor want) {
    if (!array || (run->unfused && weft_device_of(array) && weft_eval(array) != WEFT_OK))
        trial_fail_call(run);
    checked_array *result = scratch(1, sizeof *result);
    *result = (checked_array){.trial = run, .array = array, .want = want};
    return result;
}

static weft_array *upload(const tensor *values) {
    size_t size = weft_dtype_size(values->dtype);
    char *bytes = scratch(values->size, size);
    for (int64_t i = 0; i < values->size; i++)
        number_encode(values->at[i], values->dtype, bytes + (size_t)i * size);
    return weft_from_host(bytes, values->dtype, shape_dims(&values->shape));
}

checked_array *checked_upload(trial *run, tensor values) { return checked_new(run, upload(&values), values); }

static weft_array *weak_scalar(weft_dtype dtype, number value) {
    switch (weft_dtype_kind(dtype)) {
    case WEFT_KIND_BOOL: return weft_scalar_bool(value.re != 0);
    case WEFT_KIND_UNSIGNED: return weft_scalar_uint((uint64_t)value.re);
    case WEFT_KIND_SIGNED: return weft_scalar_int((int64_t)value.re);
    case WEFT_KIND_REAL: return weft_scalar_real((double)value.re);
    default: return weft_scalar_complex((double)value.re, (double)value.im);
    }
}

checked_array *checked_scalar(trial *run, weft_dtype dtype, number value) {
    tensor want = tensor_zeros(dtype, (shape){0});
    want.at[0] = number_convert(value, dtype, dtype);
    checked_array *result = checked_new(run, weak_scalar(dtype, want.at[0]), want);
    result->weak = true;
    return result;
}

/* Runs the operation by itself, on fresh copies of its operands, and makes what that gives the only right result:
 * fusion, tails and strides must not change a bit of it. */
static void pin(checked_array *result, const checked_array *const *operands, int arity) {
    const weft_array *arrays[3] = {0};
    for (int i = 0; i < arity; i++)
        arrays[i] = operands[i]->weak ? operands[i]->array : upload(&result->operands[i]);
    trial_adopt(result, weft_apply(result->call.op, arrays, (size_t)arity));
}

void checked_operands_at(const checked_array *result, int64_t index, number *x) {
    for (int i = 0; i < 3; i++)
        x[i] = result->operands[i].at ? result->operands[i].at[index] : number_of(0);
}

checked_array *checked_apply(weft_op op, const checked_array *a, const checked_array *b, const checked_array *c) {
    trial *run = a->trial;
    const checked_array *operands[3] = {a, b, c};
    const weft_array *arrays[3] = {0};
    int arity = c ? 3 : b ? 2 : 1;
    signature call;
    signature_for(op, a->want.dtype, run->features, &call);
    shape common = {0};
    for (int i = 0; i < arity; i++) {
        arrays[i] = operands[i]->array;
        shape_broadcast(&common, &operands[i]->want.shape, &common);
    }
    checked_array *result = checked_new(run, weft_apply(op, arrays, (size_t)arity), tensor_zeros(call.result, common));
    result->call = call;
    for (int i = 0; i < arity; i++) {
        tensor converted = tensor_convert(&operands[i]->want, call.computed);
        result->operands[i] = tensor_broadcast(&converted, common);
    }
    bool loose = ulp_bound(&call) > 0;
    for (int64_t i = 0; i < result->want.size; i++) {
        number x[3];
        checked_operands_at(result, i, x);
        answer right = oracle_apply(&call, x);
        if (right.latitude == LATITUDE_UNKNOWN)
            trial_fail(run, "the oracle has no rule for %s on %s", row_of(op)->name, weft_dtype_name(call.computed));
        loose |= right.latitude != LATITUDE_NONE;
        result->want.at[i] = number_convert(right.value, call.result, call.result);
    }
    if (run->pinned && loose)
        pin(result, operands, arity);
    return result;
}

checked_array *checked_unary(weft_op op, const checked_array *a) { return checked_apply(op, a, NULL, NULL); }
checked_array *checked_binary(weft_op op, const checked_array *a, const checked_array *b) {
    return checked_apply(op, a, b, NULL);
}

checked_array *checked_with(weft_op op, const checked_array *a, long double scalar) {
    return checked_binary(op, a, checked_scalar(a->trial, a->want.dtype, number_of(scalar)));
}

checked_array *checked_cast(const checked_array *source, weft_dtype dtype) {
    checked_array *result =
        checked_new(source->trial, weft_astype(source->array, dtype), tensor_convert(&source->want, dtype));
    result->operands[0] = source->want;
    return result;
}

static tensor choose(const tensor *condition, const tensor *if_true, const tensor *if_false) {
    shape common = condition->shape;
    shape_broadcast(&common, &if_true->shape, &common);
    shape_broadcast(&common, &if_false->shape, &common);
    tensor test = tensor_broadcast(condition, common), yes = tensor_broadcast(if_true, common);
    tensor no = tensor_broadcast(if_false, common), result = tensor_zeros(yes.dtype, common);
    for (int64_t i = 0; i < result.size; i++)
        result.at[i] = number_is_zero(test.at[i]) ? no.at[i] : yes.at[i];
    return result;
}

checked_array *checked_where(const checked_array *condition, const checked_array *if_true,
                             const checked_array *if_false) {
    return checked_new(condition->trial, weft_where(condition->array, if_true->array, if_false->array),
                       choose(&condition->want, &if_true->want, &if_false->want));
}

void checked_replace(checked_array *target, const checked_array *keep, const checked_array *value) {
    weft_status status = weft_replace(target->array, keep->array, value->array);
    *target = *checked_new(target->trial, status == WEFT_OK ? target->array : NULL,
                           choose(&keep->want, &target->want, &value->want));
}

static weft_array *call_reduction(const weft_array *array, reduction how) {
    static weft_array *(*const functions[FOLD_VAR][2])(const weft_array *, weft_dims,
                                                       bool) = {[FOLD_SUM] = {weft_sum, weft_nansum},
                                                                [FOLD_PROD] = {weft_prod, weft_nanprod},
                                                                [FOLD_MIN] = {weft_min, weft_nanmin},
                                                                [FOLD_MAX] = {weft_max, weft_nanmax},
                                                                [FOLD_ARGMIN] = {weft_argmin, weft_nanargmin},
                                                                [FOLD_ARGMAX] = {weft_argmax, weft_nanargmax},
                                                                [FOLD_ANY] = {weft_any},
                                                                [FOLD_ALL] = {weft_all},
                                                                [FOLD_COUNT_NONZERO] = {weft_count_nonzero},
                                                                [FOLD_MEAN] = {weft_mean, weft_nanmean}};
    int64_t list[SHAPE_MAX_RANK];
    weft_dims axes = {0, list};
    for (int axis = 0; axis < SHAPE_MAX_RANK; axis++)
        if (how.axes >> axis & 1)
            list[axes.count++] = axis;
    if (how.fold == FOLD_VAR)
        return (how.skip_nan ? weft_nanvar : weft_var)(array, axes, how.keepdims, 1);
    if (how.fold == FOLD_STD)
        return (how.skip_nan ? weft_nanstd : weft_std)(array, axes, how.keepdims, 1);
    return functions[how.fold][how.skip_nan](array, axes, how.keepdims);
}

static checked_array *estimated(trial *run, weft_array *array, estimate right) {
    checked_array *result = checked_new(run, array, right.value);
    result->tolerance = right.tolerance;
    return result;
}

checked_array *checked_reduce(const checked_array *source, reduction how) {
    weft_dtype default_real = source->trial->features & WEFT_FEATURE_F64 ? WEFT_F64 : WEFT_F32;
    return estimated(source->trial, call_reduction(source->array, how),
                     oracle_reduce(&source->want, how, default_real));
}

checked_array *checked_fold(const checked_array *source, fold kind, int axis, bool keepdims) {
    return checked_reduce(source, (reduction){kind, 1U << axis, keepdims, false});
}

checked_array *checked_scan(const checked_array *source, fold kind, int axis, weft_scan_form form) {
    static weft_array *(*const functions[])(const weft_array *, int,
                                            weft_scan_form) = {[FOLD_SUM] = weft_cumulative_sum,
                                                               [FOLD_PROD] = weft_cumulative_prod,
                                                               [FOLD_MIN] = weft_cumulative_min,
                                                               [FOLD_MAX] = weft_cumulative_max};
    return estimated(source->trial, functions[kind](source->array, axis, form),
                     oracle_scan(&source->want, kind, axis, form));
}
