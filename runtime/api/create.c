/* Weak scalars, arrays of one value, and broadcasting. */
#include "kernels/value.h"
#include "runtime/api/checks.h"
#include "runtime/api/layout.h"
#include "runtime/api/operation.h"
#include "runtime/api/promote.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/primitives.h"

static inline weft_array *weak(weft_dtype dtype, const void *value, size_t bytes) {
    return weft_handle(weft_node_weak(dtype, weft_value_load(value, bytes)));
}

weft_array *weft_scalar_bool(bool value) { return weak(WEFT_BOOL, &value, sizeof value); }
weft_array *weft_scalar_int(int64_t value) { return weak(WEFT_I64, &value, sizeof value); }
weft_array *weft_scalar_uint(uint64_t value) {
    return weak(value > INT64_MAX ? WEFT_U64 : WEFT_I64, &value, sizeof value);
}
weft_array *weft_scalar_real(double value) { return weak(WEFT_F64, &value, sizeof value); }
weft_array *weft_scalar_complex(double real, double imag) {
    return weak(WEFT_C128, (double[]){real, imag}, 2 * sizeof real);
}

static weft_array *broadcast(const weft_array *array, weft_dims shape) {
    if (!weft_node_of(array))
        return NULL;
    weft_layout layout;
    weft_layout_whole(&layout, weft_shape(array));
    return weft_edit_broadcast_to(&layout, shape) ? weft_window(array, &layout) : NULL;
}

weft_array *weft_broadcast_to(const weft_array *array, weft_dims shape) {
    weft_operation operation = weft_begin("broadcast_to");
    return weft_end(operation, broadcast(array, shape));
}

static weft_status broadcast_shapes(const weft_dims *shapes, size_t count, int *rank, int64_t *extents) {
    if (!rank || !extents || (!shapes && count > 0))
        return weft_fail(WEFT_ERROR_ARGUMENT, "a pointer is NULL");
    *rank = 0;
    for (size_t i = 0; i < count; i++) {
        if (!weft_check_shape(shapes[i]))
            return weft_failed();
        weft_layout before;
        weft_layout_whole(&before, (weft_dims){*rank, extents});
        if (!weft_broadcast_with(rank, extents, shapes[i]))
            return weft_fail(WEFT_ERROR_SHAPE, "the shapes %s and %s do not broadcast",
                             weft_dims_text((weft_dims){before.rank, before.extents}).text,
                             weft_dims_text(shapes[i]).text);
    }
    return WEFT_OK;
}

weft_status weft_broadcast_shapes(const weft_dims *shapes, size_t count, int *rank, int64_t *extents) {
    weft_operation operation = weft_begin("broadcast_shapes");
    return weft_end_status(operation, broadcast_shapes(shapes, count, rank, extents));
}

static weft_array *fill(weft_device *device, const weft_array *value, weft_dtype dtype, weft_dims shape) {
    weft_value element;
    if (!weft_node_of(value) || !weft_check_dtype(device, dtype) || !weft_check_shape(shape))
        return NULL;
    if (!weft_node_is_weak(value->node))
        return weft_contiguous(broadcast(weft_convert(value, device, dtype), shape));
    return weft_weak_value(value->node, dtype, &element)
               ? weft_handle(weft_node_constant(device, dtype, shape, element))
               : NULL;
}

weft_array *weft_full(const weft_array *value, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin("full");
    weft_device *device = weft_common_device(&value, 1);
    return weft_end(operation,
                    fill(device, value, dtype || !device ? dtype : weft_common_dtype(device, &value, 1), shape));
}

static weft_array *fill_with_integer(const char *name, int64_t value, weft_dtype dtype, weft_dims shape) {
    weft_operation operation = weft_begin(name);
    weft_device *device = weft_current_device();
    return weft_end(operation, fill(device, weft_scalar_int(value),
                                    dtype ? dtype : weft_default_dtype(device, WEFT_KIND_REAL), shape));
}

weft_array *weft_zeros(weft_dtype dtype, weft_dims shape) { return fill_with_integer("zeros", 0, dtype, shape); }
weft_array *weft_ones(weft_dtype dtype, weft_dims shape) { return fill_with_integer("ones", 1, dtype, shape); }

static weft_array *fill_like(const weft_array *like, const weft_array *value, weft_dtype dtype) {
    like = weft_strong(like, NULL);
    return like ? fill(weft_device_of(like), value, dtype ? dtype : weft_dtype_of(like), weft_shape(like)) : NULL;
}

weft_array *weft_full_like(const weft_array *like, const weft_array *value, weft_dtype dtype) {
    weft_operation operation = weft_begin("full_like");
    return weft_end(operation, fill_like(like, value, dtype));
}

weft_array *weft_zeros_like(const weft_array *like, weft_dtype dtype) {
    weft_operation operation = weft_begin("zeros_like");
    return weft_end(operation, fill_like(like, weft_scalar_int(0), dtype));
}

weft_array *weft_ones_like(const weft_array *like, weft_dtype dtype) {
    weft_operation operation = weft_begin("ones_like");
    return weft_end(operation, fill_like(like, weft_scalar_int(1), dtype));
}
