/* The graph size limit: a bound on the nodes below a lazy value, and on the memory that they keep alive. */
#ifndef WEFT_GRAPH_SIZE_LIMIT_H
#define WEFT_GRAPH_SIZE_LIMIT_H

#include "runtime/graph/node.h"

/* Sets the node_count and leaf_kibibytes of a new node that nobody else can see yet. If either is too large, stores
 * some of what the node depends on. */
weft_status weft_limit_graph_size(weft_node *node);

#endif
