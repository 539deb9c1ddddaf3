/* Turning arrays into the views of a call. */
#include "runtime/device/dispatch.h"
#include "runtime/graph/build.h"
#include "runtime/graph/convert.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/primitives.h"
#include "runtime/graph/write.h"

/* A reference to the stored node in which the elements of `node` lie, at `layout`. */
static weft_node *locate(weft_node *node, weft_layout *layout) {
    if (weft_device_enter(node->device) != WEFT_OK)
        return NULL;
    weft_node *needed = weft_node_to_store(node), *stored = NULL;
    if (weft_store_locked(node->device, &needed, 1) == WEFT_OK) {
        stored = weft_node_retain(needed);
        weft_layout_whole(layout, weft_node_shape(node));
    }
    if (stored && stored != node) {
        weft_map window = weft_node_window(node);
        layout->offset = window.offset;
        for (int axis = 0; axis < window.rank; axis++)
            layout->strides[axis] = window.strides[axis];
    }
    weft_device_leave(node->device);
    return stored;
}

static weft_node *locate_contiguous(weft_node *node, weft_layout *layout) {
    weft_layout_whole(layout, weft_node_shape(node));
    return weft_node_contiguous(node, &layout->offset);
}

weft_status weft_stored_layout(const weft_array *array, weft_layout *layout) {
    weft_node *stored = array ? locate(array->node, layout) : NULL;
    weft_status status = stored ? WEFT_OK : weft_failed();
    weft_node_release(stored);
    return status;
}

static weft_status dispatch(weft_device *device, weft_call *call, weft_node *const *stored, bool optional) {
    weft_status status = weft_device_enter(device);
    if (status != WEFT_OK)
        return status;
    status = weft_dispatch_call(device, call, optional);
    for (uint32_t output = 0; status == WEFT_OK && output < call->output_count; output++)
        for (uint32_t input = 0; input < call->input_count; input++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes that a count is negative */
            weft_faults_pass_on(device, stored[call->input_count + output]->storage, stored[input]->storage);
    weft_device_leave(device);
    return status;
}

static bool is_scatter(uint32_t op) { return op == WEFT_CALL_SCATTER || op == WEFT_CALL_SCATTER_UNSORTED; }

static weft_status call_in_place(unsigned flags, uint32_t op, const weft_array *const *inputs, int input_count,
                                 weft_array *const *outputs, int output_count, const int64_t *params) {
    enum { VIEWS = 2 * WEFT_MAX_CALL_VIEWS };
    weft_node *stored[VIEWS] = {NULL};
    weft_view views[VIEWS];
    weft_layout layouts[VIEWS];
    int count = input_count + output_count;
    weft_status status = WEFT_OK;
    weft_device *device = inputs[0]->node->device;
    for (int i = 0; i < count; i++) {
        bool is_input = i < input_count;
        if (!is_input && !weft_node_writes_through(outputs[i - input_count]->node) &&
            (status = weft_own(outputs[i - input_count])) != WEFT_OK)
            break;
        weft_node *node = is_input ? inputs[i]->node : outputs[i - input_count]->node;
        weft_layout *layout = &layouts[i];
        if (node->device != device)
            weft_fail_mixed(device, node->device);
        else
            stored[i] = (!is_input || flags & WEFT_CALL_STRIDED ? locate : locate_contiguous)(node, layout);
        if (!stored[i]) {
            status = weft_failed();
            break;
        }
        if (is_scatter(op) && i == 2) {
            int64_t outer = layouts[1].extents[0], inner = layouts[1].extents[2];
            weft_layout_whole(layout, WEFT_DIMS(outer, node->size / (outer * inner), inner));
        }
        views[i] = (weft_view){stored[i]->storage->buffer, layout->offset,  node->dtype,
                               (uint32_t)layout->rank,     layout->extents, layout->strides};
    }
    weft_call call = {sizeof call, op, input_count, output_count, views, views + input_count, params};
    if (status == WEFT_OK)
        status = dispatch(device, &call, stored, flags & WEFT_CALL_OPTIONAL);
    for (int i = 0; i < count; i++)
        weft_node_release(stored[i]);
    return status;
}

weft_status weft_offer_call(unsigned flags, uint32_t op, const weft_array *const *inputs, int input_count,
                            weft_array *const *outputs, int output_count, const int64_t *params) {
    for (int i = 0; i < input_count + output_count; i++)
        if (!(i < input_count ? inputs[i] : outputs[i - input_count]))
            return weft_failed();
    /* A scatter may change a few elements of much memory, which others may be using. */
    weft_node *output = outputs[0]->node;
    if (!weft_node_writes_through(output) || (is_scatter(op) && weft_node_kind(output) == WEFT_TERM_STORED))
        return call_in_place(flags, op, inputs, input_count, outputs, output_count, params);
    weft_layout whole;
    weft_layout_whole(&whole, weft_shape(outputs[0]));
    weft_array *copy = weft_copy(outputs[0]);
    weft_status status = copy ? call_in_place(flags, op, inputs, input_count, &copy, 1, params) : weft_failed();
    if (status == WEFT_OK)
        status = weft_write(outputs[0], &whole, copy);
    weft_release(copy);
    return status;
}

weft_status weft_run_call(uint32_t op, const weft_array *const *inputs, int input_count, weft_array *const *outputs,
                          int output_count, const int64_t *params) {
    return weft_offer_call(0, op, inputs, input_count, outputs, output_count, params);
}
