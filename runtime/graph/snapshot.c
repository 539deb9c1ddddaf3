#include "runtime/graph/snapshot.h"

#include "runtime/base/error.h"
#include "runtime/graph/merge.h"
#include "runtime/graph/repeat.h"
#include "runtime/graph/term.h"

typedef struct weft_found found;

static found *found_of(weft_snapshot *snapshot, const weft_node *node) { return &snapshot->found[node->mark - 1]; }

/* Going down the deepest operand first, a walk that runs out of room has found one large part and not many small. */
static weft_node *next_operand(const weft_node *node) {
    weft_node *next = NULL;
    for (int i = 0; i < node->operand_count; i++)
        if (!node->operands[i]->mark && (!next || weft_node_depth(node->operands[i]) > weft_node_depth(next)))
            next = node->operands[i];
    return next;
}

static inline void count_uses(weft_snapshot *snapshot, const weft_node *user, int change) {
    for (int i = 0, count = user->operand_count; i < count; i++)
        found_of(snapshot, user->operands[i])->uses += change;
}

static void take_back(weft_snapshot *snapshot, int kept) {
    while (snapshot->found_count > kept) {
        weft_node *node = snapshot->found[--snapshot->found_count].node;
        count_uses(snapshot, node, -1);
        node->mark = 0;
    }
}

/* Adds `root` and all that it depends on, operands first. If they do not fit it adds none, and returns the largest part
 * that does. */
static weft_node *find(weft_snapshot *snapshot, weft_node *root) {
    struct weft_visit *path = snapshot->path;
    weft_node *largest = NULL;
    int length = 0, before = snapshot->found_count, most = 0;
    for (weft_node *next = root->mark ? NULL : root; next || length > 0;
         next = length ? next_operand(path[length - 1].node) : NULL) {
        if (next) {
            path[length++] = (struct weft_visit){next, snapshot->found_count};
            continue;
        }
        if (snapshot->found_count == WEFT_MAX_TERMS) {
            take_back(snapshot, before);
            return largest ? largest : root;
        }
        weft_node *node = path[--length].node;
        snapshot->found[snapshot->found_count++] =
            (found){node, node->serial, 0, WEFT_NO_TERM, node->operand_count == 0, false, false};
        node->mark = (uint32_t)snapshot->found_count;
        count_uses(snapshot, node, 1);
        int span = weft_node_expands(node) ? 1 : snapshot->found_count - path[length].start;
        if (span >= most && node->operand_count > 0 && weft_node_kind(node) != WEFT_TERM_CALL) {
            most = span;
            largest = node;
        }
    }
    found_of(snapshot, root)->is_root = true;
    return NULL;
}

/* The array that `node` would like to change in place; or NULL. */
static weft_node *base_of(weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    if (kind == WEFT_TERM_CALL && node->operand_count > weft_node_call(node)->signature.input_count)
        return node->operands[node->operand_count - 1];
    return kind == WEFT_TERM_UPDATE ? node->operands[0] : NULL;
}

/* If pending nodes that are smaller than `base` together make up all its `references` from outside, notes them. They
 * are usually among the newest, and none is older than the base. */
static void find_readers(weft_snapshot *snapshot, const weft_node *base, int references) {
    weft_pending *pending = &base->device->pending;
    int count = snapshot->reader_count;
    int64_t room = count + references <= WEFT_MAX_READERS ? base->size : 0;
    weft_spin_lock(&pending->lock);
    for (const weft_node_list *list = pending->lists + 1; list <= pending->lists + WEFT_AGED_LIST; list++)
        for (weft_node *node = list->newest; node && node->serial > base->serial && references > 0 && room > 0;
             node = node->older)
            if (node->operands[0] == base && !node->mark && weft_node_kind(node) != WEFT_TERM_CALL) {
                snapshot->readers[count++] = node;
                room -= node->size;
                references--;
            }
    while (references == 0 && room > 0 && snapshot->reader_count < count)
        weft_node_retain(snapshot->readers[snapshot->reader_count++]);
    weft_spin_unlock(&pending->lock);
}

/* Returns whether any base had to be searched for readers. */
static bool add_readers(weft_snapshot *snapshot) {
    bool has_searched = false;
    for (int i = 0, end = snapshot->found_count; i < end; i++) {
        const weft_node *base = base_of(snapshot->found[i].node);
        if (!base)
            continue;
        found *own = found_of(snapshot, base);
        own->is_base = true;
        if (!weft_may_have_readers(base, own->uses, own->is_root))
            continue;
        has_searched = true;
        int first = snapshot->reader_count;
        find_readers(snapshot, base, weft_outside_references(base, own->uses));
        for (int reader = first; reader < snapshot->reader_count; reader++)
            find(snapshot, snapshot->readers[reader]);
    }
    return has_searched;
}

/* The term's operands are left to the caller. */
WEFT_INLINE weft_term *add_term(weft_snapshot *snapshot, found *own) {
    weft_formula *formula = &snapshot->formula;
    weft_node *node = own->node;
    weft_term term = weft_term_for(node);
    term.flags = weft_term_flags(&term, node, own->uses, own->is_root);
    const int number = formula->term_count++, first = formula->number_count;
    const int count = weft_term_number_count(&term, node);
    formula->number_count = first + count;
    for (int i = 0; i < count; i++)
        formula->numbers[first + i] = node->numbers[i];
    if (weft_term_has_offset(&term))
        formula->offsets[number] = node->numbers[count - 1];
    if (weft_term_slides(&term))
        formula->numbers[first + count - 1] = 0;
    if (!own->is_leaf)
        weft_node_measure(node);
    snapshot->nodes[number] = node;
    snapshot->notes[number] = (struct weft_term_note){own->uses, (uint16_t)weft_node_depth(node), own->is_base};
    own->term = (uint16_t)number;
    term.numbers = (uint64_t)first;
    formula->terms[number] = term;
    return &formula->terms[number];
}

