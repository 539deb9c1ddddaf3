#include "tests/support/operands.h"

#include <stdlib.h>

static size_t size_of(weft_dims shape) {
    size_t size = 1;
    for (int axis = 0; axis < shape.count; axis++)
        size *= (size_t)shape.values[axis];
    return size;
}

weft_array *test_counting(weft_dtype dtype, weft_dims shape) {
    size_t size = size_of(shape);
    double *values = calloc(size + 1, sizeof *values);
    for (size_t i = 0; i < size; i++)
        values[i] = (double)i;
    weft_array *array = test_array(dtype, shape, values, size);
    free(values);
    return array;
}

weft_array *test_whole_numbers(weft_dtype dtype, weft_dims shape, int period) {
    weft_array *counted = weft_remainder(test_counting(WEFT_I32, shape), weft_scalar_int(period));
    return test_stored(weft_astype(weft_sub(counted, weft_scalar_int(period / 2)), dtype));
}

weft_array *test_filled(double value, weft_dtype dtype, weft_dims shape) {
    weft_scope scope = weft_scope_begin();
    weft_array *kept = weft_keep(weft_contiguous(weft_full(weft_scalar(value), dtype, shape)));
    weft_scope_end(scope);
    assert_ok(weft_eval(kept));
    weft_array *array = weft_copy(kept);
    weft_release(kept);
    return array;
}

weft_array *test_stored(weft_array *array) {
    array = weft_contiguous(array);
    assert_ok(weft_eval(array));
    return array;
}

void test_assert_all(const weft_array *array, double value, const char *file, int line) {
    size_t size = array ? (size_t)weft_size(array) : 0;
    double *values = calloc(size + 1, sizeof *values);
    for (size_t i = 0; i < size; i++)
        values[i] = value;
    test_assert_close(array, 0, values, size, file, line);
    free(values);
}

static size_t column_major(size_t position, weft_dims shape) {
    size_t result = 0;
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        result = result * (size_t)shape.values[axis] + position % (size_t)shape.values[axis];
        position /= (size_t)shape.values[axis];
    }
    return result;
}

weft_array *test_in_form(test_form form, weft_dtype dtype, weft_dims shape, const double *values) {
    size_t size = size_of(shape), room = 2 * size + 3;
    int64_t step = form == FORM_STRIDED ? 2 : form == FORM_REVERSED ? -1 : 1;
    int64_t start = form == FORM_OFFSET ? 3 : form == FORM_REVERSED ? (int64_t)size : 0;
    double *laid_out = calloc(room, sizeof *laid_out);
    for (size_t i = 0; i < size; i++)
        laid_out[form == FORM_PERMUTED ? column_major(i, shape) : (size_t)(start + (int64_t)i * step)] = values[i];
    weft_array *stored = test_array(dtype, WEFT_DIMS((int64_t)room), laid_out, room);
    free(laid_out);
    weft_array *flat = weft_slice(stored, WEFT_INDEX(WEFT_STEP(start, start + (int64_t)size * step, step)));
    if (form == FORM_PERMUTED) {
        int64_t extents[WEFT_MAX_RANK], axes[WEFT_MAX_RANK];
        for (int axis = 0; axis < shape.count; axis++) {
            axes[axis] = shape.count - 1 - axis;
            extents[axis] = shape.values[axes[axis]];
        }
        return weft_permute_dims(weft_reshape(flat, (weft_dims){shape.count, extents}), (weft_dims){shape.count, axes});
    }
    weft_array *array = weft_reshape(flat, shape);
    return form == FORM_LAZY     ? weft_mul(array, weft_scalar_bool(true))
           : form == FORM_STORED ? test_array(dtype, shape, values, size)
                                 : array;
}

void test_scramble(double *values, size_t count, unsigned limit) {
    uint64_t state = count;
    for (size_t i = 0; i < count; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        values[i] = (double)((state >> 33) % limit);
    }
}

void test_record(test_outcome *result, const weft_array *array) {
    size_t bytes = (size_t)weft_size(array) * weft_dtype_size(weft_dtype_of(array));
    result->data = test_realloc(result->data, result->bytes + bytes);
    assert_ok(weft_to_host(array, result->data + result->bytes, bytes));
    result->bytes += bytes;
}
