/* Seeded random graphs. The case's one extent is the number of steps, so a shorter graph is a prefix of a longer one.
 *
 * All of a graph is compared bit for bit, fused or not: inexact functions are pinned, and sums see only values that add
 * up exactly in any order. */
#include "cli/check/cases/graph_steps.h"

#include <inttypes.h>
#include <math.h>

/* A value that is mostly NaN, or the same everywhere, would hide the faults of all that leads to it. */
static bool is_telling(const tensor *values) {
    int64_t same = 0, special = 0;
    for (int64_t i = 0; i < values->size; i++) {
        same += number_identical(values->at[i], values->at[0]);
        special += !number_is_finite(values->at[i]);
    }
    return values->size < 4 || (same < values->size && special < values->size / 4);
}

/* Runs a step in a scope of its own, so that its intermediate values lose their handles. */
static checked_array *tidy_step(graph *state) {
    weft_scope scope = weft_scope_begin();
    checked_array *result = graph_step(state);
    weft_array *kept = weft_keep(result->array);
    weft_scope_end(scope);
    result->array = weft_copy(kept);
    weft_release(kept);
    return result;
}

static void drop(graph *state, int index) {
    if (state->tidy || graph_chance(state, 2))
        weft_release(state->nodes[index]->array);
    for (state->count--; index < state->count; index++)
        state->nodes[index] = state->nodes[index + 1];
}

/* Assigns into a node's own handle. What was computed from it earlier must not change. */
static void overwrite(graph *state) {
    weft_scope scope = weft_scope_begin();
    graph_assign(state, graph_pick(state));
    weft_scope_end(scope);
}

static void advance(graph *state) {
    checked_array *result = state->tidy ? tidy_step(state) : graph_step(state);
    if (!is_telling(&result->want))
        return;
    if (state->count == GRAPH_NODES || (state->count > 1 && graph_chance(state, 4)))
        drop(state, (int)random_below(&state->random, state->count));
    state->nodes[state->count++] = result;
    int rarely = state->chain ? 200 : 16;
    if (graph_chance(state, rarely) && weft_eval(graph_pick(state)->array) != WEFT_OK)
        trial_fail_call(state->run);
    if (graph_chance(state, rarely))
        overwrite(state);
}

static shape first_shape(graph *state) {
    static const int64_t extents[] = {1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 17, 33, 64, 130, 257, 1031, 4099};
    shape result = {.rank = 1 + (int)random_below(&state->random, 4)};
    do {
        for (int axis = 0; axis < result.rank; axis++)
            result.extents[axis] = extents[random_below(&state->random, COUNT_OF(extents))];
    } while (shape_size(&result) > state->size_limit / 4 || shape_size(&result) < 4);
    return result;
}

/* About 10^4 to 10^6 elements, evenly in the logarithm: one long axis anywhere among short ones, or two of a size. */
static shape large_shape(graph *state) {
    static const int64_t extents[] = {2, 3, 3, 4, 5, 7, 16, 17, 33, 64, 130, 257};
    int64_t size = (10000 + random_below(&state->random, 6000)) << random_below(&state->random, 7);
    shape others = {.rank = (int)random_below(&state->random, 3)};
    for (int axis = 0; axis < others.rank; axis++)
        others.extents[axis] = extents[random_below(&state->random, COUNT_OF(extents) - 3 * (others.rank - 1))];
    if (others.rank == 1 && graph_chance(state, 4))
        others.extents[0] = (int64_t)sqrt((double)size);
    int64_t rest = size / shape_size(&others);
    /* Kernels differ by whether vectors divide the extent. */
    rest = graph_chance(state, 3) ? (rest + 7) / 8 * 8 : rest | 1;
    return shape_insert(others, (int)random_below(&state->random, others.rank + 1), rest);
}

typedef enum graph_kind { GRAPH_FUSED, GRAPH_UNFUSED, GRAPH_LARGE } graph_kind;

static bool is_chain(uint64_t seed) { return seed % 32 == 0; }

static void build_graph(trial *run, const check_case *test) {
    graph state = {.run = run, .random = test->seed, .chain = is_chain(test->seed)};
    run->pinned = true;
    run->unfused = test->which == GRAPH_UNFUSED;
    state.tidy = graph_chance(&state, 2);
    state.size_limit = state.chain ? 600 : graph_chance(&state, 16) ? 40000 : 2400;
    shape first = test->which == GRAPH_LARGE ? large_shape(&state) : first_shape(&state);
    if (test->which == GRAPH_LARGE)
        state.size_limit = 3 * shape_size(&first) < GRAPH_LARGEST ? 3 * shape_size(&first) : GRAPH_LARGEST;
    state.nodes[state.count++] = graph_leaf(&state, test->dtype, first);
    for (int64_t step = 0; step < test->shape.extents[0] && !run->failed; step++)
        advance(&state);
    /* The other values are read afterwards, one by one. By then the intermediate values that they share with the
     * roots may have been stored or freed. */
    bool others = graph_chance(&state, 4) || test->which == GRAPH_LARGE;
    for (int i = 0; i < state.count; i++)
        if (i == state.count - 1 || graph_chance(&state, 3))
            expect(state.nodes[i]);
    trial_finish(run);
    run->expectations = NULL;
    for (int i = 0; others && i < state.count; i++)
        trial_adopt(state.nodes[i], state.nodes[i]->array);
}

void add_graph_cases(suite *list) {
    static const weft_dtype types[] = {WEFT_F32, WEFT_I32, WEFT_F32, WEFT_F64, WEFT_I64};
    for (int i = 0; i < list->options.graphs; i++) {
        uint64_t seed = list->options.seed + (uint64_t)i;
        check_case test = {.family = "graphs",
                           .operation = "fused_graph",
                           .dtype = types[seed % COUNT_OF(types)],
                           .shape = SHAPE((int64_t)(is_chain(seed) ? 200 + seed % 300 : 4 + seed * 7 % 19)),
                           .build = build_graph,
                           .seed = seed};
        suite_add(list, test, "seed%" PRIu64, seed);
        /* Every step is a kernel of its own, so fewer graphs run this way too. */
        test.operation = "unfused_graph";
        test.which = GRAPH_UNFUSED;
        if (seed % 8 == 3)
            suite_add(list, test, "seed%" PRIu64, seed);
        /* The oracle takes as long for one of these as for hundreds of the others. */
        test.operation = "large_graph";
        test.which = GRAPH_LARGE;
        test.shape = SHAPE((int64_t)(4 + seed % 7));
        if (seed % 32 == 7)
            suite_add(list, test, "seed%" PRIu64, seed);
    }
}
