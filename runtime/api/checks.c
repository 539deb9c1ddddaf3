#include "runtime/api/checks.h"

#include "kernels/tables.h"
#include "runtime/api/operation.h"
#include "runtime/graph/node.h"
#include <inttypes.h>

bool weft_check_axis(int64_t axis, int rank, int *normal) {
    if (axis < -rank || axis >= rank)
        return weft_fail(WEFT_ERROR_AXIS, "axis %" PRId64 " is out of range for rank %d", axis, rank), false;
    *normal = (int)(axis < 0 ? axis + rank : axis);
    return true;
}

bool weft_check_list(weft_dims dims, const char *what) {
    /* This is what weft_shape gives for NULL. */
    if (dims.count == INT32_MIN)
        weft_failed();
    else if (dims.count > WEFT_MAX_RANK)
        weft_fail(WEFT_ERROR_LIMIT, "%s: %d values are more than the limit of %d axes", what, dims.count,
                  WEFT_MAX_RANK);
    else if (dims.count < 0 || (dims.count > 0 && !dims.values))
        weft_fail(WEFT_ERROR_ARGUMENT, "%s must be a list, such as WEFT_DIMS(2, 3)", what);
    else
        return true;
    return false;
}

bool weft_check_axes(weft_dims axes, int rank, uint32_t *mask) {
    *mask = axes.count == -1 ? (uint32_t)(((uint64_t)1 << rank) - 1) : 0;
    if (axes.count != -1 && !weft_check_list(axes, "the axes"))
        return false;
    for (int i = 0; i < axes.count; i++) {
        int axis = 0;
        if (!weft_check_axis(axes.values[i], rank, &axis))
            return false;
        if (*mask >> axis & 1)
            return weft_fail(WEFT_ERROR_AXIS, "axis %d is repeated in %s", axis, weft_dims_text(axes).text), false;
        *mask |= 1U << axis;
    }
    return true;
}

bool weft_check_shape(weft_dims shape) {
    if (!weft_check_list(shape, "the shape"))
        return false;
    for (int axis = 0; axis < shape.count; axis++)
        if (shape.values[axis] < 0)
            return weft_fail(WEFT_ERROR_SHAPE, "the shape %s has a negative extent", weft_dims_text(shape).text), false;
    return weft_shape_size(shape) >= 0;
}

bool weft_check_dtype(const weft_device *device, weft_dtype dtype) {
    if (!device)
        weft_failed();
    else if (!weft_is_dtype(dtype))
        weft_fail(WEFT_ERROR_TYPE, "%d is not an element type", (int)dtype);
    else if (weft_device_fit(device, dtype) != dtype)
        weft_fail(WEFT_ERROR_TYPE, "%s (%s) does not compute in %s", device->backend->name, device->info.name,
                  weft_dtype_name(dtype));
    else
        return true;
    return false;
}

bool weft_check_matrices(const weft_array *array) {
    if (array && weft_rank(array) < 2)
        weft_fail(WEFT_ERROR_SHAPE, "shape %s has fewer than two axes", weft_dims_text(weft_shape(array)).text);
    return weft_rank(array) >= 2;
}

bool weft_check_rank(int64_t rank) {
    if (rank > WEFT_MAX_RANK)
        weft_fail(WEFT_ERROR_LIMIT, "the result would have %" PRId64 " axes, and the limit is %d", rank, WEFT_MAX_RANK);
    return rank <= WEFT_MAX_RANK;
}

bool weft_check_pointer(const void *list, size_t count, const char *what) {
    if (list || count == 0)
        return true;
    weft_fail(WEFT_ERROR_ARGUMENT, "the pointer to %s is NULL", what);
    return false;
}

bool weft_check_arrays(const weft_array *const *arrays, size_t count, weft_device **device) {
    *device = NULL;
    if (!weft_check_pointer(arrays, count, "the arrays"))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!arrays[i]) {
            weft_failed();
            return false;
        }
        if (!*device)
            *device = weft_device_of(arrays[i]);
    }
    if (!*device)
        *device = weft_current_device();
    return *device != NULL;
}

bool weft_check_one_or_each(weft_dims dims, int count, const char *what) {
    if (!weft_check_list(dims, what))
        return false;
    if (dims.count == 1 || dims.count == count)
        return true;
    weft_fail(WEFT_ERROR_ARGUMENT, "%s %s must have one value, or one for each of %d axes", what,
              weft_dims_text(dims).text, count);
    return false;
}

bool weft_check_choice(int choice, int last, const char *what) {
    if (choice < 0 || choice > last)
        weft_fail(WEFT_ERROR_ARGUMENT, "%d is not %s", choice, what);
    return choice >= 0 && choice <= last;
}

bool weft_check_ordered(const weft_array *array) {
    if (array && weft_dtype_kind(weft_dtype_of(array)) == WEFT_KIND_COMPLEX)
        weft_fail(WEFT_ERROR_TYPE, "%s values have no order", weft_dtype_name(weft_dtype_of(array)));
    return array && weft_dtype_kind(weft_dtype_of(array)) != WEFT_KIND_COMPLEX;
}

bool weft_check_rank_is(const weft_array *array, int rank, const char *what) {
    if (array && weft_rank(array) != rank)
        weft_fail(WEFT_ERROR_SHAPE, "%s must be of rank %d, not of shape %s", what, rank,
                  weft_dims_text(weft_shape(array)).text);
    return array && weft_rank(array) == rank;
}
