/* Where to cut a thread's pending work.
 *
 * A cut stores the nodes before it that the nodes after it need. It goes where those take the fewest bytes, and well
 * behind the newest node, where the temporaries of a loop's earlier rounds have all been dropped. Ties are settled by
 * the operations just before the cut. So in a loop every cut falls at the same point of a round, the stretches between
 * cuts are whole numbers of rounds, and all have the same plan. */
#include "kernels/hash.h"
#include "runtime/graph/early.h"

enum {
    COST_OF_A_RESULT = 4096, /* in bytes, besides its own */
    CONTEXT_BITS = 8,        /* of the tie-breaker that each operation shifts out, so that the last eight count */
    SMALL_SHARE = 8,
    ENOUGH_ROUNDS = 8,
    HELD = -1
};

/* The oldest nodes of a window. Each is marked with its number here, plus 1. */
typedef struct stretch {
    int count;
    weft_node *nodes[WEFT_MAX_ROOTS];
    /* The newest node that needs each, itself or through nodes that are never stored. */
    int16_t last_uses[WEFT_MAX_ROOTS];
    uint8_t operations[WEFT_MAX_ROOTS]; /* a hash of what each does */
    bool is_transparent[WEFT_MAX_ROOTS];
} stretch;

/* A cut does not store these, but what they are made from. It does store a small part of a lazy array, which may be
 * all that is left of one state of that array. */
static bool is_transparent(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    if (kind == WEFT_TERM_VIEW)
        return !(node->op & WEFT_VIEW_SLIDES) || weft_node_depth(node) == 1;
    return kind == WEFT_TERM_CALL || weft_node_expands(node);
}

static uint8_t hash_operation(const weft_node *node) {
    uint64_t operation = (uint64_t)weft_node_kind(node) << 16 | (uint64_t)node->op << 8 | node->rank;
    return (uint8_t)(weft_hash_words(0, &operation, sizeof operation) >> (64 - CONTEXT_BITS));
}

/* A window does not fit the first cache, so each pass over its nodes counts. This one does all that it can while it
 * waits for the next node. */
static void begin_stretch(stretch *part, const weft_node_list *window) {
    int count = 0;
    for (weft_node *node = window->oldest; node && count < WEFT_MAX_ROOTS; node = node->newer) {
        part->last_uses[count] = HELD;
        part->operations[count] = hash_operation(node);
        part->is_transparent[count] = is_transparent(node);
        part->nodes[count++] = node;
        node->mark = (uint32_t)count;
    }
    part->count = count;
}

/* The last use of node `i` must be known, so the nodes are taken from the newest to the oldest. */
static inline void use_operands(stretch *part, int i) {
    const weft_node *node = part->nodes[i];
    int use = part->is_transparent[i] && part->last_uses[i] > i ? part->last_uses[i] : i;
    for (int k = 0, count = node->operand_count; k < count; k++) {
        int operand = (int)node->operands[k]->mark - 1;
        if (operand >= 0 && part->last_uses[operand] < use)
            part->last_uses[operand] = (int16_t)use;
    }
}

/* Whether `node` is an update that would share a launch with its base. */
static bool continues_chain(const weft_node *node) {
    return weft_node_kind(node) == WEFT_TERM_UPDATE && node->op & (WEFT_UPDATE_EDGE | WEFT_UPDATE_JOINS) &&
           weft_node_kind(node->operands[0]) == WEFT_TERM_UPDATE && node->operands[0]->mark;
}

/* Charges storing `node` to the cuts after each of the nodes from `first` up to, but not including, `end`. */
static void charge(double *changes, int first, int end, const weft_node *node) {
    double bytes = (double)weft_node_bytes(node) + COST_OF_A_RESULT;
    changes[first] += bytes;
    changes[end] -= bytes;
}

/* Finds the last uses and removes the marks. `changes` gets how much more a cut after each node costs than one before
 * it. */
static void price_cuts(stretch *part, double *changes) {
    memset(changes, 0, (size_t)part->count * sizeof *changes);
    for (int i = part->count - 1; i >= 0; i--) {
        weft_node *node = part->nodes[i];
        use_operands(part, i);
        if (!part->is_transparent[i] && part->last_uses[i] > i)
            charge(changes, i, part->last_uses[i], node);
        /* The kernels that read a join may not need it stored. */
        if (weft_node_kind(node) == WEFT_TERM_UPDATE && node->op & WEFT_UPDATE_JOINS && part->last_uses[i] > i)
            charge(changes, i, part->last_uses[i], node);
        if (continues_chain(node))
            charge(changes, (int)node->operands[0]->mark - 1, i, node);
        node->mark = 0;
    }
}

