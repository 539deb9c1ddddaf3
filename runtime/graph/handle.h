/* Handles, and the scopes that own them. */
#ifndef WEFT_GRAPH_HANDLE_H
#define WEFT_GRAPH_HANDLE_H

#include "runtime/base/error.h"
#include "runtime/graph/node.h"

struct weft_array {
    weft_node *node;
    weft_scope scope;          /* the depth of the scope that owns it; 0 if the caller does */
    weft_array *older, *newer; /* among the handles that the thread's scopes own, if it is one */
};

/* A handle in the current scope that takes over one reference to `node`. NULL, if `node` is or memory is short. */
weft_array *weft_handle(weft_node *node);

/* If `array` is the newest handle of this thread and belongs to `scope`, ends that scope, moves the handle to the one
 * around it and returns true. Otherwise it does nothing. */
bool weft_end_scope_around(const weft_array *array, weft_scope scope);

/* Makes `array` stand for `node`, taking over one reference. Fails if `node` is NULL. */
weft_status weft_rebind(weft_array *array, weft_node *node);

/* The node of an operand; NULL, with the error that a NULL operand stands for, if there is none. */
static inline weft_node *weft_node_of(const weft_array *array) { return array ? array->node : (weft_failed(), NULL); }

#endif
