/* Sorting, searching and sets. */
#include "bindings/python/src/forward.h"

ARRAY(sort, in->x, in->axis, in->descending)
ARRAY(argsort, in->x, in->axis, in->descending)
RESULTS(2, sort_by_key, in->keys, in->values, in->axis, in->descending, &out[0], &out[1])
RESULTS(2, top_k, in->x, in->k, in->axis, in->mode == 0, &out[0], &out[1])
ARRAY(searchsorted, in->sorter ? weft_take(in->x1, in->sorter, 0) : in->x1, in->x2, in->side == 1)
ARRAY(isin, in->x1, in->x2, in->invert)
ARRAY(unique_values, in->x)
RESULTS(2, unique_counts, in->x, &out[0], &out[1])
RESULTS(2, unique_inverse, in->x, &out[0], &out[1])
RESULTS(4, unique_all, in->x, &out[0], &out[1], &out[2], &out[3])
