#include "runtime/graph/early.h"

#include "runtime/base/error.h"
#include "runtime/graph/evaluate.h"
#include <weft/profile.h>

/* Fewer writes of single elements in a row may be the corners of a grid, which belong in the launch of its interior. */
enum { ELEMENT_LOOP_WRITES = 8 };

/* The work may have nothing to do with the call that is in progress. So if it fails it stays pending, and fails again
 * when it is read. Only what concerns every call is passed on. */
static weft_status store_quietly(weft_device *device, weft_roots *roots) {
    weft_saved_error earlier;
    weft_error_save(&earlier);
    weft_status status = weft_store_locked(device, roots->nodes, roots->count);
    while (roots->count > 0)
        weft_node_release(roots->nodes[--roots->count]);
    if (status == WEFT_OK || status == WEFT_ERROR_INTERRUPTED || !weft_device_is_sound(device))
        return status;
    weft_error_restore(&earlier);
    return WEFT_OK;
}

/* The nodes that a cut has left lazy are not as deep as they were. */
static void measure_from(const weft_node_list *list, uint64_t serial) {
    weft_node *first = NULL;
    for (weft_node *node = list->newest; node && node->serial >= serial; node = node->older)
        first = node;
    for (; first; first = first->newer)
        weft_node_measure(first);
}

static weft_status shorten_window(weft_device *device, const weft_node *newest, unsigned due) {
    weft_node_list *window = weft_own_window(device);
    weft_roots roots;
    roots.count = 0;
    weft_spin_lock(&device->pending.lock);
    uint64_t first = window->oldest ? window->oldest->serial : UINT64_MAX, cut = 0;
    if (weft_window_is_full(window) && weft_window_should_grow(window))
        window->growths++;
    else if (weft_window_is_full(window))
        cut = weft_cut_window(window, &roots);
    else if (due & WEFT_RESULTS_ARE_LARGE)
        weft_cut_at_calls(window, newest->serial, &roots);
    weft_spin_unlock(&device->pending.lock);
    device->unfinished.is_allowed = device->background && !weft_is_profiling();
    weft_status status = store_quietly(device, &roots);
    device->unfinished.is_allowed = false;
    weft_spin_lock(&device->pending.lock);
    while (window->oldest && window->oldest->serial <= cut)
        weft_pending_age(window->oldest);
    measure_from(&device->pending.lists[WEFT_AGED_LIST], first);
    measure_from(window, first);
    weft_spin_unlock(&device->pending.lock);
    return status;
}

static weft_status keep_to_budget(weft_device *device) {
    weft_pending *pending = &device->pending;
    weft_roots roots;
    roots.count = 0;
    weft_spin_lock(&pending->lock);
    weft_find_hoarders(device, &roots);
    weft_spin_unlock(&pending->lock);
    weft_status status = store_quietly(device, &roots);
    weft_spin_lock(&pending->lock);
    pending->low_water = device->pool.in_use;
    pending->checked_serial = pending->serial;
    weft_spin_unlock(&pending->lock);
    return status;
}

static weft_status limit_depth(weft_node *node) {
    weft_status status = WEFT_OK;
    for (int i = 0; status == WEFT_OK && i < node->operand_count; i++)
        if (weft_node_depth(node->operands[i]) >= WEFT_MOST_DEPTH / 2) {
            weft_node *operand = weft_node_to_store(node->operands[i]);
            status = weft_store_locked(node->device, &operand, 1);
        }
    return status;
}

__attribute__((noinline)) static weft_status evaluate_early(weft_node *const *nodes, int count, unsigned due) {
    weft_device *device = nodes[0]->device;
    weft_status status = weft_device_enter_briefly(device);
    if (status != WEFT_OK)
        return status;
    if (due & (WEFT_WINDOW_IS_FULL | WEFT_RESULTS_ARE_LARGE))
        status = shorten_window(device, nodes[0], due);
    if (status == WEFT_OK && due & WEFT_MEMORY_HAS_GROWN)
        status = keep_to_budget(device);
    if (status == WEFT_OK && weft_node_depth(nodes[count - 1]) > WEFT_MOST_DEPTH) {
        status = limit_depth(nodes[0]);
        for (int i = 0; i < count; i++)
            if (nodes[i]->operand_count > 0)
                weft_node_measure(nodes[i]);
    }
    weft_device_leave(device);
    return status;
}

weft_status weft_submit(weft_node *const *nodes, int count) {
    unsigned due = weft_pending_add(nodes, count);
    return due || weft_node_depth(nodes[count - 1]) > WEFT_MOST_DEPTH ? evaluate_early(nodes, count, due) : WEFT_OK;
}

static bool is_pending(const weft_node *node) {
    return weft_node_kind(node) != WEFT_TERM_STORED && !weft_node_is_exposed(node);
}

__attribute__((noinline)) weft_status weft_keep_up_with_elements(weft_node *base, weft_node *value) {
    weft_device *device = base->device;
    bool stores_value = value && is_pending(value) && weft_node_kind(value) != WEFT_TERM_CONSTANT;
    if (!device->is_direct || (!stores_value && !is_pending(base)) ||
        atomic_load_explicit(&weft_own_window(device)->element_writes, memory_order_relaxed) < ELEMENT_LOOP_WRITES)
        return WEFT_OK;
    weft_status status = weft_device_enter_briefly(device);
    if (status != WEFT_OK)
        return status;
    weft_roots roots;
    roots.count = 0;
    if (is_pending(base))
        roots.nodes[roots.count++] = weft_node_retain(base);
    if (stores_value)
        roots.nodes[roots.count++] = weft_node_retain(value);
    status = store_quietly(device, &roots);
    weft_device_leave(device);
    return status;
}
