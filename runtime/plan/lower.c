/* Follows a formula down from a kernel's results to memory, carrying along which element of each term is meant.
 *
 * Each value is put in the outermost loop that it can be, and a term that is met twice at one place is computed once.
 * The walk recurses, but never deeper than WEFT_MAX_GRAPH_NODES. Once a verdict is in, every function returns NONE.
 */
#include "kernels/tables.h"
#include "runtime/plan/draft.h"
#include "runtime/plan/map.h"
#include <string.h>

enum { NONE = -1 };

static int stop(weft_draft *draft, weft_verdict verdict, int term) {
    if (draft->verdict == WEFT_GO_ON) {
        draft->verdict = verdict;
        draft->cut = term;
    }
    return NONE;
}

static int cut(weft_draft *draft, int term, weft_store_reason reason) {
    if (draft->verdict == WEFT_GO_ON)
        draft->reason = reason;
    return stop(draft, WEFT_CUT, term);
}

static int intern(weft_draft *draft, const weft_place *place) {
    for (int known = draft->place_count - 1; known >= 0; known--)
        if (draft->places[known].offset == place->offset && memcmp(&draft->places[known], place, sizeof *place) == 0)
            return known;
    if (draft->place_count == WEFT_MAX_PLACES)
        return stop(draft, WEFT_OVERFLOW, NONE);
    draft->places[draft->place_count] = *place;
    return draft->place_count++;
}

/* Where `map`, over the elements of `term`, leads from `place`. If strides cannot say, the term has to be stored. */
static bool follow(weft_draft *draft, int term, const weft_place *place, const weft_map *map, weft_place *result) {
    weft_map outer = {draft->axis_count, draft->extents, place->strides, place->offset};
    *result = (weft_place){0};
    if (weft_map_compose(&outer, map, result->strides, &result->offset))
        return true;
    cut(draft, term, WEFT_STORED_FOR_STRIDES);
    return false;
}

static weft_map window_of(const weft_formula *formula, int term) {
    int rank = formula->terms[term].rank;
    const int64_t *details = weft_term_details(formula, term);
    return (weft_map){rank, weft_term_extents(formula, term), details, details[rank]};
}

static int add_value(weft_draft *draft, weft_instruction instruction, const int *args, int loop) {
    if (draft->verdict != WEFT_GO_ON || draft->value_count == WEFT_MAX_VALUES)
        return stop(draft, WEFT_OVERFLOW, NONE);
    int height = 0;
    for (int i = 0; i < instruction.arg_count; i++) {
        const weft_draft_value *arg = &draft->values[args[i]];
        instruction.args[i] = (uint16_t)args[i];
        loop = draft->loops[arg->home].depth > draft->loops[loop].depth ? arg->home : loop;
        height = arg->height > height ? arg->height : height;
    }
    instruction.loop = (uint16_t)loop;
    draft->values[draft->value_count] = (weft_draft_value){instruction, loop, height};
    return draft->value_count++;
}

/* An instruction with an operand of its own. `arg` is NONE or the one value that it reads. */
static int add_access(weft_draft *draft, weft_code code, int dtype, int term, const weft_place *place, int arg,
                      int loop) {
    int interned = intern(draft, place);
    if (interned == NONE || draft->operand_count == WEFT_MAX_OPERANDS)
        return stop(draft, WEFT_OVERFLOW, NONE);
    draft->operands[draft->operand_count] = (weft_draft_operand){.term = term, .place = interned, .code = code};
    weft_instruction instruction = {
        .code = code, .dtype = dtype, .slot = draft->operand_count++, .arg_count = arg != NONE};
    return add_value(draft, instruction, &arg, loop);
}

/* A LOAD or GATHER from the buffer of `term`. Programs take a bool to be 0 or 1, so foreign ones are read as bytes. */
static int add_read(weft_draft *draft, weft_code code, int term, const weft_place *place, int arg, int loop) {
    const weft_term *source = &draft->analysis->formula->terms[term];
    if (!(source->flags & WEFT_TERM_FOREIGN_BOOLS))
        return add_access(draft, code, source->dtype, term, place, arg, loop);
    int byte = add_access(draft, code, WEFT_U8, term, place, arg, loop);
    return add_value(draft, (weft_instruction){.code = WEFT_CODE_CAST, .dtype = WEFT_BOOL, .arg_count = 1}, &byte, 0);
}

