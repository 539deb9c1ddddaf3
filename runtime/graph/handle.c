#include "runtime/graph/handle.h"

#include "runtime/base/recycle.h"

/* A scope is only a depth: its handles are the newest ones of the thread. */
static _Thread_local weft_scope depth;
static _Thread_local weft_array *newest;

static void count_handle(weft_node *node, int change) {
    int count = atomic_load_explicit(&node->handles, memory_order_relaxed);
    atomic_store_explicit(&node->handles, count + change, memory_order_relaxed);
}

/* Puts a handle that is in no scope into the current one. */
static weft_array *adopt(weft_array *array) {
    *array = (weft_array){array->node, depth, newest, NULL};
    if (depth) {
        if (newest)
            newest->newer = array;
        newest = array;
    }
    return array;
}

weft_array *weft_handle(weft_node *node) {
    if (!node)
        return NULL;
    weft_array *array = weft_block_take(WEFT_BLOCK_HANDLE, sizeof *array);
    if (!array) {
        weft_node_release(node);
        return weft_fail_null(WEFT_ERROR_MEMORY, "out of host memory for a handle");
    }
    array->node = node;
    count_handle(node, 1);
    return adopt(array);
}

weft_status weft_rebind(weft_array *array, weft_node *node) {
    if (!node)
        return weft_failed();
    weft_node *old = array->node;
    array->node = node;
    count_handle(node, 1);
    count_handle(old, -1);
    weft_node_release(old);
    return WEFT_OK;
}

weft_array *weft_keep(weft_array *array) {
    if (!array || !array->scope)
        return array;
    if (array->older)
        array->older->newer = array->newer;
    if (array == newest)
        newest = array->older;
    else
        array->newer->older = array->older;
    array->scope = 0;
    return array;
}

void weft_release(weft_array *array) {
    if (!array)
        return;
    weft_node *node = weft_keep(array)->node;
    weft_block_give(WEFT_BLOCK_HANDLE, array);
    count_handle(node, -1);
    weft_node_release(node);
}

weft_scope weft_scope_begin(void) { return ++depth; }

void weft_scope_end(weft_scope scope) {
    if (scope == 0 || scope > depth)
        return;
    while (newest && newest->scope >= scope)
        weft_release(newest);
    depth = scope - 1;
}

bool weft_end_scope_around(const weft_array *array, weft_scope scope) {
    if (!array || array != newest || array->scope != scope)
        return false;
    weft_array *kept = weft_keep(newest);
    weft_scope_end(scope);
    adopt(kept);
    return true;
}
