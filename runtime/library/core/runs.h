/* Expanding runs, which `repeat` and the search for elements that are not zero share. The rules of operands.h hold. */
#ifndef WEFT_LIBRARY_CORE_RUNS_H
#define WEFT_LIBRARY_CORE_RUNS_H

#include "runtime/api/primitives.h"

/* The i64 vector of `length` elements in which keys[i] runs from starts[i] up to the next start, with 0 before the
 * first. Both are i64 vectors that are not empty and never descend. Starts lie from 0 to `length`, and keys from 0 to
 * `largest_key`. */
weft_array *weft_expand_runs(const weft_array *starts, const weft_array *keys, int64_t largest_key, int64_t length);

/* The row-major i64 positions of the elements that are not zero. Waits. */
weft_array *weft_flat_nonzero(const weft_array *array);

#endif