static int lower(weft_draft *draft, int term, const weft_place *place, int context);

static bool is_result(const weft_draft *draft, int term) {
    for (int i = 0; i < draft->result_count; i++)
        if (draft->results[i] == term)
            return true;
    return false;
}

/* Operand `which` of an element-wise term. */
static int lower_operand(weft_draft *draft, int term, int which, const weft_place *place, int context) {
    const weft_formula *formula = draft->analysis->formula;
    int operand = formula->terms[term].operands[which], rank = formula->terms[term].rank;
    if (draft->analysis->traits[operand].size == draft->analysis->traits[term].size)
        return lower(draft, operand, place, context);
    int64_t strides[WEFT_MAX_RANK];
    weft_broadcast_strides(formula->terms[operand].rank, weft_term_extents(formula, operand), rank, strides);
    weft_place spread;
    if (!follow(draft, term, place, &(weft_map){rank, weft_term_extents(formula, term), strides, 0}, &spread))
        return NONE;
    return lower(draft, operand, &spread, context);
}

static int lower_elementwise(weft_draft *draft, int term, const weft_place *place, int context, weft_code code) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    int args[3] = {NONE, NONE, NONE};
    for (int i = 0; i < self->operand_count; i++)
        if ((args[i] = lower_operand(draft, term, i, place, context)) == NONE)
            return NONE;
    if (code == WEFT_CODE_CAST && draft->analysis->formula->terms[self->operands[0]].dtype == self->dtype)
        return args[0];
    if (code == WEFT_CODE_INDEX)
        draft->checker = term;
    return add_value(
        draft, (weft_instruction){.code = code, .dtype = self->dtype, .op = self->op, .arg_count = self->operand_count},
        args, 0);
}

static int lower_view(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_analysis *analysis = draft->analysis;
    int operand = analysis->formula->terms[term].operands[0];
    weft_map window = window_of(analysis->formula, term);
    /* A bad index must be found even if the view leaves its element out. */
    if (!analysis->kept[operand] && analysis->traits[operand].checks &&
        weft_map_spread(&window) < analysis->traits[operand].size)
        return cut(draft, operand, WEFT_STORED_FOR_CHECKS);
    weft_place inner;
    return follow(draft, term, place, &window, &inner) ? lower(draft, operand, &inner, context) : NONE;
}

/* Adds to `read` the wrap-around of one rolled axis. `along` is the coordinate on that axis, and `step` its stride in
 * memory. Coordinate c reads c - shift, or c - shift + extent while that is negative. */
static bool add_seam(const weft_draft *draft, const weft_place *along, int64_t shift, int64_t extent, int64_t step,
                     weft_place *read, weft_draft_operand *seams) {
    int moving = NONE;
    for (int axis = 0; axis < draft->axis_count; axis++) {
        if (along->strides[axis] != 0 && moving != NONE)
            return false;
        moving = along->strides[axis] != 0 ? axis : moving;
    }
    bool wrapped = along->offset < shift;
    read->offset += (wrapped ? extent - shift : -shift) * step;
    if (moving == NONE || wrapped == (along->strides[moving] < 0))
        return true;
    int64_t speed = along->strides[moving];
    int64_t from = wrapped ? (shift - along->offset + speed - 1) / speed : (along->offset - shift) / -speed + 1;
    if (from >= draft->extents[moving])
        return true;
    if (seams->seam_count == WEFT_MAX_UNROLL)
        return false;
    seams->seams[seams->seam_count++] = (weft_seam){moving, from, (wrapped ? -extent : extent) * step};
    return true;
}

