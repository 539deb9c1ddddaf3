/* Common subexpressions among pending nodes, such as the work that each round of a loop repeats on unchanged arrays. */
#ifndef WEFT_GRAPH_MERGE_H
#define WEFT_GRAPH_MERGE_H

#include "runtime/graph/snapshot.h"

/* Makes the snapshot's nodes read the first of each set of equal operands, and the others may then die. If that changes
 * any node the result is true, and the snapshot is out of date. Needs the device's lock. */
bool weft_merge_equal_nodes(const weft_snapshot *snapshot);

/* False if no offsets and no values of constants would give weft_merge_equal_nodes anything to do for this formula. */
bool weft_could_merge(const weft_snapshot *snapshot);

#endif
