#include "runtime/graph/scores.h"

#include "kernels/tables.h"
#include "runtime/graph/handle.h"
#include "runtime/graph/pending.h"
#include <string.h>
#include <weft/call_blas.h>
#include <weft/elementwise.h>
#include <weft/shape.h>

/* A search looks at no more nodes than this, and then gives up. */
enum { MOST_VISITS = 512 };

typedef struct search {
    weft_dims shape; /* of the weights */
    bool has_f64;    /* among the steps of the softmax */
    int visits;
} search;

static bool is_real(const weft_node *node) { return weft_dtypes[node->dtype].kind == WEFT_KIND_REAL; }

static bool applies(const weft_node *node, weft_op op) {
    return weft_node_kind(node) == WEFT_TERM_APPLY && node->op == op;
}

static bool is_reshape(const weft_node *node) {
    if (weft_node_kind(node) != WEFT_TERM_VIEW || node->size != node->operands[0]->size)
        return false;
    weft_map window = weft_node_window(node);
    return window.offset == 0 && weft_map_is_contiguous(&window);
}

/* Looks past the casts between real types, which surround each operation on 16-bit floats. */
static weft_node *uncast(search *state, weft_node *node) {
    for (;; node = node->operands[0]) {
        state->has_f64 |= node->dtype == WEFT_F64;
        if (weft_node_kind(node) != WEFT_TERM_CAST || !is_real(node) || !is_real(node->operands[0]))
            return node;
    }
}

/* A program may write a value twice, as in exp(s) / sum(exp(s)). */
/* NOLINTNEXTLINE(misc-no-recursion): the visits have a limit. */
static bool are_equal(search *state, const weft_node *a, const weft_node *b) {
    weft_term_kind kind = weft_node_kind(a);
    if (a == b || kind != weft_node_kind(b) || kind == WEFT_TERM_STORED || ++state->visits > MOST_VISITS)
        return a == b;
    bool same = a->op == b->op && a->dtype == b->dtype && a->rank == b->rank && a->operand_count == b->operand_count &&
                a->number_count == b->number_count &&
                memcmp(a->numbers, b->numbers, a->number_count * sizeof *a->numbers) == 0 &&
                (kind != WEFT_TERM_CONSTANT || memcmp(&a->value, &b->value, sizeof a->value) == 0);
    for (int i = 0; same && i < a->operand_count; i++)
        same = are_equal(state, a->operands[i], b->operands[i]);
    return same;
}

/* Whether `column` has the `fold` of each row of `rows`, and broadcasts along those rows. */
static bool folds_rows(search *state, weft_node *column, weft_fold fold, weft_node *rows) {
    int last = state->shape.count - 1;
    if (column->rank != state->shape.count || column->numbers[last] != 1)
        return false;
    for (int axis = 0; axis < last; axis++)
        if (column->numbers[axis] != state->shape.values[axis])
            return false;
    for (column = uncast(state, column); is_reshape(column);)
        column = uncast(state, column->operands[0]);
    return weft_node_kind(column) == WEFT_TERM_REDUCE && column->op == fold &&
           column->numbers[column->rank] == (int64_t)1 << last && weft_node_has_shape(rows, state->shape) &&
           are_equal(state, uncast(state, column->operands[0]), uncast(state, rows));
}

/* The scores of which `weights` are the softmax, or NULL. */
static weft_node *undo_softmax(search *state, weft_node *weights) {
    weft_node *quotient = uncast(state, weights);
    if (!applies(quotient, WEFT_OP_DIV) ||
        !folds_rows(state, quotient->operands[1], WEFT_FOLD_SUM, quotient->operands[0]))
        return NULL;
    weft_node *power = uncast(state, quotient->operands[0]);
    weft_node *difference = applies(power, WEFT_OP_EXP) ? uncast(state, power->operands[0]) : NULL;
    if (!difference || !applies(difference, WEFT_OP_SUB) ||
        !folds_rows(state, difference->operands[1], WEFT_FOLD_MAX, difference->operands[0]))
        return NULL;
    /* The softmax will be done in the scores' type, which must not be the narrower one. */
    return is_real(difference) && state->has_f64 == (difference->dtype == WEFT_F64) ? difference->operands[0] : NULL;
}

/* The pending product that `node` is, with the weights' rows and columns; or NULL. */
static weft_node *as_product(const search *state, weft_node *node) {
    while (is_reshape(node))
        node = node->operands[0];
    int64_t op = weft_node_kind(node) == WEFT_TERM_RESULT ? weft_node_call(node->operands[0])->signature.op : 0;
    bool is_product = (op == WEFT_CALL_GEMM || op == WEFT_CALL_MIXED_GEMM) &&
                      memcmp(node->numbers + 1, state->shape.values + state->shape.count - 2, 2 * sizeof(int64_t)) == 0;
    return is_product ? node : NULL;
}

static bool is_step(const weft_node *node) {
    weft_term_kind kind = weft_node_kind(node);
    return kind == WEFT_TERM_APPLY || kind == WEFT_TERM_CAST || kind == WEFT_TERM_SELECT;
}

