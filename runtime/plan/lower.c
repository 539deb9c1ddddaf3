/* Follows a formula down from a kernel's results to memory, carrying along which element of each term is meant.
 *
 * Each value is put in the outermost loop that it can be, and a term that is met twice at one place is computed once.
 * The walk recurses, but never deeper than WEFT_MAX_NESTING. Once a verdict is in, every function returns NONE.
 */
#include "kernels/tables.h"
#include "runtime/plan/draft.h"
#include <string.h>

enum { NONE = WEFT_NO_VALUE };

/* The recursion must fit a small thread's stack. So the functions that make a place, which is large, or that need many
 * registers keep that out of the frames of the usual recursion. */
#define HAS_LARGE_FRAME __attribute__((noinline))
enum { LARGE_FRAME_NESTING = 4 };

static int intern(weft_draft *draft, const weft_place *place) {
    for (int known = draft->place_count - 1; known >= 0; known--)
        if (draft->places[known].offset == place->offset && memcmp(&draft->places[known], place, sizeof *place) == 0)
            return known;
    if (draft->place_count == WEFT_MAX_PLACES)
        return weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
    draft->places[draft->place_count] = *place;
    return draft->place_count++;
}

HAS_LARGE_FRAME static int add_value(weft_draft *draft, weft_instruction instruction, const int *args, int loop) {
    if (draft->verdict != WEFT_GO_ON || draft->value_count == WEFT_MAX_VALUES)
        return weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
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
HAS_LARGE_FRAME static int add_access(weft_draft *draft, weft_code code, int dtype, int term, const weft_place *place,
                                      int arg, int loop) {
    int interned = intern(draft, place);
    if (interned == NONE || draft->operand_count == WEFT_MAX_OPERANDS)
        return weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
    draft->operands[draft->operand_count] =
        (weft_draft_operand){.term = term, .parameter = WEFT_NO_TERM, .place = interned, .code = code};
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
    const weft_request *request = &draft->request;
    for (int i = 0; i < request->result_count + request->inner_count; i++)
        if ((i < request->result_count ? request->results[i] : request->inner[i - request->result_count]) == term)
            return true;
    return false;
}

static bool is_loaded(const weft_draft *draft, int term) {
    return draft->analysis->kept[term] && !is_result(draft, term);
}

HAS_LARGE_FRAME static int lower_broadcast(weft_draft *draft, int term, int operand, const weft_place *place,
                                           int context) {
    const weft_formula *formula = draft->analysis->formula;
    int rank = formula->terms[term].rank;
    int64_t strides[WEFT_MAX_RANK];
    weft_broadcast_strides(formula->terms[operand].rank, weft_term_extents(formula, operand), rank, strides);
    weft_place spread;
    if (!weft_follow(draft, term, place, &(weft_map){rank, weft_term_extents(formula, term), strides, 0}, &spread))
        return NONE;
    return lower(draft, operand, &spread, context);
}

/* Operand `which` of an element-wise term. */
static int lower_operand(weft_draft *draft, int term, int which, const weft_place *place, int context) {
    int operand = draft->analysis->formula->terms[term].operands[which];
    if (draft->analysis->traits[operand].size == draft->analysis->traits[term].size)
        return lower(draft, operand, place, context);
    return draft->analysis->traits[operand].size == 1 ? lower(draft, operand, &draft->places[0], context)
                                                      : lower_broadcast(draft, term, operand, place, context);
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

/* A sliding view of memory gets a load of its own, whose offset each launch fills in. */
HAS_LARGE_FRAME static int lower_view(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_analysis *analysis = draft->analysis;
    int operand = analysis->formula->terms[term].operands[0];
    weft_map window = weft_term_window(analysis->formula, term);
    /* A bad index must be found even if the view leaves its element out. */
    if (!analysis->kept[operand] && analysis->traits[operand].checks &&
        weft_map_spread(&window) < analysis->traits[operand].size)
        return weft_draft_cut(draft, operand, WEFT_STORED_FOR_CHECKS);
    weft_place inner;
    if (!weft_follow(draft, term, place, &window, &inner))
        return NONE;
    bool slides = analysis->formula->terms[term].op & WEFT_VIEW_SLIDES;
    if (!slides || !is_loaded(draft, operand)) {
        draft->fixes_offset[term] = slides && analysis->formula->terms[operand].kind != WEFT_TERM_CONSTANT;
        return lower(draft, operand, &inner, context);
    }
    int value = add_read(draft, WEFT_CODE_LOAD, operand, &inner, NONE, weft_place_loop(draft, &inner));
    if (value != NONE)
        draft->operands[draft->operand_count - 1].parameter = term;
    return value;
}

HAS_LARGE_FRAME static int lower_update(weft_draft *draft, int term, const weft_place *place, int context) {
    weft_place inner;
    int operand = weft_see_through_update(draft, term, place, &inner);
    return operand == NONE ? NONE : lower(draft, operand, &inner, context);
}

HAS_LARGE_FRAME static int lower_roll(weft_draft *draft, int term, const weft_place *place) {
    const weft_formula *formula = draft->analysis->formula;
    const weft_term *self = &formula->terms[term];
    int source = self->operands[0], view = WEFT_NO_TERM;
    int64_t strides[WEFT_MAX_RANK];
    weft_row_major_strides(self->rank, weft_term_extents(formula, term), strides);
    weft_map window = {self->rank, weft_term_extents(formula, term), strides, 0};
    if (!draft->analysis->kept[source] && formula->terms[source].kind == WEFT_TERM_VIEW) {
        window = weft_term_window(formula, view = source);
        source = formula->terms[source].operands[0];
    }
    if (!is_loaded(draft, source))
        return weft_draft_cut(draft, source, WEFT_STORED_FOR_ADDRESSING);

    weft_place read;
    weft_draft_operand seams = {0};
    if (!weft_place_roll(draft, term, place, &window, &read, &seams))
        return NONE;
    int value = add_read(draft, WEFT_CODE_LOAD, source, &read, NONE, weft_place_loop(draft, place));
    if (value != NONE) {
        weft_draft_operand *operand = &draft->operands[draft->operand_count - 1];
        operand->parameter = view;
        operand->seam_count = seams.seam_count;
        memcpy(operand->seams, seams.seams, sizeof seams.seams);
    }
    return value;
}

HAS_LARGE_FRAME static int lower_gather(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    if (!is_loaded(draft, self->operands[0]))
        return weft_draft_cut(draft, self->operands[0], WEFT_STORED_FOR_ADDRESSING);
    int position = lower_operand(draft, term, 1, place, context);
    return position == NONE ? NONE
                            : add_read(draft, WEFT_CODE_GATHER, self->operands[0], &draft->places[0], position, 0);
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

/* Whether each iteration of loop 0 has an element of `term` to itself at `place`, and all have one. */
static bool is_one_to_one(const weft_draft *draft, int term, const weft_place *place) {
    weft_map rows = {draft->result_rank, draft->extents, place->strides, place->offset};
    return !draft->staged && !draft->unrolled && weft_map_is_contiguous(&rows) &&
           weft_product(rows.rank, rows.extents) == draft->analysis->traits[term].size;
}

/* Reductions of one height cannot depend on each other, so those over the same extents share a loop. */
static int loop_for(weft_draft *draft, int term, int parent, const weft_map *reduced) {
    weft_draft_loop wanted = {parent,
                              draft->loops[parent].depth + 1,
                              draft->analysis->traits[term].height,
                              draft->axis_count,
                              reduced->rank,
                              weft_reduce_is_along(draft->analysis->formula, term),
                              false,
                              NONE,
                              NONE};
    size_t bytes = (size_t)reduced->rank * sizeof(int64_t);
    for (int i = 1; i < draft->loop_count; i++) {
        const weft_draft_loop *loop = &draft->loops[i];
        if (loop->parent == parent && loop->height == wanted.height && loop->axis_count == wanted.axis_count &&
            memcmp(draft->extents + loop->first_axis, reduced->extents, bytes) == 0)
            return i;
    }
    if (draft->loop_count == WEFT_MAX_LOOPS || draft->axis_count + reduced->rank > WEFT_MAX_AXES)
        return weft_draft_cut(draft, term, WEFT_STORED_FOR_LOOPS);
    memcpy(draft->extents + draft->axis_count, reduced->extents, bytes);
    memset(draft->axis_loops + draft->axis_count, draft->loop_count, (size_t)reduced->rank);
    draft->axis_count += reduced->rank;
    draft->loops[draft->loop_count] = wanted;
    return draft->loop_count++;
}

HAS_LARGE_FRAME static int lower_reduce(weft_draft *draft, int term, const weft_place *place, int context) {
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
    if (!weft_follow(draft, term, place, &parts[0], &inner))
        return NONE;
    if (!weft_reduce_loops(draft->analysis, term))
        return unroll_reduce(draft, term, &inner, reduced, context);

    int parent = weft_place_loop(draft, place), loop = loop_for(draft, term, parent, reduced);
    if (loop == NONE)
        return NONE;
    draft->loops[loop].counts |= weft_fold_is_arg(self->op);
    memcpy(inner.strides + draft->loops[loop].first_axis, reduced->strides, (size_t)reduced->rank * sizeof(int64_t));
    if (parent == 0 && is_one_to_one(draft, term, place)) {
        draft->loops[loop].covered = operand;
        draft->loops[loop].covered_place = intern(draft, &inner);
    }
    int arg = lower(draft, operand, &inner, loop);
    weft_instruction instruction = {.code = WEFT_CODE_REDUCE, .dtype = self->dtype, .op = self->op, .arg_count = 1};
    int value = add_value(draft, instruction, &arg, loop);
    if (value == NONE)
        return NONE;
    /* Heights count only what is not kept, so they miss a result of this very kernel below. */
    if (draft->values[value].height >= draft->loops[loop].height)
        return weft_draft_cut(draft, term, WEFT_STORED_FOR_LOOPS);
    draft->values[value].home = parent;
    draft->values[value].height = draft->loops[loop].height;
    return value;
}

HAS_LARGE_FRAME static int lower_load(weft_draft *draft, int term, const weft_place *place) {
    return add_read(draft, WEFT_CODE_LOAD, term, place, NONE, weft_place_loop(draft, place));
}

static int compute(weft_draft *draft, int term, const weft_place *place, int context) {
    const weft_term *self = &draft->analysis->formula->terms[term];
    switch ((weft_term_kind)self->kind) {
    case WEFT_TERM_CONSTANT:
        draft->scalar_terms[draft->scalar_count % WEFT_MAX_VALUES] = (uint16_t)term;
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
    case WEFT_TERM_UPDATE: return lower_update(draft, term, place, context);
    default: return lower_elementwise(draft, term, place, context, weft_term_code(self->kind));
    }
}

/* The nesting that a term adds is in proportion to the stack that it takes. */
static int weight_of(const weft_draft *draft, int term) {
    const weft_analysis *analysis = draft->analysis;
    const weft_term *self = &analysis->formula->terms[term];
    bool makes_place = self->kind < WEFT_TERM_APPLY;
    for (int i = 0; i < self->operand_count; i++) {
        int64_t size = analysis->traits[self->operands[i]].size;
        makes_place |= size != 1 && size != analysis->traits[term].size;
    }
    return makes_place ? LARGE_FRAME_NESTING : 1;
}

/* Begins a visit, and returns its place. If there is nothing to compute, returns NONE and writes the value. */
HAS_LARGE_FRAME static int enter(weft_draft *draft, int term, const weft_place *place, int context, int *value) {
    bool loaded = is_loaded(draft, term);
    bool anywhere = !loaded && draft->analysis->formula->terms[term].kind == WEFT_TERM_CONSTANT;
    int interned = draft->verdict != WEFT_GO_ON ? NONE : anywhere ? 0 : intern(draft, place);
    *value = NONE;
    for (int visit = draft->first_visits[term]; interned != NONE && visit != NONE; visit = draft->visits[visit].next)
        if (draft->visits[visit].place == interned) {
            *value = draft->visits[visit].value;
            return NONE;
        }
    weft_verdict verdict = loaded || interned == NONE ? WEFT_GO_ON : weft_decide_fusion(draft, term, place, context);
    if (verdict != WEFT_GO_ON)
        return weft_draft_stop(draft, verdict, term);
    if (interned != NONE && draft->nesting >= WEFT_MAX_NESTING)
        return weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
    draft->nesting += interned == NONE ? 0 : weight_of(draft, term);
    return interned;
}

HAS_LARGE_FRAME static int leave(weft_draft *draft, int term, int interned, int value) {
    draft->nesting -= weight_of(draft, term);
    if (value == NONE || draft->visit_count == WEFT_MAX_VISITS)
        return weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
    draft->visits[draft->visit_count] = (weft_visit){interned, value, draft->first_visits[term]};
    draft->first_visits[term] = draft->visit_count++;
    return value;
}

static int lower(weft_draft *draft, int term, const weft_place *place, int context) {
    int value, interned = enter(draft, term, place, context, &value);
    if (interned == NONE)
        return value;
    value = is_loaded(draft, term) ? lower_load(draft, term, place) : compute(draft, term, place, context);
    return leave(draft, term, interned, value);
}

/* The term whose elements the kernel's loops run over, to store `result`. */
static int domain_of(const weft_draft *draft, int result) {
    if (draft->request.copies)
        return draft->request.source;
    return draft->request.box ? result : weft_term_domain(draft->analysis->formula, result);
}

static void store(weft_draft *draft, int term, const weft_place *place, int loop) {
    const weft_formula *formula = draft->analysis->formula;
    int domain = domain_of(draft, term), value = lower(draft, domain, place, loop);
    bool has_window = domain != term && !draft->request.copies;
    weft_place target = *place;
    if (has_window) {
        weft_map window = weft_term_window(formula, term);
        weft_follow(draft, domain, place, &window, &target);
    }
    if (value != NONE &&
        add_access(draft, WEFT_CODE_STORE, formula->terms[term].dtype, term, &target, value, loop) != NONE)
        draft->operands[draft->operand_count - 1].parameter = has_window ? term : WEFT_NO_TERM;
}

/* Stores `term` in a loop that reduces an array of its shape, if its value is known by then. */
static void store_inside(weft_draft *draft, int term) {
    for (int loop = 1; loop < draft->loop_count && draft->verdict == WEFT_GO_ON; loop++) {
        const weft_draft_loop *own = &draft->loops[loop];
        if (own->covered == NONE || !weft_same_term_shape(draft->analysis->formula, own->covered, term))
            continue;
        store(draft, term, &draft->places[own->covered_place], loop);
        if (draft->verdict == WEFT_GO_ON && draft->values[draft->value_count - 1].height == 0)
            return;
        break;
    }
    weft_draft_stop(draft, WEFT_OVERFLOW, NONE);
}

static void attempt(weft_draft *draft) {
    size_t term_count = (size_t)draft->analysis->formula->term_count;
    draft->verdict = WEFT_GO_ON;
    draft->checker = WEFT_NO_TERM;
    draft->value_count = draft->visit_count = draft->operand_count = draft->scalar_count = draft->nesting = 0;
    memset(draft->first_visits, 0xff, term_count * sizeof(int));
    memset(draft->fixes_offset, 0, term_count);
    draft->places[0] = (weft_place){0};
    draft->place_count = 1;

    int rank = draft->axis_count = draft->result_rank, staged = __builtin_popcountll(draft->staged);
    draft->loop_count = staged ? 2 : 1;
    draft->loops[0] = (weft_draft_loop){.axis_count = rank - staged};
    draft->loops[1] = (weft_draft_loop){
        .depth = 1, .height = WEFT_MAX_TERMS, .first_axis = rank - staged, .axis_count = staged, .covered = NONE};
    int64_t copies[WEFT_MAX_RANK];
    weft_place whole = {0};
    for (int axis = 0; axis < rank; axis++) {
        bool unrolled = draft->unrolled >> axis & 1;
        draft->axis_loops[axis] = draft->staged >> axis & 1;
        draft->extents[axis] = unrolled ? 1 : draft->result_extents[axis];
        copies[axis] = unrolled ? draft->result_extents[axis] : 1;
        whole.strides[axis] = unrolled ? 0 : draft->result_strides[axis];
    }
    for (int i = 0; i < draft->request.result_count; i++)
        for (int64_t copy = 0; copy < weft_product(rank, copies); copy++) {
            whole.offset =
                draft->result_offset + offset_of_point(copy, &(weft_map){rank, copies, draft->result_strides, 0});
            store(draft, draft->request.results[i], &whole, staged != 0);
        }
    for (int i = 0; i < draft->request.inner_count; i++)
        store_inside(draft, draft->request.inner[i]);
}

/* Takes the draft's first axes from the results. Those that `staged` names, in the results' own order, go last. */
static void lay_out_results(weft_draft *draft, uint64_t staged) {
    const weft_formula *formula = draft->analysis->formula;
    const weft_box *box = draft->request.box;
    int domain = domain_of(draft, draft->request.results[0]), rank = formula->terms[domain].rank;
    const int64_t *extents = box ? box->extents : weft_term_extents(formula, domain);
    int64_t strides[WEFT_MAX_RANK];
    weft_row_major_strides(rank, weft_term_extents(formula, domain), strides);
    draft->result_rank = 0;
    draft->result_offset = 0;
    draft->staged = 0;
    for (int axis = 0; box && axis < rank; axis++)
        draft->result_offset += box->starts[axis] * strides[axis];
    for (uint64_t last = 0; last < 2; last++)
        for (int axis = 0, number = 0; axis < rank; axis++) {
            if (extents[axis] == 1 || (staged >> number++ & 1) != last)
                continue;
            draft->staged |= last << draft->result_rank;
            draft->result_axes[draft->result_rank] = (uint8_t)axis;
            draft->result_extents[draft->result_rank] = extents[axis];
            draft->result_strides[draft->result_rank++] = strides[axis];
        }
}

weft_verdict weft_lower(weft_draft *draft, const weft_analysis *analysis, const weft_request *request) {
    draft->analysis = analysis;
    draft->request = *request;
    draft->unrolled = 0;
    draft->may_unroll = analysis->formula->style != WEFT_PLAN_PLAIN && !request->box;
    draft->may_stage = !request->box;
    lay_out_results(draft, 0);
    do {
        uint64_t staged = draft->staged;
        attempt(draft);
        if (draft->staged != staged)
            lay_out_results(draft, draft->staged);
        if (draft->verdict == WEFT_OVERFLOW && draft->unrolled) {
            draft->unrolled = 0;
            draft->may_unroll = false;
            draft->verdict = WEFT_REARRANGE;
        }
        /* A stage can leave a result's own reduction nested too deep, and storing a result cuts nothing. */
        if (draft->verdict == WEFT_CUT && draft->staged && is_result(draft, draft->cut)) {
            lay_out_results(draft, 0);
            draft->unrolled = 0;
            draft->may_stage = false;
            draft->verdict = WEFT_REARRANGE;
        }
    } while (draft->verdict == WEFT_REARRANGE);
    return draft->verdict;
}

bool weft_computes_results_once(const weft_draft *draft) {
    int64_t copies = 1;
    for (int axis = 0; axis < draft->result_rank; axis++)
        copies *= draft->unrolled >> axis & 1 ? draft->result_extents[axis] : 1;
    const weft_request *request = &draft->request;
    for (int i = 0; i < request->result_count + request->inner_count; i++) {
        int term = i < request->result_count ? request->results[i] : request->inner[i - request->result_count];
        int64_t visits = 0;
        for (int visit = draft->first_visits[term]; visit != NONE; visit = draft->visits[visit].next)
            visits++;
        if (visits > copies)
            return false;
    }
    return true;
}
