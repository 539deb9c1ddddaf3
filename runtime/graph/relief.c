#include "runtime/graph/relief.h"

#include "kernels/tables.h"
#include "runtime/base/error.h"
#include "runtime/graph/evaluate.h"
#include "runtime/graph/snapshot.h"

enum { KIBIBYTE_BITS = 10 };

static uint64_t stored_bytes(const weft_node *node) { return (uint64_t)node->size * weft_dtypes[node->dtype].bytes; }

/* A graph may keep an eighth of the device's memory alive that would otherwise be free. */
static uint64_t allowance(const weft_node *node) { return node->device->pool.limit / 8; }

/* What is below each term, counted once for each path, in which shared nodes weigh more than they should. */
typedef struct load {
    double weight;
    int64_t source; /* the size of the largest stored array */
} load;

static bool expands(const weft_snapshot *snapshot, const load *loads, int term) {
    return snapshot->nodes[term]->size / 2 > loads[term].source;
}

/* The heaviest operand of the newest term; or, if storing that would take far more memory than its sources do,
 * something heavy further down. */
static weft_node *choose_cut(const weft_snapshot *snapshot) {
    const weft_formula *formula = &snapshot->formula;
    load loads[WEFT_MAX_TERMS];
    int heaviest[WEFT_MAX_TERMS];
    int top = formula->term_count - 1;
    for (int t = 0; t <= top; t++) {
        const weft_term *term = &formula->terms[t];
        loads[t] =
            (load){1, term->kind == WEFT_TERM_STORED || term->kind == WEFT_TERM_IOTA ? snapshot->nodes[t]->size : 0};
        heaviest[t] = term->operand_count ? term->operands[0] : t;
        for (int i = 0; i < term->operand_count; i++) {
            const load *below = &loads[term->operands[i]];
            loads[t].weight += below->weight;
            loads[t].source = below->source > loads[t].source ? below->source : loads[t].source;
            heaviest[t] = below->weight > loads[heaviest[t]].weight ? term->operands[i] : heaviest[t];
        }
    }
    for (int t = heaviest[top]; loads[t].weight >= WEFT_MAX_WEIGHT / 8.0; t = heaviest[t])
        if (!expands(snapshot, loads, t))
            return snapshot->nodes[t];
    return snapshot->nodes[heaviest[top]];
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

/* Counts exactly, and tells what to store next: NULL if the node is light enough as it is. */
static weft_node *recount(weft_snapshot *snapshot, weft_node *node) {
    weft_snapshot_add(snapshot, node);
    weft_snapshot_end(snapshot);
    uint64_t leaves = 0, orphans = orphaned_bytes(snapshot);
    for (int t = 0; t < snapshot->formula.term_count; t++)
        leaves += snapshot->formula.terms[t].kind == WEFT_TERM_STORED ? stored_bytes(snapshot->nodes[t]) : 0;
    node->weight = snapshot->formula.term_count;
    node->leaf_kibibytes = (uint32_t)(leaves >> KIBIBYTE_BITS);
    if (node->weight <= WEFT_MAX_WEIGHT && orphans <= allowance(node))
        return NULL;
    weft_node *cut = choose_cut(snapshot);
    bool helps =
        node->weight > WEFT_MAX_WEIGHT || (weft_node_kind(cut) != WEFT_TERM_STORED && orphans / 2 >= stored_bytes(cut));
    return helps ? cut : NULL;
}

static weft_status relieve(weft_node *node) {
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

weft_status weft_weigh(weft_node *node) {
    int weight = 1;
    uint64_t kibibytes = 0;
    for (int i = 0; i < node->operand_count; i++) {
        const weft_node *operand = node->operands[i];
        weight += atomic_load_explicit(&operand->weight, memory_order_relaxed);
        kibibytes += weft_node_kind(operand) == WEFT_TERM_STORED ? stored_bytes(operand) >> KIBIBYTE_BITS
                                                                 : operand->leaf_kibibytes;
    }
    atomic_store_explicit(&node->weight, weight, memory_order_relaxed);
    node->leaf_kibibytes = kibibytes < UINT32_MAX ? (uint32_t)kibibytes : UINT32_MAX;
    return weight > WEFT_MAX_WEIGHT || kibibytes > allowance(node) >> KIBIBYTE_BITS ? relieve(node) : WEFT_OK;
}
