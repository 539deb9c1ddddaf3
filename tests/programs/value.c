#include "tests/programs/value.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *result = scratch(1, room);
    va_start(arguments, format);
    vsnprintf(result, room, format, arguments);
    va_end(arguments);
    return result;
}

const char *shape_text(shape of) {
    const char *extents = "";
    for (int axis = 0; axis < of.rank; axis++)
        extents = text("%s%s%d", extents, axis ? ", " : "", (int)of.extents[axis]);
    return text("(%s)", extents);
}

value value_scalar(weft_dtype dtype, double number) {
    tensor x = tensor_cast((tensor){WEFT_F64, {0}, &number}, dtype);
    weft_array *array = dtype == WEFT_I32 ? weft_scalar_int((int64_t)number) : weft_scalar_real(x.data[0]);
    return (value){array, x, text("%.9g", x.data[0]), fabs(number)};
}

value value_upload(tensor x, const char *name) {
    void *memory = tensor_pack(x);
    weft_array *array = weft_from_host(memory, x.dtype, DIMS_OF(x.shape));
    free(memory);
    return (value){array, x, name, 0};
}

value value_cast(value x, weft_dtype dtype) {
    return (value){weft_astype(x.array, dtype), tensor_cast(x.tensor, dtype),
                   text("%s(%s)", weft_dtype_name(dtype), x.text), x.bound};
}

value value_broadcast(value x, shape to) {
    if (shape_equal(x.tensor.shape, to))
        return x;
    return (value){weft_broadcast_to(x.array, DIMS_OF(to)), tensor_broadcast(x.tensor, to),
                   text("broadcast_to(%s, %s)", x.text, shape_text(to)), x.bound};
}

/* A divisor is never smaller than 1. */
value value_apply(weft_op op, value a, value b) {
    static const char *const signs[] = {[WEFT_OP_ADD] = "+", [WEFT_OP_SUB] = "-",       [WEFT_OP_MUL] = "*",
                                        [WEFT_OP_DIV] = "/", [WEFT_OP_REMAINDER] = "%", [WEFT_OP_GREATER] = ">"};
    double bound = op == WEFT_OP_ADD || op == WEFT_OP_SUB ? a.bound + b.bound
                   : op == WEFT_OP_MUL                    ? a.bound * b.bound
                   : op == WEFT_OP_REMAINDER              ? b.bound - 1
                                                          : fmax(a.bound, b.bound);
    const char *written =
        op == WEFT_OP_MAXIMUM ? text("maximum(%s, %s)", a.text, b.text) : text("(%s %s %s)", a.text, signs[op], b.text);
    return (value){weft_apply(op, (const weft_array *[]){a.array, b.array}, 2), tensor_apply(op, a.tensor, b.tensor),
                   written, bound};
}

value value_by_number(weft_op op, value a, double number) {
    return value_apply(op, a, value_scalar(a.tensor.dtype, number));
}

value value_floor(value x) {
    return (value){weft_floor(x.array), tensor_apply(WEFT_OP_FLOOR, x.tensor, x.tensor), text("floor(%s)", x.text),
                   x.bound + 1};
}

value value_where(value condition, value a, value b) {
    return (value){weft_where(condition.array, a.array, b.array), tensor_where(condition.tensor, a.tensor, b.tensor),
                   text("where(%s, %s, %s)", condition.text, a.text, b.text), fmax(a.bound, b.bound)};
}

/* Sums of integers are 64 bits wide, so they are cast back. */
value value_reduce(weft_op op, value x, int axis) {
    bool sum = op == WEFT_OP_ADD;
    weft_array *reduced = (sum ? weft_sum : weft_max)(x.array, axis < 0 ? WEFT_ALL_AXES : WEFT_DIMS(axis), true);
    x.array = weft_astype(reduced, x.tensor.dtype);
    x.text = text("%s(%s, %s, keepdims=True)", sum ? "sum" : "max", x.text, axis < 0 ? "None" : text("%d", axis));
    for (int each = 0; each < x.tensor.shape.rank; each++)
        if (axis < 0 || each == axis) {
            x.bound *= sum ? (double)x.tensor.shape.extents[each] : 1;
            x.tensor = tensor_reduce(op, x.tensor, each);
        }
    return x;
}

value value_squeeze(value x, int axis) {
    x.tensor.shape = shape_without(x.tensor.shape, axis);
    return (value){weft_squeeze(x.array, WEFT_DIMS(axis)), x.tensor, text("squeeze(%s, %d)", x.text, axis), x.bound};
}

value value_cumulative_sum(value x, int axis) {
    return (value){weft_astype(weft_cumulative_sum(x.array, axis, WEFT_SCAN_INCLUSIVE), x.tensor.dtype),
                   tensor_scan(WEFT_OP_ADD, x.tensor, axis), text("cumulative_sum(%s, %d)", x.text, axis),
                   x.bound * (double)x.tensor.shape.extents[axis]};
}

value value_sort(value x, int axis) {
    return (value){weft_sort(x.array, axis, false), tensor_sort(x.tensor, axis), text("sort(%s, %d)", x.text, axis),
                   x.bound};
}

value value_matmul(value a, value b) {
    return (value){weft_matmul(a.array, b.array), tensor_matmul(a.tensor, b.tensor), text("(%s @ %s)", a.text, b.text),
                   a.bound * b.bound * (double)a.tensor.shape.extents[a.tensor.shape.rank - 1]};
}

value value_roll(value x, int64_t shift, int axis) {
    return (value){weft_roll(x.array, WEFT_DIMS(shift), WEFT_DIMS(axis)), tensor_roll(x.tensor, shift, axis),
                   text("roll(%s, %d, %d)", x.text, (int)shift, axis), x.bound};
}

value value_take(value x, value positions, int axis) {
    return (value){weft_take(x.array, positions.array, axis), tensor_take(x.tensor, positions.tensor, axis),
                   text("take(%s, %s, %d)", x.text, positions.text, axis), x.bound};
}

value value_scatter(value x, value positions, value values, int axis, bool add) {
    tensor result = tensor_cast(x.tensor, x.tensor.dtype);
    tensor_scatter(result, positions.tensor, values.tensor, axis, add);
    return (value){(add ? weft_scatter_add : weft_scatter)(x.array, positions.array, values.array, axis), result,
                   text("scatter%s(%s, %s, %s, %d)", add ? "_add" : "", x.text, positions.text, values.text, axis),
                   add ? x.bound + values.bound * (double)positions.tensor.shape.extents[0]
                       : fmax(x.bound, values.bound)};
}

static tensor with_new_axis(tensor x, int axis) {
    for (int later = x.shape.rank++; later > axis; later--)
        x.shape.extents[later] = x.shape.extents[later - 1];
    x.shape.extents[axis] = 1;
    return x;
}

value value_join(const value *parts, int count, int axis, bool stack) {
    const weft_array *arrays[MAX_PARTS] = {0};
    value result = {.text = ""};
    for (int i = 0; i < count; i++) {
        tensor part = stack ? with_new_axis(parts[i].tensor, axis) : parts[i].tensor;
        arrays[i] = parts[i].array;
        result.tensor = i ? tensor_concat(result.tensor, part, axis) : part;
        result.text = text("%s%s%s", result.text, i ? ", " : "", parts[i].text);
        result.bound = fmax(result.bound, parts[i].bound);
    }
    result.array = (stack ? weft_stack : weft_concat)(arrays, (size_t)count, axis);
    result.text = text("%s([%s], %d)", stack ? "stack" : "concat", result.text, axis);
    return result;
}