/* Whether `node` comes from such a product by element-wise steps alone. A search that gives up says so too. */
/* NOLINTNEXTLINE(misc-no-recursion): the visits have a limit. */
static bool has_product(search *state, weft_node *node) {
    if (!weft_node_has_shape(node, state->shape))
        return false;
    bool found = ++state->visits > MOST_VISITS || as_product(state, node);
    for (int i = 0; !found && is_step(node) && i < node->operand_count; i++)
        found = has_product(state, node->operands[i]);
    return found;
}

/* The one operand of a step that comes from the product; -1 if there are none or several. */
static int find_place(search *state, const weft_node *step) {
    int place = -1;
    for (int i = 0; i < step->operand_count; i++) {
        if (!has_product(state, step->operands[i]))
            continue;
        if (place >= 0)
            return -1;
        place = i;
    }
    return place;
}

static const weft_array *handle_on(weft_node *node, bool *succeeded) {
    const weft_array *array = weft_handle(weft_node_retain(node));
    *succeeded &= array != NULL;
    return array;
}

/* Fills in the steps, and the factors as the call has them. Returns the product, or NULL. Needs the device's lock. */
static const weft_array *describe(search *state, weft_node *node, weft_scores *scores) {
    weft_node *steps[WEFT_MAX_SCORE_STEPS], *product;
    int places[WEFT_MAX_SCORE_STEPS], count = 0;
    for (; !(product = as_product(state, node)); node = node->operands[places[count++]]) {
        if (count == WEFT_MAX_SCORE_STEPS || !is_step(node) || (places[count] = find_place(state, node)) < 0)
            return NULL;
        steps[count] = node;
    }
    bool succeeded = true;
    for (scores->step_count = 0; count-- > 0; scores->step_count++) {
        const weft_node *own = steps[count];
        weft_score_step *step = &scores->steps[scores->step_count];
        *step = (weft_score_step){(weft_op)own->op, own->dtype, own->operand_count, places[count], {NULL}};
        for (int i = 0; i < step->count; i++)
            step->operands[i] = i == step->place ? NULL : handle_on(own->operands[i], &succeeded);
    }
    scores->dtype = product->dtype;
    scores->queries = handle_on(product->operands[0]->operands[0], &succeeded);
    scores->keys = handle_on(product->operands[0]->operands[1], &succeeded);
    const weft_array *handle = handle_on(product, &succeeded);
    return succeeded ? handle : NULL;
}

/* A flat stack of matrices, with the weights' leading axes. */
static const weft_array *unflatten(const weft_array *stack, weft_dims shape) {
    int64_t extents[WEFT_MAX_RANK];
    for (int axis = 0; axis < shape.count; axis++)
        extents[axis] = axis < shape.count - 2 ? shape.values[axis] : stack->node->numbers[axis - shape.count + 3];
    return weft_reshape(stack, (weft_dims){shape.count, extents});
}

const weft_array *weft_find_scores(const weft_array *weights, weft_scores *scores) {
    weft_node *node = weights->node;
    if (node->rank < 2 || !is_step(node) || !is_real(node) || weft_node_is_in_doubt(node) ||
        weft_device_enter_briefly(node->device) != WEFT_OK)
        return NULL;
    search state = {weft_node_shape(node), false, 0};
    weft_node *last = undo_softmax(&state, node);
    const weft_array *product = last ? describe(&state, last, scores) : NULL;
    weft_device_leave(node->device);
    if (!product || state.visits > MOST_VISITS)
        return NULL;
    if (weft_dtype_of(scores->queries) != weft_dtype_of(scores->keys)) {
        scores->queries = weft_astype(scores->queries, scores->dtype);
        scores->keys = weft_astype(scores->keys, scores->dtype);
        if (!scores->queries || !scores->keys)
            return NULL;
    }
    scores->queries = unflatten(scores->queries, state.shape);
    scores->keys = unflatten(scores->keys, state.shape);
    return scores->queries && scores->keys ? product : NULL;
}

static bool has_marked_operand(const weft_node *node) {
    bool found = false;
    for (int i = 0; i < node->operand_count; i++)
        found |= node->operands[i]->mark != 0;
    return found;
}

/* Only what is in a window is evaluated early. */
void weft_set_aside(const weft_array *product) {
    weft_device *device = product->node->device;
    if (!weft_device_enter_to_release(device))
        return;
    weft_pending *pending = &device->pending;
    weft_spin_lock(&pending->lock);
    int list = atomic_load_explicit(&product->node->list, memory_order_relaxed), count = 0;
    for (weft_node *node = list && list != WEFT_AGED_LIST ? product->node : NULL, *next; node; node = next) {
        next = node->newer;
        if (node != product->node && !has_marked_operand(node))
            continue;
        node->mark = 1;
        weft_pending_age(node);
        count++;
    }
    for (weft_node *node = pending->lists[WEFT_AGED_LIST].newest; count > 0; count--, node = node->older)
        node->mark = 0;
    weft_spin_unlock(&pending->lock);
    weft_device_leave(device);
}
