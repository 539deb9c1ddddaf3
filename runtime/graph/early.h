/* Evaluation that nobody asked for, which keeps pending work short and its memory small. No program needs weft_eval. */
#ifndef WEFT_GRAPH_EARLY_H
#define WEFT_GRAPH_EARLY_H

#include "runtime/graph/pending.h"

/* Adds new nodes to the pending work, and evaluates what that makes due. The last of them is the deepest. */
weft_status weft_submit(weft_node *const *nodes, int count);

/* To be called before one element of `base` is replaced by `value`, or is read, and then `value` is NULL. If the thread
 * has been writing element by element, both are stored, so that the host can do this and the work that follows. */
weft_status weft_keep_up_with_elements(weft_node *base, weft_node *value);

/* Nodes that are to be stored together, each with a reference. */
enum { WEFT_MAX_ROOTS = (1 + WEFT_WINDOW_GROWTHS) * WEFT_WINDOW_NODES };
typedef struct weft_roots {
    size_t count;
    weft_node *nodes[WEFT_MAX_ROOTS];
} weft_roots;

/* These choose what to store, and need the device's lock and that of its lists. */

/* A value that gains an operation only now and then is never needed across a cut, so its depth has a limit too. */
enum { WEFT_MOST_DEPTH = 2 * WEFT_WINDOW_NODES };

/* window.c: whether a full window should take more nodes before it is cut. */
bool weft_window_should_grow(const weft_node_list *window);

/* window.c: what the newer part of a full window needs of the older part. Returns the last serial of that part. */
uint64_t weft_cut_window(weft_node_list *window, weft_roots *roots);

/* window.c: the updates and results of calls that were made before `serial`. */
void weft_cut_at_calls(weft_node_list *window, uint64_t serial, weft_roots *roots);

/* budget.c: old nodes that are much smaller than the arrays that only they keep alive. */
void weft_find_hoarders(weft_device *device, weft_roots *roots);

#endif
