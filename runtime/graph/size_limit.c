#include "runtime/graph/size_limit.h"

#include "kernels/tables.h"
#include "runtime/base/error.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/snapshot.h"

enum { KIBIBYTE_BITS = 10 };

static uint64_t stored_bytes(const weft_node *node) { return (uint64_t)node->size * weft_dtypes[node->dtype].bytes; }

/* A graph may keep an eighth of the device's memory alive that would otherwise be free. */
static uint64_t allowance(const weft_node *node) { return node->device->pool.limit / 8; }

/* What a term depends on. A node is counted once for each path to it, so shared nodes make the count too high. */
typedef struct subgraph {
    double node_count;
    int64_t source; /* the size of the largest stored array */
} subgraph;

static bool expands(const weft_snapshot *snapshot, const subgraph *subgraphs, int term) {
    return snapshot->nodes[term]->size / 2 > subgraphs[term].source;
}

/* Chooses what to store: the operand of the newest term that has the most nodes below it. If that operand is much
 * larger than the arrays that it comes from, as an outer product is, a term further down is chosen instead. */
static weft_node *choose_cut(const weft_snapshot *snapshot) {
    const weft_formula *formula = &snapshot->formula;
    subgraph subgraphs[WEFT_MAX_TERMS];
    int largest[WEFT_MAX_TERMS];
    int top = formula->term_count - 1;
    for (int t = 0; t <= top; t++) {
        const weft_term *term = &formula->terms[t];
        subgraphs[t] = (subgraph){
            1, term->kind == WEFT_TERM_STORED || term->kind == WEFT_TERM_IOTA ? snapshot->nodes[t]->size : 0};
        largest[t] = term->operand_count ? term->operands[0] : t;
        for (int i = 0; i < term->operand_count; i++) {
            const subgraph *below = &subgraphs[term->operands[i]];
            subgraphs[t].node_count += below->node_count;
            subgraphs[t].source = below->source > subgraphs[t].source ? below->source : subgraphs[t].source;
            largest[t] = below->node_count > subgraphs[largest[t]].node_count ? term->operands[i] : largest[t];
        }
    }
    for (int t = largest[top]; subgraphs[t].node_count >= WEFT_MAX_GRAPH_NODES / 8.0; t = largest[t])
        if (!expands(snapshot, subgraphs, t))
            return snapshot->nodes[t];
    return snapshot->nodes[largest[top]];
}

/* The bytes of the stored terms that the program can no longer name. Those that another lazy formula also reads count
 * too: two running totals of one series would otherwise each leave its terms to the other. */
static uint64_t orphaned_bytes(const weft_snapshot *snapshot) {
    const weft_formula *formula = &snapshot->formula;
    bool named[WEFT_MAX_TERMS] = {false};
    uint64_t bytes = 0;
    for (int t = formula->term_count - 1; t >= 0; t--) {
        const weft_term *term = &formula->terms[t];
        named[t] |= atomic_load_explicit(&snapshot->nodes[t]->handles, memory_order_relaxed) > 0;
        if (term->kind == WEFT_TERM_VIEW)
            named[term->operands[0]] |= named[t];
        else if (term->kind == WEFT_TERM_STORED && !named[t])
            bytes += stored_bytes(snapshot->nodes[t]);
    }
    return bytes;
}

/* Counts exactly, and tells what to store next: NULL if the node is within the limits. */
static weft_node *recount(weft_snapshot *snapshot, weft_node *node) {
    weft_snapshot_add(snapshot, node);
    weft_snapshot_end(snapshot);
    uint64_t leaves = 0, orphans = orphaned_bytes(snapshot);
    for (int t = 0; t < snapshot->formula.term_count; t++)
        leaves += snapshot->formula.terms[t].kind == WEFT_TERM_STORED ? stored_bytes(snapshot->nodes[t]) : 0;
    node->node_count = snapshot->formula.term_count;
    node->leaf_kibibytes = (uint32_t)(leaves >> KIBIBYTE_BITS);
    if (node->node_count <= WEFT_MAX_GRAPH_NODES && orphans <= allowance(node))
        return NULL;
    weft_node *cut = choose_cut(snapshot);
    bool helps = node->node_count > WEFT_MAX_GRAPH_NODES ||
                 (weft_node_kind(cut) != WEFT_TERM_STORED && orphans / 2 >= stored_bytes(cut));
    return helps ? cut : NULL;
}

static weft_status store_until_small(weft_node *node) {
    weft_status status = weft_device_enter_briefly(node->device);
    if (status != WEFT_OK)
        return status;
    while (status == WEFT_OK) {
        weft_snapshot *snapshot = weft_snapshot_begin(node->device);
        weft_node *cut = snapshot ? recount(snapshot, node) : NULL;
        status = !snapshot ? weft_failed() : cut ? weft_store_locked(node->device, &cut, 1) : WEFT_OK;
        if (!cut)
            break;
    }
    weft_device_leave(node->device);
    return status;
}

weft_status weft_limit_graph_size(weft_node *node) {
    int node_count = 1;
    uint64_t kibibytes = 0;
    for (int i = 0; i < node->operand_count; i++) {
        const weft_node *operand = node->operands[i];
        node_count += atomic_load_explicit(&operand->node_count, memory_order_relaxed);
        kibibytes += weft_node_kind(operand) == WEFT_TERM_STORED ? stored_bytes(operand) >> KIBIBYTE_BITS
                                                                 : operand->leaf_kibibytes;
    }
    atomic_store_explicit(&node->node_count, node_count, memory_order_relaxed);
    node->leaf_kibibytes = kibibytes < UINT32_MAX ? (uint32_t)kibibytes : UINT32_MAX;
    return node_count > WEFT_MAX_GRAPH_NODES || kibibytes > allowance(node) >> KIBIBYTE_BITS ? store_until_small(node)
                                                                                             : WEFT_OK;
}
