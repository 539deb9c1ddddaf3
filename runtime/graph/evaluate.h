/* Running the graph. After a failure every node still has its value, stored or not. */
#ifndef WEFT_GRAPH_EVALUATE_H
#define WEFT_GRAPH_EVALUATE_H

#include "runtime/graph/snapshot.h"

/* The plan for a snapshot that is not empty, with each of its programs prepared; NULL with an error. If the plugin
 * declines a compound program or a piece of a batch, the plan is a plain one. It belongs to the device's cache. Needs
 * the lock. */
weft_step *weft_plan_snapshot(weft_device *device, weft_snapshot *snapshot);

/* Stores each of `roots`, a view too, or performs it if it writes through. Needs their device's lock. */
weft_status weft_store_locked(weft_device *device, weft_node *const *roots, size_t count);

/* The same for one node, taking the lock. */
weft_status weft_store(weft_node *node);

/* What to store so that `node` is stored or a view of stored data: itself, or what it views. Needs the lock. */
weft_node *weft_node_to_store(weft_node *node);

/* The same for a value that is to last. A small part of a lazy array that no handle names is stored by itself, so that
 * it does not keep that array alive. */
weft_node *weft_node_to_keep(weft_node *node);

/* Runs the checks of the indices that `node`, which may be NULL, depends on, waits for them, and fails if one does. */
weft_status weft_node_verify(weft_node *node);

#endif