static bool has_own_place(const found *own) { return !own->is_leaf || own->is_root; }

/* Sorts the nodes that are no mere leaves by their serials, and returns their number. A walk finds one array's chain
 * after another's, which is far from that order. So the nodes are dealt into buckets first, and few then have to move.
 */
static int sort_by_serial(weft_snapshot *snapshot) {
    enum { BUCKETS = 256, FEW_NODES = 16 };
    found *const end = snapshot->found + snapshot->found_count, **order = snapshot->order;
    uint64_t oldest = UINT64_MAX, newest = 0;
    int count = 0;
    for (found *next = snapshot->found; next < end; next++)
        if (has_own_place(next)) {
            order[count++] = next;
            oldest = next->serial < oldest ? next->serial : oldest;
            newest = next->serial > newest ? next->serial : newest;
        }
    if (count > FEW_NODES) {
        int shift = 64 - __builtin_clzll(((newest - oldest) | BUCKETS / 2)) - __builtin_ctz(BUCKETS);
        uint16_t starts[BUCKETS + 1] = {0};
        for (int i = 0; i < count; i++)
            starts[((order[i]->serial - oldest) >> shift) + 1]++;
        for (int bucket = 1, total = 0; bucket <= (int)((newest - oldest) >> shift); bucket++)
            starts[bucket] = (uint16_t)(total += starts[bucket]);
        for (found *next = snapshot->found; next < end; next++)
            if (has_own_place(next))
                order[starts[(next->serial - oldest) >> shift]++] = next;
        if (shift == 0)
            return count;
    }
    for (int i = 1; i < count; i++) {
        found *next = order[i];
        int place = i;
        for (; place > 0 && order[place - 1]->serial > next->serial; place--)
            order[place] = order[place - 1];
        order[place] = next;
    }
    return count;
}

/* Lists the nodes in the order of their making, and each leaf just before its first use. */
static void add_terms(weft_snapshot *snapshot) {
    for (int i = 0, count = sort_by_serial(snapshot); i < count; i++) {
        found *own = snapshot->order[i];
        weft_node *node = own->node;
        if (own->term != WEFT_NO_TERM)
            continue;
        const int operand_count = node->operand_count;
        const found *operands[WEFT_MAX_TERM_OPERANDS];
        for (int k = 0; k < operand_count; k++) {
            found *operand = found_of(snapshot, node->operands[k]);
            if (operand->term == WEFT_NO_TERM)
                add_term(snapshot, operand);
            operands[k] = operand;
        }
        weft_term *term = add_term(snapshot, own);
        for (int k = 0; k < operand_count; k++)
            term->operands[k] = operands[k]->term;
    }
}

static void note_roots(weft_snapshot *snapshot, weft_node *const *roots, size_t count) {
    for (size_t i = 0; i < count; i++)
        snapshot->root_terms[i] =
            weft_node_kind(roots[i]) == WEFT_TERM_STORED ? WEFT_NO_TERM : found_of(snapshot, roots[i])->term;
    snapshot->root_count = count;
}

/* Returns how many of the roots fit. */
static size_t take(weft_snapshot *snapshot, weft_node *const *roots, size_t count) {
    snapshot->formula.term_count = snapshot->formula.number_count = 0;
    snapshot->merges = WEFT_MERGES_UNKNOWN;
    weft_node *excess = NULL;
    size_t taken = 0;
    while (taken < count &&
           (weft_node_kind(roots[taken]) == WEFT_TERM_STORED || !(excess = find(snapshot, roots[taken]))))
        taken++;
    snapshot->excess = snapshot->found_count == 0 ? excess : NULL;
    bool may_repeat = !add_readers(snapshot) && taken == count && count <= WEFT_MAX_TERMS;
    add_terms(snapshot);
    note_roots(snapshot, roots, may_repeat ? count : 0);
    for (int i = 0; i < snapshot->found_count; i++)
        snapshot->found[i].node->mark = 0;
    snapshot->found_count = 0;
    return taken;
}

weft_snapshot *weft_snapshot_of(weft_device *device, weft_node *const *roots, size_t count, size_t *next) {
    if (!device->snapshot && !(device->snapshot = weft_allocate(sizeof *device->snapshot)))
        return NULL;
    weft_snapshot *snapshot = device->snapshot;
    snapshot->formula.style = device->batch ? WEFT_PLAN_BATCHED : WEFT_PLAN_COMPOUND;
    roots += *next;
    count -= *next;
    size_t taken = count;
    if (!weft_repeat_snapshot(snapshot, roots, count))
        taken = take(snapshot, roots, count);
    else if (snapshot->merges == WEFT_MERGES_UNKNOWN)
        snapshot->merges = weft_could_merge(snapshot) ? WEFT_MERGES_MAYBE : WEFT_MERGES_NEVER;
    if (snapshot->merges != WEFT_MERGES_NEVER && weft_merge_equal_nodes(snapshot)) {
        weft_snapshot_release(snapshot);
        taken = take(snapshot, roots, count);
    }
    *next += taken;
    return snapshot;
}

void weft_snapshot_release(weft_snapshot *snapshot) {
    while (snapshot->reader_count > 0)
        weft_node_release(snapshot->readers[--snapshot->reader_count]);
}
