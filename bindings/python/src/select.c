/* Selecting, gathering and scattering elements. */
#include "entries.h"

weft_array *py_where(const py_where_arguments *in) { return weft_where(in->condition, in->x1, in->x2); }

PyObject *py_replace(const py_replace_arguments *in) {
    bool done = py_begin_write(in->call, in->x) &&
                py_end_write(in->call, in->x, weft_replace(in->x->handle, in->keep, in->value));
    return done ? Py_NewRef(Py_None) : NULL;
}

/* The bound that leaves every value of a type as it is. */
static weft_array *open_bound(weft_dtype dtype, bool high) {
    uint64_t ones = UINT64_MAX >> (64 - 8 * Py_MIN(weft_dtype_size(dtype), 8));
    switch (weft_dtype_kind(dtype)) {
    case WEFT_KIND_BOOL: return weft_scalar_bool(high);
    case WEFT_KIND_UNSIGNED: return weft_scalar_uint(high ? ones : 0);
    case WEFT_KIND_SIGNED: return weft_scalar_int(high ? (int64_t)(ones / 2) : -(int64_t)(ones / 2) - 1);
    default: return weft_scalar_real(high ? HUGE_VAL : -HUGE_VAL);
    }
}

weft_array *py_clip(const py_clip_arguments *in) {
    weft_dtype dtype = weft_dtype_of(in->x);
    return weft_clip(in->x, in->min ? in->min : open_bound(dtype, false), in->max ? in->max : open_bound(dtype, true));
}

weft_array *py_take(const py_take_arguments *in) { return weft_take(in->x, in->indices, in->axis); }

weft_array *py_take_along_axis(const py_take_along_axis_arguments *in) {
    return weft_take_along_axis(in->x, in->indices, in->axis);
}

weft_array *py_scatter(const py_scatter_arguments *in) {
    return weft_scatter(in->x, in->indices, in->values, in->axis);
}

weft_array *py_scatter_add(const py_scatter_add_arguments *in) {
    return weft_scatter_add(in->x, in->indices, in->values, in->axis);
}

weft_status py_nonzero(const py_nonzero_arguments *in) {
    size_t rank = (size_t)weft_rank(in->x);
    weft_array **coordinates = py_results(in->call, rank);
    return coordinates ? weft_nonzero(in->x, coordinates, rank) : WEFT_ERROR_MEMORY;
}
