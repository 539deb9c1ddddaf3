/* The sort that other operations are built on. */
#ifndef WEFT_LIBRARY_CORE_SORT_H
#define WEFT_LIBRARY_CORE_SORT_H

#include "runtime/api/primitives.h"

/* Sorts `array` along `axis`. Writes the elements, and unless `order` is NULL the positions that they had. */
weft_status weft_sort_with_order(const weft_array *array, int axis, bool descending, weft_array **sorted,
                                 weft_array **order);

#endif
