#include "tests/programs/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t shape_size(shape of) {
    int64_t size = 1;
    for (int axis = 0; axis < of.rank; axis++)
        size *= of.extents[axis];
    return size;
}

bool shape_equal(shape a, shape b) {
    return a.rank == b.rank && memcmp(a.extents, b.extents, (size_t)a.rank * sizeof *a.extents) == 0;
}

shape shape_with(shape of, int axis, int64_t extent) {
    of.extents[axis] = extent;
    return of;
}

shape shape_without(shape of, int axis) {
    for (of.rank--; axis < of.rank; axis++)
        of.extents[axis] = of.extents[axis + 1];
    return of;
}

tensor tensor_new(weft_dtype dtype, shape of) {
    return (tensor){dtype, of, scratch(1, (size_t)shape_size(of) * sizeof(double))};
}

/* A double is wide enough that rounding twice gives the correctly rounded f32 sum, product or quotient. */
static double narrowed(weft_dtype dtype, double x) {
    return dtype == WEFT_I32 ? (double)(int32_t)(uint32_t)(int64_t)x : dtype == WEFT_F32 ? (double)(float)x : x;
}

static double compute(weft_op op, weft_dtype dtype, double a, double b) {
    switch (op) {
    case WEFT_OP_ADD: return narrowed(dtype, a + b);
    case WEFT_OP_SUB: return narrowed(dtype, a - b);
    case WEFT_OP_MUL: return narrowed(dtype, dtype == WEFT_I32 ? (double)(uint32_t)((int64_t)a * (int64_t)b) : a * b);
    case WEFT_OP_DIV: return narrowed(dtype, a / b);
    case WEFT_OP_REMAINDER: return (double)(((int64_t)a % (int64_t)b + (int64_t)b) % (int64_t)b);
    case WEFT_OP_MAXIMUM: return a > b ? a : b;
    case WEFT_OP_GREATER: return a > b;
    case WEFT_OP_FLOOR: return floor(a);
    default: abort();
    }
}

tensor tensor_cast(tensor x, weft_dtype dtype) {
    tensor result = tensor_new(dtype, x.shape);
    for (int64_t i = 0, size = shape_size(x.shape); i < size; i++)
        result.data[i] = narrowed(dtype, x.data[i]);
    return result;
}

/* Copies between the elements that a layout selects in `base` and a row-major list. */
static void transfer(double *base, const weft_layout *layout, double *list, bool to_base) {
    int64_t extents[MAX_AXES] = {1, 1, 1}, strides[MAX_AXES] = {0};
    for (int axis = 0; axis < layout->rank; axis++) {
        extents[MAX_AXES - layout->rank + axis] = layout->extents[axis];
        strides[MAX_AXES - layout->rank + axis] = layout->strides[axis];
    }
    for (int64_t i = 0; i < extents[0]; i++)
        for (int64_t j = 0; j < extents[1]; j++)
            for (int64_t k = 0; k < extents[2]; k++, list++) {
                double *element = base + layout->offset + i * strides[0] + j * strides[1] + k * strides[2];
                *(to_base ? element : list) = *(to_base ? list : element);
            }
}

static shape layout_shape(const weft_layout *layout) {
    shape result = {.rank = layout->rank};
    memcpy(result.extents, layout->extents, sizeof result.extents);
    return result;
}

tensor tensor_read(tensor x, const weft_layout *layout) {
    tensor result = tensor_new(x.dtype, layout_shape(layout));
    transfer(x.data, layout, result.data, false);
    return result;
}

void tensor_write(tensor x, const weft_layout *layout, tensor values) {
    transfer(x.data, layout, tensor_broadcast(values, layout_shape(layout)).data, true);
}

