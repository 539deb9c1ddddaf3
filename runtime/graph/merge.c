#include "runtime/graph/merge.h"

#include "kernels/hash.h"

enum {
    TABLE_BITS = 12,
    LEAST_TERMS = 6,
    FEW_VALUES = 4096,
    LARGEST_SHARE = 64 /* a merged value lives longer, so none may take more than this part of the device's memory */
};
_Static_assert(2 * WEFT_MAX_TERMS <= 1 << TABLE_BITS, "the table stays half empty");

typedef struct numbering {
    const weft_snapshot *snapshot;
    bool ignores_parameters; /* views that differ only in offset count as equal, and so do constants of any value */
    int bits;
    uint16_t firsts[WEFT_MAX_TERMS]; /* the first term that has the value of each */
    uint16_t table[1 << TABLE_BITS]; /* those, plus 1 */
} numbering;

static uint64_t hash_of(const numbering *values, int t) {
    const weft_term *term = &values->snapshot->formula.terms[t];
    const weft_node *node = values->snapshot->nodes[t];
    uint64_t words[] = {(uint64_t)term->kind << 16 | (uint64_t)term->op << 8 | term->dtype,
                        values->ignores_parameters         ? 0
                        : term->kind == WEFT_TERM_CONSTANT ? node->value.words[0]
                        : term->kind == WEFT_TERM_VIEW     ? (uint64_t)values->snapshot->formula.offsets[t]
                                                           : 0};
    for (int i = 0; i < term->operand_count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): an operand comes before its reader. */
        words[0] = words[0] * WEFT_MAX_TERMS + values->firsts[term->operands[i]];
    return weft_hash_words(0, words, sizeof words);
}

static bool are_equal(const numbering *values, int first, int second) {
    const weft_term *a = &values->snapshot->formula.terms[first], *b = &values->snapshot->formula.terms[second];
    const weft_node *own = values->snapshot->nodes[first], *other = values->snapshot->nodes[second];
    size_t compared = own->number_count - (values->ignores_parameters && a->kind == WEFT_TERM_VIEW);
    bool same = a->kind == b->kind && a->op == b->op && a->dtype == b->dtype && a->rank == b->rank &&
                a->operand_count == b->operand_count && own->number_count == other->number_count &&
                memcmp(own->numbers, other->numbers, compared * sizeof(int64_t)) == 0;
    for (int i = 0; same && i < a->operand_count; i++)
        same = values->firsts[a->operands[i]] == values->firsts[b->operands[i]];
    return same && (a->kind != WEFT_TERM_CONSTANT || values->ignores_parameters ||
                    memcmp(&own->value, &other->value, sizeof own->value) == 0);
}

static uint16_t first_equal(numbering *values, int t) {
    const weft_formula *formula = &values->snapshot->formula;
    if (formula->terms[t].kind == WEFT_TERM_STORED || weft_term_base(formula, t) != WEFT_NO_TERM)
        return (uint16_t)t;
    for (uint64_t place = hash_of(values, t) >> (64 - values->bits);;
         place = (place + 1) & ((1U << values->bits) - 1)) {
        if (!values->table[place])
            values->table[place] = (uint16_t)(t + 1);
        if (values->table[place] == t + 1 || are_equal(values, values->table[place] - 1, t))
            return values->table[place] - 1;
    }
}

/* Views and constants cost nothing, and element-wise work on a few values less than a second snapshot. Merging them
 * would only make plans depend on which offsets and scalars coincide. */
static bool is_worth_merging(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    bool is_trifle = kind >= WEFT_TERM_APPLY && node->size <= FEW_VALUES && weft_node_depth(node) == 1;
    return node->operand_count > 0 && kind != WEFT_TERM_VIEW && kind != WEFT_TERM_CALL && !is_trifle &&
           weft_node_bytes(node) <= node->device->pool.limit / LARGEST_SHARE;
}

/* Returns whether any term that is worth merging equals an earlier one. */
static bool number_values(numbering *values, const weft_snapshot *snapshot, bool ignores_parameters) {
    const int count = snapshot->formula.term_count;
    if (count < LEAST_TERMS)
        return false;
    values->snapshot = snapshot;
    values->ignores_parameters = ignores_parameters;
    values->bits = 33 - __builtin_clz((unsigned)count);
    memset(values->table, 0, sizeof *values->table << values->bits);
    bool any = false;
    for (int t = 0; t < count; t++) {
        values->firsts[t] = first_equal(values, t);
        any |= values->firsts[t] != t && is_worth_merging(snapshot->nodes[t]);
    }
    return any;
}

bool weft_could_merge(const weft_snapshot *snapshot) {
    numbering values;
    return number_values(&values, snapshot, true);
}

bool weft_merge_equal_nodes(const weft_snapshot *snapshot) {
    const weft_formula *formula = &snapshot->formula;
    numbering values;
    if (!number_values(&values, snapshot, false))
        return false;
    /* No node may die while the snapshot is still in use. */
    for (int t = 0; t < formula->term_count; t++)
        weft_node_retain(snapshot->nodes[t]);
    bool any = false;
    for (int t = 0; t < formula->term_count; t++)
        for (int i = 0; i < formula->terms[t].operand_count; i++) {
            int operand = formula->terms[t].operands[i];
            if (values.firsts[operand] == operand || !is_worth_merging(snapshot->nodes[operand]))
                continue;
            snapshot->nodes[t]->operands[i] = weft_node_retain(snapshot->nodes[values.firsts[operand]]);
            weft_node_release(snapshot->nodes[operand]);
            any = true;
        }
    for (int t = formula->term_count - 1; t >= 0; t--)
        weft_node_release(snapshot->nodes[t]);
    return any;
}
