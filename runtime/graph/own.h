/* Memory for code outside the graph to read or write. */
#ifndef WEFT_GRAPH_OWN_H
#define WEFT_GRAPH_OWN_H

#include "runtime/graph/handle.h"

/* Gives `array` a stored node, in the pool's memory, that nothing else refers to. Its value stays the same. */
weft_status weft_own(weft_array *array);

/* A reference to a stored node that holds the elements of `node` in row-major order, from `*offset` on. Its bools
 * are 0 or 1. */
weft_node *weft_node_contiguous(weft_node *node, int64_t *offset);

#endif
