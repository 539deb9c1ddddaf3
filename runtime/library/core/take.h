/* Finding the elements that are not zero. */
#ifndef WEFT_LIBRARY_CORE_TAKE_H
#define WEFT_LIBRARY_CORE_TAKE_H

#include "runtime/api/primitives.h"

/* The row-major i64 positions of the elements that are not zero. Waits. */
weft_array *weft_flat_nonzero(const weft_array *array);

#endif
