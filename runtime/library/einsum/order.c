/* The order in which an einsum multiplies its operands, two at a time.
 *
 * Finding the cheapest order is NP-hard. For a few operands, dynamic programming over their subsets finds it. With
 * more, greedy steps come first, until that few are left. No one greedy rule suits all networks, so two are tried. */
#include "runtime/library/einsum/equation.h"

#include <math.h>
#include <string.h>

/* The search over subsets looks at 3^n / 2 ways to split one, which is about 3,000 here. */
enum { MOST_TO_SEARCH = 8 };

/* A contraction that is under way. */
typedef struct network {
    const int64_t *extents;
    weft_label_set result;
    int count; /* of the operands that are left */
    weft_label_set labels[WEFT_EINSUM_MAX_OPERANDS];
    int places[WEFT_EINSUM_MAX_OPERANDS]; /* of those operands in the caller's list */
    int step_count;
    weft_pair steps[WEFT_EINSUM_MAX_OPERANDS];
    double cost;
} network;

/* It stops growing far beyond any array's size, so that sums of costs stay finite. */
static double size_of(const network *net, weft_label_set labels) {
    double size = 1;
    for (; labels && size < 0x1p800; labels &= labels - 1)
        size *= (double)net->extents[__builtin_ctzll(labels)];
    return size;
}

/* The multiplications of a product whose operands have `labels` between them, and the storing of its result. */
static double cost_of(const network *net, weft_label_set labels, weft_label_set kept) {
    return size_of(net, labels) + WEFT_COST_OF_STORING * size_of(net, kept);
}

typedef enum greedy_rule { LEAST_GROWTH, LEAST_COST } greedy_rule;

/* Compared field by field. Outer products come last, since they sum nothing and make every later step dearer. */
typedef struct merit {
    bool is_outer;
    double score, cost;
} merit;

static bool is_better(merit a, merit b) {
    if (a.is_outer != b.is_outer)
        return b.is_outer;
    return a.score < b.score || (a.score == b.score && a.cost < b.cost);
}

static void take_greedy_step(network *net, greedy_rule rule) {
    weft_label_set once = 0, twice = 0, thrice = 0;
    for (int i = 0; i < net->count; i++) {
        thrice |= twice & net->labels[i];
        twice |= once & net->labels[i];
        once |= net->labels[i];
    }
    weft_pair best = {0, 1, 0};
    merit best_merit = {true, INFINITY, INFINITY};
    for (int i = 0; i < net->count; i++)
        for (int j = i + 1; j < net->count; j++) {
            weft_label_set a = net->labels[i], b = net->labels[j], kept = (a ^ b) | (a & b & (thrice | net->result));
            double cost = cost_of(net, a | b, kept), growth = size_of(net, kept) - size_of(net, a) - size_of(net, b);
            merit found = {a && b && !(a & b), rule == LEAST_GROWTH ? growth : cost, cost};
            if (is_better(found, best_merit)) {
                best = (weft_pair){i, j, kept};
                best_merit = found;
            }
        }
    net->cost += best_merit.cost;
    net->steps[net->step_count++] = (weft_pair){net->places[best.first], net->places[best.second], best.kept};
    net->labels[best.first] = best.kept;
    net->count--;
    net->labels[best.second] = net->labels[net->count];
    net->places[best.second] = net->places[net->count];
}

/* The cheapest way to contract a subset of the operands to one. */
typedef struct subset {
    weft_label_set labels; /* of all its operands */
    weft_label_set kept;   /* those that the result or another operand has too */
    double cost;
    unsigned part; /* the subset that is the first factor of the last product */
} subset;

/* Returns the place of the subset's product. */
static int list_steps(network *net, const subset *subsets, unsigned set) {
    if (!(set & (set - 1)))
        return net->places[__builtin_ctz(set)];
    int first = list_steps(net, subsets, subsets[set].part), second = list_steps(net, subsets, set ^ subsets[set].part);
    net->steps[net->step_count++] = (weft_pair){first, second, subsets[set].kept};
    return first;
}

static void finish_optimally(network *net) {
    subset subsets[1 << MOST_TO_SEARCH];
    unsigned all = (1U << net->count) - 1;
    memset(subsets, 0, (all + 1) * sizeof *subsets);
    for (unsigned set = 1; set <= all; set++)
        subsets[set].labels = subsets[set & (set - 1)].labels | net->labels[__builtin_ctz(set)];
    for (unsigned set = 1; set <= all; set++) {
        subset *own = &subsets[set];
        own->kept = own->labels & (net->result | subsets[all ^ set].labels);
        /* Each split is met once, with the subset's first operand in the first factor. */
        unsigned others = set & (set - 1);
        own->cost = others ? INFINITY : 0;
        for (unsigned second = others; second; second = (second - 1) & others) {
            const subset *a = &subsets[set ^ second], *b = &subsets[second];
            double cost = a->cost + b->cost + cost_of(net, a->kept | b->kept, own->kept);
            if (cost < own->cost) {
                own->cost = cost;
                own->part = set ^ second;
            }
        }
    }
    net->cost += subsets[all].cost;
    list_steps(net, subsets, all);
}

static network contracted(network net, greedy_rule rule) {
    while (net.count > MOST_TO_SEARCH)
        take_greedy_step(&net, rule);
    finish_optimally(&net);
    return net;
}

void weft_order_contraction(const weft_label_set *operands, int count, weft_label_set result, const int64_t *extents,
                            weft_pair *steps) {
    network start = {.extents = extents, .result = result, .count = count};
    for (int i = 0; i < count; i++) {
        start.labels[i] = operands[i];
        start.places[i] = i;
    }
    network best = contracted(start, LEAST_GROWTH);
    if (count > MOST_TO_SEARCH) {
        network other = contracted(start, LEAST_COST);
        best = other.cost < best.cost ? other : best;
    }
    memcpy(steps, best.steps, (size_t)best.step_count * sizeof *steps);
}