tensor tensor_broadcast(tensor x, shape to) {
    if (shape_equal(x.shape, to))
        return x;
    weft_layout layout = {.rank = to.rank};
    memcpy(layout.extents, to.extents, sizeof to.extents);
    int64_t stride = 1;
    for (int back = 1; back <= x.shape.rank; back++) {
        int64_t extent = x.shape.extents[x.shape.rank - back];
        layout.strides[to.rank - back] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return tensor_read(x, &layout);
}

static shape common_shape(shape a, shape b) {
    shape longer = a.rank > b.rank ? a : b, shorter = a.rank > b.rank ? b : a;
    for (int axis = 0; axis < shorter.rank; axis++)
        if (shorter.extents[axis] != 1)
            longer.extents[longer.rank - shorter.rank + axis] = shorter.extents[axis];
    return longer;
}

tensor tensor_apply(weft_op op, tensor a, tensor b) {
    tensor result = tensor_new(op == WEFT_OP_GREATER ? WEFT_BOOL : a.dtype, common_shape(a.shape, b.shape));
    int64_t step = b.shape.rank > 0;
    const double *left = tensor_broadcast(a, result.shape).data;
    const double *right = step ? tensor_broadcast(b, result.shape).data : b.data;
    for (int64_t i = 0, size = shape_size(result.shape); i < size; i++)
        result.data[i] = compute(op, a.dtype, left[i], right[i * step]);
    return result;
}

tensor tensor_where(tensor condition, tensor a, tensor b) {
    tensor result = tensor_new(a.dtype, common_shape(condition.shape, common_shape(a.shape, b.shape)));
    condition = tensor_broadcast(condition, result.shape);
    a = tensor_broadcast(a, result.shape);
    b = tensor_broadcast(b, result.shape);
    for (int64_t i = 0, size = shape_size(result.shape); i < size; i++)
        result.data[i] = condition.data[i] != 0 ? a.data[i] : b.data[i];
    return result;
}

/* A line is the elements that differ only in their place along one axis. */
typedef struct line {
    double *first;
    int64_t stride, length;
} line;
#define AT(line, i) (line).first[(i) * (line).stride]

static int64_t line_count(tensor x, int axis) { return shape_size(shape_without(x.shape, axis)); }

static line line_of(tensor x, int axis, int64_t number) {
    int64_t stride = 1, length = x.shape.extents[axis];
    for (int later = axis + 1; later < x.shape.rank; later++)
        stride *= x.shape.extents[later];
    return (line){x.data + number / stride * stride * length + number % stride, stride, length};
}

tensor tensor_scan(weft_op op, tensor x, int axis) {
    tensor result = tensor_cast(x, x.dtype);
    for (int64_t n = line_count(x, axis); n-- > 0;) {
        line run = line_of(result, axis, n);
        for (int64_t i = 1; i < run.length; i++)
            AT(run, i) = compute(op, x.dtype, AT(run, i - 1), AT(run, i));
    }
    return result;
}

tensor tensor_reduce(weft_op op, tensor x, int axis) {
    double last = (double)(x.shape.extents[axis] - 1);
    return tensor_take(tensor_scan(op, x, axis), (tensor){WEFT_I32, {1, {1}}, &last}, axis);
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

tensor tensor_sort(tensor x, int axis) {
    tensor result = tensor_cast(x, x.dtype);
    double *sorted = scratch(1, (size_t)x.shape.extents[axis] * sizeof *sorted);
    for (int64_t n = line_count(x, axis); n-- > 0;) {
        line run = line_of(result, axis, n);
        for (int64_t i = 0; i < run.length; i++)
            sorted[i] = AT(run, i);
        qsort(sorted, (size_t)run.length, sizeof *sorted, ascending);
        for (int64_t i = 0; i < run.length; i++)
            AT(run, i) = sorted[i];
    }
    return result;
}

tensor tensor_matmul(tensor a, tensor b) {
    int last = a.shape.rank - 1;
    int64_t rows = a.shape.extents[last - 1], columns = b.shape.extents[last];
    tensor result = tensor_new(a.dtype, shape_with(a.shape, last, columns));
    for (int64_t n = shape_size(result.shape); n-- > 0;) {
        line row = line_of(a, last, n / columns);
        line column = line_of(b, last - 1, n / columns / rows * columns + n % columns);
        for (int64_t i = 0; i < row.length; i++)
            result.data[n] =
                narrowed(a.dtype, result.data[n] + compute(WEFT_OP_MUL, a.dtype, AT(row, i), AT(column, i)));
    }
    return result;
}

tensor tensor_concat(tensor a, tensor b, int axis) {
    tensor result = tensor_new(a.dtype, shape_with(a.shape, axis, a.shape.extents[axis] + b.shape.extents[axis]));
    for (int64_t n = line_count(a, axis); n-- > 0;) {
        line to = line_of(result, axis, n), head = line_of(a, axis, n), tail = line_of(b, axis, n);
        for (int64_t i = 0; i < to.length; i++)
            AT(to, i) = i < head.length ? AT(head, i) : AT(tail, i - head.length);
    }
    return result;
}

tensor tensor_roll(tensor x, int64_t shift, int axis) {
    int64_t length = x.shape.extents[axis];
    tensor positions = tensor_new(WEFT_I32, (shape){1, {length}});
    for (int64_t i = 0; i < length; i++)
        positions.data[i] = (double)(((i - shift) % length + length) % length);
    return tensor_take(x, positions, axis);
}

tensor tensor_take(tensor x, tensor positions, int axis) {
    tensor result = tensor_new(x.dtype, shape_with(x.shape, axis, positions.shape.extents[0]));
    for (int64_t n = line_count(x, axis); n-- > 0;) {
        line to = line_of(result, axis, n), from = line_of(x, axis, n);
        for (int64_t i = 0; i < to.length; i++)
            AT(to, i) = AT(from, (int64_t)positions.data[i]);
    }
    return result;
}

void tensor_scatter(tensor x, tensor positions, tensor values, int axis, bool add) {
    values = tensor_broadcast(values, shape_with(x.shape, axis, positions.shape.extents[0]));
    for (int64_t n = line_count(x, axis); n-- > 0;) {
        line to = line_of(x, axis, n), from = line_of(values, axis, n);
        for (int64_t i = 0; i < from.length; i++) {
            double *element = &AT(to, (int64_t)positions.data[i]);
            *element = add ? narrowed(x.dtype, *element + AT(from, i)) : AT(from, i);
        }
    }
}

void *tensor_pack(tensor x) {
    int64_t size = shape_size(x.shape);
    void *memory = malloc((size_t)size * weft_dtype_size(x.dtype));
    for (int64_t i = 0; i < size; i++)
        if (x.dtype == WEFT_I32)
            ((int32_t *)memory)[i] = (int32_t)x.data[i];
        else if (x.dtype == WEFT_F32)
            ((float *)memory)[i] = (float)x.data[i];
        else
            ((double *)memory)[i] = x.data[i];
    return memory;
}

double packed_element(const void *memory, weft_dtype dtype, int64_t position) {
    return dtype == WEFT_I32   ? (double)((const int32_t *)memory)[position]
           : dtype == WEFT_F32 ? (double)((const float *)memory)[position]
                               : ((const double *)memory)[position];
}