static int lower_roll(weft_draft *draft, int term, const weft_place *place) {
    const weft_analysis *analysis = draft->analysis;
    const weft_formula *formula = analysis->formula;
    const weft_term *self = &formula->terms[term];
    const int64_t *extents = weft_term_extents(formula, term), *shifts = weft_term_details(formula, term);
    int source = self->operands[0];
    int64_t strides[WEFT_MAX_RANK];
    weft_row_major_strides(self->rank, extents, strides);
    weft_map window = {self->rank, extents, strides, 0};
    if (!analysis->kept[source] && formula->terms[source].kind == WEFT_TERM_VIEW) {
        window = window_of(formula, source);
        source = formula->terms[source].operands[0];
    }
    if (!analysis->kept[source] || is_result(draft, source))
        return cut(draft, source, WEFT_STORED_FOR_ADDRESSING);

    weft_place read, along;
    weft_draft_operand seams = {0};
    if (!follow(draft, term, place, &window, &read))
        return NONE;
    for (int axis = 0; axis < self->rank; axis++) {
        int64_t unit[WEFT_MAX_RANK] = {0};
        unit[axis] = 1;
        if (shifts[axis] != 0 &&
            !(follow(draft, term, place, &(weft_map){self->rank, extents, unit, 0}, &along) &&
              add_seam(draft, &along, shifts[axis], extents[axis], window.strides[axis], &read, &seams)))
            return cut(draft, term, WEFT_STORED_FOR_STRIDES);
    }
    int value = add_read(draft, WEFT_CODE_LOAD, source, &read, NONE, weft_place_loop(draft, place));
    if (value != NONE) {
        weft_draft_operand *operand = &draft->operands[draft->operand_count - 1];
        operand->seam_count = seams.seam_count;
        memcpy(operand->seams, seams.seams, sizeof seams.seams);
    }
    return value;
}

static int lower_gather(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    if (!draft->analysis->kept[self->operands[0]] || is_result(draft, self->operands[0]))
        return cut(draft, self->operands[0], WEFT_STORED_FOR_ADDRESSING);
    int position = lower_operand(draft, term, 1, place, context);
    return position == NONE ? NONE
                            : add_read(draft, WEFT_CODE_GATHER, self->operands[0], &(weft_place){0}, position, 0);
}

/* The offset of point `number` of a small box. */
static int64_t offset_of_point(int64_t number, const weft_map *box) {
    int64_t offset = 0;
    for (int axis = box->rank; axis-- > 0;) {
        offset += number % box->extents[axis] * box->strides[axis];
        number /= box->extents[axis];
    }
    return offset;
}

static int unroll_reduce(weft_draft *draft, int term, const weft_place *first, const weft_map *reduced, int context) {
    static const weft_op ops[] = {[WEFT_FOLD_SUM] = WEFT_OP_ADD,
                                  [WEFT_FOLD_PROD] = WEFT_OP_MUL,
                                  [WEFT_FOLD_MIN] = WEFT_OP_MINIMUM,
                                  [WEFT_FOLD_MAX] = WEFT_OP_MAXIMUM};
    const weft_term *self = &draft->analysis->formula->terms[term];
    weft_instruction combine = {.code = WEFT_CODE_APPLY, .dtype = self->dtype, .op = ops[self->op], .arg_count = 2};
    int total = NONE;
    for (int64_t number = 0; number < weft_product(reduced->rank, reduced->extents); number++) {
        weft_place place = *first;
        place.offset += offset_of_point(number, reduced);
        int value = lower(draft, self->operands[0], &place, context);
        total = number == 0 ? value : add_value(draft, combine, (int[]){total, value}, 0);
    }
    return total;
}

/* Reductions of one height cannot depend on each other, so those over the same extents share a loop. */
static int loop_for(weft_draft *draft, int term, int parent, const weft_map *reduced) {
    weft_draft_loop wanted = {parent,
                              draft->loops[parent].depth + 1,
                              draft->analysis->traits[term].height,
                              draft->axis_count,
                              reduced->rank,
                              weft_reduce_is_along(draft->analysis->formula, term),
                              false};
    size_t bytes = (size_t)reduced->rank * sizeof(int64_t);
    for (int i = 1; i < draft->loop_count; i++) {
        const weft_draft_loop *loop = &draft->loops[i];
        if (loop->parent == parent && loop->height == wanted.height && loop->axis_count == wanted.axis_count &&
            memcmp(draft->extents + loop->first_axis, reduced->extents, bytes) == 0)
            return i;
    }
    if (draft->loop_count == WEFT_MAX_LOOPS || draft->axis_count + reduced->rank > WEFT_MAX_AXES)
        return cut(draft, term, WEFT_STORED_FOR_LOOPS);
    memcpy(draft->extents + draft->axis_count, reduced->extents, bytes);
    memset(draft->axis_loops + draft->axis_count, draft->loop_count, (size_t)reduced->rank);
    draft->axis_count += reduced->rank;
    draft->loops[draft->loop_count] = wanted;
    return draft->loop_count++;
}

