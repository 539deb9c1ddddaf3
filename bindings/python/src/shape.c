/* Manipulation functions. */
#include "entries.h"

weft_array *py_reshape(const py_reshape_arguments *in) { return weft_reshape(in->x, in->shape); }

weft_array *py_permute_dims(const py_permute_dims_arguments *in) { return weft_permute_dims(in->x, in->axes); }

weft_array *py_matrix_transpose(const py_matrix_transpose_arguments *in) { return weft_matrix_transpose(in->x); }

weft_array *py_moveaxis(const py_moveaxis_arguments *in) { return weft_moveaxis(in->x, in->source, in->destination); }

weft_array *py_expand_dims(const py_expand_dims_arguments *in) { return weft_expand_dims(in->x, in->axis); }

weft_array *py_squeeze(const py_squeeze_arguments *in) { return weft_squeeze(in->x, in->axis); }

weft_array *py_broadcast_to(const py_broadcast_to_arguments *in) { return weft_broadcast_to(in->x, in->shape); }

weft_status py_broadcast_arrays(const py_broadcast_arrays_arguments *in) {
    weft_array **results = py_results(in->call, in->arrays.count);
    return results ? weft_broadcast_arrays(in->arrays.items, in->arrays.count, results) : WEFT_ERROR_MEMORY;
}

PyObject *py_broadcast_pair(const py_broadcast_pair_arguments *in) {
    int rank = 0;
    int64_t extents[WEFT_MAX_RANK];
    if (weft_broadcast_shapes((weft_dims[]){in->a, in->b}, 2, &rank, extents) != WEFT_OK)
        return NULL;
    return py_wrap_dims((weft_dims){rank, extents});
}

weft_status py_unstack(const py_unstack_arguments *in) {
    /* With a bad axis the extent is -1, and weft_unstack then reports the axis under its own name. */
    int64_t extent = weft_extent(in->x, in->axis);
    size_t count = extent < 0 ? 0 : (size_t)extent;
    weft_array **results = py_results(in->call, count);
    return results ? weft_unstack(in->x, in->axis, results, count) : WEFT_ERROR_MEMORY;
}

weft_array *py_flip(const py_flip_arguments *in) { return weft_flip(in->x, in->axis); }

weft_array *py_contiguous(const py_contiguous_arguments *in) { return weft_contiguous(in->x); }

weft_array *py_roll(const py_roll_arguments *in) { return weft_roll(in->x, in->shift, in->axis); }

weft_array *py_concat(const py_concat_arguments *in) {
    return weft_concat(in->arrays.items, in->arrays.count, in->axis);
}

weft_array *py_stack(const py_stack_arguments *in) { return weft_stack(in->arrays.items, in->arrays.count, in->axis); }

weft_array *py_tile(const py_tile_arguments *in) { return weft_tile(in->x, in->repetitions); }

weft_array *py_repeat(const py_repeat_arguments *in) { return weft_repeat(in->x, in->repeats, in->axis); }

/* The stub lists the modes in the order of weft_pad_mode. */
weft_array *py_pad(const py_pad_arguments *in) {
    return weft_pad(in->x, in->before, in->after, (weft_pad_mode)in->mode, in->constant_values);
}
