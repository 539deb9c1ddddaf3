/* Sorting, searching and sets. Room for a few results is always there, inside the call's frame. */
#include "entries.h"

weft_array *py_sort(const py_sort_arguments *in) { return weft_sort(in->x, in->axis, in->descending); }

weft_array *py_argsort(const py_argsort_arguments *in) { return weft_argsort(in->x, in->axis, in->descending); }

weft_status py_sort_by_key(const py_sort_by_key_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_sort_by_key(in->keys, in->values, in->axis, in->descending, &out[0], &out[1]);
}

weft_status py_top_k(const py_top_k_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_top_k(in->x, in->k, in->axis, in->mode == 0, &out[0], &out[1]);
}

weft_array *py_searchsorted(const py_searchsorted_arguments *in) {
    return weft_searchsorted(in->sorter ? weft_take(in->x1, in->sorter, 0) : in->x1, in->x2, in->side == 1);
}

weft_array *py_isin(const py_isin_arguments *in) { return weft_isin(in->x1, in->x2, in->invert); }

weft_array *py_unique_values(const py_unique_values_arguments *in) { return weft_unique_values(in->x); }

weft_status py_unique_counts(const py_unique_counts_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_unique_counts(in->x, &out[0], &out[1]);
}

weft_status py_unique_inverse(const py_unique_inverse_arguments *in) {
    weft_array **out = py_results(in->call, 2);
    return weft_unique_inverse(in->x, &out[0], &out[1]);
}

weft_status py_unique_all(const py_unique_all_arguments *in) {
    weft_array **out = py_results(in->call, 4);
    return weft_unique_all(in->x, &out[0], &out[1], &out[2], &out[3]);
}