static int lower_reduce(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_formula *formula = draft->analysis->formula;
    const weft_term *self = &formula->terms[term];
    int operand = self->operands[0];
    const int64_t *whole = weft_term_extents(formula, operand);
    int64_t steps[WEFT_MAX_RANK], extents[2][WEFT_MAX_RANK], strides[2][WEFT_MAX_RANK];
    weft_row_major_strides(formula->terms[operand].rank, whole, steps);
    weft_map parts[2] = {{0, extents[0], strides[0], 0}, {0, extents[1], strides[1], 0}}, *reduced = &parts[1];
    for (int axis = 0; axis < formula->terms[operand].rank; axis++) {
        int part = (int)(weft_term_details(formula, term)[0] >> axis & 1);
        if (whole[axis] > 1) {
            extents[part][parts[part].rank] = whole[axis];
            strides[part][parts[part].rank++] = steps[axis];
        }
    }
    weft_place inner;
    if (!follow(draft, term, place, &parts[0], &inner))
        return NONE;
    if (!weft_reduce_loops(draft->analysis, term))
        return unroll_reduce(draft, term, &inner, reduced, context);

    int parent = weft_place_loop(draft, place), loop = loop_for(draft, term, parent, reduced);
    if (loop == NONE)
        return NONE;
    draft->loops[loop].counts |= weft_fold_is_arg(self->op);
    memcpy(inner.strides + draft->loops[loop].first_axis, reduced->strides, (size_t)reduced->rank * sizeof(int64_t));
    int arg = lower(draft, operand, &inner, loop);
    weft_instruction instruction = {.code = WEFT_CODE_REDUCE, .dtype = self->dtype, .op = self->op, .arg_count = 1};
    int value = add_value(draft, instruction, &arg, loop);
    if (value == NONE)
        return NONE;
    /* Heights count only what is not kept, so they miss a result of this very kernel below. */
    if (draft->values[value].height >= draft->loops[loop].height)
        return cut(draft, term, WEFT_STORED_FOR_LOOPS);
    draft->values[value].home = parent;
    draft->values[value].height = draft->loops[loop].height;
    return value;
}

static int compute(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    switch ((weft_term_kind)self->kind) {
    case WEFT_TERM_CONSTANT:
        draft->scalar_terms[draft->scalar_count] = (uint16_t)term;
        return add_value(
            draft, (weft_instruction){.code = WEFT_CODE_SCALAR, .dtype = self->dtype, .slot = draft->scalar_count++},
            NULL, 0);
    case WEFT_TERM_IOTA:
        return add_access(draft, WEFT_CODE_COORDINATE, WEFT_I64, WEFT_NO_TERM, place, NONE,
                          weft_place_loop(draft, place));
    case WEFT_TERM_VIEW: return lower_view(draft, term, place, context);
    case WEFT_TERM_ROLL: return lower_roll(draft, term, place);
    case WEFT_TERM_REDUCE: return lower_reduce(draft, term, place, context);
    case WEFT_TERM_GATHER: return lower_gather(draft, term, place, context);
    case WEFT_TERM_WRITE: return lower_operand(draft, term, 1, place, context);
    default: return lower_elementwise(draft, term, place, context, weft_term_code(self->kind));
    }
}

static int lower(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    bool loaded = draft->analysis->kept[term] && !is_result(draft, term);
    bool anywhere = !loaded && self->kind == WEFT_TERM_CONSTANT;
    int interned = draft->verdict != WEFT_GO_ON ? NONE : anywhere ? 0 : intern(draft, place);
    if (interned == NONE)
        return NONE;
    for (int visit = draft->first_visits[term]; visit != NONE; visit = draft->visits[visit].next)
        if (draft->visits[visit].place == interned)
            return draft->visits[visit].value;

    weft_verdict verdict = loaded ? WEFT_GO_ON : weft_decide_fusion(draft, term, place, context);
    if (verdict != WEFT_GO_ON)
        return stop(draft, verdict, term);
    int value = loaded ? add_read(draft, WEFT_CODE_LOAD, term, place, NONE, weft_place_loop(draft, place))
                       : compute(draft, term, place, context);
    if (value == NONE || draft->visit_count == WEFT_MAX_VISITS)
        return stop(draft, WEFT_OVERFLOW, NONE);
    draft->visits[draft->visit_count] = (weft_visit){interned, value, draft->first_visits[term]};
    draft->first_visits[term] = draft->visit_count++;
    return value;
}

