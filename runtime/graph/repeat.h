/* A loop asks for the same formula again and again, each time of new nodes. Checking those against the last formula
 * takes a quarter of the time of walking the graph, sorting what is found and writing the formula anew. */
#ifndef WEFT_GRAPH_REPEAT_H
#define WEFT_GRAPH_REPEAT_H

#include "runtime/graph/snapshot.h"

/* If a walk from `roots` would give the formula that the snapshot has, this does all that the walk would: it fills in
 * the nodes and the offsets, and sets the depths of the nodes. Otherwise it returns false, and the snapshot must be
 * taken anew. */
bool weft_repeat_snapshot(weft_snapshot *snapshot, weft_node *const *roots, size_t count);

#endif
