#include "runtime/plan/traits.h"

#include "kernels/cost.h"
#include "kernels/counts.h"
#include "runtime/plan/map.h"

enum { CAP = 1 << 20 };

static int capped(int64_t count) { return count < CAP ? (int)count : CAP; }

int64_t weft_reduce_length(const weft_analysis *analysis, int term) {
    return analysis->traits[analysis->formula->terms[term].operands[0]].size / analysis->traits[term].size;
}

bool weft_reduce_loops(const weft_analysis *analysis, int term) {
    int64_t length = weft_reduce_length(analysis, term);
    return weft_fold_is_arg(analysis->formula->terms[term].op) ||
           (length > WEFT_MAX_UNROLL && length != analysis->traits[term].parts);
}

bool weft_reduce_is_along(const weft_formula *formula, int term) {
    int operand = formula->terms[term].operands[0], axis = formula->terms[operand].rank - 1;
    while (weft_term_extents(formula, operand)[axis] == 1)
        axis--;
    return weft_term_details(formula, term)[0] >> axis & 1;
}

int weft_stack_parts(const weft_formula *formula, int update) {
    weft_map window = weft_term_window(formula, update);
    weft_dims shape = {formula->terms[update].rank, weft_term_extents(formula, update)};
    weft_box box;
    if (!(formula->terms[update].op & WEFT_UPDATE_JOINS) || !weft_map_box(&window, shape, &box))
        return 0;
    int axis = 0;
    while (box.extents[axis] == shape.values[axis])
        axis++;
    /* Along the last axis, each part that is written out would have strided stores. */
    bool is_last = weft_product(shape.count - axis - 1, shape.values + axis + 1) == 1;
    return box.extents[axis] == 1 && shape.values[axis] <= (is_last ? WEFT_MAX_UNROLL : WEFT_MAX_UNROLLED_STACK)
               ? (int)shape.values[axis]
               : 0;
}

bool weft_same_term_shape(const weft_formula *formula, int a, int b) {
    const int64_t *first = weft_term_extents(formula, a), *second = weft_term_extents(formula, b);
    for (int i = 0, j = 0;; i++, j++) {
        while (i < formula->terms[a].rank && first[i] == 1)
            i++;
        while (j < formula->terms[b].rank && second[j] == 1)
            j++;
        if (i == formula->terms[a].rank || j == formula->terms[b].rank)
            return i == formula->terms[a].rank && j == formula->terms[b].rank;
        if (first[i] != second[j])
            return false;
    }
}

/* Terms that only say which element is meant cost nothing, and reductions are counted apart. */
static int own_cost(const weft_term *term) {
    weft_code code = weft_term_code(term->kind);
    return code ? weft_instruction_cost(code, term->op, term->dtype) : 0;
}

static void absorb(weft_traits *traits, const weft_traits *operand, int term, bool kept) {
    weft_traits load = {.input = term, .source = operand->size, .core = operand->size, .node_count = 1, .loads = true};
    const weft_traits *below = kept ? &load : operand;
    if (below->source > traits->source) {
        traits->input = below->input;
        traits->combines = below->combines;
    } else if (below->source == traits->source) {
        traits->combines |= below->combines || below->input != traits->input;
    }
    traits->parts = (int)weft_most(traits->parts, below->parts);
    traits->source = weft_most(traits->source, below->source);
    traits->core = weft_most(traits->core, below->core);
    traits->cost = capped(traits->cost + below->cost);
    traits->node_count = capped(traits->node_count + below->node_count);
    traits->height = (int)weft_most(traits->height, below->height);
    traits->work = weft_most(traits->work, below->work);
    traits->loads |= below->loads;
    traits->checks |= below->checks;
    traits->across |= below->across;
}

void weft_analyse(weft_analysis *analysis, int first) {
    const weft_formula *formula = analysis->formula;
    for (int t = first; t < formula->term_count; t++) {
        const weft_term *term = &formula->terms[t];
        int64_t size = weft_product(term->rank, weft_term_extents(formula, t));
        weft_traits *traits = &analysis->traits[t];
        *traits = (weft_traits){.size = size,
                                .source = term->kind == WEFT_TERM_IOTA ? size : 0,
                                .work = size,
                                .cost = own_cost(term),
                                .node_count = 1,
                                .input = -1,
                                .checks = term->kind == WEFT_TERM_INDEX};
        for (int i = 0; i < term->operand_count; i++)
            absorb(traits, &analysis->traits[term->operands[i]], term->operands[i], analysis->kept[term->operands[i]]);
        if (term->kind == WEFT_TERM_IOTA || term->kind == WEFT_TERM_REDUCE || own_cost(term) > 1)
            traits->core = size;
        if (term->kind == WEFT_TERM_UPDATE) {
            traits->source = traits->core = size;
            traits->parts = (int)weft_most(traits->parts, weft_stack_parts(formula, t));
        }
        if (term->kind != WEFT_TERM_REDUCE)
            continue;
        int64_t length = weft_reduce_length(analysis, t);
        traits->work = weft_most(traits->work, size * length);
        if (weft_reduce_loops(analysis, t)) {
            traits->height++;
            traits->across |= !weft_reduce_is_along(formula, t);
        } else {
            traits->cost = capped((traits->cost + 1) * length);
            traits->node_count = capped(traits->node_count * length);
        }
    }
}