static void store(weft_draft *draft, int term, const weft_place *place, int loop) {
    const weft_formula *formula = draft->analysis->formula;
    const weft_term *self = &formula->terms[term];
    int value = lower(draft, term, place, loop);
    weft_place target = *place;
    if (self->kind == WEFT_TERM_WRITE) {
        weft_map window = window_of(formula, term);
        follow(draft, term, place, &window, &target);
        term = self->operands[0];
    }
    if (value != NONE)
        add_access(draft, WEFT_CODE_STORE, self->dtype, term, &target, value, loop);
}

static void attempt(weft_draft *draft) {
    draft->verdict = WEFT_GO_ON;
    draft->checker = WEFT_NO_TERM;
    draft->value_count = draft->visit_count = draft->operand_count = draft->scalar_count = 0;
    memset(draft->first_visits, 0xff, (size_t)draft->analysis->formula->term_count * sizeof(int));
    draft->places[0] = (weft_place){0};
    draft->place_count = 1;

    int rank = draft->axis_count = draft->result_rank, staged = __builtin_popcountll(draft->staged);
    draft->loop_count = staged ? 2 : 1;
    draft->loops[0] = (weft_draft_loop){.axis_count = rank - staged};
    draft->loops[1] =
        (weft_draft_loop){.depth = 1, .height = WEFT_MAX_TERMS, .first_axis = rank - staged, .axis_count = staged};
    int64_t strides[WEFT_MAX_RANK], copies[WEFT_MAX_RANK];
    weft_row_major_strides(rank, draft->result_extents, strides);
    weft_place whole = {0};
    for (int axis = 0; axis < rank; axis++) {
        bool unrolled = draft->unrolled >> axis & 1;
        draft->axis_loops[axis] = draft->staged >> axis & 1;
        draft->extents[axis] = unrolled ? 1 : draft->result_extents[axis];
        copies[axis] = unrolled ? draft->result_extents[axis] : 1;
        whole.strides[axis] = unrolled ? 0 : strides[axis];
    }
    for (int i = 0; i < draft->result_count; i++)
        for (int64_t copy = 0; copy < weft_product(rank, copies); copy++) {
            whole.offset = offset_of_point(copy, &(weft_map){rank, copies, strides, 0});
            store(draft, draft->results[i], &whole, staged != 0);
        }
}

weft_verdict weft_lower(weft_draft *draft, const weft_analysis *analysis, const uint16_t *results, int result_count) {
    draft->analysis = analysis;
    draft->results = results;
    draft->result_count = result_count;
    draft->result_rank = 0;
    const int64_t *extents = weft_term_extents(analysis->formula, results[0]);
    for (int axis = 0; axis < analysis->formula->terms[results[0]].rank; axis++)
        if (extents[axis] > 1)
            draft->result_extents[draft->result_rank++] = extents[axis];
    draft->unrolled = draft->staged = 0;
    draft->may_unroll = !analysis->formula->plain;
    draft->may_stage = true;
    do {
        attempt(draft);
        if (draft->verdict == WEFT_OVERFLOW && draft->unrolled) {
            draft->unrolled = 0;
            draft->may_unroll = false;
            draft->verdict = WEFT_REARRANGE;
        }
        /* A stage can leave a result's own reduction nested too deep, and storing a result cuts nothing. */
        if (draft->verdict == WEFT_CUT && draft->staged && is_result(draft, draft->cut)) {
            draft->staged = 0;
            draft->may_stage = false;
            draft->verdict = WEFT_REARRANGE;
        }
    } while (draft->verdict == WEFT_REARRANGE);
    return draft->verdict;
}
