/* A walk of the graph, as a formula and the nodes behind its terms. All of this needs the device's lock. */
#ifndef WEFT_GRAPH_SNAPSHOT_H
#define WEFT_GRAPH_SNAPSHOT_H

#include "runtime/graph/node.h"

typedef struct weft_snapshot {
    weft_node *nodes[WEFT_MAX_TERMS]; /* operands first */
    int uses[WEFT_MAX_TERMS];         /* references from the other nodes here */
    weft_formula formula;
} weft_snapshot;

/* The device's one snapshot, emptied; NULL with an error if memory is short. */
weft_snapshot *weft_snapshot_begin(weft_device *device);

/* Adds a wanted term and all that it depends on. */
void weft_snapshot_add(weft_snapshot *snapshot, weft_node *root);

/* Must follow the last addition before anything else touches the nodes. */
void weft_snapshot_end(weft_snapshot *snapshot);

/* The whole snapshot of the lazy ones among as many of `roots`, from `*next` on, as are sure to fit. Advances `*next`.
 */
weft_snapshot *weft_snapshot_of(weft_device *device, weft_node *const *roots, size_t count, size_t *next);

#endif
