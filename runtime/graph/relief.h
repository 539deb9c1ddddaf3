/* Keeps lazy graphs small, in nodes and in the memory that they hold on to. */
#ifndef WEFT_GRAPH_RELIEF_H
#define WEFT_GRAPH_RELIEF_H

#include "runtime/graph/node.h"

/* Sets the weight and leaf_kibibytes of a new node that nobody else can see yet. If either is too large, stores some of
 * what the node depends on. */
weft_status weft_weigh(weft_node *node);

#endif
