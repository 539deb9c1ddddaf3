/* Work on single elements, which the host does at once: a plan and a launch would cost many times more.
 *
 * Where the host can see a device's memory at all times, an element that is read from a stored array becomes a
 * constant, and a constant is written straight into an array that has no other owner. Operations on constants are
 * folded if every device would give the same bits. So a loop over elements leaves no pending work.
 *
 * None of these fails. Each returns false if it does not apply, and the caller then makes a lazy node. */
#ifndef WEFT_GRAPH_ELEMENTS_H
#define WEFT_GRAPH_ELEMENTS_H

#include "runtime/graph/node.h"

/* The element of `node` with the row-major number `position`. */
bool weft_read_element(weft_node *node, int64_t position, weft_value *value);

/* Replaces that element by the only one of `value`. The caller's handle on `node` then has the new array. */
bool weft_write_element(weft_node *node, int64_t position, weft_node *value);

/* The value of an element-wise term of type `dtype`, whose operands have rank 0. */
bool weft_fold_constants(weft_term_kind kind, int op, weft_dtype dtype, weft_node *const *operands, int count,
                         weft_value *value);

#endif
