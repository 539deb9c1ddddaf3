#include "runtime/api/operation.h"

#include "runtime/api/checks.h"
#include "runtime/graph/build.h"
#include "runtime/graph/handle.h"

weft_operation weft_begin(const char *name) {
    weft_operation operation = {weft_operation_name, (uint32_t)weft_scope_begin(), WEFT_DEFAULT_FLOAT_MODE};
    if (!weft_operation_name) {
        weft_operation_name = name;
        operation.callers_mode = weft_enter_float_mode();
    }
    return operation;
}

static void leave_frame(weft_operation operation) {
    weft_operation_name = operation.outer_name;
    weft_restore_float_mode(operation.callers_mode);
}

weft_status weft_end_status(weft_operation operation, weft_status status) {
    weft_scope_end(operation.scope);
    leave_frame(operation);
    return status;
}

weft_array *weft_end(weft_operation operation, const weft_array *result) {
    /* A temporary can serve as the new handle. */
    if (result && !weft_node_is_exposed(result->node) && weft_end_scope_around(result, operation.scope)) {
        leave_frame(operation);
        return (weft_array *)result;
    }
    weft_node *node = weft_node_share(weft_node_of(result));
    weft_end_status(operation, WEFT_OK);
    return weft_handle(node);
}

weft_status weft_end_many(weft_operation operation, weft_array **results, size_t count) {
    /* Between the two scopes, the list holds nodes. */
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        results[i] = (weft_array *)weft_node_share(weft_node_of(results[i]));
        whole &= results[i] != NULL;
    }
    weft_end_status(operation, WEFT_OK);
    for (size_t i = 0; i < count; i++) {
        results[i] = weft_handle((weft_node *)results[i]);
        whole &= results[i] != NULL;
    }
    for (size_t i = 0; !whole && i < count; i++) {
        weft_release(results[i]);
        results[i] = NULL;
    }
    return whole ? WEFT_OK : weft_failed();
}

weft_status weft_end_list(weft_operation operation, bool succeeded, weft_array **results, size_t count) {
    if (succeeded)
        return weft_end_many(operation, results, count);
    for (size_t i = 0; results && i < count; i++)
        results[i] = NULL;
    return weft_end_status(operation, weft_failed());
}

weft_status weft_end_each(weft_operation operation, weft_array **results, weft_array **const *outputs, size_t count) {
    bool writable = true;
    for (size_t i = 0; i < count; i++)
        writable = writable && weft_check_pointer(outputs[i], 1, "a result");
    weft_status status = weft_end_list(operation, writable, results, count);
    for (size_t i = 0; i < count; i++)
        if (outputs[i])
            *outputs[i] = results[i];
    return status;
}
