/* Creation functions. A `device` argument has already been made the current device when these run. */
#include "entries.h"

weft_array *py_empty(const py_empty_arguments *in) { return weft_zeros(in->dtype, in->shape); }

weft_array *py_zeros(const py_zeros_arguments *in) { return weft_zeros(in->dtype, in->shape); }

weft_array *py_ones(const py_ones_arguments *in) { return weft_ones(in->dtype, in->shape); }

weft_array *py_full(const py_full_arguments *in) { return weft_full(in->fill_value, in->dtype, in->shape); }

/* weft_full_like has no way to ask for another device. */
static weft_array *like(py_call *call, const weft_array *x, const weft_array *value, weft_dtype dtype) {
    if (!call->overrides_device)
        return weft_full_like(x, value, dtype);
    return weft_full(value, dtype == WEFT_AUTO ? weft_dtype_of(x) : dtype, weft_shape(x));
}

weft_array *py_empty_like(const py_empty_like_arguments *in) {
    return like(in->call, in->x, weft_scalar_bool(false), in->dtype);
}

weft_array *py_zeros_like(const py_zeros_like_arguments *in) {
    return like(in->call, in->x, weft_scalar_bool(false), in->dtype);
}

weft_array *py_ones_like(const py_ones_like_arguments *in) {
    return like(in->call, in->x, weft_scalar_bool(true), in->dtype);
}

weft_array *py_full_like(const py_full_like_arguments *in) { return like(in->call, in->x, in->fill_value, in->dtype); }

weft_array *py_arange(const py_arange_arguments *in) { return weft_arange(in->start, in->stop, in->step, in->dtype); }

weft_array *py_arange_real(const py_arange_real_arguments *in) {
    return weft_arange_real(in->start, in->stop, in->step, in->dtype);
}

weft_array *py_linspace(const py_linspace_arguments *in) {
    return weft_linspace(in->start, in->stop, in->num, in->endpoint, in->dtype);
}

weft_array *py_eye(const py_eye_arguments *in) { return weft_eye(in->n_rows, in->n_cols, in->k, in->dtype); }

weft_status py_meshgrid(const py_meshgrid_arguments *in) {
    weft_array **grids = py_results(in->call, in->arrays.count);
    return grids ? weft_meshgrid(in->arrays.items, in->arrays.count, in->indexing == 0, grids) : WEFT_ERROR_MEMORY;
}

weft_array *py_tril(const py_tril_arguments *in) { return weft_tril(in->x, in->k); }

weft_array *py_triu(const py_triu_arguments *in) { return weft_triu(in->x, in->k); }
