/* Reductions, scans and differences. */
#include "entries.h"

static weft_array *convert(const weft_array *array, weft_dtype dtype) {
    return dtype == WEFT_AUTO ? (weft_array *)array : weft_astype(array, dtype);
}

static weft_array *scan(py_call *call, weft_array *(*function)(const weft_array *, int, weft_scan_form),
                        const weft_array *array, int axis, bool include_initial, bool exclusive) {
    if (axis == WEFT_FLAT && weft_rank(array) > 1)
        return py_refuse(call, WEFT_ERROR_ARGUMENT, "an array of rank %d needs an axis", weft_rank(array));
    if (include_initial && exclusive)
        return py_refuse(call, WEFT_ERROR_ARGUMENT, "include_initial and exclusive cannot both be set");
    if (exclusive)
        return function(array, axis, WEFT_SCAN_EXCLUSIVE);
    return function(array, axis, include_initial ? WEFT_SCAN_WITH_INITIAL : WEFT_SCAN_INCLUSIVE);
}

/* With a dtype, the operand is converted first and the result after. Integers widen in between, which wraps to the same
 * result as working in the narrow type. */
#define DEFINE(name, result) \
    weft_array *py_##name(const py_##name##_arguments *in) { return result; }
#define PLAIN(name) DEFINE(name, weft_##name(in->x, in->axis, in->keepdims))
#define TYPED(name) DEFINE(name, convert(weft_##name(convert(in->x, in->dtype), in->axis, in->keepdims), in->dtype))
#define SPREAD(name) DEFINE(name, weft_##name(in->x, in->axis, in->keepdims, in->correction))
#define SCAN(name) \
    DEFINE(name, convert(scan(in->call, weft_##name, convert(in->x, in->dtype), in->axis, in->include_initial, \
                              in->exclusive), \
                         in->dtype))

/* clang-format off */
TYPED(sum) TYPED(prod) TYPED(nansum) TYPED(nanprod)
PLAIN(min) PLAIN(max) PLAIN(argmin) PLAIN(argmax) PLAIN(mean) PLAIN(any) PLAIN(all) PLAIN(count_nonzero)
PLAIN(nanmin) PLAIN(nanmax) PLAIN(nanargmin) PLAIN(nanargmax) PLAIN(nanmean) PLAIN(logsumexp)
DEFINE(softmax, weft_softmax(in->x, in->axis))
SPREAD(var) SPREAD(std) SPREAD(nanvar) SPREAD(nanstd)
SCAN(cumulative_sum) SCAN(cumulative_prod) SCAN(cumulative_min) SCAN(cumulative_max)

weft_array *py_diff(const py_diff_arguments *in) {
    /* clang-format on */
    const weft_array *parts[3];
    size_t count = 0;
    if (in->prepend)
        parts[count++] = in->prepend;
    parts[count++] = in->x;
    if (in->append)
        parts[count++] = in->append;
    if (count == 1)
        return weft_diff(in->x, in->axis, in->n);
    py_detach(in->call);
    return weft_diff(weft_concat(parts, count, in->axis), in->axis, in->n);
}