/* Returns the number of the last node before the cut. */
static int choose_cut(const stretch *part, const double *changes) {
    int best = -1, earliest = part->count * 3 / 16, latest = part->count * 3 / 4;
    double cost = 0, least_cost = 0;
    uint64_t context = 0, least_context = 0;
    for (int i = 0; i < latest; i++) {
        context = context >> CONTEXT_BITS | (uint64_t)part->operations[i] << (64 - CONTEXT_BITS);
        cost += changes[i];
        if (i >= earliest && (best < 0 || cost < least_cost || (cost == least_cost && context <= least_context))) {
            best = i;
            least_cost = cost;
            least_context = context;
        }
    }
    return best;
}

static bool needs_memory(const weft_node *node) {
    return weft_term_needs_memory(weft_node_kind(node)) && !weft_node_expands(node);
}

/* Whether to store a node that only handles need. Left lazy, a small one would have its large operands computed again.
 * A large formula may be a temporary that is never read. */
static bool is_worth_storing(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    if (kind == WEFT_TERM_CALL || (kind == WEFT_TERM_VIEW && weft_node_depth(node) == 1))
        return false;
    return needs_memory(node) || node->size * SMALL_SHARE <= node->source;
}

/* A stencil with many points fills a window in a few rounds, too few for a plugin to run them in one pass. */
bool weft_window_should_grow(const weft_node_list *window) {
    const weft_node *update = window->large_update >= window->oldest->serial ? window->newest : NULL;
    while (update && !weft_is_large_update(update))
        update = update->older;
    if (!update || window->growths == WEFT_WINDOW_GROWTHS ||
        weft_node_depth(update) * (window->growths + 2) >= WEFT_MOST_DEPTH * (window->growths + 1))
        return false;
    int rounds = 0;
    for (; weft_node_kind(update) == WEFT_TERM_UPDATE; update = update->operands[0])
        rounds += weft_is_large_update(update);
    return rounds < ENOUGH_ROUNDS;
}

/* The searches have large frames, which must be off the stack by the time that their roots are evaluated. */
__attribute__((noinline)) static uint64_t search_for_cut(weft_node_list *window, weft_roots *roots) {
    stretch part;
    double changes[WEFT_MAX_ROOTS];
    begin_stretch(&part, window);
    price_cuts(&part, changes);
    int cut = choose_cut(&part, changes);
    weft_last_cut found = {
        .history = window->history, .count = (uint16_t)window->count, .place = (uint16_t)(window->count - 1 - cut)};
    for (int i = 0; i <= cut; i++) {
        if (part.last_uses[i] == HELD ? !is_worth_storing(part.nodes[i])
                                      : part.last_uses[i] <= cut || part.is_transparent[i])
            continue;
        roots->nodes[roots->count++] = weft_node_retain(part.nodes[i]);
        if (found.root_count < WEFT_REMEMBERED_ROOTS)
            found.roots[found.root_count++] = (uint16_t)(window->count - 1 - i);
    }
    window->is_steady = 2 * cut >= window->count && found.root_count == roots->count &&
                        memcmp(&found, &window->last_cut, sizeof found) == 0;
    window->last_cut = found;
    return cut < 0 ? 0 : part.nodes[cut]->serial;
}

static uint64_t repeat_cut(const weft_node_list *window, weft_roots *roots) {
    const weft_last_cut *last = &window->last_cut;
    weft_node *node = window->newest;
    int place = 0;
    for (; place < last->place; place++)
        node = node->older;
    uint64_t serial = node->serial;
    roots->count = last->root_count;
    for (int i = last->root_count - 1; i >= 0; i--) {
        for (; place < last->roots[i]; place++)
            node = node->older;
        roots->nodes[i] = weft_node_retain(node);
    }
    return serial;
}

/* A cut in the newer half leaves only nodes that came since the cut before. So after two equal ones, the same history
 * gives the same window again, and needs no search. */
uint64_t weft_cut_window(weft_node_list *window, weft_roots *roots) {
    bool repeats =
        window->is_steady && window->history == window->last_cut.history && window->count == window->last_cut.count;
    uint64_t serial = repeats ? repeat_cut(window, roots) : search_for_cut(window, roots);
    window->growths = 0;
    window->history = 0;
    return serial;
}

/* Updates and results are stored in any case, and small values that come from them let them go. So this cut costs
 * little fusion, wherever it falls. A node that another of these needs is left to that one. */
__attribute__((noinline)) void weft_cut_at_calls(weft_node_list *window, uint64_t serial, weft_roots *roots) {
    stretch part;
    begin_stretch(&part, window);
    bool is_below_root[WEFT_MAX_ROOTS] = {false};
    for (int i = part.count - 1; i >= 0; i--) {
        weft_node *node = part.nodes[i];
        use_operands(&part, i);
        bool is_root = node->serial < serial && !is_below_root[i] &&
                       (needs_memory(node) || (part.last_uses[i] == HELD && is_worth_storing(node)));
        if (is_root)
            roots->nodes[roots->count++] = weft_node_retain(node);
        for (int k = 0; (is_root || is_below_root[i]) && k < node->operand_count; k++)
            if (node->operands[k]->mark)
                is_below_root[node->operands[k]->mark - 1] = true;
        node->mark = 0;
    }
}
