#include "runtime/graph/pending.h"

#include "kernels/hash.h"

#define LEAST_BUDGET ((uint64_t)4 << 20)
#define MOST_RESULT_BYTES ((uint64_t)256 << 20)

/* Checking the budget visits every pending node, so a long list makes it rarer. */
enum { BYTES_FOR_A_VISIT = 1024 };

/* Work on no more elements than this takes about as long as its launch, so it gains little by waiting. */
enum { SMALL_NODE_ELEMENTS = 4096 };

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

weft_node_list *weft_own_window(weft_device *device) {
    static atomic_uint threads;
    static _Thread_local unsigned own;
    if (!own)
        own = 1 + atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed) % WEFT_WINDOWS;
    return &device->pending.lists[own];
}

static uint64_t result_bytes(const weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_RESULT && !weft_node_expands(node) ? weft_node_bytes(node) : 0;
}

static void add_to_history(weft_node_list *list, uint64_t word) {
    list->history = weft_hash_words(list->history, &word, sizeof word);
}

/* What the choice of a cut goes by: what the node does, its sizes, and how far back its pending operands are. */
static void record_arrival(weft_node_list *window, const weft_node *node) {
    uint64_t word = (uint64_t)(node->size + 3 * node->source) << 24 | (uint64_t)weft_node_kind(node) << 16 |
                    (uint64_t)node->op << 8 | (uint64_t)(node->dtype + 16 * node->rank);
    for (int i = 0, count = node->operand_count; i < count; i++)
        word = word * 1021 + (weft_node_depth(node->operands[i]) ? node->serial - node->operands[i]->serial : 0);
    add_to_history(window, word);
}

static void append(weft_pending *pending, weft_node_list *list, weft_node *node) {
    node->older = list->newest;
    *(list->newest ? &list->newest->newer : &list->oldest) = node;
    list->newest = node;
    list->count++;
    list->result_bytes += result_bytes(node);
    pending->count++;
    atomic_store_explicit(&node->list, (uint8_t)(list - pending->lists), memory_order_relaxed);
}

static void detach(weft_pending *pending, weft_node *node) {
    weft_node_list *list = &pending->lists[atomic_load_explicit(&node->list, memory_order_relaxed)];
    *(node->older ? &node->older->newer : &list->oldest) = node->newer;
    *(node->newer ? &node->newer->older : &list->newest) = node->older;
    node->older = node->newer = NULL;
    list->growths = --list->count < WEFT_WINDOW_NODES / 2 ? 0 : list->growths;
    list->result_bytes -= result_bytes(node);
    add_to_history(list, atomic_load_explicit(&pending->serial, memory_order_relaxed) - node->serial);
    pending->count--;
}

void weft_pending_remove(weft_node *node) {
    if (!atomic_load_explicit(&node->list, memory_order_relaxed))
        return;
    detach(&node->device->pending, node);
    if (weft_node_kind(node) == WEFT_TERM_RESULT)
        weft_node_call(node->operands[0])->results[node->op] = NULL;
    atomic_store_explicit(&node->list, 0, memory_order_release);
}

uint64_t weft_pending_budget(const weft_device *device, uint64_t in_use) {
    return least(in_use / 4 > LEAST_BUDGET ? in_use / 4 : LEAST_BUDGET, device->pool.limit / 16);
}

static bool has_grown(weft_device *device) {
    weft_pending *pending = &device->pending;
    uint64_t in_use = atomic_load_explicit(&device->pool.in_use, memory_order_relaxed);
    pending->low_water = least(pending->low_water, in_use);
    uint64_t growth = in_use - pending->low_water;
    return growth > (uint64_t)pending->count * BYTES_FOR_A_VISIT &&
           growth > weft_pending_budget(device, pending->low_water);
}

static void count_writes(weft_node_list *window, const weft_node *node, bool is_update) {
    if (is_update && node->operands[1]->size == 1 && !(node->op & WEFT_UPDATE_JOINS))
        atomic_store_explicit(&window->element_writes, window->element_writes + 1, memory_order_relaxed);
    else if (is_update || node->size > SMALL_NODE_ELEMENTS)
        atomic_store_explicit(&window->element_writes, 0, memory_order_relaxed);
    if (is_update && weft_is_large_update(node))
        window->large_update = node->serial;
}

unsigned weft_pending_add(weft_node *const *nodes, int count) {
    weft_device *device = nodes[0]->device;
    weft_pending *pending = &device->pending;
    weft_node_list *window = weft_own_window(device);
    weft_spin_lock(&pending->lock);
    unsigned due = weft_node_kind(nodes[0]) == WEFT_TERM_CALL &&
                           window->result_bytes > least(MOST_RESULT_BYTES, device->pool.limit / 16)
                       ? WEFT_RESULTS_ARE_LARGE
                       : 0;
    uint64_t serial = atomic_load_explicit(&pending->serial, memory_order_relaxed);
    for (int i = 0; i < count; i++) {
        nodes[i]->serial = ++serial;
        append(pending, window, nodes[i]);
        record_arrival(window, nodes[i]);
        count_writes(window, nodes[i], weft_node_kind(nodes[i]) == WEFT_TERM_UPDATE);
    }
    atomic_store_explicit(&pending->serial, serial, memory_order_relaxed);
    due |= (weft_window_is_full(window) ? WEFT_WINDOW_IS_FULL : 0) | (has_grown(device) ? WEFT_MEMORY_HAS_GROWN : 0);
    weft_spin_unlock(&pending->lock);
    return due;
}

void weft_pending_age(weft_node *node) {
    weft_pending *pending = &node->device->pending;
    detach(pending, node);
    append(pending, &pending->lists[WEFT_AGED_LIST], node);
}
