#include "runtime/graph/snapshot.h"

#include "runtime/base/error.h"
#include <stdlib.h>

weft_snapshot *weft_snapshot_begin(weft_device *device) {
    if (!device->snapshot && !(device->snapshot = weft_allocate(sizeof *device->snapshot)))
        return NULL;
    weft_formula *formula = &device->snapshot->formula;
    formula->term_count = formula->number_count = 0;
    formula->plain = false;
    return device->snapshot;
}

static void add_term(weft_snapshot *snapshot, weft_node *node) {
    weft_formula *formula = &snapshot->formula;
    int number = formula->term_count++;
    weft_term *term = &formula->terms[number];
    weft_term_kind kind = weft_node_kind(node);
    *term = (weft_term){.kind = kind,
                        .dtype = node->dtype,
                        .rank = node->rank,
                        .operand_count = node->operand_count,
                        .numbers = formula->number_count};
    if (kind == WEFT_TERM_STORED) {
        term->flags = (weft_storage_is_borrowed(node->storage) ? WEFT_TERM_BORROWED : 0) |
                      (weft_node_has_foreign_bools(node) ? WEFT_TERM_FOREIGN_BOOLS : 0);
    } else {
        term->op = node->op;
        term->flags = node->seen ? WEFT_TERM_SEEN : 0;
    }
    for (int i = 0; i < node->operand_count; i++) {
        term->operands[i] = node->operands[i]->mark - 1;
        snapshot->uses[term->operands[i]]++;
    }
    for (int i = 0, count = weft_term_number_count(kind, node->rank); i < count; i++)
        formula->numbers[formula->number_count++] = node->numbers[i];
    snapshot->nodes[number] = node;
    snapshot->uses[number] = 0;
    node->mark = (uint16_t)(number + 1);
}

void weft_snapshot_add(weft_snapshot *snapshot, weft_node *root) {
    weft_node *path[WEFT_MAX_TERMS];
    int length = 0;
    if (!root->mark)
        path[length++] = root;
    while (length > 0) {
        weft_node *node = path[length - 1];
        int next = 0;
        while (next < node->operand_count && node->operands[next]->mark)
            next++;
        if (next < node->operand_count)
            path[length++] = node->operands[next];
        else
            add_term(snapshot, path[--length]);
    }
    snapshot->formula.terms[root->mark - 1].flags |= WEFT_TERM_WANTED;
}

void weft_snapshot_end(weft_snapshot *snapshot) {
    for (int t = 0; t < snapshot->formula.term_count; t++) {
        weft_node *node = snapshot->nodes[t];
        node->mark = 0;
        if (atomic_load_explicit(&node->references, memory_order_acquire) > snapshot->uses[t])
            snapshot->formula.terms[t].flags |= WEFT_TERM_HELD;
    }
}

static bool has_room(const weft_snapshot *snapshot, const weft_node *root) {
    return snapshot->formula.term_count + atomic_load_explicit(&root->node_count, memory_order_relaxed) <=
           WEFT_MAX_TERMS;
}

weft_snapshot *weft_snapshot_of(weft_device *device, weft_node *const *roots, size_t count, size_t *next) {
    weft_snapshot *snapshot = weft_snapshot_begin(device);
    if (!snapshot)
        return NULL;
    for (; *next < count && has_room(snapshot, roots[*next]); ++*next)
        if (weft_node_kind(roots[*next]) != WEFT_TERM_STORED)
            weft_snapshot_add(snapshot, roots[*next]);
    weft_snapshot_end(snapshot);
    return snapshot;
}
