/* The manipulation functions that give new arrays. Those that give views are in rearrange.c. */
#include "entries.h"

PyObject *py_broadcast_pair(const py_broadcast_pair_arguments *in) {
    int rank = 0;
    int64_t extents[WEFT_MAX_RANK];
    if (weft_broadcast_shapes((weft_dims[]){in->a, in->b}, 2, &rank, extents) != WEFT_OK)
        return NULL;
    return py_wrap_dims((weft_dims){rank, extents});
}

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
